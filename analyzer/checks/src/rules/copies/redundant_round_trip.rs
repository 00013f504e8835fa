use std::ops::Range;

use syclcheck_graph::{BufferId, CommandId, Interval};

use super::sized_buffer;
use super::usage::host_uses_it_early;
use crate::order::{
    Act, Destination, History, Order, Point, Saving, Storage, Transfer, bytes_at, owned_memory,
    whole_buffer,
};
use crate::rules::{Cause, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "redundant-round-trip",
    Group::Copies,
    Level::Warning,
    "Data goes to the host and back with no host use between.",
    MANUAL,
    |cx| {
        let mut findings = cx.for_each_buffer(check);
        findings.extend(cx.orders.iter().flat_map(super::staging::check));
        findings
    },
);

const MANUAL: Manual = Manual {
    text: "
A buffer is downloaded when it is destroyed, and a new buffer on that host memory is uploaded \
again.
Where the host doesn't touch the memory in between, one longer-lived buffer saves both copies. \
This is common in time loops, and in helpers that each wrap a pointer in a buffer of their own.

With USM, the rule reports data that is downloaded and then uploaded to the device memory that it \
came from, if nothing has written that device memory in between and the host has neither read nor \
changed the data.",
    bad: "
void advance(sycl::queue &q, std::vector<float> &cells, int steps) {
  for (int step = 0; step < steps; ++step) {
    sycl::buffer data{cells};
    q.submit([&](sycl::handler &h) {
      sycl::accessor c{data, h};
      h.parallel_for(data.get_range(), [=](sycl::id<1> i) { c[i] *= 0.5f; });
    });
  }
}",
    good: "
void advance(sycl::queue &q, std::vector<float> &cells, int steps) {
  sycl::buffer data{cells};
  for (int step = 0; step < steps; ++step) {
    q.submit([&](sycl::handler &h) {
      sycl::accessor c{data, h};
      h.parallel_for(data.get_range(), [=](sycl::id<1> i) { c[i] *= 0.5f; });
    });
  }
}",
};

/// The memory that a buffer is built on.
struct Loan<'a, 'g> {
    order: &'a Order<'g>,
    memory: &'a History<'g>,
    bytes: Interval,
    start: Point,
}

fn check<'g>(order: &Order<'g>, id: BufferId, history: &History<'g>) -> Option<Finding> {
    let graph = order.graph;
    let view = owned_memory(graph, id)?;
    let loan = Loan {
        order,
        memory: order.memory_of(id)?,
        bytes: bytes_in_units(order, id)?,
        start: history.touches.first()?.point,
    };
    let uploads = first_uploads(history)?;
    let (earlier, end) = loan.in_sequence().or_else(|| loan.in_last_turn())?;
    let message = format!(
        "{} is uploaded from {} just after the same data was downloaded, with no host use between",
        sized_buffer(graph, id),
        words::region(graph, view.region)
    );
    let mut finding = Finding::new(&graph[id].site, message)
        .label(
            graph[earlier].site.span,
            "this buffer had the data on the device",
        )
        .label(order.outline.site(end).span, "downloaded here");
    finding = match graph[earlier].site.span == graph[id].site.span {
        // The first upload and the last download come from this same construction, so the other
        // rules yield on them too.
        true => (finding.help("build the buffer once, outside the loop or the repeated call"))
            .blaming(Cause::Buffer(earlier))
            .blaming(Cause::Buffer(id)),
        false => finding.help("keep one buffer alive across both uses, and pass that on"),
    };

    if earlier == id {
        return Some(finding.blaming(Cause::Copy(Saving::RoundTrips(id))));
    }
    let uploads = uploads
        .into_iter()
        .map(|command| Saving::ForCommand(id, command));
    let savings = uploads.chain([Saving::WriteBack(earlier)]);
    Some(savings.map(Cause::Copy).fold(finding, Finding::blaming))
}

