//! Follows every successful path of a run through its branches and loops.

use std::collections::BTreeMap;
use std::rc::Rc;

use syclcheck_graph::size::Size;
use syclcheck_graph::{Event, Label, Loop, Step};

use super::catalogue::{Catalogue, Doubt};
use super::effects::{Buffers, lose_differences};
use super::tally::{Ledger, Mark, Share, Tally};
use crate::order::Limit;

/// Paths that leave the buffers in different states are kept apart, up to so many.
pub(super) const MAX_PATHS: Limit =
    Limit::new(32, "paths that leave the buffers in different states");
/// In steps taken and in figures added.
pub(super) const BUDGET: Limit = Limit::new(2_000_000, "steps");

/// All the ways to a point that leave the buffers in one state.
#[derive(Clone, Default)]
struct Path {
    buffers: Buffers,
    mark: Mark,
}

pub(super) struct Walk<'c, 'g> {
    catalogue: &'c mut Catalogue<'g>,
    /// Whether a loop with a run-time count may run no turn at all.
    skips_loops: bool,
    pub met_run_time_loop: bool,
    ledger: Ledger,
    /// The paths that have jumped: to a label, or to the end of the run.
    jumps: Vec<(Option<Label>, Path)>,
}

pub(super) enum Unfinished {
    NeverSucceeds,
    OutOfBudget,
}

impl<'c, 'g> Walk<'c, 'g> {
    pub fn new(catalogue: &'c mut Catalogue<'g>, skips_loops: bool) -> Self {
        Walk {
            catalogue,
            skips_loops,
            met_run_time_loop: false,
            ledger: Ledger::default(),
            jumps: Vec::new(),
        }
    }

    pub fn run(&mut self, steps: &'g [Step]) -> Result<Tally, Unfinished> {
        let mut ends = self.steps(steps, vec![Path::default()]);
        ends.extend(self.jumps.drain(..).map(|(_, path)| path));
        ends.iter_mut()
            .for_each(|path| path.buffers = Rc::default());
        match self.merged(ends).first() {
            _ if self.is_exhausted() => Err(Unfinished::OutOfBudget),
            Some(end) => Ok(self.ledger.between(Mark::default(), end.mark)),
            None => Err(Unfinished::NeverSucceeds),
        }
    }

    fn is_exhausted(&self) -> bool {
        self.ledger.work > BUDGET.count
    }

    fn steps(&mut self, steps: &'g [Step], mut paths: Vec<Path>) -> Vec<Path> {
        for step in steps {
            if paths.is_empty() || self.is_exhausted() {
                return Vec::new();
            }
            self.ledger.work += 1;
            paths = self.step(step, paths);
        }
        paths
    }

    fn step(&mut self, step: &'g Step, mut paths: Vec<Path>) -> Vec<Path> {
        let mut next = Vec::new();
        match step {
            Step::Event(Event::Failure, _) => {}
            Step::Event(Event::Access(_), _) => return paths,
            Step::Event(event, site) => {
                for path in &mut paths {
                    if let Some(tally) = self.catalogue.event(event, site, &mut path.buffers) {
                        path.mark = self.ledger.push(path.mark, tally);
                    }
                }
                next = paths;
            }
            Step::Branch(branch) => {
                for arm in &branch.arms {
                    next.extend(self.steps(arm, paths.clone()));
                }
            }
            Step::Loop(repeat) => {
                for path in paths {
                    next.extend(self.repeat(repeat, path));
                }
            }
            Step::Scope(label, body) => {
                let earlier = self.jumps.len();
                next = self.steps(body, paths);
                let own = (self.jumps).extract_if(earlier.., |(to, _)| *to == Some(*label));
                next.extend(own.map(|(_, path)| path));
            }
            Step::Leave(label) => {
                (self.jumps).extend(paths.into_iter().map(|it| (Some(*label), it)))
            }
            Step::Stop => self.jumps.extend(paths.into_iter().map(|it| (None, it))),
        }
        self.merged(next)
    }

