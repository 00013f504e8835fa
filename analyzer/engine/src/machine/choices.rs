//! A `?:` between two variables, and `std::min` or the like, are loaded as values, although C++
//! gives a reference.
//!
//! The program may write through that reference, as in `int &least = a < b ? a : b`, and then both
//! variables become unknown. A `const` reference keeps the value until one of the variables changes.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;

use super::value::{CellId, Form, Operand, Value};
use super::{Driver, Machine, State};

#[derive(Default)]
pub struct Choices {
    /// The latest result of each such expression.
    latest: FxHashMap<Span, Choice>,
    /// For a cell that a `const` reference is bound to: the variables, with their values then.
    sources: FxHashMap<CellId, Vec<(CellId, Value)>>,
}

#[derive(Clone)]
struct Choice {
    value: Value,
    lvalues: Rc<[Operand]>,
    is_writable: bool,
}

impl Choices {
    /// Records the `result` of a `?:`, if both arms are lvalues.
    pub fn add_conditional(&mut self, result: &Operand, arms: [&Operand; 2]) {
        if let [Some(a), Some(b)] = arms.map(|arm| self.source(arm, result)) {
            let lvalues = [a.lvalues, b.lvalues].concat();
            self.add(result, lvalues, a.is_writable && b.is_writable);
        }
    }

    /// Records the `result` of a function that returns a `const` reference to one of its arguments.
    pub fn add_call(&mut self, result: &Operand, arguments: &[Operand]) {
        let sources = arguments.iter().filter_map(|it| self.source(it, result));
        let lvalues = sources.flat_map(|it| it.lvalues.to_vec()).collect();
        self.add(result, lvalues, false);
    }

    fn add(&mut self, result: &Operand, lvalues: Vec<Operand>, is_writable: bool) {
        if let (Form::Value(value), false) = (&result.form, lvalues.is_empty()) {
            let choice = Choice {
                value: value.clone(),
                lvalues: lvalues.into(),
                is_writable,
            };
            self.latest.insert(result.span, choice);
        }
    }

    /// What `result` refers to if `operand` is chosen. None if that is a temporary.
    fn source(&self, operand: &Operand, result: &Operand) -> Option<Choice> {
        match operand.is_lvalue() {
            _ if operand.ty.unqualified() != result.ty.unqualified() => None,
            true => Some(Choice {
                value: Value::Unknown,
                lvalues: Rc::new([operand.clone()]),
                is_writable: operand.ty == result.ty,
            }),
            false => self.find(operand).cloned(),
        }
    }

    fn find(&self, operand: &Operand) -> Option<&Choice> {
        let Form::Value(given) = &operand.form else {
            return None;
        };
        // A macro gives all its expressions one span.
        (self.latest.get(&operand.span)).filter(|it| it.value == *given)
    }
}

impl State {
    /// Notes that a `const` reference to the operand was bound to `cell`.
    pub fn bind_choice(&mut self, operand: &Operand, cell: CellId) {
        let Some(choice) = self.variables.choices.find(operand) else {
            return;
        };
        let cells = choice.lvalues.iter().filter_map(Operand::cell);
        let sources = Vec::from_iter(cells.map(|it| (it, self.store.current(it))));
        self.variables.choices.sources.insert(cell, sources);
        self.store[cell].is_choice = true;
    }

    /// Whether the cell holds a choice between variables of which one has changed since.
    pub(super) fn is_outdated_choice(&self, cell: CellId) -> bool {
        let has_changed = |(source, then): &(CellId, Value)| self.store.current(*source) != *then;
        self.store[cell].is_choice
            && (self.variables.choices.sources.get(&cell))
                .is_some_and(|all| all.iter().any(has_changed))
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// Forgets the variables that the operand chose between. False if it is no writable choice.
    pub fn escape_choice(&mut self, operand: &Operand) -> bool {
        let choice = self.variables.choices.find(operand);
        let Some(choice) = choice.filter(|it| it.is_writable).cloned() else {
            return false;
        };
        choice.lvalues.iter().for_each(|it| self.escape_operand(it));
        true
    }
}
