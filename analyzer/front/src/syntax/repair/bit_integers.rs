//! Rewrites Clang's `_BitInt` types as instances of a template, which the grammar can read.

use super::Cleaner;
use crate::preprocess::{Token, TokenKind};
use crate::syntax::word::Word;

impl Cleaner<'_> {
    /// Rewrites `unsigned _BitInt(N + 1)`, whose keyword is at `at`, as `_BitInt<(N + 1), false>`.
    pub(super) fn bit_integer(&mut self, at: usize) -> Option<usize> {
        let close = self.bracket_end(at + 1)?;
        let sign = self.output.tokens.last().map_or("", |it| it.text.as_str());
        if matches!(sign, "signed" | "unsigned") {
            self.output.tokens.pop();
            self.output.marks.pop();
        }
        let input = self.input;
        let made = |place: usize, kind, text: &str| Token {
            kind,
            text: text.into(),
            ..input[place]
        };
        self.push(made(at, TokenKind::Identifier, "_BitInt"), Word::Identifier);
        let is_signed = if sign == "unsigned" { "false" } else { "true" };
        let open = made(at + 1, TokenKind::Punctuator, "<");
        let rest = [
            made(close, TokenKind::Punctuator, ","),
            made(close, TokenKind::Identifier, is_signed),
            made(close, TokenKind::Punctuator, ">"),
        ];
        // A lone name stays bare, so that a template can deduce it.
        let width = match close - at {
            3 => &input[at + 2..close],
            _ => &input[at + 1..=close],
        };
        for token in [open].iter().chain(width).chain(&rest) {
            self.push(*token, Word::of(token));
        }
        Some(close + 1)
    }
}
