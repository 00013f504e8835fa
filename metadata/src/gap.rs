//! A place where kernels may be missing.

use serde::{Deserialize, Serialize};

/// A place that may hold or instantiate kernels that the sidecar doesn't list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Gap {
    /// The file, with `/` between its parts.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// Why the kernels there could not be listed.
    pub reason: String,
}

impl Gap {
    /// A gap at that line of the file.
    pub fn new(file: impl Into<String>, line: u32, reason: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line,
            reason: reason.into(),
        }
    }

    /// `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}
