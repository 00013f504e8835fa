//! A file's settings, each with where it came from.

use std::path::{Path, PathBuf};

use syclcheck_analyzer::command::{Command, PreprocessorFlags};
use syclcheck_analyzer::rules::{self, Level};
use syclcheck_analyzer::{MacroFlag, Options, Runtime};

use crate::config::Config;
use crate::{Error, Project, Settings, levels};

const COMMAND_LINE: &str = "the command line";
const DEFAULT: &str = "default";

pub struct ShownSettings {
    /// The configuration and the compile database that hold for the file.
    pub files: Vec<ShownSetting>,
    /// One list for each way that the file is compiled.
    pub ways: Vec<Vec<ShownSetting>>,
    pub rules: Vec<ShownSetting>,
}

pub struct ShownSetting {
    pub name: &'static str,
    pub value: String,
    pub origin: String,
}

impl ShownSetting {
    fn new(name: &'static str, value: impl ToString, origin: &str) -> Self {
        ShownSetting {
            name,
            value: value.to_string(),
            origin: origin.into(),
        }
    }
}

/// The keys whose value in a higher layer hides those in lower layers.
const SINGLE_KEYS: [&str; 6] = [
    "std",
    "sycl-include",
    "target",
    "runtime",
    "board-spec",
    "base-alignment",
];

impl Project {
    pub fn show_settings(&self, file: &Path) -> Result<ShownSettings, Error> {
        let file = self.absolute(file);
        if !file.is_file() {
            return Err(self.files.error(&file, "no such file"));
        }
        let (config, ways) = (self.config(&file)?, self.options(&file)?);
        let config_name = config.path.as_ref().map(|path| self.shown(path));
        let config_name = config_name.unwrap_or("none".into());
        let database = self.database_of(&file);
        let database_name = database.as_ref().map(|it| self.shown(it.path()));
        let command_origin = match (&database, &database_name) {
            (Some(database), Some(name)) if database.lists(&file) => name.clone(),
            (_, Some(name)) => format!("the nearest entry of {name}"),
            _ => COMMAND_LINE.into(),
        };
        let how_found = |is_flag: bool, is_key: bool| match (is_flag, is_key) {
            (true, _) => COMMAND_LINE,
            (_, true) => config_name.as_str(),
            _ => "the search above the file",
        };
        let is_named = |settings: &Settings| settings.compile_commands.is_some();
        let mut files = vec![
            ShownSetting::new(
                "config",
                &config_name,
                how_found(self.flags.config.is_some(), false),
            ),
            ShownSetting::new(
                "compile-commands",
                database_name.unwrap_or("none".into()),
                how_found(is_named(&self.flags.settings), is_named(&config.settings)),
            ),
        ];
        files.extend(
            (config.excludes(&file, false))
                .then(|| ShownSetting::new("excluded", true, &config_name)),
        );
        let way = |way: &Options| {
            let mut rows = self.rows_of(&self.flags.settings, COMMAND_LINE);
            let added = &self.flags.compiler_words;
            rows.extend(
                (!added.is_empty())
                    .then(|| ShownSetting::new("extra-arg", added.join(" "), COMMAND_LINE)),
            );
            let mut configured = config.settings.clone();
            // The flags replace the configured devices, while they add to the other lists.
            configured
                .devices
                .retain(|_| self.flags.settings.devices.is_empty());
            rows.extend(self.rows_of(&configured, &config_name));
            rows.extend(self.rows_of_command(&way.command, &command_origin));
            let is_default = way.target == Options::default().target;
            rows.push(ShownSetting::new(
                "target",
                way.target.name(),
                if is_default { DEFAULT } else { &command_origin },
            ));
            rows.push(ShownSetting::new("std", "c++17", DEFAULT));
            rows.push(ShownSetting::new(
                "runtime",
                runtime_name(way.runtime),
                DEFAULT,
            ));
            rows.push(ShownSetting::new(
                "base-alignment",
                way.base_alignment,
                DEFAULT,
            ));
            let mut unset = SINGLE_KEYS.to_vec();
            rows.retain(|row| {
                let is_hidden = SINGLE_KEYS.contains(&row.name) && !unset.contains(&row.name);
                unset.retain(|name| *name != row.name);
                !is_hidden
            });
            rows
        };
        Ok(ShownSettings {
            files,
            ways: ways.iter().map(way).collect(),
            rules: self.rule_rows(&file, &config, &config_name)?,
        })
    }

