//! What the host promises a kernel, and what a kernel needs of its device.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::options::Aspect;
use syclcheck_front::source::Span;

use super::{
    Access, AccessorId, AccessorKind, Event, Graph, HostView, Kernel, Launch, Object, PropertyKind,
    QueueId, RegionId, Site,
};
use crate::size::Size;

#[derive(Debug, Default)]
pub struct ContractFacts {
    /// The queues, root buffers and allocations whose properties are known.
    pub built: FxHashMap<Object, Built>,
    /// By [`PipeId`].
    pub pipes: Vec<Pipe>,
    /// Every launch that is compiled, whether or not a run reaches it.
    pub launches: FxHashSet<Span>,
}

/// The properties that an object was made with.
#[derive(Clone, Debug)]
pub struct Built {
    pub properties: Vec<PropertyKind>,
    pub site: Site,
}

impl ContractFacts {
    /// The `buffer_location` that USM was allocated with.
    pub fn location_of(&self, region: RegionId) -> Option<i64> {
        let built = self.built.get(&Object::Region(region))?;
        built.properties.iter().find_map(|property| match property {
            PropertyKind::UsmLocation(number) | PropertyKind::AnnotatedLocation(number) => *number,
            _ => None,
        })
    }
}

/// An event that touches no memory, and orders nothing.
#[derive(Clone, Debug)]
pub enum Note {
    /// A pointer becomes an `annotated_arg` or `annotated_ptr`.
    Annotation(Annotation),
    /// Branches from here on may depend on the answer, and so may the devices of the queues from this
    /// one on.
    Asks(Question, QueueId),
    /// The program goes on only with a device that gives the right answer.
    Demands(Question),
    /// A call that throws, outside any `try`.
    Lacks(Lack),
    Pipe(PipeUse),
    /// An `atomic_ref` names one address space, and its object lies in another.
    MisplacedAtomic {
        named: Space,
        actual: Space,
    },
    /// A kernel takes the pointer of an accessor that has an offset.
    OffsetPointer(AccessorId),
    /// For a plan: the symbol for a call's result has this value on the path that returns here.
    Returns(crate::size::Variable, crate::size::Size),
}

impl Event {
    pub fn note(&self) -> Option<&Note> {
        match self {
            Event::Note(note) => Some(note),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Annotation {
    /// None where the pointer is not known.
    pub view: Option<HostView>,
    pub promise: Promise,
}

/// The properties in the type of an annotated pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Promise {
    pub location: Option<i64>,
    pub alignment: Option<u64>,
    /// Its `read_write_mode`, where that allows only one of the two.
    pub direction: Option<Direction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// What a program asks of its device, or of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// None where it may be any.
    Aspect(Option<Aspect>),
    SubGroupSize,
    WorkGroupSize,
    LocalMemory,
    /// Which device it is, which answers all of the above.
    Identity,
    /// `has_property`.
    Property(PropertyKind),
}

#[derive(Clone, Debug)]
pub struct Lack {
    pub property: PropertyKind,
    /// It is `get_profiling_info`; otherwise `get_property`.
    pub is_profiling: bool,
    /// "queue", "buffer" or "accessor".
    pub noun: &'static str,
    pub built: Site,
    /// The event is not known, and no queue that the program has made so far has the property.
    pub is_by_elimination: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Local,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipeId(pub usize);

#[derive(Clone, Debug)]
pub struct Pipe {
    /// Its first template argument, as C++.
    pub name: String,
    /// It is of the kind that the host may use, or that may be a port of the design.
    pub may_be_port: bool,
}

/// A write, or a blocking read, of a pipe that is no I/O pipe.
#[derive(Clone, Debug)]
pub struct PipeUse {
    /// None where it may be any.
    pub pipe: Option<PipeId>,
    pub direction: Direction,
    /// The most times that one work-item does it. None where no bound is known.
    pub times: Option<Size>,
    /// Every work-item does it exactly so often.
    pub certain: bool,
    /// The other arm of a branch does the same, and one of the two holds the count of both.
    pub has_twin: bool,
}

/// A launch's side of all this.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// Those of its body.
    pub notes: Vec<(Note, Site)>,
    /// Its body calls code that was not followed.
    pub runs_unseen_code: bool,
    /// The regions that it holds through annotated pointers, with the location in their types.
    pub located: Vec<(RegionId, i64)>,
    /// It has `kernel_args_restrict`.
    pub is_restrict: bool,
    /// Only for the pointers whose uses a rule must tell from other uses of the same memory.
    pub traces: Vec<Trace>,
    /// What its code needs, where. Only with a device to check, or for an editor.
    pub aspects: Vec<(Aspect, Site)>,
    /// The work-group size that `parallel_for_work_group` is given.
    pub hierarchical_group: Option<Vec<Size>>,
    /// The bytes of each `group_local_memory` call. None where unknown.
    pub local_arrays: Vec<Option<u64>>,
    /// The argument of its `reqd_sub_group_size`.
    pub sub_group_attribute: Option<Span>,
}

impl Kernel {
    /// The sides of a work-group: those that it requires, or else those of the launch.
    pub fn work_group(&self) -> Option<Vec<Size>> {
        if !self.required_work_group.is_empty() {
            return Some(
                self.required_work_group
                    .iter()
                    .map(|&it| it.into())
                    .collect(),
            );
        }
        let range = (self.range.as_ref()).filter(|_| self.launch == Launch::WorkGroups)?;
        let given = self.contract.hierarchical_group.clone();
        Some(given.unwrap_or_else(|| range.local.to_vec()))
    }

    /// The local memory whose size is known, and whether that is all of it.
    pub fn local_bytes(&self, graph: &Graph) -> (Size, bool) {
        let held = FxHashSet::from_iter(self.accessors.iter().copied());
        let locals =
            (held.into_iter().map(|id| &graph[id])).filter(|it| it.kind == AccessorKind::Local);
        let of_accessors = locals.map(|it| {
            let element = Size::from(it.element_bytes.filter(|_| !it.range.is_empty())?);
            Some(it.range.iter().fold(element, |bytes, side| &bytes * side))
        });
        let of_arrays = self
            .contract
            .local_arrays
            .iter()
            .map(|it| it.map(Size::from));
        (of_accessors.chain(of_arrays)).fold((Size::default(), true), |(sum, is_all), bytes| {
            match bytes {
                Some(bytes) => (&sum + &bytes, is_all),
                None => (sum, false),
            }
        })
    }
}

/// All that a kernel does through one pointer.
#[derive(Clone, Debug)]
pub struct Trace {
    pub pointer: Traced,
    /// The capture or member, where it is one.
    pub name: Option<String>,
    /// In bytes. Their target is a region that only stands in for the pointer's.
    pub accesses: Vec<Access>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traced {
    /// An argument of a `kernel_args_restrict` kernel that shares this region with another.
    Restricted(RegionId),
    /// An annotated pointer with a `read_write_mode`. Its accesses have no position.
    Directed(Direction),
    /// What `get_pointer` or `get_multi_ptr` gives for this accessor, which has an offset.
    OfAccessor(AccessorId),
}
