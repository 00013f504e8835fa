//! The functions that the compiler instantiates although no call names them.

use syclcheck_front::syntax::ast::{self, Declaration, Symbol};

use crate::eval::{Evaluator, callbacks};
use crate::library::Class;
use crate::machine::Execution;
use crate::machine::value::Operand;
use crate::sema::entities::{Callee, Certainty, Entity, FunctionId};
use crate::sema::special_members::{Provision, Special};
use crate::sema::types::{Argument, Type, TypeKind};

/// The library's classes whose destructor destroys objects of their arguments' types.
const OWNERS: &str =
    "vector array deque list map unordered_map unique_ptr optional pair tuple stack queue";

/// Constructing an object uses all the virtual functions of its class.
pub(in crate::eval) fn note_construction(evaluator: &mut Evaluator, ty: Type) {
    let certainty = evaluator.certainty();
    if certainty == Certainty::No
        || evaluator.instantiation.launchers.is_empty()
        || !evaluator.instantiation.constructed.insert((ty, certainty))
    {
        return;
    }
    note_virtual_functions(evaluator, ty, certainty);
    note_implicit_members(evaluator, ty, false);
}

/// Uses the members that the compiler or the library may call although no run does. `is_policy`
/// says that the class is passed to a library class as an allocator, a deleter or a comparator.
fn note_implicit_members(evaluator: &mut Evaluator, ty: Type, is_policy: bool) {
    let Some(body) = evaluator
        .options
        .all_kernels
        .then(|| evaluator.sema().body_of(ty))
        .flatten()
    else {
        return;
    };
    let mut members = evaluator.sema().copy_constructors(&body);
    members.extend(body.destructor);
    let names: &[_] = match is_policy {
        true => &["operator()", "allocate", "deallocate", "destroy"],
        false => &["operator new", "operator delete"],
    };
    for &name in names {
        if let Entity::Functions(all) = evaluator.sema().find_in_type(ty, name.into()) {
            members.extend(all.iter());
        }
    }
    for id in members {
        if !evaluator.is_template(id) {
            let instance = evaluator.instance_with_unknowns(Callee::Function(id));
            evaluator.note_use(instance, Certainty::Perhaps);
        }
    }
}

/// A `std::function` uses the call operator of what it wraps.
pub(in crate::eval) fn note_wrapped_callable(
    evaluator: &mut Evaluator,
    wrapper: Type,
    operands: &[Operand],
) {
    note_policies(evaluator, wrapper, operands);
    if let ([callable], Some(Class::Function)) =
        (operands, evaluator.sema.types.library_class(wrapper))
    {
        use_members(
            evaluator,
            callable.ty,
            "operator()".into(),
            evaluator.certainty(),
        );
        if evaluator.is_launching_callable(callable) {
            callbacks::wrap(evaluator, wrapper, callable);
        }
    }
}

/// A call through a function pointer or a `std::function` converts its arguments, whatever it calls.
pub(in crate::eval) fn note_argument_conversions(
    evaluator: &mut Evaluator,
    callable: Type,
    operands: &[Operand],
) {
    if !evaluator.options.all_kernels || evaluator.certainty() == Certainty::No {
        return;
    }
    let types = &evaluator.sema.types;
    let function = match types.library_class(callable) {
        Some(Class::Function) => types.type_argument(callable, 0),
        _ => types.element(callable),
    };
    let TypeKind::Function(_, parameters, _) = types.kind(function).clone() else {
        return;
    };
    for (operand, &parameter) in operands.iter().zip(parameters.iter()) {
        let wanted = evaluator.sema.types.referee(parameter);
        if [operand.ty, wanted]
            .iter()
            .any(|&it| evaluator.sema.class_of(it).is_some())
        {
            evaluator.machine().sandbox(Execution::Dead, |this| {
                this.convert(operand, parameter);
            });
        }
    }
}

/// A container or a smart pointer uses the program's classes that it is made of.
fn note_policies(evaluator: &mut Evaluator, container: Type, operands: &[Operand]) {
    let types = &evaluator.sema.types;
    if !evaluator.may_add_kernels()
        || !matches!(
            types.library_class(container),
            Some(Class::Vector | Class::UniquePointer | Class::SharedPointer | Class::Opaque)
        )
    {
        return;
    }
    let arguments = types.library_arguments(container);
    note_destruction(evaluator, container);
    let given = arguments
        .iter()
        .map(Argument::ty)
        .chain(operands.iter().map(|it| it.ty));
    for (position, ty) in given.enumerate() {
        note_implicit_members(evaluator, ty, position > 0);
    }
}

