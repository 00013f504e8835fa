//! What one work-item has stored in its private arrays.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::kernel_code::MemoryId;

use super::value::Value;

#[derive(Default)]
pub struct PrivateArrays {
    /// Keyed by array and byte offset.
    elements: FxHashMap<(MemoryId, i64), Value>,
    /// The array that each store so far went to, in order.
    stores: Vec<MemoryId>,
    /// The arrays that skipped code may have stored to.
    stale: FxHashSet<MemoryId>,
}

impl PrivateArrays {
    /// None for an element that still has its initial value.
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

    /// Forgets the contents of every array that was written after the first `count` stores.
    pub fn forget_since(&mut self, count: usize) {
        let arrays = FxHashSet::from_iter(self.stores[count..].iter().copied());
        if !arrays.is_empty() {
            self.elements
                .retain(|(array, _), _| !arrays.contains(array));
            self.stale.extend(arrays);
        }
    }
}
