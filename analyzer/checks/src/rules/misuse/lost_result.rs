use syclcheck_graph::{
    AccessKind, BufferId, BufferSource, CommandId, Event, HostForm, HostView, Site, Target,
};

use crate::order::{Act, Contact, Destination, History, Order, Point, Storage, bytes_at, root_of};
use crate::rules::{Cause, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "lost-result",
    Group::Misuse,
    Level::Warning,
    "A kernel's result never reaches the host memory that the program then reads.",
    MANUAL,
    |cx| cx.for_each_buffer(check),
);

const MANUAL: Manual = Manual {
    text: "
A buffer built from iterators, from a pointer to const or from a const container is never written \
back, and neither is one after `set_write_back(false)` or `set_final_data(nullptr)`.
When a kernel writes such a buffer, nothing reads the buffer, and the host then reads the \
original memory, the program looks for the result in the wrong place.",
    bad: "
int negated(sycl::queue &q) {
  std::vector<int> values(1024, 3);
  {
    sycl::buffer<int> data{values.begin(), values.end()};
    q.submit([&](sycl::handler &h) {
      sycl::accessor v{data, h};
      h.parallel_for(data.get_range(), [=](sycl::id<1> i) { v[i] = -v[i]; });
    });
  }
  return values[0];
}",
    good: "
int negated(sycl::queue &q) {
  std::vector<int> values(1024, 3);
  {
    sycl::buffer data{values};
    q.submit([&](sycl::handler &h) {
      sycl::accessor v{data, h};
      h.parallel_for(data.get_range(), [=](sycl::id<1> i) { v[i] = -v[i]; });
    });
  }
  return values[0];
}",
};

fn check(order: &Order, id: BufferId, history: &History) -> Option<Finding> {
    let graph = order.graph;
    let BufferSource::Host {
        view: Some(view),
        form,
    } = &graph[id].source
    else {
        return None;
    };
    let (touch, write) = history.contacts().rfind(|(_, contact)| contact.writes())?;
    let point = history.point(touch);
    let goes_nowhere =
        |end| history.always(end, |state| *state.destination() == Destination::Nowhere);
    if history.first_escape.is_some()
        || history.ends().next().is_none()
        || !history.ends().all(goes_nowhere)
        || write.command.is_none()
        || is_consumed(order, id, history, point)
    {
        return None;
    }
    let read = misled_read(order, id, view, point, &write.access.site)?;
    let (why, help) = why_not_written_back(*form);
    let (buffer, original) = (words::buffer(graph, id), words::region(graph, view.region));
    let message = format!(
        "what a kernel writes to {buffer} never reaches {original}, which the host then \
         reads: {why}"
    );
    let finding = Finding::new(&graph[id].site, message)
        .label(write.access.site.span, "written here")
        .label(read.access.site.span, "this reads the original memory");
    Some(finding.help(help).blaming(Cause::Buffer(id)))
}

fn why_not_written_back(form: HostForm) -> (&'static str, &'static str) {
    match form {
        HostForm::Iterators => (
            "it is built from iterators",
            "build it from the container or a pointer, or call `set_final_data`",
        ),
        HostForm::Const => (
            "it is built on const memory",
            "build it on memory that isn't const, or call `set_final_data`",
        ),
        _ => (
            "its write-back is cancelled",
            "keep the write-back, or read the result through a `host_accessor`",
        ),
    }
}

/// The host's first read of the original memory after the write at `point`.
fn misled_read<'a, 'g>(
    order: &'a Order<'g>,
    id: BufferId,
    view: &HostView,
    point: Point,
    site: &Site,
) -> Option<&'a Contact<'g>> {
    let graph = order.graph;
    let memory = order.history(Storage::Region(view.region))?;
    let bytes = bytes_at(graph, id, view)?;
    let keeps_it = |act: &Act| {
        matches!(act, Act::Return(own) if *own == id) || order.preserves(act, Some(&bytes))
    };
    let later = memory.within(point + 1..order.outline.len());
    let mut later = memory.scan(site, later, |_, act| keeps_it(act));
    later.find_map(|touch| {
        let (Act::Access(read), there) = (memory.act(touch), memory.point(touch)) else {
            return None;
        };
        let harmless = |other, act: &Act| other == touch || keeps_it(act);
        let is_misled = read.command.is_none()
            && read.reads()
            && read.footprint.meets(&bytes, memory.whole.as_ref())
            && !builds_a_buffer(order, there)
            && order.leads_to(point, there, read.access)
            && order.is_quiet(memory, order.outline.between(point, there), harmless);
        is_misled.then_some(read)
    })
}

/// Whether the read at this point is another buffer's construction from iterators, which wants the
/// original data.
fn builds_a_buffer(order: &Order, point: Point) -> bool {
    let span = order.outline.site(point).span;
    let near = point.saturating_sub(1)..(point + 2).min(order.outline.len());
    near.into_iter()
        .any(|other| match order.outline.event(other) {
            Event::CreateBuffer(id) => {
                let built = order.graph[*id].site.span;
                built.file == span.file && built.start <= span.start && span.end <= built.end
            }
            _ => false,
        })
}

/// Whether anything may consume the last write: a later use, or the same kernel for another result.
fn is_consumed(order: &Order, id: BufferId, history: &History, point: Point) -> bool {
    let graph = order.graph;
    let is_ours = |target: Target| match target {
        Target::Accessor(accessor) => root_of(graph, accessor) == Some(id),
        Target::Region(_) => false,
    };
    let has_other_results = |command: CommandId| {
        (graph[command].accesses.iter())
            .any(|access| access.kind != AccessKind::Read && !is_ours(access.target))
    };

    history.uses().any(|(touch, used)| {
        let there = history.point(touch);
        let may_follow = there >= point || order.outline.share_loop(there, point);
        let reads = || history.contacts_beside(touch).any(Contact::may_read);
        may_follow
            && (!used.on_device()
                || !order.sees_all_of(used)
                || (reads() && (there > point || used.command.is_some_and(has_other_results))))
    })
}
