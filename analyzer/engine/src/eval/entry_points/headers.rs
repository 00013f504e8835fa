//! Leaves the uncalled functions of headers to one translation unit. Each unit that includes a
//! header would otherwise analyse them all again.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use syclcheck_front::options::Effort;
use syclcheck_front::source::FileId;
use syclcheck_front::syntax::ast::{Function, FunctionBody};

use crate::eval::Evaluator;
use crate::ledger::Metered;
use crate::sema::entities::FunctionId;

/// The steps that a unit spends on such functions itself, as a further evaluation would cost more.
const OWN_SHARE_STEPS: u64 = 3_000;

/// Runs an uncalled function, unless that is another evaluation's job. `own` is the unit's file.
pub fn unless_deferred<'a>(
    evaluator: &mut Evaluator<'a>,
    id: FunctionId,
    own: FileId,
    run: impl FnOnce(&mut Evaluator<'a>),
) {
    let function = evaluator.sema.entities[id];
    // Another evaluation may not instantiate the class or the function around it.
    let may_defer = !evaluator.sema.is_in_template(function.scope)
        && evaluator.sema.scopes.instance(function.scope).is_none();
    if is_own_job(evaluator, function.syntax, own, may_defer) {
        let before = evaluator.steps_used();
        run(evaluator);
        let steps = evaluator.steps_used().saturating_sub(before);
        count(evaluator, function.syntax, own, steps);
    }
}

/// Whether this evaluation is to analyse an uncalled function. Notes one that it defers.
pub fn is_own_job(
    evaluator: &mut Evaluator,
    function: &Function,
    own: FileId,
    may_defer: bool,
) -> bool {
    let header = function.name.span.file;
    match &evaluator.options.effort {
        Effort::Deferred(keys) => keys.binary_search(&key(function)).is_ok(),
        Effort::Edited(_) => false,
        Effort::Abridged {
            defers_headers: true,
        } if header != own
            && may_defer
            && evaluator.agenda.entry_points.header_steps > OWN_SHARE_STEPS =>
        {
            defer(evaluator, header, key(function));
            false
        }
        _ => true,
    }
}

pub fn count(evaluator: &mut Evaluator, function: &Function, own: FileId, steps: u64) {
    if function.name.span.file != own {
        evaluator.agenda.entry_points.header_steps += steps;
    }
}

fn defer(evaluator: &mut Evaluator, header: FileId, key: u64) {
    let deferred = &mut evaluator.machine.graph.coverage.omitted.deferred;
    match deferred.iter_mut().rev().find(|it| it.0 == header) {
        Some((_, keys)) => keys.push(key),
        None => deferred.push((header, vec![key])),
    }
}

/// Equal in all units, and in all sessions, whose macros give the function the same body.
fn key(function: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    (function.name.last(), function.name.span.start).hash(&mut hasher);
    if let FunctionBody::Present(body) = &function.body {
        (body.tokens().iter()).for_each(|token| token.text.hash(&mut hasher));
    }
    hasher.finish()
}
