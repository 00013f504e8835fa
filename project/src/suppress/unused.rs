//! The rule `unused-suppression`.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;
use syclcheck_analyzer::rules;
use syclcheck_analyzer::source::{FileId, SourceFile, Span};
use syclcheck_analyzer::{Diagnostic, Edit, Fix, Report};

use super::Suppressions;
use super::directive::{Directive, Marker, directives};
use crate::Outcome;

const RULE: &str = "unused-suppression";

impl Suppressions<'_> {
    /// The unused suppressions. Call it after every finding has been through `silence`.
    ///
    /// A header counts only if it was requested, since a file that was not checked may need its
    /// comments.
    pub fn unused(mut self, outcome: &Outcome) -> Vec<Diagnostic> {
        let mut readers: FxHashMap<FileId, Vec<&Report>> = FxHashMap::default();
        for analysis in &outcome.analyses {
            for &(file, _) in &analysis.report.files {
                readers.entry(file).or_default().push(&analysis.report);
            }
        }
        let sources = self.sources;
        let asked_for = readers
            .into_iter()
            .filter(|&(file, _)| outcome.was_asked_for(span(file, 0..0), sources));
        let by_name: BTreeMap<_, _> = asked_for
            .map(|entry| (sources.file(entry.0).name(), entry))
            .collect();
        let mut found = Vec::new();
        for (id, reports) in by_name.into_values() {
            let file = sources.file(id);
            let directives = self.files.entry(id).or_insert_with(|| directives(file));
            for (index, directive) in directives.iter().enumerate() {
                let names = directive.marker.names.iter().flatten().enumerate();
                let unused = names.filter(|(_, name)| {
                    let rule = rules::find(&file.text()[(*name).clone()]);
                    rule.is_some_and(|rule| {
                        rule.name != RULE && !self.used.contains(&(id, index, rule.name))
                    })
                });
                let unused = unused.filter(|_| was_analysed(directive, id, file, &reports));
                found.extend(unused.map(|(name, _)| diagnostic(directive, name, id, file.text())));
            }
        }
        found.retain(|diagnostic| !self.silence(diagnostic));
        found
    }
}

/// A comment in code that was skipped, or that `#if` left out, may well be needed.
fn was_analysed(directive: &Directive, id: FileId, file: &SourceFile, reports: &[&Report]) -> bool {
    let Ok(lines) = &directive.lines else {
        return true;
    };
    let touches = |span: &Span| {
        let last = span.end.saturating_sub(1).max(span.start);
        span.file == id
            && overlap(
                lines,
                &(file.position(span.start).line..=file.position(last).line),
            )
    };
    let has_gap = |report: &&Report| {
        report.is_cut_short() || report.skipped.iter().any(|region| touches(&region.span))
    };
    !reports.iter().any(has_gap)
        && !reports
            .iter()
            .all(|report| report.inactive.iter().any(touches))
}

fn overlap(a: &RangeInclusive<u32>, b: &RangeInclusive<u32>) -> bool {
    a.start() <= b.end() && b.start() <= a.end()
}

/// The diagnostic for the directive's name with that index.
fn diagnostic(directive: &Directive, name: usize, file: FileId, text: &str) -> Diagnostic {
    let range = directive
        .marker
        .names
        .iter()
        .flatten()
        .nth(name)
        .cloned()
        .unwrap_or_default();
    let rule = &text[range.clone()];
    let markers = [&directive.marker].into_iter().chain(&directive.end);
    let edits = markers.map(|marker| Edit {
        span: span(file, removal(marker, name, text)),
        replacement: String::new(),
    });
    let (message, help, fix) = match directive.lines {
        Ok(_) => (
            format!("this comment silences no `{rule}` finding"),
            Some(format!(
                "remove `{rule}` from it, or move it to the line where the finding starts"
            )),
            Some(Fix {
                title: format!("Remove the suppression of `{rule}`"),
                // The finding may come back under flags that this check did not have.
                safe: false,
                edits: edits.collect(),
            }),
        ),
        Err(why) => (
            format!("this comment does not silence `{rule}`: {why}"),
            None,
            None,
        ),
    };
    Diagnostic {
        rule: RULE,
        is_conditional: false,
        message,
        span: span(file, range),
        labels: Vec::new(),
        trace: Vec::new(),
        help,
        fix,
    }
}

/// The text to remove: the name and its comma; or the directive; or the comment, if it starts with
/// the directive and holds no other; or its line, if nothing else is on it.
fn removal(marker: &Marker, name: usize, text: &str) -> Range<usize> {
    let names = marker.names.as_deref().unwrap_or_default();
    match (
        names.get(name.wrapping_sub(1)),
        names.get(name),
        names.get(name + 1),
    ) {
        (_, Some(name), Some(next)) => return name.start..next.start,
        (Some(previous), Some(name), None) => return previous.end..name.end,
        _ => {}
    }
    let (comment, blank) = (&marker.comment, [' ', '\t']);
    let (before, after) = (
        &text[comment.start..marker.range.start],
        &text[marker.range.end..comment.end],
    );
    let is_alone = before.trim_matches(['/', '*', ' ', '\t']).is_empty()
        && !after.contains("NOLINT")
        && !after.contains('\n');
    if !is_alone {
        return marker.range.clone();
    }
    let head = text[..comment.start].trim_end_matches(blank);
    let tail = text[comment.end..].trim_start_matches(blank);
    let line_end = ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|end| tail.starts_with(end));
    let ends_line = line_end.is_some() || tail.is_empty();
    match (head.is_empty() || head.ends_with(['\n', '\r']), ends_line) {
        (true, true) => head.len()..text.len() - tail.len() + line_end.map_or(0, str::len),
        (false, true) => head.len()..text.len() - tail.len(),
        // A comment may be all that separates two tokens.
        (_, false) if head.len() == comment.start => marker.range.clone(),
        (_, false) => comment.start..text.len() - tail.len(),
    }
}

fn span(file: FileId, range: Range<usize>) -> Span {
    Span {
        file,
        start: range.start as u32,
        end: range.end as u32,
        expansion: None,
    }
}
