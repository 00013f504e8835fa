//! The search for a definition, from one unit's folder outwards.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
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
    headers: RefCell<FxHashMap<PathBuf, Arc<Searched>>>,
    searched: RefCell<Vec<Arc<Searched>>>,
    may_lead_to_sycl: OnceCell<bool>,
    root: OnceCell<PathBuf>,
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
        }
    }

    /// All that the answers so far rest on.
    pub fn into_searched(self) -> Vec<Arc<Searched>> {
        let mut searched = self.searched.into_inner();
        searched.extend(self.headers.into_inner().into_values());
        searched
    }

    fn database(&self) -> Option<&Arc<Database>> {
        let find = || self.index.database_listing(self.unit);
        self.database.get_or_init(find).as_ref()
    }

    fn area(&self, folder: &Path, depth: Depth) -> Arc<Area> {
        let area = self.index.area(folder, depth, self.database());
        self.note(&area.searched);
        area
    }

    fn note(&self, part: &Arc<Searched>) {
        let mut searched = self.searched.borrow_mut();
        if !searched.iter().any(|it| Arc::ptr_eq(it, part)) {
            searched.push(Arc::clone(part));
        }
    }

    /// Where to search, in order. A database is searched as a whole, and folders from the nearest
    /// outwards. Where there is too much, the files beside the unit and the declaration are left.
    fn areas<'s>(&'s self, declared_in: &'s Path) -> Box<dyn Iterator<Item = Arc<Area>> + 's> {
        if self.database().is_some() {
            let all = self.area(Path::new(""), Depth::WithSubfolders);
            if !all.is_too_large {
                return Box::new(std::iter::once(all));
            }
        }
        let mut last: Option<Arc<Area>> = None;
        let outwards = self.unit.ancestors().skip(1).map_while(move |folder| {
            let is_end = |area: &Arc<Area>| {
                area.is_too_large || declared_in.starts_with(&area.folder) && self.ends_search(area)
            };
            if last.as_ref().is_some_and(is_end) {
                return None;
            }
            last = Some(self.area(folder, Depth::WithSubfolders));
            last.clone()
        });
        Box::new(outwards.flat_map(move |area| {
            match area.is_too_large {
                true => ([self.unit, declared_in].into_iter().flat_map(Path::parent))
                    .map(|folder| self.area(folder, Depth::OwnFiles))
                    .collect(),
                false => vec![area],
            }
        }))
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
        let (verdict, searched) = self.index.has_program_beside(&area.folder);
        self.note(&searched);
        verdict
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

    fn definer(&self, path: PathBuf) -> Definer {
        let ways = self.ways(&path);
        Definer { path, ways }
    }

    fn is_library_header(&self, header: &Path) -> bool {
        let mut folders = self.options.library_dirs();
        folders.any(|folder| header.starts_with(folder) && !self.unit.starts_with(folder))
    }

    fn headers(&self, source: &Path) -> Arc<Searched> {
        let mut known = self.headers.borrow_mut();
        if let Some(headers) = known.get(source) {
            return Arc::clone(headers);
        }
        let way = self.ways(source).into_iter().next().unwrap_or_default();
        let headers = self.index.headers(source, way, self.session);
        known.insert(source.into(), Arc::clone(&headers));
        headers
    }

    fn includes(&self, source: &Path, header: &Path) -> bool {
        lists(&self.headers(source), header)
    }

    fn is_beside(&self, source: &Path, declared_in: &Path) -> bool {
        let folder = source.parent();
        folder == self.unit.parent() || folder == declared_in.parent()
    }

    /// The outermost folder that holds the file and not the unit, if it holds a `main`.
    fn other_program_of<'p>(&self, file: &'p Path, area: &Area) -> Option<&'p Path> {
        let folders = file.ancestors().skip(1);
        let branch = folders.take_while(|it| !self.unit.starts_with(it)).last()?;
        self.index.holds_main(area, branch).then_some(branch)
    }

    /// Whether the folders say that the source may be linked with the unit, for what `declared_in`
    /// declares.
    fn is_near(&self, source: &Path, declared_in: &Path, area: &Area) -> bool {
        if self.is_beside(source, declared_in) {
            return true;
        }
        let is_own_copy = |header: &PathBuf| header.file_name() == declared_in.file_name();
        match (
            self.other_program_of(source, area),
            self.includes(source, declared_in),
        ) {
            (None, true) => true,
            (None, false) => !self.headers(source).sources.iter().any(is_own_copy),
            // Two ports of a program may borrow a header from a third.
            (Some(program), true) => {
                (self.other_program_of(declared_in, area)).is_none_or(|owner| owner == program)
            }
            (Some(_), false) => false,
        }
    }

    /// CMake's target says whose a source is. One without a `main` is a library.
    fn is_of_other_target(&self, source: &Path, database: &Database, area: &Area) -> bool {
        let mut mains = self.index.mains(area).iter();
        !database.share_cmake_target(source, self.unit)
            && mains.any(|main| database.share_cmake_target(source, main))
    }

    /// Whether the source has a header of its own in place of one of the unit's, as back ends do.
    fn has_other_header(&self, source: &Path) -> bool {
        let (own, theirs) = (self.headers(self.unit), self.headers(source));
        let own_only = own.sources.iter().filter(|header| !lists(&theirs, header));
        let names = Vec::from_iter(own_only.map(|header| header.file_name()));
        (theirs.sources.iter())
            .any(|header| !lists(&own, header) && names.contains(&header.file_name()))
    }

    /// Whether the flags give the source the unit's header, though its folder has one of that name.
    fn is_of_other_back_end(&self, source: &Path) -> bool {
        let (own, provider) = (self.headers(self.unit), self.index.sources.provider());
        let is_replaced = |header: &PathBuf| {
            let beside = source.with_file_name(header.file_name().unwrap_or_default());
            lists(&own, header) && !lists(&own, &beside) && provider.is_file(&beside)
        };
        source.parent() != self.unit.parent()
            && self.headers(source).sources.iter().any(is_replaced)
    }

    /// Among the files that the user has named as the program.
    fn only_named_definer(&self, sought: &Sought) -> Option<PathBuf> {
        let named = &self.options.program_files;
        let folders = BTreeSet::from_iter(named.iter().filter_map(|file| file.parent()));
        let look = |folder| self.definers_in(&self.area(folder, Depth::OwnFiles), sought);
        let mut found = Vec::from_iter(folders.into_iter().filter_map(look).flatten());
        found.retain(|source| named.contains(source));
        found.pop().filter(|_| found.is_empty())
    }

    /// None where the search goes on outwards.
    fn definers_in(&self, area: &Area, sought: &Sought) -> Option<Vec<PathBuf>> {
        let (wanted, declared_in) = (sought.wanted, sought.declared_in);
        let fits = |defined: &Defined| {
            defined.is_function == wanted.is_function
                && match defined.qualifier {
                    Some(qualifier) => wanted.path.last() == Some(&qualifier),
                    None => !wanted.is_member,
                }
        };
        let mut sources = self.index.definers(area, scanned_name(wanted.name), fits);
        sources
            .retain(|&it| it != self.unit && !(sought.has_main && self.index.surely_has_main(it)));
        if sources.len() > MAX_COMPARED {
            return Some(Vec::new());
        }
        sources.retain(|source| !self.includes(self.unit, source));
        match self.database() {
            Some(database) if !database.cmake_targets(self.unit).is_empty() => {
                sources.retain(|source| !self.is_of_other_target(source, database, area));
                prefer(&mut sources, |it| {
                    database.share_cmake_target(it, self.unit)
                });
            }
            Some(_) => sources.retain(|source| self.is_near(source, declared_in, area)),
            None => sources.retain(|source| {
                self.is_near(source, declared_in, area) && !self.is_of_other_back_end(source)
            }),
        }
        if sources.is_empty() {
            return None;
        }
        // A definition in CUDA or HIP is not read. Only one in its own folder, or in the program's,
        // is known to be a port of it.
        let (mut sources, unread): (Vec<&Path>, Vec<&Path>) =
            (sources.into_iter()).partition(|it| is_source(it) || is_c_source(it));
        sources.retain(|source| {
            unread.iter().all(|it| it.parent() == source.parent())
                || self.is_beside(source, declared_in)
                || self.index.may_reach_sycl(source, self.session)
        });
        Some(sources.into_iter().map(Path::to_path_buf).collect())
    }

    /// A folder without a `main` may hold another back end for a program's own header.
    fn rivals_in(&self, area: &Area, sought: &Sought) -> Vec<PathBuf> {
        let mut sources = self.definers_in(area, sought).unwrap_or_default();
        sources.retain(|source| {
            self.includes(source, sought.declared_in)
                && self.other_program_of(source, area).is_none()
        });
        sources
    }
}

