//! The `double` expressions that the optimiser rewrites to use no `double`.

use syclcheck_front::syntax::ast::{BinaryOperator as Op, Builtin, Expr, ExprKind, UnaryOperator};

use super::doubles::seen;
use crate::eval::Evaluator;
use crate::models::Width;
use crate::sema::types::Type;

/// Whether the expression can be computed in integers. `value` is its value, if it is a constant.
pub(super) fn is_whole(evaluator: &Evaluator, expr: &Expr, ty: Type, value: Option<f64>) -> bool {
    let of = |part: &Expr| seen(evaluator, part);
    match &expr.kind {
        _ if ty.builtin().is_some_and(Builtin::is_integer) => true,
        _ if let Some(value) = value => value.fract() == 0.0,
        ExprKind::Parenthesized(inner)
        | ExprKind::Cast(_, inner)
        | ExprKind::Unary(UnaryOperator::Minus, inner) => of(inner).is_whole,
        ExprKind::Binary(operator, left, right) => stays_whole(evaluator, *operator, left, right),
        _ => false,
    }
}

/// Whether the operation's result can be computed in integers. A product of two run-time integers
/// can't, as it may have more digits than a `double`.
pub(super) fn stays_whole(evaluator: &Evaluator, operator: Op, left: &Expr, right: &Expr) -> bool {
    let (left, right) = (seen(evaluator, left), seen(evaluator, right));
    let has_constant = left.value.or(right.value).is_some();
    left.is_whole
        && right.is_whole
        && (matches!(operator, Op::Add | Op::Subtract) || operator == Op::Multiply && has_constant)
}

/// Whether it is a `float` with several constant factors, or several constant terms, that fold into
/// one which a `float` holds exactly.
pub(super) fn folds_to_one_operation(evaluator: &Evaluator, expr: &Expr) -> bool {
    let ExprKind::Binary(operator, ..) = expr.kind else {
        return false;
    };
    let is_sum = matches!(operator, Op::Add | Op::Subtract);
    let (mut rest, mut folded, mut count) = (expr, if is_sum { 0.0 } else { 1.0 }, 0);
    loop {
        let (operator, left, right) = match &rest.kind {
            ExprKind::Parenthesized(inner) => {
                rest = inner;
                continue;
            }
            ExprKind::Binary(operator, left, right)
                if seen(evaluator, rest).is_double || count == 0 =>
            {
                (*operator, left, right)
            }
            _ => break,
        };
        let [first, second] = [left, right].map(|it| seen(evaluator, it).value);
        (folded, rest) = match (operator, first, second) {
            (Op::Add, _, Some(term)) if is_sum => (folded + term, &**left),
            (Op::Add, Some(term), _) if is_sum => (folded + term, &**right),
            (Op::Subtract, _, Some(term)) if is_sum => (folded - term, &**left),
            (Op::Multiply, _, Some(factor)) if !is_sum => (folded * factor, &**left),
            (Op::Multiply, Some(factor), _) if !is_sum => (folded * factor, &**right),
            (Op::Divide, _, Some(factor)) if !is_sum => (folded / factor, &**left),
            _ => break,
        };
        count += 1;
    }
    count > 1 && seen(evaluator, rest).width == Width::Narrow && f64::from(folded as f32) == folded
}

/// Whether it calls a function of one of these names.
pub(super) fn calls(expr: &Expr, names: &[&str]) -> bool {
    matches!(&expr.kind, ExprKind::Call(callee, _)
        if matches!(&callee.kind, ExprKind::Name(name) if names.contains(&name.last().as_str())))
}
