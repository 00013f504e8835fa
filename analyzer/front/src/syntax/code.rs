//! Repaired tokens, with their brackets paired.

use std::ops::Range;
use std::sync::Arc;

use super::ast::{Symbol, Unparsed};
use super::limits::Failure;
use super::word::Word;
use crate::preprocess::Token;
use crate::source::Span;

/// Indices of tokens.
pub type Extent = Range<usize>;

/// What earlier declarations say about a name. Only set where it decides between two parses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    #[default]
    None,
    Type,
    Value,
    Concept,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub word: Word,
    pub hint: Hint,
    /// The `#pragma pack` value in force, or 0.
    pub pack: u8,
    /// The distance from an opening bracket to its partner.
    pub jump: u32,
}

impl Mark {
    pub fn new(word: Word) -> Self {
        Self {
            word,
            hint: Hint::None,
            pack: 0,
            jump: 0,
        }
    }
}

/// One mark for each token.
#[derive(Debug, Default)]
pub struct Stream {
    pub tokens: Vec<Token>,
    pub marks: Vec<Mark>,
    /// The kernel attributes, sorted by position.
    pub kernel_attributes: Vec<PlacedAttribute>,
}

/// An attribute that was taken out of a stream.
#[derive(Clone, Debug)]
pub struct PlacedAttribute {
    /// The index of the token that followed it.
    pub position: usize,
    pub name: Symbol,
    /// The arguments with their parentheses; empty if there are none.
    pub arguments: Arc<Stream>,
}

impl Stream {
    /// The kernel attributes that stood just before one of these tokens.
    pub fn kernel_attributes_before(&self, tokens: Extent) -> &[PlacedAttribute] {
        let all = &self.kernel_attributes;
        let first_at = |position| all.partition_point(|it| it.position < position);
        all.get(first_at(tokens.start)..first_at(tokens.end))
            .unwrap_or_default()
    }

    pub fn push(&mut self, token: Token, mark: Mark) {
        self.tokens.push(token);
        self.marks.push(mark);
    }

    pub fn code(&self) -> Code<'_> {
        Code {
            tokens: &self.tokens,
            marks: &self.marks,
        }
    }
}

/// A view of a stream. Any index is valid: beyond the tokens lies `Word::End`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code<'a> {
    pub tokens: &'a [Token],
    pub marks: &'a [Mark],
}

impl<'a> Code<'a> {
    pub fn len(self) -> usize {
        self.marks.len()
    }

    pub fn slice(self, extent: Extent) -> Self {
        Self {
            tokens: self.tokens.get(extent.clone()).unwrap_or_default(),
            marks: self.marks.get(extent).unwrap_or_default(),
        }
    }

    pub fn to_stream(self) -> Stream {
        Stream {
            tokens: self.tokens.to_vec(),
            marks: self.marks.to_vec(),
            kernel_attributes: Vec::new(),
        }
    }

    pub fn word(self, at: usize) -> Word {
        self.marks.get(at).map_or(Word::End, |mark| mark.word)
    }

    pub fn word_before(self, at: usize) -> Word {
        self.word(at.wrapping_sub(1))
    }

    pub fn hint(self, at: usize) -> Hint {
        self.marks.get(at).map_or(Hint::None, |mark| mark.hint)
    }

    pub fn symbol(self, at: usize) -> Symbol {
        self.tokens.get(at).map_or_else(Symbol::default, |t| t.text)
    }

    pub fn text(self, at: usize) -> &'static str {
        self.tokens.get(at).map_or("", |token| token.text.as_str())
    }

    /// The partner of the opening bracket at `at`. For any other token, `at` itself.
    pub fn close(self, at: usize) -> usize {
        at + self.marks.get(at).map_or(0, |mark| mark.jump as usize)
    }

    /// The index past the token at `at`, or past the whole bracket that it opens.
    pub fn after(self, at: usize) -> usize {
        self.close(at) + 1
    }

    pub fn inside(self, open: usize) -> Extent {
        open + 1..self.close(open)
    }

    /// The index past the token or bracket at `at` if it is a `word`, and otherwise `at`.
    pub fn skip(self, at: usize, word: Word) -> usize {
        if self.word(at) == word {
            self.after(at)
        } else {
            at
        }
    }

    /// The tokens of `extent` that are not inside its brackets.
    pub fn outermost(self, extent: Extent) -> impl Iterator<Item = usize> + 'a {
        std::iter::successors(Some(extent.start), move |&at| Some(self.after(at)))
            .take_while(move |&at| at < extent.end)
    }

    pub fn find(self, extent: Extent, word: Word) -> Option<usize> {
        self.outermost(extent).find(|&at| self.word(at) == word)
    }

    /// The parts between the outermost commas. A trailing comma adds no empty part.
    pub fn list(self, extent: Extent) -> impl Iterator<Item = Extent> + 'a {
        let Range { mut start, end } = extent;
        std::iter::from_fn(move || {
            (start < end).then(|| {
                let part = start..self.find(start..end, Word::Comma).unwrap_or(end);
                start = part.end + 1;
                part
            })
        })
    }

    pub fn span_at(self, at: usize) -> Span {
        let token = self.tokens.get(at).or(self.tokens.last());
        token.map(|token| token.span).unwrap_or_default()
    }

    pub fn span(self, extent: Extent) -> Span {
        let last = extent.end.saturating_sub(1).max(extent.start);
        self.span_at(extent.start).to(self.span_at(last))
    }

    pub fn unparsed(self, extent: Extent, failure: Failure) -> Unparsed {
        let too_deep = extent.clone().any(|at| self.word(at) == Word::TooDeep);
        let failure = if too_deep {
            Failure::BracketDepth
        } else {
            failure
        };
        const JUMPS: [&str; 4] = ["return", "break", "continue", "goto"];
        let is_name = |&at: &usize| self.word(at) == Word::Identifier || self.text(at) == "this";
        Unparsed {
            span: self.span(extent.clone()),
            has_jump: (extent.clone()).any(|at| JUMPS.iter().any(|&it| self.text(at) == it)),
            identifiers: extent.filter(is_name).map(|at| self.symbol(at)).collect(),
            limit: failure.limit(),
        }
    }
}
