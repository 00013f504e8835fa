//! Unifies the entities that all units share: classes, enumerations, globals and inline functions.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, FunctionBody, Symbol, TypeExpr};

use crate::sema::Tables;
use crate::sema::entities::{Entity, FunctionId, Static, StaticId, TemplateId};
use crate::sema::scope::{ScopeId, ScopeKind, Scopes};
use crate::sema::types::{Type, TypeKind};

/// A type that units share if it is written identically.
#[derive(Clone, Copy)]
pub enum Written<'s> {
    Class(&'s ast::Class),
    Enum(&'s ast::Enum),
}

/// A class's source location, or an enumeration's names with the locations of their values.
pub(super) type TypeKey = Vec<(Option<Symbol>, Option<Span>)>;

impl Written<'_> {
    fn key(self) -> TypeKey {
        match self {
            Written::Class(class) => vec![(None, Some(class.span))],
            Written::Enum(syntax) => (syntax.enumerators.iter())
                .map(|(name, value)| (Some(*name), value.as_ref().map(|it| it.span)))
                .chain([(syntax.name, None)])
                .collect(),
        }
    }
}

/// Units and their namespaces.
impl Tables<'_> {
    /// Whether the scope lies in the unit that is being checked.
    pub fn is_own(&self, scope: ScopeId) -> bool {
        self.links.roots.is_empty() || self.scopes.root(scope) == Scopes::GLOBAL
    }

    /// Whether the unit that is being checked defines the lambda or the class.
    pub fn is_own_type(&self, ty: Type) -> bool {
        match *self.types.kind(ty) {
            TypeKind::Closure(id) => self.is_own(self.entities[id].scope),
            TypeKind::Class(id) => self.is_own(self.entities[self.entities[id].template].scope),
            _ => true,
        }
    }

    pub(crate) fn is_same_unit(&self, a: ScopeId, b: ScopeId) -> bool {
        self.links.roots.is_empty() || self.scopes.root(a) == self.scopes.root(b)
    }

    pub(super) fn namespace_around(&self, scope: ScopeId) -> ScopeId {
        let mut around = self.scopes.outwards(scope);
        around.find(|&it| self.is_namespace(it)).unwrap_or(scope)
    }

    /// The qualified name of a namespace whose members other units may share.
    fn shared_path(&mut self, scope: ScopeId) -> Option<Symbol> {
        self.links.importer?;
        let ScopeKind::Namespace { name, .. } = self.scopes.kind(scope) else {
            return None;
        };
        if let Some(&known) = self.links.paths.get(&scope) {
            return known;
        }
        let path = match self.scopes.parent(scope) {
            None => Some(Symbol::default()),
            Some(parent) => (self.shared_path(parent).zip(name))
                .map(|(outer, name)| Symbol::joined(&[&outer, "::", &name])),
        };
        self.links.paths.insert(scope, path);
        path
    }

    /// The namespace of the same name in the unit with this root.
    pub(super) fn twin(&self, namespace: ScopeId, root: ScopeId) -> Option<ScopeId> {
        let Some(parent) = self.scopes.parent(namespace) else {
            return Some(root);
        };
        let ScopeKind::Namespace { name, .. } = self.scopes.kind(namespace) else {
            return None;
        };
        match self.scopes.get(self.twin(parent, root)?, name?)? {
            &Entity::Namespace(twin) => Some(twin),
            _ => None,
        }
    }

    /// A class's or namespace's scope, for a definition that is written at `viewer`. Beyond the
    /// members, it shows the names of the viewer's unit.
    pub(crate) fn scope_seen_from(&mut self, scope: ScopeId, viewer: ScopeId) -> ScopeId {
        if self.is_same_unit(scope, viewer) {
            return scope.at(viewer.point);
        }
        let root = self.scopes.root(viewer);
        let kinds = self.scopes.outwards(scope).map(|it| self.scopes.kind(it));
        let classes = Vec::from_iter(kinds.filter(|it| matches!(it, ScopeKind::Class(_))));
        let namespace = self.twin(self.namespace_around(scope), root);
        let mut seen = namespace.unwrap_or(root).at(viewer.point);
        for class in classes.into_iter().rev() {
            let parameters = self.scopes.open(seen, ScopeKind::Parameters);
            seen = self.scopes.open(parameters, class);
        }
        seen
    }

    /// Where argument-dependent lookup at `viewer` searches for a type's namespace. A template's
    /// call also sees the unit that the type comes from.
    pub(crate) fn namespaces_seen_from(
        &self,
        namespace: ScopeId,
        viewer: ScopeId,
    ) -> [Option<ScopeId>; 2] {
        if self.is_same_unit(namespace, viewer) {
            return [Some(namespace), None];
        }
        [
            self.twin(namespace, self.scopes.root(viewer)),
            self.may_be_dependent(viewer).then_some(namespace),
        ]
    }

    /// Whether two units have each declared this function of a header.
    pub(crate) fn are_copies(&self, a: FunctionId, b: FunctionId) -> bool {
        let (a, b) = (&self.entities[a], &self.entities[b]);
        a.syntax.name.span == b.syntax.name.span && !self.is_same_unit(a.scope, b.scope)
    }

    /// Whether another unit has already declared the entity at this location in a header.
    pub(crate) fn is_repeated(
        &mut self,
        place: Span,
        template: Option<TemplateId>,
        scope: ScopeId,
    ) -> bool {
        self.links.importer.is_some() && {
            let root = self.scopes.root(scope);
            *self.links.places.entry((place, template)).or_insert(root) != root
        }
    }
}

