use syclcheck_graph::size::Size;
use syclcheck_graph::{Access, AccessKind, AccessorId, Contract, Note, Trace, Traced};

use super::offset_fit::describe;
use crate::order::linear;
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "ignored-offset",
    Group::Offsets,
    Level::Warning,
    "A kernel indexes the pointer of an accessor with an offset, and so touches elements before \
     the accessor's range.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
An accessor's subscripts start at its offset, but `get_pointer()` and `get_multi_ptr()` give the buffer's first
element. Code that moves from subscripts to a pointer then works on the wrong part of the buffer, and no
sanitizer objects.

`&accessor[0]`, `begin()`, and the pointer of a sub-buffer's accessor all start where the range does.",
    bad: "
void negate_upper_half(sycl::queue &q, sycl::buffer<float> &signal) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor upper{signal, h, sycl::range<1>{256}, sycl::id<1>{256}};
    h.parallel_for(256, [=](sycl::id<1> i) {
      float *samples = upper.get_multi_ptr<sycl::access::decorated::no>().get();
      samples[i] = -samples[i];
    });
  });
}",
    good: "
void negate_upper_half(sycl::queue &q, sycl::buffer<float> &signal) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor all{signal, h};
    h.parallel_for(256, [=](sycl::id<1> i) {
      float *samples = all.get_multi_ptr<sycl::access::decorated::no>().get() + 256;
      samples[i] = -samples[i];
    });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let contracts = cx.kernels().map(|(_, _, kernel)| &kernel.contract);
    let traces = contracts.flat_map(|it| it.traces.iter().map(move |trace| (it, trace)));
    traces
        .filter_map(|(contract, trace)| match trace.pointer {
            Traced::OfAccessor(id) => judge(cx, contract, id, trace),
            _ => None,
        })
        .collect()
}

fn judge(cx: &Context, contract: &Contract, id: AccessorId, trace: &Trace) -> Option<Finding> {
    let accessor = &cx.graph[id];
    let whole = &cx.graph[accessor.buffer?].range;
    if whole.len() != accessor.offset.len() {
        return None;
    }
    let first = linear(accessor.offset.iter().cloned(), whole);
    let first = &first * &Size::from(accessor.element_bytes?);
    let mut outside = trace.accesses.iter().filter(|it| lies_before(it, &first));
    let message = format!(
        "{}, which its pointer leaves out, so this touches elements before its range",
        describe(cx, id)
    );
    let mut finding = Finding::new(&outside.next()?.site, message)
        .help("subscript the accessor itself, or add `get_offset()` to the pointer")
        .blaming(Cause::Place(accessor.site.span));
    for (note, site) in &contract.notes {
        if matches!(*note, Note::OffsetPointer(taken) if taken == id)
            && finding.labels.iter().all(|it| it.span != site.span)
        {
            finding = finding.label(site.span, "this is the buffer's first element");
        }
    }
    Some(finding.also_at(outside.map(|it| &it.site)))
}

/// An offset that is known only at run time is taken to be above zero.
fn lies_before(access: &Access, first: &Size) -> bool {
    let [bytes] = access.extent.as_slice() else {
        return false;
    };
    let starts_before =
        bytes.start.less_than(first) || bytes.start.is_zero() && first.value().is_none();
    // Bounds that aren't certain may be wider than a guard lets the subscript be.
    let is_reached = access.certain || bytes.end.at_most(first);
    access.kind != AccessKind::Unknown && starts_before && is_reached
}
