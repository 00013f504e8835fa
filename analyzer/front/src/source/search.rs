//! Finds a file whose exact path is not known.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::memo::lock;
use super::trail::observed;
use super::{Entry, FileProvider, Memo, Question, Sources, Trail};

/// The outward search stops short of a folder that holds more files and folders than this.
const MAX_SEARCH_ENTRIES: usize = 250_000;

/// Bounds the walk's recursion.
const MAX_PATH_DEPTH: usize = 100;

/// Searches for files, and lists each folder at most once, when it has to.
#[derive(Default)]
pub(crate) struct FileSearch {
    listings: Memo<PathBuf, Arc<[Entry]>>,
    roots: Memo<PathBuf, Arc<Path>>,
    index: Mutex<Index>,
}

/// The folders walked so far.
#[derive(Default)]
struct Index {
    folders: FxHashMap<Arc<Path>, Folder>,
    /// The files, keyed by their name in lower case.
    files: FxHashMap<String, Vec<FolderAndName>>,
}

type FolderAndName = (Arc<Path>, Box<OsStr>);

struct Folder {
    subfolders: Vec<Arc<Path>>,
    own_entries: usize,
    /// The number of entries including all subfolders, once that is counted or known to be too
    /// many.
    all_entries: Option<usize>,
}

impl FileSearch {
    /// The hash of the question's current answer, as an observation would hold it.
    pub(crate) fn answer(&self, sources: &Sources, question: &Question) -> Option<u64> {
        let provider = sources.provider();
        let ((), trail) = Trail::record(|| match question {
            // The session keeps what it loads, so a report's spans fit the text that was compared.
            Question::Contents(path) => _ = sources.load(path),
            Question::IsFile(path) => _ = provider.is_file(path),
            Question::Entries(folder) => drop(self.entries(sources, folder)),
            Question::Canonical(path) => drop(provider.canonical(path)),
            Question::AnyCase(folder, name) => drop(self.in_any_case(sources, folder, name)),
            Question::Suffix(root, start, name) => drop(self.by_suffix(sources, root, start, name)),
        });
        trail.observations().last().map(|it| it.answer)
    }

    /// The outer of the enclosing repository and the working directory; else `folder` itself.
    pub(crate) fn project_root(&self, sources: &Sources, folder: &Path) -> Arc<Path> {
        self.roots.get(folder, || {
            let is_repository = |folder: &&Path| {
                let git = folder.join(".git");
                let marks = [git.join("HEAD"), git];
                marks.iter().any(|mark| sources.provider().is_file(mark))
            };
            let repository = folder.ancestors().find(is_repository);
            let working = Some(sources.working_directory()).filter(|dir| folder.starts_with(dir));
            let roots = repository.into_iter().chain(working);
            let outer = roots.min_by_key(|root| root.as_os_str().len());
            outer.unwrap_or(folder).into()
        })
    }

    pub(crate) fn entries(&self, sources: &Sources, folder: &Path) -> Arc<[Entry]> {
        self.listings
            .get(folder, || sources.provider().entries(folder).into())
    }

    /// `folder/name`, whatever the letter case of `name`.
    pub(crate) fn in_any_case(
        &self,
        sources: &Sources,
        folder: &Path,
        name: &str,
    ) -> Option<PathBuf> {
        let question = || Question::AnyCase(folder.into(), name.into());
        observed(question, || self.find_in_any_case(sources, folder, name))
    }

