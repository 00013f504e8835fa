//! The `json` format. Scripts rely on its fields: add to them, and keep what is here.

use serde::Serialize;
use syclcheck_analyzer::Label;
use syclcheck_analyzer::source::Sources;
use syclcheck_project::{Finding, StaleEntry, Summary};

use super::{Region, Results, chain, includes};

#[derive(Serialize)]
pub struct Document<'a> {
    diagnostics: Vec<Diagnostic<'a>>,
    summary: Summary,
    skipped: Vec<Note<'a>>,
    failures: Vec<String>,
    stale_baseline: &'a [StaleEntry],
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    rule: &'a str,
    level: &'a str,
    message: &'a str,
    #[serde(flatten)]
    region: Region<'a>,
    help: Option<&'a str>,
    labels: Vec<Note<'a>>,
    /// The macros, calls and includes that led here.
    notes: Vec<Note<'a>>,
    fixes: Vec<Fix<'a>>,
}

#[derive(Serialize)]
struct Note<'a> {
    message: String,
    #[serde(flatten)]
    region: Region<'a>,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    region: Region<'a>,
    replacement: &'a str,
}

pub fn document<'a>(results: &Results<'a>) -> Document<'a> {
    let Results {
        outcome, sources, ..
    } = *results;
    let skipped = outcome.skipped.iter().map(|region| Note {
        message: region.reason.clone(),
        region: Region::new(region.span, sources),
    });
    Document {
        diagnostics: outcome
            .findings
            .iter()
            .map(|finding| diagnostic(finding, sources))
            .collect(),
        summary: outcome.summary,
        skipped: skipped.collect(),
        failures: outcome.failures.iter().map(ToString::to_string).collect(),
        stale_baseline: results.stale,
    }
}

fn diagnostic<'a>(finding: &'a Finding, sources: &'a Sources) -> Diagnostic<'a> {
    let found = &finding.diagnostic;
    let note = |Label { message, span }| Note {
        message,
        region: Region::new(span, sources),
    };
    let fixes = found.fix.iter().map(|fix| Fix {
        title: &fix.title,
        safe: fix.safe,
        edits: (fix.edits.iter())
            .map(|edit| Edit {
                region: Region::new(edit.span, sources),
                replacement: &edit.replacement,
            })
            .collect(),
    });
    Diagnostic {
        rule: finding.rule.name,
        level: finding.level.name(),
        message: &found.message,
        region: Region::new(found.span, sources),
        help: found.help.as_deref(),
        labels: found.labels.iter().cloned().map(note).collect(),
        notes: chain(finding, sources)
            .into_iter()
            .chain(includes(finding))
            .map(note)
            .collect(),
        fixes: fixes.collect(),
    }
}
