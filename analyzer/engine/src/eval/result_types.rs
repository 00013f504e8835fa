//! Infers the result types that the models and the evaluation of names leave unknown.

use crate::library;
use syclcheck_front::syntax::ast::Arguments;
use syclcheck_front::syntax::ast::{
    Builtin, Exceptions, Expr, ExprKind, MEMBER_POINTER, Name, Receiver, Signature, UnaryOperator,
};

use super::instantiation::implicit;
use super::{Evaluator, callbacks, categories};
use crate::machine::value::{Form, Operand, Value};
use crate::sema::deduce::Match;
use crate::sema::entities::{Callee, Entity, InstanceId};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, Type, TypeKind};

/// The result of a call of the library's function of this name.
pub(super) fn of_function(
    evaluator: &mut Evaluator,
    (namespace, name): (&str, &str),
    explicit: &[Argument],
    operands: &[Operand],
    result: Operand,
) -> Operand {
    let given = |operands: &[Operand]| Vec::from_iter(operands.iter().map(|it| it.ty));
    if let ("make_shared" | "make_unique", [made, ..]) = (name, explicit) {
        implicit::note_destruction(evaluator, made.ty());
    }
    // The models don't check that a function on numbers is given numbers.
    let is_own_class = |it: &Operand| evaluator.sema.class_of(it.ty).is_some();
    if (namespace == "sycl" || name == "to_string") && operands.iter().any(is_own_class) {
        evaluator.sema.judge(Match::Maybe);
    }
    let ty = is_untyped(&result).then(|| match (namespace, name) {
        ("std", "visit") => callbacks::visit_result(evaluator, explicit, operands),
        _ => (evaluator.sema).function_result(namespace, name, explicit, &given(operands)),
    });
    // A group algorithm with an initial value gives that value's type.
    let ty = match (name, operands) {
        ("reduce_over_group" | "exclusive_scan_over_group", [_, _, initial, _])
        | ("inclusive_scan_over_group", [_, _, _, initial]) => Some(initial.ty.unqualified()),
        _ => ty.flatten(),
    };
    let mut result = with_type(evaluator, result, ty);
    if result.ty.builtin().is_some_and(Builtin::is_integer)
        && let Some(value) = constant(evaluator, name, operands)
    {
        result.form = Form::Value(Value::number(value));
    }
    if categories::returns_an_argument(namespace, name) {
        (evaluator.machine.variables.choices).add_call(&result, operands);
    }
    result
}

/// The result of a call of a member of the library class `object`.
pub(super) fn of_method(
    evaluator: &mut Evaluator,
    (object, name): (Type, &str),
    explicit: &[Argument],
    operands: &[Operand],
    mut result: Operand,
) -> Operand {
    let sema = &mut evaluator.sema;
    if sema.types.is_pointer(result.ty) && (name.ends_with("begin") || name.ends_with("end")) {
        let element = sema.types.element(result.ty);
        result.ty = sema.iterator(object, element);
    }
    if !is_untyped(&result) {
        return result;
    }
    let given = Vec::from_iter(operands.iter().map(|it| it.ty));
    let ty = sema.method_result(object, name, explicit, &given);
    with_type(evaluator, result, ty)
}

fn is_untyped(result: &Operand) -> bool {
    result.ty.unqualified() == Type::UNKNOWN
}

pub(super) fn with_type(evaluator: &mut Evaluator, result: Operand, ty: Option<Type>) -> Operand {
    match (ty.filter(|it| !it.is_unknown()), &result.form) {
        (Some(ty), Form::Place(_)) if evaluator.sema.types.is_reference(ty) => Operand {
            ty: evaluator.sema.types.referee(ty),
            ..result
        },
        (Some(ty), Form::Place(_)) if ty.builtin().is_some() => Operand { ty, ..result },
        (Some(ty), Form::Value(Value::Unknown | Value::Empty) | Form::Temporary(_)) => {
            evaluator.machine().unknown_result(ty, result.span)
        }
        (Some(ty), Form::Value(_)) if ty.builtin().is_some() => Operand { ty, ..result },
        _ => result,
    }
}

