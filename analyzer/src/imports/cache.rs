//! The parsed form of the units that others import, shared by a session's threads.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use syclcheck_engine::{OtherUnit, defines_main};
use syclcheck_front::headers::LibraryFacts;
use syclcheck_front::options::MacroFlag;
use syclcheck_front::preprocess::{self, Doubt, Pass, Preprocessed, ProblemKind, WrittenFile};
use syclcheck_front::source::{FileId, Tracked};
use syclcheck_graph::{Coverage, Skipped};

use crate::{Session, coverage, pass};

/// Two generations of this many tokens are kept.
const GENERATION_TOKENS: usize = 2_000_000;

/// One pass over another unit, parsed.
pub(crate) struct Imported {
    pub unit: OtherUnit,
    pub written: Vec<WrittenFile>,
    pub files: Vec<FileId>,
    pub library: LibraryFacts,
    pub coverage: Coverage,
    pub notes: Vec<Skipped>,
    pub doubt: Option<Doubt>,
    pub reaches_sycl: bool,
    /// The unit is damaged, or past a limit.
    pub is_unusable: bool,
    pub tokens: usize,
    /// A hash of the tokens.
    pub digest: u64,
}

#[derive(Clone)]
pub(crate) struct Passes {
    pub host: Arc<Imported>,
    /// The same object where both passes give the same tokens.
    pub device: Arc<Imported>,
}

type Key = (FileId, preprocess::Options);
type Entries = FxHashMap<Key, Arc<Tracked<Passes>>>;

#[derive(Default)]
pub(crate) struct ImportCache(Mutex<Generations>);

/// A two-generation cache. An entry that goes unused while a generation fills up is dropped.
#[derive(Default)]
struct Generations {
    young: Entries,
    old: Entries,
    young_tokens: usize,
    /// The entries of the previous session. One is valid if the files that it depends on are
    /// unchanged.
    inherited: Entries,
}

impl ImportCache {
    pub fn into_successor(self, was_cancelled: bool) -> Self {
        let mut all = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A check that was cancelled has used only some of what the next one needs.
        if !was_cancelled {
            all.inherited.clear();
        }
        all.inherited.extend(all.old.into_iter().chain(all.young));
        ImportCache(Mutex::new(Generations {
            inherited: all.inherited,
            ..Generations::default()
        }))
    }

    pub fn get(&self, session: &Session, file: FileId, flags: preprocess::Options) -> Passes {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (file, flags);
        let mut all = lock();
        let young = all.young.get(&key).cloned();
        let is_new = young.is_none();
        let cell = young.or_else(|| all.old.remove(&key));
        let cell = cell.or_else(|| {
            all.inherited
                .remove(&key)
                .filter(|it| still_holds(it, session))
        });
        let cell = cell.unwrap_or_default();
        all.young.insert(key.clone(), Arc::clone(&cell));
        drop(all);
        let passes = cell.get_or_init(|| Passes::read(session, file, key.1));
        if is_new {
            // Freeing a generation takes a while, so it happens outside the lock.
            let expired = lock().grow(passes.host.tokens);
            drop(expired);
        }
        passes.clone()
    }
}

fn still_holds(passes: &Tracked<Passes>, session: &Session) -> bool {
    passes.trail().is_some_and(|trail| {
        let mut observations = trail.observations().into_iter();
        observations.all(|it| session.answer(&it.question) == Some(it.answer))
    })
}

impl Generations {
    /// Returns the entries that expire.
    fn grow(&mut self, tokens: usize) -> Entries {
        self.young_tokens += tokens;
        if self.young_tokens < GENERATION_TOKENS {
            return Entries::default();
        }
        self.young_tokens = 0;
        std::mem::replace(&mut self.old, std::mem::take(&mut self.young))
    }
}

impl Passes {
    fn read(session: &Session, file: FileId, mut flags: preprocess::Options) -> Passes {
        let extension = session.sources().file(file).path().extension();
        if extension.is_some_and(|it| it == "c") {
            flags.macros.splice(..0, c_dialect());
        }
        let host = session.preprocessor.run(file, &flags, Pass::Host);
        let device = (host.depends_on_pass && host.reaches_sycl)
            .then(|| session.preprocessor.run(file, &flags, Pass::Device))
            .filter(|device| device.tokens != host.tokens || device.aborted);
        let parse = |unit| Arc::new(Imported::parse(session, file, unit));
        let host = parse(host);
        let device = device.map_or_else(|| Arc::clone(&host), parse);
        Passes { host, device }
    }
}

/// The macros with which C is read as C++.
fn c_dialect() -> [MacroFlag; 3] {
    [
        MacroFlag::Undefine("__cplusplus".into()),
        MacroFlag::Define("restrict=__restrict".into()),
        MacroFlag::Define("_Bool=bool".into()),
    ]
}

impl Imported {
    fn parse(session: &Session, file: FileId, mut unit: Preprocessed) -> Imported {
        let library = session.headers.facts(&session.preprocessor, &unit);
        unit.written
            .retain(|it| !library.own_files.contains(&it.file));
        library.remove_own_code(&mut unit.tokens);
        let (tree, coverage) = (session.parser.parse(&unit.tokens), coverage::of_text(&unit));
        let is_damaged = unit
            .problems
            .iter()
            .any(|it| it.kind == ProblemKind::Damage);
        Imported {
            unit: OtherUnit {
                file,
                has_main: defines_main(&tree),
                misses_headers: coverage.gaps.iter().any(|it| it.may_hide_macros()),
                has_device_kit: coverage.has_device_kit,
                touched_before_main: OnceLock::new(),
                tree,
            },
            files: unit.files.iter().map(|it| it.file).collect(),
            library,
            coverage,
            notes: pass::not_preprocessed(&unit),
            doubt: unit.doubt(),
            reaches_sycl: unit.reaches_sycl,
            is_unusable: unit.aborted || is_damaged,
            tokens: unit.tokens.len(),
            digest: FxBuildHasher.hash_one(&unit.tokens),
            written: unit.written,
        }
    }
}
