//! The methods of `item`, `nd_item`, `group` and their kin.

use std::rc::Rc;

use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::AccessKind;
use syclcheck_graph::size::Size;

use super::indices::{linear, product};
use super::{CallSite, Language, Models};
use crate::library::Class;
use crate::machine::value::{Operand, Value, WorkItem};
use crate::sema::types::Type;

/// Picks one of a work-item's ids or ranges.
type Part = fn(&WorkItem) -> &Rc<[Size]>;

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
        let is_group = matches!(class, Class::Group | Class::SubGroup);
        let (ids, ranges): (Part, Part) = match method {
            _ if method.contains("local") => (|it| &it.local_id, |it| &it.range.local),
            _ if method.contains("group") || is_group && !method.contains("global") => {
                (|it| &it.group_id, |it| &it.groups)
            }
            _ => (|it| &it.global_id, |it| &it.range.global),
        };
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
            "barrier" | "mem_fence" | "wait_for" => Operand::void(span),
            "leader" => Operand::of_type(Type::BOOL, span),
            "parallel_for_work_item" => self.for_each_work_item(dimensions, operands, site),
            _ if method.ends_with("linear_id") => {
                let from_zero = |item: &WorkItem| item.range.offset.iter().all(Size::is_zero);
                let position = item
                    .filter(|item| from_zero(item))
                    .map(|item| linear(ids(item), ranges(item)));
                Operand::integer(count, position.unwrap_or_else(Size::unknown_count), span)
            }
            _ if method.ends_with("linear_range") => Operand::integer(
                count,
                item.map_or_else(Size::unknown_count, |it| product(ranges(it))),
                span,
            ),
            _ if method.ends_with("_id") || method == "get_group" => {
                self.index_result("sycl::id", pick(ids), dimensions, operands, span)
            }
            "get_nd_range" => {
                Operand::of_type(self.sema().dimensioned("sycl::nd_range", dimensions), span)
            }
            _ if method.ends_with("_range") => {
                self.index_result("sycl::range", pick(ranges), dimensions, operands, span)
            }
            _ => {
                operands
                    .iter()
                    .for_each(|operand| self.use_without_keeping(operand, AccessKind::Unknown));
                Operand::inert(span)
            }
        })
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
