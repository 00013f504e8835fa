//! The library's functions, constructors and methods, as far as they affect indices and memory.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Symbol};
use syclcheck_graph::kernel_code::{Operation, Register, Scope, Space, Statement};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Form, Object, Term};
use crate::library::{Class, Item};
use crate::models::CallSite;
use crate::sema::types::{Argument, Type};

impl Recorder<'_, '_> {
    pub(super) fn digest_all(&mut self, terms: &[Term]) -> Register {
        let zero = self.out.constant(0);
        terms.iter().fold(zero, |digest, term| {
            let register = self.register_of(term);
            self.out.digest(digest, register)
        })
    }

    pub(super) fn construct_library(&mut self, ty: Type, terms: &[Term], span: Span) -> Term {
        let (class, parts) = (self.class(ty), self.part_types(ty));
        let object = match (class, terms, parts) {
            (Some(Class::Id | Class::Range), [], Some(parts)) => {
                Object::record(vec![Object::Scalar(self.out.constant(0)); parts.len()])
            }
            (Some(Class::Id | Class::Range), [only], Some(parts)) => Object::record(
                self.coordinates(only, parts.len())
                    .into_iter()
                    .map(Object::Scalar),
            ),
            (Some(Class::Accessor | Class::LocalAccessor), [only], _)
                if self.class(only.ty) == class =>
            {
                self.load(only)
            }
            (
                Some(
                    Class::Id
                    | Class::Range
                    | Class::Vec
                    | Class::Marray
                    | Class::Pair
                    | Class::Tuple,
                ),
                _,
                Some(parts),
            ) if parts.len() == terms.len()
                && !parts.iter().any(|&it| self.types().is_reference(it)) =>
            {
                let part = |(term, ty): (&Term, Type)| {
                    let part = self.initialized(term, ty);
                    self.load(&part)
                };
                Object::record(terms.iter().zip(parts).map(part))
            }
            (Some(Class::AtomicRef), [only], _)
                if !self.cpp.sema.points(only.ty)
                    || self.types().element(ty) == only.ty.unqualified() =>
            {
                let referent = self.referent(only, self.types().element(ty));
                let address = self.address_of(&referent);
                self.load(&address)
            }
            (
                Some(Class::AtomicRef | Class::MultiPtr | Class::Annotated | Class::Span),
                [first, ..],
                _,
            ) => {
                return self.convert_pointer(first, ty);
            }
            _ if self.is_work_item(ty) => Object::Empty,
            (
                Some(
                    Class::Vec
                    | Class::Marray
                    | Class::Number(_)
                    | Class::Complex
                    | Class::ExactWidth
                    | Class::Empty,
                ),
                ..,
            ) => {
                let digest = self.digest_all(terms);
                return self.digested(ty, digest, span);
            }
            (Some(Class::Pair | Class::Tuple), ..) => {
                terms
                    .iter()
                    .for_each(|term| drop(self.unknown_part(term, Type::UNKNOWN, span)));
                return self.digested(ty, OPAQUE, span);
            }
            _ => {
                terms.iter().for_each(|term| self.give_away(term));
                return self.digested(ty, OPAQUE, span);
            }
        };
        Term::value(ty, object, span)
    }

    pub(super) fn call_library_method(
        &mut self,
        object: &Term,
        name: Symbol,
        explicit: Option<&[Argument]>,
        terms: &[Term],
        span: Span,
    ) -> Term {
        let all = || [std::slice::from_ref(object), terms].concat();
        let Some(class) = self.class(object.ty) else {
            return self.call_unseen(&all(), Type::UNKNOWN, span);
        };
        if let Some(result) = self.modelled_method(class, object, name, terms, span) {
            return result;
        }
        let (receiver, operands) = (self.operand(object), self.operands(terms));
        let result =
            self.cpp
                .call_method(&receiver, name, explicit, &operands, &CallSite::at(span));
        match class {
            Class::Vec | Class::Marray | Class::Complex | Class::Number(_)
                if result.is_lvalue() =>
            {
                self.unknown_part(object, result.ty, span)
            }
            Class::Vec | Class::Marray | Class::Complex | Class::Number(_)
                if terms.is_empty() && object.object().is_some() =>
            {
                let digest = self.digest_all(&all());
                self.digested(result.ty, digest, span)
            }
            Class::Accessor
            | Class::LocalAccessor
            | Class::Stream
            | Class::Reducer
            | Class::Span
            | Class::Array
            | Class::KernelHandler => {
                terms.iter().for_each(|term| self.give_away(term));
                self.digested(result.ty, OPAQUE, span)
            }
            _ => self.call_unseen(&all(), result.ty, span),
        }
    }

