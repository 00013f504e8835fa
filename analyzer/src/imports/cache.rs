//! The parsed form of the units that others import, shared by a session's threads.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use syclcheck_engine::{OtherUnit, defines_main};
use syclcheck_front::headers::LibraryFacts;
use syclcheck_front::options::MacroFlag;
use syclcheck_front::preprocess::{self, Doubt, Pass, Preprocessed, ProblemKind, WrittenFile};
use syclcheck_front::source::{FileId, Generations, Tracked, lock};
use syclcheck_graph::{Coverage, Skipped};

use crate::{Session, pass};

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
type Entry = Arc<Tracked<Passes>>;

#[derive(Default)]
pub(crate) struct ImportCache {
    current: Mutex<Generations<Key, Entry, GENERATION_TOKENS>>,
    /// The entries of the previous session. One is valid if the files that it depends on are
    /// unchanged.
    inherited: Mutex<FxHashMap<Key, Entry>>,
}

impl ImportCache {
    /// A session that `was_partial` has used only some of what the next one needs.
    pub fn into_successor(self, was_partial: bool) -> Self {
        let mut inherited = std::mem::take(&mut *lock(&self.inherited));
        if !was_partial {
            inherited.clear();
        }
        inherited.extend(std::mem::take(&mut *lock(&self.current)).into_entries());
        ImportCache {
            current: Mutex::default(),
            inherited: Mutex::new(inherited),
        }
    }

    pub fn get(&self, session: &Session, file: FileId, flags: preprocess::Options) -> Passes {
        let key = (file, flags);
        let read = || Passes::read(session, file, key.1.clone());
        let young = lock(&self.current).young(&key).cloned();
        if let Some(entry) = young {
            return entry.get_or_init(read).clone();
        }
        let old = lock(&self.current).take_old(&key);
        let earlier = old.or_else(|| {
            let inherited = lock(&self.inherited).remove(&key);
            inherited.filter(|it| still_holds(it, session))
        });
        let entry =
            Arc::clone(lock(&self.current).insert(key.clone(), earlier.unwrap_or_default()));
        let passes = entry.get_or_init(read);
        let _expired = lock(&self.current).add_weight(passes.host.tokens);
        passes.clone()
    }
}

fn still_holds(passes: &Tracked<Passes>, session: &Session) -> bool {
    passes.trail().is_some_and(|trail| {
        let mut observations = trail.observations().into_iter();
        observations.all(|it| session.answer(&it.question) == Some(it.answer))
    })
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
        let (tree, coverage) = session.parse(&mut unit, &library);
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
