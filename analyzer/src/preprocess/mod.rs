//! Includes, macros and conditionals. Every token keeps its origin.

mod token;

pub use token::{Symbol, Token, TokenKind};
