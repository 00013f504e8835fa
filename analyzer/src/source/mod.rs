//! Files, their text, and positions in them.

mod span;

pub use span::{ExpansionId, FileId, Span};
