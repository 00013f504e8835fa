//! A program keeps its findings when it is written differently.

use super::rewrites::{self, Rewrite};
use super::text::{joined, pieces};
use super::{programs, random};
use crate::assert_no_faults;
use crate::program::Program;

/// The new declarations go after this.
const INCLUDE: &str = "#include <sycl/sycl.hpp>\n";

/// What is left of an analysis without its names and locations.
fn essence(program: &Program) -> (Vec<&'static str>, Vec<usize>, usize) {
    let report = program.analyse().report;
    let mut rules: Vec<_> = report.diagnostics.iter().map(|found| found.rule).collect();
    let kernels = report.kernels.iter();
    let mut parameters: Vec<_> = kernels.map(|k| k.entry.parameters.len()).collect();
    rules.sort();
    parameters.sort();
    let skipped = report.skipped.iter().filter(|it| !it.is_call);
    (rules, parameters, skipped.count())
}

fn keeps_the_findings(rewrite: Rewrite) {
    let (mut random, mut faults, mut changed) = (random(), Vec::new(), 0);
    for mut program in programs() {
        let Some((head, body)) = program.text.split_once(INCLUDE) else {
            continue;
        };
        let (before, mut pieces) = (essence(&program), pieces(body));
        let declarations = rewrite(&mut pieces, &mut random);
        changed += usize::from(joined(&pieces) != body);
        program.text = format!("{head}{INCLUDE}{declarations}\n{}", joined(&pieces));
        let (name, after) = (program.name(), essence(&program));
        if after != before {
            faults.push(format!(
                "{name}: {before:?} became {after:?}:\n{}",
                program.text
            ));
        }
    }
    assert_no_faults(&faults);
    assert!(changed > 100, "only {changed} programs were rewritten");
}

#[test]
fn renaming_keeps_the_findings() {
    keeps_the_findings(rewrites::rename);
}

#[test]
fn reformatting_keeps_the_findings() {
    keeps_the_findings(rewrites::reformat);
}

#[test]
fn aliases_keep_the_findings() {
    keeps_the_findings(rewrites::behind_aliases);
}

#[test]
fn macros_keep_the_findings() {
    keeps_the_findings(rewrites::behind_macros);
}

#[test]
fn helper_functions_keep_the_findings() {
    keeps_the_findings(rewrites::behind_helpers);
}
