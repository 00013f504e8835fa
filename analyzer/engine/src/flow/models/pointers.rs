//! Classes that stand for a pointer or a reference: `multi_ptr`, smart pointers, spans and atomics.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, Event, PointerCast, RegionId};

use crate::flow::state::Use;
use crate::flow::value::{Operand, Place, Value};
use crate::flow::{Evaluator, Mode};
use crate::library::{Class, space};
use crate::sema::types::Type;

impl Evaluator<'_> {
    pub(super) fn construct_pointer(
        &mut self,
        class: Class,
        ty: Type,
        operands: &[Operand],
        span: Span,
    ) -> Value {
        let Some(first) = operands.first().filter(|first| first.ty != Type::NULL) else {
            return Value::Null;
        };
        match class {
            Class::AtomicRef
                if !self.points(first.ty) || self.types.element(ty) == first.ty.unqualified() =>
            {
                Value::Pointer(self.materialize(first))
            }
            Class::Annotated if self.types.element(ty).is_unknown() => self.take(first),
            Class::Span => match (self.elements(first), operands.get(1)) {
                (Some((start, count)), None) => Value::View(start, count),
                (_, second) => {
                    let start = self.pointer(first);
                    let count = second
                        .filter(|second| !self.points(second.ty))
                        .map(|count| self.integer(count));
                    Value::View(start, count.unwrap_or_else(Size::unknown_count))
                }
            },
            _ => {
                let place = self.pointer(first);
                if class == Class::MultiPtr {
                    self.note_cast(&place, self.types.value_argument(ty, 1), span);
                }
                Value::Pointer(place)
            }
        }
    }

    pub(super) fn note_cast(&mut self, place: &Place, to: Option<i64>, span: Span) {
        let (Some(region), Some(to @ (space::DEVICE | space::HOST))) = (place.region(), to) else {
            return;
        };
        let (cast, site) = (
            PointerCast {
                region,
                to_device: to == space::DEVICE,
            },
            self.site(span),
        );
        match &mut self.command {
            Some(command) if self.mode == Mode::Live => command.casts.push((cast, site)),
            _ => self.emit(Event::Cast(cast), span),
        }
    }

    pub(super) fn construct_owner(&mut self, ty: Type, operands: &[Operand], span: Span) -> Value {
        match operands {
            [] => Value::Null,
            [other] if !self.points(other.ty) => self.take(other),
            [pointer] => match self.peek(pointer) {
                Value::Pointer(place) if let Some(region) = place.region() => self.own(region),
                Value::Null => Value::Null,
                other => {
                    self.escape(&other, span);
                    Value::Unknown
                }
            },
            // With a deleter of its own, it is never seen to end.
            [pointer, rest @ ..] => {
                rest.iter().for_each(|deleter| self.escape_operand(deleter));
                let pointer_type = self.types.pointer(self.types.element(ty));
                let value = self.convert(pointer, pointer_type);
                self.escape(&value, span);
                value
            }
        }
    }

    pub(super) fn own(&mut self, region: RegionId) -> Value {
        self.store
            .set(self.regions[region.0].owners, Value::number(1));
        Value::Owner(region)
    }

    pub(super) fn pointer_method(
        &mut self,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let raw = self.types.pointer(self.types.element(object.ty));
        match method {
            "get" | "get_raw" | "get_decorated" => {
                let value = match self.peek(object) {
                    Value::Owner(region) => Value::Pointer(Place::start_of(region)),
                    other => other,
                };
                Some(Operand::value(raw, value, span))
            }
            "prefetch" => Some(Operand::void(span)),
            "reset" => {
                let new = self.construct_owner(object.ty, operands, span);
                let old = self.write(&object.as_place()?, object.ty, new, span);
                self.release(old, span);
                Some(Operand::void(span))
            }
            _ => None,
        }
    }

    /// The object that an atomic or a zero-dimensional accessor reads and writes in its own place.
    pub(in crate::flow) fn proxied(&mut self, operand: &Operand) -> Option<Operand> {
        let is_atomic = self.types.library_class(operand.ty)? == Class::AtomicRef;
        if !is_atomic
            && (self.accessor_kind(operand.ty).is_none()
                || self.types.value_argument(operand.ty, 1) != Some(0))
        {
            return None;
        }
        let place = match self.peek(operand) {
            Value::Pointer(place) => place,
            Value::Accessor(accessor) => self.accessor_element(accessor, vec![Size::default()]),
            _ => Place::Unknown,
        };
        Some(Operand::place(
            self.types.element(operand.ty),
            place,
            operand.span,
        ))
    }

    fn atomic_access(&mut self, referent: &Operand, kind: AccessKind, atomic: bool, span: Span) {
        let (place, bytes) = (
            referent.as_place().unwrap_or(Place::Unknown),
            self.size_of(referent.ty).map(Size::from),
        );
        self.touch(
            &place,
            Use {
                atomic,
                ..Use::new(kind, bytes, span)
            },
        );
        if kind != AccessKind::Read {
            self.replace(&place, referent.ty, Value::Unknown, span);
        }
    }

    /// Of the `referent` that `proxy` stands for.
    pub(in crate::flow) fn proxy_access(
        &mut self,
        proxy: &Operand,
        referent: &Operand,
        kind: AccessKind,
        span: Span,
    ) {
        let atomic = self.types.library_class(proxy.ty) == Some(Class::AtomicRef);
        self.atomic_access(referent, kind, atomic, span);
    }

    pub(super) fn atomic_method(
        &mut self,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let referent = self.proxied(object)?;
        let exchanges = method.starts_with("compare_exchange");
        for (position, operand) in operands.iter().enumerate() {
            if exchanges && position == 0 {
                self.escape_operand(operand)
            } else {
                self.inspect(operand)
            }
        }
        let kind = match method {
            "load" => AccessKind::Read,
            "store" => AccessKind::Write,
            _ => AccessKind::Update,
        };
        self.atomic_access(&referent, kind, true, span);
        Some(Operand::of_type(
            if exchanges {
                Type::BOOL
            } else {
                referent.ty.unqualified()
            },
            span,
        ))
    }
}
