use syclcheck_graph::{BufferId, BufferSource, Interval};

use crate::order::{Act, Footprint, Heading, History, Order, Searched, Use, Visit};
use crate::rules::{Cause, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "partial-no-init",
    Group::Offsets,
    Level::Warning,
    "A host-backed buffer's first access is `no_init` on a part of it.",
    MANUAL,
    |cx| cx.for_each_buffer(check),
)
.yielding_to(&["accessor-out-of-range"]);

const MANUAL: Manual = Manual {
    text: "
By the specification, `no_init` on a ranged accessor or a sub-buffer discards only that part.
DPC++ 2025.3 skips the whole upload and later downloads the whole buffer, so on a device with its \
own memory the host data outside the part is destroyed.
A later change to DPC++ is reported to fix this.

Nothing is reported if the host memory was never written, or if later commands overwrite the \
rest.",
    bad: "
void clear_front(sycl::queue &q, int *values) {
  sycl::buffer<int> data{values, sycl::range<1>{1024}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor front{data, h, sycl::range<1>{128}, sycl::write_only, sycl::no_init};
    h.fill(front, 0);
  });
}",
    good: "
void clear_front(sycl::queue &q, int *values) {
  sycl::buffer<int> data{values, sycl::range<1>{1024}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor front{data, h, sycl::range<1>{128}, sycl::write_only};
    h.fill(front, 0);
  });
}",
};

fn check(order: &Order, id: BufferId, history: &History) -> Vec<Finding> {
    let graph = order.graph;
    let is_backed = matches!(graph[id].source, BufferSource::Host { .. });
    let Some(whole) = history.whole.as_ref().filter(|_| is_backed) else {
        return Vec::new();
    };
    let destroys = |(touch, used): (usize, &Use)| {
        let parts =
            bounds(order, used).filter(|_| used.on_device() && used.discards == Some(true))?;
        let is_first = history.always(touch, |state| !state.used)
            || starts_a_loop(order, history, touch, &parts);
        let is_partial = parts.iter().all(|part| part.ends_before(whole))
            || parts.iter().all(|part| part.starts_after(whole));
        if !is_first
            || !is_partial
            || order.starts_unwritten(id, history)
            || rest_is_replaced(order, history, touch, &parts, whole)
        {
            return None;
        }
        let accessor = *used.accessors.first()?;
        let lost = graph[id]
            .bytes()
            .filter(|_| parts.len() == 1)
            .map(|all| &all - &parts[0].length());
        let message = format!(
            "`no_init` on a part of {} destroys the host data outside that part{}: DPC++ 2025.3 \
             skips the whole upload and downloads the whole buffer",
            words::buffer(graph, id),
            words::bytes_aside(lost.as_ref())
        );
        let finding = Finding::new(&graph[accessor].site, message)
            .label(graph[id].site.span, "built on host data here")
            .help("drop `no_init`, or build a buffer on just that part of the host memory");
        Some(finding.blaming(Cause::Accessor(accessor)))
    };
    history.uses().filter_map(destroys).collect()
}

fn bounds(order: &Order, used: &Use) -> Option<Vec<Interval>> {
    (used.accessors.iter())
        .map(|&id| Footprint::of_accessor(order.graph, id).bounds)
        .collect()
}

/// Whether this is the buffer's first use in the first iteration of a loop, and uses the same part
/// in each iteration.
fn starts_a_loop(order: &Order, history: &History, touch: usize, parts: &[Interval]) -> bool {
    let point = history.point(touch);
    history
        .uses()
        .next()
        .is_some_and(|(first, _)| first == touch)
        && history.copy_states(touch).is_some()
        && order.outline.next_turn(point, point).is_some()
        && !parts.iter().any(|part| order.varies(part, point))
}

/// Whether later commands may discard or overwrite all the lost data before anything reads it.
fn rest_is_replaced(
    order: &Order,
    history: &History,
    touch: usize,
    parts: &[Interval],
    whole: &Interval,
) -> bool {
    let mut replaced = parts.to_vec();
    let mut in_turns = false;
    let outcome = history.search(touch, Heading::Forward, |later, act| {
        let written = match act {
            Act::Use(used) if used.discards == Some(true) => {
                bounds(order, used).unwrap_or_default()
            }
            Act::Access(contact) if !contact.may_read() => {
                contact.footprint.solid().cloned().into_iter().collect()
            }
            Act::Access(contact) => {
                let read = contact.footprint.bounds.as_ref();
                let is_new =
                    read.is_some_and(|read| replaced.iter().any(|part| part.contains(read)));
                return if is_new { Visit::Pass } else { Visit::Stop };
            }
            Act::End => return Visit::Stop,
            _ => Vec::new(),
        };
        in_turns |= written
            .iter()
            .any(|part| order.varies(part, history.point(later)));
        for part in written {
            if !replaced.contains(&part) {
                replaced.push(part);
            }
        }
        Visit::Pass
    });
    let replaced: Vec<&Interval> = replaced.iter().collect();
    in_turns
        || outcome == Searched::CutOff
        || order.covers(&replaced, whole, history.site(touch)) != Some(false)
}
