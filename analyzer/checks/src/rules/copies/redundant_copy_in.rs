use syclcheck_graph::{AccessMode, AccessorId, AccessorKind, BufferId, BufferSource};

use super::sized_buffer;
use crate::order::{History, Order, Saving, Transfer, Use};
use crate::rules::{Cause, Cure, Finding, FixScope, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "redundant-copy-in",
    Group::Copies,
    Level::Warning,
    "Host data is uploaded and never read.",
    MANUAL,
    |cx| cx.for_each_buffer(|order, id, history| check(order, id, history).unwrap_or_default()),
)
.yielding_to(&["redundant-round-trip", "unused-accessor"])
.fixing(FixScope::Accessors);

const MANUAL: Manual = Manual {
    text: "
The runtime uploads a buffer before its first command unless the accessor has `no_init`. \
`write_only` is not enough, as it keeps the elements that the kernel skips.
The upload is wasted when, on every path, the first command overwrites the whole buffer, or when \
the host memory was never written (`new T[n]`, `malloc`).

A ranged accessor or a sub-buffer is never reported: `no_init` on a part loses the rest (see `partial-no-init`).",
    bad: "
void ramp(sycl::queue &q, std::vector<int> &values) {
  sycl::buffer data{values};
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only};
    h.parallel_for(data.get_range(), [=](sycl::id<1> i) { out[i] = i[0]; });
  });
}",
    good: "
void ramp(sycl::queue &q, std::vector<int> &values) {
  sycl::buffer data{values};
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only, sycl::no_init};
    h.parallel_for(data.get_range(), [=](sycl::id<1> i) { out[i] = i[0]; });
  });
}",
};

fn check(order: &Order, id: BufferId, history: &History) -> Option<Vec<Finding>> {
    let mut uploads = Vec::new();
    for (touch, used) in history.first_uses(|state| state.used_on_device)? {
        let mut first = history
            .copy_states(touch)?
            .iter()
            .filter(|state| !state.used_on_device);
        if first.any(|state| state.transfer_for(used) != Transfer::Nothing) && used.on_device() {
            uploads.push((touch, used));
        }
    }
    let &(last, _) = uploads.last()?;
    let written_before = |(touch, used): (usize, &Use)| {
        let may_precede = touch < last
            || order
                .outline
                .share_loop(history.point(touch), history.point(last));
        may_precede && !used.on_device() && used.may_write != Some(false)
    };
    let unwritten = order.starts_unwritten(id, history) && !history.uses().any(written_before);
    // One first command that needs the data is enough: the branches may be correlated.
    (uploads.into_iter())
        .map(|(touch, used)| needless_upload(order, id, history, touch, used, unwritten))
        .collect()
}

fn needless_upload(
    order: &Order,
    id: BufferId,
    history: &History,
    touch: usize,
    used: &Use,
    unwritten: bool,
) -> Option<Finding> {
    let graph = order.graph;
    let whole = history.whole.as_ref()?;
    let &[accessor] = used.accessors.as_slice() else {
        return None;
    };
    if used.discards != Some(false)
        || !can_discard(order, accessor)
        || !order.sees_all_of(used)
        || !order.spans(used, whole)
    {
        return None;
    }
    let contacts = history.contacts_beside(touch);
    let write = contacts.clone().find(|contact| contact.writes())?;
    let overwrites = order.overwrites(history, touch, whole);
    let reason = match overwrites {
        true => "this command overwrites all of it",
        false if unwritten && !contacts.clone().any(|contact| contact.may_read()) => {
            "nothing has written its host memory"
        }
        false => return None,
    };
    let message = format!("{} is uploaded, but {reason}", sized_buffer(graph, id));
    let mut finding = Finding::new(&graph[accessor].site, message)
        .label(graph[id].site.span, "the buffer is built here")
        .help(format!(
            "add `no_init` to {}, or use a `discard` mode",
            words::accessor(graph, accessor)
        ))
        .blaming(Cause::Buffer(id))
        .blaming(Cause::Copy(Saving::ForCommand(id, used.command?)));
    if overwrites {
        finding = finding.label(write.access.site.span, "every element is written here");
    }
    // In a loop, a later iteration may need what an earlier one wrote.
    Some(
        match overwrites || history.always(touch, |state| !state.used_on_device) {
            true => finding.cure(Cure::AddNoInit(accessor)),
            false => finding
                .help("build the buffer from its range, and give the memory to `set_final_data`"),
        },
    )
}

fn can_discard(order: &Order, id: AccessorId) -> bool {
    let (graph, accessor) = (order.graph, &order.graph[id]);
    let mut buffers =
        std::iter::successors(accessor.buffer, |&buffer| match graph[buffer].source {
            BufferSource::Reinterpreted { parent } => Some(parent),
            _ => None,
        });
    accessor.kind == AccessorKind::Device
        && matches!(
            accessor.mode,
            Some(AccessMode::Write | AccessMode::ReadWrite)
        )
        && !buffers.any(|buffer| matches!(graph[buffer].source, BufferSource::Sub { .. }))
}
