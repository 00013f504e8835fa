//! Following a unit's calls and globals into the program's other files.

mod cache;
mod importer;
mod linked;
mod listing;
mod reach;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use syclcheck_engine::Wanted;
use syclcheck_front::options::Options;
use syclcheck_front::source::FileId;

pub(crate) use cache::ImportCache;
pub(crate) use importer::{Answers, Loader, Request};
pub(crate) use linked::Linking;
pub use listing::named_kernels;
pub(crate) use reach::may_call_sycl;

/// The files that may be linked with the current unit.
pub trait Surrounding {
    /// Every file that may hold the definition. `has_main` says that the unit has a `main`.
    fn definers(&self, wanted: &Wanted, has_main: bool) -> Vec<Definer>;

    /// The sources without a `main` that may be linked with the unit, which has one.
    fn companions(&self) -> Vec<Definer>;

    /// Whether the unit, which uses no SYCL itself, has a `main` that may call code that does.
    fn may_lead_to_sycl(&self) -> bool;
}

#[derive(Hash)]
pub struct Definer {
    pub path: PathBuf,
    /// The ways in which the file may be compiled for this program. It is imported only if all give
    /// the same text.
    pub ways: Vec<Options>,
}

/// What a unit's result depends on, beyond its own files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Imports {
    /// The sources that the unit's runs have entered, which are therefore part of its program.
    pub units: Vec<FileId>,
    /// The unit has a `main`, so its runs show how those sources are called.
    pub is_from_main: bool,
    /// Those sources, the others that were parsed to rule them out, and the headers of all.
    pub files: Vec<FileId>,
    /// Where definitions were sought.
    #[serde(skip)]
    pub searched: Vec<Arc<Searched>>,
}

/// One part of the project, which many units share.
#[derive(Debug, Default)]
pub struct Searched {
    /// The folders that were listed.
    pub folders: Vec<PathBuf>,
    /// The sources that were scanned for the names that they define.
    pub sources: Vec<PathBuf>,
}

impl Imports {
    /// Adds what another pass over the unit has read.
    pub(crate) fn add_files(&mut self, other: &Imports) {
        let known = rustc_hash::FxHashSet::from_iter(self.files.iter().copied());
        (self.files).extend(other.files.iter().filter(|file| !known.contains(file)));
    }
}
