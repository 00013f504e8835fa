//! Builds the typed tree. A failure becomes `Unparsed` at the smallest part that contains it.

mod class;
mod constraint;
mod control;
mod declaration;
mod declarator;
mod expression;
mod function;
mod lambda;
mod literal;
mod name;
mod namespace;
mod operand;
mod specifiers;
mod spelling;
mod statement;
mod template;
mod variable;

use std::sync::Arc;

pub use namespace::unit;

use super::ast::Block;
use super::code::{Code, Extent, Stream};
use super::limits::{Failure, MAX_TREE_DEPTH, Parsed};

pub fn body(stream: &Arc<Stream>, extent: Extent, depth: usize) -> Block {
    Lowering::new(stream, depth).function_block(extent)
}

struct Lowering<'a> {
    stream: &'a Arc<Stream>,
    code: Code<'a>,
    depth: usize,
}

impl<'a> Lowering<'a> {
    fn new(stream: &'a Arc<Stream>, depth: usize) -> Self {
        Self {
            stream,
            code: stream.code(),
            depth,
        }
    }

    /// Runs `lower` that many levels further down the tree. Every recursion passes through here.
    fn below<T>(&mut self, levels: usize, lower: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth + levels > MAX_TREE_DEPTH {
            return Err(Failure::TreeDepth);
        }
        self.depth += levels;
        let result = lower(self);
        self.depth -= levels;
        result
    }
}
