//! A quick argument that there is no fault, which spares most searches.

use syclcheck_graph::size::{Size, Test, Variable};

/// Whether the size stays at or below zero where the tests hold. It replaces one counter after
/// another by the bound that a test sets it, innermost first.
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

/// A size that is at least `size` where `limit` is not negative, and lacks one of their counters.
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
