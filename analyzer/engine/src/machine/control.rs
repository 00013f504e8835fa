//! How paths part and meet again: branches, jumps, and trials that leave no trace.

use syclcheck_front::source::Span;
use syclcheck_graph::{Branch, Event, Label, Step};

use super::fold::{flatten, is_foldable, weaken};
use super::store::{Changes, Mark};
use super::value::{CellId, Value};
use super::{Driver, Execution, Machine, Path, State};

#[derive(Default)]
pub struct Control {
    targets: Vec<Target>,
    /// Jumps whose target hasn't ended yet.
    exits: Vec<(Label, Outcome)>,
    /// How many branches, loops and trials are open.
    forks: u32,
    labels: u32,
    /// The cells that the open loops change from turn to turn.
    pub widened: Vec<CellId>,
    /// The product of the turns of the loops being unrolled.
    pub unrolled: i128,
}

impl Control {
    pub fn is_widened(&self, cell: Option<CellId>) -> bool {
        cell.is_some_and(|cell| self.widened.contains(&cell))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Return,
    Break,
    Continue,
    /// To the handlers of the innermost `try`, out of any calls between.
    Throw,
    /// Past those handlers.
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
}

/// The state at the end of one path.
pub struct Outcome {
    pub changes: Changes,
    pub value: Value,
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
    /// Starts a piece of evaluation that `end_trial` undoes.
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

    /// Undoes the state, and gives the steps taken. Jumps stay pending unless `discard_jumps` follows.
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
        let steps = vec![step];
        let foldable = is_foldable(&steps, &mut Vec::new());
        self.steps
            .extend(if foldable { flatten(steps) } else { steps });
    }

    fn target_for(&self, jump: Jump) -> Option<usize> {
        let position = self.control.targets.iter().rposition(|target| {
            target.jump == jump || target.jump == Jump::Return && jump != Jump::Throw
        })?;
        (self.control.targets[position].jump == jump).then_some(position)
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

    /// The program ends here.
    pub fn stop(&mut self, failed: bool, span: Span) {
        if failed {
            self.emit(Event::Failure, span);
        }
        if !self.path.dead {
            self.steps.push(Step::Stop);
        }
        self.path.dead = true;
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// Runs something for its result alone.
    pub fn sandbox<T>(&mut self, mode: Execution, run: impl FnOnce(&mut D) -> T) -> T {
        let start = self.begin_trial();
        let outer = std::mem::replace(&mut self.mode.execution, mode);
        self.path.dead = false;
        let result = run(self.driver);
        self.mode.execution = outer;
        self.end_trial(&start);
        self.discard_jumps(&start);
        result
    }

    /// Runs each arm from the current state, and joins them. An arm gives its value, and whether its
    /// condition is said exactly by the iteration ranges.
    pub fn fork(
        &mut self,
        count: usize,
        span: Span,
        mut run: impl FnMut(&mut D, usize) -> (Value, bool),
    ) -> Value {
        let (mut arms, mut outcomes) = (Vec::with_capacity(count), Vec::new());
        for index in 0..count {
            let start = self.begin_trial();
            let (value, exact) = run(self.driver, index);
            if !self.path.dead {
                outcomes.push(Outcome {
                    changes: self.store.changes(start.mark),
                    value,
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
                splits_iterations,
            }));
        }
        self.merge(outcomes, span)
    }

    /// Runs a piece of code that `jump` ends early. Gives the value that it was left with.
    pub fn with_target(&mut self, jump: Jump, span: Span, run: impl FnOnce(&mut D)) -> Value {
        let (label, mark, exits) = (
            Label(self.control.labels),
            self.store.mark(),
            self.control.exits.len(),
        );
        let (steps, path) = (self.steps.len(), self.path.clone());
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
        });
        run(self.driver);
        if let Some(value) = self.control.targets.pop().and_then(|target| target.direct) {
            self.path.dead = false;
            return value;
        }
        let (own, outer): (Vec<_>, Vec<_>) = self
            .control
            .exits
            .split_off(exits)
            .into_iter()
            .partition(|exit| exit.0 == label);
        self.control.exits.extend(outer);
        if own.is_empty() {
            return Value::Empty;
        }
        let mut outcomes: Vec<Outcome> = own.into_iter().map(|(_, outcome)| outcome).collect();
        if !self.path.dead {
            outcomes.push(Outcome {
                changes: self.store.changes(mark),
                value: Value::Empty,
            });
        }
        self.store.undo(mark);
        self.path = path;
        let body = self.steps.split_off(steps);
        if !body.is_empty() {
            self.push_folded(Step::Scope(label, body));
        }
        match is_last {
            true => Value::Empty,
            false => self.merge(outcomes, span),
        }
    }

    pub fn jump(&mut self, jump: Jump, value: Value, span: Span) {
        let Some(position) = self.target_for(jump).filter(|_| !self.path.dead) else {
            return;
        };
        let first_cleanup = self.control.targets[position].cleanups;
        self.driver.leave_scopes(first_cleanup, span);
        if self.path.dead {
            return;
        }
        let is_direct = self.is_direct(jump);
        let state = &mut **self;
        let target = &mut state.control.targets[position];
        if is_direct {
            target.direct = Some(value);
        } else {
            let changes = if target.is_last {
                Vec::new()
            } else {
                state.store.changes(target.mark)
            };
            state
                .control
                .exits
                .push((target.label, Outcome { changes, value }));
            state.steps.push(Step::Leave(target.label));
        }
        self.path.dead = true;
    }

    /// Runs `arm` for the way that the condition goes, or for both.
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
        self.fork(2, span, |driver, index| {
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
