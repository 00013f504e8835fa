//! Enters declarations into scopes. Nothing is resolved here that a later use can resolve.

use std::rc::Rc;
use std::sync::Arc;

use syclcheck_front::preprocess::HOLE;
use syclcheck_front::syntax::ast::{self, Declaration, Symbol, Unparsed};

use super::entities::*;
use super::outside::is_in_class_template;
use super::scope::{Point, ScopeId, ScopeKind};
use super::sieve::Family;
use super::types::Type;
use super::{Constants, Sema, Tables};
use crate::ledger::Metered;
use crate::library;

impl<'a> Tables<'a> {
    fn open_namespace(&mut self, name: Option<Symbol>, inline: bool, scope: ScopeId) -> ScopeId {
        let key = name.unwrap_or_default();
        if let Some(Entity::Namespace(namespace)) = self.declared_in(scope, key)
            // A project that has its own copy of a toolkit is read as source.
            && !self.is_toolkit(namespace)
        {
            return namespace;
        }
        let namespace = self.scopes.open(
            scope.at(Point::ANYWHERE),
            ScopeKind::Namespace {
                name,
                library: None,
            },
        );
        self.scopes
            .declare(scope, key, Entity::Namespace(namespace));
        if inline {
            self.scopes.make_inline(namespace);
        }
        if inline || name.is_none() {
            self.scopes.add_using(scope, namespace);
        }
        namespace
    }

    /// A header that implements SYCL declares the library's names, but the tables define their
    /// meaning.
    pub(super) fn belongs_to_library(&self, name: Symbol, scope: ScopeId) -> bool {
        matches!(self.scopes.kind(scope), ScopeKind::Namespace { library: Some(path), .. }
            if !path.is_empty() && library::find(path, name.as_str()).is_some())
    }

    /// Tuple-like classes add overloads of `std::get`, which stand beside the library's.
    fn overloads_library(&mut self, syntax: &ast::Function, scope: ScopeId) -> bool {
        let is_standard = matches!(
            self.scopes.kind(scope),
            ScopeKind::Namespace {
                library: Some("std"),
                ..
            }
        );
        let is_overload =
            is_standard && syntax.name.last() == "get" && syntax.name.last_arguments().is_none();
        if is_overload && let Some(item) = library::at("std::get") {
            self.entities
                .used_library_functions
                .insert((scope, syntax.name.last()), item);
        }
        is_overload
    }

    pub fn declare_static(&mut self, syntax: &'a ast::Variable, scope: ScopeId) {
        if self.declare_shared_variable(syntax, scope) {
            return;
        }
        let name = syntax.name.last();
        match self.scopes.get(scope, name) {
            Some(&Entity::Static(id)) if syntax.name.last_arguments().is_some() => {
                self.entities[id].specializations.push(syntax);
                self.entities[id].scope = scope;
            }
            Some(&Entity::Static(id)) => {
                if !syntax.specifiers.is_extern || syntax.initializer.is_some() {
                    (self.entities[id].syntax, self.entities[id].scope) = (syntax, scope);
                }
            }
            _ if self.belongs_to_library(name, scope) => {}
            _ => {
                let id = self.entities.add_static(Static {
                    syntax,
                    scope,
                    specializations: Vec::new(),
                });
                self.scopes.declare(scope, name, Entity::Static(id));
            }
        }
    }

