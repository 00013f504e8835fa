//! The analyzer's entry point: from a file and its options to a report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use syclcheck_engine::{Cancel, command_words};
use syclcheck_front::headers::{LibraryFacts, LibraryHeaders};
use syclcheck_front::options::{Effort, Options};
use syclcheck_front::preprocess::{self, Doubt, IncludedFiles, Pass, Preprocessed, Preprocessor};
use syclcheck_front::source::{FileId, FileProvider, LoadError, Memo, Question, Sources, Span};
use syclcheck_front::syntax::{Parser, ast};
use syclcheck_graph::Coverage;
use syclcheck_graph::size::Variable;

use crate::imports::{ImportCache, Request, Surrounding};
use crate::pass::{Evaluated, Findings, Kernels, Reading};
use crate::{Diagnostic, Report, coverage, guesses};

/// A session caches what it reads for all its threads, so make a new one when files change.
pub struct Session {
    pub(crate) preprocessor: Preprocessor,
    pub(crate) parser: Parser,
    pub(crate) cancel: Cancel,
    pub(crate) headers: LibraryHeaders,
    pub(crate) imports: ImportCache,
    /// It analyses only a part of what the sessions before and after it do.
    is_partial: bool,
    answers: Memo<Question, Option<u64>>,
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
            cancel: Cancel::default(),
            headers: LibraryHeaders::default(),
            imports: ImportCache::default(),
            is_partial: false,
            answers: Memo::default(),
        }
    }

    pub fn sources(&self) -> &Sources {
        self.preprocessor.sources()
    }

    /// The files that spans point into, without the caches.
    pub fn shared_sources(&self) -> Arc<Sources> {
        self.preprocessor.shared_sources()
    }

    /// Once `cancel` is set, evaluations end, and their reports say that they are incomplete.
    pub fn cancelled_by(self, cancel: Cancel) -> Self {
        Session { cancel, ..self }
    }

    /// The successor keeps what earlier sessions have imported, even if this one doesn't need it.
    pub fn partial(self) -> Self {
        let is_partial = true;
        Session { is_partial, ..self }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_set()
    }

    /// A session for the files as they are now. It keeps the tokens and trees that are still valid.
    pub fn into_successor(self, provider: impl FileProvider + 'static) -> Self {
        Session {
            preprocessor: self.preprocessor.successor(provider),
            parser: self.parser,
            imports: self
                .imports
                .into_successor(self.is_partial || self.cancel.is_set()),
            cancel: Cancel::default(),
            headers: LibraryHeaders::default(),
            is_partial: false,
            answers: Memo::default(),
        }
    }

    /// The hash of the question's answer in this session, as an observation would hold it.
    pub fn answer(&self, question: &Question) -> Option<u64> {
        (self.answers).get(question, || self.preprocessor.answer(question))
    }

    /// A cheap test. True for a file that can't be read, so that `analyze` reports why.
    pub fn may_reach_sycl(&self, path: &Path, options: &Options) -> bool {
        let options = preprocess_options(options);
        self.preprocessor
            .may_reach_sycl(path, &options)
            .unwrap_or(true)
    }

    /// Every other file that the unit may read, whatever its `#if`s say. This is cheap.
    pub fn included_files(&self, path: &Path, options: &Options) -> IncludedFiles {
        self.preprocessor
            .included_files(path, &preprocess_options(options))
    }

    /// Analyses the unit alone, so that what it only declares is unknown.
    pub fn analyze(&self, path: &Path, options: &Options) -> Result<Report, LoadError> {
        self.analyze_in(path, options, None)
    }

    /// Follows the unit's calls and globals into the files around it.
    pub fn analyze_in(
        &self,
        path: &Path,
        options: &Options,
        surrounding: Option<&dyn Surrounding>,
    ) -> Result<Report, LoadError> {
        let file = self.sources().load(path)?;
        let (mut report, doubt) = self.run_passes(file, options, surrounding, None);
        if let Some(doubt) = doubt.filter(|_| !report.diagnostics.is_empty()) {
            let (unguessed, _) = self.run_passes(file, options, surrounding, Some(doubt));
            guesses::hold_back(&mut report, &unguessed, doubt);
            report.imports.add_files(&unguessed.imports);
        }
        Ok(report)
    }

    /// With a doubt, only the findings are computed. Also returns what a further pass must doubt.
    fn run_passes(
        &self,
        file: FileId,
        options: &Options,
        surrounding: Option<&dyn Surrounding>,
        doubt: Option<Doubt>,
    ) -> (Report, Option<Doubt>) {
        let flags = preprocess::Options {
            doubt,
            drops_other_code: true,
            ..preprocess_options(options)
        };
        let kernels = match doubt.is_some() || options.effort.is_selective() {
            true => Kernels::Omitted,
            false => Kernels::Described,
        };
        let mut host = self.preprocessor.run(file, &flags, Pass::Host);
        let evaluate = |unit, pass, kernels| {
            let request = surrounding.map(|surrounding| Request {
                surrounding,
                pass,
                doubt,
            });
            self.evaluate(file, unit, options, kernels, request)
        };
        let read = |pass: &mut Evaluated, findings, plans: bool| {
            let plans = plans && doubt.is_none();
            pass.read(Reading { findings, plans }, options, self.sources())
        };
        Variable::restart_numbering();
        let for_device = || self.preprocessor.run(file, &flags, Pass::Device);
        let device = (host.depends_on_pass && host.reaches_sycl).then(for_device);
        let left = host
            .doubt()
            .max(device.as_ref().and_then(Preprocessed::doubt));
        let (mut host, device, found) = match device {
            Some(device) if device.tokens != host.tokens || device.aborted => {
                let may_omit_host = options.effort != Effort::Full
                    && !options.insights
                    && !host.aborted
                    && command_words(&host.tokens).eq(command_words(&device.tokens));
                let mut device = evaluate(device, Pass::Device, kernels);
                let mut found = read(&mut device, Findings::All, false);
                if may_omit_host && found.diagnostics.is_empty() {
                    found.omitted.host_pass = true;
                    return (merge_files(found, Evaluated::blank(&mut host).report), None);
                }
                (evaluate(host, Pass::Host, Kernels::Omitted), device, found)
            }
            alike => match evaluate(host, Pass::Host, kernels) {
                host if host.imports_differ => {
                    let device = alike.unwrap_or_else(for_device);
                    let mut device = evaluate(device, Pass::Device, kernels);
                    let found = read(&mut device, Findings::All, false);
                    (host, device, found)
                }
                mut only => {
                    let left = left.max(only.doubt);
                    let report = read(&mut only, Findings::All, true);
                    let report = match alike {
                        Some(mut it) => merge_files(report, Evaluated::blank(&mut it).report),
                        None => report,
                    };
                    return (report, left);
                }
            },
        };
        let left = left.max(host.doubt).max(device.doubt);
        let same_host_side = host.has_host_side_of(&device);
        let findings = match same_host_side {
            true => Findings::Like(&found),
            false => Findings::All,
        };
        let host = read(&mut host, findings, true);
        (merge_passes(host, found, same_host_side), left)
    }

    /// Takes the library's own code out of the unit, and parses the rest.
    pub(crate) fn parse(
        &self,
        unit: &mut Preprocessed,
        library: &LibraryFacts,
    ) -> (ast::Unit, Coverage) {
        (unit.written).retain(|it| !library.own_files.contains(&it.file));
        let coverage = coverage::of_text(unit);
        library.remove_own_code(&mut unit.tokens);
        (self.parser.parse(&unit.tokens), coverage)
    }

    fn evaluate(
        &self,
        file: FileId,
        mut unit: Preprocessed,
        options: &Options,
        kernels: Kernels,
        request: Option<Request>,
    ) -> Evaluated {
        let may_lead_to_sycl = || request.is_some_and(|it| it.surrounding.may_lead_to_sycl());
        if unit.aborted || !unit.reaches_sycl && !may_lead_to_sycl() {
            return Evaluated::blank(&mut unit);
        }
        let library = self.headers.facts(&self.preprocessor, &unit);
        Evaluated::new(file, unit, library, self, options, kernels, request)
    }
}

