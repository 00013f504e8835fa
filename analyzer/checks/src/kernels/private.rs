//! What one work-item has stored in its private arrays.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::kernel_code::MemoryId;

use super::value::Value;

#[derive(Default)]
pub struct PrivateArrays {
    /// By offset in bytes.
    elements: FxHashMap<(MemoryId, i64), Value>,
    /// The array of each store so far.
    stores: Vec<MemoryId>,
    /// Those that may have had stores that were not run.
    stale: FxHashSet<MemoryId>,
}

impl PrivateArrays {
    /// None for an element that still has its first value.
    pub fn load(&self, array: MemoryId, offset: i64) -> Option<Value> {
        let stored = self.elements.get(&(array, offset)).copied();
        stored.or(self.stale.contains(&array).then_some(Value::OPAQUE))
    }

    pub fn store(&mut self, array: MemoryId, offset: i64, value: Value) {
        self.elements.insert((array, offset), value);
        self.stores.push(array);
    }

    pub fn store_count(&self) -> usize {
        self.stores.len()
    }

    /// Makes the arrays unknown that have been stored to since there were so many stores.
    pub fn forget_since(&mut self, count: usize) {
        let arrays = FxHashSet::from_iter(self.stores[count..].iter().copied());
        if !arrays.is_empty() {
            self.elements
                .retain(|(array, _), _| !arrays.contains(array));
            self.stale.extend(arrays);
        }
    }
}
