//! The cache's files. Any failure here is only a cache miss, so none is reported.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use syclcheck_analyzer::source::{Disk, FileProvider, MAX_FILE_BYTES};
use xxhash_rust::xxh3::xxh3_128_with_seed;

const LIMIT_BYTES: u64 = 512 << 20;
/// The least that a file takes on a disk.
const BLOCK_BYTES: u64 = 4096;
/// A file that gains a byte for each block that is written, so that syclcheck knows when to trim
/// without listing the folder.
const TALLY: &str = "written";
/// Backup tools and git skip a folder with these files.
const MARKS: [(&str, &str); 2] = [
    (
        "CACHEDIR.TAG",
        "Signature: 8a477f597d28d172789f06886806bc55\n",
    ),
    (".gitignore", "*\n"),
];

pub(super) struct Folder {
    path: PathBuf,
    /// Other users can't read the folder.
    is_private: bool,
    limit: u64,
    exists: OnceLock<bool>,
    blocks_written: AtomicU64,
}

impl Folder {
    /// Everything lies in a subfolder, since `parent` may hold the user's own files.
    pub fn new(parent: &Path, is_private: bool) -> Self {
        Folder {
            path: parent.join("reports"),
            is_private,
            limit: LIMIT_BYTES,
            exists: OnceLock::new(),
            blocks_written: AtomicU64::new(0),
        }
    }

    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let mut bytes = Disk.read(&self.file(key)).ok()?;
        let stored = bytes.split_off(bytes.len().checked_sub(size_of::<u128>())?);
        (stored == checksum(key, &bytes)).then_some(bytes)
    }

    /// Not atomic: a process that reads the file meanwhile finds the checksum wrong.
    pub fn write(&self, key: u128, mut bytes: Vec<u8>) {
        bytes.extend(checksum(key, &bytes));
        if bytes.len() > MAX_FILE_BYTES || !self.exists.get_or_init(|| self.create().is_ok()) {
            return;
        }
        let path = self.file(key);
        // Removing first means that nothing is written through a link.
        _ = fs::remove_file(&path);
        if let Ok(mut file) = File::create_new(&path) {
            _ = file.write_all(&bytes).or_else(|_| fs::remove_file(&path));
            let blocks = (bytes.len() as u64).div_ceil(BLOCK_BYTES);
            self.blocks_written.fetch_add(blocks, Ordering::Relaxed);
        }
    }

    fn file(&self, key: u128) -> PathBuf {
        self.path.join(format!("{key:032x}.report"))
    }

    fn create(&self) -> io::Result<()> {
        if self.path.is_dir() {
            return Ok(());
        }
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        if self.is_private {
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        }
        builder.recursive(true).create(&self.path)?;
        for (name, text) in MARKS {
            _ = File::create_new(self.path.join(name))
                .and_then(|mut it| it.write_all(text.as_bytes()));
        }
        Ok(())
    }

    /// Once a quarter of the limit has been written, the folder is cut to the other three.
    fn keep_to_limit(&self, blocks: u64) -> io::Result<()> {
        let path = self.path.join(TALLY);
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return self.trim();
        }
        let mut tally = File::options().create(true).append(true).open(&path)?;
        tally.write_all(&vec![b'.'; blocks as usize])?;
        if tally.metadata()?.len() >= self.limit / 4 / BLOCK_BYTES {
            tally.set_len(0).or_else(|_| fs::remove_file(&path))?;
            self.trim()?;
        }
        Ok(())
    }

    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.path)?.flatten() {
            let name = entry.file_name();
            let key = name.to_str().and_then(|name| name.strip_suffix(".report"));
            let key = key.and_then(|key| u128::from_str_radix(key, 16).ok());
            if key.is_some_and(|key| self.file(key) == entry.path())
                && let Ok(found) = entry.metadata()
            {
                entries.push((found.modified().ok(), entry.path(), found.len()));
            }
        }
        entries.sort_unstable();
        let mut kept = 0;
        for (_, path, bytes) in entries.into_iter().rev() {
            kept += bytes.next_multiple_of(BLOCK_BYTES);
            if kept > self.limit / 4 * 3 {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        match *self.blocks_written.get_mut() {
            0 => {}
            blocks => _ = self.keep_to_limit(blocks),
        }
    }
}

/// The checksum covers the key, so a file under another entry's name counts as damaged.
fn checksum(key: u128, bytes: &[u8]) -> [u8; 16] {
    xxh3_128_with_seed(bytes, key as u64).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_keeps_to_its_limit_and_removes_only_its_own_files() {
        let parent = tempfile::tempdir().unwrap();
        let open = || {
            let mut folder = Folder::new(parent.path(), false);
            folder.limit = 16 * BLOCK_BYTES;
            folder
        };
        open().write(0, Vec::new());
        let notes = parent.path().join("reports/1.report");
        fs::write(&notes, "the user's").unwrap();
        for key in 1..100 {
            open().write(key, vec![key as u8; 100]);
            let kept = (0..=key).filter(|&key| open().read(key).is_some()).count();
            assert!(
                (key.min(12) as usize..=16).contains(&kept),
                "{kept} after {key}"
            );
        }
        assert!(open().read(1).is_none() && notes.exists());
    }

    #[test]
    fn a_file_under_another_key_is_a_miss() {
        let parent = tempfile::tempdir().unwrap();
        let folder = Folder::new(parent.path(), false);
        folder.write(1, b"one".to_vec());
        fs::copy(folder.file(1), folder.file(2)).unwrap();
        assert_eq!(
            (folder.read(1), folder.read(2)),
            (Some(b"one".to_vec()), None)
        );
    }
}
