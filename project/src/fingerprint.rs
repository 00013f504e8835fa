//! What identifies a finding after its lines have moved or were reformatted.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHashMap;
use syclcheck_analyzer::preprocess::comments;
use syclcheck_analyzer::source::{FileId, Sources, Span};

use crate::{Finding, ReportRoot};

/// Baselines store these, so they can change only with the baseline's version.
const CODE_CHARS: usize = 120;
const CONTEXT_CHARS: usize = 60;

/// A stable, unique identifier for each finding.
pub fn fingerprints(findings: &[Finding], sources: &Sources, root: &ReportRoot) -> Vec<String> {
    let mut reader = CodeReader::new(sources);
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    let fingerprint = |finding: &Finding| {
        let span = finding.diagnostic.span;
        let identity = [
            finding.rule.name,
            &root.name_with_links(sources.file(span.file).path()),
            &reader.code(span),
        ]
        .join("\0");
        let count = repeats.entry(identity.clone()).or_default();
        *count += 1;
        hash(&format!("{identity}\0{count}"))
    };
    findings.iter().map(fingerprint).collect()
}

fn hash(text: &str) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}

/// Reads code without its comments, white space and line continuations.
pub(crate) struct CodeReader<'a> {
    sources: &'a Sources,
    comments: FxHashMap<FileId, Vec<Range<usize>>>,
}

impl<'a> CodeReader<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        CodeReader {
            sources,
            comments: FxHashMap::default(),
        }
    }

    /// The start of the code under a span, or of its text where it lies in a comment.
    pub fn code(&mut self, span: Span) -> String {
        let code: String = self
            .characters(span.file, span.start..span.end)
            .take(CODE_CHARS)
            .collect();
        match code.is_empty() {
            true => self.sources.slice(span).chars().take(CODE_CHARS).collect(),
            false => code,
        }
    }

    /// A hash of the code on both sides of a span, which distinguishes identical findings.
    pub fn context(&mut self, span: Span) -> String {
        let end = self.sources.file(span.file).text().len() as u32;
        let mut around: String = self
            .characters(span.file, 0..span.start)
            .rev()
            .take(CONTEXT_CHARS)
            .collect();
        around.extend(
            self.characters(span.file, span.end..end)
                .take(CONTEXT_CHARS),
        );
        hash(&around)
    }

    fn characters(
        &mut self,
        file: FileId,
        range: Range<u32>,
    ) -> impl DoubleEndedIterator<Item = char> {
        let text = self.sources.file(file).text();
        let comments = &*self.comments.entry(file).or_insert_with(|| comments(text));
        let start = range.start as usize;
        let is_code = move |&(offset, character): &(usize, char)| {
            let next = comments.partition_point(|comment| comment.end <= start + offset);
            let in_comment = comments
                .get(next)
                .is_some_and(|comment| comment.start <= start + offset);
            !in_comment && !character.is_whitespace() && character != '\\'
        };
        let text = text.get(start..range.end as usize).unwrap_or_default();
        text.char_indices()
            .filter(is_code)
            .map(|(_, character)| character)
    }
}
