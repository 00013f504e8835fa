//! Findings as diagnostics.

use lsp_types::*;
use syclcheck_analyzer::Skipped;
use syclcheck_analyzer::rules::Level;
use syclcheck_analyzer::source::Span;
use syclcheck_project::{Error, Finding};

use crate::check::Checked;
use crate::client::NAME;

pub fn all(checked: &Checked) -> Vec<Diagnostic> {
    let outcome = &checked.outcome;
    let errors = checked.setup_errors.iter().chain(&outcome.failures);
    let errors = errors.map(|error| not_checked(checked, error, DiagnosticSeverity::ERROR));
    let limits = outcome.skipped.iter().filter(|skipped| skipped.limit);
    (outcome.findings.iter())
        .map(|finding| of_finding(checked, finding))
        .chain(errors)
        .chain(limits.map(|skipped| of_limit(checked, skipped)))
        .collect()
}

pub fn pulled(checked: &Checked, _: &DocumentDiagnosticParams) -> DocumentDiagnosticReport {
    report(all(checked))
}

pub fn report(items: Vec<Diagnostic>) -> DocumentDiagnosticReport {
    DocumentDiagnosticReport::Full(RelatedFullDocumentDiagnosticReport {
        related_documents: None,
        full_document_diagnostic_report: FullDocumentDiagnosticReport {
            result_id: None,
            items,
        },
    })
}

/// A finding in an included file is shown at the `#include`, as in clangd. One in another source is
/// shown at the call that leads there, or at a related location.
pub fn range(checked: &Checked, finding: &Finding) -> Range {
    let found = &finding.diagnostic;
    let others = found.trace.iter().chain(&found.labels).map(|it| &it.span);
    let places = (std::iter::once(&found.span).chain(&finding.included_from)).chain(others);
    let here = places.copied().find(|&span| checked.holds(span));
    here.map_or_else(|| first_line(checked), |span| checked.range(span))
}

pub fn of_finding(checked: &Checked, finding: &Finding) -> Diagnostic {
    let found = &finding.diagnostic;
    let is_here = checked.holds(found.span);
    let mut message = match is_here {
        true => found.message.clone(),
        false => format!("in {}: {}", checked.place(found.span), found.message),
    };
    let client = checked.subject.client;
    if !client.takes_related_places {
        for (span, note) in notes(checked, finding) {
            message += &format!("\nnote: {}: {note}", checked.place(span));
        }
    }
    if let Some(help) = &found.help {
        message += &format!("\nhelp: {help}");
    }
    let related = client
        .takes_related_places
        .then(|| related(checked, finding));
    let is_faded = is_here && finding.rule.marks_unused && client.fades_unused;
    Diagnostic {
        range: range(checked, finding),
        severity: Some(match finding.level {
            Level::Error => DiagnosticSeverity::ERROR,
            _ => DiagnosticSeverity::WARNING,
        }),
        code: Some(NumberOrString::String(finding.rule.name.into())),
        source: Some(NAME.into()),
        message,
        related_information: related.filter(|places| !places.is_empty()),
        tags: is_faded.then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    }
}

fn related(checked: &Checked, finding: &Finding) -> Vec<DiagnosticRelatedInformation> {
    let found = &finding.diagnostic;
    let own = (!checked.holds(found.span)).then(|| (found.span, "the finding is here".into()));
    let information = |(span, message): (Span, String)| {
        let location = checked.location(span)?;
        Some(DiagnosticRelatedInformation { location, message })
    };
    let places = own.into_iter().chain(notes(checked, finding));
    places.filter_map(information).collect()
}

/// The related locations of a finding, each with what happens there.
fn notes(checked: &Checked, finding: &Finding) -> Vec<(Span, String)> {
    let found = &finding.diagnostic;
    let labels = found.labels.iter().chain(&found.trace);
    let labels = labels.map(|label| (label.span, label.message.clone()));
    let macros = checked.sources().macro_chain(found.span).into_iter();
    let macros = macros.map(|step| (step.place, format!("expanded from macro `{}`", step.name)));
    labels.chain(macros).collect()
}

fn of_limit(checked: &Checked, skipped: &Skipped) -> Diagnostic {
    let range = match checked.holds(skipped.span) {
        true => checked.range(skipped.span),
        false => first_line(checked),
    };
    let message = format!(
        "not analysed from {}: {}",
        checked.place(skipped.span),
        skipped.reason
    );
    // The span may be a whole function, which should not be underlined from end to end.
    let end = checked.text().line(range.start.line).end;
    let range = Range::new(range.start, range.end.min(checked.text().position(end)));
    plain(range, DiagnosticSeverity::INFORMATION, message)
}

fn not_checked(checked: &Checked, error: &Error, severity: DiagnosticSeverity) -> Diagnostic {
    let message = format!("this file was not checked: {error}");
    plain(first_line(checked), severity, message)
}

fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity),
        source: Some(NAME.into()),
        message,
        ..Diagnostic::default()
    }
}

fn first_line(checked: &Checked) -> Range {
    checked.text().range(checked.text().line(0))
}
