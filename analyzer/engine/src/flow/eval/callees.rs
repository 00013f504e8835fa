//! The functions that a name may go to: through its arguments, the library, or an override.

use syclcheck_front::syntax::ast::{Name, Symbol};

use crate::flow::Evaluator;
use crate::flow::value::{Operand, Place};
use crate::library::{self, Kind};
use crate::sema::entities::{Entity, FunctionId};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::{Type, TypeKind};

impl<'a> Evaluator<'a> {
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
                    || all.iter().any(|&id| self.entities[id].class.is_some()) =>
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
            Entity::Functions(all) if all.iter().any(|&id| self.entities[id].class.is_some()) => {
                return None;
            }
            _ if name.segments.len() > 1 => return None,
            _ => {}
        }
        let associated = operands
            .iter()
            .filter_map(|operand| self.types.library_item(operand.ty))
            .map(|item| item.namespace);
        let used = self
            .scopes
            .outwards(self.scope)
            .flat_map(|id| self.scopes.usings(id))
            .filter_map(|&id| match self.scopes.kind(id) {
                ScopeKind::Namespace { library, .. } => library,
                _ => None,
            });
        associated.chain(used).chain([""]).find_map(|namespace| {
            library::find(namespace, name.last().as_str()).filter(is_function)
        })
    }

    pub(in crate::flow) fn is_namespace(&self, scope: ScopeId) -> bool {
        matches!(self.scopes.kind(scope), ScopeKind::Namespace { .. })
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
        for operand in operands {
            let ty = if self.types.is_pointer(operand.ty) {
                self.types.element(operand.ty)
            } else {
                operand.ty
            };
            let home = match *self.types.kind(ty) {
                TypeKind::Class(class) => self.entities[self.entities[class].template].scope,
                TypeKind::Enum(id) => self.entities[id].scope,
                _ => continue,
            };
            let mut found = self.friends_of(ty, name);
            if let Some(Entity::Functions(all)) = self
                .scopes
                .outwards(home)
                .find(|&id| self.is_namespace(id))
                .and_then(|id| self.scopes.get(id, name))
            {
                found.extend(all.iter());
            }
            found.retain(|id| !functions.contains(id));
            functions.extend(found);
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
        let function = self.entities[id];
        let name = function.syntax.name.last();
        if !self.is_virtual(self.entities[function.class?].ty, name) {
            return None;
        }
        let cell = receiver.cell();
        let Some(whole) = std::iter::successors(cell, |&cell| self.store[cell].derived)
            .last()
            .filter(|&cell| !self.store[cell].external)
        else {
            return Some((receiver.clone(), Vec::new()));
        };
        let ty = self.store[whole].ty.const_if(receiver.ty.is_const());
        let functions = match self.find_in_type(ty, name) {
            Entity::Functions(all) => all.to_vec(),
            _ => Vec::new(),
        };
        Some((
            Operand::place(ty, Place::Cell(whole), receiver.span),
            functions,
        ))
    }

    fn is_virtual(&mut self, ty: Type, name: Symbol) -> bool {
        let Some(body) = self.body_of(ty) else {
            return false;
        };
        let declares = body.is_dynamic
            && matches!(self.scopes.get(body.scope, name), Some(Entity::Functions(all))
                if all.iter().any(|&id| self.entities[id].syntax.specifiers.is_virtual));
        declares || body.bases.iter().any(|&base| self.is_virtual(base, name))
    }
}
