use syclcheck_graph::size::Size;
use syclcheck_graph::{
    AccessKind, AccessMode, AccessorId, BufferSource, Command, Graph, Interval, PropertyKind,
    Target,
};

use super::restrict_kernels;
use super::sub_buffers::{Part, sub_buffer_behind};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, geometry, words};

pub(super) static RULE: Rule = Rule::new(
    "no-alias-violation",
    Group::Offsets,
    Level::Error,
    "A `no_alias` accessor, or an argument of a `kernel_args_restrict` kernel, overlaps another, \
     and one of them writes.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
`no_alias` is C's `restrict`: the compiler may reorder and cache the accessor's loads and stores as if nothing
else reached its elements. Nothing checks that, and the result may change with the device or the optimiser.

The rule compares the elements that the accessors cover, also through sub-buffers. Accessors that \
only read may overlap.

`[[intel::kernel_args_restrict]]` makes that promise for all of a kernel's pointers and \
accessors. Two of
them may lie in one allocation or buffer, as long as no byte that one writes is touched through the other.",
    bad: "
void shift(sycl::queue &q, sycl::buffer<int> &from, sycl::buffer<int> &to) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list unique{sycl::ext::oneapi::no_alias};
    sycl::accessor in{from, h, sycl::read_only, unique};
    sycl::accessor out{to, h, sycl::write_only, unique};
    h.single_task([=] { for (int i = 1; i < 64; ++i) out[i] = in[i - 1]; });
  });
}

void smear(sycl::queue &q, sycl::buffer<int> &data) { shift(q, data, data); }",
    good: "
void shift(sycl::queue &q, sycl::buffer<int> &from, sycl::buffer<int> &to) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in{from, h, sycl::read_only};
    sycl::accessor out{to, h, sycl::write_only};
    h.single_task([=] { for (int i = 1; i < 64; ++i) out[i] = in[i - 1]; });
  });
}

void smear(sycl::queue &q, sycl::buffer<int> &data) { shift(q, data, data); }",
};

fn check(cx: &Context) -> Vec<Finding> {
    let graph = cx.graph;
    let mut findings = restrict_kernels::violations(cx);
    for (_, command, kernel) in cx.kernels() {
        let mut held = kernel.accessors.clone();
        held.sort();
        held.dedup();
        let is_unique =
            |id: AccessorId| (graph[id].declared.properties()).contains(&PropertyKind::NoAlias);
        for &unique in held.iter().filter(|&&id| is_unique(id)) {
            // Two accessors that both have the property are compared only once.
            let others = held.iter().filter(|&&id| id > unique || !is_unique(id));
            findings.extend(others.filter_map(|&other| judge(graph, command, unique, other)));
        }
    }
    findings
}

fn judge(
    graph: &Graph,
    command: &Command,
    unique: AccessorId,
    other: AccessorId,
) -> Option<Finding> {
    let root = graph.root(graph[unique].buffer?);
    if root != graph.root(graph[other].buffer?) {
        return None;
    }
    let writer = [other, unique]
        .into_iter()
        .find(|&id| writes(graph, command, id))?;
    let overlap = match (elements(graph, unique), elements(graph, other)) {
        (Some(a), Some(b)) => {
            a.iter().zip(&b).all(|(a, b)| meet(a, b))
                && !touch_apart(command, (unique, &a), (other, &b))
        }
        _ => meet(&bytes(graph, unique)?, &bytes(graph, other)?),
    };
    if !overlap {
        return None;
    }
    let name = |id| words::accessor(graph, id);
    let message = format!(
        "{} has `no_alias` and overlaps {} in {}; the kernel writes through {}, so its result is \
         undefined",
        name(unique),
        name(other),
        words::buffer(graph, root),
        if writer == unique {
            "the first"
        } else {
            "the second"
        },
    );
    let finding = Finding::new(&graph[unique].site, message)
        .label(graph[other].site.span, "this reaches the same elements")
        .help("leave out `no_alias`, use one accessor for both, or keep the regions apart")
        .blaming(Cause::Place(graph[other].site.span));
    Some(finding)
}

