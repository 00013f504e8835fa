//! Which source files define which names. Nothing is listed or read before a unit asks.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use syclcheck_analyzer::preprocess::Symbol;
use syclcheck_analyzer::source::{Memo, Sources, lock};
use syclcheck_analyzer::{Options, Searched, Session};

use super::scan::{Defined, Main, Scan};
use crate::database::Database;
use crate::discover::{is_copied_library, is_cpp_unit};
use crate::{CONFIG_NAME, Project, is_source};

/// A folder with more sources below it, or more files and folders of any kind, is not searched.
const MAX_SOURCES: usize = 2_000;
const MAX_ENTRIES: usize = 20_000;

/// For one check, and shared by its threads.
pub(crate) struct Index<'a> {
    pub(super) project: &'a Project,
    pub(super) sources: &'a Sources,
    listings: Memo<PathBuf, Arc<Listing>>,
    scans: Memo<PathBuf, Arc<Scan>>,
    spelled_mains: Memo<PathBuf, bool>,
    sycl_users: Memo<PathBuf, bool>,
    headers: Memo<(PathBuf, Options), Arc<Searched>>,
    programs_beside: Memo<PathBuf, (bool, Arc<Searched>)>,
    /// The key includes the address of the database that lists the files.
    areas: Memo<(PathBuf, Depth, Option<usize>), Arc<Area>>,
}

