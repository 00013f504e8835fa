//! One entry of the sidecar.

use serde::{Deserialize, Serialize};

use crate::{Function, Launch, Parameter};

/// One instantiation of a kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Kernel {
    /// The kernel's name or functor as C++ spells it; null for an unnamed lambda.
    pub name: Option<String>,
    /// The mangled name; null where it can't be derived.
    pub symbol: Option<String>,
    /// For an unnamed lambda: the function that it is written in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<Function>,
    /// The file that spells the lambda or the functor, with `/` between its parts.
    pub file: String,
    /// The line of the lambda's `[` or of the functor's class name, from 1.
    pub line: u32,
    /// The column of the same place, from 1.
    pub column: u32,
    /// The translation units that hold the kernel.
    #[serde(default)]
    pub units: Vec<String>,
    /// Every parameter is right. Otherwise `parameters` promises nothing.
    pub complete: bool,
    /// What was unknown, and where, if the kernel is not complete.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How it is launched; null unless proved.
    pub launch: Option<Launch>,
    /// The dimensions of its range, or 0 for a single task; null unless proved.
    pub dimensions: Option<u8>,
    /// The extents in SYCL's order, or none if any size will do; null unless proved.
    pub required_work_group_size: Option<Vec<u64>>,
    /// The size, or 0 if any will do; null unless proved.
    pub required_sub_group_size: Option<u64>,
    /// It has `kernel_args_restrict`, so no two of its pointers alias, whatever their `no_alias` says.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub kernel_args_restrict: bool,
    /// The signature that DPC++'s front end builds, before dead-argument elimination.
    pub parameters: Vec<Parameter>,
    /// Each parameter's `buffer_location`.
    pub kernel_arg_buffer_location: Vec<i32>,
}

impl Kernel {
    /// A kernel whose whole signature is known.
    pub fn complete(parameters: Vec<Parameter>) -> Self {
        Self {
            complete: true,
            kernel_arg_buffer_location: parameters.iter().map(|p| p.buffer_location).collect(),
            parameters,
            ..Self::default()
        }
    }

    /// A kernel whose signature is not known.
    pub fn incomplete(reason: impl Into<String>) -> Self {
        Self {
            reason: Some(reason.into()),
            ..Self::default()
        }
    }

    /// `file:line:column`.
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.file, self.line, self.column)
    }
}
