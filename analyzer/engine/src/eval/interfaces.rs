//! The evaluator's side of the traits that `sema`, the machine and the models call back through.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{
    BinaryOperator, Expr, Name, Parameter, Symbol, TemplateArgument,
};
use syclcheck_graph::size::Size;

use super::Evaluator;
use crate::ledger::{Ledger, Metered, Retained};
use crate::library::Class;
use crate::machine::value::{CellId, ClosureValue, Operand, Place, Value};
use crate::machine::{ClosureUses, Driver, Machine, State};
use crate::models::{CallSite, Language, Launches, Models, Throws, UnseenCall};
use crate::sema::captures::{CaptureField, Captures, Gap};
use crate::sema::entities::{ClosureId, Constness, FunctionId, InstanceId};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, Type};
use crate::sema::{Constants, Sema, Tables};

/// What stays in memory counts against a unit's budget too.
const STEPS_PER_CELL: u64 = 3;
const STEPS_PER_INSTANCE: u64 = 40;
/// Includes the objects that an event names, and what the rules keep for it.
const BYTES_PER_EVENT: usize = 1_024;

impl<'a> Evaluator<'a> {
    pub(crate) fn sema(&mut self) -> Sema<'_, 'a, Self> {
        Sema::new(self)
    }

    pub(super) fn machine(&mut self) -> Machine<'_, 'a, Self> {
        Machine::new(self)
    }

    pub(super) fn models(&mut self) -> Models<'_, 'a, Self> {
        Models::new(self)
    }
}

impl Metered for Evaluator<'_> {
    fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    fn retained(&self) -> Retained {
        let entities = &self.sema.entities;
        let made = entities.classes.len() + entities.instances.len() + entities.functions.len();
        let made = made.saturating_sub(self.sema.links.declared_entities);
        let bytes = self.machine.store.bytes()
            + self.sema.scopes.bytes()
            + entities.overload_bytes
            + BYTES_PER_EVENT * self.machine.events;
        Retained {
            steps: STEPS_PER_CELL * u64::from(self.machine.store.mark().cells)
                + STEPS_PER_INSTANCE * made as u64,
            bytes: bytes as u64,
        }
    }

    fn take_type_limit(&mut self) -> Option<&'static str> {
        self.sema.types.exceeded_limit.take()
    }
}

impl<'a> Constants<'a> for Evaluator<'a> {
    fn tables(&self) -> &Tables<'a> {
        &self.sema
    }

    fn tables_mut(&mut self) -> &mut Tables<'a> {
        &mut self.sema
    }

    fn misses_headers(&self) -> bool {
        self.misses_headers
    }

    fn constant_integer(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<i128> {
        Evaluator::constant_integer(self, expr, scope)
    }

    fn argument_value(
        &mut self,
        written: &'a TemplateArgument,
        scope: ScopeId,
    ) -> (Argument, Constness) {
        Evaluator::argument_value(self, written, scope)
    }

    fn declared_type(&mut self, expr: &'a Expr, scope: ScopeId) -> Type {
        super::declared_types::of(self, expr, scope)
    }

    fn call_result(&mut self, callee: Type, arguments: &[Argument]) -> Option<Type> {
        Evaluator::call_result(self, callee, arguments)
    }

    fn captures(&mut self, id: ClosureId) -> Result<Vec<CaptureField>, Gap> {
        Evaluator::captures(self, id)
    }

    fn declare_unknown_parameters(
        &mut self,
        written: &'a [Parameter],
        parameters: &[Type],
        scope: ScopeId,
    ) {
        Evaluator::declare_unknown_parameters(self, written, parameters, scope)
    }

    fn note_address_taken(&mut self, instance: InstanceId) {
        if self.machine.mode.is_live() {
            self.agenda.entry_points.addressed.push(instance);
        }
        self.note_use(instance, self.certainty())
    }

    fn note_property_type(&mut self, ty: Type, span: Span) {
        self.models().note_property_type(ty, span)
    }
}

