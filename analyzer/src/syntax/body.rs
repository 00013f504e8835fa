//! Function bodies, parsed when something first needs them.

use std::sync::OnceLock;

use super::ast::Block;
use crate::preprocess::Token;

#[derive(Debug)]
pub struct LazyBody {
    tokens: Box<[Token]>,
    parsed: OnceLock<Block>,
}

impl LazyBody {
    /// From `{` to `}`.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub fn block(&self) -> &Block {
        self.parsed.get_or_init(Block::default)
    }
}
