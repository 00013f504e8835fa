//! Finds the layout's declarations among the headers of a library that is never entered.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::declarations::{self, Declaration};
use super::shape;
use crate::preprocess::{Preprocessor, SyclLibrary, scan_includes};
use crate::source::ascii_compatible;

/// DPC++ has about 400.
const MAX_HEADERS: usize = 4000;

/// Headers with one of these in their name are read first, and are usually enough.
const PROMISING_NAMES: [&str; 6] = [
    "accessor",
    "property_list",
    "forward",
    "fwd",
    "core",
    "sycl",
];

const CLASS_NAMES: [&str; 3] = ["accessor", "accessor_property_list", "buffer_location"];

/// Follows the includes by a byte scan, and lexes only headers that may declare one of the classes.
pub(super) fn declarations(preprocessor: &Preprocessor, library: &SyclLibrary) -> Vec<Declaration> {
    let sources = preprocessor.sources();
    let mut found = Vec::new();
    let mut seen_names = FxHashSet::default();
    let mut seen_paths = FxHashSet::<PathBuf>::default();
    let (mut promising, mut others) = (VecDeque::new(), VecDeque::new());
    let mut next = Some(library.header.to_path_buf());
    while let Some(path) = next.take().filter(|_| seen_paths.len() < MAX_HEADERS) {
        let bytes = sources.provider().read(&path).unwrap_or_default();
        let text = ascii_compatible(&bytes);
        if may_declare_layout(&text)
            && let Ok(file) = sources.load(&path)
        {
            let (all, _) = declarations::read(&preprocessor.run_alone(file, library));
            found.extend(all.into_iter().filter(is_of_layout));
        }
        for name in scan_includes(&text) {
            if !name.is_angled || seen_names.insert(name.path.clone()) {
                let queue = if is_promising(&name.path) {
                    &mut promising
                } else {
                    &mut others
                };
                queue.push_back((path.clone(), name));
            }
        }
        seen_paths.insert(path);
        let needs_others = !shape::is_complete(&found);
        let queued = std::iter::from_fn(|| {
            promising
                .pop_front()
                .or_else(|| others.pop_front_if(|_| needs_others))
        });
        let mut paths =
            queued.filter_map(|(includer, name)| library.resolve(sources, &includer, &name));
        next = paths.find(|path| !seen_paths.contains(path));
    }
    found
}

fn is_promising(name: &str) -> bool {
    let file_name = Path::new(name)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    PROMISING_NAMES.iter().any(|part| file_name.contains(part))
}

fn is_of_layout(declaration: &Declaration) -> bool {
    CLASS_NAMES.contains(
        &declaration
            .enclosing_class
            .unwrap_or(declaration.name)
            .as_str(),
    )
}

/// Whether one of the names appears after `class` and before a body, bases or `;`.
fn may_declare_layout(text: &[u8]) -> bool {
    const LONGEST_PREFIX: usize = 200;
    let is_declared_at = |name: &str, at: usize| {
        let before = &text[at.saturating_sub(LONGEST_PREFIX)..at];
        let head = before.rsplit(|byte| b";{}".contains(byte)).next();
        let has = |word: &str| memmem::find(head.unwrap_or_default(), word.as_bytes()).is_some();
        let is_followed_well = match text[at + name.len()..].trim_ascii_start() {
            [b':', b':', ..] => false,
            [b'{' | b':' | b';' | b'=' | b'#' | b'/', ..] => true,
            after => after.starts_with(b"final"),
        };
        let starts_word = before
            .last()
            .is_some_and(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
        is_followed_well
            && starts_word
            && (has("class") || has("struct") || has("using"))
            && !has("friend class")
    };
    CLASS_NAMES
        .iter()
        .any(|name| memmem::find_iter(text, name).any(|at| is_declared_at(name, at)))
}
