//! Decides which file an include means.

mod makefiles;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folders::Folders;
use super::header_names::{HeaderKind, UMBRELLAS, classify, comes_with_system, is_of_a_kit};
use super::{Options, Preprocessor, SyclLibrary};
use crate::command::{PreprocessorFlags, SearchFolders};
use crate::source::{Memo, Sources, Tracked};

/// No file system takes a longer path.
const LONGEST_NAME: usize = 4096;

/// A folder with this many standard headers holds a standard library, not a project's namesakes.
const STANDARD_LIBRARY_HEADERS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HeaderName {
    /// The name, with `/` between its parts.
    pub(crate) path: String,
    pub(crate) is_angled: bool,
}

impl HeaderName {
    /// Parses text that starts with `"name"` or `<name>`.
    pub(super) fn parse(text: &str) -> Option<HeaderName> {
        let is_angled = text.starts_with('<');
        let close = if is_angled { '>' } else { '"' };
        let (name, _) = text.strip_prefix(['<', '"'])?.split_once(close)?;
        let path = name.trim().replace('\\', "/").replace("//", "/");
        (1..=LONGEST_NAME)
            .contains(&path.len())
            .then_some(HeaderName { path, is_angled })
    }
}

#[derive(Clone, Debug)]
pub(super) enum Resolution {
    /// A header of the project, which is the only kind that is entered.
    Project {
        path: Arc<Path>,
        /// The index of the search folder.
        found_in: Option<usize>,
    },
    Sycl {
        path: Option<Arc<Path>>,
        library: Option<SyclLibrary>,
    },
    Toolkit {
        path: Option<Arc<Path>>,
        library: Option<SyclLibrary>,
    },
    System {
        is_present: bool,
    },
    Missing,
}

impl Resolution {
    fn guessed(path: Arc<Path>) -> Resolution {
        let found_in = None;
        Resolution::Project { path, found_in }
    }
}

/// The options that decide where includes lead.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SearchFlags {
    folders: SearchFolders,
    sycl_include: Option<PathBuf>,
    compilers_library: Option<PathBuf>,
    is_windows: bool,
    root: Arc<Path>,
}

/// The includer's folder if it matters, the name, and where `#include_next` resumes.
type Request = (Option<PathBuf>, HeaderName, Option<usize>);

/// The include path and its cached answers, shared by all units with the same flags.
pub(super) struct SearchPath {
    folders: Folders,
    sycl_include: Option<PathBuf>,
    compilers_library: Option<PathBuf>,
    is_windows: bool,
    root: Arc<Path>,
    default_library: Tracked<Option<SyclLibrary>>,
    /// Each answer, and whether a search of the project may overrule it.
    answers: Memo<Request, (Resolution, bool)>,
    /// The same for each includer, with the search of the project from its folder.
    includes: Memo<(OsString, HeaderName, Option<usize>), (Resolution, bool)>,
    guesses: Memo<(PathBuf, String), Option<Arc<Path>>>,
    /// The include folders of the nearest Makefile, keyed by the folder of a main file.
    makefile_folders: Memo<PathBuf, Arc<[PathBuf]>>,
}

/// Resolves the includes of one unit.
pub(super) struct Resolver {
    search: Arc<SearchPath>,
    main_folder: PathBuf,
}

/// A file, and the folder that its name starts from.
struct Found {
    path: Arc<Path>,
    folder: PathBuf,
    index: Option<usize>,
}

impl Resolver {
    pub(super) fn new(
        session: &Preprocessor,
        main: &Path,
        options: &Options,
        flags: &PreprocessorFlags,
    ) -> Self {
        let sources = session.sources();
        let main_folder = main.parent().unwrap_or(main).to_path_buf();
        let flags = SearchFlags {
            folders: flags.folders.clone(),
            compilers_library: options.command.library_dir.clone(),
            is_windows: options.command.data_model.is_windows(),
            sycl_include: options.sycl_include.clone(),
            root: match &options.project_root {
                Some(root) => sources.absolute(root).into(),
                None => session.files.project_root(sources, &main_folder),
            },
        };
        let create = || Arc::new(SearchPath::new(sources, &flags));
        let search = session.search_paths.get(&flags, create);
        Resolver {
            search,
            main_folder,
        }
    }

