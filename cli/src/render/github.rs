//! GitHub Actions' workflow commands, which become annotations.

use syclcheck_analyzer::source::Sources;
use syclcheck_project::Finding;

use super::{Region, related};
use crate::output::printable;

pub fn annotation(finding: &Finding, sources: &Sources) -> String {
    let diagnostic = &finding.diagnostic;
    let at = Region::new(diagnostic.span, sources);
    // GitHub refuses columns on more than one line.
    let columns = match at.line == at.end_line {
        true => format!(",col={},endColumn={}", at.column, at.end_column),
        false => String::new(),
    };
    // The job's log shows the message alone, so it names the place too.
    let mut message = format!("{at}: {}", diagnostic.message);
    for note in related(finding, sources) {
        message += &format!(
            "\n{}: note: {}",
            Region::new(note.span, sources),
            note.message
        );
    }
    if let Some(help) = &diagnostic.help {
        message += &format!("\nhelp: {help}");
    }
    format!(
        "::{} file={},line={},endLine={}{columns},title=syclcheck ({})::{}\n",
        finding.level.name(),
        escape(at.file).replace(':', "%3A").replace(',', "%2C"),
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
