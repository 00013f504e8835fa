//! Holding back the findings that only an unfinished statement causes.
//!
//! With `fill(q, da` on a line, nothing uses the buffer `data`, and the analyzer says so. Only
//! the text's history tells that from finished code which the parser can't read.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use syclcheck_analyzer::source::Sources;
use syclcheck_project::{Finding, Outcome};

use crate::text::Text;

/// The analyzer's reason for skipping such a statement.
const PARSE_GAP: &str = "this could not be parsed";

/// A finding's rule, file and code, which edits elsewhere don't change.
type Identity = (&'static str, PathBuf, String);

/// The last version of a document in which nothing was half typed.
pub struct Settled {
    text: Arc<Text>,
    gaps: usize,
    findings: HashSet<Identity>,
}

impl Settled {
    pub fn new(text: Arc<Text>, outcome: &Outcome, sources: &Sources) -> Self {
        let findings = outcome.findings.iter();
        Settled {
            text,
            gaps: gaps(outcome),
            findings: findings.map(|it| identity(it, sources)).collect(),
        }
    }

    pub fn has_new_gap(&self, outcome: &Outcome) -> bool {
        gaps(outcome) > self.gaps
    }

    /// Keeps the findings that were there before, and those in what has been written since.
    pub fn hold_back(&self, document: &Path, outcome: &mut Outcome, sources: &Sources) {
        let now = sources.load(document).map(|id| sources.file(id).text());
        let written = changed(self.text.as_str(), now.unwrap_or_default());
        outcome.findings.retain(|finding| {
            let span = finding.diagnostic.span;
            let is_in_new_code = sources.file(span.file).path() == document
                && written.contains(&(span.start as usize));
            // What is new and unused is about to be used.
            is_in_new_code && !finding.rule.marks_unused
                || self.findings.contains(&identity(finding, sources))
        });
    }
}

fn gaps(outcome: &Outcome) -> usize {
    let skipped = outcome.skipped.iter();
    skipped.filter(|it| it.reason == PARSE_GAP).count()
}

fn identity(finding: &Finding, sources: &Sources) -> Identity {
    let span = finding.diagnostic.span;
    let file = sources.file(span.file);
    let code = file.text().get(span.start as usize..span.end as usize);
    let code = code.and_then(|code| code.lines().next()).unwrap_or("");
    (finding.rule.name, file.path().into(), code.into())
}

/// The part of `now` between what it shares with the start and the end of `before`.
fn changed(before: &str, now: &str) -> Range<usize> {
    let is_same = |(old, new): &(u8, u8)| old == new;
    let start = before.bytes().zip(now.bytes()).take_while(is_same).count();
    let from_end = before.bytes().rev().zip(now.bytes().rev());
    let shared = from_end.take(before.len().min(now.len()) - start);
    start..now.len() - shared.take_while(is_same).count()
}
