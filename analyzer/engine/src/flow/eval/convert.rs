//! Conversions, implicit and written.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin};
use syclcheck_graph::AccessKind;
use syclcheck_graph::size::Size;

use super::CallSite;
use super::arithmetic::{as_float, wrapped};
use crate::flow::value::{Form, Operand, Place, Value};
use crate::flow::{Evaluator, Mode};
use crate::library::Class;
use crate::sema::entities::{Entity, FunctionId};
use crate::sema::types::{Type, TypeKind};

impl Value {
    /// Of a truth value.
    pub fn known(&self) -> Option<bool> {
        match self {
            Value::Integer(size) => size.value().map(|value| value != 0),
            _ => None,
        }
    }

    /// Of a truth value.
    pub fn negation(&self) -> Value {
        match self {
            Value::Test(test) => Value::Test(test.negation().into()),
            other => other
                .known()
                .map_or(Value::Unknown, |value| Value::boolean(!value)),
        }
    }
}

impl Evaluator<'_> {
    /// The operand as an integer or float, where it converts to one.
    pub(in crate::flow) fn number(&mut self, operand: &Operand) -> Value {
        if self.class_of(operand.ty).is_some() {
            let converted = self.through_conversion(operand.clone());
            return if self.class_of(converted.ty).is_some() {
                Value::Unknown
            } else {
                self.number(&converted)
            };
        }
        if let Some(referent) = self.proxied(operand) {
            self.proxy_access(operand, &referent, AccessKind::Read, operand.span);
            return self.stand_in(referent.ty, false, operand.span);
        }
        if self.types.library_class(operand.ty) == Some(Class::IntegralConstant) {
            return self
                .types
                .library_arguments(operand.ty)
                .get(1)
                .and_then(|it| it.value())
                .map_or(Value::Unknown, Value::number);
        }
        match self.peek(operand) {
            number @ (Value::Integer(_) | Value::Float(_)) => number,
            Value::Test(test) => self
                .path
                .decide(&test)
                .map_or_else(|| Value::Integer(Size::unknown_count()), Value::boolean),
            Value::Index(sizes) if sizes.len() == 1 => Value::Integer(sizes[0].clone()),
            Value::WorkItem(item) if item.global_id.len() == 1 => {
                Value::Integer(item.global_id[0].clone())
            }
            Value::List(elements) if elements.len() == 1 => self.number(&elements[0]),
            other => {
                self.escape(&other, operand.span);
                Value::Unknown
            }
        }
    }

    pub fn integer(&mut self, operand: &Operand) -> Size {
        match self.number(operand) {
            Value::Integer(size) => size,
            Value::Float(value) => Size::constant(value as i64 as i128),
            // A value of unknown type that is used as an integer stays the same integer.
            _ => match operand
                .as_place()
                .and_then(|place| self.tracked_cell(&place, operand.ty))
            {
                Some(cell)
                    if operand.ty.is_unknown()
                        && matches!(self.store[cell].value, Value::Unknown | Value::Empty) =>
                {
                    let size = Size::unknown();
                    self.store[cell].value = Value::Integer(size.clone());
                    size
                }
                _ => Size::unknown(),
            },
        }
    }

    /// The operand as a condition: a constant, a test, or unknown.
    pub(in crate::flow) fn truth(&mut self, operand: &Operand) -> Value {
        let operand = self.through_conversion(operand.clone());
        if matches!(self.types.kind(operand.ty), TypeKind::Array(..)) {
            return Value::boolean(true);
        }
        let value = match self.arithmetic_type(operand.ty) {
            Some(builtin) if builtin != Builtin::Bool || operand.ty.builtin().is_none() => {
                self.number(&operand)
            }
            _ => self.peek(&operand),
        };
        match value {
            Value::Integer(size) => self.compare(
                BinaryOperator::NotEqual,
                &size,
                &Size::default(),
                Builtin::Long,
            ),
            Value::Test(test) => self
                .path
                .decide(&test)
                .map_or(Value::Test(test), Value::boolean),
            Value::Null => Value::boolean(false),
            Value::Pointer(Place::Cell(cell)) if !self.store[cell].external => Value::boolean(true),
            // An allocation is taken to succeed.
            Value::Pointer(place)
                if place
                    .region()
                    .is_some_and(|region| !self.regions[region.0].maybe_null) =>
            {
                Value::boolean(true)
            }
            _ => Value::Unknown,
        }
    }

    /// The result of the class's one conversion function; any other operand as it is.
    pub(in crate::flow) fn through_conversion(&mut self, operand: Operand) -> Operand {
        self.call_conversion(&operand, None).unwrap_or(operand)
    }

    fn call_conversion(&mut self, operand: &Operand, wanted: Option<Type>) -> Option<Operand> {
        let Entity::Functions(all) = self.find_in_type(
            self.class_of(operand.ty).map(|_| operand.ty)?,
            "operator".into(),
        ) else {
            return None;
        };
        let gives = |this: &mut Self, id: FunctionId| {
            let function = this.entities[id];
            let ty = function
                .syntax
                .signature
                .result
                .as_ref()
                .map(|result| this.resolve_type(result, function.scope));
            ty.map(|ty| this.types.referee(ty).unqualified())
        };
        let exact = all
            .iter()
            .copied()
            .find(|&id| wanted.is_some() && gives(self, id) == wanted.map(Type::unqualified));
        let only = Some(all[0])
            .filter(|_| all.len() == 1 && wanted.is_none_or(|wanted| self.is_scalar(wanted)));
        match exact.or(only) {
            Some(id) => Some(self.call_functions(
                &[id],
                None,
                Some(operand),
                &[],
                &CallSite::at(operand.span),
            )),
            None if wanted.is_none_or(|wanted| self.is_scalar(wanted)) => {
                Some(self.unknown_call(std::slice::from_ref(operand), Type::UNKNOWN, operand.span))
            }
            None => None,
        }
    }

    /// A new value of the type, made from the operand as in `T x = operand`.
    pub(in crate::flow) fn convert(&mut self, operand: &Operand, ty: Type) -> Value {
        let span = operand.span;
        if self.types.is_reference(ty) {
            return Value::Pointer(self.bind_reference(operand, self.types.referee(ty)));
        }
        if let Some(elements) = operand.list() {
            return self.construct(ty, elements, &CallSite::braced(span));
        }
        let is_same = operand.ty.unqualified() == ty.unqualified();
        if is_same && !self.is_scalar(ty) || ty.is_unknown() {
            return self.take(operand);
        }
        if let Some(converted) = self
            .call_conversion(operand, Some(ty))
            .filter(|it| it.ty.unqualified() != operand.ty.unqualified())
        {
            return self.convert(&converted, ty);
        }
        match *self.types.kind(ty) {
            TypeKind::Builtin(Builtin::Void) => Value::Empty,
            TypeKind::Builtin(Builtin::Bool) => self.truth(operand),
            TypeKind::Builtin(builtin) if builtin.is_float() => {
                as_float(&self.number(operand)).map_or(Value::Unknown, Value::Float)
            }
            TypeKind::Builtin(builtin) => {
                let (size, from) = (self.integer(operand), self.arithmetic_type(operand.ty));
                let narrows = builtin.bytes() < 4
                    && size.value().is_none()
                    && from.is_none_or(|from| from.bytes() > builtin.bytes());
                let is_opaque = size
                    .as_variable()
                    .is_some_and(|it| it.name().is_none() && !it.iterates())
                    && from.is_none_or(Builtin::is_float);
                if narrows || is_opaque && !operand.is_lvalue() {
                    Value::Unknown
                } else {
                    Value::Integer(wrapped(&size, builtin))
                }
            }
            TypeKind::Pointer(to) => self.convert_pointer(operand, to),
            TypeKind::Null => Value::Null,
            _ if self.is_scalar(ty) => Value::Integer(self.integer(operand)),
            _ => self.construct(ty, std::slice::from_ref(operand), &CallSite::at(span)),
        }
    }

    fn convert_pointer(&mut self, operand: &Operand, to: Type) -> Value {
        if operand.is_literal_zero() {
            return Value::Null;
        }
        let value = match self.types.kind(operand.ty) {
            TypeKind::Array(..) if operand.form == Form::Value(Value::Empty) => {
                return Value::Empty;
            }
            TypeKind::Array(..) => Value::Pointer(self.pointer(operand)),
            _ => self.peek(operand),
        };
        match value {
            Value::Pointer(place) => {
                Value::Pointer(self.view_as(place, self.types.element(operand.ty), to))
            }
            kept @ (Value::Null | Value::Empty | Value::Functions(..)) => kept,
            Value::Accessor(accessor) => {
                Value::Pointer(self.accessor_pointer(accessor, operand.span))
            }
            other => {
                self.escape(&other, operand.span);
                Value::Unknown
            }
        }
    }

    /// The same object as its base or its derived class.
    pub(in crate::flow) fn view_as(&mut self, place: Place, from: Type, to: Type) -> Place {
        if from.unqualified() == to.unqualified()
            || self.class_of(from).is_none()
            || self.class_of(to).is_none()
        {
            return place;
        }
        let pointee = self.pointee(&place, from);
        if let Some(path) = self.base_path(from, to) {
            let part = |(place, ty): (Place, Type), position: usize| {
                let base = self
                    .part_types(ty)
                    .and_then(|parts| parts.get(position).copied())
                    .unwrap_or(Type::UNKNOWN);
                (self.part(&place, ty, position, Span::default()), base)
            };
            return path.into_iter().fold((pointee, from), part).0;
        }
        let mut wholes = std::iter::successors(pointee.cell(), |&cell| self.store[cell].derived);
        match (
            wholes.find(|&cell| self.store[cell].ty.unqualified() == to.unqualified()),
            &place,
        ) {
            (Some(whole), _) => Place::Cell(whole),
            (None, Place::Cell(_)) => {
                self.escape_place(&place, true, Span::default());
                Place::Unknown
            }
            (None, _) => place,
        }
    }

    /// The object that a reference to `ty` binds to: the operand's, or a temporary made from it.
    pub(in crate::flow) fn bind_reference(&mut self, operand: &Operand, ty: Type) -> Place {
        let is_accessor = self.accessor_kind(operand.ty).is_some()
            && self.types.element(operand.ty).unqualified() == ty.unqualified();
        if let Some(element) = is_accessor.then(|| self.proxied(operand)).flatten() {
            return self.materialize(&element);
        }
        let compatible = self.types.same(operand.ty.unqualified(), ty.unqualified()) != Some(false)
            || self.base_path(operand.ty, ty).is_some();
        match operand.as_place() {
            Some(place) if compatible => self.view_as(place, operand.ty, ty),
            _ => {
                let value = self.convert(operand, ty);
                Place::Cell(self.temporary_cell(ty, value))
            }
        }
    }

    pub(in crate::flow) fn cast(&mut self, operand: Operand, ty: Type, span: Span) -> Operand {
        let referee = self.types.referee(ty);
        if operand.ty.is_invalid() && self.mode == Mode::Unevaluated {
            return operand;
        }
        match (self.types.kind(ty), operand.as_place()) {
            (TypeKind::Reference(_), Some(place)) => {
                Operand::place(referee, self.view_as(place, operand.ty, referee), span)
            }
            (TypeKind::RvalueReference(_), Some(place)) => Operand {
                ty: referee,
                form: Form::Expiring(self.view_as(place, operand.ty, referee)),
                span,
            },
            _ => {
                let value = self.convert(&operand, referee);
                self.temporary(self.as_prvalue(referee), value, span)
            }
        }
    }
}
