use syclcheck_front::options::Runtime;
use syclcheck_graph::{AccessMode, BufferId, BufferSource};

use super::sized_buffer;
use crate::order::{History, Order, Saving, Use};
use crate::rules::{Cause, Context, Cure, Finding, FixScope, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "discarded-host-data",
    Group::Copies,
    Level::Warning,
    "A buffer is built on host memory, and its first access discards that data.",
    MANUAL,
    |cx| cx.for_each_buffer(|order, id, history| check(cx, order, id, history)),
)
.fixing(FixScope::Buffers);

const MANUAL: Manual = Manual {
    text: "
Runtimes of the SYCL 1.2.1 era upload a buffer's host memory even when the first accessor \
discards it. Current DPC++ doesn't.
A buffer built from its range has nothing to upload on any runtime, and `set_final_data` still \
copies the result back to the host.

The rule looks at the modes `discard_write` and `discard_read_write`, and under `--runtime legacy` at `no_init` too.",
    bad: "
void clear(sycl::queue &q, int *values, size_t n) {
  sycl::buffer<int> data{values, sycl::range<1>{n}};
  q.submit([&](sycl::handler &h) {
    auto out = data.get_access<sycl::access::mode::discard_write>(h);
    h.fill(out, 0);
  });
}",
    good: "
void clear(sycl::queue &q, int *values, size_t n) {
  sycl::buffer<int> data{sycl::range<1>{n}};
  data.set_final_data(values);
  q.submit([&](sycl::handler &h) {
    auto out = data.get_access<sycl::access::mode::discard_write>(h);
    h.fill(out, 0);
  });
}",
};

fn check(cx: &Context, order: &Order, id: BufferId, history: &History) -> Option<Finding> {
    let graph = cx.graph;
    if !matches!(graph[id].source, BufferSource::Host { .. }) || graph[id].use_host_ptr {
        return None;
    }
    let whole = history.whole.as_ref()?;
    let discards = |&(_, used): &(usize, &Use)| {
        let by_mode = used
            .accessors
            .iter()
            .all(|&id| graph[id].mode.is_some_and(AccessMode::discards));
        used.on_device()
            && used.discards == Some(true)
            && (by_mode || cx.options.runtime == Runtime::Legacy)
            && order.spans(used, whole)
    };
    let first = history.first_uses(|state| state.used)?;
    if first.is_empty() || !first.iter().all(discards) {
        return None;
    }
    let message = format!(
        "{} is built on host data that its first access discards; runtimes of the SYCL 1.2.1 era \
         upload it all the same, today's DPC++ doesn't",
        sized_buffer(graph, id)
    );
    let mut finding = Finding::new(&graph[id].site, message)
        .help("build the buffer from its range, and give the memory to `set_final_data`");
    for (_, used) in &first {
        finding = finding.label(graph[*used.accessors.first()?].site.span, "discarded here");
        finding = finding.blaming(Cause::Copy(Saving::ForCommand(id, used.command?)));
    }
    let has_escaped = history.first_escape.is_some();
    Some(
        finding
            .cure(Cure::BufferFromRange(id))
            .risky_if(has_escaped),
    )
}
