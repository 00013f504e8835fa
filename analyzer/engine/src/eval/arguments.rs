//! Passes arguments to parameters.

use syclcheck_front::syntax::ast::Parameter;
use syclcheck_graph::size::{Origin, Size, Variable};

use super::Evaluator;
use crate::ledger::Metered;
use crate::machine::value::{Operand, Place, Value};
use crate::models::Concrete;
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
        let (head, signature, home) = self.sema.callee_parts(chosen.callee);
        let missing = signature
            .parameters
            .iter()
            .skip(operands.len())
            .filter_map(|parameter| parameter.default.as_ref());
        for default in missing {
            let scope = self.sema.scopes.open(home, ScopeKind::Parameters);
            head.into_iter()
                .for_each(|head| self.sema().bind_parameters(head, &chosen.arguments, scope));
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
            .for_each(|extra| self.machine().escape_operand(extra));
        let pass = |(operand, &ty): (&Operand, &Type)| match self.sema.types.is_reference(ty) {
            true => self.bind_reference(operand, self.sema.types.referee(ty)),
            false => {
                let value = self.convert(operand, ty);
                Place::Cell(self.machine().temporary_cell(ty, value))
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
        let origin = match self.frame.is_main {
            true => Origin::Input,
            false if self.agenda.entry_points.has_known_caller => Origin::Unknown,
            false => Origin::Parameter,
        };
        let place = |&ty: &Type| {
            let ty = self.sema.types.referee(ty);
            let cell = self.machine.external_cell(ty);
            if let Some(ty) = ty.builtin().filter(|it| it.is_integer() && it.bytes() >= 4) {
                let size = Variable::as_given(|| Size::given(origin, ty.is_unsigned()));
                self.machine.store[cell].value = Value::Integer(size);
            }
            Place::Cell(cell)
        };
        let places: Vec<_> = parameters.iter().map(place).collect();
        if let Some(first) = written.first().filter(|_| self.frame.is_main) {
            Concrete::of(self).and_then(|mut it| it.pass_command_line(&places, first.span));
        }
        self.declare_parameters(written, parameters, places, scope);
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
            let local = |(ty, place)| {
                self.machine()
                    .local(name, ty, place, Constness::RunTime, parameter.span)
            };
            let entity = match parameter.pack {
                true => Entity::Pack(given.by_ref().take(pack_length).map(local).collect()),
                false => given.next().map_or(Entity::Unknown, local),
            };
            self.sema.scopes.declare(scope, name, entity);
        }
    }

    pub(super) fn receiver(&mut self, id: FunctionId, object: Option<&Operand>) -> Option<Operand> {
        let (function, object) = (self.sema.entities[id], object?);
        let ty = self.sema.entities[function.class?].ty;
        let place = self.machine().materialize(object);
        Some(Operand::place(
            ty.const_if(function.syntax.signature.is_const),
            self.machine().view_as(place, object.ty, ty),
            object.span,
        ))
    }
}
