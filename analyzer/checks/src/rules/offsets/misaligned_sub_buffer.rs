use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, AccessorKind, CommandKind};

use super::sub_buffers::{Alignment, Part, alignment, sub_buffer_behind};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "misaligned-sub-buffer",
    Group::Offsets,
    Level::Warning,
    "A device accesses a sub-buffer whose origin is no multiple of the base alignment.",
    MANUAL,
    check,
)
.yielding_to(&["invalid-sub-buffer"]);

const MANUAL: Manual = Manual {
    text: "
A sub-buffer's origin must be a multiple of the device's `info::device::mem_base_addr_align`, which counts bits.
`--base-alignment` gives it in bytes, 128 by default. DPC++ builds the sub-buffer and its accessors without
complaint; `submit` then throws, with a message that doesn't mention alignment. The host may use any origin.",
    bad: "
void bump(sycl::queue &q, sycl::buffer<int> &all) {
  sycl::buffer<int> bins{all, sycl::id<1>{16}, sycl::range<1>{96}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor counts{bins, h};
    h.parallel_for(96, [=](sycl::id<1> i) { counts[i] += 1; });
  });
}",
    good: "
void bump(sycl::queue &q, sycl::buffer<int> &all) {
  sycl::buffer<int> bins{all, sycl::id<1>{32}, sycl::range<1>{96}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor counts{bins, h};
    h.parallel_for(96, [=](sycl::id<1> i) { counts[i] += 1; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let commands = cx.reached.commands.iter().map(|&id| &cx.graph[id]);
    commands
        .filter(|command| {
            matches!(
                command.kind,
                CommandKind::Kernel(_) | CommandKind::Copy { .. } | CommandKind::Fill { .. }
            )
        })
        .flat_map(|command| &command.requirements)
        .filter_map(|&id| judge(cx, id))
        .collect()
}

fn judge(cx: &Context, id: AccessorId) -> Option<Finding> {
    let graph = cx.graph;
    let accessor = &graph[id];
    let sub = sub_buffer_behind(graph, accessor.buffer?)?;
    let element = graph[sub].element_bytes?;
    let origin = &Part::of_sub_buffer(graph, sub)?.origin() * &Size::from(element);
    let required = cx.options.base_alignment;
    if !matches!(
        accessor.kind,
        AccessorKind::Device | AccessorKind::Reduction
    ) || alignment(&origin, required) != Alignment::Misaligned
    {
        return None;
    }
    let name = words::named("sub-buffer", graph[sub].name.as_deref());
    let message = format!(
        "the origin of {name}{} is no multiple of {required} bytes, so a device can't access it \
         and `submit` throws",
        words::bytes_aside(Some(&origin))
    );
    let start = match required.checked_rem(element) {
        Some(0) => format!("{} elements", required / element),
        _ => format!("{required} bytes"),
    };
    let finding = Finding::new(&graph[sub].site, message)
        .label(accessor.site.span, "a device accesses it here")
        .help(format!(
            "start it at a multiple of {start}, or access the parent"
        ))
        .blaming(Cause::Buffer(sub));
    Some(finding)
}
