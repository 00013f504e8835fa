//! Pointers that are used in an address space that their memory is not in.

mod address_space_mismatch;
mod device_pointer_on_host;
mod host_pointer_in_kernel;
mod unannotated_usm_pointer;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &address_space_mismatch::RULE,
    &host_pointer_in_kernel::RULE,
    &device_pointer_on_host::RULE,
    &unannotated_usm_pointer::RULE,
];
