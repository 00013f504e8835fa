//! The whole file.

use serde::{Deserialize, Serialize};

use crate::{Gap, Kernel, Target};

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
    /// The places where kernels may be missing. Absent where every kernel is listed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

impl Sidecar {
    /// A sidecar of the current version.
    pub fn new(target: Target, kernels: Vec<Kernel>) -> Self {
        Self {
            schema: SCHEMA,
            target,
            kernels,
            gaps: Vec::new(),
        }
    }

    /// The text of the file: indented JSON with a last line end.
    pub fn to_json(&self) -> String {
        let json = serde_json::to_string_pretty(self).expect("every key is a string");
        json + "\n"
    }
}
