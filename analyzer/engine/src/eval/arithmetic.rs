//! The built-in operators on numbers and pointers.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator as Op, Builtin};
use syclcheck_graph::size::Size;

use super::Evaluator;
use crate::machine::integer_operation;
use crate::machine::value::{Operand, Value};
use crate::models::Concrete;
use crate::sema::types::Type;

impl Evaluator<'_> {
    /// Both operands are numbers, or of unknown type.
    pub(super) fn arithmetic(
        &mut self,
        operator: Op,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Operand {
        let common = match (
            self.sema().arithmetic_type(left.ty),
            self.sema().arithmetic_type(right.ty),
        ) {
            (Some(left), _)
                if matches!(operator, Op::ShiftLeft | Op::ShiftRight) && !right.ty.is_unknown() =>
            {
                Some(left.promoted())
            }
            (left, right) => left.zip(right).map(|(left, right)| left.common(right)),
        };
        if let Some(ty @ (Builtin::Float | Builtin::Double)) = common
            && let Some(mut concrete) = Concrete::of(self)
            && let Some(result) = concrete.float_operation(operator, [left, right], ty, span)
        {
            return result;
        }
        let ty = common.map_or(Type::UNKNOWN, |common| {
            if operator.compares() {
                Type::BOOL
            } else {
                Type::of(common)
            }
        });
        let value = match (common, self.number(left), self.number(right)) {
            (Some(common), a, b) if common.is_float() => match float_operation(operator, &a, &b) {
                Value::Unknown if self.machine.command.is_none() => {
                    if operator.compares() {
                        self.machine.hide(left);
                        self.machine.hide(right);
                    }
                    a.fraction_operation(operator, &b).unwrap_or_else(|| {
                        self.machine.lose_in_float(&a);
                        self.machine.lose_in_float(&b);
                        Value::Unknown
                    })
                }
                value => value,
            },
            (Some(common), Value::Integer(a), Value::Integer(b)) if operator.compares() => {
                self.machine.compare(operator, &a, &b, common)
            }
            (Some(common), Value::Integer(a), Value::Integer(b)) => {
                Value::Integer(integer_operation(operator, &a, &b, common))
            }
            _ => Value::Unknown,
        };
        Operand::value(ty, value, span)
    }

    /// At least one operand is a pointer or an array.
    pub(super) fn pointer_arithmetic(
        &mut self,
        operator: Op,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Operand {
        let (left_points, right_points) = (self.sema.points(left.ty), self.sema.points(right.ty));
        if operator == Op::Add && !left_points {
            return self.pointer_arithmetic(operator, right, left, span);
        }
        let (ty, element) = (
            self.sema.types.decay(left.ty),
            self.sema.types.element(left.ty),
        );
        if operator.compares() {
            return Operand::value(
                Type::BOOL,
                self.compare_pointers(operator, left, right),
                span,
            );
        }
        let start = self.machine().pointer(left);
        if right_points {
            let end = self.machine().pointer(right);
            let distance = self
                .machine()
                .distance(&end, &start, element)
                .unwrap_or_else(Size::unknown);
            return Operand::integer(Type::of(Builtin::Long), distance, span);
        }
        let count = self.integer(right);
        let place = self.machine().advance(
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
        if let Some(same) = self.is_same_function(left, right) {
            return Value::boolean(same == (operator == Op::Equal));
        }
        let (from, to) = (self.machine().pointer(right), self.machine().pointer(left));
        let element = self.sema.types.element(left.ty);
        match self.machine().distance(&from, &to, element) {
            Some(distance) => {
                self.machine
                    .compare(operator, &distance, &Size::default(), Builtin::Long)
            }
            None => Value::Unknown,
        }
    }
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
        Op::Equal => return Value::boolean(a == b),
        Op::NotEqual => return Value::boolean(a != b),
        Op::Less => return Value::boolean(a < b),
        Op::LessEqual => return Value::boolean(a <= b),
        Op::Greater => return Value::boolean(a > b),
        Op::GreaterEqual => return Value::boolean(a >= b),
        _ => return Value::Unknown,
    };
    Some(result)
        .filter(|result| result.is_finite() && exact(result))
        .map_or(Value::Unknown, Value::Float)
}
