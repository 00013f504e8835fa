//! Edits that cure a finding. Only this part of the rules reads source text.

use super::Context;
use crate::flow::graph::{AccessorId, BufferId, CommandId};
use crate::report::Fix;
use crate::source::Span;

/// A rule proves that the cure is right; its builder, that the edit can be written and will compile.
#[derive(Clone, Debug)]
pub(super) enum Cure {
    /// `no_init`, or a `discard` mode where the mode is a template argument.
    AddNoInit(AccessorId),
    AddNoOffset(AccessorId),
    NarrowToRead(AccessorId),
    RemoveAccessor(AccessorId),
    UseSubBuffer(AccessorId),
    /// `set_write_back(false)` after the declaration.
    DropWriteBack(BufferId),
    /// Builds it from its range alone, and hands the host memory to `set_final_data`.
    BufferFromRange(BufferId),
    /// With the position in the command's accesses.
    RemoveDoubledOffset(CommandId, usize),
    /// With the position in the command's accesses of a use of the placeholder.
    AddRequire(CommandId, usize),
}

/// The objects that a rule's fix must hold for. Its findings lie at the sites of those.
#[derive(Clone, Copy, Debug)]
pub(super) enum FixScope {
    Accessors,
    Buffers,
    Accesses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Accessor(AccessorId),
    Buffer(BufferId),
    Access(CommandId, usize),
}

impl Cure {
    pub fn subject(&self) -> Subject {
        match *self {
            Cure::AddNoInit(id)
            | Cure::AddNoOffset(id)
            | Cure::NarrowToRead(id)
            | Cure::RemoveAccessor(id)
            | Cure::UseSubBuffer(id) => Subject::Accessor(id),
            Cure::DropWriteBack(id) | Cure::BufferFromRange(id) => Subject::Buffer(id),
            Cure::RemoveDoubledOffset(id, access) | Cure::AddRequire(id, access) => {
                Subject::Access(id, access)
            }
        }
    }
}

impl FixScope {
    pub fn subjects(self, cx: &Context) -> Vec<(Subject, Span)> {
        let (graph, reached) = (cx.graph, &cx.reached);
        match self {
            FixScope::Accessors => (reached.accessors.iter())
                .map(|&id| (Subject::Accessor(id), graph[id].site.span))
                .collect(),
            FixScope::Buffers => (reached.buffers.iter())
                .map(|&id| (Subject::Buffer(id), graph[id].site.span))
                .collect(),
            FixScope::Accesses => (reached.commands.iter())
                .flat_map(|&id| {
                    let accesses = graph[id].accesses.iter().enumerate();
                    accesses.map(move |(at, access)| (Subject::Access(id, at), access.site.span))
                })
                .collect(),
        }
    }
}

pub(super) fn build(_cx: &Context, _cure: &Cure) -> Option<Fix> {
    None
}
