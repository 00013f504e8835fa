//! What a compile command says about a unit. The default is `icpx -fsycl` on x86-64 Linux.

use std::path::PathBuf;

use crate::data_model::DataModel;
use crate::options::MacroFlag;
use crate::preprocess::{Implementation, Pass};

/// Used as a macro's value when the macro is defined but its value is unknown.
pub const UNKNOWN_VALUE: &str = "__unknown_value";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Command {
    pub host: Invocation,
    pub device: Invocation,
    pub data_model: DataModel,
    /// The SYCL library that the compiler comes with.
    pub implementation: Implementation,
    /// That library's include folder, if it is installed.
    pub library_dir: Option<PathBuf>,
    /// Some flags are in a missing response file, and may define any macro.
    pub has_unseen_flags: bool,
}

impl Command {
    pub fn of(&self, pass: Pass) -> &Invocation {
        match pass {
            Pass::Host => &self.host,
            Pass::Device => &self.device,
        }
    }

    /// Whether the passes can differ in more than their predefined macros.
    pub fn has_flags_for_one_pass(&self) -> bool {
        self.host.flags != self.device.flags || self.host.sanitizers != self.device.sanitizers
    }
}

/// The flags of one compiler pass over the unit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub compiler: Compiler,
    pub language: Language,
    pub flags: PreprocessorFlags,
    /// The changes that other flags make to the predefined macros. The last entry for a name wins.
    pub implied_macros: Vec<MacroFlag>,
    /// The macros that the other flags may or may not define. A name that ends in `*` is a prefix.
    pub unknown_macros: Vec<&'static str>,
    /// The values of `-fsanitize=`.
    pub sanitizers: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PreprocessorFlags {
    pub folders: SearchFolders,
    /// `-D` and `-U`, in order.
    pub macros: Vec<MacroFlag>,
    /// `-imacros`
    pub macro_files: Vec<PathBuf>,
    /// `-include`
    pub forced_includes: Vec<PathBuf>,
    /// The value of `-std=`. Without a known one the standard is C++17, as in DPC++.
    pub standard: Option<String>,
}

/// The include folders, in search order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SearchFolders {
    /// `-iquote`
    pub quoted: Vec<PathBuf>,
    /// `-I`
    pub angled: Vec<PathBuf>,
    /// `/external:I`: the folders in `angled` whose headers are not the user's own.
    pub external: Vec<PathBuf>,
    /// `-isystem`
    pub system: Vec<PathBuf>,
    /// `-idirafter`
    pub after: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Compiler {
    /// icpx, under any of its names.
    #[default]
    Intel,
    Clang,
    /// GCC or MSVC.
    NotClang,
    /// A name such as `c++` or `mpicxx`.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Language {
    /// With `-fsycl`.
    #[default]
    Sycl,
    Cpp,
}

impl PreprocessorFlags {
    /// The files that are read before the main one, in order.
    pub fn first_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.macro_files.iter().chain(&self.forced_includes)
    }

    /// The value of `__cplusplus`.
    pub(crate) fn language_date(&self) -> u32 {
        let standard = self.standard.as_deref().unwrap_or_default();
        match standard.rsplit('+').next() {
            Some("98" | "03") => 199711,
            Some("11" | "0x") => 201103,
            Some("14" | "1y") => 201402,
            Some("20" | "2a") => 202002,
            Some("23" | "2b" | "23preview") => 202302,
            Some("26" | "2c" | "latest") => 202400,
            _ => 201703,
        }
    }

    pub(crate) fn has_gnu_extensions(&self) -> bool {
        (self.standard.as_ref()).is_some_and(|standard| standard.starts_with("gnu"))
    }
}
