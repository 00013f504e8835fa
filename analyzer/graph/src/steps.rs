//! The control flow of a run: its events, with the branches and loops around them.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{
    AccessorId, BufferId, CommandId, ContextId, GroupId, HostView, Interval, Note, QueueId,
    RegionId, Site,
};
use crate::size::{Size, Test, Variable};

#[derive(Clone, Debug)]
pub enum Step {
    Event(Event, Site),
    /// Exactly one arm runs. Which one is unknown, and two branches may well be correlated.
    Branch(Branch),
    Loop(Loop),
    /// A function's body, or a loop's, that a `Leave` inside ends early.
    Scope(Label, Vec<Step>),
    Leave(Label),
    /// The run ends here without running destructors: `exit`, `abort`, `throw`.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub struct Branch {
    pub arms: Vec<Vec<Step>>,
    /// If present, the first of two arms runs exactly when this test holds.
    pub condition: Option<Rc<Test>>,
    /// The condition only splits an iteration space, and the extents of the accesses inside already
    /// reflect it.
    pub splits_iterations: bool,
}

/// The body represents any one iteration, so an object created in it is new in each. Sizes that
/// differ between iterations contain a symbol numbered `first_symbol` or above: see
/// [`Size::has_symbol_since`].
#[derive(Clone, Debug)]
pub struct Loop {
    /// The number of iterations, unless a `Leave` or `Stop` ends the loop early.
    pub count: Option<Size>,
    /// The number of the iteration, from zero.
    pub counter: Variable,
    pub first_symbol: u32,
    pub body: Vec<Step>,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// Not emitted for memory that already exists: arguments, globals, and variables whose address
    /// is taken.
    Allocate(RegionId),
    /// `free`, `delete`, or the end of a variable's scope.
    Free(RegionId),
    /// The call of a deallocation function. The `Free` that it causes is the next event.
    Deallocate(Deallocation),
    /// A host access, to a region or through a host accessor.
    Access(Access),
    /// From here on, unseen code may do anything with the object at any time.
    Escape(Object),
    /// Unseen code runs. It may use what has escaped and whatever is `Region::external`, and wait as
    /// `Wait::Reachable` does.
    UnknownCall,
    /// Copies may happen that the graph doesn't show: in unseen code that can use SYCL, or in the
    /// library for a stream or an image.
    UnseenWork,
    /// Also emitted for sub-buffers and reinterpreted buffers.
    CreateBuffer(BufferId),
    /// The last handle of a root buffer is destroyed. The handles of its sub-buffers count too.
    DestroyBuffer(BufferId),
    /// `None` where the flag is not known.
    SetWriteBack(BufferId, Option<bool>),
    SetFinalData(BufferId, FinalData),
    /// Emitted for every kind of accessor. A command's accessors take effect at its `Submit`.
    CreateAccessor(AccessorId),
    /// The last copy of a host accessor is destroyed.
    DestroyAccessor(AccessorId),
    /// `get_pointer` or `get_multi_ptr` outside any command.
    TakePointer(AccessorId),
    /// The host casts a pointer to `device_ptr` or `host_ptr`. Casts in a kernel are in
    /// `Kernel::casts`.
    Cast(PointerCast),
    Note(Box<Note>),
    Submit(CommandId),
    Wait(Wait),
    /// This path is a failure: a `throw`, a `catch`, `abort`, or a non-zero exit status.
    Failure,
    /// The program reads a clock.
    ReadClock,
    /// Opens or closes a stretch of folded code whose waits and unknown calls are all skipped on
    /// some path.
    Optional(Bracket),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Open,
    Close,
}

#[derive(Clone, Debug)]
pub struct Deallocation {
    pub region: RegionId,
    pub by: Deallocator,
    /// The byte offset of the freed pointer in its region.
    pub offset: Option<Size>,
    /// The pointer is null on some paths, so this call may free nothing.
    pub may_be_null: bool,
    /// Identifies the variable or member that is passed.
    pub variable: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deallocator {
    /// `sycl::free`, with its context where that is known.
    Sycl(Option<ContextId>),
    /// `free` or `delete`.
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Region(RegionId),
    /// Always a root buffer. Its host memory does not escape with it, and needs a separate event.
    Buffer(BufferId),
    /// The accessor's buffer does not escape with it, and needs a separate event.
    Accessor(AccessorId),
    Queue(QueueId),
    /// The SYCL event of this command group.
    Group(GroupId),
}

#[derive(Clone, Debug)]
pub enum FinalData {
    Nowhere,
    Host(HostView),
    Unknown,
}

#[derive(Clone, Debug)]
pub enum Wait {
    Queue(QueueId),
    Groups(Vec<GroupId>),
    /// Unseen code may wait for the queues and events that have escaped, or that lie outside the run.
    Reachable,
    /// The code may wait for anything, or for nothing.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerCast {
    pub region: RegionId,
    /// The cast is to `device_ptr`; otherwise it is to `host_ptr`.
    pub to_device: bool,
}

/// One expression's use of memory, summarised over all work-items and over the iterations of the
/// loops that were folded into it. On the host, loops and branches that contain only accesses are
/// folded; in a kernel, all are.
///
/// A read of the element that the same work-item or iteration has just written is left out.
#[derive(Clone, Debug)]
pub struct Access {
    pub target: Target,
    pub kind: AccessKind,
    pub site: Site,
    /// For an accessor, one index for each dimension, without the accessor's offset. For a region,
    /// a single byte offset. Empty if unknown.
    pub subscript: Vec<Size>,
    /// How much one work-item or iteration accesses from the subscript on, in the subscript's
    /// units. Zero if unknown.
    pub width: Size,
    /// Bounds on what is touched, in the units of `subscript`. Empty where unknown.
    pub extent: Vec<Interval>,
    /// The access happens whenever its step runs, and reaches both ends of a known `extent`.
    pub certain: bool,
    /// The access is certain, and covers every byte of every element in `extent`. For a write, no
    /// other iteration or work-item may read the old contents in between.
    pub dense: bool,
    /// The access goes through a pointer or iterator taken from the accessor, not through its
    /// subscript operator.
    pub through_pointer: bool,
    /// If only a member of each element is accessed, the path to that member, outermost part first.
    pub member: MemberPath,
    pub atomic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Region(RegionId),
    Accessor(AccessorId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    /// Reads, then writes: `+=`, or an atomic operation.
    Update,
    /// Handed to code that is not understood, which may read, write, or do neither.
    Unknown,
}

pub type MemberPath = SmallVec<[Part; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A member, by its index in the class.
    Member(u32),
    /// An element of a nested array or vector. None if the index is not a constant.
    Element(Option<u16>),
}

impl Part {
    pub fn element(index: Option<i128>) -> Part {
        Part::Element(index.and_then(|it| it.try_into().ok()))
    }

    pub fn is_apart_from(self, other: Part) -> bool {
        self != other && self != Part::Element(None) && other != Part::Element(None)
    }
}
