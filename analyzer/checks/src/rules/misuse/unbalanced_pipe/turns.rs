//! Counts the iterations of a single task's loops that pass the tests on their counters.

use syclcheck_graph::{Condition, Guard};

use crate::witness::Values;

/// The most conditions that are evaluated for one read or write.
const MAX_STEPS: u32 = 20_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub least: u64,
    pub most: u64,
}

/// How often control reaches the guarded code. None unless its loops have constant counts, and some
/// test depends only on their counters.
pub(super) fn count(guard: &Guard) -> Option<Count> {
    let tests_counters = |condition: &Condition| {
        matches!(condition, Condition::Passed(test)
            if test.at_least_zero.iter().any(|it| !it.any_leaf(&mut |leaf| !leaf.iterates())))
    };
    let mut conditions = Vec::from_iter(guard.conditions());
    conditions.reverse();
    let mut steps = MAX_STEPS;
    (conditions.iter().any(|it| tests_counters(it)))
        .then(|| enumerate(&conditions, &mut Values::default(), &mut steps))?
}

/// The outermost condition comes first.
fn enumerate(mut conditions: &[&Condition], values: &mut Values, steps: &mut u32) -> Option<Count> {
    let mut is_sure = true;
    let count = loop {
        *steps = steps.checked_sub(1)?;
        let Some((first, rest)) = conditions.split_first() else {
            break Count { least: 1, most: 1 };
        };
        conditions = rest;
        match first {
            Condition::Passed(test) => match test.evaluate(&mut |it| values.get(it)) {
                Some(true) => {}
                Some(false) => break Count::default(),
                None => is_sure = false,
            },
            Condition::Unknown => is_sure = false,
            Condition::Hidden(_) => {}
            Condition::Turn(counter, turns) => {
                let mut sum = Count::default();
                for turn in 0..values.of(turns.get()?)? {
                    values.set(counter, turn);
                    let own = enumerate(rest, values, steps)?;
                    sum.least += own.least;
                    sum.most += own.most;
                }
                break sum;
            }
        }
    };
    let least = if is_sure { count.least } else { 0 };
    Some(Count { least, ..count })
}
