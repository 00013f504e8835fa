//! What a pass keeps of a unit beside its graph, for the rules and for a second evaluation.

use rustc_hash::FxHashMap;
use syclcheck_checks::rules::{self, Checked, Context};
use syclcheck_engine::{Cancel, Evaluator};
use syclcheck_front::headers::LibraryFacts;
use syclcheck_front::options::Options;
use syclcheck_front::preprocess::WrittenFile;
use syclcheck_front::source::{FileId, Sources};
use syclcheck_front::syntax::ast;
use syclcheck_graph::{Coverage, Graph};

use crate::coverage;
use crate::imports::Answers;

pub(crate) struct ParsedUnit {
    pub file: FileId,
    pub tree: ast::Unit,
    pub library: LibraryFacts,
    pub written: Vec<WrittenFile>,
    pub text_coverage: Coverage,
    pub cancel: Cancel,
    /// The imported units, if the runs enter other files.
    pub other_units: Option<Answers>,
}

impl ParsedUnit {
    pub fn context<'a>(
        &'a self,
        graph: &'a Graph,
        options: &'a Options,
        sources: &'a Sources,
    ) -> Context<'a> {
        Context::new(
            graph,
            options,
            sources,
            &self.library,
            &self.tree.attributes,
            &self.written,
        )
    }

    /// Evaluates the unit again, with a run on unknown arguments for each function whose callers
    /// are not all seen. A fix that holds for those runs too is safe.
    pub fn vet_fixes_for_any_caller(
        &self,
        checked: &mut Checked,
        options: &Options,
        sources: &Sources,
    ) {
        if checked.open_functions.is_empty() {
            return;
        }
        let mut evaluator = Evaluator::new(options, &self.text_coverage, self.cancel.clone());
        if let Some(others) = &self.other_units {
            evaluator.import_from(others);
        }
        evaluator.run_unit(&self.tree, self.file);
        evaluator.run_for_any_caller(&checked.open_functions);
        let graph = coverage::finish(evaluator, self.file, &self.text_coverage, &mut Vec::new());
        let context = self.context(&graph, options, sources);
        let again = rules::check(&context, |_| true, &mut Vec::new()).diagnostics;
        let fixes: FxHashMap<_, _> = (again.into_iter())
            .map(|it| ((it.rule, it.span), it.fix))
            .collect();
        for diagnostic in &mut checked.diagnostics {
            if let Some(fix) = &mut diagnostic.fix
                && let Some(Some(vetted)) = fixes.get(&(diagnostic.rule, diagnostic.span))
                && vetted.safe
                && vetted.edits == fix.edits
            {
                fix.clone_from(vetted);
            }
        }
    }
}
