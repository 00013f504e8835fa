//! What one event copies, given where the buffers are.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::catalogue::{Catalogue, Copy, Doubt};
use super::tally::Tally;
use super::{Cause, Direction};
use crate::flow::graph::{
    AccessorId, AccessorKind, BufferId, CommandId, CommandKind, Event, Mode, Operand, RegionKind,
    Site, Target, UsmKind,
};
use crate::flow::size::Size;
use crate::order::{
    Act, CopyState, Destination, Life, Side, Storage, Transfer, Use, acts, is_host_accessor,
    owned_memory, root_of, uses,
};

/// The root buffers that are alive on a path.
pub(super) type Buffers = Rc<BTreeMap<BufferId, Whereabouts>>;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Whereabouts {
    /// As if no unseen code touched the buffer: after an escape it only tells what is likely.
    state: CopyState,
    has_escaped: bool,
    /// Where it was last needed, which is all that is known of a caller's buffer.
    side: Option<Side>,
    /// The `buffer_location` that it is at.
    location: Option<i64>,
}

/// Makes `buffers` stand for `other` too.
pub(super) fn lose_differences(buffers: &mut Buffers, other: &Buffers) {
    let buffers = Rc::make_mut(buffers);
    for (&root, theirs) in other.iter() {
        let ours = buffers.entry(root).or_insert_with(|| theirs.clone());
        ours.has_escaped |= ours != theirs;
    }
}

impl<'g> Catalogue<'g> {
    /// None where the event copies nothing and raises no doubt.
    pub fn event(&mut self, event: &'g Event, site: &'g Site, all: &mut Buffers) -> Option<Tally> {
        let (graph, mut tally) = (self.graph, Tally::default());
        match *event {
            Event::UnseenWork => tally = self.doubt(Doubt::UnseenWork(site.span)),
            Event::CreateAccessor(id)
                if is_host_accessor(graph, id) && graph[id].buffer.is_none() =>
            {
                tally = self.doubt(Doubt::UnknownBuffer(site.span));
            }
            Event::Submit(id) => {
                for (root, used) in uses(graph, id) {
                    self.act(root, &Act::Use(used), site, all, &mut tally);
                }
                self.command(id, all, &mut tally);
            }
            _ => acts(graph, event, |storage, act| {
                if let Storage::Buffer(root) = storage {
                    self.act(root, &act, site, all, &mut tally);
                }
            }),
        }
        (!tally.copies.is_empty() || !tally.doubts.is_empty()).then_some(tally)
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
        let (graph, state) = (self.graph, &now.state);
        let site = &graph[used.accessors[0]].site;
        let mut transfer = state.transfer_for(used);
        if self.is_legacy && !state.used && state.data == Some(Side::Host) && used.on_device() {
            transfer = Transfer::Upload;
        }
        let is_unknown = transfer == Transfer::Unknown;
        if !now.has_escaped && (is_unknown || used.side.is_none() || used.may_write.is_none()) {
            tally.add(&self.doubt(Doubt::UnknownUse(root, site.span)));
        }
        let keeps = used.discards != Some(true);
        let side = used.side.unwrap_or(Side::Device);
        let wanted = self.picture.location_of(used);
        let location = wanted.or(now.location).filter(|_| side == Side::Device);
        let crosses = match is_unknown {
            true => keeps && now.side != Some(side),
            false => transfer != Transfer::Nothing,
        };
        let migrates =
            keeps && location.is_some() && now.location.is_some_and(|at| Some(at) != location);
        let memory = owned_memory(graph, root).map(|view| view.region);
        let picture = &mut self.picture;
        let route = match side {
            Side::Device if crosses => {
                let ends = (
                    picture.host(root, memory, false),
                    picture.buffer(root, location),
                );
                Some((Direction::Upload, Cause::Accessor, ends))
            }
            Side::Host if crosses => {
                let cause = match used.command.map(|id| &graph[id].kind) {
                    None => Cause::HostAccessor,
                    Some(CommandKind::UpdateHost(_)) => Cause::UpdateHost,
                    Some(_) => Cause::HostTask,
                };
                let ends = (
                    picture.buffer(root, now.location),
                    picture.host(root, memory, true),
                );
                Some((Direction::Download, cause, ends))
            }
            Side::Device if migrates => {
                let ends = (
                    picture.buffer(root, now.location),
                    picture.buffer(root, location),
                );
                Some((Direction::Move, Cause::Location, ends))
            }
            _ => None,
        };
        if let Some((direction, cause, ends)) = route {
            // Those with `no_init` ask for no data.
            let asks = |id: &AccessorId| graph[*id].no_init != Some(true);
            let asking = used.accessors.iter().copied().find(asks);
            tally.add(
                &self.copy(Copy {
                    direction,
                    cause,
                    site: asking.map_or(site, |id| &graph[id].site),
                    root: Some(root),
                    command: used.command,
                    accessors: (used.accessors.iter().copied())
                        .filter(|id| asking.is_none() || asks(id))
                        .collect(),
                    bytes: graph[root].bytes(),
                    ends,
                    is_doubtful: is_unknown || now.has_escaped,
                    is_first_use: !state.used,
                }),
            );
        }
        self.note_use(root, used, location);
        (now.side, now.location) = (Some(side), location);
    }

