//! The result of checking a set of files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use syclcheck_analyzer::rules::{Level, Rule};
use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_analyzer::{Diagnostic, KernelReport, Options, Report, Skipped};

use crate::{CommonestCause, Error};

/// The result of a check. Its spans belong to the session that made it. No order in it depends on
/// threads.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The files that were asked for: absolute and sorted.
    pub files: Vec<PathBuf>,
    /// The findings without duplicates, sorted by file and position. None is off or silenced.
    pub findings: Vec<Finding>,
    /// The skipped regions without duplicates, sorted by file and position.
    pub skipped: Vec<Skipped>,
    /// Sources that are past the size limit, or in the compile database and missing. They are
    /// among `skipped` too.
    pub unread: Vec<Skipped>,
    /// Files that could not be read, or whose analysis panicked.
    pub failures: Vec<Error>,
    pub analyses: Vec<Analysis>,
    /// The kernels of the sources that a `main` calls into, and that were not analysed themselves.
    pub imported_kernels: FxHashMap<PathBuf, Vec<KernelReport>>,
    pub summary: Summary,
    /// None where all commands are checked.
    pub commonest_cause: Option<CommonestCause>,
}

/// One translation unit, compiled one way.
#[derive(Debug)]
pub struct Analysis {
    pub unit: PathBuf,
    pub options: Options,
    pub report: Report,
    /// The unit was not requested, and contributes only findings in the files that were.
    pub is_context: bool,
}

impl Analysis {
    /// Whether a header lies in a folder of library headers that does not hold the unit too.
    pub(crate) fn is_library(&self, header: &Path) -> bool {
        let options = &self.options;
        let mut folders = options.library_dirs();
        folders.any(|folder| header.starts_with(folder) && !self.unit.starts_with(folder))
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    /// Never `Off`.
    pub level: Level,
    /// Has a fix only if every unit agrees to it.
    pub diagnostic: Diagnostic,
    /// The `#include`s that led to the finding's file, outermost first.
    pub included_from: Vec<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    pub files: usize,
    /// The translation units that use SYCL.
    pub sycl_units: usize,
    pub kernels: usize,
    pub kernels_incomplete: usize,
    pub regions_skipped: usize,
    /// The source locations that launch a kernel, or copy, fill or free USM.
    pub commands: usize,
    pub commands_checked: usize,
    /// Findings that a `NOLINT` silenced.
    pub suppressed: usize,
    /// Findings that the baseline holds.
    pub baselined: usize,
}

impl Outcome {
    pub fn count(&self, level: Level) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.level == level)
            .count()
    }

    /// The sources that definitions were sought in. An edit may give one of them a definition.
    pub fn searched_sources(&self) -> impl Iterator<Item = PathBuf> {
        let mut seen = FxHashSet::default();
        (self
            .analyses
            .iter()
            .flat_map(|it| &it.report.imports.searched))
        .filter(move |part| seen.insert(Arc::as_ptr(part)))
        .flat_map(|part| part.sources.iter().cloned())
    }

    pub(crate) fn was_asked_for(&self, span: Span, sources: &Sources) -> bool {
        let path = sources.file(span.file).path();
        self.files
            .binary_search_by(|file| file.as_path().cmp(path))
            .is_ok()
    }

    /// Whether what a unit reports at this span belongs in this outcome.
    pub(crate) fn heeds(&self, analysis: &Analysis, span: Span, sources: &Sources) -> bool {
        !analysis.is_context || self.was_asked_for(span, sources)
    }
}

/// A sort key for spans that doesn't depend on threads.
pub(crate) fn order(span: Span, sources: &Sources) -> (&str, u32, u32) {
    (sources.file(span.file).name(), span.start, span.end)
}
