//! The functions that a name may go to: through its arguments, the library, or an override.

use syclcheck_front::syntax::ast::{Name, Symbol};

use super::Evaluator;
use crate::library::{self, Kind};
use crate::machine::value::{Operand, Place};
use crate::sema::entities::{Entity, FunctionId};
use crate::sema::scope::ScopeKind;

impl Evaluator<'_> {
    /// The program's own functions that a call by this name may go to.
    pub fn callable_functions(
        &mut self,
        entity: &Entity,
        name: &Name,
        operands: &[Operand],
    ) -> Vec<FunctionId> {
        match entity {
            Entity::Functions(all)
                if name.segments.len() > 1
                    || all.iter().any(|&id| self.sema.entities[id].class.is_some()) =>
            {
                all.to_vec()
            }
            _ if name.segments.len() > 1 => Vec::new(),
            _ => self.with_associated(Some(entity.clone()), name.last(), operands),
        }
    }

    /// The library function that a call by this name may go to, found directly or through its arguments.
    pub fn library_callee(
        &mut self,
        entity: &Entity,
        name: &Name,
        operands: &[Operand],
    ) -> Option<&'static library::Item> {
        let is_function = |item: &&library::Item| matches!(item.kind, Kind::Function(_));
        match entity {
            &Entity::Library(item, _) => return Some(item).filter(is_function),
            Entity::Functions(all)
                if all.iter().any(|&id| self.sema.entities[id].class.is_some()) =>
            {
                return None;
            }
            _ if name.segments.len() > 1 => return None,
            _ => {}
        }
        let associated = operands
            .iter()
            .filter_map(|operand| self.sema.types.library_item(operand.ty))
            .map(|item| item.namespace);
        let used = self
            .sema
            .scopes
            .outwards(self.scope)
            .flat_map(|id| self.sema.scopes.usings(id))
            .filter(|used| self.scope.point.sees(used.point))
            .filter_map(|&id| match self.sema.scopes.kind(id) {
                ScopeKind::Namespace { library, .. } => library,
                _ => None,
            });
        associated.chain(used).chain([""]).find_map(|namespace| {
            library::find(namespace, name.last().as_str()).filter(is_function)
        })
    }

    /// The visible functions, and those found through the arguments' classes and namespaces.
    pub(super) fn with_associated(
        &mut self,
        visible: Option<Entity>,
        name: Symbol,
        operands: &[Operand],
    ) -> Vec<FunctionId> {
        let mut functions = match visible {
            Some(Entity::Functions(all)) => all.to_vec(),
            _ => Vec::new(),
        };
        let scope = self.scope;
        for operand in operands {
            self.sema()
                .add_associated(operand.ty, name, scope, &mut functions);
        }
        functions
    }

    /// For a virtual function: the whole object, and its functions of that name. There are none where
    /// its dynamic type is unknown.
    pub(super) fn overrides(
        &mut self,
        id: FunctionId,
        receiver: &Operand,
    ) -> Option<(Operand, Vec<FunctionId>)> {
        let function = self.sema.entities[id];
        let name = function.syntax.name.last();
        let own_type = self.sema.entities[function.class?].ty;
        if !self.sema().is_virtual(own_type, name) {
            return None;
        }
        let cell = receiver.cell();
        let Some(whole) = std::iter::successors(cell, |&cell| self.machine.store[cell].derived)
            .last()
            .filter(|&cell| !self.machine.store[cell].external)
        else {
            return Some((receiver.clone(), Vec::new()));
        };
        let ty = self.machine.store[whole]
            .ty
            .const_if(receiver.ty.is_const());
        let functions = match self.sema().find_in_type(ty, name) {
            Entity::Functions(all) => all.to_vec(),
            _ => Vec::new(),
        };
        Some((
            Operand::place(ty, Place::Cell(whole), receiver.span),
            functions,
        ))
    }
}
