//! The library's free functions.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::{AccessKind, RegionKind};

use super::{CallSite, Language, Models};
use crate::library::{Class, Function, Item, Kind, Returns};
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
        if let Some(result) = self.call_utility(function, item, explicit, operands, site) {
            return result;
        }
        let all = if matches!(function, Function::Pure(_) | Function::PureByReference(_))
            && !operands.is_empty()
            && operands.iter().all(|it| self.is_concrete(it))
        {
            Constness::Unknown
        } else {
            Constness::RunTime
        };
        self.taint(all);
        match (function, operands) {
            (Function::Pure(returns), _) if item.name.ends_with("printf") => {
                operands.iter().for_each(|operand| self.print(operand));
                self.call_pure(returns, explicit, &[], span)
            }
            (Function::Query, [pointer, ..]) if item.name == "get_pointer_type" => {
                self.pointer_type(pointer, span)
            }
            (Function::Query, _) => Operand::inert(span),
            (Function::Pure(mut returns) | Function::PureByReference(mut returns), _) => {
                if let Returns::Scalar(builtin) = &mut returns {
                    *builtin = self.sema().model.of_library(item.name, *builtin);
                }
                self.call_pure(returns, explicit, operands, span)
            }
            (Function::Touches, _) => {
                operands
                    .iter()
                    .for_each(|operand| self.use_without_keeping(operand, AccessKind::Unknown));
                Operand::inert(span)
            }
            (Function::Allocate(kind), _) => {
                self.call_allocate(item, kind, explicit, operands, span)
            }
            (Function::AllocateZeroed, _) => self.call_calloc(operands, span),
            (Function::Free, _) => self.call_free(operands, span),
            (Function::CopyBytes, [to, from, bytes]) => {
                self.move_bytes(to, Some(from), bytes, span)
            }
            (Function::SetBytes, [to, _, bytes]) => self.move_bytes(to, None, bytes, span),
            (Function::Algorithm(algorithm), _) => {
                self.call_algorithm(algorithm, item.name, operands, span)
            }
            (Function::Exit | Function::Abort, _) => {
                let succeeds = function == Function::Exit
                    && operands
                        .first()
                        .is_some_and(|status| self.cpp.truth(status).known() != Some(true));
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
                let element = Argument::Type(self.types().element(pointer.ty));
                let space = explicit
                    .get(usize::from(item.name == "make_ptr"))
                    .cloned()
                    .unwrap_or(Argument::Unknown);
                let ty = self.sema().library("sycl::multi_ptr", &[element, space]);
                self.cpp.cast(pointer.clone(), ty, span)
            }
            (Function::MakeBuffer, _) if explicit.len() > 1 => {
                self.cpp.unknown_library_call(operands, false, span);
                let ty = self.sema().library("sycl::buffer", &explicit[1..]);
                self.machine().unknown_result(ty, span)
            }
            (Function::MakeSmartPointer, _) => {
                self.make_smart_pointer(item, explicit, operands, site)
            }
            _ => self.cpp.unknown_library_call(operands, true, span),
        }
    }

    fn call_pure(
        &mut self,
        returns: Returns,
        explicit: &[Argument],
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        operands.iter().for_each(|operand| self.inspect(operand));
        let float = Type::of(Builtin::Float);
        let ty = match returns {
            Returns::Scalar(builtin) => Type::of(builtin),
            Returns::Like(position) => operands
                .get(position)
                .map_or(Type::UNKNOWN, |like| like.ty.unqualified()),
            Returns::Promoted => operands
                .first()
                .and_then(|only| only.ty.builtin())
                .map_or(Type::UNKNOWN, |it| Type::of(it.promoted())),
            Returns::Floating
                if operands
                    .iter()
                    .all(|operand| operand.ty.unqualified() == float) =>
            {
                float
            }
            Returns::Floating
                if operands
                    .iter()
                    .all(|it| it.ty.builtin().is_some_and(|it| !it.is_long_double())) =>
            {
                Type::of(Builtin::Double)
            }
            _ => explicit.first().map_or(Type::UNKNOWN, Argument::ty),
        };
        let is_data = ty.builtin().is_some() || self.sema().is_plain_data(ty);
        if is_data {
            Operand::of_type(ty, span)
        } else {
            Operand::inert(span)
        }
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
        let region = match (self.types().kind(held), operands) {
            (TypeKind::Array(..), [count, ..]) => {
                let count = self.cpp.integer(count);
                self.new_elements(
                    RegionKind::Heap,
                    self.types().element(held),
                    count,
                    Some(&[]),
                    span,
                )
            }
            _ => {
                let value = self.cpp.construct(held, operands, &CallSite::at(span));
                self.new_object(held, value, span)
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
