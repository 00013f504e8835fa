//! The order of a run: events, with the branches and loops around them.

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
    /// Where it is understood: the first of two arms runs exactly when it holds.
    pub condition: Option<Rc<Test>>,
    /// The condition only splits an iteration space, and the extents inside already say how.
    pub splits_iterations: bool,
}

/// The body stands for any one turn, so an object made in it is made anew in each. Sizes that
/// differ from turn to turn hold a symbol numbered `first_symbol` or above: see
/// [`Size::has_symbol_since`].
#[derive(Clone, Debug)]
pub struct Loop {
    /// The turns that run unless a `Leave` or `Stop` cuts them short.
    pub count: Option<Size>,
    /// The number of the turn, from zero.
    pub counter: Variable,
    pub first_symbol: u32,
    pub body: Vec<Step>,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// Absent for memory that was there before: arguments, globals, and variables whose address is
    /// taken.
    Allocate(RegionId),
    /// `free`, `delete`, or the end of a variable's scope.
    Free(RegionId),
    /// The call that asks for the `Free` that follows it at once.
    Deallocate(Deallocation),
    /// By the host, to a region or through a host accessor.
    Access(Access),
    /// From here on, unseen code may do anything with it at any time.
    Escape(Object),
    /// Unseen code runs. It may use what has escaped and whatever is `Region::external`, and wait as
    /// `Wait::Reachable` does.
    UnknownCall,
    /// Copies may be made that the graph doesn't show: by unseen code that can do SYCL work, or by the
    /// library for a stream or an image.
    UnseenWork,
    /// Sub-buffers and reinterpreted buffers too.
    CreateBuffer(BufferId),
    /// The last handle of a root buffer dies, the handles of its sub-buffers counted.
    DestroyBuffer(BufferId),
    /// `None` where the flag is not known.
    SetWriteBack(BufferId, Option<bool>),
    SetFinalData(BufferId, FinalData),
    /// Of every kind. A command's accessors take effect at its `Submit`.
    CreateAccessor(AccessorId),
    /// The last copy of a host accessor dies.
    DestroyAccessor(AccessorId),
    /// `get_pointer` or `get_multi_ptr` outside any command.
    TakePointer(AccessorId),
    /// Of a pointer to `device_ptr` or `host_ptr` on the host. Those in a kernel are in `Kernel::casts`.
    Cast(PointerCast),
    Note(Box<Note>),
    Submit(CommandId),
    Wait(Wait),
    /// This path is a failure: a `throw`, a `catch`, `abort`, or a non-zero exit status.
    Failure,
    /// The program reads a clock.
    ReadClock,
    /// Around folded code that holds waits or unseen calls, all of which some path avoids.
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
    /// Of the pointer, in bytes.
    pub offset: Option<Size>,
    /// A pointer to the region is null on some paths, and this may be that one.
    pub may_be_null: bool,
    /// A number for the variable or member that is passed.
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
    /// Always a root buffer. Its host memory escapes only by an event of its own.
    Buffer(BufferId),
    /// Its buffer escapes only by an event of its own.
    Accessor(AccessorId),
    Queue(QueueId),
    /// The event of this group.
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
    /// It may wait for anything, or nothing.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerCast {
    pub region: RegionId,
    /// To `device_ptr`; otherwise to `host_ptr`.
    pub to_device: bool,
}

/// One expression's use of memory, over all work-items and over the turns of the loops that were folded
/// into it. Host loops and branches that hold nothing but accesses are folded, and in a kernel all are.
///
/// A read of the very element that the same work-item or turn has just written is left out.
#[derive(Clone, Debug)]
pub struct Access {
    pub target: Target,
    pub kind: AccessKind,
    pub site: Site,
    /// One for each dimension of an accessor, as the program passes it, so without the accessor's
    /// offset. For a region, the one offset in bytes. Empty where unknown.
    pub subscript: Vec<Size>,
    /// How much one work-item or turn touches from there on, in the same units. Zero where unknown.
    pub width: Size,
    /// Bounds on what is touched, in the units of `subscript`. Empty where unknown.
    pub extent: Vec<Interval>,
    /// It happens whenever its step runs, and reaches both ends of a known `extent`.
    pub certain: bool,
    /// It is certain, and touches all of every element in `extent`. A write is also dense only if no
    /// other turn or work-item can read the old contents in between.
    pub dense: bool,
    /// Through a pointer or iterator taken from the accessor, not its subscript operator.
    pub through_pointer: bool,
    /// Where it touches only a member of each element: the parts that lead to it, outermost first.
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
    /// By its position in the class.
    Member(u32),
    /// Of an array or a vector inside the element. None where the index is no constant.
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
