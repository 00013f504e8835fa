//! Terms for the evaluator's types.

use std::rc::Rc;

use syclcheck_front::syntax::ast::Symbol;

use super::term::{Length, Name, Parent, Term};
use super::{Namer, library};
use crate::library::{Class, Item, Kind};
use crate::sema::entities::{InstanceId, TemplateId};
use crate::sema::scope::{ScopeId, ScopeKind, Scopes};
use crate::sema::types::{Argument, TemplateName, Type, TypeKind};

impl Namer<'_, '_> {
    pub fn resolved(&mut self, ty: Type) -> Option<Term> {
        if self.evaluator.sema.types.is_vague(ty) || ty.is_restrict() {
            return None;
        }
        let plain = ty.unqualified();
        if !self.types.contains_key(&plain) {
            // Set in advance, so that a type that is part of its own name gets none.
            self.types.insert(plain, None);
            let term = self.unqualified(plain).filter(Term::is_small);
            self.types.insert(plain, term);
        }
        let term = self.types.get(&plain)?.clone()?;
        Some(term.qualified(ty.is_const(), ty.is_volatile()))
    }

    fn unqualified(&mut self, ty: Type) -> Option<Term> {
        if let Some(origin) = self.evaluator.sema.types.origin_of(ty) {
            return match self.evaluator.sema.types.is_iterator(ty) {
                true => self.iterator(ty, origin),
                false => self.resolved(origin),
            };
        }
        match self.evaluator.sema.types.kind(ty).clone() {
            TypeKind::Builtin(builtin) => {
                Some(Term::builtin(self.evaluator.sema.model.spelling(builtin)))
            }
            TypeKind::Pointer(to) => Some(self.resolved(to)?.derived("P")),
            TypeKind::Reference(to) => Some(self.resolved(to)?.derived("R")),
            TypeKind::RvalueReference(to) => Some(self.resolved(to)?.derived("O")),
            TypeKind::Array(element, length) => Some(Term::Array(
                match length {
                    None if self.evaluator.sema.types.is_unbounded(ty) => Length::Absent,
                    _ => Length::Number(length?),
                },
                Rc::new(self.resolved(element)?),
            )),
            TypeKind::Null => Some(Term::Code("Dn")),
            TypeKind::Function(result, parameters, true) => {
                let none = parameters.is_empty().then_some(&Type::VOID);
                let all = [&result].into_iter().chain(parameters.iter()).chain(none);
                let types = all.map(|&it| self.resolved(it)).collect::<Option<_>>();
                types.map(Term::Signature)
            }
            TypeKind::Class(id) => {
                let class = &self.evaluator.sema.entities[id];
                let (template, arguments) = (class.template, class.arguments.clone());
                Some(Term::named(
                    self.class_name(template)?,
                    self.arguments(&arguments)?,
                ))
            }
            TypeKind::Enum(id) => {
                let enumeration = &self.evaluator.sema.entities[id];
                let (syntax, scope) = (enumeration.syntax, enumeration.scope);
                let name = syntax.name.or_else(|| self.outline.typedef_of(syntax))?;
                self.type_name(name, scope).map(Term::Name)
            }
            TypeKind::Closure(id) => self.closure(id),
            TypeKind::Library(item, arguments) if self.is_exact(item, &arguments) => {
                let arguments = self.arguments(&arguments)?;
                self.library(item, arguments)
            }
            _ => None,
        }
    }

    pub fn library(&self, item: &'static Item, given: Vec<Term>) -> Option<Term> {
        let term = library::term(item, given, &self.evaluator.sema.model);
        // A header that is missing may put `ac_int` in a namespace.
        term.filter(|_| self.unit.is_dpcpp || !item.is_sycl())
            .filter(|_| item.name != "ac_int" || !self.unit.misses_headers)
    }

    /// None for any stand-in but a vector's iterator.
    fn iterator(&mut self, ty: Type, container: Type) -> Option<Term> {
        let types = &self.evaluator.sema.types;
        let pointer = types.model_of(ty);
        (types.library_class(container) == Some(Class::Vector)
            && types.element(container) != Type::BOOL)
            .then_some(())?;
        Some(library::iterator(
            self.resolved(pointer)?,
            self.resolved(container)?,
        ))
    }

    pub fn arguments(&mut self, arguments: &[Argument]) -> Option<Vec<Term>> {
        arguments.iter().map(|it| self.argument(it)).collect()
    }

