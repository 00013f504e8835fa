//! Return statements, and return type deduction.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Expr, ExprKind, TypeExpr};
use syclcheck_graph::Event;

use super::{Evaluator, declared_types};
use crate::ledger::Metered;
use crate::machine::Jump;
use crate::machine::value::{CellId, Form, Operand, Place, Value};
use crate::sema::entities::{Callee, InstanceId};
use crate::sema::types::Type;

impl<'a> Evaluator<'a> {
    /// None if the type is deduced from a body that hasn't been evaluated.
    pub fn declared_result(&mut self, instance: InstanceId) -> Option<Type> {
        if self.sema.entities[instance].result.is_none() {
            let callee = self.sema.entities[instance].callee;
            let (_, signature, _) = self.sema.callee_parts(callee);
            self.sema.entities[instance].result = match &signature.result {
                None if matches!(callee, Callee::Function(_)) => Some(Type::VOID),
                Some(written) if !written.holds_auto() => {
                    // The type may name the function itself.
                    self.sema.entities[instance].result = Some(Type::UNKNOWN);
                    let (scope, parameters) = (
                        self.call_scope(instance, None),
                        self.sema.entities[instance].parameters.clone(),
                    );
                    Some(self.sema().resolve_result(
                        written,
                        &signature.parameters,
                        &parameters,
                        scope,
                    ))
                }
                _ => None,
            };
        }
        self.sema.entities[instance].result
    }

    pub(super) fn execute_return(&mut self, returned: Option<&'a Expr>, span: Span) {
        let mut stolen = None;
        let value = returned.map_or(Value::Empty, |expr| {
            self.full_expression(span, |this| {
                let operand = this.evaluate(expr);
                let ty = this.result_type(&operand, expr);
                stolen = this.returned_variable(expr, &operand, ty);
                match stolen {
                    Some(position) => this.machine.store[this.machine.cleanups[position].cell]
                        .value
                        .clone(),
                    None => this.convert(&operand, ty),
                }
            })
        });
        let value = if self.machine.is_direct(Jump::Return) {
            value
        } else {
            self.relocate(value)
        };
        if self.frame.is_main && value.known() == Some(true) {
            self.machine.emit(Event::Failure, span);
        } else if self.frame.is_main && self.machine.planning.is_on {
            let fails = self.truth(&Operand::value(Type::INT, value.clone(), span));
            self.machine().branch(&fails, span, |this, taken| {
                if taken && matches!(fails, Value::Test(_)) {
                    this.machine.emit(Event::Failure, span);
                }
                Value::Empty
            });
        }
        if self.depth() == 0 && !self.frame.is_main {
            // The caller gets the value only after the locals are destroyed.
            self.frame.given_away = Some(value.clone());
            self.machine.give_away(&value);
        }
        stolen
            .into_iter()
            .for_each(|position| self.machine.cleanups[position].is_claimed = true);
        self.machine().jump(Jump::Return, value, span);
        stolen
            .into_iter()
            .for_each(|position| self.machine.cleanups[position].is_claimed = false);
    }

    fn result_type(&mut self, operand: &Operand, expr: &'a Expr) -> Type {
        let Some(instance) = self.frame.instance else {
            return Type::UNKNOWN;
        };
        let known = self.sema.entities[instance].result;
        let Some(written) = (self.frame.deducing).filter(|_| known.is_none_or(Type::is_unknown))
        else {
            return known.unwrap_or(Type::UNKNOWN);
        };
        let ty = match written {
            TypeExpr::DecltypeAuto => declared_types::of_evaluated(self, expr, operand),
            _ => self.deduce_auto(written, operand),
        };
        // A `return` that may be discarded decides nothing alone.
        if self.frame.open_choices > 0 {
            let agrees = self.frame.possible_result.is_none_or(|it| it == ty);
            self.frame.possible_result = Some(if agrees { ty } else { Type::UNKNOWN });
        } else {
            self.sema.entities[instance].result = Some(ty);
        }
        ty
    }

    /// The index among the cleanups of the local that `return name;` returns without a copy.
    fn returned_variable(&self, expr: &Expr, operand: &Operand, result: Type) -> Option<usize> {
        let Form::Place(Place::Cell(cell)) = operand.form else {
            return None;
        };
        let expr = match &expr.kind {
            ExprKind::Parenthesized(inner) => inner,
            _ => expr,
        };
        let is_whole = expr.simple_name().is_some()
            && operand.ty.unqualified() == result.unqualified()
            && self.machine.store[cell].ty.unqualified() == result.unqualified()
            && self.machine.store[cell].value.owns();
        let mut own = (self.frame.first_cleanup..self.machine.cleanups.len()).rev();
        own.find(|&position| {
            is_whole
                && self.machine.cleanups[position].cell == cell
                && !self.machine.cleanups[position].is_temporary
        })
    }

    /// Copies the value into new cells, which the other paths through the function can't change.
    fn relocate(&mut self, value: Value) -> Value {
        let Value::Record(parts) = value else {
            return value;
        };
        let part = |&cell: &CellId| {
            let value = self.relocate(self.machine.store[cell].value.clone());
            let ty = self.machine.store[cell].ty;
            self.machine().object_cell(ty, value)
        };
        Value::Record(parts.iter().map(part).collect())
    }
}
