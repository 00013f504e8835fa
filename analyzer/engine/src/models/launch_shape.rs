//! What the types in a launch say about its work-items.

use syclcheck_metadata::Launch;

use super::{Language, Models};
use crate::library::Class;
use crate::machine::value::Operand;
use crate::sema::types::Type;

#[derive(Clone, Default)]
pub struct LaunchShape {
    pub kind: Option<Launch>,
    pub dimensions: Option<u8>,
    /// The types of the operands that are, or may be, the kernel's properties.
    pub property_lists: Vec<Type>,
}

impl LaunchShape {
    pub(super) fn of<'a, L: Language<'a>>(
        models: &mut Models<'_, 'a, L>,
        method: &str,
        kernel: Type,
        operands: &[Operand],
    ) -> LaunchShape {
        let class_of = |operand: &&Operand| models.types().library_class(operand.ty);
        // A `sycl::kernel` may precede the range.
        let mut given = (operands.iter()).filter(|it| class_of(it) != Some(Class::HostOnly));
        let space = (method != "single_task").then(|| given.next()).flatten();
        let may_be_properties = |it: &&Operand| {
            class_of(it) == Some(Class::Properties) || it.ty.is_unknown() && it.list().is_none()
        };
        let property_lists = given.filter(may_be_properties).map(|it| it.ty).collect();
        let (kind, dimensions) = match space {
            Some(space) => iteration_space(models, method, kernel, space),
            None => (Some(Launch::SingleTask), Some(0)),
        };
        LaunchShape {
            kind,
            dimensions,
            property_lists,
        }
    }

    /// Keeps what holds for another launch of the same kernel too.
    pub fn intersect(&mut self, other: &LaunchShape) {
        self.kind.take_if(|own| Some(*own) != other.kind);
        self.dimensions
            .take_if(|own| Some(*own) != other.dimensions);
        if self.property_lists != other.property_lists {
            self.property_lists = vec![Type::UNKNOWN];
        }
    }
}

/// If the operand's type doesn't give the space, the kernel's parameter does, since DPC++ rejects a
/// mismatch.
fn iteration_space<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    method: &str,
    kernel: Type,
    space: &Operand,
) -> (Option<Launch>, Option<u8>) {
    let index = match models.call_signatures(kernel).len() {
        1 => models.parameter_type(kernel, false),
        _ => None,
    };
    let index = index.unwrap_or(Type::UNKNOWN);
    let extents = space.list().unwrap_or(std::slice::from_ref(space));
    let is_number = |it: &Operand| it.ty.builtin().is_some();
    let count = extents.iter().all(is_number).then_some(extents.len());
    let [of_space, of_index] = [space.ty, index].map(|ty| models.types().library_class(ty));
    let kind = match (of_space, of_index) {
        _ if method == "parallel_for_work_group" => Some(Launch::Hierarchical),
        (Some(Class::NdRange), _) => Some(Launch::NdRange),
        (Some(Class::Range), _) => Some(Launch::Range),
        (_, Some(Class::NdItem)) => Some(Launch::NdRange),
        (_, Some(Class::Id | Class::Item)) => Some(Launch::Range),
        _ => count.map(|_| Launch::Range),
    };
    let dimensions = (models.dimensions_of(space.ty))
        .or(models.dimensions_of(index))
        .or(count.filter(|_| kind == Some(Launch::Range)));
    let dimensions = dimensions.and_then(|count| u8::try_from(count).ok());
    (kind, dimensions.filter(|count| (1..=3).contains(count)))
}
