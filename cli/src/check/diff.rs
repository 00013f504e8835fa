//! Fixes as a patch.

use std::borrow::Cow;
use std::io::IsTerminal;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use similar::TextDiff;
use syclcheck_analyzer::source::{Overlay, Sources};
use syclcheck_project::{Error, FixedFile};

use crate::destination::Destination;
use crate::output::{self, BOLD, printable};

/// A pipe or a file gets the exact bytes, for `git apply` and `patch -p1`.
pub fn show(files: &[FixedFile], destination: Option<&Destination>) -> Result<(), Error> {
    let patch: Vec<Vec<u8>> = files.iter().map(patch).collect::<Result<_, _>>()?;
    let patch = patch.concat();
    match destination {
        Some(destination) => return destination.write(patch),
        None if !std::io::stdout().is_terminal() => return output::print(patch),
        None => {}
    }
    output::print_styled(
        &String::from_utf8_lossy(&patch)
            .lines()
            .map(styled)
            .collect::<String>(),
    )
}

fn patch(file: &FixedFile) -> Result<Vec<u8>, Error> {
    // `similar` also ends a line at a lone CR, and Git does not. So CR and NUL are swapped while
    // the diff is computed.
    let traded = |bytes: &[u8]| -> Vec<u8> {
        let trade = |&byte: &u8| match byte {
            b'\r' => 0,
            0 => b'\r',
            _ => byte,
        };
        bytes.iter().map(trade).collect()
    };
    let [before, after] = [&file.before, &file.after].map(|bytes| traded(&comparable(bytes)));
    let [old, new] = ["a", "b"].map(|side| header_name(side, &file.name));
    let mut patch = Vec::new();
    TextDiff::from_lines(&*before, &*after)
        .unified_diff()
        .header(&old, &new)
        .to_writer(&mut patch)
        .map_err(Error::new)?;
    Ok(traded(&patch))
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
