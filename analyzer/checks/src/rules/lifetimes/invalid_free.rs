use syclcheck_graph::size::Size;
use syclcheck_graph::{Deallocation, Deallocator, RegionId, RegionKind};

use super::freed::{Ends, deallocation};
use crate::order::{Act, History, MAX_EVENTS, Order};
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "invalid-free",
    Group::Lifetimes,
    Level::Error,
    "Memory is freed twice, by the wrong function, or through a pointer past its start.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
`sycl::free` takes only the exact pointer that a USM allocation returned, and only once. A null \
pointer is fine.
USM must not go to `free` or `delete`, which is also what a smart pointer without a deleter calls.

A double free often comes from a class that frees in its destructor and keeps the default copy constructor.",
    bad: "
void clear(sycl::queue &q) {
  int *cells = sycl::malloc_device<int>(64, q);
  q.fill(cells, 0, 64).wait();
  delete[] cells;
}",
    good: "
void clear(sycl::queue &q) {
  int *cells = sycl::malloc_device<int>(64, q);
  q.fill(cells, 0, 64).wait();
  sycl::free(cells, q);
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for order in &cx.orders {
        for (id, history) in order.regions() {
            let calls = history
                .ends()
                .filter_map(|end| Some((end, deallocation(order, history.point(end))?)));
            let calls: Vec<_> = calls.collect();
            let wrong =
                (calls.iter()).filter_map(|&(end, _)| wrong_call(order, history, &calls, end));
            findings.extend(wrong);
            let may_be_usm = match cx.graph[id].kind {
                RegionKind::Heap | RegionKind::Variable => false,
                RegionKind::Usm(_) | RegionKind::Unknown => !calls.is_empty(),
            };
            if may_be_usm {
                findings.extend(second_free(order, id, history));
            }
        }
    }
    findings
}

fn second_free<'g>(order: &Order<'g>, id: RegionId, history: &History<'g>) -> Option<Finding> {
    let ends = Ends::of(order, id, history)?;
    let (end, earlier) = history.ends().find_map(|end| {
        let earlier = ends.before(end, true)?;
        (ends.frees_usm(end) && ends.frees_usm(earlier.end)).then_some((end, earlier))
    })?;
    let (name, site) = (words::region(order.graph, id), history.site(end));
    if earlier.in_last_turn {
        let message = format!("{name} is freed again in each turn of a loop");
        return Some(Finding::new(site, message).help("free it once, after the loop"));
    }
    let first = history.site(earlier.end);
    let finding = Finding::new(site, format!("{name} is freed a second time"));
    Some(
        match first.calls().next().filter(|_| first.span == site.span) {
            Some(call) => finding
                .label(call.site.span, "first freed through this")
                .help("give the memory one owner: an object that frees it must not be copied"),
            None => finding
                .label(first.span, "first freed here")
                .help("free it once"),
        },
    )
}

/// `calls` are all the calls that free the region, with their touches.
fn wrong_call(
    order: &Order,
    history: &History,
    calls: &[(usize, &Deallocation)],
    end: usize,
) -> Option<Finding> {
    let (outline, point) = (&order.outline, history.point(end));
    let call = deallocation(order, point)?;
    let (region, name) = (
        &order.graph[call.region],
        words::region(order.graph, call.region),
    );
    let is_sycl = |call: &Deallocation| matches!(call.by, Deallocator::Sycl(_));
    let (message, help) = match (region.kind, is_sycl(call)) {
        (RegionKind::Heap, true) => (
            format!("`sycl::free` is given {name}, which is no USM"),
            "release it with `free` or `delete`, to match its allocation",
        ),
        (RegionKind::Variable, true) => (
            format!("`sycl::free` is given {name}, which is a variable and no USM"),
            "remove the call",
        ),
        (RegionKind::Usm(_), false) => (
            format!("{name} is USM, but is released with `free` or `delete`"),
            "release it with `sycl::free`; a smart pointer needs a deleter that calls it",
        ),
        (RegionKind::Usm(_), true) if is_past_start(call, region.bytes.as_ref()) => (
            format!("`sycl::free` is given a pointer that is not the start of {name}"),
            "free the pointer that the allocation returned",
        ),
        _ => return None,
    };
    // A condition that isn't known may pick the right call from several.
    let is_alternative = |&(other, its): &(usize, &Deallocation)| {
        let other = history.point(other);
        (is_sycl(its) != is_sycl(call) || its.offset != call.offset)
            && !outline.dominates(other, point)
            && !outline.dominates(point, other)
    };
    let is_allocated =
        !matches!(history.act(0), Act::Begin) || outline.together(history.point(0), point);
    (is_allocated
        && calls.len() <= MAX_EVENTS.count
        && !calls.iter().any(|it| it.0 != end && is_alternative(it)))
    .then(|| {
        Finding::new(history.site(end), message)
            .label(region.site.span, "allocated here")
            .help(help)
    })
}

/// An offset that divides the allocation's size is zero only where the allocation is empty.
fn is_past_start(call: &Deallocation, bytes: Option<&Size>) -> bool {
    let mut offset = call.offset.iter().filter(|offset| !offset.is_zero());
    offset.any(|offset| {
        offset.value().is_some()
            || (offset - &Size::from(1)).is_never_negative()
            || bytes.is_some_and(|bytes| bytes.exact_quotient(offset).is_some())
    })
}
