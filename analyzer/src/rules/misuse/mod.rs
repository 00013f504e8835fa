//! Faults that the compiler mostly accepts.

use super::Rule;

pub(super) static RULES: &[&Rule] = &[];
