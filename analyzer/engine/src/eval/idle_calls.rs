//! Skips repeated calls of idle functions: those that a kernel passes only numbers, and that were
//! seen to do nothing but compute a floating-point result.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;

use super::Evaluator;
use crate::machine::Traces;
use crate::machine::value::{Operand, Value};
use crate::sema::entities::{Callee, InstanceId};
use crate::sema::types::Type;

impl Evaluator<'_> {
    /// Whether the call's types show that it can matter only through events.
    pub(super) fn may_be_idle(&self, instance: InstanceId, this: Option<&Operand>) -> bool {
        let entry = &self.sema.entities[instance];
        self.machine.mode.is_live()
            && !self.machine.mode.constant_required
            && self.machine.command.as_ref().is_some_and(|it| it.is_kernel)
            && this.is_none()
            && matches!(entry.callee, Callee::Function(_))
            && entry
                .result
                .and_then(Type::builtin)
                .is_some_and(Builtin::is_float)
            && entry.parameters.iter().all(|ty| ty.builtin().is_some())
    }

    /// Skips the call, but still reads its arguments.
    pub(super) fn skip_idle_call(
        &mut self,
        instance: InstanceId,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        let parameters = self.sema.entities[instance].parameters.clone();
        self.pass_arguments(operands, &parameters);
        self.launches.contracts.aspects.repeat_call(instance);
        let result = self.sema.entities[instance].result.unwrap_or(Type::UNKNOWN);
        self.machine().unknown_result(result, span)
    }

    /// Runs a call that `may_be_idle`, and records whether it was idle.
    pub(super) fn run_and_note_idleness(
        &mut self,
        instance: InstanceId,
        run: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (steps, untaken, outer) = (
            self.machine.steps.len(),
            self.untaken_code,
            self.take_traces(),
        );
        let uses = self.launches.contracts.aspects.count();
        let value = run(self);
        (self.launches.contracts.aspects).remember_call(instance, uses);
        let Some(command) = &mut self.machine.command else {
            return value;
        };
        let left_none = command.traces == Traces::default();
        command.traces.add(outer);
        // If a branch was not taken, other arguments may take it, so the function doesn't count as
        // idle.
        self.sema.entities[instance].is_idle = value == Value::Unknown
            && (steps, untaken) == (self.machine.steps.len(), self.untaken_code)
            && !self.machine.path.dead
            && left_none;
        value
    }

    fn take_traces(&mut self) -> Traces {
        let command = self.machine.command.as_mut();
        command.map_or_else(Traces::default, |it| std::mem::take(&mut it.traces))
    }
}
