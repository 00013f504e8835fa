//! `malloc` and `free`, of C and of SYCL.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::size::Size;
use syclcheck_graph::{ContextId, Deallocator, ListKind, Owner, RegionKind, UsmKind};

use super::{Language, Models, contracts};
use crate::library::Allocator;
use crate::machine::value::{Form, Operand, Place, Value};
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
        contracts::note_allocation(self, region, explicit, rest, span);
        if matches!(kind, RegionKind::Usm(_)) {
            self.graph[region].context = self.context_among(rest);
            self.watch_for_leak(region);
        }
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

    /// `posix_memalign`, which is assumed to succeed.
    pub(super) fn allocate_into(
        &mut self,
        target: &Operand,
        bytes: &Operand,
        span: Span,
    ) -> Operand {
        let pointer = self.call_allocate(Allocator::HOST, &[], std::slice::from_ref(bytes), span);
        let variable = self.machine().dereference(target, span);
        self.cpp.assign(None, variable, pointer, span);
        Operand::integer(Type::INT, Size::default(), span)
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
        if let Some((pointer, rest)) = operands.split_first() {
            let by = match rest {
                [] => Deallocator::Host,
                _ => Deallocator::Sycl(self.context_among(rest)),
            };
            self.deallocate(pointer, by, span);
        }
        Operand::void(span)
    }

    pub(super) fn deallocate(&mut self, pointer: &Operand, by: Deallocator, span: Span) {
        let mut place = self.machine().pointer(pointer);
        let is_variable = matches!(place, Place::Cell(cell) if !self.store[cell].external);
        if is_variable && by != Deallocator::Host {
            place = self.machine().in_memory(&place, span);
        }
        let Some(region) = place.region() else {
            return;
        };
        // The graph can't say when a host task frees.
        if self.command.is_some() {
            self.machine().publish(&Value::Pointer(place.clone()), span);
        }
        self.note_deallocation(&place, by, pointer.cell(), span);
        self.free(region, span);
    }

    /// `allocate` and `deallocate` of a `usm_allocator`.
    pub(super) fn allocator_method(
        &mut self,
        allocator: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let context = self.context_of(allocator);
        match (method, operands) {
            ("allocate", [count]) => {
                let kind = RegionKind::Usm(usm_kind(self.types().value_argument(allocator.ty, 1))?);
                let element = self.types().type_argument(allocator.ty, 0);
                let count = self.cpp.integer(count);
                let region = (self.machine()).allocate(kind, element, Some(count), false, span);
                self.graph[region].context = context;
                contracts::note_allocator(self, region, allocator, span);
                self.watch_for_leak(region);
                let ty = self.types_mut().pointer(element);
                Some(Operand::value(
                    ty,
                    Value::Pointer(Place::start_of(region)),
                    span,
                ))
            }
            ("deallocate", [pointer, _]) => {
                self.deallocate(pointer, Deallocator::Sycl(context), span);
                Some(Operand::void(span))
            }
            _ => None,
        }
    }

    /// The context of the first queue, context or allocator among the operands.
    pub(super) fn context_among(&self, operands: &[Operand]) -> Option<ContextId> {
        operands.iter().find_map(|operand| self.context_of(operand))
    }

    /// The operand's context, without creating a stand-in for an unknown operand.
    pub(super) fn context_of(&self, operand: &Operand) -> Option<ContextId> {
        let value = match &operand.form {
            Form::Value(value) => value,
            _ => &self.store[operand.cell()?].value,
        };
        match *value {
            Value::Queue(queue) => self.graph[queue].context,
            Value::Context(context) => Some(context),
            Value::Allocator(context, _) => context,
            _ => None,
        }
    }

    pub(super) fn new_context(&mut self) -> Value {
        Value::Context(ContextId::Built(
            self.store.add(Type::UNKNOWN, Value::Empty).0,
        ))
    }
}

/// The kind for an enumerator of `usm::alloc`.
pub(super) fn usm_kind(enumerator: Option<i64>) -> Option<UsmKind> {
    [UsmKind::Host, UsmKind::Device, UsmKind::Shared]
        .get(usize::try_from(enumerator?).ok()?)
        .copied()
}
