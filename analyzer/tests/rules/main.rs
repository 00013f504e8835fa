//! Tests the rules against the fixtures and their own manual pages. See fixtures/README.md.

mod expectations;
mod fixes;
mod gaps;
mod graphs;
mod language;
mod launch_facts;
mod pages;
mod program;
mod random_kernels;
mod safety;
mod signatures;
mod symbols;
mod trouble;

use std::path::{Path, PathBuf};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A folder that holds this file is one fixture.
const FOLDER_CASE: &str = "case.cpp";

/// The files at any depth, sorted.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let (mut open, mut files) = (vec![folder.to_path_buf()], Vec::new());
    while let Some(path) = open.pop() {
        match path.read_dir() {
            Ok(entries) => open.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push(path),
        }
    }
    files.sort();
    files
}

/// The single-file fixtures in a group, at any depth.
fn fixtures(group: &str) -> Vec<PathBuf> {
    let mut files = files_in(&repository().join("fixtures").join(group));
    let folders = folder_cases(group);
    files.retain(|path| {
        path.extension().is_some_and(|ending| ending == "cpp")
            && !folders.iter().any(|folder| path.starts_with(folder))
    });
    assert!(!files.is_empty(), "no fixtures in {group}");
    files
}

fn folder_cases(group: &str) -> Vec<PathBuf> {
    let files = files_in(&repository().join("fixtures").join(group));
    let cases = files.iter().filter(|path| path.ends_with(FOLDER_CASE));
    cases.map(|path| path.parent().unwrap().into()).collect()
}

#[track_caller]
fn assert_no_faults(faults: &[String]) {
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults.join("\n")
    );
}

/// Compares a stored file with what it should hold, or rewrites it where the variable is set.
fn stale(path: &Path, wanted: &str, variable: &str) -> Option<String> {
    if std::env::var_os(variable).is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, wanted).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap_or_default();
    (stored != wanted).then(|| format!("{} is stale; {variable}=1 rewrites it", path.display()))
}
