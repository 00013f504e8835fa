//! The program's templates that only the standard library calls, as `std::sort` does with `<`.

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Declaration;

use crate::eval::Evaluator;
use crate::eval::instantiation::implicit::use_members;
use crate::library::Class;
use crate::machine::value::{Operand, Place};
use crate::sema::entities::{Callee, Certainty, ClassId, Entity};
use crate::sema::overload::Resolution;
use crate::sema::types::{Argument, Type};

/// Parts of the names of the library's functions and classes that call constructors, destructors or
/// named members of the program's classes.
const ADAPTERS: &str = "construct destroy uninitialized_ make_optional make_any make_from_tuple \
    allocate_shared inserter insert_iterator lock";

/// The library's functions that apply operators to their arguments themselves.
const ON_VALUES: [&str; 6] = ["min", "max", "minmax", "clamp", "exchange", "swap"];

/// For a call of a library function that is not modelled. Most apply operators only to iterators
/// and to the elements of ranges, and at most convert any other object.
pub(super) fn note_call(evaluator: &mut Evaluator, name: &str, operands: &[Operand], span: Span) {
    if !may_operators_launch(evaluator) {
        return;
    }
    for operand in operands {
        let (ty, conversion) = (operand.ty, "operator".into());
        if evaluator.sema.class_of(ty).is_none()
            || ON_VALUES.contains(&name)
            || evaluator.sema().has_unary_operator(ty, "operator*")
            || evaluator.sema().has_method(ty, "begin")
        {
            note_operators(evaluator, std::slice::from_ref(operand), span);
        } else if let Entity::Functions(all) = evaluator.sema().find_in_type(ty, conversion) {
            evaluator.note_conversion(&all, span);
            use_members(evaluator, ty, conversion, Certainty::Perhaps);
        }
    }
}

/// Notes a gap if an operator on what the operands hold may instantiate a launch.
pub(in crate::eval) fn note_operators(evaluator: &mut Evaluator, operands: &[Operand], span: Span) {
    if !may_operators_launch(evaluator) {
        return;
    }
    let launches = |(ty, class): (Type, ClassId), evaluator: &mut Evaluator| {
        let entities = &evaluator.sema.entities;
        let name = entities[entities[class].template].name;
        name.is_some_and(|it| evaluator.instantiation.launchers.has_element_operator(it))
            || takes_classless_operator(evaluator, ty, span)
    };
    let classes = held_classes(evaluator, operands.iter().map(|it| it.ty).collect());
    if classes.into_iter().any(|it| launches(it, evaluator)) {
        evaluator.note_gap(span, || {
            "the library may apply an operator template that launches kernels".into()
        });
    }
}

/// Notes a gap if the library's function or class of this name may instantiate a launching member.
pub(in crate::eval) fn note_members(
    evaluator: &mut Evaluator,
    name: &str,
    explicit: &[Argument],
    operands: &[Operand],
    span: Span,
) {
    if !evaluator.may_add_kernels() || !ADAPTERS.split(' ').any(|it| name.contains(it)) {
        return;
    }
    let given = (explicit.iter().map(Argument::ty)).chain(operands.iter().map(|it| it.ty));
    let launchers = evaluator.instantiation.launchers.clone();
    for (ty, _) in held_classes(evaluator, given.collect()) {
        let Some(body) = evaluator.sema().body_of(ty) else {
            continue;
        };
        let is_in_template = evaluator.sema.is_in_template(body.scope);
        let launches = |member: &Declaration| {
            matches!(member, Declaration::Function(it)
                if launchers.holds(it) && (is_in_template || !it.templates.is_empty()))
        };
        if body.syntax.members.iter().flatten().any(launches) {
            return evaluator.note_gap(span, || {
                format!("`{name}` may call a member of a template that launches kernels")
            });
        }
    }
}

pub(in crate::eval) fn may_operators_launch(evaluator: &Evaluator) -> bool {
    evaluator.may_add_kernels() && evaluator.instantiation.launchers.has_element_operators()
}

/// The program's classes that these types are, hold or point to.
fn held_classes(evaluator: &mut Evaluator, mut open: Vec<Type>) -> Vec<(Type, ClassId)> {
    let (mut classes, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(ty) = open.pop() {
        let types = &evaluator.sema.types;
        // SYCL copies bytes, a smart pointer compares addresses, and `complex` holds numbers.
        if (types.library_item(ty)).is_some_and(|it| it.is_sycl() || it.name.ends_with("_ptr"))
            || types.library_class(ty) == Some(Class::Complex)
            || !seen.insert(ty)
        {
            continue;
        }
        if let Some(class) = evaluator.sema.class_of(ty) {
            classes.push((ty, class));
            let parts = evaluator.sema().part_types(ty).unwrap_or_default();
            open.extend(parts.iter().filter(|&&it| !evaluator.sema.is_scalar(it)));
        } else {
            let arguments = Argument::flatten(&types.library_arguments(ty));
            open.extend(arguments.iter().map(Argument::ty));
            open.push(types.element(ty));
        }
    }
    classes
}

fn takes_classless_operator(evaluator: &mut Evaluator, ty: Type, span: Span) -> bool {
    let launchers = evaluator.instantiation.launchers.clone();
    let operands = [(); 2].map(|()| Operand::place(ty, Place::Unknown, span));
    launchers.classless_operators.iter().any(|&name| {
        let (members, free) = evaluator.operator_functions(name, &operands);
        match evaluator
            .sema()
            .resolve_operator(&members, &free, &operands)
        {
            Resolution::Chosen(chosen) => {
                matches!(chosen.callee, Callee::Function(id) if evaluator.is_launching_template(id))
            }
            Resolution::Ambiguous => true,
            Resolution::NoneViable => false,
        }
    })
}
