//! The preprocessor's output.

use crate::source::Span;
pub use crate::source::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// Includes keywords.
    Identifier,
    Number,
    Character,
    String,
    Punctuator,
    /// A stray character or an unterminated literal.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Symbol,
    pub span: Span,
}