/// A destructor that is instantiated uses the virtual functions of its class, as a constructor does.
pub(in crate::eval) fn note_destruction(evaluator: &mut Evaluator, ty: Type) {
    let (ty, certainty) = (ty.unqualified(), evaluator.certainty());
    if !evaluator.may_add_kernels()
        || evaluator.sema.is_scalar(ty)
        || !evaluator.instantiation.destroyed.insert((ty, certainty))
    {
        return;
    }
    let parts = match (
        evaluator.sema().body_of(ty),
        evaluator.sema.types.library_item(ty),
    ) {
        (Some(body), _) => {
            let is_elsewhere = |id: FunctionId| {
                matches!(
                    evaluator.sema.entities[id].syntax.body,
                    ast::FunctionBody::Absent
                )
            };
            if body.destructor.is_some_and(is_elsewhere)
                || evaluator.sema().special_member(ty, Special::Destructor) != Provision::NonTrivial
            {
                return;
            }
            note_virtual_functions(evaluator, ty, certainty);
            if let Some(id) = body.destructor {
                let instance = evaluator.instance_with_unknowns(Callee::Function(id));
                evaluator.note_use(instance, certainty);
            }
            evaluator.sema().part_types(ty).unwrap_or_default()
        }
        (_, Some(item)) if OWNERS.split(' ').any(|it| it == item.name) && !item.is_sycl() => {
            evaluator
                .sema
                .types
                .library_arguments(ty)
                .iter()
                .map(Argument::ty)
                .collect()
        }
        _ => return,
    };
    parts
        .into_iter()
        .for_each(|part| note_destruction(evaluator, part));
}

/// A constructor or destructor of a plain class uses the destructors of the class's parts.
pub(in crate::eval) fn note_part_destructors(evaluator: &mut Evaluator, id: FunctionId) {
    let function = evaluator.sema.entities[id];
    let Some(class) = function.class.filter(|_| {
        evaluator.options.all_kernels
            && function.syntax.signature.result.is_none()
            && !evaluator.is_template(id)
            && !evaluator.sema.is_in_template(function.scope)
    }) else {
        return;
    };
    let name = function.syntax.name.last();
    if matches!(function.syntax.body, ast::FunctionBody::Present(_))
        || !evaluator.sema().outside_definitions(class, name).is_empty()
    {
        let ty = evaluator.sema.entities[class].ty;
        for part in evaluator.sema().part_types(ty).unwrap_or_default() {
            note_destruction(evaluator, part);
        }
    }
}

fn note_virtual_functions(evaluator: &mut Evaluator, ty: Type, certainty: Certainty) {
    let Some(body) = evaluator.sema().body_of(ty) else {
        return;
    };
    for member in body.syntax.members.iter().flatten() {
        let Declaration::Function(function) = member else {
            continue;
        };
        let name = function.name.last();
        let may_override = body
            .bases
            .iter()
            .any(|&base| evaluator.sema().is_virtual(base, name));
        if (function.specifiers.is_virtual || may_override)
            && function.templates.is_empty()
            && let Some(Entity::Functions(all)) = evaluator.sema.scopes.get(body.scope, name)
            && let Some(&id) = all
                .iter()
                .find(|&&id| std::ptr::eq(evaluator.sema.entities[id].syntax, function))
        {
            let instance = evaluator.instance_with_unknowns(Callee::Function(id));
            evaluator.note_use(instance, certainty);
        }
    }
}

/// Uses the class's non-template functions of that name.
pub(in crate::eval) fn use_members(
    evaluator: &mut Evaluator,
    ty: Type,
    name: Symbol,
    certainty: Certainty,
) {
    if let Entity::Functions(all) = evaluator.sema().find_in_type(ty, name) {
        for &id in all.iter() {
            if evaluator.sema.entities[id].head.is_none() {
                let instance = evaluator.instance_with_unknowns(Callee::Function(id));
                evaluator.note_use(instance, certainty);
            }
        }
    }
}
