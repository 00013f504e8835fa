//! Constant expressions, and the types of expressions that aren't run.

use syclcheck_front::syntax::ast::{Expr, ExprKind, Variable};

use crate::flow::evaluator::{CONSTANT_BUDGET, ConstantContext};
use crate::flow::value::{Form, Operand, Value};
use crate::flow::{Evaluator, Mode};
use crate::sema::entities::{Constness, Entity};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::Type;

/// The constants that a kernel runs share its budget, but each gets this much.
const LATE_CONSTANT_BUDGET: u64 = 1_000;

impl<'a> Evaluator<'a> {
    /// Also says whether all that it evaluated is a constant expression.
    pub(in crate::flow) fn tracking_constness<T>(
        &mut self,
        required: bool,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Constness) {
        let budget = match self.command.is_some() && self.mode == Mode::Live {
            true => self
                .work_limit
                .saturating_sub(self.work)
                .max(LATE_CONSTANT_BUDGET),
            false => CONSTANT_BUDGET,
        };
        self.tracking_within(required.then_some(budget), run)
    }

    /// The same for a variable's initializer.
    pub(super) fn tracking_initializer<T>(
        &mut self,
        variable: &Variable,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Constness) {
        let is_local =
            self.scopes.kind(self.scope) == ScopeKind::Block && !variable.specifiers.is_static;
        // A lambda's own table, filled by a constructor, hardly ever decides what the lambda captures.
        match self.probing
            && is_local
            && variable.initializer.is_none()
            && variable.specifiers.is_constexpr
        {
            true => self.tracking_within(Some(LATE_CONSTANT_BUDGET), run),
            false => self.tracking_constness(variable.specifiers.is_constexpr, run),
        }
    }

    /// With a budget, the expression must be a constant.
    fn tracking_within<T>(
        &mut self,
        budget: Option<u64>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Constness) {
        let (outer, outer_limit, required) = (self.constant, self.work_limit, budget.is_some());
        if let Some(budget) = budget.filter(|_| !outer.required) {
            self.work_limit = self.work + budget;
        }
        self.constant = ConstantContext {
            required: required || outer.required,
            constness: Constness::Constant,
            first_serial: self.scopes.serial(),
            depth: self.depth(),
        };
        let result = run(self);
        let constness = self.constant.constness;
        (self.constant, self.work_limit) = (outer, outer_limit);
        (result, constness)
    }

    pub fn in_constant_context<T>(
        &mut self,
        scope: ScopeId,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Constness) {
        self.sandbox(Mode::Unevaluated, |this| {
            this.in_scope(scope, |this| this.tracking_constness(true, run))
        })
    }

    pub fn constant_integer(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<i128> {
        if let ExprKind::Integer(value, _) = expr.kind {
            return Some(value.into());
        }
        let (value, constness) = self.in_constant_context(scope, |this| {
            let operand = this.evaluate(expr);
            this.integer(&operand).value()
        });
        value.filter(|_| constness != Constness::RunTime)
    }

    /// For its type and value category.
    pub fn unevaluated(&mut self, expr: &'a Expr, scope: ScopeId) -> Operand {
        let outer = self.constant;
        self.constant.required = false;
        let operand = self.deeper(expr.span, Operand::unknown(expr.span), |this| {
            this.sandbox(Mode::Unevaluated, |this| {
                this.in_scope(scope, |this| this.evaluate(expr))
            })
        });
        self.constant = outer;
        operand
    }

    /// `decltype`.
    pub fn declared_type(&mut self, expr: &'a Expr, scope: ScopeId) -> Type {
        if let ExprKind::Name(name) = &expr.kind {
            match self.lookup(name, scope) {
                Entity::Local(local) => return local.ty,
                Entity::Field(class, position) => {
                    return self
                        .class_body(class)
                        .and_then(|body| body.fields.get(position).map(|it| it.ty))
                        .unwrap_or(Type::UNKNOWN);
                }
                _ => {}
            }
        }
        let operand = self.unevaluated(expr, scope);
        match (&expr.kind, &operand.form) {
            (ExprKind::Name(_) | ExprKind::Member { .. }, _)
            | (_, Form::Value(_) | Form::Temporary(_)) => operand.ty,
            _ if operand.ty.is_unknown() => operand.ty,
            (_, Form::Place(_)) => self.types.reference(operand.ty),
            (_, Form::Expiring(_)) => self.types.rvalue_reference(operand.ty),
        }
    }

    /// Whether the operand is a number known right now, without reading any memory.
    pub(in crate::flow) fn is_concrete(&self, operand: &Operand) -> bool {
        let value = match (&operand.form, operand.cell()) {
            (Form::Value(value), _) => value,
            (_, Some(cell)) => &self.store[cell].value,
            _ => return false,
        };
        matches!(value, Value::Float(_))
            || matches!(value, Value::Integer(size) if size.value().is_some())
    }
}
