//! C++ objects as trees of registers, and how they are read, written and copied.

use std::cell::RefCell;
use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::kernel_code::{AccessSite, Memory, Register, Scope, Source, Space, Statement};
use syclcheck_graph::size::Size;

use super::Recorder;
use super::builder::OPAQUE;
use crate::library::Class;
use crate::machine::value::{ClosureValue, Operand, Place};
use crate::sema::entities::FunctionId;
use crate::sema::types::{Argument, Type, TypeKind};

/// A `vec` with more lanes is represented by one digest.
const MAX_LANES: i64 = 4;

#[derive(Clone)]
pub enum Object {
    /// An integer, a pointer, or the digest of anything else.
    Scalar(Register),
    /// Bases and members, the lanes of a `vec`, or the numbers in an `id` or an accessor.
    Record(Rc<[RefCell<Object>]>),
    /// An array, by its address.
    Array(Register),
    /// A pointer to an object that is not in memory.
    Address(Rc<Object>),
    /// A member that is a reference.
    Reference(Rc<Form>),
    /// `accessor[i]` where more subscripts must follow: its address, and the strides of those
    /// subscripts.
    Row(Register, Rc<[Register]>),
    /// A closure, with its captured `*this`.
    Closure(Rc<ClosureValue>, Option<Rc<Term>>),
    Functions(Rc<Vec<FunctionId>>, Option<Rc<[Argument]>>),
    /// The object has no state, or nothing is known about it.
    Empty,
}

impl Object {
    pub fn record(parts: impl IntoIterator<Item = Object>) -> Object {
        Object::Record(parts.into_iter().map(RefCell::new).collect())
    }

    pub fn part(&self, position: usize) -> Option<Object> {
        match self {
            Object::Record(parts) => Some(parts.get(position)?.borrow().clone()),
            _ => None,
        }
    }

    pub fn parts(&self) -> Vec<Object> {
        (0..).map_while(|position| self.part(position)).collect()
    }

    /// The registers that hold the object's own state.
    pub fn registers(&self) -> Vec<Register> {
        match self {
            &Object::Scalar(register) => vec![register],
            _ => self.parts().iter().flat_map(Object::registers).collect(),
        }
    }
}

/// A recorded expression. Its type is never a reference.
#[derive(Clone)]
pub struct Term {
    pub ty: Type,
    pub form: Form,
    pub span: Span,
}

#[derive(Clone)]
pub enum Form {
    /// A value whose registers may belong to other objects.
    Value(Object),
    /// A new object, which a variable may take over.
    Temporary(Object),
    Variable(Object),
    /// The memory that the register points to.
    Memory(Register),
    List(Rc<[Term]>),
    Designated(Symbol, Rc<Term>),
}

impl Term {
    pub fn new(ty: Type, form: Form, span: Span) -> Term {
        Term { ty, form, span }
    }

    pub fn value(ty: Type, object: Object, span: Span) -> Term {
        Term::new(ty, Form::Value(object), span)
    }

    pub fn scalar(ty: Type, register: Register, span: Span) -> Term {
        Term::value(ty, Object::Scalar(register), span)
    }

    pub fn opaque(ty: Type, span: Span) -> Term {
        Term::scalar(ty, OPAQUE, span)
    }

    pub fn void(span: Span) -> Term {
        Term::value(Type::VOID, Object::Empty, span)
    }

    pub fn is_lvalue(&self) -> bool {
        matches!(self.form, Form::Variable(_) | Form::Memory(_))
    }

    /// None for a term in memory.
    pub fn object(&self) -> Option<&Object> {
        match &self.form {
            Form::Value(object) | Form::Temporary(object) | Form::Variable(object) => Some(object),
            _ => None,
        }
    }
}

impl Recorder<'_, '_> {
    /// The term as an operand, for overload resolution and the library's models.
    pub(super) fn operand(&self, term: &Term) -> Operand {
        use crate::machine::value::Value;
        let value = match &term.form {
            Form::Variable(_) | Form::Memory(_) => {
                return Operand::place(term.ty, Place::Unknown, term.span);
            }
            Form::List(elements) => Value::List(self.operands(elements).into()),
            Form::Value(Object::Scalar(register)) if self.out.known(*register) == Some(0) => {
                Value::number(0)
            }
            _ => Value::Unknown,
        };
        Operand::value(term.ty, value, term.span)
    }

    pub(super) fn operands(&self, terms: &[Term]) -> Vec<Operand> {
        terms.iter().map(|term| self.operand(term)).collect()
    }

