//! `command_graph`: while one records, a submitted command runs only when the graph does.

use syclcheck_graph::{Command, CommandKind, Target};

use super::{Language, Models, Origin};
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::value::{Operand, Place, Value};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// Counts the queues that are recording. The call itself has no model.
    pub(super) fn count_recordings(&mut self, method: &str, operands: &[Operand]) {
        let Some(cell) = self.cpp.launches().recording_queues else {
            return;
        };
        let count = match &self.store[cell].value {
            Value::Integer(count) => count.value(),
            _ => None,
        };
        let is_one = operands
            .first()
            .is_some_and(|it| self.types().library_class(it.ty) == Some(Class::Queue));
        let count = match method {
            "begin_recording" => count.filter(|_| is_one).map(|it| it + 1),
            "end_recording" => count.map(|it| (it - 1).max(0)),
            _ => return,
        };
        self.store
            .set(cell, count.map_or(Value::Unknown, Value::number));
    }

    /// Once the run has a graph, unseen code of the program may start to record into it.
    pub fn note_unseen_graph_use(&mut self, origin: Origin, operands: &[Operand]) {
        let is_graph =
            |it: &Operand| self.types().library_class(it.ty) == Some(Class::CommandGraph);
        let is_given_graph = operands.iter().any(is_graph);
        let is_host = self.command.is_none() && self.mode.is_live();
        let launches = self.cpp.launches();
        launches.has_graph |= is_given_graph;
        if is_host
            && launches.has_graph
            && origin != Origin::Library
            && let Some(cell) = launches.recording_queues
        {
            self.store.set(cell, Value::Unknown);
        }
    }

    /// All that a recorded command uses is given to the graph, which may run it at any time.
    pub(super) fn defer_if_recorded(&mut self, command: &mut Command) {
        let cell = self.cpp.launches().recording_queues;
        if cell.is_none_or(|cell| self.store[cell].value == Value::number(0)) {
            return;
        }
        let span = command.site.span;
        let used = command
            .accesses
            .drain(..)
            .map(|access| match access.target {
                Target::Accessor(accessor) => Value::Accessor(accessor),
                region => Value::Pointer(Place::at(region, None)),
            });
        let required = command.requirements.iter().copied().map(Value::Accessor);
        for value in Vec::from_iter(used.chain(required)) {
            self.machine().escape(&value, span);
        }
        self.note_skipped(
            span,
            "a graph may record this command, so when it runs is unknown",
        );
        command.kind = CommandKind::Unknown;
        command.unknown_accesses = true;
        command.unknown_dependencies = true;
        command.unknown_requirements = true;
    }
}
