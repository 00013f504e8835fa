//! What one event copies, given where the buffers are.

use std::collections::BTreeMap;
use std::rc::Rc;

use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessMode, AccessorId, BufferId, CommandKind, Event, QueueId, Site};

use super::catalogue::{Catalogue, Doubt, SeenCopy};
use super::tally::Tally;
use super::walk::Placement;
use super::{Cause, Direction};
use crate::order::{
    Act, CopyState, Destination, Life, Side, Storage, Transfer, Use, acts, is_host_accessor,
    owned_memory, uses,
};

/// The root buffers that are alive on a path.
pub(super) type Buffers = Rc<BTreeMap<BufferId, Whereabouts>>;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Whereabouts {
    /// The state assuming that no unseen code touched the buffer. After an escape it is only a
    /// likely state.
    state: CopyState,
    has_escaped: bool,
    /// Where the buffer was last needed, which is all that is known of a caller's buffer.
    side: Option<Side>,
    /// The buffer's current `buffer_location`.
    pub location: Option<i64>,
    /// The queue that brought the buffer to the device, or last used it there.
    queue: Option<QueueId>,
}

impl Placement for Buffers {
    const HEEDS_ACCESSES: bool = false;

    fn follow<'g>(
        &mut self,
        catalogue: &mut Catalogue<'g>,
        event: &'g Event,
        site: &'g Site,
    ) -> Tally {
        catalogue.effects(event, site, self)
    }

    fn blur(&mut self, other: &Self) {
        let buffers = Rc::make_mut(self);
        for (&root, theirs) in other.iter() {
            let ours = buffers.entry(root).or_insert_with(|| theirs.clone());
            ours.has_escaped |= ours != theirs;
        }
    }

    fn size(&self) -> usize {
        self.len()
    }
}

impl<'g> Catalogue<'g> {
    fn effects(&mut self, event: &'g Event, site: &'g Site, all: &mut Buffers) -> Tally {
        let (graph, mut tally) = (self.graph, Tally::default());
        match *event {
            Event::UnseenWork => tally = self.doubt(Doubt::UnseenWork(site.span)),
            Event::CreateAccessor(id)
                if is_host_accessor(graph, id) && graph[id].buffer.is_none() =>
            {
                tally = self.doubt(Doubt::UnknownBuffer(site.span));
            }
            Event::Submit(id) => {
                for (root, mut used) in uses(graph, id) {
                    // The runtime copies nothing for an accessor with an empty range.
                    used.accessors
                        .retain(|id| !graph[*id].range.iter().any(Size::is_zero));
                    if !used.accessors.is_empty() {
                        let used = Use::new(graph, Some(id), used.accessors);
                        self.act(root, &Act::Use(used), site, all, &mut tally);
                    }
                }
                self.command(id, all, &mut tally);
            }
            _ => acts(graph, event, |storage, act| {
                if let Storage::Buffer(root) = storage {
                    self.act(root, &act, site, all, &mut tally);
                }
            }),
        }
        tally
    }

    fn act(
        &mut self,
        root: BufferId,
        act: &Act,
        site: &'g Site,
        all: &mut Buffers,
        tally: &mut Tally,
    ) {
        if matches!(act, Act::Release(_)) {
            return;
        }
        let known = all.get(&root).filter(|_| !matches!(act, Act::Begin));
        let mut now = known.cloned().unwrap_or_else(|| Whereabouts {
            state: CopyState::new(self.graph, root),
            has_escaped: false,
            side: None,
            location: None,
            queue: None,
        });
        if known.is_none() && (now.state.life == Life::Lost || !matches!(act, Act::Begin)) {
            now.has_escaped = true;
            tally.add(&self.doubt(Doubt::Outside(root)));
        }
        match act {
            Act::Use(used) => self.serve(root, used, &mut now, tally),
            Act::End => self.write_back(root, site, &now, tally),
            Act::Escape if !now.has_escaped => {
                now.has_escaped = true;
                tally.add(&self.doubt(Doubt::Escapes(root, site.span)));
            }
            _ => {}
        }
        if !matches!(act, Act::Escape) {
            now.state.apply(act);
        }
        if matches!(act, Act::End) {
            Rc::make_mut(all).remove(&root);
        } else if all.get(&root) != Some(&now) {
            Rc::make_mut(all).insert(root, now);
        }
    }

