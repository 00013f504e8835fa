//! Faults of a launch, and faults inside a kernel.

mod invalid_launch;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[&invalid_launch::RULE];