    /// The types of the parts, where an object of the type is a `Record`.
    pub(super) fn part_types(&mut self, ty: Type) -> Option<Vec<Type>> {
        match self.class(ty) {
            Some(Class::Range | Class::Id) => Some(vec![Type::SIZE; self.dimensions(ty)?]),
            Some(Class::Accessor | Class::LocalAccessor) => {
                Some(vec![Type::SIZE; 2 + 2 * self.dimensions(ty)?])
            }
            Some(Class::Vec | Class::Marray) => {
                let lanes = self.types().value_argument(ty, 1);
                let lanes = lanes.filter(|it| (1..=MAX_LANES).contains(it))?;
                Some(vec![self.types().type_argument(ty, 0); lanes as usize])
            }
            _ if self
                .cpp
                .sema()
                .body_of(ty)
                .is_some_and(|it| it.syntax.union) =>
            {
                None
            }
            _ => self.cpp.sema().part_types(ty),
        }
    }

    /// A new object of the type. Its numbers are functions of `digest`, or uninitialized without
    /// one.
    pub(super) fn make_object(&mut self, ty: Type, digest: Option<Register>, span: Span) -> Object {
        if self.types().is_any_array(ty) {
            return Object::Array(self.allocate(ty, Space::Private, span));
        }
        if self.is_work_item(ty) || !self.charge() {
            return Object::Empty;
        }
        let Some(types) = self.part_types(ty) else {
            return Object::Scalar(match digest {
                Some(digest) => self.out.variable(digest),
                None => self.out.register(Source::Variable),
            });
        };
        let parts = self.deeper(Vec::new(), |this| {
            let part = |(position, ty): (usize, Type)| {
                let position = this.out.constant(position as i64);
                let digest = digest.map(|it| this.out.digest(it, position));
                this.make_object(ty, digest, span)
            };
            types.into_iter().enumerate().map(part).collect()
        });
        Object::record(parts)
    }

    /// A value of the type that is some function of `digest`.
    pub(super) fn digested(&mut self, ty: Type, digest: Register, span: Span) -> Term {
        match self.cpp.sema.is_scalar(ty) || ty.is_unknown() {
            true => Term::scalar(ty, digest, span),
            false => Term::new(
                ty,
                Form::Temporary(self.make_object(ty, Some(digest), span)),
                span,
            ),
        }
    }

    /// The address of new memory for an object of the type.
    pub(super) fn allocate(&mut self, ty: Type, space: Space, span: Span) -> Register {
        let mut element = ty;
        while self.types().is_any_array(element) {
            element = self.types().element(element);
        }
        let memory = Memory {
            name: None,
            span,
            space,
            target: None,
            bytes: self.cpp.sema().size_of(ty).map(Size::from),
            element_bytes: self.cpp.sema().size_of(element),
        };
        self.out.allocate(memory)
    }

    /// The distance between two elements of the type. A type of unknown size counts as one byte.
    pub(super) fn stride(&mut self, ty: Type) -> Register {
        let bytes = self.extent(ty);
        bytes.map_or(OPAQUE, |bytes| self.out.constant(bytes as i64))
    }

    fn extent(&mut self, ty: Type) -> Option<u64> {
        match *self.types().kind(ty) {
            TypeKind::Array(element, length) => self.extent(element)?.checked_mul(length?),
            _ if self.types().is_any_array(ty) => self.cpp.sema().size_of(ty),
            _ => self.cpp.sema().size_of(ty).or(Some(1)),
        }
    }

    /// The term's object, whose registers may belong to other objects.
    pub(super) fn load(&mut self, term: &Term) -> Object {
        match &term.form {
            Form::Value(object) | Form::Temporary(object) | Form::Variable(object) => {
                object.clone()
            }
            &Form::Memory(pointer) if self.types().is_any_array(term.ty) => Object::Array(pointer),
            &Form::Memory(pointer) => {
                let digest = self.access(pointer, term.ty, None, None, term.span);
                let loaded = self.digested(term.ty, digest, term.span);
                self.load(&loaded)
            }
            Form::List(elements) if elements.len() == 1 => self.load(&elements[0]),
            Form::List(_) | Form::Designated(..) => Object::Empty,
        }
    }

    /// Stores `stored`, or loads and returns the value. An atomic store returns the old value.
    pub(super) fn access(
        &mut self,
        pointer: Register,
        ty: Type,
        stored: Option<Register>,
        atomic: Option<Scope>,
        span: Span,
    ) -> Register {
        if pointer == OPAQUE && atomic.is_none() {
            return OPAQUE;
        }
        let site = AccessSite {
            site: self.site(span),
            writes: stored.is_some(),
            bytes: self.extent(ty).unwrap_or(1),
            atomic,
            is_volatile: ty.is_volatile(),
            place: self.place,
        };
        self.out.code.accesses.push(site);
        let value = match stored.filter(|_| atomic.is_none()) {
            Some(stored) => stored,
            None => self.out.temporary(),
        };
        self.out.push(Statement::Access {
            site: self.out.code.accesses.len() as u32 - 1,
            pointer,
            value,
        });
        value
    }