/// Each file's last scan, with the hash of its text. An editor checks the same files again and again.
#[derive(Default)]
pub(crate) struct KnownScans(Mutex<FxHashMap<PathBuf, (u64, Arc<Scan>)>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Depth {
    OwnFiles,
    WithSubfolders,
}

/// For each name, its definitions, each with a position among the sources.
type Definers = FxHashMap<Symbol, Vec<(usize, Defined)>>;

/// The sources in one folder.
#[derive(Default)]
pub(super) struct Area {
    pub folder: PathBuf,
    pub searched: Arc<Searched>,
    /// If so, the area lists no sources.
    pub is_too_large: bool,
    definers: OnceLock<Definers>,
    has_sycl_library: OnceLock<bool>,
    mains: OnceLock<Vec<PathBuf>>,
    /// Whether each subfolder that was asked about holds a `main`.
    programs: Memo<PathBuf, bool>,
}

#[derive(Default)]
struct Listing {
    sources: Vec<PathBuf>,
    subfolders: Vec<PathBuf>,
    entries: usize,
    /// The folder holds CMake's output, or a copy of a library.
    is_foreign: bool,
}

impl<'a> Index<'a> {
    pub fn new(project: &'a Project, sources: &'a Sources) -> Self {
        Index {
            project,
            sources,
            listings: Memo::default(),
            scans: Memo::default(),
            spelled_mains: Memo::default(),
            sycl_users: Memo::default(),
            headers: Memo::default(),
            programs_beside: Memo::default(),
            areas: Memo::default(),
        }
    }

    /// Whether the text contains `main(`. This is far cheaper than a scan.
    pub(super) fn spells_main(&self, source: &Path) -> bool {
        self.spelled_mains.get(source, || {
            let text = self.sources.read_text(source).unwrap_or_default();
            text.match_indices("main").any(|(at, word)| {
                !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
                    && text[at + word.len()..].trim_start().starts_with('(')
            })
        })
    }

    /// Includes a `main` that an `#if` may leave out.
    pub(super) fn has_main(&self, source: &Path) -> bool {
        self.spells_main(source) && self.scan(source).main != Main::Absent
    }

    pub(super) fn surely_has_main(&self, source: &Path) -> bool {
        self.spells_main(source) && self.scan(source).main == Main::Present
    }

    pub(super) fn scan(&self, source: &Path) -> Arc<Scan> {
        self.scans.get(source, || {
            let text = self.sources.read_text(source).unwrap_or_default();
            let (hash, known) = (FxBuildHasher.hash_one(&text), &self.project.scans.0);
            if let Some((_, scan)) = lock(known).get(source).filter(|it| it.0 == hash) {
                return Arc::clone(scan);
            }
            let scan = Arc::new(Scan::of(&text));
            lock(known).insert(source.into(), (hash, Arc::clone(&scan)));
            scan
        })
    }

    /// The compile database, if it lists the unit.
    pub(super) fn database_listing(&self, unit: &Path) -> Option<Arc<Database>> {
        (self.project.database_of(unit)).filter(|database| database.lists(unit))
    }

    /// With a database, only the files that it lists exist.
    pub(super) fn area(
        &self,
        folder: &Path,
        depth: Depth,
        database: Option<&Arc<Database>>,
    ) -> Arc<Area> {
        let key = (
            folder.to_path_buf(),
            depth,
            database.map(|it| Arc::as_ptr(it).addr()),
        );
        self.areas.get(&key, || {
            let (mut searched, is_whole) = match database {
                Some(database) => (listed_in(database, folder, depth), true),
                None => self.walk(folder, depth),
            };
            let is_too_large = !is_whole || searched.sources.len() > MAX_SOURCES;
            if is_too_large {
                searched.sources.clear();
            }
            searched.sources.sort();
            Arc::new(Area {
                folder: folder.into(),
                is_too_large,
                searched: Arc::new(searched),
                ..Area::default()
            })
        })
    }

    /// Also returns whether the walk was complete.
    fn walk(&self, top: &Path, depth: Depth) -> (Searched, bool) {
        let (mut searched, mut entries) = (Searched::default(), 0);
        let mut open = vec![top.to_path_buf()];
        while let Some(folder) = open.pop() {
            let listing = self.listings.get(&folder, || Arc::new(self.list(&folder)));
            let is_passed_over = listing.is_foreign && folder != top;
            searched.folders.push(folder);
            if is_passed_over {
                continue;
            }
            searched.sources.extend(listing.sources.iter().cloned());
            entries += listing.entries;
            if entries > MAX_ENTRIES || searched.sources.len() > MAX_SOURCES {
                return (searched, false);
            }
            if depth == Depth::WithSubfolders {
                open.extend(listing.subfolders.iter().cloned());
            }
        }
        (searched, true)
    }

    /// Whether a sibling folder holds a `main`, or is too large to tell. The search ends at the
    /// first, so it is cheap in a collection of programs. Also returns what it has read.
    pub(super) fn has_program_beside(&self, folder: &Path) -> (bool, Arc<Searched>) {
        self.programs_beside.get(folder, || {
            let mut searched = Searched::default();
            (
                self.find_program_beside(folder, &mut searched),
                Arc::new(searched),
            )
        })
    }

    fn find_program_beside(&self, folder: &Path, searched: &mut Searched) -> bool {
        let (mut open, mut entries) = (Vec::from_iter(folder.parent().map(Path::to_path_buf)), 0);
        while let Some(next) = open.pop() {
            let listing = self.listings.get(&next, || Arc::new(self.list(&next)));
            searched.folders.push(next);
            if listing.is_foreign && searched.folders.len() > 1 {
                continue;
            }
            entries += listing.entries;
            for source in &listing.sources {
                searched.sources.push(source.clone());
                if self.spells_main(source) {
                    return true;
                }
            }
            if entries > MAX_ENTRIES || searched.sources.len() > MAX_SOURCES {
                return true;
            }
            open.extend(
                listing
                    .subfolders
                    .iter()
                    .filter(|&it| it != folder)
                    .cloned(),
            );
        }
        false
    }

    fn list(&self, folder: &Path) -> Listing {
        let mut entries = self.sources.provider().entries(folder);
        entries.sort();
        let may_be_copy = (entries.iter()).any(|it| {
            ["dpct.hpp", "syclcompat.hpp", "action.yml"]
                .iter()
                .any(|name| it.name == *name)
        });
        let mut listing = Listing {
            entries: entries.len(),
            is_foreign: folder.ends_with("CMakeFiles") || may_be_copy && is_copied_library(folder),
            ..Listing::default()
        };
        // A broken configuration elsewhere must not fail this check.
        let config = self.project.config(&folder.join(CONFIG_NAME));
        let config = config.unwrap_or_default();
        for entry in entries {
            listing.is_foreign |= entry.name == "CMakeCache.txt";
            let is_hidden = entry.name.as_encoded_bytes().starts_with(b".");
            if is_hidden || !entry.is_folder && !is_unit(entry.name.as_ref()) {
                continue;
            }
            let path = folder.join(&entry.name);
            match entry.is_folder {
                is_folder if config.excludes(&path, is_folder) => {}
                true => listing.subfolders.push(path),
                false => listing.sources.push(path),
            }
        }
        listing
    }

    /// The files that the source may include, sorted by the bytes of their paths.
    pub(super) fn headers(&self, source: &Path, way: Options, session: &Session) -> Arc<Searched> {
        let key = (source.to_path_buf(), way);
        self.headers.get(&key, || {
            let mut sources = session.included_files(source, &key.1).found;
            sources.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
            let folders = Vec::new();
            Arc::new(Searched { folders, sources })
        })
    }

    /// Whether one of the area's sources below the folder has a `main` in every build.
    pub(super) fn holds_main(&self, area: &Area, folder: &Path) -> bool {
        area.programs.get(folder, || {
            let all = &area.searched.sources;
            let rest = all[all.partition_point(|it| it.as_path() < folder)..].iter();
            (rest.take_while(|it| it.starts_with(folder))).any(|it| self.surely_has_main(it))
        })
    }

    pub(super) fn may_reach_sycl(&self, source: &Path, session: &Session) -> bool {
        self.sycl_users.get(source, || {
            let ways = self.project.options(source).unwrap_or_default();
            ways.iter().any(|way| session.may_reach_sycl(source, way))
        })
    }

    /// Whether a source without a `main` may use SYCL.
    pub(super) fn has_sycl_library(&self, area: &Area, session: &Session) -> bool {
        let is_library = |source: &PathBuf| {
            is_source(source) && self.may_reach_sycl(source, session) && !self.spells_main(source)
        };
        *(area.has_sycl_library).get_or_init(|| area.searched.sources.iter().any(is_library))
    }

    /// The sources that have a `main` in every build.
    pub(super) fn mains<'r>(&self, area: &'r Area) -> &'r [PathBuf] {
        area.mains.get_or_init(|| {
            let sources = area.searched.sources.iter();
            sources
                .filter(|it| self.surely_has_main(it))
                .cloned()
                .collect()
        })
    }

    /// The sources with a definition of this name that `fits`, each once.
    pub(super) fn definers<'r>(
        &self,
        area: &'r Area,
        name: Symbol,
        fits: impl Fn(&Defined) -> bool,
    ) -> Vec<&'r Path> {
        let sources = &area.searched.sources;
        let definers = area.definers.get_or_init(|| {
            let mut definers = Definers::default();
            for (position, source) in sources.iter().enumerate() {
                for &defined in &self.scan(source).names {
                    (definers.entry(defined.name).or_default()).push((position, defined));
                }
            }
            definers
        });
        let all = definers.get(&name).into_iter().flatten();
        let fitting = all.filter(|(_, defined)| fits(defined));
        let mut positions = Vec::from_iter(fitting.map(|&(position, _)| position));
        positions.dedup();
        positions.into_iter().map(|it| &*sources[it]).collect()
    }
}

fn listed_in(database: &Database, folder: &Path, depth: Depth) -> Searched {
    let is_inside = |file: &Path| match depth {
        Depth::WithSubfolders => file.starts_with(folder),
        Depth::OwnFiles => file.parent() == Some(folder),
    };
    let files = database
        .files()
        .filter(|file| is_inside(file) && is_unit(file));
    let mut sources = Vec::from_iter(files.map(Path::to_path_buf));
    sources.dedup();
    Searched {
        folders: Vec::new(),
        sources,
    }
}

pub(super) fn is_c_source(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "c")
}

fn is_unit(path: &Path) -> bool {
    is_cpp_unit(path) || is_c_source(path)
}
