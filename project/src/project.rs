//! The settings of each file, from the flags, the nearest configuration and the compile database.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_analyzer::rules::{Level, Rule};
use syclcheck_analyzer::source::lock;
use syclcheck_analyzer::{BoardMemory, Options};

use crate::config::Config;
use crate::database::{self, Database};
use crate::files::Files;
use crate::program::KnownScans;
use crate::{CONFIG_NAME, CONFIG_NAMES, DATABASE_NAME, Error, Flags, Preferences};
use crate::{CachePlace, board, levels};

/// Reads each configuration and database once, so make a new one when they change.
pub struct Project {
    pub(crate) files: Files,
    pub(crate) flags: Flags,
    pub(crate) scans: KnownScans,
    /// Keyed by folder.
    nearest_configs: Cache<Option<PathBuf>>,
    nearest_databases: Cache<Option<PathBuf>>,
    /// Keyed by file.
    configs: Cache<Result<Arc<Config>, Error>>,
    databases: Cache<Result<Arc<Database>, Error>>,
    boards: Cache<Result<Vec<BoardMemory>, Error>>,
}

impl Project {
    pub fn new(working_directory: impl Into<PathBuf>, mut flags: Flags) -> Self {
        let files = Files::new(working_directory.into());
        flags.settings.resolve(|path| files.absolute(path));
        flags.config = flags.config.map(|path| files.absolute(&path));
        if let CachePlace::Folder(folder) = &mut flags.cache {
            *folder = files.absolute(folder);
        }
        flags.compiler_words = database::with_absolute_paths(&flags.compiler_words, &files);
        Project {
            files,
            flags,
            scans: KnownScans::default(),
            nearest_configs: Cache::default(),
            nearest_databases: Cache::default(),
            configs: Cache::default(),
            databases: Cache::default(),
            boards: Cache::default(),
        }
    }

    /// A new project with the same flags, whose paths keep their meaning.
    pub fn moved_to(&self, working_directory: &Path) -> Self {
        Project::new(working_directory, self.flags.clone())
    }

    pub fn working_directory(&self) -> &Path {
        self.files.working_directory()
    }

