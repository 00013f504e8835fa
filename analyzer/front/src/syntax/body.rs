//! Function bodies, parsed when something first needs them.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::ast::Block;
use super::code::{Extent, Stream};
use super::lower;
use crate::preprocess::{Symbol, Token, TokenKind};

pub struct LazyBody {
    /// The unit, or the cached declaration that the function is part of.
    stream: Arc<Stream>,
    extent: Extent,
    /// How deep in the tree the function lies.
    depth: usize,
    parsed: OnceLock<Block>,
    names: OnceLock<Box<[Symbol]>>,
}

impl LazyBody {
    pub(super) fn new(stream: Arc<Stream>, extent: Extent, depth: usize) -> Self {
        Self {
            stream,
            extent,
            depth,
            parsed: OnceLock::new(),
            names: OnceLock::new(),
        }
    }

    /// The tokens from `{` to `}` after repair: without attributes, and with `>>` split in two. A
    /// function-try-block includes its handlers.
    pub fn tokens(&self) -> &[Token] {
        self.stream.code().slice(self.extent.clone()).tokens
    }

    /// The identifiers among the tokens, each once. Units that share a header share this list too.
    pub fn names(&self) -> &[Symbol] {
        self.names.get_or_init(|| {
            let code = self.stream.code().slice(self.extent.clone());
            let mut seen =
                FxHashSet::with_capacity_and_hasher(code.len().min(256) / 4, FxBuildHasher);
            let all = code
                .tokens
                .iter()
                .filter(|it| it.kind == TokenKind::Identifier);
            all.map(|it| it.text)
                .filter(|&it| seen.insert(it))
                .collect()
        })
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
