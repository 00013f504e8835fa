//! The evaluations of one pass: of the unit alone, and together with the files that it calls.

use syclcheck_checks::rules;
use syclcheck_engine::{
    EditedFunction, Evaluator, Importer, KernelGap, KernelReport, SharedSurveys, Signatures,
    Surroundings,
};
use syclcheck_front::options::{Effort, Options};
use syclcheck_front::preprocess::Preprocessed;
use syclcheck_front::source::FileId;
use syclcheck_graph::{Coverage, Graph, Skipped};

use crate::{Session, coverage, kernels};

/// What every evaluation of the pass starts from.
pub(crate) struct Subject<'a> {
    pub file: FileId,
    pub unit: &'a Preprocessed,
    pub surroundings: Surroundings<'a>,
    pub text: &'a Coverage,
    pub describes_kernels: bool,
    pub options: &'a Options,
    pub session: &'a Session,
    pub surveys: SharedSurveys,
}

pub(crate) struct Evaluation {
    pub graph: Graph,
    pub skipped: Vec<Skipped>,
    pub kernels: Vec<KernelReport>,
    pub kernel_gaps: Vec<KernelGap>,
    pub edited: Option<EditedFunction>,
    pub steps: u64,
}

pub(crate) enum Evaluations {
    Alone(Evaluation),
    /// Following the unit's calls into other files has exhausted its budget.
    GivenUp(Evaluation),
    Linked {
        linked: Evaluation,
        /// The sources that the runs have entered.
        joined: Vec<FileId>,
        /// The evaluation of the unit alone. Made only for a sidecar, or if a limit has cut the
        /// linked runs short.
        alone: Option<Box<Evaluation>>,
    },
}

impl Evaluation {
    pub fn is_cut_short(&self) -> bool {
        self.skipped.iter().any(|it| it.limit)
    }
}

impl Subject<'_> {
    pub fn alone(&self) -> Evaluation {
        let mut evaluator = self.start(self.options);
        evaluator.run_unit(self.surroundings.tree, self.file);
        self.finish(evaluator, self.describes_kernels)
    }

    /// A unit that needs nothing from another file is evaluated once, as if it were alone.
    pub fn with(&self, importer: &dyn Importer) -> Evaluations {
        let tree = self.surroundings.tree;
        // A sidecar's facts must not depend on the surrounding files.
        let needs_alone = self.options.all_kernels && self.describes_kernels;
        let mut first = self.start(self.options);
        first.look_for_import(importer, !needs_alone);
        first.run_unit(tree, self.file);
        // With more code to follow, the budget would only be exhausted again.
        if !first.has_found_import() || needs_alone && first.is_given_up() {
            return Evaluations::Alone(self.finish(first, self.describes_kernels));
        }
        let alone = Some(first).filter(|_| needs_alone);
        let alone = alone.map(|it| self.finish(it, true));
        // Beside a sidecar, the linked runs only look for errors, so they needn't be thorough.
        let abridged = self.options.all_kernels.then(|| Options {
            effort: Effort::Abridged {
                defers_headers: false,
            },
            ..self.options.clone()
        });
        let options = abridged.as_ref().unwrap_or(self.options);
        let mut second = self.start(options);
        second.import_from(importer);
        second.run_unit(tree, self.file);
        if second.is_given_up() {
            drop(second);
            return Evaluations::GivenUp(alone.unwrap_or_else(|| self.alone()));
        }
        let joined = second.imported_files();
        let may_go_alone = self.options.effort == Effort::Full || second.has_spent_a_run();
        let linked = self.finish(second, self.describes_kernels && !needs_alone);
        let alone = alone.or_else(|| (may_go_alone && linked.is_cut_short()).then(|| self.alone()));
        Evaluations::Linked {
            linked,
            joined,
            alone: alone.map(Box::new),
        }
    }

    fn start<'e>(&'e self, options: &'e Options) -> Evaluator<'e> {
        let mut evaluator = Evaluator::new(options, self.text, self.session.cancel.clone());
        evaluator.share_surveys(&self.surveys);
        if rules::read_kernel_code(self.options) {
            evaluator.keep_kernel_objects();
        }
        evaluator
    }

    fn finish<'e>(&'e self, mut evaluator: Evaluator<'e>, describes_kernels: bool) -> Evaluation {
        let cancel = &self.session.cancel;
        let (edited, steps) = (evaluator.edited_function(), evaluator.steps());
        Signatures::of(&mut evaluator).note_required_sizes();
        let (mut kernels, mut kernel_gaps) = (Vec::new(), Vec::new());
        if describes_kernels {
            let describe = |evaluator: &mut Evaluator<'e>| {
                kernels::describe(evaluator, self.file, self.unit, &self.surroundings)
            };
            (kernels, kernel_gaps) = describe(&mut evaluator);
            // An evaluator's results can't be trusted once its budget is spent.
            if self.options.all_kernels && evaluator.lacked_budget() {
                let mut lister = Evaluator::new(self.options, self.text, cancel.clone());
                lister.share_surveys(&self.surveys);
                lister.list_kernels(self.surroundings.tree);
                (kernels, kernel_gaps) = describe(&mut lister);
            }
        }
        for kernel in &mut kernels {
            kernel.span = self.session.sources().spelling(kernel.span);
        }
        Signatures::of(&mut evaluator).record_kernel_code(self.file, cancel.clone());
        let mut skipped = Vec::new();
        let graph = coverage::finish(evaluator, self.file, self.text, &mut skipped);
        Evaluation {
            graph,
            skipped,
            kernels,
            kernel_gaps,
            edited,
            steps,
        }
    }
}
