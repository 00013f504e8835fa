//! The end of a run: what was found, and what was not analysed.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use syclcheck_analyzer::Skipped;
use syclcheck_analyzer::rules::Level;
use syclcheck_metadata::Sidecar;
use syclcheck_project::StaleEntry;

use super::{Region, Results};
use crate::output::{BOLD, CYAN, RED, YELLOW, printable, status_line};

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn summary(results: &Results, verbose: bool) -> String {
    let fixes = fixes(results).map_or(String::new(), |line| line + "\n");
    around(totals(results) + &commands(results), results, verbose) + &fixes
}

pub fn sidecar_summary(results: &Results, written: Option<&Sidecar>, verbose: bool) -> String {
    let summary = results.outcome.summary;
    let Some(sidecar) = written else {
        let headline = "No sidecar was written, as it could be wrong.";
        return around(headline.into(), results, verbose);
    };
    let (kernels, files) = (
        counted(sidecar.kernels.len(), "kernel"),
        counted(summary.files, "file"),
    );
    let mut headline = match summary.sycl_units {
        0 => totals(results),
        _ => format!("Described {kernels} in {files}."),
    };
    if !sidecar.kernels.is_empty() {
        let complete = || sidecar.kernels.iter().filter(|kernel| kernel.complete);
        let usable = complete().filter(|kernel| kernel.symbol.is_some()).count();
        let _ = write!(
            headline,
            " Complete: {}; complete and with a symbol: {usable}.",
            complete().count()
        );
    }
    let mut notes = String::new();
    for gap in sidecar.gaps.iter().filter(|_| verbose) {
        let message = format!("kernels may be missing: {}", gap.reason);
        notes += &note_line(&gap.place(), &message);
    }
    if !sidecar.gaps.is_empty() {
        let places = counted(sidecar.gaps.len(), "place");
        let _ = write!(
            headline,
            "\nKernels may be missing at {places}; the sidecar's `gaps` lists them."
        );
    }
    notes + &around(headline, results, verbose)
}

fn note_line(place: &str, message: &str) -> String {
    let (place, message) = (printable(place), printable(message));
    format!("{place}: {CYAN}note{CYAN:#}: {message}\n")
}

/// The headline, amid what was not analysed.
fn around(headline: String, results: &Results, verbose: bool) -> String {
    let failures = results.outcome.failures.iter();
    let failures: String = failures
        .map(|failure| status_line(RED, "error", failure))
        .collect();
    let gaps = gaps(results, verbose).map_or(String::new(), |line| line + "\n");
    format!("{}{failures}{headline}\n{gaps}", notes(results, verbose))
}

/// A limit that was reached is always reported, because the user can't see it in the code. So is a
/// translation unit that could not be checked.
fn notes(results: &Results, verbose: bool) -> String {
    let (outcome, sources) = (results.outcome, results.sources);
    let mut text = String::new();
    let mut note = |place: &str, message: String| text += &note_line(place, &message);
    let unchecked = outcome.findings.iter().filter(|it| it.is_unchecked_file());
    let reported: HashSet<_> = unchecked.map(|it| it.diagnostic.span).collect();
    let is_told = |region: &&Skipped| match region.whole_unit {
        true => !reported.contains(&region.span),
        false => verbose || region.limit,
    };
    for region in outcome.skipped.iter().filter(is_told) {
        let place = Region::new(region.span, sources).to_string();
        note(&place, format!("not analysed: {}", region.reason));
    }
    let kernels = verbose.then(|| outcome.all_kernels(sources));
    for kernel in kernels.iter().flatten().filter(|kernel| !kernel.complete) {
        let name = (kernel.name.as_ref()).map_or(String::new(), |name| format!(" `{name}`"));
        let reason = kernel.reason.as_deref().unwrap_or_default();
        note(
            &kernel.place(),
            format!("kernel{name} is incomplete: {reason}"),
        );
    }
    for StaleEntry { file, rule, code } in results.stale {
        note(
            file,
            format!("the baseline's `{rule}` at `{code}` no longer occurs"),
        );
    }
    text
}

