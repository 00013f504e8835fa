//! Findings in each output format. Text for people comes with colours, which `output` may drop.

mod clang;
mod excerpt;
mod github;
mod gitlab;
mod json;
mod places;
mod rich;
mod sarif;
mod summary;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::Serialize;
use syclcheck_analyzer::rules::Level;
use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_analyzer::{Fix, Label};
use syclcheck_project::{Finding, Format, Outcome, StaleEntry};

use crate::Status;
use crate::output::{self, to_json};
pub use summary::{counted, sidecar_summary, statistics, summary};

/// All that a check has to report.
pub struct Results<'a> {
    pub outcome: &'a Outcome,
    pub sources: &'a Sources,
    pub stale: &'a [StaleEntry],
    /// How many findings were fixed; the outcome holds those that are left.
    pub fixed: usize,
}

impl<'a> Results<'a> {
    pub fn new(outcome: &'a Outcome, sources: &'a Sources) -> Self {
        Results {
            outcome,
            sources,
            stale: &[],
            fixed: 0,
        }
    }

    pub fn status(&self) -> Status {
        match (
            self.outcome.failures.len(),
            self.outcome.count(Level::Error),
        ) {
            (1.., _) => Status::Failure,
            (_, 1..) => Status::Findings,
            _ => Status::Clean,
        }
    }
}

pub fn findings(format: Format, results: &Results) -> String {
    let (findings, sources) = (results.outcome.findings.iter(), results.sources);
    match format {
        Format::Clang => findings
            .map(|finding| clang::full(finding, sources))
            .collect(),
        Format::Short => findings
            .map(|finding| clang::short(finding, sources))
            .collect(),
        Format::Github => github::annotations(results),
        Format::Rich => rich::render(results),
        Format::Json => to_json(&json::document(results)),
        Format::Sarif => to_json(&sarif::log(results)),
        Format::Gitlab => to_json(&gitlab::issues(results)),
    }
}

/// The `unchecked-file` findings, for a command that prints no others.
pub fn unchecked_files(results: &Results) -> String {
    let findings = results.outcome.findings.iter();
    (findings.filter(|finding| finding.is_unchecked_file()))
        .map(|finding| clang::full(finding, results.sources))
        .collect()
}

/// A span as people and tools count: from 1, in characters, up to but without its end.
#[derive(Clone, Copy, Serialize)]
struct Region<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

impl<'a> Region<'a> {
    fn new(span: Span, sources: &'a Sources) -> Self {
        let file = sources.file(span.file);
        let (start, end) = (
            file.position(span.start),
            file.position(span.end.max(span.start)),
        );
        Region {
            file: file.name(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}

impl fmt::Display for Region<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}:{}",
            output::printable(self.file),
            self.line,
            self.column
        )
    }
}

/// The macros, calls and instantiations that led to a finding.
/// As in Clang, a long chain loses its middle.
fn chain(finding: &Finding, sources: &Sources) -> Vec<Label> {
    const KEPT_AT_EACH_END: usize = 4;
    let shortened = |mut steps: Vec<Label>| {
        let dropped = steps.len().saturating_sub(2 * KEPT_AT_EACH_END);
        if dropped > 0 {
            steps.drain(KEPT_AT_EACH_END..KEPT_AT_EACH_END + dropped);
            steps[KEPT_AT_EACH_END].message +=
                &format!(" (after {} not shown)", counted(dropped, "step"));
        }
        steps
    };
    let macros = sources
        .macro_chain(finding.diagnostic.span)
        .into_iter()
        .map(|step| Label {
            message: format!("expanded from macro `{}`", step.name),
            span: step.place,
        });
    [
        shortened(macros.collect()),
        shortened(finding.diagnostic.trace.clone()),
    ]
    .concat()
}

/// The related locations of a finding: its labels, then its chain.
fn related(finding: &Finding, sources: &Sources) -> Vec<Label> {
    [finding.diagnostic.labels.clone(), chain(finding, sources)].concat()
}

/// The `#include`s that led to a finding's file, outermost first.
fn includes(finding: &Finding) -> impl Iterator<Item = Label> {
    finding.included_from.iter().map(|&span| Label {
        message: "in the file included here".into(),
        span,
    })
}

fn headline(finding: &Finding) -> String {
    format!(
        "{} [-W{}]",
        output::printable(&finding.diagnostic.message),
        finding.rule.name
    )
}

fn fix_offer(fix: &Fix) -> String {
    let flag = if fix.safe { "--fix" } else { "--unsafe-fixes" };
    format!("{flag}: {}", output::printable(&fix.title))
}