    fn serve(&mut self, root: BufferId, used: &Use, now: &mut Whereabouts, tally: &mut Tally) {
        let graph = self.graph;
        // Accessors with `no_init` need no data.
        let asks =
            |id: &AccessorId| used.discards == Some(true) || graph[*id].no_init != Some(true);
        let accessors: Vec<_> = used.accessors.iter().copied().filter(asks).collect();
        let site = &graph[*accessors.first().unwrap_or(&used.accessors[0])].site;
        let is_unknown = now.state.transfer_for(used) == Transfer::Unknown;
        if !now.has_escaped && (is_unknown || used.side.is_none() || used.may_write.is_none()) {
            tally.add(&self.doubt(Doubt::UnknownUse(root, site.span)));
        }
        let side = used.side.unwrap_or(Side::Device);
        let on_device = side == Side::Device;
        let asked = used.location(graph).map(|(_, location)| location);
        let location = asked.or(now.location).filter(|_| on_device);
        let queue = used
            .command
            .and_then(|id| graph[id].queue)
            .filter(|_| on_device);
        if self.changes_queue(now.queue, queue) {
            tally.add(&self.doubt(Doubt::OtherQueue(root, site.span)));
        }
        if let Some((direction, cause)) = self.need(used, now, side, location) {
            let ends = self.ends(root, direction, now.location, location);
            tally.add(&self.copy(SeenCopy {
                root: Some(root),
                command: used.command,
                accessors,
                is_doubtful: is_unknown || now.has_escaped,
                is_first_use: !now.state.used,
                ..SeenCopy::new(direction, cause, site, graph[root].bytes(), ends)
            }));
        }
        self.note_use(root, used, location);
        (now.side, now.location, now.queue) = (Some(side), location, queue);
    }

    /// Data that goes from one context to another passes through the host.
    fn changes_queue(&self, from: Option<QueueId>, to: Option<QueueId>) -> bool {
        let is_default = |id: QueueId| self.graph[id].is_default;
        from.zip(to)
            .is_some_and(|(from, to)| from != to && !(is_default(from) && is_default(to)))
    }

    /// The copy that brings the buffer to where it is used.
    fn need(
        &self,
        used: &Use,
        now: &Whereabouts,
        side: Side,
        location: Option<i64>,
    ) -> Option<(Direction, Cause)> {
        let (state, keeps) = (&now.state, used.discards != Some(true));
        let crosses = match state.transfer_for(used) {
            Transfer::Upload | Transfer::Download => true,
            Transfer::Unknown => keeps && now.side != Some(side),
            // A legacy runtime uploads even what the first access discards.
            Transfer::Nothing => {
                self.is_legacy && !state.used && state.data == Some(Side::Host) && used.on_device()
            }
        };
        let migrates = keeps && now.location.is_some() && now.location != location;
        let host_cause = match used.command.map(|id| &self.graph[id].kind) {
            None => Cause::HostAccessor,
            Some(CommandKind::UpdateHost) => Cause::UpdateHost,
            Some(_) => Cause::HostTask,
        };
        match side {
            Side::Host => crosses.then_some((Direction::Download, host_cause)),
            Side::Device if crosses => Some((Direction::Upload, Cause::Accessor)),
            Side::Device => migrates.then_some((Direction::Move, Cause::Location)),
        }
    }

    fn ends(
        &mut self,
        root: BufferId,
        direction: Direction,
        from: Option<i64>,
        to: Option<i64>,
    ) -> (usize, usize) {
        let memory = owned_memory(self.graph, root).map(|view| view.region);
        let picture = &mut self.picture;
        match direction {
            Direction::Upload => (picture.host(root, memory, false), picture.buffer(root, to)),
            Direction::Download => (picture.buffer(root, from), picture.host(root, memory, true)),
            _ => (picture.buffer(root, from), picture.buffer(root, to)),
        }
    }

    fn note_use(&mut self, root: BufferId, used: &Use, location: Option<i64>) {
        let graph = self.graph;
        let modes = || used.accessors.iter().map(|&id| &graph[id]);
        let writers = modes().filter(|accessor| accessor.mode.is_none_or(AccessMode::may_write));
        (self.writers.entry(root).or_default()).extend(writers.map(|it| it.site.span));
        if let Some(id) = used.command {
            let reads = used.discards != Some(true)
                && modes().any(|accessor| accessor.mode != Some(AccessMode::Write));
            let access = (reads, used.may_write != Some(false));
            self.picture
                .kernel_uses(id, access, |picture| picture.buffer(root, location));
        }
    }

    fn write_back(&mut self, root: BufferId, site: &'g Site, now: &Whereabouts, tally: &mut Tally) {
        let is_unknown = match now.state.transfer(&Act::End) {
            Transfer::Download => false,
            Transfer::Unknown => true,
            _ => return,
        };
        if is_unknown && !now.has_escaped {
            tally.add(&self.doubt(Doubt::UnknownUse(root, site.span)));
        }
        if now.side != Some(Side::Device) {
            return;
        }
        let memory = match now.state.destination() {
            Destination::Host(view) => view.as_ref().map(|view| view.region),
            _ => None,
        };
        let from = self.picture.buffer(root, now.location);
        let ends = (from, self.picture.host(root, memory, true));
        let bytes = self.graph[root].bytes();
        tally.add(&self.copy(SeenCopy {
            root: Some(root),
            is_doubtful: is_unknown || now.has_escaped,
            ..SeenCopy::new(Direction::Download, Cause::WriteBack, site, bytes, ends)
        }));
    }
}
