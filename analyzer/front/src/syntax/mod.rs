//! Parses the expanded tokens to a compact typed tree.
//!
//! `repair` prepares the tokens. `scan` finds where names, statements and declarations end, so that
//! an error costs only one of them and bodies can be parsed lazily. `lower` walks that outline, and
//! has `grammar` (tree-sitter) parse each expression and declarator in it.

pub mod ast;
mod body;
mod cache;
mod code;
mod grammar;
mod limits;
mod lower;
mod repair;
mod scan;
#[cfg(test)]
mod tests;
mod walk;
mod word;

pub use body::LazyBody;
pub use walk::Node;

use std::sync::Arc;

use crate::preprocess::Token;

/// Parses translation units, and shares the declarations of their headers between them.
#[derive(Default)]
pub struct Parser {
    cache: cache::Cache,
}

impl Parser {
    pub fn parse(&self, tokens: &[Token]) -> ast::Unit {
        let (stream, attributes) = repair::repair(tokens);
        ast::Unit {
            declarations: lower::unit(&Arc::new(stream), &self.cache),
            attributes,
        }
    }
}
