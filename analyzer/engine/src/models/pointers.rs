//! Pointer-like and reference-like classes: `multi_ptr`, smart pointers, spans and atomics.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, Event, PointerCast, RegionId, RegionKind};

use super::{CallSite, Language, Models, contracts};
use crate::library::{Class, Effect, space};
use crate::machine::value::{Operand, Place, Value};
use crate::machine::{Deleter, Use};
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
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
                if !self.tables().points(first.ty)
                    || self.types().element(ty) == first.ty.unqualified() =>
            {
                let referent = self.proxied(first);
                let object = (self.machine()).materialize(referent.as_ref().unwrap_or(first));
                contracts::check_atomic(self, ty, &object, span);
                Value::Pointer(object)
            }
            Class::Annotated if self.types().element(ty).is_unknown() => self.cpp.take(first),
            Class::Annotated => {
                let place = self.machine().pointer(first);
                Value::Pointer(contracts::annotate(self, ty, place, span))
            }
            Class::Span => match (self.machine().elements(first), operands.get(1)) {
                (Some((start, count)), None) => Value::View(start, count),
                (_, second) => {
                    let start = self.machine().pointer(first);
                    let count = second
                        .filter(|second| !self.tables().points(second.ty))
                        .map(|count| self.cpp.integer(count));
                    Value::View(start, count.unwrap_or_else(Size::unknown_count))
                }
            },
            _ => {
                let place = self.machine().pointer(first);
                if class == Class::MultiPtr {
                    self.note_cast(&place, self.types().value_argument(ty, 1), span);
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
        let is_live = self.mode.is_live();
        match &mut self.command {
            Some(command) if is_live => command.casts.push((cast, site)),
            _ => self.emit(Event::Cast(cast), span),
        }
    }

    pub(super) fn construct_owner(&mut self, ty: Type, operands: &[Operand], span: Span) -> Value {
        match operands {
            [] => Value::Null,
            [other] if !self.tables().points(other.ty) => self.cpp.take(other),
            [pointer] if let Some(deleter) = self.deleter_type(ty) => {
                let deleter = match self.sema().part_types(deleter) {
                    Some(parts) if parts.is_empty() => {
                        (self.cpp).construct_temporary(deleter, &[], &CallSite::at(span))
                    }
                    _ => Operand::inert(span),
                };
                self.construct_owner(ty, &[pointer.clone(), deleter], span)
            }
            [pointer, deleter] if let Some(region) = self.ownable(pointer, deleter) => {
                self.own_with(region, ty, deleter)
            }
            [pointer] => match self.machine().peek(pointer) {
                Value::Pointer(place) if let Some(region) = place.region() => self.own(region),
                Value::Null => Value::Null,
                other => {
                    self.machine().escape(&other, span);
                    Value::Unknown
                }
            },
            // With a deleter that isn't followed, the memory is never seen to be freed, so it
            // escapes.
            [pointer, rest @ ..] => {
                rest.iter()
                    .for_each(|deleter| self.machine().escape_operand(deleter));
                let element = self.types().element(ty);
                let pointer_type = self.types_mut().pointer(element);
                let value = self.cpp.convert(pointer, pointer_type);
                self.machine().escape(&value, span);
                // A `shared_ptr` calls its deleter for a null pointer too.
                if value == Value::Null {
                    Value::Unknown
                } else {
                    value
                }
            }
        }
    }

    /// The deleter type of a `unique_ptr` with a custom deleter.
    fn deleter_type(&self, ty: Type) -> Option<Type> {
        let deleter = self.types().library_arguments(ty).get(1)?.ty();
        let item = self.types().library_item(deleter);
        item.is_none_or(|it| it.name != "default_delete")
            .then_some(deleter)
    }

    /// The USM allocation that starts at the pointer, if no smart pointer has owned it yet.
    fn ownable(&mut self, pointer: &Operand, deleter: &Operand) -> Option<RegionId> {
        let is_followed = self.mode.is_live()
            && self.command.is_none()
            && self.types().is_pointer(pointer.ty)
            && !deleter.ty.is_unknown();
        let place = is_followed.then(|| self.machine().pointer(pointer))?;
        place.region().filter(|&region| {
            place == Place::start_of(region)
                && matches!(self.graph[region].kind, RegionKind::Usm(_))
                && self.regions[region.0].deleter.is_none()
        })
    }

    fn own_with(&mut self, region: RegionId, ty: Type, deleter: &Operand) -> Value {
        let (value, element) = (self.cpp.take(deleter), self.types().element(ty));
        self.regions[region.0].deleter = Some(Deleter {
            cell: self.machine().object_cell(deleter.ty.unqualified(), value),
            pointer: self.types_mut().pointer(element),
        });
        self.own(region)
    }

    /// Calls the deleter, when the last smart pointer to the region is destroyed.
    pub fn call_deleter(&mut self, region: RegionId, deleter: Deleter, span: Span) {
        let function = Operand::place(self.store[deleter.cell].ty, Place::Cell(deleter.cell), span);
        let pointer = Operand::value(
            deleter.pointer,
            Value::Pointer(Place::start_of(region)),
            span,
        );
        self.full_expression(span, |this| {
            (this.cpp).call_object(&function, &[pointer], &CallSite::at(span));
        });
        let value = self.store[deleter.cell].value.clone();
        self.cpp.release(value, span);
    }

    /// An untracked smart pointer may have a deleter, which unseen code was given.
    pub fn run_deleter(&mut self, ty: Type, old: &Value, span: Span) {
        if matches!(old, Value::Pointer(_) | Value::Unknown)
            && (self.kept.code || self.kept.handles)
            && matches!(
                self.types().library_class(ty),
                Some(Class::SharedPointer | Class::UniquePointer)
            )
        {
            self.machine().unseen_library_runs(span);
        }
    }

    pub(super) fn own(&mut self, region: RegionId) -> Value {
        let owners = self.regions[region.0].owners;
        self.store.set(owners, Value::number(1));
        Value::Owner(region)
    }

    pub(super) fn pointer_method(
        &mut self,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let element = self.types().element(object.ty);
        let raw = self.types_mut().pointer(element);
        match method {
            "get" | "get_raw" | "get_decorated" => {
                let value = match self.machine().peek(object) {
                    Value::Owner(region) => Value::Pointer(Place::start_of(region)),
                    other => other,
                };
                Some(Operand::value(raw, value, span))
            }
            "prefetch" => Some(Operand::void(span)),
            "release" if let Value::Owner(region) = self.machine().peek(object) => {
                let owners = self.regions[region.0].owners;
                (self.machine()).write(&object.as_place()?, object.ty, Value::Null, span);
                self.store.set(owners, Value::Unknown);
                Some(Operand::value(
                    raw,
                    Value::Pointer(Place::start_of(region)),
                    span,
                ))
            }
            "reset" => {
                let new = self.construct_owner(object.ty, operands, span);
                let old = self
                    .machine()
                    .write(&object.as_place()?, object.ty, new, span);
                self.run_deleter(object.ty, &old, span);
                self.cpp.release(old, span);
                Some(Operand::void(span))
            }
            _ => None,
        }
    }

    /// The object that an atomic or a zero-dimensional accessor is a proxy for.
    pub fn proxied(&mut self, operand: &Operand) -> Option<Operand> {
        let is_atomic = self.types().library_class(operand.ty)? == Class::AtomicRef;
        if !is_atomic
            && (self.tables().accessor_kind(operand.ty).is_none()
                || self.types().value_argument(operand.ty, 1) != Some(0))
        {
            return None;
        }
        let place = match self.machine().peek(operand) {
            Value::Pointer(place) => place,
            Value::Accessor(accessor) => self.accessor_element(accessor, vec![Size::default()]),
            _ => Place::Unknown,
        };
        Some(Operand::place(
            self.types().element(operand.ty),
            place,
            operand.span,
        ))
    }

    pub(super) fn atomic_access(
        &mut self,
        referent: &Operand,
        kind: AccessKind,
        atomic: bool,
        span: Span,
    ) {
        let (place, bytes) = (
            referent.as_place().unwrap_or(Place::Unknown),
            self.sema().size_of(referent.ty).map(Size::from),
        );
        self.machine().touch(
            &place,
            Use {
                atomic,
                ..Use::new(kind, bytes, span)
            },
        );
        if kind != AccessKind::Read {
            self.machine()
                .replace(&place, referent.ty, Value::Unknown, span);
        }
    }

    /// Accesses the `referent` through `proxy`.
    pub fn proxy_access(
        &mut self,
        proxy: &Operand,
        referent: &Operand,
        kind: AccessKind,
        span: Span,
    ) {
        let atomic = self.types().library_class(proxy.ty) == Some(Class::AtomicRef);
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
        let element = referent.ty.unqualified();
        let (kind, result, given) = match (method, operands) {
            ("is_lock_free", []) => return Some(Operand::of_type(Type::BOOL, span)),
            ("load", _) => (AccessKind::Read, element, operands),
            ("store", _) => (AccessKind::Write, Type::VOID, operands),
            ("compare_exchange_weak" | "compare_exchange_strong", [expected, rest @ ..]) => {
                self.apply(Effect::Any, expected);
                (AccessKind::Update, Type::BOOL, rest)
            }
            (
                "exchange" | "fetch_add" | "fetch_sub" | "fetch_and" | "fetch_or" | "fetch_xor"
                | "fetch_min" | "fetch_max",
                _,
            ) => (AccessKind::Update, element, operands),
            _ => return None,
        };
        given.iter().for_each(|operand| self.publish(operand));
        // A pointer that was there before comes back as an unknown one.
        if let Some(cell) = referent.cell() {
            let old = self.store[cell].value.clone();
            self.machine().escape(&old, span);
        }
        self.atomic_access(&referent, kind, true, span);
        Some(Operand::of_type(result, span))
    }
}
