//! The machine's state.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::{Call, Event, Graph, Note, Site, Step};

use super::blind_spots::BlindSpots;
use super::groups::GroupState;
use super::handles::Handles;
use super::memory::RegionState;
use super::mode::Mode;
use super::planning::Planning;
use super::store::Store;
use super::variables::Variables;
use super::{Cleanup, CommandContext, Control, Path};
use crate::sema::entities::Constness;

/// The machine's state. Its methods need no C++ types, and run no code.
#[derive(Default)]
pub struct State {
    pub graph: Graph,
    /// The steps of the current run, or of the innermost open branch or loop.
    pub steps: Vec<Step>,
    /// How many events and command accesses have been created, in all runs.
    pub events: usize,
    pub mode: Mode,
    pub constant: ConstantContext,
    pub store: Store,
    pub variables: Variables,
    pub regions: Vec<RegionState>,
    pub handles: Handles,
    pub groups: Vec<GroupState>,
    pub path: Path,
    pub control: Control,
    /// The live variables and temporaries, oldest first.
    pub cleanups: Vec<Cleanup>,
    pub call: Option<Rc<Call>>,
    pub command: Option<CommandContext>,
    pub kept: Kept,
    pub planning: Planning,
    pub blind_spots: BlindSpots,
}

/// What unseen code has been given so far in this run, and may use whenever it runs again.
#[derive(Clone, Copy, Default)]
pub struct Kept {
    /// A function or closure that can reach the program's globals.
    pub code: bool,
    /// A queue or an event.
    pub handles: bool,
    /// A queue that the run has built.
    pub own_queue: bool,
}

/// Whether the expression being evaluated is a constant expression so far.
#[derive(Clone, Copy, Default)]
pub struct ConstantContext {
    pub constness: Constness,
    /// Locals declared before this lie outside the expression.
    pub first_serial: u32,
    /// The call depth at which the expression began.
    pub depth: u32,
}

impl State {
    pub fn site(&self, span: Span) -> Site {
        Site {
            span,
            call: self.call.clone(),
            guard: self.path.guard.clone(),
        }
    }

    pub fn emit(&mut self, event: Event, span: Span) {
        if self.mode.is_live() && !self.path.dead {
            self.events += 1;
            self.steps.push(Step::Event(event, self.site(span)));
        }
    }

    pub fn note(&mut self, note: Note, span: Span) {
        self.emit(Event::Note(Box::new(note)), span);
    }

    pub fn taint(&mut self, constness: Constness) {
        self.constant.constness = self.constant.constness.max(constness);
    }
}
