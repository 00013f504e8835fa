//! Each fixture against its `// expect:` lines.

use std::collections::BTreeSet;

use syclcheck_analyzer::rules::{self, Level};

use crate::program::Program;
use crate::{assert_no_faults, fixtures};

fn expected(program: &Program) -> BTreeSet<(&str, u32)> {
    let lines = program.text.lines().zip(1..);
    lines
        .filter_map(|(line, number)| Some((line.split_once("// expect:")?.1, number)))
        .flat_map(|(rules, number)| rules.split_whitespace().map(move |rule| (rule, number)))
        .collect()
}

fn faults(program: &Program) -> Vec<String> {
    let (expected, analysis) = (expected(program), program.analyse());
    let mut checked = program.header("checks");
    checked.extend(expected.iter().map(|&(rule, _)| rule));
    let unknown = checked.iter().filter(|rule| rules::find(rule).is_none());
    let mut faults: Vec<String> = unknown.map(|rule| format!("no rule {rule}")).collect();
    faults.extend(checked.is_empty().then(|| "checks no rule".into()));
    let mut missed = expected.clone();
    for diagnostic in &analysis.report.diagnostics {
        let rule = diagnostic.rule;
        let mut lines = analysis.touched_lines(diagnostic);
        lines.retain(|&line| expected.contains(&(rule, line)));
        missed.retain(|(other, line)| *other != rule || !lines.contains(line));
        let is_error = rules::find(rule).unwrap().level == Level::Error;
        if lines.is_empty() && (is_error || checked.contains(&rule)) {
            faults.push(format!("false {}", analysis.describe(diagnostic)));
        }
    }
    faults.extend((missed.iter()).map(|(rule, line)| format!("missed {rule} at line {line}")));
    let name = program.name();
    faults
        .iter()
        .map(|fault| format!("{name}: {fault}"))
        .collect()
}

fn run(folder: &str) {
    let programs = fixtures(folder)
        .into_iter()
        .map(|path| Program::read(&path));
    assert_no_faults(
        &programs
            .flat_map(|program| faults(&program))
            .collect::<Vec<_>>(),
    );
}

#[test]
fn whole_programs_get_their_diagnostics() {
    run("cases");
}

#[test]
fn further_shapes_get_their_diagnostics() {
    run("rules");
}
