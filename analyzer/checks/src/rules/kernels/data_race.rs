use syclcheck_front::source::Span;
use syclcheck_graph::kernel_code::{AccessSite, Invocation, Memory, Space};

use super::witnesses;
use crate::kernels::{Cause, Race, Touch, Witness};
use crate::rules::{Context, Cure, Finding, FixScope, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "data-race",
    Group::Kernels,
    Level::Warning,
    "Two work-items touch one element, one of them writes, and no barrier orders them.",
    MANUAL,
    check,
)
.fixing(FixScope::Findings);

const MANUAL: Manual = Manual {
    text: "
The result of a race depends on how the device schedules work-items, so it often passes on one
device and fails on the next. The message names two work-items and the element, which were found by
running the kernel's index arithmetic for them.

- A barrier orders only its own group or sub-group, and only the memory that it fences. A group
  algorithm counts as a barrier. `atomic_fence` does not.
- Two atomics don't race, unless their memory scope leaves out one of the work-items.
- Stores of equal values are not reported, nor is an index that depends on loaded data.
- If the kernel requires no sub-group size, the race must occur with each of the sizes 8, 16, 32 \
and 64.
- A function that takes an `nd_item` or a group is checked even if no known launch reaches it.

The fix adds a barrier if that removes the race and the whole group reaches the barrier. The fix \
is unsafe, as only some launch sizes were tried. [Limits](../limits.md#inside-kernels) says which \
races are missed.",
    bad: "
void mirror(sycl::queue &q, int *words) {
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> tile{64, h};
    h.parallel_for(sycl::nd_range<1>{256, 64}, [=](sycl::nd_item<1> item) {
      const size_t me = item.get_local_id(0);
      tile[me] = words[item.get_global_id(0)];
      words[item.get_global_id(0)] = tile[63 - me];
    });
  });
}",
    good: "
void mirror(sycl::queue &q, int *words) {
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> tile{64, h};
    h.parallel_for(sycl::nd_range<1>{256, 64}, [=](sycl::nd_item<1> item) {
      const size_t me = item.get_local_id(0);
      tile[me] = words[item.get_global_id(0)];
      sycl::group_barrier(item.get_group());
      words[item.get_global_id(0)] = tile[63 - me];
    });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let races = &witnesses::faults(cx).races;
    races
        .iter()
        .map(|it| describe(&cx.graph.invocations[it.invocation], it))
        .collect()
}

fn describe(invocation: &Invocation, witness: &Witness<Race>) -> Finding {
    let (code, setting, race) = (&invocation.code, &*witness.setting, &witness.fault);
    let ((writer, write), (partner, other)) = (race.write, race.other);
    let [site, other_site] = [write, other].map(|it| &code.accesses[it.site as usize]);
    let (first, second) = (
        witnesses::id(setting, writer, partner),
        witnesses::id(setting, partner, writer),
    );
    let is_one_group = writer.group == partner.group;
    let relation = match is_one_group {
        true => format!(" of {}", witnesses::group(setting, writer)),
        false if setting.has_groups => ", in different groups,".into(),
        false => String::new(),
    };
    let memory = invocation.memory(write.memory);
    let acts = match other_site.writes {
        true => "both write it".into(),
        false => format!("{first} writes it{} and {second} reads it", turn(&write)),
    };
    let message = format!(
        "work-items {first} and {second}{relation} race on {}: {acts}{}",
        element(memory, write.address.number.max(other.address.number)),
        witnesses::sizes(setting, !is_one_group),
    );
    let label = format!(
        "work-item {second} {} it here{}",
        verb(other_site),
        turn(&other)
    );
    let finding = Finding::new(&site.site, message).label(other_site.site.span, label);
    let finding = finding.also_at(race.also.iter().map(|&it| &code.accesses[it as usize].site));
    let call = |at: u32| code.calls[at as usize].site.span;
    let space = if memory.space == Space::Local {
        "local"
    } else {
        "global"
    };
    match (race.cause, race.cure) {
        (Cause::NoBarrier, Some(place)) => {
            let own = [site, other_site].map(|it| Some(code.places[it.place? as usize].span));
            let start = Span {
                end: place.span.start + 1,
                ..place.span
            };
            let finding = match own.contains(&Some(place.span)) || place.span.expansion.is_some() {
                true => finding,
                false => finding.label(start, "a barrier before this statement would order them"),
            };
            finding
                .help("put a barrier between the two accesses")
                .risky_cure(Cure::AddBarrier(place.span, place.item))
        }
        (Cause::NoBarrier, None)
            if site.site.span != other_site.site.span && !other_site.writes =>
        {
            finding.help("put a barrier between the two accesses, where the whole group reaches it")
        }
        (Cause::WrongFence(at), _) => finding
            .label(
                call(at),
                format!("this barrier doesn't fence {space} memory"),
            )
            .help("use `group_barrier`, which fences all memory"),
        (Cause::SubGroupBarrier(at), _) => finding
            .label(call(at), "this orders only the work-items of one sub-group")
            .help("use a barrier of the whole work-group"),
        (Cause::NarrowScope, _) => {
            finding.help("give the atomics a scope that includes both work-items")
        }
        (Cause::DifferentGroups, _) if !other_site.writes => finding.help(
            "no barrier orders them: write to other memory, use atomics, or split the kernel",
        ),
        _ => finding.help("let only one work-item write it, or use an atomic"),
    }
}

fn verb(site: &AccessSite) -> &'static str {
    if site.writes { "writes" } else { "reads" }
}

fn turn(touch: &Touch) -> String {
    match touch.turn {
        0 | 1 => String::new(),
        turn => format!(" in turn {turn} of its loop"),
    }
}

/// "`tile[16]`", with a linear index over all dimensions.
fn element(memory: &Memory, offset: i64) -> String {
    let index = offset / memory.element_bytes.unwrap_or(1).max(1) as i64;
    match &memory.name {
        Some(name) => format!("`{name}[{index}]`"),
        None => format!("element {index}"),
    }
}
