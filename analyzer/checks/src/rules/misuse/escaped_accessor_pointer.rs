use rustc_hash::FxHashMap;
use syclcheck_graph::{AccessorId, AccessorKind, Event};

use crate::order::{Act, History, Order, Point};
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "escaped-accessor-pointer",
    Group::Misuse,
    Level::Error,
    "A pointer outlives its host accessor, or a device or local accessor's pointer is taken \
     outside a command.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
A host accessor's pointer is valid only while the accessor lives: after that the runtime may \
move, change or free the data. A temporary accessor dies at the end of its statement.
A device or local accessor has an address only inside its kernel, so take the pointer there.",
    bad: "
int fifth(sycl::buffer<int> &table) {
  const int *cells = table.get_host_access(sycl::read_only).get_pointer();
  return cells[5];
}",
    good: "
int fifth(sycl::buffer<int> &table) {
  sycl::host_accessor view{table, sycl::read_only};
  const int *cells = view.get_pointer();
  return cells[5];
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = taken_outside_commands(cx);
    findings.extend(cx.for_each_buffer(|order, _, history| used_too_late(order, history)));
    findings
}

fn taken_outside_commands(cx: &Context) -> Vec<Finding> {
    let graph = cx.graph;
    let taken = cx.reached.events.iter().filter_map(|&(event, site)| {
        let Event::TakePointer(id) = *event else {
            return None;
        };
        let (noun, harm) = match graph[id].kind {
            AccessorKind::Local => (
                "local accessor",
                "local memory exists only in a kernel, and DPC++ aborts",
            ),
            AccessorKind::Device => (
                "device accessor",
                "it is not the address that the kernel gets",
            ),
            _ => return None,
        };
        let name = words::named(noun, graph[id].name.as_deref());
        let finding = Finding::new(
            site,
            format!("the pointer of {name} is taken outside a command: {harm}"),
        );
        Some(finding.help("capture the accessor, and take its pointer in the kernel"))
    });
    taken.collect()
}

fn used_too_late(order: &Order, history: &History) -> Vec<Finding> {
    let graph = order.graph;
    let mut ends: FxHashMap<AccessorId, Vec<Point>> = FxHashMap::default();
    let mut findings = Vec::new();
    for (touch, act) in history.acts() {
        let point = history.point(touch);
        match act {
            Act::Release(id) if !order.has_escaped(*id) => ends.entry(*id).or_default().push(point),
            Act::Access(contact) if contact.reads() || contact.writes() => {
                let ended = |id: AccessorId| {
                    let end = ends
                        .get(&id)?
                        .iter()
                        .find(|&&end| order.outline.dominates(end, point))?;
                    Some((id, *end))
                };
                let Some((id, end)) = contact.accessor().and_then(ended) else {
                    continue;
                };
                ends.remove(&id);
                let name = words::named("host accessor", graph[id].name.as_deref());
                let message = format!(
                    "this pointer or reference is used after {name} has ended, so the data may \
                     have moved or changed"
                );
                let finding = Finding::new(&contact.access.site, message)
                    .label(graph[id].site.span, "the accessor is built here")
                    .label(order.outline.site(end).span, "and ends here");
                findings.push(finding.help(
                    "keep the host accessor in a variable for as long as the pointer is used",
                ));
            }
            _ => {}
        }
    }
    findings
}
