//! Gives one evaluation the other units that it asks for.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use syclcheck_engine::{Importer, OtherUnit, Wanted};
use syclcheck_front::preprocess::{self, Doubt, Pass};
use syclcheck_front::source::{FileId, Symbol};

use super::cache::{Imported, Passes};
use super::{Definer, Surrounding};
use crate::Session;
use crate::session::preprocess_options;

/// How many other units are parsed for one unit, and how many tokens they may have together.
pub(super) const MAX_UNITS: usize = 100;
pub(super) const MAX_TOKENS: usize = 4_000_000;
/// A name with more possible definers is unknown, and none of them is parsed.
const MAX_DEFINERS: usize = 8;
/// The limit for a unit without `main`. Each file of a library would otherwise parse all its back
/// ends.
const MAX_DEFINERS_OF_LIBRARY: usize = 1;
/// If the program has more other sources than this, none is parsed for its initializers.
const MAX_COMPANIONS: usize = 8;
const MAX_WAYS: usize = 4;

/// Where a pass gets other units from, and how it reads them.
#[derive(Clone, Copy)]
pub(crate) struct Request<'s> {
    pub surrounding: &'s dyn Surrounding,
    pub pass: Pass,
    pub doubt: Option<Doubt>,
}

/// The units that one pass has been given. As an `Importer`, it replays that pass's answers.
pub(crate) struct Answers {
    pass: Pass,
    /// Filled from the front.
    units: Vec<OnceCell<Passes>>,
    positions: RefCell<FxHashMap<Wanted, Vec<usize>>>,
    companions: OnceCell<Option<Vec<usize>>>,
}

pub(crate) struct Loader<'s> {
    pub(super) session: &'s Session,
    request: Request<'s>,
    pub(super) has_main: bool,
    /// Each file's index among the units. None for one that can't be imported.
    tried: RefCell<FxHashMap<FileId, Option<usize>>>,
    tokens: Cell<usize>,
    pub met_limit: Cell<bool>,
    /// The names that several files may define, in the order in which they were sought.
    pub contested: RefCell<Vec<(Symbol, Vec<PathBuf>)>>,
    pub answers: Answers,
}

impl<'s> Loader<'s> {
    pub fn new(session: &'s Session, request: Request<'s>, has_main: bool) -> Self {
        Loader {
            session,
            request,
            has_main,
            tried: RefCell::default(),
            tokens: Cell::new(0),
            met_limit: Cell::new(false),
            contested: RefCell::default(),
            answers: Answers {
                pass: request.pass,
                units: vec![OnceCell::new(); MAX_UNITS],
                positions: RefCell::default(),
                companions: OnceCell::new(),
            },
        }
    }

    fn position_of(&self, definer: &Definer) -> Option<usize> {
        let file = self.session.sources().load(&definer.path).ok()?;
        let mut tried = self.tried.borrow_mut();
        *tried
            .entry(file)
            .or_insert_with(|| self.load(file, definer))
    }

    fn load(&self, file: FileId, definer: &Definer) -> Option<usize> {
        let position = self.answers.all().count();
        if position == MAX_UNITS || self.tokens.get() > MAX_TOKENS {
            self.met_limit.set(true);
            return None;
        }
        let mut ways = definer.ways.iter().map(|way| {
            let flags = preprocess::Options {
                doubt: self.request.doubt,
                ..preprocess_options(way)
            };
            self.session.imports.get(self.session, file, flags)
        });
        let first = ways.next()?;
        let digests = |it: &Passes| (it.host.digest, it.device.digest);
        let is_usable = !first.host.is_unusable
            && !first.device.is_unusable
            && definer.ways.len() <= MAX_WAYS
            && ways.all(|other| digests(&other) == digests(&first));
        self.tokens.set(self.tokens.get() + first.host.tokens);
        self.answers.units[position].get_or_init(|| first);
        is_usable.then_some(position)
    }
}

impl Importer for Loader<'_> {
    fn candidates(&self, wanted: &Wanted) -> Vec<&OtherUnit> {
        if !self.answers.positions.borrow().contains_key(wanted) {
            let definers = self.request.surrounding.definers(wanted, self.has_main);
            if definers.len() > 1 {
                let paths = definers.iter().map(|it| it.path.clone()).collect();
                self.contested.borrow_mut().push((wanted.name, paths));
            }
            let most = match self.has_main {
                true => MAX_DEFINERS,
                false => MAX_DEFINERS_OF_LIBRARY,
            };
            let positions = (definers.len() <= most)
                .then(|| definers.iter().map(|it| self.position_of(it)).collect());
            let positions: Option<Vec<usize>> = positions.flatten();
            let mut known = self.answers.positions.borrow_mut();
            known.insert(wanted.clone(), positions.unwrap_or_default());
        }
        self.answers.candidates(wanted)
    }

    fn companions(&self) -> Option<Vec<&OtherUnit>> {
        self.answers.companions.get_or_init(|| {
            let all = self.request.surrounding.companions();
            (all.len() <= MAX_COMPANIONS).then_some(())?;
            all.iter().map(|it| self.position_of(it)).collect()
        });
        self.answers.companions()
    }
}

impl Answers {
    pub(super) fn all(&self) -> impl Iterator<Item = &Passes> {
        self.units.iter().map_while(OnceCell::get)
    }

    pub(super) fn of_pass<'p>(&self, passes: &'p Passes) -> &'p Arc<Imported> {
        match self.pass {
            Pass::Host => &passes.host,
            Pass::Device => &passes.device,
        }
    }
}

impl Importer for Answers {
    fn candidates(&self, wanted: &Wanted) -> Vec<&OtherUnit> {
        let positions = self.positions.borrow();
        let positions = positions.get(wanted).into_iter().flatten();
        let units = positions.filter_map(|&position| self.units[position].get());
        units.map(|passes| &self.of_pass(passes).unit).collect()
    }

    fn companions(&self) -> Option<Vec<&OtherUnit>> {
        let positions = self.companions.get()?.as_ref()?.iter();
        positions
            .map(|&it| Some(&self.of_pass(self.units[it].get()?).unit))
            .collect()
    }
}
