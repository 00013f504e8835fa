//! Device profiles: the built-in ones, and those of a configuration.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use serde::Deserialize;
use syclcheck_analyzer::{Aspect, Device};

use crate::unknown_name;

/// What a device offers. What is left out is not checked.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Profile {
    /// The optional features that it has.
    aspects: Option<Vec<AspectName>>,
    /// The sizes that a kernel may require of its sub-groups.
    sub_group_sizes: Option<Vec<NonZeroU64>>,
    /// The most work-items in a work-group.
    max_work_group_size: Option<NonZeroU64>,
    /// The bytes of local memory that a work-group may use.
    local_mem_size: Option<u64>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum AspectName {
    Fp16,
    Fp64,
    Atomic64,
}

/// A configuration's own profiles, which win over built-in ones of the same name.
#[derive(Default)]
pub(crate) struct Profiles(Vec<Device>);

impl Profiles {
    pub(super) fn new(written: BTreeMap<String, Profile>) -> Self {
        let aspect = |name| match name {
            AspectName::Fp16 => Aspect::Fp16,
            AspectName::Fp64 => Aspect::Fp64,
            AspectName::Atomic64 => Aspect::Atomic64,
        };
        let device = |(name, profile): (String, Profile)| Device {
            name,
            aspects: (profile.aspects).map(|all| all.into_iter().map(aspect).collect()),
            sub_group_sizes: (profile.sub_group_sizes)
                .map(|all| all.into_iter().map(NonZeroU64::get).collect()),
            max_work_group_size: profile.max_work_group_size.map(NonZeroU64::get),
            local_mem_size: profile.local_mem_size,
        };
        Profiles(written.into_iter().map(device).collect())
    }

    pub fn find(&self, name: &str) -> Result<Device, String> {
        let built_in = Device::built_in();
        let all = || self.0.iter().chain(&built_in);
        all().find(|it| it.name == name).cloned().ok_or_else(|| {
            let unknown = unknown_name("device", name, all().map(|it| it.name.as_str()));
            format!("{unknown}. Define others as `[devices.NAME]` in syclcheck.toml")
        })
    }
}
