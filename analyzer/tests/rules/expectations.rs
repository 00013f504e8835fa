//! Checks each fixture against its `// expect:` lines. Any other finding fails it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use syclcheck_analyzer::source::{Disk, Sources};
use syclcheck_analyzer::{Diagnostic, Session, rules};
use syclcheck_project::{Flags, Project, Request};

use crate::program::Program;
use crate::{FOLDER_CASE, assert_no_faults, files_in, fixtures, folder_cases};

/// A rule, a file and a line.
type Mark = (String, PathBuf, u32);

fn expected<'a>(path: &'a Path, text: &'a str) -> impl Iterator<Item = Mark> + 'a {
    let lines = text.lines().zip(1..);
    lines
        .filter_map(|(line, number)| Some((line.split_once("// expect:")?.1, number)))
        .flat_map(|(rules, number)| rules.split_whitespace().map(move |rule| (rule, number)))
        .map(|(rule, number)| (rule.into(), path.into(), number))
}

/// The lines that a diagnostic points to. A long span counts for its first five lines.
fn touched(diagnostic: &Diagnostic, sources: &Sources) -> BTreeSet<Mark> {
    let labels = diagnostic.labels.iter().map(|label| label.span);
    (labels.chain([diagnostic.span]))
        .flat_map(|span| {
            let file = sources.file(span.file);
            let (first, last) = (file.line(span.start), file.line(span.end));
            (first..=last.min(first + 4))
                .map(|line| (diagnostic.rule.into(), file.path().into(), line))
        })
        .collect()
}

fn faults<'a>(
    program: &Program,
    expected: &BTreeSet<Mark>,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    sources: &Sources,
) -> Vec<String> {
    let mut named = program.header("checks");
    named.extend(expected.iter().map(|(rule, ..)| rule.as_str()));
    let unknown = named.iter().filter(|rule| rules::find(rule).is_none());
    let mut faults: Vec<String> = unknown.map(|rule| format!("no rule {rule}")).collect();
    faults.extend(named.is_empty().then(|| "checks no rule".into()));
    let mut missed = expected.clone();
    for diagnostic in diagnostics {
        let marks = touched(diagnostic, sources);
        missed.retain(|mark| !marks.contains(mark));
        if marks.is_disjoint(expected) {
            let (rule, span) = (diagnostic.rule, diagnostic.span);
            let line = sources.position(span).line;
            let place = shown(sources.file(span.file).path(), line);
            faults.push(format!("false {rule} at {place}: {}", diagnostic.message));
        }
    }
    for (rule, path, line) in missed {
        faults.push(format!("missed {rule} at {}", shown(&path, line)));
    }
    let name = program.name();
    (faults.iter().map(|fault| format!("{name}: {fault}"))).collect()
}

fn shown(path: &Path, line: u32) -> String {
    format!("{}:{line}", path.file_name().unwrap().display())
}

fn faults_of_file(path: &Path) -> Vec<String> {
    let program = Program::read(path);
    let (expected, analysis) = (expected(path, &program.text).collect(), program.analyse());
    let diagnostics = &analysis.report.diagnostics;
    faults(&program, &expected, diagnostics, analysis.sources())
}

/// The folder is checked as a project, with its own configuration and compile database.
fn faults_of_folder(folder: &Path) -> Vec<String> {
    let program = Program::read(&folder.join(FOLDER_CASE));
    assert!(
        program.header("flags").is_empty(),
        "{}: a folder's options belong in its syclcheck.toml",
        program.name()
    );
    let mut marks = BTreeSet::new();
    for path in files_in(folder) {
        marks.extend(expected(&path, &std::fs::read_to_string(&path).unwrap()));
    }
    let project = Project::new(folder, Flags::default());
    let (session, mut failures) = (Session::new(Disk, folder), Vec::new());
    let files = &project.discover(&[folder.into()], &mut failures).unwrap();
    let request = Request {
        files,
        ..Request::default()
    };
    let mut outcome = project.check(&session, request).unwrap();
    failures.append(&mut outcome.failures);
    assert!(failures.is_empty(), "{}: {failures:?}", program.name());
    let diagnostics = outcome.findings.iter().map(|found| &found.diagnostic);
    faults(&program, &marks, diagnostics, session.sources())
}

fn run(group: &str) {
    let (files, folders) = (fixtures(group), folder_cases(group));
    let of_files = files.iter().flat_map(|path| faults_of_file(path));
    let of_folders = folders.iter().flat_map(|path| faults_of_folder(path));
    assert_no_faults(&of_files.chain(of_folders).collect::<Vec<_>>());
}

#[test]
fn whole_programs_get_their_diagnostics() {
    run("cases");
}

#[test]
fn further_shapes_get_their_diagnostics() {
    run("rules");
}
