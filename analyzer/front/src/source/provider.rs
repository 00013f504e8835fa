//! The only interface to the file system.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use path_clean::clean;

/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// Why a file could not be read. The caller names the path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LoadError {
    NotFound,
    /// A folder, a pipe or a device.
    NotAFile,
    TooLarge,
    Unreadable(String),
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LoadError::NotFound => f.write_str("no such file"),
            LoadError::NotAFile => f.write_str("not a regular file"),
            LoadError::TooLarge => {
                let mebibytes = MAX_FILE_BYTES >> 20;
                write!(f, "larger than the file size limit of {mebibytes} MiB")
            }
            LoadError::Unreadable(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for LoadError {}

impl From<io::Error> for LoadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => LoadError::NotFound,
            _ => LoadError::Unreadable(error.to_string()),
        }
    }
}

/// A file's identity, whichever link or spelling leads to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Identity {
    OnDisk(file_id::FileId),
    /// No file has this path, so the path is its only identity.
    Absent(PathBuf),
}

impl Identity {
    pub fn of(path: &Path) -> Identity {
        file_id::get_file_id(path).map_or_else(|_| Identity::Absent(path.into()), Identity::OnDisk)
    }
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    pub name: OsString,
    /// False for a link to a folder, so that no walk meets a loop.
    pub is_folder: bool,
}

/// Where files come from. Every path is absolute.
pub trait FileProvider: Send + Sync {
    fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError>;
    /// True for regular files and links to them.
    fn is_file(&self, path: &Path) -> bool;
    /// The folder's entries, in any order. Empty for a folder that can't be listed.
    fn entries(&self, folder: &Path) -> Vec<Entry>;
    /// The path without links, if it exists.
    fn canonical(&self, path: &Path) -> Option<PathBuf>;
}

/// The real file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl FileProvider for Disk {
    fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        // Opening a pipe blocks, so look first.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(LoadError::NotAFile);
        }
        if metadata.len() > MAX_FILE_BYTES as u64 {
            return Err(LoadError::TooLarge);
        }
        // Reading no more than the stated size also ends the kernel's endless "empty" files.
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        let mut file = fs::File::open(path)?.take(metadata.len());
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        let listing = fs::read_dir(folder).into_iter().flatten();
        listing
            .map_while(Result::ok)
            .map(|entry| Entry {
                name: entry.file_name(),
                is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
            })
            .collect()
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        fs::canonicalize(path).ok()
    }
}

/// Files held in memory: unsaved text, standard input, tests.
#[derive(Clone, Debug)]
pub struct Overlay {
    files: BTreeMap<PathBuf, Arc<[u8]>>,
    /// The same bytes keyed by identity, so that links to a file on disk find them too.
    by_identity: BTreeMap<Identity, Arc<[u8]>>,
    disk: Option<Disk>,
}

impl Overlay {
    /// Every other file is read from the disk.
    pub fn on_disk() -> Self {
        Overlay {
            files: BTreeMap::new(),
            by_identity: BTreeMap::new(),
            disk: Some(Disk),
        }
    }

    /// No other file exists.
    pub fn in_memory() -> Self {
        Overlay {
            files: BTreeMap::new(),
            by_identity: BTreeMap::new(),
            disk: None,
        }
    }

    pub fn insert(&mut self, absolute_path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        let (path, bytes) = (clean(absolute_path), Arc::from(bytes.into()));
        if self.disk.is_some() {
            (self.by_identity).insert(Identity::of(&path), Arc::clone(&bytes));
        }
        self.files.insert(path, bytes);
    }
}

impl FileProvider for Overlay {
    fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        let linked = || match self.by_identity.is_empty() {
            true => None,
            false => self.by_identity.get(&Identity::of(path)),
        };
        match self.files.get(path).or_else(linked) {
            Some(bytes) if bytes.len() > MAX_FILE_BYTES => Err(LoadError::TooLarge),
            Some(bytes) => Ok(bytes.to_vec()),
            None => self.disk.ok_or(LoadError::NotFound)?.read(path),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.files.contains_key(path) || self.disk.is_some_and(|disk| disk.is_file(path))
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        let mut entries = self.disk.map_or(Vec::new(), |disk| disk.entries(folder));
        let held = self.files.range(folder.to_path_buf()..);
        for below in held.map_while(|(path, _)| path.strip_prefix(folder).ok()) {
            let mut names = below.iter();
            entries.extend(names.next().map(|name| Entry {
                name: name.to_owned(),
                is_folder: names.next().is_some(),
            }));
        }
        entries.sort();
        entries.dedup_by(|a, b| a.name == b.name);
        entries
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        let on_disk = self.disk.and_then(|disk| disk.canonical(path));
        on_disk.or_else(|| Some(clean(path)).filter(|path| self.files.contains_key(path)))
    }
}