fn writes(graph: &Graph, command: &Command, id: AccessorId) -> bool {
    let only_writes = matches!(
        graph[id].mode,
        Some(AccessMode::Write | AccessMode::DiscardWrite)
    );
    let mut accesses = (command.accesses.iter()).filter(|a| a.target == Target::Accessor(id));
    accesses.any(|access| match access.kind {
        AccessKind::Write | AccessKind::Update => true,
        AccessKind::Unknown => only_writes,
        AccessKind::Read => false,
    })
}

/// The accessor's box in its root buffer, where no reinterpretation lies between them.
fn elements(graph: &Graph, id: AccessorId) -> Option<Vec<Interval>> {
    let accessor = &graph[id];
    let mut buffer = accessor.buffer?;
    let part = Part::new(&accessor.offset, &accessor.range, &graph[buffer].range)?;
    let mut starts = part.offset.to_vec();
    loop {
        match &graph[buffer].source {
            BufferSource::Sub { parent, offset } if offset.len() == starts.len() => {
                starts = starts.iter().zip(offset).map(|(a, b)| a + b).collect();
                buffer = *parent;
            }
            BufferSource::Sub { .. } | BufferSource::Reinterpreted { .. } => return None,
            _ => break,
        }
    }
    let sides = starts.into_iter().zip(part.range);
    Some(
        sides
            .map(|(start, length)| Interval::sized(&start, length))
            .collect(),
    )
}

/// The accessor's bytes in its root buffer, if they are contiguous.
fn bytes(graph: &Graph, id: AccessorId) -> Option<Interval> {
    let accessor = &graph[id];
    let buffer = accessor.buffer?;
    let part = Part::new(&accessor.offset, &accessor.range, &graph[buffer].range)?;
    let mut start = &part.origin() * &Size::from(accessor.element_bytes?);
    if let Some(sub) = sub_buffer_behind(graph, buffer) {
        let origin = Part::of_sub_buffer(graph, sub)?.origin();
        start = &start + &(&origin * &Size::from(graph[sub].element_bytes?));
    }
    let length = geometry::accessor_bytes(accessor)?;
    part.is_contiguous()?
        .then(|| Interval::sized(&start, &length))
}

/// Whether the intervals share an element, unless one is empty at run time.
fn meet(a: &Interval, b: &Interval) -> bool {
    let starts_in = |outer: &Interval, inner: &Interval| {
        outer.start.at_most(&inner.start)
            && (outer.start == inner.start
                || inner.end.at_most(&outer.end)
                || geometry::exceeds(&outer.end, &inner.start))
    };
    a.start != a.end && b.start != b.end && (starts_in(a, b) || starts_in(b, a))
}

/// Whether the kernel provably uses different elements through the two accessors, which satisfies
/// `no_alias`.
fn touch_apart(
    command: &Command,
    a: (AccessorId, &[Interval]),
    b: (AccessorId, &[Interval]),
) -> bool {
    let touched = |(id, place): (AccessorId, &[Interval])| -> Option<Vec<Vec<Interval>>> {
        let accesses = (command.accesses.iter()).filter(|a| a.target == Target::Accessor(id));
        accesses
            .map(|access| {
                let sides = access.extent.iter().zip(place);
                let moved = sides.map(|(side, at)| side.shifted(&at.start));
                (access.extent.len() == place.len() && !access.through_pointer)
                    .then(|| moved.collect())
            })
            .collect()
    };
    let (Some(a), Some(b)) = (touched(a), touched(b)) else {
        return false;
    };
    let apart = |(a, b): (&Interval, &Interval)| a.is_apart_from(b);
    (a.iter()).all(|a| b.iter().all(|b| a.iter().zip(b).any(apart)))
}