/// The value of one of the library's functions on integers, where its arguments are known.
fn constant(evaluator: &mut Evaluator, name: &str, operands: &[Operand]) -> Option<i128> {
    let counted = name.strip_prefix("__builtin_");
    if counted.is_none()
        && !matches!(
            name,
            "gcd" | "lcm" | "clamp" | "has_single_bit" | "bit_width" | "bit_ceil" | "bit_floor"
        )
    {
        return None;
    }
    let known = |it: &Operand| {
        it.ty.builtin().filter(|it| it.is_integer())?;
        evaluator
            .integer(it)
            .value()
            .and_then(|it| u64::try_from(it).ok())
    };
    let values: Vec<u64> = operands.iter().map(known).collect::<Option<_>>()?;
    let value = match (counted.unwrap_or(name), values.as_slice()) {
        ("gcd", &[a, b]) => gcd(a, b),
        ("lcm", &[a, b]) => a.checked_div(gcd(a, b))?.checked_mul(b)?,
        ("has_single_bit", &[value]) => value.is_power_of_two().into(),
        ("bit_width", &[value]) => (u64::BITS - value.leading_zeros()).into(),
        ("bit_ceil", &[value]) => value.checked_next_power_of_two()?,
        ("bit_floor", &[value]) => value.checked_ilog2().map_or(0, |it| 1 << it),
        ("clamp", &[value, low, high]) => value.max(low).min(high),
        ("popcount" | "ctz" | "clz", &[value]) if value > u32::MAX.into() => return None,
        ("popcount" | "popcountll", &[value]) => value.count_ones().into(),
        ("ctz" | "ctzll", &[value @ (1..)]) => value.trailing_zeros().into(),
        ("clz", &[value @ (1..)]) => (value as u32).leading_zeros().into(),
        ("clzll", &[value @ (1..)]) => value.leading_zeros().into(),
        _ => return None,
    };
    Some(value.into())
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// `decltype(f)`, `decltype(&f)` and `decltype(&Class::f)`, where `f` is one function.
pub(super) fn of_named_function<'a>(
    evaluator: &mut Evaluator<'a>,
    expr: &'a Expr,
    scope: ScopeId,
) -> Option<Type> {
    let (name, is_address) = match &expr.kind {
        ExprKind::Name(name) => (name, false),
        ExprKind::Unary(UnaryOperator::AddressOf, inner)
            if let ExprKind::Name(name) = &inner.kind =>
        {
            (name, true)
        }
        _ => return None,
    };
    if let Some(ty) = of_call_operator(evaluator, name, scope) {
        return Some(ty);
    }
    let Entity::Functions(all) = evaluator.sema().lookup(name, scope) else {
        return None;
    };
    let explicit = evaluator.in_scope(scope, |this| this.explicit_arguments(name));
    let instance = evaluator.sema().only_function(&all, explicit.as_deref())?;
    of_instance(evaluator, instance, is_address)
}

/// The type of the one function, other than a member, that an untyped operand names.
pub(super) fn of_function_value(evaluator: &mut Evaluator, operand: &Operand) -> Option<Type> {
    let (Type::UNKNOWN, Form::Value(Value::Functions(all, explicit))) = (operand.ty, &operand.form)
    else {
        return None;
    };
    let instance = evaluator.sema().only_function(all, explicit.as_deref())?;
    let ty = of_instance(evaluator, instance, false)?;
    let types = &evaluator.sema.types;
    (matches!(types.kind(ty), TypeKind::Function(.., true)) && !types.is_vague(ty)).then_some(ty)
}

fn of_instance(evaluator: &mut Evaluator, instance: InstanceId, is_address: bool) -> Option<Type> {
    let result = evaluator.declared_result(instance).unwrap_or(Type::UNKNOWN);
    let sema = &mut evaluator.sema;
    let Callee::Function(declared) = sema.entities[instance].declared else {
        return None;
    };
    let function = sema.entities[declared];
    let parameters = sema.entities[instance].parameters.clone();
    let signature = &function.syntax.signature;
    (!function.syntax.specifiers.is_hidden).then_some(())?;
    let ty = sema
        .types
        .function(result, &parameters, is_plain(signature)?);
    Some(
        match function
            .class
            .filter(|_| !function.syntax.specifiers.is_static)
        {
            Some(class) => {
                let owner = sema.entities[class].ty;
                member_pointer(evaluator, ty.const_if(signature.is_const), owner)
            }
            None if is_address => sema.types.pointer(ty),
            None => ty,
        },
    )
}

