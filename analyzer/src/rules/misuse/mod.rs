//! Faults that the compiler mostly accepts.

mod invalid_access_mode;
mod invalid_capture;
mod invalid_command_group;
mod out_of_bounds;
mod unbound_placeholder;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &invalid_access_mode::RULE,
    &unbound_placeholder::RULE,
    &invalid_command_group::RULE,
    &invalid_capture::RULE,
    &out_of_bounds::RULE,
];
