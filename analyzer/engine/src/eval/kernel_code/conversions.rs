//! Conversions, implicit and explicit.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin};
use syclcheck_graph::kernel_code::{Level, Operation, Query, Register};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::library::Class;
use crate::sema::entities::{Entity, FunctionId};
use crate::sema::types::{Type, TypeKind};

impl Recorder<'_, '_> {
    /// The integer type that a value of `ty` is computed in. An unknown type counts as `long`.
    pub(super) fn integer_type(&mut self, ty: Type) -> Option<Builtin> {
        match self.cpp.sema().arithmetic_type(ty) {
            _ if ty.is_unknown() => Some(Builtin::Long),
            builtin => builtin.filter(|it| it.is_integer()),
        }
    }

    /// The number or pointer that a proxy, an index or a class with one conversion function
    /// converts to.
    pub(super) fn unwrapped(&mut self, term: &Term) -> Term {
        let (ty, span) = (term.ty, term.span);
        match (self.class(ty), &term.form) {
            (_, Form::List(elements)) if elements.len() == 1 => self.unwrapped(&elements[0]),
            (Some(Class::AtomicRef), _) => self.atomic_access(term, false, span),
            (Some(Class::Accessor | Class::LocalAccessor), _) if self.dimensions(ty) == Some(0) => {
                self.accessor_element(term, &[], span)
            }
            (Some(Class::Item), _) if self.dimensions(ty) == Some(1) => Term::scalar(
                Type::SIZE,
                self.out.query(Query::Id(Level::Global, 0)),
                span,
            ),
            (Some(Class::Id | Class::Range), _) if self.dimensions(ty) == Some(1) => {
                self.part_of(term, 0, Type::SIZE, span)
            }
            (Some(Class::IntegralConstant), _) => {
                let value = self.types().value_argument(ty, 1);
                let register = value.map_or(OPAQUE, |value| self.out.constant(value));
                Term::scalar(self.types().type_argument(ty, 0), register, span)
            }
            _ => (self.call_conversion(term, None)).unwrap_or_else(|| term.clone()),
        }
    }

    fn call_conversion(&mut self, term: &Term, wanted: Option<Type>) -> Option<Term> {
        self.cpp.sema.class_of(term.ty)?;
        let Entity::Functions(all) = self.cpp.sema().find_in_type(term.ty, "operator".into())
        else {
            return None;
        };
        let mut gives = |id: FunctionId| {
            let function = self.cpp.sema.entities[id];
            let written = function.syntax.signature.result.as_ref()?;
            let ty = self.cpp.sema().resolve_type(written, function.scope);
            Some(self.cpp.sema.types.referee(ty).unqualified())
        };
        let wanted = wanted.map(Type::unqualified);
        let exact = (all.iter().copied()).find(|&id| wanted.is_some() && gives(id) == wanted);
        let chosen = match exact {
            Some(id) => vec![id],
            None if wanted.is_none_or(|it| self.cpp.sema.is_scalar(it)) => all.to_vec(),
            None => return None,
        };
        Some(self.call_functions(&chosen, None, Some(term), &[], term.span))
    }

    /// The integer or pointer, or the digest of anything else.
    pub(super) fn register_of(&mut self, term: &Term) -> Register {
        let term = self.unwrapped(term);
        match self.load(&term) {
            Object::Array(pointer) => pointer,
            object => self.digest_of(&object),
        }
    }

    pub(super) fn integer(&mut self, term: &Term) -> Register {
        let converted = self.convert(term, Type::of(Builtin::Long));
        self.register_of(&converted)
    }

    /// A register that is zero if the term is false.
    pub(super) fn truth(&mut self, term: &Term) -> Register {
        let term = self.unwrapped(term);
        if matches!(term.object(), Some(Object::Address(_))) {
            return self.out.constant(1);
        }
        let (register, zero) = (self.register_of(&term), self.out.constant(0));
        match term.ty.unqualified() == Type::BOOL {
            true => register,
            false => self.out.binary(BinaryOperator::NotEqual, register, zero),
        }
    }

