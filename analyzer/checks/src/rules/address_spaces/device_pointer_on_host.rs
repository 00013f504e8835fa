use rustc_hash::FxHashSet;
use syclcheck_graph::{
    Access, AccessKind, AccessorKind, Event, RegionId, RegionKind, Target, UsmKind,
};

use crate::order::{History, Order};
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, grouped, words};

pub(super) static RULE: Rule = Rule::new(
    "device-pointer-on-host",
    Group::AddressSpaces,
    Level::Error,
    "Host code dereferences `malloc_device` memory.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
Only the device can read or write a device allocation; a host task is host code too. The program compiles, works
on a CPU device, and crashes on one with memory of its own. The host may do arithmetic on the pointer.
A function that accesses the memory directly on one path and through a command on another is not \
reported: it is assumed to know which kind of memory it has.

The rule also reports a device accessor that is used outside any command, typically \
`accessor{buffer}` where `host_accessor{buffer}` was meant.",
    bad: "
int answer(sycl::queue &q) {
  int *cell = sycl::malloc_device<int>(1, q);
  q.single_task([=] { *cell = 42; }).wait();
  const int value = *cell;
  sycl::free(cell, q);
  return value;
}",
    good: "
int answer(sycl::queue &q) {
  int *cell = sycl::malloc_device<int>(1, q);
  q.single_task([=] { *cell = 42; }).wait();
  int value = 0;
  q.memcpy(&value, cell, sizeof value).wait();
  sycl::free(cell, q);
  return value;
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let on_device = |id: RegionId| cx.graph[id].kind == RegionKind::Usm(UsmKind::Device);
    let mut fallbacks = FxHashSet::default();
    for order in &cx.orders {
        for (_, history) in order.regions().filter(|&(id, _)| on_device(id)) {
            fallbacks.extend(
                host_fallbacks(order, history)
                    .into_iter()
                    .map(std::ptr::from_ref),
            );
        }
    }
    let uses = cx.host_accesses().filter_map(|access| match access.target {
        _ if fallbacks.contains(&std::ptr::from_ref(access)) => None,
        Target::Region(id) if access.kind != AccessKind::Unknown && on_device(id) => {
            Some((id, access))
        }
        _ => None,
    });
    let findings = grouped(uses).into_iter().map(|(id, first, others)| {
        let verb = match first.kind {
            AccessKind::Read => "reads",
            _ => "writes",
        };
        let name = words::region(cx.graph, id);
        let message = format!("the host {verb} {name}, which only the device can reach");
        Finding::new(&first.site, message)
            .label(cx.graph[id].site.span, "allocated in device memory")
            .also_at(others.iter().map(|access| &access.site))
            .help("copy it with `queue::memcpy`, or allocate it with `malloc_shared`")
    });
    findings.chain(device_accessors(cx)).collect()
}

/// The host accesses that a called function makes as a fallback for a command on the same memory.
fn host_fallbacks<'g>(order: &Order<'g>, history: &History<'g>) -> Vec<&'g Access> {
    let contacts: Vec<_> = history.contacts().collect();
    let stretches: Vec<_> = contacts
        .chunk_by(|a, b| a.1.command.is_some() == b.1.command.is_some())
        .collect();
    let mut fallbacks = Vec::new();
    for pair in stretches.windows(2) {
        let (before, after) = (pair[0], pair[1]);
        let (host, (command, _)) = match before[0].1.command {
            None => (before, after[0]),
            Some(_) => (after, before[before.len() - 1]),
        };
        let command = history.point(command);
        let Some(helper) = order.outline.site(command).calls().last() else {
            continue;
        };
        for &(touch, contact) in host {
            let point = history.point(touch);
            if (contact.access.site.calls()).any(|call| std::ptr::eq(call, helper))
                && !order
                    .outline
                    .reaches(point.min(command), point.max(command))
            {
                fallbacks.push(contact.access);
            }
        }
    }
    fallbacks
}

fn device_accessors(cx: &Context) -> impl Iterator<Item = Finding> {
    let graph = cx.graph;
    let uses = cx.reached.events.iter().filter_map(|(event, _)| {
        let Event::Access(access) = event else {
            return None;
        };
        let Target::Accessor(id) = access.target else {
            return None;
        };
        // A pointer that is taken from the accessor is left to `escaped-accessor-pointer`.
        let is_subscripted = access.kind != AccessKind::Unknown && !access.through_pointer;
        let is_placeholder = graph[id].kind == AccessorKind::Device
            && graph[id].group.is_none()
            && graph[id].buffer.is_some();
        (is_subscripted && is_placeholder).then_some((id, &access.site))
    });
    grouped(uses).into_iter().map(move |(id, first, others)| {
        let name = words::named("placeholder", graph[id].name.as_deref());
        let message = format!("the host uses {name}, which is an accessor for a device");
        Finding::new(first, message)
            .label(graph[id].site.span, "built without a handler")
            .also_at(others)
            .help("make it a `host_accessor`")
    })
}
