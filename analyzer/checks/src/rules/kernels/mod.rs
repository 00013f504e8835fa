//! Bugs in a launch, and bugs inside a kernel.

mod data_race;
mod divergent_group_call;
mod invalid_launch;
mod unsupported_on_device;
mod witnesses;

use syclcheck_front::options::Options;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &data_race::RULE,
    &divergent_group_call::RULE,
    &invalid_launch::RULE,
    &unsupported_on_device::RULE,
];

/// Whether an enabled rule needs the graph's `invocations`. A sidecar needs none.
pub fn read_kernel_code(options: &Options) -> bool {
    let readers = ["data-race", "divergent-group-call", "out-of-bounds"];
    !options.all_kernels && readers.iter().any(|it| !options.idle_rules.contains(it))
}
