//! What one translation unit is analysed with.

use std::path::PathBuf;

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
    /// Where a missing header is looked for by path suffix.
    pub project_root: Option<PathBuf>,
    pub target: syclcheck_metadata::Target,
    pub runtime: Runtime,
    /// In bytes.
    pub base_alignment: u64,
    /// The board's memories; a location is an index into them.
    pub board_memories: Option<Vec<String>>,
    /// Values for variables that are known only at run time.
    pub assumptions: Vec<(String, i64)>,
    /// Also work out the transfer plans.
    pub transfers: bool,
    /// Also describe each buffer and accessor, for an editor.
    pub insights: bool,
    /// Also print the program graph.
    pub graph_dump: bool,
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
            project_root: None,
            target: syclcheck_metadata::Target::default(),
            runtime: Runtime::default(),
            base_alignment: 128,
            board_memories: None,
            assumptions: Vec::new(),
            transfers: false,
            insights: false,
            graph_dump: false,
        }
    }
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
