//! The machine with its types, and all that it may ask of the C++ that drives it.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use syclcheck_front::source::Span;

use super::State;
use super::value::{ClosureValue, Place, Value};
use crate::ledger::metered_through;
use crate::library::Class;
use crate::sema::entities::FunctionId;
use crate::sema::types::{Type, Types};
use crate::sema::{Constants, Sema, Tables};

/// What unseen code can reach by calling a closure, besides the closure's own copies.
pub struct ClosureUses {
    /// Each place, with whether it may be written.
    pub places: Vec<(Place, bool)>,
    /// The closure calls the program's functions or names a global.
    pub goes_further: bool,
}

pub trait Driver<'a>: Constants<'a> {
    fn state(&self) -> &State;
    fn state_mut(&mut self) -> &mut State;
    /// Ends the ownership of a value.
    fn release(&mut self, value: Value, span: Span);
    fn clobber_statics(&mut self, span: Span);
    fn library_stand_in(&mut self, class: Class, ty: Type, from_caller: bool, span: Span) -> Value;
    /// Runs the destructors that a jump passes: those from this position in `State::cleanups` on.
    fn leave_scopes(&mut self, first_cleanup: usize, span: Span);
    /// Notes that the closure may run unseen.
    fn skip_closure(&mut self, closure: &ClosureValue, span: Span) -> ClosureUses;
    /// Notes that the functions may run unseen.
    fn skip_functions(&mut self, functions: &[FunctionId], span: Span);
}

/// The state with the types of its values. It sees no syntax.
pub struct Machine<'v, 'a, D> {
    pub(super) driver: &'v mut D,
    syntax: PhantomData<&'a ()>,
}

impl<'v, 'a, D: Driver<'a>> Machine<'v, 'a, D> {
    pub fn new(driver: &'v mut D) -> Self {
        Machine {
            driver,
            syntax: PhantomData,
        }
    }

    pub(super) fn sema(&mut self) -> Sema<'_, 'a, D> {
        Sema::new(self.driver)
    }

    pub(super) fn tables(&self) -> &Tables<'a> {
        self.driver.tables()
    }

    pub(super) fn types(&self) -> &Types {
        &self.tables().types
    }

    pub(super) fn types_mut(&mut self) -> &mut Types {
        &mut self.driver.tables_mut().types
    }
}

impl<'a, D: Driver<'a>> Deref for Machine<'_, 'a, D> {
    type Target = State;

    fn deref(&self) -> &State {
        self.driver.state()
    }
}

impl<'a, D: Driver<'a>> DerefMut for Machine<'_, 'a, D> {
    fn deref_mut(&mut self) -> &mut State {
        self.driver.state_mut()
    }
}

metered_through!(Machine.driver);
