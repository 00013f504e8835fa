//! The loops and recursions that a transfer plan runs to their end, because they compute sizes and
//! counts.

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_graph::CommandKind;
use syclcheck_graph::size::Size;

use crate::eval::Evaluator;
use crate::eval::following::MAX_RECURSION;
use crate::eval::loops::{Counter, MAX_UNROLLED_TURNS, Shape};
use crate::ledger::Metered;
use crate::machine::value::{CellId, Operand, Value};
use crate::machine::{Execution, Jump};
use crate::sema::entities::{Callee, InstanceId};

/// The limit for a loop that makes no copy. A longer one works on data, not on sizes.
const MAX_HOST_TURNS: u64 = 128;
const MAX_HOST_STEPS: u64 = 8_000;
/// The limit for a loop that may copy.
const MAX_TURNS: u64 = 4_096;
/// The limit for all the loops of a unit together.
const MAX_STEPS: u64 = 400_000;
/// A loop whose first iteration has computed nothing this many times is not tried again.
const MAX_IDLE_TRIALS: u8 = 2;
const MAX_DEPTH: u32 = 24;

#[derive(Default)]
pub struct Trials {
    idle: FxHashMap<Span, u8>,
    steps: u64,
}

#[derive(Default)]
struct Turn {
    steps: u64,
    /// The iteration leaves a known value in a variable that outlives it, other than the counter.
    computes: bool,
    may_copy: bool,
    may_break: bool,
}

/// How many iterations of the loop are worth running one by one. None if a summary is as precise.
pub fn turns_to_run<'a>(
    cpp: &mut Evaluator<'a>,
    shape: &Shape<'a>,
    counter: Option<&Counter<'a>>,
) -> Option<i128> {
    let trials = &cpp.memos.loops.trials;
    if !is_planning_host_code(cpp)
        || trials.steps >= MAX_STEPS
        || trials.idle.get(&shape.span) >= Some(&MAX_IDLE_TRIALS)
        || !cpp.may_unroll()
    {
        return None;
    }
    let turns = match counter {
        Some(counter) => Some(u64::try_from(counter.turns.value()?).ok()?),
        None => None,
    };
    if turns > Some(MAX_TURNS) {
        return None;
    }
    let turn = sample_turn(cpp, shape, counter);
    let is_short = turns.is_some_and(|turns| i128::from(turns) <= MAX_UNROLLED_TURNS);
    let tells_more = turn.computes && (is_short || !turn.may_break)
        || is_short
            && turn.may_copy
            && turn.steps <= MAX_HOST_STEPS
            && cpp.is_worth_unrolling(shape);
    let left = cpp.ledger.budgets.left() / 2;
    let trials = &mut cpp.memos.loops.trials;
    let (most_turns, most_steps) = match turn.may_copy {
        true => (MAX_TURNS, (MAX_STEPS - trials.steps.min(MAX_STEPS)) / 2),
        false => (MAX_HOST_TURNS, MAX_HOST_STEPS),
    };
    let affordable = most_turns.min(most_steps.min(left) / turn.steps.max(1));
    if !tells_more || turns > Some(affordable) {
        *trials.idle.entry(shape.span).or_default() += 1;
        return None;
    }
    Some(turns.unwrap_or(affordable).into())
}

impl Trials {
    pub fn spend(&mut self, steps: u64) {
        self.steps += steps;
    }
}

fn is_planning_host_code(cpp: &Evaluator) -> bool {
    let machine = &cpp.machine;
    let runs = machine.mode.is_live() && !machine.mode.constant_required;
    machine.planning.is_on && runs && machine.command.is_none()
}

/// Runs a trial iteration, and then undoes it.
fn sample_turn<'a>(
    cpp: &mut Evaluator<'a>,
    shape: &Shape<'a>,
    counter: Option<&Counter<'a>>,
) -> Turn {
    let (launches, mut turn) = (cpp.launches.records.len(), Turn::default());
    let spent = cpp.ledger.budgets.spent();
    cpp.machine().sandbox(Execution::Live, |cpp| {
        cpp.machine().with_target(Jump::Break, shape.span, |cpp| {
            turn = run_turn(cpp, shape, counter, 0).unwrap_or_default();
            // Later iterations cost less, as they need not run the same kernels again.
            if turn.computes
                && turn.may_copy
                && let Some(second) = run_turn(cpp, shape, counter, 1)
            {
                turn.steps = second.steps;
            }
        });
    });
    cpp.models().forget_launch_facts(launches);
    (cpp.memos.loops.trials).spend(cpp.ledger.budgets.spent() - spent);
    turn
}

/// None unless the iteration certainly runs.
fn run_turn<'a>(
    cpp: &mut Evaluator<'a>,
    shape: &Shape<'a>,
    counter: Option<&Counter<'a>>,
    index: u64,
) -> Option<Turn> {
    let (mark, spent) = (cpp.machine.store.mark(), cpp.ledger.budgets.spent());
    let commands = cpp.machine.graph.commands.len();
    let exits = cpp.machine.control.pending_exits();
    let passes = |cpp: &mut Evaluator<'a>| {
        cpp.in_block(shape.span, |cpp| cpp.loop_test(shape).known() == Some(true))
    };
    let is_sure = shape.tests_last || cpp.machine().sandbox(Execution::Live, passes);
    if !is_sure || cpp.machine.path.dead {
        return None;
    }
    cpp.any_turn(shape, &Size::from(index), !shape.tests_last);
    if shape.tests_last && !cpp.machine.path.dead {
        passes(cpp);
    }
    let is_result = |(cell, value): &(CellId, Value)| match value {
        _ if counter.is_some_and(|it| it.cell == Some(*cell)) => false,
        Value::Integer(size) => size.value().is_some() && !cpp.machine.handles.is_count(*cell),
        Value::Pointer(place) => place.region().is_some(),
        Value::Float(_) => counter.is_none(),
        _ => false,
    };
    Some(Turn {
        steps: cpp.ledger.budgets.spent() - spent,
        computes: cpp.machine.store.changes(mark).iter().any(is_result),
        may_copy: cpp.machine.graph.commands[commands..]
            .iter()
            .any(|it| matches!(it.kind, CommandKind::Copy { .. }) || !it.requirements.is_empty()),
        may_break: cpp.machine.control.pending_exits() > exits,
    })
}

/// Whether a function that does SYCL work calls itself with known numbers, as a scan does.
pub fn follows_recursion(cpp: &Evaluator, instance: InstanceId, operands: &[Operand]) -> bool {
    let entry = &cpp.sema.entities[instance];
    let Callee::Function(id) = entry.callee else {
        return false;
    };
    let integers = || {
        let all = operands.iter();
        all.filter(|it| it.ty.builtin().is_some_and(|ty| ty.is_integer()))
    };
    (MAX_RECURSION..MAX_DEPTH).contains(&entry.active)
        && is_planning_host_code(cpp)
        && cpp.may_work(&[cpp.sema.entities[id].syntax.name.last()])
        && integers().next().is_some()
        && integers().all(|it| cpp.machine.is_concrete(it))
        && cpp.may_unroll()
        && !cpp.out_of_budget()
}
