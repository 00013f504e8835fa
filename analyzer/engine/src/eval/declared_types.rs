//! `decltype` and `decltype(auto)`.

use syclcheck_front::syntax::ast::{CaptureMode, Expr, ExprKind, Name, TypeExpr};

use super::{Evaluator, categories, result_types};
use crate::library;
use crate::machine::value::{Form, Operand};
use crate::sema::entities::{Callee, Entity};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::{Argument, Type};

/// `decltype(expr)`.
pub(super) fn of<'a>(cpp: &mut Evaluator<'a>, expr: &'a Expr, scope: ScopeId) -> Type {
    match &expr.kind {
        ExprKind::Parenthesized(inner) if let Some(ty) = as_if_captured(cpp, inner, scope) => ty,
        _ => naming_originals(cpp, |cpp| of_operand(cpp, expr, scope)),
    }
}

/// For an operand that the program leaves unevaluated. Clang ignores captures there.
pub(super) fn naming_originals<'a>(
    cpp: &mut Evaluator<'a>,
    type_of: impl FnOnce(&mut Evaluator<'a>) -> Type,
) -> Type {
    let outer = std::mem::replace(&mut cpp.frame.names_originals, true);
    let ty = type_of(cpp);
    cpp.frame.names_originals = outer;
    ty
}

/// `decltype((x))` for a local variable, which counts as captured even where it is not.
fn as_if_captured<'a>(cpp: &mut Evaluator<'a>, expr: &'a Expr, scope: ScopeId) -> Option<Type> {
    let name = match &expr.kind {
        ExprKind::Parenthesized(inner) => return as_if_captured(cpp, inner, scope),
        ExprKind::Name(name) => name.simple()?,
        _ => return None,
    };
    let Entity::Local(local) = cpp.sema().find(scope, name, false)? else {
        return None;
    };
    let (scopes, entities) = (&cpp.sema.scopes, &cpp.sema.entities);
    let copies_as_const = |scope: ScopeId| {
        let ScopeKind::Call(instance) = scopes.kind(scope) else {
            return false;
        };
        let Callee::Closure(id) = entities[instance].callee else {
            return false;
        };
        let lambda = entities[id].syntax;
        let listed = lambda.captures.iter().find(|it| it.name == name);
        lambda.signature.is_const
            && listed.map(|it| it.mode).or(lambda.default) == Some(CaptureMode::Copy)
    };
    let is_const = (scopes.outwards(scope))
        .take_while(|&it| scopes.get(it, name).is_none())
        .any(copies_as_const);
    let ty = cpp.sema.types.referee(local.ty);
    (!ty.is_unknown()).then(|| cpp.sema.types.reference(ty.const_if(is_const)))
}

fn of_operand<'a>(cpp: &mut Evaluator<'a>, expr: &'a Expr, scope: ScopeId) -> Type {
    let named = |cpp: &mut Evaluator<'a>| cpp.in_scope(scope, |cpp| of_entity(cpp, expr));
    if matches!(expr.kind, ExprKind::Name(_))
        && let Some(ty) = named(cpp)
    {
        return ty;
    }
    if let Some(function) = result_types::of_named_function(cpp, expr, scope) {
        return function;
    }
    let operand = cpp.unevaluated(expr, scope);
    match expr.kind {
        ExprKind::Member { .. } if !operand.ty.is_unknown() => named(cpp).unwrap_or(operand.ty),
        ExprKind::Name(_) | ExprKind::Member { .. } => operand.ty,
        _ => {
            let operand = categories::corrected(cpp, expr, &operand, scope).unwrap_or(operand);
            categories::type_of(&mut cpp.sema.types, &operand)
        }
    }
}

/// `decltype(auto)`, for an initializer or a returned expression that evaluated to `operand`.
pub(super) fn of_evaluated<'a>(cpp: &mut Evaluator<'a>, expr: &'a Expr, operand: &Operand) -> Type {
    match (of_entity(cpp, expr), &expr.kind, &operand.form) {
        (Some(ty), ..) => ty,
        (_, ExprKind::Member { .. }, _) => Type::UNKNOWN,
        (_, ExprKind::Name(_), _) | (.., Form::Value(_) | Form::Temporary(_)) => {
            cpp.deduce_auto(&TypeExpr::DecltypeAuto, operand)
        }
        _ => categories::type_of(&mut cpp.sema.types, operand),
    }
}

/// `decltype` of the structured binding that names `part` of `whole`.
pub(super) fn of_binding(cpp: &mut Evaluator, whole: Type, position: usize, part: Type) -> Type {
    if cpp.sema().is_tuple_like(whole) {
        let arguments = [
            Argument::Value(Type::SIZE, position as i128),
            Argument::Type(whole),
        ];
        return library::at("std::tuple_element").map_or(Type::UNKNOWN, |item| {
            (cpp.sema()).trait_type(item, "tuple_element_t".into(), &arguments)
        });
    }
    let bases = cpp.sema().body_of(whole).map_or(0, |body| body.bases.len());
    let member = (cpp.sema().part_types(whole)).and_then(|all| all.get(bases + position).copied());
    (member.filter(|&ty| cpp.sema.types.is_reference(ty))).unwrap_or(part)
}

/// The type in the declaration of the variable or the member that the expression names.
fn of_entity<'a>(cpp: &mut Evaluator<'a>, expr: &'a Expr) -> Option<Type> {
    let entity = match &expr.kind {
        ExprKind::Name(name) => cpp.lookup(name),
        ExprKind::Member {
            object,
            arrow,
            name,
        } => {
            let owner = |cpp: &mut Evaluator<'a>| cpp.member_owner(object, *arrow);
            let owner = cpp.without_effects(expr.span, cpp.scope, owner).ty;
            match cpp.member_entity(owner, name) {
                field @ Entity::Field(..) => field,
                _ => return of_pair_member(cpp, owner, name),
            }
        }
        _ => return None,
    };
    match entity {
        Entity::Local(local) => Some(local.declared),
        Entity::Static(id) if let TypeExpr::Reference(_) = cpp.sema.entities[id].syntax.ty => {
            let referent = cpp.unevaluated(expr, cpp.scope);
            Some(categories::type_of(&mut cpp.sema.types, &referent))
        }
        Entity::Field(class, position) => {
            let body = cpp.sema().class_body(class);
            let field = body.and_then(|body| Some(body.fields.get(position)?.ty));
            Some(field.unwrap_or(Type::UNKNOWN))
        }
        _ => None,
    }
}

fn of_pair_member(cpp: &mut Evaluator, owner: Type, name: &Name) -> Option<Type> {
    let position = ["first", "second"]
        .iter()
        .position(|it| name.last() == *it)?;
    cpp.sema.tuple_elements(owner)?.get(position).copied()
}
