use syclcheck_graph::{AccessorId, Object};

use super::last_turns::LastTurns;
use super::sub_buffers::Part;
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "accessor-out-of-range",
    Group::Offsets,
    Level::Error,
    "An accessor's offset plus its range exceeds the buffer.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
The constructor throws `errc::invalid`, for host accessors too. The range is a count of elements, not an end,
and it comes before the offset; a sub-buffer takes the two the other way round.",
    bad: "
int last_of(int *values) {
  sycl::buffer<int> data{values, sycl::range<1>{256}};
  sycl::host_accessor tail{data, sycl::range<1>{256}, sycl::id<1>{192}, sycl::read_only};
  return tail[63];
}",
    good: "
int last_of(int *values) {
  sycl::buffer<int> data{values, sycl::range<1>{256}};
  sycl::host_accessor tail{data, sycl::range<1>{64}, sycl::id<1>{192}, sycl::read_only};
  return tail[63];
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let turns = LastTurns::new(cx.graph);
    let accessors = cx.reached.accessors.iter();
    accessors.filter_map(|&id| judge(cx, &turns, id)).collect()
}

fn judge(cx: &Context, turns: &LastTurns, id: AccessorId) -> Option<Finding> {
    let graph = cx.graph;
    let accessor = &graph[id];
    let buffer = &graph[accessor.buffer?];
    let part = Part::new(&accessor.offset, &accessor.range, &buffer.range)?;
    let (name, parent) = (
        words::accessor(graph, id),
        words::buffer(graph, accessor.buffer?),
    );
    let excess = part.describe_excess((turns, Object::Accessor(id)), &name, &parent)?;
    let range = words::aside(words::coordinates(&buffer.range));
    let finding = Finding::new(
        &accessor.site,
        format!("{excess}, so its constructor throws"),
    )
    .label(buffer.site.span, format!("the buffer's range{range}"))
    .help("give a count of elements, then the offset; their sum must fit the buffer");
    Some(finding)
}
