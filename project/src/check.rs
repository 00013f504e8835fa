//! Deciding which translation units to analyse, and running them.

mod completion;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_analyzer::rules::{self, Rule};
use syclcheck_analyzer::source::{FileId, Identity, LoadError};
use syclcheck_analyzer::{Effort, Options, Report, Session, Skipped, Surrounding};

use crate::aliases::Identities;
use crate::cache::ReportCache;
use crate::program::{Index, Neighbours, list_imported_kernels};
use crate::users::Users;
use crate::{Analysis, Error, Outcome, Project, is_header, parallel};

/// A callback that gets how many files are done, and how many are known so far.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Sources and headers.
    pub files: &'a [PathBuf],
    /// The sources to analyse the headers through. With `None`, the project is searched.
    pub includers: Option<&'a [PathBuf]>,
    /// Also analyse the `main`s that may call the sources, for their findings in those sources.
    pub follow_callers: bool,
    /// Before offering a fix in a header, also analyse the project's other files that include it.
    pub vet_fixes: bool,
    /// Also do that for a fix in a source, which a test or a unity build may include.
    pub vet_source_fixes: bool,
    /// The documents open in an editor. An unclosed comment or the like in one is half-typed text.
    pub open_documents: &'a [PathBuf],
    /// A final adjustment to each unit's options.
    pub adjust: Option<&'a (dyn Fn(&mut Options) + Sync)>,
    pub progress: Option<Progress<'a>>,
}

impl Project {
    /// `Err` is an error in a configuration, database or board. A source file's own errors are in
    /// the outcome.
    pub fn check(&self, session: &Session, request: Request) -> Result<Outcome, Error> {
        let files: BTreeSet<PathBuf> = request
            .files
            .iter()
            .map(|file| self.absolute(file))
            .collect();
        let (headers, sources): (Vec<_>, Vec<_>) =
            files.iter().cloned().partition(|file| is_header(file));
        let identities = Identities::default();
        let index = Index::new(self, session.sources());
        let cache = files.first().and_then(|file| self.cache(session, file));
        let is_idle = |rule: &&Rule| files.iter().all(|file| self.is_idle(rule, file));
        let mut run = Run {
            idle_rules: rules::all().iter().copied().filter(is_idle).collect(),
            project: self,
            session,
            request,
            outcome: Outcome {
                files: files.into_iter().collect(),
                ..Outcome::default()
            },
            cache: cache.as_ref(),
            identities: &identities,
            index: &index,
            read: FxHashSet::default(),
            tried: FxHashSet::default(),
            is_vetting: false,
        };
        run.analyse(sources, false)?;
        run.analyse_headers(headers)?;
        if request.follow_callers {
            run.analyse(run.untried_callers(), true)?;
        }
        run.analyse_deferred()?;
        run.confirm_findings();
        run.outcome.imported_kernels =
            list_imported_kernels(&run.outcome, &index, session, run.jobs());
        self.conclude(session.sources(), &mut run.outcome)?;
        if request.vet_fixes {
            run.vet_fixes()?;
        }
        Ok(run.outcome)
    }

    /// The files on disk whose change could change the outcome.
    pub fn files_read(&self, session: &Session, outcome: &Outcome) -> BTreeSet<PathBuf> {
        let analysed = outcome.analyses.iter().flat_map(|it| it.report.all_files());
        let analysed = analysed.map(|file| session.sources().file(file).path().to_path_buf());
        let mut read: BTreeSet<PathBuf> = analysed.chain(self.inputs()).collect();
        // A file without SYCL may gain it through any of its headers.
        let others: Vec<&PathBuf> = outcome
            .files
            .iter()
            .filter(|&file| !read.contains(file))
            .collect();
        for file in others {
            let ways = self.options(file).unwrap_or_default();
            read.extend(
                ways.iter()
                    .flat_map(|way| session.included_files(file, way).found),
            );
            read.insert(file.clone());
        }
        read.retain(|file| file.is_file());
        read
    }
}

struct Run<'a> {
    project: &'a Project,
    session: &'a Session,
    request: Request<'a>,
    outcome: Outcome,
    /// The rules that are off for every requested file.
    idle_rules: Vec<&'static Rule>,
    cache: Option<&'a ReportCache<'a>>,
    identities: &'a Identities,
    index: &'a Index<'a>,
    /// The files that an analysed unit has read.
    read: FxHashSet<Identity>,
    /// The files that were tried as translation units.
    tried: FxHashSet<PathBuf>,
    /// Further units are analysed only for their say on the fixes.
    is_vetting: bool,
}