    /// The index of the folder after the one that held the includer, or else of the first to
    /// search.
    pub(super) fn folder_after(&self, found_in: Option<usize>, name: &HeaderName) -> usize {
        match found_in {
            Some(index) => index + 1,
            None if name.is_angled => self.search.folders.first_angled,
            None => 0,
        }
    }

    /// `resume_at` is set for `#include_next`.
    pub(super) fn resolve(
        &self,
        session: &Preprocessor,
        name: &HeaderName,
        includer: &Path,
        resume_at: Option<usize>,
    ) -> Resolution {
        let request = (includer.as_os_str().to_owned(), name.clone(), resume_at);
        let resolve = || self.resolve_for_any_unit(session, name, includer, resume_at);
        let (resolution, may_guess) = self.search.includes.get(&request, resolve);
        if !may_guess {
            return resolution;
        }
        // A shared header may include a file that each program has its own copy of.
        let is_other = |path: &Arc<Path>| **path != *includer;
        let guess = self.search.guess(session, &self.main_folder, &name.path);
        let by_makefile = || {
            matches!(resolution, Resolution::Missing)
                .then(|| (self.search).by_makefile(session, &self.main_folder, &name.path))?
                .filter(is_other)
        };
        (guess.filter(is_other).or_else(by_makefile)).map_or(resolution, Resolution::guessed)
    }

    /// Also says whether a search from the unit's own folder may overrule the answer.
    fn resolve_for_any_unit(
        &self,
        session: &Preprocessor,
        name: &HeaderName,
        includer: &Path,
        resume_at: Option<usize>,
    ) -> (Resolution, bool) {
        let folder = includer.parent().unwrap_or(includer);
        let beside = (!name.is_angled && resume_at.is_none()).then_some(folder);
        let request = (beside.map(Path::to_path_buf), name.clone(), resume_at);
        let first_folder = resume_at.unwrap_or_else(|| self.folder_after(None, name));
        let locate = || self.search.locate(session, name, beside, first_folder);
        let (resolution, may_guess) = match self.search.answers.get(&request, locate) {
            // `Tuple.hpp` does not mean itself by "tuple.hpp".
            (Resolution::Project { path, .. }, _)
                if *path == *includer && !has_file_name(includer, name) =>
            {
                (Resolution::Missing, true)
            }
            answer => answer,
        };
        if !may_guess || resume_at.is_some() {
            return (resolution, false);
        }
        match self.search.guess(session, folder, &name.path) {
            Some(path) if *path != *includer => (Resolution::guessed(path), false),
            _ => (resolution, true),
        }
    }

    /// Resolves an `-include`, which starts from the working directory.
    pub(super) fn forced(&self, session: &Preprocessor, path: &Path) -> (HeaderName, Resolution) {
        let name = HeaderName {
            path: path.to_string_lossy().replace('\\', "/"),
            is_angled: false,
        };
        let command_line = session.sources().working_directory().join("-");
        let resolution = self.resolve(session, &name, &command_line, None);
        (name, resolution)
    }
}

impl SearchPath {
    fn new(sources: &Sources, flags: &SearchFlags) -> Self {
        SearchPath {
            folders: Folders::new(sources, &flags.folders),
            compilers_library: flags.compilers_library.clone(),
            is_windows: flags.is_windows,
            sycl_include: flags.sycl_include.as_ref().map(|it| sources.absolute(it)),
            root: Arc::clone(&flags.root),
            default_library: Tracked::default(),
            answers: Memo::default(),
            includes: Memo::default(),
            guesses: Memo::default(),
            makefile_folders: Memo::default(),
        }
    }

