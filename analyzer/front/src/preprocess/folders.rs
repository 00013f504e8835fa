//! The folders of the include search, in the order that Clang gives them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::command::SearchFolders;
use crate::source::Sources;

/// The compiler searches these by itself, after those of `-isystem`.
const BUILT_IN: [&str; 2] = ["/usr/local/include", "/usr/include"];

pub(super) struct Folders {
    pub(super) paths: Vec<PathBuf>,
    pub(super) first_angled: usize,
    pub(super) first_system: usize,
    /// The compiler's built-in folders come just before this index.
    pub(super) first_after: usize,
}

impl Folders {
    /// A folder is searched where it is first named, but `-I` never moves a system folder forward.
    pub(super) fn new(sources: &Sources, flags: &SearchFolders) -> Self {
        let identity = |path: &Path| {
            let path = sources.absolute(path);
            sources.provider().canonical(&path).unwrap_or(path)
        };
        let unseen = |paths: &[PathBuf], seen: &mut FxHashSet<PathBuf>| -> Vec<PathBuf> {
            let new = paths.iter().filter(|path| seen.insert(identity(path)));
            new.map(|path| sources.absolute(path)).collect()
        };
        let is_built_in = |path: &&PathBuf| BUILT_IN.iter().any(|it| *path == Path::new(it));
        let built_in: Vec<_> = flags.angled.iter().filter(is_built_in).cloned().collect();

        let quoted = unseen(&flags.quoted, &mut FxHashSet::default());
        let mut seen = FxHashSet::default();
        let system = unseen(&[&flags.system[..], &built_in].concat(), &mut seen);
        let after = unseen(&flags.after, &mut seen);
        let angled = unseen(&flags.angled, &mut seen);
        let first_system = quoted.len() + angled.len();
        Folders {
            first_angled: quoted.len(),
            first_system,
            first_after: first_system + system.len(),
            paths: [quoted, angled, system, after].concat(),
        }
    }
}
