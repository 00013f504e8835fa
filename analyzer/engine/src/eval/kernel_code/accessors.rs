//! Accessors and atomics, the library's ways to reach memory.
//!
//! An accessor is a record: the start of its buffer, its own first element, the range in each
//! dimension, and the stride of each in bytes.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::BinaryOperator;
use syclcheck_graph::AccessMode;
use syclcheck_graph::kernel_code::{Register, Scope};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::library::Class;
use crate::sema::types::{Argument, Type};

/// The values of `memory_scope`.
const SUB_GROUP: i64 = 1;
const WORK_GROUP: i64 = 2;

impl Recorder<'_, '_> {
    /// The address of the accessor's first element, and its strides. None if its dimensions are
    /// unknown.
    fn rows(&mut self, accessor: &Term) -> Option<(Register, Vec<Register>)> {
        let dimensions = self.dimensions(accessor.ty)?;
        match self.load(accessor) {
            Object::Row(start, strides) => Some((start, strides.to_vec())),
            object => {
                let registers = object.registers();
                Some((
                    *registers.get(1)?,
                    registers.get(2 + dimensions..)?.to_vec(),
                ))
            }
        }
    }

    pub(super) fn subscript_accessor(&mut self, accessor: &Term, index: &Term, span: Span) -> Term {
        let is_whole = matches!(self.class(index.ty), Some(Class::Id | Class::Item))
            && self.dimensions(index.ty) != Some(1)
            || matches!(index.form, Form::List(_))
            || index.ty.is_unknown() && matches!(index.object(), Some(Object::Record(_)));
        let count = if is_whole {
            self.dimensions(accessor.ty).unwrap_or(1)
        } else {
            1
        };
        let indices = self.coordinates(index, count);
        self.accessor_element(accessor, &indices, span)
    }

    pub(super) fn accessor_element(
        &mut self,
        accessor: &Term,
        indices: &[Register],
        span: Span,
    ) -> Term {
        let element = self.types().element(accessor.ty);
        let Some((mut address, strides)) = self.rows(accessor) else {
            return Term::new(element, Form::Memory(OPAQUE), span);
        };
        for (&index, &stride) in indices.iter().zip(&strides) {
            address = self.out.advance(address, index, stride);
        }
        if let Some(rest) = strides.get(indices.len()..).filter(|it| !it.is_empty()) {
            return Term::value(accessor.ty, Object::Row(address, rest.into()), span);
        }
        match self.cpp.sema.accessor_mode(accessor.ty) {
            Some(AccessMode::Atomic) => {
                let ty = self
                    .cpp
                    .sema()
                    .library("sycl::atomic", &[Argument::Type(element)]);
                Term::scalar(ty, address, span)
            }
            Some(_) => Term::new(element, Form::Memory(address), span),
            None => Term::new(element, Form::Memory(OPAQUE), span),
        }
    }

    pub(super) fn accessor_method(
        &mut self,
        accessor: &Term,
        method: &str,
        span: Span,
    ) -> Option<Term> {
        let dimensions = self.dimensions(accessor.ty)?;
        let registers = self.load(accessor).registers();
        let range = registers.get(2..2 + dimensions)?;
        Some(match method {
            "get_pointer" | "get_multi_ptr" => {
                let element = Argument::Type(self.types().element(accessor.ty));
                let ty = self
                    .cpp
                    .sema()
                    .library("sycl::multi_ptr", &[element, Argument::Unknown]);
                Term::scalar(ty, registers[0], span)
            }
            "get_range" => {
                let ty = self.cpp.sema().dimensioned("sycl::range", dimensions);
                Term::value(
                    ty,
                    Object::record(range.iter().copied().map(Object::Scalar)),
                    span,
                )
            }
            "size" | "get_count" => Term::scalar(Type::SIZE, self.product(range), span),
            _ => return None,
        })
    }

    pub(super) fn product(&mut self, factors: &[Register]) -> Register {
        let one = self.out.constant(1);
        (factors.iter()).fold(one, |all, &it| {
            self.out.binary(BinaryOperator::Multiply, all, it)
        })
    }

    /// Loads or updates what an `atomic_ref` or a pointer refers to, and returns the old value.
    pub(super) fn atomic_access(&mut self, atomic: &Term, writes: bool, span: Span) -> Term {
        let is_ref =
            (self.types().library_item(atomic.ty)).is_some_and(|it| it.name == "atomic_ref");
        let scope = match self.types().value_argument(atomic.ty, 2).filter(|_| is_ref) {
            Some(SUB_GROUP) => Scope::SubGroup,
            Some(WORK_GROUP) => Scope::WorkGroup,
            _ => Scope::Device,
        };
        self.atomic_access_in(scope, atomic, writes, span)
    }

    pub(super) fn atomic_access_in(
        &mut self,
        scope: Scope,
        atomic: &Term,
        writes: bool,
        span: Span,
    ) -> Term {
        let element = self.types().element(atomic.ty).unqualified();
        let pointer = self.pointer(atomic);
        let pointer = self.digest_of(&pointer);
        let old = self.access(
            pointer,
            element,
            writes.then_some(OPAQUE),
            Some(scope),
            span,
        );
        Term::scalar(element, old, span)
    }

    pub(super) fn atomic_method(
        &mut self,
        atomic: &Term,
        method: &str,
        terms: &[Term],
        span: Span,
    ) -> Option<Term> {
        let compares = method.starts_with("compare_exchange");
        let writes =
            compares || method.starts_with("fetch_") || matches!(method, "store" | "exchange");
        (writes || method == "load").then_some(())?;
        terms.iter().for_each(|term| self.give_away(term));
        let is_scope = |term: &Term| {
            (self.types().library_item(term.ty)).is_some_and(|it| it.name == "memory_scope")
        };
        let old = match terms.iter().any(is_scope) {
            true => self.atomic_access_in(Scope::Device, atomic, writes, span),
            false => self.atomic_access(atomic, writes, span),
        };
        let (true, Some(Form::Variable(expected))) = (compares, terms.first().map(|it| &it.form))
        else {
            return Some(old);
        };
        let value = self.load(&old);
        self.overwrite(expected, &value);
        Some(Term::scalar(Type::BOOL, self.truth(&old), span))
    }
}
