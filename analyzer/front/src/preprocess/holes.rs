//! A missing header inside a function, class or initializer leaves a *hole* in the code around it.

use super::{Token, TokenKind};
use crate::source::Span;

/// The token that marks a hole, in a statement that can't be parsed. A hole may use any variable.
pub const HOLE: &str = "__missing_header";

/// Tracks the braces of the output, up to the last hole.
#[derive(Default)]
pub(super) struct Holes {
    scanned: usize,
    /// The open braces, counted from the outermost one that is not a namespace's.
    depth: usize,
    opens_namespace: bool,
}

impl Holes {
    pub(super) fn mark(&mut self, tokens: &mut Vec<Token>, span: Span) {
        for token in &tokens[self.scanned..] {
            match token.text.as_str() {
                "namespace" | "extern" => self.opens_namespace = true,
                "{" if self.opens_namespace && self.depth == 0 => self.opens_namespace = false,
                "{" => self.depth += 1,
                "}" => self.depth = self.depth.saturating_sub(1),
                ";" | "(" | "=" => self.opens_namespace = false,
                _ => {}
            }
        }
        if self.depth > 0 {
            let hole = [
                (TokenKind::Other, "@"),
                (TokenKind::Identifier, HOLE),
                (TokenKind::Punctuator, ";"),
            ];
            tokens.extend(hole.map(|(kind, text)| Token {
                kind,
                text: text.into(),
                span,
            }));
        }
        self.scanned = tokens.len();
    }
}
