//! A quick proof that there is no bug, which avoids most searches.

use syclcheck_graph::size::{Size, Test, Variable};

/// Whether the size is at most zero whenever the tests hold. Replaces each counter, innermost
/// first, by the bound that a test gives it.
pub(super) fn is_never_positive(size: &Size, tests: &[Test]) -> bool {
    let (zero, mut bound) = (Size::default(), size.clone());
    let plain = tests.iter().rev().filter(|test| !test.negated);
    for limit in plain.flat_map(|test| &test.at_least_zero) {
        if let Some(larger) = eliminated(&bound, limit) {
            bound = larger;
            if bound.at_most(&zero) {
                return true;
            }
        }
    }
    false
}

/// An upper bound on `size`, given `limit >= 0`, with one of their shared counters eliminated.
fn eliminated(size: &Size, limit: &Size) -> Option<Size> {
    let mut shared: Vec<Variable> = Vec::new();
    limit.any_variable(&mut |variable| {
        if (variable.iterates() || variable.formula().is_some()) && size.mentions(variable) {
            shared.push(variable.clone());
        }
        false
    });
    shared.sort_unstable();
    shared.iter().rev().find_map(|counter| {
        let (own, _) = size.linear_in(counter)?;
        let times = (-&own).exact_quotient(&limit.linear_in(counter)?.0)?;
        (Size::default().at_most(&times)).then(|| size + &(&times * limit))
    })
}
