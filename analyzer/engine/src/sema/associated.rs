//! Argument-dependent lookup.

use std::rc::Rc;

use syclcheck_front::syntax::ast::{Declaration, Symbol};

use super::classes::friend_name;
use super::entities::{Entity, FunctionId};
use super::scope::{Point, ScopeId, ScopeKind};
use super::types::{Argument, TemplateName, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::ledger::Metered;

/// The associated namespaces and classes of a type.
#[derive(Default)]
pub struct Associated {
    namespaces: Vec<ScopeId>,
    /// The scopes of the classes that define friends.
    classes: Vec<ScopeId>,
    /// A class was still being completed, so there may be more.
    is_partial: bool,
    /// They include a namespace of the library, or an unknown base.
    has_library: bool,
}

fn add_once(all: &mut Vec<ScopeId>, scope: ScopeId) {
    if !all.contains(&scope) {
        all.push(scope);
    }
}

impl Tables<'_> {
    fn associate_namespace(&self, inner: ScopeId, found: &mut Associated) {
        let Some(mut home) = self
            .scopes
            .outwards(inner)
            .find(|&id| self.is_namespace(id))
        else {
            return;
        };
        while self.scopes.is_inline(home) {
            home = self.scopes.parent(home).unwrap_or(home);
        }
        let mut pending = vec![home];
        while let Some(namespace) = pending.pop() {
            add_once(&mut found.namespaces, namespace);
            let is_inside = |&&id: &&ScopeId| {
                self.scopes.is_inline(id) && self.scopes.parent(id) == Some(namespace)
            };
            pending.extend(self.scopes.usings(namespace).iter().filter(is_inside));
        }
    }

    /// Whether a call here may depend on template parameters, and so is looked up at instantiation.
    pub(super) fn may_be_dependent(&self, scope: ScopeId) -> bool {
        self.is_in_template(scope)
            || self.scopes.kind(scope) == ScopeKind::Parameters
            || matches!(self.scopes.kind(scope), ScopeKind::Expansion(_))
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// Adds the functions that a call in the scope finds through an argument of the type.
    pub fn add_associated(
        &mut self,
        ty: Type,
        name: Symbol,
        scope: ScopeId,
        functions: &mut Vec<FunctionId>,
    ) {
        if ty.builtin().is_some() {
            return;
        }
        let associated = self.associated(ty.unqualified());
        let mut add = |entity: Option<&Entity>| {
            // Usually these are the functions that ordinary lookup has already found.
            if let Some(Entity::Functions(all)) = entity
                && !functions.starts_with(all)
            {
                let known = functions.len();
                for id in all.iter() {
                    if !functions[..known].contains(id) {
                        functions.push(*id);
                    }
                }
            }
        };
        for &class in &associated.classes {
            add(self.scopes.get(class, friend_name(name)));
        }
        let namespaces = associated.namespaces.iter();
        let seen = namespaces.flat_map(|&it| self.namespaces_seen_from(it, scope));
        for namespace in seen.flatten() {
            let found = match self.scopes.visible(namespace.at(Point::ANYWHERE), name) {
                Some((_, point)) if !scope.point.sees(point) && !self.may_be_dependent(scope) => {
                    self.scopes.visible(namespace.at(scope.point), name)
                }
                all => all,
            };
            add(found.map(|(entity, _)| entity));
        }
    }

    pub fn is_associated_with_library(&mut self, ty: Type) -> bool {
        self.associated(ty.unqualified()).has_library
    }

    fn associated(&mut self, ty: Type) -> Rc<Associated> {
        if let Some(known) = self.entities.associated.get(&ty) {
            return known.clone();
        }
        let mut found = Associated::default();
        let parts: Vec<Argument> = match self.types.kind(ty).clone() {
            TypeKind::Pointer(inner)
            | TypeKind::Reference(inner)
            | TypeKind::RvalueReference(inner)
            | TypeKind::Array(inner, _) => vec![Argument::Type(inner)],
            TypeKind::Function(result, parameters, _) => parameters
                .iter()
                .chain([&result])
                .copied()
                .map(Argument::Type)
                .collect(),
            TypeKind::Library(_, arguments) => {
                found.has_library = true;
                arguments.to_vec()
            }
            TypeKind::Enum(id) => {
                self.associate_surroundings(self.entities[id].scope, &mut found);
                Vec::new()
            }
            TypeKind::Closure(id) => {
                self.associate_namespace(self.entities[id].scope, &mut found);
                Vec::new()
            }
            TypeKind::Class(id) => {
                self.associate_surroundings(
                    self.entities[self.entities[id].template].scope,
                    &mut found,
                );
                self.associate_with_bases(ty, &mut found);
                Argument::flatten(&self.entities[id].arguments)
            }
            _ => Vec::new(),
        };

        for part in parts {
            match part {
                Argument::Type(part) => {
                    let more = self.associated(part.unqualified());
                    more.namespaces
                        .iter()
                        .for_each(|&id| add_once(&mut found.namespaces, id));
                    more.classes
                        .iter()
                        .for_each(|&id| add_once(&mut found.classes, id));
                    found.is_partial |= more.is_partial;
                    found.has_library |= more.has_library;
                }
                Argument::Template(TemplateName::Class(id)) => {
                    self.associate_surroundings(self.entities[id].scope, &mut found)
                }
                _ => {}
            }
        }
        let found = Rc::new(found);
        match found.is_partial && self.charge(1) {
            true => self.entities.associated.remove(&ty),
            false => self.entities.associated.insert(ty, found.clone()),
        };
        found
    }

    /// The namespace around a declaration, and the class that it is a member of.
    fn associate_surroundings(&mut self, scope: ScopeId, found: &mut Associated) {
        self.associate_namespace(scope, found);
        let mut around = self
            .scopes
            .outwards(scope)
            .map(|id| (id, self.scopes.kind(id)));
        if let Some((id, ScopeKind::Class(_))) =
            around.find(|(_, kind)| *kind != ScopeKind::Parameters)
        {
            add_once(&mut found.classes, id);
        }
    }

    fn associate_with_bases(&mut self, ty: Type, found: &mut Associated) {
        let Some(id) = self.class_of(ty) else {
            found.has_library = true;
            return;
        };
        self.associate_namespace(self.entities[self.entities[id].template].scope, found);
        let body = self.class_body(id);
        found.is_partial |= body.is_none() && self.entities[id].completing;
        let Some(body) = body else { return };
        let is_friend = |member: &Declaration| matches!(member, Declaration::Function(it) if it.specifiers.is_friend);
        if body.syntax.members.iter().flatten().any(is_friend) {
            add_once(&mut found.classes, body.scope);
        }
        for &base in &body.bases {
            self.associate_with_bases(base, found);
        }
    }
}
