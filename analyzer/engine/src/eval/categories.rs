//! The value categories of arguments that a forwarding reference deduces from.
//!
//! The evaluator keeps some lvalues as plain values, and gives a `?:` the category of the arm that
//! it takes. That changes no value, but it would change a deduced template argument.

use super::result_types;
use crate::machine::value::Form;
use crate::machine::value::Value;
use crate::sema::scope::ScopeId;
use crate::sema::types::TypeKind;
use crate::sema::types::Types;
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
    mut callees: impl Iterator<Item = Callee> + Clone,
    operands: &'o [Operand],
    site: &CallSite<'a>,
) -> Cow<'o, [Operand]> {
    let mut seen = Cow::Borrowed(operands);
    for (position, operand) in operands.iter().enumerate() {
        let is_generic = |callee| {
            let (head, signature, _) = evaluator.sema.callee_parts(callee);
            head.is_some() || signature.parameters.iter().any(|it| it.ty.holds_auto())
        };
        if matches!(operand.form, Form::Value(Value::Functions(..)))
            && callees.clone().any(is_generic)
            && let Some(expr) = site.arguments.iter().find(|it| it.span == operand.span)
            && let Some(typed) = function_operand(evaluator, expr)
        {
            seen.to_mut()[position] = typed;
        }
    }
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
            && let Some(corrected) = corrected(evaluator, expr, operand, evaluator.scope)
        {
            seen.to_mut()[position] = corrected;
        }
    }
    seen
}

/// The operand with the expression's value category. None if it has that already.
pub(super) fn corrected<'a>(
    evaluator: &mut Evaluator<'a>,
    expr: &'a Expr,
    operand: &Operand,
    scope: ScopeId,
) -> Option<Operand> {
    let ty = operand.ty;
    let lvalue = |ty: Type| Operand::place(ty, Place::Unknown, operand.span);
    match &expr.kind {
        _ if ty.is_unknown() => None,
        ExprKind::Conditional(_, then, otherwise) => {
            let [a, b] = [then, otherwise].map(|arm| {
                let given = evaluator.unevaluated(arm, scope);
                corrected(evaluator, arm, &given, scope).unwrap_or(given)
            });
            let (is_alike, span) = (a.ty.unqualified() == b.ty.unqualified(), operand.span);
            let (both, place) = (a.ty.const_if(b.ty.is_const()), Place::Unknown);
            match (&a.form, &b.form) {
                // The other arm throws.
                _ if a.ty == Type::VOID => Some(Operand { span, ..b }),
                _ if b.ty == Type::VOID => Some(Operand { span, ..a }),
                (Form::Place(_), Form::Place(_)) if is_alike => Some(lvalue(both)),
                (Form::Expiring(_), Form::Expiring(_)) if is_alike => Some(Operand {
                    ty: both,
                    form: Form::Expiring(place),
                    span,
                }),
                _ if !evaluator.sema.is_scalar(ty) => None,
                _ if evaluator.sema.types.is_pointer(ty) => {
                    Some(Operand::of_type(evaluator.common_type(a.ty, b.ty), span))
                }
                _ => Some(Operand::of_type(ty.unqualified(), span)),
            }
        }
        ExprKind::Subscript(object, _) if operand.is_lvalue() && ty == Type::SIZE => {
            let object = evaluator.unevaluated(object, scope).ty;
            let class = evaluator.sema.types.library_class(object);
            matches!(class, Some(Class::Item | Class::Group))
                .then(|| Operand::of_type(ty, operand.span))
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
        ExprKind::Name(name) if ty.builtin().is_some() => {
            match evaluator.sema().lookup(name, scope) {
                Entity::Constant(..) if name.segments.len() > 1 => Some(lvalue(ty.constant())),
                Entity::Library(..) => Some(lvalue(ty.constant())),
                _ => None,
            }
        }
        ExprKind::Call(callee, arguments) if let ExprKind::Name(name) = &callee.kind => {
            let Entity::Library(item, _) = evaluator.sema().lookup(name, scope) else {
                return None;
            };
            let picks = returns_an_argument(item.namespace, item.name);
            (picks && !matches!(arguments.values.first()?.kind, ExprKind::List(_)))
                .then(|| lvalue(ty.constant()))
        }
        _ => None,
    }
}

/// Whether the library's function returns a `const` reference to one of its arguments.
pub(super) fn returns_an_argument(namespace: &str, name: &str) -> bool {
    namespace == "std" && matches!(name, "min" | "max" | "clamp")
}

/// `f` or `&f` with its type, where the name stands for one function.
fn function_operand<'a>(evaluator: &mut Evaluator<'a>, expr: &'a Expr) -> Option<Operand> {
    let ty = result_types::of_named_function(evaluator, expr, evaluator.scope)?;
    let types = &evaluator.sema.types;
    let function = if types.is_pointer(ty) {
        types.element(ty)
    } else {
        ty
    };
    // The conversion that drops `noexcept` is not modelled.
    (matches!(types.kind(function), TypeKind::Function(.., true)) && !types.is_vague(ty))
        .then_some(())?;
    Some(match function == ty {
        true => Operand::place(ty, Place::Unknown, expr.span),
        false => Operand::of_type(ty, expr.span),
    })
}

/// What `decltype` gives for an expression that is no name.
pub(super) fn type_of(types: &mut Types, operand: &Operand) -> Type {
    match operand.form {
        _ if operand.ty.is_unknown() => operand.ty,
        Form::Value(_) | Form::Temporary(_) => operand.ty,
        Form::Place(_) => types.reference(operand.ty),
        Form::Expiring(_) => types.rvalue_reference(operand.ty),
    }
}
