//! Memory, buffers, accessors and queues.

use syclcheck_front::source::Span;

use super::{BufferId, GroupId, PropertyList, RegionId, Site, TypeList};
use crate::size::Size;

/// One allocation, container or variable.
#[derive(Clone, Debug)]
pub struct Region {
    /// The variable that first held it.
    pub name: Option<String>,
    pub site: Site,
    pub kind: RegionKind,
    pub likeness: Likeness,
    pub bytes: Option<Size>,
    /// It starts with contents: true of `vector<T>(n)`, not of `new T[n]`. True where unknown.
    pub initialized: bool,
    /// Code outside the run can reach it: a global, or what an unknown caller passed.
    pub external: bool,
    /// Of USM, where it is known.
    pub context: Option<ContextId>,
    pub holder: Holder,
    /// A loop's turn leaves a pointer to it in a local variable, and it escapes for that.
    pub carried_over: Option<CarriedPointer>,
}

/// What the next turn does with the pointer that it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CarriedPointer {
    Unread,
    /// What it does to this region, which stands for the last turn's memory.
    As(RegionId),
}

/// The longest-lived thing that may point to a USM allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// Variables that end before the run does.
    Locals,
    /// A variable of `main`.
    Main,
    /// A global, a caller or unseen code. Also for memory that the program needn't free itself.
    Other,
}

/// Two that differ are different contexts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextId {
    /// That of any platform.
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
    /// It may be of any kind, and the same memory as another unknown region.
    Unknown,
}

/// What is known of an unknown region all the same. It tells the direction of a copy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Likeness {
    #[default]
    None,
    /// The host sees it as memory of this kind.
    Kind(RegionKind),
    /// Paths with pointers to these have met.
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
    /// One for each dimension; empty where even their number is unknown.
    pub range: Vec<Size>,
    pub element_bytes: Option<u64>,
    /// As C++, such as `float`.
    pub element_type: Option<String>,
    pub use_host_ptr: bool,
    /// Code outside the run can reach it: a global, or what an unknown caller passed.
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
    /// `view` is none where the memory is not known.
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
    /// Nothing is known of its past: an argument of the run, or an interop buffer.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostForm {
    Pointer,
    Container,
    /// A pointer to const, or a const container: owned, and never written back.
    Const,
    /// Copied at once, which is an `Access` of its own; neither owned nor written back.
    Iterators,
    /// Kept alive by the buffer.
    /// Where the program has given it up, a `SetFinalData(Nowhere)` precedes the end.
    SharedPointer,
}

#[derive(Clone, Debug)]
pub struct Accessor {
    pub name: Option<String>,
    pub site: Site,
    pub kind: AccessorKind,
    /// None for a local accessor, an empty one, and where the buffer is unknown.
    pub buffer: Option<BufferId>,
    /// The group whose handler it was built with. A device accessor without one is a placeholder.
    pub group: Option<GroupId>,
    /// As declared. None where unknown.
    pub mode: Option<AccessMode>,
    /// By the property or a `discard` mode. None where the properties are unknown.
    pub no_init: Option<bool>,
    /// One for each dimension: the buffer's where none was given. Empty where their number is unknown.
    pub range: Vec<Size>,
    /// As long as `range`: zeros where none was given.
    pub offset: Vec<Size>,
    pub element_bytes: Option<u64>,
    /// The list in its type, deduced or written.
    pub declared: TypeList,
    /// The list given to its constructor.
    pub given: Option<PropertyList>,
    /// Its type was deduced, so `declared` comes from `given`.
    pub deduced: bool,
    /// None for those that the library makes, as for a reduction.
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
    /// None where unknown. A queue from an unknown caller may also be the same as another.
    pub in_order: Option<bool>,
    /// It is built from properties at most, so it has the default device and context.
    pub is_default: bool,
    /// A global holds it, so unseen code can reach it.
    pub is_global: bool,
    pub context: Option<ContextId>,
    pub external: bool,
}

/// How the making of a buffer or accessor is written, for fixes.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub form: SpellingForm,
    /// Those written right here, after the class or method name.
    pub template_arguments: Vec<Span>,
    /// The argument list with its brackets.
    pub brackets: Span,
    pub arguments: Vec<(Role, Span)>,
    /// For `get_access`, what stands before the dot; for a declaration, its written type.
    pub head: Option<Span>,
    /// The whole statement, where that declares one local variable with this as its value.
    pub statement: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpellingForm {
    /// A constructor whose class's arguments are deduced.
    Deduced,
    /// A constructor of a type whose arguments are written, here or in an alias.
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
