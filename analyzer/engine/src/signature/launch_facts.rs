//! What a sidecar entry says beyond the kernel's signature.

use syclcheck_metadata::Kernel;

use super::Surroundings;
use super::folded::{Declarations, note_constants};
use super::origin::function_around;
use super::required_sizes::RequiredSizes;
use crate::eval::Evaluator;
use crate::models::LaunchRecord;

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
        (entry.launch, entry.dimensions) = (launch.shape.kind, launch.shape.dimensions);
        let required = RequiredSizes::of(evaluator, launch.ty, &launch.shape.property_lists);
        required.add_to(entry, unit);
    }
}
