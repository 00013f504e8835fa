//! One pass over a unit, host or device, from its tokens to its program graph.

use syclcheck_checks::{rules, transfers};
use syclcheck_engine::{SharedSurveys, Surroundings, defines_main};
use syclcheck_front::headers::{Implementation, LibraryFacts};
use syclcheck_front::options::{Effort, Options};
use syclcheck_front::preprocess::{Doubt, Preprocessed, ProblemKind};
use syclcheck_front::source::{FileId, Sources};
use syclcheck_graph::{Graph, RegionKind, Skipped};

use crate::evaluation::{Evaluations, Subject};
use crate::imports::{Linking, Loader, Request, may_call_sycl};
use crate::parsed_unit::ParsedUnit;
use crate::session::is_among;
use crate::{Report, Session, census, guesses};

pub(crate) struct Evaluated {
    /// The report, still without findings and plans.
    pub report: Report,
    /// None where the unit reaches no SYCL, or could not be preprocessed.
    program: Option<Program>,
    /// What a second pass must doubt in the imported files.
    pub doubt: Option<Doubt>,
    /// An imported file has other tokens in the other pass.
    pub imports_differ: bool,
}

struct Program {
    graph: Graph,
    /// The graph of the unit alone, if a limit cut the runs short after they entered other files.
    alone: Option<Graph>,
    unit: ParsedUnit,
    usm_address_spaces: bool,
}

/// Whether a pass also computes its kernels' signatures.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kernels {
    Described,
    Omitted,
}

/// What is read from a pass's graph.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'r> {
    pub findings: Findings<'r>,
    pub plans: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Findings<'r> {
    All,
    /// Findings that are computed only to confirm those of the other pass.
    Like(&'r Report),
}

impl Evaluated {
    /// A pass that has only been preprocessed.
    pub fn blank(unit: &mut Preprocessed) -> Self {
        let files = unit.files.iter().map(|read| (read.file, read.included_at));
        let report = Report {
            files: files.collect(),
            uses_sycl: unit.reaches_sycl,
            skipped: not_preprocessed(unit),
            inactive: std::mem::take(&mut unit.inactive),
            ..Report::default()
        };
        Evaluated::without_program(report)
    }

    fn without_program(report: Report) -> Self {
        Evaluated {
            report,
            program: None,
            doubt: None,
            imports_differ: false,
        }
    }

    pub fn new(
        file: FileId,
        mut unit: Preprocessed,
        library: LibraryFacts,
        session: &Session,
        options: &Options,
        kernels: Kernels,
        request: Option<Request>,
    ) -> Self {
        let sources = session.sources();
        let Evaluated { mut report, .. } = Evaluated::blank(&mut unit);
        let is_unlisted = |file| report.files.iter().all(|(read, _)| *read != file);
        if let Some(header) = library.header.as_ref().filter(|it| is_unlisted(it.file)) {
            report.files.push((header.file, Some(header.included_at)));
        }
        let (tree, text_coverage) = session.parse(&mut unit, &library);
        let may_reach_sycl = |it| may_call_sycl(&tree, &Loader::new(session, it, true));
        if !unit.reaches_sycl
            && options.effort != Effort::Full
            && !request.is_some_and(may_reach_sycl)
        {
            return Evaluated::without_program(report);
        }
        let surveys = SharedSurveys::for_tokens(&std::mem::take(&mut unit.tokens));

        let subject = Subject {
            file,
            unit: &unit,
            surroundings: Surroundings {
                tree: &tree,
                misses_headers: !unit.missing_includes.is_empty(),
                is_dpcpp: library.implementation == Implementation::Dpcpp,
            },
            text: &text_coverage,
            describes_kernels: kernels == Kernels::Described && unit.reaches_sycl,
            options,
            session,
            surveys,
        };
        let loader = request.map(|it| Loader::new(session, it, defines_main(&tree)));
        let evaluations = match &loader {
            Some(loader) => subject.with(loader),
            None => Evaluations::Alone(subject.alone()),
        };
        let mut parsed = ParsedUnit {
            file,
            tree,
            library,
            written: std::mem::take(&mut unit.written),
            text_coverage,
            cancel: session.cancel.clone(),
            other_units: None,
        };
        let is_given_up = matches!(evaluations, Evaluations::GivenUp(_));
        let (mut chosen, joined, alone) = match evaluations {
            Evaluations::Alone(only) | Evaluations::GivenUp(only) => (only, None, None),
            Evaluations::Linked {
                linked,
                joined,
                alone,
            } => (linked, Some(joined), alone),
        };
        let is_cut_short = chosen.is_cut_short();
        let linking = loader.map_or_else(Linking::default, |loader| {
            chosen
                .skipped
                .extend(loader.notes(file, joined.as_deref(), is_given_up));
            Linking::of(loader, joined, &mut parsed, &mut chosen, unit.reaches_sycl)
        });
        report.imports = linking.imports;
        report.uses_sycl |= linking.reaches_sycl;
        if !report.uses_sycl {
            return Evaluated::without_program(report);
        }
        (report.edited, report.steps) = (chosen.edited, chosen.steps);
        let mut graph = chosen.graph;
        (report.kernels, report.kernel_gaps) = (chosen.kernels, chosen.kernel_gaps);
        report.skipped.append(&mut chosen.skipped);
        report.commands = std::mem::take(&mut graph.coverage.commands);
        report.omitted = std::mem::take(&mut graph.coverage.omitted);
        if parsed.other_units.is_some() {
            census::leave_out_unreached(&mut report.commands, &report.files);
        }
        let alone = alone.and_then(|alone| {
            (report.kernels, report.kernel_gaps) = (alone.kernels, alone.kernel_gaps);
            is_cut_short.then_some(alone.graph)
        });
        if let Some(alone) = &alone {
            census::add_checked(&mut report.commands, &alone.coverage.commands);
            report.omitted.add(alone.coverage.omitted.clone());
        }
        census::blame_unread_text(&mut report.commands, &unit);
        if options.graph_dump {
            report.graph_dump = graph.dump(&|span| {
                let line = sources.position(span).line;
                match span.file == file {
                    true => line.to_string(),
                    false => format!("{}:{line}", sources.file(span.file).name()),
                }
            });
        }
        let program = Some(Program {
            graph,
            alone,
            unit: parsed,
            usm_address_spaces: unit.usm_address_spaces,
        });
        Evaluated {
            report,
            program,
            doubt: linking.doubt,
            imports_differ: linking.differs_by_pass,
        }
    }

