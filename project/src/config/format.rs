//! The keys of `syclcheck.toml`. Their comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use serde::Deserialize;
use syclcheck_analyzer::rules::Level;
use syclcheck_metadata::Target;
use toml::Spanned;

use super::devices::Profile;
use crate::levels::Selector;

/// The configuration of syclcheck. Paths start at this file's folder, and flags win over it.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "syclcheck.toml"))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ConfigFile {
    /// Folders to search for headers, as `-I`.
    pub include_dir: Vec<PathBuf>,
    /// Folders of headers whose findings are not reported, as `-isystem`.
    pub isystem: Vec<PathBuf>,
    /// Macros, each `NAME` or `NAME=VALUE`, as `-D`.
    pub define: Vec<String>,
    /// Macros to remove, as `-U`.
    pub undefine: Vec<String>,
    /// Headers to read before each file, as `-include`.
    pub include: Vec<PathBuf>,
    /// The C++ standard, such as `c++20`.
    pub std: Option<String>,
    /// A compile_commands.json or its folder, as `-p`.
    pub compile_commands: Option<PathBuf>,
    /// The SYCL library's include folder, to have its layout checked.
    pub sycl_include: Option<PathBuf>,
    /// The device target, which decides address spaces.
    #[cfg_attr(test, schemars(schema_with = "schema::target"))]
    pub target: Option<Target>,
    /// The generation of SYCL runtime that the program will run on.
    pub runtime: Option<RuntimeName>,
    /// An FPGA board's board_spec.xml.
    pub board_spec: Option<PathBuf>,
    /// The devices that the kernels must fit: `intel-arc-a`, `intel-iris-xe`, `nvidia-a100`,
    /// `amd-mi250`, or a name from `devices`.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub device: Vec<Spanned<String>>,
    /// Profiles of further devices, by name.
    pub devices: BTreeMap<String, Profile>,
    /// The alignment in bytes that the device needs of a sub-buffer's origin.
    pub base_alignment: Option<NonZeroU64>,
    /// What functions do whose bodies are missing, or are not to be read.
    pub functions: Vec<super::functions::FunctionEntry>,
    /// Files and folders to leave out, in the syntax of .gitignore.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub exclude: Vec<Spanned<String>>,
    /// Leave out an excluded file even where the command line names it.
    pub force_exclude: bool,
    /// Make every warning an error, as `-Werror`.
    pub warnings_as_errors: bool,
    /// The level of a rule or a group of rules.
    pub rules: RuleLevels,
    /// Other levels for some paths. The last match wins.
    pub overrides: Vec<Override>,
    /// How findings are printed.
    pub format: Option<Format>,
    /// Report only the findings that this baseline file lacks.
    pub baseline: Option<PathBuf>,
    /// The number of threads.
    pub jobs: Option<NonZeroUsize>,
    /// The folder where results are kept between runs.
    pub cache_dir: Option<PathBuf>,
    /// Keep no results between runs, and use none.
    pub no_cache: bool,
    /// Print counts by rule instead of findings.
    pub statistics: bool,
    /// Let `--fix` and `--diff` include the fixes that may change a result.
    pub unsafe_fixes: bool,
    /// List the code that was not analysed.
    pub verbose: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Override {
    /// In the syntax of .gitignore.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub paths: Vec<Spanned<String>>,
    /// The levels in those paths.
    pub rules: RuleLevels,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct RuleLevels(pub BTreeMap<Selector, LevelName>);

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(super) enum LevelName {
    Off,
    Warning,
    Error,
}

impl From<LevelName> for Level {
    fn from(name: LevelName) -> Level {
        match name {
            LevelName::Off => Level::Off,
            LevelName::Warning => Level::Warning,
            LevelName::Error => Level::Error,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(super) enum RuntimeName {
    Current,
    Legacy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Clang,
    Rich,
    Short,
    Json,
    Sarif,
    Github,
    Gitlab,
}

#[cfg(test)]
mod schema {
    use std::borrow::Cow;

    use schemars::generate::SchemaSettings;
    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

    use super::*;

    pub fn target(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"enum": Vec::from_iter(Target::ALL.iter().map(|target| target.name()))})
    }

    impl JsonSchema for RuleLevels {
        fn schema_name() -> Cow<'static, str> {
            "RuleLevels".into()
        }

        fn json_schema(generator: &mut SchemaGenerator) -> Schema {
            let level = generator.subschema_for::<LevelName>().to_value();
            let names = Selector::names().map(|name| (name.to_string(), level.clone()));
            let properties: serde_json::Map<_, _> = names.collect();
            json_schema!({"type": "object", "properties": properties, "additionalProperties": false})
        }
    }

    #[test]
    fn the_published_schema_is_current() {
        let generator = SchemaSettings::draft07().into_generator();
        let mut schema = generator.into_root_schema_for::<ConfigFile>().to_value();
        schema.sort_all_objects();
        let current = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/syclcheck.schema.json");
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(path, &current).unwrap();
        }
        let published = std::fs::read_to_string(path).unwrap();
        assert!(published == current, "stale: run this test with UPDATE=1");
    }
}
