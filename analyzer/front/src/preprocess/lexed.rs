//! A file's tokens and directives, in a form that every unit and every copy of the file can share.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::damage::{Damage, is_conflict_marker, is_text};
use super::lexer::{JoinedText, Lexeme};
use super::limits::MAX_SOURCE_TOKENS;
use super::macros::Macro;
use super::written::Survey;
use super::{Symbol, TokenKind};
use crate::source::{FileId, Span};

/// A token of a file, before any expansion.
#[derive(Clone, Copy, Debug)]
pub(super) struct RawToken {
    pub(super) text: Symbol,
    start: u32,
    end: u32,
    pub(super) kind: TokenKind,
    pub(super) after_space: bool,
}

impl RawToken {
    #[inline]
    fn new(lexeme: Lexeme<'_>) -> RawToken {
        RawToken {
            text: Symbol::from(lexeme.text),
            start: lexeme.start,
            end: lexeme.end,
            kind: lexeme.kind,
            after_space: lexeme.after_space,
        }
    }

    fn is_open_raw_string(&self) -> bool {
        let prefix = self.text.split_once('"').map(|(prefix, _)| prefix);
        self.kind == TokenKind::Other && matches!(prefix, Some("R" | "LR" | "uR" | "UR" | "u8R"))
    }

    pub(super) fn span(&self, file: FileId) -> Span {
        Span {
            file,
            start: self.start,
            end: self.end,
            expansion: None,
        }
    }
}

pub(super) struct Directive {
    /// From the `#`, or from a conflict marker, to the end of its line.
    pub(super) tokens: Range<usize>,
    /// For a conditional, the directive that ends this branch, or one past the last directive.
    pub(super) branch_end: usize,
    /// For a `#define`, the parsed macro, once a unit has met it.
    pub(super) definition: OnceLock<Result<Arc<Macro>, &'static str>>,
}

/// A lexed file. With `branch_end`, skipping a branch costs one jump, and so does a header whose
/// guard is defined.
#[derive(Default)]
pub(super) struct LexedFile {
    /// Cut short just past `MAX_SOURCE_TOKENS`.
    pub(super) tokens: Vec<RawToken>,
    pub(super) directives: Vec<Directive>,
    /// The directives that lack their `#if` or `#endif`.
    pub(super) unbalanced: Vec<usize>,
    pub(super) damage: Option<Damage>,
    pub(super) survey: Survey,
    pub(super) telling_words: OnceLock<Vec<usize>>,
}

impl LexedFile {
    pub(super) fn new(text: &str) -> Self {
        let mut file = LexedFile::default();
        if !is_text(text.as_bytes()) {
            file.damage = Some(Damage::NoText);
            return file;
        }
        file.tokens.reserve((text.len() / 4).min(MAX_SOURCE_TOKENS));
        let mut in_directive = false;
        let joined = JoinedText::new(text);
        let mut lexer = joined.lexemes();
        for lexeme in lexer.by_ref().take(MAX_SOURCE_TOKENS + 1) {
            let index = file.tokens.len();
            file.tokens.push(RawToken::new(lexeme));
            if lexeme.starts_line {
                in_directive =
                    lexeme.text == "#" || is_conflict_marker(text, lexeme.start as usize);
                file.directives.extend(in_directive.then(|| Directive {
                    tokens: index..index,
                    branch_end: usize::MAX,
                    definition: OnceLock::new(),
                }));
            }
            if in_directive && let Some(directive) = file.directives.last_mut() {
                directive.tokens.end = index + 1;
            }
        }
        let open_comment = lexer.open_comment.map(Damage::OpenComment);
        let open_string = file.tokens.last().filter(|last| last.is_open_raw_string());
        file.damage = open_comment.or(open_string.map(|last| Damage::OpenRawString(last.start)));
        file.tokens.shrink_to_fit();
        file.link_branches();
        file
    }

    /// A directive's name, and the tokens after it.
    pub(super) fn line(&self, directive: &Directive) -> (&'static str, &[RawToken]) {
        match &self.tokens[directive.tokens.clone()] {
            [_, name, operands @ ..] => (name.text.as_str(), operands),
            _ => ("", &[]),
        }
    }

    pub(super) fn span(&self, directive: &Directive, file: FileId) -> Span {
        let Range { start, end } = directive.tokens;
        self.tokens[start]
            .span(file)
            .to(self.tokens[end - 1].span(file))
    }

    fn link_branches(&mut self) {
        let mut open = Vec::new();
        for index in 0..self.directives.len() {
            let (closes, opens) = match self.line(&self.directives[index]).0 {
                "if" | "ifdef" | "ifndef" => (false, true),
                "elif" | "elifdef" | "elifndef" | "else" => (true, true),
                "endif" => (true, false),
                _ => continue,
            };
            if closes {
                let Some(branch): Option<usize> = open.pop() else {
                    self.directives[index].branch_end = index;
                    self.unbalanced.push(index);
                    continue;
                };
                self.directives[branch].branch_end = index;
            }
            open.extend(opens.then_some(index));
        }
        self.unbalanced.extend(open);
    }
}

/// The tokens of text that lies in no file.
pub(super) fn tokenize(text: &str) -> Vec<RawToken> {
    JoinedText::new(text).lexemes().map(RawToken::new).collect()
}
