//! The declarations of headers, kept for the next unit that expands them alike.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ast::Declaration;
use super::code::{Code, Stream};

/// A token and its share of the tree take about 100 bytes, and two generations are kept.
const GENERATION_TOKENS: usize = 300_000;

#[derive(Default)]
pub struct Cache(Mutex<Generations>);

/// What goes unused while a generation fills up is dropped.
#[derive(Default)]
struct Generations {
    young: FxHashMap<u64, Arc<Entry>>,
    old: FxHashMap<u64, Arc<Entry>>,
    young_tokens: usize,
}

struct Entry {
    stream: Arc<Stream>,
    declarations: Vec<Arc<Declaration>>,
}

impl Cache {
    /// Appends the declarations of `code` to `output`, calling `lower` unless they are known.
    pub fn extend(
        &self,
        output: &mut Vec<Arc<Declaration>>,
        code: Code,
        lower: impl FnOnce(&Arc<Stream>) -> Vec<Arc<Declaration>>,
    ) {
        let key = FxBuildHasher.hash_one(code);
        let known = self.lock().get(key);
        if let Some(entry) = known.filter(|entry| entry.stream.code() == code) {
            output.extend_from_slice(&entry.declarations);
            return;
        }
        let stream = Arc::new(code.to_stream());
        let declarations = lower(&stream);
        output.extend_from_slice(&declarations);
        if code.len() <= GENERATION_TOKENS {
            let entry = Entry {
                stream,
                declarations,
            };
            self.lock().insert(key, Arc::new(entry));
        }
    }

    fn lock(&self) -> MutexGuard<'_, Generations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Generations {
    fn get(&mut self, key: u64) -> Option<Arc<Entry>> {
        if let Some(entry) = self.young.get(&key) {
            return Some(entry.clone());
        }
        let entry = self.old.remove(&key)?;
        self.insert(key, entry.clone());
        Some(entry)
    }

    fn insert(&mut self, key: u64, entry: Arc<Entry>) {
        if self.young_tokens >= GENERATION_TOKENS {
            self.old = std::mem::take(&mut self.young);
            self.young_tokens = 0;
        }
        self.young_tokens += entry.stream.tokens.len();
        self.young.insert(key, entry);
    }
}
