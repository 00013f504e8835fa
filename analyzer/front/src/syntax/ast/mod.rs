//! The typed syntax tree. It keeps what evaluation needs, and names are not resolved yet.

mod builtin;
mod declarations;
mod expressions;
mod statements;
mod types;

use std::sync::Arc;

pub use builtin::{Builtin, LiteralType};
pub use declarations::*;
pub use expressions::*;
pub use statements::*;
pub use types::*;

pub use crate::preprocess::Symbol;
use crate::source::Span;

/// A translation unit. Declarations are shared between the units that expand a header identically.
#[derive(Debug, Default)]
pub struct Unit {
    pub declarations: Vec<Arc<Declaration>>,
    /// Every attribute of the unit in any syntax, including those in unparsed bodies.
    pub attributes: Vec<Attribute>,
}

/// `[[intel::name(..)]]` or `__attribute__((name(..)))`, without its namespace.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Symbol,
    /// The arguments that are one identifier each.
    pub operands: Vec<Symbol>,
    /// For `weak` and `cleanup`: the names that the declaration around it may declare.
    pub declared: Vec<(Symbol, Span)>,
    pub span: Span,
}
