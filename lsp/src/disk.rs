//! The files that an analysis sees, and noticing when they change.
//!
//! Many editors report no changes on disk, and none reports those outside the workspace. So each
//! analysis notes what it looked at, and the server looks again from time to time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use syclcheck_analyzer::source::{Entry, FileProvider, LoadError, MAX_FILE_BYTES, Overlay, lock};

use crate::document::{Document, Snapshot};

/// `None` where there is no such file.
type Stamp = Option<(Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok().filter(|found| found.is_file())?;
    Some((metadata.modified().ok(), metadata.len()))
}

/// The stamp of each file when it was first examined.
#[derive(Debug, Default)]
pub struct Stamps {
    files: HashMap<PathBuf, Stamp>,
    /// A folder was listed too, so a file of any name may matter.
    pub has_listed: bool,
}

impl Stamps {
    pub fn note(&mut self, path: &Path) -> Stamp {
        match self.files.get(path) {
            Some(&known) => known,
            None => *self.files.entry(path.into()).or_insert(stamp(path)),
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    /// The files whose stamps differ in `now`, which is filled as needed.
    pub fn changed<'a>(&'a self, now: &'a mut Stamps) -> impl Iterator<Item = &'a Path> {
        let changed = self
            .files
            .iter()
            .filter(|&(path, then)| now.note(path) != *then);
        changed.map(|(path, _)| path.as_path())
    }
}

/// Unsaved text over the disk, with a record of what was looked at.
pub struct RecordingFiles {
    /// A text is copied only for an analysis that reads it.
    open: Snapshot,
    /// The disk, with an empty file for each open document.
    names: Overlay,
    /// Those empty files alone.
    unsaved: Overlay,
    seen: Arc<Mutex<Stamps>>,
}

impl RecordingFiles {
    pub fn new(open: Snapshot, seen: Arc<Mutex<Stamps>>) -> Self {
        let (mut names, mut unsaved) = (Overlay::on_disk(), Overlay::in_memory());
        for path in open.documents.keys() {
            names.insert(path, "");
            unsaved.insert(path, "");
        }
        RecordingFiles {
            open,
            names,
            unsaved,
            seen,
        }
    }

    /// The open document that a path names, or leads to through links.
    fn document(&self, path: &Path) -> Option<(&PathBuf, &Document)> {
        let documents = &self.open.documents;
        documents.get_key_value(path).or_else(|| {
            let has_the_name = |it: &&Document| it.real_path.file_name() == path.file_name();
            documents.values().find(has_the_name)?;
            let target = path.canonicalize().ok()?;
            documents.iter().find(|(_, it)| it.real_path == target)
        })
    }
}

impl FileProvider for RecordingFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        let Some((path, document)) = self.document(path) else {
            lock(&self.seen).note(path);
            return self.names.read(path);
        };
        lock(&self.seen).note(path);
        match document.is_dropped || document.text.as_str().len() > MAX_FILE_BYTES {
            true => Err(LoadError::TooLarge),
            false => Ok(document.text.for_analysis().into_bytes()),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        lock(&self.seen).note(path).is_some() || self.open.documents.contains_key(path)
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        lock(&self.seen).has_listed = true;
        let mut entries = self.open.listings.entries(folder);
        entries.extend(self.unsaved.entries(folder));
        entries.sort();
        entries.dedup_by(|a, b| a.name == b.name);
        entries
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        self.names.canonical(path)
    }
}
