//! What each event does to each buffer and region.

use smallvec::{SmallVec, smallvec};
use syclcheck_graph::{
    Access, AccessKind, AccessMode, AccessorId, AccessorKind, BufferId, BufferSource, Command,
    CommandId, CommandKind, Event, FinalData, Graph, HostForm, HostView, Object, RegionId, Target,
};

use super::Footprint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Region(RegionId),
    /// Always a root buffer.
    Buffer(BufferId),
}

#[derive(Clone, Debug)]
pub enum Act<'g> {
    Begin,
    End,
    Escape,
    Access(Contact<'g>),
    /// A use of a buffer. The accesses of its command follow at the same point.
    Use(Use),
    /// A host accessor of the buffer is destroyed.
    Release(AccessorId),
    SetWriteBack(Option<bool>),
    SetFinalData(&'g FinalData),
    /// A buffer is built on the region, and owns it.
    Lend(BufferId),
    /// A buffer that owned the region, or had it as its final data, is destroyed.
    Return(BufferId),
    /// Something happens to the buffer's host memory while the buffer may be alive. Holds the index
    /// of that touch in the region's history.
    Memory(usize),
}

#[derive(Clone, Debug)]
pub struct Contact<'g> {
    pub access: &'g Access,
    /// None for the host.
    pub command: Option<CommandId>,
    pub footprint: Footprint,
}

impl Contact<'_> {
    pub fn reads(&self) -> bool {
        matches!(self.access.kind, AccessKind::Read | AccessKind::Update)
    }

    pub fn writes(&self) -> bool {
        matches!(self.access.kind, AccessKind::Write | AccessKind::Update)
    }

    pub fn may_read(&self) -> bool {
        self.access.kind != AccessKind::Write
    }

    pub fn may_write(&self) -> bool {
        self.access.kind != AccessKind::Read
    }

    pub fn accessor(&self) -> Option<AccessorId> {
        match self.access.target {
            Target::Accessor(id) => Some(id),
            Target::Region(_) => None,
        }
    }
}

/// A command or a host accessor requires a buffer.
#[derive(Clone, Debug)]
pub struct Use {
    /// None for a host accessor.
    pub command: Option<CommandId>,
    /// The accessors to this root buffer; never empty.
    pub accessors: SmallVec<[AccessorId; 1]>,
    /// The side that needs the data, or `None` if unknown.
    pub side: Option<Side>,
    /// Whether a declared mode allows writing; `update_host` never writes. None if unknown.
    pub may_write: Option<bool>,
    /// Whether all the accessors have `no_init`. None if unknown.
    pub discards: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Host,
    Device,
}

impl Use {
    pub fn new(
        graph: &Graph,
        command: Option<CommandId>,
        accessors: SmallVec<[AccessorId; 1]>,
    ) -> Use {
        let writes = |&id: &AccessorId| graph[id].mode.map(AccessMode::may_write);
        let keeps = |id: &AccessorId| match writes(id) {
            Some(false) => Some(true),
            _ => graph[*id].no_init.map(|no_init| !no_init),
        };
        let only_updates =
            command.is_some_and(|id| matches!(graph[id].kind, CommandKind::UpdateHost));
        Use {
            command,
            side: command.map_or(Some(Side::Host), |id| side(graph, &graph[id], &accessors)),
            may_write: any(accessors.iter().filter(|_| !only_updates).map(writes)),
            discards: any(accessors.iter().map(keeps)).map(|keeps| !keeps),
            accessors,
        }
    }

    pub fn on_device(&self) -> bool {
        self.side == Some(Side::Device)
    }

    /// The requested `buffer_location`, and the accessor that requests it. Only kernels request
    /// one.
    pub fn location(&self, graph: &Graph) -> Option<(AccessorId, i64)> {
        let is_kernel = matches!(graph[self.command?].kind, CommandKind::Kernel(_));
        let mut accessors = self.accessors.iter().filter(|_| is_kernel);
        accessors.find_map(|&id| Some((id, graph[id].declared.location()?)))
    }
}

/// Three-valued OR: `None` if no fact is true and some are unknown.
fn any(facts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut known = true;
    for fact in facts {
        if fact == Some(true) {
            return fact;
        }
        known &= fact.is_some();
    }
    known.then_some(false)
}

fn side(graph: &Graph, command: &Command, accessors: &[AccessorId]) -> Option<Side> {
    // A host task may hand a device accessor to a native library, and the data is then on the device.
    let on_host = |&id: &AccessorId| {
        let through = |access: &Access| {
            access.target == Target::Accessor(id) && access.kind != AccessKind::Unknown
        };
        graph[id].kind != AccessorKind::Device || command.accesses.iter().any(through)
    };
    match command.kind {
        CommandKind::UpdateHost => Some(Side::Host),
        CommandKind::HostTask(_) => accessors.iter().all(on_host).then_some(Side::Host),
        CommandKind::Unknown => None,
        _ => Some(Side::Device),
    }
}

