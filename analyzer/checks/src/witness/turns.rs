//! Searches for the work-item and loop iterations at which a size is greatest.
//!
//! The search starts from the first and from the last, moves to where the guards hold, and then
//! raises the size one counter at a time. Every condition on the path must be known to hold.

use syclcheck_graph::Condition;
use syclcheck_graph::size::{Size, Test, Variable};

use super::admission::inequalities;
use super::{Claim, Effort, Values, add_leaves};

/// A site behind more conditions than this is not searched.
const MAX_TESTS: usize = 96;
const MAX_PEAKS: usize = 4;

pub(super) struct Turns<'a> {
    /// Outermost first, each with its last value.
    counters: Vec<(Variable, Size)>,
    /// In the order in which control meets them. The counters' upper bounds are among them.
    pub tests: Vec<Test>,
    /// The counters that are known to take no value but zero.
    single: Vec<Variable>,
    /// Further values for each counter, at which a remainder may be greatest.
    peaks: Vec<i128>,
    effort: &'a Effort,
}

impl<'a> Turns<'a> {
    /// None where a condition is not understood.
    pub fn of(claim: &Claim, effort: &'a Effort) -> Option<Self> {
        let body = claim.body.into_iter().flat_map(|it| it.conditions());
        let mut conditions = Vec::from_iter(body.take(MAX_TESTS + 1));
        // The host's conditions count from the outermost loop that anything here depends on.
        let mut kept = conditions.len();
        for condition in claim.host.conditions().take(MAX_TESTS) {
            if let Condition::Turn(counter, _) = condition {
                let sizes = conditions[..kept].iter().flat_map(|it| sizes_of(it));
                if (claim.sizes().chain(sizes)).any(|it| it.any_leaf(&mut |leaf| leaf == counter)) {
                    kept = conditions.len() + 1;
                }
            }
            conditions.push(condition);
        }
        let mut turns = Turns {
            counters: Vec::new(),
            tests: Vec::new(),
            single: Vec::new(),
            peaks: peaks(&claim.excess),
            effort,
        };
        for condition in conditions[..kept].iter().rev() {
            turns.add(condition)?;
        }
        let is_open = |size: &Size| {
            size.any_leaf(&mut |leaf| !turns.is_fixed(leaf) && turns.position(leaf).is_none())
        };
        let is_hopeless = |test: &Test| matches!(&test.at_least_zero[..], [only] if only.unsealed().is_none() && is_open(only));
        let gives_up = claim.sizes().any(is_open) || turns.tests.iter().any(is_hopeless);
        (!gives_up && turns.tests.len() <= MAX_TESTS).then_some(turns)
    }

