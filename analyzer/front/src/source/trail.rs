//! Records what the file system was asked while a result was computed. A cache asks the same
//! questions again, and the result still holds if every answer does.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::{Entry, FileProvider, LoadError};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    Contents(PathBuf),
    IsFile(PathBuf),
    Entries(PathBuf),
    Canonical(PathBuf),
    /// A folder, and a name in it whose letter case does not matter.
    AnyCase(PathBuf, String),
    /// The project's root, the folder to search from, and the end of the file's path.
    Suffix(PathBuf, PathBuf, String),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Observation {
    pub question: Question,
    /// A hash of the answer.
    pub answer: u64,
}

enum Step {
    Observed(Observation),
    /// A shared result was used, which has this trail.
    Reused(Arc<[Step]>),
}

#[derive(Clone, Default)]
pub struct Trail(Option<Arc<[Step]>>);

thread_local! {
    /// The steps of the innermost recording.
    static STEPS: RefCell<Option<Vec<Step>>> = const { RefCell::new(None) };
}

/// Restores the enclosing recording, even after a panic.
struct Enclosing(Option<Vec<Step>>);

impl Drop for Enclosing {
    fn drop(&mut self) {
        STEPS.set(self.0.take());
    }
}

impl Trail {
    /// Calls `work` and records its trail. An enclosing recording sees nothing of it.
    pub fn record<T>(work: impl FnOnce() -> T) -> (T, Trail) {
        let _enclosing = Enclosing(STEPS.replace(Some(Vec::new())));
        let result = work();
        let steps = STEPS.take().filter(|steps| !steps.is_empty());
        (result, Trail(steps.map(Arc::from)))
    }

    /// Adds this trail to the current recording.
    pub fn replay(&self) {
        if let Some(steps) = &self.0 {
            add(|| Step::Reused(Arc::clone(steps)));
        }
    }

    /// The observations without duplicates, in the order in which they were first made.
    pub fn observations(&self) -> Vec<&Observation> {
        let (mut visited, mut known, mut all) =
            (FxHashSet::default(), FxHashSet::default(), Vec::new());
        let mut open = Vec::from_iter(self.0.iter().map(|steps| steps.iter()));
        while let Some(steps) = open.last_mut() {
            match steps.next() {
                Some(Step::Observed(it)) => all.extend(known.insert(it).then_some(it)),
                Some(Step::Reused(inner)) => {
                    open.extend(visited.insert(inner.as_ptr()).then(|| inner.iter()));
                }
                None => _ = open.pop(),
            }
        }
        all
    }
}

fn add(step: impl FnOnce() -> Step) {
    STEPS.with_borrow_mut(|steps| {
        if let Some(steps) = steps {
            steps.push(step());
        }
    });
}

/// A hash that is equal in every execution of one binary.
pub fn stable_hash(value: &impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Records one question in place of all that `search` asks, most of which its answer doesn't depend
/// on.
pub(super) fn observed<T: Hash>(
    question: impl FnOnce() -> Question,
    search: impl FnOnce() -> T,
) -> T {
    let (answer, _) = Trail::record(search);
    add(|| {
        Step::Observed(Observation {
            question: question(),
            answer: stable_hash(&answer),
        })
    });
    answer
}

/// A `OnceLock` that replays the trail of its initializer to every reader.
pub struct Tracked<T>(OnceLock<(T, Trail)>);

impl<T> Default for Tracked<T> {
    fn default() -> Self {
        Tracked(OnceLock::new())
    }
}

impl<T> Tracked<T> {
    pub fn get_or_init(&self, compute: impl FnOnce() -> T) -> &T {
        let (value, trail) = self.0.get_or_init(|| Trail::record(compute));
        trail.replay();
        value
    }

    /// `None` until it has a value.
    pub fn trail(&self) -> Option<&Trail> {
        self.0.get().map(|(_, trail)| trail)
    }
}

/// A provider that adds each question to the current recording.
pub(super) struct Recorder<P>(pub P);

impl<P: FileProvider> FileProvider for Recorder<P> {
    fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        let bytes = self.0.read(path);
        add(|| {
            Step::Observed(Observation {
                question: Question::Contents(path.into()),
                answer: bytes.as_deref().map_or_else(stable_hash, xxh3_64),
            })
        });
        bytes
    }

    fn is_file(&self, path: &Path) -> bool {
        observed(|| Question::IsFile(path.into()), || self.0.is_file(path))
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        let sorted = || {
            let mut entries = self.0.entries(folder);
            entries.sort_unstable();
            entries
        };
        observed(|| Question::Entries(folder.into()), sorted)
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        observed(
            || Question::Canonical(path.into()),
            || self.0.canonical(path),
        )
    }
}
