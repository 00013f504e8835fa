//! The search for a definition, from one unit's folder outwards.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use syclcheck_analyzer::preprocess::Symbol;
use syclcheck_analyzer::{Definer, Options, Searched, Session, Surrounding, Wanted};

use super::index::{Area, Depth, Index, is_c_source};
use super::scan::Defined;
use crate::database::Database;
use crate::is_source;

/// Among more definers than this, none is looked at.
const MAX_COMPARED: usize = 64;

/// The files around one unit, as it is compiled one way.
pub(crate) struct Neighbours<'a> {
    index: &'a Index<'a>,
    session: &'a Session,
    unit: &'a Path,
    options: &'a Options,
    /// The compile database, if it lists the unit.
    database: OnceCell<Option<Arc<Database>>>,
    /// The headers of each source that has been asked about, sorted.
    headers: RefCell<FxHashMap<PathBuf, Arc<[PathBuf]>>>,
    searched: RefCell<Vec<Arc<Searched>>>,
    may_lead_to_sycl: OnceCell<bool>,
    root: OnceCell<PathBuf>,
    among_programs: RefCell<FxHashMap<PathBuf, bool>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(
        index: &'a Index<'a>,
        session: &'a Session,
        unit: &'a Path,
        options: &'a Options,
    ) -> Self {
        Neighbours {
            index,
            session,
            unit,
            options,
            database: OnceCell::new(),
            headers: RefCell::default(),
            searched: RefCell::default(),
            may_lead_to_sycl: OnceCell::new(),
            root: OnceCell::new(),
            among_programs: RefCell::default(),
        }
    }

    /// All that the answers so far rest on.
    pub fn into_searched(self) -> Vec<Arc<Searched>> {
        let (mut searched, headers) = (self.searched.into_inner(), self.headers.into_inner());
        let mut sources = Vec::from_iter(headers.values().flat_map(|it| it.iter().cloned()));
        sources.sort();
        sources.dedup();
        if !sources.is_empty() {
            let folders = Vec::new();
            searched.push(Arc::new(Searched { folders, sources }));
        }
        searched
    }

    fn database(&self) -> Option<&Arc<Database>> {
        let find = || (self.index.project.database_of(self.unit)).filter(|it| it.lists(self.unit));
        self.database.get_or_init(find).as_ref()
    }

    fn area(&self, folder: &Path, depth: Depth) -> Arc<Area> {
        let area = self.index.area(folder, depth, self.database());
        let mut searched = self.searched.borrow_mut();
        if !searched.iter().any(|it| Arc::ptr_eq(it, &area.searched)) {
            searched.push(Arc::clone(&area.searched));
        }
        area
    }

    /// A database is searched as a whole, and folders from the nearest outwards. Where there is too
    /// much, only the files beside the unit and beside the declaration are left.
    fn search<T>(&self, declared_in: &Path, look: impl Fn(&Area) -> Option<T>) -> Option<T> {
        if self.database().is_some() {
            let all = self.area(Path::new(""), Depth::WithSubfolders);
            if !all.is_too_large {
                return look(&all);
            }
        }
        for folder in self.unit.ancestors().skip(1) {
            let area = self.area(folder, Depth::WithSubfolders);
            if area.is_too_large {
                break;
            }
            let found = look(&area);
            if found.is_some() || declared_in.starts_with(folder) && self.ends_search(&area) {
                return found;
            }
        }
        let mut folders = [self.unit, declared_in].into_iter().flat_map(Path::parent);
        folders.find_map(|folder| look(&self.area(folder, Depth::OwnFiles)))
    }

    fn ends_search(&self, area: &Area) -> bool {
        let root = self
            .root
            .get_or_init(|| self.index.project.root_of(self.unit));
        self.database().is_none() && root.starts_with(&area.folder) || self.is_among_programs(area)
    }

    /// Whether the folder holds a program, and so does one beside it.
    fn is_among_programs(&self, area: &Area) -> bool {
        let mut sources = area.searched.sources.iter();
        if self.database().is_some() || !sources.any(|it| self.index.spells_main(it)) {
            return false;
        }
        let mut known = self.among_programs.borrow_mut();
        *known.entry(area.folder.clone()).or_insert_with(|| {
            let mut searched = Searched::default();
            let verdict = self.index.has_program_beside(&area.folder, &mut searched);
            self.searched.borrow_mut().push(Arc::new(searched));
            verdict
        })
    }

    /// The unit's own, or those of the ways in which the source may be compiled for its program.
    fn ways(&self, source: &Path) -> Vec<Options> {
        if source == self.unit {
            return vec![self.options.clone()];
        }
        let mut ways = self.index.project.options(source).unwrap_or_default();
        prefer(&mut ways, |way| way.target == self.options.target);
        prefer(&mut ways, |way| way.command == self.options.command);
        ways
    }

    fn is_library_header(&self, header: &Path) -> bool {
        let mut folders = self.options.library_dirs();
        folders.any(|folder| header.starts_with(folder) && !self.unit.starts_with(folder))
    }

    fn headers(&self, source: &Path) -> Arc<[PathBuf]> {
        let mut known = self.headers.borrow_mut();
        let headers = known.entry(source.into()).or_insert_with(|| {
            let way = self.ways(source).into_iter().next().unwrap_or_default();
            self.session.included_files(source, &way).found.into()
        });
        Arc::clone(headers)
    }

    /// Whether the folders say that the source may be linked with the unit, for what `declared_in`
    /// declares.
    fn is_near(&self, source: &Path, declared_in: &Path, area: &Area) -> bool {
        if [self.unit, declared_in]
            .map(Path::parent)
            .contains(&source.parent())
        {
            return true;
        }
        let headers = self.headers(source);
        if headers.iter().any(|it| it == declared_in) {
            return true;
        }
        // The outermost folder that holds the source and not the unit.
        let folders = source.ancestors().skip(1);
        let branch = folders.take_while(|it| !self.unit.starts_with(it)).last();
        let has_main =
            |folder: &Path| (self.index.mains(area).iter()).any(|it| it.starts_with(folder));
        let is_own_copy = |header: &PathBuf| header.file_name() == declared_in.file_name();
        !branch.is_some_and(has_main) && !headers.iter().any(is_own_copy)
    }

    /// CMake's target says whose a source is. One without a `main` is a library.
    fn is_of_other_target(&self, source: &Path, database: &Database, area: &Area) -> bool {
        let mut mains = self.index.mains(area).iter();
        !database.share_cmake_target(source, self.unit)
            && mains.any(|main| database.share_cmake_target(source, main))
    }

    /// Whether the source has a header of its own in place of one of the unit's, as back ends do.
    fn is_other_variant(&self, source: &Path) -> bool {
        let (own, theirs) = (self.headers(self.unit), self.headers(source));
        let lacks = |all: &[PathBuf], header: &PathBuf| all.binary_search(header).is_err();
        let own_only = own.iter().filter(|header| lacks(&theirs, header));
        let names = Vec::from_iter(own_only.map(|header| header.file_name()));
        (theirs.iter()).any(|header| lacks(&own, header) && names.contains(&header.file_name()))
    }

    /// None where the search goes on outwards.
    fn definers_in(
        &self,
        area: &Area,
        wanted: &Wanted,
        declared_in: &Path,
        has_main: bool,
    ) -> Option<Vec<Definer>> {
        let fits = |defined: &Defined| {
            defined.is_function == wanted.is_function
                && match defined.qualifier {
                    Some(qualifier) => wanted.path.last() == Some(&qualifier),
                    None => !wanted.is_member,
                }
        };
        let mut sources = self.index.definers(area, scanned_name(wanted.name), fits);
        sources.retain(|&it| it != self.unit && !(has_main && self.index.surely_has_main(it)));
        if sources.len() > MAX_COMPARED {
            return Some(Vec::new());
        }
        sources.retain(|&source| !self.headers(self.unit).iter().any(|it| it == source));
        match self.database() {
            Some(database) if !database.cmake_targets(self.unit).is_empty() => {
                sources.retain(|source| !self.is_of_other_target(source, database, area));
                prefer(&mut sources, |it| {
                    database.share_cmake_target(it, self.unit)
                });
            }
            _ => sources.retain(|source| self.is_near(source, declared_in, area)),
        }
        if sources.is_empty() {
            return None;
        }
        // A definition in CUDA or HIP ends the search, and is not imported.
        sources.retain(|source| is_source(source) || is_c_source(source));
        prefer(&mut sources, |source| !self.is_other_variant(source));
        let definer = |source: &Path| Definer {
            path: source.into(),
            ways: self.ways(source),
        };
        Some(sources.into_iter().map(definer).collect())
    }
}

