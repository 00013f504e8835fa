//! The built-in operators, and the program's overloads of them.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator as Op, Builtin, Symbol, UnaryOperator};
use syclcheck_graph::kernel_code::Operation;

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::library::Class;
use crate::sema::entities::Callee;
use crate::sema::overload::Resolution;
use crate::sema::types::{Type, TypeKind};

impl Recorder<'_, '_> {
    /// The result of the program's own operator, where it has one for these operands.
    pub(super) fn overloaded(
        &mut self,
        spelling: &str,
        terms: &[Term],
        span: Span,
    ) -> Option<Term> {
        let is_class = |term: &Term| {
            matches!(
                self.types().kind(term.ty),
                TypeKind::Class(_) | TypeKind::Enum(_) | TypeKind::Library(..)
            )
        };
        terms.iter().any(is_class).then_some(())?;
        let is_own = (terms.iter()).any(|it| self.cpp.sema.class_of(it.ty).is_some());
        let operands = self.operands(terms);
        let name = Symbol::joined(&["operator", spelling]);
        let (members, free) = self.cpp.operator_functions(name, &operands);
        match self.cpp.sema().resolve_operator(&members, &free, &operands) {
            Resolution::Chosen(chosen) if is_own || chosen.fits_exactly() => {
                Some(match chosen.callee {
                    Callee::Function(id) if members.contains(&id) => {
                        self.invoke(&chosen, terms.first(), None, &terms[1..], span)
                    }
                    _ => self.invoke(&chosen, None, None, terms, span),
                })
            }
            Resolution::Ambiguous if is_own => Some(self.call_unseen(terms, Type::UNKNOWN, span)),
            _ => None,
        }
    }

    pub(super) fn unary(&mut self, operator: UnaryOperator, term: Term, span: Span) -> Term {
        use UnaryOperator::*;
        let spelling = match operator {
            AddressOf => return self.address_of(&term),
            Plus => "+",
            Minus => "-",
            Not => "!",
            Complement => "~",
            Dereference => "*",
            PreIncrement | PostIncrement => "++",
            PreDecrement | PostDecrement => "--",
        };
        let [minus_one, zero, one] =
            [-1, 0, 1].map(|it| Term::scalar(Type::INT, self.out.constant(it), span));
        let is_postfix = matches!(operator, PostIncrement | PostDecrement);
        let terms = [term.clone(), zero.clone()];
        if let Some(result) = self.overloaded(spelling, &terms[..=usize::from(is_postfix)], span) {
            return result;
        }
        match operator {
            Dereference => self.dereference(&term, span),
            Not => {
                let truth = Term::scalar(Type::INT, self.truth(&term), span);
                self.arithmetic(Op::Equal, &truth, &zero, span)
            }
            Minus => self.arithmetic(Op::Subtract, &zero, &term, span),
            Complement => self.arithmetic(Op::BitXor, &term, &minus_one, span),
            Plus | AddressOf => self.arithmetic(Op::Add, &term, &zero, span),
            _ => {
                let step = if spelling == "++" {
                    Op::Add
                } else {
                    Op::Subtract
                };
                self.update(step, &term, &one, is_postfix, span)
            }
        }
    }

    pub(super) fn binary(&mut self, operator: Op, left: Term, right: Term, span: Span) -> Term {
        let terms = [left, right];
        let result = self.overloaded(operator.spelling(), &terms, span);
        result.unwrap_or_else(|| self.arithmetic(operator, &terms[0], &terms[1], span))
    }

    fn arithmetic(&mut self, operator: Op, left: &Term, right: &Term, span: Span) -> Term {
        let is_index = |it: &&Term| matches!(self.class(it.ty), Some(Class::Id | Class::Range));
        if let Some(index) = [left, right].into_iter().find(is_index)
            && !operator.compares()
        {
            return self.index_arithmetic(operator, [left, right], index.ty.unqualified(), span);
        }
        let (left, right) = (self.unwrapped(left), self.unwrapped(right));
        if self.cpp.sema.points(left.ty) || self.cpp.sema.points(right.ty) {
            return self.pointer_arithmetic(operator, &left, &right, span);
        }
        let (a, b) = (self.register_of(&left), self.register_of(&right));
        let is_unknown = left.ty.is_unknown() || right.ty.is_unknown();
        if let (Some(first), Some(second)) =
            (self.integer_type(left.ty), self.integer_type(right.ty))
        {
            let common = match operator {
                Op::ShiftLeft | Op::ShiftRight => first.promoted(),
                _ => first.common(second),
            };
            let ty = match is_unknown {
                _ if operator.compares() => Type::BOOL,
                true => Type::UNKNOWN,
                false => Type::of(common),
            };
            let result = self.out.compute(Operation::Binary(operator), a, b, common);
            return Term::scalar(ty, result, span);
        }
        if operator.compares() {
            let zero = self.out.constant(0);
            let a = self.out.digest(a, zero);
            return Term::scalar(Type::BOOL, self.out.binary(operator, a, b), span);
        }
        let ty = match (left.ty.builtin(), right.ty.builtin()) {
            (Some(first), Some(second)) => Type::of(first.common(second)),
            (Some(_), None) => right.ty.unqualified(),
            (None, _) => left.ty.unqualified(),
        };
        let digest = self.out.digest(a, b);
        self.digested(ty, digest, span)
    }

    fn index_arithmetic(&mut self, operator: Op, terms: [&Term; 2], ty: Type, span: Span) -> Term {
        let Some(dimensions) = self.dimensions(ty) else {
            return Term::opaque(ty, span);
        };
        let [left, right] = terms.map(|term| self.coordinates(term, dimensions));
        let operation = Operation::Binary(operator);
        let parts = left
            .into_iter()
            .zip(right)
            .map(|(a, b)| Object::Scalar(self.out.compute(operation, a, b, Builtin::UnsignedLong)));
        Term::value(ty, Object::record(parts), span)
    }

