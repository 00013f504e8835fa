//! A file as it is written, macros unexpanded: just enough structure to place an edit.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use syclcheck_front::source::{FileId, Span};

use super::scan::scan;
use crate::Edit;

/// Positions in a file's tokens.
pub(super) type Tokens = Range<usize>;

struct Token {
    start: usize,
    end: usize,
    /// The bracket that it lies in. For a closing one, its partner.
    opener: Option<usize>,
    /// For an opening bracket, its partner.
    closer: Option<usize>,
}

pub(super) struct Code<'a> {
    pub file: FileId,
    pub text: &'a str,
    /// It names the header of SYCL 1.2.1.
    pub has_legacy_header: bool,
    tokens: Vec<Token>,
    /// Where each `#if`, `#else`, `#endif` or the like starts.
    conditionals: Vec<usize>,
    /// Every fix asks the same questions of the whole file.
    searches: RefCell<FxHashMap<String, bool>>,
}

impl<'a> Code<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        let (tokens, conditionals) = (Vec::new(), Vec::new());
        let mut code = Code {
            file,
            text,
            has_legacy_header: text.contains("CL/sycl.hpp"),
            tokens,
            conditionals,
            searches: RefCell::default(),
        };
        let (mut at, mut open) = (0, Vec::new());
        while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
            let (length, is_token) = scan(rest);
            if is_token {
                code.push(at..at + length, &mut open);
            } else if let Some(name) = rest.strip_prefix('#').map(str::trim_start)
                && ["if", "el", "endif"].iter().any(|&s| name.starts_with(s))
            {
                code.conditionals.push(at);
            }
            at += length;
        }
        code
    }

    fn push(&mut self, bytes: Range<usize>, open: &mut Vec<usize>) {
        let position = self.tokens.len();
        let opener = open.last().copied();
        match (&self.text[bytes.clone()], opener) {
            ("(" | "[" | "{", _) => open.push(position),
            (")" | "]" | "}", Some(opener)) => {
                self.tokens[opener].closer = Some(position);
                open.pop();
            }
            _ => {}
        }
        self.tokens.push(Token {
            start: bytes.start,
            end: bytes.end,
            opener,
            closer: None,
        });
    }

    /// Empty outside the file.
    pub fn at(&self, position: usize) -> &'a str {
        let token = self.tokens.get(position);
        token.map_or("", |token| &self.text[token.start..token.end])
    }

    pub fn before(&self, position: usize, distance: usize) -> &'a str {
        position.checked_sub(distance).map_or("", |at| self.at(at))
    }

    pub fn words(&self, tokens: Tokens) -> Vec<&'a str> {
        tokens.map(|position| self.at(position)).collect()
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

    /// The tokens of a span that no macro made.
    pub fn tokens_of(&self, span: Span) -> Option<Tokens> {
        let first = (self.tokens).partition_point(|token| token.start < span.start as usize);
        let end = (self.tokens).partition_point(|token| token.start < span.end as usize);
        (span.file == self.file && span.expansion.is_none() && first < end).then_some(first..end)
    }

    /// From the first token to the last; where there is none, the place before the next.
    pub fn bytes(&self, tokens: &Tokens) -> Range<usize> {
        let start = (self.tokens.get(tokens.start)).map_or(self.text.len(), |token| token.start);
        let last = tokens.clone().last().and_then(|at| self.tokens.get(at));
        start..last.map_or(start, |token| token.end)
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

    /// The parts between the separators that lie in no further bracket.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_directives_and_literals_hide_their_brackets() {
        let text = "f(/* ) */ \")\\\"\", R\"x()\")x\", 1'000 // )\n#if A(\\\n)\n, ')')é";
        let code = Code::new(FileId::default(), text);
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
            let code = Code::new(FileId::default(), text);
            assert_eq!(code.at(code.tokens.len() - 1), last);
        }
    }
}
