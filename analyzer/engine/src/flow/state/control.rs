//! How paths part and meet again: branches, jumps, and trials that leave no trace.

use syclcheck_front::source::Span;
use syclcheck_graph::{Branch, Event, Label, Step};

use super::Path;
use super::fold::{flatten, is_foldable, weaken};
use super::store::{Changes, Mark};
use crate::flow::value::{CellId, Value};
use crate::flow::{Evaluator, Mode};

#[derive(Default)]
pub struct Control {
    targets: Vec<Target>,
    /// Jumps whose target hasn't ended yet.
    exits: Vec<(Label, Outcome)>,
    /// How many branches, loops and trials are open.
    forks: u32,
    labels: u32,
    /// How many `if constexpr` with an unknown condition are open. Their code may not be compiled.
    pub doubt: u32,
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

impl Evaluator<'_> {
    /// Starts a piece of evaluation that `end_trial` undoes.
    pub(in crate::flow) fn begin_trial(&mut self) -> Checkpoint {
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
    pub(in crate::flow) fn end_trial(&mut self, start: &Checkpoint) -> Vec<Step> {
        self.control.forks -= 1;
        self.store.undo(start.mark);
        self.cleanups.truncate(start.cleanups);
        self.path = start.path.clone();
        self.steps.split_off(start.steps)
    }

    pub(in crate::flow) fn discard_jumps(&mut self, start: &Checkpoint) {
        self.control.exits.truncate(start.exits);
    }

    pub(in crate::flow) fn jumped_since(&self, start: &Checkpoint) -> bool {
        self.control.exits.len() > start.exits
    }

    /// Runs something for its result alone.
    pub fn sandbox<T>(&mut self, mode: Mode, run: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.begin_trial();
        let outer = std::mem::replace(&mut self.mode, mode);
        self.path.dead = false;
        let result = run(self);
        self.mode = outer;
        self.end_trial(&start);
        self.discard_jumps(&start);
        result
    }

    /// Runs each arm from the current state, and joins them. An arm gives its value, and whether its
    /// condition is said exactly by the iteration ranges.
    pub(in crate::flow) fn fork(
        &mut self,
        count: usize,
        span: Span,
        mut run: impl FnMut(&mut Self, usize) -> (Value, bool),
    ) -> Value {
        let (mut arms, mut outcomes) = (Vec::with_capacity(count), Vec::new());
        for index in 0..count {
            let start = self.begin_trial();
            let (value, exact) = run(self, index);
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

    fn push_folded(&mut self, step: Step) {
        let steps = vec![step];
        let foldable = is_foldable(&steps, &mut Vec::new());
        self.steps
            .extend(if foldable { flatten(steps) } else { steps });
    }

    /// Runs a piece of code that `jump` ends early. Gives the value that it was left with.
    pub(in crate::flow) fn with_target(
        &mut self,
        jump: Jump,
        span: Span,
        run: impl FnOnce(&mut Self),
    ) -> Value {
        let (label, mark, exits) = (
            Label(self.control.labels),
            self.store.mark(),
            self.control.exits.len(),
        );
        let (steps, path) = (self.steps.len(), self.path.clone());
        self.control.labels += 1;
        let is_last = self.control.targets.is_empty() && self.mode == Mode::Live;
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
        run(self);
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

    fn target_for(&self, jump: Jump) -> Option<usize> {
        let position = self
            .control
            .targets
            .iter()
            .rposition(|target| target.jump == jump || target.jump == Jump::Return)?;
        (self.control.targets[position].jump == jump).then_some(position)
    }

    /// Whether a jump from here is the only way to its target's end.
    pub(in crate::flow) fn is_direct(&self, jump: Jump) -> bool {
        let target = self
            .target_for(jump)
            .map(|position| &self.control.targets[position]);
        target.is_some_and(|target| {
            target.forks == self.control.forks && target.exits == self.control.exits.len()
        })
    }

    pub(in crate::flow) fn jump(&mut self, jump: Jump, value: Value, span: Span) {
        let Some(position) = self.target_for(jump).filter(|_| !self.path.dead) else {
            return;
        };
        self.destroy_down_to(self.control.targets[position].cleanups, span);
        if self.path.dead {
            return;
        }
        if let Some(value) = self.frame.given_away.take() {
            self.escape(&value, span);
        }
        let is_direct = self.is_direct(jump);
        let target = &mut self.control.targets[position];
        if is_direct {
            target.direct = Some(value);
        } else {
            let changes = if target.is_last {
                Vec::new()
            } else {
                self.store.changes(target.mark)
            };
            self.control
                .exits
                .push((target.label, Outcome { changes, value }));
            self.steps.push(Step::Leave(target.label));
        }
        self.path.dead = true;
    }

    /// The program ends here.
    pub(in crate::flow) fn stop(&mut self, failed: bool, span: Span) {
        if failed {
            self.emit(Event::Failure, span);
        }
        if !self.path.dead {
            self.steps.push(Step::Stop);
        }
        self.path.dead = true;
    }
}
