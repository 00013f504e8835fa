use rustc_hash::FxHashMap;
use syclcheck_graph::{
    AccessMode, AccessorId, BufferId, CommandId, CommandKind, Event, Graph, Wait,
};

use crate::order::{
    Act, History, Limit, Order, Point, end_blocks, is_host_accessor, root_of, uses,
};
use crate::rules::{Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "host-accessor-deadlock",
    Group::Misuse,
    Level::Error,
    "Code waits for something that a live host accessor of the same thread holds up.",
    MANUAL,
    |cx| cx.for_each_buffer(check),
);

const MANUAL: Manual = Manual {
    text: "
While a host accessor lives, commands and other host accessors on its buffer can't start, unless \
both sides only read. Ranges and sub-buffers make no difference in DPC++.
`submit` still returns, but a wait for the command never does. That includes waiting on the \
command's queue or event, constructing another host accessor, and destroying another host-backed \
buffer that the command uses.",
    bad: "
void seed_and_double(sycl::queue &q, sycl::buffer<int> &data) {
  sycl::host_accessor seed{data};
  seed[0] = 21;
  q.submit([&](sycl::handler &h) {
    sycl::accessor d{data, h};
    h.single_task([=] { d[0] *= 2; });
  }).wait();
}",
    good: "
void seed_and_double(sycl::queue &q, sycl::buffer<int> &data) {
  {
    sycl::host_accessor seed{data};
    seed[0] = 21;
  }
  q.submit([&](sycl::handler &h) {
    sycl::accessor d{data, h};
    h.single_task([=] { d[0] *= 2; });
  }).wait();
}",
};

/// A host accessor often lives to the end of `main`, and most events cost this search nothing.
const MAX_LOOK_AHEAD: Limit = Limit::new(4000, "events searched from here");
const MAX_HELD: Limit = Limit::new(16, "commands that this host accessor holds up");

/// A host accessor, with the commands that it blocks.
struct Hold<'a, 'g> {
    order: &'a Order<'g>,
    accessor: AccessorId,
    buffer: BufferId,
    start: Point,
    ends: &'a [Point],
    held: Vec<(Point, CommandId)>,
    /// The accessor blocks more commands than `held` lists.
    holds_more: bool,
}

fn check(order: &Order, id: BufferId, history: &History) -> Vec<Finding> {
    let mut ends: FxHashMap<AccessorId, Vec<Point>> = FxHashMap::default();
    for (touch, act) in history.acts() {
        if let Act::Release(accessor) = act {
            ends.entry(*accessor)
                .or_default()
                .push(history.point(touch));
        }
    }
    let mut findings: Vec<Finding> = Vec::new();
    // The run never gets past a deadlock.
    let mut stuck_at = None;
    for (touch, used) in history.uses().filter(|(_, used)| used.command.is_none()) {
        let (Some(&accessor), start) = (used.accessors.first(), history.point(touch)) else {
            continue;
        };
        let Some(ends) = ends.get(&accessor).filter(|_| !order.has_escaped(accessor)) else {
            continue;
        };
        if stuck_at.is_some_and(|stuck| stuck == start || order.outline.dominates(stuck, start)) {
            continue;
        }
        let mut hold = Hold {
            order,
            accessor,
            buffer: id,
            start,
            ends,
            held: Vec::new(),
            holds_more: false,
        };
        if let Some((point, finding)) = hold.deadlock(history) {
            stuck_at = Some(point);
            findings.push(finding);
        }
    }
    findings
}

fn conflict(first: Option<bool>, second: Option<bool>) -> bool {
    first == Some(true) || second == Some(true)
}

fn may_write(graph: &Graph, id: AccessorId) -> Option<bool> {
    graph[id].mode.map(AccessMode::may_write)
}

/// Whether a command must finish before a later use of this buffer.
fn blocks_use(graph: &Graph, command: CommandId, buffer: BufferId, writes: Option<bool>) -> bool {
    (graph[command].requirements.iter())
        .any(|&id| root_of(graph, id) == Some(buffer) && conflict(may_write(graph, id), writes))
}

impl Hold<'_, '_> {
    fn deadlock(&mut self, history: &History) -> Option<(Point, Finding)> {
        let writes = may_write(self.order.graph, self.accessor);
        let end = *self.ends.last()?;
        let (order, span) = (self.order, self.order.outline.site(self.start).span);
        let is_held = |&touch: &usize| match history.act(touch) {
            Act::Use(used) => conflict(writes, used.may_write),
            _ => false,
        };
        let during = history.within(self.start + 1..end);
        let first = order
            .cutoffs
            .limited(MAX_LOOK_AHEAD, span, during)
            .find(is_held)?;
        let mut may_be_missed = false;
        for point in order
            .cutoffs
            .limited(MAX_LOOK_AHEAD, span, history.point(first)..end)
        {
            if let Some(finding) = self.visit(point) {
                return Some((point, finding));
            }
            may_be_missed |= self.holds_more && self.may_wait(point);
        }
        if may_be_missed {
            order.cutoffs.record(MAX_HELD, span);
        }
        None
    }

