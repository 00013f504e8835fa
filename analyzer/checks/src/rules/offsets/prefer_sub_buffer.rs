use crate::rules::{Context, Cure, Finding, FixScope, Group, Level, Manual, Rule};

use super::offset_fit::{ERRORS, Fit, describe, offset_accessors};

pub(super) static RULE: Rule = Rule::new(
    "prefer-sub-buffer",
    Group::Offsets,
    Level::Warning,
    "A kernel's accessor has an offset, and a sub-buffer of that region would do.",
    MANUAL,
    check,
)
.yielding_to(&SPEAK_INSTEAD)
.fixing(FixScope::Accessors);

/// One source location gets one verdict, and a sub-buffer must fit every iteration and every
/// caller.
const SPEAK_INSTEAD: [&str; ERRORS.len() + 1] = {
    let mut rules = ["offset-accessor"; ERRORS.len() + 1];
    rules.split_at_mut(ERRORS.len()).0.copy_from_slice(&ERRORS);
    rules
};

const MANUAL: Manual = Manual {
    text: "
An accessor with an offset has two origins: subscripts start at the offset, and `get_pointer()` and
`get_multi_ptr()` at the buffer's first element. It also depends on the whole buffer. On a sub-buffer both start
at the region, `no_offset` becomes usable, and a runtime may run commands on disjoint regions together.

A sub-buffer saves no transfer, and DPC++ runs kernels on disjoint sub-buffers one after the \
other. A sub-buffer's origin must be a
multiple of the device's base alignment (`--base-alignment`, 128 bytes). AdaptiveCpp, triSYCL and SimSYCL don't
implement sub-buffers. `fill`, `copy`, `update_host`, host tasks and host accessors are not reported.

The fix is offered where the origin is proved to be aligned. It is unsafe, as a device may \
require a larger alignment.",
    bad: "
void halve_upper(sycl::queue &q, float *samples) {
  sycl::buffer<float> track{samples, sycl::range<1>{1024}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor part{track, h, sycl::range<1>{512}, sycl::id<1>{512}};
    h.parallel_for(512, [=](sycl::id<1> i) { part[i] *= 0.5f; });
  });
}",
    good: "
void halve_upper(sycl::queue &q, float *samples) {
  sycl::buffer<float> track{samples, sycl::range<1>{1024}};
  sycl::buffer<float> upper{track, sycl::id<1>{512}, sycl::range<1>{512}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor part{upper, h};
    h.parallel_for(512, [=](sycl::id<1> i) { part[i] *= 0.5f; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let required = cx.options.base_alignment;
    let mut findings = Vec::new();
    for (id, fit) in offset_accessors(cx) {
        let condition = match fit {
            Fit::None(_) => continue,
            Fit::Likely { aligned: false } => {
                format!(", if that origin is a multiple of {required} bytes")
            }
            Fit::Certain | Fit::Likely { aligned: true } => String::new(),
        };
        let message = format!(
            "{}, which its subscripts add and its pointers don't; a sub-buffer would give both \
             one origin{condition}",
            describe(cx, id)
        );
        let finding = Finding::new(&cx.graph[id].site, message).help(
            "access a sub-buffer, `buffer(parent, offset, range)`; that saves no transfer, and \
             allows `no_offset`",
        );
        findings.push(match fit {
            Fit::Certain => finding.risky_cure(Cure::UseSubBuffer(id)),
            _ => finding,
        });
    }
    findings
}
