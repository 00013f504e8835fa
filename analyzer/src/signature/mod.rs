//! Each kernel's parameters and symbol, as DPC++'s front end builds them.

mod captures;
mod entries;
mod host_facts;
mod needs;
mod odr_use;
mod parameters;
mod statements;
mod symbol;
mod walker;

pub use captures::Captures;
pub use host_facts::HostFacts;
pub use symbol::Surroundings;

use crate::source::Span;

/// What was unknown, and where.
#[derive(Clone, Debug)]
pub struct Gap {
    pub reason: String,
    pub span: Span,
}
