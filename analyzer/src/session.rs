//! The analyzer's entry point: from a file and its options to a report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::flow::Evaluator;
use crate::library::headers::{Implementation, LibraryHeaders};
use crate::preprocess::{self, Pass, Preprocessed, Preprocessor, ProblemKind};
use crate::signature::Surroundings;
use crate::source::{FileId, FileProvider, LoadError, Sources, Span};
use crate::syntax::Parser;
use crate::{Options, Report, Skipped, rules, transfers};

/// The stack that a thread needs to call [`Session::analyze`].
pub const STACK_BYTES: usize = 256 << 20;

/// Caches what it reads for all its threads, so make a new one when files change.
pub struct Session {
    preprocessor: Preprocessor,
    parser: Parser,
    headers: LibraryHeaders,
}

impl Session {
    pub fn new(
        provider: impl FileProvider + 'static,
        working_directory: impl Into<PathBuf>,
    ) -> Self {
        let sources = Arc::new(Sources::new(provider, working_directory));
        Session {
            preprocessor: Preprocessor::new(sources),
            parser: Parser::default(),
            headers: LibraryHeaders::default(),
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
        let (file, flags) = (self.sources().load(path)?, preprocess_options(options));
        let host = self.preprocessor.run(file, &flags, Pass::Host);
        let device = (host.depends_on_pass && host.reaches_sycl)
            .then(|| self.preprocessor.run(file, &flags, Pass::Device));
        let Some(device) = device else {
            return Ok(self.analyze_pass(file, host, options, Role::Only).0);
        };
        let (device, device_side) = self.analyze_pass(file, device, options, Role::Device);
        let (host, host_side) = self.analyze_pass(file, host, options, Role::Host(&device_side));
        Ok(merge_passes(host, device, host_side == device_side))
    }

    /// Also gives the places of the host's events, by which two passes are compared.
    fn analyze_pass(
        &self,
        file: FileId,
        mut unit: Preprocessed,
        options: &Options,
        role: Role,
    ) -> (Report, Vec<Span>) {
        let mut report = Report {
            files: unit
                .files
                .iter()
                .map(|read| (read.file, read.included_at))
                .collect(),
            uses_sycl: unit.reaches_sycl,
            skipped: not_preprocessed(&unit),
            inactive: std::mem::take(&mut unit.inactive),
            ..Report::default()
        };
        if !unit.reaches_sycl || unit.aborted {
            return (report, Vec::new());
        }
        let library = self.headers.facts(&self.preprocessor, &unit);
        if let Some(header) = library
            .header
            .as_ref()
            .filter(|header| report.files.iter().all(|(read, _)| *read != header.file))
        {
            report.files.push((header.file, Some(header.included_at)));
        }
        unit.tokens
            .retain(|token| !library.own_files.contains(&token.span.file));
        let tree = self.parser.parse(&unit.tokens);
        drop(std::mem::take(&mut unit.tokens));

        let mut evaluator = Evaluator::new(options);
        evaluator.run_unit(&tree, file);
        if !matches!(role, Role::Host(_)) {
            let surroundings = Surroundings {
                tree: &tree,
                misses_headers: !unit.missing_includes.is_empty(),
                is_dpcpp: library.implementation == Implementation::Dpcpp,
            };
            report.kernels = evaluator.kernel_reports(unit.usm_address_spaces, &surroundings);
        }
        for kernel in &mut report.kernels {
            kernel.span = self.sources().spelling(kernel.span);
        }
        let graph = evaluator.finish(file, &mut report.skipped);

        let host_side = match role {
            Role::Only => Vec::new(),
            _ => graph.host_side(),
        };
        let wants_findings = !matches!(role, Role::Host(other) if other == host_side);
        let wants_plans = role != Role::Device && (options.transfers || options.insights);
        if wants_findings || wants_plans {
            let context =
                rules::Context::new(&graph, options, self.sources(), &library, &tree.attributes);
            if wants_findings {
                (report.diagnostics, report.vetoes) = rules::check(&context, &mut report.skipped);
            }
            if wants_plans {
                transfers::fill(&mut report, &context, unit.usm_address_spaces);
            }
        }
        (report, host_side)
    }
}

/// Which of a unit's passes is analysed. Each leaves out what `merge_passes` takes from the other.
#[derive(Clone, Copy, PartialEq)]
enum Role<'a> {
    Only,
    Device,
    /// With the host's events as the device pass saw them.
    Host(&'a [Span]),
}

/// Kernels are the device pass's. So are the findings, where both passes see one host program;
/// otherwise only those that hold in both are proved.
fn merge_passes(mut host: Report, mut device: Report, same_host_side: bool) -> Report {
    if same_host_side {
        (host.diagnostics, host.vetoes) = (device.diagnostics, device.vetoes);
    } else {
        host.diagnostics.retain(|found| {
            device
                .diagnostics
                .iter()
                .any(|other| (other.rule, other.span) == (found.rule, found.span))
        });
        host.vetoes.append(&mut device.vetoes);
        for parameter in device
            .kernels
            .iter_mut()
            .flat_map(|kernel| &mut kernel.entry.parameters)
        {
            (parameter.allocation, parameter.always_zero) = (None, None);
        }
    }
    host.kernels = device.kernels;
    device
        .skipped
        .retain(|skipped| !host.skipped.contains(skipped));
    host.skipped.append(&mut device.skipped);
    device
        .files
        .retain(|(file, _)| host.files.iter().all(|(read, _)| read != file));
    host.files.append(&mut device.files);
    host.inactive.retain(|span| device.inactive.contains(span));
    host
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
