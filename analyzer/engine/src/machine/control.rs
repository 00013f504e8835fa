//! How paths fork and join: branches, jumps, and trial evaluations that are undone.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::{Branch, Condition, Event, Guard, Label, Step};

use super::fold::{flatten, is_foldable, weaken};
use super::store::{Changes, Mark};
use super::unwinding::{Abandoned, UNWINDING_STEPS};
use super::value::{CellId, Value};
use super::{Driver, Execution, Machine, Path, State};
use crate::ledger::Metered;

#[derive(Default)]
pub struct Control {
    targets: Vec<Target>,
    /// Jumps whose target hasn't ended yet.
    exits: Vec<Exit>,
    /// The position of the outermost target whose jumps have spent `UNWINDING_STEPS`.
    costly_target: Option<usize>,
    /// The steps that the destructors of the last jump took.
    pub(super) last_unwinding: u64,
    pub(super) abandoned: Vec<Abandoned>,
    /// How many branches, loops and trials are open.
    forks: u32,
    labels: u32,
    /// Counts the points that may end the program, and so decide which inputs get further.
    pub(super) restrictions: u32,
    /// The cells that the open loops change between iterations.
    pub widened: Vec<CellId>,
    /// The product of the iteration counts of the loops being unrolled.
    pub unrolled: i128,
}

impl Control {
    pub fn is_widened(&self, cell: Option<CellId>) -> bool {
        cell.is_some_and(|cell| self.widened.contains(&cell))
    }

    pub fn pending_exits(&self) -> usize {
        self.exits.len()
    }

    /// `cost` is the steps that the exit's destructors took.
    fn add_exit(&mut self, exit: Exit, target: usize, cost: u64) {
        self.exits.push(exit);
        self.last_unwinding = cost;
        self.targets[target].unwinding += cost;
        if self.targets[target].unwinding > UNWINDING_STEPS {
            self.costly_target = Some(self.costly_target.map_or(target, |it| it.min(target)));
        }
    }

    pub(super) fn first_costly_cleanup(&self) -> Option<usize> {
        Some(self.targets[self.costly_target?].cleanups)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Return,
    Break,
    Continue,
    Goto(Symbol),
    /// Jumps to the handlers of the innermost `try`, out of any calls between.
    Throw,
    /// Jumps past those handlers.
    EndTry,
}

struct Target {
    jump: Jump,
    label: Label,
    mark: Mark,
    cleanups: usize,
    exits: usize,
    forks: u32,
    /// Set by a jump that every path takes, for which no state has to be saved.
    direct: Option<Value>,
    /// Nothing follows the target, so the states of its jumps aren't needed.
    is_last: bool,
    /// The steps that the destructors of this target's jumps have taken.
    unwinding: u64,
}

struct Exit {
    label: Label,
    outcome: Outcome,
    journal_length: usize,
}

/// The state at the end of one path.
pub struct Outcome {
    pub changes: Changes,
    /// The changes are relative to the previous outcome, and not to the fork.
    pub is_difference: bool,
    pub value: Value,
    pub guard: Guard,
}

/// Everything that a trial may have to undo.
pub struct Checkpoint {
    pub mark: Mark,
    steps: usize,
    exits: usize,
    cleanups: usize,
    path: Path,
}

struct Arm {
    steps: Vec<Step>,
    path: Path,
    exact: bool,
    jumps: bool,
}

impl State {
    /// Starts a trial: an evaluation that `end_trial` undoes.
    pub fn begin_trial(&mut self) -> Checkpoint {
        self.control.forks += 1;
        Checkpoint {
            mark: self.store.mark(),
            steps: self.steps.len(),
            exits: self.control.exits.len(),
            cleanups: self.cleanups.len(),
            path: self.path.clone(),
        }
    }

    /// Undoes the state, and returns the trial's steps. Jumps stay pending unless `discard_jumps`
    /// follows.
    pub fn end_trial(&mut self, start: &Checkpoint) -> Vec<Step> {
        self.control.forks -= 1;
        self.store.undo(start.mark);
        self.cleanups.truncate(start.cleanups);
        self.path = start.path.clone();
        self.steps.split_off(start.steps)
    }

    pub fn discard_jumps(&mut self, start: &Checkpoint) {
        self.control.exits.truncate(start.exits);
    }

    pub fn jumped_since(&self, start: &Checkpoint) -> bool {
        self.control.exits.len() > start.exits
    }

    fn push_folded(&mut self, step: Step) {
        match step {
            _ if !is_foldable(std::slice::from_ref(&step), &mut Vec::new()) => {
                self.steps.push(step)
            }
            // No label that is left early outlasts its scope.
            Step::Scope(_, body) => self.steps.append(&mut flatten(body)),
            _ => self.steps.append(&mut flatten(vec![step])),
        }
    }

