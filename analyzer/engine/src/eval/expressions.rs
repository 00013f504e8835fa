//! Evaluates an expression to an operand.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::*;
use syclcheck_graph::size::Size;

use super::{Evaluator, declared_types, device_needs, result_types};
use crate::ledger::Metered;
use crate::library::Kind;
use crate::machine::value::{Form, Operand, Value};
use crate::models::{CallSite, Concrete};
use crate::sema::deduce::Match;
use crate::sema::entities::{Constness, Entity};
use crate::sema::layout::Layout;
use crate::sema::types::Type;

impl<'a> Evaluator<'a> {
    pub fn evaluate(&mut self, expr: &'a Expr) -> Operand {
        if self.gave_up() {
            return Operand::unknown(expr.span);
        }
        let mut operand = self.nested(|this| this.evaluate_kind(expr));
        operand.span = expr.span;
        if device_needs::is_wanted(self) {
            device_needs::watch(self, expr, &operand);
        }
        if self.sema.is_watching() && operand.ty.is_unknown() {
            self.sema.judge(match &operand.form {
                _ if operand.ty.is_invalid() => Match::No,
                Form::Value(Value::List(_) | Value::Designated(..) | Value::Functions(..)) => {
                    Match::Yes
                }
                _ => Match::Maybe,
            });
        }
        operand
    }

