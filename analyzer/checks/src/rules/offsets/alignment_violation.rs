use rustc_hash::FxHashSet;
use syclcheck_graph::size::Size;
use syclcheck_graph::{
    Annotation, Condition, Event, Guard, Note, Object, RegionId, RegionKind, Site,
};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "alignment-violation",
    Group::Offsets,
    Level::Error,
    "A pointer annotated with `alignment<N>` lies at an offset that is no multiple of N bytes.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
`alignment<N>` lets the compiler ignore the low bits of an address, and build wider loads and stores. Nothing
checks the promise, so a pointer that breaks it reads and writes other bytes than it names.

The offset is counted from the start of the allocation. In a loop, one iteration that breaks the \
promise is enough.
A pointer whose address the program may have tested first is not reported.",
    bad: "
namespace oneapi = sycl::ext::oneapi::experimental;

void clear_payload(sycl::queue &q) {
  int *packet = sycl::aligned_alloc_device<int>(64, 128, q);
  oneapi::annotated_arg<int *, decltype(oneapi::properties{oneapi::alignment<64>})> payload{packet + 3};
  q.single_task([=] { payload[0] = 0; }).wait();
  sycl::free(packet, q);
}",
    good: "
namespace oneapi = sycl::ext::oneapi::experimental;

void clear_payload(sycl::queue &q) {
  int *packet = sycl::aligned_alloc_device<int>(64, 128, q);
  oneapi::annotated_arg<int *, decltype(oneapi::properties{oneapi::alignment<64>})> payload{packet + 16};
  q.single_task([=] { payload[0] = 0; }).wait();
  sycl::free(packet, q);
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let (mut findings, mut escaped) = (Vec::new(), FxHashSet::default());
    for &(event, site) in &cx.reached.events {
        match event {
            // A cast to an integer is one way for a pointer to escape.
            Event::Escape(Object::Region(region)) => {
                escaped.insert(*region);
            }
            Event::Note(note) => findings.extend(judge(cx, note, site, |it| escaped.contains(&it))),
            _ => {}
        }
    }
    let in_kernels = cx.kernels().flat_map(|(_, _, it)| &it.contract.notes);
    findings.extend(in_kernels.filter_map(|(note, site)| judge(cx, note, site, |_| true)));
    findings
}

fn judge(
    cx: &Context,
    note: &Note,
    site: &Site,
    may_be_integer: impl Fn(RegionId) -> bool,
) -> Option<Finding> {
    let Note::Annotation(Annotation { view, promise }) = note else {
        return None;
    };
    let (view, required) = (view.as_ref()?, promise.alignment?);
    let (region, offset) = (&cx.graph[view.region], view.offset.as_ref()?);
    if !matches!(region.kind, RegionKind::Usm(_))
        || may_be_integer(view.region) && site.guard.unknown_conditions() > 0
    {
        return None;
    }
    let name = words::region(cx.graph, view.region);
    let fault = match offset.residue(required) {
        Some(0) => return None,
        Some(residue) => match words::bytes(offset) {
            Some(bytes) => format!("it lies {bytes} into {name}"),
            None => format!("it lies {residue} bytes past such a boundary in {name}"),
        },
        None if has_ragged_step(offset, required, &site.guard) => {
            format!("it moves through {name} in steps that are no multiple of that")
        }
        None => return None,
    };
    let message =
        format!("this pointer is promised to be aligned to {required} bytes, and {fault}");
    let finding = Finding::new(site, message)
        .label(region.site.span, "allocated here")
        .help(format!(
            "pad the data so that the offset is a multiple of {required} bytes, or promise less"
        ));
    Some(finding)
}

/// Whether two consecutive iterations get here with offsets whose difference is not a multiple of
/// `required`.
fn has_ragged_step(offset: &Size, required: u64, guard: &Guard) -> bool {
    let mut tests: Vec<&Size> = Vec::new();
    for condition in guard.conditions() {
        match condition {
            Condition::Passed(test) => tests.extend(&test.at_least_zero),
            Condition::Turn(counter, count) => {
                let step = offset
                    .linear_in(counter)
                    .and_then(|(step, _)| step.residue(required));
                // A test inside the loop may select the iterations that are aligned.
                let is_picked = tests
                    .iter()
                    .any(|it| it.any_leaf(&mut |leaf| leaf.number() >= counter.number()));
                let repeats = count
                    .get()
                    .is_some_and(|it| it.value().is_none_or(|it| it > 1));
                if step.is_some_and(|it| it != 0) && repeats && !is_picked {
                    return true;
                }
            }
            Condition::Unknown | Condition::Hidden(_) => return false,
        }
    }
    false
}