    pub fn argument(&mut self, argument: &Argument) -> Option<Term> {
        match *argument {
            Argument::Type(ty) => self.resolved(ty),
            Argument::Value(ty, value) if self.is_integral(ty) => Some(Term::Value(
                Rc::new(self.resolved(ty.unqualified())?),
                value,
            )),
            Argument::Address(ty, ref referent) => self.address(ty, referent),
            Argument::Template(TemplateName::Class(id)) => self.class_name(id).map(Term::Name),
            Argument::Template(TemplateName::Alias(id)) => {
                let alias = &self.evaluator.sema.entities[id];
                let (name, scope) = (identifier(alias.syntax.name)?, alias.scope);
                Some(Term::Name(self.parent(scope)?.child(name)))
            }
            Argument::Template(TemplateName::Library(item)) if self.unit.is_dpcpp => {
                library::template(item, &self.evaluator.sema.model)
            }
            Argument::Pack(ref elements) => Some(Term::Pack(self.arguments(elements)?.into())),
            _ => None,
        }
    }

    fn is_integral(&self, ty: Type) -> bool {
        match self.evaluator.sema.types.kind(ty) {
            TypeKind::Builtin(builtin) => builtin.is_integer(),
            TypeKind::Library(item, _) => matches!(item.kind, Kind::Enum(_)),
            kind => matches!(kind, TypeKind::Enum(_)),
        }
    }

    pub fn class_name(&mut self, id: TemplateId) -> Option<Rc<Name>> {
        let template = &self.evaluator.sema.entities[id];
        let scope = template.scope;
        let Some(name) = template.name else {
            return self.type_name(self.outline.typedef_of(template.definition?)?, scope);
        };
        if let ScopeKind::Namespace { .. } = self.evaluator.sema.scopes.kind(scope) {
            let is_own = self.outline.declared.contains(&name) || self.is_new_class(name);
            if !is_own || self.outline.late.contains(&name) {
                return None;
            }
        }
        self.type_name(name, scope)
    }

    fn type_name(&mut self, name: Symbol, scope: ScopeId) -> Option<Rc<Name>> {
        let parent = self.parent(scope)?;
        if let Parent::Function(_) = parent
            && !self.is_only_local(name, scope)
        {
            return None;
        }
        Some(parent.child(identifier(name)?))
    }

    /// Whether the class is certainly not declared in an unread header.
    fn is_new_class(&self, name: Symbol) -> bool {
        !self.unit.misses_headers && !library::may_be_library_class(&name)
    }

    /// Whether the class is certainly local, and the only one of its name there. Others get a
    /// discriminator, which depends on the order in which the compiler happens to mangle them.
    fn is_only_local(&mut self, name: Symbol, scope: ScopeId) -> bool {
        let scopes = &self.evaluator.sema.scopes;
        let bodies: Vec<InstanceId> = (scopes.outwards(scope))
            .filter_map(|scope| match scopes.kind(scope) {
                ScopeKind::Call(instance) => Some(instance),
                _ => None,
            })
            .collect();
        let mut declarations = (bodies.into_iter()).map(|body| {
            self.survey(body)
                .classes
                .get(&name)
                .copied()
                .unwrap_or_default()
        });
        let own = declarations.next().unwrap_or_default();
        own.count == 1
            && (!own.in_place
                || declarations.all(|outer| outer.count == 0)
                    && self.is_new_class(name)
                    && !self.outline.declared.contains(&name)
                    && !self.outline.perhaps_declared.contains(&name))
    }

    /// The namespace, class or function that a declaration in this scope belongs to.
    pub fn parent(&mut self, scope: ScopeId) -> Option<Parent> {
        let scopes = &self.evaluator.sema.scopes;
        let scope = scopes.outwards(scope).find(|&it| {
            !matches!(
                scopes.kind(it),
                ScopeKind::Block | ScopeKind::Expansion(_) | ScopeKind::Parameters
            )
        })?;
        match scopes.kind(scope) {
            _ if scope == Scopes::GLOBAL => Some(Parent::Global),
            ScopeKind::Namespace {
                name,
                library: None,
            } => {
                let outer = scopes.parent(scope)?;
                let name = name.map_or(Some("_GLOBAL__N_1"), identifier)?;
                Some(Parent::Scope(Term::Name(self.parent(outer)?.child(name))))
            }
            ScopeKind::Class(id) => self
                .resolved(self.evaluator.sema.entities[id].ty)
                .map(Parent::Scope),
            ScopeKind::Call(instance) => self.function(instance).map(Parent::Function),
            _ => None,
        }
    }
}

/// None for an operator, and for a name with an escape in it.
pub fn identifier(name: Symbol) -> Option<&'static str> {
    let is_plain = |it: char| it == '_' || it.is_alphanumeric();
    (!name.is_empty() && name.chars().all(is_plain)).then(|| name.as_str())
}
