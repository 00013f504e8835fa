//! The program graph: what a translation unit does with memory, buffers and kernels, in program
//! order.
//!
//! Calls are inlined and short loops unrolled, so one source location may create many objects. An
//! object that the evaluator can no longer track gets an [`Event::Escape`]. The tables also hold
//! objects that no run reaches, from dead code and from discarded trial evaluations.

mod census;
mod commands;
mod contracts;
mod coverage;
mod dump;
mod guard;
mod interval;
pub mod kernel_code;
mod objects;
mod properties;
pub mod size;
mod skipped;
mod steps;

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use syclcheck_front::source::Span;

pub use census::*;
pub use commands::*;
pub use contracts::*;
pub use coverage::{Coverage, Gap, GapKind, Omitted};
pub use guard::{Condition, Guard, rests_on_unknown};
pub use interval::Interval;
pub use objects::*;
pub use properties::*;
pub use skipped::Skipped;
pub use steps::*;

#[derive(Debug, Default)]
pub struct Graph {
    /// One run for each entry point: `main` first, if there is one, then each function that nothing
    /// calls.
    pub runs: Vec<Run>,
    pub regions: Vec<Region>,
    pub buffers: Vec<Buffer>,
    pub accessors: Vec<Accessor>,
    pub queues: Vec<Queue>,
    pub commands: Vec<Command>,
    pub properties: PropertyFacts,
    pub contracts: ContractFacts,
    pub coverage: Coverage,
    /// The recorded code of each kernel launch. Empty unless an enabled rule reads it.
    pub invocations: Vec<kernel_code::Invocation>,
    /// The first kernel that a limit has kept out of `invocations`.
    pub unrecorded_kernel: Option<Span>,
}

#[derive(Debug)]
pub struct Run {
    pub name: String,
    pub span: Span,
    /// A run of any other function has unknown arguments, and unknown callers that may use its
    /// results.
    pub is_main: bool,
    /// Other runs call this function too. This run represents the callers that they don't show.
    pub repeats_function: bool,
    pub steps: Vec<Step>,
}

/// A source location, with the calls and the conditions that led there.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub span: Span,
    pub call: Option<Rc<Call>>,
    pub guard: Guard,
}

/// A call of one of the program's own functions. Command group functions and kernels don't count as
/// calls.
#[derive(Debug)]
pub struct Call {
    /// The callee's name, with its template arguments.
    pub callee: Rc<str>,
    pub is_template: bool,
    pub site: Site,
}

impl Site {
    /// The call stack, innermost call first.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        std::iter::successors(self.call.as_deref(), |call| call.site.call.as_deref())
    }
}

macro_rules! table {
    ($id:ident, $item:ty, $field:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub usize);

        impl Index<$id> for Graph {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }

        impl IndexMut<$id> for Graph {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0]
            }
        }
    };
}

table!(RegionId, Region, regions);
table!(BufferId, Buffer, buffers);
table!(AccessorId, Accessor, accessors);
table!(QueueId, Queue, queues);
table!(CommandId, Command, commands);

impl Graph {
    /// The source locations of all host events, in order. Accesses inside kernels are left out.
    pub fn host_side(&self) -> Vec<Span> {
        fn collect(steps: &[Step], spans: &mut Vec<Span>) {
            for step in steps {
                match step {
                    Step::Event(_, site) => spans.push(site.span),
                    Step::Branch(branch) => branch.arms.iter().for_each(|arm| collect(arm, spans)),
                    Step::Loop(Loop { body, .. }) | Step::Scope(_, body) => collect(body, spans),
                    Step::Leave(_) | Step::Stop => spans.push(Span::default()),
                }
            }
        }
        let mut spans = Vec::new();
        self.runs
            .iter()
            .for_each(|run| collect(&run.steps, &mut spans));
        spans
    }

    /// The buffer that owns the storage behind a sub-buffer or a reinterpreted one.
    pub fn root(&self, mut id: BufferId) -> BufferId {
        while let BufferSource::Sub { parent, .. } | BufferSource::Reinterpreted { parent } =
            self[id].source
        {
            id = parent;
        }
        id
    }
}