    /// The normal form of a path, as the analyzer has it.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.files.absolute(path)
    }

    /// A path as output shows it.
    pub fn shown(&self, path: &Path) -> String {
        self.files.shown(path)
    }

    /// The configurations, databases, response files, boards and baselines read so far.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.files.read_so_far()
    }

    /// Each distinct way that the file is compiled. Never empty.
    pub fn options(&self, file: &Path) -> Result<Vec<Options>, Error> {
        let file = self.absolute(file);
        let config = self.config(&file)?;
        let settings = self.flags.settings.over(&config.settings);
        if let Some(folder) = settings.sycl_include.as_ref().filter(|path| !path.is_dir()) {
            return Err(self
                .files
                .error(folder, "no such folder, given as `sycl-include`"));
        }
        let board = settings.board_spec.as_ref();
        let board = board.map(|path| {
            self.boards
                .get(path, || board::read_memories(path, &self.files))
        });
        let board = board.transpose()?;
        let devices = settings.devices.iter().map(|it| config.profiles.find(it));
        let devices: Vec<_> = devices.collect::<Result<_, _>>().map_err(Error::new)?;
        let (database, added) = (
            settings.compile_commands.clone(),
            &self.flags.compiler_words,
        );
        let mut layers = match database.or_else(|| self.nearest_database(&file)) {
            Some(path) => self.database(&path)?.settings(&file, added, &self.files)?,
            None => Vec::new(),
        };
        if layers.is_empty() {
            layers = database::default_settings(added, &self.files)?;
        }
        let mut seen = FxHashSet::default();
        let ways = layers.iter().map(|layer| {
            settings
                .over(layer)
                .into_options(board.clone(), devices.clone())
        });
        Ok(ways.filter(|way| seen.insert(way.clone())).collect())
    }

    /// The header folders that the flags or these files' configurations name, and that don't exist.
    pub fn absent_folders(&self, files: &[PathBuf]) -> Result<BTreeSet<Error>, Error> {
        let mut configs = BTreeMap::new();
        for file in files {
            let config = self.config(file)?;
            configs.entry(config.path.clone()).or_insert(config);
        }
        let configured = configs
            .values()
            .map(|it| (&it.settings, it.path.as_deref()));
        let mut absent = BTreeSet::new();
        for (settings, config) in configured.chain([(&self.flags.settings, None)]) {
            for (key, flag, folders) in [
                ("include-dir", "-I", &settings.include_dirs),
                ("isystem", "-isystem", &settings.system_include_dirs),
            ] {
                let given = match config {
                    Some(path) => format!("as `{key}` in {}", self.shown(path)),
                    None => format!("with `{flag}`"),
                };
                let error = |folder| {
                    self.files
                        .error(folder, format!("no such folder, given {given}"))
                };
                absent.extend(
                    folders
                        .iter()
                        .filter(|it| !it.is_dir())
                        .map(|it| error(it.as_path())),
                );
            }
        }
        Ok(absent)
    }

    /// The level of a rule's findings in a file, given by its absolute path.
    pub fn level(&self, rule: &Rule, file: &Path) -> Result<Level, Error> {
        let config = self.config(file)?;
        Ok(levels::level_of(
            rule,
            config.level(rule, file).unwrap_or(rule.level),
            config.warnings_as_errors,
            &self.flags.warnings,
        ))
    }

    /// Whether the rule is off for the file, so that it may not have run.
    pub(crate) fn is_idle(&self, rule: &Rule, file: &Path) -> bool {
        self.level(rule, file) == Ok(Level::Off)
    }

    /// Whether the configuration's `exclude` covers a file.
    pub fn is_excluded(&self, file: &Path) -> Result<bool, Error> {
        let file = self.absolute(file);
        Ok(self.config(&file)?.excludes(&file, false))
    }

    /// The invocation-wide keys of the configuration that governs a file or folder.
    pub fn preferences(&self, path: &Path) -> Result<Preferences, Error> {
        let mut path = self.absolute(path);
        if path.is_dir() {
            path.push(CONFIG_NAME);
        }
        Ok(self.config(&path)?.preferences.clone())
    }

    pub(crate) fn jobs(&self, first_file: &Path) -> Option<NonZeroUsize> {
        (self.flags.jobs).or_else(|| self.config(first_file).ok()?.preferences.jobs)
    }

    pub(crate) fn config(&self, file: &Path) -> Result<Arc<Config>, Error> {
        let nearest = || nearest(&self.nearest_configs, file, &CONFIG_NAMES);
        match self.flags.config.clone().or_else(nearest) {
            Some(path) => {
                (self.configs).get(&path, || Config::read(&path, &self.files).map(Arc::new))
            }
            None => Ok(Arc::default()),
        }
    }

    pub(crate) fn nearest_database(&self, file: &Path) -> Option<PathBuf> {
        let in_build = format!("build/{DATABASE_NAME}");
        nearest(&self.nearest_databases, file, &[DATABASE_NAME, &in_build])
    }

    pub(crate) fn database(&self, path: &Path) -> Result<Arc<Database>, Error> {
        let target = self.flags.cmake_target.as_deref();
        (self.databases).get(path, || {
            Database::read(path, target, &self.files).map(Arc::new)
        })
    }
}

/// The cache holds each folder's answer, so that most files cost one lookup.
fn nearest(cache: &Cache<Option<PathBuf>>, file: &Path, names: &[&str]) -> Option<PathBuf> {
    let folder = file.parent()?;
    if let Some(known) = lock(&cache.0).get(folder) {
        return known.clone();
    }
    let mut candidates = names.iter().map(|name| folder.join(name));
    let found = candidates.find(|candidate| candidate.is_file());
    let found = found.or_else(|| nearest(cache, folder, names));
    cache.get(folder, || found)
}

struct Cache<T>(Mutex<FxHashMap<PathBuf, T>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Cache(Mutex::default())
    }
}

impl<T: Clone> Cache<T> {
    fn get(&self, key: &Path, make: impl FnOnce() -> T) -> T {
        let mut known = lock(&self.0);
        match known.get(key) {
            Some(value) => value.clone(),
            None => known.entry(key.to_path_buf()).or_insert(make()).clone(),
        }
    }
}
