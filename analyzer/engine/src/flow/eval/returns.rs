//! What a function gives back, and the type that `auto` deduces from it.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Expr, ExprKind, TypeExpr};
use syclcheck_graph::Event;

use crate::flow::Evaluator;
use crate::flow::state::Jump;
use crate::flow::value::{CellId, Form, Operand, Place, Value};
use crate::sema::entities::{Callee, InstanceId};
use crate::sema::types::{Type, TypeKind};

impl<'a> Evaluator<'a> {
    /// None where it is deduced from a body that hasn't been looked at.
    pub(in crate::flow) fn declared_result(&mut self, instance: InstanceId) -> Option<Type> {
        if self.entities[instance].result.is_none() {
            let callee = self.entities[instance].callee;
            let (_, signature, _) = self.callee_parts(callee);
            self.entities[instance].result = match &signature.result {
                None if matches!(callee, Callee::Function(_)) => Some(Type::VOID),
                Some(written) if !written.holds_auto() => {
                    let (scope, parameters) = (
                        self.call_scope(instance, None),
                        self.entities[instance].parameters.clone(),
                    );
                    Some(self.resolve_result(written, &signature.parameters, &parameters, scope))
                }
                _ => None,
            };
        }
        self.entities[instance].result
    }

    /// The operand for what a function of this return type gave back.
    pub(in crate::flow) fn returned(&mut self, ty: Type, value: Value, span: Span) -> Operand {
        let place = |value| {
            if let Value::Pointer(place) = value {
                place
            } else {
                Place::Unknown
            }
        };
        match *self.types.kind(ty) {
            TypeKind::Reference(to) => Operand::place(to, place(value), span),
            TypeKind::RvalueReference(to) => Operand {
                ty: to,
                form: Form::Expiring(place(value)),
                span,
            },
            _ if value == Value::Empty
                && ty != Type::VOID
                && self.is_scalar(ty)
                && !self.types.is_pointer(ty) =>
            {
                Operand::of_type(ty, span)
            }
            _ => self.temporary(self.as_prvalue(ty), value, span),
        }
    }

    pub(super) fn execute_return(&mut self, returned: Option<&'a Expr>, span: Span) {
        let mut stolen = None;
        let value = returned.map_or(Value::Empty, |expr| {
            self.full_expression(span, |this| {
                let operand = this.evaluate(expr);
                let ty = this.result_type(&operand, expr);
                stolen = this.returned_variable(expr, &operand, ty);
                match stolen {
                    Some(position) => this.store[this.cleanups[position].cell].value.clone(),
                    None => this.convert(&operand, ty),
                }
            })
        });
        let value = if self.is_direct(Jump::Return) {
            value
        } else {
            self.relocate(value)
        };
        if self.frame.is_main && value.known() == Some(true) {
            self.emit(Event::Failure, span);
        }
        if self.depth() == 0 && !self.frame.is_main {
            // The caller gets it only after the locals have ended.
            self.frame.given_away = Some(value.clone());
        }
        stolen
            .into_iter()
            .for_each(|position| self.cleanups[position].is_claimed = true);
        self.jump(Jump::Return, value, span);
        stolen
            .into_iter()
            .for_each(|position| self.cleanups[position].is_claimed = false);
    }

    fn result_type(&mut self, operand: &Operand, expr: &Expr) -> Type {
        let Some(instance) = self.frame.instance else {
            return Type::UNKNOWN;
        };
        if let Some(written) = self
            .frame
            .deducing
            .filter(|_| self.entities[instance].result.is_none_or(Type::is_unknown))
        {
            self.entities[instance].result = Some(match written {
                TypeExpr::DecltypeAuto
                    if operand.is_lvalue() && !matches!(expr.kind, ExprKind::Name(_)) =>
                {
                    self.types.reference(operand.ty)
                }
                _ => self.deduce_auto(written, operand),
            });
        }
        self.entities[instance].result.unwrap_or(Type::UNKNOWN)
    }

    /// The position among the cleanups of the local that `return name;` gives away without a copy.
    fn returned_variable(&self, expr: &Expr, operand: &Operand, result: Type) -> Option<usize> {
        let Form::Place(Place::Cell(cell)) = operand.form else {
            return None;
        };
        let is_whole = expr.simple_name().is_some()
            && operand.ty.unqualified() == result.unqualified()
            && self.store[cell].value.owns();
        let mut own = (self.frame.first_cleanup..self.cleanups.len()).rev();
        own.find(|&position| {
            is_whole
                && self.cleanups[position].cell == cell
                && !self.cleanups[position].is_temporary
        })
    }

    /// The value in cells of its own, which the other paths through the function can't change.
    fn relocate(&mut self, value: Value) -> Value {
        let Value::Record(parts) = value else {
            return value;
        };
        let part = |&cell: &CellId| {
            let value = self.relocate(self.store[cell].value.clone());
            self.object_cell(self.store[cell].ty, value)
        };
        Value::Record(parts.iter().map(part).collect())
    }
}
