//! The built-in operators on numbers and pointers.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator as Op, Builtin};
use syclcheck_graph::size::Size;

use crate::flow::Evaluator;
use crate::flow::value::{Operand, Place, Test, Value};
use crate::library::Class;
use crate::sema::types::{Type, TypeKind};

impl Evaluator<'_> {
    /// The built-in type that an operand of this type takes part in arithmetic as.
    pub fn arithmetic_type(&mut self, ty: Type) -> Option<Builtin> {
        match (self.types.kind(ty), self.types.library_class(ty)) {
            (&TypeKind::Builtin(builtin), _) => (builtin != Builtin::Void).then_some(builtin),
            (&TypeKind::Enum(id), _) => match self.underlying_type(id) {
                Some(Builtin::UnsignedInt) | None
                    if self.entities[id].syntax.underlying.is_none() =>
                {
                    Some(Builtin::Int)
                }
                other => other,
            },
            (_, Some(Class::Id | Class::Item)) if self.types.value_argument(ty, 0) == Some(1) => {
                Some(Builtin::UnsignedLong)
            }
            (_, Some(Class::IntegralConstant | Class::AtomicRef)) => {
                self.types.type_argument(ty, 0).builtin()
            }
            (TypeKind::Library(..), None) if self.is_scalar(ty) => Some(Builtin::Int),
            _ => None,
        }
    }

    /// Both operands are numbers, or of unknown type.
    pub(super) fn arithmetic(
        &mut self,
        operator: Op,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Operand {
        let common = match (
            self.arithmetic_type(left.ty),
            self.arithmetic_type(right.ty),
        ) {
            (Some(left), _)
                if matches!(operator, Op::ShiftLeft | Op::ShiftRight) && !right.ty.is_unknown() =>
            {
                Some(left.promoted())
            }
            (left, right) => left.zip(right).map(|(left, right)| left.common(right)),
        };
        let ty = common.map_or(Type::UNKNOWN, |common| {
            if operator.compares() {
                Type::BOOL
            } else {
                Type::of(common)
            }
        });
        let value = match (common, self.number(left), self.number(right)) {
            (Some(common), a, b) if common.is_float() => float_operation(operator, &a, &b),
            (Some(common), Value::Integer(a), Value::Integer(b)) if operator.compares() => {
                self.compare(operator, &a, &b, common)
            }
            (Some(common), Value::Integer(a), Value::Integer(b)) => {
                Value::Integer(integer_operation(operator, &a, &b, common))
            }
            _ => Value::Unknown,
        };
        Operand::value(ty, value, span)
    }

    pub(in crate::flow) fn compare(
        &self,
        operator: Op,
        left: &Size,
        right: &Size,
        common: Builtin,
    ) -> Value {
        let (left, right) = (wrapped(left, common), wrapped(right, common));
        let one = Size::from(1);
        let at_least_zero = match operator {
            Op::Less => vec![&(&right - &left) - &one],
            Op::Greater => vec![&(&left - &right) - &one],
            Op::LessEqual => vec![&right - &left],
            Op::GreaterEqual => vec![&left - &right],
            _ => vec![&left - &right, &right - &left],
        };
        // An unsigned `i - 1` wraps where `i` is zero. A run-time size is taken to be large enough.
        let may_wrap =
            |size: &Size| common.is_unsigned() && size.iterates() && !self.path.is_count(size);
        if at_least_zero.len() == 1 && (may_wrap(&left) || may_wrap(&right)) {
            return Value::Unknown;
        }
        let test = Test {
            at_least_zero,
            negated: operator == Op::NotEqual,
        };
        self.path
            .decide(&test)
            .map_or_else(|| Value::Test(Rc::new(test)), Value::boolean)
    }

    /// At least one operand is a pointer or an array.
    pub(super) fn pointer_arithmetic(
        &mut self,
        operator: Op,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Operand {
        let (left_points, right_points) = (self.points(left.ty), self.points(right.ty));
        if operator == Op::Add && !left_points {
            return self.pointer_arithmetic(operator, right, left, span);
        }
        let (ty, element) = (self.types.decay(left.ty), self.types.element(left.ty));
        if operator.compares() {
            return Operand::value(
                Type::BOOL,
                self.compare_pointers(operator, left, right),
                span,
            );
        }
        let start = self.pointer(left);
        if right_points {
            let end = self.pointer(right);
            let distance = self
                .distance(&end, &start, element)
                .unwrap_or_else(Size::unknown);
            return Operand::integer(Type::of(Builtin::Long), distance, span);
        }
        let count = self.integer(right);
        let place = self.advance(
            &start,
            &if operator == Op::Subtract {
                -&count
            } else {
                count
            },
            element,
            span,
        );
        Operand::value(
            if operator == Op::Subtract && right.ty.is_unknown() {
                Type::UNKNOWN
            } else {
                ty
            },
            Value::Pointer(place),
            span,
        )
    }

    pub fn points(&self, ty: Type) -> bool {
        matches!(
            self.types.kind(ty),
            TypeKind::Pointer(_) | TypeKind::Array(..) | TypeKind::Null
        ) || matches!(
            self.types.library_class(ty),
            Some(Class::MultiPtr | Class::Annotated)
        ) && !self.types.element(ty).is_unknown()
    }

    /// In elements.
    pub(in crate::flow) fn distance(
        &mut self,
        from: &Place,
        to: &Place,
        element: Type,
    ) -> Option<Size> {
        match (from, to) {
            (Place::Memory(from), Place::Memory(to))
                if from.target == to.target && from.inside.or(to.inside).is_none() =>
            {
                let stride = Size::from(self.stride(from.target, element)?);
                (to.offset.as_ref()? - from.offset.as_ref()?).exact_quotient(&stride)
            }
            _ => None,
        }
    }

    fn compare_pointers(&mut self, operator: Op, left: &Operand, right: &Operand) -> Value {
        let is_null = |operand: &Operand| operand.ty == Type::NULL || operand.is_literal_zero();
        if let Some(other) = [(left, right), (right, left)]
            .into_iter()
            .find_map(|(null, other)| is_null(null).then_some(other))
        {
            let is_set = self.truth(other).known();
            return is_set.map_or(Value::Unknown, |is_set| {
                Value::boolean(is_set == (operator == Op::NotEqual))
            });
        }
        let (from, to) = (self.pointer(right), self.pointer(left));
        match self.distance(&from, &to, self.types.element(left.ty)) {
            Some(distance) => self.compare(operator, &distance, &Size::default(), Builtin::Long),
            None => Value::Unknown,
        }
    }
}

/// A symbolic value is taken to fit its type.
pub(super) fn wrapped(size: &Size, ty: Builtin) -> Size {
    size.value()
        .map_or_else(|| size.clone(), |value| Size::constant(ty.wrap(value)))
}

pub(in crate::flow) fn integer_operation(
    operator: Op,
    left: &Size,
    right: &Size,
    ty: Builtin,
) -> Size {
    let constants = left
        .value()
        .zip(right.value())
        .map(|(a, b)| (ty.wrap(a), ty.wrap(b)));
    let power = right
        .value()
        .filter(|shift| (0..64).contains(shift))
        .map(|shift| Size::constant(1 << shift));
    let result = match (operator, constants, power) {
        (Op::Multiply, Some((a, b)), _) => Size::constant(a.wrapping_mul(b)),
        (Op::BitAnd, Some((a, b)), _) => Size::constant(a & b),
        (Op::BitOr, Some((a, b)), _) => Size::constant(a | b),
        (Op::BitXor, Some((a, b)), _) => Size::constant(a ^ b),
        (Op::ShiftLeft, Some((a, shift)), Some(_)) => Size::constant(a.wrapping_shl(shift as u32)),
        (Op::ShiftRight, Some((a, shift)), Some(_)) => Size::constant(a >> shift),
        (Op::Add, ..) => left + right,
        (Op::Subtract, ..) => left - right,
        (Op::Multiply, ..) => left * right,
        (Op::Divide, ..) => wrapped(left, ty).quotient(&wrapped(right, ty)),
        (Op::Remainder, ..) => wrapped(left, ty).remainder(&wrapped(right, ty)),
        (Op::ShiftLeft, _, Some(power)) => left * &power,
        (Op::ShiftRight, _, Some(power)) if left.is_never_negative() => left.quotient(&power),
        _ if ty.is_unsigned() => Size::unknown_count(),
        _ => Size::unknown(),
    };
    wrapped(&result, ty)
}

pub(super) fn as_float(value: &Value) -> Option<f64> {
    match value {
        Value::Float(value) => Some(*value),
        Value::Integer(size) => size.value().map(|value| value as f64),
        _ => None,
    }
}

/// Only what is exact in `float` too is computed, so that no rounding can differ from the compiler's.
fn float_operation(operator: Op, left: &Value, right: &Value) -> Value {
    let exact = |value: &f64| f64::from(*value as f32) == *value;
    let Some((a, b)) = as_float(left)
        .filter(exact)
        .zip(as_float(right).filter(exact))
    else {
        return Value::Unknown;
    };
    let result = match operator {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a * b,
        Op::Divide => a / b,
        _ => return Value::Unknown,
    };
    Some(result)
        .filter(|result| result.is_finite() && exact(result))
        .map_or(Value::Unknown, Value::Float)
}
