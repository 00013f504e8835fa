//! Finds a call's candidates: by argument-dependent lookup, in the library, or among overrides.

use syclcheck_front::syntax::ast::{Name, NameRoot, Symbol};

use super::{Evaluator, described};
use crate::library::{self, Kind};
use crate::machine::value::{CellId, Operand, Place};
use crate::sema::entities::{Entity, FunctionId};
use crate::sema::scope::{ScopeKind, Scopes};

impl<'a> Evaluator<'a> {
    /// The program's own functions that a call by this name may resolve to.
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

    /// The library function that a call by this name may resolve to, directly or by
    /// argument-dependent lookup.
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
            Entity::Functions(all) if let Some(item) = self.used_beside(all, name.last()) => {
                return Some(item);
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

    /// The library function that a `using` declaration has added to these overloads.
    fn used_beside(&self, all: &[FunctionId], name: Symbol) -> Option<&'static library::Item> {
        let scope = self.sema.entities[*all.last()?].scope;
        self.sema
            .entities
            .used_library_functions
            .get(&(scope, name))
            .copied()
    }

    /// Whether the functions that lookup found are the name's only candidates.
    pub(super) fn has_no_other_callee(
        &mut self,
        entity: &Entity,
        name: &Name,
        operands: &[Operand],
    ) -> bool {
        let is_qualified = name.segments.len() > 1;
        let is_closed = match entity {
            Entity::Functions(_) => true,
            // Not all C library functions are listed, but none takes a class of the program.
            Entity::Unknown => {
                !is_qualified
                    && operands
                        .iter()
                        .any(|it| self.sema.class_of(it.ty).is_some())
            }
            _ => false,
        };
        let scopes = &self.sema.scopes;
        let mut used = scopes.outwards(self.scope).flat_map(|id| scopes.usings(id));
        let uses_library = used.any(|&id| {
            matches!(
                scopes.kind(id),
                ScopeKind::Namespace {
                    library: Some(_),
                    ..
                }
            )
        });
        drop(used);
        // A header that is missing belongs to another library than a namespace that was read.
        let is_in_namespace = |&id: &FunctionId| self.sema.entities[id].scope != Scopes::GLOBAL;
        let has_read_all = match entity {
            Entity::Functions(all) if all.iter().all(is_in_namespace) => {
                !self.sema.entities.unparsed_names.contains(&name.last())
            }
            _ => self.has_read_all(&name.last()),
        };
        // The functions of the standard library and of SYCL are spelled in lower case.
        let may_be_library = !name.last().contains(|it: char| it.is_ascii_uppercase());
        is_closed
            && has_read_all
            && (is_qualified || !uses_library || !may_be_library)
            && operands
                .iter()
                .all(|it| match may_be_library && !is_qualified {
                    true => self.sema().is_self_contained(it.ty),
                    false => self.sema().has_known_conversions(it.ty),
                })
    }

    /// Whether the name is qualified only by namespaces, and so may be declared in a header that
    /// was not read.
    pub(super) fn is_in_unread_namespace(&mut self, name: &'a Name) -> bool {
        let scope = self.scope;
        name.segments.len() > 1
            && (1..name.segments.len()).all(|count| {
                name.segments[count - 1].arguments.is_none()
                    && matches!(
                        self.sema().lookup_qualifier(name, count, scope),
                        Entity::Namespace(_) | Entity::Unknown
                    )
            })
            && !matches!(name.root, NameRoot::Type(_))
    }

    /// Whether the name lies in the namespace of oneMKL, oneMath or oneDPL.
    pub(super) fn is_in_oneapi(&mut self, name: &'a Name) -> bool {
        let scope = self.scope;
        (1..name.segments.len()).any(|count| {
            name.segments[count - 1].arguments.is_none()
                && matches!(self.sema().lookup_qualifier(name, count, scope), Entity::Namespace(id)
                    if matches!(self.sema.scopes.kind(id), ScopeKind::Namespace { library: Some(path), .. }
                        if path.starts_with("oneapi::")))
        })
    }

    /// The visible functions, and those found by argument-dependent lookup.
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

    /// For a virtual function, the complete object and its overriders. The list is empty if the
    /// dynamic type is unknown.
    pub(super) fn overrides(
        &mut self,
        id: FunctionId,
        receiver: &Operand,
    ) -> Option<(Operand, Vec<FunctionId>)> {
        let function = self.sema.entities[id];
        let name = function.syntax.name.last();
        let own_type = self.sema.entities[function.class?].ty;
        // A `[[functions]]` description holds for the overrides too.
        if function.head.is_some()
            || !self.sema().is_virtual(own_type, name)
            || described::is_described(&self.options.functions, &self.sema, id)
        {
            return None;
        }
        let store = &self.machine.store;
        let derived = |&cell: &CellId| store[cell].derived.filter(|_| !store[cell].is_incomplete);
        let Some(whole) = std::iter::successors(receiver.cell(), derived)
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