    /// Whether the host code does the same in both passes, whatever their kernels do.
    pub fn has_host_side_of(&self, other: &Evaluated) -> bool {
        let of_graph = |graph: &Graph| {
            let offsets = graph.accessors.iter().flat_map(|it| &it.offset);
            let offsets: Vec<_> = offsets.map(|offset| offset.value()).collect();
            let kinds = graph.regions.iter().map(|it| it.kind);
            let usm: Vec<_> = kinds
                .filter(|it| matches!(it, RegionKind::Usm(_)))
                .collect();
            (graph.host_side(), offsets, usm)
        };
        let side = |pass: &Evaluated| pass.program.as_ref().map(|it| of_graph(&it.graph));
        side(self).unwrap_or_default() == side(other).unwrap_or_default()
    }

    /// Takes the report, with its findings.
    pub fn read(&mut self, reading: Reading, options: &Options, sources: &Sources) -> Report {
        let mut report = std::mem::take(&mut self.report);
        let plans = reading.plans && (options.transfers || options.insights);

        let Some(Program {
            graph,
            alone,
            unit,
            usm_address_spaces,
        }) = &self.program
        else {
            return report;
        };
        let context = unit.context(graph, options, sources);
        let is_wanted = |rule: &str| match reading.findings {
            Findings::All => true,
            Findings::Like(other) => other.diagnostics.iter().any(|it| it.rule == rule),
        };
        let mut checked = rules::check(&context, is_wanted, &mut report.skipped);
        if let Some(alone) = alone {
            let context = unit.context(alone, options, sources);
            let mut more = rules::check(&context, is_wanted, &mut Vec::new()).diagnostics;
            more.retain(|found| !is_among(found, &checked.diagnostics));
            more.iter_mut().for_each(|found| found.fix = None);
            checked.diagnostics.append(&mut more);
        }
        unit.vet_fixes_for_any_caller(&mut checked, options, sources);
        (report.diagnostics, report.vetoes) = (checked.diagnostics, checked.vetoes);
        if plans {
            (report.plans, report.insights) =
                transfers::plans_and_insights(&context, *usm_address_spaces, &mut report.skipped);
        }
        report
    }
}

pub(crate) fn not_preprocessed(unit: &Preprocessed) -> Vec<Skipped> {
    let problems = unit.problems.iter().map(|problem| Skipped {
        span: problem.span,
        reason: problem.message.clone(),
        limit: problem.kind == ProblemKind::Limit,
        is_call: false,
        whole_unit: matches!(problem.kind, ProblemKind::Limit | ProblemKind::Damage),
    });
    let missing = unit.missing_includes.iter().map(|include| {
        let reason = format!("the header `{}` was not found", include.name);
        Skipped::new(include.span, reason)
    });
    let guesses = unit.guesses.iter().map(guesses::note);
    problems.chain(missing).chain(guesses).collect()
}