impl Surrounding for Neighbours<'_> {
    fn definers(&self, wanted: &Wanted, has_main: bool) -> Vec<Definer> {
        let declared_in = self.session.sources().file(wanted.declared_in).path();
        if self.is_library_header(declared_in) {
            return Vec::new();
        }
        let look = |area: &Area| self.definers_in(area, wanted, declared_in, has_main);
        self.search(declared_in, look).unwrap_or_default()
    }

    fn may_lead_to_sycl(&self) -> bool {
        let is_library = |source: &PathBuf| {
            is_source(source)
                && self.index.may_reach_sycl(source, self.session)
                && !self.index.surely_has_main(source)
        };
        let has_library = |area: &Area| area.searched.sources.iter().any(is_library).then_some(());
        *self.may_lead_to_sycl.get_or_init(|| {
            if !is_source(self.unit) || !self.index.spells_main(self.unit) {
                return false;
            }
            let headers = self.headers(self.unit);
            let own = headers.iter().filter(|it| !self.is_library_header(it));
            let distance = |header: &&PathBuf| {
                (self.unit.ancestors()).position(|folder| header.starts_with(folder))
            };
            let farthest = own.max_by_key(distance).map(PathBuf::as_path);
            self.search(farthest.unwrap_or(self.unit), has_library)
                .is_some()
                && self.index.has_main(self.unit)
                && (farthest.is_some() || self.index.scan(self.unit).has_prototype)
        })
    }
}

/// Keeps those that are `better`, if any is.
fn prefer<T>(all: &mut Vec<T>, better: impl Fn(&T) -> bool) {
    if all.len() > 1 && all.iter().any(&better) {
        all.retain(better);
    }
}

/// As `Defined` has it.
fn scanned_name(name: Symbol) -> Symbol {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    match name.strip_prefix("operator") {
        Some(rest) if !rest.starts_with(is_word) => "operator".into(),
        _ => name.trim_start_matches('~').into(),
    }
}
