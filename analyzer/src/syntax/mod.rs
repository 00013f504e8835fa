//! tree-sitter on the expanded tokens, lowered to a compact typed tree.

pub mod ast;
mod body;

pub use body::LazyBody;
