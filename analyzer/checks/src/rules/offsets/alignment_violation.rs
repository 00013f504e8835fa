use syclcheck_graph::size::Size;
use syclcheck_graph::{Annotation, Note, RegionKind, Site};

use super::sub_buffers::{Alignment, alignment};
use crate::rules::surroundings::{Surroundings, Turns};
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

The offset is counted from the start of the allocation. In a loop, one turn that breaks the promise is enough.",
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
    let in_kernels = cx.kernels().flat_map(|(_, _, it)| &it.contract.notes);
    let mut findings =
        Vec::from_iter(in_kernels.filter_map(|(note, site)| judge(cx, note, site, &[])));
    let mut events = cx.reached.events.iter();
    if events.any(|(event, _)| matches!(event.note(), Some(Note::Annotation(_)))) {
        for run in &cx.graph.runs {
            Surroundings::walk(run, &mut |event, site, around| {
                findings.extend(
                    event
                        .note()
                        .and_then(|it| judge(cx, it, site, &around.loops)),
                );
            });
        }
    }
    findings
}

fn judge(cx: &Context, note: &Note, site: &Site, loops: &[Turns]) -> Option<Finding> {
    let Note::Annotation(Annotation { view, promise }) = note else {
        return None;
    };
    let (view, required) = (view.as_ref()?, promise.alignment?);
    let (region, offset) = (&cx.graph[view.region], view.offset.as_ref()?);
    if !matches!(region.kind, RegionKind::Usm(_)) {
        return None;
    }
    let name = words::region(cx.graph, view.region);
    let fault = match offset.residue(required) {
        Some(0) => return None,
        Some(residue) => match words::bytes(offset) {
            Some(bytes) => format!("it lies {bytes} into {name}"),
            None => format!("it lies {residue} bytes past such a boundary in {name}"),
        },
        None if moves_in_every_turn(offset, loops)
            && matches!(alignment(offset, required), Alignment::Misaligned) =>
        {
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

/// Whether the loops around it, and no others, give the offset's counters all their values.
fn moves_in_every_turn(offset: &Size, loops: &[Turns]) -> bool {
    let is_counted = |it: &Turns| it.is_regular && it.repeat.count.is_some();
    loops.iter().all(is_counted)
        && loops.first().is_some_and(|outermost| {
            !offset.any_variable(&mut |it| {
                it.iterates() && it.number() < outermost.repeat.first_symbol
            })
        })
}
