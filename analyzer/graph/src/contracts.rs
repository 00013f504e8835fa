//! Contracts between host and kernel: pointer annotations, object properties, pipes, and what a
//! kernel needs of its device.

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
    /// Indexed by [`PipeId`].
    pub pipes: Vec<Pipe>,
    /// Every launch that is compiled, whether or not a run reaches it.
    pub launches: FxHashSet<Span>,
}

/// The properties that an object was constructed with.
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

/// An event that accesses no memory and orders no commands.
#[derive(Clone, Debug)]
pub enum Note {
    /// A pointer becomes an `annotated_arg` or `annotated_ptr`.
    Annotation(Annotation),
    /// The program queries a device or an object. Later branches may depend on the answer, and so
    /// may the devices of this queue and of all queues created after it.
    Asks(Question, QueueId),
    /// The program continues only if the device gives the required answer.
    Demands(Question),
    /// A call outside any `try` that throws because its object lacks a property.
    Lacks(Lack),
    Pipe(PipeUse),
    /// An `atomic_ref` names one address space, and its object lies in another.
    MisplacedAtomic {
        named: Space,
        actual: Space,
    },
    /// A kernel takes the pointer of an accessor that has an offset.
    OffsetPointer(AccessorId),
    /// For transfer plans: the symbol for a call's result has this value on the path that returns
    /// here.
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
    /// The `read_write_mode`, if it allows only reading or only writing.
    pub direction: Option<Direction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// A query that a program makes of its device, or of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// None if the aspect is unknown.
    Aspect(Option<Aspect>),
    SubGroupSize,
    WorkGroupSize,
    LocalMemory,
    /// The program asks which device it has, which implies the answers to the queries above.
    Identity,
    /// `has_property`.
    Property(PropertyKind),
}

#[derive(Clone, Debug)]
pub struct Lack {
    pub property: PropertyKind,
    /// The call is `get_profiling_info`; otherwise it is `get_property`.
    pub is_profiling: bool,
    /// "queue", "buffer" or "accessor".
    pub noun: &'static str,
    pub built: Site,
    /// The SYCL event is unknown, but no queue that the program has created so far has the
    /// property.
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
    /// The C++ spelling of the pipe's first template argument.
    pub name: String,
    /// The pipe's class allows the host to use it, or allows it to be a port of the FPGA design.
    pub may_be_port: bool,
}

/// A write to a pipe, or a blocking read from it. I/O pipes are left out.
#[derive(Clone, Debug)]
pub struct PipeUse {
    /// None if the pipe is unknown.
    pub pipe: Option<PipeId>,
    pub direction: Direction,
    /// The most times that one work-item makes this call. None if no bound is known.
    pub times: Option<Size>,
    /// Every work-item makes the call exactly `times` times.
    pub certain: bool,
    /// The other arm of a branch makes the same call, and one of the two uses holds the count for
    /// both.
    pub has_twin: bool,
}

/// The contract facts of one kernel launch.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// The notes from the kernel's body.
    pub notes: Vec<(Note, Site)>,
    /// The kernel calls code that was not followed.
    pub runs_unseen_code: bool,
    /// The regions that the kernel captures through annotated pointers, with the `buffer_location`
    /// in each pointer's type.
    pub located: Vec<(RegionId, i64)>,
    /// The kernel has `kernel_args_restrict`.
    pub is_restrict: bool,
    /// Recorded only for pointers whose accesses a rule must distinguish from other accesses to the
    /// same memory.
    pub traces: Vec<Trace>,
    /// The aspects that the kernel's code needs, each with its use. Recorded only with `--device`
    /// or for an editor.
    pub aspects: Vec<(Aspect, Site)>,
    /// The work-group size that `parallel_for_work_group` is given.
    pub hierarchical_group: Option<Vec<Size>>,
    /// The bytes of each `group_local_memory` call. None where unknown.
    pub local_arrays: Vec<Option<u64>>,
    /// The argument of the kernel's `reqd_sub_group_size`.
    pub sub_group_attribute: Option<Span>,
}

impl Kernel {
    /// The work-group size in each dimension: the required size, or else that of the launch.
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

    /// The bytes of local memory whose size is known, and whether the kernel uses no other local
    /// memory.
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

/// All of a kernel's accesses through one pointer.
#[derive(Clone, Debug)]
pub struct Trace {
    pub pointer: Traced,
    /// The name of the capture or member that holds the pointer, if any.
    pub name: Option<String>,
    /// Offsets are in bytes. The target of these accesses is a placeholder region, not the
    /// pointer's real one.
    pub accesses: Vec<Access>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traced {
    /// An argument of a `kernel_args_restrict` kernel that shares this region with another.
    Restricted(RegionId),
    /// An annotated pointer with a `read_write_mode`. Its accesses have no subscripts.
    Directed(Direction),
    /// The result of `get_pointer` or `get_multi_ptr` on this accessor, which has an offset.
    OfAccessor(AccessorId),
}