    fn evaluate_kind(&mut self, expr: &'a Expr) -> Operand {
        let span = expr.span;
        match &expr.kind {
            &ExprKind::Integer(value, ty) => {
                let builtin = self.sema.model.of_literal(ty);
                Operand::integer(
                    Type::of(builtin),
                    Size::constant(builtin.wrap(value.into())),
                    span,
                )
            }
            &ExprKind::Float(value, builtin) => {
                let ty = Type::of(self.sema.model.of_keyword(builtin));
                Operand::value(ty, Value::Float(value), span)
            }
            ExprKind::String(length, conversions, text) => {
                if !conversions.is_empty() {
                    self.last_format = Some((span, *conversions));
                }
                let character = Type::of(self.sema.model.of_keyword(Builtin::Char));
                let ty = (self.sema.types).array(character.constant(), length.checked_add(1));
                let value = text.and_then(|text| Concrete::of(self)?.literal(text, span));
                Operand::value(ty, value.unwrap_or(Value::Empty), span)
            }
            ExprKind::Null => Operand::value(Type::NULL, Value::Null, span),
            ExprKind::This => match self.this_object() {
                Some(this) => self.machine().address_of(&this),
                None => Operand::unknown(span),
            },
            ExprKind::Name(name) => self.evaluate_name(name),
            ExprKind::Parenthesized(inner) | ExprKind::Expansion(inner) => self.evaluate(inner),
            ExprKind::Unary(UnaryOperator::AddressOf, inner)
                if let Some(ty) = result_types::of_named_field(self, inner) =>
            {
                Operand::of_type(ty, span)
            }
            // Only the type is wanted, as in SFINAE member detection.
            ExprKind::Unary(UnaryOperator::AddressOf, _)
                if self.machine.mode.is_unevaluated()
                    && !self.machine.mode.constant_required
                    && let Some(ty) = result_types::of_named_function(self, expr, self.scope) =>
            {
                Operand::of_type(ty, span)
            }
            ExprKind::Unary(operator, inner) => {
                let operand = match operator {
                    UnaryOperator::Plus | UnaryOperator::Minus | UnaryOperator::Complement => {
                        self.evaluate_promoted(inner)
                    }
                    _ => self.evaluate(inner),
                };
                self.unary(*operator, operand, span)
            }
            ExprKind::Binary(operator, left, right) => {
                self.evaluate_binary(*operator, left, right, span)
            }
            ExprKind::Assign(operator, left, right) => {
                let right = self.evaluate(right);
                self.assign_to(*operator, left, right, span)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], span)
            }
            ExprKind::Call(callee, arguments) => self.evaluate_call(callee, arguments, span),
            ExprKind::Construct(ty, arguments) => {
                let (ty, operands) = (self.resolve_type(ty), self.evaluate_all(&arguments.values));
                self.judge_construction(ty, &operands);
                self.construct_temporary(ty, &operands, &CallSite::new(span, arguments))
            }
            ExprKind::Member {
                object,
                arrow,
                name,
            } => self.evaluate_member(object, *arrow, name),
            ExprKind::Subscript(object, index) => {
                let (object, index) = (self.evaluate(object), self.evaluate(index));
                self.subscript(object, index, span)
            }
            ExprKind::Cast(ty, value) => self.evaluate_cast(ty, value, span),
            ExprKind::SizeOf(operand) => self.measure(operand, |layout| layout.size, span),
            ExprKind::AlignOf(operand) => self.measure(operand, |layout| layout.alignment, span),
            ExprKind::SizeOfPack(name) => {
                let scope = self.scope;
                let length = self.sema().pack_length(*name, scope);
                Operand::count(length.map(|length| Size::from(length as u64)), span)
            }
            ExprKind::New(new) => self.evaluate_new(new, span),
            ExprKind::Delete(pointer) => {
                let pointer = self.evaluate(pointer);
                self.delete(&pointer, span)
            }
            ExprKind::Throw(thrown) => {
                thrown
                    .iter()
                    .for_each(|thrown| self.evaluate_thrown(thrown));
                self.throw(span);
                Operand::void(span)
            }
            ExprKind::Lambda(lambda) => self.make_closure(lambda, span),
            ExprKind::List(arguments) => Operand::value(
                Type::UNKNOWN,
                Value::List(self.evaluate_all(&arguments.values).into()),
                span,
            ),
            ExprKind::Designated(name, value) => Operand::value(
                Type::UNKNOWN,
                Value::Designated(*name, Rc::new(self.evaluate(value))),
                span,
            ),
            ExprKind::Fold(operator, left, right) => {
                self.fold_expression(*operator, left.as_deref(), right.as_deref(), span)
            }
            ExprKind::Requires(requires) => {
                let scope = self.scope;
                let verdict = self.sema().requirements_hold(requires, scope);
                self.verdict_operand(verdict, span)
            }
            ExprKind::Opaque => {
                self.machine.taint(Constness::Unknown);
                Operand::unknown(span)
            }
            ExprKind::Unparsed(text) => {
                self.run_unparsed(text);
                Operand::unknown(span)
            }
        }
    }

    pub(super) fn verdict_operand(&mut self, verdict: Match, span: Span) -> Operand {
        let value = match verdict {
            Match::Maybe => {
                self.machine.taint(Constness::Unknown);
                Value::Unknown
            }
            known => Value::boolean(known == Match::Yes),
        };
        Operand::value(Type::BOOL, value, span)
    }

    fn evaluate_binary(
        &mut self,
        operator: BinaryOperator,
        left: &'a Expr,
        right: &'a Expr,
        span: Span,
    ) -> Operand {
        let (left, right) = match operator {
            BinaryOperator::And | BinaryOperator::Or => {
                let left = self.evaluate(left);
                if !self.may_overload(operator.spelling(), &left) {
                    return self.logical(operator, left, right, self.scope);
                }
                let operands = [left, self.evaluate(right)];
                return self
                    .overloaded(operator.spelling(), &operands, span)
                    .unwrap_or_else(|| {
                        operands.iter().for_each(|it| drop(self.truth(it)));
                        Operand::of_type(Type::BOOL, span)
                    });
            }
            BinaryOperator::Comma => (self.evaluate(left), self.evaluate(right)),
            _ => (self.evaluate_promoted(left), self.evaluate_promoted(right)),
        };
        self.binary(operator, left, right, span)
    }

    /// Evaluates the expressions, expanding packs.
    pub fn evaluate_all(&mut self, exprs: &'a [Expr]) -> Vec<Operand> {
        let mut operands = Vec::with_capacity(exprs.len());
        for expr in exprs {
            let scopes = match &expr.kind {
                ExprKind::Expansion(pattern) => self.expansion_scopes(Node::Expr(pattern)),
                _ => None,
            };
            match scopes {
                Some(scopes) => operands.extend(
                    scopes
                        .into_iter()
                        .map(|scope| self.in_scope(scope, |this| this.evaluate(expr))),
                ),
                None => operands.push(self.evaluate(expr)),
            }
        }
        operands
    }

    /// Evaluates a full expression whose value isn't used.
    pub fn discard(&mut self, expr: &'a Expr) {
        self.full_expression(expr.span, |this| {
            let operand = this.evaluate(expr);
            if operand.list().is_some() {
                this.machine().escape_operand(&operand);
            }
        });
    }

    fn measure(
        &mut self,
        operand: &'a TemplateArgument,
        pick: fn(Layout) -> u64,
        span: Span,
    ) -> Operand {
        let ty = self.measured_type(operand);
        let referee = self.sema.types.referee(ty);
        let bytes = self.sema().layout(referee).map(pick);
        if self.sema.is_watching() {
            let verdict = self.sema().completeness(referee);
            self.sema.judge(verdict);
        }
        Operand::count(bytes.map(Size::from), span)
    }

    fn measured_type(&mut self, operand: &'a TemplateArgument) -> Type {
        match &operand.kind {
            TemplateArgumentKind::Expression(expr) => {
                declared_types::naming_originals(self, |this| this.unevaluated(expr, this.scope).ty)
            }
            TemplateArgumentKind::Type(TypeExpr::Named(name)) if self.lookup(name).is_value() => {
                self.tracking_constness(false, |this| this.evaluate_name(name).ty)
                    .0
            }
            TemplateArgumentKind::Type(ty) => self.resolve_type(ty),
        }
    }

    fn evaluate_cast(&mut self, written: &'a TypeExpr, value: &'a Expr, span: Span) -> Operand {
        if let TypeExpr::Named(name) = written
            && self.lookup(name).is_value()
        {
            // `(isnan)(x)` keeps a macro from expanding.
            if let Entity::Library(item, _) = self.lookup(name)
                && matches!(item.kind, Kind::Function(_))
            {
                let operands = [self.evaluate(value)];
                let result =
                    (self.models()).call_library(item, None, &operands, &CallSite::at(span));
                let namespace = if name.first() == Some("std".into()) {
                    "std"
                } else {
                    item.namespace
                };
                return result_types::of_function(
                    self,
                    (namespace, item.name),
                    &[],
                    &operands,
                    result,
                );
            }
            let left = self.evaluate_name(name);
            return match misread_as_cast(value) {
                Some((operator, right)) => {
                    let right = self.evaluate(right);
                    self.binary(operator, left, right, span)
                }
                None => {
                    let argument = self.evaluate(value);
                    self.call_object(&left, &[argument], &CallSite::at(span))
                }
            };
        }
        let (ty, operand) = (self.resolve_type(written), self.evaluate(value));
        self.judge_construction(ty, std::slice::from_ref(&operand));
        self.cast(operand, ty, span)
    }
}

/// For `(a) - b` and the like, the operator and right operand that were misparsed as the operand of
/// a cast.
pub(super) fn misread_as_cast(value: &Expr) -> Option<(BinaryOperator, &Expr)> {
    let ExprKind::Unary(operator, right) = &value.kind else {
        return None;
    };
    let operator = match operator {
        UnaryOperator::Plus => BinaryOperator::Add,
        UnaryOperator::Minus => BinaryOperator::Subtract,
        UnaryOperator::Dereference => BinaryOperator::Multiply,
        UnaryOperator::AddressOf => BinaryOperator::BitAnd,
        _ => return None,
    };
    Some((operator, right))
}
