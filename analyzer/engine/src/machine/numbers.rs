//! Integer arithmetic and comparison on symbolic sizes.

use std::rc::Rc;

use syclcheck_front::syntax::ast::{BinaryOperator as Op, Builtin};
use syclcheck_graph::size::{BitOperation, Formula, Size, Variable, VariableKind};

use super::State;
use super::value::{Form, Operand, Test, Value};

impl State {
    pub fn compare(&self, operator: Op, left: &Size, right: &Size, common: Builtin) -> Value {
        let (left, right) = (wrapped(left, common), wrapped(right, common));
        if let (Some(left), Some(right)) = (left.value(), right.value()) {
            return Value::boolean(match operator {
                Op::Less => left < right,
                Op::Greater => left > right,
                Op::LessEqual => left <= right,
                Op::GreaterEqual => left >= right,
                Op::NotEqual => left != right,
                _ => left == right,
            });
        }
        let one = Size::from(1);
        let at_least_zero = match operator {
            Op::Less => vec![&(&right - &left) - &one],
            Op::Greater => vec![&(&left - &right) - &one],
            Op::LessEqual => vec![&right - &left],
            Op::GreaterEqual => vec![&left - &right],
            _ => vec![&left - &right, &right - &left],
        };
        // An unsigned `i - 1` wraps when `i` is zero. A run-time size is assumed to be large
        // enough.
        let may_wrap =
            |size: &Size| common.is_unsigned() && size.iterates() && !self.path.is_count(size);
        if at_least_zero.len() == 1 && (may_wrap(&left) || may_wrap(&right)) {
            if self.command.is_none() {
                return Value::Unknown;
            }
            let unwrapped = Test::all([left, right].map(Test::at_least_zero));
            let gap = Formula::Provided(unwrapped, at_least_zero[0].clone());
            let gap = Variable::computed(VariableKind::Signed, gap);
            return Value::Test(Rc::new(Test::at_least_zero(gap.into())));
        }
        let test = Test {
            at_least_zero,
            negated: operator == Op::NotEqual,
        };
        self.path
            .decide(&test)
            .map_or_else(|| Value::Test(Rc::new(test)), Value::boolean)
    }

    /// Whether the operand is a number known right now, without reading any memory.
    pub fn is_concrete(&self, operand: &Operand) -> bool {
        let value = match (&operand.form, operand.cell()) {
            (Form::Value(value), _) => value,
            (_, Some(cell)) => &self.store[cell].value,
            _ => return false,
        };
        matches!(value, Value::Float(_))
            || matches!(value, Value::Integer(size) if size.value().is_some())
    }
}

/// Wraps a constant to its type. A symbolic value is assumed to fit.
pub fn wrapped(size: &Size, ty: Builtin) -> Size {
    size.value()
        .map_or_else(|| size.clone(), |value| Size::constant(ty.wrap(value)))
}

pub fn integer_operation(operator: Op, left: &Size, right: &Size, ty: Builtin) -> Size {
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
        _ => {
            let result = Variable::fresh(VariableKind::of(ty.is_unsigned()));
            Size::from(match bit_operation(operator) {
                Some(it) => result.with_formula(Formula::Bits(it, left.clone(), right.clone())),
                None => result,
            })
        }
    };
    wrapped(&result, ty)
}

fn bit_operation(operator: Op) -> Option<BitOperation> {
    Some(match operator {
        Op::BitAnd => BitOperation::And,
        Op::BitOr => BitOperation::Or,
        Op::BitXor => BitOperation::Xor,
        Op::ShiftLeft => BitOperation::ShiftLeft,
        Op::ShiftRight => BitOperation::ShiftRight,
        _ => return None,
    })
}
