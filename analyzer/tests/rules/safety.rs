//! Checks which fixes are safe, against the `// fix:` lines of fixtures/safety.

use std::collections::BTreeSet;

use syclcheck_analyzer::Diagnostic;

use crate::program::Program;
use crate::{assert_no_faults, fixtures};

fn verdict(diagnostic: &Diagnostic) -> &'static str {
    match &diagnostic.fix {
        Some(fix) if fix.safe => "safe",
        Some(_) => "unsafe",
        None => "none",
    }
}

fn faults(program: &Program) -> Vec<String> {
    let analysis = program.analyse();
    let sources = analysis.sources();
    let (mut marked, mut found) = (BTreeSet::new(), BTreeSet::new());
    for &(id, _) in &analysis.report.files {
        let file = sources.file(id);
        for (line, number) in file.text().lines().zip(1..) {
            let marks = line
                .split_once("// fix: ")
                .map(|(_, marks)| marks.split(", "));
            marked.extend(
                marks
                    .into_iter()
                    .flatten()
                    .map(|mark| (file.name(), number, mark.to_string())),
            );
        }
    }
    for diagnostic in &analysis.report.diagnostics {
        let (file, mark) = (
            sources.file(diagnostic.span.file),
            format!("{} {}", diagnostic.rule, verdict(diagnostic)),
        );
        found.insert((file.name(), file.line(diagnostic.span.start), mark));
    }
    let missed = marked.difference(&found).map(|mark| ("missed", mark));
    let unmarked = found.difference(&marked).map(|mark| ("unexpected", mark));
    (missed.chain(unmarked))
        .map(|(fault, (file, line, mark))| format!("{file}:{line}: {fault} {mark}"))
        .collect()
}

#[test]
fn a_fix_is_safe_only_where_that_is_proved() {
    let programs = fixtures("safety")
        .into_iter()
        .map(|path| Program::read(&path));
    assert_no_faults(&programs.flat_map(|it| faults(&it)).collect::<Vec<_>>());
}
