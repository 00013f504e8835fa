use syclcheck_graph::{AccessorId, BufferId};

use super::sized_buffer;
use crate::order::{Act, History, Order, Saving, Use};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "location-migration",
    Group::Copies,
    Level::Warning,
    "Successive kernels use one buffer at different locations.",
    MANUAL,
    |cx| cx.for_each_buffer(|order, id, history| check(cx, order, id, history)),
);

const MANUAL: Manual = Manual {
    text: "
A `buffer_location` names one of the board's memories. When the next kernel asks for the same \
buffer in another memory, the runtime first moves the whole buffer there.
An accessor without a location moves nothing, and neither does one with `no_init`.",
    bad: "
using sycl::ext::intel::buffer_location;
using sycl::ext::oneapi::accessor_property_list;

void twice(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{data, h, sycl::read_write, accessor_property_list{buffer_location<0>}};
    h.single_task([=] { a[0] += 1; });
  });
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{data, h, sycl::read_write, accessor_property_list{buffer_location<1>}};
    h.single_task([=] { a[0] *= 2; });
  });
}",
    good: "
using sycl::ext::intel::buffer_location;
using sycl::ext::oneapi::accessor_property_list;

void twice(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{data, h, sycl::read_write, accessor_property_list{buffer_location<0>}};
    h.single_task([=] { a[0] += 1; });
  });
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{data, h, sycl::read_write, accessor_property_list{buffer_location<0>}};
    h.single_task([=] { a[0] *= 2; });
  });
}",
};

/// A kernel's use of the buffer at a location.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Placement {
    touch: usize,
    accessor: AccessorId,
    location: i64,
}

fn placement(order: &Order, touch: usize, used: &Use) -> Option<Placement> {
    let (accessor, location) = used.location(order.graph)?;
    Some(Placement {
        touch,
        accessor,
        location,
    })
}

fn check(cx: &Context, order: &Order, id: BufferId, history: &History) -> Vec<Finding> {
    if !history
        .uses()
        .any(|(touch, used)| placement(order, touch, used).is_some())
    {
        return Vec::new();
    }
    let latest = history.states(None, |latest, touch, act| match act {
        Act::Use(used) if used.on_device() => *latest = placement(order, touch, used).or(*latest),
        Act::Use(_) | Act::Begin | Act::End => *latest = None,
        _ => {}
    });
    let migration = |(touch, used): (usize, &Use)| {
        let to = placement(order, touch, used).filter(|_| used.discards == Some(false))?;
        let leads_here = |from: &&Placement| {
            let (start, end) = (history.point(from.touch), history.point(touch));
            let leaves_it_there = |between: usize, act: &Act| match act {
                Act::Use(used) => {
                    let other = placement(order, between, used);
                    used.on_device()
                        && other
                            .is_none_or(|other| other.location != to.location || between == touch)
                }
                _ => true,
            };
            from.location != to.location
                && order.outline.together(start, end)
                && order.is_quiet(history, order.outline.between(start, end), leaves_it_there)
        };
        let from = history
            .before(&latest, touch)?
            .iter()
            .flatten()
            .find(leads_here)?;
        let finding = describe(cx, id, from, &to);
        Some(finding.blaming(Cause::Copy(Saving::Migration(id, used.command?))))
    };
    history.uses().filter_map(migration).collect()
}

fn describe(cx: &Context, id: BufferId, from: &Placement, to: &Placement) -> Finding {
    let graph = cx.graph;
    let (old, new) = (
        words::location(cx, from.location),
        words::location(cx, to.location),
    );
    let message = format!(
        "{} is moved from {old} to {new} for this kernel",
        sized_buffer(graph, id)
    );
    Finding::new(&graph[to.accessor].site, message)
        .label(
            graph[from.accessor].site.span,
            format!("an earlier kernel uses it at {old}"),
        )
        .help("give the buffer one location in all its kernels")
}
