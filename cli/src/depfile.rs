//! The list of files that a run read, for Make and Ninja.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use syclcheck_project::Error;

/// As `cc -MD -MP` writes it: the empty rules let a build go on after a file is removed.
pub fn make_rule(target: &Path, read: &BTreeSet<PathBuf>) -> Result<String, Error> {
    let escape = |path: &Path| {
        let text = path
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        text.replace('$', "$$")
            .replace('#', "\\#")
            .replace(' ', "\\ ")
    };
    let read: Vec<String> = read.iter().map(|path| escape(path)).collect();
    let prerequisites: String = read.iter().map(|path| format!(" \\\n  {path}")).collect();
    let empty_rules: String = read.iter().map(|path| format!("{path}:\n")).collect();
    Ok(format!("{}:{prerequisites}\n{empty_rules}", escape(target)))
}
