//! Edits that fix a finding. Only this part of the rules reads source text.

mod arguments;
mod barriers;
mod buffers;
mod dialect;
mod facts;
mod kernels;
mod lambdas;
mod modes;
mod safety;
mod statements;
mod submissions;
mod tokens;
mod units;
mod uses;
mod waits;

use rustc_hash::FxHashMap;
use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::{AccessorId, BufferId, CommandId};

use super::{Context, Finding, Rule};
use crate::Fix;
use arguments::Call;
use safety::Doubts;
use tokens::Code;

pub(super) use facts::Facts;

/// A change that fixes a finding. The rule proves that it is right, and the builder proves that the
/// edit can be written and will compile.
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
    /// Builds the buffer from its range alone, and passes the host memory to `set_final_data`.
    BufferFromRange(BufferId),
    /// Holds the indices of one accessor's subscripts in the command's accesses, the reported one
    /// first.
    RemoveDoubledOffset(CommandId, Vec<usize>),
    /// Holds the index of a use of the placeholder in the command's accesses.
    AddRequire(CommandId, usize),
    AddWait(CommandId),
    /// Holds the statement to insert before, and the name of the `nd_item` there.
    AddBarrier(Span, Symbol),
    /// Adds or removes a `sizeof`, in a copy or fill or in the allocation that it exceeds.
    MendUnits(CommandId, Span),
}

/// The objects that a rule's fix must be valid for. The rule's findings lie at those objects'
/// sites.
#[derive(Clone, Copy, Debug)]
pub(super) enum FixScope {
    Accessors,
    Buffers,
    Accesses,
    /// Only the objects that the findings name, as the cure does no harm to the others.
    Findings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Accessor(AccessorId),
    Buffer(BufferId),
    Access(CommandId, usize),
    Command(CommandId),
    Statement(Span),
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
            Cure::RemoveDoubledOffset(id, ref accesses) => {
                Subject::Access(id, accesses.first().copied().unwrap_or_default())
            }
            Cure::AddRequire(id, access) => Subject::Access(id, access),
            Cure::AddWait(id) => Subject::Command(id),
            Cure::AddBarrier(span, _) => Subject::Statement(span),
            Cure::MendUnits(id, _) => Subject::Access(id, 0),
        }
    }
}

impl FixScope {
    pub fn subjects(self, cx: &Context, findings: &[Finding]) -> Vec<(Subject, Span)> {
        let (graph, reached) = (cx.graph, &cx.reached);
        match self {
            FixScope::Accessors => (reached.accessors.iter())
                .map(|&id| (Subject::Accessor(id), graph[id].site.span))
                .collect(),
            FixScope::Buffers => (reached.buffers.iter())
                .map(|&id| (Subject::Buffer(id), graph[id].site.span))
                .collect(),
            FixScope::Findings => (findings.iter())
                .filter_map(|it| Some((it.cure.as_ref()?.subject(), it.site.span)))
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

pub(super) struct Fixer<'a> {
    cx: &'a Context<'a>,
    files: FxHashMap<FileId, Code<'a>>,
    doubts: Doubts,
}

/// None for a file of the SYCL library.
fn code_of<'f, 'a>(
    files: &'f mut FxHashMap<FileId, Code<'a>>,
    cx: &Context<'a>,
    file: FileId,
) -> Option<&'f Code<'a>> {
    let (written, text) = (cx.definitions.file(file)?, cx.sources.file(file).text());
    Some(
        files
            .entry(file)
            .or_insert_with(|| Code::new(written, text)),
    )
}

impl<'a> Fixer<'a> {
    pub fn new(cx: &'a Context<'a>, found: &[(&'static Rule, Vec<Finding>)]) -> Self {
        let (files, doubts) = (FxHashMap::default(), Doubts::new(cx, found));
        Fixer { cx, files, doubts }
    }

    /// Builds the fix, marked safe if it is safe for this object of the graph. [`Fixer::doubt`] may
    /// still make it unsafe.
    pub fn build(&mut self, cure: &Cure) -> Option<Fix> {
        let mut fix = self.write(cure)?;
        fix.safe &= matches!(cure, Cure::AddNoOffset(_)) || !self.is_misused(cure.subject());
        Some(fix)
    }

    fn write(&mut self, cure: &Cure) -> Option<Fix> {
        let (cx, graph) = (self.cx, self.cx.graph);
        let (span, spelling) = match cure.subject() {
            Subject::Accessor(id) => (graph[id].site.span, graph[id].spelling.as_ref()),
            Subject::Buffer(id) => (graph[id].site.span, graph[id].spelling.as_ref()),
            Subject::Access(id, at) => (graph[id].accesses.get(at)?.site.span, None),
            Subject::Command(id) => (graph[id].submission?, None),
            Subject::Statement(span) => (span, None),
        };
        let code = code_of(&mut self.files, cx, span.file)?;
        let call = || Call::new(code, spelling?);
        match *cure {
            Cure::AddNoInit(id) => modes::add_no_init(cx, &call()?, id),
            Cure::NarrowToRead(id) => modes::narrow_to_read(cx, &call()?, id),
            Cure::AddNoOffset(id) => modes::add_no_offset(cx, &call()?, id),
            Cure::RemoveAccessor(id) => statements::remove_accessor(cx, &call()?, id),
            Cure::UseSubBuffer(id) => buffers::use_sub_buffer(cx, &call()?, id),
            Cure::DropWriteBack(id) => buffers::drop_write_back(cx, &call()?, id),
            Cure::BufferFromRange(id) => buffers::build_from_range(cx, &call()?, id),
            Cure::RemoveDoubledOffset(id, ref at) => kernels::remove_offset(cx, code, id, at),
            Cure::AddRequire(id, at) => kernels::add_require(cx, code, id, at),
            Cure::AddWait(id) => submissions::add_wait(cx, code, id),
            Cure::AddBarrier(before, item) => barriers::add_barrier(cx, code, before, item),
            Cure::MendUnits(_, allocation) => units::mend(code, span, allocation),
        }
    }
}
