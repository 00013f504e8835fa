use rustc_hash::FxHashMap;
use syclcheck_graph::{CommandId, CommandKind, Event, RegionId, Site};

use crate::order::{Moment, Order};
use crate::rules::{Cause, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "dangling-capture",
    Group::Misuse,
    Level::Error,
    "A host task refers to a local that dies before anything waits for the task.",
    MANUAL,
    |cx| cx.orders.iter().flat_map(check).collect(),
);

const MANUAL: Manual = Manual {
    text: "
A host task runs later, on another thread. What it captures by reference must live until then, \
and `[&]` also takes the locals of the command group, accessors included, which die when `submit` \
returns.",
    bad: "
sycl::event scale_later(sycl::queue &q, float *value) {
  float weight = *value / 2;
  return q.submit([&](sycl::handler &h) {
    h.host_task([&weight, value] { *value *= weight; });
  });
}

void scale(sycl::queue &q, float *value) { scale_later(q, value).wait(); }",
    good: "
sycl::event scale_later(sycl::queue &q, float *value) {
  float weight = *value / 2;
  return q.submit([&](sycl::handler &h) {
    h.host_task([weight, value] { *value *= weight; });
  });
}

void scale(sycl::queue &q, float *value) { scale_later(q, value).wait(); }",
};

fn check(order: &Order) -> Vec<Finding> {
    let (graph, outline, schedule) = (order.graph, &order.outline, order.schedule());
    let mut latest: FxHashMap<RegionId, (Moment, CommandId, &Site)> = FxHashMap::default();
    let mut findings = Vec::new();
    for (now, &point) in schedule.moments.iter().enumerate() {
        match *outline.event(point) {
            Event::Submit(id) => {
                if let CommandKind::HostTask(task) = &graph[id].kind {
                    latest.extend(
                        task.references
                            .iter()
                            .map(|(local, site)| (*local, (now, id, site))),
                    );
                }
            }
            Event::Free(local) => {
                let Some(&(submitted, task, capture)) = latest.get(&local) else {
                    continue;
                };
                if schedule.is_pending(submitted, now)
                    && outline.together(schedule.moments[submitted], point)
                {
                    let name = words::region(graph, local);
                    let message = format!(
                        "the host task refers to {name}, which dies before anything waits for \
                         the task"
                    );
                    let finding = Finding::new(capture, message)
                        .label(outline.site(point).span, "it dies here")
                        .help("capture it by value, or wait for the task while it lives");
                    findings.push(finding.blaming(Cause::Command(task)));
                }
            }
            _ => {}
        }
    }
    findings
}
