//! The program's operators that the standard library may instantiate, as `std::sort` does with `<`.

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;

use crate::eval::Evaluator;
use crate::machine::value::{Operand, Place};
use crate::sema::entities::{Callee, Certainty};
use crate::sema::overload::Resolution;
use crate::sema::types::{Argument, Type};

/// Notes a gap if comparing, assigning or adding what the operands hold may instantiate a launch.
pub(in crate::eval) fn note(evaluator: &mut Evaluator, operands: &[Operand], span: Span) {
    if evaluator.options.all_kernels
        && evaluator.certainty() > Certainty::No
        && evaluator.instantiation.launchers.has_element_operators()
        && (operands.iter()).any(|it| has_launching_elements(evaluator, it.ty, span))
    {
        evaluator.note_gap(span, || {
            "the library may apply an operator template that launches kernels".into()
        });
    }
}

fn has_launching_elements(evaluator: &mut Evaluator, ty: Type, span: Span) -> bool {
    let (mut open, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = open.pop() {
        let (types, entities) = (&evaluator.sema.types, &evaluator.sema.entities);
        // SYCL copies bytes, and a smart pointer compares addresses.
        if (types.library_item(ty)).is_some_and(|it| it.is_sycl() || it.name.ends_with("_ptr"))
            || !seen.insert(ty)
        {
            continue;
        }
        let Some(class) = evaluator.sema.class_of(ty) else {
            let arguments = Argument::flatten(&types.library_arguments(ty));
            open.extend(arguments.iter().map(Argument::ty));
            open.push(types.element(ty));
            continue;
        };
        let name = entities[entities[class].template].name;
        if name.is_some_and(|it| evaluator.instantiation.launchers.has_element_operator(it))
            || takes_classless_operator(evaluator, ty, span)
        {
            return true;
        }
        let parts = evaluator.sema().part_types(ty).unwrap_or_default();
        open.extend(parts.iter().filter(|&&it| !evaluator.sema.is_scalar(it)));
    }
    false
}

fn takes_classless_operator(evaluator: &mut Evaluator, ty: Type, span: Span) -> bool {
    let launchers = evaluator.instantiation.launchers.clone();
    let operands = [(); 2].map(|()| Operand::place(ty, Place::Unknown, span));
    launchers.classless_element_operators.iter().any(|&name| {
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