/// Types.
impl Tables<'_> {
    fn class_template(&self, entity: &Entity) -> Option<TemplateId> {
        match *entity {
            Entity::Template(id) => Some(id),
            Entity::Type(ty) => self.class_of(ty).map(|class| self.entities[class].template),
            _ => None,
        }
    }

    /// The class that this declaration redeclares. Two units share a class if both define it at one
    /// location, or one of them only declares it.
    pub(crate) fn earlier_class(
        &mut self,
        syntax: &ast::Class,
        name: &ast::Name,
        home: ScopeId,
    ) -> Option<TemplateId> {
        let declared = self.scopes.get(home, name.last());
        let declared = declared.and_then(|it| self.class_template(it));
        let is_shared = !self.is_own(home) && name.last_arguments().is_none();
        let Some(path) = self.shared_path(home).filter(|_| is_shared) else {
            return declared;
        };
        let place = |id: TemplateId| self.entities[id].definition.map(|it| it.span);
        let fits = |&id: &TemplateId| {
            self.entities[id].heads.is_empty() == syntax.templates.is_empty()
                && (syntax.members.is_none() || place(id).is_none_or(|it| it == syntax.span))
        };
        if let Some(id) = declared.filter(fits) {
            return Some(id);
        }
        let namesakes = self.links.classes.get(&(path, name.last()))?.iter();
        let (id, entity) = namesakes
            .filter_map(|entity| Some((self.class_template(entity).filter(fits)?, entity)))
            .min_by_key(|&(id, _)| place(id) != Some(syntax.span))?;
        let entity = entity.clone();
        self.scopes.declare(home, name.last(), entity);
        Some(id)
    }

    /// The class that `struct Name` means in a unit that has not declared it.
    pub(crate) fn class_of_other_unit(&mut self, name: Symbol, home: ScopeId) -> Option<Entity> {
        let path = self.shared_path(home)?;
        match self.links.classes.get(&(path, name))?.as_slice() {
            [only @ Entity::Type(_)] => Some(only.clone()),
            _ => None,
        }
    }

    pub(crate) fn share_class(&mut self, name: Symbol, home: ScopeId, entity: &Entity) {
        if let Some(path) = self.shared_path(home) {
            let namesakes = self.links.classes.entry((path, name)).or_default();
            namesakes.push(entity.clone());
        }
    }

    /// The type that another unit has created from the same syntax, or else a new one.
    pub(crate) fn once_per_program(
        &mut self,
        written: Written,
        scope: ScopeId,
        make: impl FnOnce(&mut Self) -> Entity,
    ) -> Entity {
        let Some(path) = self.shared_path(scope) else {
            return make(self);
        };
        let (key, root) = ((path, written.key()), self.scopes.root(scope));
        match self.links.other_types.get(&key) {
            Some((first, entity)) if *first != root => entity.clone(),
            _ => {
                let entity = make(self);
                self.links.other_types.insert(key, (root, entity.clone()));
                entity
            }
        }
    }
}

