//! `compile_commands.json`.

mod command;
mod driver;
mod quoting;
mod targets;
mod words;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use syclcheck_analyzer::command::{Command, Invocation, Language, PreprocessorFlags};
use syclcheck_analyzer::preprocess::Implementation;

use crate::files::Files;
use crate::{Error, Settings};

pub use command::flag_takes_next_word;

pub const DATABASE_NAME: &str = "compile_commands.json";
const LIMIT_MIB: u64 = 128;
const MAX_COMMANDS_PER_FILE: usize = 1000;

#[derive(Deserialize)]
#[serde(expecting = "an object with `directory`, `file`, and `command` or `arguments`")]
struct Entry {
    #[serde(default)]
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

impl Entry {
    fn settings(&self, added: &[String], files: &Files) -> Result<Vec<Settings>, String> {
        let absolute = |path: &Path| files.absolute(&self.directory.join(path));
        let ways = command::read(&words::of(self, added, files)?, &absolute)?;
        let layer = |way: command::Way| Settings {
            command: Some(Arc::new(way.command)),
            target: way.target,
            ..Settings::default()
        };
        Ok(ways.into_iter().map(layer).collect())
    }

    fn is_of_cmake_target(&self, target: &str) -> bool {
        let folders = [
            format!("CMakeFiles/{target}.dir/"),
            format!("CMakeFiles\\{target}.dir\\"),
        ];
        let mut texts = self.command.iter().chain(self.arguments.iter().flatten());
        texts.any(|text| folders.iter().any(|folder| text.contains(folder)))
    }
}

pub(crate) struct Database {
    path: PathBuf,
    /// Sorted by file, with absolute paths.
    entries: Vec<Entry>,
    by_file_name: FxHashMap<OsString, Vec<usize>>,
}

impl Database {
    /// `path` is the file or its folder.
    pub fn read(path: &Path, cmake_target: Option<&str>, files: &Files) -> Result<Self, Error> {
        let mut path = path.to_path_buf();
        if path.is_dir() {
            path.push(DATABASE_NAME);
        }
        let text = files.text(&path, LIMIT_MIB)?;
        let mut entries: Vec<Entry> = serde_json::from_str(&text).map_err(|error| {
            let message = format!("not a compile database: {error}");
            files.error(&path, message).at_line(error.line())
        })?;
        // `ninja -t compdb` lists phony rules too.
        entries.retain(|entry| entry.command.as_deref() != Some(""));
        if let Some(target) = cmake_target {
            entries.retain(|entry| entry.is_of_cmake_target(target));
            if entries.is_empty() {
                let message = format!("no command builds the CMake target `{target}`");
                return Err(files.error(&path, message));
            }
        }
        let folder = path.parent().unwrap_or(&path);
        for entry in &mut entries {
            entry.directory = files.absolute(&folder.join(&entry.directory));
            entry.file = files.absolute(&entry.directory.join(&entry.file));
        }
        entries.sort_by(|a, b| a.file.cmp(&b.file));
        let mut by_file_name: FxHashMap<OsString, Vec<usize>> = FxHashMap::default();
        for (index, entry) in entries.iter().enumerate() {
            let name = entry.file.file_name().unwrap_or_default();
            by_file_name.entry(name.into()).or_default().push(index);
        }
        Ok(Database {
            path,
            entries,
            by_file_name,
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|entry| entry.file.as_path())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn lists(&self, file: &Path) -> bool {
        !self.entries_of(file).is_empty()
    }

    /// One layer of settings for each way that the file is compiled, with the `added` words in each
    /// command.
    pub fn settings(
        &self,
        file: &Path,
        added: &[String],
        files: &Files,
    ) -> Result<Vec<Settings>, Error> {
        let entries = self.entries_of(file);
        if entries.len() > MAX_COMMANDS_PER_FILE {
            let file = files.shown(file);
            let message = format!(
                "{file} is past the limit of {MAX_COMMANDS_PER_FILE} commands for one file"
            );
            return Err(files.error(&self.path, message));
        }
        let mut ways = Vec::new();
        for entry in entries {
            ways.extend(self.settings_of(entry, added, files)?);
        }
        if ways.is_empty()
            && let Some(neighbour) = self.neighbour(file)
        {
            let borrowed = self.settings_of(neighbour, added, files);
            let command = borrowed.into_iter().flatten().find_map(|it| it.command);
            ways.extend(command.map(|command| Settings {
                command: Some(Arc::new(lent(&command))),
                ..Settings::default()
            }));
        }
        Ok(ways)
    }

    fn entries_of(&self, file: &Path) -> Vec<&Entry> {
        let start = self
            .entries
            .partition_point(|entry| entry.file.as_path() < file);
        let rest = self.entries[start..].iter();
        let exact: Vec<_> = rest.take_while(|entry| entry.file == file).collect();
        if !exact.is_empty() {
            return exact;
        }
        // The build may have reached the project through a link.
        let Ok(real) = file.canonicalize() else {
            return Vec::new();
        };
        let namesakes = real
            .file_name()
            .and_then(|name| self.by_file_name.get(name));
        (namesakes.into_iter().flatten())
            .map(|&index| &self.entries[index])
            .filter(|entry| entry.file.canonicalize().is_ok_and(|path| path == real))
            .collect()
    }

    /// The entry whose path has the most in common with the file's.
    fn neighbour(&self, file: &Path) -> Option<&Entry> {
        let after = self
            .entries
            .partition_point(|entry| entry.file.as_path() < file);
        let around = self
            .entries
            .iter()
            .take(after + 1)
            .skip(after.saturating_sub(1));
        around.max_by_key(|entry| {
            entry
                .file
                .iter()
                .zip(file)
                .take_while(|(a, b)| a == b)
                .count()
        })
    }

    fn settings_of(
        &self,
        entry: &Entry,
        added: &[String],
        files: &Files,
    ) -> Result<Vec<Settings>, Error> {
        entry.settings(added, files).map_err(|cause| {
            let message = format!("the entry of {}: {cause}", files.shown(&entry.file));
            files.error(&self.path, message)
        })
    }
}

/// The settings of a file that no database covers: `icpx -fsycl` with the `added` words.
pub(crate) fn default_settings(added: &[String], files: &Files) -> Result<Vec<Settings>, Error> {
    if added.is_empty() {
        return Ok(vec![Settings::default()]);
    }
    let entry = Entry {
        directory: files.working_directory().into(),
        file: PathBuf::new(),
        command: Some("icpx -fsycl".into()),
        arguments: None,
    };
    let settings = entry.settings(added, files);
    settings.map_err(|cause| Error::new(format!("the compiler flags: {cause}")))
}

/// The words with absolute paths, so that they mean the same in any entry's folder.
pub(crate) fn with_absolute_paths(words: &[String], files: &Files) -> Vec<String> {
    command::with_paths(words, &|path| files.absolute(path))
}

/// What a file with no entry borrows from a neighbour's command. Its `-D` flags and targets would
/// be a guess. Its include folders only find what the file names, and one build has one platform
/// and one SYCL compiler.
fn lent(command: &Command) -> Command {
    let is_adaptive_cpp = command.implementation == Implementation::AdaptiveCpp;
    let pass = |own: &Invocation| {
        let compiler = match is_adaptive_cpp || command.device.language == Language::Sycl {
            true => own.clone(),
            false => Invocation::default(),
        };
        Invocation {
            flags: PreprocessorFlags {
                folders: own.flags.folders.clone(),
                standard: own.flags.standard.clone(),
                ..PreprocessorFlags::default()
            },
            ..compiler
        }
    };
    Command {
        host: pass(&command.host),
        device: pass(&command.device),
        has_unseen_flags: false,
        ..command.clone()
    }
}
