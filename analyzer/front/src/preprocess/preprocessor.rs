//! The preprocessor's entry points, and what its runs share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lexed::LexedFile;
use super::predefined::Group;
use super::resolve::{Resolution, Resolver, SearchFlags, SearchPath};
use super::scan::Scan;
use super::unit::Unit;
use super::{MacroFlag, Options, Pass, Preprocessed, SyclLibrary, Token};
use crate::source::{FileId, FileSearch, LoadError, Memo, Sources};

/// One for a session, shared by its threads.
pub struct Preprocessor {
    sources: Arc<Sources>,
    /// By content.
    lexed: Memo<usize, Arc<LexedFile>>,
    scans: Memo<PathBuf, Result<Arc<Scan>, LoadError>>,
    libraries: Memo<PathBuf, SyclLibrary>,
    pub(super) search_paths: Memo<SearchFlags, Arc<SearchPath>>,
    pub(super) files: FileSearch,
}

impl Preprocessor {
    pub fn new(sources: Arc<Sources>) -> Self {
        Preprocessor {
            sources,
            lexed: Memo::default(),
            scans: Memo::default(),
            libraries: Memo::default(),
            search_paths: Memo::default(),
            files: FileSearch::default(),
        }
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn run(&self, file: FileId, options: &Options, pass: Pass) -> Preprocessed {
        Unit::new(self, file, options, pass).run()
    }

    /// The tokens of one header of a SYCL library. Its includes are not followed.
    pub(crate) fn run_alone(&self, header: FileId, library: &SyclLibrary) -> Vec<Token> {
        let options = Options {
            project_root: Some(library.folder.to_path_buf()),
            ..Options::default()
        };
        let mut unit = Unit::new(self, header, &options, Pass::Host);
        unit.includes.are_followed = false;
        unit.predefined
            .enable(Group::Library(library.implementation));
        unit.run().tokens
    }

    /// False only if no run on this file reaches SYCL. Lexes nothing, and keeps no text.
    pub fn may_reach_sycl(&self, path: &Path, options: &Options) -> Result<bool, LoadError> {
        let path = self.sources.absolute(path);
        self.scan(&path)?;
        let names_sycl =
            |flag: &MacroFlag| matches!(flag, MacroFlag::Define(it) if it.contains("sycl"));
        let mut closure = Closure::new(self, path, options);
        while !closure.may_reach_sycl && closure.scan_next_file() {}
        Ok(closure.may_reach_sycl || options.macros.iter().any(names_sycl))
    }

    /// Every other file that a run on this one may enter, sorted. Lexes nothing, and heeds no `#if`.
    pub fn included_files(&self, path: &Path, options: &Options) -> Vec<PathBuf> {
        let path = self.sources.absolute(path);
        let mut closure = Closure::new(self, path.clone(), options);
        while closure.scan_next_file() {}
        let others = closure.seen.iter().filter(|file| ***file != *path);
        let mut files: Vec<_> = others.map(|file| file.to_path_buf()).collect();
        files.sort();
        files
    }

    pub(super) fn lexed(&self, file: FileId) -> Arc<LexedFile> {
        let source = self.sources.file(file);
        let lex = || Arc::new(LexedFile::new(source.text()));
        self.lexed.get(&source.content_id(), lex)
    }

    pub(super) fn library(&self, folder: &Path, header: &Path) -> SyclLibrary {
        let identify = || SyclLibrary::identify(&self.sources, folder, header);
        self.libraries.get(header, identify)
    }

    fn scan(&self, path: &Path) -> Result<Arc<Scan>, LoadError> {
        let scan = || Scan::of_file(&self.sources, path).map(Arc::new);
        self.scans.get(path, scan)
    }
}

/// A folder that links to itself gives a file that includes itself paths without end.
const MAX_CLOSURE_FILES: usize = 20_000;

/// A walk over the files that one file includes, by their scans.
struct Closure<'a> {
    session: &'a Preprocessor,
    resolver: Resolver,
    seen: FxHashSet<Arc<Path>>,
    unscanned: Vec<Arc<Path>>,
    may_reach_sycl: bool,
}

impl<'a> Closure<'a> {
    fn new(session: &'a Preprocessor, main: PathBuf, options: &Options) -> Self {
        let main: Arc<Path> = main.into();
        let mut closure = Closure {
            session,
            resolver: Resolver::new(session, &main, options),
            seen: FxHashSet::from_iter([Arc::clone(&main)]),
            unscanned: vec![main],
            may_reach_sycl: false,
        };
        for path in &options.forced_includes {
            closure.add(closure.resolver.forced(session, path).1);
        }
        closure
    }

    /// False when no file is left.
    fn scan_next_file(&mut self) -> bool {
        let Some(path) = self.unscanned.pop() else {
            return false;
        };
        let Ok(scan) = self.session.scan(&path) else {
            // Only a run can report it.
            self.may_reach_sycl = true;
            return true;
        };
        self.may_reach_sycl |= scan.spells_sycl || scan.has_unknown_include;
        for name in &scan.includes {
            self.add(self.resolver.resolve(self.session, name, &path, None));
        }
        true
    }

    fn add(&mut self, resolution: Resolution) {
        match resolution {
            Resolution::Project { path, .. } if self.seen.len() < MAX_CLOSURE_FILES => {
                if self.seen.insert(Arc::clone(&path)) {
                    self.unscanned.push(path);
                }
            }
            Resolution::System { .. } | Resolution::Missing => {}
            _ => self.may_reach_sycl = true,
        }
    }
}
