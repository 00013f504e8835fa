//! What one check passes to the next: the tokens and trees of the files that have not changed.

use std::path::Path;
use std::sync::{Arc, Mutex};

use syclcheck_analyzer::Session;
use syclcheck_analyzer::source::lock;

use crate::disk::RecordingFiles;

/// Each edit leaves a text behind, with its tokens. Past this much text, a check starts afresh.
const MAX_OUTDATED_BYTES: usize = 4 << 20;

#[derive(Clone, Default)]
pub struct LastSession(Arc<Mutex<Option<Session>>>);

impl LastSession {
    pub fn successor(&self, files: RecordingFiles, working_directory: &Path) -> Session {
        let last = lock(&self.0).take().filter(|last| {
            let sources = last.sources();
            sources.working_directory() == working_directory
                && sources.outdated_bytes() <= MAX_OUTDATED_BYTES
        });
        match last {
            Some(last) => last.into_successor(files),
            None => Session::new(files, working_directory),
        }
    }

    pub fn keep(&self, session: Session) {
        *lock(&self.0) = Some(session);
    }

    pub fn forget(&self) {
        lock(&self.0).take();
    }
}
