//! The preprocessor's entry points, and what its passes share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::guesses::ClosedHeader;
use super::header_macros::HeaderMacros;
use super::lexed::LexedFile;
use super::mentions::Mentions;
use super::predefined::Group;
use super::resolve::{HeaderName, Resolution, Resolver, SearchFlags, SearchPath};
use super::scan::Scan;
use super::unit::Unit;
use super::{MacroFlag, Options, Pass, Preprocessed, SyclLibrary, Symbol, Token};
use crate::source::{FileId, FileProvider, FileSearch, LoadError, Memo, Question, Sources};

/// There is one for each session, shared by its threads.
pub struct Preprocessor {
    sources: Arc<Sources>,
    /// The lexed files, keyed by content.
    lexed: Arc<Memo<usize, Arc<LexedFile>>>,
    scans: Memo<OsString, Result<Arc<Scan>, LoadError>>,
    libraries: Memo<PathBuf, SyclLibrary>,
    pub(super) search_paths: Memo<SearchFlags, Arc<SearchPath>>,
    pub(super) files: FileSearch,
    pub(super) closed_headers: Memo<String, ClosedHeader>,
    /// Whether such headers may define a name.
    pub(super) header_macros: Memo<(HeaderMacros, Symbol), bool>,
}

/// What a file may include, whatever its `#if`s say.
#[derive(Debug, Default)]
pub struct IncludedFiles {
    /// The included files, sorted and without the file itself.
    pub found: Vec<PathBuf>,
    /// The names that lead to no file, or to one of several.
    pub missing: Vec<String>,
    /// There may be more: a macro gives an include's name, or a file can't be read.
    pub is_partial: bool,
}

impl Preprocessor {
    pub fn new(sources: Arc<Sources>) -> Self {
        Preprocessor {
            sources,
            lexed: Arc::default(),
            scans: Memo::default(),
            libraries: Memo::default(),
            search_paths: Memo::default(),
            files: FileSearch::default(),
            closed_headers: Memo::default(),
            header_macros: Memo::default(),
        }
    }

