//! The regions of the source that were not analysed.

use serde::{Deserialize, Serialize};
use syclcheck_front::source::Span;

/// A region of the source that was not analysed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub span: Span,
    pub reason: String,
    /// A documented limit was hit, which is reported even without `--verbose`.
    pub limit: bool,
    /// This kept the whole unit from being analysed.
    pub whole_unit: bool,
    /// The region is an unknown call, and the graph has events for all that the call may do.
    pub is_call: bool,
}

impl Skipped {
    /// A region that was not understood, as opposed to a limit or an unknown call. The rest of its
    /// unit is analysed.
    pub fn new(span: Span, reason: String) -> Skipped {
        Skipped {
            span,
            reason,
            limit: false,
            whole_unit: false,
            is_call: false,
        }
    }
}