fn totals(results: &Results) -> String {
    let (outcome, summary) = (results.outcome, results.outcome.summary);
    let files = counted(summary.files, "file");
    let is_all_read = outcome.failures.is_empty() && summary.regions_skipped == 0;
    if summary.files == 0 {
        return "No C++ files found, and so no SYCL.".into();
    }
    if summary.sycl_units == 0 && outcome.findings.is_empty() && is_all_read {
        return format!("No SYCL found in {files}.");
    }
    let levels = [(Level::Error, RED), (Level::Warning, YELLOW)].map(|(level, style)| {
        let count = outcome.count(level);
        (count > 0).then(|| format!("{style}{}{style:#}", counted(count, level.name())))
    });
    let found = list(levels).unwrap_or_else(|| format!("{BOLD}no findings{BOLD:#}"));
    let hidden = list([
        (summary.suppressed > 0).then(|| format!("{} silenced by NOLINT", summary.suppressed)),
        (summary.baselined > 0).then(|| format!("{} in the baseline", summary.baselined)),
    ]);
    let hidden = hidden.map_or(String::new(), |hidden| format!(" ({hidden})"));
    format!(
        "Checked {files} with {}: {found}{hidden}.",
        counted(summary.kernels, "kernel")
    )
}

/// Each line starts with its line break.
fn commands(results: &Results) -> String {
    let (outcome, summary) = (results.outcome, results.outcome.summary);
    if summary.commands == 0 {
        return String::new();
    }
    let all = counted(summary.commands, "command");
    let count = format!("\n{} of {all} checked", summary.commands_checked);
    let Some(commonest) = &outcome.commonest_cause else {
        return count + ".";
    };
    format!(
        "{count}; -Wunchecked-command lists the others.\nThe most common cause, for {}: {}.\nTo fix that, {}.",
        counted(commonest.commands, "command"),
        printable(&commonest.cause),
        commonest.cure
    )
}

fn gaps(results: &Results, verbose: bool) -> Option<String> {
    let summary = results.outcome.summary;
    let gaps = list([
        (summary.regions_skipped > 0).then(|| counted(summary.regions_skipped, "skipped region")),
        (summary.kernels_incomplete > 0)
            .then(|| counted(summary.kernels_incomplete, "incomplete kernel")),
    ])?;
    let hint = if verbose {
        ""
    } else {
        "; --verbose lists them"
    };
    Some(format!("Not fully analysed: {gaps}{hint}."))
}

fn fixes(results: &Results) -> Option<String> {
    let fixes = || {
        results
            .outcome
            .findings
            .iter()
            .flat_map(|finding| &finding.diagnostic.fix)
    };
    let safe = fixes().filter(|fix| fix.safe).count();
    let others = fixes().count() - safe;
    let line = list([
        (results.fixed > 0).then(|| format!("{} fixed", counted(results.fixed, "finding"))),
        (safe > 0).then(|| format!("{safe} fixable with --fix")),
        (others > 0).then(|| format!("{others} fixable with --unsafe-fixes")),
    ])?;
    Some(line + ".")
}

fn list<const N: usize>(parts: [Option<String>; N]) -> Option<String> {
    parts
        .into_iter()
        .flatten()
        .reduce(|list, part| format!("{list}, {part}"))
}

/// The count of each rule's findings, the most frequent first.
pub fn statistics(results: &Results) -> String {
    let mut counts: BTreeMap<(&str, Level), (usize, usize)> = BTreeMap::new();
    for finding in &results.outcome.findings {
        let (all, fixable) = counts
            .entry((finding.rule.name, finding.level))
            .or_default();
        *all += 1;
        *fixable += usize::from(finding.diagnostic.fix.is_some());
    }
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by_key(|&(_, (all, _))| std::cmp::Reverse(all));
    let row = |((rule, level), (all, fixable)): ((&str, Level), _)| {
        let style = if level == Level::Error { RED } else { YELLOW };
        let fixable = if fixable > 0 {
            format!(" ({fixable} fixable)")
        } else {
            String::new()
        };
        format!(
            "{all:5}  {style}{:7}{style:#}  {rule}{fixable}\n",
            level.name()
        )
    };
    rows.into_iter().map(row).collect()
}
