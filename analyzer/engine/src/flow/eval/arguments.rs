//! Passes arguments to parameters.

use syclcheck_front::syntax::ast::Parameter;

use crate::flow::Evaluator;
use crate::flow::value::{CellId, Operand, Place, Value};
use crate::sema::entities::{Constness, Entity, FunctionId};
use crate::sema::overload::Candidate;
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::Type;

impl<'a> Evaluator<'a> {
    pub(super) fn with_default_arguments(
        &mut self,
        chosen: &Candidate,
        operands: &[Operand],
    ) -> Vec<Operand> {
        let mut all = operands.to_vec();
        let (head, signature, home) = self.callee_parts(chosen.callee);
        let missing = signature
            .parameters
            .iter()
            .skip(operands.len())
            .filter_map(|parameter| parameter.default.as_ref());
        for default in missing {
            let scope = self.scopes.open(home, ScopeKind::Parameters);
            head.into_iter()
                .for_each(|head| self.bind_parameters(head, &chosen.arguments, scope));
            all.push(
                self.deeper(default.span, Operand::unknown(default.span), |this| {
                    this.in_scope(scope, |this| this.evaluate(default))
                }),
            );
        }
        all
    }

    /// A parameter passed by value is a temporary of the caller's, as in the Itanium ABI.
    pub(super) fn pass_arguments(
        &mut self,
        operands: &[Operand],
        parameters: &[Type],
    ) -> Vec<Place> {
        operands
            .iter()
            .skip(parameters.len())
            .for_each(|extra| self.escape_operand(extra));
        let pass = |(operand, &ty): (&Operand, &Type)| match self.types.is_reference(ty) {
            true => self.bind_reference(operand, self.types.referee(ty)),
            false => {
                let value = self.convert(operand, ty);
                Place::Cell(self.temporary_cell(ty, value))
            }
        };
        operands.iter().zip(parameters).map(pass).collect()
    }

    pub fn declare_unknown_parameters(
        &mut self,
        written: &'a [Parameter],
        parameters: &[Type],
        scope: ScopeId,
    ) {
        let places = parameters
            .iter()
            .map(|&ty| Place::Cell(self.external_cell(self.types.referee(ty))))
            .collect();
        self.declare_parameters(written, parameters, places, scope);
    }

    pub(in crate::flow) fn external_cell(&mut self, ty: Type) -> CellId {
        let cell = self.store.add(ty, Value::Unknown);
        self.store[cell].external = true;
        cell
    }

    pub(super) fn declare_parameters(
        &mut self,
        written: &'a [Parameter],
        parameters: &[Type],
        places: Vec<Place>,
        scope: ScopeId,
    ) {
        let pack_length = (parameters.len() + 1).saturating_sub(written.len());
        let mut given = parameters.iter().copied().zip(places);
        for parameter in written {
            let name = parameter.name.unwrap_or_default();
            let local =
                |(ty, place)| self.local(name, ty, place, Constness::RunTime, parameter.span);
            let entity = match parameter.pack {
                true => Entity::Pack(given.by_ref().take(pack_length).map(local).collect()),
                false => given.next().map_or(Entity::Unknown, local),
            };
            self.scopes.declare(scope, name, entity);
        }
    }

    pub(super) fn receiver(&mut self, id: FunctionId, object: Option<&Operand>) -> Option<Operand> {
        let (function, object) = (self.entities[id], object?);
        let ty = self.entities[function.class?].ty;
        let place = self.materialize(object);
        Some(Operand::place(
            ty.const_if(function.syntax.signature.is_const),
            self.view_as(place, object.ty, ty),
            object.span,
        ))
    }
}
