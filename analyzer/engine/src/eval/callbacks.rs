//! Instantiates the program's templates that library code would call.

use syclcheck_front::source::Span;

use super::Evaluator;
use crate::machine::Execution;
use crate::machine::value::{Operand, Place};
use crate::models::CallSite;
use crate::sema::types::{Argument, Type, TypeKind};

/// A visitor with more combinations of alternatives than this is a gap of the sidecar.
const MAX_COMBINATIONS: usize = 4096;

/// `std::visit(visitor, variants...)`. None where an alternative is not known.
pub(super) fn visit(evaluator: &mut Evaluator, operands: &[Operand], span: Span) -> Option<()> {
    let (visitor, variants) = operands.split_first()?;
    let mut combinations = vec![Vec::new()];
    for variant in variants {
        let alternatives = evaluator.sema.alternatives(variant.ty)?;
        (combinations.len() * alternatives.len() <= MAX_COMBINATIONS).then_some(())?;
        let held = |&ty: &Type| {
            argument(
                ty.const_if(variant.ty.is_const()),
                variant.is_lvalue(),
                span,
            )
        };
        let extended = |before: &Vec<Operand>| {
            Vec::from_iter(
                alternatives
                    .iter()
                    .map(|ty| [before.as_slice(), &[held(ty)]].concat()),
            )
        };
        combinations = combinations.iter().flat_map(extended).collect();
    }
    for arguments in combinations {
        instantiate(evaluator, visitor, &arguments, span);
    }
    Some(())
}

/// The result type of `std::visit`, which is the same for all alternatives.
pub(super) fn visit_result(
    evaluator: &mut Evaluator,
    explicit: &[Argument],
    operands: &[Operand],
) -> Option<Type> {
    let (visitor, variants) = operands.split_first().filter(|_| explicit.is_empty())?;
    let first = |variant: &Operand| {
        let held = *evaluator.sema.alternatives(variant.ty)?.first()?;
        let held = held.const_if(variant.ty.is_const());
        Some(Argument::Type(match variant.is_lvalue() {
            true => evaluator.sema.types.reference(held),
            false => held,
        }))
    };
    let arguments: Vec<_> = variants.iter().map(first).collect::<Option<_>>()?;
    let result = evaluator.call_result(visitor.ty, &arguments);
    result.filter(|it| !it.is_invalid())
}

/// Instantiates the call that a `std::function` of this type makes to the callable. None if its
/// signature is unknown.
pub(super) fn wrap(evaluator: &mut Evaluator, wrapper: Type, callable: &Operand) -> Option<()> {
    let types = &evaluator.sema.types;
    let TypeKind::Function(_, parameters, _) = types.kind(types.type_argument(wrapper, 0)) else {
        return None;
    };
    let passed = |&ty: &Type| {
        let is_lvalue = matches!(types.kind(ty), TypeKind::Reference(_));
        argument(types.referee(ty), is_lvalue, callable.span)
    };
    let arguments = Vec::from_iter(parameters.iter().map(passed));
    instantiate(evaluator, callable, &arguments, callable.span);
    Some(())
}

fn argument(ty: Type, is_lvalue: bool, span: Span) -> Operand {
    match is_lvalue {
        true => Operand::place(ty, Place::Unknown, span),
        false => Operand::of_type(ty, span),
    }
}

fn instantiate(evaluator: &mut Evaluator, callable: &Operand, arguments: &[Operand], span: Span) {
    evaluator.machine().sandbox(Execution::Dead, |this| {
        this.call_object(callable, arguments, &CallSite::at(span));
    });
}
