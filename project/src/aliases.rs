//! Chooses one name for a file that links give several.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use syclcheck_analyzer::source::{FileId, Identity, Sources, lock};

use crate::Outcome;

/// Caches each path's identity. Saving a file may change its identity, so this is for one check
/// only.
#[derive(Default)]
pub(crate) struct Identities(Mutex<FxHashMap<PathBuf, Identity>>);

impl Identities {
    pub fn of(&self, path: &Path) -> Identity {
        let mut known = lock(&self.0);
        match known.get(path) {
            Some(identity) => identity.clone(),
            None => (known.entry(path.into()).or_insert(Identity::of(path))).clone(),
        }
    }
}

/// Moves what the units report about one file to one of its names, so that it can be merged.
pub(crate) fn unify_names(outcome: &mut Outcome, sources: &Sources) {
    let renamed = renamings(outcome, sources);
    if renamed.is_empty() {
        return;
    }
    for report in outcome.analyses.iter_mut().map(|it| &mut it.report) {
        for span in report.shared_spans_mut() {
            span.file = *renamed.get(&span.file).unwrap_or(&span.file);
        }
        // The old names stay, since a build depends on the link too.
        for (file, included_at) in report.files.clone() {
            let is_new = |name: &&FileId| report.files.iter().all(|(read, _)| read != *name);
            let name = renamed.get(&file).filter(is_new).copied();
            report.files.extend(name.map(|name| (name, included_at)));
        }
    }
}

/// How a name became known. The name whose origin sorts first is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    AskedFor,
    Read,
    ReadForContext,
}

fn renamings(outcome: &Outcome, sources: &Sources) -> FxHashMap<FileId, FileId> {
    let mut read: FxHashMap<FileId, Origin> = FxHashMap::default();
    for analysis in &outcome.analyses {
        let origin = match analysis.is_context {
            true => Origin::ReadForContext,
            false => Origin::Read,
        };
        for file in analysis.report.all_files() {
            let known = read.entry(file).or_insert(origin);
            *known = origin.min(*known);
        }
    }
    let read = (read.into_iter()).map(|(file, origin)| (sources.file(file).path(), origin));
    let asked_for = outcome.files.iter().map(|path| (&**path, Origin::AskedFor));
    let origins: FxHashMap<&Path, Origin> = read.chain(asked_for).collect();
    let mut names: FxHashMap<Identity, Vec<&Path>> = FxHashMap::default();
    for &path in origins.keys() {
        names.entry(Identity::of(path)).or_default().push(path);
    }
    let mut renamed = FxHashMap::default();
    for mut names in names.into_values().filter(|names| names.len() > 1) {
        let is_linked = |path: &Path| path.canonicalize().is_ok_and(|real| real != path);
        names.sort_by_cached_key(|&path| (origins[path], is_linked(path), path));
        let mut files = names.into_iter().flat_map(|path| sources.load(path));
        let Some(kept) = files.next() else {
            continue;
        };
        // An editor may hold different text under two names.
        let content = |file| sources.file(file).content_id();
        let others = files.filter(|&file| content(file) == content(kept));
        renamed.extend(others.map(|file| (file, kept)));
    }
    renamed
}