    fn target_for(&self, jump: Jump) -> Option<usize> {
        let position = self.control.targets.iter().rposition(|target| {
            target.jump == jump || target.jump == Jump::Return && jump != Jump::Throw
        })?;
        (self.control.targets[position].jump == jump).then_some(position)
    }

    pub fn has_target(&self, jump: Jump) -> bool {
        self.target_for(jump).is_some()
    }

    /// Whether a jump from here is the only way to its target's end.
    pub fn is_direct(&self, jump: Jump) -> bool {
        let target = self
            .target_for(jump)
            .map(|position| &self.control.targets[position]);
        target.is_some_and(|target| {
            target.forks == self.control.forks && target.exits == self.control.exits.len()
        })
    }

    /// The state here, for a path that goes to the end of the target.
    fn outcome_for(&self, target: &Target, value: Value) -> Outcome {
        let mut exits = self.control.exits[target.exits..].iter();
        let previous = exits.rfind(|exit| exit.label == target.label);
        let changes = match previous {
            _ if target.is_last => Vec::new(),
            Some(exit) => self.store.changes_after(exit.journal_length, target.mark),
            None => self.store.changes(target.mark),
        };
        Outcome {
            changes,
            is_difference: previous.is_some(),
            value,
            guard: self.path.guard.clone(),
        }
    }

