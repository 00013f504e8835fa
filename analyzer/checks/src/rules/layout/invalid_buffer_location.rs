use syclcheck_front::headers::Shape;
use syclcheck_front::options::BoardMemory;
use syclcheck_graph::{LocationUse, LocationValue};

use super::board_memories;
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "invalid-buffer-location",
    Group::Layout,
    Level::Error,
    "A buffer location is negative or no constant, or the board has no such memory for the data.",
    MANUAL,
    check,
)
.yielding_to(&["library-layout"]);

const MANUAL: Manual = Manual {
    text: "
A location numbers one of the board's global memories, from 0. `buffer_location<N>` needs an integer constant
that isn't negative. DPC++ rejects a negative one only once a kernel captures the accessor, and its front end
accepts one on an `annotated_arg`. `usm::buffer_location(n)` may take a run-time value.

With `--board-spec FILE`, every known location is also checked against the `global_mem` elements of the
board's `board_spec.xml`. The board must have a memory with that number. Its `allocation_type`, \
if it has one, must list the kind
of a USM allocation. No single allocation or buffer may be larger than the total size of that \
memory's interfaces.",
    bad: "
constexpr int kNoBank = -1;

void touch(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::ext::oneapi::accessor_property_list bank{sycl::ext::intel::buffer_location<kNoBank>};
    sycl::accessor cells{data, h, sycl::read_write, bank};
    h.single_task([=] { cells[0] += 1; });
  });
}",
    good: "
void touch(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor cells{data, h, sycl::read_write};
    h.single_task([=] { cells[0] += 1; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let understood = !matches!(cx.library.buffer_location, Shape::Malformed { .. });
    let locations = cx.graph.properties.locations.iter();
    locations
        .filter(|location| understood || location.run_time)
        .filter_map(|location| {
            let finding = judge(cx, location)?.blaming(Cause::Library);
            Some(match location.origin {
                Some(origin) => finding.label(origin, "the value comes from here"),
                None => finding,
            })
        })
        .chain(board_memories::misfits(cx))
        .collect()
}

fn judge(cx: &Context, location: &LocationUse) -> Option<Finding> {
    let (message, help) = match location.value {
        LocationValue::NotConstant if !location.run_time => (
            "this buffer location is no integer constant".into(),
            "make it `constexpr`; only `usm::buffer_location(n)` takes a run-time value".into(),
        ),
        LocationValue::Known(number) if number < 0 && !location.run_time => (
            format!("buffer location {number} is negative"),
            "locations count from 0; to ask for none, leave the property out".into(),
        ),
        LocationValue::Known(number) => {
            let memories = cx.options.board_memories.as_ref()?;
            if usize::try_from(number).is_ok_and(|index| index < memories.len()) {
                return None;
            }
            (
                format!("the board has no memory at buffer location {number}"),
                list_memories(memories),
            )
        }
        _ => return None,
    };
    Some(Finding::new(&location.site, message).help(help))
}

fn list_memories(memories: &[BoardMemory]) -> String {
    let numbered = memories.iter().enumerate();
    let names: Vec<String> = numbered
        .map(|(at, memory)| format!("{at} ({})", memory.name))
        .collect();
    format!("use one of its locations: {}", names.join(", "))
}
