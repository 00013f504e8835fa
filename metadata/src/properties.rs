//! The properties of an `annotated_arg` or `annotated_ptr`.

use serde::{Deserialize, Serialize};

use crate::Allocation;

/// All that the type lists, but for `buffer_location`. A property that is absent is not listed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Properties {
    /// The pointer is a multiple of this many bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alignment: Option<u32>,
    /// The width of the address bus, in bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awidth: Option<u32>,
    /// The width of the data bus, in bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dwidth: Option<u32>,
    /// The cycles that a read takes; 0 where that varies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<u32>,
    /// The most transfers in one burst.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maxburst: Option<u32>,
    /// The directions that the memory interface has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_write_mode: Option<ReadWriteMode>,
    /// Whether the memory interface has a wait request signal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_request: Option<bool>,
    /// The allocation that the type promises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usm_kind: Option<Allocation>,
    /// The argument has an input port of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub conduit: bool,
    /// The argument lies in the kernel's register map.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub register_map: bool,
    /// The argument doesn't change while the kernel runs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stable: bool,
    /// No other argument reaches the pointer's memory.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unaliased: bool,
}

/// The directions that a memory interface has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReadWriteMode {
    /// The kernel only reads.
    Read,
    /// The kernel only writes.
    Write,
    /// The kernel does both.
    ReadWrite,
}
