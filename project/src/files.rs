//! Reading the files that configure a check.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use syclcheck_analyzer::source::{Disk, LoadError, Sources};

use syclcheck_analyzer::source::lock;

use crate::Error;

/// Reads configurations, databases and the like, and remembers which.
pub(crate) struct Files {
    /// Used only to normalise paths as the analyzer does.
    paths: Sources,
    read: Mutex<BTreeSet<PathBuf>>,
}

impl Files {
    pub fn new(working_directory: PathBuf) -> Self {
        Files {
            paths: Sources::new(Disk, working_directory),
            read: Mutex::default(),
        }
    }

    pub fn working_directory(&self) -> &Path {
        self.paths.working_directory()
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.paths.absolute(path)
    }

    pub fn shown(&self, path: &Path) -> String {
        let shown = self.paths.display_path(path);
        if shown.is_empty() { ".".into() } else { shown }
    }

    pub fn error(&self, path: &Path, message: impl Display) -> Error {
        Error::in_file(self.shown(path), message)
    }

    /// The text of a regular file in UTF-8, or in UTF-16 with a byte order mark.
    pub fn text(&self, path: &Path, limit_mib: u64) -> Result<String, Error> {
        let path = self.absolute(path);
        let bytes = read_limited(&path, limit_mib).map_err(|cause| self.error(&path, cause))?;
        lock(&self.read).insert(path);
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    pub fn read_so_far(&self) -> Vec<PathBuf> {
        lock(&self.read).iter().cloned().collect()
    }
}

fn read_limited(path: &Path, limit_mib: u64) -> Result<Vec<u8>, LoadError> {
    // Opening a pipe blocks, so look first.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(LoadError::NotAFile);
    }
    if metadata.len() > limit_mib << 20 {
        let cause = format!("larger than the file size limit of {limit_mib} MiB");
        return Err(LoadError::Unreadable(cause));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let mut file = fs::File::open(path)?.take(metadata.len());
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
