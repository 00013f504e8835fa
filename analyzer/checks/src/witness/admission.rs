//! Which sizes pass the host's own checks on the path to a site.
//!
//! A condition that is unrelated to those sizes is assumed to go either way.

use syclcheck_graph::size::{Origin, Size, Test, Variable};
use syclcheck_graph::{Condition, Guard};

use super::{Effort, MAX_LEAVES, Values, add_leaves};

/// An unrolled loop repeats its tests. A repetition is sought among so many of the latest ones.
const MAX_COMPARED: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Admitted {
    No,
    /// A test compares a size with something unknown.
    Perhaps,
    Yes,
}

pub(super) struct Admission<'e> {
    /// The tests that mention one of the leaves, each once.
    tests: Vec<HostTest>,
    effort: &'e Effort,
}

struct HostTest {
    written: Test,
    leaves: Vec<Variable>,
    demand: Demand,
}

/// What a test asks of the values, with its negations resolved.
enum Demand {
    All(Vec<Demand>),
    Any(Vec<Demand>),
    /// Whether the size must be at least zero, or below.
    Sign(Size, bool),
}

/// The plain inequalities that a test is made of.
pub(super) fn inequalities<'t>(test: &'t Test, all: &mut Vec<&'t Size>) {
    for size in &test.at_least_zero {
        match size.unsealed() {
            Some((inner, _)) => inequalities(inner, all),
            None => all.push(size),
        }
    }
}

fn mentions(size: &Size, leaves: &[Variable]) -> bool {
    size.any_leaf(&mut |leaf| leaves.contains(leaf))
}

impl<'e> Admission<'e> {
    /// Also adds to `leaves` the other inputs that a test compares them with.
    pub fn of(guard: &Guard, leaves: &mut Vec<Variable>, effort: &'e Effort) -> Self {
        let test = |condition: &Condition| match condition {
            Condition::Passed(test) => Some(Test::clone(test)),
            Condition::Turn(_, count) => Some(Test::at_least_zero(count.get()? - &Size::from(1))),
            _ => None,
        };
        let tests = match leaves.is_empty() {
            true => Vec::new(),
            false => Vec::from_iter(guard.conditions().filter_map(test)),
        };
        effort.spend(tests.len());
        let (mut all, mut compared) = (Vec::new(), Vec::new());
        tests.iter().for_each(|test| inequalities(test, &mut all));
        for size in all.into_iter().filter(|size| mentions(size, leaves)) {
            add_leaves(size, &mut compared);
        }
        compared.retain(|leaf| leaf.origin() == Origin::Input && !leaves.contains(leaf));
        leaves.extend(compared.into_iter().take(MAX_LEAVES));
        let mut kept: Vec<HostTest> = Vec::new();
        for written in tests {
            if written.at_least_zero.iter().any(|it| mentions(it, leaves))
                && kept
                    .iter()
                    .rev()
                    .take(MAX_COMPARED)
                    .all(|it| it.written != written)
            {
                let mut own = Vec::new();
                (written.at_least_zero.iter()).for_each(|it| add_leaves(it, &mut own));
                kept.push(HostTest {
                    demand: Demand::of(true, &written, leaves),
                    leaves: own,
                    written,
                });
            }
        }
        Admission {
            tests: kept,
            effort,
        }
    }

    pub fn sizes(&self) -> impl Iterator<Item = &Size> {
        self.tests.iter().flat_map(|it| &it.written.at_least_zero)
    }

    pub fn admits(&self, values: &Values) -> Admitted {
        least(self.tests.iter().map(|it| self.judge(it, values)))
    }

    /// Replaces the values that a test rejects with candidates that it accepts.
    pub fn mend(&self, values: &mut Values, candidates: &[i128]) {
        if self.admits(values) != Admitted::No {
            return;
        }
        for variable in values.variables() {
            let refusals = |values: &Values, most: usize| {
                let tests = self.tests.iter().filter(|it| it.leaves.contains(&variable));
                let refusing = tests.filter(|it| self.judge(it, values) == Admitted::No);
                refusing.take(most).count()
            };
            let mut fewest = refusals(values, usize::MAX);
            let mut best = values.get(&variable).unwrap_or_default();
            // Start at the current value, so that different samples stay different.
            let start = candidates.iter().position(|&it| it == best).unwrap_or(0);
            for &candidate in candidates[start..].iter().chain(&candidates[..start]) {
                if fewest == 0 {
                    break;
                }
                values.set(&variable, candidate);
                let count = refusals(values, fewest);
                if count < fewest {
                    (best, fewest) = (candidate, count);
                }
            }
            values.set(&variable, best);
        }
    }

    fn judge(&self, test: &HostTest, values: &Values) -> Admitted {
        self.effort.spend(1);
        test.demand.admits(values)
    }
}

impl Demand {
    /// That the test has the `wanted` result. A part without any of the leaves can go either way.
    fn of(wanted: bool, test: &Test, leaves: &[Variable]) -> Demand {
        let all_hold = wanted != test.negated;
        let parts = test.at_least_zero.iter().map(|size| match size.unsealed() {
            Some((inner, holds)) => Demand::of(holds == all_hold, inner, leaves),
            None if !mentions(size, leaves) => Demand::All(Vec::new()),
            None => Demand::Sign(size.clone(), all_hold),
        });
        match all_hold {
            true => Demand::All(parts.collect()),
            false => Demand::Any(parts.collect()),
        }
    }

    fn admits(&self, values: &Values) -> Admitted {
        match self {
            Demand::All(parts) => least(parts.iter().map(|it| it.admits(values))),
            Demand::Any(parts) => {
                let each = parts.iter().map(|it| it.admits(values));
                each.max().unwrap_or(Admitted::No)
            }
            // A loop that the sizes don't depend on is evaluated at its first iteration.
            Demand::Sign(size, at_least_zero) => {
                match size.evaluate(&mut |it| values.get(it).or(it.iterates().then_some(0))) {
                    Some(value) if (value >= 0) == *at_least_zero => Admitted::Yes,
                    Some(_) => Admitted::No,
                    None => Admitted::Perhaps,
                }
            }
        }
    }
}

/// Stops at the first refusal.
fn least(mut all: impl Iterator<Item = Admitted>) -> Admitted {
    let step = |least: Admitted, next| (next != Admitted::No).then(|| least.min(next));
    all.try_fold(Admitted::Yes, step).unwrap_or(Admitted::No)
}
