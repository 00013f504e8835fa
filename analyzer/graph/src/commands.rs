//! Commands and their kernels.

use std::rc::Rc;

use syclcheck_front::source::Span;

use super::{
    Access, AccessorId, CommandId, Contract, HostView, PointerCast, QueueId, RegionId, Site,
};
use crate::size::Size;

/// One call of `submit` or of a queue's shortcut, and so the event that it returns.
/// A group has a command for each path through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupId(pub u32);

#[derive(Clone, Debug)]
pub struct Command {
    /// The call that issues it.
    pub site: Site,
    /// The call of `submit` or of the queue's shortcut.
    pub submission: Option<Span>,
    pub kind: CommandKind,
    pub group: GroupId,
    pub queue: Option<QueueId>,
    /// The accessors built with its handler, local ones too, and the placeholders that it `require`s.
    pub requirements: Vec<AccessorId>,
    pub dependencies: Vec<GroupId>,
    /// Its handler may have more requirements than these.
    pub unknown_requirements: bool,
    /// It may wait for more than `dependencies`.
    pub unknown_dependencies: bool,
    /// The command that the group has already issued on every path here.
    pub earlier: Option<CommandId>,
    /// All that it does to memory, in the order of one work-item. Copies and fills are here too.
    pub accesses: Vec<Access>,
    /// It may do more than `accesses`, to what has escaped or through an accessor that isn't known.
    pub unknown_accesses: bool,
    /// It uses a pipe, which may order it with other kernels and the host in ways that aren't shown.
    pub synchronizes: bool,
}

#[derive(Clone, Debug)]
pub enum CommandKind {
    Kernel(Kernel),
    HostTask(HostTask),
    /// `copy` and `memcpy`.
    Copy {
        from: CopySide,
        to: CopySide,
        bytes: Option<Size>,
    },
    /// `fill` and `memset`.
    Fill {
        to: CopySide,
        bytes: Option<Size>,
    },
    UpdateHost,
    /// Waits for `dependencies`, or with `all` for every earlier command of the queue; later ones
    /// wait for it.
    Barrier {
        all: bool,
    },
    /// The group issues no command, or one that moves no data that matters, such as `prefetch`.
    Nothing,
    Unknown,
}

impl CommandKind {
    pub fn noun(&self) -> &'static str {
        match self {
            CommandKind::Kernel(_) => "kernel",
            CommandKind::HostTask(_) => "host task",
            CommandKind::Copy { .. } => "copy",
            CommandKind::Fill { .. } => "fill",
            _ => "command",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CopySide {
    Accessor(AccessorId),
    Memory(HostView),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: Option<String>,
    /// The lambda's `[`, or the functor's class name.
    pub site: Site,
    pub launch: Launch,
    /// None for a single task, and where even the number of dimensions is unknown.
    pub range: Option<NdRange>,
    /// The argument that gives the range.
    pub range_span: Span,
    /// The class of its parameter, where an `nd_range` launches a kernel that takes no `nd_item`.
    pub wrong_index: Option<&'static str>,
    /// The launch stands in a `try` that catches `nd_range_error`.
    pub expects_bad_range: bool,
    /// By an attribute or a property. Empty where there is none, or that is not known.
    pub required_work_group: Vec<u64>,
    pub required_sub_group: Option<u64>,
    /// Uses of memory that are known only for their bounds: of its own arrays, and by group copies.
    pub bounded_uses: Vec<Access>,
    /// The accessors that it holds, however deeply.
    pub accessors: Vec<AccessorId>,
    /// The raw pointers that it holds, by name.
    pub pointers: Vec<(String, RegionId)>,
    pub bad_captures: Vec<BadCapture>,
    pub casts: Vec<(PointerCast, Site)>,
    pub has_reduction: bool,
    pub contract: Box<Contract>,
    /// The program has asked whether its device can use plain host memory.
    pub may_use_host_memory: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launch {
    SingleTask,
    Range,
    /// An `nd_range`, or `parallel_for_work_group`.
    WorkGroups,
    Unknown,
}

/// Each has an entry for every dimension. A launch without work-groups has an unknown `local`.
#[derive(Clone, Debug, PartialEq)]
pub struct NdRange {
    pub global: Rc<[Size]>,
    pub local: Rc<[Size]>,
    pub offset: Rc<[Size]>,
}

impl NdRange {
    pub fn groups(&self) -> Rc<[Size]> {
        (self.global.iter().zip(self.local.iter()))
            .map(|(global, local)| global.quotient(local))
            .collect()
    }
}

#[derive(Clone, Debug)]
pub struct BadCapture {
    pub name: String,
    pub problem: CaptureProblem,
    /// The first use in the kernel, or the functor's member.
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CaptureProblem {
    ByReference,
    ImplicitThis,
    Buffer,
    /// With the type, as C++.
    NotDeviceCopyable(String),
}

#[derive(Clone, Debug)]
pub struct HostTask {
    /// The accessors that it holds, however deeply.
    pub accessors: Vec<AccessorId>,
    /// The locals that it captures by reference and uses, at the capture. Each ends with a `Free`.
    pub references: Vec<(RegionId, Site)>,
}
