use syclcheck_graph::size::{Size, Variable};
use syclcheck_graph::{
    Access, AccessKind, AccessorId, Command, Condition, Contract, Note, Trace, Traced,
};

use super::offset_fit::describe;
use crate::order::linear;
use crate::rules::sizes::Searches;
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule};
use crate::witness::Claim;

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
    let (searches, mut findings) = (Searches::new(cx), Vec::new());
    for (_, command, kernel) in cx.kernels() {
        for trace in &kernel.contract.traces {
            if let Traced::OfAccessor(id) = trace.pointer {
                findings.extend(judge(&searches, command, &kernel.contract, id, trace));
            }
        }
    }
    findings
}

fn judge(
    searches: &Searches,
    command: &Command,
    contract: &Contract,
    id: AccessorId,
    trace: &Trace,
) -> Option<Finding> {
    let cx = searches.cx;
    let accessor = &cx.graph[id];
    let whole = &cx.graph[accessor.buffer?].range;
    if whole.len() != accessor.offset.len() {
        return None;
    }
    let element = Size::from(accessor.element_bytes?);
    let first = &linear(accessor.offset.iter().cloned(), whole) * &element;
    // How many bytes the access lies before the range: overall, and within its own row.
    let leads = |at: &Size| {
        let in_row = (accessor.offset.last().zip(whole.last()))
            .filter(|(column, _)| whole.len() > 1 && !column.is_zero())
            .map(|(column, row)| &(column * &element) - &at.remainder(&(row * &element)));
        [&first - at].into_iter().chain(in_row)
    };
    let has_witness = |access: &Access| {
        let claim = |excess| Claim {
            excess,
            counts: Vec::new(),
            host: &command.site.guard,
            body: Some(&access.site.guard),
            is_narrow: true,
        };
        (access.subscript.iter().flat_map(leads))
            .filter_map(|lead| searches.witness(&claim(lead), access.site.span))
            .any(|witness| witness.always)
    };
    let mut outside = (trace.accesses.iter())
        .filter(|it| it.kind != AccessKind::Unknown)
        .filter(|it| lies_before(it, &first) || has_witness(it));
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
    let is_reached = access.certain || bytes.end.at_most(first) || !is_subscript_tested(access);
    starts_before && is_reached
}

/// Whether a condition on the way may keep the subscript from the low end of its bounds.
fn is_subscript_tested(access: &Access) -> bool {
    let is_in_subscript = |variable: &Variable| {
        variable.iterates()
            && access
                .subscript
                .iter()
                .any(|it| it.any_leaf(&mut |leaf| leaf == variable))
    };
    access
        .site
        .guard
        .conditions()
        .any(|condition| match condition {
            Condition::Passed(test) => {
                (test.at_least_zero.iter()).any(|it| it.any_leaf(&mut |leaf| is_in_subscript(leaf)))
            }
            Condition::Unknown => true,
            Condition::Turn(..) | Condition::Hidden(_) => false,
        })
}
