//! Faults of a launch, and faults inside a kernel.

mod invalid_launch;
mod unsupported_on_device;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[&invalid_launch::RULE, &unsupported_on_device::RULE];
