//! Floating-point values that are used to compute a size, as in `ceil(n / 256.0)`.
//!
//! Only whole numbers and one division of them are tracked, so rounding errors can't change the
//! integer result.

use std::rc::Rc;

use syclcheck_front::syntax::ast::BinaryOperator as Op;
use syclcheck_graph::size::{Formula, Size, Variable, VariableKind};

use super::value::Value;

/// A `float` holds every whole number up to this.
const MAX_WHOLE: i128 = 1 << 24;

impl Value {
    pub fn whole_float(size: Size) -> Value {
        match size.value() {
            Some(value) => Value::Float(value as f64),
            None => Value::Fraction(Rc::new([size, Size::from(1)])),
        }
    }

    /// The numerator and the denominator.
    fn as_fraction(&self) -> Option<[Size; 2]> {
        let whole = match self {
            Value::Fraction(parts) => return Some((**parts).clone()),
            Value::Integer(size) => size.clone(),
            Value::Float(value) if value.fract() == 0.0 => Size::constant(*value as i128),
            _ => return None,
        };
        let is_exact = |value: i128| value.unsigned_abs() <= MAX_WHOLE as u128;
        (whole.value().is_none_or(is_exact)).then(|| [whole, Size::from(1)])
    }

    pub fn fraction_operation(&self, operator: Op, right: &Value) -> Option<Value> {
        let whole = |value: &Value| {
            let [numerator, denominator] = value.as_fraction()?;
            (denominator.value() == Some(1)).then_some(numerator)
        };
        let (left, right) = (whole(self)?, whole(right)?);
        let result = match operator {
            Op::Add => &left + &right,
            Op::Subtract => &left - &right,
            Op::Multiply => &left * &right,
            Op::Divide if right.value().is_none_or(|it| it > 0) => {
                return Some(Value::Fraction(Rc::new([left, right])));
            }
            _ => return None,
        };
        result.value().is_none().then(|| Value::whole_float(result))
    }

    /// The ceiling or the floor. A run-time result is opaque to proofs, which would be wrong for
    /// large values.
    pub fn rounded(&self, upwards: bool) -> Option<Size> {
        if let Value::Float(value) = self {
            let whole = if upwards { value.ceil() } else { value.floor() };
            return (whole.abs() <= MAX_WHOLE as f64).then(|| Size::constant(whole as i128));
        }
        let [numerator, denominator] = self.as_fraction()?;
        if numerator.value().is_some_and(i128::is_negative) {
            return None;
        }
        let quotient = match upwards {
            true => (&(&numerator + &denominator) - &Size::from(1)).quotient(&denominator),
            false => numerator.quotient(&denominator),
        };
        Some(match quotient.value() {
            Some(_) => quotient,
            None => Variable::computed(VariableKind::Signed, Formula::Same(quotient)).into(),
        })
    }
}
