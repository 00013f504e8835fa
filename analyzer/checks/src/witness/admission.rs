//! Which sizes pass the host's own checks on the path to a site.
//!
//! A condition that is unrelated to those sizes is assumed to go either way.

use syclcheck_graph::size::{Origin, Size, Test, Variable};
use syclcheck_graph::{Condition, Guard};

use super::{Effort, MAX_LEAVES, Values, add_leaves};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Admitted {
    No,
    /// A test compares a size with something unknown.
    Perhaps,
    Yes,
}

pub(super) struct Admission {
    /// The tests that mention one of the leaves.
    tests: Vec<Test>,
    leaves: Vec<Variable>,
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

impl Admission {
    /// Also adds to `leaves` the other inputs that a test compares them with.
    pub fn of(guard: &Guard, leaves: &mut Vec<Variable>, effort: &Effort) -> Admission {
        let test = |condition: &Condition| match condition {
            Condition::Passed(test) => Some(Test::clone(test)),
            Condition::Turn(_, count) => Some(Test::at_least_zero(count.get()? - &Size::from(1))),
            _ => None,
        };
        let mut tests = match leaves.is_empty() {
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
        tests.retain(|test| test.at_least_zero.iter().any(|size| mentions(size, leaves)));
        let leaves = leaves.clone();
        Admission { tests, leaves }
    }

    pub fn sizes(&self) -> impl Iterator<Item = &Size> {
        self.tests.iter().flat_map(|test| &test.at_least_zero)
    }

    pub fn admits(&self, values: &Values) -> Admitted {
        let each = self
            .tests
            .iter()
            .map(|test| self.may_be(true, test, values));
        each.min().unwrap_or(Admitted::Yes)
    }

    /// Replaces the values that a test rejects with candidates that it accepts.
    pub fn mend(&self, values: &mut Values, candidates: &[i128]) {
        let refusals = |values: &Values| {
            let tests = self.tests.iter();
            tests
                .filter(|it| self.may_be(true, it, values) == Admitted::No)
                .count()
        };
        let mut fewest = refusals(values);
        for variable in values.variables() {
            let mut best = values.get(&variable).unwrap_or_default();
            // Start at the current value, so that different samples stay different.
            let start = candidates.iter().position(|&it| it == best).unwrap_or(0);
            for &candidate in candidates[start..].iter().chain(&candidates[..start]) {
                if fewest == 0 {
                    break;
                }
                values.set(&variable, candidate);
                let count = refusals(values);
                if count < fewest {
                    (best, fewest) = (candidate, count);
                }
            }
            values.set(&variable, best);
        }
    }

    fn may_be(&self, wanted: bool, test: &Test, values: &Values) -> Admitted {
        let all_hold = wanted != test.negated;
        let each = test.at_least_zero.iter().map(|size| match size.unsealed() {
            Some((inner, holds)) => self.may_be(holds == all_hold, inner, values),
            None if !mentions(size, &self.leaves) => Admitted::Yes,
            // A loop that the sizes don't depend on is evaluated at its first iteration.
            None => match size.evaluate(&mut |it| values.get(it).or(it.iterates().then_some(0))) {
                Some(value) if (value >= 0) == all_hold => Admitted::Yes,
                Some(_) => Admitted::No,
                None => Admitted::Perhaps,
            },
        });
        match all_hold {
            true => each.min().unwrap_or(Admitted::Yes),
            false => each.max().unwrap_or(Admitted::No),
        }
    }
}
