//! Fills the graph's coverage record from what the preprocessor and the evaluator left out.

use syclcheck_engine::Evaluator;
use syclcheck_front::preprocess::{Preprocessed, ProblemKind};
use syclcheck_front::source::FileId;
use syclcheck_graph::{Coverage, GapKind, Graph, Skipped};

pub(crate) fn of_text(unit: &Preprocessed) -> Coverage {
    let mut coverage = Coverage {
        has_device_kit: unit.has_device_kit,
        parallel_regions: (unit.parallel_regions.iter())
            .filter_map(|&position| Some(unit.tokens.get(position)?.span))
            .collect(),
        ..Coverage::default()
    };
    for include in &unit.missing_includes {
        coverage.add(GapKind::UnreadHeader, include.span);
    }
    for &span in &unit.undecided_includes {
        coverage.add(GapKind::UnreadHeader, span);
    }
    for problem in &unit.problems {
        let kind = match problem.kind {
            ProblemKind::ErrorDirective => GapKind::ErrorDirective,
            ProblemKind::Malformed => GapKind::NotUnderstood,
            ProblemKind::Unreadable | ProblemKind::Damage => GapKind::UnreadHeader,
            ProblemKind::Undecided => GapKind::UnknownMacro,
            ProblemKind::Limit => GapKind::SpentBudget,
        };
        coverage.add(kind, problem.span);
    }
    for file in &unit.written {
        for conditional in file.conditionals() {
            let kind = match conditional.includes_header {
                true => GapKind::ConditionalHeader,
                false => GapKind::Conditional,
            };
            coverage.add(kind, file.span(&conditional.bytes));
        }
    }
    for &span in &unit.emptied_asserts {
        coverage.add(GapKind::Conditional, span);
    }
    coverage
}

/// The evaluator's graph, with the gaps of the text and the regions that it skipped.
pub(crate) fn finish(
    evaluator: Evaluator,
    file: FileId,
    of_text: &Coverage,
    skipped: &mut Vec<Skipped>,
) -> Graph {
    let first = skipped.len();
    let mut graph = evaluator.finish(file, skipped);
    graph.coverage.gaps.extend(&of_text.gaps);
    // An unseen call is not a gap, since the graph shows all that it may do.
    for region in skipped[first..].iter().filter(|it| !it.is_call) {
        let kind = match region.limit {
            true => GapKind::SpentBudget,
            false => GapKind::NotUnderstood,
        };
        graph.coverage.add(kind, region.span);
    }
    graph
}
