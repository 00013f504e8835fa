//! One file's text and lines.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::encoding::{Content, EditError};

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct SourceFile {
    path: PathBuf,
    name: String,
    content: Arc<Content>,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    pub(super) fn new(path: PathBuf, name: String, content: Arc<Content>) -> Self {
        SourceFile {
            path,
            name,
            content,
            line_starts: OnceLock::new(),
        }
    }

    /// An id that is equal for files with the same bytes.
    pub fn content_id(&self) -> usize {
        Arc::as_ptr(&self.content).addr()
    }

    /// The absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path as output shows it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The decoded text, without a byte order mark, and with LF for each lone CR.
    pub fn text(&self) -> &str {
        &self.content.text
    }

    /// The offset of each line.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text().as_bytes());
            let starts = ends.map(|at| at as u32 + 1);
            std::iter::once(0).chain(starts).collect()
        })
    }

    /// The line that holds an offset, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line(offset);
        let start = self.line_starts()[line as usize - 1] as usize;
        let before = &self.text()[start..self.text().floor_char_boundary(offset as usize)];
        Position {
            line,
            column: before.chars().count() as u32 + 1,
        }
    }

    /// The file's bytes after the edits, in its own encoding and with its own line ends.
    ///
    /// The edits may come in any order, and equal ones count once.
    pub fn edited_bytes<'a>(
        &self,
        edits: impl IntoIterator<Item = (Range<u32>, &'a str)>,
    ) -> Result<Vec<u8>, EditError> {
        let line_end = self.content.line_end;
        let mut edits: Vec<_> = edits
            .into_iter()
            .map(|(range, text)| {
                let range = range.start as usize..range.end as usize;
                (range, with_line_end(text, line_end))
            })
            .collect();
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        edits.dedup();
        self.content.edit(&edits)
    }
}

fn with_line_end<'a>(text: &'a str, line_end: &str) -> Cow<'a, str> {
    if line_end == "\n" {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("\r\n", "\n").replace('\n', line_end))
}
