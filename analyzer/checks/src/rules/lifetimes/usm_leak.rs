use syclcheck_graph::{Deallocator, Event, Holder, RegionId, RegionKind};

use super::freed::deallocation;
use crate::order::{Act, History, Order};
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "usm-leak",
    Group::Lifetimes,
    Level::Warning,
    "The last pointer to a USM allocation is lost.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
Nothing frees the allocation, or an early `return` skips its `sycl::free`. Paths that throw, abort or \
exit with an error don't count.

Memory is not lost while a global, a static or a caller can reach it, or once code that isn't \
understood has been given it. What `main` holds to its end counts only if the program frees other USM.",
    bad: "
void reverse(sycl::queue &q, int *values, size_t n) {
  int *scratch = sycl::malloc_device<int>(n, q);
  q.parallel_for(n, [=](sycl::id<1> i) { scratch[i] = values[n - 1 - i[0]]; }).wait();
  q.copy(scratch, values, n).wait();
}",
    good: "
void reverse(sycl::queue &q, int *values, size_t n) {
  int *scratch = sycl::malloc_device<int>(n, q);
  q.parallel_for(n, [=](sycl::id<1> i) { scratch[i] = values[n - 1 - i[0]]; }).wait();
  q.copy(scratch, values, n).wait();
  sycl::free(scratch, q);
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let frees_usm = cx.reached.events.iter().any(|(event, _)| {
        matches!(event, Event::Deallocate(call) if matches!(call.by, Deallocator::Sycl(_)))
    });
    let mut findings = Vec::new();
    for order in &cx.orders {
        let losable = order.regions().filter(|&(id, history)| {
            let is_held = match cx.graph[id].holder {
                Holder::Locals => false,
                Holder::Main => !frees_usm,
                Holder::Other => true,
            };
            matches!(cx.graph[id].kind, RegionKind::Usm(_))
                && !is_held
                && !history.external
                && history.first_escape.is_none()
                && matches!(history.act(0), Act::Begin)
                && !order.outline.fails(history.point(0))
        });
        findings.extend(losable.filter_map(|(id, history)| check_region(order, id, history)));
    }
    findings
}

fn check_region(order: &Order, id: RegionId, history: &History) -> Option<Finding> {
    let region = &order.graph[id];
    let name = words::region(order.graph, id) + &words::bytes_aside(region.bytes.as_ref());
    let ends = history.ends();
    let Some(last) = ends
        .filter(|&end| !order.outline.fails(history.point(end)))
        .last()
    else {
        return is_left_behind(order, history).then(|| {
            Finding::new(&region.site, format!("{name} is never freed"))
                .help("call `sycl::free` after its last use, or give it to a smart pointer with a deleter")
        });
    };
    // The status of an early return from `main` may well be an error.
    (region.holder == Holder::Locals && is_skipped(order, history, last)).then(|| {
        Finding::new(
            &region.site,
            format!("{name} is not freed on a path that leaves early"),
        )
        .label(history.site(last).span, "that path skips this")
        .help("free it on each path, or give it to a smart pointer with a deleter")
    })
}

/// Whether the run ends, or allocates it again, on a path that doesn't fail.
fn is_left_behind(order: &Order, history: &History) -> bool {
    let start = history.point(0);
    order.outline.next_turn(start, start).is_some() || order.reaches_end_without(start, [])
}

/// Whether only an early exit avoids the last free, and some path takes it without another free.
fn is_skipped(order: &Order, history: &History, last: usize) -> bool {
    let (outline, start, free) = (&order.outline, history.point(0), history.point(last));
    let ends = || history.ends().map(|end| history.point(end));
    deallocation(order, free).is_some_and(|call| !call.may_be_null)
        && outline.is_skipped_by_exit(start, free)
        && !ends().any(|other| outline.reaches(other, free) && !outline.fails(other))
        && order.reaches_end_without(start, ends())
}
