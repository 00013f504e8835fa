//! A file as it is written, with every branch and no macro expanded: what all its builds have in common.

mod conditionals;
mod outline;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use conditionals::Conditional;
pub(super) use conditionals::{is_harmless, may_define_implicit_callee};
pub use outline::{Definition, DefinitionKind, Function};

use super::lexed::{LexedFile, RawToken};
use super::unit::Unit;
use super::{Token, TokenKind};
use crate::source::{FileId, Span};

#[derive(Clone)]
pub struct WrittenFile {
    pub file: FileId,
    lexed: Arc<LexedFile>,
}

/// What is computed from a file's tokens on first use, for all the units that include it.
#[derive(Default)]
pub(super) struct Survey {
    conditionals: OnceLock<Vec<Conditional>>,
    definitions: OnceLock<Vec<Definition>>,
}

impl WrittenFile {
    pub fn from_text(file: FileId, text: &str) -> Self {
        let lexed = Arc::new(LexedFile::new(text));
        WrittenFile { file, lexed }
    }

    /// The tokens that start within these bytes, those of directives too.
    pub fn tokens(&self, bytes: Range<u32>) -> impl Iterator<Item = Token> {
        let all = &self.lexed.tokens;
        let first = all.partition_point(|token| bytes_of(token).start < bytes.start);
        let inside = (all[first..].iter()).take_while(move |it| bytes_of(it).start < bytes.end);
        inside.map(|token| self.token(token))
    }

    /// The tokens outside directives.
    pub fn code(&self) -> impl Iterator<Item = Token> {
        code(&self.lexed, 0..self.lexed.tokens.len()).map(|token| self.token(token))
    }

    /// Each directive's name, with its whole line.
    pub fn directives(&self) -> impl Iterator<Item = (&'static str, Span)> {
        let lexed = &self.lexed;
        (lexed.directives.iter()).map(|it| (lexed.line(it).0, lexed.span(it, self.file)))
    }

    /// The outermost conditionals that may change what the program does with its data.
    pub fn conditionals(&self) -> &[Conditional] {
        (self.lexed.survey.conditionals).get_or_init(|| conditionals::find(&self.lexed))
    }

    /// The macros, and the declarations outside functions. Each comes after the class that holds it.
    pub fn definitions(&self) -> &[Definition] {
        definitions(&self.lexed)
    }

    pub fn span(&self, bytes: &Range<u32>) -> Span {
        Span {
            file: self.file,
            start: bytes.start,
            end: bytes.end,
            expansion: None,
        }
    }

    fn token(&self, raw: &RawToken) -> Token {
        Token {
            kind: raw.kind,
            text: raw.text,
            span: raw.span(self.file),
        }
    }
}

impl fmt::Debug for WrittenFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.fmt(out)
    }
}

impl Unit<'_> {
    /// Lists the files that were read, and the `assert`s that `NDEBUG` has emptied.
    pub(super) fn note_written_files(&mut self) {
        let written = self.output.files.iter().map(|read| WrittenFile {
            file: read.file,
            lexed: self.session.lexed(read.file),
        });
        self.output.written = written.collect();
        if (self.macros.get(&"NDEBUG".into())).is_some_and(Option::is_some) {
            let tokens = (self.output.written.iter()).flat_map(|file| file.tokens(0..u32::MAX));
            let assert = super::Symbol::from("assert");
            let asserts = tokens.filter(|token| token.text == assert);
            self.output.emptied_asserts = asserts.map(|token| token.span).collect();
        }
    }
}

fn definitions(lexed: &LexedFile) -> &[Definition] {
    (lexed.survey.definitions).get_or_init(|| outline::find(lexed))
}

fn bytes_of(token: &RawToken) -> Range<u32> {
    let span = token.span(FileId::default());
    span.start..span.end
}

fn is_identifier(token: &RawToken) -> bool {
    token.kind == TokenKind::Identifier
}

/// The tokens at these positions that lie outside directives.
fn code(lexed: &LexedFile, positions: Range<usize>) -> impl Iterator<Item = &RawToken> {
    let first = (lexed.directives).partition_point(|it| it.tokens.end <= positions.start);
    let mut directives = lexed.directives[first..].iter().peekable();
    positions.filter_map(move |at| {
        directives.next_if(|directive| directive.tokens.end <= at);
        let is_directive = directives.peek().is_some_and(|it| it.tokens.contains(&at));
        (!is_directive).then(|| &lexed.tokens[at])
    })
}