/// Variables and functions.
impl<'a> Tables<'a> {
    /// Declares a variable with external linkage. Returns false for any other variable.
    pub(crate) fn declare_shared_variable(
        &mut self,
        syntax: &'a ast::Variable,
        scope: ScopeId,
    ) -> bool {
        let (name, specifiers) = (syntax.name.last(), syntax.specifiers);
        let home = match specifiers.is_extern {
            true => self.namespace_around(scope),
            false => scope,
        };
        let Some(path) = self.shared_path(home) else {
            return false;
        };
        let is_constant = specifiers.is_constexpr || is_const(&syntax.ty);
        // Each unit computes a constant of a template for itself.
        let is_external = (syntax.templates.is_empty() || !is_constant && !specifiers.is_concept)
            && !specifiers.is_internal
            && (specifiers.is_extern || specifiers.is_inline || !is_constant);
        let id = match self.scopes.get(home, name) {
            _ if syntax.name.last_arguments().is_some() => return false,
            Some(&Entity::Static(id)) if self.links.variable_definitions.contains_key(&id) => id,
            Some(Entity::Static(_)) => return false,
            _ if !is_external || self.belongs_to_library(name, home) => return false,
            _ => {
                let path = match specifiers.c_linkage {
                    true => Symbol::default(),
                    false => path,
                };
                // The program links, so a second definition must be of a constant whose `const` an
                // alias hides.
                let known = self.links.variables.get(&(path, name));
                if known.is_some_and(|&id| is_definition(syntax) && self.has_rival(id, syntax)) {
                    return false;
                }
                let new = || {
                    self.entities.add_static(Static {
                        syntax,
                        scope: home.at(scope.point),
                        specializations: Vec::new(),
                    })
                };
                *self.links.variables.entry((path, name)).or_insert_with(new)
            }
        };
        self.scopes.declare(scope, name, Entity::Static(id));
        let is_own = self.is_own(scope);
        let definitions = self.links.variable_definitions.entry(id).or_default();
        match (is_definition(syntax), is_own) {
            (true, true) => (self.entities[id].syntax, self.entities[id].scope) = (syntax, scope),
            (true, false) => definitions.push((syntax, scope)),
            (false, _) => {}
        }
        true
    }

    fn has_rival(&self, id: StaticId, definition: &ast::Variable) -> bool {
        let others = self
            .links
            .variable_definitions
            .get(&id)
            .into_iter()
            .flatten();
        let mut all = others.map(|it| it.0).chain([self.entities[id].syntax]);
        all.any(|it| is_definition(it) && it.span != definition.span)
    }

    /// The variables that the unit with this root defines outside functions and classes.
    pub fn globals_of(&self, root: ScopeId) -> Vec<(&'a ast::Variable, ScopeId)> {
        let all = self.entities.statics.iter().map(|it| (it.syntax, it.scope));
        let shared = self.links.variable_definitions.values().flatten().copied();
        let is_there = |&(_, scope): &(_, ScopeId)| self.scopes.root(scope) == root;
        all.chain(shared).filter(is_there).collect()
    }

    /// All copies of an inline function share their static variables, so the first copy represents
    /// them all.
    pub(crate) fn share_inline_function(&mut self, id: FunctionId) {
        let (syntax, scope) = (self.entities[id].syntax, self.entities[id].scope);
        if let FunctionBody::Present(body) = &syntax.body
            && !syntax.specifiers.is_static
            && self.shared_path(scope).is_some()
            && let keyword = Symbol::from("static")
            && body.tokens().iter().any(|token| token.text == keyword)
        {
            let copies = &mut self.links.first_copies;
            let first = *copies.entry(syntax.name.span).or_insert(id);
            if self.are_copies(first, id) {
                self.links.later_copies.insert(id, first);
            }
        }
    }
}

pub(super) fn is_definition(variable: &ast::Variable) -> bool {
    !variable.specifiers.is_extern || variable.initializer.is_some()
}

fn is_const(ty: &TypeExpr) -> bool {
    match ty {
        TypeExpr::Const(_) => true,
        TypeExpr::Array(inner, _) | TypeExpr::Restrict(inner) => is_const(inner),
        _ => false,
    }
}
