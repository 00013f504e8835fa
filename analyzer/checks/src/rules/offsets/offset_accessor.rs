use crate::rules::{Context, Finding, Group, Level, Manual, Rule};

use super::offset_fit::{ERRORS, Fit, describe, offset_accessors};

pub(super) static RULE: Rule = Rule::new(
    "offset-accessor",
    Group::Offsets,
    Level::Warning,
    "A kernel's accessor has an offset, and no sub-buffer fits its region.",
    MANUAL,
    check,
)
.yielding_to(&ERRORS);

const MANUAL: Manual = Manual {
    text: "
An accessor with an offset has two origins: subscripts start at the offset, and `get_pointer()` and
`get_multi_ptr()` at the buffer's first element. In SYCL 1.2.1 subscripts started there too. The offset saves no
transfer, and the command still depends on the whole buffer.

The message says why [a sub-buffer](prefer-sub-buffer.md) can't replace the offset: the region is \
not contiguous, its origin
is misaligned (in at least one iteration, if there is a loop), or the buffer is itself a \
sub-buffer. `fill`, `copy`,
`update_host`, host tasks and host accessors are not reported.",
    bad: "
void mask_payload(sycl::queue &q, int *words) {
  sycl::buffer<int> packet{words, sycl::range<1>{64}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor payload{packet, h, sycl::range<1>{60}, sycl::id<1>{4}};
    h.parallel_for(60, [=](sycl::id<1> i) { payload[i] ^= 0xff; });
  });
}",
    good: "
void mask_payload(sycl::queue &q, int *words) {
  sycl::buffer<int> packet{words, sycl::range<1>{64}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor all{packet, h};
    h.parallel_for(60, [=](sycl::id<1> i) { all[4 + i] ^= 0xff; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let accessors = offset_accessors(cx).into_iter();
    accessors
        .filter_map(|(id, fit)| {
            let Fit::None(reason) = fit else {
                return None;
            };
            let message = format!(
                "{}, which its subscripts add and its pointers don't; no sub-buffer fits, as \
                 {reason}",
                describe(cx, id)
            );
            let help = "access the whole buffer and add the offset in the kernel, which \
                copies no more";
            Some(Finding::new(&cx.graph[id].site, message).help(help))
        })
        .collect()
}
