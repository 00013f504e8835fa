//! Targets, and how each numbers the address spaces.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The kind of device that the kernels are compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// SPIR-V devices.
    #[default]
    Spir64,
    /// Intel FPGAs.
    Spir64Fpga,
    /// NVIDIA GPUs.
    Nvptx64,
    /// AMD GPUs.
    Amdgcn,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[Self::Spir64, Self::Spir64Fpga, Self::Nvptx64, Self::Amdgcn];

    /// The spelling in a sidecar and after `--target`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Spir64 => "spir64",
            Self::Spir64Fpga => "spir64_fpga",
            Self::Nvptx64 => "nvptx64",
            Self::Amdgcn => "amdgcn",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        let found = Self::ALL.iter().find(|target| target.name() == name);
        found.copied().ok_or_else(|| UnknownTarget(name.to_owned()))
    }
}

/// A name that is no [`Target`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTarget(String);

impl fmt::Display for UnknownTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known: Vec<_> = Target::ALL.iter().map(|target| target.name()).collect();
        let known = known.join(", ");
        write!(f, "unknown target `{}`; the targets are {known}", self.0)
    }
}

impl std::error::Error for UnknownTarget {}

/// The memory that a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AddressSpace {
    /// One work item's memory.
    Private,
    /// Buffers and USM allocations.
    Global,
    /// Memory that no kernel writes.
    Constant,
    /// One work group's memory.
    Local,
    /// Any of private, global and local memory.
    Generic,
    /// The part of global memory that is on the device.
    GlobalDevice,
    /// The part of global memory that is on the host.
    GlobalHost,
}

impl AddressSpace {
    /// The spelling in a sidecar.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
            Self::Generic => "generic",
            Self::GlobalDevice => "global_device",
            Self::GlobalHost => "global_host",
        }
    }

    /// The `N` of LLVM's `addrspace(N)`.
    pub const fn number(self, target: Target) -> u32 {
        let spir = matches!(target, Target::Spir64 | Target::Spir64Fpga);
        match self {
            Self::Private if matches!(target, Target::Amdgcn) => 5,
            Self::Private => 0,
            Self::Constant if spir => 2,
            Self::Constant => 4,
            Self::Local => 3,
            Self::Generic if spir => 4,
            Self::Generic => 0,
            Self::GlobalDevice if spir => 5,
            Self::GlobalHost if spir => 6,
            Self::Global | Self::GlobalDevice | Self::GlobalHost => 1,
        }
    }
}

impl fmt::Display for AddressSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
