//! The value categories of arguments that a forwarding reference deduces from.
//!
//! The evaluator keeps some lvalues as plain values, and gives a `?:` the category of the arm that
//! it takes. That changes no value, but it would change a deduced template argument.

use std::borrow::Cow;

use syclcheck_front::syntax::ast::{Expr, ExprKind, TypeExpr};

use super::Evaluator;
use crate::library::Class;
use crate::machine::value::{Operand, Place};
use crate::models::CallSite;
use crate::sema::entities::{Callee, Entity};
use crate::sema::types::Type;

/// The operands as overload resolution must see them. They hold no values.
pub(super) fn as_written<'o, 'a>(
    evaluator: &mut Evaluator<'a>,
    mut callees: impl Iterator<Item = Callee>,
    operands: &'o [Operand],
    site: &CallSite<'a>,
) -> Cow<'o, [Operand]> {
    let mut seen = Cow::Borrowed(operands);
    let forwards = |callee| {
        let (head, signature, _) = evaluator.sema.callee_parts(callee);
        signature.parameters.iter().any(|it| match &it.ty {
            TypeExpr::RvalueReference(to) => head.is_some() || to.holds_auto(),
            _ => false,
        })
    };
    if site.arguments.is_empty() || !callees.any(forwards) {
        return seen;
    }
    for (position, operand) in operands.iter().enumerate() {
        if let Some(expr) = site.arguments.iter().find(|it| it.span == operand.span)
            && let Some(corrected) = corrected(evaluator, expr, operand)
        {
            seen.to_mut()[position] = corrected;
        }
    }
    seen
}

/// The operand with the expression's value category. None if it has that already.
fn corrected<'a>(
    evaluator: &mut Evaluator<'a>,
    expr: &'a Expr,
    operand: &Operand,
) -> Option<Operand> {
    let (ty, scope) = (operand.ty, evaluator.scope);
    let lvalue = |ty: Type| Operand::place(ty, Place::Unknown, operand.span);
    match &expr.kind {
        _ if ty.is_unknown() => None,
        ExprKind::Conditional(_, then, otherwise) => {
            let [a, b] = [then, otherwise].map(|arm| {
                let given = evaluator.unevaluated(arm, scope);
                corrected(evaluator, arm, &given).unwrap_or(given)
            });
            let is_lvalue =
                a.is_lvalue() && b.is_lvalue() && a.ty.unqualified() == b.ty.unqualified();
            match is_lvalue {
                true => Some(lvalue(a.ty.const_if(b.ty.is_const()))),
                false if !evaluator.sema.is_scalar(ty) => None,
                false => Some(Operand::of_type(ty.unqualified(), operand.span)),
            }
        }
        _ if operand.is_lvalue() => None,
        ExprKind::String(..) => Some(lvalue(ty)),
        ExprKind::Cast(to, _) if matches!(**to, TypeExpr::Reference(_)) => {
            Some(lvalue(ty.constant()))
        }
        ExprKind::Subscript(object, _) => {
            let object = evaluator.unevaluated(object, scope).ty;
            let class = evaluator.sema.types.library_class(object);
            (matches!(class, Some(Class::Range | Class::Id)) && !object.is_const())
                .then(|| lvalue(ty))
        }
        // The library's constants are variables, and so lvalues.
        ExprKind::Name(name) if ty.builtin().is_some() => match evaluator.lookup(name) {
            Entity::Constant(..) if name.segments.len() > 1 => Some(lvalue(ty.constant())),
            Entity::Library(..) => Some(lvalue(ty.constant())),
            _ => None,
        },
        ExprKind::Call(callee, arguments) if let ExprKind::Name(name) = &callee.kind => {
            let Entity::Library(item, _) = evaluator.lookup(name) else {
                return None;
            };
            let picks = item.namespace == "std" && matches!(item.name, "min" | "max" | "clamp");
            (picks && !matches!(arguments.values.first()?.kind, ExprKind::List(_)))
                .then(|| lvalue(ty.constant()))
        }
        _ => None,
    }
}
