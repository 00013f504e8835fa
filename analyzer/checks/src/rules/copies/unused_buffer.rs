use rustc_hash::FxHashSet;
use syclcheck_graph::{Buffer, BufferId, BufferSource};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "unused-buffer",
    Group::Copies,
    Level::Warning,
    "Nothing accesses a buffer.",
    MANUAL,
    check,
)
.marking_unused();

const MANUAL: Manual = Manual {
    text: "
No accessor or reduction is made on the buffer, on a copy of it or on a sub-buffer. That costs no \
copy, but it is either a leftover or a sign that a kernel was given the wrong buffer.
Asking for its range or size does not count as an access. A member that is built with a single \
element, as a placeholder, is not reported.",
    bad: "
void clear(sycl::queue &q, sycl::buffer<int> &data) {
  sycl::buffer<int> scratch{data.get_range()};
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only, sycl::no_init};
    h.fill(out, 0);
  });
}",
    good: "
void clear(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only, sycl::no_init};
    h.fill(out, 0);
  });
}",
};

/// Whether the buffer is a dummy member. `buffer` has no default constructor, so classes often
/// initialise such a member with a single element.
fn is_placeholder(buffer: &Buffer) -> bool {
    let is_member = buffer
        .spelling
        .as_ref()
        .is_none_or(|it| it.statement.is_none());
    matches!(buffer.source, BufferSource::Range)
        && is_member
        && buffer.site.call.is_some()
        && buffer
            .range
            .iter()
            .all(|it| matches!(it.value(), Some(0 | 1)))
}

fn check(cx: &Context) -> Vec<Finding> {
    let graph = cx.graph;
    let accessed: FxHashSet<BufferId> = (graph.accessors.iter())
        .filter_map(|accessor| Some(graph.root(accessor.buffer?)))
        .collect();
    // A declaration that some call, iteration or instantiation needs can't be removed.
    let needed: FxHashSet<_> = accessed.iter().map(|&id| graph[id].site.span).collect();
    cx.for_each_buffer(|order, id, history| {
        let buffer = &graph[id];
        let is_unused = matches!(
            buffer.source,
            BufferSource::Range | BufferSource::Host { .. }
        ) && !needed.contains(&buffer.site.span)
            && !is_placeholder(buffer)
            && !history.external
            && history.first_escape.is_none()
            && history
                .ends()
                .any(|end| !order.outline.fails(history.point(end)));
        is_unused.then(|| {
            let message = format!("nothing accesses {}", words::buffer(graph, id));
            Finding::new(&buffer.site, message)
                .help("it costs no copy; remove it, unless a kernel was meant to use it")
        })
    })
}
