//! Files, their text, and positions in them.

mod encoding;
mod expansion;
mod file;
mod memo;
mod provider;
mod search;
mod sources;
mod span;
mod symbol;
#[cfg(test)]
mod tests;

pub use encoding::EditError;
pub use expansion::MacroStep;
pub use file::{Position, SourceFile};
pub use provider::{Disk, Entry, FileProvider, Identity, LoadError, MAX_FILE_BYTES, Overlay};
pub use sources::Sources;
pub use span::{ExpansionId, FileId, Span};
pub use symbol::Symbol;

pub(crate) use encoding::ascii_compatible;
pub(crate) use expansion::{DraftExpansions, Expansion};
pub(crate) use memo::{Memo, lock};
pub(crate) use search::FileSearch;
