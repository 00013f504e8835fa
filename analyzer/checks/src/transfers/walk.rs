//! Follows every successful path of a run through its branches and loops.

use std::collections::BTreeMap;

use syclcheck_front::source::Span;
use syclcheck_graph::size::{Size, Variable};
use syclcheck_graph::{Event, Label, Loop, Note, Site, Step};

use super::catalogue::{Catalogue, Doubt};
use super::tally::{Ledger, Mark, Share, Tally};
use super::turns::depends_on;
use crate::order::Limit;

/// The most paths that are tracked separately because they leave the buffers in different states.
pub(super) const MAX_PATHS: Limit =
    Limit::new(32, "paths that leave the buffers in different states");
/// Counts the steps taken and the figures added.
pub(super) const BUDGET: Limit = Limit::new(2_000_000, "steps");

/// Where the data is on one path, which decides what the next event copies.
pub(super) trait Placement: Clone + Default + PartialEq {
    /// Whether the host's reads and writes can move the data.
    const HEEDS_ACCESSES: bool;

    fn follow<'g>(
        &mut self,
        catalogue: &mut Catalogue<'g>,
        event: &'g Event,
        site: &'g Site,
    ) -> Tally;

    /// Widens this placement to cover `other` too. The path has a doubt from here on.
    fn blur(&mut self, other: &Self);

    /// How many buffers or allocations are tracked.
    fn size(&self) -> usize;
}

/// All the paths to a point that leave the data in the same placement.
#[derive(Clone, Default)]
struct Path<P> {
    placement: P,
    mark: Mark,
    /// The value from the last `Note::Returns`. The next command clears it, so that paths can be
    /// joined.
    result: Option<(Variable, i128)>,
}

impl<P> Path<P> {
    fn at(placement: P, mark: Mark) -> Self {
        Path {
            placement,
            mark,
            result: None,
        }
    }

    fn value(&self, variable: &Variable) -> Option<i128> {
        let (result, value) = self.result.as_ref()?;
        (result == variable).then_some(*value)
    }
}

pub(super) struct Walk<'c, 'g, P> {
    catalogue: &'c mut Catalogue<'g>,
    /// Whether a loop with a run-time count may have no iterations.
    skips_loops: bool,
    pub met_run_time_loop: bool,
    has_counted_turns: bool,
    last_failure: Option<Span>,
    ledger: Ledger,
    /// The paths that have jumped: to a label, or to the end of the run.
    jumps: Vec<(Option<Label>, Path<P>)>,
}

pub(super) enum Unfinished {
    NeverSucceeds(Option<Span>),
    OutOfBudget,
}

impl<'c, 'g, P: Placement> Walk<'c, 'g, P> {
    pub fn new(catalogue: &'c mut Catalogue<'g>, skips_loops: bool) -> Self {
        Walk {
            catalogue,
            skips_loops,
            met_run_time_loop: false,
            has_counted_turns: false,
            last_failure: None,
            ledger: Ledger::default(),
            jumps: Vec::new(),
        }
    }

    pub fn run(&mut self, steps: &'g [Step]) -> Result<Tally, Unfinished> {
        let mut ends = self.steps(steps, vec![Path::default()]);
        ends.extend(self.jumps.drain(..).map(|(_, path)| path));
        ends.iter_mut()
            .for_each(|path| *path = Path::at(P::default(), path.mark));
        match self.merged(ends).first() {
            // Fall back to one symbolic iteration for each loop, which at least gives bounds.
            _ if self.is_exhausted() && self.has_counted_turns => {
                (self.ledger, self.has_counted_turns) = (Ledger::default(), false);
                self.catalogue.counts_each_turn = false;
                self.run(steps)
            }
            _ if self.is_exhausted() => Err(Unfinished::OutOfBudget),
            Some(end) => Ok(self.ledger.between(Mark::default(), end.mark)),
            None => Err(Unfinished::NeverSucceeds(self.last_failure)),
        }
    }

    fn is_exhausted(&self) -> bool {
        self.ledger.work > BUDGET.count
    }

    fn steps(&mut self, steps: &'g [Step], mut paths: Vec<Path<P>>) -> Vec<Path<P>> {
        for step in steps {
            if paths.is_empty() || self.is_exhausted() {
                return Vec::new();
            }
            self.ledger.work += 1;
            paths = self.step(step, paths);
        }
        paths
    }

