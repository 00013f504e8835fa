//! The rule `duplicate-kernel-name`, over the files that are known to be one program.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_analyzer::rules::duplicate_kernel_name;
use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::{Diagnostic, KernelReport, Session, named_kernels};

use super::Index;
use crate::merge::place;
use crate::{Analysis, Outcome, Project, parallel};

/// The kernels of the sources that a `main` has called into, and that were not analysed themselves.
pub(crate) fn list_imported_kernels(
    outcome: &Outcome,
    index: &Index,
    session: &Session,
    jobs: Option<NonZeroUsize>,
) -> FxHashMap<PathBuf, Vec<KernelReport>> {
    let analysed = FxHashSet::from_iter(outcome.analyses.iter().map(|it| &*it.unit));
    let mut unlisted = BTreeSet::new();
    for analysis in &outcome.analyses {
        let others = imported_by(analysis, session.sources());
        if analysis.report.imports.is_from_main {
            unlisted.extend(others.filter(|source| !analysed.contains(source)));
        }
    }
    let unlisted = Vec::from_iter(unlisted);
    let listed = parallel::map(&unlisted, jobs, |source| {
        match &index.project.options(source).unwrap_or_default()[..] {
            [way] if session.may_reach_sycl(source, way) => session.list_kernels(source, way),
            _ => Vec::new(),
        }
    });
    let sources = unlisted.into_iter().map(Path::to_path_buf);
    (sources.zip(listed.into_iter().map(Result::unwrap_or_default))).collect()
}

fn imported_by<'a>(analysis: &'a Analysis, sources: &'a Sources) -> impl Iterator<Item = &'a Path> {
    let units = analysis.report.imports.units.iter();
    units.map(|&file| sources.file(file).path())
}

impl Project {
    /// Each finding, with a unit of its program.
    pub(crate) fn duplicate_kernel_names<'a>(
        &self,
        outcome: &'a Outcome,
        sources: &'a Sources,
    ) -> Vec<(&'a Analysis, Diagnostic)> {
        let mut analyses = Vec::from_iter(outcome.analyses.iter());
        analyses.retain(|analysis| !analysis.report.is_damaged());
        analyses.sort_by_key(|analysis| analysis.is_context);
        let mut ways: FxHashMap<&Path, Vec<&Analysis>> = FxHashMap::default();
        for &analysis in &analyses {
            ways.entry(&analysis.unit).or_default().push(analysis);
        }
        // If a file is compiled in several ways, it is unknown which one is in the program.
        let kernels_of = |source: &Path| match ways.get(source).map(Vec::as_slice) {
            Some([only]) => &only.report.kernels[..],
            Some(_) => &[],
            None => (outcome.imported_kernels.get(source)).map_or(&[][..], Vec::as_slice),
        };
        let mut programs: Vec<(&Analysis, Vec<&Path>)> = Vec::new();
        let mut targets = BTreeMap::new();
        for &analysis in &analyses {
            programs.push((analysis, imported_by(analysis, sources).collect()));
            let Some(database) = self.database_of(&analysis.unit) else {
                continue;
            };
            let is_built_once = ways[&*analysis.unit].len() == 1;
            for target in database.cmake_targets(&analysis.unit) {
                if is_built_once {
                    let key = (Arc::as_ptr(&database), target.to_string());
                    let first = *targets.entry(key).or_insert(programs.len() - 1);
                    programs[first].1.push(&analysis.unit);
                }
            }
        }
        let (mut found, mut places) = (Vec::new(), FxHashSet::default());
        for (analysis, others) in programs {
            let all = others.into_iter().map(kernels_of);
            let all = all.chain([&analysis.report.kernels[..]]);
            let clashes = duplicate_kernel_name::findings(all.flat_map(named_kernels), sources);
            let new = clashes
                .into_iter()
                .filter(|it| places.insert(place(it.span)));
            found.extend(new.map(|diagnostic| (analysis, diagnostic)));
        }
        found
    }
}
