//! Function bodies, parsed when something first needs them.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::ast::Block;
use super::code::{Extent, Stream};
use super::lower;
use crate::preprocess::Token;

pub struct LazyBody {
    /// The unit, or the cached declaration that the function is part of.
    stream: Arc<Stream>,
    extent: Extent,
    /// How deep in the tree the function lies.
    depth: usize,
    parsed: OnceLock<Block>,
}

impl LazyBody {
    pub(super) fn new(stream: Arc<Stream>, extent: Extent, depth: usize) -> Self {
        Self {
            stream,
            extent,
            depth,
            parsed: OnceLock::new(),
        }
    }

    /// The tokens from `{` to `}` after repair: without attributes, and with `>>` split in two. A
    /// function-try-block includes its handlers.
    pub fn tokens(&self) -> &[Token] {
        self.stream.code().slice(self.extent.clone()).tokens
    }

    pub fn block(&self) -> &Block {
        self.parsed
            .get_or_init(|| lower::body(&self.stream, self.extent.clone(), self.depth))
    }
}

impl fmt::Debug for LazyBody {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.block().fmt(formatter)
    }
}