    fn modelled_method(
        &mut self,
        class: Class,
        object: &Term,
        name: Symbol,
        terms: &[Term],
        span: Span,
    ) -> Option<Term> {
        let (method, element) = (name.as_str(), self.types().element(object.ty));
        Some(match (class, method, terms) {
            (_, "operator[]", [index])
            | (Class::Id | Class::Range, "get", [index])
            | (Class::Array, "at", [index]) => self.subscript(object, index, span),
            _ if self.is_work_item(object.ty) => {
                self.work_item_method(object, name, terms, span)?
            }
            (Class::Accessor | Class::LocalAccessor, ..) => {
                self.accessor_method(object, method, span)?
            }
            (Class::AtomicRef, ..) => self.atomic_method(object, method, terms, span)?,
            (Class::Range, "size", []) => {
                let sides = self.coordinates(object, self.dimensions(object.ty)?);
                Term::scalar(Type::SIZE, self.product(&sides), span)
            }
            (Class::Array | Class::Vec | Class::Marray, "size", []) => {
                let length = self.types().value_argument(object.ty, 1)?;
                Term::scalar(Type::SIZE, self.out.constant(length), span)
            }
            (Class::MultiPtr | Class::Annotated, "get" | "get_raw" | "get_decorated", [])
            | (Class::Array | Class::Span, "data" | "begin", []) => Term::value(
                self.cpp.sema.types.pointer(element),
                self.pointer(object),
                span,
            ),
            (Class::Vec, "load" | "store", [offset, pointer]) => {
                // A `vec` of three lanes takes the room of four, but loads and stores only three.
                self.types()
                    .value_argument(object.ty, 1)
                    .filter(|&it| it != 3)?;
                let is_same =
                    self.types().element(pointer.ty).unqualified() == element.unqualified();
                self.cpp.sema().size_of(object.ty).filter(|_| is_same)?;
                let (start, offset) = (self.pointer(pointer), self.integer(offset));
                let (start, stride) = (self.digest_of(&start), self.stride(object.ty));
                let memory = Term::new(
                    object.ty,
                    Form::Memory(self.out.advance(start, offset, stride)),
                    span,
                );
                let (to, from) = if method == "load" {
                    (object, &memory)
                } else {
                    (&memory, object)
                };
                let value = self.load(from);
                self.store(to, &value);
                Term::void(span)
            }
            (Class::Vec, _, []) if let Some(&[lane]) = crate::models::lanes(method).as_deref() => {
                self.part_of(object, lane as usize, element, span)
            }
            _ => return None,
        })
    }

