//! The whole file.

use serde::{Deserialize, Serialize};

use crate::{Kernel, Target};

/// The version of the format that this crate writes, and the newest that it reads.
pub const SCHEMA: u32 = 1;

/// The signatures of a project's SYCL kernels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Sidecar {
    /// The version of the format.
    pub schema: u32,
    /// The target, which decides the address spaces and their numbers.
    pub target: Target,
    /// One entry for each kernel and instantiation.
    pub kernels: Vec<Kernel>,
}

impl Sidecar {
    /// A sidecar of the current version.
    pub fn new(target: Target, kernels: Vec<Kernel>) -> Self {
        Self {
            schema: SCHEMA,
            target,
            kernels,
        }
    }

    /// The text of the file: indented JSON with a last line end.
    pub fn to_json(&self) -> String {
        let json = serde_json::to_string_pretty(self).expect("every key is a string");
        json + "\n"
    }
}
