//! Merges what many units report at one source location into one diagnostic, with a fix that all of
//! them accept.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_analyzer::source::{FileId, Sources, Span};
use syclcheck_analyzer::{CommandPlace, Diagnostic, Fix, Report, Skipped, Verdict};

use crate::{Analysis, Outcome};

/// A span's file and offsets, without its macro expansion.
pub(crate) type Place = (FileId, u32, u32);

pub(crate) fn place(span: Span) -> Place {
    (span.file, span.start, span.end)
}

/// Everything that the units report for one rule at one location.
struct Group<'a> {
    /// The first unit that found it, whose diagnostic is shown.
    speaker: &'a Analysis,
    /// More than one only if that unit's diagnostics have different related locations.
    diagnostics: Vec<&'a Diagnostic>,
    label_places: FxHashSet<Vec<Place>>,
    fix: Option<Fix>,
}

pub(crate) fn merged<'a>(
    outcome: &'a Outcome,
    sources: &Sources,
) -> Vec<(&'a Analysis, Diagnostic)> {
    let vetoes = outcome
        .analyses
        .iter()
        .flat_map(|analysis| &analysis.report.vetoes);
    let vetoes: FxHashSet<_> = vetoes.map(|&(rule, span)| (rule, place(span))).collect();
    let unsure = headers_with_unseen_uses(outcome);
    let mut merged = Vec::new();
    for group in groups(outcome, sources) {
        for diagnostic in group.diagnostics {
            let is_vetoed = vetoes.contains(&(diagnostic.rule, place(diagnostic.span)));
            let is_unsure = |fix: &Fix| {
                fix.edits
                    .iter()
                    .any(|edit| unsure.contains(&edit.span.file))
            };
            let fix = group
                .fix
                .clone()
                .filter(|fix| !is_vetoed && !is_unsure(fix));
            merged.push((
                group.speaker,
                Diagnostic {
                    fix,
                    ..diagnostic.clone()
                },
            ));
        }
    }
    merged
}

fn groups<'a>(outcome: &'a Outcome, sources: &Sources) -> Vec<Group<'a>> {
    let mut indices = FxHashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    let (asked_for, context): (Vec<_>, Vec<_>) = outcome
        .analyses
        .iter()
        .filter(|analysis| !analysis.report.is_damaged())
        .partition(|analysis| !analysis.is_context);
    let called = called_from_main(outcome, sources);
    for analysis in asked_for.into_iter().chain(context) {
        let callers = called.get(analysis.unit.as_path());
        let is_overruled = |it| callers.is_some_and(|callers| rests_on_parameters(it, callers));
        for diagnostic in (analysis.report.diagnostics.iter()).filter(|&it| !is_overruled(it)) {
            // Units may know a macro's file by different names.
            let (file, start, end) = place(sources.spelling(diagnostic.span));
            let spelled = (sources.file(file).content_id(), start, end);
            let key = (diagnostic.rule, place(diagnostic.span), spelled);
            let index = *indices.entry(key).or_insert_with(|| {
                groups.push(Group {
                    speaker: analysis,
                    diagnostics: Vec::new(),
                    label_places: FxHashSet::default(),
                    fix: diagnostic.fix.clone(),
                });
                groups.len() - 1
            });
            let group = &mut groups[index];
            group.fix = agreed(group.fix.take(), diagnostic.fix.as_ref());
            let labels = diagnostic.labels.iter().map(|label| place(label.span));
            if std::ptr::eq(group.speaker, analysis) && group.label_places.insert(labels.collect())
            {
                group.diagnostics.push(diagnostic);
            }
        }
    }
    groups
}

/// For each source, the reports of the `main`s whose runs have entered it.
fn called_from_main<'a>(
    outcome: &'a Outcome,
    sources: &'a Sources,
) -> FxHashMap<&'a Path, Vec<&'a Report>> {
    let mut callers: FxHashMap<&Path, Vec<&Report>> = FxHashMap::default();
    for report in outcome.analyses.iter().map(|it| &it.report) {
        for &file in report
            .imports
            .units
            .iter()
            .filter(|_| report.imports.is_from_main)
        {
            callers
                .entry(sources.file(file).path())
                .or_default()
                .push(report);
        }
    }
    callers
}

/// A function's parameters may have any sizes only if it has no known caller. If a caller's run has
/// checked the command with the real sizes, its result takes precedence.
fn rests_on_parameters(found: &Diagnostic, callers: &[&Report]) -> bool {
    let holds = |command: &CommandPlace| {
        let (outer, mut places) = (
            command.span,
            found.trace.iter().map(|it| it.span).chain([found.span]),
        );
        places.any(|it| it.file == outer.file && outer.start <= it.start && it.end <= outer.end)
    };
    let mut commands = callers.iter().flat_map(|report| &report.commands);
    found.is_conditional
        || found.rule == "out-of-bounds"
            && commands.any(|it| it.verdict == Verdict::Checked && holds(it))
}

/// A unit that was cut short could not veto a fix in its headers. One that failed may include any
/// header.
fn headers_with_unseen_uses(outcome: &Outcome) -> FxHashSet<FileId> {
    let any_unread = !outcome.failures.is_empty() || !outcome.unread.is_empty();
    let reports = outcome.analyses.iter().map(|analysis| &analysis.report);
    let is_cut_short = |region: &Skipped| region.limit || region.whole_unit;
    let partial = reports.filter(|report| any_unread || report.skipped.iter().any(is_cut_short));
    partial
        .flat_map(|report| report.files.iter().skip(1))
        .map(|&(file, _)| file)
        .collect()
}

/// The fix, if both make the same edits. It is safe only if both are.
fn agreed(ours: Option<Fix>, theirs: Option<&Fix>) -> Option<Fix> {
    fn edits(fix: &Fix) -> impl Iterator<Item = (Place, &str)> {
        fix.edits
            .iter()
            .map(|edit| (place(edit.span), edit.replacement.as_str()))
    }
    let (mut ours, theirs) = (ours?, theirs?);
    ours.safe &= theirs.safe;
    let same = edits(&ours).eq(edits(theirs));
    same.then_some(ours)
}
