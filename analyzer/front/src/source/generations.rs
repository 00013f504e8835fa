//! A cache of bounded size that drops what goes unused while a generation fills up.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Holds two generations, each of about `CAPACITY` by the weights that are added.
pub struct Generations<K, V, const CAPACITY: usize> {
    young: FxHashMap<K, V>,
    old: FxHashMap<K, V>,
    young_weight: usize,
}

impl<K, V, const CAPACITY: usize> Default for Generations<K, V, CAPACITY> {
    fn default() -> Self {
        Generations {
            young: FxHashMap::default(),
            old: FxHashMap::default(),
            young_weight: 0,
        }
    }
}

impl<K: Hash + Eq, V, const CAPACITY: usize> Generations<K, V, CAPACITY> {
    pub fn young(&self, key: &K) -> Option<&V> {
        self.young.get(key)
    }

    /// The caller inserts the entry again, so that it survives.
    pub fn take_old(&mut self, key: &K) -> Option<V> {
        self.old.remove(key)
    }

    /// Keeps an entry that another thread has inserted meanwhile.
    pub fn insert(&mut self, key: K, value: V) -> &V {
        self.young.entry(key).or_insert(value)
    }

    /// Returns the entries that expire. Freeing them takes a while, so do it outside any lock.
    #[must_use]
    pub fn add_weight(&mut self, weight: usize) -> FxHashMap<K, V> {
        self.young_weight += weight;
        if self.young_weight < CAPACITY {
            return FxHashMap::default();
        }
        self.young_weight = 0;
        std::mem::replace(&mut self.old, std::mem::take(&mut self.young))
    }

    pub fn into_entries(self) -> impl Iterator<Item = (K, V)> {
        self.old.into_iter().chain(self.young)
    }
}
