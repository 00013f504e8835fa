//! Files, their text, and positions in them.

mod encoding;
mod expansion;
mod file;
mod generations;
mod memo;
mod portable;
mod provider;
mod search;
mod sources;
mod span;
mod store;
mod symbol;
#[cfg(test)]
mod tests;
mod trail;

pub use encoding::EditError;
pub use expansion::MacroStep;
pub use file::{Position, SourceFile};
pub use generations::Generations;
pub use memo::{Memo, lock};
pub use portable::{Places, StaticText, static_text};
pub use provider::{Disk, Entry, FileProvider, Identity, LoadError, MAX_FILE_BYTES, Overlay};
pub use sources::Sources;
pub use span::{ExpansionId, FileId, Span};
pub use symbol::Symbol;
pub use trail::{Observation, Question, Tracked, Trail, stable_hash};

pub(crate) use encoding::ascii_compatible;
pub(crate) use expansion::{DraftExpansions, Expansion};
pub(crate) use search::FileSearch;
