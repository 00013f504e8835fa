mod blocks;
mod fixed_arrays;
mod subscripts;

use crate::rules::sizes::{Searches, surest_first};
use crate::rules::{Context, Finding, FixScope, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "out-of-bounds",
    Group::Misuse,
    Level::Error,
    "A subscript, a copy, a fill or a buffer exceeds its accessor, allocation or array.",
    MANUAL,
    check,
)
.fixing(FixScope::Findings)
.yielding_to(&["double-offset"]);

const MANUAL: Manual = Manual {
    text: "
Nothing checks these at run time, so the program reads or damages other memory. The rule covers:

- subscripts of accessors, USM, local memory and a kernel's arrays, for some work-item in some \
iteration of a loop;
- `fill` and `copy`, which count elements, and `memset` and `memcpy`, which count bytes;
- `async_work_group_copy`, a vector's `load` and `store`, and ESIMD's `block_load` and `block_store`;
- a buffer that is larger than its host memory.

A kernel's fixed arrays are checked even where no known launch reaches it.
A subscript that depends on loaded data, or that lies behind a condition that isn't understood, is not reported.
An access that is out of bounds only for some [run-time sizes](../limits.md#run-time-sizes) gets \
a warning, which names such a size.

The fix adds a missing `sizeof` to an allocation, or removes one from a count of elements. It is unsafe.",
    bad: "
void slopes(sycl::queue &q, sycl::buffer<int> &heights, sycl::buffer<int> &result) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in{heights, h, sycl::read_only};
    sycl::accessor out{result, h, sycl::write_only};
    h.parallel_for(heights.size(), [=](sycl::id<1> i) { out[i] = in[i + 1] - in[i]; });
  });
}",
    good: "
void slopes(sycl::queue &q, sycl::buffer<int> &heights, sycl::buffer<int> &result) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in{heights, h, sycl::read_only};
    sycl::accessor out{result, h, sycl::write_only};
    h.parallel_for(heights.size() - 1, [=](sycl::id<1> i) { out[i] = in[i + 1] - in[i]; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let searches = Searches::new(cx);
    let (commands, buffers) = (cx.reached.commands.iter(), cx.reached.buffers.iter());
    let mut findings = Vec::from_iter(commands.filter_map(|&id| blocks::in_command(&searches, id)));
    findings.extend(buffers.filter_map(|&id| blocks::in_buffer(&searches, id)));
    findings.extend(subscripts::check(&searches));
    let further = fixed_arrays::check(cx, &findings);
    findings.extend(further);
    surest_first(findings)
}
