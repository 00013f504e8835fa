//! Turns findings about graph objects into diagnostics at source locations.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;

use super::finding::MAX_LABELS;
use super::fixes::{Fixer, Subject};
use super::{Cause, Checked, Context, Cure, Finding, Rule};
use crate::{Diagnostic, Fix};

pub(super) fn settle(cx: &Context, mut found: Vec<(&'static Rule, Vec<Finding>)>) -> Checked {
    // A bug makes a fix unsafe even if another rule takes precedence in reporting it.
    let mut fixer = Fixer::new(cx, &found);
    apply_precedence(&mut found);
    super::copies::drop_measured(cx, &mut found);
    let (mut diagnostics, mut vetoes) = (Vec::new(), Vec::new());

    for (rule, findings) in found {
        let (mut agreed, vetoed) = agree_on_fixes(cx, &mut fixer, rule, &findings);
        vetoes.extend(vetoed.into_iter().map(|span| (rule.name, span)));
        for mut diagnostic in merge_by_place(cx, rule, findings) {
            diagnostic.fix = agreed.remove(&place(diagnostic.span));
            diagnostics.push(diagnostic);
        }
    }
    Checked {
        diagnostics,
        vetoes,
        open_functions: fixer.into_open_functions(),
    }
}

/// Drops the macro expansion: an argument that a macro repeats is still one source location.
fn place(span: Span) -> Span {
    Span {
        expansion: None,
        ..span
    }
}

pub(super) fn apply_precedence(found: &mut [(&'static Rule, Vec<Finding>)]) {
    let mut blamed: FxHashSet<(&str, Cause)> = FxHashSet::default();
    for (rule, findings) in found.iter() {
        let causes = findings.iter().flat_map(|finding| &finding.causes);
        blamed.extend(causes.map(|&cause| (rule.name, cause)));
    }
    for (rule, findings) in found {
        let taken =
            |cause: Cause| (rule.yields_to.iter()).any(|&other| blamed.contains(&(other, cause)));
        findings.retain(|finding| !finding.causes.iter().copied().any(taken));
    }
}

/// Merges the findings at one location. Two constructs in one macro's body share the span of its
/// use, but count as two locations.
fn merge_by_place(cx: &Context, rule: &Rule, findings: Vec<Finding>) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    let mut positions: FxHashMap<(Span, Span), usize> = FxHashMap::default();
    for finding in findings {
        let span = finding.site.span;
        let position = *positions
            .entry((place(span), cx.sources.spelling(span)))
            .or_insert(diagnostics.len());
        let Some(first) = diagnostics.get_mut(position) else {
            diagnostics.push(Diagnostic {
                rule: rule.name,
                trace: finding.trace(),
                message: finding.message,
                span: finding.site.span,
                labels: finding.labels,
                help: finding.help,
                fix: None,
                is_conditional: finding.is_conditional,
            });
            continue;
        };
        for label in finding.labels {
            let known = (first.labels.iter()).any(|other| place(other.span) == place(label.span));
            if !known && first.labels.len() < MAX_LABELS {
                first.labels.push(label);
            }
        }
    }
    diagnostics
}

/// The fix for each location where all the objects created there get the same one, and the
/// locations with no agreed fix.
fn agree_on_fixes(
    cx: &Context,
    fixer: &mut Fixer,
    rule: &Rule,
    findings: &[Finding],
) -> (FxHashMap<Span, Fix>, Vec<Span>) {
    let Some(scope) = rule.fix_scope else {
        return Default::default();
    };
    let mut cures: FxHashMap<Subject, (&Cure, bool)> = FxHashMap::default();
    let mut incurable: FxHashSet<Span> = FxHashSet::default();
    for finding in findings {
        match &finding.cure {
            Some(cure) => cures.entry(cure.subject()).or_insert((cure, false)).1 |= finding.risky,
            None => drop(incurable.insert(place(finding.site.span))),
        }
    }
    let mut agreed: FxHashMap<Span, Fix> = FxHashMap::default();
    let mut first_cures = Vec::new();
    let mut vetoed = Vec::new();
    let mut refused: FxHashSet<Span> = FxHashSet::default();
    for (subject, span) in scope.subjects(cx, findings) {
        if refused.contains(&place(span)) {
            continue;
        }
        let cure = cures
            .get(&subject)
            .filter(|_| !incurable.contains(&place(span)));
        let fix = cure.and_then(|&(cure, risky)| {
            let mut fix = fixer.build(cure)?;
            fix.safe &= !risky;
            first_cures.extend((!agreed.contains_key(&place(span))).then_some((place(span), cure)));
            Some(fix)
        });
        match (fix, agreed.get_mut(&place(span))) {
            (Some(fix), None) => drop(agreed.insert(place(span), fix)),
            (Some(fix), Some(earlier)) if same_edits(&fix, earlier) => earlier.safe &= fix.safe,
            _ => {
                agreed.remove(&place(span));
                refused.insert(place(span));
                vetoed.push(span);
            }
        }
    }
    for (span, cure) in first_cures {
        if let Some(fix) = agreed.get_mut(&span).filter(|fix| fix.safe)
            && let Some(doubt) = fixer.doubt(cure, span)
        {
            fix.safe = false;
            fix.title += &format!(" ({doubt})");
        }
    }
    (agreed, vetoed)
}

fn same_edits(a: &Fix, b: &Fix) -> bool {
    a.edits.len() == b.edits.len()
        && (a.edits.iter().zip(&b.edits))
            .all(|(a, b)| place(a.span) == place(b.span) && a.replacement == b.replacement)
}
