//! Commands and their kernels.

use std::rc::Rc;

use syclcheck_front::source::Span;

use super::{
    Access, AccessorId, CommandId, Contract, HostView, PointerCast, QueueId, RegionId, Site,
};
use crate::size::Size;

/// One call of `submit` or of a queue shortcut, and so also the SYCL event that it returns. A
/// command group has one command for each path through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupId(pub u32);

#[derive(Clone, Debug)]
pub struct Command {
    /// The call that issues the command.
    pub site: Site,
    /// The call of `submit` or of the queue's shortcut.
    pub submission: Option<Span>,
    pub kind: CommandKind,
    pub group: GroupId,
    pub queue: Option<QueueId>,
    /// The accessors built with the command's handler, including local ones, and the placeholders
    /// that it `require`s.
    pub requirements: Vec<AccessorId>,
    pub dependencies: Vec<GroupId>,
    /// The handler may have requirements that `requirements` lacks.
    pub unknown_requirements: bool,
    /// The command may wait for more than `dependencies`.
    pub unknown_dependencies: bool,
    /// A command that the same command group has already issued on every path to this one.
    pub earlier: Option<CommandId>,
    /// All of the command's memory accesses, in one work-item's program order. Copies and fills
    /// have them too.
    pub accesses: Vec<Access>,
    /// The command may also access escaped memory, or memory behind an unknown accessor.
    pub unknown_accesses: bool,
    /// The command uses a pipe, which may order it with other kernels and the host in ways that the
    /// graph doesn't show.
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
    /// Waits for `dependencies`, or with `all` for every earlier command of the queue. Later
    /// commands wait for the barrier.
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
    /// None for a single task, and if the number of dimensions is unknown.
    pub range: Option<NdRange>,
    /// The argument that gives the range.
    pub range_span: Span,
    /// The class of the kernel's parameter, if an `nd_range` launches a kernel that takes no
    /// `nd_item`.
    pub wrong_index: Option<&'static str>,
    /// The launch is inside a `try` that catches `nd_range_error`.
    pub expects_bad_range: bool,
    /// The work-group size that an attribute or a property requires. Empty if there is none, or it
    /// is unknown.
    pub required_work_group: Vec<u64>,
    pub required_sub_group: Option<u64>,
    /// Accesses that are recorded only for bounds checks: those to private arrays, and group
    /// copies.
    pub bounded_uses: Vec<Access>,
    /// The captured accessors, including those nested in captured objects.
    pub accessors: Vec<AccessorId>,
    /// The captured raw pointers, with their names.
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

/// The ranges of a launch, with one entry for each dimension. A launch without work-groups has an
/// unknown `local`.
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
    /// Holds the type's C++ spelling.
    NotDeviceCopyable(String),
}

#[derive(Clone, Debug)]
pub struct HostTask {
    /// The captured accessors, including those nested in captured objects.
    pub accessors: Vec<AccessorId>,
    /// The locals that the task captures by reference and uses, each with the site of its capture.
    /// Each local's lifetime ends with a `Free`.
    pub references: Vec<(RegionId, Site)>,
}