/// The type of `&Closure::operator()`, for a non-generic lambda.
fn of_call_operator<'a>(
    evaluator: &mut Evaluator<'a>,
    name: &'a Name,
    scope: ScopeId,
) -> Option<Type> {
    (name.last() == "operator()").then_some(())?;
    let count = name.segments.len() - 1;
    let Entity::Type(owner) = evaluator.sema().lookup_qualifier(name, count, scope) else {
        return None;
    };
    let &TypeKind::Closure(id) = evaluator.sema.types.kind(owner) else {
        return None;
    };
    let closure = &evaluator.sema.entities[id];
    let (lambda, home) = (closure.syntax, closure.scope);
    let signature = &lambda.signature;
    if lambda.template.is_some() || signature.parameters.iter().any(|it| it.ty.holds_auto()) {
        return Some(Type::INVALID);
    }
    let parameters = evaluator
        .sema()
        .parameter_types(&signature.parameters, &[], home);
    let arguments = Vec::from_iter(parameters.iter().copied().map(Argument::Type));
    let result = evaluator
        .call_result(owner, &arguments)
        .filter(|it| !it.is_invalid());
    let types = &mut evaluator.sema.types;
    let ty = types.function(
        result.unwrap_or(Type::UNKNOWN),
        &parameters,
        is_plain(signature)?,
    );
    Some(member_pointer(
        evaluator,
        ty.const_if(signature.is_const),
        owner.unqualified(),
    ))
}

/// Whether the function's type lacks `noexcept`. None if it has a qualifier that our types can't
/// represent.
fn is_plain(signature: &Signature) -> Option<bool> {
    let is_usual = !signature.variadic
        && !signature.has_rare_suffix
        && signature.receiver == Receiver::Any
        && signature.exceptions != Exceptions::Conditional;
    is_usual.then_some(signature.exceptions == Exceptions::Allowed)
}

/// `&Class::field`.
pub(super) fn of_named_field<'a>(evaluator: &mut Evaluator<'a>, operand: &'a Expr) -> Option<Type> {
    let ExprKind::Name(name) = &operand.kind else {
        return None;
    };
    (name.segments.len() > 1).then_some(())?;
    let Entity::Field(class, position) = evaluator.lookup(name) else {
        return None;
    };
    let member = evaluator.sema().class_body(class)?.fields.get(position)?.ty;
    let owner = evaluator.sema.entities[class].ty;
    Some(member_pointer(evaluator, member, owner))
}

fn member_pointer(evaluator: &mut Evaluator, member: Type, class: Type) -> Type {
    (evaluator.sema).library(MEMBER_POINTER, &[member, class].map(Argument::Type))
}

/// `__is_same(T, U)` and its kin, where each operand is a type's name.
pub(super) fn of_builtin_trait<'a>(
    evaluator: &mut Evaluator<'a>,
    name: &Name,
    operands: &'a Arguments,
) -> Option<Operand> {
    let standard = name
        .simple()?
        .as_str()
        .strip_prefix("__")
        .filter(|it| it.starts_with("is_"))?;
    let item = library::find("std", standard)?;
    let ty = |operand: &'a Expr| {
        let ExprKind::Name(name) = &operand.kind else {
            return None;
        };
        let entity = Some(evaluator.lookup(name)).filter(Entity::is_type)?;
        Some(Argument::Type(evaluator.named_type(entity, name)))
    };
    let arguments: Vec<_> = operands.values.iter().map(ty).collect::<Option<_>>()?;
    let (_, value) = evaluator.sema().trait_value(item, &arguments)?;
    Some(evaluator.verdict_operand(value.map(|it| it != 0).into(), operands.span))
}
