//! The settings of a translation unit, which the command line, the configuration and the compile
//! database each give a layer of.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;

use syclcheck_analyzer::command::Command;
use syclcheck_analyzer::{BoardMemory, Device, MacroFlag, Options, Runtime};
use syclcheck_metadata::Target;

use crate::{CachePlace, WarningFlag};

/// The command line's settings, which override every configuration file.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub settings: Settings,
    /// The words of other compiler flags, which are added to each file's compile command.
    pub compiler_words: Vec<String>,
    /// Used for every file, instead of the nearest configuration.
    pub config: Option<PathBuf>,
    /// The `-W` flags in command-line order.
    pub warnings: Vec<WarningFlag>,
    /// Leave out an excluded file even where it is named.
    pub force_exclude: bool,
    /// Use only this CMake target's entries of the compile database.
    pub cmake_target: Option<String>,
    pub jobs: Option<NonZeroUsize>,
    pub cache: CachePlace,
    /// Abridge no analysis.
    pub thorough: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub include_dirs: Vec<PathBuf>,
    pub system_include_dirs: Vec<PathBuf>,
    pub macros: Vec<MacroFlag>,
    pub forced_includes: Vec<PathBuf>,
    pub standard: Option<String>,
    pub sycl_include: Option<PathBuf>,
    pub target: Option<Target>,
    pub runtime: Option<Runtime>,
    pub base_alignment: Option<NonZeroU64>,
    pub board_spec: Option<PathBuf>,
    /// The names of device profiles.
    pub devices: Vec<String>,
    pub compile_commands: Option<PathBuf>,
    /// Only a configuration file sets this.
    pub functions: Vec<syclcheck_analyzer::DescribedFunction>,
    /// Only a compile database sets this.
    pub command: Option<Arc<Command>>,
}

impl Settings {
    /// Both layers, where `self` wins: its folders are searched first, and its macros defined last.
    pub(crate) fn over(&self, below: &Settings) -> Settings {
        let (above, below) = (self.clone(), below.clone());
        Settings {
            include_dirs: [above.include_dirs, below.include_dirs].concat(),
            system_include_dirs: [above.system_include_dirs, below.system_include_dirs].concat(),
            macros: [below.macros, above.macros].concat(),
            forced_includes: [below.forced_includes, above.forced_includes].concat(),
            standard: above.standard.or(below.standard),
            sycl_include: above.sycl_include.or(below.sycl_include),
            target: above.target.or(below.target),
            runtime: above.runtime.or(below.runtime),
            base_alignment: above.base_alignment.or(below.base_alignment),
            board_spec: above.board_spec.or(below.board_spec),
            devices: match above.devices.is_empty() {
                true => below.devices,
                false => above.devices,
            },
            compile_commands: above.compile_commands.or(below.compile_commands),
            functions: [above.functions, below.functions].concat(),
            command: above.command.or(below.command),
        }
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        (self.include_dirs.iter_mut())
            .chain(&mut self.system_include_dirs)
            .chain(&mut self.sycl_include)
            .chain(&mut self.board_spec)
            .chain(&mut self.compile_commands)
    }

    /// Makes the paths absolute. A forced include that isn't there is left to the include search.
    pub(crate) fn resolve(&mut self, absolute: impl Fn(&PathBuf) -> PathBuf) {
        for path in self.paths_mut() {
            *path = absolute(path);
        }
        for path in &mut self.forced_includes {
            let found = absolute(path);
            if found.is_file() {
                *path = found;
            }
        }
    }

    pub(crate) fn into_options(
        self,
        board_memories: Option<Vec<BoardMemory>>,
        devices: Vec<Device>,
    ) -> Options {
        let defaults = Options::default();
        Options {
            include_dirs: self.include_dirs,
            system_include_dirs: self.system_include_dirs,
            macros: self.macros,
            forced_includes: self.forced_includes,
            standard: self.standard,
            sycl_include: self.sycl_include,
            command: self.command.unwrap_or_default(),
            target: self.target.unwrap_or(defaults.target),
            runtime: self.runtime.unwrap_or(defaults.runtime),
            base_alignment: (self.base_alignment).map_or(defaults.base_alignment, NonZeroU64::get),
            board_memories,
            devices,
            functions: self.functions,
            ..defaults
        }
    }
}
