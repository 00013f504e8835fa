use syclcheck_graph::{
    BufferId, BufferSource, CommandKind, Graph, HostForm, Interval, PropertyKind, Site,
};

use super::dangling_host_data::is_retired;
use crate::order::{Act, Contact, History, Life, Order, bytes_at, owned_memory};
use crate::rules::{Cause, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "stale-host-data",
    Group::Misuse,
    Level::Warning,
    "The host uses memory that a live buffer owns.",
    MANUAL,
    |cx| cx.for_each_buffer(|order, id, history| check(order, id, history).unwrap_or_default()),
)
.yielding_to(&["lost-result", "dangling-host-data"]);

const MANUAL: Manual = Manual {
    text: "
Host memory belongs to its buffer until the last copy of the `buffer` object is destroyed. \
Waiting for the queue downloads nothing, so a host read sees the old values. A host write may \
never reach the device, and the write-back may undo it. A second buffer on that memory is \
undefined behaviour.
All this works on a CPU device that shares the host's memory, and fails elsewhere.

A buffer built from iterators owns nothing. Nor is anything reported after a host accessor, host \
task or `update_host` has refreshed the memory, for a buffer with `use_mutex`, or for a write \
once the write-back is cancelled and all uses of the buffer have finished.",
    bad: "
int first_square(sycl::queue &q) {
  std::vector<int> values(1024, 3);
  sycl::buffer data{values};
  q.submit([&](sycl::handler &h) {
    sycl::accessor v{data, h};
    h.parallel_for(data.get_range(), [=](sycl::id<1> i) { v[i] *= v[i]; });
  }).wait();
  return values[0];
}",
    good: "
int first_square(sycl::queue &q) {
  std::vector<int> values(1024, 3);
  sycl::buffer data{values};
  q.submit([&](sycl::handler &h) {
    sycl::accessor v{data, h};
    h.parallel_for(data.get_range(), [=](sycl::id<1> i) { v[i] *= v[i]; });
  });
  return sycl::host_accessor{data, sycl::read_only}[0];
}",
};

/// How the host memory relates to the buffer's contents.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Freshness {
    Unchanged,
    /// The buffer was last written by this touch.
    Written(usize),
    Refreshed,
    /// The host memory was refreshed, and the device has only read the buffer since.
    Current,
}

struct Loan<'a, 'g> {
    order: &'a Order<'g>,
    id: BufferId,
    history: &'a History<'g>,
    memory: &'a History<'g>,
    /// The buffer's bytes in the host memory.
    bytes: Interval,
}

fn check<'g>(order: &Order<'g>, id: BufferId, history: &History<'g>) -> Option<Vec<Finding>> {
    if !history.sees_memory() || !history.acts().any(|(_, act)| matches!(act, Act::Memory(_))) {
        return None;
    }
    let memory = order.memory_of(id)?;
    let bytes = bytes_at(order.graph, id, owned_memory(order.graph, id)?)?;
    let loan = Loan {
        order,
        id,
        history,
        memory,
        bytes,
    };
    let states = history.states(Freshness::Unchanged, |state, touch, act| {
        *state = loan.freshness_after(*state, touch, act);
    });

    let (mut findings, mut last_reported) = (Vec::new(), None);
    for (touch, act) in history.acts() {
        let Act::Memory(there) = *act else {
            continue;
        };
        if !history.always(touch, |state| state.life == Life::Alive) {
            continue;
        }
        let Some(before) = history.before(&states, touch) else {
            continue;
        };
        let found = match memory.act(there) {
            Act::Lend(second) => loan.second_buffer(*second),
            Act::Access(_) if before.contains(&Freshness::Refreshed) => None,
            // The host has reclaimed the memory from the buffer, so its later reads see its own
            // writes.
            Act::Access(contact)
                if contact.writes()
                    && last_reported.is_none()
                    && loan.is_reached_by(contact)
                    && is_retired(order, history, touch) =>
            {
                break;
            }
            Act::Access(contact) if loan.is_reached_by(contact) => {
                // One finding for the reads, and one for the writes, that follow the same use of
                // the buffer.
                let key = (contact.writes(), before);
                let found = loan
                    .host_access(touch, contact, before)
                    .filter(|_| last_reported != Some(key));
                last_reported = found.as_ref().map(|_| key).or(last_reported);
                found
            }
            _ => None,
        };
        let is_access = matches!(memory.act(there), Act::Access(_));
        findings.extend(found.filter(|_| !(is_access && has_mutex(order.graph, id))));
    }
    Some(findings)
}

