//! Counts a unit's commands: `survey` finds them in the source, and `verdicts` looks for them in
//! the runs.

mod survey;
mod verdicts;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::Action;

pub use survey::command_words;

/// The calls that are spelled as commands, in source order.
#[derive(Clone, Default)]
pub struct Census {
    calls: Vec<Candidate>,
    /// Positions in `calls`, by the span of the call.
    positions: FxHashMap<Span, usize>,
    /// The unqualified names of the commands that syclcheck.toml describes.
    described: Vec<(Symbol, Action)>,
}

#[derive(Clone)]
struct Candidate {
    span: Span,
    name: Span,
    action: Action,
    /// The enclosing function, by name and by address.
    function: Option<(Symbol, usize)>,
    /// The spelling alone proves that the call is a command. Other libraries have a `parallel_for`
    /// too.
    is_sure: bool,
    is_parsed: bool,
    /// The call resolved to a function that is not a command.
    is_other: bool,
    /// A run has reached the call.
    is_met: bool,
    /// A table or syclcheck.toml describes a command of this name, so the call may be one even if
    /// the callee has a body.
    is_described: bool,
    /// A `free` was given a known queue or context.
    knows_queue: bool,
}

impl Census {
    fn candidate(&mut self, span: Span) -> Option<&mut Candidate> {
        self.positions.get(&span).map(|&at| &mut self.calls[at])
    }

    /// The names of the functions that contain commands.
    pub fn functions(&self) -> impl Iterator<Item = Symbol> {
        let sure = self.calls.iter().filter(|it| it.is_sure);
        sure.filter_map(|it| Some(it.function?.0))
    }

    pub fn is_free(&self, span: Span) -> bool {
        let position = self.positions.get(&span);
        position.is_some_and(|&at| self.calls[at].action == Action::Free)
    }

    /// Records that a call was evaluated. `is_other` says that its callee is known, and is not a
    /// command.
    pub fn note_call(&mut self, span: Span, is_live: bool, is_other: bool) {
        if let Some(call) = self.candidate(span) {
            call.is_other |= is_other;
            call.is_met |= is_live && (!is_other || call.is_described);
        }
    }

    pub fn note_known_queue(&mut self, span: Span) {
        if let Some(call) = self.candidate(span) {
            call.knows_queue = true;
        }
    }
}
