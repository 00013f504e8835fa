//! The rules against the fixtures and their own manual pages. See fixtures/README.md.

mod expectations;
mod fixes;
mod pages;
mod program;
mod signatures;
mod symbols;
mod trouble;

use std::path::{Path, PathBuf};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The `.cpp` files in a folder of fixtures, at any depth.
fn fixtures(folder: &str) -> Vec<PathBuf> {
    let (mut open, mut files) = (vec![repository().join("fixtures").join(folder)], Vec::new());
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == "cpp") {
            files.push(path);
        }
    }
    assert!(!files.is_empty(), "no fixtures in {folder}");
    files.sort();
    files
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
