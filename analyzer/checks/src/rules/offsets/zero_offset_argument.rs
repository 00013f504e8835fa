use rustc_hash::FxHashSet;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Accessor, PropertyKind, TypeList};

use crate::rules::{Context, Cure, Finding, FixScope, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "zero-offset-argument",
    Group::Offsets,
    Level::Off,
    "A kernel's accessor never has an offset and lacks `no_offset`.",
    MANUAL,
    check,
)
.fixing(FixScope::Accessors);

const MANUAL: Manual = Manual {
    text: "
A device compiler can't see that the offset is always zero, so the kernel takes it as an argument and adds it to
the pointer. DPC++'s `no_offset` makes the argument unused, and dead-argument elimination then drops it. That
matters most on an FPGA, where each argument and addition is hardware.

The property is part of the accessor's type: such an accessor can't be passed to `handler::require` or
`handler::copy`, and has no `get_offset()`. The fix is offered where the kernel only subscripts it.",
    bad: "
void bump(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor cells{data, h, sycl::read_write};
    h.parallel_for(data.get_range(), [=](sycl::id<1> i) { cells[i] += 1; });
  });
}",
    good: "
void bump(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list lean{sycl::ext::oneapi::no_offset};
    sycl::accessor cells{data, h, sycl::read_write, lean};
    h.parallel_for(data.get_range(), [=](sycl::id<1> i) { cells[i] += 1; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let graph = cx.graph;
    if !cx.library.has_intel_properties {
        return Vec::new();
    }
    let with_offset: FxHashSet<_> = (cx.reached.accessors.iter().map(|&id| &graph[id]))
        .filter(|accessor| accessor.offset.is_empty() || !accessor.offset.iter().all(Size::is_zero))
        .map(|accessor| accessor.site.span)
        .collect();
    let held = cx.kernel_accessors().into_iter();
    held.filter(|&id| could_take_it(&graph[id]) && !with_offset.contains(&graph[id].site.span))
        .map(|id| {
            let message = format!(
                "the offset of {} is always zero, and the kernel still takes an argument of {} \
                 bytes and adds it",
                words::accessor(graph, id),
                8 * graph[id].offset.len(),
            );
            Finding::new(&graph[id].site, message)
                .help("give it `ext::oneapi::accessor_property_list{ext::oneapi::no_offset}`")
                .cure(Cure::AddNoOffset(id))
        })
        .collect()
}

/// Whether the accessor could take `no_offset`. A placeholder can't, since `require` accepts no
/// accessor with a compile-time property.
fn could_take_it(accessor: &Accessor) -> bool {
    let mut properties = accessor.declared.properties().iter();
    accessor.group.is_some()
        && accessor.spelling.is_some()
        && matches!(accessor.declared, TypeList::Absent | TypeList::List(_))
        && !properties.any(|kind| matches!(kind, PropertyKind::NoOffset | PropertyKind::Unknown))
}
