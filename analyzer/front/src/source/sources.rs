//! All the files of one session.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use super::encoding::Content;
use super::expansion::{DraftExpansions, Expansion, Expansions, MacroStep};
use super::memo::lock;
use super::provider::without_dots;
use super::{FileId, FileProvider, LoadError, Memo, Position, SourceFile, Span};

/// The files of one session, shared by its threads. A loaded file never changes.
///
/// Ids depend on which thread came first, so output is sorted by [`SourceFile::name`].
pub struct Sources {
    provider: Box<dyn FileProvider>,
    working_directory: PathBuf,
    ids: Memo<PathBuf, Result<FileId, LoadError>>,
    files: boxcar::Vec<SourceFile>,
    /// Sample collections hold dozens of copies of one library.
    contents: Mutex<FxHashSet<Arc<Content>>>,
    expansions: Expansions,
}

impl Sources {
    pub fn new(
        provider: impl FileProvider + 'static,
        working_directory: impl Into<PathBuf>,
    ) -> Self {
        Sources {
            provider: Box::new(provider),
            working_directory: without_dots(&working_directory.into()),
            ids: Memo::default(),
            files: boxcar::Vec::new(),
            contents: Mutex::default(),
            expansions: Expansions::default(),
        }
    }

    pub fn provider(&self) -> &dyn FileProvider {
        &*self.provider
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    /// Reads and decodes a file, once.
    pub fn load(&self, path: &Path) -> Result<FileId, LoadError> {
        let path = self.absolute(path);
        self.ids.get(&path, || {
            let content = self.share(Content::decode(self.provider.read(&path)?));
            let file = SourceFile::new(path.clone(), self.display_path(&path), content);
            Ok(FileId(self.files.push(file) as u32))
        })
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

    /// An absolute path without `.` and `..`. Links stay, unless `..` leads out of one.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        let joined = self.working_directory.join(path);
        let plain = without_dots(&joined);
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
        let mut ancestors = self.working_directory.ancestors().enumerate();
        let relative = ancestors.find_map(|(steps_up, ancestor)| {
            let below = path.strip_prefix(ancestor).ok()?;
            (steps_up == 0 || ancestor.parent().is_some()).then_some((steps_up, below))
        });
        let (steps_up, below) = relative.unwrap_or((0, &path));
        let below = below
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        "../".repeat(steps_up) + &below
    }

    /// # Panics
    /// If `id` belongs to another session.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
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
        let steps = self.expansions.of(span);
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
        let mut chain: Vec<_> = self.expansions.of(span).filter_map(step).collect();
        chain.reverse();
        chain
    }

    /// Whether the text under the span is the code itself: outside macros, or within one argument.
    pub fn is_editable(&self, span: Span) -> bool {
        self.expansions.of(span).next().is_none_or(|step| {
            let holds = |(start, end)| start <= span.start && span.end <= end;
            step.argument.is_some_and(holds)
        })
    }

    /// Gives spans that hold ids of `draft` the session's ids.
    pub(crate) fn adopt_expansions<'a>(
        &self,
        draft: &DraftExpansions,
        mut spans: impl Iterator<Item = &'a mut Span>,
    ) {
        self.expansions.adopt(draft, &mut spans);
    }
}
