//! Which code can reach which, judging by the names in every `#if` branch of every file of a unit.
//!
//! The graph shows the runs of one build. This module tells where a gap or an unknown caller may
//! add others.

mod callers;
mod gaps;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::preprocess::{
    Definition, DefinitionKind, Symbol, Token, TokenKind, WrittenFile,
};
use syclcheck_front::source::{FileId, Span};

pub(super) use callers::Calls;
pub(super) use gaps::Affected;

/// A file and a position among its definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct DefinitionId(FileId, usize);

pub(super) struct Definitions<'a> {
    /// The unit's own file is first.
    files: &'a [WrittenFile],
    by_file: FxHashMap<FileId, &'a WrittenFile>,
    by_name: OnceCell<FxHashMap<Symbol, Vec<DefinitionId>>>,
    macros: OnceCell<FxHashMap<Symbol, Vec<DefinitionId>>>,
    /// The uses of each defined name in code and macros, not counting its declarations.
    mentions: OnceCell<FxHashMap<Symbol, Vec<Span>>>,
}

impl<'a> Definitions<'a> {
    pub fn new(files: &'a [WrittenFile]) -> Self {
        Definitions {
            files,
            by_file: files.iter().map(|it| (it.file, it)).collect(),
            by_name: OnceCell::new(),
            macros: OnceCell::new(),
            mentions: OnceCell::new(),
        }
    }

    pub fn file(&self, id: FileId) -> Option<&'a WrittenFile> {
        self.by_file.get(&id).copied()
    }

    /// Whether the program itself defines a macro, function, type or global of this name.
    pub fn defines(&self, name: Symbol) -> bool {
        !self.named(name).is_empty()
    }

    /// The bodies of the macros that these names may expand to, directly or not.
    pub fn macro_bodies(&self, names: impl IntoIterator<Item = Symbol>) -> Vec<Token> {
        let macros =
            (self.macros).get_or_init(|| self.index(|it| it.kind == DefinitionKind::Macro));
        let (mut open, mut seen) = (Vec::from_iter(names), FxHashSet::default());
        let mut bodies = Vec::new();
        while let Some(name) = open.pop() {
            for &id in macros
                .get(&name)
                .filter(|_| seen.insert(name))
                .into_iter()
                .flatten()
            {
                let first = bodies.len();
                bodies.extend(
                    self.by_file[&id.0]
                        .tokens(self.get(id).bytes.clone())
                        .skip(1),
                );
                open.extend(bodies[first..].iter().map(|token| token.text));
            }
        }
        bodies
    }

    fn get(&self, DefinitionId(file, position): DefinitionId) -> &'a Definition {
        &self.by_file[&file].definitions()[position]
    }

    fn all(&self) -> impl Iterator<Item = (DefinitionId, &'a Definition)> {
        self.files.iter().flat_map(|file| {
            let definitions = file.definitions().iter().enumerate();
            definitions.map(|(position, it)| (DefinitionId(file.file, position), it))
        })
    }

    fn index(&self, wanted: fn(&Definition) -> bool) -> FxHashMap<Symbol, Vec<DefinitionId>> {
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, definition) in self.all().filter(|(_, it)| wanted(it)) {
            (definition.names.iter()).for_each(|&name| index.entry(name).or_default().push(id));
        }
        index
    }

    fn named(&self, name: Symbol) -> &[DefinitionId] {
        let by_name = self.by_name.get_or_init(|| self.index(|_| true));
        by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    fn mentions(&self, name: Symbol) -> &[Span] {
        let mentions = self.mentions.get_or_init(|| {
            let mut mentions: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for file in self.files {
                let definitions = file.definitions().iter();
                let declarators: FxHashSet<_> =
                    definitions.flat_map(|it| &it.declarators).collect();
                let macros =
                    (file.definitions().iter()).filter(|it| it.kind == DefinitionKind::Macro);
                for token in file
                    .code()
                    .chain(macros.flat_map(|it| file.tokens(it.bytes.clone())))
                {
                    if token.kind == TokenKind::Identifier
                        && self.defines(token.text)
                        && !declarators.contains(&token.span.start)
                    {
                        mentions.entry(token.text).or_default().push(token.span);
                    }
                }
            }
            mentions
        });
        mentions.get(&name).map_or(&[], Vec::as_slice)
    }

    /// A file's macros and its declarations, as two lists sorted by start, each with the index of
    /// its first entry.
    fn sorted(&self, file: FileId) -> [(usize, &'a [Definition]); 2] {
        let all = self.file(file).map_or(&[][..], WrittenFile::definitions);
        let macros = all.partition_point(|it| it.kind != DefinitionKind::Macro);
        [(macros, &all[macros..]), (0, &all[..macros])]
    }

    /// The definitions that contain the span's start, innermost first.
    fn around(&self, span: Span) -> impl Iterator<Item = DefinitionId> {
        self.sorted(span.file)
            .into_iter()
            .flat_map(move |(first, sorted)| {
                let last =
                    (sorted.partition_point(|it| it.bytes.start <= span.start)).checked_sub(1);
                std::iter::successors(last, |&position| sorted[position].class)
                    .filter(move |&position| span.start < sorted[position].bytes.end)
                    .map(move |position| DefinitionId(span.file, first + position))
            })
    }

    /// The definitions that overlap the span.
    fn touching(&self, span: Span) -> impl Iterator<Item = DefinitionId> {
        let inside = self
            .sorted(span.file)
            .into_iter()
            .flat_map(move |(first, sorted)| {
                let position = |byte| first + sorted.partition_point(|it| it.bytes.start < byte);
                (position(span.start)..position(span.end))
                    .map(move |at| DefinitionId(span.file, at))
            });
        self.around(span).chain(inside)
    }
}
