use syclcheck_graph::{CarriedPointer, Deallocator, Event, Holder, RegionId, RegionKind};

use super::freed::deallocation;
use crate::order::{Act, History, Order, Storage, is_optional};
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
The rule reports an allocation that nothing frees, one whose `sycl::free` an early `return` or a \
flag can skip, and a loop that allocates in each iteration and keeps only the last pointer. Paths \
that throw, abort or exit with an error don't count.

Memory is not lost while a global, a static or a caller can reach it, or once it has been passed \
to code that syclcheck doesn't understand. Memory that `main` still holds when it returns is \
reported only if the program frees other USM.",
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
    if history.first_escape.is_some() {
        return is_lost_to_next_turn(order, id, history).then(|| {
            Finding::new(
                &region.site,
                format!("{name} is allocated in each turn of a loop, which frees none"),
            )
            .help("allocate it once before the loop, or free it in each turn")
        });
    }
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
    let fault = match region.holder {
        Holder::Locals if is_skipped(order, history, last) => {
            "not freed on a path that leaves early"
        }
        Holder::Locals if is_conditional(order, id, history, last) => {
            "freed only under a condition"
        }
        _ => return None,
    };
    let finding = Finding::new(&region.site, format!("{name} is {fault}"))
        .label(history.site(last).span, "some path skips this")
        .help("free it on each path, or give it to a smart pointer with a deleter");
    Some(finding)
}

/// Whether the memory escapes only because the next loop iteration overwrites its only pointer
/// without reading it.
fn is_lost_to_next_turn(order: &Order, id: RegionId, history: &History) -> bool {
    let escapes = history.acts().filter(|(_, act)| matches!(act, Act::Escape));
    let start = history.point(0);
    let is_unread = match order.graph[id].carried_over {
        None => false,
        Some(CarriedPointer::Unread) => true,
        // The loop's join makes that region escape twice: as the old value, and as the joined one.
        Some(CarriedPointer::As(last)) => order.history(Storage::Region(last)).is_some_and(|it| {
            let of_loop = |point| Some(order.outline.site(point).span);
            it.touches.len() <= 2
                && it.touches.iter().all(|touch| {
                    matches!(touch.act, Act::Escape)
                        && of_loop(touch.point) == history.first_escape.and_then(of_loop)
                })
        }),
    };
    is_unread
        && escapes.count() == 1
        && (history.ends()).all(|end| order.outline.fails(history.point(end)))
        && order.outline.next_turn(start, start).is_some()
}

/// Whether the region's only free lies under a condition that is unrelated to the allocation.
fn is_conditional(order: &Order, id: RegionId, history: &History, last: usize) -> bool {
    let (outline, start, free) = (&order.outline, history.point(0), history.point(last));
    let (allocated, site) = (&history.site(0).guard, history.site(last));
    (history.ends()).all(|end| end == last || outline.fails(history.point(end)))
        && outline.dominates(start, free)
        && !outline.follows(start, free)
        && outline.loops_between(free, start).next().is_none()
        && site.guard.extends(allocated)
        && !site.guard.is(allocated)
        && is_optional(site, order.graph[id].bytes.as_ref())
        && order.reaches_end_without(start, [free])
}

/// Whether some successful path ends the run, or repeats the allocation.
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
