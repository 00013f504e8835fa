//! The runs of a library's entry points, each with a budget of its own.

pub(super) mod edited;
pub(super) mod headers;
pub(super) mod repeats;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use syclcheck_front::options::Effort;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;

use super::{Evaluator, relevance};
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::Execution;
use crate::machine::value::{Form, Operand, Value};
use crate::sema::entities::{Callee, Certainty, FunctionId, InstanceId};
use crate::sema::types::TypeKind;

/// Past this many steps, kernels included, a run leaves its launching callees to runs of their own.
const LONG_RUN_STEPS: u64 = 300_000;
const LONG_ABRIDGED_RUN_STEPS: u64 = 60_000;

#[derive(Default)]
pub struct EntryPoints {
    /// The callees that a long run has deferred to runs of their own. None in a run that can't
    /// defer any.
    left_over: Option<VecDeque<(InstanceId, Certainty)>>,
    /// The name spans of the functions that have had such a deferred run.
    own_runs: FxHashSet<Span>,
    /// The functions whose address a run has taken.
    pub addressed: Vec<InstanceId>,
    /// Analysed code calls this run's function, so its arguments can't be assumed to take any
    /// value.
    pub has_known_caller: bool,
    pub repeats: repeats::Repeats,
    /// The steps that the runs of headers' uncalled functions have taken.
    header_steps: u64,
    /// See `relevance::launching_plainly`. None until a run is long.
    launching_plainly: Option<FxHashSet<Symbol>>,
    /// With `Effort::Edited`.
    pub edited: Option<edited::EditedFunction>,
}

/// Runs an entry point, and then its deferred callees. A dispatcher reaches more kernels than one
/// budget covers.
pub(super) fn run(evaluator: &mut Evaluator, instance: InstanceId, certainty: Certainty) {
    evaluator.agenda.entry_points.left_over = Some(VecDeque::new());
    let mut next = Some((instance, certainty));
    while let Some((instance, certainty)) = next {
        let before = evaluator.steps_used();
        if !evaluator.agenda.entry_points.has_known_caller || is_first_own_run(evaluator, instance)
        {
            repeats::unless_spent(evaluator, instance, true, |it| {
                it.run_root(instance, Execution::Live, certainty)
            });
        }
        next = evaluator
            .agenda
            .entry_points
            .left_over
            .as_mut()
            .and_then(VecDeque::pop_front);
        evaluator.refund_since(before);
        evaluator.agenda.entry_points.has_known_caller = true;
        next = next.filter(|_| !evaluator.is_near_unit_limit());
    }
    (
        evaluator.agenda.entry_points.left_over,
        evaluator.agenda.entry_points.has_known_caller,
    ) = (None, false);
}

/// Only one instantiation of a template gets a deferred run, since a library may have thousands.
fn is_first_own_run(evaluator: &mut Evaluator, instance: InstanceId) -> bool {
    let Callee::Function(id) = evaluator.sema.entities[instance].callee else {
        return false;
    };
    let name = evaluator.sema.entities[id].syntax.name.span;
    evaluator.agenda.entry_points.own_runs.insert(name)
}

/// Runs the kernel-launching templates that are only called through pointers, as in a dispatch
/// table.
pub(super) fn run_addressed(evaluator: &mut Evaluator) {
    for instance in std::mem::take(&mut evaluator.agenda.entry_points.addressed) {
        let (callee, certainty) = (
            evaluator.sema.entities[instance].callee,
            evaluator.sema.entities[instance].used,
        );
        if let Callee::Function(id) = callee
            && let function = evaluator.sema.entities[id]
            && certainty > Certainty::No
            && evaluator.is_template(id)
            && evaluator.sema.is_own(function.scope)
            && evaluator.may_launch(&[function.syntax.name.last()])
            && !evaluator.has_run(function.syntax)
        {
            evaluator.agenda.entry_points.has_known_caller = true;
            run(evaluator, instance, certainty);
        }
    }
}

/// Whether a callee probably launches nothing, so that only a much longer run defers it.
fn may_be_cheap(evaluator: &mut Evaluator, id: FunctionId) -> bool {
    let function = evaluator.sema.entities[id];
    let Some(unit) = evaluator.sema.links.own else {
        return false;
    };
    let known = &mut evaluator.agenda.entry_points.launching_plainly;
    evaluator.ledger.budgets.spent_in_run() <= LONG_RUN_STEPS
        && evaluator.sema.is_own(function.scope)
        && !known
            .get_or_insert_with(|| relevance::launching_plainly(unit))
            .contains(&function.syntax.name.last())
}

/// Defers a call that launches kernels if this run is long, and returns whether it did. A function
/// of another file gets its run when that file is checked.
pub(super) fn leave_to_own_run(
    evaluator: &mut Evaluator,
    instance: InstanceId,
    operands: &[Operand],
    span: Span,
) -> bool {
    let (budgets, callee) = (
        &evaluator.ledger.budgets,
        evaluator.sema.entities[instance].callee,
    );
    let is_abridged = evaluator.options.effort != Effort::Full;
    let long = match is_abridged {
        true => LONG_ABRIDGED_RUN_STEPS,
        false => LONG_RUN_STEPS,
    };
    let (Callee::Function(id), true) = (callee, budgets.spent() > long) else {
        return false;
    };
    let (function, types) = (evaluator.sema.entities[id], &evaluator.sema.types);
    if budgets.spent_in_run() <= long && evaluator.sema.is_own(function.scope) {
        return false;
    }
    // A run with unknown arguments could not represent these callables and handlers.
    let is_code = |it: &Operand| {
        matches!(types.kind(it.ty), TypeKind::Closure(_))
            || matches!(
                types.library_class(it.ty),
                Some(Class::Function | Class::Handler)
            )
    };
    let names = [function.syntax.name.last()];
    if evaluator.agenda.entry_points.left_over.is_none()
        || !evaluator.machine.mode.is_live()
        || evaluator.machine.command.is_some()
        || function.syntax.signature.result.is_none()
        || !evaluator.may_launch(&names)
        || operands.iter().any(is_code)
        || evaluator.body(instance).is_none()
        || is_abridged && may_be_cheap(evaluator, id)
    {
        return false;
    }
    evaluator.note_unfollowed(&names, span);
    evaluator.machine.graph.coverage.omitted.calls |= is_abridged;
    let reason = "the caller is too long to follow this call, so the callee is checked separately, \
            and what it is given here counts as unknown";
    evaluator.note_skipped(span, reason);
    // A deferred run would not know the function that it is passed, and so would find less.
    let is_function = |it: &Operand| matches!(it.form, Form::Value(Value::Functions(..)));
    if operands.iter().any(is_function) && evaluator.has_run(function.syntax) {
        return true;
    }
    let entry = (instance, evaluator.certainty());
    let all = evaluator.agenda.entry_points.left_over.iter_mut();
    all.filter(|_| evaluator.sema.is_own(function.scope))
        .for_each(|it| it.push_back(entry));
    true
}
