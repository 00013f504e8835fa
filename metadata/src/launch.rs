//! How a kernel is launched, and where an unnamed one comes from.

use serde::{Deserialize, Serialize};

/// The form of the call that launches a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Launch {
    /// `single_task`.
    SingleTask,
    /// `parallel_for` with a `range`.
    Range,
    /// `parallel_for` with an `nd_range`.
    NdRange,
    /// `parallel_for_work_group`.
    Hierarchical,
}

/// The function that holds an unnamed kernel's lambda.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Function {
    /// Its name, after those of its namespaces and classes.
    pub name: String,
    /// Those of its classes, its own, and those of generic lambdas around the kernel.
    pub template_arguments: Vec<String>,
}

impl Function {
    /// A function with its template arguments as C++ spells them.
    pub fn new(name: impl Into<String>, template_arguments: Vec<String>) -> Self {
        Self {
            name: name.into(),
            template_arguments,
        }
    }
}
