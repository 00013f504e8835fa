//! What a compiler's command line tells the preprocessor.

use std::path::PathBuf;

pub use syclcheck_metadata::Target;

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
    /// The value of `-std`. Without a known one it is C++17, as in DPC++.
    pub standard: Option<String>,
    pub target: Target,
    /// Bounds the search for includes that no flag locates.
    /// By default the outer of the enclosing repository and the working directory.
    pub project_root: Option<PathBuf>,
}

/// Which of the compiler's two readings of a file this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Host,
    Device,
}

impl Options {
    /// The value of `__cplusplus`.
    pub(super) fn language_date(&self) -> u32 {
        let standard = self.standard.as_deref().unwrap_or_default();
        match standard.rsplit('+').next() {
            Some("98" | "03") => 199711,
            Some("11" | "0x") => 201103,
            Some("14" | "1y") => 201402,
            Some("20" | "2a") => 202002,
            Some("23" | "2b") => 202302,
            Some("26" | "2c" | "latest") => 202400,
            _ => 201703,
        }
    }
}
