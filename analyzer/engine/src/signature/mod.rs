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

use syclcheck_front::source::Span;

/// What was unknown, and where.
#[derive(Clone, Debug)]
pub struct Gap {
    pub reason: String,
    pub span: Span,
}

/// One instantiation of a kernel.
#[derive(Clone, Debug)]
pub struct KernelReport {
    /// Where the lambda's `[` or the functor's name is spelled.
    pub span: Span,
    /// `file`, `line`, `column` and `units` are left for the caller, who knows how paths are shown.
    pub entry: syclcheck_metadata::Kernel,
    /// Where the unknown that makes it incomplete was met; the caller adds it to `reason`.
    pub unknown_at: Option<Span>,
}
