//! Which functions may lead to SYCL work through the program's other units, judging by names.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::preprocess::TokenKind;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, FunctionBody, Symbol};

use super::relevance::{Relevance, collect_functions};

/// The call graph by name of the units joined so far. A function that none of them defines may do
/// anything.
#[derive(Default)]
pub struct ProgramRelevance {
    /// For each name, the functions whose bodies mention it.
    callers: FxHashMap<Symbol, Vec<Symbol>>,
    /// The name spans of the functions that were read. Units share their headers' functions.
    places: FxHashSet<Span>,
    is_defined: FxHashMap<Symbol, bool>,
    /// The names that are known to lead to a launch.
    launches: FxHashSet<Symbol>,
    work: FxHashSet<Symbol>,
    launching: FxHashSet<Symbol>,
    working: FxHashSet<Symbol>,
}

impl ProgramRelevance {
    pub fn add(&mut self, unit: &ast::Unit, direct: &Relevance) {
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
            for token in body.tokens() {
                if token.kind == TokenKind::Identifier {
                    let callers = self.callers.entry(token.text).or_default();
                    callers.extend((callers.last() != Some(&own)).then_some(own));
                }
            }
        }
        self.launches.extend(&direct.launching);
        self.work.extend(&direct.working);
        self.launching = self.reaching(&self.launches);
        self.working = self.reaching(&self.work);
    }

    fn reaching(&self, known: &FxHashSet<Symbol>) -> FxHashSet<Symbol> {
        let undefined = self
            .is_defined
            .iter()
            .filter(|(_, is_defined)| !**is_defined);
        let mut all = known.clone();
        all.extend(undefined.map(|(&name, _)| name));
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

    pub fn may_launch(&self, name: Symbol) -> bool {
        self.launching.contains(&name)
    }
}