    fn merged(&mut self, mut paths: Vec<Path>) -> Vec<Path> {
        if paths.len() < 2 {
            return paths;
        }
        let mut distinct: Vec<Path> = Vec::new();
        while let Some(path) = paths.pop().filter(|_| !self.is_exhausted()) {
            self.ledger.work += 1 + distinct.len() * path.buffers.len() / 16;
            match distinct.iter_mut().find(|it| it.buffers == path.buffers) {
                Some(same) => same.mark = self.ledger.merge(same.mark, path.mark),
                None => distinct.push(path),
            }
            if distinct.len() > MAX_PATHS.count {
                let all = std::mem::take(&mut distinct).into_iter();
                distinct.extend(all.reduce(|a, b| self.blurred(a, &b)));
            }
        }
        distinct.reverse();
        distinct
    }

    fn blurred(&mut self, mut path: Path, other: &Path) -> Path {
        lose_differences(&mut path.buffers, &other.buffers);
        let mark = self.ledger.merge(path.mark, other.mark);
        let doubt = self.catalogue.doubt(Doubt::TooManyPaths);
        path.mark = self.ledger.push(mark, doubt);
        path
    }

    /// The first turn is counted apart, since it alone may find the buffers elsewhere.
    fn repeat(&mut self, repeat: &'g Loop, start: Path) -> Vec<Path> {
        let count = repeat.count.clone().unwrap_or_else(Size::unknown_count);
        let is_run_time = count.value().is_none();
        if count.value().is_some_and(|count| count <= 0) {
            return vec![start];
        }
        self.met_run_time_loop |= is_run_time;
        let mut ends = Vec::new();
        for mut path in self.steps(&repeat.body, vec![start.clone()]) {
            let one = Size::from(1);
            let first = self.ledger.between(start.mark, path.mark);
            let mut sum = first.clone().times(&one, repeat.first_symbol);
            let mut states = vec![path.buffers.clone()];
            if count != one {
                path.mark = self.ledger.push(start.mark, sum.clone());
                let (later, reached) = self.later_turns(repeat, &path);
                let is_even = first.has_same_traffic(&later) && path.buffers == start.buffers;
                if is_run_time && !is_even {
                    sum.add(&self.catalogue.doubt(Doubt::Turns(repeat.site.span)));
                }
                sum.add(&later.times(&(&count - &one), repeat.first_symbol));
                states.retain(|state| is_run_time && !reached.contains(state));
                states.extend(reached);
            }
            let mark = self.ledger.push(start.mark, sum);
            ends.extend(states.into_iter().map(|buffers| Path { buffers, mark }));
        }
        ends.extend((is_run_time && self.skips_loops).then_some(start));
        ends
    }

    /// What any turn after the first copies, and the states that such turns end in.
    fn later_turns(&mut self, repeat: &'g Loop, second: &Path) -> (Tally, Vec<Buffers>) {
        let earlier_jumps = self.jumps.len();
        let (mut turn, mut reached) = (None::<Tally>, Vec::<Buffers>::new());
        let mut open = vec![second.buffers.clone()];
        while let Some(buffers) = open.pop() {
            let mark = second.mark;
            for end in self.steps(&repeat.body, vec![Path { buffers, mark }]) {
                let mut tally = self.ledger.between(mark, end.mark);
                if reached.len() >= MAX_PATHS.count {
                    tally.add(&self.catalogue.doubt(Doubt::TooManyPaths));
                } else if !reached.contains(&end.buffers) {
                    open.extend((end.buffers != second.buffers).then(|| end.buffers.clone()));
                    reached.push(end.buffers);
                }
                turn = Some(match turn {
                    Some(others) => others.either(tally),
                    None => tally,
                });
            }
        }
        let mut turn = turn.unwrap_or_default();
        self.waste_repeats(&mut turn.copies);
        // A jump out of the loop may come after any number of whole turns.
        let passed = (turn.clone()).times(&Size::unknown_count(), repeat.first_symbol);
        for (_, jumped) in &mut self.jumps[earlier_jumps..] {
            self.ledger.work += passed.copies.len();
            jumped.mark = self.ledger.push(jumped.mark, passed.clone());
        }
        (turn, reached)
    }

    /// A copy that is needed once is wasted in the later turns of its innermost loop.
    fn waste_repeats(&self, copies: &mut BTreeMap<usize, Share>) {
        for (&id, share) in copies {
            if self.catalogue.copies[id].is_needed_once && share.wasted.is_zero() {
                share.wasted = share.bytes.clone();
            }
        }
    }
}
