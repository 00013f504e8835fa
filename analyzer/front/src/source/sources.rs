//! All the files of one session.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use path_clean::clean;

use super::expansion::{DraftExpansions, Expansion, MacroStep};
use super::store::Store;
use super::trail::Recorder;
use super::{FileId, FileProvider, LoadError, Memo, Position, SourceFile, Span};

/// The files of one session, shared by its threads. A loaded file never changes.
///
/// Ids depend on which thread came first, so output is sorted by [`SourceFile::name`].
pub struct Sources {
    provider: Box<dyn FileProvider>,
    working_directory: PathBuf,
    ids: Memo<PathBuf, Result<FileId, LoadError>>,
    /// Keyed by the bytes of a path as it was given, which hash far faster than its components.
    ids_by_spelling: Memo<OsString, Result<FileId, LoadError>>,
    pub(super) store: Arc<Store>,
}

impl Sources {
    pub fn new(
        provider: impl FileProvider + 'static,
        working_directory: impl Into<PathBuf>,
    ) -> Self {
        Sources {
            provider: Box::new(Recorder(provider)),
            working_directory: clean(working_directory.into()),
            ids: Memo::default(),
            ids_by_spelling: Memo::default(),
            store: Arc::default(),
        }
    }

    /// The sources for the next session, which read every file again. This session's spans stay
    /// valid, and an unchanged file keeps its id.
    pub fn successor(&self, provider: impl FileProvider + 'static) -> Self {
        Sources {
            store: Arc::clone(&self.store),
            ..Sources::new(provider, &self.working_directory)
        }
    }

    /// The size of the texts that are kept only for the spans of earlier sessions.
    pub fn outdated_bytes(&self) -> usize {
        self.store.outdated_bytes()
    }

    pub fn provider(&self) -> &dyn FileProvider {
        &*self.provider
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    /// Reads and decodes a file, once.
    pub fn load(&self, path: &Path) -> Result<FileId, LoadError> {
        self.ids_by_spelling.get(path.as_os_str(), || {
            let path = self.absolute(path);
            (self.ids).get(&path, || Ok(self.add(&path, self.provider.read(&path)?)))
        })
    }

    /// A file's text, which is not kept.
    pub fn read_text(&self, path: &Path) -> Result<String, LoadError> {
        let bytes = self.provider.read(path)?;
        Ok(String::from_utf8_lossy(&super::ascii_compatible(&bytes)).into_owned())
    }

    /// The start of an empty placeholder for a file that can't be loaded, for a finding to point
    /// at.
    pub fn start_of_unread(&self, path: &Path) -> Span {
        Span {
            file: self.add(&self.absolute(path), Vec::new()),
            ..Span::default()
        }
    }

    fn add(&self, path: &Path, bytes: Vec<u8>) -> FileId {
        self.store.add(path, self.display_path(path), bytes)
    }

    /// An absolute path without `.` and `..`. Links stay, unless `..` leads out of one.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        let joined = self.working_directory.join(path);
        let plain = clean(&joined);
        if joined.components().any(|part| part == Component::ParentDir)
            && let Some(real) = self.provider.canonical(&joined)
            && real != plain
            && self.provider.canonical(&plain).as_ref() != Some(&real)
        {
            return real;
        }
        plain
    }

    /// The path from the working directory, with `/`; absolute if only the root is common.
    pub fn display_path(&self, path: &Path) -> String {
        let path = self.absolute(path);
        let mut folders = self.working_directory.ancestors();
        let is_near = path.starts_with(&self.working_directory)
            || folders.any(|folder| folder.parent().is_some() && path.starts_with(folder));
        let relative = pathdiff::diff_paths(&path, &self.working_directory).filter(|_| is_near);
        let shown = relative.as_ref().unwrap_or(&path).to_string_lossy();
        shown.replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// # Panics
    /// If `id` belongs to another session.
    pub fn file(&self, id: FileId) -> &SourceFile {
        self.store.file(id)
    }

    /// The text under a span.
    pub fn slice(&self, span: Span) -> &str {
        let range = span.start as usize..span.end as usize;
        self.file(span.file).text().get(range).unwrap_or_default()
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self.file(span.file).position(span.start)
    }

    /// Where the span's first token is written: in a macro's body, if it came from one.
    pub fn spelling(&self, span: Span) -> Span {
        let steps = self.store.expansions.of(span);
        let mut bodies = steps.take_while(|step| step.argument.is_none());
        bodies.find_map(|step| step.place).unwrap_or(Span {
            expansion: None,
            ..span
        })
    }

    /// The macros that the span's first token came through, outermost first.
    pub fn macro_chain(&self, span: Span) -> Vec<MacroStep> {
        let step = |expansion: &Expansion| {
            Some(MacroStep {
                name: expansion.name.as_str(),
                place: expansion.place?,
            })
        };
        let mut chain: Vec<_> = self.store.expansions.of(span).filter_map(step).collect();
        chain.reverse();
        chain
    }

    /// Whether the text under the span is the code itself: outside macros, or within one argument.
    pub fn is_editable(&self, span: Span) -> bool {
        self.store.expansions.of(span).next().is_none_or(|step| {
            let holds = |(start, end)| start <= span.start && span.end <= end;
            step.argument.is_some_and(holds)
        })
    }

    /// Replaces the ids of `draft` in the spans with the session's ids.
    pub(crate) fn adopt_expansions<'a>(
        &self,
        draft: &DraftExpansions,
        mut spans: impl Iterator<Item = &'a mut Span>,
    ) {
        self.store.expansions.adopt(draft, &mut spans);
    }
}
