//! The analyzer's entry point: from a file and its options to a report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::preprocess::{self, Pass, Preprocessed, Preprocessor, ProblemKind};
use crate::source::{FileProvider, LoadError, Sources};
use crate::{Options, Report, Skipped};

/// The stack that a thread needs to call [`Session::analyze`].
pub const STACK_BYTES: usize = 256 << 20;

/// Caches what it reads for all its threads, so make a new one when files change.
pub struct Session {
    preprocessor: Preprocessor,
}

impl Session {
    pub fn new(
        provider: impl FileProvider + 'static,
        working_directory: impl Into<PathBuf>,
    ) -> Self {
        let sources = Arc::new(Sources::new(provider, working_directory));
        Session {
            preprocessor: Preprocessor::new(sources),
        }
    }

    pub fn sources(&self) -> &Sources {
        self.preprocessor.sources()
    }

    /// Cheap. True for a file that can't be read, so that `analyze` tells why.
    pub fn may_reach_sycl(&self, path: &Path, options: &Options) -> bool {
        let options = preprocess_options(options);
        self.preprocessor
            .may_reach_sycl(path, &options)
            .unwrap_or(true)
    }

    /// Cheap. Every other file that the unit may read, whatever its `#if`s say.
    pub fn included_files(&self, path: &Path, options: &Options) -> Vec<PathBuf> {
        self.preprocessor
            .included_files(path, &preprocess_options(options))
    }

    pub fn analyze(&self, path: &Path, options: &Options) -> Result<Report, LoadError> {
        let file = self.sources().load(path)?;
        let unit = self
            .preprocessor
            .run(file, &preprocess_options(options), Pass::Host);
        Ok(Report {
            files: unit
                .files
                .iter()
                .map(|read| (read.file, read.included_at))
                .collect(),
            uses_sycl: unit.reaches_sycl,
            skipped: not_preprocessed(&unit),
            inactive: unit.inactive,
            ..Report::default()
        })
    }
}

fn preprocess_options(options: &Options) -> preprocess::Options {
    preprocess::Options {
        include_dirs: options.include_dirs.clone(),
        system_dirs: options.system_include_dirs.clone(),
        sycl_include: options.sycl_include.clone(),
        macros: options.macros.clone(),
        forced_includes: options.forced_includes.clone(),
        standard: options.standard.clone(),
        target: options.target,
        project_root: options.project_root.clone(),
    }
}

fn not_preprocessed(unit: &Preprocessed) -> Vec<Skipped> {
    let problems = unit.problems.iter().map(|problem| Skipped {
        span: problem.span,
        reason: problem.message.clone(),
        limit: problem.kind == ProblemKind::Limit,
    });
    let missing = unit.missing_includes.iter().map(|include| Skipped {
        span: include.span,
        reason: format!("the header `{}` was not found", include.name),
        limit: false,
    });
    problems.chain(missing).collect()
}