    fn rows_of(&self, settings: &Settings, origin: &str) -> Vec<ShownSetting> {
        let row = |name, value: String| ShownSetting::new(name, value, origin);
        let mut rows = self.path_rows(
            &[
                ("include-dir", &settings.include_dirs),
                ("isystem", &settings.system_include_dirs),
                ("include", &settings.forced_includes),
                ("sycl-include", settings.sycl_include.as_slice()),
                ("board-spec", settings.board_spec.as_slice()),
            ],
            origin,
        );
        rows.extend(macro_rows(&settings.macros, origin));
        rows.extend(settings.standard.clone().map(|it| row("std", it)));
        rows.extend(settings.target.map(|it| row("target", it.name().into())));
        rows.extend(
            settings
                .runtime
                .map(|it| row("runtime", runtime_name(it).into())),
        );
        rows.extend(
            settings
                .base_alignment
                .map(|it| row("base-alignment", it.to_string())),
        );
        rows.extend(settings.devices.iter().map(|it| row("device", it.clone())));
        rows
    }

    fn rows_of_command(&self, command: &Command, origin: &str) -> Vec<ShownSetting> {
        let (host, device) = (&command.host.flags, &command.device.flags);
        if host == device {
            return self.rows_of_pass(host, origin);
        }
        let mut rows = self.rows_of_pass(host, &format!("{origin}, host pass"));
        rows.extend(self.rows_of_pass(device, &format!("{origin}, device pass")));
        rows
    }

    fn rows_of_pass(&self, flags: &PreprocessorFlags, origin: &str) -> Vec<ShownSetting> {
        let mut rows = self.path_rows(
            &[
                ("iquote", &flags.folders.quoted),
                ("include-dir", &flags.folders.angled),
                ("isystem", &flags.folders.system),
                ("idirafter", &flags.folders.after),
                ("imacros", &flags.macro_files),
                ("include", &flags.forced_includes),
            ],
            origin,
        );
        rows.extend(macro_rows(&flags.macros, origin));
        rows.extend(
            flags
                .standard
                .as_ref()
                .map(|it| ShownSetting::new("std", it, origin)),
        );
        rows
    }

    fn path_rows(&self, lists: &[(&'static str, &[PathBuf])], origin: &str) -> Vec<ShownSetting> {
        let paths = lists
            .iter()
            .flat_map(|&(name, paths)| paths.iter().map(move |it| (name, it)));
        let row = |(name, path): (_, &PathBuf)| match path.is_absolute() && !path.exists() {
            true => ShownSetting::new(
                name,
                format!("{} (does not exist)", self.shown(path)),
                origin,
            ),
            false => ShownSetting::new(name, self.shown(path), origin),
        };
        paths.map(row).collect()
    }

    fn rule_rows(
        &self,
        file: &Path,
        config: &Config,
        config_name: &str,
    ) -> Result<Vec<ShownSetting>, Error> {
        let mut rows = Vec::new();
        for rule in rules::all() {
            let (level, set) = (self.level(rule, file)?, config.level(rule, file));
            let configured = levels::level_of(
                rule,
                set.unwrap_or(rule.level),
                config.warnings_as_errors,
                &[],
            );
            let origin = match () {
                _ if level != configured => COMMAND_LINE,
                _ if set.is_some() || level != rule.level => config_name,
                _ => DEFAULT,
            };
            let level = match level {
                Level::Off => "off",
                Level::Warning => "warning",
                Level::Error => "error",
            };
            rows.push(ShownSetting::new(rule.name, level, origin));
        }
        Ok(rows)
    }
}

fn macro_rows(macros: &[MacroFlag], origin: &str) -> Vec<ShownSetting> {
    let row = |flag: &MacroFlag| match flag {
        MacroFlag::Define(text) => ShownSetting::new("define", text, origin),
        MacroFlag::Undefine(name) => ShownSetting::new("undefine", name, origin),
    };
    macros.iter().map(row).collect()
}

fn runtime_name(runtime: Runtime) -> &'static str {
    match runtime {
        Runtime::Current => "current",
        Runtime::Legacy => "legacy",
    }
}
