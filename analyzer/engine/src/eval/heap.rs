//! `new` and `delete`.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::*;
use syclcheck_graph::RegionKind;

use super::Evaluator;
use super::instantiation::implicit;
use crate::library::Effect;
use crate::machine::value::{Operand, Place, Value};
use crate::models::CallSite;
use crate::sema::entities::Constness;
use crate::sema::types::Type;

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate_new(&mut self, new: &'a New, span: Span) -> Operand {
        self.machine.taint(Constness::RunTime);
        let placement = self.evaluate_all(&new.placement);
        let count = new
            .count
            .as_ref()
            .map(|count| self.evaluate(count))
            .map(|count| self.integer(&count));
        let operands = new
            .arguments
            .as_ref()
            .map(|arguments| self.evaluate_all(&arguments.values));
        let site = new
            .arguments
            .as_ref()
            .map_or(CallSite::at(span), |arguments| {
                CallSite::new(span, arguments)
            });
        let (ty, place) = match count {
            Some(count) => {
                let ty = self.resolve_type(&new.ty);
                let kind = self.heap_kind(ty, &placement);
                (
                    ty,
                    Place::start_of(self.models().new_elements(
                        kind,
                        ty,
                        count,
                        operands.as_deref(),
                        span,
                    )),
                )
            }
            None => {
                let (ty, value) = self.initial_value(&new.ty, operands.as_deref(), &site);
                let kind = self.heap_kind(ty, &placement);
                (
                    ty,
                    Place::start_of(self.models().new_object(kind, ty, value, span)),
                )
            }
        };
        let pointer = self.sema.types.pointer(ty);
        match placement
            .iter()
            .find(|operand| self.sema.types.is_pointer(operand.ty))
        {
            Some(storage) => {
                self.machine().escape_place(&place, true, span);
                let storage = self.machine().pointer(storage);
                self.machine().escape_place(&storage, true, span);
                Operand::value(pointer, Value::Pointer(storage), span)
            }
            None => Operand::value(pointer, Value::Pointer(place), span),
        }
    }

    /// A user-defined `operator new` may return any memory, and gets the placement arguments.
    fn heap_kind(&mut self, ty: Type, placement: &[Operand]) -> RegionKind {
        let is_own = self.sema().may_have_own_allocator(ty)
            || placement.iter().any(|it| !it.ty.is_unknown());
        if is_own {
            self.models().apply_to_all(Effect::Keep, placement);
        }
        if is_own {
            RegionKind::Unknown
        } else {
            RegionKind::Heap
        }
    }

    pub(super) fn delete(&mut self, pointer: &Operand, span: Span) -> Operand {
        implicit::note_destruction(self, self.sema.types.element(pointer.ty));
        match self.machine().pointer(pointer) {
            place if place.region().is_some() => self.delete_region(&place, span),
            place => self.machine().escape_place(&place, true, span),
        }
        Operand::void(span)
    }
}