/// With `use_mutex`, the host may use the memory while it holds the lock.
fn has_mutex(graph: &Graph, id: BufferId) -> bool {
    let mutex = PropertyKind::Other("property::buffer::use_mutex");
    let built = graph[id].site.span;
    graph.properties.uses.iter().any(|(list, _, site)| {
        site.span.file == built.file
            && site.span.start < built.end
            && built.start < site.span.end
            && list
                .properties
                .iter()
                .any(|property| property.kind == mutex)
    })
}

impl Loan<'_, '_> {
    fn freshness_after(&self, state: Freshness, touch: usize, act: &Act) -> Freshness {
        match act {
            Act::Begin => Freshness::Unchanged,
            Act::Use(used) if !used.on_device() => Freshness::Refreshed,
            Act::Use(_) if state == Freshness::Refreshed => Freshness::Current,
            Act::Access(contact) if contact.writes() && state != Freshness::Refreshed => {
                Freshness::Written(touch)
            }
            // An explicit copy into the memory.
            Act::Memory(there) => match self.memory.act(*there) {
                Act::Access(contact) if contact.command.is_some() && contact.may_write() => {
                    Freshness::Refreshed
                }
                _ => state,
            },
            _ => state,
        }
    }

    fn is_reached_by(&self, contact: &Contact) -> bool {
        let by_host = (contact.command)
            .is_none_or(|id| matches!(self.order.graph[id].kind, CommandKind::HostTask(_)));
        by_host
            && contact
                .footprint
                .meets(&self.bytes, self.memory.whole.as_ref())
    }

    fn owned(&self) -> String {
        let graph = self.order.graph;
        let memory = owned_memory(graph, self.id).map(|view| words::region(graph, view.region));
        format!(
            "{} while {} owns it",
            memory.unwrap_or_default(),
            words::buffer(graph, self.id)
        )
    }

    fn finding(&self, site: &Site, message: String) -> Finding {
        let built = self.order.graph[self.id].site.span;
        Finding::new(site, message)
            .label(built, "the buffer takes the memory here")
            .blaming(Cause::Buffer(self.id))
    }

    fn second_buffer(&self, second: BufferId) -> Option<Finding> {
        let graph = self.order.graph;
        let bytes = bytes_at(graph, second, owned_memory(graph, second)?)?;
        let message = format!(
            "a second buffer is built on {}, so neither sees what is written to the other",
            self.owned()
        );
        (second != self.id && bytes.overlaps(&self.bytes)).then(|| {
            self.finding(&graph[second].site, message)
                .help("use a copy of the first buffer's handle, or a sub-buffer of it")
        })
    }

    fn host_access(
        &self,
        touch: usize,
        contact: &Contact,
        before: &[Freshness],
    ) -> Option<Finding> {
        let site = &contact.access.site;
        if contact.writes() {
            let message = format!(
                "the host writes {}, so kernels may never see the new values",
                self.owned()
            );
            return Some(
                self.finding(site, message)
                    .help("write through a `host_accessor`, or before the buffer is built"),
            );
        }
        let is_const = matches!(
            self.order.graph[self.id].source,
            BufferSource::Host {
                form: HostForm::Const,
                ..
            }
        );
        if !contact.reads() || is_const {
            return None;
        }
        let write = before.iter().find_map(|state| match *state {
            Freshness::Written(write) if self.makes_stale(write, touch, contact) => Some(write),
            _ => None,
        })?;
        let message = format!(
            "the host reads {}, and may not see what a command has written",
            self.owned()
        );
        let finding = self
            .finding(site, message)
            .label(self.history.site(write).span, "written on the device here");
        Some(finding.help(
            "read through a `host_accessor`, or end the buffer's scope first; waiting for the \
             queue downloads nothing",
        ))
    }

    fn makes_stale(&self, write: usize, touch: usize, read: &Contact) -> bool {
        let (start, end) = (self.history.point(write), self.history.point(touch));
        let outline = &self.order.outline;
        let may_be_read = |write: &Contact| {
            let written = write
                .footprint
                .bounds
                .as_ref()
                .map(|bounds| bounds.shifted(&self.bytes.start));
            write.writes() && !written.is_some_and(|written| read.footprint.is_apart_from(&written))
        };
        (self.order.leads_to(start, end, read.access)
            || (start > end && outline.next_turn(start, end).is_some()))
            && self.history.contacts_beside(write).any(may_be_read)
    }
}
