//! The range of a range-based `for`.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, RangeFor, UnaryOperator};
use syclcheck_graph::size::Size;

use super::{Elements, Shape};
use crate::eval::Evaluator;
use crate::machine::Execution;
use crate::machine::value::{Operand, Place};
use crate::models::CallSite;
use crate::sema::entities::Certainty;
use crate::sema::types::Type;

pub(in crate::eval) fn execute<'a>(cpp: &mut Evaluator<'a>, each: &'a RangeFor, span: Span) {
    each.init.iter().for_each(|init| cpp.execute(init));
    let range = cpp.evaluate(&each.range);
    let class = cpp.sema.class_of(range.ty).map(|_| range.ty);
    let has_free_ends = class.is_some_and(|class| has_free_ends(cpp, class, span));
    let (mut ty, start, count) = if has_free_ends {
        cpp.unknown_call("begin", &[range], Type::UNKNOWN, each.range.span);
        (Type::UNKNOWN, Place::Unknown, Size::unknown_count())
    } else {
        cpp.models().iterated(range)
    };
    if let Some(class) = class.filter(|_| ty.is_unknown())
        && (has_free_ends || cpp.sema().has_method(class, "begin"))
    {
        ty = element_of_class(cpp, class, has_free_ends, each.range.span);
    }
    let elements = Some(Elements {
        declaration: &each.element,
        ty,
        start,
        count,
    });
    cpp.run_loop(&Shape {
        declaration: None,
        condition: None,
        step: None,
        body: &each.body,
        tests_last: false,
        elements,
        span,
    });
}

/// Whether a range-based `for` calls `begin(range)` in place of `range.begin()`.
fn has_free_ends(cpp: &mut Evaluator, class: Type, span: Span) -> bool {
    let range = [Operand::place(class, Place::Unknown, span)];
    cpp.sema().lacks_member(class, "begin")
        && !cpp.with_associated(None, "begin".into(), &range).is_empty()
}

/// The type of `*range.begin()`. The iterator's operators are compiled, but their effects are
/// not followed.
fn element_of_class(cpp: &mut Evaluator, class: Type, has_free_ends: bool, span: Span) -> Type {
    let variable = |ty| Operand::place(ty, Place::Unknown, span);
    let (range, site) = ([variable(class)], CallSite::at(span));
    let is_compiled = cpp.certainty() > Certainty::No && !cpp.machine.mode.constant_required;
    let execution = if is_compiled {
        Execution::Dead
    } else {
        Execution::Unevaluated
    };
    cpp.machine().sandbox(execution, |this| {
        let [first, last] = ["begin", "end"].map(|name| {
            let iterator = if has_free_ends {
                let all = this.with_associated(None, name.into(), &range);
                this.call_functions(&all, None, None, &range, &site)
            } else {
                this.call_method(&range[0], name.into(), None, &[], &site)
            };
            variable(iterator.ty.unqualified())
        });
        this.binary(BinaryOperator::NotEqual, first.clone(), last, span);
        this.unary(UnaryOperator::PreIncrement, first.clone(), span);
        this.unary(UnaryOperator::Dereference, first, span).ty
    })
}
