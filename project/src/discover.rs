//! Finding the C++ files under the given paths, and those that include a header.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;
use syclcheck_analyzer::Session;
use syclcheck_analyzer::source::LoadError;

use crate::aliases::Identities;
use crate::{CONFIG_NAME, Error, Project, parallel};

const SOURCE_EXTENSIONS: [&str; 6] = ["cpp", "cc", "cxx", "c++", "cp", "sycl"];
const HEADER_EXTENSIONS: [&str; 9] = ["h", "hpp", "hh", "hxx", "h++", "inl", "ipp", "tpp", "tcc"];
/// C++ sources that a search of a folder skips.
const OTHER_UNIT_EXTENSIONS: [&str; 7] = ["cu", "hip", "cppm", "ixx", "ccm", "cxxm", "mm"];
const OTHER_C_FAMILY_EXTENSIONS: [&str; 4] = ["c", "cuh", "cl", "txx"];
/// The most files and folders that are searched for the includers of a header, nearest first.
const MAX_INCLUDER_SEARCH: usize = 100_000;

pub fn is_source(path: &Path) -> bool {
    has_extension(path, &SOURCE_EXTENSIONS) || path.extension().is_some_and(|found| found == "C")
}

pub fn is_header(path: &Path) -> bool {
    has_extension(path, &HEADER_EXTENSIONS)
}

/// A translation unit in any dialect of C++.
pub(crate) fn is_cpp_unit(path: &Path) -> bool {
    is_source(path) || has_extension(path, &OTHER_UNIT_EXTENSIONS)
}

/// A source or a header in C, or in any dialect of C++.
pub fn is_c_family(path: &Path) -> bool {
    is_cpp_unit(path) || is_header(path) || has_extension(path, &OTHER_C_FAMILY_EXTENSIONS)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let found = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| found.eq_ignore_ascii_case(known))
}

impl Project {
    /// The named files and the C++ files in the named folders: absolute, sorted, each once.
    ///
    /// A folder also yields the missing sources that a given compile database expects in it. A
    /// folder that can't be listed goes to `failures`, and the search continues.
    pub fn discover(
        &self,
        paths: &[PathBuf],
        failures: &mut Vec<Error>,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut found = BTreeSet::new();
        for path in paths {
            let path = self.absolute(path);
            let metadata = path.metadata();
            let metadata = metadata.map_err(|cause| match LoadError::from(cause) {
                LoadError::NotFound => self.files.error(&path, "no such file or folder"),
                cause => self.files.error(&path, cause),
            })?;
            if metadata.is_dir() {
                self.walk(&path, &mut found, failures)?;
            } else if !self.is_forced_out(&path)? {
                found.insert(path);
            }
        }
        Ok(found.into_iter().collect())
    }

    /// Whether a file is left out although it is named.
    pub fn is_forced_out(&self, file: &Path) -> Result<bool, Error> {
        let file = self.absolute(file);
        let config = self.config(&file)?;
        Ok((self.flags.force_exclude || config.force_exclude) && config.excludes(&file, false))
    }

