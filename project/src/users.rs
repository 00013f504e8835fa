//! Finds every unit that uses a file, since a fix in that file has to hold for all of them.
//!
//! Unlike the search for files to check, this one ignores `exclude` and `.gitignore`: an excluded
//! source is still compiled.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder};
use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_analyzer::preprocess::has_computed_include;
use syclcheck_analyzer::source::{FileId, Identity, Sources};
use syclcheck_analyzer::{Options, Session};

use crate::aliases::Identities;
use crate::discover::{is_cpp_unit, repository};
use crate::listed::is_for_another_tree;
use crate::{Analysis, Outcome, Project, is_source, parallel};

/// The most files and folders that are looked at below one root.
const MAX_ENTRIES: usize = 1_000_000;

pub(crate) struct Users<'a> {
    project: &'a Project,
    identities: &'a Identities,
    /// The files that are to be fixed.
    targets: &'a BTreeSet<PathBuf>,
    suspects: Vec<Suspect>,
    /// Why there may be units that were not found.
    gap: Option<String>,
}

/// A unit whose includes name a target, or could.
struct Suspect {
    unit: PathBuf,
    /// The targets that the unit includes, in any branch of an `#if`.
    named: Vec<PathBuf>,
    /// Only a full analysis can tell all that the unit includes.
    is_partial: bool,
    /// The unit's text or its configuration can't be read.
    is_unreadable: bool,
}

impl<'a> Users<'a> {
    pub fn search(
        project: &'a Project,
        session: &Session,
        outcome: &Outcome,
        identities: &'a Identities,
        targets: &'a BTreeSet<PathBuf>,
    ) -> Self {
        let mut users = Users {
            project,
            identities,
            targets,
            suspects: Vec::new(),
            gap: None,
        };
        let units = users.all_units(outcome, session.sources());
        let by_identity = targets.iter().map(|path| (identities.of(path), path));
        let by_identity: FxHashMap<Identity, &PathBuf> = by_identity.collect();
        let jobs = targets.first().and_then(|target| project.jobs(target));
        let scanned = parallel::map(&units, jobs, |unit| users.scan(unit, session, &by_identity));
        for (unit, suspect) in units.iter().zip(scanned) {
            match suspect {
                Ok(suspect) => users.suspects.extend(suspect),
                Err(_) => users.gap = Some(format!("`{}` could not be read", project.shown(unit))),
            }
        }
        users
    }

    /// The units to analyse before asking for a `doubt`.
    pub fn units(&self) -> Vec<PathBuf> {
        let readable = self.suspects.iter().filter(|it| !it.is_unreadable);
        readable.map(|suspect| suspect.unit.clone()).collect()
    }

    /// For each target that may have a user which no analysis shows, the reason.
    pub fn doubts(&self, outcome: &Outcome, sources: &Sources) -> FxHashMap<Identity, String> {
        let mut analyses: FxHashMap<&Path, Vec<&Analysis>> = FxHashMap::default();
        for analysis in &outcome.analyses {
            analyses.entry(&analysis.unit).or_default().push(analysis);
        }
        let mut doubts = FxHashMap::default();
        let mut doubt = |target: &Path, reason: &dyn Fn() -> String| {
            let identity = self.identities.of(target);
            doubts.entry(identity).or_insert_with(reason);
        };
        for suspect in &self.suspects {
            let analyses = analyses.get(&*suspect.unit).map_or(&[][..], Vec::as_slice);
            let files = analyses.iter().flat_map(|it| &it.report.files);
            let read: FxHashSet<Identity> = files
                .map(|&(file, _)| self.identities.of(sources.file(file).path()))
                .collect();
            let is_unread = |target: &&PathBuf| !read.contains(&self.identities.of(target));
            let unit = self.project.shown(&suspect.unit);
            let unseen = match suspect.is_unreadable {
                true => Some("could not be read"),
                false => (suspect.is_partial && analyses.iter().any(|it| is_open(it, sources)))
                    .then_some("has an `#include` that could not be followed"),
            };
            for target in suspect.named.iter().filter(is_unread) {
                doubt(target, &|| {
                    format!("`{unit}` may include it with other flags")
                });
            }
            if let Some(unseen) = unseen {
                for target in self.headers().filter(is_unread) {
                    doubt(target, &|| format!("`{unit}` {unseen}"));
                }
            }
        }
        if let Some(gap) = &self.gap {
            (self.headers()).for_each(|target| doubt(target, &|| gap.clone()));
        }
        doubts
    }

    /// The targets that are not sources. A source counts as included only where an `#include` names
    /// it.
    fn headers(&self) -> impl Iterator<Item = &'a PathBuf> + use<'a> {
        self.targets.iter().filter(|target| !is_source(target))
    }

