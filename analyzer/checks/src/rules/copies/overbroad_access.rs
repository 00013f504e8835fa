use syclcheck_graph::{
    Access, AccessKind, AccessMode, AccessorId, BufferId, Command, CommandId, CommandKind, Target,
};

use super::sized_buffer;
use super::usage::{Usage, Usages};
use crate::order::{Act, History, MAX_EVENTS, Order, Saving, Storage, Use};
use crate::rules::{Cause, Cure, Finding, FixScope, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "overbroad-access",
    Group::Copies,
    Level::Warning,
    "An accessor may write, but its kernel only reads.",
    MANUAL,
    |cx| cx.for_each_buffer(check),
)
.yielding_to(&["unused-accessor"])
.fixing(FixScope::Accessors);

const MANUAL: Manual = Manual {
    text: "
The runtime goes by an accessor's declared mode, not by what the kernel does, and an accessor \
without a tag is `read_write`.
So an input is downloaded when its buffer is destroyed, and the next kernel that reads the buffer \
waits for this one. An accessor that causes neither cost is not reported.",
    bad: "
void weigh(sycl::queue &q, std::vector<int> &weights, sycl::buffer<int> &scores) {
  sycl::buffer input{weights};
  q.submit([&](sycl::handler &h) {
    sycl::accessor w{input, h};
    sycl::accessor s{scores, h};
    h.parallel_for(scores.get_range(), [=](sycl::id<1> i) { s[i] *= w[i]; });
  });
}",
    good: "
void weigh(sycl::queue &q, std::vector<int> &weights, sycl::buffer<int> &scores) {
  sycl::buffer input{weights};
  q.submit([&](sycl::handler &h) {
    sycl::accessor w{input, h, sycl::read_only};
    sycl::accessor s{scores, h};
    h.parallel_for(scores.get_range(), [=](sycl::id<1> i) { s[i] *= w[i]; });
  });
}",
};

fn check(order: &Order, id: BufferId, history: &History) -> Vec<Finding> {
    let graph = order.graph;
    let usages = Usages::new(order, history);
    let is_overbroad = |&&id: &&AccessorId| {
        usages.of(id) == Usage::OnlyRead
            && matches!(
                graph[id].mode,
                Some(AccessMode::Write | AccessMode::ReadWrite)
            )
    };
    let uses: Vec<(usize, &Use)> = history.uses().collect();
    let downloads = usages.write_back_is_needless(order, history);

    let mut findings = Vec::new();
    for (position, &(touch, used)) in uses.iter().enumerate() {
        for &accessor in used.accessors.iter().filter(is_overbroad) {
            let fault = format!(
                "{} may write but is only read",
                words::accessor(graph, accessor)
            );
            let site = &graph[accessor].site;
            let next = || {
                uses.get(position + 1)
                    .filter(|next| holds_up(order, history, &usages, (touch, used), **next))
            };
            let finding = if downloads {
                let buffer = sized_buffer(graph, id);
                let message = format!("{fault}, so {buffer} is downloaded unchanged");
                Finding::new(site, message)
                    .label(
                        graph[id].site.span,
                        "this buffer is written back at its end",
                    )
                    .blaming(Cause::Copy(Saving::WriteBack(id)))
            } else if let Some(&other) = next().and_then(|(_, next)| next.accessors.first()) {
                let buffer = words::buffer(graph, id);
                let message =
                    format!("{fault}, so the next kernel that reads {buffer} waits for this one");
                Finding::new(site, message).label(graph[other].site.span, "this reader is held up")
            } else {
                continue;
            };
            let finding = finding.help("make it `read_only`");
            findings.push(finding.cure(Cure::NarrowToRead(accessor)));
        }
    }
    findings
}

/// Whether two kernels only read the buffer, and only an access mode keeps them from running
/// concurrently.
fn holds_up(
    order: &Order,
    history: &History,
    usages: &Usages,
    first: (usize, &Use),
    second: (usize, &Use),
) -> bool {
    let graph = order.graph;
    let reader = |used: &Use| {
        let only_reads = |&id: &AccessorId| {
            usages.of(id) == Usage::OnlyRead || graph[id].mode == Some(AccessMode::Read)
        };
        let is_kernel = |&id: &CommandId| matches!(graph[id].kind, CommandKind::Kernel(_));
        used.command
            .filter(is_kernel)
            .filter(|_| used.accessors.iter().all(only_reads))
    };
    let (start, end) = (history.point(first.0), history.point(second.0));
    let are_independent = |(a, b): (CommandId, CommandId)| !share_memory(&graph[a], &graph[b]);
    if !reader(first.1)
        .zip(reader(second.1))
        .is_some_and(are_independent)
        || !order.outline.together(start, end)
        || !order.sees_all_during(history, order.outline.between(start, end))
    {
        return false;
    }
    let is_only_read = |buffer: BufferId| {
        order.history(Storage::Buffer(buffer)).is_some_and(|other| {
            let mut touches = other
                .within(start..start + 1)
                .chain(other.within(end..end + 1));
            touches.all(|touch| {
                matches!(other.act(touch), Act::Use(_) | Act::Access(_))
                    && order.preserves(other.act(touch), None)
            })
        })
    };
    let schedule = order.schedule();
    let (Some(start), Some(end)) = (schedule.first_moment(start), schedule.first_moment(end))
    else {
        return false;
    };
    let are_unordered = schedule.are_unordered(start, end, is_only_read);
    if are_unordered.is_none() {
        order
            .cutoffs
            .record(MAX_EVENTS, history.site(second.0).span);
    }
    are_unordered == Some(true)
}

/// Whether one writes memory that the other uses without an accessor, so that the wait is needed.
fn share_memory(first: &Command, second: &Command) -> bool {
    let is_direct = |access: &&Access| matches!(access.target, Target::Region(_));
    first.accesses.iter().filter(is_direct).any(|a| {
        second
            .accesses
            .iter()
            .any(|b| a.target == b.target && [a.kind, b.kind] != [AccessKind::Read; 2])
    })
}
