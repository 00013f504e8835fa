//! Interned text.
//!
//! The `ustr` crate does the same, but first clears 8 MB, which takes as long as a small check.

use std::borrow::Borrow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Mutex;

use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::memo::lock;

/// Text that is cheap to copy, compare and hash, and is never freed.
///
/// Order and hash follow the text, so neither depends on which thread came first.
#[derive(Clone, Copy)]
pub struct Symbol(&'static Entry);

#[derive(Clone, Default)]
struct Entry {
    hash: u64,
    text: &'static str,
}

/// A symbol that is hashed and compared by its text, for the global table. It takes one word, since
/// the table is never emptied.
#[derive(PartialEq, Eq)]
struct ByText(Symbol);

impl Borrow<str> for ByText {
    fn borrow(&self) -> &str {
        self.0.as_str()
    }
}

impl Hash for ByText {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}

const SHARDS: usize = 32;
const RECENT_SYMBOLS: usize = 2048;

const CHUNK_BYTES: usize = 2048;

/// Symbols are stored in chunks. Scattered among short-lived objects, they would keep the allocator
/// from returning any page to the system.
struct Shard {
    known: FxHashSet<ByText>,
    free_text: &'static mut [u8],
    free_entries: &'static mut [Entry],
}

static ALL: [Mutex<Shard>; SHARDS] = [const {
    Mutex::new(Shard {
        known: FxHashSet::with_hasher(FxBuildHasher),
        free_text: &mut [],
        free_entries: &mut [],
    })
}; SHARDS];

/// Takes so many items from the free part of a chunk, or from a new one.
fn take<T: Clone + Default>(free: &mut &'static mut [T], count: usize) -> &'static mut [T] {
    if free.len() < count {
        *free = vec![T::default(); count.max(CHUNK_BYTES / size_of::<T>())].leak();
    }
    free.split_off_mut(..count).unwrap_or_default()
}

thread_local! {
    /// A per-thread cache that lets most look-ups skip the lock.
    static RECENT: [Cell<Option<Symbol>>; RECENT_SYMBOLS] =
        const { [const { Cell::new(None) }; RECENT_SYMBOLS] };
}

impl Symbol {
    #[inline]
    pub fn from(text: &str) -> Symbol {
        let hash = FxBuildHasher.hash_one(text);
        RECENT.with(|recent| {
            let slot = &recent[hash as usize % RECENT_SYMBOLS];
            let known = slot
                .get()
                .filter(|it| it.0.hash == hash && it.0.text == text);
            let symbol = known.unwrap_or_else(|| Symbol::intern(text, hash));
            slot.set(Some(symbol));
            symbol
        })
    }

    /// The concatenation of the parts.
    pub fn joined(parts: &[&str]) -> Symbol {
        let mut bytes: SmallVec<[u8; 64]> = SmallVec::new();
        for part in parts {
            bytes.extend_from_slice(part.as_bytes());
        }
        Symbol::from(str::from_utf8(&bytes).unwrap_or_default())
    }

    /// One of 64 bits, for a Bloom filter of symbols.
    #[inline]
    pub fn filter_bit(self) -> u64 {
        1 << (self.0.hash >> 40 & 63)
    }

    #[inline]
    pub fn as_str(&self) -> &'static str {
        self.0.text
    }

    fn intern(text: &str, hash: u64) -> Symbol {
        // The maps use the hash's lowest and highest bits, so the shard is chosen by others.
        let mut shard = lock(&ALL[(hash >> 32) as usize % SHARDS]);
        if let Some(known) = shard.known.get(text) {
            return known.0;
        }
        let bytes = take(&mut shard.free_text, text.len());
        bytes.copy_from_slice(text.as_bytes());
        let text = str::from_utf8(bytes).unwrap_or_default();
        let entry = &mut take(&mut shard.free_entries, 1)[0];
        *entry = Entry { hash, text };
        let symbol = Symbol(entry);
        shard.known.insert(ByText(symbol));
        symbol
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Symbol {
        Symbol::from(text)
    }
}

impl From<String> for Symbol {
    fn from(text: String) -> Symbol {
        Symbol::from(&text)
    }
}

impl Default for Symbol {
    fn default() -> Symbol {
        Symbol::from("")
    }
}

impl Deref for Symbol {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Eq for Symbol {}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Symbol) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl PartialEq<str> for Symbol {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Symbol {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Symbol) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Symbol) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Symbol {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
