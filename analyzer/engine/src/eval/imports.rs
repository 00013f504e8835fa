//! What the evaluator takes over from each unit that joins the program.

use syclcheck_front::source::FileId;

use super::Evaluator;
use super::program_relevance::ProgramRelevance;
use crate::ledger::Metered;
use crate::sema::linking::{Importer, Joined, Wanted};

#[derive(Default)]
pub struct Imports {
    /// How many of the joined units have been taken over.
    absorbed: usize,
    /// Empty for a unit that is evaluated alone.
    pub relevance: ProgramRelevance,
}

impl<'a> Evaluator<'a> {
    /// Lets the runs go into other units. Call it before `run_unit`.
    pub fn import_from(&mut self, importer: &'a dyn Importer) {
        self.sema.links.importer = Some(importer);
    }

    /// Without an importer: what the runs have used, and the unit does not define.
    pub fn take_missed(&mut self) -> Vec<Wanted> {
        std::mem::take(&mut self.sema.links.missed)
    }

    /// The units that the runs have gone into.
    pub fn imported_files(&self) -> Vec<FileId> {
        let joined = self.sema.links.joined.iter();
        joined.map(|it| it.unit.file).collect()
    }

    pub fn is_given_up(&self) -> bool {
        self.gave_up()
    }

    pub(super) fn absorb_joined_units(&mut self) {
        while let Some(&Joined { unit, root }) = self.sema.links.joined.get(self.imports.absorbed) {
            self.imports.absorbed += 1;
            self.misses_headers |= unit.misses_headers;
            self.machine.planning.has_device_kit |= unit.has_device_kit;
            let relevance = self.relevance_of(&unit.tree);
            self.imports.relevance.add(&unit.tree, &relevance);
            self.survey_unit(&unit.tree, root);
        }
    }
}
