//! Readies tokens for the parse: takes out what the grammar stumbles over, and pairs the brackets.

mod angles;
mod attributes;
mod brackets;
mod macros;
mod names;

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::ast::{Attribute, Symbol};
use super::code::{Mark, Stream};
use super::word::{SHIFT_RIGHT, Word};
use crate::preprocess::Token;

const RECENT_WORDS: usize = 1024;

pub fn repair(tokens: &[Token]) -> (Stream, Vec<Attribute>) {
    let mut cleaner = Cleaner::new(tokens);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        at = cleaner.take(at, token);
    }
    let mut stream = brackets::pair(cleaner.output);
    angles::pair(&mut stream);
    (stream, cleaner.attributes)
}

struct Cleaner<'a> {
    input: &'a [Token],
    output: Stream,
    attributes: Vec<Attribute>,
    pack: u8,
    /// No bracket that opens before this index is closed in its statement.
    unclosed_until: usize,
    /// Spares most tokens the comparison with every keyword.
    recent_words: [Option<(Symbol, Word)>; RECENT_WORDS],
}

impl<'a> Cleaner<'a> {
    fn new(input: &'a [Token]) -> Self {
        // Splitting `>>` adds a few tokens.
        let capacity = input.len() + input.len() / 16;
        Self {
            input,
            output: Stream {
                tokens: Vec::with_capacity(capacity),
                marks: Vec::with_capacity(capacity),
            },
            attributes: Vec::new(),
            pack: 0,
            unclosed_until: 0,
            recent_words: [None; RECENT_WORDS],
        }
    }

    fn text(&self, at: usize) -> &'static str {
        self.input.get(at).map_or("", |token| token.text.as_str())
    }

    /// Copies or drops what starts at `at`, and returns the index after it.
    fn take(&mut self, at: usize, token: &Token) -> usize {
        let word = self.word(token);
        let dropped = match word {
            Word::OpenBracket if self.text(at + 1) == "[" => self.standard_attributes(at),
            Word::Extension => self.extension(at),
            Word::Ignored => Some(at + 1),
            _ => None,
        };
        dropped.unwrap_or_else(|| {
            self.push(*token, word);
            at + 1
        })
    }

    fn extension(&mut self, at: usize) -> Option<usize> {
        match self.text(at) {
            "__declspec" => self.microsoft_attributes(at),
            "__pragma_pack" => {
                self.pack = self.text(at + 2).parse().unwrap_or(0);
                Some(self.bracket_end(at + 1)? + 1)
            }
            _ => self.gnu_attributes(at),
        }
    }

    fn word(&mut self, token: &Token) -> Word {
        let slot = FxBuildHasher.hash_one(token.text) as usize % RECENT_WORDS;
        match self.recent_words[slot] {
            Some((text, word)) if text == token.text => word,
            _ => {
                self.recent_words[slot]
                    .insert((token.text, Word::of(token)))
                    .1
            }
        }
    }

    #[inline]
    fn push(&mut self, token: Token, word: Word) {
        let mark = Mark {
            pack: self.pack,
            ..Mark::new(word)
        };
        if word != SHIFT_RIGHT {
            return self.output.push(token, mark);
        }
        // `>>` may close two lists. As a shift, the first half jumps over the second.
        let (mut first, mut second) = (token, token);
        if token.span.end.checked_sub(token.span.start) == Some(2) {
            first.span.end -= 1;
            second.span.start += 1;
        }
        self.output.push(first, Mark { jump: 1, ..mark });
        self.output.push(second, Mark::new(Word::Stray));
    }
}