    /// Looks where a compiler would, and says whether a search of the project may follow.
    fn locate(
        &self,
        session: &Preprocessor,
        name: &HeaderName,
        beside: Option<&Path>,
        first_folder: usize,
    ) -> (Resolution, bool) {
        let kind = classify(&name.path);
        let Folders {
            paths, first_after, ..
        } = &self.folders;
        let is_systems = kind.is_system() && comes_with_system(&name.path, self.is_windows);
        let flagged = paths.iter().enumerate().skip(first_folder);
        let flagged = flagged.map(|(index, folder)| (folder.as_path(), Some(index)));
        let (early, late): (Vec<_>, Vec<_>) = flagged.partition(|(_, at)| *at < Some(*first_after));

        let mut folders = Vec::from_iter(beside.map(|folder| (folder, None)));
        folders.extend(early);
        if matches!(
            kind,
            HeaderKind::Sycl | HeaderKind::MaybeSycl | HeaderKind::Toolkit
        ) {
            if let Some(folder) = &self.sycl_include {
                let at = if kind == HeaderKind::Sycl {
                    0
                } else {
                    folders.len()
                };
                folders.insert(at, (folder, None));
            }
            folders.extend(self.compilers_library.as_deref().map(|it| (it, None)));
        }
        // `-idirafter` comes after the system's own headers.
        folders.extend(late.into_iter().filter(|_| !is_systems));
        // A project's `String.h` is not what `<string.h>` means.
        let in_any_case = !(kind.is_system() && name.is_angled);
        match find(session, &folders, &name.path, in_any_case) {
            Some(found) => (self.judge(session, kind, name, found), false),
            None => self.not_found(session, kind, name),
        }
    }

    fn judge(
        &self,
        session: &Preprocessor,
        kind: HeaderKind,
        name: &HeaderName,
        found: Found,
    ) -> Resolution {
        let is_system = found.index >= Some(self.folders.first_system);
        let is_outside = !found.path.starts_with(&self.root);
        let lies_with_sycl = || umbrella_in(session, &found.folder).is_some();
        let is_umbrella = || UMBRELLAS.iter().any(|it| found.path.ends_with(it));
        let sycl = |folder: &Path| Resolution::Sycl {
            library: Some(
                session.library(
                    folder,
                    umbrella_in(session, folder)
                        .as_deref()
                        .unwrap_or(&found.path),
                ),
            ),
            path: Some(Arc::clone(&found.path)),
        };
        match kind {
            HeaderKind::Sycl if !is_algorithmic_c(&name.path) || lies_with_sycl() => {
                sycl(&found.folder)
            }
            HeaderKind::MaybeSycl if lies_with_sycl() => sycl(&found.folder),
            // `<sycl.hpp>`, with the `sycl` folder itself on the path.
            HeaderKind::MaybeSycl if found.index.is_some() && is_umbrella() => {
                sycl(found.folder.parent().unwrap_or(&found.folder))
            }
            HeaderKind::Toolkit if is_system || is_outside || lies_with_sycl() => {
                Resolution::Toolkit {
                    path: Some(found.path),
                    library: self.default_library(session),
                }
            }
            HeaderKind::Standard | HeaderKind::System | HeaderKind::Optional
                if found.path.starts_with("/usr/include")
                    || is_of_a_kit(&name.path) && (is_system || is_outside && name.is_angled)
                    || found.index.is_some() && holds_standard_library(session, &found.folder) =>
            {
                Resolution::System { is_present: true }
            }
            _ => Resolution::Project {
                path: found.path,
                found_in: found.index,
            },
        }
    }

    fn not_found(
        &self,
        session: &Preprocessor,
        kind: HeaderKind,
        name: &HeaderName,
    ) -> (Resolution, bool) {
        let (path, library) = (None, || self.default_library(session));
        let system = |is_present| Resolution::System { is_present };
        match kind {
            HeaderKind::Sycl | HeaderKind::MaybeSycl => {
                let is_bare = !name.path.contains('/');
                let may_guess = kind == HeaderKind::MaybeSycl && !name.is_angled && !is_bare
                    || is_algorithmic_c(&name.path);
                (
                    Resolution::Sycl {
                        path,
                        library: library(),
                    },
                    may_guess,
                )
            }
            HeaderKind::Toolkit => (
                Resolution::Toolkit {
                    path,
                    library: library(),
                },
                true,
            ),
            HeaderKind::Standard => (system(true), false),
            HeaderKind::System | HeaderKind::Optional => {
                let is_present = comes_with_system(&name.path, self.is_windows);
                (system(is_present), !name.is_angled)
            }
            HeaderKind::Other => match classify(&name.path.to_ascii_lowercase()) {
                HeaderKind::Standard => (system(true), true),
                _ => (Resolution::Missing, true),
            },
        }
    }

