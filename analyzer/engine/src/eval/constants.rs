//! Constant expressions, and the types of expressions that aren't run.

use super::calls::function_objects;
use super::categories;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{
    Expr, ExprKind, TemplateArgument, TemplateArgumentKind, TypeExpr, Variable,
};

use super::Evaluator;
use crate::ledger::{Budget, Metered};
use crate::library::Class;
use crate::machine::value::{Operand, Place};
use crate::machine::{ConstantContext, Execution};
use crate::models::CallSite;
use crate::sema::deduce::Match;
use crate::sema::entities::{Callee, Constness, Entity};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::{Argument, Type, TypeKind};

/// The constants that a kernel evaluates share its budget, but each gets at least this much.
const LATE_CONSTANT_BUDGET: u64 = 1_000;

impl<'a> Evaluator<'a> {
    /// Calls `run`, and also returns whether all that it evaluated is a constant expression.
    pub fn tracking_constness<T>(
        &mut self,
        required: bool,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Constness) {
        let budget = match self.machine.command.is_some() && self.machine.mode.is_live() {
            true => Budget::Constant(self.ledger.budgets.left().max(LATE_CONSTANT_BUDGET)),
            false => Budget::CONSTANT,
        };
        self.tracking_within(required.then_some(budget), run)
    }

    /// Like `tracking_constness`, for a variable's initializer.
    pub(super) fn tracking_initializer<T>(
        &mut self,
        variable: &Variable,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Constness) {
        let is_local =
            self.sema.scopes.kind(self.scope) == ScopeKind::Block && !variable.specifiers.is_static;
        // A table that a constructor fills inside a lambda hardly ever decides what the lambda
        // captures.
        match self.machine.mode.probing
            && is_local
            && variable.initializer.is_none()
            && variable.specifiers.is_constexpr
        {
            true => self.tracking_within(Some(Budget::Constant(LATE_CONSTANT_BUDGET)), run),
            false => self.tracking_constness(variable.specifiers.is_constexpr, run),
        }
    }

    /// If `budget` is set, the expression is required to be constant.
    fn tracking_within<T>(
        &mut self,
        budget: Option<Budget>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Constness) {
        let (outer, mode) = (self.machine.constant, self.machine.mode);
        self.machine.mode.constant_required |= budget.is_some();
        self.machine.constant = ConstantContext {
            constness: Constness::Constant,
            first_serial: self.sema.scopes.serial(),
            depth: self.depth(),
        };
        let result = match budget.filter(|_| !mode.constant_required) {
            Some(budget) => self.within(budget, run),
            None => run(self),
        };
        let constness = self.machine.constant.constness;
        (self.machine.constant, self.machine.mode) = (outer, mode);
        (result, constness)
    }