struct Sought<'a> {
    wanted: &'a Wanted,
    declared_in: &'a Path,
    /// Whether the unit has a `main`.
    has_main: bool,
}

impl Surrounding for Neighbours<'_> {
    fn definers(&self, wanted: &Wanted, has_main: bool) -> Vec<Definer> {
        let declared_in = self.session.sources().file(wanted.declared_in).path();
        if self.is_library_header(declared_in) {
            return Vec::new();
        }
        let sought = Sought {
            wanted,
            declared_in,
            has_main,
        };
        let mut areas = self.areas(declared_in);
        let nearest = areas.find_map(|area| self.definers_in(&area, &sought));
        let mut sources = nearest.unwrap_or_default();
        if has_main && declared_in != self.unit && !sources.is_empty() {
            sources.extend(areas.flat_map(|area| self.rivals_in(&area, &sought)));
            sources.sort();
            sources.dedup();
        }
        prefer(&mut sources, |source| !self.has_other_header(source));
        if let Some(named) = self.only_named_definer(&sought) {
            sources = vec![named];
        }
        sources.into_iter().map(|it| self.definer(it)).collect()
    }

    fn companions(&self) -> Vec<Definer> {
        // Each area holds the ones before it, unless it is what is left of one that is too large.
        let areas = self.areas(self.unit);
        let Some(area) = areas.max_by_key(|it| it.searched.sources.len()) else {
            return Vec::new();
        };
        let is_linked = |source: &Path| match self.database() {
            Some(database) if !database.cmake_targets(self.unit).is_empty() => {
                !self.is_of_other_target(source, database, &area)
            }
            _ => {
                self.is_beside(source, self.unit) || self.other_program_of(source, &area).is_none()
            }
        };
        (area.searched.sources.iter())
            .filter(|it| *it != self.unit && (is_source(it) || is_c_source(it)))
            .filter(|it| !self.index.spells_main(it) && is_linked(it))
            .take(MAX_COMPARED)
            .map(|it| self.definer(it.clone()))
            .collect()
    }

    fn may_lead_to_sycl(&self) -> bool {
        *self.may_lead_to_sycl.get_or_init(|| {
            if !is_source(self.unit) || !self.index.spells_main(self.unit) {
                return false;
            }
            let headers = self.headers(self.unit);
            let own = headers
                .sources
                .iter()
                .filter(|it| !self.is_library_header(it));
            let distance = |header: &&PathBuf| {
                (self.unit.ancestors()).position(|folder| header.starts_with(folder))
            };
            let farthest = own.max_by_key(distance).map(PathBuf::as_path);
            let mut areas = self.areas(farthest.unwrap_or(self.unit));
            areas.any(|area| self.index.has_sycl_library(&area, self.session))
                && self.index.has_main(self.unit)
                && (farthest.is_some() || self.index.scan(self.unit).has_prototype)
        })
    }
}

fn lists(headers: &Searched, header: &Path) -> bool {
    let by_bytes = |it: &PathBuf| it.as_os_str().cmp(header.as_os_str());
    headers.sources.binary_search_by(by_bytes).is_ok()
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
