//! A unit's kernels, and the gaps where more may be.

use syclcheck_engine::{Evaluator, KernelGap, KernelReport, Signatures, Surroundings};
use syclcheck_front::preprocess::{HOLE, Preprocessed, ProblemKind};
use syclcheck_front::source::{FileId, Span};

/// The kernels that the evaluator has met, and the gaps of the code and of the text.
pub(crate) fn describe<'a>(
    evaluator: &mut Evaluator<'a>,
    file: FileId,
    unit: &Preprocessed,
    surroundings: &Surroundings<'a>,
) -> (Vec<KernelReport>, Vec<KernelGap>) {
    let mut gaps = unread_text(unit, evaluator);
    let mut signatures = Signatures::of(evaluator);
    gaps.extend(signatures.gaps(file));
    let kernels = signatures.kernel_reports(unit.usm_address_spaces, surroundings);
    (kernels, gaps)
}

fn unread_text(unit: &Preprocessed, evaluator: &Evaluator) -> Vec<KernelGap> {
    let gap = |span: Span, reason: String| KernelGap { span, reason };
    let missing = unit.missing_includes.iter();
    let missing = missing.map(|it| gap(it.span, format!("the header `{}` was not found", it.name)));
    let problems = unit.problems.iter().filter(|it| {
        !matches!(
            it.kind,
            ProblemKind::Undecided | ProblemKind::ErrorDirective
        )
    });
    let problems = problems.map(|it| gap(it.span, it.message.clone()));
    let undecided = unit.undecided_code.iter();
    let undecided = undecided
        .filter(|(_, names)| evaluator.may_instantiate(names) || names.contains(&HOLE.into()))
        .map(|&(span, _)| {
            let reason = "the compile command leaves this condition unknown, and its branches \
                may launch kernels";
            gap(span, reason.into())
        });
    missing.chain(problems).chain(undecided).collect()
}
