use syclcheck_graph::{AccessKind, RegionId, RegionKind};

use super::freed::{Ends, deallocation};
use crate::order::{History, Order};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, grouped, words};

pub(super) static RULE: Rule = Rule::new(
    "use-after-free",
    Group::Lifetimes,
    Level::Error,
    "USM is used after `sycl::free`, or a command uses host memory that has ended.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
The host or a new command uses USM after `sycl::free`, or a new command uses host memory that has \
been freed or has gone out of scope. The rule follows the memory through copies of its pointer, \
members, containers and smart pointers with a deleter. Comparing or copying the pointer does not \
count as a use.

A command that was already pending at the `free` is reported by \
[`missing-wait`](missing-wait.md).",
    bad: "
int answer(sycl::queue &q) {
  int *cell = sycl::malloc_shared<int>(1, q);
  q.single_task([=] { *cell = 42; }).wait();
  sycl::free(cell, q);
  return *cell;
}",
    good: "
int answer(sycl::queue &q) {
  int *cell = sycl::malloc_shared<int>(1, q);
  q.single_task([=] { *cell = 42; }).wait();
  const int value = *cell;
  sycl::free(cell, q);
  return value;
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for order in &cx.orders {
        for (id, history) in order.regions() {
            findings.extend(check_region(order, id, history).into_iter().flatten());
        }
    }
    findings
}

fn check_region<'g>(
    order: &Order<'g>,
    id: RegionId,
    history: &History<'g>,
) -> Option<Vec<Finding>> {
    let graph = order.graph;
    let is_plain = matches!(graph[id].kind, RegionKind::Heap | RegionKind::Variable);
    // Host accesses to ordinary host memory are left to other tools.
    let uses = history.contacts().filter(|(_, contact)| {
        contact.access.kind != AccessKind::Unknown && (contact.command.is_some() || !is_plain)
    });
    let mut uses = uses.peekable();
    uses.peek()?;
    let ends = Ends::of(order, id, history)?;
    let late = uses.filter_map(|(touch, contact)| {
        let earlier = ends.before(touch, contact.access.certain)?;
        (contact.command.is_some() || ends.frees_usm(earlier.end))
            .then_some((earlier.end, (earlier.in_last_turn, contact)))
    });
    let findings = grouped(late).into_iter().map(|(end, first, others)| {
        let (in_last_turn, contact) = first;
        let who = (contact.command).map_or("host", |id| graph[id].kind.noun());
        let verb = if contact.writes() { "writes" } else { "reads" };
        let is_freed = deallocation(order, history.point(end)).is_some();
        let (when, label) = match (in_last_turn, is_freed) {
            (true, _) => ("the loop's previous turn freed it", "freed here"),
            (false, true) => ("it was freed", "freed here"),
            (false, false) => ("its lifetime has ended", "it ends here"),
        };
        let name = words::region(graph, id);
        let mut finding = Finding::new(
            &contact.access.site,
            format!("the {who} {verb} {name} after {when}"),
        )
        .label(history.site(end).span, label)
        .help("keep the memory alive until after its last use");
        if let Some(command) = contact.command {
            finding = finding.label(graph[command].site.span, "submitted here");
        }
        let commands = (others.iter().chain([&first])).filter_map(|(_, it)| it.command);
        (commands.map(Cause::Command))
            .fold(finding, Finding::blaming)
            .also_at(others.iter().map(|(_, other)| &other.access.site))
    });
    Some(findings.collect())
}
