//! GitHub Actions' workflow commands, which become annotations.

use syclcheck_project::Finding;

use super::places::Places;
use super::{Region, Results, related};
use crate::output::printable;

pub fn annotations(results: &Results) -> String {
    let places = Places::new(results);
    let findings = places.findings().into_iter();
    findings.map(|(it, _)| annotation(it, &places)).collect()
}

fn annotation(finding: &Finding, places: &Places) -> String {
    let (diagnostic, sources) = (&finding.diagnostic, places.sources);
    let at = Region::new(diagnostic.span, sources);
    // GitHub refuses columns on more than one line.
    let columns = match at.line == at.end_line {
        true => format!(",col={},endColumn={}", at.column, at.end_column),
        false => String::new(),
    };
    // The job's log shows the message alone, so it names the place too.
    let mut message = format!("{}: {}", places.text(diagnostic.span), diagnostic.message);
    for note in related(finding, sources) {
        message += &format!("\n{}: note: {}", places.text(note.span), note.message);
    }
    if let Some(help) = &diagnostic.help {
        message += &format!("\nhelp: {help}");
    }
    format!(
        "::{} file={},line={},endLine={}{columns},title=syclcheck ({})::{}\n",
        finding.level.name(),
        escape(&places.name(diagnostic.span))
            .replace(':', "%3A")
            .replace(',', "%2C"),
        at.line,
        at.end_line,
        finding.rule.name,
        escape(&message),
    )
}

fn escape(text: &str) -> String {
    printable(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
    .into_owned()
}