    /// The first SYCL library that the flags lead to.
    fn default_library(&self, session: &Preprocessor) -> Option<SyclLibrary> {
        let find = || {
            let mut folders = (self.sycl_include.iter().chain(&self.folders.paths))
                .chain(&self.compilers_library);
            folders.find_map(|folder| Some(session.library(folder, &umbrella_in(session, folder)?)))
        };
        self.default_library.get_or_init(find).clone()
    }

    fn guess(&self, session: &Preprocessor, start: &Path, name: &str) -> Option<Arc<Path>> {
        if Path::new(name).has_root() {
            return None;
        }
        let sources = session.sources();
        self.guesses
            .get(&(start.to_path_buf(), name.to_owned()), || {
                let found = match classify(name) {
                    HeaderKind::Toolkit => self.in_own_include_folder(session, start, name),
                    _ => session.files.by_suffix(sources, &self.root, start, name),
                };
                found.map(Arc::from)
            })
    }

    /// A Makefile's conditions aren't followed, so only one of its folders may hold the header.
    fn by_makefile(&self, session: &Preprocessor, start: &Path, name: &str) -> Option<Arc<Path>> {
        let sources = session.sources();
        let read = || makefiles::include_folders(sources, &self.root, start).into();
        let folders = self.makefile_folders.get(start, read);
        let paths = folders.iter().map(|it| sources.absolute(&it.join(name)));
        let mut found = paths.filter(|path| sources.provider().is_file(path));
        let first = found.next()?;
        found.next().is_none().then(|| first.into())
    }

    /// A toolkit's header counts as the project's own only in an `include` folder above the file. A
    /// copy elsewhere is another program's.
    fn in_own_include_folder(
        &self,
        session: &Preprocessor,
        start: &Path,
        name: &str,
    ) -> Option<PathBuf> {
        let above = start
            .ancestors()
            .take_while(|it| it.starts_with(&self.root));
        let folders = above.map(|it| it.join("include"));
        let mut paths = (folders.filter(|it| umbrella_in(session, it).is_none()))
            .map(|folder| session.sources().absolute(&folder.join(name)));
        paths.find(|path| session.sources().provider().is_file(path))
    }
}

fn has_file_name(path: &Path, name: &HeaderName) -> bool {
    path.file_name() == Path::new(&name.path).file_name()
}

/// The exact name in any of the folders comes before another letter case in the first.
fn find(
    session: &Preprocessor,
    folders: &[(&Path, Option<usize>)],
    name: &str,
    in_any_case: bool,
) -> Option<Found> {
    let sources = session.sources();
    let exact = |folder: &Path| {
        let path = sources.absolute(&folder.join(name));
        sources.provider().is_file(&path).then_some(path)
    };
    let any_case = |folder: &Path| session.files.in_any_case(sources, folder, name);
    if Path::new(name).is_absolute() {
        return first_found(&[(Path::new("/"), None)], exact);
    }
    first_found(folders, exact).or_else(|| in_any_case.then(|| first_found(folders, any_case))?)
}

fn first_found(
    folders: &[(&Path, Option<usize>)],
    look_in: impl Fn(&Path) -> Option<PathBuf>,
) -> Option<Found> {
    folders.iter().find_map(|&(folder, index)| {
        Some(Found {
            path: look_in(folder)?.into(),
            folder: folder.to_path_buf(),
            index,
        })
    })
}

fn umbrella_in(session: &Preprocessor, folder: &Path) -> Option<PathBuf> {
    let mut paths = UMBRELLAS.iter().map(|name| folder.join(name));
    paths.find(|path| session.sources().provider().is_file(path))
}

fn holds_standard_library(session: &Preprocessor, folder: &Path) -> bool {
    let entries = session.files.entries(session.sources(), folder);
    let files = entries.iter().filter(|entry| !entry.is_folder);
    let kinds = files.map(|entry| classify(&entry.name.to_string_lossy()));
    kinds.filter(|&kind| kind == HeaderKind::Standard).count() >= STANDARD_LIBRARY_HEADERS
}

/// Whether this is one of Intel's headers for `ac_int` and similar types, which DPC++ no longer
/// ships.
fn is_algorithmic_c(name: &str) -> bool {
    name.starts_with("sycl/ext/intel/ac_types/")
}
