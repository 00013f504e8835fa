//! The program graph: what a unit does with memory, buffers and kernels, in order.
//!
//! Calls are inlined and short loops unrolled, so one place in the source may stand for many objects.
//! Whatever the evaluator loses track of gets an [`Event::Escape`].
//! The tables also hold objects that no run reaches: those of dead code and of discarded attempts.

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
pub use coverage::{Coverage, Gap, GapKind};
pub use guard::{Condition, Guard, rests_on_unknown};
pub use interval::Interval;
pub use objects::*;
pub use properties::*;
pub use skipped::Skipped;
pub use steps::*;

#[derive(Debug, Default)]
pub struct Graph {
    /// `main` first, where there is one; then each function that nothing calls.
    pub runs: Vec<Run>,
    pub regions: Vec<Region>,
    pub buffers: Vec<Buffer>,
    pub accessors: Vec<Accessor>,
    pub queues: Vec<Queue>,
    pub commands: Vec<Command>,
    pub properties: PropertyFacts,
    pub contracts: ContractFacts,
    pub coverage: Coverage,
    /// Empty unless a rule reads them.
    pub invocations: Vec<kernel_code::Invocation>,
    /// The first kernel that a limit has kept out of `invocations`.
    pub unrecorded_kernel: Option<Span>,
}

#[derive(Debug)]
pub struct Run {
    pub name: String,
    pub span: Span,
    /// Any other run has unknown arguments, and callers that may use what it leaves behind.
    pub is_main: bool,
    /// Other runs call its function too. It stands for the callers that they don't show.
    pub repeats_function: bool,
    pub steps: Vec<Step>,
}

/// A place in the source, with the calls and the conditions that led there.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub span: Span,
    pub call: Option<Rc<Call>>,
    pub guard: Guard,
}

/// A call of one of the program's own functions. Command groups and kernels add none.
#[derive(Debug)]
pub struct Call {
    /// With its template arguments.
    pub callee: Rc<str>,
    pub is_template: bool,
    pub site: Site,
}

impl Site {
    /// Innermost first.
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
    /// The places of all events, in order: what kernels do inside is left out.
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
