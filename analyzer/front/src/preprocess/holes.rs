//! A missing header inside a function, class or initializer leaves a hole in the code around it.

use super::{Token, TokenKind};
use crate::source::Span;

/// Stands in a hole, in a statement that can't be parsed. It may use any variable.
pub const HOLE: &str = "__missing_header";

/// Follows the braces of the output, as far as it has been asked about.
#[derive(Default)]
pub(super) struct Holes {
    scanned: usize,
    /// The braces open since the outermost that is no namespace's.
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
