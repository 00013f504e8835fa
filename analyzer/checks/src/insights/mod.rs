//! What an editor shows of each buffer, accessor, USM allocation and launch.

mod allocations;
mod collect;
mod needs;

use syclcheck_front::source::Span;
use syclcheck_metadata::AddressSpace;

use crate::transfers::{Amount, Transfer};
pub use needs::KernelNeeds;

/// A source location that is reached with different facts, as in a template, has an entry for each.
#[derive(Clone, Debug, Default)]
pub struct Insights {
    pub accessors: Vec<AccessorInsight>,
    pub buffers: Vec<BufferInsight>,
    pub allocations: Vec<AllocationInsight>,
    pub kernels: Vec<KernelNeeds>,
    /// The transfers of every run, in program order. Their `from` and `to` refer to each run's own
    /// plan.
    pub transfers: Vec<Transfer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AccessorInsight {
    pub name: Option<String>,
    /// Where the object is created.
    pub span: Span,
    /// The whole statement, if it declares the object as a local variable.
    pub statement: Option<Span>,
    /// "accessor", "placeholder accessor", "host accessor", "local accessor" and so on.
    pub kind: &'static str,
    /// The name of its buffer.
    pub buffer: Option<String>,
    /// As in `access_mode`, such as "read_write". None where unknown.
    pub mode: Option<&'static str>,
    pub no_init: bool,
    /// One size for each dimension; empty if the number of dimensions is unknown.
    pub range: Vec<Amount>,
    pub offset: Vec<Amount>,
    /// Its `buffer_location`, with the board's name for it: "1", or "1 (QDR)".
    pub location: Option<String>,
    /// None for a host accessor.
    pub address_space: Option<AddressSpace>,
    /// The expressions that read or write through it.
    pub uses: Vec<Span>,
    /// The copies that it causes, as positions in [`Insights::transfers`].
    pub transfers: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BufferInsight {
    pub name: Option<String>,
    /// Where the object is created.
    pub span: Span,
    /// The whole statement, if it declares the object as a local variable.
    pub statement: Option<Span>,
    /// What it is built from, such as "host memory `a`", "a range" or "part of buffer `b`".
    pub origin: String,
    pub element_type: Option<String>,
    pub range: Vec<Amount>,
    pub bytes: Amount,
    /// The arguments that name it where an accessor is made.
    pub uses: Vec<Span>,
    /// The buffer's copies, as indices into [`Insights::transfers`]. A sub-buffer has its parent's.
    pub transfers: Vec<usize>,
    /// Unseen code may use it, so there may be more copies.
    pub escapes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AllocationInsight {
    pub name: Option<String>,
    /// Where the object is created.
    pub span: Span,
    /// "device USM", "host USM" or "shared USM".
    pub kind: &'static str,
    pub bytes: Amount,
    /// The allocation's `buffer_location`, formatted as for an accessor.
    pub location: Option<String>,
    /// The expressions and commands that read or write it.
    pub uses: Vec<Span>,
    /// The copies from and to it, as positions in [`Insights::transfers`].
    pub transfers: Vec<usize>,
    /// It may be used through a pointer that is not followed, so there may be more copies.
    pub escapes: bool,
}