/// Kernels come from the device pass. A finding must hold in both passes, since each may have its
/// own constants. If both see the same host program, a finding in device-only code counts too.
fn merge_passes(mut host: Report, mut device: Report, same_host_side: bool) -> Report {
    doubt_fixes(&mut host, &device);
    doubt_fixes(&mut device, &host);
    if same_host_side {
        let is_device_only = |span: Span| {
            let mut branches = host.inactive.iter();
            branches.any(|it| it.file == span.file && (it.start..it.end).contains(&span.start))
        };
        let is_proved = |found: &Diagnostic| {
            let labels = found.labels.iter().map(|label| label.span);
            is_among(found, &host.diagnostics) || labels.chain([found.span]).any(is_device_only)
        };
        let (proved, others): (Vec<_>, Vec<_>) = device.diagnostics.drain(..).partition(is_proved);
        host.vetoes
            .retain(|(rule, _)| others.iter().any(|it| it.rule == *rule));
        host.vetoes.append(&mut device.vetoes);
        host.diagnostics = proved;
    } else {
        host.diagnostics
            .retain(|found| is_among(found, &device.diagnostics));
        host.vetoes.append(&mut device.vetoes);
        for parameter in device
            .kernels
            .iter_mut()
            .flat_map(|kernel| &mut kernel.entry.parameters)
        {
            (parameter.allocation, parameter.always_zero) = (None, None);
        }
    }
    crate::census::merge_passes(&mut host.commands, std::mem::take(&mut device.commands));
    host.kernels = std::mem::take(&mut device.kernels);
    host.kernel_gaps = std::mem::take(&mut device.kernel_gaps);
    if host.graph_dump != device.graph_dump {
        host.graph_dump += &format!("device pass\n{}", device.graph_dump);
    }
    merge_files(host, device)
}

