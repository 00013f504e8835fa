use rustc_hash::FxHashSet;
use syclcheck_graph::{
    AccessKind, AccessorId, AccessorKind, BufferId, CommandId, CommandKind, CopySide, Graph,
    RegionKind, Target,
};

use crate::order::{Act, Contact, Footprint, History, Order, Saving, Storage, Unwritten, bytes_at};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "uninitialized-read",
    Group::Misuse,
    Level::Warning,
    "Data is read that `no_init` discarded, or that nothing ever wrote.",
    MANUAL,
    check,
)
.yielding_to(&["out-of-bounds", "double-offset", "redundant-memcpy"]);

const MANUAL: Manual = Manual {
    text: "
`no_init` and the `discard` modes leave the accessor's elements indeterminate. A buffer built \
from a range, a USM allocation, local memory and `new T[n]` are also indeterminate until \
something writes them.
Such a program often works on a CPU device, which shares the host's memory, and fails elsewhere.

`+=` and atomic updates count as reads. The rule also reports a host read of elements that a \
write-back filled with indeterminate values, and a copy to the device from a local array that \
nothing wrote.",
    bad: "
void count(sycl::queue &q, sycl::buffer<int> &totals) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor t{totals, h, sycl::read_write, sycl::no_init};
    h.parallel_for(totals.get_range(), [=](sycl::id<1> i) { t[i] += 1; });
  });
}",
    good: "
void count(sycl::queue &q, sycl::buffer<int> &totals) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor t{totals, h, sycl::read_write};
    h.parallel_for(totals.get_range(), [=](sycl::id<1> i) { t[i] += 1; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = local_memory(cx);
    for order in &cx.orders {
        findings.extend(
            order
                .histories
                .iter()
                .flat_map(|history| check_storage(order, history)),
        );
    }
    findings
}

fn check_storage<'g>(order: &Order<'g>, history: &History<'g>) -> Vec<Finding> {
    let discards = history.uses().any(|(_, used)| used.discards == Some(true));
    if !discards && !order.starts_empty(history) {
        return Vec::new();
    }
    let graph = order.graph;
    let reads = history
        .contacts()
        .filter(|(_, read)| is_of_interest(graph, history, read));
    let direct = reads.filter_map(|(touch, read)| {
        let unwritten = order.unwritten(history, touch, &read.footprint, read.accessor())?;
        Some((unwritten, read))
    });
    let indirect = history.buffer().and_then(|id| {
        history
            .ends()
            .find_map(|end| after_write_back(order, id, history, end))
    });
    let (mut findings, mut reported) = (Vec::new(), FxHashSet::default());
    for (unwritten, read) in direct.chain(indirect) {
        let is_harmless = unwritten.partly && is_copy(graph, read);
        if !is_harmless && reported.insert(unwritten.origin) {
            findings.push(describe(graph, history, &unwritten, read));
        }
    }
    findings
}

fn is_copy(graph: &Graph, read: &Contact) -> bool {
    read.command
        .is_some_and(|id| matches!(graph[id].kind, CommandKind::Copy { .. }))
}

fn is_upload(graph: &Graph, id: CommandId) -> bool {
    match &graph[id].kind {
        CommandKind::Copy {
            to: CopySide::Memory(view),
            ..
        } => matches!(
            graph[view.region].kind,
            RegionKind::Usm(_) | RegionKind::Unknown
        ),
        CommandKind::Copy { to, .. } => *to != CopySide::Unknown,
        _ => false,
    }
}

/// Host reads of ordinary host memory are left to other tools. Heap memory that is sent to a device
/// unwritten is usually an output array, which does no harm.
fn is_of_interest(graph: &Graph, history: &History, read: &Contact) -> bool {
    let goes_nowhere = |id: CommandId| {
        matches!(
            graph[id].kind,
            CommandKind::Copy {
                to: CopySide::Unknown,
                ..
            }
        )
    };
    read.reads()
        && !read.footprint.is_empty()
        && !read.command.is_some_and(goes_nowhere)
        && match history.storage {
            Storage::Region(id) if graph[id].kind == RegionKind::Variable => {
                read.command.is_some_and(|id| is_upload(graph, id))
            }
            // A kernel may wait on a pipe for one that is submitted after it.
            Storage::Region(id) => {
                matches!(graph[id].kind, RegionKind::Usm(_))
                    && !read.command.is_some_and(|id| graph[id].synchronizes)
            }
            Storage::Buffer(_) => true,
        }
}

