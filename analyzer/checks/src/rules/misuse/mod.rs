//! Misuse of SYCL that the compiler mostly accepts.

mod dangling_capture;
mod dangling_host_data;
mod escaped_accessor_pointer;
mod host_accessor_deadlock;
mod invalid_access_mode;
mod invalid_capture;
mod invalid_command_group;
mod lost_result;
mod missing_wait;
mod out_of_bounds;
mod stale_host_data;
mod unbalanced_pipe;
mod unbound_placeholder;
mod uninitialized_read;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &uninitialized_read::RULE,
    &invalid_access_mode::RULE,
    &stale_host_data::RULE,
    &dangling_host_data::RULE,
    &lost_result::RULE,
    &host_accessor_deadlock::RULE,
    &missing_wait::RULE,
    &unbalanced_pipe::RULE,
    &unbound_placeholder::RULE,
    &invalid_command_group::RULE,
    &invalid_capture::RULE,
    &dangling_capture::RULE,
    &escaped_accessor_pointer::RULE,
    &out_of_bounds::RULE,
];
