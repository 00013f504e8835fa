//! The library's constants, and its classes' static member functions.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Name, Symbol};
use syclcheck_graph::{AccessKind, Event, Wait};

use super::{CallSite, Language, Models, contracts};
use crate::library::{self, Class, Item, Kind};
use crate::machine::value::{Operand, Value};
use crate::sema::entities::Constness;
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// `Class::name(operands)`.
    pub fn call_library_static(
        &mut self,
        ty: Type,
        name: Symbol,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let (span, first) = (site.span, self.types().type_argument(ty, 0));
        let (object, method) = (Operand::of_type(ty, span), name.as_str());
        let result = match (self.types().library_class(ty), method, operands) {
            (Some(Class::Event), _, [_]) => self.event_method(&object, method, operands, span),
            (Some(Class::NumericLimits), _, []) => {
                Some(Operand::value(first, limit(first, method), span))
            }
            (Some(Class::Vec | Class::Marray | Class::IntegerSequence), "size", []) => {
                self.value_method(&object, method, &[], &[], span)
            }
            (Some(Class::Pipe), "read" | "write", _) => {
                Some(self.pipe_operation(ty, method, operands, span))
            }
            (Some(Class::Empty), "load" | "store", [pointer, rest @ ..])
                if (self.types().library_item(ty)).is_some_and(|it| it.name == "lsu") =>
            {
                self.lsu_operation(pointer, rest.first().filter(|_| method == "store"), span)
            }
            _ if let Some(result) = self.toolkit_method(ty, method, &[], operands, site) => {
                Some(result)
            }
            _ => self.call_listed(ty, method, operands, span),
        };
        result.unwrap_or_else(|| self.decline(method, operands, span))
    }

    /// An FPGA's load-store unit loads one element, or stores this value there.
    fn lsu_operation(
        &mut self,
        pointer: &Operand,
        stored: Option<&Operand>,
        span: Span,
    ) -> Option<Operand> {
        let element = self.types().element(pointer.ty).unqualified();
        if element.is_unknown() || !self.sema().is_plain_data(element) {
            return None;
        }
        self.taint(Constness::RunTime);
        let place = self.machine().pointer(pointer);
        let Some(stored) = stored else {
            (self.machine()).touch_object(&place, element, AccessKind::Read, span);
            return Some(self.machine().unknown_result(element, span));
        };
        self.publish(stored);
        self.machine().write(&place, element, Value::Unknown, span);
        Some(Operand::void(span))
    }

    fn pipe_operation(
        &mut self,
        pipe: Type,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        self.taint(Constness::RunTime);
        contracts::note_pipe(self, pipe, method, operands, span);
        match &mut self.command {
            Some(command) => command.traces.synchronizes = true,
            None => self.emit(Event::Wait(Wait::Unknown), span),
        }
        for operand in operands {
            // The flag of a non-blocking call is set.
            match operand
                .as_place()
                .filter(|_| operand.ty == Type::BOOL && (method == "read" || operands.len() > 1))
            {
                Some(flag) => drop(
                    self.machine()
                        .write(&flag, Type::BOOL, Value::Unknown, span),
                ),
                None if self.types().library_class(operand.ty) == Some(Class::Queue) => {}
                None => self.publish(operand),
            }
        }
        let ty = if method == "read" {
            self.types().type_argument(pipe, 1)
        } else {
            Type::VOID
        };
        self.machine().temporary(ty, Value::Unknown, span)
    }

    /// A constant of the library, such as `sycl::no_init` or `buffer_location<1>`.
    pub fn library_object(&mut self, item: &'static Item, name: &'a Name) -> Operand {
        let Kind::Object(class) = item.kind else {
            return Operand::inert(name.span);
        };
        let arguments = match (name.last_arguments(), item.name) {
            (Some(written), "buffer_location") => vec![self.location_argument(written, name.span)],
            _ => self.cpp.explicit_arguments(name).unwrap_or_default(),
        };
        let ty = self.sema().library(class, &arguments);
        let is_opaque = library::at(class)
            .is_some_and(|class| matches!(class.kind, Kind::Class(Class::Opaque)));
        let value = if is_opaque {
            Value::Unknown
        } else if self.types().library_class(ty) == Some(Class::Policy) {
            self.construct_policy(&[], name.span)
        } else {
            self.constant_of_type(ty)
        };
        Operand::value(ty, value, name.span)
    }

    pub(super) fn constant_of_type(&mut self, ty: Type) -> Value {
        match self.types().library_class(ty) {
            Some(Class::Property) => Value::Property(self.tables().property_of_type(ty)),
            _ => Value::Empty,
        }
    }
}

fn limit(ty: Type, method: &str) -> Value {
    let Some(builtin) = ty.builtin().filter(|builtin| builtin.is_integer()) else {
        return Value::Unknown;
    };
    let highest = (1i128 << (8 * builtin.bytes() - u64::from(!builtin.is_unsigned()))) - 1;
    match method {
        "max" => Value::number(builtin.wrap(highest)),
        "min" | "lowest" => Value::number(if builtin.is_unsigned() {
            0
        } else {
            -highest - 1
        }),
        _ => Value::Unknown,
    }
}
