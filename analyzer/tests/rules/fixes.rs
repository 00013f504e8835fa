//! Applies every fix. The result must parse, and repeated fixing must end.

use syclcheck_analyzer::{Edit, rules};

use crate::pages::example;
use crate::program::{Analysis, Program};
use crate::{assert_no_faults, fixtures, stale};

/// One fix may make way for another, as `discard_write` does for building from a range.
const MAX_ROUNDS: usize = 8;

/// The edits of as many fixes as don't touch each other, last first.
fn edits(analysis: &Analysis) -> Vec<Edit> {
    let touch = |a: &Edit, b: &Edit| a.span.start <= b.span.end && b.span.start <= a.span.end;
    let mut edits: Vec<Edit> = Vec::new();
    for fix in (analysis.report.diagnostics.iter()).filter_map(|found| found.fix.as_ref()) {
        let is_free = |new: &Edit| {
            analysis.is_in_program(new.span) && !edits.iter().any(|old| touch(old, new))
        };
        if fix.edits.iter().all(is_free) {
            edits.extend(fix.edits.iter().cloned());
        }
    }
    edits.sort_by_key(|edit| std::cmp::Reverse((edit.span.start, edit.span.end)));
    edits
}

fn settle(mut program: Program) -> Result<Program, String> {
    let mut analysis = program.analyse();
    let (name, skipped) = (program.name(), analysis.report.skipped.len());
    for _ in 0..MAX_ROUNDS {
        let edits = edits(&analysis);
        if edits.is_empty() {
            return Ok(program);
        }
        for Edit { span, replacement } in &edits {
            (program.text).replace_range(span.start as usize..span.end as usize, replacement);
        }
        analysis = program.analyse();
        if analysis.report.skipped.len() > skipped {
            return Err(format!(
                "{name}: the fixed text is not understood:\n{}",
                program.text
            ));
        }
    }
    Err(format!("{name}: fixing doesn't end:\n{}", program.text))
}

#[test]
fn every_fix_parses_and_settles() {
    let paths = [fixtures("cases"), fixtures("rules")].concat();
    let programs = paths.iter().map(|path| Program::read(path));
    let examples = rules::all().iter().map(|rule| example(rule, "Bad"));
    let faults = (programs.chain(examples)).filter_map(|program| settle(program).err());
    assert_no_faults(&faults.collect::<Vec<_>>());
}

#[test]
fn fixes_write_the_stored_text() {
    let faults = fixtures("fixes").into_iter().filter_map(|path| {
        let stored = path.with_extension("fixed");
        let fixed = settle(Program::read(&path));
        fixed.map_or_else(Some, |fixed| stale(&stored, &fixed.text, "UPDATE_FIXTURES"))
    });
    assert_no_faults(&faults.collect::<Vec<_>>());
}

#[test]
fn every_fixable_rule_has_a_fixture_that_it_fixes() {
    // Suppressions are fixed outside the analyzer.
    let mut fixed = vec!["unused-suppression"];
    for program in fixtures("fixes").iter().map(|path| Program::read(path)) {
        let diagnostics = program.analyse().report.diagnostics.into_iter();
        let with_fix = diagnostics.filter(|found| found.fix.is_some());
        fixed.extend(with_fix.map(|found| found.rule));
    }
    let lacking = (rules::all().iter()).filter(|rule| rule.fixable && !fixed.contains(&rule.name));
    assert_no_faults(&lacking.map(|rule| rule.name.into()).collect::<Vec<_>>());
}
