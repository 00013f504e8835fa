//! Conversions, implicit and explicit.

use crate::sema::overload::Candidate;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin};
use syclcheck_graph::AccessKind;
use syclcheck_graph::size::Size;

use super::Evaluator;
use super::arithmetic::as_float;
use crate::library::Class;
use crate::machine::value::{Form, Operand, Place, Value};
use crate::machine::wrapped;
use crate::models::{CallSite, rounded};
use crate::sema::entities::{Entity, FunctionId};
use crate::sema::types::{Type, TypeKind};

impl Evaluator<'_> {
    /// The operand as an integer or float, where it converts to one.
    pub fn number(&mut self, operand: &Operand) -> Value {
        if self.sema.class_of(operand.ty).is_some() {
            let converted = self.through_conversion(operand.clone());
            return if self.sema.class_of(converted.ty).is_some() {
                Value::Unknown
            } else {
                self.number(&converted)
            };
        }
        if operand.ty.builtin().is_none()
            && let Some(referent) = self.models().proxied(operand)
        {
            self.models()
                .proxy_access(operand, &referent, AccessKind::Read, operand.span);
            return self.machine().stand_in(referent.ty, false, operand.span);
        }
        if self.sema.types.library_class(operand.ty) == Some(Class::IntegralConstant) {
            return self
                .sema
                .types
                .library_arguments(operand.ty)
                .get(1)
                .and_then(|it| it.value())
                .map_or(Value::Unknown, Value::number);
        }
        match self.machine().peek(operand) {
            number @ (Value::Integer(_) | Value::Float(_) | Value::Fraction(_)) => number,
            Value::Test(test) => self
                .machine
                .path
                .decide(&test)
                .map_or_else(|| Value::Integer(test.as_number()), Value::boolean),
            Value::Index(sizes) if sizes.len() == 1 => Value::Integer(sizes[0].clone()),
            Value::WorkItem(item) if item.global_id.len() == 1 => {
                Value::Integer(item.global_id[0].clone())
            }
            Value::List(elements) if elements.len() == 1 => self.number(&elements[0]),
            other => {
                self.machine().escape(&other, operand.span);
                Value::Unknown
            }
        }
    }

    pub fn integer(&mut self, operand: &Operand) -> Size {
        match self.number(operand) {
            Value::Integer(size) => size,
            Value::Float(value) => Size::constant(value as i64 as i128),
            fraction @ Value::Fraction(_) => fraction.rounded(false).unwrap_or_else(Size::unknown),
            // A value of unknown type that is used as an integer keeps one symbol for all such
            // uses.
            _ => match operand
                .as_place()
                .and_then(|place| self.machine().tracked_cell(&place, operand.ty))
            {
                Some(cell)
                    if operand.ty.is_unknown()
                        && matches!(
                            self.machine.store[cell].value,
                            Value::Unknown | Value::Empty
                        ) =>
                {
                    let size = Size::unknown();
                    self.machine.store[cell].value = Value::Integer(size.clone());
                    size
                }
                _ => Size::unknown(),
            },
        }
    }

    /// The operand as a condition: a constant, a test, or unknown.
    pub fn truth(&mut self, operand: &Operand) -> Value {
        let operand = self.through_conversion(operand.clone());
        if matches!(self.sema.types.kind(operand.ty), TypeKind::Array(..)) {
            return Value::boolean(true);
        }
        let value = match self.sema().arithmetic_type(operand.ty) {
            Some(builtin) if builtin != Builtin::Bool || operand.ty.builtin().is_none() => {
                self.number(&operand)
            }
            _ => self.machine().peek(&operand),
        };
        match value {
            Value::Integer(size) => self.machine.compare(
                BinaryOperator::NotEqual,
                &size,
                &Size::default(),
                Builtin::Long,
            ),
            Value::Test(test) => self
                .machine
                .path
                .decide(&test)
                .map_or(Value::Test(test), Value::boolean),
            Value::Null => Value::boolean(false),
            Value::Functions(..) => Value::boolean(true),
            Value::Pointer(Place::Cell(cell)) if !self.machine.store[cell].external => {
                Value::boolean(true)
            }
            // An allocation is assumed to succeed.
            Value::Pointer(place)
                if place
                    .region()
                    .is_some_and(|region| !self.machine.regions[region.0].maybe_null) =>
            {
                Value::boolean(true)
            }
            _ => Value::Unknown,
        }
    }

    /// Applies the class's only conversion function. Returns any other operand unchanged.
    pub fn through_conversion(&mut self, operand: Operand) -> Operand {
        self.call_conversion(&operand, None).unwrap_or(operand)
    }

    fn call_conversion(&mut self, operand: &Operand, wanted: Option<Type>) -> Option<Operand> {
        let class_of = self.sema.class_of(operand.ty).map(|_| operand.ty)?;
        let Entity::Functions(all) = self.sema().find_in_type(class_of, "operator".into()) else {
            return None;
        };
        if let Some(wanted) = wanted
            && let Some(chosen) = self.only_conversion_template(&all, wanted)
        {
            return Some(self.invoke(&chosen, Some(operand), None, &[], operand.span));
        }
        self.note_conversion(&all, operand.span);
        let gives = |this: &mut Self, id: FunctionId| {
            let function = this.sema.entities[id];
            let ty = function
                .syntax
                .signature
                .result
                .as_ref()
                .map(|result| this.sema().resolve_type(result, function.scope));
            ty.map(|ty| this.sema.types.referee(ty).unqualified())
        };
        let exact = all
            .iter()
            .copied()
            .find(|&id| wanted.is_some() && gives(self, id) == wanted.map(Type::unqualified));
        let only = Some(all[0])
            .filter(|_| all.len() == 1 && wanted.is_none_or(|wanted| self.sema.is_scalar(wanted)));
        match exact.or(only) {
            Some(id) => Some(self.call_functions(
                &[id],
                None,
                Some(operand),
                &[],
                &CallSite::at(operand.span),
            )),
            None if wanted.is_none_or(|wanted| self.sema.is_scalar(wanted)) => {
                Some(self.unknown_call(
                    "",
                    std::slice::from_ref(operand),
                    Type::UNKNOWN,
                    operand.span,
                ))
            }
            None => None,
        }
    }

    /// The one conversion that gives the type, where the class has only templates.
    fn only_conversion_template(&mut self, all: &[FunctionId], wanted: Type) -> Option<Candidate> {
        // A constructor of the wanted class would compete with them.
        (self.sema.is_scalar(wanted) && all.iter().all(|&id| self.is_template(id))).then_some(())?;
        let mut viable = all
            .iter()
            .filter_map(|&id| self.sema().conversion_candidate(id, wanted));
        viable.next().filter(|_| viable.next().is_none())
    }

    /// A new value of the type, made from the operand as in `T x = operand`.
    pub fn convert(&mut self, operand: &Operand, ty: Type) -> Value {
        let span = operand.span;
        if self.sema.types.is_reference(ty) {
            return Value::Pointer(self.bind_reference(operand, self.sema.types.referee(ty)));
        }
        if let Some(elements) = operand.list() {
            return self.construct(ty, elements, &CallSite::braced(span));
        }
        let is_same = operand.ty.unqualified() == ty.unqualified();
        if is_same && !self.sema.is_scalar(ty) || ty.is_unknown() {
            return self.take(operand);
        }
        if let Some(converted) = self
            .call_conversion(operand, Some(ty))
            .filter(|it| it.ty.unqualified() != operand.ty.unqualified())
        {
            return self.convert(&converted, ty);
        }
        match *self.sema.types.kind(ty) {
            TypeKind::Builtin(Builtin::Void) => Value::Empty,
            TypeKind::Builtin(Builtin::Bool) => self.truth(operand),
            TypeKind::Builtin(builtin) if builtin.is_float() => match self.number(operand) {
                number
                    if self.machine.planning.is_on
                        && let Some(value) = as_float(&number) =>
                {
                    Value::Float(rounded(rounded(value, operand.ty.builtin()), Some(builtin)))
                }
                Value::Integer(size) if let Some(value) = size.value() => {
                    Value::Float(rounded(value as f64, Some(builtin)))
                }
                Value::Integer(size) if self.machine.command.is_none() => Value::whole_float(size),
                fraction @ Value::Fraction(_) => fraction,
                other => as_float(&other).map_or(Value::Unknown, Value::Float),
            },
            TypeKind::Builtin(builtin) => {
                let (size, from) = (
                    self.integer(operand),
                    self.sema().arithmetic_type(operand.ty),
                );
                let narrows = builtin.bytes() < 4
                    && size.value().is_none()
                    && from.is_none_or(|from| from.bytes() > builtin.bytes());
                let is_opaque = size.as_variable().is_some_and(|it| {
                    it.name().is_none() && !it.iterates() && it.formula().is_none()
                }) && from.is_none_or(Builtin::is_float);
                if narrows || is_opaque && !operand.is_lvalue() {
                    self.machine.lose_operand(operand);
                    Value::Unknown
                } else {
                    Value::Integer(wrapped(&size, builtin))
                }
            }
            TypeKind::Pointer(to) => self.convert_pointer(operand, to),
            TypeKind::Function(..) => self.convert_pointer(operand, ty),
            TypeKind::Null => Value::Null,
            TypeKind::Enum(id) if !is_same => match self.sema().fixed_underlying_type(id) {
                Some(holder) => self.convert(operand, Type::of(holder)),
                None => Value::Integer(self.integer(operand)),
            },
            _ if self.sema.is_scalar(ty) => Value::Integer(self.integer(operand)),
            _ => self.construct(ty, std::slice::from_ref(operand), &CallSite::at(span)),
        }
    }

    fn convert_pointer(&mut self, operand: &Operand, to: Type) -> Value {
        if operand.is_literal_zero() {
            return Value::Null;
        }
        let value = match self.sema.types.kind(operand.ty) {
            TypeKind::Array(..) if operand.form == Form::Value(Value::Empty) => {
                return Value::Empty;
            }
            TypeKind::Array(..) => Value::Pointer(self.machine().pointer(operand)),
            _ => self.machine().peek(operand),
        };
        match value {
            Value::Pointer(place) => {
                let element = self.sema.types.element(operand.ty);
                Value::Pointer(self.machine().view_as(place, element, to))
            }
            functions @ Value::Functions(..) => self.choose_function(functions, to, operand.span),
            kept @ (Value::Null | Value::Empty) => kept,
            Value::Accessor(accessor) => {
                Value::Pointer(self.machine.accessor_pointer(accessor, operand.span))
            }
            other => {
                self.machine().escape(&other, operand.span);
                Value::Unknown
            }
        }
    }

    /// The object that a reference to `ty` binds to: the operand's, or a temporary made from it.
    pub fn bind_reference(&mut self, operand: &Operand, ty: Type) -> Place {
        if !ty.is_const() && self.machine().escape_choice(operand) {
            return Place::Unknown;
        }
        let is_accessor = self.sema.accessor_kind(operand.ty).is_some()
            && self.sema.types.element(operand.ty).unqualified() == ty.unqualified();
        if let Some(element) = is_accessor
            .then(|| self.models().proxied(operand))
            .flatten()
        {
            return self.machine().materialize(&element);
        }
        let compatible = self
            .sema
            .types
            .same(operand.ty.unqualified(), ty.unqualified())
            != Some(false)
            || self.sema().base_path(operand.ty, ty).is_some();
        match operand.as_place() {
            Some(place) if compatible => self.machine().view_as(place, operand.ty, ty),
            _ => {
                let value = self.convert(operand, ty);
                let cell = self.machine().temporary_cell(ty, value);
                if compatible {
                    self.machine.bind_choice(operand, cell);
                }
                Place::Cell(cell)
            }
        }
    }

    pub fn cast(&mut self, operand: Operand, ty: Type, span: Span) -> Operand {
        let referee = self.sema.types.referee(ty);
        if operand.ty.is_invalid() && self.machine.mode.is_unevaluated() {
            return operand;
        }
        match (self.sema.types.kind(ty), operand.as_place()) {
            (TypeKind::Reference(_), Some(place)) => Operand::place(
                referee,
                self.machine().view_as(place, operand.ty, referee),
                span,
            ),
            (TypeKind::RvalueReference(_), Some(place)) => Operand {
                ty: referee,
                form: Form::Expiring(self.machine().view_as(place, operand.ty, referee)),
                span,
            },
            _ => {
                let value = self.convert(&operand, referee);
                let own_type = self.sema.as_prvalue(referee);
                self.machine().temporary(own_type, value, span)
            }
        }
    }
}
