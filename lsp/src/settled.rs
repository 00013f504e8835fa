//! While a statement is half typed, the rest of the file shows its earlier findings.
//!
//! With `fill(q, da` on a line, nothing uses the buffer `data`, and the analyzer says so. Only the
//! text's history distinguishes that from finished code which the parser can't read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use syclcheck_analyzer::source::{FileId, Sources, Span};
use syclcheck_analyzer::{Diagnostic, Label};
use syclcheck_project::{Finding, Outcome};

use crate::change::Change;
use crate::text::Text;

/// A finding's rule, file and code, which edits elsewhere don't change.
type Identity = (&'static str, PathBuf, String);

/// The last version of a document in which nothing was half typed.
pub struct Settled {
    text: Arc<Text>,
    gaps: usize,
    identities: HashSet<Identity>,
    /// The findings in the document itself, with the spans of that version's session.
    findings: Vec<Finding>,
}

impl Settled {
    pub fn new(document: &Path, text: Arc<Text>, outcome: &Outcome, sources: &Sources) -> Self {
        let findings = outcome.findings.iter();
        let is_here = |it: &&Finding| sources.file(it.diagnostic.span.file).path() == document;
        Settled {
            text,
            gaps: gaps(outcome),
            identities: findings.clone().map(|it| identity(it, sources)).collect(),
            findings: findings.filter(is_here).cloned().collect(),
        }
    }

    pub fn is_left_by(&self, text: &str, outcome: &Outcome) -> bool {
        gaps(outcome) > self.gaps || Change::between(self.text.as_str(), text).ends_open()
    }

    /// Keeps the findings that were there before, and those in what has been finished since.
    pub fn restore(&self, document: &Path, outcome: &mut Outcome, sources: &Sources) {
        let Ok(file) = sources.load(document) else {
            return;
        };
        let before = self.text.for_analysis();
        let change = Change::between(&before, sources.file(file).text());
        let finished = change.finished_part();
        outcome.findings.retain(|finding| {
            let span = finding.diagnostic.span;
            let is_in_new_code = span.file == file && finished.contains(&(span.start as usize));
            // What is new and unused is about to be used.
            is_in_new_code && !finding.rule.marks_unused
                || self.identities.contains(&identity(finding, sources))
        });
        let place = |it: &Finding| {
            (
                it.rule.name,
                it.diagnostic.span.file,
                it.diagnostic.span.start,
            )
        };
        let present: HashSet<_> = outcome.findings.iter().map(place).collect();
        let earlier = self
            .findings
            .iter()
            .filter_map(|it| carried(it, &change, file));
        outcome
            .findings
            .extend(earlier.filter(|it| !present.contains(&place(it))));
    }
}

/// The finding at its position in the new text. It has no fix, as that is not proved for this text.
fn carried(finding: &Finding, change: &Change, file: FileId) -> Option<Finding> {
    let found = &finding.diagnostic;
    let moved = |span: Span| {
        (span.file == found.span.file).then_some(())?;
        Some(Span {
            file,
            start: change.new_offset(span.start as usize)? as u32,
            end: change.new_offset(span.end as usize)? as u32,
            expansion: None,
        })
    };
    let labels = |labels: &[Label]| {
        let label = |it: &Label| {
            Some(Label {
                span: moved(it.span)?,
                message: it.message.clone(),
            })
        };
        labels.iter().filter_map(label).collect()
    };
    Some(Finding {
        diagnostic: Diagnostic {
            span: moved(found.span)?,
            labels: labels(&found.labels),
            trace: labels(&found.trace),
            fix: None,
            ..found.clone()
        },
        included_from: Vec::new(),
        ..*finding
    })
}

fn gaps(outcome: &Outcome) -> usize {
    outcome
        .skipped
        .iter()
        .filter(|it| !it.limit && !it.is_call)
        .count()
}

fn identity(finding: &Finding, sources: &Sources) -> Identity {
    let span = finding.diagnostic.span;
    let file = sources.file(span.file);
    let code = file.text().get(span.start as usize..span.end as usize);
    let code = code.and_then(|code| code.lines().next()).unwrap_or("");
    (finding.rule.name, file.path().into(), code.into())
}
