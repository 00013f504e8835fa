//! Which functions may lead to SYCL work through the program's other units, judging by names.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, FunctionBody, Symbol};

use super::relevance::{Seeds, collect_functions};

/// The call graph by name of the units joined so far. A function that none of them defines may do
/// anything.
#[derive(Default)]
pub struct ProgramRelevance {
    /// For each name, the functions whose bodies mention it.
    callers: FxHashMap<Symbol, SmallVec<[Symbol; 2]>>,
    /// The name spans of the functions that were read. Units share their headers' functions.
    places: FxHashSet<Span>,
    is_defined: FxHashMap<Symbol, bool>,
    /// The names that are known to lead to a launch.
    launches: FxHashSet<Symbol>,
    work: FxHashSet<Symbol>,
    launching: FxHashSet<Symbol>,
    working: FxHashSet<Symbol>,
    /// Those that reach SYCL work through functions with known bodies.
    visibly_working: FxHashSet<Symbol>,
}

impl ProgramRelevance {
    /// `known` names the functions that contain a command, or that the user describes.
    pub fn add(&mut self, unit: &ast::Unit, known: impl Iterator<Item = Symbol>) {
        let mut functions = Vec::new();
        for declaration in &unit.declarations {
            collect_functions(declaration, &mut functions);
        }
        functions.retain(|function| self.places.insert(function.name.span));
        for function in &functions {
            let own = function.name.last();
            *self.is_defined.entry(own).or_default() |=
                !matches!(function.body, FunctionBody::Absent);
            let FunctionBody::Present(body) = &function.body else {
                continue;
            };
            for &name in body.names() {
                self.callers.entry(name).or_default().push(own);
            }
        }
        let seeds = Seeds::of(unit, &functions);
        self.launches.extend(seeds.launches);
        (self.work).extend(seeds.work.into_iter().chain(seeds.receivers).chain(known));
        self.launching = self.reaching(&self.launches);
        self.visibly_working = self.callers_of(self.work.clone());
        self.working = self.reaching(&self.visibly_working);
    }

    fn reaching(&self, known: &FxHashSet<Symbol>) -> FxHashSet<Symbol> {
        let undefined = self
            .is_defined
            .iter()
            .filter(|(_, is_defined)| !**is_defined);
        let mut all = known.clone();
        all.extend(undefined.map(|(&name, _)| name));
        self.callers_of(all)
    }

    /// The names, and all functions that lead to one.
    fn callers_of(&self, mut all: FxHashSet<Symbol>) -> FxHashSet<Symbol> {
        let mut open = Vec::from_iter(all.iter().copied());
        while let Some(name) = open.pop() {
            let callers = self.callers.get(&name).into_iter().flatten();
            open.extend(callers.filter(|&&caller| all.insert(caller)));
        }
        all
    }

    pub fn may_work(&self, name: Symbol) -> bool {
        self.working.contains(&name)
    }

    pub fn works_visibly(&self, name: Symbol) -> bool {
        self.visibly_working.contains(&name)
    }

    pub fn may_launch(&self, name: Symbol) -> bool {
        self.launching.contains(&name)
    }
}