impl Run<'_> {
    fn analyse(&mut self, mut units: Vec<PathBuf>, is_context: bool) -> Result<(), Error> {
        let done = AtomicUsize::new(self.tried.len());
        units.retain(|unit| self.tried.insert(unit.clone()));
        let units = self.with_options(units)?;
        let results = parallel::map(&units, self.jobs(), |(unit, ways)| {
            let reports = ways.iter().filter_map(|way| {
                let neighbours = self.neighbours(unit, way);
                if !self.session.may_reach_sycl(unit, way) && !neighbours.may_lead_to_sycl() {
                    return None;
                }
                let report = self.report(unit, way, &self.effort_for(way), neighbours);
                Some(report.map(|report| (way.clone(), report)))
            });
            let reports: Result<Vec<_>, LoadError> = reports.collect();
            if let Some(progress) = self.request.progress {
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, self.tried.len());
            }
            reports
        });
        for ((unit, _), result) in units.into_iter().zip(results) {
            let error = |cause: &dyn Display| self.project.files.error(&unit, cause);
            match result {
                Ok(Ok(reports)) => self.keep(&unit, reports, is_context),
                Ok(Err(cause @ LoadError::TooLarge)) => {
                    self.keep_unread(&unit, format!("it is {cause}"), true);
                }
                Ok(Err(LoadError::NotFound)) if self.project.database_of(&unit).is_some() => {
                    let reason = "it is in the compile database, and does not exist";
                    self.keep_unread(&unit, reason.into(), false);
                }
                Ok(Err(cause)) => self.outcome.failures.push(error(&cause)),
                Err(panic) => self.outcome.failures.push(error(&panic)),
            }
        }
        Ok(())
    }

    /// Analyses a unit without the idle rules, unless one is on for a file that the unit reads.
    fn report(
        &self,
        unit: &Path,
        options: &Options,
        effort: &Effort,
        neighbours: Neighbours,
    ) -> Result<Report, LoadError> {
        let analyze = |options: &Options| match self.cache {
            Some(cache) => cache.analyze(unit, options, &neighbours),
            None => self.session.analyze_in(unit, options, Some(&neighbours)),
        };
        let project = self.project;
        let idle = &self.idle_rules;
        let mut fewer = options.clone();
        fewer.effort = effort.clone();
        fewer.idle_rules.extend(idle.iter().map(|rule| rule.name));
        let mut report = analyze(&fewer)?;
        let sources = self.session.sources();
        let mut files = report.all_files().map(|file| sources.file(file).path());
        let are_idle = files.all(|file| idle.iter().all(|rule| project.is_idle(rule, file)));
        drop(files);
        if !are_idle {
            fewer.idle_rules.clone_from(&options.idle_rules);
            report = analyze(&fewer)?;
        }
        report.imports.searched = neighbours.into_searched();
        Ok(report)
    }

    fn neighbours<'n>(&'n self, unit: &'n Path, options: &'n Options) -> Neighbours<'n> {
        Neighbours::new(self.index, self.session, unit, options)
    }

    fn identity(&self, file: FileId) -> Identity {
        (self.identities).of(self.session.sources().file(file).path())
    }

    fn keep_unread(&mut self, unit: &Path, reason: String, limit: bool) {
        self.outcome.unread.push(Skipped {
            span: self.session.sources().start_of_unread(unit),
            reason,
            limit,
            is_call: false,
            whole_unit: true,
        });
    }

    fn excuse_half_typed_text(&self, report: &mut Report) {
        let damage = report.skipped.iter_mut();
        for region in damage.filter(|region| region.whole_unit && !region.limit) {
            let file = self.identity(region.span.file);
            // A conflict marker or a binary file is not half-typed text.
            let text = self.session.sources().slice(region.span);
            let is_unclosed = text.starts_with(|c| !"<=".contains(c));
            let mut open = self.request.open_documents.iter();
            region.whole_unit = !(is_unclosed && open.any(|it| self.identities.of(it) == file));
        }
    }

    fn keep(&mut self, unit: &Path, reports: Vec<(Options, Report)>, is_context: bool) {
        for (options, mut report) in reports {
            self.excuse_half_typed_text(&mut report);
            // The headers of a unit that could not be analysed are still to be checked.
            if report.unchecked().next().is_none() {
                for &(file, _) in &report.files {
                    self.read.insert(self.identity(file));
                }
            }
            self.outcome.analyses.push(Analysis {
                unit: unit.to_path_buf(),
                options,
                report,
                is_context,
            });
        }
    }

    /// A header is analysed alone only if no source, and no other header, includes it.
    fn analyse_headers(&mut self, mut headers: Vec<PathBuf>) -> Result<(), Error> {
        headers.retain(|header| !self.is_read(header));
        let headers = self.with_options(headers)?;
        let included = parallel::map(&headers, self.jobs(), |(header, ways)| {
            let way = ways
                .iter()
                .find(|way| self.session.may_reach_sycl(header, way))?;
            Some(self.session.included_files(header, way).found)
        });
        // After a panic here, the header's analysis meets it again and reports it.
        let mut left: Vec<(PathBuf, Vec<PathBuf>)> = (headers.into_iter().zip(included))
            .filter_map(|((header, _), included)| {
                Some((header, included.unwrap_or(Some(Vec::new()))?))
            })
            .collect();
        let headers: Vec<PathBuf> = left.iter().map(|(header, _)| header.clone()).collect();
        self.analyse(self.untried_includers(&headers), true)?;
        loop {
            left.retain(|(header, _)| !self.is_read(header) && !self.tried.contains(header));
            if left.is_empty() {
                return Ok(());
            }
            self.analyse(outermost(&left), false)?;
        }
    }

    fn is_read(&self, header: &Path) -> bool {
        self.read.contains(&self.identities.of(header))
    }

    /// Lets every other includer of a file veto the fixes there. If one can't be analysed, the
    /// fixes are unsafe.
    fn vet_fixes(&mut self) -> Result<(), Error> {
        let (project, sources, identities) =
            (self.project, self.session.sources(), self.identities);
        let findings = self.outcome.findings.iter();
        let edits = findings
            .flat_map(|it| &it.diagnostic.fix)
            .flat_map(|fix| &fix.edits);
        let is_shared = |&path: &&Path| {
            self.request.vet_source_fixes || is_header(path) || !self.tried.contains(path)
        };
        let edited = edits.map(|edit| sources.file(edit.span.file).path());
        let shared: BTreeSet<PathBuf> = edited.filter(is_shared).map(Path::to_path_buf).collect();
        if shared.is_empty() {
            return Ok(());
        }
        let users = Users::search(project, self.session, &self.outcome, identities, &shared);
        let known = self.tried.len();
        self.is_vetting = true;
        self.analyse(users.units(), true)?;
        if self.tried.len() > known {
            self.conclude_fixes_again()?;
        }
        let doubts = users.doubts(&self.outcome, sources);
        let findings = self.outcome.findings.iter_mut();
        for fix in findings.flat_map(|it| &mut it.diagnostic.fix) {
            let mut edited = fix.edits.iter().map(|edit| sources.file(edit.span.file));
            let doubt =
                edited.find_map(|file| Some((file, doubts.get(&identities.of(file.path()))?)));
            if let Some((file, reason)) = doubt.filter(|_| fix.safe) {
                fix.safe = false;
                fix.title += &format!(" (not all users of `{}` are known: {reason})", file.name());
            }
        }
        Ok(())
    }

    /// Recomputes only the fixes: the units that were analysed to vet them change nothing else in
    /// the outcome.
    fn conclude_fixes_again(&mut self) -> Result<(), Error> {
        let mut vetted = Outcome {
            files: self.outcome.files.clone(),
            unread: self.outcome.unread.clone(),
            failures: self.outcome.failures.clone(),
            analyses: std::mem::take(&mut self.outcome.analyses),
            imported_kernels: self.outcome.imported_kernels.clone(),
            ..Outcome::default()
        };
        self.project.conclude(self.session.sources(), &mut vetted)?;
        self.outcome.analyses = vetted.analyses;
        let fixes: FxHashMap<_, _> = (vetted.findings.into_iter())
            .map(|it| ((it.rule.name, it.diagnostic.span), it.diagnostic.fix))
            .collect();
        for found in self
            .outcome
            .findings
            .iter_mut()
            .map(|it| &mut it.diagnostic)
        {
            found.fix = fixes.get(&(found.rule, found.span)).cloned().flatten();
        }
        Ok(())
    }

    fn untried_callers(&self) -> Vec<PathBuf> {
        let mut callers = BTreeSet::new();
        for Analysis {
            unit, is_context, ..
        } in &self.outcome.analyses
        {
            if *is_context || is_header(unit) {
                continue;
            }
            let mut mains = self.index.callers_to_run(unit, self.outcome.analyses.len());
            mains.retain(|main| !self.tried.contains(main));
            if !mains.is_empty() && self.index.exports_functions(unit) {
                callers.extend(mains);
            }
        }
        callers.into_iter().collect()
    }

    fn untried_includers(&self, headers: &[PathBuf]) -> Vec<PathBuf> {
        let is_untried = |path: &Path| !self.tried.contains(path);
        match self.request.includers {
            _ if headers.is_empty() => Vec::new(),
            Some(given) => (given.iter().map(|path| self.project.absolute(path)))
                .filter(|path| is_untried(path))
                .collect(),
            None => self
                .project
                .includers_among(self.session, headers, is_untried),
        }
    }

    fn with_options(&self, files: Vec<PathBuf>) -> Result<Vec<(PathBuf, Vec<Options>)>, Error> {
        let with_options = |file: PathBuf| {
            let mut ways = self.project.options(&file)?;
            if let Some(adjust) = self.request.adjust {
                ways.iter_mut().for_each(adjust);
            }
            Ok((file, ways))
        };
        files.into_iter().map(with_options).collect()
    }

    fn jobs(&self) -> Option<NonZeroUsize> {
        self.project.jobs(self.outcome.files.first()?)
    }
}

/// The headers that none of the others includes. Of headers that include each other, the first.
fn outermost(headers: &[(PathBuf, Vec<PathBuf>)]) -> Vec<PathBuf> {
    let mut covered: FxHashSet<&Path> = FxHashSet::default();
    let mut widest_first: Vec<_> = headers.iter().collect();
    widest_first.sort_by_key(|(_, included)| std::cmp::Reverse(included.len()));
    let mut roots = Vec::new();
    for (header, included) in widest_first {
        if !covered.contains(header.as_path()) {
            covered.extend(included.iter().map(PathBuf::as_path));
            roots.push(header.clone());
        }
    }
    roots.sort();
    roots
}
