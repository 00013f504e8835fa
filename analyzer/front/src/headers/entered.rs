//! Recognises a project's own headers as an implementation of SYCL.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{self, Declaration, Link};
use super::{Implementation, LibraryFacts, LibraryHeader, shape};
use crate::preprocess::{Preprocessed, Symbol, Token};
use crate::source::{FileId, Sources, Span};

/// A header that only wraps SYCL defines none of these in namespace `sycl`.
const CORE_CLASSES: [&str; 4] = ["accessor", "buffer", "handler", "queue"];

/// `None` unless a header that the unit entered defines SYCL's core classes.
pub(super) fn facts(sources: &Sources, unit: &Preprocessed) -> Option<LibraryFacts> {
    let main = unit.files.first()?.file;
    // Only a namespace called `sycl`, or an alias of that name, can make a header SYCL's.
    namespace_heads(&unit.tokens, &["sycl".into()]).next()?;
    let (mut declarations, links) = declarations::read(&unit.tokens);
    let (homes, links) = homes(&links, unit);
    let defining = declarations.iter().filter(|it| is_core_class(it, &homes));
    let defining = defining.map(|it| it.span.file);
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
    // The header that declares the alias is the library's entry header, and may hold its
    // fingerprint.
    let linking = links.iter().map(|link| link.tokens[0].span.file);
    let fingerprint = |file: FileId| {
        let source = sources.file(file);
        Implementation::of_header(source.path(), source.text().as_bytes())
    };
    let implementation = library_files
        .iter()
        .copied()
        .chain(linking)
        .find_map(fingerprint);
    let own_names: Vec<_> = homes
        .iter()
        .filter_map(|home| home.last().copied())
        .collect();
    let heads = namespace_heads(&unit.tokens, &own_names);
    let opening: FxHashSet<_> = heads
        .filter_map(|(file, opens)| opens.then_some(file))
        .collect();
    let aliases = links.iter().filter(|link| link.is_alias);
    declarations.retain(|it| library_files.contains(&it.span.file));
    let included_at = unit.files.iter().find(|it| it.file == header)?.included_at;
    Some(LibraryFacts {
        header: Some(LibraryHeader {
            file: header,
            // A header from `-include` has no include line, so use the start of the main file.
            included_at: included_at.unwrap_or(Span {
                file: main,
                ..Span::default()
            }),
        }),
        own_files: library_files
            .into_iter()
            .filter(|file| opening.contains(file))
            .collect(),
        own_aliases: aliases
            .flat_map(|link| &link.tokens)
            .map(|token| token.span)
            .collect(),
        ..shape::facts(
            implementation.unwrap_or(Implementation::Unrecognised),
            &declarations,
        )
    })
}

/// The namespaces that `sycl` stands for, and the links that lead to them.
fn homes<'a>(links: &'a [Link], unit: &Preprocessed) -> (FxHashSet<Vec<Symbol>>, Vec<&'a Link>) {
    let standard: [&[&str]; 3] = [&["sycl"], &["cl", "sycl"], &["hipsycl", "sycl"]];
    let as_symbols = |path: &[&str]| path.iter().copied().map(Symbol::from).collect::<Vec<_>>();
    let mut homes: FxHashSet<_> = standard.into_iter().map(as_symbols).collect();
    // Beside a real SYCL, `using` only adds a project's names to it.
    let may_lead_home = |link: &&Link| {
        (link.is_alias || unit.sycl_includes.is_empty())
            && link
                .only
                .is_none_or(|name| CORE_CLASSES.contains(&name.as_str()))
    };
    // An alias comes after what it names, so one pass from the end follows a chain of them.
    let mut followed = Vec::new();
    for link in links.iter().rev().filter(may_lead_home) {
        if homes.contains(&link.from) && !link.to.is_empty() {
            let enclosing = (0..=link.from.len()).map(|length| &link.from[..length]);
            homes.extend(enclosing.map(|outer| [outer, &link.to].concat()));
            followed.push(link);
        }
    }
    (homes, followed)
}

/// The file of each namespace or alias with one of the names as a part, and whether it opens a body.
fn namespace_heads(tokens: &[Token], names: &[Symbol]) -> impl Iterator<Item = (FileId, bool)> {
    const LONGEST_NAME: usize = 16;
    let namespace = Symbol::from("namespace");
    let names: FxHashSet<_> = names.iter().copied().collect();
    let keywords = tokens
        .iter()
        .enumerate()
        .filter(move |(_, it)| it.text == namespace);
    keywords.filter_map(move |(at, keyword)| {
        let mut rest = tokens[at..].iter().take(LONGEST_NAME);
        let end = at + rest.position(|it| matches!(it.text.as_str(), "{" | "=" | ";"))?;
        let is_named = tokens[at..end].iter().any(|it| names.contains(&it.text));
        (is_named && tokens[end].text != ";")
            .then_some((keyword.span.file, tokens[end].text == "{"))
    })
}

/// Whether the declaration defines a core class of SYCL. A project's `mine::sycl::queue` does not
/// count.
fn is_core_class(declaration: &Declaration, homes: &FxHashSet<Vec<Symbol>>) -> bool {
    declaration.is_definition
        && declaration.enclosing_class.is_none()
        && CORE_CLASSES.contains(&declaration.name.as_str())
        && homes.contains(&declaration.namespaces)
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

    /// The chain of includers, from the file itself to the main file.
    fn way_to_main(&self, file: FileId) -> impl Iterator<Item = FileId> {
        std::iter::successors(Some(file), |file| self.0.get(file).copied())
    }

    fn is_below(&self, file: FileId, header: FileId) -> bool {
        self.way_to_main(file).any(|step| step == header)
    }
}
