//! What the user and the compile command tell the preprocessor.

use std::path::PathBuf;
use std::sync::Arc;

pub use syclcheck_metadata::Target;

use crate::command::{Command, PreprocessorFlags};
pub use crate::options::MacroFlag;

/// Relative paths start at the working directory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `-I`
    pub include_dirs: Vec<PathBuf>,
    /// `-isystem`
    pub system_dirs: Vec<PathBuf>,
    /// Searched first for the SYCL library's headers.
    pub sycl_include: Option<PathBuf>,
    pub macros: Vec<MacroFlag>,
    /// `-include`
    pub forced_includes: Vec<PathBuf>,
    /// The value of `-std`.
    pub standard: Option<String>,
    /// The compile command. The flags above override its flags.
    pub command: Arc<Command>,
    pub target: Target,
    /// Bounds the search for includes that no flag locates.
    /// By default the outer of the enclosing repository and the working directory.
    pub project_root: Option<PathBuf>,
    /// If `None`, a macro that only unread text could define is guessed to be undefined.
    pub doubt: Option<Doubt>,
    /// If set, a unit that has neither SYCL nor a `main` yields no tokens, which saves tracing
    /// their origins.
    pub drops_other_code: bool,
}

/// What may have defined a macro unseen. A conditional that depends on such a macro is left
/// undecided, with no branch read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Doubt {
    /// The headers that are missing, or never entered.
    Headers,
    /// An `#error` was reached, so the real build has other flags too.
    HeadersAndFlags,
}

/// Which of the compiler's two readings of a file this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Host,
    Device,
}

impl Options {
    /// The user's folders are searched before the command's, and their macros defined after.
    pub fn flags(&self, pass: Pass) -> PreprocessorFlags {
        let mut flags = self.command.of(pass).flags.clone();
        let folders = &mut flags.folders;
        folders.angled.splice(..0, self.include_dirs.clone());
        folders.system.splice(..0, self.system_dirs.clone());
        flags.macros.extend_from_slice(&self.macros);
        (flags.forced_includes).extend_from_slice(&self.forced_includes);
        flags.standard = self.standard.clone().or(flags.standard);
        flags
    }
}
