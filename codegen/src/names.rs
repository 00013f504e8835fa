//! Makes names from the source into inert identifiers and text.
//!
//! Identifiers are ASCII, because Rust's lints on other scripts can be allowed only crate-wide.

use std::collections::HashMap;

use heck::ToSnakeCase;
use syclcheck_metadata::Parameter;

// With this limit, no generated line needs more than one line break.
const MAX_FIELD: usize = 40;

/// The keywords of every edition, reserved ones too.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";

/// Escapes what could end a line or reorder it: controls and other characters with no glyph.
pub fn printable(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.chars().map(escape).collect()
}

/// How the source names a parameter.
pub fn source_name(parameter: &Parameter) -> &str {
    parameter.path.as_deref().unwrap_or(&parameter.name)
}

/// The `snake_case` name of a parameter's capture.
pub fn field(parameter: &Parameter) -> String {
    let mut name = ascii(source_name(parameter)).to_snake_case();
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
        name.insert_str(0, "capture_");
    }
    name.truncate(MAX_FIELD);
    name.truncate(name.trim_end_matches('_').len());
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        name.push('_');
    }
    name
}

/// Spells each other character as a word, such as `u00e9`.
pub fn ascii(text: &str) -> String {
    let spell = |c: char| match c {
        '\0'..='\x7f' => c.to_string(),
        _ => format!("_u{:04x}_", u32::from(c)),
    };
    text.chars().map(spell).collect()
}

/// Hands out each name once.
#[derive(Default)]
pub struct Scope {
    /// The names in use, each with the last number that was put after it.
    taken: HashMap<String, usize>,
}

impl Scope {
    /// `wanted` if it is free, else that with `separator` and a number from 2.
    pub fn claim(&mut self, wanted: &str, separator: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(wanted.to_owned()).or_default();
            *number += 1;
            name = format!("{}{separator}{number}", wanted.trim_end_matches('_'));
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}