/// The memory that a root buffer is built on and owns.
pub fn owned_memory(graph: &Graph, root: BufferId) -> Option<&HostView> {
    match &graph[root].source {
        BufferSource::Host { view, form } if *form != HostForm::Iterators => view.as_ref(),
        _ => None,
    }
}

pub fn root_of(graph: &Graph, accessor: AccessorId) -> Option<BufferId> {
    graph[accessor].buffer.map(|buffer| graph.root(buffer))
}

/// Whether constructing the accessor waits for its buffer, and then blocks the buffer until the
/// accessor is destroyed.
pub fn is_host_accessor(graph: &Graph, id: AccessorId) -> bool {
    graph[id].kind == AccessorKind::Host && graph[id].group.is_none()
}

/// One use for each root buffer that the command requires.
pub fn uses(graph: &Graph, command: CommandId) -> Vec<(BufferId, Use)> {
    let requirements = graph[command].requirements.iter();
    let mut required: Vec<_> = requirements
        .filter_map(|&id| Some((root_of(graph, id)?, id)))
        .collect();
    required.sort_unstable();
    required.dedup();
    let by_buffer = required.chunk_by(|a, b| a.0 == b.0).map(|same| {
        let accessors = same.iter().map(|&(_, id)| id).collect();
        (same[0].0, Use::new(graph, Some(command), accessors))
    });
    by_buffer.collect()
}

/// Calls `tell` with each of the event's acts, except `Act::Memory` and the `Act::Return` to final
/// data, which depend on other events.
pub fn acts<'g>(graph: &'g Graph, event: &'g Event, mut tell: impl FnMut(Storage, Act<'g>)) {
    let buffer = |id: BufferId| Storage::Buffer(graph.root(id));
    let contact = |access: &'g Access, command: Option<CommandId>| {
        let storage = match access.target {
            Target::Region(id) => Storage::Region(id),
            Target::Accessor(id) => Storage::Buffer(root_of(graph, id)?),
        };
        let footprint = Footprint::of_access(graph, access);
        Some((
            storage,
            Act::Access(Contact {
                access,
                command,
                footprint,
            }),
        ))
    };
    match *event {
        Event::Allocate(id) => tell(Storage::Region(id), Act::Begin),
        Event::Free(id) => tell(Storage::Region(id), Act::End),
        Event::Escape(Object::Region(id)) => tell(Storage::Region(id), Act::Escape),
        Event::Escape(Object::Buffer(id)) => tell(buffer(id), Act::Escape),
        // Unseen code may `require` a placeholder.
        Event::Escape(Object::Accessor(id))
            if graph[id].group.is_none() && !is_host_accessor(graph, id) =>
        {
            graph[id]
                .buffer
                .into_iter()
                .for_each(|id| tell(buffer(id), Act::Escape));
        }
        Event::Access(ref access) => contact(access, None)
            .into_iter()
            .for_each(|(to, act)| tell(to, act)),
        Event::CreateBuffer(id) if graph.root(id) == id => {
            tell(buffer(id), Act::Begin);
            if let Some(view) = owned_memory(graph, id) {
                tell(Storage::Region(view.region), Act::Lend(id));
            }
        }
        Event::DestroyBuffer(id) => {
            tell(buffer(id), Act::End);
            if let Some(view) = owned_memory(graph, id) {
                tell(Storage::Region(view.region), Act::Return(id));
            }
        }
        Event::SetWriteBack(id, flag) => tell(buffer(id), Act::SetWriteBack(flag)),
        Event::SetFinalData(id, ref data) => tell(buffer(id), Act::SetFinalData(data)),
        Event::CreateAccessor(id) if is_host_accessor(graph, id) => {
            if let Some(used) = graph[id].buffer {
                tell(buffer(used), Act::Use(Use::new(graph, None, smallvec![id])));
            }
        }
        Event::DestroyAccessor(id) => {
            graph[id]
                .buffer
                .into_iter()
                .for_each(|used| tell(buffer(used), Act::Release(id)));
        }
        Event::Submit(id) => {
            for (root, used) in uses(graph, id) {
                tell(Storage::Buffer(root), Act::Use(used));
            }
            let contacts = graph[id]
                .accesses
                .iter()
                .filter_map(|access| contact(access, Some(id)));
            contacts.for_each(|(to, act)| tell(to, act));
        }
        _ => {}
    }
}
