//! Whether a check may have left out a program that calls into a unit.

use std::cell::OnceCell;
use std::path::Path;

use rustc_hash::FxHashSet;
use syclcheck_analyzer::source::Sources;

use super::index::{Depth, Index};
use crate::{Outcome, Project};

/// Some findings in a file come only from its callers' runs. Without those runs, a suppression or a
/// baseline's entry can't be called unused.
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

    /// The nearest folder with a `main` decides.
    fn may_call(&self, unit: &Path) -> bool {
        let scan = self.index.scan(unit);
        if self.index.has_main(unit) || !scan.names.iter().any(|it| it.is_function) {
            return false;
        }
        let checked = self.checked.get_or_init(|| {
            let analysed = self.outcome.analyses.iter().map(|it| &it.unit);
            analysed
                .chain(&self.outcome.files)
                .map(|it| &**it)
                .collect()
        });
        let root = self.index.project.root_of(unit);
        let folders = unit.ancestors().skip(1);
        let areas = (folders.take_while(|folder| folder.starts_with(&root)))
            .map(|folder| self.index.area(folder, Depth::WithSubfolders, None));
        let mut areas = areas.take_while(|it| !it.is_too_large);
        let nearest = areas.find(|area| !self.index.mains(area).is_empty());
        nearest
            .is_some_and(|area| (self.index.mains(&area).iter()).any(|it| !checked.contains(&**it)))
    }
}
