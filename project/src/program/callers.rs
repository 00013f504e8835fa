//! The programs that may call into a unit. Some findings in a file come only from its callers' runs.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use syclcheck_analyzer::source::Sources;

use super::index::{Depth, Index};
use crate::{Outcome, Project, is_source};

/// A unit's callers are analysed only if there are at most this many.
const MAX_CALLERS: usize = 4;
/// The callers' folder may hold this many sources for each unit that is checked, which bounds the
/// slowdown.
const SOURCES_PER_UNIT: usize = 64;

impl Index<'_> {
    /// The sources with a `main` that are analysed for the sake of a unit without one.
    pub fn callers_to_run(&self, unit: &Path, checked_units: usize) -> Vec<PathBuf> {
        let mut mains = self.nearest_mains(unit, SOURCES_PER_UNIT * checked_units);
        mains.retain(|main| is_source(main));
        match mains.len() <= MAX_CALLERS {
            true => mains,
            false => Vec::new(),
        }
    }

    /// The sources with a `main` in the nearest folder that has any.
    fn nearest_mains(&self, unit: &Path, max_sources: usize) -> Vec<PathBuf> {
        if self.spells_main(unit) {
            return Vec::new();
        }
        let (root, database) = (self.project.root_of(unit), self.database_listing(unit));
        let folders = unit.ancestors().skip(1);
        let areas = (folders.take_while(|folder| folder.starts_with(&root)))
            .map(|folder| self.area(folder, Depth::WithSubfolders, database.as_ref()));
        for area in areas {
            let sources = &area.searched.sources;
            if area.is_too_large || sources.len() > max_sources {
                break;
            }
            let mains = sources.iter().filter(|source| self.spells_main(source));
            let mains = Vec::from_iter(mains.cloned());
            if !mains.is_empty() {
                return mains;
            }
        }
        Vec::new()
    }

    /// Whether another file may call into the unit.
    pub fn exports_functions(&self, unit: &Path) -> bool {
        self.scan(unit).names.iter().any(|it| it.is_function)
    }
}

/// The callers that a check has left out. They may need a suppression or a baseline entry that
/// seems unused.
pub(crate) struct UnseenCallers<'a> {
    index: Index<'a>,
    outcome: &'a Outcome,
    checked: OnceCell<FxHashSet<&'a Path>>,
}

impl<'a> UnseenCallers<'a> {
    pub fn new(project: &'a Project, outcome: &'a Outcome, sources: &'a Sources) -> Self {
        UnseenCallers {
            index: Index::new(project, sources),
            outcome,
            checked: OnceCell::new(),
        }
    }

    /// Whether such a caller may reach a unit that reads the file.
    pub fn may_reach(&self, file: &Path) -> bool {
        let sources = self.index.sources;
        let mut readers = self.outcome.analyses.iter().filter(|analysis| {
            let mut files = analysis.report.files.iter();
            files.any(|&(read, _)| sources.file(read).path() == file)
        });
        readers.any(|analysis| self.may_call(&analysis.unit))
    }

    fn may_call(&self, unit: &Path) -> bool {
        let checked = self.checked.get_or_init(|| {
            let analysed = self.outcome.analyses.iter().map(|it| &it.unit);
            let all = analysed.chain(&self.outcome.files);
            all.map(PathBuf::as_path).collect()
        });
        let mains = self.index.nearest_mains(unit, usize::MAX);
        mains.iter().any(|main| !checked.contains(main.as_path()))
            && self.index.exports_functions(unit)
    }
}
