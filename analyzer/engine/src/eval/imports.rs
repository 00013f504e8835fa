//! Imports other units into the evaluation, and rations the calls into them.

use rustc_hash::FxHashMap;
use syclcheck_front::source::FileId;
use syclcheck_front::syntax::ast::FunctionBody;

use super::program_relevance::ProgramRelevance;
use super::{Evaluator, startup, surveys};
use crate::ledger::Metered;
use crate::sema::entities::{Callee, InstanceId};
use crate::sema::linking::{Importer, Joined};
use crate::sema::overload::Candidate;

/// A call into another unit that takes at most this many steps is not counted.
const CHEAP_CALL_STEPS: u64 = 1_000;
/// Outside `main`, the step limits for the costly calls of one imported function, and of all.
/// Without them, each of a library's many entry points would evaluate the same start-up code.
const FUNCTION_STEPS: u64 = 50_000;
const TOTAL_STEPS: u64 = 600_000;

#[derive(Default)]
pub struct Imports {
    /// How many of the joined units the evaluator has absorbed.
    absorbed: usize,
    pub is_main_run: bool,
    pub has_spent_a_run: bool,
    /// The steps of the costly calls of each declared function that has been followed.
    costs: FxHashMap<InstanceId, u64>,
    total_cost: u64,
    /// Empty for a unit that is evaluated alone.
    pub relevance: ProgramRelevance,
}

impl<'a> Evaluator<'a> {
    /// Lets the runs follow calls into other units. Call it before `run_unit`.
    pub fn import_from(&mut self, importer: &'a dyn Importer) {
        self.sema.links.importer = Some(importer);
    }

    /// Evaluates the unit alone, but notes whether its runs use something that another unit
    /// defines. If it `stops` there, its other results must not be used.
    pub fn look_for_import(&mut self, importer: &'a dyn Importer, stops: bool) {
        self.sema.links.lookout = Some(importer);
        self.sema.links.stops_at_import = stops;
    }

    pub fn has_found_import(&self) -> bool {
        self.sema.links.has_found_import
    }

    /// The units that the runs have entered.
    pub fn imported_files(&self) -> Vec<FileId> {
        let joined = self.sema.links.joined.iter();
        joined.map(|it| it.unit.file).collect()
    }

    /// Whether some run has used up its budget, which it may not do without the other units.
    pub fn has_spent_a_run(&self) -> bool {
        self.imports.has_spent_a_run
    }

    pub fn is_given_up(&self) -> bool {
        self.gave_up()
    }

    /// The instance with the body that another unit defines, if the run can afford that.
    pub(super) fn link(&mut self, declared: InstanceId, chosen: &Candidate) -> InstanceId {
        let imports = &self.imports;
        let is_costly = || match imports.costs.get(&declared) {
            Some(0) => false,
            cost => cost.is_some_and(|&it| it > FUNCTION_STEPS) || imports.total_cost > TOTAL_STEPS,
        };
        if self.is_rationed(declared) && is_costly() {
            return declared;
        }
        let instance = self.sema().linked_instance(declared, chosen);
        self.absorb_joined_units();
        instance
    }

    /// Counts the cost of a linked call that began when `steps_used` was `before`.
    pub(super) fn note_linked_call(&mut self, declared: InstanceId, before: u64) {
        if self.is_rationed(declared) {
            let steps = Some(self.steps_used().saturating_sub(before));
            let cost = steps.filter(|&it| it > CHEAP_CALL_STEPS).unwrap_or(0);
            *self.imports.costs.entry(declared).or_default() += cost;
            // A call made from another unit is part of a call that is already counted.
            if self.sema.is_own(self.scope) {
                self.imports.total_cost += cost;
            }
        }
    }

    fn is_rationed(&self, declared: InstanceId) -> bool {
        let entities = &self.sema.entities;
        !self.imports.is_main_run
            && self.machine.command.is_none()
            && matches!(entities[declared].callee, Callee::Function(id)
                if matches!(entities[id].syntax.body, FunctionBody::Absent))
    }

    pub(super) fn absorb_joined_units(&mut self) {
        while let Some(&Joined { unit, root }) = self.sema.links.joined.get(self.imports.absorbed) {
            self.imports.absorbed += 1;
            self.misses_headers |= unit.misses_headers;
            self.machine.planning.has_device_kit |= unit.has_device_kit;
            let known = surveys::working_functions(&self.census, self.options);
            self.imports.relevance.add(&unit.tree, known);
            let touched =
                (unit.touched_before_main).get_or_init(|| startup::names_touched(&[&unit.tree]));
            self.survey_unit(&unit.tree, root, touched);
        }
    }
}
