use syclcheck_graph::{BufferId, BufferSource, Object};

use super::last_turns::LastTurns;
use super::sub_buffers::{Part, sub_buffer_behind};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "invalid-sub-buffer",
    Group::Offsets,
    Level::Error,
    "A sub-buffer is not contiguous, exceeds its parent, or has a sub-buffer for its parent.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
The constructor throws `errc::invalid`. The specification requires a contiguous region. DPC++ is \
stricter, and
rejects a part of a row that starts in column 0; the message then says so.

| dimensions | DPC++ accepts, for offset `o`, range `r` and parent range `P` |
|---|---|
| 1 | every region |
| 2 | if `o1 != 0`: `r0 == 1`. Otherwise: `r1 == P1` |
| 3 | if `o2 != 0`: `r0 == r1 == 1`. Else if `o1 != 0`: `r0 == 1` and `r2 == P2`. Otherwise: `r1 == P1` and `r2 == P2` |",
    bad: "
int corner(int *cells) {
  sycl::buffer<int, 2> matrix{cells, sycl::range<2>{64, 64}};
  sycl::buffer<int, 2> quadrant{matrix, sycl::id<2>{32, 32}, sycl::range<2>{32, 32}};
  return sycl::host_accessor{quadrant, sycl::read_only}[0][0];
}",
    good: "
int corner(int *cells) {
  sycl::buffer<int, 2> matrix{cells, sycl::range<2>{64, 64}};
  sycl::buffer<int, 2> band{matrix, sycl::id<2>{32, 0}, sycl::range<2>{32, 64}};
  return sycl::host_accessor{band, sycl::read_only}[0][32];
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let turns = LastTurns::new(cx.graph);
    let buffers = cx.reached.buffers.iter();
    buffers.filter_map(|&id| judge(cx, &turns, id)).collect()
}

fn judge(cx: &Context, turns: &LastTurns, id: BufferId) -> Option<Finding> {
    let graph = cx.graph;
    let BufferSource::Sub { parent, .. } = graph[id].source else {
        return None;
    };
    let name = words::named("sub-buffer", graph[id].name.as_deref());
    let (fault, help) = match sub_buffer_behind(graph, parent) {
        Some(_) => (
            format!("the parent of {name} is itself a sub-buffer"),
            "make it from the outermost buffer, with the two offsets added",
        ),
        None => bad_region(
            &Part::of_sub_buffer(graph, id)?,
            (turns, Object::Buffer(id)),
            &name,
        )?,
    };
    let range = words::aside(words::coordinates(&graph[parent].range));
    let finding = Finding::new(
        &graph[id].site,
        format!("{fault}, so its constructor throws"),
    )
    .label(graph[parent].site.span, format!("the parent{range}"))
    .help(help)
    .blaming(Cause::Buffer(id));
    Some(finding)
}

fn bad_region(
    part: &Part,
    made: (&LastTurns, Object),
    name: &str,
) -> Option<(String, &'static str)> {
    if let Some(excess) = part.describe_excess(made, name, "its parent") {
        let help = "give the offset, then a count of elements; their sum must fit the parent";
        return Some((excess, help));
    }
    if part.is_accepted() != Some(false) {
        return None;
    }
    let fault = match part.is_contiguous() {
        Some(true) => format!(
            "{name} is contiguous and the specification allows it, but DPC++ rejects this shape"
        ),
        Some(false) => format!("{name} is not contiguous"),
        None => format!("DPC++ does not take {name} for contiguous"),
    };
    Some((fault, "take whole rows, or use a ranged accessor"))
}
