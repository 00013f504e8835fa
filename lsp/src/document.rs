//! Open documents as they are at one moment.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use lsp_types::Uri;
use syclcheck_analyzer::source::Overlay;

use crate::disk::{Listings, RecordingFiles, Stamps};
use crate::text::Text;

#[derive(Clone, Debug)]
pub struct Document {
    /// As the client spells it.
    pub uri: Uri,
    /// Without links.
    pub real_path: PathBuf,
    pub version: i32,
    pub text: Arc<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub documents: BTreeMap<PathBuf, Document>,
    pub listings: Listings,
}

impl Snapshot {
    pub fn overlay(&self) -> Overlay {
        let mut overlay = Overlay::on_disk();
        for (path, document) in &self.documents {
            overlay.insert(path, document.text.for_analysis());
        }
        overlay
    }

    pub fn files(&self, overlay: Overlay, seen: Arc<Mutex<Stamps>>) -> RecordingFiles {
        let open = self.documents.iter();
        RecordingFiles {
            overlay,
            open: (open.map(|(path, it)| (it.real_path.clone(), path.clone()))).collect(),
            listings: Arc::clone(&self.listings),
            seen,
        }
    }
}
