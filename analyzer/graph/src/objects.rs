//! Memory, buffers, accessors and queues.

use syclcheck_front::source::Span;

use super::{BufferId, GroupId, PropertyList, RegionId, Site, TypeList};
use crate::size::Size;

/// One allocation, container or variable.
#[derive(Clone, Debug)]
pub struct Region {
    /// The first variable that held the region or a pointer to it.
    pub name: Option<String>,
    pub site: Site,
    pub kind: RegionKind,
    pub likeness: Likeness,
    pub bytes: Option<Size>,
    /// Whether the region starts with contents: true for `vector<T>(n)`, false for `new T[n]`, and
    /// true if unknown.
    pub initialized: bool,
    /// Code outside the run can reach this object, because it is a global or came from an unknown
    /// caller.
    pub external: bool,
    /// The context of a USM allocation, if known.
    pub context: Option<ContextId>,
    pub holder: Holder,
    /// Set if the region escaped because a loop iteration leaves a pointer to it in a local
    /// variable.
    pub carried_over: Option<CarriedPointer>,
}

/// What the next loop iteration does with the pointer that the previous one left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CarriedPointer {
    Unread,
    /// It treats the pointer as it treats this region, which represents the previous iteration's
    /// memory.
    As(RegionId),
}

/// The longest-lived thing that may point to a USM allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// Variables that end before the run does.
    Locals,
    /// A variable of `main`.
    Main,
    /// A global, a caller or unseen code. Also used for memory that the program needn't free
    /// itself.
    Other,
}

/// Different ids are different SYCL contexts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextId {
    /// The default context of any platform.
    Default,
    Built(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    /// A variable or array, wherever it is stored.
    Variable,
    /// `new`, `malloc`, or a container with the standard allocator.
    Heap,
    Usm(UsmKind),
    /// The region may be of any kind, and may alias another unknown region.
    Unknown,
}

/// Partial knowledge about an unknown region, which is enough to tell the direction of a copy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Likeness {
    #[default]
    None,
    /// The host sees it as memory of this kind.
    Kind(RegionKind),
    /// The region is one of these, after paths with different pointers were joined.
    OneOf(Vec<RegionId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsmKind {
    Device,
    Host,
    Shared,
}

/// A position in a region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostView {
    pub region: RegionId,
    /// In bytes.
    pub offset: Option<Size>,
}

#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: Option<String>,
    pub site: Site,
    pub source: BufferSource,
    /// One size for each dimension; empty if the number of dimensions is unknown.
    pub range: Vec<Size>,
    pub element_bytes: Option<u64>,
    /// The C++ spelling, such as `float`.
    pub element_type: Option<String>,
    pub use_host_ptr: bool,
    /// Code outside the run can reach this object, because it is a global or came from an unknown
    /// caller.
    pub external: bool,
    pub spelling: Option<Spelling>,
}

impl Buffer {
    pub fn bytes(&self) -> Option<Size> {
        let element = Size::from(self.element_bytes.filter(|_| !self.range.is_empty())?);
        Some(self.range.iter().fold(element, |bytes, side| &bytes * side))
    }
}

#[derive(Clone, Debug)]
pub enum BufferSource {
    Range,
    /// Built on host memory. `view` is `None` if that memory is unknown.
    Host {
        view: Option<HostView>,
        form: HostForm,
    },
    Sub {
        parent: BufferId,
        offset: Vec<Size>,
    },
    Reinterpreted {
        parent: BufferId,
    },
    /// The buffer's history is unknown: it is an entry point's argument, or an interop buffer.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostForm {
    Pointer,
    Container,
    /// A pointer to const, or a const container: owned, and never written back.
    Const,
    /// The data is copied at construction, which is a separate `Access`. It is neither owned nor
    /// written back.
    Iterators,
    /// The buffer keeps the memory alive. If the program has released its own pointer, a
    /// `SetFinalData(Nowhere)` precedes the buffer's destruction.
    SharedPointer,
}

#[derive(Clone, Debug)]
pub struct Accessor {
    pub name: Option<String>,
    pub site: Site,
    pub kind: AccessorKind,
    /// None for a local accessor, an empty one, and where the buffer is unknown.
    pub buffer: Option<BufferId>,
    /// The command group whose handler the accessor was built with. A device accessor without one
    /// is a placeholder.
    pub group: Option<GroupId>,
    /// The declared mode, or `None` if unknown.
    pub mode: Option<AccessMode>,
    /// Whether the accessor has the `no_init` property or a `discard` mode. None if its properties
    /// are unknown.
    pub no_init: Option<bool>,
    /// One size for each dimension, defaulting to the buffer's range. Empty if the number of
    /// dimensions is unknown.
    pub range: Vec<Size>,
    /// One offset for each dimension of `range`, defaulting to zero.
    pub offset: Vec<Size>,
    pub element_bytes: Option<u64>,
    /// The property list in the accessor's type, deduced or written.
    pub declared: TypeList,
    /// The property list passed to the constructor.
    pub given: Option<PropertyList>,
    /// The accessor's type was deduced, so `declared` comes from `given`.
    pub deduced: bool,
    /// None for accessors that the library creates, as for a reduction.
    pub spelling: Option<Spelling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessorKind {
    Device,
    HostTask,
    Host,
    Local,
    /// The hidden accessor of a reduction on a buffer.
    Reduction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessMode {
    Read,
    Write,
    ReadWrite,
    DiscardWrite,
    DiscardReadWrite,
    Atomic,
}

impl AccessMode {
    pub fn may_write(self) -> bool {
        self != AccessMode::Read
    }

    pub fn discards(self) -> bool {
        matches!(
            self,
            AccessMode::DiscardWrite | AccessMode::DiscardReadWrite
        )
    }
}

#[derive(Clone, Debug)]
pub struct Queue {
    /// None if unknown. A queue from an unknown caller may also alias another queue.
    pub in_order: Option<bool>,
    /// The constructor got at most a property list, so the queue has the default device and
    /// context.
    pub is_default: bool,
    /// A global holds the queue, so unseen code can reach it.
    pub is_global: bool,
    pub context: Option<ContextId>,
    pub external: bool,
}

/// How the construction of a buffer or accessor is written in the source, for fixes.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub form: SpellingForm,
    /// The template arguments written directly after the class or method name.
    pub template_arguments: Vec<Span>,
    /// The argument list with its brackets.
    pub brackets: Span,
    pub arguments: Vec<(Role, Span)>,
    /// For `get_access`, the expression before the dot; for a declaration, the written type.
    pub head: Option<Span>,
    /// The whole statement, if it declares a single local variable that holds this object.
    pub statement: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpellingForm {
    /// A constructor call with class template argument deduction.
    Deduced,
    /// A constructor call whose template arguments are written, here or in an alias.
    Typed,
    /// `get_access<Mode>(..)`, or `get_access(h)` with the default mode.
    GetAccessWithMode,
    /// `get_access(..)` with a tag or properties, and `get_host_access(..)`.
    GetAccessForwarding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Buffer,
    HostData,
    Handler,
    Range,
    Offset,
    Tag,
    Properties,
    Other,
}
