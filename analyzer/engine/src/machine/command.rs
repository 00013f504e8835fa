//! What is gathered while the body of a kernel or host task runs.

use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::{Access, PointerCast, RegionId, Site};

use super::State;
use super::value::{CellId, Operand, Value};
use crate::sema::entities::{Constness, Local};

#[derive(Default)]
pub struct CommandContext {
    /// Regions with this index or a later one are the body's own variables.
    pub first_region: usize,
    pub first_range: usize,
    pub first_symbol: u32,
    pub first_step: u64,
    pub first_cell: u32,
    pub first_serial: u32,
    pub is_kernel: bool,
    /// The kernel's first argument.
    pub work_item: Option<Operand>,
    /// The target of a pointer that may point into several memories, all of which then count as
    /// used.
    pub mixed_memory: Option<RegionId>,
    pub traces: Traces,
    pub casts: Vec<(PointerCast, Site)>,
    pub bounded_uses: Vec<Access>,
}

/// The side effects of evaluating a body, besides its steps.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Traces {
    pub unknown_accesses: bool,
    /// Skipped code may have left the body early.
    pub unknown_control: bool,
    pub synchronizes: bool,
    /// The body read or changed host state that it doesn't capture.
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

impl State {
    /// A global that has one value for every launch doesn't count as host state.
    pub fn note_static(&mut self, global: &Local) {
        let is_blank =
            |cell: CellId| global.ty.is_unknown() && self.store[cell].value == Value::Unknown;
        let is_fixed = global.constness == Constness::Constant
            || global.ty.is_const() && !global.ty.builtin().is_some_and(Builtin::is_integer)
            || self.place_of(global).cell().is_some_and(is_blank);
        if let Some(command) = &mut self.command {
            command.traces.sees_host |= !is_fixed;
        }
    }

    pub fn note_variable(&mut self, local: &Local) {
        let cell = self.place_of(local).cell();
        if let Some(command) = &mut self.command {
            let is_copy = cell.is_some_and(|cell| cell.0 >= command.first_cell);
            let is_own = is_copy || local.serial >= command.first_serial;
            command.traces.sees_host |= !is_own && local.constness != Constness::Constant;
        }
    }
}
