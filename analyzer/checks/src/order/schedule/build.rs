//! Makes the schedule in one pass over the unrolled run.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::{
    Access, AccessKind, AccessorId, AccessorKind, BufferId, BufferSource, Command, CommandId,
    CommandKind, Event, FinalData, Graph, GroupId, Object, QueueId, RegionId, RegionKind, Target,
    Wait,
};

use super::{Job, Lane, Moment, Schedule, Turn, end_blocks};
use crate::order::unroll::Passage;
use crate::order::{Order, Point, Storage, is_host_accessor, root_of, uses};

impl Schedule {
    pub(in crate::order) fn new(order: &Order) -> Schedule {
        let mut builder = Builder::default();
        order.outline.unroll(&mut |passage| match passage {
            Passage::Event(point) => builder.visit(order, point),
            Passage::Again(first_symbol) => builder.turn(first_symbol),
            Passage::LastTurn(point) => builder.wait_at(order, point),
        });
        builder.schedule
    }
}

#[derive(Default)]
struct Builder {
    schedule: Schedule,
    /// The entries of `turns` that have no `next_lower` yet.
    lowest_turns: Vec<usize>,
    unfinished: Vec<Moment>,
    /// The commands that unseen code can wait for.
    reachable: Vec<Moment>,
    escaped_queues: FxHashSet<QueueId>,
    groups: FxHashMap<GroupId, Vec<Moment>>,
    lanes: FxHashMap<Lane, LaneState>,
    /// The key `None` represents all buffers of unknown origin, which may alias.
    buffers: FxHashMap<Option<BufferId>, BufferState>,
    /// The last command whose queue or requirements are unknown: any later one may wait for it.
    stray: Option<Moment>,
    with_final_data: FxHashSet<BufferId>,
    /// For each region, the commands that may signal their progress to the host through it.
    signallers: FxHashMap<RegionId, Vec<Moment>>,
}

#[derive(Default)]
struct LaneState {
    unfinished: Vec<Moment>,
    /// The command that all later ones wait for.
    fence: Option<Moment>,
    since_fence: Vec<Moment>,
}

#[derive(Default)]
struct BufferState {
    writer: Option<Moment>,
    readers: Vec<Moment>,
    unfinished: Vec<Moment>,
}

fn lane(graph: &Graph, queue: QueueId) -> Lane {
    (!graph[queue].external).then_some(queue)
}

fn identity(graph: &Graph, root: BufferId) -> Option<BufferId> {
    (!matches!(graph[root].source, BufferSource::Unknown)).then_some(root)
}

/// The region of an atomic access, or of a library object such as `std::atomic` or `std::mutex`.
pub(in crate::order) fn signal(graph: &Graph, access: &Access) -> Option<RegionId> {
    let Target::Region(id) = access.target else {
        return None;
    };
    let is_object = graph[id].kind == RegionKind::Variable
        && access.subscript.is_empty()
        && access.extent.is_empty();
    (access.atomic || is_object).then_some(id)
}

impl Builder {
    fn visit(&mut self, order: &Order, point: Point) {
        match *order.outline.event(point) {
            Event::Submit(id) => self.submit(order, point, id),
            _ => self.wait_at(order, point),
        }
        self.schedule.moments.push(point);
    }

    fn turn(&mut self, first_symbol: u32) {
        let Schedule { turns, moments, .. } = &mut self.schedule;
        let new = turns.len();
        while let Some(higher) = self
            .lowest_turns
            .pop_if(|old| turns[*old].first_symbol > first_symbol)
        {
            turns[higher].next_lower = Some(new);
        }
        self.lowest_turns.push(new);
        turns.push(Turn {
            start: moments.len(),
            first_symbol,
            next_lower: None,
        });
    }

    fn wait_at(&mut self, order: &Order, point: Point) {
        let graph = order.graph;
        let awaited = match order.outline.event(point) {
            Event::Wait(Wait::Unknown) => std::mem::take(&mut self.unfinished),
            Event::UnknownCall | Event::Wait(Wait::Reachable) => {
                std::mem::take(&mut self.reachable)
            }
            Event::Escape(Object::Queue(queue)) => {
                if self.escaped_queues.insert(*queue)
                    && let Some(state) = self.lanes.get(&lane(graph, *queue))
                {
                    self.reachable.extend(&state.unfinished);
                }
                return;
            }
            Event::Escape(Object::Group(group)) => {
                self.reachable
                    .extend(self.groups.get(group).into_iter().flatten());
                return;
            }
            Event::Wait(Wait::Queue(queue)) => {
                let state = self.lanes.entry(lane(graph, *queue)).or_default();
                state.unfinished.drain(..).chain(self.stray).collect()
            }
            Event::Wait(Wait::Groups(groups)) => self.members(groups).collect(),
            Event::CreateAccessor(id) if is_host_accessor(graph, *id) => {
                match root_of(graph, *id) {
                    Some(root) => self.users(graph, root),
                    None => std::mem::take(&mut self.unfinished),
                }
            }
            Event::SetFinalData(id, FinalData::Host(_) | FinalData::Unknown) => {
                self.with_final_data.insert(graph.root(*id));
                return;
            }
            Event::DestroyBuffer(id)
                if end_blocks(graph, *id)
                    || self.with_final_data.contains(id)
                    || identity(graph, *id).is_none() =>
            {
                self.users(graph, *id)
            }
            Event::Escape(Object::Buffer(id)) => self.users(graph, *id),
            Event::Access(access) if let Some(region) = signal(graph, access) => {
                self.signallers.remove(&region).unwrap_or_default()
            }
            _ => return,
        };
        self.finish(awaited);
    }

