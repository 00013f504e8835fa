//! Prepares tokens for parsing: removes what the grammar can't handle, and pairs the brackets.

mod angles;
mod attributes;
mod bit_integers;
mod brackets;
mod macros;
mod names;

use std::cell::Cell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::ast::{Attribute, Symbol};
use super::code::{Mark, Stream};
use super::word::{SHIFT_RIGHT, Word};
use crate::preprocess::Token;

const RECENT_WORDS: usize = 2048;

thread_local! {
    /// A per-thread cache that saves comparing most tokens with every keyword.
    static RECENT: [Cell<Option<(Symbol, Word)>>; RECENT_WORDS] =
        const { [const { Cell::new(None) }; RECENT_WORDS] };
}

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
                kernel_attributes: Vec::new(),
            },
            attributes: Vec::new(),
            pack: 0,
            unclosed_until: 0,
        }
    }

    fn text(&self, at: usize) -> &'static str {
        self.input.get(at).map_or("", |token| token.text.as_str())
    }

    /// Copies or drops what starts at `at`, and returns the index after it.
    fn take(&mut self, at: usize, token: &Token) -> usize {
        let word = word_of(token);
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
            "_BitInt" | "_ExtInt" => self.bit_integer(at),
            "__pragma_pack" => {
                self.pack = self.text(at + 2).parse().unwrap_or(0);
                Some(self.bracket_end(at + 1)? + 1)
            }
            _ => self.gnu_attributes(at),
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

fn word_of(token: &Token) -> Word {
    RECENT.with(|recent| {
        let slot = &recent[FxBuildHasher.hash_one(token.text) as usize % RECENT_WORDS];
        let known = slot.get().filter(|(text, _)| *text == token.text);
        known.map(|(_, word)| word).unwrap_or_else(|| {
            let word = Word::of(token);
            slot.set(Some((token.text, word)));
            word
        })
    })
}
