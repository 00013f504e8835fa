//! A file's tokens as written, with macros unexpanded: just enough structure to position an edit.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use syclcheck_front::preprocess::{Symbol, WrittenFile};
use syclcheck_front::source::{FileId, Span};

use crate::Edit;

/// Positions in a file's tokens.
pub(super) type Tokens = Range<usize>;

struct Token {
    text: Symbol,
    start: usize,
    end: usize,
    /// The enclosing opening bracket. For a closing bracket, its partner.
    opener: Option<usize>,
    /// For an opening bracket, its partner.
    closer: Option<usize>,
}

pub(super) struct Code<'a> {
    pub file: FileId,
    pub text: &'a str,
    /// The file includes the header of SYCL 1.2.1.
    pub has_legacy_header: bool,
    tokens: Vec<Token>,
    /// Where each `#if`, `#else`, `#endif` or the like starts.
    conditionals: Vec<usize>,
    /// Memoized results of whole-file searches, which every fix repeats.
    searches: RefCell<FxHashMap<String, bool>>,
}

impl<'a> Code<'a> {
    pub fn new(written: &WrittenFile, text: &'a str) -> Self {
        let is_conditional =
            |name: &str| ["if", "el", "endif"].iter().any(|&it| name.starts_with(it));
        let conditionals = (written
            .directives()
            .filter(|(name, _)| is_conditional(name)))
        .map(|(_, span)| span.start as usize)
        .collect();
        let mut code = Code {
            file: written.file,
            text,
            has_legacy_header: text.contains("CL/sycl.hpp"),
            tokens: Vec::new(),
            conditionals,
            searches: RefCell::default(),
        };
        let mut open = Vec::new();
        for token in written.code() {
            let (start, end) = (token.span.start as usize, token.span.end as usize);
            // Where `>>` closes two lists of template arguments, an edit may go between them.
            if token.text == ">>" {
                code.push(">".into(), start..start + 1, &mut open);
                code.push(">".into(), end - 1..end, &mut open);
            } else {
                code.push(token.text, start..end, &mut open);
            }
        }
        code
    }

    fn push(&mut self, text: Symbol, bytes: Range<usize>, open: &mut Vec<usize>) {
        let position = self.tokens.len();
        let opener = open.last().copied();
        match (text.as_str(), opener) {
            ("(" | "[" | "{", _) => open.push(position),
            (")" | "]" | "}", Some(opener)) => {
                self.tokens[opener].closer = Some(position);
                open.pop();
            }
            _ => {}
        }
        self.tokens.push(Token {
            text,
            start: bytes.start,
            end: bytes.end,
            opener,
            closer: None,
        });
    }

