//! The list of files that a run read, for Make and Ninja.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use syclcheck_project::Error;

/// As `cc -MD -MP` writes it: the empty rules let a build go on after a file is removed.
pub fn make_rule(target: &Path, read: &BTreeSet<PathBuf>) -> Result<String, Error> {
    let read = read.iter().map(|path| escaped(path));
    let read = read.collect::<Result<Vec<_>, _>>()?;
    let prerequisites: String = read.iter().map(|path| format!(" \\\n  {path}")).collect();
    let empty_rules: String = read.iter().map(|path| format!("{path}:\n")).collect();
    Ok(format!(
        "{}:{prerequisites}\n{empty_rules}",
        escaped(target)?
    ))
}

/// A name that is misread would leave the sidecar stale, so it is refused.
fn escaped(path: &Path) -> Result<String, Error> {
    let refuse = |what: &str| {
        let message = format!("a depfile can't hold a path {what}; rename it, or drop --depfile");
        Err(Error::in_file(path.to_string_lossy(), message))
    };
    let Some(text) = path.to_str() else {
        return refuse("that is not UTF-8");
    };
    let text = text.replace(MAIN_SEPARATOR, "/");
    // Make and Ninja have no escape in common for these.
    let unwritable = [";", "|", "=", "\\ ", "\\#", "\\:", "\\$"];
    if let Some(part) = unwritable.iter().find(|part| text.contains(**part)) {
        return refuse(&format!("with `{part}`"));
    }
    if text.contains(char::is_control) {
        return refuse("with a control character");
    }
    if let Some(last) = text.chars().last().filter(|last| "\\:&".contains(*last)) {
        return refuse(&format!("that ends in `{last}`"));
    }
    let text = text
        .replace('$', "$$")
        .replace('#', "\\#")
        .replace(' ', "\\ ");
    // On Windows a colon can only follow a drive letter, which both tools read as it is.
    Ok(match cfg!(windows) {
        true => text,
        false => text.replace(':', "\\:"),
    })
}
