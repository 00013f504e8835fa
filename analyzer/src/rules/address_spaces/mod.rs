//! Pointers used where their memory is not.

use super::Rule;

pub(super) static RULES: &[&Rule] = &[];