/// The host's first read of memory that this write-back filled with uninitialized data.
fn after_write_back<'a, 'g>(
    order: &'a Order<'g>,
    id: BufferId,
    history: &History<'g>,
    end: usize,
) -> Option<(Unwritten, &'a Contact<'g>)> {
    let (destination, view) = history.written_back_to(end)?;
    let memory = order.history(Storage::Region(view.region))?;
    let (point, bytes) = (history.point(end), bytes_at(order.graph, id, view)?);
    if !history.always(end, |state| {
        state.modified && state.destination() == destination
    }) {
        return None;
    }
    let keeps_it = |touch, act: &Act| memory.point(touch) == point || order.preserves(act, None);
    let later = memory.within(point + 1..order.outline.len());
    memory
        .scan(history.site(end), later, keeps_it)
        .find_map(|touch| {
            let (Act::Access(read), there) = (memory.act(touch), memory.point(touch)) else {
                return None;
            };
            let is_intact = || {
                let harmless = |other, act: &Act| other == touch || keeps_it(other, act);
                order.is_quiet(memory, order.outline.between(point, there), harmless)
            };
            let bounds = match &read.footprint.bounds {
                Some(bounds) if bytes.contains(bounds) => Some(bounds.shifted(&-&bytes.start)),
                _ if read.footprint.meets(&bytes, memory.whole.as_ref()) => None,
                _ => return None,
            };
            if !read.reads() || !order.leads_to(point, there, read.access) || !is_intact() {
                return None;
            }
            let footprint = Footprint {
                tight: read.footprint.tight && bounds.is_some(),
                bounds,
                dense: false,
            };
            Some((order.unwritten(history, end, &footprint, None)?, read))
        })
}

fn describe(graph: &Graph, history: &History, unwritten: &Unwritten, read: &Contact) -> Finding {
    let (name, made) = match history.storage {
        Storage::Buffer(id) => (words::buffer(graph, id), &graph[id].site),
        Storage::Region(id) => (words::region(graph, id), &graph[id].site),
    };
    let what = if unwritten.partly {
        format!("a part of {name}")
    } else {
        name
    };
    let reading = match read.access.kind {
        AccessKind::Update => "this update reads the old value",
        _ => "read here",
    };
    if let Act::Use(used) = history.act(unwritten.origin)
        && let Some(&accessor) = used.accessors.first()
    {
        let discards = words::accessor(graph, accessor);
        let message = format!(
            "{what} is read after {discards} discarded it, so the values are indeterminate"
        );
        return Finding::new(&graph[accessor].site, message)
            .label(read.access.site.span, reading)
            .help("drop `no_init` or the `discard` mode, or write these elements first")
            .blaming(Cause::Place(read.access.site.span));
    }
    let message =
        format!("{what} is read, but nothing has written it, so the values are indeterminate");
    let site = read
        .accessor()
        .map_or(&read.access.site, |id| &graph[id].site);
    let copy = read.command.map(|id| Cause::Copy(Saving::Copy(id)));
    (copy
        .into_iter()
        .fold(Finding::new(site, message), Finding::blaming))
    .label(read.access.site.span, reading)
    .label(made.span, "it starts without contents")
    .help("write these elements first, for instance with `fill`")
    .blaming(Cause::Place(read.access.site.span))
}

/// Local memory lives for one work-group, so a kernel that never writes it reads garbage.
fn local_memory(cx: &Context) -> Vec<Finding> {
    let graph = cx.graph;
    let mut findings = Vec::new();
    for (_, command, kernel) in cx
        .kernels()
        .filter(|(_, command, _)| !command.unknown_accesses)
    {
        let is_local = |&&id: &&AccessorId| {
            graph[id].kind == AccessorKind::Local
                && !cx.orders.iter().any(|order| order.has_escaped(id))
        };
        for &id in kernel.accessors.iter().filter(is_local) {
            let mut accesses = command
                .accesses
                .iter()
                .filter(|access| access.target == Target::Accessor(id));
            let only_reads = accesses
                .clone()
                .all(|access| matches!(access.kind, AccessKind::Read | AccessKind::Update));
            if let Some(read) = accesses.next().filter(|_| only_reads) {
                let name = words::named("local accessor", graph[id].name.as_deref());
                let message = format!(
                    "{name} is read, but nothing has written it, so the values are indeterminate"
                );
                let finding =
                    Finding::new(&graph[id].site, message).label(read.site.span, "read here");
                findings
                    .push(finding.help("have the work-group write it first, and pass a barrier"));
            }
        }
    }
    findings
}
