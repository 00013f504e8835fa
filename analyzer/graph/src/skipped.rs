//! The places that were not analysed.

use serde::{Deserialize, Serialize};
use syclcheck_front::source::Span;

/// Something that was not analysed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub span: Span,
    pub reason: String,
    /// A stated limit was hit, which is told even without `--verbose`.
    pub limit: bool,
    /// The unit as a whole was not analysed because of it.
    pub whole_unit: bool,
    /// It is a call, and the graph has events for all that the call may do.
    pub is_call: bool,
}

impl Skipped {
    /// A region that was not understood. It is no limit and no call, and the rest of its unit counts.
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
