//! Floating-point arithmetic on known numbers, rounded as IEEE 754 says.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator as Op, Builtin};

use super::Concrete;
use crate::machine::value::{Operand, Value};
use crate::models::Language;
use crate::sema::types::Type;

/// The nearest value of the type.
pub fn rounded(value: f64, ty: Option<Builtin>) -> f64 {
    match ty {
        Some(Builtin::Float) => f64::from(value as f32),
        _ => value,
    }
}

fn float(value: f64, ty: Builtin, span: Span) -> Option<Operand> {
    let value = Some(rounded(value, Some(ty))).filter(|it| it.is_finite())?;
    Some(Operand::value(Type::of(ty), Value::Float(value), span))
}

impl<'a, L: Language<'a>> Concrete<'_, 'a, L> {
    fn known_float(&mut self, operand: &Operand) -> Option<f64> {
        let ty = operand.ty.builtin().filter(|_| self.is_concrete(operand))?;
        match self.cpp.number(operand) {
            Value::Float(value) if matches!(ty, Builtin::Float | Builtin::Double) => {
                Some(rounded(value, Some(ty)))
            }
            Value::Integer(size) => Some(size.value()? as f64),
            _ => None,
        }
    }

    /// `ty` is the type that both operands are converted to.
    pub fn float_operation(
        &mut self,
        operator: Op,
        operands: [&Operand; 2],
        ty: Builtin,
        span: Span,
    ) -> Option<Operand> {
        if self.command.is_some() || self.mode.constant_required {
            return None;
        }
        let [a, b] = operands.map(|it| Some(rounded(self.known_float(it)?, Some(ty))));
        let (a, b) = (a?, b?);
        let holds = match operator {
            Op::Add => return float(a + b, ty, span),
            Op::Subtract => return float(a - b, ty, span),
            Op::Multiply => return float(a * b, ty, span),
            Op::Divide => return float(a / b, ty, span),
            Op::Less => a < b,
            Op::LessEqual => a <= b,
            Op::Greater => a > b,
            Op::GreaterEqual => a >= b,
            Op::Equal => a == b,
            Op::NotEqual => a != b,
            _ => return None,
        };
        Some(Operand::value(Type::BOOL, Value::boolean(holds), span))
    }

    /// The math functions that sizes are computed with. The others are left out, as libraries round
    /// them differently.
    pub(super) fn call_math(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let is_integer = |it: &Operand| it.ty.builtin().is_some_and(Builtin::is_integer);
        if let ("abs" | "labs" | "llabs", [only]) = (name, operands)
            && is_integer(only)
        {
            let value = self.known_integer(only)?.abs();
            return Some(super::number(only.ty.builtin()?.promoted(), value, span));
        }
        let (stem, is_single) = match name.strip_suffix('f') {
            Some(stem) => (stem, true),
            None => (
                name,
                operands
                    .iter()
                    .all(|it| it.ty.builtin() == Some(Builtin::Float)),
            ),
        };
        let function: fn(f64, f64) -> f64 = match (stem, operands.len()) {
            ("ceil", 1) => |a, _| a.ceil(),
            ("floor", 1) => |a, _| a.floor(),
            ("round", 1) => |a, _| a.round(),
            ("trunc", 1) => |a, _| a.trunc(),
            ("fabs" | "abs", 1) => |a, _| a.abs(),
            ("sqrt", 1) => |a, _| a.sqrt(),
            ("log2", 1) => |a, _| a.log2(),
            ("exp2", 1) => |a, _| a.exp2(),
            ("pow", 2) => f64::powf,
            ("fmin", 2) => f64::min,
            ("fmax", 2) => f64::max,
            _ => return None,
        };
        let ty = if is_single {
            Builtin::Float
        } else {
            Builtin::Double
        };
        let [a, b] = [operands.first()?, operands.last()?].map(|it| self.known_float(it));
        float(
            function(rounded(a?, Some(ty)), rounded(b?, Some(ty))),
            ty,
            span,
        )
    }
}
