//! What one translation unit is analysed with.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use crate::command::Command;
pub use crate::hardware::{Aspect, BoardMemory, Device};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub include_dirs: Vec<PathBuf>,
    pub system_include_dirs: Vec<PathBuf>,
    /// In command-line order.
    pub macros: Vec<MacroFlag>,
    pub forced_includes: Vec<PathBuf>,
    /// As after `-std=`.
    pub standard: Option<String>,
    pub sycl_include: Option<PathBuf>,
    /// The command from the compile database. The flags above override its flags.
    pub command: Arc<Command>,
    /// Where a missing header is looked for by path suffix.
    pub project_root: Option<PathBuf>,
    pub target: syclcheck_metadata::Target,
    pub runtime: Runtime,
    /// The alignment in bytes that a sub-buffer's origin needs.
    pub base_alignment: u64,
    /// The board's memories; a location is an index into them.
    pub board_memories: Option<Vec<BoardMemory>>,
    /// The devices that the kernels must fit.
    pub devices: Vec<Device>,
    /// Values for variables that are known only at run time.
    pub assumptions: Vec<(String, i64)>,
    /// The command line of `main` for its transfer plan, without the program's name.
    pub arguments: Option<Vec<String>>,
    /// The user's descriptions of functions, which replace their bodies.
    pub functions: Vec<DescribedFunction>,
    /// The files that the user has named as one program. Definitions in them come first.
    pub program_files: Arc<[PathBuf]>,
    /// Also work out the transfer plans.
    pub transfers: bool,
    /// Also describe each buffer and accessor, for an editor.
    pub insights: bool,
    /// If the runs exhaust the unit's budget, take more time to list its kernels.
    pub all_kernels: bool,
    /// Also print the program graph.
    pub graph_dump: bool,
    /// The rules that are off, whose findings nobody will see.
    pub idle_rules: Vec<&'static str>,
    pub effort: Effort,
}

/// How much repeated work an analysis does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Effort {
    #[default]
    Full,
    /// Leaves out costly work that repeats other work. The report says what was left out.
    Abridged {
        /// The uncalled functions of headers may be left to another unit.
        defers_headers: bool,
    },
    /// Analyses only the functions that were deferred under these keys, which are sorted.
    Deferred(Arc<[u64]>),
    /// Analyses only the function of the unit's own file whose body holds these bytes.
    Edited(Range<u32>),
}

impl Effort {
    /// Whether only some of the unit's functions are analysed, and its kernels are not listed.
    pub fn is_selective(&self) -> bool {
        matches!(self, Effort::Deferred(_) | Effort::Edited(_))
    }
}

impl Options {
    /// The folders whose headers are not the user's own.
    pub fn library_dirs(&self) -> impl Iterator<Item = &PathBuf> {
        let passes = [&self.command.host, &self.command.device];
        let folders = passes.into_iter().map(|pass| &pass.flags.folders);
        (folders.flat_map(|folders| [&folders.external, &folders.system, &folders.after]))
            .flatten()
            .chain(&self.command.library_dir)
            .chain(&self.system_include_dirs)
            .chain(&self.sycl_include)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            include_dirs: Vec::new(),
            system_include_dirs: Vec::new(),
            macros: Vec::new(),
            forced_includes: Vec::new(),
            standard: None,
            sycl_include: None,
            command: Arc::default(),
            project_root: None,
            target: syclcheck_metadata::Target::default(),
            runtime: Runtime::default(),
            base_alignment: 128,
            board_memories: None,
            devices: Vec::new(),
            assumptions: Vec::new(),
            arguments: None,
            program_files: Arc::default(),
            functions: Vec::new(),
            transfers: false,
            all_kernels: false,
            insights: false,
            graph_dump: false,
            idle_rules: Vec::new(),
            effort: Effort::Full,
        }
    }
}

/// One overload, in the format of docs/libraries.md.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DescribedFunction {
    /// Qualified, without a leading `::`.
    pub name: String,
    pub arguments: String,
    pub returns: String,
    pub waits: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MacroFlag {
    /// `NAME` or `NAME=VALUE`.
    Define(String),
    Undefine(String),
}

/// The generation of SYCL runtime that the program will run on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Runtime {
    #[default]
    Current,
    Legacy,
}