    /// The token's text; empty outside the file.
    pub fn at(&self, position: usize) -> &'a str {
        let token = self.tokens.get(position);
        token.map_or("", |token| token.text.as_str())
    }

    pub fn before(&self, position: usize, distance: usize) -> &'a str {
        position.checked_sub(distance).map_or("", |at| self.at(at))
    }

    pub fn words(&self, tokens: Tokens) -> Vec<&'a str> {
        tokens.map(|position| self.at(position)).collect()
    }

    pub fn symbols(&self, tokens: Tokens) -> impl Iterator<Item = Symbol> {
        self.tokens
            .get(tokens)
            .into_iter()
            .flatten()
            .map(|token| token.text)
    }

    /// The positions where these tokens name the variable, and not a member of that name.
    pub fn mentions(&self, name: &str, tokens: Tokens) -> impl Iterator<Item = usize> {
        tokens.filter(move |&at| {
            self.at(at) == name && !matches!(self.before(at, 1), "." | "->" | "::")
        })
    }

    pub fn contains(&self, words: &[&str]) -> bool {
        let matches = |start| (words.iter().zip(start..)).all(|(&word, at)| self.at(at) == word);
        let mut searches = self.searches.borrow_mut();
        *(searches.entry(words.join(" "))).or_insert_with(|| (0..self.tokens.len()).any(matches))
    }

    pub fn opener(&self, position: usize) -> Option<usize> {
        self.tokens.get(position)?.opener
    }

    pub fn closer(&self, position: usize) -> Option<usize> {
        self.tokens.get(position)?.closer
    }

    /// The position after this token, or after the brackets that it opens.
    pub fn skip(&self, position: usize) -> usize {
        self.closer(position).unwrap_or(position) + 1
    }

    /// The first token that starts at this byte or after it.
    pub fn position_at(&self, byte: u32) -> usize {
        (self.tokens).partition_point(|token| token.start < byte as usize)
    }

    /// The tokens of a span, unless it comes from a macro expansion.
    pub fn tokens_of(&self, span: Span) -> Option<Tokens> {
        let (first, end) = (self.position_at(span.start), self.position_at(span.end));
        (span.file == self.file && span.expansion.is_none() && first < end).then_some(first..end)
    }

    /// The bytes from the first token to the last. An empty range gives the position before the
    /// next token.
    pub fn bytes(&self, tokens: &Tokens) -> Range<usize> {
        let start = (self.tokens.get(tokens.start)).map_or(self.text.len(), |token| token.start);
        let last = tokens.clone().last().and_then(|at| self.tokens.get(at));
        start..last.map_or(start, |token| token.end)
    }

    pub fn span(&self, tokens: &Tokens) -> Span {
        self.replace(tokens.clone(), "").span
    }

    pub fn slice(&self, tokens: &Tokens) -> &'a str {
        &self.text[self.bytes(tokens)]
    }

    /// Whether another configuration may compile these tokens differently.
    pub fn is_conditional(&self, tokens: &Tokens) -> bool {
        let bytes = self.bytes(tokens);
        let next = self.conditionals.partition_point(|&at| at < bytes.start);
        self.conditionals
            .get(next)
            .is_some_and(|at| bytes.contains(at))
    }

    /// Splits at the separators that are not inside brackets.
    pub fn split(&self, tokens: Tokens, separator: &str) -> Vec<Tokens> {
        let (mut parts, mut start, mut at) = (Vec::new(), tokens.start, tokens.start);
        while at < tokens.end {
            if self.at(at) == separator {
                parts.push(start..at);
                start = at + 1;
            }
            at = self.skip(at);
        }
        parts.extend((start < tokens.end).then_some(start..tokens.end));
        parts
    }

    pub fn edit(&self, bytes: Range<usize>, text: impl Into<String>) -> Edit {
        let span = Span {
            file: self.file,
            start: bytes.start as u32,
            end: bytes.end as u32,
            expansion: None,
        };
        let replacement = text.into().replace("\r\n", "\n");
        Edit { span, replacement }
    }

    pub fn replace(&self, tokens: Tokens, text: impl Into<String>) -> Edit {
        self.edit(self.bytes(&tokens), text)
    }

    pub fn insert_after(&self, position: usize, text: impl Into<String>) -> Edit {
        let end = self.bytes(&(position..position + 1)).end;
        self.edit(end..end, text)
    }
}

pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '$'))
        && !word.ends_with(['"', '\''])
}

/// Whether the word is an operator that changes its operand.
pub(super) fn modifies(word: &str) -> bool {
    matches!(word, "++" | "--") || word.ends_with('=') && !matches!(word, "==" | "!=" | "<=" | ">=")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_directives_and_literals_hide_their_brackets() {
        let text = "f(/* ) */ \")\\\"\", R\"x()\")x\", 1'000 // )\n#if A(\\\n)\n, ')')é";
        let code = Code::new(&WrittenFile::from_text(FileId::default(), text), text);
        let close = code.closer(1).unwrap();
        let arguments = code.split(2..close, ",");
        let written: Vec<_> = arguments.iter().map(|part| code.slice(part)).collect();
        assert_eq!(written, ["\")\\\"\"", "R\"x()\")x\"", "1'000", "')'"]);
        assert_eq!(code.at(close + 1), "é");
        assert!(code.is_conditional(&(0..close)));
        assert!(!code.is_conditional(&(0..4)));
    }

    #[test]
    fn unfinished_text_is_read_to_its_end() {
        for (text, last) in [("a /*", "a"), ("} \"é\\", "\"é\\"), ("R\"x(", "R\"x(")] {
            let code = Code::new(&WrittenFile::from_text(FileId::default(), text), text);
            assert_eq!(code.at(code.tokens.len() - 1), last);
        }
    }
}
