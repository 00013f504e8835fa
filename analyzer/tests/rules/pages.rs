//! The manual pages: their examples are true, and docs/rules holds them.

use std::path::Path;

use syclcheck_analyzer::rules::{self, Group, Level, Rule};
use syclcheck_analyzer::source::Overlay;

use crate::program::Program;
use crate::{assert_no_faults, repository, stale};

/// The code under a heading of the page.
pub fn example(rule: &Rule, heading: &str) -> Program {
    let page = rule.page();
    let (_, rest) = page
        .split_once(&format!("## {heading}\n\n```cpp\n"))
        .unwrap();
    let mut parts = rest.split_once("```").unwrap().0.split("// file: ");
    let (folder, unit) = (repository().join("example"), parts.next().unwrap());
    let mut files = Overlay::in_memory();
    for (path, text) in parts.map(|part| part.split_once('\n').unwrap()) {
        files.insert(folder.join(path), text);
    }
    Program {
        path: folder.join(format!("{}-{heading}.cpp", rule.name)),
        text: format!(
            "#include <sycl/sycl.hpp>\n{unit}// flags: -W{}\n",
            rule.name
        ),
        files,
    }
}

#[test]
fn bad_examples_get_their_rule_and_no_other_error() {
    let mut faults = Vec::new();
    // Suppressions are applied outside the analyzer.
    for rule in rules::all()
        .iter()
        .filter(|rule| rule.group != Group::Suppressions)
    {
        let analysis = example(rule, "Bad").analyse();
        let found = &analysis.report.diagnostics;
        let is_found = match rule.name {
            "unchecked-file" => analysis.report.unchecked().next().is_some(),
            "duplicate-kernel-name" => {
                let kernels = syclcheck_analyzer::named_kernels(&analysis.report.kernels);
                !rules::duplicate_kernel_name::findings(kernels, analysis.sources()).is_empty()
            }
            "unchecked-command" => {
                (analysis.report.commands.iter()).any(|it| it.verdict.obstacle().is_some())
            }
            name => found.iter().any(|diagnostic| diagnostic.rule == name),
        };
        if !is_found {
            faults.push(format!("{}: missed", rule.name));
        }
        let others = found
            .iter()
            .filter(|diagnostic| diagnostic.rule != rule.name);
        let errors = others.filter(|other| rules::find(other.rule).unwrap().level == Level::Error);
        faults.extend(errors.map(|error| format!("{}: {}", rule.name, analysis.describe(error))));
    }
    assert_no_faults(&faults);
}

#[test]
fn good_examples_are_clean() {
    let mut faults = Vec::new();
    for rule in rules::all() {
        let analysis = example(rule, "Good").analyse();
        let (found, skipped) = (&analysis.report.diagnostics, &analysis.report.skipped);
        let found = found.iter().map(|found| analysis.describe(found));
        let commands = analysis.report.commands.iter();
        let unchecked = commands.filter_map(rules::unchecked_command::diagnostic);
        let all = (found.chain(unchecked.map(|it| it.message)))
            .chain(skipped.iter().map(|skipped| skipped.reason.clone()));
        faults.extend(all.map(|fault| format!("{}: {fault}", rule.name)));
    }
    assert_no_faults(&faults);
}

#[test]
fn the_manual_is_current() {
    let folder = repository().join("docs/rules");
    let pages = rules::all().iter().map(|rule| (rule.name, rule.page()));
    let mut faults: Vec<String> = (pages.chain([("README", rules::index_page())]))
        .filter_map(|(name, page)| stale(&folder.join(format!("{name}.md")), &page, "UPDATE_DOCS"))
        .collect();
    for entry in folder.read_dir().unwrap() {
        let file = entry.unwrap().file_name();
        let name = Path::new(&file).file_stem().unwrap().to_string_lossy();
        if name != "README" && rules::find(&name).is_none() {
            faults.push(format!("docs/rules/{name}.md is no rule's page"));
        }
    }
    assert_no_faults(&faults);
}
