//! `syclcheck.toml`.

mod devices;
mod format;
mod functions;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use syclcheck_analyzer::rules::{Level, Rule};
use syclcheck_analyzer::{MacroFlag, Runtime};
use toml::Spanned;

use crate::files::Files;
use crate::{Error, Settings, unknown_name};
use devices::Profiles;
pub use format::Format;
use format::{ConfigFile, RuleLevels, RuntimeName};

pub const CONFIG_NAME: &str = "syclcheck.toml";
/// Where a folder holds both, the first is used.
pub const CONFIG_NAMES: [&str; 2] = [CONFIG_NAME, ".syclcheck.toml"];
const LIMIT_MIB: u64 = 1;
const MAX_PATTERNS: usize = 1000;
const MAX_PATTERN_BYTES: usize = 1000;

/// The keys that apply to a whole invocation, not to one file.
#[derive(Clone, Debug, Default)]
pub struct Preferences {
    pub format: Option<Format>,
    pub baseline: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    pub cache_dir: Option<PathBuf>,
    pub no_cache: bool,
    pub statistics: bool,
    pub unsafe_fixes: bool,
    pub verbose: bool,
}

#[derive(Default)]
pub(crate) struct Config {
    pub path: Option<PathBuf>,
    /// The folder that the paths and patterns start from. `None` if there is no configuration file.
    pub folder: Option<PathBuf>,
    pub settings: Settings,
    pub preferences: Preferences,
    pub warnings_as_errors: bool,
    pub force_exclude: bool,
    pub profiles: Profiles,
    exclude: Patterns,
    rules: RuleLevels,
    overrides: Vec<(Patterns, RuleLevels)>,
}

impl Config {
    pub fn read(path: &Path, files: &Files) -> Result<Config, Error> {
        let text = files.text(path, LIMIT_MIB)?;
        let folder = path.parent().unwrap_or(path);
        let config = Config::parse(&text, folder, files).map_err(|(offset, message)| {
            let before = text.bytes().take(offset);
            let line = before.filter(|&byte| byte == b'\n').count() + 1;
            files.error(path, message).at_line(line)
        })?;
        Ok(Config {
            path: Some(path.into()),
            ..config
        })
    }

    /// An error comes with its offset in the text.
    fn parse(text: &str, folder: &Path, files: &Files) -> Result<Config, (usize, String)> {
        let file: ConfigFile = toml::from_str(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            (offset, with_nearest_name(error.message()))
        })?;
        check_pattern_limits(&file)?;
        let profiles = Profiles::new(file.devices);
        for name in &file.device {
            (profiles.find(name.get_ref())).map_err(|message| (name.span().start, message))?;
        }
        let absolute = |path: &PathBuf| files.absolute(&folder.join(path));
        let defines = file.define.into_iter().map(MacroFlag::Define);
        let undefines = file.undefine.into_iter().map(MacroFlag::Undefine);
        let mut settings = Settings {
            include_dirs: file.include_dir,
            system_include_dirs: file.isystem,
            macros: defines.chain(undefines).collect(),
            forced_includes: file.include,
            standard: file.std,
            sycl_include: file.sycl_include,
            target: file.target,
            runtime: file.runtime.map(|runtime| match runtime {
                RuntimeName::Current => Runtime::Current,
                RuntimeName::Legacy => Runtime::Legacy,
            }),
            base_alignment: file.base_alignment,
            board_spec: file.board_spec,
            devices: file.device.into_iter().map(Spanned::into_inner).collect(),
            compile_commands: file.compile_commands,
            functions: (file.functions.into_iter().map(|it| it.checked()))
                .collect::<Result<_, _>>()?,
            command: None,
        };
        settings.resolve(absolute);
        let overrides = (file.overrides.into_iter())
            .map(|entry| Ok((Patterns::new(folder, &entry.paths)?, entry.rules)));
        Ok(Config {
            path: None,
            folder: Some(folder.to_path_buf()),
            settings,
            preferences: Preferences {
                format: file.format,
                baseline: file.baseline.as_ref().map(absolute),
                jobs: file.jobs,
                cache_dir: file.cache_dir.as_ref().map(absolute),
                no_cache: file.no_cache,
                statistics: file.statistics,
                unsafe_fixes: file.unsafe_fixes,
                verbose: file.verbose,
            },
            warnings_as_errors: file.warnings_as_errors,
            force_exclude: file.force_exclude,
            profiles,
            exclude: Patterns::new(folder, &file.exclude)?,
            rules: file.rules,
            overrides: overrides.collect::<Result<_, _>>()?,
        })
    }

    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        self.exclude.matches(path, is_folder)
    }

    /// The last matching override wins, and within one table the most specific name.
    pub fn level(&self, rule: &Rule, file: &Path) -> Option<Level> {
        let overrides = (self.overrides.iter().rev())
            .filter(|(paths, _)| paths.matches(file, false))
            .map(|(_, rules)| rules);
        let mut entries = overrides
            .chain([&self.rules])
            .flat_map(|table| table.0.iter().rev());
        let entry = entries.find(|(selector, _)| selector.holds(rule));
        entry.map(|(_, &level)| level.into())
    }
}

/// Paths in the syntax of `.gitignore`.
#[derive(Default)]
struct Patterns(Option<(PathBuf, Gitignore)>);

impl Patterns {
    fn new(folder: &Path, patterns: &[Spanned<String>]) -> Result<Self, (usize, String)> {
        let Some(first) = patterns.first() else {
            return Ok(Patterns(None));
        };
        let mut builder = GitignoreBuilder::new("");
        for pattern in patterns {
            let line = match pattern.get_ref().strip_prefix("./") {
                Some(anchored) => format!("/{anchored}"),
                None => pattern.get_ref().clone(),
            };
            let added = builder.add_line(None, &line);
            added.map_err(|error| (pattern.span().start, error.to_string()))?;
        }
        let built = builder.build();
        let matcher = built.map_err(|error| (first.span().start, error.to_string()))?;
        Ok(Patterns(Some((folder.to_path_buf(), matcher))))
    }

    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        self.0.as_ref().is_some_and(|(folder, matcher)| {
            let below = path.strip_prefix(folder).ok();
            let below = below.filter(|below| !below.as_os_str().is_empty());
            below.is_some_and(|below| {
                let verdict = matcher.matched_path_or_any_parents(below, is_folder);
                verdict.is_ignore()
            })
        })
    }
}

fn check_pattern_limits(file: &ConfigFile) -> Result<(), (usize, String)> {
    let of_overrides = file.overrides.iter().flat_map(|entry| &entry.paths);
    let mut patterns = file.exclude.iter().chain(of_overrides).enumerate();
    match patterns.find(|(index, pattern)| {
        *index >= MAX_PATTERNS || pattern.get_ref().len() > MAX_PATTERN_BYTES
    }) {
        Some((_, pattern)) => {
            let message =
                format!("past the limit of {MAX_PATTERNS} patterns of {MAX_PATTERN_BYTES} bytes");
            Err((pattern.span().start, message))
        }
        None => Ok(()),
    }
}

/// Replaces serde's list of all keys with the nearest one.
fn with_nearest_name(message: &str) -> String {
    if let Some(rest) = message.strip_prefix("unknown field `")
        && let Some((name, expected)) = rest.rsplit_once("`, expected ")
    {
        return unknown_name("key", name, expected.split('`').skip(1).step_by(2));
    }
    message.replacen("unknown variant", "unknown value", 1)
}