    fn members(&self, groups: &[GroupId]) -> impl Iterator<Item = Moment> {
        groups
            .iter()
            .filter_map(|group| self.groups.get(group))
            .flatten()
            .copied()
    }

    fn users(&mut self, graph: &Graph, root: BufferId) -> Vec<Moment> {
        let state = self.buffers.entry(identity(graph, root)).or_default();
        state.unfinished.drain(..).chain(self.stray).collect()
    }

    fn finish(&mut self, mut work: Vec<Moment>) {
        let now = self.schedule.moments.len();
        while let Some(moment) = work.pop() {
            let Some(job) = self
                .schedule
                .jobs
                .get_mut(&moment)
                .filter(|job| job.done.is_none())
            else {
                continue;
            };
            job.done = Some(now);
            work.extend(job.after.iter().map(|&(before, _)| before));
            if job.after_all {
                let earlier = self.unfinished.partition_point(|&other| other < moment);
                work.extend(self.unfinished.drain(..earlier));
            }
        }
    }

    fn submit(&mut self, order: &Order, point: Point, id: CommandId) {
        let (graph, now) = (order.graph, self.schedule.moments.len());
        let command = &graph[id];
        let unknown_buffer =
            |&id: &AccessorId| graph[id].buffer.is_none() && graph[id].kind != AccessorKind::Local;
        let is_stray = command.queue.is_none()
            || command.unknown_requirements
            || command.requirements.iter().any(unknown_buffer)
            || matches!(command.kind, CommandKind::Unknown);
        let awaited = self.members(&command.dependencies).chain(self.stray);
        let is_reachable = is_stray || self.is_reachable(order, point, command);
        let mut job = Job {
            is_reachable,
            after: awaited.map(|moment| (moment, None)).collect(),
            after_all: is_stray || command.unknown_dependencies,
            sequence: None,
            done: None,
            is_piped: command.synchronizes && matches!(command.kind, CommandKind::Kernel(_)),
        };
        if let Some(queue) = command.queue {
            self.enqueue(graph, queue, &command.kind, &mut job);
        }
        let may_be_awaited_unseen = self.require(order, point, id, &mut job);
        self.schedule.jobs.insert(now, job);
        self.schedule.first_moments.entry(point).or_insert(now);
        self.groups.entry(command.group).or_default().push(now);
        self.unfinished.push(now);
        let writes = command
            .accesses
            .iter()
            .filter(|access| access.kind != AccessKind::Read);
        for region in writes.filter_map(|access| signal(graph, access)) {
            self.signallers.entry(region).or_default().push(now);
        }
        if is_stray {
            self.stray = Some(now);
        }
        if is_reachable {
            self.reachable.push(now);
        }
        if may_be_awaited_unseen || command.synchronizes {
            self.finish(vec![now]);
        }
        // Data from a pipe shows only that the commands before the piped one have ended.
        if let Some(job) = self.schedule.jobs.get_mut(&now)
            && job.is_piped
            && !may_be_awaited_unseen
        {
            job.done = None;
        }
    }

    /// Whether unseen code can learn that the command has ended without being given its event: from
    /// its queue, from a buffer or flag that it shares, or from the task itself.
    fn is_reachable(&self, order: &Order, point: Point, command: &Command) -> bool {
        let graph = order.graph;
        let has_queue = |id: QueueId| {
            graph[id].external || graph[id].is_global || self.escaped_queues.contains(&id)
        };
        let is_shared = |storage: Storage| {
            (order.history(storage))
                .is_some_and(|it| it.external || order.has_escaped_by(it, point))
        };
        let buffers = (command.requirements.iter())
            .filter_map(|&id| root_of(graph, id))
            .map(Storage::Buffer);
        let flags = (command.accesses.iter())
            .filter_map(|access| signal(graph, access))
            .map(Storage::Region);
        command.queue.is_none_or(has_queue)
            || matches!(command.kind, CommandKind::HostTask(_)) && command.unknown_accesses
            || buffers.chain(flags).any(is_shared)
    }

    fn enqueue(&mut self, graph: &Graph, queue: QueueId, kind: &CommandKind, job: &mut Job) {
        let now = self.schedule.moments.len();
        let state = self.lanes.entry(lane(graph, queue)).or_default();
        let in_order = graph[queue].in_order != Some(false);
        job.sequence = in_order.then_some(lane(graph, queue));
        job.after.extend(state.fence.map(|fence| (fence, None)));
        if in_order || matches!(kind, CommandKind::Barrier { all: true }) {
            job.after
                .extend(state.since_fence.drain(..).map(|moment| (moment, None)));
        }
        match in_order || matches!(kind, CommandKind::Barrier { .. }) {
            true => state.fence = Some(now),
            false => state.since_fence.push(now),
        }
        state.unfinished.push(now);
    }

    /// Adds the command's dependencies through buffers. Returns whether it uses an escaped buffer,
    /// whose destructor is a wait that the graph doesn't show.
    fn require(&mut self, order: &Order, point: Point, id: CommandId, job: &mut Job) -> bool {
        let (graph, now) = (order.graph, self.schedule.moments.len());
        let mut escaped = false;
        for (root, used) in uses(graph, id) {
            let state = self.buffers.entry(identity(graph, root)).or_default();
            job.after
                .extend(state.writer.map(|writer| (writer, Some(root))));
            if used.may_write == Some(false) {
                state.readers.push(now);
            } else {
                job.after
                    .extend(state.readers.drain(..).map(|reader| (reader, Some(root))));
                state.writer = Some(now);
            }
            state.unfinished.push(now);
            let history = order.history(Storage::Buffer(root));
            escaped |= history.is_some_and(|history| order.has_escaped_by(history, point));
        }
        escaped
    }
}
