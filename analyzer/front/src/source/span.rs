//! Positions in source text.

use serde::{Deserialize, Serialize};

/// A file of one session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(crate) u32);

/// The macro expansion that produced a token. Equal expansions have equal ids in one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExpansionId(pub(crate) std::num::NonZeroU32);

/// The text that a diagnostic underlines, as byte offsets into the decoded file.
///
/// Code from a macro's body has the span of the macro's use.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    /// Set when the first token came out of a macro.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expansion: Option<ExpansionId>,
}

impl Span {
    /// From the start of `self` to the end of `last`; `self` alone where they lie in different files.
    pub fn to(self, last: Span) -> Span {
        if self.file != last.file {
            return self;
        }
        Span {
            start: self.start.min(last.start),
            end: self.end.max(last.end),
            ..self
        }
    }
}
