//! `NOLINT` comments, as clang-tidy reads them.

mod directive;
mod unused;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_analyzer::Diagnostic;
use syclcheck_analyzer::rules::{self, Rule};
use syclcheck_analyzer::source::{FileId, Sources, Span};

use directive::{Directive, directives};

pub(crate) struct Suppressions<'a> {
    sources: &'a Sources,
    files: FxHashMap<FileId, Vec<Directive>>,
    /// A directive, by its index in its file, and a rule that it silenced.
    used: FxHashSet<(FileId, usize, &'static str)>,
}

impl<'a> Suppressions<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Suppressions {
            sources,
            files: FxHashMap::default(),
            used: FxHashSet::default(),
        }
    }

    /// Whether a comment silences the finding, at its first line or in a macro that it came through.
    pub fn silence(&mut self, diagnostic: &Diagnostic) -> bool {
        let Some(rule) = rules::find(diagnostic.rule) else {
            return false;
        };
        let mut is_silenced = self.silence_at(rule, diagnostic.span);
        for step in self.sources.macro_chain(diagnostic.span) {
            is_silenced |= self.silence_at(rule, step.place);
        }
        is_silenced
    }

    fn silence_at(&mut self, rule: &'static Rule, span: Span) -> bool {
        let file = self.sources.file(span.file);
        let directives = self
            .files
            .entry(span.file)
            .or_insert_with(|| directives(file));
        if directives.is_empty() {
            return false;
        }
        let line = file.position(span.start).line;
        let mut is_silenced = false;
        for (index, directive) in directives.iter().enumerate() {
            if directive
                .lines
                .as_ref()
                .is_ok_and(|lines| lines.contains(&line))
                && directive.marker.covers(rule)
            {
                self.used.insert((span.file, index, rule.name));
                is_silenced = true;
            }
        }
        is_silenced
    }
}
