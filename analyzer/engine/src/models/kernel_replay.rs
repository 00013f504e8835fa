//! A kernel that is launched again with the same inputs is not run again: its accesses are copied.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_graph::size::{Renumbering, Size, Variable};
use syclcheck_graph::{Access, Call, Guard, Interval, Site, Target};

use super::command_bodies::Effects;
use super::kernel_inputs::Inputs;
use super::{Language, Models};
use crate::ledger::Metered;
use crate::machine::CommandContext;
use crate::sema::types::Type;

/// How many launches of one kernel are remembered.
const MAX_RECORDINGS: usize = 8;
/// A shorter kernel is quicker to run again than to replay.
const MIN_STEPS: u64 = 60;

/// The recordings of each kernel, oldest first.
pub type Recordings = FxHashMap<Type, VecDeque<Recording>>;

pub struct Recording {
    inputs: Inputs,
    effects: Effects,
    /// The size variables that the recorded run created.
    variables: Range<u32>,
    /// The call that contained the launch.
    call: Option<Rc<Call>>,
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn record_kernel(
        &mut self,
        kernel: Type,
        inputs: Inputs,
        effects: &Effects,
        context: &CommandContext,
    ) {
        let is_held = |access: &Access| inputs.targets.contains(&access.target);
        if self.ledger().budgets.spent() - context.first_step < MIN_STEPS
            || context.traces.sees_host
            || !effects.casts.is_empty()
            || !effects.notes.is_empty()
            || !effects.accesses.iter().all(is_held)
        {
            return;
        }
        let call = self.call.clone();
        let recordings = self.cpp.launches().recordings.entry(kernel).or_default();
        if recordings.len() == MAX_RECORDINGS {
            recordings.pop_front();
        }
        recordings.push_back(Recording {
            inputs,
            effects: effects.clone(),
            variables: context.first_symbol..Variable::next_number(),
            call,
        });
    }

    pub(super) fn replay_kernel(&mut self, kernel: Type, inputs: &Inputs) -> Option<Effects> {
        let call = self.call.clone();
        let recordings = self.cpp.launches().recordings.get(&kernel)?;
        let recording = recordings.iter().find(|it| it.inputs.matches(inputs))?;
        let mut replay = Replay {
            recording,
            targets: &inputs.targets,
            variables: Renumbering::of(recording.variables.clone()),
            calls: FxHashMap::default(),
            guards: FxHashMap::default(),
        };
        replay.calls.insert(address(&recording.call), call);
        let mut effects = recording.effects.clone();
        for access in effects.accesses.iter_mut().chain(&mut effects.bounded_uses) {
            replay.adapt(access)?;
        }
        self.charge(effects.accesses.len());
        self.events += effects.accesses.len();
        Some(effects)
    }
}

struct Replay<'r> {
    recording: &'r Recording,
    targets: &'r [Target],
    variables: Renumbering,
    /// The replayed version of each recorded call, keyed by its address.
    calls: FxHashMap<usize, Option<Rc<Call>>>,
    guards: FxHashMap<usize, Guard>,
}

impl Replay<'_> {
    fn adapt(&mut self, access: &mut Access) -> Option<()> {
        let recorded = &self.recording.inputs.targets;
        // Any other target is an array of the kernel's own.
        if let Some(position) = recorded.iter().position(|&it| it == access.target) {
            access.target = *self.targets.get(position)?;
        }
        access.site.guard = (access.site.guard).renumbered(&self.variables, &mut self.guards);
        access.width = self.variables.apply(&access.width);
        access.site.call = self.call(&access.site.call);
        let renumber = |size: &mut Size| *size = self.variables.apply(size);
        access.subscript.iter_mut().for_each(renumber);
        for Interval { start, end } in &mut access.extent {
            [start, end].into_iter().for_each(renumber);
        }
        Some(())
    }

    fn call(&mut self, recorded: &Option<Rc<Call>>) -> Option<Rc<Call>> {
        if let Some(known) = self.calls.get(&address(recorded)) {
            return known.clone();
        }
        let call = recorded.as_deref()?;
        let call = Some(Rc::new(Call {
            callee: call.callee.clone(),
            is_template: call.is_template,
            site: Site {
                span: call.site.span,
                call: self.call(&call.site.call),
                guard: Guard::default(),
            },
        }));
        self.calls.insert(address(recorded), call.clone());
        call
    }
}

fn address(call: &Option<Rc<Call>>) -> usize {
    call.as_ref().map_or(0, |call| Rc::as_ptr(call) as usize)
}