    fn find_in_any_case(&self, sources: &Sources, folder: &Path, name: &str) -> Option<PathBuf> {
        let provider = sources.provider();
        let mut path = folder.to_path_buf();
        for part in name.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." {
                path.pop();
                continue;
            }
            let entries = self.entries(sources, &path);
            let names = entries.iter().map(|entry| &entry.name);
            let matches = names.filter(|name| name.eq_ignore_ascii_case(part));
            path.push(matches.min_by_key(|&name| (name != part, name))?);
        }
        provider.is_file(&path).then_some(path)
    }

    /// The file below `root` and nearest to `start` whose path ends in `name`.
    ///
    /// The last resorts are a name that starts above `root`, and then another letter case. Also
    /// `None` if several files with different contents are equally near.
    pub(crate) fn by_suffix(
        &self,
        sources: &Sources,
        root: &Path,
        start: &Path,
        name: &str,
    ) -> Option<PathBuf> {
        let question = || Question::Suffix(root.into(), start.into(), name.into());
        observed(question, || self.find_by_suffix(sources, root, start, name))
    }

    fn find_by_suffix(
        &self,
        sources: &Sources,
        root: &Path,
        start: &Path,
        name: &str,
    ) -> Option<PathBuf> {
        let provider = sources.provider();
        let parts = name.rsplit('/').filter(|part| !matches!(*part, "" | "."));
        let reversed_parts: Vec<&str> = parts.take_while(|part| *part != "..").collect();
        let has_exact_case = |path: &PathBuf| {
            let mut parts = path.iter().rev().zip(&reversed_parts);
            parts.all(|(found, wanted)| found == *wanted)
        };
        let (mut from_above, mut in_other_case) = (Vec::new(), Vec::new());
        for folder in start.ancestors().take_while(|dir| dir.starts_with(root)) {
            let mut index = lock(&self.index);
            if index.walk(provider, folder.into()) > MAX_SEARCH_ENTRIES {
                break;
            }
            let found = index.ending_in(folder, &reversed_parts);
            drop(index);
            let files = found.into_iter().filter(|path| provider.is_file(path));
            let (exact, others): (Vec<_>, Vec<_>) = files.partition(has_exact_case);
            // In a folder `lib`, `<lib/a.h>` means `lib/include/lib/a.h` rather than `lib/a.h`.
            let least_depth = folder.components().count() + reversed_parts.len();
            let is_inside = |path: &PathBuf| path.components().count() >= least_depth;
            let (inside, above): (Vec<_>, Vec<_>) = exact.into_iter().partition(is_inside);
            if !inside.is_empty() {
                return shallowest(provider, inside);
            }
            if from_above.is_empty() {
                from_above = above;
            }
            if in_other_case.is_empty() {
                in_other_case = others;
            }
        }
        shallowest(provider, from_above).or_else(|| shallowest(provider, in_other_case))
    }
}

fn shallowest(provider: &dyn FileProvider, mut found: Vec<PathBuf>) -> Option<PathBuf> {
    let depth = |path: &PathBuf| path.components().count();
    let least = found.iter().map(depth).min()?;
    found.retain(|path| depth(path) == least);
    found.sort();
    let (first, others) = found.split_first()?;
    if !others.is_empty() {
        let content = provider.read(first);
        if others.iter().any(|other| provider.read(other) != content) {
            return None;
        }
    }
    Some(first.clone())
}

impl Index {
    /// Indexes everything below `path` and counts it, unless that is past the limit.
    fn walk(&mut self, provider: &dyn FileProvider, path: Arc<Path>) -> usize {
        if !self.folders.contains_key(&path) {
            self.list(provider, &path);
        }
        let folder = &self.folders[&path];
        if let Some(count) = folder.all_entries {
            return count;
        }
        let mut count = folder.own_entries;
        for subfolder in folder.subfolders.clone() {
            if count > MAX_SEARCH_ENTRIES {
                break;
            }
            count += self.walk(provider, subfolder);
        }
        let finished = self.folders.entry(path);
        finished.and_modify(|folder| folder.all_entries = Some(count));
        count
    }

    fn list(&mut self, provider: &dyn FileProvider, path: &Arc<Path>) {
        let entries = provider.entries(path);
        let may_descend = path.components().count() < MAX_PATH_DEPTH;
        let mut folder = Folder {
            subfolders: Vec::new(),
            own_entries: entries.len(),
            all_entries: None,
        };
        for Entry { name, is_folder } in entries {
            if !is_folder {
                let key = name.to_string_lossy().to_ascii_lowercase();
                let namesakes = self.files.entry(key).or_default();
                namesakes.push((Arc::clone(path), name.into()));
            } else if may_descend && !is_hidden(&name) {
                folder.subfolders.push(path.join(name).into());
            }
        }
        self.folders.insert(Arc::clone(path), folder);
    }

    fn ending_in(&self, ancestor: &Path, reversed_parts: &[&str]) -> Vec<PathBuf> {
        let Some((name, folders)) = reversed_parts.split_first() else {
            return Vec::new();
        };
        let fits = |folder: &Path| {
            let mut names = folder.iter().rev();
            let same = |part: &&str| names.next().is_some_and(|n| n.eq_ignore_ascii_case(part));
            // Another search may have started in a hidden folder, which this one must not see.
            let below = folder.strip_prefix(ancestor);
            below.is_ok_and(|below| !below.iter().any(is_hidden)) && folders.iter().all(same)
        };
        let namesakes = self.files.get(&name.to_ascii_lowercase());
        let fitting = namesakes.into_iter().flatten().filter(|(dir, _)| fits(dir));
        fitting.map(|(dir, name)| dir.join(&**name)).collect()
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