    fn add(&mut self, condition: &Condition) -> Option<()> {
        match condition {
            Condition::Passed(test) => match test.inequalities() {
                Some(all) => self.tests.extend(all.into_iter().map(Test::at_least_zero)),
                None => self.tests.push(Test::clone(test)),
            },
            Condition::Turn(counter, count) => {
                let last = (count.get()).map_or_else(Size::default, |it| it - &Size::from(1));
                if count.get().is_some() && last.is_zero() {
                    self.single.push(counter.clone());
                }
                let left = &last - &Size::from(counter.clone());
                self.tests.push(Test::at_least_zero(left));
                self.counters.push((counter.clone(), last));
            }
            Condition::Hidden(_) => {}
            Condition::Unknown => return None,
        }
        Some(())
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    pub fn sizes(&self) -> impl Iterator<Item = &Size> {
        self.tests.iter().flat_map(|test| &test.at_least_zero)
    }

    /// Whether the leaf is equal for all work-items and iterations. A variable created after the
    /// first counter is loaded or computed in each.
    pub fn is_fixed(&self, leaf: &Variable) -> bool {
        !leaf.iterates() && (self.counters.first()).is_none_or(|(first, _)| leaf < first)
    }

    /// The leaves that only decide how many work-items or iterations there are, and that the excess
    /// doesn't depend on: `n` in `if (global < n) tile[local] = 0`. The code is meant to run, so a
    /// search may choose them, whatever their origin.
    pub fn bystanders(&self, excess: &Size, leaves: &[Variable]) -> Vec<Variable> {
        let leaves_of = |sizes: &[Size]| {
            let mut all = Vec::new();
            sizes.iter().for_each(|size| add_leaves(size, &mut all));
            all
        };
        let tests = Vec::from_iter(self.tests.iter().map(|it| leaves_of(&it.at_least_zero)));
        let mut involved = leaves_of(std::slice::from_ref(excess));
        // A counter passes the dependence on to the outer counters that bound it.
        for (counter, last) in self.counters.iter().rev() {
            if involved.contains(counter) {
                add_leaves(last, &mut involved);
                let ties = tests.iter().filter(|it| it.contains(counter));
                let ties = ties.filter(|it| it.iter().all(|leaf| self.position(leaf).is_some()));
                involved.extend(ties.flatten().cloned());
            }
        }
        let is_other_counter = |leaf: &Variable| {
            self.position(leaf).is_some() && !involved.contains(leaf) && !self.single.contains(leaf)
        };
        let stands_by = |leaf: &&Variable| {
            let mut own = tests.iter().filter(|it| it.contains(leaf)).peekable();
            !excess.any_leaf(&mut |it| it == *leaf)
                && own.peek().is_some()
                && own.all(|test| test.iter().any(is_other_counter))
        };
        leaves.iter().filter(stands_by).cloned().collect()
    }

    fn position(&self, leaf: &Variable) -> Option<usize> {
        self.counters
            .iter()
            .position(|(counter, _)| counter == leaf)
    }

    /// Extends `fixed` with counter values at which the excess is positive.
    pub fn find(&self, excess: &Size, fixed: Values) -> Option<Values> {
        [false, true].into_iter().find_map(|from_last| {
            let mut values = fixed.clone();
            for (counter, last) in &self.counters {
                let start = if from_last { values.of(last) } else { None };
                values.set(counter, start.unwrap_or(0).max(0));
            }
            self.satisfy(&mut values)?;
            self.raise(excess, &mut values);
            self.try_peaks(excess, &mut values);
            (values.of(excess)? > 0).then_some(values)
        })
    }

    fn first_failure(&self, values: &Values) -> Option<usize> {
        self.effort.spend(self.tests.len());
        self.tests.iter().position(|test| !values.pass(test))
    }

    /// Adjusts the counters until all tests hold. Each step passes one more test than the one
    /// before.
    fn satisfy(&self, values: &mut Values) -> Option<()> {
        while let Some(failed) = self.first_failure(values) {
            let mut sizes = Vec::new();
            inequalities(&self.tests[failed], &mut sizes);
            self.counters.iter().rev().find(|(counter, last)| {
                let Some(old) = values.get(counter) else {
                    return false;
                };
                if !sizes
                    .iter()
                    .any(|it| it.any_leaf(&mut |leaf| leaf == counter))
                {
                    return false;
                }
                let last = values.of(last).unwrap_or(0);
                let roots = Vec::from_iter(sizes.iter().filter_map(|it| root(it, counter, values)));
                let near = roots.into_iter().flat_map(|it| [it, it + 1, it - 1]);
                let mut candidates = near.chain([0, 1, last, last / 2]);
                let mends = candidates.any(|candidate| {
                    values.set(counter, candidate);
                    (0..=last).contains(&candidate)
                        && self.first_failure(values).is_none_or(|it| it > failed)
                });
                if !mends {
                    values.set(counter, old);
                }
                mends
            })?;
        }
        Some(())
    }

    fn try_peaks(&self, excess: &Size, values: &mut Values) {
        for (counter, _) in self.counters.iter().rev() {
            for &peak in &self.peaks {
                let (before, old) = (values.of(excess), values.get(counter).unwrap_or(0));
                values.set(counter, peak);
                if values.of(excess) <= before || self.first_failure(values).is_some() {
                    values.set(counter, old);
                }
            }
        }
        self.effort.spend(self.counters.len() * self.peaks.len());
    }

    /// Maximizes the excess. The counter with the longest stride goes first, like the highest digit
    /// of a number.
    fn raise(&self, excess: &Size, values: &mut Values) {
        let mut moves = Vec::new();
        for entry @ (counter, last) in &self.counters {
            let (Some(old), Some(last @ 1..)) = (values.get(counter), values.of(last)) else {
                continue;
            };
            let mut at = |turn| {
                values.set(counter, turn);
                values.of(excess)
            };
            // A value that doubles has overflowed by the last iteration.
            let stride = [last, 1].into_iter().find_map(|end| {
                let gain = at(end)? - at(0)?;
                (gain != 0).then(|| gain as f64 / end as f64)
            });
            values.set(counter, old);
            moves.extend(stride.map(|stride| (stride, entry)));
        }
        self.effort.spend(2 * self.counters.len());
        moves.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        for (stride, (counter, last)) in moves {
            let goal = if stride > 0.0 {
                values.of(last)
            } else {
                Some(0)
            };
            let (Some(old), Some(goal)) = (values.get(counter), goal) else {
                continue;
            };
            let before = values.of(excess);
            let (mut good, mut bad, mut next) = (old, goal, goal);
            while next != good {
                values.set(counter, next);
                match self.first_failure(values) {
                    None if values.of(excess).is_some() => good = next,
                    _ => bad = next,
                }
                next = good + (bad - good) / 2;
            }
            values.set(counter, good);
            if values.of(excess) < before {
                values.set(counter, old);
            }
        }
    }
}

fn peaks(excess: &Size) -> Vec<i128> {
    let mut peaks = Vec::new();
    if excess.is_periodic() {
        excess.each_constant(&mut |number| peaks.extend((number > 1).then_some(number - 1)));
    }
    peaks.sort_unstable();
    peaks.dedup();
    peaks.truncate(MAX_PEAKS);
    peaks
}

fn sizes_of(condition: &Condition) -> &[Size] {
    match condition {
        Condition::Passed(test) => &test.at_least_zero,
        Condition::Turn(_, count) => count.get().map_or(&[], std::slice::from_ref),
        _ => &[],
    }
}

/// The counter's value at which the size would be zero, if it were linear in the counter.
fn root(size: &Size, counter: &Variable, values: &Values) -> Option<i128> {
    let at = values.get(counter)?;
    let next = size.evaluate(&mut |it| {
        values
            .get(it)
            .map(|value| value + i128::from(it == counter))
    })?;
    let here = values.of(size)?;
    Some(at - here.checked_div(next - here)?)
}
