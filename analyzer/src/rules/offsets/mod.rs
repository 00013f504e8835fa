//! Offset accessors and sub-buffers.

use super::Rule;

pub(super) static RULES: &[&Rule] = &[];
