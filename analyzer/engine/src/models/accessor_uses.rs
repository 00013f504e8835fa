//! Subscripts, pointers and queries of accessors.

use crate::library::space;
use crate::library::target;
use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessMode, AccessorId, AccessorKind, MemberPath, Target};

use super::indices::{linear, product};
use super::{CallSite, Language, Models, contracts};
use crate::machine::value::{Location, Operand, Place, Value};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn subscript_accessor(
        &mut self,
        object: &Operand,
        index: &Operand,
        span: Span,
    ) -> Operand {
        let dimensions = self.buffer_dimensions(object.ty);
        let (accessor, earlier) = match self.machine().peek(object) {
            Value::Accessor(accessor) => (Some(accessor), Rc::default()),
            Value::Row(accessor, earlier) => (Some(accessor), earlier),
            _ => (None, Rc::default()),
        };
        let given = self.dimensions_given(index);
        if dimensions > 1 && given == 1 {
            let subscript = earlier
                .iter()
                .cloned()
                .chain([self.cpp.integer(index)])
                .collect();
            let mut arguments = self.types().library_arguments(object.ty).to_vec();
            arguments[1] = Argument::Value(Type::INT, dimensions as i128 - 1);
            let ty = self
                .types()
                .library_item(object.ty)
                .map_or(Type::UNKNOWN, |item| {
                    self.sema().library(item.path(), &arguments)
                });
            return Operand::value(
                ty,
                accessor.map_or(Value::Unknown, |accessor| Value::Row(accessor, subscript)),
                span,
            );
        }
        let is_understood = dimensions == 1 || dimensions > 1 && given == dimensions;
        let subscript = [&earlier[..], &self.sizes(index, dimensions)[..]].concat();
        let ty = if is_understood {
            self.referenced_type(object.ty)
        } else {
            Type::UNKNOWN
        };
        let place = match accessor {
            Some(accessor) if is_understood => self.accessor_element(accessor, subscript),
            Some(accessor) => Place::at(Target::Accessor(accessor), None),
            None => Place::Unknown,
        };
        if self.tables().accessor_mode(object.ty) == Some(AccessMode::Atomic) {
            return Operand::value(
                self.sema().library("sycl::atomic", &[Argument::Type(ty)]),
                Value::Pointer(place),
                span,
            );
        }
        Operand::place(ty, place, span)
    }

    fn referenced_type(&self, accessor: Type) -> Type {
        self.types()
            .element(accessor)
            .const_if(self.tables().accessor_mode(accessor) == Some(AccessMode::Read))
    }

    pub(super) fn accessor_element(&mut self, id: AccessorId, subscript: Vec<Size>) -> Place {
        let accessor = &self.graph[id];
        let whole = accessor
            .buffer
            .map_or(&accessor.range, |buffer| &self.graph[buffer].range);
        let position: Vec<Size> = subscript
            .iter()
            .zip(&accessor.offset)
            .map(|(at, origin)| at + origin)
            .collect();
        let bytes = accessor
            .element_bytes
            .filter(|_| whole.len() == subscript.len());
        let offset = bytes.map(|bytes| &linear(&position, whole) * &Size::from(bytes));
        Place::Memory(Rc::new(Location {
            target: Target::Accessor(id),
            offset,
            subscript,
            inside: None,
            member: MemberPath::new(),
            cell: None,
        }))
    }

    pub(super) fn accessor_method(
        &mut self,
        object: &Operand,
        method: &str,
        explicit: &[Argument],
        span: Span,
    ) -> Option<Operand> {
        let id = match self.machine().peek(object) {
            Value::Accessor(id) => Some(id),
            _ => None,
        };
        let (dimensions, element) = (
            self.buffer_dimensions(object.ty),
            self.referenced_type(object.ty),
        );
        let known = id
            .map(|id| &self.graph[id])
            .filter(|accessor| !accessor.range.is_empty());
        let (range, offset) = (
            known.map(|it| Rc::from(it.range.as_slice())),
            known.map(|it| Rc::from(it.offset.as_slice())),
        );
        let count = known.map(|accessor| product(&accessor.range));
        let size = |size| Operand::count(size, span);
        Some(match method {
            "size" | "get_count" => size(count),
            "byte_size" | "get_size" => size(
                count
                    .zip(self.sema().size_of(element))
                    .map(|(count, each)| &count * &Size::from(each)),
            ),
            "max_size" => size(None),
            "empty" | "is_placeholder" | "has_property" => Operand::of_type(Type::BOOL, span),
            "get_range" => self.index_result("sycl::range", range, dimensions, &[], span),
            "get_offset" => self.index_result("sycl::id", offset, dimensions, &[], span),
            "get_pointer" | "get_multi_ptr" => {
                let value = id.map_or(Value::Unknown, |id| {
                    Value::Pointer(contracts::pointer_of_accessor(self, id, span))
                });
                let ty = match self.tables().accessor_kind(object.ty) {
                    Some(AccessorKind::Host | AccessorKind::HostTask) => {
                        self.types_mut().pointer(element)
                    }
                    Some(kind)
                        if let ("get_multi_ptr", [decoration]) = (method, explicit)
                            && self.types().value_argument(object.ty, 3)
                                != Some(target::CONSTANT_BUFFER) =>
                    {
                        let space = if kind == AccessorKind::Local {
                            space::LOCAL
                        } else {
                            space::GLOBAL
                        };
                        let is_read =
                            self.tables().accessor_mode(object.ty) == Some(AccessMode::Read);
                        let element = Argument::Type(element.const_if(is_read));
                        self.sema().library(
                            "sycl::multi_ptr",
                            &[element, Argument::int(space), decoration.clone()],
                        )
                    }
                    _ => self.sema().library(
                        "sycl::multi_ptr",
                        &[Argument::Type(element), Argument::Unknown],
                    ),
                };
                Operand::value(ty, value, span)
            }
            "begin" | "cbegin" | "end" | "cend" => {
                let place = id.map(|id| self.accessor_iterator(id, method.ends_with("end")));
                Operand::value(
                    self.types_mut().pointer(element),
                    place.map_or(Value::Unknown, Value::Pointer),
                    span,
                )
            }
            _ => return None,
        })
    }

    /// An iterator is modelled as a pointer, if the accessor's elements are contiguous.
    pub(super) fn accessor_iterator(&mut self, id: AccessorId, at_end: bool) -> Place {
        let accessor = &self.graph[id];
        let is_whole = accessor
            .buffer
            .is_none_or(|buffer| self.graph[buffer].range == accessor.range);
        let first = match accessor.offset.as_slice() {
            [only] => Some(only.clone()),
            _ => (is_whole && !accessor.range.is_empty()).then(Size::default),
        };
        let position = first.map(|first| {
            if at_end {
                &first + &product(&accessor.range)
            } else {
                first
            }
        });
        Place::at(
            Target::Accessor(id),
            position
                .zip(accessor.element_bytes)
                .map(|(at, bytes)| &at * &Size::from(bytes)),
        )
    }

    /// The element type, the first element and the count of a range-based `for`.
    pub fn iterated(&mut self, range: Operand) -> (Type, Place, Size) {
        let span = range.span;
        let range = match range.list().and_then(|list| list.first()) {
            Some(first) => {
                let element = Argument::Type(self.types_mut().decay(first.ty));
                let ty = self.sema().library("std::initializer_list", &[element]);
                self.cpp.cast(range, ty, span)
            }
            None => range,
        };
        if let Some((start, count)) = self.machine().elements(&range) {
            return (self.types().element(range.ty), start, count);
        }
        let site = CallSite::at(span);
        let [first, last] = ["begin", "end"].map(|method| {
            self.cpp
                .call_method(&range, method.into(), None, &[], &site)
        });
        let element = self.types().element(first.ty);
        let (start, end) = (
            self.machine().pointer(&first),
            self.machine().pointer(&last),
        );
        let count = self
            .machine()
            .distance(&start, &end, element)
            .unwrap_or_else(Size::unknown_count);
        (element, start, count)
    }
}
