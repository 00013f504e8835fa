//! Captures that can't be passed to a device.

use syclcheck_front::syntax::ast::{FunctionBody, Name};
use syclcheck_graph::{BadCapture, CaptureProblem};

use super::{Language, Models};
use crate::ledger::Metered;
use crate::library::Class;
use crate::sema::deduce::Match;
use crate::sema::types::{Argument, Type, TypeKind};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn bad_captures(&mut self, ty: Type) -> Vec<BadCapture> {
        let mut found = Vec::new();
        match self.types().kind(ty).clone() {
            TypeKind::Closure(id) => {
                for capture in self
                    .cpp
                    .capture_list(id)
                    .fields
                    .iter()
                    .filter(|capture| capture.is_certain)
                {
                    let problem = match (capture.name == "this", capture.by_reference) {
                        (true, true) => {
                            (!capture.is_explicit).then_some(CaptureProblem::ImplicitThis)
                        }
                        (false, true) => Some(CaptureProblem::ByReference),
                        _ => self.copy_problem(capture.ty),
                    };
                    found.extend(problem.map(|problem| BadCapture {
                        name: capture.name.to_string(),
                        problem,
                        site: self.site(capture.span),
                    }));
                }
            }
            TypeKind::Class(_) if !self.is_claimed_copyable(ty) => {
                let body = self.sema().body_of(ty);
                for field in body.iter().flat_map(|body| &body.fields) {
                    let problem = if self.types().is_reference(field.ty) {
                        Some(CaptureProblem::ByReference)
                    } else {
                        self.copy_problem(field.ty)
                    };
                    found.extend(problem.map(|problem| BadCapture {
                        name: field.name.to_string(),
                        problem,
                        site: self.site(field.syntax.span),
                    }));
                }
            }
            _ => {}
        }
        found
    }

    /// Why a value of the type certainly can't be copied to a device.
    fn copy_problem(&mut self, ty: Type) -> Option<CaptureProblem> {
        let refused = |this: &Self| {
            Some(CaptureProblem::NotDeviceCopyable(
                this.tables().show_type(ty.unqualified()),
            ))
        };
        if self.tables().is_scalar(ty) || self.is_claimed_copyable(ty) {
            return None;
        }
        match (
            self.types().kind(ty).clone(),
            self.types().library_class(ty),
        ) {
            (_, Some(Class::Buffer)) => Some(CaptureProblem::Buffer),
            (
                _,
                Some(
                    Class::Vector
                    | Class::SharedPointer
                    | Class::UniquePointer
                    | Class::Function
                    | Class::HostOnly
                    | Class::Queue
                    | Class::Event,
                ),
            ) => refused(self),
            (TypeKind::Array(..), _) | (_, Some(Class::Array)) => {
                self.copy_problem(self.types().element(ty))
            }
            (TypeKind::Closure(_), _) => self
                .bad_captures(ty)
                .into_iter()
                .map(|inner| inner.problem)
                .next(),
            (TypeKind::Class(_), _) => {
                let body = self.sema().body_of(ty)?;
                let destroys = body.destructor.is_some_and(|id| {
                    matches!(
                        self.tables().entities[id].syntax.body,
                        FunctionBody::Present(_)
                    )
                });
                let parts = self.sema().part_types(ty)?;
                let holds = self.deeper(body.syntax.span, false, |this| {
                    parts
                        .into_iter()
                        .any(|part| this.copy_problem(part).is_some())
                });
                if destroys
                    || holds
                    || body.is_dynamic
                    || !self.sema().copy_constructors(&body).is_empty()
                {
                    refused(self)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Whether a specialisation of `is_device_copyable` may cover the type.
    fn is_claimed_copyable(&mut self, ty: Type) -> bool {
        let arguments = [Argument::Type(ty.unqualified())];
        self.tables()
            .entities
            .copyable_claims
            .clone()
            .into_iter()
            .any(|(claim, scope)| {
                let written = claim
                    .name
                    .as_ref()
                    .and_then(Name::last_arguments)
                    .and_then(|all| all.get(..1))
                    .unwrap_or_default();
                self.sema()
                    .match_pattern(&[], (claim.templates.last(), written, scope), &arguments)
                    .0
                    != Match::No
            })
    }
}
