//! A quick first answer to an edit in a file that is slow to check.
//!
//! Only the edited function is analysed, and the other diagnostics move with the text. A whole check
//! follows, and has the last word.

use std::ops;
use std::sync::Arc;

use lsp_types::{Diagnostic, Range, Url};
use syclcheck_analyzer::rules::Group;

use crate::change::Change;
use crate::check::{Checked, Purpose, Subject, offsets};
use crate::features::diagnostics;
use crate::text::Text;

/// A check that takes fewer steps answers within about a tenth of a second anyway.
const SLOW_STEPS: u64 = 200_000;

/// The diagnostics that the client was given last.
pub struct Shown {
    pub text: Arc<Text>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn is_worthwhile(last: &Checked) -> bool {
    last.reports().map(|it| it.steps).sum::<u64>() > SLOW_STEPS && !last.is_half_typed
}

/// None where only a whole check can tell what the edit has changed.
pub fn of(subject: &Subject, shown: &Shown) -> Option<Vec<Diagnostic>> {
    let text = &subject.document.text;
    let change = Change::between(shown.text.as_str(), text.as_str());
    let (replaced, new) = change.replacement();
    let edit = replaced.start..replaced.start + new.len();
    let checked = subject.check(Purpose::Preview(edit.start as u32, edit.end as u32));
    let function = checked.reports().find_map(|it| it.edited)?;
    (checked.outcome.is_whole() && checked.setup_errors.is_empty()).then_some(())?;
    let body = offsets(function.body);
    let is_half_typed = change.ends_open() || has_unparsed_text(&checked, &edit);

    let moved = |range: Range| {
        let old = shown.text.offsets(range);
        Some(change.new_offset(old.start)?..change.new_offset(old.end)?)
    };
    let mut all = Vec::new();
    for mut diagnostic in shown.diagnostics.iter().cloned() {
        let (mut is_lost, mut is_in_body) = (false, false);
        for range in own_ranges(&mut diagnostic, &subject.document.uri) {
            let new = moved(*range);
            is_in_body |= new.as_ref().is_none_or(|it| overlap(it, &body));
            is_lost |= new.map(|it| *range = text.range(it)).is_none();
        }
        let is_outdated = is_in_body && !is_half_typed && diagnostic.code.is_some();
        // The function's callers may have led to this finding.
        (!is_outdated || function.is_entry_point).then_some(())?;
        all.extend((!is_lost && !is_outdated).then_some(diagnostic));
    }
    // The other functions may need a suppression, and what is new is about to be used.
    let findings = checked.outcome.findings.iter().filter(|it| {
        let is_sure = function.is_entry_point || !it.rule.marks_unused;
        !is_half_typed && is_sure && it.rule.group != Group::Suppressions
    });
    for new in findings.map(|it| diagnostics::of_finding(&checked, it)) {
        let is_same = |it: &Diagnostic| (it.range, &it.code) == (new.range, &new.code);
        if !all.iter().any(is_same) {
            all.push(new);
        }
    }
    all.sort_by_key(|it| it.range.start);
    Some(all)
}

fn has_unparsed_text(checked: &Checked, edit: &ops::Range<usize>) -> bool {
    let mut regions = checked.outcome.skipped.iter();
    regions.any(|it| !it.is_call && checked.holds(it.span) && overlap(&offsets(it.span), edit))
}

fn overlap(a: &ops::Range<usize>, b: &ops::Range<usize>) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// The diagnostic's ranges in its own document.
fn own_ranges<'d>(
    diagnostic: &'d mut Diagnostic,
    uri: &Url,
) -> impl Iterator<Item = &'d mut Range> {
    let related = diagnostic.related_information.iter_mut().flatten();
    let own = related.filter(move |it| it.location.uri == *uri);
    (own.map(|it| &mut it.location.range)).chain([&mut diagnostic.range])
}