    /// The program ends here.
    pub fn stop(&mut self, failed: bool, span: Span) {
        if failed {
            self.emit(Event::Failure, span);
        }
        if !self.path.dead {
            self.steps.push(Step::Stop);
            self.control.restrictions += u32::from(self.mode.is_live());
        }
        self.path.dead = true;
    }
}

fn guard_after(parted: &Guard, outcomes: &[Outcome]) -> Guard {
    match outcomes {
        [] => parted.and(Condition::Unknown),
        _ => parted.either(&Vec::from_iter(outcomes.iter().map(|it| &it.guard))),
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// Calls `run` only for its result, and undoes its effects.
    pub fn sandbox<T>(&mut self, mode: Execution, run: impl FnOnce(&mut D) -> T) -> T {
        let start = self.begin_trial();
        let outer = std::mem::replace(&mut self.mode.execution, mode);
        self.path.dead = false;
        let result = run(self.driver);
        self.mode.execution = outer;
        self.steps.truncate(start.steps);
        self.end_trial(&start);
        self.discard_jumps(&start);
        result
    }

    /// Runs each arm from the current state, and joins them. An arm returns its value, and whether
    /// the iteration ranges express its condition exactly.
    pub fn fork(
        &mut self,
        count: usize,
        span: Span,
        run: impl FnMut(&mut D, usize) -> (Value, bool),
    ) -> Value {
        self.fork_on(&Value::Unknown, count, span, run)
    }

    /// Like `fork`, where the first arm runs if the condition holds.
    fn fork_on(
        &mut self,
        condition: &Value,
        count: usize,
        span: Span,
        mut run: impl FnMut(&mut D, usize) -> (Value, bool),
    ) -> Value {
        let (parted, mut all_return) = (self.parting(), true);
        let (mut arms, mut outcomes) = (Vec::with_capacity(count), Vec::new());
        for index in 0..count {
            let start = self.begin_trial();
            self.restrict(condition.as_condition(index == 0));
            self.hide_lost_under(condition);
            let entered = self.path.guard.clone();
            let (value, exact) = run(self.driver, index);
            all_return &= !self.path.dead && self.path.guard.is(&entered);
            if !self.path.dead {
                outcomes.push(Outcome {
                    changes: self.store.changes(start.mark),
                    is_difference: false,
                    value,
                    guard: self.path.guard.clone(),
                });
            }
            let (path, jumps) = (self.path.clone(), self.jumped_since(&start));
            arms.push(Arm {
                steps: self.end_trial(&start),
                path,
                exact,
                jumps,
            });
        }
        let live: Vec<&Arm> = arms.iter().filter(|arm| !arm.path.dead).collect();
        let splits_iterations = match live.as_slice() {
            [only] if arms.iter().any(|arm| arm.jumps) => only.exact && !only.jumps,
            _ => arms.iter().any(|arm| arm.exact) && !arms.iter().any(|arm| arm.jumps),
        };
        match live.as_slice() {
            [only] => self.path = only.path.clone(),
            all => self
                .path
                .keep_common_writes(&all.iter().map(|arm| &arm.path).collect::<Vec<_>>()),
        }
        for arm in arms
            .iter_mut()
            .filter(|arm| splits_iterations && !arm.exact)
        {
            weaken(&mut arm.steps);
        }
        if arms.iter().any(|arm| !arm.steps.is_empty()) {
            self.push_folded(Step::Branch(Branch {
                arms: arms.into_iter().map(|arm| arm.steps).collect(),
                condition: match condition {
                    Value::Test(test) => Some(test.clone()),
                    _ => None,
                },
                splits_iterations,
            }));
        }
        if !all_return {
            self.path.guard = guard_after(&parted.guard, &outcomes);
        }
        self.merge(outcomes, &parted, span)
    }

    /// Runs code that `jump` may exit early. Returns the value that it exited with.
    pub fn with_target(&mut self, jump: Jump, span: Span, run: impl FnOnce(&mut D)) -> Value {
        let (label, mark, exits) = (
            Label(self.control.labels),
            self.store.mark(),
            self.control.exits.len(),
        );
        let (steps, path) = (self.steps.len(), self.path.clone());
        let (restrictions, parted) = (self.control.restrictions, self.parting());
        self.control.labels += 1;
        let is_last = self.control.targets.is_empty() && self.mode.is_live();
        let (cleanups, forks) = (self.cleanups.len(), self.control.forks);
        self.control.targets.push(Target {
            jump,
            label,
            mark,
            cleanups,
            exits,
            forks,
            direct: None,
            is_last,
            unwinding: 0,
        });
        run(self.driver);
        let position = self.control.targets.len() - 1;
        let mut target = self.control.targets.remove(position);
        self.control.costly_target.take_if(|it| *it == position);
        if let Some(value) = target.direct.take() {
            self.path.dead = false;
            return value;
        }
        let is_own = |exit: &Exit| exit.label == label;
        if !self.control.exits[exits..].iter().any(is_own) {
            return Value::Empty;
        }
        let at_end = (!self.path.dead).then(|| self.outcome_for(&target, Value::Empty));
        let own = self.control.exits.extract_if(exits.., |exit| is_own(exit));
        let outcomes: Vec<_> = own.map(|exit| exit.outcome).chain(at_end).collect();
        self.store.undo(mark);
        self.path = path;
        if self.control.exits.len() > exits || self.control.restrictions != restrictions {
            self.path.guard = guard_after(&parted.guard, &outcomes);
        }
        let mut body = self.steps.split_off(steps);
        let is_planned = self.planning.is_on && jump == Jump::Return && self.command.is_none();
        let result = (is_planned && !is_last && !is_foldable(&body, &mut vec![label]))
            .then(|| self.note_results(&mut body, label, outcomes.iter().map(|it| &it.value), span))
            .flatten();
        if !body.is_empty() {
            self.push_folded(Step::Scope(label, body));
        }
        match is_last {
            true => Value::Empty,
            false => {
                let merged = self.merge(outcomes, &parted, span);
                result.unwrap_or(merged)
            }
        }
    }

    pub fn jump(&mut self, jump: Jump, value: Value, span: Span) {
        let Some(position) = self.target_for(jump).filter(|_| !self.path.dead) else {
            return;
        };
        let first_cleanup = self.control.targets[position].cleanups;
        let (spent, events) = (self.ledger().budgets.spent(), self.events);
        self.driver.leave_scopes(first_cleanup, span);
        let cost = self.ledger().budgets.spent() - spent + (self.events - events) as u64;
        if self.path.dead {
            return;
        }
        if self.is_direct(jump) {
            self.control.targets[position].direct = Some(value);
        } else {
            let target = &self.control.targets[position];
            let exit = Exit {
                label: target.label,
                outcome: self.outcome_for(target, value),
                journal_length: self.store.journal_length(),
            };
            self.steps.push(Step::Leave(exit.label));
            self.control.add_exit(exit, position, cost);
        }
        self.path.dead = true;
    }

    /// Runs `arm` for the condition's known outcome, or for both outcomes.
    pub fn branch(
        &mut self,
        condition: &Value,
        span: Span,
        mut arm: impl FnMut(&mut D, bool) -> Value,
    ) -> Value {
        if let Some(taken) = condition.known() {
            return arm(self.driver, taken);
        }
        let first_range = self
            .command
            .as_ref()
            .map_or(0, |command| command.first_range);
        self.fork_on(condition, 2, span, |driver, index| {
            let path = &mut driver.state_mut().path;
            let exact = match condition {
                Value::Test(test) if index == 0 => path.assume(test, first_range),
                Value::Test(test) => path.assume(&test.negation(), first_range),
                _ => false,
            };
            (arm(driver, index == 0), exact)
        })
    }
}
