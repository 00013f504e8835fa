//! The library's free functions.

use syclcheck_graph::RegionKind;

use super::{CallSite, Concrete, Language, Models, contracts};
use crate::library::{Class, Effect, Function, Item, Kind};
use crate::machine::value::Operand;
use crate::sema::entities::Constness;
use crate::sema::types::{Argument, Type, TypeKind};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub fn call_library(
        &mut self,
        item: &'static Item,
        explicit: Option<&[Argument]>,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let (Kind::Function(function), span) = (item.kind, site.span) else {
            return Operand::unknown(site.span);
        };
        let explicit = explicit.unwrap_or_default();
        if let Some(overloads) = self.summaries_of(item, operands) {
            return self.call_toolkit(item.name, overloads, explicit, operands, site);
        }
        if let Some(result) = self.call_utility(function, item, explicit, operands, site) {
            return result;
        }
        if let Some(result) =
            Concrete::of(self.cpp).and_then(|mut it| it.call(item.name, operands, span))
        {
            self.taint(Constness::Unknown);
            return result;
        }
        let may_be_constant = matches!(function, Function::Described(_))
            && !operands.is_empty()
            && operands.iter().all(|it| self.is_concrete(it));
        self.taint(if may_be_constant {
            Constness::Unknown
        } else {
            Constness::RunTime
        });
        let result = self.call_run_time(function, item, explicit, operands, site);
        result.unwrap_or_else(|| self.decline(item.name, operands, span))
    }

    /// None for an overload that has no model.
    fn call_run_time(
        &mut self,
        function: Function,
        item: &'static Item,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let span = site.span;
        Some(match (function, operands) {
            (Function::Described(description), _) => {
                self.call_described(item.name, &description, explicit, operands, span)?
            }
            (Function::Print(output), _) => self.call_printf(output, operands, span)?,
            (Function::PointerKind, [pointer, ..]) => self.pointer_type(pointer, span),
            (Function::Throw, _) => {
                self.cpp.throw(span);
                Operand::void(span)
            }
            (Function::Allocate(allocator), _) => {
                self.call_allocate(allocator, explicit, operands, span)
            }
            (Function::AllocateZeroed, _) => self.call_calloc(operands, span),
            (Function::AllocateInto, [target, _, bytes]) => self.allocate_into(target, bytes, span),
            (Function::Free, _) => self.call_free(operands, span),
            (Function::CopyBytes, [to, from, bytes]) => {
                self.move_bytes(to, Some(from), bytes, span)
            }
            (Function::SetBytes, [to, byte, bytes]) => {
                self.apply(Effect::Value, byte);
                self.move_bytes(to, None, bytes, span)
            }
            (Function::Algorithm(overloads), _) => {
                let result = self.call_algorithm(item.name, overloads, operands, span);
                result.unwrap_or_else(|| {
                    self.decline_by_value(item.name, operands, span);
                    Operand::unknown(span)
                })
            }
            (Function::Exit | Function::Abort, _) => {
                let succeeds = function == Function::Exit
                    && operands
                        .first()
                        .is_some_and(|status| self.cpp.truth(status).known() != Some(true));
                if function == Function::Exit {
                    self.cpp.run_exit_code(span);
                }
                self.stop(!succeeds, span);
                Operand::void(span)
            }
            (Function::Reduction, _) => self.make_reduction(operands, span),
            (Function::Enqueue, [receiver, rest @ ..])
                if matches!(
                    self.types().library_class(receiver.ty),
                    Some(Class::Queue | Class::Handler)
                ) =>
            {
                self.cpp.call_method(
                    receiver,
                    member_for(item.name).into(),
                    Some(explicit),
                    rest,
                    site,
                )
            }
            (Function::PointerCast, [pointer]) => {
                let (element, rest) = match explicit {
                    [element, rest @ ..] if item.name == "make_ptr" => (element.clone(), rest),
                    _ => (Argument::Type(self.types().element(pointer.ty)), explicit),
                };
                // The address space, and perhaps the decoration.
                let rest = match rest {
                    [] => &[Argument::Unknown],
                    _ => &rest[..rest.len().min(2)],
                };
                let ty = self
                    .sema()
                    .library("sycl::multi_ptr", &[&[element], rest].concat());
                self.cpp.cast(pointer.clone(), ty, span)
            }
            (Function::GroupLocalMemory, [_, initializers @ ..]) => {
                contracts::group_local_memory(self, explicit.first()?.ty(), initializers, span)
            }
            (Function::MakeBuffer, _) if explicit.len() > 1 => {
                self.decline_by_value(item.name, operands, span);
                let ty = self.sema().library("sycl::buffer", &explicit[1..]);
                self.machine().unknown_result(ty, span)
            }
            (Function::MakeSmartPointer, _) => {
                self.make_smart_pointer(item, explicit, operands, site)
            }
            _ => return None,
        })
    }

    fn make_smart_pointer(
        &mut self,
        item: &Item,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let (held, span) = (
            explicit.first().map_or(Type::UNKNOWN, Argument::ty),
            site.span,
        );
        let ty = self.sema().library(
            if item.name == "make_shared" {
                "std::shared_ptr"
            } else {
                "std::unique_ptr"
            },
            &[Argument::Type(held)],
        );
        let kind = if self.sema().may_have_own_allocator(held) {
            RegionKind::Unknown
        } else {
            RegionKind::Heap
        };
        let region = match (self.types().kind(held), operands) {
            (TypeKind::Array(..), [count, ..]) => {
                let count = self.cpp.integer(count);
                self.new_elements(kind, self.types().element(held), count, Some(&[]), span)
            }
            _ => {
                let value = self.cpp.construct(held, operands, &CallSite::at(span));
                self.new_object(kind, held, value, span)
            }
        };
        let owner = self.own(region);
        self.machine().temporary(ty, owner, span)
    }
}

/// The member of a queue or handler that does what the free function does.
fn member_for(function: &str) -> &str {
    match function {
        "submit_with_event" | "submit_tracked" => "submit",
        "nd_launch" | "launch" => "parallel_for",
        "launch_task" => "single_task",
        "barrier" | "partial_barrier" => "ext_oneapi_barrier",
        other => other,
    }
}
