//! An entry's command as a list of words, with its response files read.

use std::path::Path;

use super::Entry;
use crate::files::Files;

const RESPONSE_FILE_LIMIT_MIB: u64 = 1;
/// For one command. It also ends a file that names itself.
const MAX_RESPONSE_FILES: usize = 32;

pub(super) fn of(entry: &Entry, files: &Files) -> Result<Vec<String>, String> {
    let (mut pending, windows) = match (&entry.arguments, &entry.command) {
        (Some(words), _) => (
            words.clone(),
            words.first().is_some_and(|word| is_windows(word)),
        ),
        (None, Some(command)) => (split(command, is_windows(command))?, is_windows(command)),
        (None, None) => return Err("it has neither `command` nor `arguments`".into()),
    };
    pending.reverse();
    let (mut words, mut response_files) = (Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let Some(path) = word
            .strip_prefix('@')
            .map(|name| entry.directory.join(name))
        else {
            words.push(word);
            continue;
        };
        // Some are written only by the build, such as CMake's module maps.
        if !path.exists() {
            continue;
        }
        response_files += 1;
        if response_files > MAX_RESPONSE_FILES {
            return Err(format!(
                "past the limit of {MAX_RESPONSE_FILES} response files"
            ));
        }
        pending.extend(response_file(&path, windows, files)?.into_iter().rev());
    }
    Ok(words)
}

fn response_file(path: &Path, windows: bool, files: &Files) -> Result<Vec<String>, String> {
    let text = files.text(path, RESPONSE_FILE_LIMIT_MIB);
    let text = text
        .map_err(|error| error.to_string())?
        .replace("\r\n", "\n");
    split(&text, windows).map_err(|cause| format!("{}: {cause}", files.shown(path)))
}

/// Whether the command starts with a Windows program, so that a backslash separates folders.
fn is_windows(command: &str) -> bool {
    let command = command.trim_start().trim_start_matches('"');
    let program = command.split([' ', '"']).next().unwrap_or_default();
    cfg!(windows) || program.get(1..3) == Some(":\\") || program.to_lowercase().ends_with(".exe")
}

fn split(command: &str, windows: bool) -> Result<Vec<String>, String> {
    match windows {
        true => Ok(split_windows(command)),
        false => shlex::split(command).ok_or_else(|| "a quote is not closed".into()),
    }
}

/// Backslashes are plain, but before a quote each pair is one, and an odd one escapes the quote.
fn split_windows(command: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let (mut quoted, mut backslashes) = (false, 0usize);
    for character in command.chars() {
        match character {
            '"' => {
                word.truncate(word.len() - backslashes.div_ceil(2));
                match backslashes % 2 {
                    0 => quoted = !quoted,
                    _ => word.push('"'),
                }
            }
            _ if character.is_whitespace() && !quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
        backslashes = if character == '\\' {
            backslashes + 1
        } else {
            0
        };
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        let command = r#""C:\Program Files\icx-cl.exe" /I"C:\a b\\" -DNAME=\"x\"  src\a.cpp"#;
        assert_eq!(
            split(command, is_windows(command)).unwrap(),
            [
                r"C:\Program Files\icx-cl.exe",
                r"/IC:\a b\",
                r#"-DNAME="x""#,
                r"src\a.cpp"
            ]
        );
    }
}
