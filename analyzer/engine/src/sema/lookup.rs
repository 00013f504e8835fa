//! Name lookup.

use std::rc::Rc;

use smallvec::SmallVec;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Name, NameRoot, Symbol};

use super::deduce::Match;
use super::entities::Entity;
use super::library_members::surely_lacks;
use super::scope::{Point, ScopeId, ScopeKind, View};
use super::types::{TemplateName, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::library::{self, Kind};

const ITERATOR_MEMBERS: [&str; 8] = [
    "value_type",
    "difference_type",
    "reference",
    "pointer",
    "iterator_category",
    "iterator_concept",
    "iterator_type",
    "base",
];

impl Entity {
    pub fn is_value(&self) -> bool {
        match self {
            Entity::Library(item, written) => {
                matches!(item.kind, Kind::Object(_) | Kind::Function(_))
                    || matches!(item.kind, Kind::Trait)
                        && (written.ends_with("_v") || library::is_concept(item.name))
            }
            Entity::Local(_) | Entity::Static(_) | Entity::Field(..) | Entity::Functions(_) => true,
            Entity::Constant(..) | Entity::Enumerator(..) | Entity::LibraryMember(..) => true,
            Entity::Address(..) => true,
            _ => false,
        }
    }

    pub fn is_type(&self) -> bool {
        match self {
            Entity::Library(..) => !self.is_value(),
            Entity::Type(_) | Entity::Template(_) | Entity::OwnClass(_) | Entity::Alias(_) => true,
            _ => false,
        }
    }
}

impl Tables<'_> {
    /// Looks in a namespace and in those that it and `nominated` use.
    /// The program's own names come first.
    fn find_in_namespaces(
        &mut self,
        home: ScopeId,
        nominated: &[ScopeId],
        name: Symbol,
    ) -> Option<Entity> {
        if !nominated.is_empty() {
            return self.search_namespaces(home, nominated, name).0;
        }
        if self.scopes.usings(home).is_empty() {
            return self.declared_in(home, name);
        }
        let changes = self.scopes.namespace_changes;
        let (since, found) = match self.entities.namespace_lookups.get(&(home, name)) {
            Some((then, since, known)) if *then == changes => (*since, known.clone()),
            _ => {
                let (found, since) = self.search_namespaces(home.at(Point::ANYWHERE), &[], name);
                self.entities
                    .namespace_lookups
                    .insert((home, name), (changes, since, found.clone()));
                (since, found)
            }
        };
        match home.point.sees(since) {
            true => found,
            false => self.search_namespaces(home, &[], name).0,
        }
    }

    /// Also returns the latest point among the declarations and directives that affected the
    /// result.
    fn search_namespaces(
        &mut self,
        home: ScopeId,
        nominated: &[ScopeId],
        name: Symbol,
    ) -> (Option<Entity>, Point) {
        let mut all: SmallVec<[ScopeId; 8]> = smallvec::smallvec![home.at(Point::ANYWHERE)];
        let mut since = Point::ANYWHERE;
        all.extend(nominated.iter().copied());
        let mut best: Option<Entity> = None;
        let mut next = 0;
        while let Some(&namespace) = all.get(next) {
            next += 1;
            for used in self.scopes.usings(namespace) {
                if home.point.sees(used.point) && !all.contains(used) {
                    all.push(used.at(used.point.max(namespace.point)));
                }
            }
            let seen = namespace.at(home.point);
            let Some(found) = self.declared_in(seen, name) else {
                continue;
            };
            let declared = self.scopes.visible(seen, name).map(|(_, point)| point);
            since = since.max(namespace.point).max(declared.unwrap_or_default());
            best = match (best, Some(found)) {
                (Some(Entity::Functions(a)), Some(Entity::Functions(b))) => {
                    let more = b.iter().filter(|id| !a.contains(id));
                    Some(Entity::Functions(Rc::new(
                        a.iter().chain(more).copied().collect(),
                    )))
                }
                (Some(Entity::Library(..)), Some(own)) if !matches!(own, Entity::Library(..)) => {
                    Some(own)
                }
                // `oneapi` means `sycl::ext::oneapi` where that is visible.
                (Some(Entity::Namespace(first)), Some(other)) if self.is_toolkit(first) => {
                    Some(other)
                }
                // The name would be ambiguous if the standard class's header were included.
                (Some(Entity::Library(first, _)), Some(Entity::Library(other, written)))
                    if matches!(first.kind, Kind::Class(_))
                        && !first.is_sycl()
                        && other.is_sycl() =>
                {
                    Some(Entity::Library(other, written))
                }
                // The C library's functions are the least specific overloads.
                (Some(Entity::Library(item, _)), Some(other)) if item.namespace.is_empty() => {
                    Some(other)
                }
                (best, found) => best.or(found),
            };
        }
        (best, since)
    }

    /// What this scope itself declares, or what the library declares in it.
    pub fn declared_in(&mut self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        if let Some((entity, _)) = self.scopes.visible(scope, name) {
            return Some(entity.clone());
        }
        let ScopeKind::Namespace {
            library: Some(path),
            ..
        } = self.scopes.kind(scope)
        else {
            return None;
        };
        if let Some(known) = self.entities.library_names.get(&(scope, name)) {
            return known.clone();
        }
        let found = self.library_entity(path, name, scope);
        self.entities
            .library_names
            .insert((scope, name), found.clone());
        found
    }

    fn library_entity(
        &mut self,
        path: &'static str,
        name: Symbol,
        scope: ScopeId,
    ) -> Option<Entity> {
        let Some(item) =
            library::find(path, name.as_str()).or_else(|| trait_with_suffix(path, name))
        else {
            return (path == "sycl")
                .then(|| self.short_vector_type(name))
                .flatten()
                .map(Entity::Type);
        };
        Some(match item.kind {
            Kind::Namespace => Entity::Namespace(self.library_namespace(item, scope)),
            Kind::PointerTo(class) => {
                let class = self.library(class, &[]);
                Entity::Type(self.types.pointer(class))
            }
            _ => Entity::Library(item, name),
        })
    }

    fn library_namespace(&mut self, item: &'static library::Item, viewer: ScopeId) -> ScopeId {
        let parent = library::at(item.namespace).map_or(self.scopes.root(viewer), |parent| {
            self.library_namespace(parent, viewer)
        });
        let name = Symbol::from(item.name);
        if let Some(&Entity::Namespace(scope)) = self.scopes.get(parent, name) {
            return scope;
        }
        let scope = self.scopes.open(
            parent,
            ScopeKind::Namespace {
                name: Some(name),
                library: Some(item.path()),
            },
        );
        self.scopes.declare(parent, name, Entity::Namespace(scope));
        scope
    }

    pub(super) fn is_toolkit(&self, scope: ScopeId) -> bool {
        matches!(self.scopes.kind(scope), ScopeKind::Namespace { library: Some(path), .. }
            if library::is_toolkit(path))
    }

    pub fn is_namespace(&self, scope: ScopeId) -> bool {
        matches!(self.scopes.kind(scope), ScopeKind::Namespace { .. })
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// What the name denotes. The caller applies the template arguments of its last segment.
    pub fn lookup(&mut self, name: &'a Name, scope: ScopeId) -> Entity {
        match (&name.root, name.segments.as_slice()) {
            (NameRoot::Relative, [only]) => self
                .find(scope, only.identifier, false)
                .unwrap_or(Entity::Unknown),
            (_, [qualifiers @ .., last]) => {
                let owner = self.lookup_qualifier(name, qualifiers.len(), scope);
                let member = self.find_member(&owner, last.identifier, scope.point);
                if matches!(
                    member,
                    Entity::Unknown | Entity::UnlistedLibrary | Entity::LibraryMember(..)
                ) && (matches!(owner, Entity::Type(_))
                    || qualifiers.iter().any(|it| it.arguments.is_some()))
                {
                    self.judge(Match::Maybe);
                }
                member
            }
            (_, []) => self.lookup_qualifier(name, 0, scope),
        }
    }

    /// The namespace or type that the first `count` segments name.
    pub fn lookup_qualifier(&mut self, name: &'a Name, count: usize, scope: ScopeId) -> Entity {
        let mut owner = match &name.root {
            NameRoot::Relative => None,
            NameRoot::Global => Some(Entity::Namespace(self.scopes.root(scope))),
            NameRoot::Type(ty) => {
                let ty = self.resolve_type(ty, scope);
                Some(Entity::Type(self.types.referee(ty)))
            }
        };
        for segment in name.segments.iter().take(count) {
            let found = match &owner {
                None => self
                    .find(scope, segment.identifier, true)
                    .unwrap_or(Entity::Unknown),
                Some(owner) => self.find_member(owner, segment.identifier, scope.point),
            };
            owner = Some(self.as_qualifier(found, segment.arguments.as_deref(), name.span, scope));
        }
        owner.unwrap_or(Entity::Unknown)
    }

    /// Ordinary lookup, from the scope outwards.
    pub fn find(&mut self, from: ScopeId, name: Symbol, types_only: bool) -> Option<Entity> {
        let wanted = |entity: &Entity| !(types_only && entity.is_value());
        let mut nominated: SmallVec<[ScopeId; 4]> = SmallVec::new();
        // C++ does not look in a dependent base. Microsoft's dialect does, when all else fails.
        let mut inherited = None;
        let mut current = Some(View {
            scope: from,
            before: u32::MAX,
        });
        while let Some(View { scope, before }) = current {
            current = self.scopes.outer(scope);
            if self.scopes.surely_lacks(scope, name) {
                continue;
            }
            let found = match self.scopes.kind(scope) {
                ScopeKind::Namespace { .. } => {
                    let found = self.find_in_namespaces(scope.at(from.point), &nominated, name);
                    nominated.clear();
                    found
                }
                ScopeKind::Class(class) => {
                    let found = self.find_in_class_scope(class, scope, name);
                    if found.is_some() && self.is_from_dependent_base(class, scope, name) {
                        inherited = inherited.or(found.filter(wanted));
                        continue;
                    }
                    found
                }
                ScopeKind::Block => {
                    if let used @ [_, ..] = self.scopes.usings(scope) {
                        nominated.extend_from_slice(used);
                    }
                    self.scopes.get_before(scope, name, before).cloned()
                }
                _ => self.scopes.get(scope, name).cloned(),
            };
            if let Some(entity) = found.filter(wanted) {
                return Some(entity);
            }
        }
        inherited
    }

    /// Qualified lookup.
    pub fn find_member(&mut self, owner: &Entity, name: Symbol, from: Point) -> Entity {
        match *owner {
            Entity::Namespace(scope) => {
                let scope = scope.at(from);
                let found = match self.declared_in(scope, name) {
                    None | Some(Entity::Functions(_)) => self.find_in_namespaces(scope, &[], name),
                    own => own,
                };
                found.unwrap_or(match self.scopes.kind(scope) {
                    ScopeKind::Namespace {
                        library: Some(path),
                        ..
                    } if !path.is_empty() && !library::is_toolkit(path) => Entity::UnlistedLibrary,
                    _ => Entity::Unknown,
                })
            }
            Entity::Type(ty) => self.find_in_type(ty, name),
            Entity::UnlistedLibrary | Entity::Missing => owner.clone(),
            _ => Entity::Unknown,
        }
    }

    pub fn find_in_type(&mut self, ty: Type, name: Symbol) -> Entity {
        match *self.types.kind(ty) {
            TypeKind::Class(class) => self.find_in_class(class, name),
            TypeKind::Enum(id) => self
                .scopes
                .get(self.entities[id].scope, name)
                .cloned()
                .unwrap_or(Entity::Missing),
            TypeKind::Library(item, _)
                if matches!(item.kind, Kind::Class(_)) && surely_lacks(item, &name) =>
            {
                Entity::Missing
            }
            TypeKind::Library(..) => self.library_member(ty.unqualified(), name),
            // An iterator is modelled as a pointer, but has members.
            TypeKind::Pointer(_) if ITERATOR_MEMBERS.contains(&name.as_str()) => Entity::Unknown,
            TypeKind::Pointer(_) | TypeKind::Closure(_) if name.starts_with("operator") => {
                Entity::Unknown
            }
            TypeKind::Unknown => Entity::Unknown,
            _ => Entity::Missing,
        }
    }

    /// What `typename Class::name` is. None where the class has no such member.
    pub fn member_type(&mut self, class: Type, name: &str) -> Option<Type> {
        Some(match self.find_in_type(class, name.into()) {
            Entity::Missing => return None,
            Entity::Type(ty) => ty,
            Entity::OwnClass(id) => self.entities[id].ty,
            Entity::Alias(id) => self.instantiate(TemplateName::Alias(id), &[], Span::default()),
            _ => Type::UNKNOWN,
        })
    }

    /// The scope that holds the members of a namespace or class.
    pub fn member_scope(&mut self, owner: &Entity) -> Option<ScopeId> {
        match *owner {
            Entity::Namespace(scope) => Some(scope),
            Entity::Type(ty) => self.body_of(ty).map(|body| body.scope),
            _ => None,
        }
    }
}

fn trait_with_suffix(namespace: &'static str, name: Symbol) -> Option<&'static library::Item> {
    let stem = name
        .as_str()
        .strip_suffix("_t")
        .or_else(|| name.as_str().strip_suffix("_v"))?;
    library::find(namespace, stem).filter(|item| matches!(item.kind, Kind::Trait))
}
