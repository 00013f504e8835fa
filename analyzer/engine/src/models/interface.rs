//! All that a model of a library may ask of the evaluator.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Name, Symbol};
use syclcheck_graph::size::Size;

use super::{CallSite, Launches, Throws, UnseenCall};
use crate::ledger::metered_through;
use crate::machine::value::{CellId, Operand, Place, Value};
use crate::machine::{Driver, Machine, State};
use crate::sema::captures::Captures;
use crate::sema::entities::ClosureId;
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, Type, Types};
use crate::sema::{Sema, Tables};

/// The operations of C++ that a library's code performs on its arguments.
pub trait Language<'a>: Driver<'a> {
    /// The scope of the expression that is being evaluated.
    fn scope(&self) -> ScopeId;
    fn launches(&mut self) -> &mut Launches;

    /// Applies all that the call may do.
    fn call_unseen(&mut self, call: UnseenCall<'_>);
    /// The current call may throw to an enclosing handler.
    fn may_throw(&mut self, throws: Throws, span: Span);
    fn is_in_try(&self) -> bool;
    /// The `try` has a handler for `nd_range_error`.
    fn expects_bad_range(&self) -> bool;

    /// Throws an exception.
    fn throw(&mut self, span: Span);

    /// Runs the code at an orderly end of the program: destructors of globals, and `atexit`
    /// callbacks.
    fn run_exit_code(&mut self, span: Span);
    /// `left = right`.
    fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand;
    /// A letter for each argument that a `printf` format takes, where the operand is a literal.
    fn conversions_of(&self, format: &Operand) -> Option<Symbol>;
    /// The operand as an integer or float, where it converts to one.
    fn number(&mut self, operand: &Operand) -> Value;
    fn integer(&mut self, operand: &Operand) -> Size;
    /// The operand as a condition: a constant, a test, or unknown.
    fn truth(&mut self, operand: &Operand) -> Value;
    /// A value that the caller owns: the temporary itself, or a move or copy of the object.
    fn take(&mut self, operand: &Operand) -> Value;
    /// A new value of the type, made from the operand as in `T x = operand`.
    fn convert(&mut self, operand: &Operand, ty: Type) -> Value;
    fn cast(&mut self, operand: Operand, ty: Type, span: Span) -> Operand;
    /// The object that a reference to `ty` binds to: the operand's, or a temporary made from it.
    fn bind_reference(&mut self, operand: &Operand, ty: Type) -> Place;
    fn copy_cell(&mut self, cell: CellId, moving: bool, span: Span) -> CellId;
    /// `T(operands)` or `T{operands}`.
    fn construct(&mut self, ty: Type, operands: &[Operand], site: &CallSite<'a>) -> Value;
    fn construct_temporary(
        &mut self,
        ty: Type,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand;
    fn construct_array(&mut self, ty: Type, operands: Option<&[Operand]>, span: Span) -> Value;
    fn default_value(&mut self, ty: Type, span: Span) -> Value;
    /// Initialises a member from the front of the operands. An aggregate without braces takes several.
    fn consume(&mut self, ty: Type, rest: &mut &[Operand], span: Span) -> Value;
    fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand;
    fn subscript(&mut self, object: Operand, index: Operand, span: Span) -> Operand;
    /// `object(operands)`.
    fn call_object(
        &mut self,
        object: &Operand,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand;
    /// `object.name(operands)`.
    fn call_method(
        &mut self,
        object: &Operand,
        name: Symbol,
        explicit: Option<&[Argument]>,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand;
    fn explicit_arguments(&mut self, name: &'a Name) -> Option<Vec<Argument>>;
    /// The closure's captures. Where they are uncertain, the list errs towards more captures.
    fn capture_list(&mut self, id: ClosureId) -> Rc<Captures>;
    fn end_lifetimes(&mut self, start: usize, span: Span);
}

/// The machine and the language, without the evaluator's own fields.
pub struct Models<'v, 'a, L> {
    pub(super) cpp: &'v mut L,
    syntax: PhantomData<&'a ()>,
}

impl<'v, 'a, L: Language<'a>> Models<'v, 'a, L> {
    pub fn new(cpp: &'v mut L) -> Self {
        Models {
            cpp,
            syntax: PhantomData,
        }
    }

    pub(super) fn sema(&mut self) -> Sema<'_, 'a, L> {
        Sema::new(self.cpp)
    }

    pub(super) fn tables(&self) -> &Tables<'a> {
        self.cpp.tables()
    }

    pub(super) fn types(&self) -> &Types {
        &self.tables().types
    }

    pub(super) fn types_mut(&mut self) -> &mut Types {
        &mut self.cpp.tables_mut().types
    }

    pub(super) fn machine(&mut self) -> Machine<'_, 'a, L> {
        Machine::new(self.cpp)
    }

    /// Calls `run`, then destroys the temporaries that it created.
    pub(super) fn full_expression<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.cleanups.len();
        let result = run(self);
        self.cpp.end_lifetimes(start, span);
        result
    }
}

impl<'a, L: Language<'a>> Deref for Models<'_, 'a, L> {
    type Target = State;

    fn deref(&self) -> &State {
        self.cpp.state()
    }
}

impl<'a, L: Language<'a>> DerefMut for Models<'_, 'a, L> {
    fn deref_mut(&mut self) -> &mut State {
        self.cpp.state_mut()
    }
}

metered_through!(Models.cpp);