    fn note_use(&mut self, root: BufferId, used: &Use, location: Option<i64>) {
        let graph = self.graph;
        let modes = || used.accessors.iter().map(|&id| &graph[id]);
        let writers = modes().filter(|accessor| accessor.mode.is_none_or(Mode::may_write));
        (self.writers.entry(root).or_default()).extend(writers.map(|it| it.site.span));
        if let Some(id) = used.command {
            let reads = used.discards != Some(true)
                && modes().any(|accessor| accessor.mode != Some(Mode::Write));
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
        tally.add(&self.copy(Copy {
            direction: Direction::Download,
            cause: Cause::WriteBack,
            site,
            root: Some(root),
            command: None,
            accessors: Vec::new(),
            bytes: self.graph[root].bytes(),
            ends,
            is_doubtful: is_unknown || now.has_escaped,
            is_first_use: false,
        }));
    }

    /// What the command does once its buffers are in place.
    fn command(&mut self, id: CommandId, all: &Buffers, tally: &mut Tally) {
        let graph = self.graph;
        let (command, span) = (&graph[id], graph[id].site.span);
        if command.unknown_requirements || matches!(command.kind, CommandKind::Unknown) {
            tally.add(&self.doubt(Doubt::UnknownCommand(span)));
        }
        for accessor in command.requirements.iter().map(|&id| &graph[id]) {
            if accessor.buffer.is_none() && accessor.kind != AccessorKind::Local {
                tally.add(&self.doubt(Doubt::UnknownBuffer(accessor.site.span)));
            }
        }
        match &command.kind {
            CommandKind::Copy { from, to, bytes } => {
                let copy = self.explicit_copy(id, [from, to], bytes.clone(), all);
                tally.add(&self.copy(copy));
            }
            CommandKind::Kernel(kernel) => {
                if kernel.has_reduction {
                    tally.add(&self.doubt(Doubt::Reduction(span)));
                }
                for access in &command.accesses {
                    if let Target::Region(region) = access.target {
                        self.picture.kernel_touches(id, region, access.kind);
                    }
                }
            }
            _ => {}
        }
    }

    fn explicit_copy(
        &mut self,
        id: CommandId,
        operands: [&Operand; 2],
        bytes: Option<Size>,
        all: &Buffers,
    ) -> Copy<'g> {
        let graph = self.graph;
        let accessors = operands.map(|operand| match operand {
            Operand::Accessor(id) => Some(*id),
            _ => None,
        });
        let roots = accessors.map(|id| root_of(graph, id?));
        let is_usm = accessors == [None, None];
        let side = |operand: &Operand| match operand {
            Operand::Accessor(_) => Some(Side::Device),
            _ if !is_usm => Some(Side::Host),
            Operand::Memory(view) => match graph[view.region].kind {
                RegionKind::Usm(UsmKind::Device) => Some(Side::Device),
                RegionKind::Usm(UsmKind::Shared) | RegionKind::Unknown => None,
                _ => Some(Side::Host),
            },
            Operand::Unknown => None,
        };
        let mut node = |end: usize| match (roots[end], operands[end]) {
            (Some(root), _) => {
                (self.picture).buffer(root, all.get(&root).and_then(|it| it.location))
            }
            (_, Operand::Memory(view)) => self.picture.region(view.region, end == 1),
            _ => self.picture.unknown(&graph[id].site, end == 1),
        };
        Copy {
            direction: match operands.map(side) {
                [Some(Side::Host), Some(Side::Device)] => Direction::Upload,
                [Some(Side::Device), Some(Side::Host)] => Direction::Download,
                [Some(Side::Device), Some(Side::Device)] => Direction::Move,
                _ => Direction::Other,
            },
            cause: if is_usm { Cause::UsmCopy } else { Cause::Copy },
            site: &graph[id].site,
            root: roots[1].or(roots[0]),
            command: Some(id),
            accessors: accessors.into_iter().flatten().collect(),
            bytes,
            ends: (node(0), node(1)),
            is_doubtful: false,
            is_first_use: false,
        }
    }
}
