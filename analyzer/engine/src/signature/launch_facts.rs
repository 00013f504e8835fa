//! What a sidecar entry says beyond the kernel's signature.

use syclcheck_front::syntax::ast::Signature;
use syclcheck_metadata::Kernel;

use super::Surroundings;
use super::folded::{Declarations, note_constants};
use super::origin::function_around;
use super::required_sizes::RequiredSizes;
use crate::eval::Evaluator;
use crate::models::LaunchRecord;
use crate::sema::entities::Entity;
use crate::sema::types::{Type, TypeKind};

pub fn add_launch_facts<'k, 'a>(
    evaluator: &mut Evaluator<'a>,
    unit: &Surroundings<'a>,
    kernels: impl Iterator<Item = (&'k LaunchRecord, &'k mut Kernel)>,
) {
    let mut declarations = Declarations::default();
    for (launch, entry) in kernels {
        if entry.name.is_none() {
            entry.function = function_around(&evaluator.sema, launch.ty);
        }
        note_constants(
            evaluator,
            &mut declarations,
            launch.ty,
            &mut entry.parameters,
        );
        // The library launches a reduction in a shape of its own.
        if launch.has_reduction {
            continue;
        }
        entry.kernel_args_restrict = is_restrict(evaluator, launch.ty);
        (entry.launch, entry.dimensions) = (launch.shape.kind, launch.shape.dimensions);
        let required = RequiredSizes::of(evaluator, launch.ty, &launch.shape.property_lists);
        required.add_to(entry, unit);
    }
}

/// Whether each call operator of the kernel has `kernel_args_restrict`.
fn is_restrict(evaluator: &mut Evaluator, kernel: Type) -> bool {
    let has_it = |it: &Signature| {
        it.attributes
            .iter()
            .any(|it| it.name == "kernel_args_restrict")
    };
    if let TypeKind::Closure(id) = *evaluator.sema.types.kind(kernel) {
        return has_it(&evaluator.sema.entities[id].syntax.signature);
    }
    let Entity::Functions(all) = evaluator.sema().find_in_type(kernel, "operator()".into()) else {
        return false;
    };
    all.iter()
        .all(|&id| has_it(&evaluator.sema.entities[id].syntax.signature))
}