    /// The address in a pointer, an array, an accessor or a pointer-like class.
    pub(super) fn pointer(&mut self, term: &Term) -> Object {
        let is_accessor = matches!(
            self.class(term.ty),
            Some(Class::Accessor | Class::LocalAccessor)
        );
        match self.load(term) {
            Object::Array(pointer) => Object::Scalar(pointer),
            object if is_accessor => object.part(0).unwrap_or(Object::Scalar(OPAQUE)),
            object @ (Object::Scalar(_) | Object::Address(_)) => object,
            _ => Object::Scalar(OPAQUE),
        }
    }

    pub(super) fn address_of(&mut self, term: &Term) -> Term {
        let object = match &term.form {
            &Form::Memory(pointer) | &Form::Variable(Object::Array(pointer)) => {
                Object::Scalar(pointer)
            }
            Form::Value(functions @ Object::Functions(..)) => functions.clone(),
            Form::Variable(object) | Form::Temporary(object) => {
                Object::Address(Rc::new(object.clone()))
            }
            _ => Object::Scalar(OPAQUE),
        };
        Term::value(self.cpp.sema.types.pointer(term.ty), object, term.span)
    }

    pub(super) fn dereference(&mut self, term: &Term, span: Span) -> Term {
        let term = &self.call_conversion(term, None).unwrap_or(term.clone());
        let form = match self.pointer(term) {
            Object::Address(referent) => Form::Variable(Object::clone(&referent)),
            Object::Scalar(pointer) if self.points(term.ty) => Form::Memory(pointer),
            _ => Form::Memory(OPAQUE),
        };
        Term::new(self.types().element(term.ty), form, span)
    }

    pub(super) fn points(&self, ty: Type) -> bool {
        self.cpp.sema.points(ty) || matches!(self.class(ty), Some(Class::Array | Class::Span))
    }

    /// Casts the pointer to another element type. Offsets in two types agree only if both sizes are
    /// known.
    pub(super) fn repointed(&mut self, pointer: Object, from: Type, to: Type) -> Object {
        let (from, to) = (from.unqualified(), to.unqualified());
        if from == to {
            return pointer;
        }
        match pointer {
            Object::Address(referent) => {
                let whole = Term::new(
                    from,
                    Form::Variable(Object::clone(&referent)),
                    Span::default(),
                );
                match self.as_base(&whole, to) {
                    Some(base) => {
                        let address = self.address_of(&base);
                        self.load(&address)
                    }
                    None => {
                        self.escape(&referent);
                        Object::Scalar(OPAQUE)
                    }
                }
            }
            Object::Scalar(address) => {
                let whole = Term::new(from, Form::Memory(address), Span::default());
                if let Some(Form::Memory(base)) = self.as_base(&whole, to).map(|it| it.form) {
                    return Object::Scalar(base);
                }
                let [from, to] = [from, to].map(|it| self.types().innermost_element(it));
                let mut has_size = |ty| ty == Type::VOID || self.cpp.sema().size_of(ty).is_some();
                let agrees =
                    from.unqualified() == to.unqualified() || has_size(from) && has_size(to);
                Object::Scalar(if agrees { address } else { OPAQUE })
            }
            other => other,
        }
    }

    /// Converts the term as in `T x = term`. If `ty` is unknown, the term keeps its type.
    pub(super) fn convert(&mut self, term: &Term, ty: Type) -> Term {
        self.deeper(Term::opaque(ty, term.span), |this| {
            this.convert_to(term, ty)
        })
    }

