//! The library's declared layouts, and property lists.

use super::Rule;

pub(super) static RULES: &[&Rule] = &[];
