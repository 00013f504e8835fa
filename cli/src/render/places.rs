//! Source locations as GitHub, GitLab and code scanning want them: relative to the repository's
//! root.

use std::path::Path;

use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_project::{Finding, ReportRoot, fingerprints};

use super::{Region, Results};

pub struct Places<'a> {
    pub root: ReportRoot,
    pub sources: &'a Sources,
    findings: &'a [Finding],
}

impl<'a> Places<'a> {
    pub fn new(results: &Results<'a>) -> Self {
        let sources = results.sources;
        Places {
            root: ReportRoot::of(&results.outcome.files, sources.working_directory()),
            sources,
            findings: &results.outcome.findings,
        }
    }

    pub fn path(&self, span: Span) -> &'a Path {
        self.sources.file(span.file).path()
    }

    pub fn name(&self, span: Span) -> String {
        self.root.name(self.path(span))
    }

    /// `file:line:column`.
    pub fn text(&self, span: Span) -> String {
        let region = Region {
            file: &self.name(span),
            ..Region::new(span, self.sources)
        };
        region.to_string()
    }

    /// Each finding with its fingerprint, in an order that does not depend on the working
    /// directory.
    pub fn findings(&self) -> Vec<(&'a Finding, String)> {
        let fingerprints = fingerprints(self.findings, self.sources, &self.root);
        let mut findings: Vec<_> = self.findings.iter().zip(fingerprints).collect();
        findings.sort_by_key(|(finding, _)| self.path(finding.diagnostic.span).as_os_str());
        findings
    }
}