    fn convert_to(&mut self, term: &Term, ty: Type) -> Term {
        let span = term.span;
        if let Form::List(elements) = &term.form {
            return self.construct(ty, elements, span);
        }
        let is_function = matches!(term.object(), Some(Object::Functions(..)));
        if ty.is_unknown() || term.ty.unqualified() == ty.unqualified() || is_function {
            return term.clone();
        }
        if let Some(base) = self.as_base(term, ty) {
            return base;
        }
        if let Some(converted) = self.call_conversion(term, Some(ty)) {
            return self.convert(&converted, ty);
        }
        match *self.types().kind(ty) {
            TypeKind::Builtin(Builtin::Void) => Term::void(span),
            TypeKind::Builtin(Builtin::Bool) => Term::scalar(ty, self.truth(term), span),
            TypeKind::Pointer(_) | TypeKind::Null => self.convert_pointer(term, ty),
            _ if self.cpp.sema.is_scalar(ty) => {
                let term = self.unwrapped(term);
                let register = self.register_of(&term);
                let zero = self.out.constant(0);
                let converted = match (self.integer_type(term.ty), self.integer_type(ty)) {
                    _ if self.points(term.ty) => {
                        self.out
                            .compute(Operation::Address, register, zero, Builtin::Long)
                    }
                    (Some(from), Some(to)) if from == to || to.bytes() == 8 => register,
                    (Some(_), Some(to)) => {
                        let add = Operation::Binary(BinaryOperator::Add);
                        self.out.compute(add, register, zero, to)
                    }
                    (None, Some(_)) => self.out.digest(register, zero),
                    (_, None) => register,
                };
                Term::scalar(ty, converted, span)
            }
            _ => self.construct(ty, std::slice::from_ref(term), span),
        }
    }

    /// Converts to a pointer, or to a pointer-like class.
    pub(super) fn convert_pointer(&mut self, term: &Term, ty: Type) -> Term {
        let (from, to) = (self.types().element(term.ty), self.types().element(ty));
        let pointer = self.pointer(term);
        let is_null = matches!(pointer, Object::Scalar(it) if self.out.known(it) == Some(0));
        if is_null {
            return Term::value(ty, pointer, term.span);
        }
        Term::value(ty, self.repointed(pointer, from, to), term.span)
    }

    /// What a reference to `ty` binds to: the term's object, or a temporary made from it.
    pub(super) fn referent(&mut self, term: &Term, ty: Type) -> Term {
        let is_accessor = self.cpp.sema.accessor_kind(term.ty).is_some();
        let term = match is_accessor && self.cpp.sema.accessor_kind(ty).is_none() {
            true if !ty.is_unknown() => self.unwrapped(term),
            _ => term.clone(),
        };
        let is_list = matches!(term.form, Form::List(_));
        let fits = self.types().same(term.ty.unqualified(), ty.unqualified()) != Some(false);
        let converted = match fits && !is_list {
            true => term,
            false => self.convert(&term, ty),
        };
        let ty = if self.types().is_vague(ty) {
            converted.ty
        } else {
            ty
        };
        Term::new(ty, self.bind(&converted), converted.span)
    }

    /// A variable, parameter or member of the declared type, initialised from the term.
    pub(super) fn initialized(&mut self, term: &Term, declared: Type) -> Term {
        if self.types().is_reference(declared) {
            return self.referent(term, self.types().referee(declared));
        }
        // A pointer to an unknown type takes the type of its initializer.
        let is_vague_pointer = self.types().is_pointer(declared)
            && self.types().element(declared).is_unknown()
            && self.cpp.sema.points(term.ty)
            && term.ty != Type::NULL;
        let declared = match is_vague_pointer {
            true => {
                let element = self.types().element(term.ty);
                self.cpp.sema.types.pointer(element)
            }
            false => declared,
        };
        let converted = self.convert(term, declared);
        let ty = if declared.is_unknown() {
            converted.ty
        } else {
            declared
        };
        Term::new(ty, Form::Variable(self.take(&converted)), term.span)
    }

    pub(super) fn cast(&mut self, term: &Term, ty: Type, span: Span) -> Term {
        let referee = self.types().referee(ty);
        if referee == ty || !term.is_lvalue() {
            let converted = self.convert(term, referee);
            return match converted.form {
                Form::Temporary(_) => Term { span, ..converted },
                _ => Term::value(converted.ty, self.load(&converted), span),
            };
        }
        if referee.is_unknown() || referee.unqualified() == term.ty.unqualified() {
            return term.clone();
        }
        let address = self.address_of(term);
        let pointer = self.cpp.sema.types.pointer(referee);
        let pointer = self.convert_pointer(&address, pointer);
        self.dereference(&pointer, span)
    }
}
