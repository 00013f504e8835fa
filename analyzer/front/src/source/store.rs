//! The texts and macro expansions that spans point into. An editor's sessions share them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::encoding::Content;
use super::expansion::Expansions;
use super::memo::lock;
use super::{FileId, SourceFile};

#[derive(Default)]
pub(super) struct Store {
    files: boxcar::Vec<SourceFile>,
    /// Each path's newest version.
    newest: Mutex<FxHashMap<PathBuf, FileId>>,
    /// Deduplicated contents, since sample collections hold dozens of copies of one library.
    contents: Mutex<FxHashSet<Arc<Content>>>,
    outdated_bytes: AtomicUsize,
    pub expansions: Expansions,
}

impl Store {
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// A file keeps its id as long as it keeps its bytes.
    pub fn add(&self, path: &Path, name: String, bytes: Vec<u8>) -> FileId {
        let file = SourceFile::new(path.into(), name, self.share(Content::decode(bytes)));
        let mut newest = lock(&self.newest);
        if let Some(&id) = newest.get(path) {
            let earlier = self.file(id);
            if earlier.content_id() == file.content_id() {
                return id;
            }
            (self.outdated_bytes).fetch_add(earlier.text().len(), Ordering::Relaxed);
        }
        let id = FileId(self.files.push(file) as u32);
        newest.insert(path.into(), id);
        id
    }

    /// The size of the texts that a newer version has replaced.
    pub fn outdated_bytes(&self) -> usize {
        self.outdated_bytes.load(Ordering::Relaxed)
    }

    fn share(&self, content: Content) -> Arc<Content> {
        let content = Arc::new(content);
        let mut contents = lock(&self.contents);
        if let Some(equal) = contents.get(&content) {
            return Arc::clone(equal);
        }
        contents.insert(Arc::clone(&content));
        content
    }
}
