//! Runs the body of a kernel or host task once, for any work-item.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Variable;
use syclcheck_graph::{
    Access, Command, CommandKind, Event, GroupId, Launch, PointerCast, RegionKind, Site, Step,
};

use super::contracts::BodyNotes;
use super::{CallSite, Language, Models};
use crate::ledger::{Budget, Metered};
use crate::machine::value::{NdRange, Operand, Place};
use crate::machine::{CommandContext, fold_command};
use crate::sema::types::Type;

/// What a body does to memory.
#[derive(Clone)]
pub(super) struct Effects {
    pub accesses: Vec<Access>,
    pub casts: Vec<(PointerCast, Site)>,
    pub bounded_uses: Vec<Access>,
    pub notes: BodyNotes,
    unknown_accesses: bool,
    /// A host task may wait for other commands itself.
    waits: bool,
    synchronizes: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Body<'r> {
    HostTask,
    /// A kernel whose accesses depend only on its object and this iteration space.
    Kernel(Launch, Option<&'r NdRange>),
    /// A kernel with reductions, or any other that takes more than its work-item.
    OtherKernel,
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// Calls the body without adding a frame to the call stack that findings show.
    pub(super) fn call_body(&mut self, body: &Operand, arguments: &[Operand], site: &CallSite<'a>) {
        if let Some(command) = &mut self.command {
            command.work_item = arguments.first().cloned();
        }
        self.full_expression(site.span, |this| {
            drop(this.cpp.call_object(body, arguments, site))
        });
    }

    /// `run` is given the command's own copy of the object.
    pub(super) fn run_command(
        &mut self,
        object: &Operand,
        body: Body,
        span: Span,
        run: impl FnOnce(&mut Self, &Operand),
    ) -> Effects {
        let first_region = self.regions.len();
        let start = self.begin_trial();
        let copy = self.own_copy(object);
        let inputs = match body {
            Body::Kernel(launch, range) => self.kernel_inputs(&copy, launch, range),
            _ => None,
        };
        let replayed = inputs
            .as_ref()
            .and_then(|it| self.replay_kernel(copy.ty, it));
        let mut context = CommandContext {
            first_region,
            first_range: self.path.range_count(),
            first_symbol: Variable::next_number(),
            first_step: self.ledger().budgets.spent(),
            first_cell: start.mark.cells,
            first_serial: self.tables().scopes.serial(),
            is_kernel: !matches!(body, Body::HostTask),
            ..Default::default()
        };
        let host_steps = self.steps.len();
        if replayed.is_none() {
            context = self.in_command(context, span, |this| run(this, &copy));
        }
        let steps = self.steps.split_off(host_steps);
        let mut changes = self.store.changes(start.mark);
        self.end_trial(&start);
        self.discard_jumps(&start);
        changes.retain(|(cell, _)| {
            self.store[*cell].name.is_some() || self.store[*cell].region.is_some()
        });
        // A kernel can't change the host's numbers, even if code that was skipped names them.
        if self.planning.is_on && context.is_kernel {
            changes.retain(|(cell, _)| {
                self.store[*cell].ty.builtin().is_none() || self.store[*cell].region.is_some()
            });
        }
        for (cell, value) in changes {
            if value != self.store[cell].value {
                context.traces.sees_host = true;
                self.machine().clobber(cell, span);
            }
        }
        replayed.unwrap_or_else(|| {
            let effects = self.effects(steps, &mut context);
            if let Some(inputs) = inputs {
                self.record_kernel(copy.ty, inputs, &effects, &context);
            }
            effects
        })
    }

    /// Copying reads the host's arrays in the object; the copies are the command's own.
    fn own_copy(&mut self, object: &Operand) -> Operand {
        let original = |place| Operand::place(object.ty, place, object.span);
        let value = self
            .cpp
            .take(&object.as_place().map_or(object.clone(), original));
        let ty = object.ty.unqualified();
        Operand::place(
            ty,
            Place::Cell(self.machine().object_cell(ty, value)),
            object.span,
        )
    }

    /// A body has a budget of its own, and spends none of the run's.
    fn in_command(
        &mut self,
        mut context: CommandContext,
        span: Span,
        run: impl FnOnce(&mut Self),
    ) -> CommandContext {
        if context.is_kernel {
            let region =
                (self.machine()).add_region(RegionKind::Unknown, Type::UNKNOWN, None, span);
            context.mixed_memory = Some(region);
        }
        let outer = self.command.replace(context);
        self.path.forget_writes();
        self.path.guard = Default::default();
        self.within(Budget::Command, |this| {
            run(this);
            if this.out_of_budget() {
                let reason = format!(
                    "its body takes more than {} steps, \
                     so what its later calls and loops do is unknown",
                    Budget::Command.steps()
                );
                this.note_skipped(span, &reason);
            }
        });
        std::mem::replace(&mut self.command, outer).unwrap_or_default()
    }

    fn effects(&mut self, steps: Vec<Step>, context: &mut CommandContext) -> Effects {
        let (mut accesses, mut waits) = (Vec::new(), false);
        let mut notes = BodyNotes::default();
        for step in fold_command(steps) {
            notes.add(&step);
            if let Step::Event(Event::Submit(_) | Event::UnseenWork, site) = &step
                && self.planning.is_on
                && !context.is_kernel
            {
                self.emit(Event::UnseenWork, site.span);
            }
            match step {
                Step::Event(Event::Access(mut access), _) => {
                    access.certain &= !context.traces.unknown_control;
                    access.dense &= !context.traces.unknown_control;
                    accesses.push(access);
                }
                Step::Event(Event::Escape(_), _) => {
                    context.traces.sees_host = true;
                    self.steps.push(step);
                }
                Step::Event(Event::Wait(_) | Event::UnknownCall | Event::Submit(_), _) => {
                    waits |= !context.is_kernel
                }
                _ => {}
            }
        }
        Effects {
            accesses,
            waits,
            notes,
            casts: std::mem::take(&mut context.casts),
            bounded_uses: std::mem::take(&mut context.bounded_uses),
            unknown_accesses: context.traces.unknown_accesses,
            synchronizes: context.traces.synchronizes,
        }
    }

    pub(super) fn issue_body(
        &mut self,
        group: GroupId,
        kind: CommandKind,
        effects: Effects,
        span: Span,
    ) {
        let command = self.new_command(group, kind, span);
        self.issue(Command {
            accesses: effects.accesses,
            unknown_accesses: effects.unknown_accesses,
            synchronizes: effects.synchronizes,
            unknown_dependencies: command.unknown_dependencies || effects.waits,
            ..command
        });
    }
}
