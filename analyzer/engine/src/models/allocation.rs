//! `malloc` and `free`, of C and of SYCL.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::size::Size;
use syclcheck_graph::{ListKind, Owner, RegionKind, UsmKind};

use super::{Language, Models};
use crate::library::Allocator;
use crate::machine::value::{Operand, Place, Value};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn call_allocate(
        &mut self,
        Allocator {
            kind,
            is_aligned,
            is_annotated,
        }: Allocator,
        explicit: &[Argument],
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        let size_position = usize::from(is_aligned);
        let Some((count, rest)) = operands.get(size_position..).and_then(<[_]>::split_first) else {
            return Operand::unknown(span);
        };

        if !is_annotated {
            self.given_properties(rest, Owner::Allocation, ListKind::Plain, span);
        }
        let written_kind = rest.iter().find(|operand| {
            self.types()
                .library_item(operand.ty)
                .is_some_and(|item| item.name == "alloc")
        });
        let kind = match kind
            .or_else(|| usm_kind(self.cpp.integer(written_kind?).value()?.try_into().ok()))
        {
            Some(kind) => RegionKind::Usm(kind),
            None if rest.is_empty() => RegionKind::Heap,
            None => RegionKind::Unknown,
        };
        let (element, count) = (explicit.first().map(Argument::ty), self.cpp.integer(count));
        let region = self.machine().allocate(
            kind,
            element.unwrap_or(Type::of(Builtin::Char)),
            Some(count),
            false,
            span,
        );
        self.graph[region].external = false;
        let ty = match is_annotated {
            true => self.sema().library(
                "sycl::ext::oneapi::experimental::annotated_ptr",
                &[
                    Argument::Type(element.unwrap_or(Type::VOID)),
                    Argument::Unknown,
                ],
            ),
            false => self.types_mut().pointer(element.unwrap_or(Type::VOID)),
        };
        Operand::value(ty, Value::Pointer(Place::start_of(region)), span)
    }

    pub(super) fn call_calloc(&mut self, operands: &[Operand], span: Span) -> Operand {
        let bytes = operands.iter().fold(Size::from(1), |bytes, factor| {
            &bytes * &self.cpp.integer(factor)
        });
        let region = self.machine().allocate(
            RegionKind::Heap,
            Type::of(Builtin::Char),
            Some(bytes),
            true,
            span,
        );
        Operand::value(
            self.types_mut().pointer(Type::VOID),
            Value::Pointer(Place::start_of(region)),
            span,
        )
    }

    /// `get_pointer_type`.
    pub(super) fn pointer_type(&mut self, pointer: &Operand, span: Span) -> Operand {
        let kind = self
            .machine()
            .pointer(pointer)
            .region()
            .map(|region| self.graph[region].kind);
        let enumerator = match kind {
            Some(RegionKind::Usm(kind)) => {
                (0..3).find(|&enumerator| usm_kind(Some(enumerator)) == Some(kind))
            }
            Some(RegionKind::Heap | RegionKind::Variable) => Some(3),
            _ => None,
        };
        Operand::value(
            self.sema().library("sycl::usm::alloc", &[]),
            enumerator.map_or(Value::Unknown, |it| Value::number(it.into())),
            span,
        )
    }

    pub(super) fn call_free(&mut self, operands: &[Operand], span: Span) -> Operand {
        if let Some(region) = operands
            .first()
            .and_then(|pointer| self.machine().pointer(pointer).region())
        {
            self.free(region, span);
        }
        Operand::void(span)
    }
}

/// From an enumerator of `usm::alloc`.
pub(super) fn usm_kind(enumerator: Option<i64>) -> Option<UsmKind> {
    [UsmKind::Host, UsmKind::Device, UsmKind::Shared]
        .get(usize::try_from(enumerator?).ok()?)
        .copied()
}
