//! Open documents as they are at one moment.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::Url;

use crate::listings::Listings;
use crate::text::Text;

/// The limit for the texts of all open documents together, including the analyzer's index of their
/// lines.
pub const MAX_OPEN_BYTES: usize = 192 << 20;

#[derive(Clone, Debug)]
pub struct Document {
    /// The URI as the client spells it.
    pub uri: Url,
    /// The path without links.
    pub real_path: PathBuf,
    pub version: i32,
    pub text: Arc<Text>,
    /// The server could not hold the document's text. `text` is empty until the client sends all of
    /// it again.
    pub is_dropped: bool,
}

impl Document {
    pub fn drop_text(&mut self) {
        self.text = Arc::new(self.text.emptied());
        self.is_dropped = true;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub documents: BTreeMap<PathBuf, Document>,
    pub listings: Arc<Listings>,
}

impl Snapshot {
    /// The document to drop, where the open ones are too large together.
    pub fn largest_over_limit(&mut self) -> Option<(&PathBuf, &mut Document)> {
        let size = |document: &Document| {
            let text = &document.text;
            text.as_str().len() + text.line_breaks() * size_of::<u32>()
        };
        let total: usize = self.documents.values().map(size).sum();
        let largest = self.documents.iter_mut().max_by_key(|(_, it)| size(it));
        largest.filter(|_| total > MAX_OPEN_BYTES)
    }
}
