//! A cache that threads share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::Tracked;

/// Computes each key's value once, without blocking other keys meanwhile.
///
/// A value that depends on files must be shared through this or [`Tracked`], or the cache of
/// reports misses its changes.
pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<Tracked<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
    where
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
        K: Borrow<Q>,
    {
        let mut cells = lock(&self.0);
        let cell = match cells.get(key) {
            Some(cell) => Arc::clone(cell),
            None => Arc::clone(cells.entry(key.to_owned()).or_default()),
        };
        drop(cells);
        cell.get_or_init(compute).clone()
    }
}

/// Ignores poisoning, so that a panic in one file doesn't take the caches away from the others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
