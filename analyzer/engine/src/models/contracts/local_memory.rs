//! Local memory that a kernel allocates itself.

use syclcheck_front::source::Span;
use syclcheck_graph::RegionKind;
use syclcheck_graph::size::Size;

use crate::library::Effect;
use crate::machine::value::{Operand, Place, Value};
use crate::models::{Language, Models};
use crate::sema::types::{Argument, Type};

/// Allocates local memory. Its contents are not tracked, as the other work-items of the group
/// change them too.
pub(in crate::models) fn group_local_memory<'a, L: Language<'a>>(
    models: &mut Models<'_, 'a, L>,
    held: Type,
    initializers: &[Operand],
    span: Span,
) -> Operand {
    models.apply_to_all(Effect::Keep, initializers);
    let arguments = [Argument::Type(held), Argument::Unknown];
    let pointer = models.sema().library("sycl::multi_ptr", &arguments);
    if !models.mode.is_live() || !models.command.as_ref().is_some_and(|it| it.is_kernel) {
        return Operand::value(pointer, Value::Unknown, span);
    }
    let bytes = models.sema().size_of(held);
    (models.cpp.launches().contracts.aspects).add_local_array(span, bytes);
    let one = Some(Size::from(1));
    let region = (models.machine()).add_region(RegionKind::Variable, held, one, span);
    Operand::value(pointer, Value::Pointer(Place::start_of(region)), span)
}