pub(crate) fn is_among(found: &Diagnostic, others: &[Diagnostic]) -> bool {
    others
        .iter()
        .any(|other| (other.rule, other.span) == (found.rule, found.span))
}

/// A fix is unsafe where the other pass has its finding without a safe fix.
fn doubt_fixes(report: &mut Report, other: &Report) {
    let others = other.diagnostics.iter();
    let doubted = others.filter(|it| it.fix.as_ref().is_none_or(|fix| !fix.safe));
    let doubted: FxHashSet<_> = doubted.map(|it| (it.rule, it.span)).collect();
    for found in &mut report.diagnostics {
        if let Some(fix) = &mut found.fix {
            fix.safe &= !doubted.contains(&(found.rule, found.span));
        }
    }
}

/// Merges the files that were read and the regions that were skipped.
fn merge_files(mut host: Report, mut device: Report) -> Report {
    device
        .skipped
        .retain(|skipped| !host.skipped.contains(skipped));
    host.skipped.append(&mut device.skipped);
    device
        .files
        .retain(|(file, _)| host.files.iter().all(|(read, _)| read != file));
    host.files.append(&mut device.files);
    host.imports.add_files(&device.imports);
    host.omitted.add(device.omitted);
    host.steps += device.steps;
    host.inactive.retain(|span| device.inactive.contains(span));
    host
}

pub(crate) fn preprocess_options(options: &Options) -> preprocess::Options {
    preprocess::Options {
        include_dirs: options.include_dirs.clone(),
        system_dirs: options.system_include_dirs.clone(),
        sycl_include: options.sycl_include.clone(),
        macros: options.macros.clone(),
        forced_includes: options.forced_includes.clone(),
        standard: options.standard.clone(),
        command: Arc::clone(&options.command),
        target: options.target,
        project_root: options.project_root.clone(),
        doubt: None,
        drops_other_code: false,
    }
}
