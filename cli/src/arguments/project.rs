//! The flags of every subcommand that analyses C++.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use syclcheck_analyzer::{MacroFlag, Runtime};
use syclcheck_metadata::Target;
use syclcheck_project::{CachePlace, Error, Flags, Project, Settings, WarningFlag};

const COMPILER: &str = "Compiler flags";
const DEVICE: &str = "Device";
const RULES: &str = "Rules";
const PROJECT: &str = "Project";

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct ProjectArguments {
    /// Search this folder for headers
    #[arg(short = 'I', long, value_name = "DIR", help_heading = COMPILER)]
    include_dir: Vec<PathBuf>,
    /// Search this folder for headers, and report nothing in them (also -isystem)
    #[arg(long, value_name = "DIR", help_heading = COMPILER)]
    isystem: Vec<PathBuf>,
    #[command(flatten)]
    macros: Macros,
    /// Read this header first (also -include)
    #[arg(long, value_name = "FILE", help_heading = COMPILER)]
    include: Vec<PathBuf>,
    /// The C++ standard, such as c++20 (also -std=)
    #[arg(long, value_name = "STANDARD", help_heading = COMPILER)]
    std: Option<String>,
    /// Add an argument to the compile command; flags such as -O2 and -fsycl, and any after --, need no prefix
    #[arg(long, value_name = "WORD", allow_hyphen_values = true, help_heading = COMPILER)]
    extra_arg: Vec<String>,
    /// A compile_commands.json or its folder [default: found in parents and their build/]
    #[arg(short = 'p', long, value_name = "PATH", help_heading = COMPILER)]
    compile_commands: Option<PathBuf>,
    /// Use only this CMake target's compile commands
    #[arg(long, value_name = "NAME", requires = "compile_commands", help_heading = COMPILER)]
    cmake_target: Option<String>,
    /// The SYCL library's include folder, to have its layout checked
    #[arg(long, value_name = "DIR", help_heading = COMPILER)]
    sycl_include: Option<PathBuf>,

    /// The target that decides address spaces [default: spir64]
    #[arg(long, value_parser = target(), help_heading = DEVICE)]
    target: Option<Target>,
    /// The generation of SYCL runtime [default: current]
    #[arg(long, value_parser = runtime(), help_heading = DEVICE)]
    runtime: Option<Runtime>,
    /// An FPGA board's board_spec.xml, which names its memories
    #[arg(long, value_name = "FILE", help_heading = DEVICE)]
    board_spec: Option<PathBuf>,
    /// Check that the kernels fit this device: intel-arc-a, intel-iris-xe, nvidia-a100, amd-mi250,
    /// or one from syclcheck.toml
    #[arg(long, value_name = "NAME", help_heading = DEVICE)]
    device: Vec<String>,
    /// The alignment that a sub-buffer's origin needs [default: 128]
    #[arg(long, value_name = "BYTES", help_heading = DEVICE)]
    base_alignment: Option<NonZeroU64>,

    /// -WRULE, -Wno-RULE, -Werror, -Werror=RULE or -Wno-error=RULE; a group, all and extra work as rules
    #[arg(short = 'W', value_name = "RULE", help_heading = RULES)]
    warnings: Vec<WarningFlag>,
    /// Report no warnings
    #[arg(short = 'w', help_heading = RULES)]
    no_warnings: bool,

    /// The configuration for all files [default: the nearest syclcheck.toml above each]
    #[arg(long, value_name = "FILE", help_heading = PROJECT)]
    config: Option<PathBuf>,
    /// Leave out an excluded file even where it is named
    #[arg(long, help_heading = PROJECT)]
    force_exclude: bool,
    /// Cache results in this folder (also SYCLCHECK_CACHE_DIR) [default: the user's cache folder]
    #[arg(long, value_name = "DIR", help_heading = PROJECT)]
    cache_dir: Option<PathBuf>,
    /// Neither read nor write the cache (also SYCLCHECK_NO_CACHE=1)
    #[arg(long, help_heading = PROJECT)]
    no_cache: bool,
    /// Analyse every instantiation and call in a large library, which takes several times as long
    #[arg(long, help_heading = PROJECT)]
    thorough: bool,
    /// The number of threads [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", help_heading = PROJECT)]
    jobs: Option<NonZeroUsize>,
}