    pub fn in_constant_context<T>(
        &mut self,
        scope: ScopeId,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Constness) {
        self.machine().sandbox(Execution::Unevaluated, |this| {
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

    /// Evaluates the expression only for its type and value category.
    pub fn unevaluated(&mut self, expr: &'a Expr, scope: ScopeId) -> Operand {
        self.without_effects(expr.span, scope, |this| this.evaluate(expr))
    }

    pub(super) fn without_effects(
        &mut self,
        span: Span,
        scope: ScopeId,
        evaluate: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let outer = (self.machine.constant, self.machine.mode);
        self.machine.mode.constant_required = false;
        let operand = self.deeper(span, Operand::unknown(span), |this| {
            this.machine().sandbox(Execution::Unevaluated, |this| {
                this.in_scope(scope, evaluate)
            })
        });
        (self.machine.constant, self.machine.mode) = outer;
        operand
    }

    /// The value of a non-type template argument, and whether it is a constant expression.
    pub fn argument_value(
        &mut self,
        written: &'a TemplateArgument,
        scope: ScopeId,
    ) -> (Argument, Constness) {
        let mut address = None;
        let ((ty, value), constness) = self.in_constant_context(scope, |this| {
            let operand = match &written.kind {
                TemplateArgumentKind::Expression(expr) => this.evaluate(expr),
                TemplateArgumentKind::Type(TypeExpr::Named(name)) => this.evaluate_name(name),
                TemplateArgumentKind::Type(ty) if let Some((ty, name)) = ty.as_cast_of_name() => {
                    let (ty, value) = (this.resolve_type(ty), this.evaluate_name(name));
                    this.cast(value, ty, written.span)
                }
                TemplateArgumentKind::Type(_) => return (Type::UNKNOWN, None),
            };
            address = this.address_argument(written, &operand);
            match this.sema.types.library_class(operand.ty) {
                Some(Class::IntegralConstant) => (
                    this.sema.types.type_argument(operand.ty, 0),
                    this.integer(&operand).value(),
                ),
                // A property object has no state, so its type identifies it.
                Some(Class::Property) => (operand.ty, Some(0)),
                _ if operand
                    .ty
                    .builtin()
                    .is_some_and(|builtin| builtin.is_float()) =>
                {
                    (operand.ty, None)
                }
                _ => (operand.ty, this.integer(&operand).value()),
            }
        });
        let is_float = ty.builtin().is_some_and(|builtin| builtin.is_float());
        let constness = if is_float {
            Constness::RunTime
        } else {
            constness
        };
        let argument = match value {
            _ if ty.is_invalid() => Argument::Type(Type::INVALID),
            Some(value) if constness != Constness::RunTime => {
                Argument::Value(ty.unqualified(), value)
            }
            _ if let Some(address) = address => return (address, Constness::Constant),
            _ => Argument::Unknown,
        };
        (argument, constness)
    }

    /// The result type of the call, which is `Type::INVALID` if the call is ill-formed.
    pub fn call_result(&mut self, callee: Type, arguments: &[Argument]) -> Option<Type> {
        let (callee, span) = (self.sema.types.referee(callee), Span::default());
        let operand = |argument: &Argument| match *self.sema.types.kind(argument.ty()) {
            TypeKind::Reference(ty) => Operand::place(ty, Place::Unknown, span),
            _ => Operand::of_type(self.sema.types.referee(argument.ty()), span),
        };
        let operands: Vec<_> = arguments.iter().map(operand).collect();
        match self.sema.types.kind(callee).clone() {
            TypeKind::Builtin(_) | TypeKind::Array(..) | TypeKind::Enum(_) => {
                return Some(Type::INVALID);
            }
            TypeKind::Closure(id)
                if self
                    .sema()
                    .candidate(Callee::Closure(id), &[], &operands)
                    .is_none() =>
            {
                return Some(Type::INVALID);
            }
            TypeKind::Class(id)
                if matches!(
                    self.sema().find_in_class(id, "operator()".into()),
                    Entity::Missing
                ) =>
            {
                return Some(Type::INVALID);
            }
            TypeKind::Closure(_) | TypeKind::Class(_) => {}
            _ if function_objects::is_identity(&self.sema, callee)
                || function_objects::operator_of(&self.sema, callee, &operands).is_some() => {}
            TypeKind::Pointer(to) if matches!(self.sema.types.kind(to), TypeKind::Function(..)) => {
                return self.call_result(to, arguments);
            }
            TypeKind::Function(result, parameters, _) => {
                let mut pairs = operands.iter().zip(parameters.iter());
                let fits =
                    pairs.all(|(it, &ty)| self.sema().conversion_validity(it, ty) == Match::Yes);
                return (fits && operands.len() == parameters.len()).then_some(result);
            }
            _ => {
                let given = Vec::from_iter(operands.iter().map(|it| it.ty));
                let is_number = given.iter().all(|it| it.builtin().is_some());
                let is_functor = self.sema.types.library_class(callee) == Some(Class::Empty);
                if let Some(result) = self.sema().result_on_vectors(callee, &given) {
                    return Some(result);
                }
                (is_number && is_functor && given.len() == 2).then_some(())?;
                return self.sema.method_result(callee, "operator()", &[], &given);
            }
        }
        let call = |this: &mut Self| {
            let result = this.call_object(
                &Operand::of_type(callee, span),
                &operands,
                &CallSite::at(span),
            );
            categories::type_of(&mut this.sema.types, &result)
        };
        let outer = self.sema.validity.replace(Match::Yes);
        // Only the type is wanted, even where a constant expression asks for it.
        let context = (self.machine.constant, self.machine.mode);
        self.machine.mode.constant_required = false;
        let result = self.machine().sandbox(Execution::Unevaluated, call);
        (self.machine.constant, self.machine.mode) = context;
        match std::mem::replace(&mut self.sema.validity, outer) {
            Some(Match::No) => Some(Type::INVALID),
            _ => {
                (result != Type::UNKNOWN || self.sema.class_of(callee).is_none()).then_some(result)
            }
        }
    }
}
