//! Fixes as a patch.

use std::borrow::Cow;
use std::io::IsTerminal;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use similar::TextDiff;
use syclcheck_analyzer::source::{Overlay, Sources};
use syclcheck_project::{Error, FixedFile};

use crate::output::{self, BOLD, printable};

/// A pipe or a file gets the exact bytes, for `git apply` and `patch -p1`.
pub fn show(files: &[FixedFile], destination: Option<&Path>) -> Result<(), Error> {
    let mut patch = Vec::new();
    for file in files {
        let (before, after) = (comparable(&file.before), comparable(&file.after));
        let diff = TextDiff::from_lines(&*before, &*after);
        let [old, new] = ["a", "b"].map(|side| header_name(side, &file.name));
        diff.unified_diff()
            .header(&old, &new)
            .to_writer(&mut patch)
            .map_err(Error::new)?;
    }
    if destination.is_some() || !std::io::stdout().is_terminal() {
        return output::deliver(destination, patch);
    }
    output::print_styled(
        &String::from_utf8_lossy(&patch)
            .lines()
            .map(styled)
            .collect::<String>(),
    )
}

/// A tab ends a name that holds a space.
fn header_name(side: &str, name: &str) -> String {
    format!(
        "{side}/{}{}",
        printable(name),
        if name.contains(' ') { "\t" } else { "" }
    )
}

/// UTF-16 has no lines that a patch could hold, so it is shown as text.
fn comparable(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&0) {
        return Cow::Borrowed(bytes);
    }
    let (path, mut files) = (Path::new("/file"), Overlay::in_memory());
    files.insert(path, bytes);
    let sources = Sources::new(files, "/");
    sources.load(path).map_or(Cow::Borrowed(bytes), |id| {
        Cow::Owned(sources.file(id).text().into())
    })
}

fn styled(line: &str) -> String {
    let style = match line.as_bytes() {
        [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => BOLD,
        [b'-', ..] => AnsiColor::Red.on_default(),
        [b'+', ..] => AnsiColor::Green.on_default(),
        [b'@', ..] => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    };
    format!("{style}{}{style:#}\n", printable(line))
}
