//! A `?:` between two variables is loaded as a value. The program may still write through it, as in
//! `int &least = a < b ? a : b`, and then both variables become unknown.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;

use super::value::{Form, Operand, Value};
use super::{Driver, Machine};

/// The latest result of each such `?:`, with the lvalues that it chose between.
#[derive(Default)]
pub struct Choices(FxHashMap<Span, (Value, Rc<[Operand]>)>);

impl Choices {
    /// Records `result` if both arms may be written.
    pub fn add(&mut self, result: &Operand, arms: [&Operand; 2]) {
        let lvalues = |arm: &Operand| match arm.is_lvalue() {
            _ if arm.ty != result.ty => None,
            true => Some(vec![arm.clone()]),
            false => self.lvalues(arm).map(|all| all.to_vec()),
        };
        if let (Form::Value(value), [Some(a), Some(b)]) = (&result.form, arms.map(lvalues)) {
            (self.0).insert(result.span, (value.clone(), [a, b].concat().into()));
        }
    }

    fn lvalues(&self, operand: &Operand) -> Option<Rc<[Operand]>> {
        let Form::Value(given) = &operand.form else {
            return None;
        };
        // A macro gives all its expressions one span.
        let (value, lvalues) = self.0.get(&operand.span)?;
        (value == given).then(|| lvalues.clone())
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// Forgets the variables that the operand chose between. False if it is no such choice.
    pub fn escape_choice(&mut self, operand: &Operand) -> bool {
        let Some(lvalues) = self.variables.choices.lvalues(operand) else {
            return false;
        };
        lvalues.iter().for_each(|it| self.escape_operand(it));
        true
    }
}
