//! The declarations of headers, kept for the next unit that expands them identically.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHasher;

use super::ast::Declaration;
use super::code::{Code, Stream};
use crate::source::{Generations, lock};

/// A token and its share of the tree take about 100 bytes, and two generations are kept.
const GENERATION_TOKENS: usize = 300_000;

#[derive(Default)]
pub struct Cache(Mutex<Generations<u64, Arc<Entry>, GENERATION_TOKENS>>);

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
        let young = lock(&self.0).young(&key).cloned();
        let is_known = |entry: &Arc<Entry>| entry.stream.code() == code;
        if let Some(entry) = young.filter(is_known) {
            return output.extend_from_slice(&entry.declarations);
        }
        let old = lock(&self.0).take_old(&key);
        let entry = old.filter(is_known).unwrap_or_else(|| {
            let stream = Arc::new(code.to_stream());
            Arc::new(Entry {
                declarations: lower(&stream),
                stream,
            })
        });
        output.extend_from_slice(&entry.declarations);
        let mut all = lock(&self.0);
        all.insert(key, entry);
        let _expired = all.add_weight(code.len());
        drop(all);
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
