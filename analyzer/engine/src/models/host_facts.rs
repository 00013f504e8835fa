//! What the host code proves about a kernel's arguments, which a device compiler never sees.

use rustc_hash::FxHashMap;
use syclcheck_graph::{RegionKind, UsmKind};
use syclcheck_metadata::Allocation;

/// Facts keyed by the member path from the capture, as in `tile.data`.
#[derive(Clone, Debug, Default)]
pub struct HostFacts {
    allocations: FxHashMap<String, Option<Allocation>>,
    zero_offsets: FxHashMap<String, Option<bool>>,
}

impl HostFacts {
    pub fn note_allocation(&mut self, path: &str, kind: Option<RegionKind>) {
        let allocation = match kind {
            Some(RegionKind::Usm(UsmKind::Device)) => Some(Allocation::Device),
            Some(RegionKind::Usm(UsmKind::Host)) => Some(Allocation::Host),
            Some(RegionKind::Usm(UsmKind::Shared)) => Some(Allocation::Shared),
            _ => None,
        };
        note(&mut self.allocations, path, allocation);
    }

    pub fn note_offset(&mut self, path: &str, is_zero: Option<bool>) {
        note(&mut self.zero_offsets, path, is_zero);
    }

    pub fn allocation(&self, path: &str) -> Option<Allocation> {
        *self.allocations.get(path)?
    }

    pub fn always_zero(&self, path: &str) -> Option<bool> {
        *self.zero_offsets.get(path)?
    }

    /// Keeps what holds for the other launch too.
    pub fn intersect(&mut self, other: &HostFacts) {
        self.allocations
            .retain(|path, own| other.allocations.get(path) == Some(own));
        self.zero_offsets
            .retain(|path, own| other.zero_offsets.get(path) == Some(own));
    }
}

/// The elements of a pack share a path, so a fact must hold for all of them.
fn note<T: PartialEq + Copy>(
    facts: &mut FxHashMap<String, Option<T>>,
    path: &str,
    fact: Option<T>,
) {
    let known = facts.entry(path.to_owned()).or_insert(fact);
    if *known != fact {
        *known = None;
    }
}
