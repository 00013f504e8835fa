//! Scans a file's bytes for its includes and definitions, far faster than lexing it.
//!
//! It ignores conditionals and block comments, so it may see more than a compiler does.

use std::path::Path;
use std::sync::OnceLock;

use memchr::{memchr_iter, memchr2, memmem};

use super::RawLexer;
use super::damage::is_text;
use super::mentions::{Mentions, WORK};
use super::resolve::HeaderName;
use crate::source::{LoadError, Sources, ascii_compatible};

/// A namespace of forward declarations must end within this many bytes.
const MENTION_BYTES: usize = 512;

#[derive(Debug, Default)]
pub(super) struct Scan {
    pub(super) includes: Vec<HeaderName>,
    /// An include's name comes from a macro, or is otherwise out of reach of a scan.
    pub(super) has_unknown_include: bool,
    /// The file names that macros are defined as, for such an include.
    pub(super) defined_headers: Vec<HeaderName>,
    /// The mentions of `sycl`. A binary file could contain anything, and so counts as a use.
    pub(super) mentions: Mentions,
    names_work: OnceLock<bool>,
}

impl Scan {
    /// Keeps nothing of the file's text.
    pub(super) fn of_file(sources: &Sources, path: &Path) -> Result<Scan, LoadError> {
        let bytes = sources.provider().read(path)?;
        let bytes = ascii_compatible(&bytes);
        let mut scan = Scan::default();
        if !is_text(&bytes) {
            scan.mentions.is_use = true;
            return Ok(scan);
        }
        scan.mentions = mentions(&bytes);
        for (name, operands) in directives(&bytes) {
            scan.has_unknown_include |= name == b"include_next" || is_computed(name, operands);
            scan.includes.extend(include_name(name, operands));
            scan.defined_headers.extend(defined_header(name, operands));
        }
        Ok(scan)
    }

    /// Whether the file names a member that starts work on a queue. Few projects need this, so it
    /// reads the file again.
    pub(super) fn names_work(&self, sources: &Sources, path: &Path) -> bool {
        *self.names_work.get_or_init(|| {
            let Ok(bytes) = sources.provider().read(path) else {
                return true;
            };
            let text = ascii_compatible(&bytes);
            WORK.iter()
                .any(|it| memmem::find(&text, it.as_bytes()).is_some())
        })
    }
}

/// Whether the text has an include whose name only the preprocessor can compute.
pub fn has_computed_include(text: &str) -> bool {
    directives(text.as_bytes()).any(|(name, operands)| is_computed(name, operands))
}

fn is_computed(directive: &[u8], operands: &[u8]) -> bool {
    match directive {
        b"include" => include_name(directive, operands).is_none(),
        _ => b"include".starts_with(directive) && matches!(operands, b"\\" | [b'/', b'*', ..]),
    }
}

fn defined_header(directive: &[u8], operands: &[u8]) -> Option<HeaderName> {
    let (_, body) = split_word(operands);
    let is_quoted = directive == b"define" && matches!(body, [b'"' | b'<', ..]);
    let name = is_quoted.then(|| HeaderName::parse(&String::from_utf8_lossy(body)))??;
    name.path.contains('.').then_some(name)
}

/// The names that a file's text includes.
pub(crate) fn includes(text: &[u8]) -> impl Iterator<Item = HeaderName> {
    directives(text).filter_map(|(name, operands)| include_name(name, operands))
}

/// The names that a file's text defines as macros.
pub(super) fn defined_names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let definitions = directives(text).filter(|(name, _)| *name == b"define");
    definitions.map(|(_, operands)| split_word(operands).0)
}

fn include_name(directive: &[u8], operands: &[u8]) -> Option<HeaderName> {
    let is_include = matches!(directive, b"include" | b"include_next" | b"import");
    is_include.then(|| HeaderName::parse(&String::from_utf8_lossy(operands)))?
}

/// Each directive's name, and the rest of its line.
fn directives(text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut line_end = 0;
    memchr_iter(b'#', text).filter_map(move |hash| {
        let blanks = text[..hash]
            .iter()
            .rev()
            .take_while(|b| matches!(b, b' ' | b'\t' | 0x0c));
        let before = &text[..hash - blanks.count()];
        if hash < line_end || !matches!(before, [] | [.., b'\n' | b'\r'] | [.., b'*', b'/']) {
            return None;
        }
        line_end = memchr2(b'\n', b'\r', &text[hash..]).map_or(text.len(), |end| hash + end);
        Some(split_word(text[hash + 1..line_end].trim_ascii()))
    })
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().take_while(|byte| is_word_byte(byte)).count());
    (word, rest.trim_ascii_start())
}

fn mentions(text: &[u8]) -> Mentions {
    let mut mentions = Mentions::default();
    for at in memmem::find_iter(text, b"sycl") {
        let (before, after) = (&text[..at], &text[at + b"sycl".len()..]);
        if before.last().is_some_and(is_word_byte) || after.first().is_some_and(is_word_byte) {
            continue;
        }
        let ends = |it: &&str| before.trim_ascii_end().ends_with(it.as_bytes());
        let before = ["::", "namespace"].into_iter().find(ends);
        if before.is_some() || after.trim_ascii_start().starts_with(b"::") {
            let after = String::from_utf8_lossy(&after[..after.len().min(MENTION_BYTES)]);
            let lexer = RawLexer::new(&after);
            let tokens = lexer.tokens().filter(|it| !it.is_comment());
            mentions.add(before.unwrap_or_default(), tokens.map(|it| it.text));
        }
        if mentions.is_use {
            break;
        }
    }
    mentions
}
