//! What a program asks of its devices and events.

use syclcheck_front::source::Span;
use syclcheck_graph::{Event, Wait};

use super::{Language, Models};
use crate::library::{Class, Effect, Kind, SYSTEM_ALLOCATIONS};
use crate::machine::value::Operand;
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// `get_info` and `get_profiling_info`.
    pub(super) fn query(
        &mut self,
        object: &Operand,
        explicit: &[Argument],
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        self.apply_to_all(Effect::Read, operands);
        if self.types().library_class(object.ty) == Some(Class::Event) {
            // Profiling blocks, and a status may be polled until the command has ended.
            let wait = if self.events(object).is_some() {
                Wait::Reachable
            } else {
                Wait::Unknown
            };
            self.apply(Effect::Keep, object);
            self.emit(Event::Wait(wait), span);
        }
        let descriptor = explicit
            .first()
            .and_then(|it| self.types().library_item(it.ty()));
        if descriptor
            .is_some_and(|it| matches!(it.name, "usm_system_allocations" | "usm_system_allocator"))
        {
            self.cpp.launches().may_use_host_memory = true;
        }
        match descriptor.map(|item| item.kind) {
            Some(Kind::Descriptor(builtin)) => Operand::of_type(Type::of(builtin), span),
            _ => Operand::inert(span),
        }
    }

    /// A program that passes this aspect on queries a device for it, or selects a device by it.
    pub(super) fn note_aspect(&mut self, operand: &Operand) {
        let is_aspect = self
            .types()
            .library_item(operand.ty)
            .is_some_and(|it| it.name == "aspect");
        if is_aspect && self.cpp.integer(operand).value() == Some(SYSTEM_ALLOCATIONS.into()) {
            self.cpp.launches().may_use_host_memory = true;
        }
    }
}
