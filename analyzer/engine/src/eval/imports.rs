//! What the evaluator takes over from each unit that joins the program.

use syclcheck_front::source::FileId;

use super::Evaluator;
use super::program_relevance::ProgramRelevance;
use crate::ledger::Metered;
use crate::sema::linking::{Importer, Joined};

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

    /// Evaluates the unit alone, but notes whether its runs use something that another one defines.
    /// If it `stops` there, nothing else that it has worked out may be used.
    pub fn look_for_import(&mut self, importer: &'a dyn Importer, stops: bool) {
        self.sema.links.lookout = Some(importer);
        self.sema.links.stops_at_import = stops;
    }

    pub fn has_found_import(&self) -> bool {
        self.sema.links.has_found_import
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