    /// A preprocessor for the next session, which reads every file again and lexes only those that
    /// have changed.
    pub fn successor(&self, provider: impl FileProvider + 'static) -> Self {
        Preprocessor {
            lexed: Arc::clone(&self.lexed),
            ..Preprocessor::new(Arc::new(self.sources.successor(provider)))
        }
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn shared_sources(&self) -> Arc<Sources> {
        Arc::clone(&self.sources)
    }

    /// The hash of the question's current answer, as an observation would hold it.
    pub fn answer(&self, question: &Question) -> Option<u64> {
        self.files.answer(&self.sources, question)
    }

    pub fn run(&self, file: FileId, options: &Options, pass: Pass) -> Preprocessed {
        let unit = || Unit::new(self, file, options, pass);
        let may_be_other_code = options.drops_other_code
            && (self.lexed(file).telling_words(0..usize::MAX).next()).is_none();
        let skimmed = may_be_other_code.then(|| unit().skim());
        skimmed.flatten().unwrap_or_else(|| unit().run())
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

    /// False only if no pass over this file can reach SYCL. Lexes nothing, and keeps no text.
    pub fn may_reach_sycl(&self, path: &Path, options: &Options) -> Result<bool, LoadError> {
        let path = self.sources.absolute(path);
        self.scan(&path)?;
        let names_sycl =
            |flag: &MacroFlag| matches!(flag, MacroFlag::Define(it) if it.contains("sycl"));
        let mut closure = Closure::new(self, path, options);
        while !closure.may_reach_sycl && closure.scan_next_file() {}
        let names_work = |path: &Arc<Path>| {
            self.scan(path)
                .is_ok_and(|it| it.names_work(&self.sources, path))
        };
        Ok(closure.may_reach_sycl
            || closure
                .mentions
                .reach_sycl(|| closure.seen.iter().any(names_work))
            || options.flags(Pass::Host).macros.iter().any(names_sycl))
    }

    /// The files that this one may include, found without lexing.
    pub fn included_files(&self, path: &Path, options: &Options) -> IncludedFiles {
        let path = self.sources.absolute(path);
        let mut closure = Closure::new(self, path.clone(), options);
        while closure.scan_next_file() || closure.is_partial && closure.add_defined_headers() {}
        let others = closure.seen.iter().filter(|file| ***file != *path);
        let mut found: Vec<_> = others.map(|file| file.to_path_buf()).collect();
        found.sort();
        IncludedFiles {
            found,
            missing: closure.missing,
            is_partial: closure.is_partial,
        }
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
        self.scans.get(path.as_os_str(), scan)
    }
}

/// A folder that links to itself gives a self-including file endlessly many paths.
const MAX_CLOSURE_FILES: usize = 20_000;

/// A walk over the files that one file includes, by their scans.
struct Closure<'a> {
    session: &'a Preprocessor,
    resolver: Resolver,
    seen: FxHashSet<Arc<Path>>,
    unscanned: Vec<Arc<Path>>,
    /// The scanned files whose macros name headers that are not added yet.
    definers: Vec<(Arc<Path>, Arc<Scan>)>,
    missing: Vec<String>,
    is_partial: bool,
    mentions: Mentions,
    may_reach_sycl: bool,
}

impl<'a> Closure<'a> {
    fn new(session: &'a Preprocessor, main: PathBuf, options: &Options) -> Self {
        let (main, flags): (Arc<Path>, _) = (main.into(), options.flags(Pass::Host));
        // The walk follows the host pass.
        let device = options.flags(Pass::Device);
        let device_reads_others =
            device.folders != flags.folders || device.first_files().ne(flags.first_files());
        let mut closure = Closure {
            session,
            resolver: Resolver::new(session, &main, options, &flags),
            seen: FxHashSet::from_iter([Arc::clone(&main)]),
            unscanned: vec![main],
            definers: Vec::new(),
            missing: Vec::new(),
            is_partial: device_reads_others,
            mentions: Mentions::default(),
            may_reach_sycl: device_reads_others,
        };
        for path in flags.first_files() {
            closure.add(closure.resolver.forced(session, path).1);
        }
        closure
    }

    /// Returns false when no file is left.
    fn scan_next_file(&mut self) -> bool {
        let Some(path) = self.unscanned.pop() else {
            return false;
        };
        let Ok(scan) = self.session.scan(&path) else {
            // Only a full preprocessor pass can report this error.
            (self.may_reach_sycl, self.is_partial) = (true, true);
            return true;
        };
        self.is_partial |= scan.has_unknown_include;
        self.mentions |= scan.mentions;
        self.may_reach_sycl |= scan.mentions.is_use || scan.has_unknown_include;
        self.add_names(&scan.includes, &path);
        if !scan.defined_headers.is_empty() {
            self.definers.push((path, scan));
        }
        true
    }

    /// Returns false when no header is left.
    fn add_defined_headers(&mut self) -> bool {
        let next = self.definers.pop();
        next.map(|(path, scan)| self.add_names(&scan.defined_headers, &path))
            .is_some()
    }

    fn add_names(&mut self, names: &[HeaderName], includer: &Path) {
        for name in names {
            match self.resolver.resolve(self.session, name, includer, None) {
                Resolution::Missing => self.missing.push(name.path.clone()),
                resolution => self.add(resolution),
            }
        }
    }

    fn add(&mut self, resolution: Resolution) {
        match resolution {
            Resolution::Project { path, .. } if self.seen.len() < MAX_CLOSURE_FILES => {
                if self.seen.insert(Arc::clone(&path)) {
                    self.unscanned.push(path);
                }
            }
            Resolution::Project { .. } => (self.may_reach_sycl, self.is_partial) = (true, true),
            Resolution::System { .. } | Resolution::Missing => {}
            _ => self.may_reach_sycl = true,
        }
    }
}