    fn scan(
        &self,
        unit: &Path,
        session: &Session,
        targets: &FxHashMap<Identity, &PathBuf>,
    ) -> Option<Suspect> {
        // A broken configuration elsewhere must not fail this check.
        let ways = self.project.options(unit);
        let is_configured = ways.is_ok();
        let (mut named, mut is_partial) = (Vec::new(), false);
        for way in ways.unwrap_or_else(|_| vec![Options::default()]) {
            let included = session.included_files(unit, &way);
            let found = included.found.iter().map(|file| self.identities.of(file));
            named.extend(found.filter_map(|file| targets.get(&file).copied().cloned()));
            // The search for a header gives up if several have one name, so a missing include may
            // mean a target.
            let may_mean = |target: &&PathBuf| {
                let file_name = target.file_name().unwrap_or_default();
                let mut names = included.missing.iter().flat_map(|it| it.rsplit('/').next());
                names.any(|name| file_name.eq_ignore_ascii_case(name))
            };
            named.extend(self.headers().filter(may_mean).cloned());
            is_partial |= included.is_partial && self.headers().next().is_some();
        }
        (is_partial || !named.is_empty()).then(|| Suspect {
            unit: unit.into(),
            named,
            is_partial,
            is_unreadable: !is_configured || session.sources().load(unit).is_err(),
        })
    }

    /// The sources around the targets and their known users, and all that their databases list.
    fn all_units(&mut self, outcome: &Outcome, sources: &Sources) -> Vec<PathBuf> {
        let targets: FxHashSet<_> = (self.targets.iter())
            .map(|target| self.identities.of(target))
            .collect();
        let is_target = |&(file, _): &(FileId, _)| {
            targets.contains(&self.identities.of(sources.file(file).path()))
        };
        let known = outcome.analyses.iter();
        let known = known.filter(|analysis| analysis.report.files.iter().any(is_target));
        let real = self.targets.iter().flat_map(|path| path.canonicalize());
        let starts: BTreeSet<PathBuf> = (self.targets.iter().cloned().chain(real))
            .chain(known.map(|analysis| analysis.unit.clone()))
            .collect();
        let roots: BTreeSet<PathBuf> = starts.iter().map(|path| self.root_of(path)).collect();
        let asked_for = outcome.files.iter().filter(|file| is_cpp_unit(file));
        let mut units: BTreeSet<PathBuf> = asked_for.cloned().collect();
        let mut walked: Vec<PathBuf> = Vec::new();
        for root in roots {
            let real = root.canonicalize().unwrap_or_else(|_| root.clone());
            if !walked.iter().any(|done| real.starts_with(done)) {
                self.walk(&root, real.clone(), &mut units);
                walked.push(real);
            }
        }
        let databases = starts.iter().chain(&units);
        let mut databases: Vec<_> =
            (databases.flat_map(|it| self.project.database_of(it))).collect();
        databases.sort_by_key(Arc::as_ptr);
        databases.dedup_by(|a, b| Arc::ptr_eq(a, b));
        for database in databases.iter().filter(|it| !is_for_another_tree(it)) {
            // Ninja lists its link steps too, whose inputs may be missing or huge.
            let is_unit = |file: &&Path| is_cpp_unit(file) || sources.provider().read(file).is_ok();
            units.extend(database.files().filter(is_unit).map(Path::to_path_buf));
        }
        units.into_iter().collect()
    }

    /// A submodule's users lie in the repository around it.
    fn root_of(&self, file: &Path) -> PathBuf {
        let mut root = self.project.root_of(file);
        while root.join(".git").is_file()
            && let Some(outer) = root.parent().and_then(repository)
        {
            root = outer.into();
        }
        root
    }

    fn walk(&mut self, root: &Path, real_root: PathBuf, units: &mut BTreeSet<PathBuf>) {
        // A linked folder inside the root is walked under its own name.
        let enters = move |entry: &DirEntry| {
            let is_inside = |real: PathBuf| real.is_dir() && real.starts_with(&real_root);
            entry.file_name() != ".git"
                && !(entry.path_is_symlink() && entry.path().canonicalize().is_ok_and(is_inside))
        };
        let mut walker = WalkBuilder::new(root);
        walker.standard_filters(false).follow_links(true);
        let mut entries = walker.filter_entry(enters).build();
        for entry in entries.by_ref().take(MAX_ENTRIES) {
            match entry {
                Ok(entry) if is_cpp_unit(entry.path()) && entry.path().is_file() => {
                    units.insert(entry.into_path());
                }
                Err(error) if is_denied(&error) => self.gap = Some(error.to_string()),
                _ => {}
            }
        }
        if entries.next().is_some() {
            let root = self.project.shown(root);
            self.gap = Some(format!(
                "`{root}` holds over {MAX_ENTRIES} files and folders"
            ));
        }
    }
}

fn is_denied(error: &ignore::Error) -> bool {
    (error.io_error()).is_some_and(|cause| cause.kind() == ErrorKind::PermissionDenied)
}

/// Whether the unit may include files that its analysis did not reach. A library's own computed
/// includes lead to a project's header only through flags, which were followed.
fn is_open(analysis: &Analysis, sources: &Sources) -> bool {
    let report = &analysis.report;
    let skipped = report.skipped.iter().map(|region| &region.span);
    let mut unread = skipped.chain(&report.inactive);
    report.unchecked().next().is_some()
        || unread.any(|&span| {
            !analysis.is_library(sources.file(span.file).path())
                && has_computed_include(sources.slice(span))
        })
}