impl ProjectArguments {
    pub fn has_database(&self) -> bool {
        self.compile_commands.is_some()
    }

    pub fn open(&self) -> Result<Project, Error> {
        self.open_with(None)
    }

    /// Flags override environment variables.
    fn cache_place(&self) -> CachePlace {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let is_turned_off =
            variable("SYCLCHECK_NO_CACHE").is_some_and(|it| it != "0" && it != "false");
        match (&self.cache_dir, variable("SYCLCHECK_CACHE_DIR")) {
            _ if self.no_cache => CachePlace::Nowhere,
            (Some(folder), _) => CachePlace::Folder(folder.clone()),
            _ if is_turned_off => CachePlace::Nowhere,
            (None, Some(folder)) => CachePlace::Folder(folder.into()),
            (None, None) => CachePlace::Usual,
        }
    }

    /// `database` replaces `-p`.
    pub fn open_with(&self, database: Option<PathBuf>) -> Result<Project, Error> {
        let working_directory = std::env::current_dir()
            .map_err(|cause| Error::new(format!("the working directory: {cause}")))?;
        let no_warnings = self.no_warnings.then_some(WarningFlag::NoWarnings);
        let flags = Flags {
            settings: Settings {
                include_dirs: self.include_dir.clone(),
                system_include_dirs: self.isystem.clone(),
                macros: self.macros.0.clone(),
                forced_includes: self.include.clone(),
                standard: self.std.clone(),
                sycl_include: self.sycl_include.clone(),
                target: self.target,
                runtime: self.runtime,
                base_alignment: self.base_alignment,
                board_spec: self.board_spec.clone(),
                devices: self.device.clone(),
                compile_commands: database.or_else(|| self.compile_commands.clone()),
                functions: Vec::new(),
                command: None,
            },
            compiler_words: self.extra_arg.clone(),
            config: self.config.clone(),
            warnings: self.warnings.iter().copied().chain(no_warnings).collect(),
            force_exclude: self.force_exclude,
            cmake_target: self.cmake_target.clone(),
            jobs: self.jobs,
            thorough: self.thorough,
            cache: self.cache_place(),
        };
        Ok(Project::new(working_directory, flags))
    }
}

fn target() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.iter().map(|target| target.name()))
        .try_map(|name| name.parse::<Target>())
}

fn runtime() -> impl TypedValueParser<Value = Runtime> {
    PossibleValuesParser::new(["current", "legacy"]).map(|name| match name.as_str() {
        "legacy" => Runtime::Legacy,
        _ => Runtime::Current,
    })
}

/// `-D` and `-U` in the order given, which two derived lists would lose.
struct Macros(Vec<MacroFlag>);

impl Args for Macros {
    fn augment_args(command: clap::Command) -> clap::Command {
        let flag = |name| {
            Arg::new(name)
                .long(name)
                .action(ArgAction::Append)
                .help_heading(COMPILER)
        };
        command
            .arg(
                flag("define")
                    .short('D')
                    .value_name("NAME[=VALUE]")
                    .help("Define a macro"),
            )
            .arg(
                flag("undefine")
                    .short('U')
                    .value_name("NAME")
                    .help("Remove a macro"),
            )
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Macros {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |name, flag: fn(String) -> MacroFlag| {
            let values = matches.get_many::<String>(name).into_iter().flatten();
            matches
                .indices_of(name)
                .into_iter()
                .flatten()
                .zip(values.cloned().map(flag))
        };
        let defines = given("define", MacroFlag::Define);
        let mut flags: Vec<_> = defines
            .chain(given("undefine", MacroFlag::Undefine))
            .collect();
        flags.sort_by_key(|&(index, _)| index);
        Ok(Macros(flags.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