    /// An object of the term's type that nothing else owns.
    pub(super) fn take(&mut self, term: &Term) -> Object {
        if let Form::Temporary(object) = &term.form {
            return object.clone();
        }
        let object = self.load(term);
        match object {
            Object::Array(_) if self.types().is_any_array(term.ty) => {
                self.make_object(term.ty, None, term.span)
            }
            _ => self.copy(&object, &mut |this, from| this.out.variable(from)),
        }
    }

    /// The copy of a record shares its arrays, whose contents are never treated as exact.
    pub(super) fn copy(
        &mut self,
        object: &Object,
        leaf: &mut dyn FnMut(&mut Self, Register) -> Register,
    ) -> Object {
        match object {
            &Object::Scalar(from) => Object::Scalar(leaf(self, from)),
            &Object::Row(from, ref strides) => Object::Row(leaf(self, from), strides.clone()),
            Object::Record(_) if !self.charge() => Object::Empty,
            Object::Record(_) => {
                let parts = object.parts();
                Object::record(parts.iter().map(|part| self.copy(part, leaf)))
            }
            other => other.clone(),
        }
    }

    /// One register that depends on all of the object.
    pub(super) fn digest_of(&mut self, object: &Object) -> Register {
        match object {
            &Object::Scalar(register) => register,
            Object::Record(_) => {
                let mut digest = self.out.constant(0);
                for part in object.parts() {
                    let part = self.digest_of(&part);
                    digest = self.out.digest(digest, part);
                }
                digest
            }
            other => {
                self.escape_referents(other);
                OPAQUE
            }
        }
    }

    pub(super) fn store(&mut self, target: &Term, value: &Object) {
        match &target.form {
            &Form::Memory(pointer) => {
                let digest = self.digest_of(value);
                self.access(pointer, target.ty, Some(digest), None, target.span);
            }
            _ => (target.object().into_iter()).for_each(|object| self.overwrite(object, value)),
        }
    }

    pub(super) fn overwrite(&mut self, target: &Object, value: &Object) {
        match (target, value) {
            (&Object::Scalar(to), &Object::Scalar(from))
            | (&Object::Row(to, _), &Object::Row(from, _)) => self.out.assign(to, from),
            (Object::Record(to), Object::Record(from)) if to.len() == from.len() => {
                for (to, from) in target.parts().iter().zip(value.parts()) {
                    self.overwrite(to, &from);
                }
            }
            (Object::Address(to), Object::Address(from)) if Rc::ptr_eq(to, from) => {}
            (Object::Reference(to), Object::Reference(from))
                if let (&Form::Memory(to), &Form::Memory(from)) = (&**to, &**from) =>
            {
                self.out.assign(to, from)
            }
            _ => {
                self.escape_referents(value);
                self.clobber(target);
            }
        }
    }

    /// Makes the object's value unknown from here on.
    pub(super) fn clobber(&mut self, object: &Object) {
        self.escape_referents(object);
        for register in object.registers() {
            self.out.assign(register, OPAQUE);
        }
    }

    /// Makes the object's value unknown throughout the kernel, since it may be written in ways that
    /// aren't recorded.
    pub(super) fn escape(&mut self, object: &Object) {
        for register in object.registers() {
            self.out.make_opaque(register);
        }
        self.escape_referents(object);
    }

    /// Lets the variables that the object points or refers to escape.
    pub(super) fn escape_referents(&mut self, object: &Object) {
        if !self.charge() {
            return;
        }
        self.deeper((), |this| match object {
            Object::Address(referent) => this.escape(referent),
            Object::Reference(form) if let Form::Variable(referent) = &**form => {
                this.escape(referent)
            }
            Object::Closure(closure, _) => this.escape_captures(closure),
            _ => (object.parts().iter()).for_each(|part| this.escape_referents(part)),
        })
    }

    /// What a reference binds to when it is initialized with the term.
    pub(super) fn bind(&mut self, term: &Term) -> Form {
        match &term.form {
            Form::Memory(OPAQUE) | Form::Variable(_) => term.form.clone(),
            &Form::Memory(pointer) => match self.out.source(pointer) {
                Source::Variable => Form::Memory(self.out.variable(pointer)),
                _ => term.form.clone(),
            },
            _ => Form::Variable(self.take(term)),
        }
    }
}
