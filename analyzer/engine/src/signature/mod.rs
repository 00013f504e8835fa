//! Each kernel's parameters and symbol, as DPC++'s front end builds them.

mod annotations;
mod entries;
mod folded;
mod free_functions;
mod gaps;
mod held_pointers;
mod launch_facts;
mod launch_order;
mod origin;
mod parameters;
mod required_sizes;
mod sole_scalar;
mod symbol;

pub use gaps::KernelGap;
pub use symbol::Surroundings;

use serde::{Deserialize, Serialize};
use syclcheck_front::source::Span;

use self::launch_order::LaunchOrder;
use crate::eval::Evaluator;

/// One instantiation of a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KernelReport {
    /// Where the lambda's `[` or the functor's name is spelled.
    pub span: Span,
    /// `file`, `line`, `column` and `units` are left for the caller, who knows how paths are shown.
    pub entry: syclcheck_metadata::Kernel,
    /// Where the cause of incompleteness lies. The caller adds it to `reason`.
    pub unknown_at: Option<Span>,
}

/// Reads the kernels of a unit that has been evaluated.
pub struct Signatures<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    order: LaunchOrder,
}

impl<'e, 'a> Signatures<'e, 'a> {
    pub fn of(evaluator: &'e mut Evaluator<'a>) -> Self {
        Signatures {
            evaluator,
            order: LaunchOrder::default(),
        }
    }
}
