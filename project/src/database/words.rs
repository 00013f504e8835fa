//! An entry's command as a driver and its words, with response and configuration files read.

use std::path::{Path, PathBuf};

use super::Entry;
use super::driver::Driver;
use super::quoting::{split_configuration, split_like_clang, split_posix, split_windows};
use crate::files::Files;

const RESPONSE_FILE_LIMIT_MIB: u64 = 1;
/// The limit for one command, including its configuration files. It also stops a file that names
/// itself.
const MAX_RESPONSE_FILES: usize = 32;

/// In a shell, these end a command.
const SEPARATORS: [&str; 4] = ["&&", "||", "|", ";"];

pub(super) struct Words {
    pub driver: Driver,
    /// The arguments without the source file. Those from configuration files come first.
    pub arguments: Vec<String>,
    /// A flag that names a missing response or configuration file.
    pub unseen: Option<String>,
}

pub(super) fn of(entry: &Entry, added: &[String], files: &Files) -> Result<Words, String> {
    let words = match (&entry.arguments, &entry.command) {
        (Some(words), _) => words.clone(),
        (None, Some(command)) => split(command, &entry.directory)?,
        (None, None) => return Err("it has neither `command` nor `arguments`".into()),
    };
    let (at, driver) = Driver::find(&words, &entry.directory);
    let own = words.into_iter().skip(at + 1);
    let own = own.take_while(|word| !SEPARATORS.contains(&word.as_str()));
    let mut reader = Reader {
        files,
        driver: &driver,
        directory: &entry.directory,
        files_read: 0,
        unseen: None,
    };
    let mut given = reader.with_response_files(own.collect())?;
    // Only file names follow `--`.
    let end = given
        .iter()
        .position(|word| word == "--")
        .unwrap_or(given.len());
    given.splice(end..end, reader.with_response_files(added.to_vec())?);
    let mut arguments = reader.configurations(&given)?;
    // An absolute path can look like `/D...`.
    arguments.extend(
        given
            .into_iter()
            .filter(|word| Path::new(word) != entry.file),
    );
    let unseen = reader.unseen;
    Ok(Words {
        driver,
        arguments,
        unseen,
    })
}

fn split(command: &str, directory: &Path) -> Result<Vec<String>, String> {
    let words = split_windows(command);
    let (_, driver) = Driver::find(&words, directory);
    let is_posix_path = command
        .trim_start_matches([' ', '"', '\''])
        .starts_with('/');
    match driver.runs_on_windows || driver.is_cl && !is_posix_path {
        true => Ok(words),
        false => split_posix(command),
    }
}

struct Reader<'a> {
    files: &'a Files,
    driver: &'a Driver,
    directory: &'a Path,
    files_read: usize,
    unseen: Option<String>,
}

impl Reader<'_> {
    fn with_response_files(&mut self, words: Vec<String>) -> Result<Vec<String>, String> {
        let mut all = Vec::new();
        for word in words {
            let Some(name) = word.strip_prefix('@') else {
                all.push(word);
                continue;
            };
            let text = self.text(&self.directory.join(name.replace('\\', "/")), &word)?;
            let inner = match self.driver.runs_on_windows || self.driver.is_cl {
                true => split_windows(&text),
                false => split_like_clang(&text),
            };
            all.extend(self.with_response_files(inner)?);
        }
        Ok(all)
    }

    /// The words of the driver's own configuration file, then those of each `--config`.
    fn configurations(&mut self, given: &[String]) -> Result<Vec<String>, String> {
        let folders = ["--config-user-dir", "--config-system-dir"].into_iter();
        let folders = folders.filter_map(|flag| values(given, flag).last());
        let folders: Vec<PathBuf> = (folders.map(|name| self.directory.join(name)))
            .chain(self.driver.folder().map(Path::to_path_buf))
            .collect();
        let mut all = Vec::new();
        if !given.iter().any(|word| word == "--no-default-config") {
            let name = format!("{}.cfg", self.driver.name.replace("icx-cl", "icx"));
            if let Some(path) = first_file(&folders, &name) {
                all = self.configuration(&path, &name, &folders)?;
            }
        }
        for name in values(given, "--config") {
            all.extend(self.named_configuration(name, self.directory, &folders)?);
        }
        Ok(all)
    }

    /// A name without a folder is searched for in `folders`, and any other starts at `base`.
    fn named_configuration(
        &mut self,
        name: &str,
        base: &Path,
        folders: &[PathBuf],
    ) -> Result<Vec<String>, String> {
        let written = format!("--config={name}");
        let path = match name.contains(['/', '\\']) {
            true => Some(base.join(name.replace('\\', "/"))),
            false => first_file(folders, name),
        };
        let Some(path) = path else {
            self.unseen.get_or_insert(written);
            return Ok(Vec::new());
        };
        self.configuration(&path, &written, folders)
    }

    fn configuration(
        &mut self,
        path: &Path,
        written: &str,
        folders: &[PathBuf],
    ) -> Result<Vec<String>, String> {
        let folder = path.parent().unwrap_or(path);
        let mut all = Vec::new();
        for word in split_configuration(&self.text(path, written)?) {
            let word = word.replace("<CFGDIR>", &folder.to_string_lossy());
            if let Some(name) = word.strip_prefix('@') {
                all.extend(self.configuration(&folder.join(name), &word, folders)?);
            } else if let Some(name) = word.strip_prefix("--config=") {
                all.extend(self.named_configuration(name, folder, folders)?);
            } else {
                all.push(word);
            }
        }
        Ok(all)
    }

    /// Empty for a missing file, as when only the build writes it.
    fn text(&mut self, path: &Path, written: &str) -> Result<String, String> {
        if !path.exists() {
            // CMake's module maps only say where compiled modules lie.
            if path
                .extension()
                .is_none_or(|extension| extension != "modmap")
            {
                self.unseen.get_or_insert(written.into());
            }
            return Ok(String::new());
        }
        self.files_read += 1;
        if self.files_read > MAX_RESPONSE_FILES {
            return Err(format!(
                "past the limit of {MAX_RESPONSE_FILES} response files"
            ));
        }
        let text = self.files.text(path, RESPONSE_FILE_LIMIT_MIB);
        Ok(text
            .map_err(|error| error.to_string())?
            .replace("\r\n", "\n"))
    }
}

/// What follows `FLAG=` in a word, or `FLAG` as the next word.
fn values<'a>(words: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    let value = move |(at, word): (usize, &'a String)| match word.strip_prefix(flag)? {
        "" => words.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    };
    words.iter().enumerate().filter_map(value)
}

fn first_file(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let mut paths = folders.iter().map(|folder| folder.join(name));
    paths.find(|path| path.is_file())
}
