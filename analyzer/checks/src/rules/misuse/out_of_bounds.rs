use syclcheck_graph::size::Size;
use syclcheck_graph::{Access, AccessKind, AccessorId, Command, CommandKind, CopySide, Target};

use crate::rules::geometry::{self, Overrun};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, grouped, words};

pub(super) static RULE: Rule = Rule::new(
    "out-of-bounds",
    Group::Misuse,
    Level::Error,
    "A subscript lies outside its accessor, or a `fill`, `copy`, `memset` or `memcpy` exceeds \
     its allocation.",
    MANUAL,
    check,
)
.yielding_to(&["double-offset"]);

const MANUAL: Manual = Manual {
    text: "
Nothing checks an accessor's subscript at run time, so the program reads or damages other memory. A subscript is
reported only if it certainly runs with the bad value; one behind a condition that isn't understood is not.

`fill` and `copy` count elements, and `memset` and `memcpy` count bytes.",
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
    let commands = cx.reached.commands.iter().map(|&id| &cx.graph[id]);
    let mut findings: Vec<Finding> = commands.filter_map(|c| transfer(cx, c)).collect();
    let outside = cx.accesses().filter_map(|access| match access.target {
        Target::Accessor(id) if access.kind != AccessKind::Unknown => {
            Some((id, (access, geometry::overrun(&cx.graph[id], access)?)))
        }
        _ => None,
    });
    for (id, (access, overrun), others) in grouped(outside) {
        let others = others.iter().map(|(access, _)| &access.site);
        findings.push(subscript(cx, id, access, &overrun).also_at(others));
    }
    findings
}

fn subscript(cx: &Context, id: AccessorId, access: &Access, overrun: &Overrun) -> Finding {
    let accessor = &cx.graph[id];
    let name = words::accessor(cx.graph, id);
    let along = words::dimension(overrun.dimension, accessor.range.len());
    let message = match (
        words::number(&overrun.index),
        words::counted(&overrun.length, "element"),
    ) {
        (Some(index), Some(length)) => {
            format!("this subscript reaches {index}, and {name} has {length}{along}")
        }
        _ => format!("this subscript lies outside {name}{along}"),
    };
    let range = words::aside(words::coordinates(&accessor.range));
    Finding::new(&access.site, message)
        .label(accessor.site.span, format!("its range is set here{range}"))
        .help("guard the subscript, or make the launch or loop match the accessor's range")
        .blaming(Cause::Accessor(id))
        .blaming(Cause::Place(accessor.site.span))
}

fn transfer(cx: &Context, command: &Command) -> Option<Finding> {
    let (sides, bytes) = match &command.kind {
        CommandKind::Copy { from, to, bytes } => (vec![("writes", to), ("reads", from)], bytes),
        CommandKind::Fill { to, bytes } => (vec![("writes", to)], bytes),
        _ => return None,
    };
    let bytes = bytes.as_ref().filter(|bytes| !bytes.is_zero())?;
    (sides.into_iter()).find_map(|(verb, operand)| side(cx, command, verb, operand, bytes))
}

fn side(
    cx: &Context,
    command: &Command,
    verb: &str,
    operand: &CopySide,
    bytes: &Size,
) -> Option<Finding> {
    let graph = cx.graph;
    let (name, site, start, size) = match operand {
        CopySide::Memory(view) => (
            words::region(graph, view.region),
            &graph[view.region].site,
            view.offset.clone()?,
            graph[view.region].bytes.clone()?,
        ),
        CopySide::Accessor(id) => (
            words::accessor(graph, *id),
            &graph[*id].site,
            Size::default(),
            geometry::accessor_bytes(&graph[*id])?,
        ),
        CopySide::Unknown => return None,
    };
    if !geometry::index_exceeds(&(&start + bytes), &size) {
        return None;
    }
    let from = match words::number(&start) {
        _ if start.is_zero() => Some(String::new()),
        start => start.map(|start| format!(" from byte {start}")),
    };
    let message = match (words::bytes(bytes), from, words::bytes(&size)) {
        (Some(bytes), Some(from), Some(size)) => {
            format!("this {verb} {bytes}{from}, and {name} has {size}")
        }
        _ => format!("this {verb} past the end of {name}"),
    };
    let finding = Finding::new(&command.site, message)
        .label(site.span, "its size is set here")
        .help("`fill` and `copy` count elements, and `memset` and `memcpy` count bytes");
    Some(finding)
}
