//! Runs the body of a kernel or host task once, for any work-item.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::size::Variable;
use syclcheck_graph::{
    Access, Command, CommandKind, Event, GroupId, Launch, PointerCast, Site, Step,
};

use crate::flow::evaluator::KERNEL_BUDGET;
use crate::flow::state::fold_command;
use crate::flow::value::{CellId, NdRange, Operand, Place, Value};
use crate::flow::{CallSite, Evaluator};
use crate::sema::entities::{Constness, Local};

/// What is gathered while the body of a kernel or host task runs.
#[derive(Default)]
pub struct CommandContext {
    /// Regions from here on are the body's own variables.
    pub first_region: usize,
    pub first_range: usize,
    pub first_symbol: u32,
    pub first_step: u64,
    first_cell: u32,
    first_serial: u32,
    pub is_kernel: bool,
    pub traces: Traces,
    pub casts: Vec<(PointerCast, Site)>,
}

/// What a body's code leaves behind besides its steps.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Traces {
    pub unknown_accesses: bool,
    /// Something that was skipped may have left the body early.
    pub unknown_control: bool,
    pub synchronizes: bool,
    /// It read or changed something of the host's that it doesn't hold.
    pub sees_host: bool,
}

impl Traces {
    pub fn add(&mut self, other: Traces) {
        self.unknown_accesses |= other.unknown_accesses;
        self.unknown_control |= other.unknown_control;
        self.synchronizes |= other.synchronizes;
        self.sees_host |= other.sees_host;
    }
}

impl CommandContext {
    pub fn note_variable(&mut self, local: &Local) {
        let is_copy = local
            .place
            .cell()
            .is_some_and(|cell| cell.0 >= self.first_cell);
        let is_own = is_copy || local.serial >= self.first_serial;
        self.traces.sees_host |= !is_own && local.constness != Constness::Constant;
    }
}

/// What a body does to memory.
#[derive(Clone)]
pub(super) struct Effects {
    pub accesses: Vec<Access>,
    pub casts: Vec<(PointerCast, Site)>,
    unknown_accesses: bool,
    synchronizes: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Body<'r> {
    HostTask,
    /// Its accesses depend on nothing but its object and this iteration space.
    Kernel(Launch, Option<&'r NdRange>),
    /// A kernel with reductions, or any other that takes more than its work-item.
    OtherKernel,
}

impl<'a> Evaluator<'a> {
    /// A global that says the same to every launch doesn't count as the host's state.
    pub(in crate::flow) fn note_static(&mut self, global: &Local) {
        let is_blank =
            |cell: CellId| global.ty.is_unknown() && self.store[cell].value == Value::Unknown;
        let is_fixed = global.constness == Constness::Constant
            || global.ty.is_const() && !global.ty.builtin().is_some_and(Builtin::is_integer)
            || global.place.cell().is_some_and(is_blank);
        if let Some(command) = &mut self.command {
            command.traces.sees_host |= !is_fixed;
        }
    }

    /// Without a frame of its own in the trace of calls.
    pub(super) fn call_body(&mut self, body: &Operand, arguments: &[Operand], site: &CallSite<'a>) {
        self.full_expression(site.span, |this| {
            drop(this.call_object(body, arguments, site))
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
            first_step: self.work,
            first_cell: start.mark.cells,
            first_serial: self.scopes.serial(),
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
        for (cell, value) in changes {
            if value != self.store[cell].value {
                context.traces.sees_host = true;
                self.clobber(cell, span);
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
        let value = self.take(&object.as_place().map_or(object.clone(), original));
        let ty = object.ty.unqualified();
        Operand::place(ty, Place::Cell(self.object_cell(ty, value)), object.span)
    }

    /// A body has a budget of its own, and spends none of the run's.
    fn in_command(
        &mut self,
        context: CommandContext,
        span: Span,
        run: impl FnOnce(&mut Self),
    ) -> CommandContext {
        let (before, limit) = (context.first_step, self.work_limit);
        let outer = self.command.replace(context);
        self.work_limit = self.work + KERNEL_BUDGET;
        self.path.forget_writes();
        run(self);
        if self.out_of_budget() {
            let reason = format!(
                "its body takes more than {KERNEL_BUDGET} steps, \
                 so what its later calls and loops do is unknown"
            );
            self.note_skipped(span, &reason);
        }
        self.work_limit = limit + (self.work - before);
        std::mem::replace(&mut self.command, outer).unwrap_or_default()
    }

    fn effects(&mut self, steps: Vec<Step>, context: &mut CommandContext) -> Effects {
        let mut accesses = Vec::new();
        for step in fold_command(steps) {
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
                _ => {}
            }
        }
        Effects {
            accesses,
            casts: std::mem::take(&mut context.casts),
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
            ..command
        });
    }
}
