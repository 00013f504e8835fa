//! Each kernel's Itanium symbol, as DPC++ gives it on Linux and on Windows.
//!
//! Types become [`Term`]s, which `writer` spells. Every step gives `None` for a form that is not
//! known for sure; `fixtures/symbols` holds the compiler's answers for those that are.

mod addresses;
mod declared_types;
mod deduced;
mod expressions;
mod free_functions;
mod functions;
mod library;
mod numbering;
mod resolved;
mod survey;
mod term;
mod unit;
mod writer;
mod written;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::headers::Implementation;

use crate::eval::Evaluator;
use crate::ledger::Metered;
use crate::models::LaunchRecord;
use crate::sema::entities::InstanceId;
use crate::sema::types::Type;
use crate::signature::Signatures;
use numbering::Numbers;
use survey::Survey;
use term::{Function, Term};
use unit::Outline;

pub use unit::Surroundings;

/// The most written types that one kernel's symbol may go through, since aliases can multiply them.
const MAX_STEPS: u32 = 100_000;

struct Namer<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    unit: &'e Surroundings<'a>,
    outline: Outline,
    types: FxHashMap<Type, Option<Term>>,
    functions: FxHashMap<InstanceId, Option<Rc<Function>>>,
    surveys: FxHashMap<InstanceId, Rc<Survey<'a>>>,
    numbers: FxHashMap<InstanceId, Numbers>,
    steps: u32,
    depth: u32,
}

impl<'a> Signatures<'_, 'a> {
    /// One symbol for each launch.
    pub(super) fn kernel_symbols(
        &mut self,
        launches: &[LaunchRecord],
        unit: &Surroundings<'a>,
    ) -> Vec<Option<String>> {
        self.symbols(launches, unit, |namer, launch| namer.symbol(launch))
    }

    /// One symbol for each function.
    pub(super) fn free_function_symbols(
        &mut self,
        functions: &[InstanceId],
        unit: &Surroundings<'a>,
    ) -> Vec<Option<String>> {
        self.symbols(functions, unit, |namer, &function| {
            namer.free_function_symbol(function)
        })
    }

    fn symbols<K>(
        &mut self,
        kernels: &[K],
        unit: &Surroundings<'a>,
        symbol: impl Fn(&mut Namer<'_, 'a>, &K) -> Option<String>,
    ) -> Vec<Option<String>> {
        let command = &self.evaluator.options.command;
        let is_dpcpp = command.implementation == Implementation::Dpcpp;
        let is_known = is_dpcpp && command.data_model.unmodelled.is_empty();
        if kernels.is_empty()
            || !is_known
            || self.evaluator.gave_up()
            || unit.has_mangled_attribute()
        {
            return vec![None; kernels.len()];
        }
        let mut namer = Namer {
            evaluator: self.evaluator,
            unit,
            outline: Outline::of(unit.tree),
            types: FxHashMap::default(),
            functions: FxHashMap::default(),
            surveys: FxHashMap::default(),
            numbers: FxHashMap::default(),
            steps: 0,
            depth: 0,
        };
        kernels
            .iter()
            .map(|kernel| symbol(&mut namer, kernel))
            .collect()
    }
}

impl Namer<'_, '_> {
    fn symbol(&mut self, launch: &LaunchRecord) -> Option<String> {
        let named = launch.name.unwrap_or(launch.ty);
        if launch.has_reduction || launch.is_doubtful || named != named.unqualified() {
            return None;
        }
        self.steps = 0;
        Some(format!("_ZTS{}", writer::spell(&[self.resolved(named)?])))
    }
}

/// The address that identifies a piece of syntax.
fn address<T>(syntax: &T) -> usize {
    std::ptr::from_ref(syntax) as usize
}

fn is_macro_like(name: &str) -> bool {
    name.len() > 2 && !name.chars().any(char::is_lowercase)
}
