//! Assignment, plain and compound.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Expr, ExprKind};
use syclcheck_graph::AccessKind;

use super::Evaluator;
use super::unlisted::hidden_calls;
use crate::library::{Class, Effect};
use crate::machine::value::{Form, Operand, Place, Value};
use crate::sema::types::Type;

impl<'a> Evaluator<'a> {
    pub(super) fn assign_to(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &'a Expr,
        value: Operand,
        span: Span,
    ) -> Operand {
        let ExprKind::Conditional(condition, then, otherwise) = &target.kind else {
            let target = self.evaluate(target);
            return self.assign(operator, target, value, span);
        };
        let condition = self.condition(condition);
        self.machine().branch(&condition, span, |this, taken| {
            this.assign_to(
                operator,
                if taken { then } else { otherwise },
                value.clone(),
                span,
            );
            Value::Empty
        });
        Operand::unknown(span)
    }

    pub fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        if !self.sema.is_scalar(left.ty)
            && (operator.is_some() || !self.sema().assigns_implicitly(left.ty, &right))
        {
            let spelling = [operator.map_or("", BinaryOperator::spelling), "="].concat();
            if let Some(result) = self.overloaded(&spelling, &[left.clone(), right.clone()], span) {
                return result;
            }
        }
        if self.sema.is_watching() {
            let verdict = self.sema().assignment_validity(&left, &right);
            self.sema.judge(verdict);
        }
        match operator {
            Some(operator) => drop(self.update(operator, &left, right, span)),
            None => self.assign_by_default(&left, &right, span),
        }
        left
    }

    /// The built-in assignment, or a class's implicit memberwise one.
    pub(super) fn assign_by_default(&mut self, left: &Operand, right: &Operand, span: Span) {
        let ty = left.ty.unqualified();
        if self.sema.is_watching() || !self.sema().has_assigning_part(ty) {
            if self.sema.types.library_item(ty).is_some() && !self.sema.points(ty) {
                hidden_calls::note_operators(self, std::slice::from_ref(left), span);
            }
            return self.store_into(left, right, span);
        }
        let source = self.bind_reference(right, ty);
        let source = match right.is_lvalue() && self.sema().base_path(right.ty, ty).is_some() {
            true => Operand::place(ty.constant(), source, right.span),
            false => Operand {
                ty,
                form: Form::Expiring(source),
                span: right.span,
            },
        };
        let target = Operand::place(ty, self.machine().materialize(left), left.span);
        for (position, part) in self.sema().part_types(ty).into_iter().flatten().enumerate() {
            let [to, from] = [&target, &source].map(|whole| {
                let place = self.machine().materialize(whole);
                let place = self.machine().part(&place, ty, position, span);
                self.machine().member_at(whole, place, part, whole.span)
            });
            self.assign(None, to, from, span);
        }
    }

    pub fn store_into(&mut self, left: &Operand, right: &Operand, span: Span) {
        // A zero-dimensional accessor acts as its element, unless another accessor of its type is
        // assigned to it.
        if left.ty.unqualified() != right.ty.unqualified()
            && let Some(referent) = self.models().proxied(left)
        {
            self.models().publish(right);
            return self
                .models()
                .proxy_access(left, &referent, AccessKind::Write, span);
        }
        let value = match left.ty.is_unknown() {
            true => self.take(right),
            false => self.convert(right, left.ty),
        };
        match left.as_place() {
            Some(place) => self.assign_value(&place, left.ty, value, !right.is_lvalue(), left.span),
            None => self.machine().escape(&value, span),
        }
    }

    /// Assigns a value. A record keeps its cells, since references to its members hold them.
    fn assign_value(&mut self, place: &Place, ty: Type, value: Value, moves: bool, span: Span) {
        if let (Some(cell), Value::Record(new)) = (self.machine().tracked_cell(place, ty), &value)
            && let Value::Record(old) = self.machine.store[cell].value.clone()
            && old.len() == new.len()
        {
            if matches!(place, Place::Memory(_)) {
                self.machine()
                    .touch_object(place, ty, AccessKind::Write, span);
            }
            for (&old, &new) in old.iter().zip(new.iter()) {
                let (ty, value) = (
                    self.machine.store[old].ty,
                    self.machine.store[new].value.clone(),
                );
                match (
                    self.sema.types.is_reference(ty),
                    self.machine.store[old].value.clone(),
                ) {
                    (true, Value::Pointer(referent)) => {
                        self.machine().escape_place(&referent, true, span);
                        if let Value::Pointer(source) = &value {
                            self.machine().escape_place(source, false, span);
                        }
                    }
                    _ => self.assign_value(&Place::Cell(old), ty, value, moves, span),
                }
            }
            return;
        }
        // A vector that is moved in brings its own storage.
        let brings_storage = moves && self.sema.types.library_class(ty) == Some(Class::Vector);
        if !brings_storage
            && let (Value::Container(source), Some(Value::Container(target))) = (
                &value,
                place
                    .cell()
                    .map(|cell| self.machine.store[cell].value.clone()),
            )
        {
            return self.models().assign_elements(target, *source, span);
        }
        let value = self.machine().named(value, place);
        let old = self.machine().write(place, ty, value, span);
        self.models().run_deleter(ty, &old, span);
        self.release(old, span);
    }

    /// Evaluates `target op= right`, and returns the old value.
    pub(super) fn update(
        &mut self,
        operator: BinaryOperator,
        target: &Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        if let Some(referent) = self.models().proxied(target) {
            self.models().apply(Effect::Value, &right);
            self.models()
                .proxy_access(target, &referent, AccessKind::Update, span);
            return Operand::of_type(referent.ty, span);
        }
        let is_modelled = self.sema.is_scalar(target.ty)
            || self.sema.points(target.ty)
            || matches!(
                self.sema.types.library_class(target.ty),
                Some(Class::Id | Class::Range)
            );
        let Some(place) = target.as_place() else {
            return self.opaque_operation(&[target.clone(), right], span);
        };
        if !is_modelled {
            self.models().apply(Effect::Keep, &right);
        }
        self.machine()
            .touch_object(&place, target.ty, AccessKind::Update, target.span);
        let old = Operand::value(
            target.ty.unqualified(),
            self.machine().value_at(&place, target.ty, span),
            span,
        );
        if is_modelled {
            let result = self.binary(operator, old.clone(), right, span);
            let value = self.convert(&result, target.ty);
            self.machine().replace(&place, target.ty, value, span);
        } else if let Some(cell) = place.cell() {
            self.machine().clobber(cell, span);
        }
        if is_modelled {
            old
        } else {
            Operand::of_type(old.ty, span)
        }
    }
}
