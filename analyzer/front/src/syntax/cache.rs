//! The declarations of headers, kept for the next unit that expands them identically.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHasher};

use super::ast::Declaration;
use super::code::{Code, Stream};
use crate::source::lock;

/// A token and its share of the tree take about 100 bytes, and two generations are kept.
const GENERATION_TOKENS: usize = 300_000;

#[derive(Default)]
pub struct Cache(Mutex<Generations>);

/// A two-generation cache. An entry that goes unused while a generation fills up is dropped.
#[derive(Default)]
struct Generations {
    young: Entries,
    old: Entries,
    young_tokens: usize,
}

type Entries = FxHashMap<u64, Arc<Entry>>;

struct Entry {
    stream: Arc<Stream>,
    declarations: Vec<Arc<Declaration>>,
}

impl Cache {
    pub fn admits(code: Code) -> bool {
        code.len() <= GENERATION_TOKENS
    }

    /// Appends the declarations of `code` to `output`, calling `lower` unless they are known.
    pub fn extend(
        &self,
        output: &mut Vec<Arc<Declaration>>,
        code: Code,
        lower: impl FnOnce(&Arc<Stream>) -> Vec<Arc<Declaration>>,
    ) {
        let key = key_of(code);
        let known = lock(&self.0).get(key);
        if let Some(entry) = known.filter(|entry| entry.stream.code() == code) {
            output.extend_from_slice(&entry.declarations);
            return;
        }
        let stream = Arc::new(code.to_stream());
        let declarations = lower(&stream);
        output.extend_from_slice(&declarations);
        let entry = Entry {
            stream,
            declarations,
        };
        let expired = lock(&self.0).insert(key, Arc::new(entry));
        // Freeing a generation takes a while, so it happens outside the lock.
        drop(expired);
    }
}

/// Hashes only what tends to differ, as a hit is compared in full.
fn key_of(code: Code) -> u64 {
    let mut hasher = FxHasher::default();
    code.span_at(0).hash(&mut hasher);
    for (token, mark) in code.tokens.iter().zip(code.marks) {
        token.text.hash(&mut hasher);
        hasher.write_u64(u64::from(token.span.start) << 8 | mark.hint as u64);
    }
    hasher.finish()
}

impl Generations {
    fn get(&mut self, key: u64) -> Option<Arc<Entry>> {
        if let Some(entry) = self.young.get(&key) {
            return Some(entry.clone());
        }
        let entry = self.old.remove(&key)?;
        self.keep(key, entry.clone());
        Some(entry)
    }

    /// Returns the entries that expire.
    fn insert(&mut self, key: u64, entry: Arc<Entry>) -> Entries {
        self.keep(key, entry);
        if self.young_tokens < GENERATION_TOKENS {
            return Entries::default();
        }
        self.young_tokens = 0;
        std::mem::replace(&mut self.old, std::mem::take(&mut self.young))
    }

    fn keep(&mut self, key: u64, entry: Arc<Entry>) {
        self.young_tokens += entry.stream.tokens.len();
        self.young.insert(key, entry);
    }
}