impl<'a> Driver<'a> for Evaluator<'a> {
    fn state(&self) -> &State {
        &self.machine
    }

    fn state_mut(&mut self) -> &mut State {
        &mut self.machine
    }

    fn release(&mut self, value: Value, span: Span) {
        Evaluator::release(self, value, span)
    }

    fn clobber_statics(&mut self, span: Span) {
        Evaluator::clobber_statics(self, span)
    }

    fn library_stand_in(&mut self, class: Class, ty: Type, from_caller: bool, span: Span) -> Value {
        self.models().library_stand_in(class, ty, from_caller, span)
    }

    fn leave_scopes(&mut self, first_cleanup: usize, span: Span) {
        self.destroy_down_to(first_cleanup, span);
        if !self.machine.path.dead
            && let Some(value) = self.frame.given_away.take()
        {
            self.machine().escape(&value, span);
        }
    }

    fn skip_closure(&mut self, closure: &ClosureValue, span: Span) -> ClosureUses {
        Evaluator::skip_closure(self, closure, span)
    }

    fn skip_functions(&mut self, functions: &[FunctionId], span: Span) {
        let name = |&id: &FunctionId| self.sema.entities[id].syntax.name.last();
        let names: Vec<_> = functions.iter().map(name).collect();
        self.note_unfollowed(&names, span);
    }
}

impl<'a> Language<'a> for Evaluator<'a> {
    fn scope(&self) -> ScopeId {
        self.scope
    }

    fn launches(&mut self) -> &mut Launches {
        &mut self.launches
    }

    fn call_unseen(&mut self, call: UnseenCall<'_>) {
        Evaluator::call_unseen(self, call)
    }

    fn may_throw(&mut self, throws: Throws, span: Span) {
        Evaluator::may_throw(self, throws, span)
    }

    fn expects_bad_range(&self) -> bool {
        self.catching.is_some_and(|it| it.expects_bad_range)
    }

    fn is_in_try(&self) -> bool {
        self.catching.is_some()
    }

    fn throw(&mut self, span: Span) {
        Evaluator::throw(self, span)
    }

    fn run_exit_code(&mut self, span: Span) {
        Evaluator::run_exit_code(self, span)
    }

    fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        Evaluator::assign(self, operator, left, right, span)
    }

    fn conversions_of(&self, format: &Operand) -> Option<Symbol> {
        let (span, conversions) = self.last_format?;
        (span == format.span).then_some(conversions)
    }

    fn number(&mut self, operand: &Operand) -> Value {
        Evaluator::number(self, operand)
    }

    fn integer(&mut self, operand: &Operand) -> Size {
        Evaluator::integer(self, operand)
    }

    fn truth(&mut self, operand: &Operand) -> Value {
        Evaluator::truth(self, operand)
    }

    fn take(&mut self, operand: &Operand) -> Value {
        Evaluator::take(self, operand)
    }

    fn convert(&mut self, operand: &Operand, ty: Type) -> Value {
        Evaluator::convert(self, operand, ty)
    }

    fn cast(&mut self, operand: Operand, ty: Type, span: Span) -> Operand {
        Evaluator::cast(self, operand, ty, span)
    }

    fn bind_reference(&mut self, operand: &Operand, ty: Type) -> Place {
        Evaluator::bind_reference(self, operand, ty)
    }

    fn copy_cell(&mut self, cell: CellId, moving: bool, span: Span) -> CellId {
        Evaluator::copy_cell(self, cell, moving, span)
    }

    fn construct(&mut self, ty: Type, operands: &[Operand], site: &CallSite<'a>) -> Value {
        Evaluator::construct(self, ty, operands, site)
    }

    fn construct_temporary(
        &mut self,
        ty: Type,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        Evaluator::construct_temporary(self, ty, operands, site)
    }

    fn construct_array(&mut self, ty: Type, operands: Option<&[Operand]>, span: Span) -> Value {
        Evaluator::construct_array(self, ty, operands, span)
    }

    fn default_value(&mut self, ty: Type, span: Span) -> Value {
        Evaluator::default_value(self, ty, span)
    }

    fn consume(&mut self, ty: Type, rest: &mut &[Operand], span: Span) -> Value {
        Evaluator::consume(self, ty, rest, span)
    }

    fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        Evaluator::binary(self, operator, left, right, span)
    }

    fn subscript(&mut self, object: Operand, index: Operand, span: Span) -> Operand {
        Evaluator::subscript(self, object, index, span)
    }

    fn call_object(
        &mut self,
        object: &Operand,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        Evaluator::call_object(self, object, operands, site)
    }

    fn call_method(
        &mut self,
        object: &Operand,
        name: Symbol,
        explicit: Option<&[Argument]>,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        Evaluator::call_method(self, object, name, explicit, operands, site)
    }

    fn explicit_arguments(&mut self, name: &'a Name) -> Option<Vec<Argument>> {
        Evaluator::explicit_arguments(self, name)
    }

    fn capture_list(&mut self, id: ClosureId) -> Rc<Captures> {
        Evaluator::capture_list(self, id)
    }

    fn end_lifetimes(&mut self, start: usize, span: Span) {
        Evaluator::end_lifetimes(self, start, span)
    }
}
