use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, PropertyKind};

use super::offset_fit::describe;
use super::sub_buffers::steps;
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, geometry};

pub(super) static RULE: Rule = Rule::new(
    "no-offset-violation",
    Group::Offsets,
    Level::Error,
    "A `no_offset` accessor is given an offset other than zero.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
`no_offset` promises that the offset is zero, so that the kernel needn't add it. DPC++ doesn't check the promise:
the kernel silently indexes from the buffer's first element. A sub-buffer's origin does not count \
as an offset.",
    bad: "
void age(sycl::queue &q, sycl::buffer<int> &ages) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list lean{sycl::ext::oneapi::no_offset};
    sycl::accessor older{ages, h, sycl::range<1>{192}, sycl::id<1>{64}, sycl::read_write, lean};
    h.parallel_for(192, [=](sycl::id<1> i) { older[i] += 1; });
  });
}",
    good: "
void age(sycl::queue &q, sycl::buffer<int> &ages) {
  sycl::buffer<int> rest{ages, sycl::id<1>{64}, sycl::range<1>{192}};
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list lean{sycl::ext::oneapi::no_offset};
    sycl::accessor older{rest, h, sycl::read_write, lean};
    h.parallel_for(192, [=](sycl::id<1> i) { older[i] += 1; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let accessors = cx.reached.accessors.iter();
    accessors.filter_map(|&id| judge(cx, id)).collect()
}

fn judge(cx: &Context, id: AccessorId) -> Option<Finding> {
    let accessor = &cx.graph[id];
    let mut sides = accessor.offset.iter().zip(&accessor.range);
    if !(accessor.declared.properties()).contains(&PropertyKind::NoOffset)
        || !sides.any(|(offset, range)| is_other_than_zero(offset, range))
    {
        return None;
    }
    let message = format!(
        "{} and `no_offset`, so the kernel silently indexes from element 0",
        describe(cx, id)
    );
    let finding = Finding::new(&accessor.site, message)
        .help("leave out `no_offset`, or access a sub-buffer that starts at the offset");
    Some(match &accessor.given {
        Some(list) => finding.label(list.site.span, "`no_offset` is listed here"),
        None => finding,
    })
}

/// Whether the offset is non-zero in some loop iteration, unless the range is empty.
fn is_other_than_zero(offset: &Size, range: &Size) -> bool {
    let is_positive =
        |size: &Size| Size::default().less_than(size) || geometry::vanishes_only_with(size, range);
    is_positive(offset) || steps(offset).any(|step| is_positive(&step))
}