    fn step(&mut self, step: &'g Step, mut paths: Vec<Path<P>>) -> Vec<Path<P>> {
        let mut next = Vec::new();
        match step {
            Step::Event(Event::Failure, site) => self.last_failure = Some(site.span),
            Step::Event(Event::Access(_), _) if !P::HEEDS_ACCESSES => return paths,
            Step::Event(Event::Note(note), _) if let Note::Returns(result, size) = &**note => {
                for path in &mut paths {
                    let value = size.evaluate(&mut |it| path.value(it));
                    path.result = value.map(|value| (result.clone(), value));
                }
                next = paths;
            }
            Step::Event(event, site) => {
                self.catalogue.event = event;
                for path in &mut paths {
                    path.result.take_if(|_| matches!(event, Event::Submit(_)));
                    let tally = path.placement.follow(self.catalogue, event, site);
                    if !tally.is_empty() {
                        path.mark = self.ledger.push(path.mark, tally);
                    }
                }
                next = paths;
            }
            Step::Branch(branch) => {
                let condition = branch.condition.as_ref();
                let for_all = condition.and_then(|it| self.catalogue.turns.decide(it));
                let holds = |path: &Path<P>| {
                    path.result.as_ref()?;
                    condition?.evaluate(&mut |it| path.value(it))
                };
                for (position, arm) in branch.arms.iter().enumerate() {
                    let enters = |path: &&Path<P>| {
                        (for_all.or_else(|| holds(path))).is_none_or(|it| it == (position == 0))
                    };
                    next.extend(self.steps(arm, paths.iter().filter(enters).cloned().collect()));
                }
            }
            Step::Loop(repeat) if let Some(count) = self.turns_to_count(repeat) => {
                next = self.each_turn(repeat, count, paths);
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

    fn merged(&mut self, mut paths: Vec<Path<P>>) -> Vec<Path<P>> {
        if paths.len() < 2 {
            return paths;
        }
        let mut distinct: Vec<Path<P>> = Vec::new();
        while let Some(path) = paths.pop().filter(|_| !self.is_exhausted()) {
            self.ledger.work += 1 + distinct.len() * path.placement.size() / 16;
            match distinct
                .iter_mut()
                .find(|it| it.placement == path.placement && it.result == path.result)
            {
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

    fn blurred(&mut self, mut path: Path<P>, other: &Path<P>) -> Path<P> {
        path.placement.blur(&other.placement);
        let mark = self.ledger.merge(path.mark, other.mark);
        let doubt = self.catalogue.doubt(Doubt::TooManyPaths);
        Path::at(path.placement, self.ledger.push(mark, doubt))
    }

    fn count_of(&self, repeat: &Loop) -> Size {
        let count = repeat.count.as_ref();
        count.map_or_else(Size::unknown_count, |it| self.catalogue.turns.size(it))
    }

    /// The number of iterations, if they must be counted one by one and can be.
    fn turns_to_count(&self, repeat: &Loop) -> Option<i128> {
        self.count_of(repeat).value().filter(|&count| {
            self.catalogue.counts_each_turn
                && count < BUDGET.count as i128
                && depends_on(self.catalogue.graph, &repeat.body, &repeat.counter)
        })
    }

    fn each_turn(
        &mut self,
        repeat: &'g Loop,
        count: i128,
        mut paths: Vec<Path<P>>,
    ) -> Vec<Path<P>> {
        self.has_counted_turns = true;
        for turn in 0..count {
            if paths.is_empty() {
                break;
            }
            self.catalogue.turns.0.push((repeat, turn));
            paths = self.steps(&repeat.body, paths);
            self.catalogue.turns.0.pop();
        }
        paths
    }

    /// The first iteration is counted separately, since only it may find the buffers elsewhere.
    fn repeat(&mut self, repeat: &'g Loop, start: Path<P>) -> Vec<Path<P>> {
        let count = self.count_of(repeat);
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
            let mut states = vec![path.placement.clone()];
            if count != one {
                path.mark = self.ledger.push(start.mark, sum.clone());
                let (later, reached) = self.later_turns(repeat, &path);
                let is_even = first.has_same_traffic(&later) && path.placement == start.placement;
                if is_run_time && !is_even {
                    sum.add(&self.catalogue.doubt(Doubt::Turns(repeat.site.span)));
                }
                sum.add(&later.times(&(&count - &one), repeat.first_symbol));
                states.retain(|state| is_run_time && !reached.contains(state));
                states.extend(reached);
            }
            let mark = self.ledger.push(start.mark, sum);
            ends.extend(
                states
                    .into_iter()
                    .map(|placement| Path::at(placement, mark)),
            );
        }
        ends.extend((is_run_time && self.skips_loops).then_some(start));
        ends
    }

    /// What any iteration after the first copies, and the states that such iterations end in.
    fn later_turns(&mut self, repeat: &'g Loop, second: &Path<P>) -> (Tally, Vec<P>) {
        let earlier_jumps = self.jumps.len();
        let (mut turn, mut reached) = (None::<Tally>, Vec::<P>::new());
        let mut open = vec![second.placement.clone()];
        while let Some(placement) = open.pop() {
            let mark = second.mark;
            for end in self.steps(&repeat.body, vec![Path::at(placement, mark)]) {
                let mut tally = self.ledger.between(mark, end.mark);
                if reached.len() >= MAX_PATHS.count {
                    tally.add(&self.catalogue.doubt(Doubt::TooManyPaths));
                } else if !reached.contains(&end.placement) {
                    open.extend((end.placement != second.placement).then(|| end.placement.clone()));
                    reached.push(end.placement);
                }
                turn = Some(match turn {
                    Some(others) => others.either(tally),
                    None => tally,
                });
            }
        }
        let mut turn = turn.unwrap_or_default();
        self.waste_repeats(&mut turn.copies);
        // A jump out of the loop may come after any number of whole iterations.
        let passed = (turn.clone()).times(&Size::unknown_count(), repeat.first_symbol);
        for (_, jumped) in &mut self.jumps[earlier_jumps..] {
            self.ledger.work += passed.copies.len();
            jumped.mark = self.ledger.push(jumped.mark, passed.clone());
        }
        (turn, reached)
    }

    /// A copy that is needed once is wasted in the later iterations of its innermost loop.
    fn waste_repeats(&self, copies: &mut BTreeMap<usize, Share>) {
        for (&id, share) in copies {
            if self.catalogue.copies[id].is_needed_once && share.wasted.is_zero() {
                share.wasted = share.bytes.clone();
            }
        }
    }
}