    fn pointer_arithmetic(&mut self, operator: Op, left: &Term, right: &Term, span: Span) -> Term {
        let both_point = self.cpp.sema.points(left.ty) && self.cpp.sema.points(right.ty);
        if operator.compares() {
            let (a, b) = (self.register_of(left), self.register_of(right));
            return Term::scalar(Type::BOOL, self.out.binary(operator, a, b), span);
        }
        if operator == Op::Add && !self.cpp.sema.points(left.ty) {
            return self.pointer_arithmetic(operator, right, left, span);
        }
        let stride = self.stride(self.types().element(left.ty));
        let (start, ty) = (self.register_of(left), self.cpp.sema.types.decay(left.ty));
        match operator {
            Op::Subtract if both_point => {
                let end = self.register_of(right);
                let bytes = self.out.binary(Op::Subtract, start, end);
                let distance = self.out.binary(Op::Divide, bytes, stride);
                Term::scalar(Type::of(Builtin::Long), distance, span)
            }
            Op::Add | Op::Subtract => {
                let sign = self.out.constant(if operator == Op::Add { 1 } else { -1 });
                let (count, stride) = (
                    self.integer(right),
                    self.out.binary(Op::Multiply, stride, sign),
                );
                Term::scalar(ty, self.out.advance(start, count, stride), span)
            }
            _ => Term::opaque(Type::UNKNOWN, span),
        }
    }

    pub(super) fn subscript(&mut self, object: &Term, index: &Term, span: Span) -> Term {
        if self.cpp.sema.class_of(object.ty).is_some()
            && let Some(result) = self.overloaded("[]", &[object.clone(), index.clone()], span)
        {
            return result;
        }
        let object = &self.as_library_base(object);
        let element = self.types().element(object.ty);
        match self.class(object.ty) {
            Some(Class::Accessor | Class::LocalAccessor) => {
                self.subscript_accessor(object, index, span)
            }
            Some(Class::Item | Class::Group) => {
                let terms = std::slice::from_ref(index);
                self.call_library_method(object, "get_id".into(), None, terms, span)
            }
            Some(class @ (Class::Id | Class::Range | Class::Vec | Class::Marray)) => {
                let is_index = matches!(class, Class::Id | Class::Range);
                let ty = if is_index { Type::SIZE } else { element };
                let index = self.integer(index);
                match (self.out.known(index).map(usize::try_from), &object.form) {
                    (Some(Ok(position)), _) => self.part_of(object, position, ty, span),
                    (_, &Form::Memory(start)) => {
                        let stride = self.stride(ty);
                        Term::new(
                            ty,
                            Form::Memory(self.out.advance(start, index, stride)),
                            span,
                        )
                    }
                    _ => self.unknown_part(object, ty, span),
                }
            }
            _ => {
                let object = &self.unwrapped(object);
                let element = self.types().element(object.ty);
                let index = self.integer(index);
                if self.out.known(index) == Some(0) {
                    return self.dereference(object, span);
                }
                if !self.points(object.ty) {
                    return Term::new(element, Form::Memory(OPAQUE), span);
                }
                let (start, stride) = (self.register_of(object), self.stride(element));
                let address = self.out.advance(start, index, stride);
                Term::new(element, Form::Memory(address), span)
            }
        }
    }

    pub(super) fn assign(
        &mut self,
        operator: Option<Op>,
        left: Term,
        right: Term,
        span: Span,
    ) -> Term {
        let spelling = [operator.map_or("", Op::spelling), "="].concat();
        if let Some(result) = self.overloaded(&spelling, &[left.clone(), right.clone()], span) {
            return result;
        }
        if let Some(operator) = operator {
            return self.update(operator, &left, &right, false, span);
        }
        if self.class(left.ty) == Some(Class::AtomicRef) {
            self.give_away(&right);
            self.atomic_access(&left, true, span);
            return right;
        }
        let target = match right.ty.unqualified() == left.ty.unqualified() {
            true => left,
            false => self.assigned_object(&left),
        };
        let value = self.convert(&right, target.ty);
        let value = match self.cpp.sema.is_scalar(target.ty) {
            true => self.load(&value),
            false => self.take(&value),
        };
        self.store(&target, &value);
        self.stored(target, value)
    }

    /// A zero-dimensional accessor acts as its element.
    fn assigned_object(&mut self, term: &Term) -> Term {
        match self.cpp.sema.accessor_kind(term.ty) {
            Some(_) => self.unwrapped(term),
            None => term.clone(),
        }
    }

    /// The result of an assignment, which reads no memory.
    fn stored(&self, target: Term, value: Object) -> Term {
        match target.form {
            Form::Memory(_) => Term::value(target.ty, value, target.span),
            _ => target,
        }
    }

    /// `target op= right`.
    fn update(
        &mut self,
        operator: Op,
        target: &Term,
        right: &Term,
        gives_old: bool,
        span: Span,
    ) -> Term {
        let target = self.assigned_object(target);
        if self.class(target.ty) == Some(Class::AtomicRef) {
            self.give_away(right);
            return self.atomic_access(&target, true, span);
        }
        let old = if gives_old {
            self.take(&target)
        } else {
            self.load(&target)
        };
        let old = Term::value(target.ty.unqualified(), old, span);
        let result = self.arithmetic(operator, &old, right, span);
        let result = self.convert(&result, target.ty);
        let value = self.load(&result);
        self.store(&target, &value);
        if gives_old {
            old
        } else {
            self.stored(target, value)
        }
    }
}