    pub fn add_overload(&mut self, name: Symbol, id: FunctionId, scope: ScopeId) {
        let all = match self.scopes.get(scope, name) {
            Some(Entity::Functions(earlier)) => [earlier.as_slice(), &[id]].concat(),
            _ => vec![id],
        };
        self.entities.overload_bytes += size_of_val(&all[..]);
        self.scopes
            .declare(scope, name, Entity::Functions(Rc::new(all)));
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn declare_all(&mut self, declarations: &'a [Arc<Declaration>], scope: ScopeId) {
        for declaration in declarations {
            if self.gave_up() {
                return;
            }
            let point = self.scopes.next_point();
            self.declare(declaration, scope.at(point));
        }
    }

    /// Variables are declared as statics. The caller declares locals and fields itself.
    pub fn declare(&mut self, declaration: &'a Declaration, scope: ScopeId) {
        match declaration {
            Declaration::Namespace {
                name,
                inline,
                members,
            } => {
                let namespace = self.open_namespace(*name, *inline, scope);
                self.declare_all(members, namespace);
            }
            Declaration::NamespaceAlias(name, target) => {
                let entity = self.lookup_qualifier(target, target.segments.len(), scope);
                self.scopes.declare(scope, *name, entity);
            }
            Declaration::UsingNamespace(name) => {
                match self.lookup_qualifier(name, name.segments.len(), scope) {
                    Entity::Namespace(namespace) => self.scopes.add_using(scope, namespace),
                    Entity::Type(enumeration) => self.declare_enumerators(enumeration, scope),
                    _ => {}
                }
            }
            Declaration::Using(name) => match self.lookup(name, scope) {
                Entity::Functions(functions) => functions
                    .iter()
                    .for_each(|&id| self.add_overload(name.last(), id, scope)),
                Entity::Missing => {}
                // The library's function joins the program's own, and replaces none of them.
                Entity::Library(item, written)
                    if matches!(item.kind, library::Kind::Function(_)) =>
                {
                    if self.is_namespace(scope) {
                        self.entities
                            .used_library_functions
                            .insert((scope, name.last()), item);
                    }
                    if !matches!(
                        self.scopes.get(scope, name.last()),
                        Some(Entity::Functions(_))
                    ) {
                        self.scopes
                            .declare(scope, name.last(), Entity::Library(item, written));
                    }
                }
                entity => self.scopes.declare(scope, name.last(), entity),
            },
            Declaration::Alias(syntax) => self.declare_alias(syntax, scope),
            Declaration::Class(class)
                if let Some(name) = &class.name
                    && is_in_class_template(name, &class.templates) =>
            {
                self.declare_outside(name, declaration, scope)
            }
            Declaration::Class(class) => self.declare_class(class, scope),
            Declaration::Enum(enumeration) => drop(self.declare_enum(enumeration, scope)),
            Declaration::Variable(variable) if variable.name.segments.len() > 1 => {
                self.declare_outside(&variable.name, declaration, scope);
            }
            Declaration::Variable(variable) => self.declare_static(variable, scope),
            Declaration::Function(function) if function.name.segments.len() > 1 => {
                self.declare_outside(&function.name, declaration, scope);
            }
            Declaration::Function(function) => self.declare_function(function, scope),
            Declaration::Guide(syntax) if self.is_repeated(syntax.name.span, None, scope) => {}
            Declaration::Guide(syntax) => {
                let id = self
                    .entities
                    .add_function(Function::new(syntax, scope, None));
                self.entities
                    .guides
                    .entry(syntax.name.last())
                    .or_default()
                    .push(id);
            }
            Declaration::Instantiation(_) | Declaration::ExternInstantiation(_)
                if !self.is_own(scope) => {}
            Declaration::ExternInstantiation(inner) => {
                self.entities.extern_instantiations.push((inner, scope))
            }
            Declaration::Instantiation(inner) => {
                self.entities.explicit_instantiations.push((inner, scope))
            }
            Declaration::Bindings(_) => {}
            Declaration::Unparsed(text) => self.skip_unparsed(text),
        }
    }

    fn declare_alias(&mut self, syntax: &'a ast::Alias, scope: ScopeId) {
        // `typedef struct A A;` must not hide the class that it names.
        if let ast::TypeExpr::Elaborated(name) | ast::TypeExpr::Named(name) = &syntax.ty
            && name.simple() == Some(syntax.name)
        {
            let ty = self.resolve_type(&syntax.ty, scope);
            return self.scopes.declare(scope, syntax.name, Entity::Type(ty));
        }
        if !self.belongs_to_library(syntax.name, scope) {
            // An alias is not yet declared in its own definition.
            let home = match self.is_namespace(scope) {
                true => scope.just_before(),
                false => self.scopes.as_of_now(scope),
            };
            let id = self.entities.add_alias(Alias {
                syntax,
                scope: home,
                instances: Default::default(),
            });
            self.scopes.declare(scope, syntax.name, Entity::Alias(id));
        }
    }

    fn declare_function(&mut self, syntax: &'a ast::Function, scope: ScopeId) {
        let name = syntax.name.last();
        if self.is_variable_in_disguise(syntax, scope) {
            let ty = syntax
                .signature
                .result
                .as_ref()
                .map_or(Type::UNKNOWN, |ty| self.resolve_type(ty, scope));
            self.scopes.declare(scope, name, Entity::Constant(ty, None));
        } else if !self.belongs_to_library(name, scope) || self.overloads_library(syntax, scope) {
            let id = self
                .entities
                .add_function(Function::new(syntax, scope, None));
            let family = Family::Functions(scope, name);
            let declarations = self.entities.declarations.entry(family).or_default();
            declarations.push(id);
            // A call chooses the template, and only then its specialisation.
            if declarations.len() == 1 || !self.entities[id].is_specialization() {
                self.add_overload(name, id, scope);
            }
            self.share_inline_function(id);
        }
    }

    /// Whether `T x(y);` declares a variable, which it does when `y` is one.
    fn is_variable_in_disguise(&mut self, syntax: &'a ast::Function, scope: ScopeId) -> bool {
        let Some(ast::Parameter {
            name: None,
            ty: ast::TypeExpr::Named(first),
            ..
        }) = syntax.signature.parameters.first()
        else {
            return false;
        };
        matches!(syntax.body, ast::FunctionBody::Absent)
            && syntax.templates.is_empty()
            && self.lookup(first, scope).is_value()
    }

    /// `void N::f() {}` joins its namespace now; a class's member waits until the class is instantiated.
    fn declare_outside(
        &mut self,
        name: &'a ast::Name,
        declaration: &'a Declaration,
        scope: ScopeId,
    ) {
        let [.., owner, member] = name.segments.as_slice() else {
            return;
        };
        let plain = name
            .segments
            .iter()
            .rev()
            .skip(1)
            .all(|segment| segment.arguments.is_none());
        match (
            plain.then(|| self.lookup_qualifier(name, name.segments.len() - 1, scope)),
            declaration,
        ) {
            (Some(Entity::Namespace(home)), Declaration::Function(function)) => {
                self.declare_function(function, home.at(scope.point))
            }
            (Some(Entity::Namespace(home)), Declaration::Variable(variable)) => {
                self.declare_static(variable, home.at(scope.point))
            }
            _ => {
                let key = (owner.identifier, member.identifier);
                self.entities
                    .outside_members
                    .entry(key)
                    .or_default()
                    .push((declaration, scope));
            }
        }
    }

    pub fn once_per_instance<T>(
        &mut self,
        syntax: &T,
        scope: ScopeId,
        make: impl FnOnce(&mut Self) -> Entity,
    ) -> Entity {
        let key = self.scopes.local_key(scope, syntax);
        if let Some(entity) = self.entities.local_index.get(&key) {
            return entity.clone();
        }
        let entity = make(self);
        self.entities.local_index.insert(key, entity.clone());
        entity
    }

    pub fn skip_unparsed(&mut self, text: &Unparsed) {
        self.entities.unparsed_names.extend(&text.identifiers);
        // The missing header has a note of its own.
        if text.identifiers == [HOLE] {
            return;
        }
        self.ledger_mut().note(
            text.span,
            text.limit.unwrap_or("this could not be parsed"),
            text.limit.is_some(),
        );
    }
}
