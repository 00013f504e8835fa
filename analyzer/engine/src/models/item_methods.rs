//! The methods of `item`, `nd_item`, `group` and similar classes.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::size::Size;

use super::indices::{linear, product};
use super::{CallSite, Language, Models};
use crate::library::Class;
use crate::machine::value::{Operand, Value, WorkItem};
use crate::sema::types::{Argument, Type};

/// Picks one of a work-item's ids or ranges.
type Part = fn(&WorkItem) -> &Rc<[Size]>;

/// A work-item's ids, and the range that they lie in.
type Space = (Part, Part);

const GLOBAL: Space = (|it| &it.global_id, |it| &it.range.global);
const LOCAL: Space = (|it| &it.local_id, |it| &it.range.local);
const GROUP: Space = (|it| &it.group_id, |it| &it.groups);

enum Shape {
    Id,
    Range,
    LinearId,
    LinearRange,
}

fn coordinate(class: Class, method: &str) -> Option<(Space, Shape)> {
    let own = if class == Class::Group { GROUP } else { GLOBAL };
    Some(match method {
        "get_id" => (own, Shape::Id),
        "get_range" => (own, Shape::Range),
        "get_linear_id" => (own, Shape::LinearId),
        "get_global_id" => (GLOBAL, Shape::Id),
        "get_global_range" => (GLOBAL, Shape::Range),
        "get_global_linear_id" => (GLOBAL, Shape::LinearId),
        "get_local_id" | "get_logical_local_id" | "get_physical_local_id" => (LOCAL, Shape::Id),
        "get_local_range"
        | "get_max_local_range"
        | "get_logical_local_range"
        | "get_physical_local_range" => (LOCAL, Shape::Range),
        "get_local_linear_id" => (LOCAL, Shape::LinearId),
        "get_local_linear_range" => (LOCAL, Shape::LinearRange),
        "get_group" | "get_group_id" => (GROUP, Shape::Id),
        "get_group_range" => (GROUP, Shape::Range),
        "get_group_linear_id" => (GROUP, Shape::LinearId),
        "get_group_linear_range" => (GROUP, Shape::LinearRange),
        _ => return None,
    })
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn work_item_method(
        &mut self,
        class: Class,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let (span, value) = (site.span, self.machine().peek(object));
        let dimensions = if class == Class::SubGroup {
            1
        } else {
            self.dimensions_of(object.ty).unwrap_or(0)
        };
        let item = match &value {
            Value::WorkItem(item)
                if !matches!(class, Class::SubGroup | Class::HierarchicalItem) =>
            {
                Some(&**item)
            }
            _ => None,
        };
        let pick = |part: Part| item.map(|item| part(item).clone());
        let count = if class == Class::SubGroup {
            Type::of(Builtin::UnsignedInt)
        } else {
            Type::SIZE
        };
        Some(match method {
            "get_group" if operands.is_empty() => Operand::value(
                self.sema().dimensioned("sycl::group", dimensions),
                value,
                span,
            ),
            "get_sub_group" => Operand::value(
                self.sema().library("sycl::sub_group", &[]),
                Value::Empty,
                span,
            ),
            "get_offset" => self.index_result(
                "sycl::id",
                pick(|it| &it.range.offset),
                dimensions,
                operands,
                span,
            ),
            "parallel_for_work_item" => self.for_each_work_item(dimensions, operands, site),
            "get_nd_range" => {
                Operand::of_type(self.sema().dimensioned("sycl::nd_range", dimensions), span)
            }
            _ => match coordinate(class, method)? {
                ((ids, _), Shape::Id) => {
                    self.index_result("sycl::id", pick(ids), dimensions, operands, span)
                }
                ((_, ranges), Shape::Range) => {
                    self.index_result("sycl::range", pick(ranges), dimensions, operands, span)
                }
                ((ids, ranges), Shape::LinearId) => {
                    let from_zero = |item: &&WorkItem| item.range.offset.iter().all(Size::is_zero);
                    let position = item
                        .filter(from_zero)
                        .map(|item| linear(ids(item), ranges(item)));
                    Operand::integer(count, position.unwrap_or_else(Size::unknown_count), span)
                }
                ((_, ranges), Shape::LinearRange) => Operand::integer(
                    count,
                    item.map_or_else(Size::unknown_count, |it| product(ranges(it))),
                    span,
                ),
            },
        })
    }

    /// `get_nd_item` and similar functions, which return an object of the class at this path.
    pub(super) fn this_work_item(
        &mut self,
        class: &'static str,
        explicit: &[Argument],
        span: Span,
    ) -> Operand {
        let ty = self.sema().library(class, explicit);
        let passed = self.command.as_ref().and_then(|it| it.work_item.clone());
        let is_plain = self.types().library_class(ty) == Some(Class::Item);
        let passed = passed.filter(|it| {
            self.dimensions_of(it.ty) == self.dimensions_of(ty)
                && match self.types().library_class(it.ty) {
                    Some(Class::Item) => is_plain,
                    passed => passed == Some(Class::NdItem),
                }
        });
        let value = passed.map_or(Value::Empty, |it| self.machine().peek(&it));
        Operand::value(ty, value, span)
    }

    fn for_each_work_item(
        &mut self,
        dimensions: usize,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let item = Operand::value(
            self.sema().dimensioned("sycl::h_item", dimensions),
            Value::Empty,
            site.span,
        );
        if let Some(body) = operands.last() {
            self.machine()
                .branch(&Value::Unknown, site.span, |cpp, taken| {
                    if taken {
                        Models::new(cpp).full_expression(site.span, |this| {
                            this.cpp
                                .call_object(body, std::slice::from_ref(&item), site)
                        });
                    }
                    Value::Empty
                });
        }
        Operand::void(site.span)
    }
}
