//! Recognises a project's own headers as an implementation of SYCL.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{self, Declaration};
use super::{Implementation, LibraryFacts, LibraryHeader, shape};
use crate::preprocess::{Preprocessed, Symbol, Token};
use crate::source::{FileId, Sources, Span};

/// A header that only wraps SYCL defines none of these in namespace `sycl`.
const CORE_CLASSES: [&str; 4] = ["accessor", "buffer", "handler", "queue"];

/// `None` unless a header that the unit entered defines SYCL's core classes.
pub(super) fn facts(sources: &Sources, unit: &Preprocessed) -> Option<LibraryFacts> {
    let main = unit.files.first()?.file;
    let opening: FxHashSet<_> = files_opening_sycl(&unit.tokens)
        .filter(|&file| file != main)
        .collect();
    if opening.is_empty() {
        return None;
    }
    let mut declarations = declarations::read(&unit.tokens);
    let defining = declarations
        .iter()
        .filter(|it| is_core_class(it))
        .map(|it| it.span.file);
    let defining: Vec<_> = defining.filter(|&file| file != main).collect();
    let tree = IncludeTree::new(unit);
    let holds_all = |header: &FileId| defining.iter().all(|&file| tree.is_below(file, *header));
    let first = *defining.first()?;
    let mut headers = tree.way_to_main(first).filter(|&file| file != main);
    let header = headers.find(holds_all).unwrap_or(first);

    let files = unit.files.iter().map(|included| included.file);
    let library_files: Vec<_> = files
        .filter(|&file| tree.is_below(file, header) || defining.contains(&file))
        .collect();
    let fingerprint =
        |&file: &FileId| Implementation::of_header(sources.file(file).text().as_bytes());
    let implementation = library_files.iter().find_map(fingerprint);
    declarations.retain(|it| library_files.contains(&it.span.file));
    let included_at = unit.files.iter().find(|it| it.file == header)?.included_at;
    Some(LibraryFacts {
        header: Some(LibraryHeader {
            file: header,
            // `-include` has no place but the start of the main file.
            included_at: included_at.unwrap_or(Span {
                file: main,
                ..Span::default()
            }),
        }),
        own_files: library_files
            .into_iter()
            .filter(|file| opening.contains(file))
            .collect(),
        ..shape::facts(
            implementation.unwrap_or(Implementation::Unrecognised),
            &declarations,
        )
    })
}

/// The files that open a namespace whose name has `sycl` as a part.
fn files_opening_sycl(tokens: &[Token]) -> impl Iterator<Item = FileId> {
    const LONGEST_NAME: usize = 16;
    let namespace = Symbol::from("namespace");
    let keywords = tokens
        .iter()
        .enumerate()
        .filter(move |(_, it)| it.text == namespace);
    keywords.filter_map(|(at, keyword)| {
        let mut rest = tokens[at..].iter().take(LONGEST_NAME);
        let end = at + rest.position(|it| matches!(it.text.as_str(), "{" | ";"))?;
        let opens = tokens[end].text == "{" && tokens[at..end].iter().any(|it| it.text == "sycl");
        opens.then_some(keyword.span.file)
    })
}

/// A project's `mine::sycl::queue` is none.
fn is_core_class(declaration: &Declaration) -> bool {
    let is_in_sycl = match declaration.namespaces.as_slice() {
        [only] => only == "sycl",
        [outer, inner] => ["cl", "hipsycl"].contains(&outer.as_str()) && inner == "sycl",
        _ => false,
    };
    is_in_sycl
        && declaration.is_definition
        && declaration.enclosing_class.is_none()
        && CORE_CLASSES.contains(&declaration.name.as_str())
}

/// Each file's first includer.
struct IncludeTree(FxHashMap<FileId, FileId>);

impl IncludeTree {
    fn new(unit: &Preprocessed) -> Self {
        let edges = unit
            .files
            .iter()
            .filter_map(|it| Some((it.file, it.included_at?.file)));
        IncludeTree(edges.collect())
    }

    /// Starts with the file itself.
    fn way_to_main(&self, file: FileId) -> impl Iterator<Item = FileId> {
        std::iter::successors(Some(file), |file| self.0.get(file).copied())
    }

    fn is_below(&self, file: FileId, header: FileId) -> bool {
        self.way_to_main(file).any(|step| step == header)
    }
}
