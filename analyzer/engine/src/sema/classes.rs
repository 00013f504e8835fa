//! Completes classes, and finds their members.

use std::rc::Rc;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, Declaration, Symbol};

use super::entities::*;
use super::scope::{ScopeId, ScopeKind};
use super::sieve::Family;
use super::templates::Selection;
use super::types::{Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::ledger::Metered;
use crate::library::Class;

impl Tables<'_> {
    /// Whether both are iterator tags, and the first derives from the second.
    pub(super) fn refines(&self, derived: Type, base: Type) -> bool {
        let rank = |ty| {
            (self.types.library_class(ty) == Some(Class::Marker)).then_some(())?;
            let name = self
                .types
                .library_item(ty)?
                .name
                .strip_suffix("_iterator_tag")?;
            ["input", "forward", "bidirectional", "random_access"]
                .iter()
                .position(|&it| it == name)
        };
        rank(derived).is_some_and(|own| rank(base).is_some_and(|other| own > other))
    }

    pub fn class_of(&self, ty: Type) -> Option<ClassId> {
        match *self.types.kind(ty) {
            TypeKind::Class(id) => Some(id),
            _ => None,
        }
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn body_of(&mut self, ty: Type) -> Option<Rc<ClassBody<'a>>> {
        self.class_body(self.class_of(ty)?)
    }

    /// None for a class that is only declared, or whose specialisation can't be chosen.
    pub fn class_body(&mut self, id: ClassId) -> Option<Rc<ClassBody<'a>>> {
        // Every walk over bases and members passes through here, so charging here bounds them all.
        if !self.charge(1) {
            return None;
        }
        let class = &self.entities[id];
        if class.body.is_some() || class.completing {
            return class.body.clone();
        }
        self.entities[id].completing = true;
        self.entities.open_classes += 1;
        self.unwatched(|this| {
            if let Some((syntax, parameters)) = this.choose_definition(id) {
                this.deeper(syntax.span, (), |this| {
                    this.complete(id, syntax, parameters)
                });
            }
        });
        self.entities[id].completing = false;
        self.entities.open_classes -= 1;
        self.entities[id].body.clone()
    }

    fn choose_definition(&mut self, id: ClassId) -> Option<(&'a ast::Class, ScopeId)> {
        let arguments = self.entities[id].arguments.clone();
        self.attach_outside_classes(self.entities[id].template);
        let template = &self.entities[self.entities[id].template];
        let (heads, definition, home) =
            (template.heads.clone(), template.definition, template.scope);
        let (template, count) = (self.entities[id].template, template.specializations.len());
        let pattern = |&(syntax, scope): &(&'a ast::Class, ScopeId)| {
            (
                syntax.templates.last(),
                syntax
                    .name
                    .as_ref()
                    .and_then(ast::Name::last_arguments)
                    .unwrap_or_default(),
                scope,
            )
        };
        let family = Family::ClassSpecializations(template);
        let positions = self.sift_patterns(family, count, &heads, &arguments, |this, position| {
            Some(pattern(&this.entities[template].specializations[position]))
        });
        let defined: Vec<_> = positions
            .into_iter()
            .map(|position| self.entities[template].specializations[position])
            .filter(|(syntax, _)| syntax.members.is_some())
            .collect();
        match self.select_specialization(
            &heads,
            &defined.iter().map(pattern).collect::<Vec<_>>(),
            &arguments,
        ) {
            Selection::Specialization(position, scope) => {
                let syntax = defined[position].0;
                Some((syntax, self.scope_of_specialization(syntax, scope, home)))
            }
            Selection::Unknown => None,
            Selection::Primary => {
                self.entities[id].is_only_declared = definition.is_none();
                let (syntax, scope) = (definition?, self.scopes.open(home, ScopeKind::Parameters));
                if let Some(head) = syntax.templates.last() {
                    self.bind_parameters(head, &arguments, scope);
                }
                Some((syntax, scope))
            }
        }
    }

    /// The body of `struct ns::A<T *>` sees the names of `ns`, although its pattern does not.
    /// `bound` binds the pattern's parameters, and `home` is the template's scope.
    fn scope_of_specialization(
        &mut self,
        syntax: &'a ast::Class,
        bound: ScopeId,
        home: ScopeId,
    ) -> ScopeId {
        if !self.is_namespace(home) || syntax.name.as_ref().is_none_or(|it| it.segments.len() == 1)
        {
            return bound;
        }
        let namespace = self.scope_seen_from(home, bound);
        let scope = self.scopes.open(namespace, ScopeKind::Parameters);
        let parameters = syntax.templates.iter().flat_map(|head| &head.parameters);
        for name in parameters.filter_map(|parameter| parameter.name) {
            let entity = self.scopes.get(bound, name).cloned();
            self.scopes
                .declare(scope, name, entity.unwrap_or(Entity::Unknown));
        }
        scope
    }

    fn complete(&mut self, id: ClassId, syntax: &'a ast::Class, parameters: ScopeId) {
        let scope = self.scopes.open(parameters, ScopeKind::Class(id));
        let own_name = syntax.name.as_ref().map(ast::Name::last);
        if let Some(name) = own_name {
            self.scopes.declare(scope, name, Entity::OwnClass(id));
        }
        let mut body = ClassBody {
            syntax,
            scope,
            bases: self.resolve_bases(syntax, parameters),
            fields: Vec::new(),
            constructors: Vec::new(),
            destructor: None,
            inherits_constructors: false,
            is_dynamic: syntax.bases.iter().any(|base| base.is_virtual),
            is_damaged: false,
        };
        // Members' types may name the class's other members and its bases', so those are visible first.
        self.entities[id].body = Some(Rc::new(ClassBody {
            bases: body.bases.clone(),
            fields: Vec::new(),
            constructors: Vec::new(),
            is_damaged: true,
            ..body
        }));
        for member in syntax.members.iter().flatten() {
            self.declare_member(id, member, own_name, &mut body);
        }
        for field in &mut body.fields {
            let ty = self.resolve_type(&field.syntax.ty, scope);
            field.ty = if self.holds_open_class(ty) {
                Type::UNKNOWN
            } else {
                ty
            };
        }
        self.entities[id].body = Some(Rc::new(body));
    }

    /// Whether a member of the type would contain a class that is being completed, and so itself.
    /// That doesn't compile, and no walk over such an object would end.
    fn holds_open_class(&mut self, ty: Type) -> bool {
        match (self.types.kind(ty), self.types.library_class(ty)) {
            (&TypeKind::Class(id), _) => {
                // Completing the class now finds a longer cycle at its last member.
                self.class_body(id);
                self.entities[id].completing
            }
            (TypeKind::Array(..), _) | (_, Some(Class::Array)) => {
                self.holds_open_class(self.types.element(ty))
            }
            (_, Some(Class::Pair | Class::Tuple)) => {
                let parts = self.types.library_arguments(ty);
                self.charge(parts.len())
                    && parts.iter().any(|part| self.holds_open_class(part.ty()))
            }
            _ => false,
        }
    }

    fn resolve_bases(&mut self, syntax: &'a ast::Class, scope: ScopeId) -> Vec<Type> {
        let mut bases = Vec::new();
        for base in &syntax.bases {
            let scopes = base
                .expands
                .then(|| self.expansion_scopes(Node::Type(&base.ty), scope))
                .flatten();
            for scope in scopes.unwrap_or_else(|| vec![scope]) {
                let ty = self.resolve_type(&base.ty, scope).unqualified();
                // Only a complete class can be a base, which also rules out cycles.
                let usable = self.class_of(ty).is_none_or(|base| {
                    self.class_body(base).is_some() && !self.entities[base].completing
                });
                bases.push(if usable { ty } else { Type::UNKNOWN });
            }
        }
        bases
    }

    fn declare_member(
        &mut self,
        id: ClassId,
        member: &'a Declaration,
        own_name: Option<Symbol>,
        body: &mut ClassBody<'a>,
    ) {
        let scope = body.scope;
        match member {
            Declaration::Variable(syntax) if !syntax.specifiers.is_static => {
                self.scopes.declare(
                    scope,
                    syntax.name.last(),
                    Entity::Field(id, body.fields.len()),
                );
                body.fields.push(Field {
                    name: syntax.name.last(),
                    ty: Type::UNKNOWN,
                    syntax,
                });
            }
            Declaration::Variable(syntax) => self.declare_static(syntax, scope),
            Declaration::Function(syntax) if syntax.specifiers.is_friend => {
                let function = self
                    .entities
                    .add_function(Function::new(syntax, scope, None));
                self.add_overload(friend_name(syntax.name.last()), function, scope);
            }
            Declaration::Function(syntax) => {
                let function = self
                    .entities
                    .add_function(Function::new(syntax, scope, Some(id)));
                body.is_dynamic |= syntax.specifiers.is_virtual;
                match syntax.name.last() {
                    name if Some(name) == own_name => body.constructors.push(function),
                    name if name.starts_with('~') => body.destructor = Some(function),
                    name => self.add_overload(name, function, scope),
                }
            }
            // `using Base::Base;`
            Declaration::Using(name)
                if let [.., base, member] = name.segments.as_slice()
                    && (base.identifier == member.identifier
                        || matches!(self.lookup(name, scope), Entity::OwnClass(base) if body.bases.contains(&self.entities[base].ty))) =>
            {
                body.inherits_constructors = true;
            }
            Declaration::Unparsed(text) => {
                body.is_damaged = true;
                self.skip_unparsed(text);
            }
            other => self.declare(other, scope),
        }
    }

    /// Looks a name up from inside the class. A name that an unknown base may declare is sought in
    /// the enclosing scopes.
    pub fn find_in_class_scope(
        &mut self,
        id: ClassId,
        scope: ScopeId,
        name: Symbol,
    ) -> Option<Entity> {
        if let Some(own) = self.scopes.get(scope, name) {
            return Some(own.clone());
        }
        // A template parameter hides a base's member.
        let parameter = self
            .scopes
            .parent(scope)
            .is_some_and(|parameters| self.scopes.get(parameters, name).is_some());
        match self.find_in_class(id, name) {
            Entity::Missing | Entity::Unknown | Entity::LibraryMember(..) => None,
            inherited => (!parameter).then_some(inherited),
        }
    }

    /// Whether the class has the name only from bases that depend on its template parameters.
    pub fn is_from_dependent_base(&mut self, id: ClassId, scope: ScopeId, name: Symbol) -> bool {
        if self.entities[id].arguments.is_empty() || self.scopes.get(scope, name).is_some() {
            return false;
        }
        let body = self.class_body(id);
        let Some(body) = body.filter(|it| self.scopes.get(it.scope, name).is_none()) else {
            return false;
        };
        let parameters = body
            .syntax
            .templates
            .iter()
            .flat_map(|head| &head.parameters);
        let is_parameter = |it: &ast::Name| {
            parameters
                .clone()
                .any(|parameter| parameter.name.is_some() && parameter.name == it.first())
        };
        let mut bases = body.syntax.bases.iter().zip(&body.bases);
        bases.all(|(written, &base)| {
            Node::Type(&written.ty).any_name(is_parameter)
                || matches!(self.find_in_type(base, name), Entity::Missing)
        })
    }

    /// Whether the class is declared, and no code that was not read may define it.
    pub(super) fn is_incomplete(&self, id: ClassId) -> bool {
        let class = &self.entities[id];
        let template = &self.entities[class.template];
        // Specialisations show that the primary template is left undefined on purpose.
        class.is_only_declared
            && !self.types.is_vague(class.ty)
            && (!template.specializations.is_empty() || !self.host.misses_headers())
            && (template.name).is_none_or(|name| !self.entities.unparsed_names.contains(&name))
    }

    pub fn find_in_class(&mut self, id: ClassId, name: Symbol) -> Entity {
        let Some(body) = self.class_body(id) else {
            return match self.is_watching() && self.is_incomplete(id) {
                true => Entity::Missing,
                false => Entity::Unknown,
            };
        };
        if let Some(own) = self.scopes.get(body.scope, name) {
            return own.clone();
        }
        let mut result = if body.is_damaged {
            Entity::Unknown
        } else {
            Entity::Missing
        };
        for &base in &body.bases {
            match self.find_in_type(base, name) {
                Entity::Missing => {}
                vague @ (Entity::Unknown | Entity::LibraryMember(..)) => result = vague,
                found => return found,
            }
        }
        // The members of an anonymous union are not modelled.
        let mut anonymous = body.fields.iter().filter(|field| field.name.is_empty());
        match anonymous.all(|field| matches!(self.find_in_type(field.ty, name), Entity::Missing)) {
            true => result,
            false => Entity::Unknown,
        }
    }

    /// The positions of the bases that lead from `derived` to `base`.
    pub fn base_path(&mut self, derived: Type, base: Type) -> Option<Vec<usize>> {
        if derived.unqualified() == base.unqualified()
            || self.types.model_of(derived) == base.unqualified()
            || self.refines(derived, base)
        {
            return Some(Vec::new());
        }
        let body = self.body_of(derived)?;
        body.bases
            .iter()
            .enumerate()
            .find_map(|(position, &direct)| {
                let mut path = self.base_path(direct, base)?;
                path.insert(0, position);
                Some(path)
            })
    }

    /// Whether `path` is the only way to its base. It is not where the base is repeated, or where
    /// a class on it has a virtual base, which other classes may share.
    pub fn is_only_path(&mut self, derived: Type, path: &[usize], base: Type) -> bool {
        let Some(((&position, rest), body)) = path.split_first().zip(self.body_of(derived)) else {
            return true;
        };
        let mut later = body.bases.iter().skip(position + 1);
        !body.syntax.bases.iter().any(|it| it.is_virtual)
            && later.all(|&other| self.base_path(other, base).is_none())
            && (body.bases.get(position)).is_none_or(|&next| self.is_only_path(next, rest, base))
    }
}

/// Friends are found only by argument-dependent lookup, so they are stored under a name that no
/// program can spell.
pub(super) fn friend_name(name: Symbol) -> Symbol {
    Symbol::joined(&["friend ", &name])
}
