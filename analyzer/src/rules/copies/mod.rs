//! Copies that a program need not make.

use super::Rule;

pub(super) static RULES: &[&Rule] = &[];