/// The buffer's bytes in its host memory. If the element type is unknown, only a buffer at offset
/// zero can be located.
fn bytes_in_units(order: &Order, id: BufferId) -> Option<Interval> {
    let view = owned_memory(order.graph, id)?;
    let at_start = || {
        whole_buffer(order.graph, id)
            .filter(|_| view.offset.as_ref().is_some_and(|at| at.is_zero()))
    };
    bytes_at(order.graph, id, view).or_else(at_start)
}

/// The commands that upload the buffer, if its first use is an upload on every path.
fn first_uploads(history: &History) -> Option<Vec<CommandId>> {
    let first = history.first_uses(|state| state.used)?;
    let uploads = first.into_iter().map(|(touch, used)| {
        let uploads = history.always(touch, |state| {
            state.used || state.transfer_for(used) == Transfer::Upload
        });
        used.command.filter(|_| uploads)
    });
    uploads
        .collect::<Option<Vec<_>>>()
        .filter(|all| !all.is_empty())
}

impl Loan<'_, '_> {
    /// The buffer that is downloaded just before this upload, and the point of its destruction.
    fn in_sequence(&self) -> Option<(BufferId, Point)> {
        let outline = &self.order.outline;
        let mut earlier = self.look_back(0..self.start);
        earlier.find_map(|touch| {
            let (id, end) = self.download(touch)?;
            let is_direct = outline.together(end, self.start)
                && self.is_unused(outline.between(end, self.start), end);
            is_direct.then_some((id, end))
        })
    }

    /// Like `in_sequence`, for a download in the previous loop iteration.
    fn in_last_turn(&self) -> Option<(BufferId, Point)> {
        let (_, body) = self.order.outline.next_turn(self.start, self.start)?;
        let mut later = self.look_back(self.start..body.end);
        later.find_map(|touch| {
            let (id, end) = self.download(touch)?;
            let (repeat, body) = self.order.outline.next_turn(end, self.start)?;
            let is_direct = !self.bytes.varies_since(repeat.first_symbol)
                && self.is_unused(end + 1..body.end, end)
                && self.is_unused(body.start..self.start, end);
            is_direct.then_some((id, end))
        })
    }

    /// The buffer that this touch downloads into exactly the uploaded bytes.
    fn download(&self, touch: usize) -> Option<(BufferId, Point)> {
        let (&Act::Return(id), point) = (self.memory.act(touch), self.memory.point(touch)) else {
            return None;
        };
        let history = self.order.history(Storage::Buffer(id))?;
        let end = history.within(point..point + 1).next()?;
        let own = Destination::Host(owned_memory(self.order.graph, id).cloned());
        let is_same = self.order.memory_of(id)?.storage == self.memory.storage
            && bytes_in_units(self.order, id)? == self.bytes
            && history.downloads_at(end)
            && !host_uses_it_early(self.order, id, history)
            && history.always(end, |state| *state.destination() == own);
        is_same.then_some((id, point))
    }

    /// The touches at these points, from the last one back to the nearest use of the memory.
    fn look_back(&self, points: Range<Point>) -> impl Iterator<Item = usize> {
        let touches = self.memory.within(points).rev();
        let site = self.order.outline.site(self.start);
        self.memory
            .scan(site, touches, |touch, _| self.is_no_use(touch))
    }

    fn is_unused(&self, points: Range<Point>, end: Point) -> bool {
        let is_harmless = |touch, _: &Act| self.memory.point(touch) == end || self.is_no_use(touch);
        self.order.is_quiet(self.memory, points, is_harmless)
    }

    fn is_no_use(&self, touch: usize) -> bool {
        let (order, point) = (self.order, self.memory.point(touch));
        match *self.memory.act(touch) {
            _ if point == self.start => true,
            // This is another exit from the earlier buffer's scope.
            Act::Return(_) if point < self.start && !order.outline.reaches(point, self.start) => {
                true
            }
            Act::Lend(other) | Act::Return(other) => {
                !order.varies(&self.bytes, self.start)
                    && bytes_in_units(order, other)
                        .is_some_and(|other| other.is_apart_from(&self.bytes))
            }
            _ => false,
        }
    }
}
