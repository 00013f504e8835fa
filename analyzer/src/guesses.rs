//! Keeps findings from depending on an `#if` branch that the preprocessor guessed.

use rustc_hash::FxHashSet;
use syclcheck_checks::rules::{self, Level};
use syclcheck_front::preprocess::{Doubt, Guess};
use syclcheck_graph::Skipped;

use crate::{Diagnostic, Report};

pub(crate) fn note(guess: &Guess) -> Skipped {
    let name = guess.name;
    let reason =
        format!("`{name}` counts as undefined, but a header that was not read may define it");
    Skipped::new(guess.span, reason)
}

/// Drops the findings that the unit does not also get with its guessed conditionals left undecided.
pub(crate) fn hold_back(report: &mut Report, unguessed: &Report, doubt: Doubt) {
    // Each pass numbers its own expansions, so compare without them.
    let place = |it: &Diagnostic| (it.rule, it.span.file, it.span.start, it.span.end);
    let proved: FxHashSet<_> = unguessed.diagnostics.iter().map(place).collect();
    let cause = match doubt {
        Doubt::Headers => "an `#if` that a header which was not read may decide",
        Doubt::HeadersAndFlags => "the flags whose lack leads to an `#error`",
    };
    for found in (report.diagnostics).extract_if(.., |it| !proved.contains(&place(it))) {
        report.vetoes.push((found.rule, found.span));
        if rules::find(found.rule).is_some_and(|rule| rule.level != Level::Off) {
            let reason = format!(
                "`{}` is not checked here, as it depends on {cause}",
                found.rule
            );
            report.skipped.push(Skipped::new(found.span, reason));
        }
    }
}