    fn walk(
        &self,
        root: &Path,
        found: &mut BTreeSet<PathBuf>,
        failures: &mut Vec<Error>,
    ) -> Result<(), Error> {
        let (mut links, mut folders) = (Vec::new(), FxHashSet::default());
        for entry in self.walker(root, None)? {
            match entry {
                Ok(entry) if is_cpp_file(&entry) && !self.is_excluded(entry.path())? => {
                    match entry.path_is_symlink() {
                        true => links.push(entry.into_path()),
                        false => _ = found.insert(entry.into_path()),
                    }
                }
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                    folders.insert(entry.into_path());
                }
                Err(error) if error.is_io() => failures.push(Error::new(error)),
                // As git does, skip a line of a .gitignore that is not a valid pattern.
                _ => {}
            }
        }
        for link in links {
            if link.canonicalize().is_ok_and(|real| !found.contains(&real)) {
                found.insert(link);
            }
        }
        let was_searched = |file: &PathBuf| {
            let nearest = file.ancestors().find(|folder| folder.is_dir());
            nearest.is_some_and(|folder| folders.contains(folder))
        };
        found.extend(self.missing_sources(root)?.into_iter().filter(was_searched));
        Ok(())
    }

    fn walker(&self, root: &Path, without: Option<&Path>) -> Result<ignore::Walk, Error> {
        let config = self.config(&root.join(CONFIG_NAME))?;
        let without = without.map(Path::to_path_buf);
        let enters = move |entry: &DirEntry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let path = entry.path();
            let is_done = Some(path) == without.as_deref();
            !is_folder || !(is_done || config.excludes(path, true) || is_copied_library(path))
        };
        let mut walker = WalkBuilder::new(root);
        // A user's own ignore file would make the findings differ between machines.
        walker.git_global(false).ignore(false).filter_entry(enters);
        // An unpacked archive's .gitignore counts too, while a repository ignores those outside it.
        walker.require_git(repository(root).is_some());
        Ok(walker.sort_by_file_name(Ord::cmp).build())
    }

    /// The source files of the headers' projects that may include one of them, sorted.
    pub fn includers(&self, session: &Session, headers: &[PathBuf]) -> Vec<PathBuf> {
        self.includers_among(session, headers, |_| true)
    }

    pub(crate) fn includers_among(
        &self,
        session: &Session,
        headers: &[PathBuf],
        is_candidate: impl Fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        let headers: BTreeSet<PathBuf> = headers.iter().map(|path| self.absolute(path)).collect();
        let mut searched: Vec<PathBuf> = Vec::new();
        let mut sources = BTreeSet::new();
        for header in &headers {
            let root = self.root_of(header);
            if !searched.contains(&root) {
                sources.extend(self.sources_around(header, &root));
                searched.push(root);
            }
        }
        let sources: Vec<PathBuf> = sources
            .into_iter()
            .filter(|path| is_candidate(path))
            .collect();
        let jobs = headers.first().and_then(|header| self.jobs(header));
        let identities = Identities::default();
        let headers: FxHashSet<_> = headers.iter().map(|path| identities.of(path)).collect();
        let verdicts = parallel::map(&sources, jobs, |source| {
            // A broken configuration elsewhere must not fail this check.
            let ways = self.options(source).unwrap_or_default();
            let mut included = ways
                .iter()
                .flat_map(|way| session.included_files(source, way).found);
            included.any(|file| headers.contains(&identities.of(&file)))
        });
        let judged = sources.into_iter().zip(verdicts);
        judged
            .filter_map(|(source, verdict)| (verdict == Ok(true)).then_some(source))
            .collect()
    }

    /// The folder that holds a header's project.
    pub(crate) fn root_of(&self, header: &Path) -> PathBuf {
        let configured = self
            .config(header)
            .ok()
            .and_then(|config| config.folder.clone());
        let here = Some(self.working_directory()).filter(|folder| folder.parent().is_some());
        let mut candidates = [repository(header), configured.as_deref(), here]
            .into_iter()
            .flatten();
        let root = candidates.find(|folder| header.starts_with(folder));
        root.or(header.parent()).unwrap_or(header).to_path_buf()
    }

    fn sources_around(&self, header: &Path, root: &Path) -> Vec<PathBuf> {
        let steps = header.ancestors().zip(header.ancestors().skip(1));
        (steps.take_while(|(_, folder)| folder.starts_with(root)))
            .flat_map(|(done, folder)| self.walker(folder, Some(done)).into_iter().flatten())
            .take(MAX_INCLUDER_SEARCH)
            .flatten()
            .filter(|entry| is_source(entry.path()) && is_cpp_file(entry))
            .map(DirEntry::into_path)
            .filter(|path| self.is_excluded(path) == Ok(false))
            .collect()
    }
}

/// Pipes, devices and dangling links don't count as files.
fn is_cpp_file(entry: &DirEntry) -> bool {
    let path = entry.path();
    let is_file = |kind: std::fs::FileType| kind.is_file() || kind.is_symlink() && path.is_file();
    (is_source(path) || is_header(path)) && entry.file_type().is_some_and(is_file)
}

/// Whether the folder holds the helper headers that SYCLomatic copies into each project that it
/// migrates, or a checkout of syclcheck, whose fixtures are wrong on purpose.
pub(crate) fn is_copied_library(folder: &Path) -> bool {
    let is_library =
        |name: &&str| folder.ends_with(name) && folder.join(name).with_extension("hpp").is_file();
    let is_syclcheck = ["cmake/Syclcheck.cmake", "action.yml"]
        .iter()
        .all(|name| folder.join(name).is_file());
    is_syclcheck || ["dpct", "syclcompat"].iter().any(is_library)
}

pub(crate) fn repository(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}
