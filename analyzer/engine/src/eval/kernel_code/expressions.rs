//! Records expressions.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::*;
use syclcheck_graph::kernel_code::{self, Register, Source};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::library::Class;
use crate::machine::value::{Operand, Value};
use crate::sema::entities::{Constness, Entity};
use crate::sema::types::Type;

/// How many `operator->` calls one arrow may go through.
const MAX_ARROWS: usize = 8;

impl<'a> Recorder<'_, 'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Term {
        let (span, unknown) = (expr.span, Term::opaque(Type::UNKNOWN, expr.span));
        match self.charge() {
            true => Term {
                span,
                ..self.deeper(unknown, |this| this.expression_kind(expr))
            },
            false => unknown,
        }
    }

    /// Records the expressions, expanding packs.
    pub(super) fn expressions(&mut self, exprs: &'a [Expr]) -> Vec<Term> {
        let mut terms = Vec::with_capacity(exprs.len());
        for expr in exprs {
            let scopes = match &expr.kind {
                ExprKind::Expansion(pattern) => self.cpp.expansion_scopes(Node::Expr(pattern)),
                _ => None,
            };
            for scope in scopes.unwrap_or_else(|| vec![self.cpp.scope]) {
                terms.push(self.in_scope(scope, |this| this.expression(expr)));
            }
        }
        terms
    }

    pub(super) fn condition(&mut self, expr: &'a Expr) -> Register {
        let term = self.expression(expr);
        self.truth(&term)
    }

    fn expression_kind(&mut self, expr: &'a Expr) -> Term {
        let span = expr.span;
        match &expr.kind {
            &ExprKind::Float(value, builtin) => Term::scalar(
                Type::of(builtin),
                self.out.constant(value.ceil() as i64),
                span,
            ),
            ExprKind::Null => Term::scalar(Type::NULL, self.out.constant(0), span),
            ExprKind::Integer(..)
            | ExprKind::String(..)
            | ExprKind::SizeOf(_)
            | ExprKind::AlignOf(_)
            | ExprKind::SizeOfPack(_)
            | ExprKind::Requires(_) => {
                let operand = self.cpp.evaluate(expr);
                self.constant_of(&operand)
            }
            ExprKind::This => match self.frame.this.clone() {
                Some(this) => self.address_of(&this),
                None => Term::opaque(Type::UNKNOWN, span),
            },
            ExprKind::Name(name) => {
                let entity = self.cpp.lookup(name);
                self.named(entity, name)
            }
            ExprKind::Parenthesized(inner) | ExprKind::Expansion(inner) => self.expression(inner),
            ExprKind::Unary(operator, inner) => {
                let term = self.expression(inner);
                self.unary(*operator, term, span)
            }
            ExprKind::Binary(operator, left, right) => {
                let left = self.expression(left);
                self.with_right(*operator, left, right, span)
            }
            ExprKind::Assign(operator, left, right) => {
                let right = self.expression(right);
                self.assign_to(*operator, left, &right, span)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], span)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Construct(ty, arguments) => {
                let (ty, terms) = (
                    self.cpp.resolve_type(ty),
                    self.expressions(&arguments.values),
                );
                self.construct(ty, &terms, span)
            }
            ExprKind::Member {
                object,
                arrow,
                name,
            } => {
                let owner = self.member_owner(object, *arrow);
                let entity = self.cpp.member_entity(owner.ty, name);
                self.member(&owner, entity, name)
            }
            ExprKind::Subscript(object, index) => {
                let (object, index) = (self.expression(object), self.expression(index));
                self.subscript(&object, &index, span)
            }
            ExprKind::Cast(ty, value) => self.written_cast(ty, value, span),
            ExprKind::Lambda(lambda) => self.lambda(lambda, span),
            ExprKind::List(arguments) => {
                let elements = self.expressions(&arguments.values);
                Term::new(Type::UNKNOWN, Form::List(elements.into()), span)
            }
            ExprKind::Designated(name, value) => {
                let value = Rc::new(self.expression(value));
                Term::new(Type::UNKNOWN, Form::Designated(*name, value), span)
            }
            ExprKind::Fold(operator, left, right) => self.fold(*operator, [left, right], span),
            ExprKind::Opaque => Term::opaque(Type::UNKNOWN, span),
            ExprKind::Unparsed(text) => {
                self.unparsed(text);
                Term::opaque(Type::UNKNOWN, span)
            }
            ExprKind::New(_) | ExprKind::Delete(_) | ExprKind::Throw(_) => {
                self.out.push(kernel_code::Statement::Stop);
                Term::opaque(Type::UNKNOWN, span)
            }
        }
    }

    fn with_right(
        &mut self,
        operator: BinaryOperator,
        left: Term,
        right: &'a Expr,
        span: Span,
    ) -> Term {
        let goes_on = match operator {
            BinaryOperator::And => true,
            BinaryOperator::Or => false,
            BinaryOperator::Comma => return self.expression(right),
            _ => {
                let right = self.expression(right);
                return self.binary(operator, left, right, span);
            }
        };
        let first = self.truth(&left);
        let result = match self.out.known(first) {
            Some(value) if (value != 0) == goes_on => self.condition(right),
            Some(_) => first,
            None => {
                let result = self.out.variable(first);
                self.branch(result, left.span, |this, taken| {
                    if taken == goes_on {
                        let second = this.condition(right);
                        this.out.assign(result, second);
                    }
                });
                result
            }
        };
        Term::scalar(Type::BOOL, result, span)
    }

    fn fold(
        &mut self,
        operator: BinaryOperator,
        sides: [&'a Option<Box<Expr>>; 2],
        span: Span,
    ) -> Term {
        use BinaryOperator::*;
        let mut result: Option<Term> = None;
        for side in sides.into_iter().flatten() {
            let scopes = self.cpp.expansion_scopes(Node::Expr(side));
            for scope in scopes.unwrap_or_else(|| vec![self.cpp.scope]) {
                result = Some(self.in_scope(scope, |this| match result {
                    Some(left) => this.with_right(operator, left, side, span),
                    None => this.expression(side),
                }));
            }
        }
        let is_associative = matches!(
            operator,
            Add | Multiply | BitAnd | BitOr | BitXor | And | Or | Comma
        );
        (result.filter(|_| is_associative)).unwrap_or(Term::opaque(Type::UNKNOWN, span))
    }

    fn assign_to(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &'a Expr,
        value: &Term,
        span: Span,
    ) -> Term {
        let ExprKind::Conditional(test, then, otherwise) = &target.kind else {
            let target = self.expression(target);
            return self.assign(operator, target, value.clone(), span);
        };
        let condition = self.condition(test);
        self.branch(condition, test.span, |this, taken| {
            this.assign_to(operator, if taken { then } else { otherwise }, value, span);
        });
        Term::opaque(Type::UNKNOWN, span)
    }

    fn conditional(&mut self, test: &'a Expr, arms: [&'a Expr; 2], span: Span) -> Term {
        let condition = self.condition(test);
        if let Some(value) = self.out.known(condition) {
            return self.expression(arms[usize::from(value == 0)]);
        }
        let mark = self.out.mark();
        let [(then, first), (otherwise, second)] =
            arms.map(|arm| self.apart(Vec::new(), |this| this.expression(arm)));
        let are_objects = [&first, &second].iter().all(|it| {
            matches!(it.form, Form::Memory(_)) && self.cpp.sema.class_of(it.ty).is_some()
        });
        let [first, second] = [first, second].map(|it| match are_objects {
            true => self.address_of(&it),
            false => it,
        });
        let ty = self.common_type(first.ty, second.ty);
        let (then, result) = self.apart(then, |this| {
            let converted = this.convert(&first, ty);
            this.make_result(&converted)
        });
        let (otherwise, ()) = self.apart(otherwise, |this| {
            let converted = this.convert(&second, ty);
            let value = this.load(&converted);
            this.overwrite(&result, &value);
        });
        self.out
            .end_if(mark, condition, [then, otherwise], test.span);
        let result = self.end_result(ty, result, span);
        if are_objects {
            self.dereference(&result, span)
        } else {
            result
        }
    }

    /// A copy of the term that other paths through the open branch or block overwrite.
    pub(super) fn make_result(&mut self, term: &Term) -> Object {
        let object = self.load(term);
        self.copy(&object, &mut |this, from| this.out.result(from))
    }

    pub(super) fn end_result(&mut self, ty: Type, result: Object, span: Span) -> Term {
        for register in result.registers() {
            self.out.end_result(register);
        }
        Term::new(ty, Form::Temporary(result), span)
    }

    fn common_type(&mut self, a: Type, b: Type) -> Type {
        let [a, b] = [a, b].map(|it| self.cpp.sema.types.decay(it));
        match (
            self.cpp.sema().arithmetic_type(a),
            self.cpp.sema().arithmetic_type(b),
        ) {
            (Some(first), Some(second)) if a != b => Type::of(first.common(second)),
            (Some(_), None) => b,
            _ if a == Type::NULL => b,
            _ => a,
        }
    }

    fn written_cast(&mut self, written: &'a TypeExpr, value: &'a Expr, span: Span) -> Term {
        if let TypeExpr::Named(name) = written
            && let entity = self.cpp.lookup(name)
            && entity.is_value()
        {
            let left = self.named(entity, name);
            return match crate::eval::expressions::misread_as_cast(value) {
                Some((operator, right)) => self.with_right(operator, left, right, span),
                None => {
                    let argument = self.expression(value);
                    self.call_object(&left, &[argument], span)
                }
            };
        }
        let (ty, term) = (self.cpp.resolve_type(written), self.expression(value));
        match ty.is_unknown() && self.points(term.ty) {
            true => self.call_unseen(&[term], ty, span),
            false => self.cast(&term, ty, span),
        }
    }

    /// The object before the dot, or the one that the pointer before the arrow points to.
    pub(super) fn member_owner(&mut self, object: &'a Expr, arrow: bool) -> Term {
        let mut term = self.expression(object);
        if !arrow {
            return term;
        }
        for _ in 0..MAX_ARROWS {
            match self.overloaded("->", std::slice::from_ref(&term), object.span) {
                Some(pointer) => term = pointer,
                None => break,
            }
        }
        self.dereference(&term, object.span)
    }

    pub(super) fn member(&mut self, owner: &Term, entity: Entity, name: &'a Name) -> Term {
        let position = ["first", "second"].iter().position(|it| name.last() == *it);
        match (entity, position) {
            (Entity::Field(class, position), _) => self.field(owner, class, position, name.span),
            (_, Some(position)) if self.class(owner.ty) == Some(Class::Pair) => {
                let ty = self.types().type_argument(owner.ty, position);
                self.part_of(owner, position, ty, name.span)
            }
            (entity @ (Entity::Static(_) | Entity::Constant(..) | Entity::Enumerator(..)), _) => {
                self.named(entity, name)
            }
            _ => self.unknown_part(owner, Type::UNKNOWN, name.span),
        }
    }

    pub(super) fn named(&mut self, entity: Entity, name: &'a Name) -> Term {
        let span = name.span;
        match &entity {
            Entity::Local(local) if let Some(form) = self.variables.get(&local.storage.0) => {
                Term::new(self.types().referee(local.ty), form.clone(), span)
            }
            Entity::Local(local) if local.constness != Constness::Constant => {
                Term::new(self.types().referee(local.ty), Form::Memory(OPAQUE), span)
            }
            &Entity::Field(class, position) => {
                let unknown = Term::new(Type::UNKNOWN, Form::Memory(OPAQUE), span);
                let this = self.frame.this.clone().unwrap_or(unknown);
                self.field(&this, class, position, span)
            }
            Entity::Functions(all) => {
                let explicit = self.cpp.explicit_arguments(name).map(Rc::from);
                Term::value(
                    Type::UNKNOWN,
                    Object::Functions(all.clone(), explicit),
                    span,
                )
            }
            Entity::Local(_)
            | Entity::Static(_)
            | Entity::Constant(..)
            | Entity::Enumerator(..)
            | Entity::Library(..) => {
                let operand = self.cpp.entity_operand(entity, name);
                match operand.is_lvalue() && !operand.ty.is_const() {
                    true => Term::new(operand.ty, Form::Memory(OPAQUE), span),
                    false => self.constant_of(&operand),
                }
            }
            _ => Term::opaque(Type::UNKNOWN, span),
        }
    }

    /// A value that is the same for all work-items.
    fn constant_of(&mut self, operand: &Operand) -> Term {
        let (ty, span) = (operand.ty, operand.span);
        let is_number = self.cpp.sema.is_scalar(ty) && !self.cpp.sema.points(ty) || ty.is_unknown();
        let register = match is_number.then(|| self.cpp.number(operand)) {
            Some(Value::Integer(size)) if let Some(value) = size.value() => {
                self.out.constant(value as i64)
            }
            Some(Value::Float(value)) => self.out.constant(value.ceil() as i64),
            Some(_) => self.uniform(operand),
            None if self.types().is_any_array(ty) => {
                return Term::new(ty, Form::Variable(self.make_object(ty, None, span)), span);
            }
            None => {
                let digest = self.uniform(operand);
                return self.digested(ty, digest, span);
            }
        };
        Term::scalar(ty, register, span)
    }

    /// All the unknown constants of one type share a register, so that no constant seems to differ
    /// from itself.
    fn uniform(&mut self, operand: &Operand) -> Register {
        let out = &mut self.out;
        *(self.uniforms.entry(operand.ty.unqualified()))
            .or_insert_with(|| out.register(Source::Uniform))
    }
}
