use rustc_hash::FxHashSet;
use syclcheck_graph::{Annotation, Condition, Guard, Note, Object, RegionId, Site};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "location-mismatch",
    Group::Layout,
    Level::Error,
    "USM that was allocated at one `buffer_location` reaches a kernel annotated with another.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
The `buffer_location` of an `annotated_arg` or `annotated_ptr` wires the kernel's port to that one memory.
Data that was allocated in another memory is out of the kernel's reach. Nothing compares the two \
locations, and the emulator has only
one memory, so the program goes wrong first in simulation or on the board.

An allocation without a location is not reported.",
    bad: "
namespace fpga = sycl::ext::intel::experimental;
namespace oneapi = sycl::ext::oneapi::experimental;

void clear(sycl::queue &q) {
  int *cells = sycl::malloc_shared<int>(64, q, fpga::property::usm::buffer_location(1));
  oneapi::annotated_arg<int *, decltype(oneapi::properties{fpga::buffer_location<2>})> port{cells};
  q.single_task([=] { port[0] = 0; }).wait();
  sycl::free(cells, q);
}",
    good: "
namespace fpga = sycl::ext::intel::experimental;
namespace oneapi = sycl::ext::oneapi::experimental;

constexpr int kBank = 2;

void clear(sycl::queue &q) {
  int *cells = sycl::malloc_shared<int>(64, q, fpga::property::usm::buffer_location(kBank));
  oneapi::annotated_arg<int *, decltype(oneapi::properties{fpga::buffer_location<kBank>})> port{cells};
  q.single_task([=] { port[0] = 0; }).wait();
  sycl::free(cells, q);
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let contracts = || cx.kernels().map(|(_, _, kernel)| &kernel.contract);
    let held: FxHashSet<_> = contracts().flat_map(|it| &it.located).collect();
    let on_host = (cx.reached.events.iter())
        .filter_map(|&(event, site)| Some((located(event.note()?)?, site)))
        .filter(|(located, _)| held.contains(located))
        .filter(|((region, _), _)| cx.graph.contracts.location_of(*region).is_some())
        .filter(|((region, _), site)| !may_exclude(&cx.graph[*region].site.guard, &[&site.guard]));
    let in_kernels = cx.kernels().flat_map(|(_, command, kernel)| {
        (kernel.contract.notes.iter())
            .filter_map(|(note, site)| Some((located(note)?, site)))
            .filter(move |((region, _), site)| {
                !may_exclude(
                    &cx.graph[*region].site.guard,
                    &[&command.site.guard, &site.guard],
                )
            })
    });
    (on_host.chain(in_kernels))
        .filter_map(|((region, promised), site)| judge(cx, region, promised, site))
        .collect()
}

fn located(note: &Note) -> Option<(RegionId, i64)> {
    let Note::Annotation(Annotation { view, promise }) = note else {
        return None;
    };
    Some((view.as_ref()?.region, promise.location?))
}

fn judge(cx: &Context, region: RegionId, promised: i64, annotated: &Site) -> Option<Finding> {
    let actual = (cx.graph.contracts.location_of(region)).filter(|&it| it != promised)?;
    if may_be_for_another(cx, region, promised, annotated) {
        return None;
    }
    let (actual, promised) = (words::location(cx, actual), words::location(cx, promised));
    let message = format!(
        "{} is allocated at buffer {actual}, and a kernel looks for it at {promised}",
        words::region(cx.graph, region)
    );
    let finding = Finding::new(&cx.graph[region].site, message)
        .label(annotated.span, format!("annotated with {promised} here"))
        .help("give the allocation and the annotation the same `buffer_location`");
    Some(finding)
}

/// Whether each of two sites is under a condition that the other is not, so that no path may lead
/// through both. A pointer that is allocated at the first may then still be null at the second. A
/// site in a kernel has two guards: its launch's and its own.
fn may_exclude(one: &Guard, other: &[&Guard]) -> bool {
    let tests = |guards: &[&Guard]| -> FxHashSet<*const Condition> {
        (guards.iter().flat_map(|it| it.conditions()))
            .filter(|it| matches!(it, Condition::Passed(_) | Condition::Unknown))
            .map(std::ptr::from_ref)
            .collect()
    };
    let (one, other) = (tests(&[one]), tests(other));
    !one.is_subset(&other) && !other.is_subset(&one)
}

/// Whether one condition may both pick an allocation at the right location, and lead to the annotation.
fn may_be_for_another(cx: &Context, region: RegionId, promised: i64, annotated: &Site) -> bool {
    let (facts, allocated) = (&cx.graph.contracts, &cx.graph[region].site.guard);
    annotated.guard.may_repeat_test_of(allocated)
        && facts.built.iter().any(|(object, built)| {
            matches!(*object, Object::Region(other) if facts.location_of(other) == Some(promised))
                && !built.site.guard.is(allocated)
        })
}
