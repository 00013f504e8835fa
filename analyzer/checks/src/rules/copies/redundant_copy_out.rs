use rustc_hash::FxHashSet;
use syclcheck_graph::{BufferId, HostView, RegionKind};

use super::sized_buffer;
use super::usage::host_uses_it_early;
use crate::order::{
    Act, Destination, Heading, History, Order, Point, Saving, Searched, Storage, Visit, bytes_at,
};
use crate::rules::{Cause, Context, Cure, Finding, FixScope, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "redundant-copy-out",
    Group::Copies,
    Level::Warning,
    "A buffer is downloaded into host memory that nothing reads again.",
    MANUAL,
    check,
)
.yielding_to(&[
    "redundant-round-trip",
    "unused-accessor",
    "overbroad-access",
])
.fixing(FixScope::Buffers);

const MANUAL: Manual = Manual {
    text: "
A buffer on host memory that any accessor may have written is downloaded when the last copy of \
the `buffer` object is destroyed.
The download is wasted if the host memory is next freed or overwritten, or the program ends, as \
is usual for scratch data. Asking a container for its size does not count as a read.

If only some of a function's callers ignore the downloaded data, the message says so, a note \
names the call, and there is no fix.",
    bad: "
int total(sycl::queue &q) {
  std::vector<int> terms(1024, 3);
  int sum = 0;
  {
    sycl::buffer scratch{terms};
    sycl::buffer<int> result{&sum, sycl::range<1>{1}};
    q.submit([&](sycl::handler &h) {
      sycl::accessor t{scratch, h};
      sycl::accessor r{result, h};
      h.single_task([=] {
        for (int i = 1; i < 1024; ++i) t[i] += t[i - 1];
        r[0] += t[1023];
      });
    });
  }
  return sum;
}",
    good: "
int total(sycl::queue &q) {
  std::vector<int> terms(1024, 3);
  int sum = 0;
  {
    sycl::buffer scratch{terms};
    scratch.set_write_back(false);
    sycl::buffer<int> result{&sum, sycl::range<1>{1}};
    q.submit([&](sycl::handler &h) {
      sycl::accessor t{scratch, h};
      sycl::accessor r{result, h};
      h.single_task([=] {
        for (int i = 1; i < 1024; ++i) t[i] += t[i - 1];
        r[0] += t[1023];
      });
    });
  }
  return sum;
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut kept = FxHashSet::default();
    let mut findings = cx.for_each_buffer(|order, id, history| {
        let finding = needless_download(order, id, history);
        kept.extend(finding.is_none().then_some(cx.graph[id].site.span));
        finding
    });
    for finding in findings
        .iter_mut()
        .filter(|finding| kept.contains(&finding.site.span))
    {
        let run = if finding.site.call.is_some() {
            "call"
        } else {
            "turn"
        };
        finding.message += &format!(" after this {run}");
        finding.help = Some(format!(
            "other {run}s may need the result, so cancel the write-back for this one alone: \
             `set_write_back` takes a flag"
        ));
    }
    findings
}

fn needless_download(order: &Order, id: BufferId, history: &History) -> Option<Finding> {
    let graph = order.graph;
    let is_download =
        |&end: &usize| history.downloads_at(end) && !order.outline.fails(history.point(end));
    let end = history.ends().find(is_download)?;
    let (destination, view) = history.written_back_to(end)?;
    let is_wasted = |end: usize| {
        history.always(end, |state| {
            !state.modified || [destination, &Destination::Nowhere].contains(&state.destination())
        }) && is_never_read(order, id, view, history.point(end))
    };
    if !history.ends().all(is_wasted)
        || host_uses_it_early(order, id, history)
        || !history.sees_memory()
    {
        return None;
    }
    let memory = words::region(graph, view.region);
    let message = format!(
        "{} is downloaded at its end, but nothing reads {memory} again",
        sized_buffer(graph, id)
    );
    let finding = Finding::new(&graph[id].site, message)
        .label(history.site(end).span, "the buffer ends here")
        .help(
            "call `set_write_back(false)` on it, or build it from its range if it needs no \
             host data",
        );
    Some(
        finding
            .blaming(Cause::Buffer(id))
            .blaming(Cause::Copy(Saving::WriteBack(id)))
            .cure(Cure::DropWriteBack(id)),
    )
}

fn is_never_read(order: &Order, id: BufferId, view: &HostView, end: Point) -> bool {
    let graph = order.graph;
    let Some(memory) = order.history(Storage::Region(view.region)) else {
        return false;
    };
    let Some(returned) = memory.within(end..end + 1).next() else {
        return false;
    };
    let bytes = bytes_at(graph, id, view).filter(|bytes| !order.varies(bytes, end));
    let mut is_dropped = order.outline.fails(end);
    let outcome = memory.search(returned, Heading::Forward, |touch, act| {
        match (act, &bytes) {
            (Act::End, _) => {
                is_dropped |= !order.outline.fails(memory.point(touch));
                Visit::Stop
            }
            (Act::Access(contact), Some(bytes)) if contact.footprint.is_apart_from(bytes) => {
                Visit::Pass
            }
            (Act::Access(_), Some(bytes)) if order.overwrites(memory, touch, bytes) => {
                is_dropped = true;
                Visit::Stop
            }
            (Act::Access(contact), _) if !contact.may_read() => Visit::Pass,
            (Act::Return(_), _) => Visit::Pass,
            _ => Visit::GiveUp,
        }
    });
    let is_known = graph[view.region].kind != RegionKind::Unknown;
    let dies_with_run = order.run.is_main || !memory.external;
    let first = match order.outline.first_turn_symbol(end) {
        Some(_) => 0,
        None => end,
    };
    // If the run only aborts from here on, it says nothing about what was meant to be read.
    ((outcome == Searched::Closed && is_dropped) || (outcome == Searched::Open && dies_with_run))
        && is_known
        && order.sees_all_during(memory, first..order.outline.len())
}