    /// Calls a function that the program doesn't define, by its name. None if it has no model here.
    pub(super) fn call_library(
        &mut self,
        name: Symbol,
        item: Option<&'static Item>,
        explicit: &[Argument],
        terms: &[Term],
        span: Span,
    ) -> Option<Term> {
        if let [group, rest @ ..] = terms
            && let Some(result) = self.group_algorithm(name, group, rest, span)
        {
            return Some(result);
        }
        let empty = |ty| Term::value(ty, Object::Empty, span);
        Some(match (name.as_str(), terms) {
            ("move" | "forward" | "fpga_reg", [only]) => only.clone(),
            ("min", [a, b]) => self.integer_function(Operation::Minimum, a, b, span)?,
            ("max", [a, b]) => self.integer_function(Operation::Maximum, a, b, span)?,
            ("mul24" | "__mul24" | "__umul24", [a, b]) => {
                self.binary(BinaryOperator::Multiply, a.clone(), b.clone(), span)
            }
            ("mad24", [a, b, c]) => {
                let product = self.binary(BinaryOperator::Multiply, a.clone(), b.clone(), span);
                self.binary(BinaryOperator::Add, product, c.clone(), span)
            }
            ("clamp", [value, low, high]) => {
                let raised = self.integer_function(Operation::Maximum, value, low, span)?;
                self.integer_function(Operation::Minimum, &raised, high, span)?
            }
            ("swap", [a, b]) => {
                let (first, second) = (self.take(a), self.take(b));
                self.store(a, &second);
                self.store(b, &first);
                Term::void(span)
            }
            ("get", [tuple])
                if matches!(self.class(tuple.ty), Some(Class::Pair | Class::Tuple)) =>
            {
                let position = usize::try_from(explicit.first()?.value()?).ok()?;
                let ty = *self.part_types(tuple.ty)?.get(position)?;
                self.part_of(tuple, position, ty, span)
            }
            ("make_pair" | "make_tuple", _) => {
                let ty = self.library_result(item, explicit, terms, span);
                self.construct(ty, terms, span)
            }
            ("tie", _) => {
                terms
                    .iter()
                    .for_each(|term| drop(self.unknown_part(term, Type::UNKNOWN, span)));
                Term::opaque(Type::UNKNOWN, span)
            }
            ("address_space_cast" | "make_ptr", [pointer]) => {
                let ty = self.library_result(item, explicit, terms, span);
                self.convert_pointer(pointer, ty)
            }
            ("group_local_memory" | "group_local_memory_for_overwrite", [_, ..]) => {
                let held = explicit.first()?.ty();
                let ty = self.cpp.sema().library(
                    "sycl::multi_ptr",
                    &[Argument::Type(held), Argument::Unknown],
                );
                Term::scalar(ty, self.allocate(held, Space::Local, span), span)
            }
            ("get_nd_item" | "this_nd_item", []) => {
                empty(self.cpp.sema().library("sycl::nd_item", explicit))
            }
            ("get_work_group" | "this_group", []) => {
                empty(self.cpp.sema().library("sycl::group", explicit))
            }
            ("get_sub_group" | "this_sub_group", []) => {
                empty(self.cpp.sema().library("sycl::sub_group", &[]))
            }
            ("atomic_fence", _) => {
                self.has_fence = true;
                Term::void(span)
            }
            (name, [target, rest @ ..])
                if name.starts_with("atomic_")
                    && (self.cpp.sema.points(target.ty)
                        || self.class(target.ty) == Some(Class::AtomicRef)) =>
            {
                rest.iter().for_each(|term| self.give_away(term));
                self.atomic_access_in(Scope::Device, target, name != "atomic_load", span)
            }
            ("assert", [condition]) => {
                let holds = self.truth(condition);
                self.out.push(Statement::Assume(holds));
                Term::void(span)
            }
            ("exit" | "abort", _) => {
                self.out.push(Statement::Stop);
                Term::void(span)
            }
            _ => return None,
        })
    }

    fn integer_function(
        &mut self,
        operation: Operation,
        a: &Term,
        b: &Term,
        span: Span,
    ) -> Option<Term> {
        let common = self.integer_type(a.ty)?.common(self.integer_type(b.ty)?);
        let ty = if a.ty.is_unknown() {
            a.ty
        } else {
            Type::of(common)
        };
        let (a, b) = (self.register_of(a), self.register_of(b));
        Some(Term::scalar(
            ty,
            self.out.compute(operation, a, b, common),
            span,
        ))
    }

    fn library_result(
        &mut self,
        item: Option<&'static Item>,
        explicit: &[Argument],
        terms: &[Term],
        span: Span,
    ) -> Type {
        let (operands, site) = (self.operands(terms), CallSite::at(span));
        item.map_or(Type::UNKNOWN, |item| {
            self.cpp
                .models()
                .call_library(item, Some(explicit), &operands, &site)
                .ty
        })
    }

    /// Calls any other library function. One that takes only numbers is a pure function of them.
    pub(super) fn call_unmodelled(
        &mut self,
        item: Option<&'static Item>,
        explicit: &[Argument],
        terms: &[Term],
        span: Span,
    ) -> Term {
        let ty = self.library_result(item, explicit, terms, span);
        let may_be_group_call =
            item.is_some_and(|it| it.name.contains("group") || it.name.starts_with("joint_"));
        let takes_numbers = terms.iter().all(|it| {
            !self.points(it.ty)
                && (self.cpp.sema().is_plain_data(it.ty) || it.ty.is_unknown() && item.is_some())
        });
        if !may_be_group_call && !terms.is_empty() && takes_numbers {
            let digest = self.digest_all(terms);
            return self.digested(ty, digest, span);
        }
        let by_value: Vec<Term> = (terms.iter())
            .map(|it| match self.cpp.sema.is_scalar(it.ty) {
                true => Term::value(it.ty, self.load(it), it.span),
                false => it.clone(),
            })
            .collect();
        self.call_unseen(&by_value, ty, span)
    }
}