    fn may_wait(&self, point: Point) -> bool {
        let graph = self.order.graph;
        match *self.order.outline.event(point) {
            Event::Wait(_) => true,
            Event::DestroyBuffer(buffer) => buffer != self.buffer && end_blocks(graph, buffer),
            Event::CreateAccessor(id) => is_host_accessor(graph, id),
            _ => false,
        }
    }

    fn is_live(&self, point: Point) -> bool {
        let outline = &self.order.outline;
        let may_have_ended = |&end: &Point| {
            outline.reaches(end, point)
                || outline.between(self.start, point).contains(&end) && end > point
        };
        outline.dominates(self.start, point) && !self.ends.iter().any(may_have_ended)
    }

    fn visit(&mut self, point: Point) -> Option<Finding> {
        let (graph, outline) = (self.order.graph, &self.order.outline);
        let writes = may_write(graph, self.accessor);
        let awaited = |test: &dyn Fn(CommandId) -> bool| {
            let mut held = self.held.iter();
            held.find(|&&(there, id)| test(id) && outline.together(there, point))
                .map(|&(_, id)| id)
        };
        let (waiter, command) = match *outline.event(point) {
            Event::Submit(id) => {
                let is_held =
                    blocks_use(graph, id, self.buffer, writes) || self.follows_held(point, id);
                if is_held && self.is_live(point) {
                    self.holds_more = self.held.len() == MAX_HELD.count;
                    self.held.extend((!self.holds_more).then_some((point, id)));
                }
                return None;
            }
            Event::Wait(Wait::Queue(queue)) => (
                "this wait",
                Some(awaited(&|id| graph[id].queue == Some(queue))?),
            ),
            Event::Wait(Wait::Groups(ref groups)) => (
                "this wait",
                Some(awaited(&|id| groups.contains(&graph[id].group))?),
            ),
            Event::DestroyBuffer(buffer) if buffer != self.buffer && end_blocks(graph, buffer) => (
                "this buffer's destructor",
                Some(awaited(&|id| blocks_use(graph, id, buffer, Some(true)))?),
            ),
            Event::CreateAccessor(second) if is_host_accessor(graph, second) => {
                let (buffer, second_writes) = (root_of(graph, second)?, may_write(graph, second));
                let command = awaited(&|id| blocks_use(graph, id, buffer, second_writes));
                if command.is_none() && !(buffer == self.buffer && conflict(writes, second_writes))
                {
                    return None;
                }
                ("this host accessor's constructor", command)
            }
            _ => return None,
        };
        self.is_live(point)
            .then(|| self.describe(point, waiter, command))
    }

    /// Whether the command must wait for a blocked command.
    fn follows_held(&self, point: Point, id: CommandId) -> bool {
        let (graph, command) = (self.order.graph, &self.order.graph[id]);
        self.held.iter().any(|&(there, held)| {
            let is_in_line = |queue| {
                graph[held].queue == Some(queue)
                    && (graph[queue].in_order == Some(true)
                        || matches!(command.kind, CommandKind::Barrier { all: true }))
            };
            let follows = command.dependencies.contains(&graph[held].group)
                || command.queue.is_some_and(is_in_line)
                || (uses(graph, id).iter())
                    .any(|(buffer, used)| blocks_use(graph, held, *buffer, used.may_write));
            follows && self.order.outline.dominates(there, point)
        })
    }

    fn describe(&self, point: Point, waiter: &str, command: Option<CommandId>) -> Finding {
        let graph = self.order.graph;
        let holder = words::named("host accessor", graph[self.accessor].name.as_deref());
        let buffer = words::buffer(graph, self.buffer);
        let message = match command {
            Some(_) => format!(
                "{waiter} never returns: it needs a command that can't start while {holder} \
                 holds {buffer}"
            ),
            None => format!("{waiter} never returns: {holder} still holds {buffer}"),
        };
        let mut finding = Finding::new(self.order.outline.site(point), message)
            .label(
                graph[self.accessor].site.span,
                "this host accessor is still alive",
            )
            .help("put the earlier host accessor in a scope that ends first");
        if let Some(id) = command {
            finding = finding.label(graph[id].site.span, "this command is held up");
        }
        finding
    }
}
