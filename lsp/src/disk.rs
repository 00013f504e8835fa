//! The files that an analysis sees, and noticing when they change.
//!
//! Many editors report no changes on disk, and none reports those outside the workspace. So each
//! analysis notes what it looked at, and the server looks again from time to time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use syclcheck_analyzer::source::{Entry, FileProvider, LoadError, Overlay};

/// `None` where there is no such file.
type Stamp = Option<(Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok().filter(|found| found.is_file())?;
    Some((metadata.modified().ok(), metadata.len()))
}

/// Files, each as it was when first looked at.
#[derive(Debug, Default)]
pub struct Stamps(HashMap<PathBuf, Stamp>);

impl Stamps {
    pub fn note(&mut self, path: &Path) -> Stamp {
        match self.0.get(path) {
            Some(&known) => known,
            None => *self.0.entry(path.into()).or_insert(stamp(path)),
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    /// The files that differ in `now`, which is filled as needed.
    pub fn changed<'a>(&'a self, now: &'a mut Stamps) -> impl Iterator<Item = &'a Path> {
        let changed = self
            .0
            .iter()
            .filter(|&(path, then)| now.note(path) != *then);
        changed.map(|(path, _)| path.as_path())
    }
}

/// Folder listings. Without them, a missing header would cost a walk of the project on each key.
pub type Listings = Arc<Mutex<HashMap<PathBuf, Vec<Entry>>>>;

/// Unsaved text over the disk, with a record of what was looked at.
pub struct RecordingFiles {
    pub overlay: Overlay,
    /// Each open document's path without links, and as the editor has it.
    pub open: Vec<(PathBuf, PathBuf)>,
    pub listings: Listings,
    pub seen: Arc<Mutex<Stamps>>,
}

impl RecordingFiles {
    /// The open document that a path leads to through links.
    fn document<'a>(&'a self, path: &Path) -> Option<&'a Path> {
        let has_the_name = |(real, _): &(PathBuf, _)| real.file_name() == path.file_name();
        if self.open.iter().any(|(_, open)| open == path) || !self.open.iter().any(has_the_name) {
            return None;
        }
        let target = path.canonicalize().ok()?;
        let found = self.open.iter().find(|(real, _)| *real == target);
        found.map(|(_, open)| open.as_path())
    }
}

impl FileProvider for RecordingFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        let path = self.document(path).unwrap_or(path);
        lock(&self.seen).note(path);
        self.overlay.read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        lock(&self.seen).note(path).is_some() || self.open.iter().any(|(_, open)| open == path)
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        let mut listings = lock(&self.listings);
        let listing = listings.entry(folder.into());
        (listing.or_insert_with(|| self.overlay.entries(folder))).clone()
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        self.overlay.canonical(path)
    }
}

/// The caches behind these locks stay sound after a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
