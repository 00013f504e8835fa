//! Library code that uses its operands and keeps nothing of them.

use syclcheck_front::source::Span;
use syclcheck_graph::{AccessKind, Event, Wait};

use super::{Language, Models};
use crate::library::{Class, Kind};
use crate::machine::value::{Operand, Place, Value};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// Of a class that holds nothing that is tracked: strings, engines, devices, streams.
    pub fn inert_method(
        &mut self,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        operands.iter().for_each(|operand| self.inspect(operand));
        let owner = self
            .types()
            .library_item(object.ty)
            .map_or("", |item| item.name);
        let ty = match (owner, method) {
            ("string" | "string_view", "size" | "length" | "find") => Type::SIZE,
            ("device", "has" | "is_gpu" | "is_cpu" | "is_accelerator") | ("string", "empty") => {
                Type::BOOL
            }
            (_, "operator()") if owner.ends_with("_distribution") => {
                self.types().type_argument(object.ty, 0)
            }
            _ => Type::UNKNOWN,
        };
        Operand::value(
            ty,
            if ty.is_unknown() {
                Value::Empty
            } else {
                Value::Unknown
            },
            span,
        )
    }

    pub(super) fn query(
        &mut self,
        class: Class,
        object: &Operand,
        explicit: &[Argument],
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        operands.iter().for_each(|operand| self.inspect(operand));
        if class == Class::Event {
            self.machine().escape_operand(object);
            self.emit(Event::Wait(Wait::Unknown), span);
        }
        match explicit
            .first()
            .and_then(|descriptor| self.types().library_item(descriptor.ty()))
            .map(|item| item.kind)
        {
            Some(Kind::Descriptor(builtin)) => Operand::of_type(Type::of(builtin), span),
            _ => Operand::inert(span),
        }
    }

    /// Printing a pointer doesn't read what it points to, unless that is text.
    pub(super) fn print(&mut self, operand: &Operand) {
        let element = self.types().element(operand.ty).unqualified();
        match self.types().is_pointer(operand.ty)
            && (element == Type::VOID || self.sema().size_of(element) != Some(1))
        {
            true => drop(self.machine().peek(operand)),
            false => self.inspect(operand),
        }
    }

    /// Code that keeps nothing reads the operand, and what it points to.
    pub fn inspect(&mut self, operand: &Operand) {
        self.use_without_keeping(operand, AccessKind::Read);
    }

    pub fn use_without_keeping(&mut self, operand: &Operand, kind: AccessKind) {
        let span = operand.span;
        if self.proxied(operand).is_some() {
            return drop(self.cpp.number(operand));
        }
        let anywhere = |this: &mut Self, place: &Place| match place {
            Place::Cell(cell) if this.store[*cell].region.is_none() && kind == AccessKind::Read => {
            }
            _ => this.machine().use_range(place, kind, None, span),
        };
        if let Some((start, _)) = self
            .machine()
            .elements(operand)
            .filter(|(start, _)| *start != Place::Unknown)
        {
            return anywhere(self, &start);
        }
        match self.machine().peek(operand) {
            Value::Pointer(place) => anywhere(self, &place),
            Value::Owner(region) => anywhere(self, &Place::start_of(region)),
            Value::List(elements) => elements
                .iter()
                .for_each(|element| self.use_without_keeping(element, kind)),
            Value::Record(parts)
                if kind == AccessKind::Read && self.sema().is_plain_data(operand.ty) =>
            {
                drop(parts)
            }
            Value::Queue(_) | Value::Handler(_) | Value::Event(_) => {}
            other => self.machine().escape(&other, span),
        }
    }
}
