//! From written types and template arguments to resolved ones.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{
    Builtin, Expr, ExprKind, Name, TemplateArgument, TemplateArgumentKind, TypeExpr,
};

use super::deduce::Match;
use super::entities::Entity;
use super::library_types::is_template;
use super::scope::ScopeId;
use super::types::{Argument, TemplateName, Type};
use super::{Constants, Sema, Tables};
use crate::library::Kind;

impl Tables<'_> {
    pub fn template_name(&self, entity: &Entity) -> Option<TemplateName> {
        match *entity {
            Entity::Template(id) => Some(TemplateName::Class(id)),
            Entity::OwnClass(class) => Some(TemplateName::Class(self.entities[class].template)),
            Entity::Alias(id) => Some(TemplateName::Alias(id)),
            Entity::Library(item, _) if !entity.is_value() => Some(TemplateName::Library(item)),
            _ => None,
        }
    }

    /// The template, if the name denotes one and has no arguments.
    pub fn bare_template(&self, entity: &Entity, name: &Name) -> Option<TemplateName> {
        let is_template = match *entity {
            Entity::Template(_) => true,
            Entity::Alias(id) => self.entities[id].syntax.template.is_some(),
            Entity::Library(item, _) => is_template(item),
            _ => false,
        };
        self.template_name(entity)
            .filter(|_| is_template && name.last_arguments().is_none())
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn resolve_type(&mut self, written: &'a TypeExpr, scope: ScopeId) -> Type {
        self.resolve_with_auto(written, Type::UNKNOWN, scope)
    }

    /// Resolves the type with `auto` replaced by the given type.
    pub fn resolve_with_auto(&mut self, written: &'a TypeExpr, auto: Type, scope: ScopeId) -> Type {
        let inner =
            |this: &mut Self, inner: &'a TypeExpr| this.resolve_with_auto(inner, auto, scope);
        match written {
            TypeExpr::Builtin(builtin) => Type::of(self.model.of_keyword(*builtin)),
            TypeExpr::Auto | TypeExpr::DecltypeAuto => auto,
            TypeExpr::Named(name) => {
                let entity = self.lookup(name, scope);
                let entity = match (entity.is_value(), name.simple()) {
                    (true, Some(hidden)) => {
                        self.find(scope, hidden, true).unwrap_or(Entity::Unknown)
                    }
                    _ => entity,
                };
                self.named_type(entity, name, scope)
            }
            TypeExpr::Elaborated(name) => {
                let entity = match name.simple() {
                    Some(simple) => self
                        .find(scope, simple, true)
                        .unwrap_or_else(|| self.declare_elaborated(name, scope)),
                    None => self.lookup(name, scope),
                };
                self.named_type(entity, name, scope)
            }
            TypeExpr::Decltype(expr) => self.host.declared_type(expr, scope),
            TypeExpr::Const(ty) | TypeExpr::Volatile(ty) | TypeExpr::Restrict(ty) => {
                match (inner(self, ty), written) {
                    (ty, _) if self.types.is_reference(ty) => ty,
                    (ty, TypeExpr::Const(_)) => ty.constant(),
                    (ty, TypeExpr::Volatile(_)) => ty.volatile(),
                    (ty, _) => ty.restricted(),
                }
            }
            TypeExpr::Pointer(ty) | TypeExpr::Reference(ty) | TypeExpr::RvalueReference(ty) => {
                let target = match inner(self, ty) {
                    unknown if unknown.is_unknown() => {
                        self.class_declared_later(ty, scope).unwrap_or(unknown)
                    }
                    known => known,
                };
                match (target, written) {
                    (ty, TypeExpr::Pointer(_)) => self.types.pointer(ty),
                    (ty, TypeExpr::Reference(_)) => self.types.reference(ty),
                    (ty, _) => self.types.rvalue_reference(ty),
                }
            }
            TypeExpr::Array(element, length) => {
                let element = inner(self, element);
                let length = length
                    .as_ref()
                    .and_then(|length| self.host.constant_integer(length, scope));
                self.types
                    .array(element, length.and_then(|length| length.try_into().ok()))
            }
            TypeExpr::Function(result, parameters, is_plain) => {
                let result = inner(self, result);
                let parameters = self.parameter_types(parameters, &[], scope);
                self.types.function(result, &parameters, *is_plain)
            }
            TypeExpr::Class(syntax) => {
                let declared = syntax
                    .name
                    .as_ref()
                    .and_then(|name| self.find(scope, name.last(), true));
                let entity = match declared {
                    Some(class @ Entity::Type(_)) => class,
                    _ => self.new_class(syntax, scope),
                };
                self.entity_type(entity, None, syntax.span, scope)
            }
            TypeExpr::Enum(syntax) => self.declare_enum(syntax, scope),
            TypeExpr::Unknown => Type::UNKNOWN,
        }
    }

    pub fn named_type(&mut self, entity: Entity, name: &'a Name, scope: ScopeId) -> Type {
        // An unlisted alias such as `std::iter_value_t` may fail, where a class doesn't.
        let may_fail = name.last_arguments().is_some()
            && match entity {
                Entity::UnlistedLibrary => name.last().ends_with("_t"),
                _ => matches!(entity, Entity::Unknown),
            };
        let ty = self.entity_type(entity, name.last_arguments(), name.span, scope);
        if ty.is_invalid() || may_fail {
            self.judge(if may_fail { Match::Maybe } else { Match::No });
        }
        ty
    }

    fn entity_type(
        &mut self,
        entity: Entity,
        written: Option<&'a [TemplateArgument]>,
        span: Span,
        scope: ScopeId,
    ) -> Type {
        let template = match entity {
            Entity::Type(ty) => return ty,
            Entity::OwnClass(class) if written.is_none() => return self.entities[class].ty,
            Entity::Missing => return Type::INVALID,
            _ => match self.template_name(&entity) {
                Some(template) => template,
                None => {
                    // An invalid argument fails a substitution, whatever the template is.
                    if self.is_watching() {
                        self.resolve_arguments(written.unwrap_or_default(), scope);
                    }
                    return Type::UNKNOWN;
                }
            },
        };
        let arguments = self.resolve_arguments(written.unwrap_or_default(), scope);
        match entity {
            Entity::Library(item, name) if matches!(item.kind, Kind::Trait) => {
                self.trait_type(item, name, &arguments)
            }
            _ => self.instantiate(template, &arguments, span),
        }
    }

    /// What a segment before `::` stands for, with its arguments applied.
    pub fn as_qualifier(
        &mut self,
        entity: Entity,
        written: Option<&'a [TemplateArgument]>,
        span: Span,
        scope: ScopeId,
    ) -> Entity {
        match entity.is_type() {
            true => Entity::Type(self.entity_type(entity, written, span, scope)),
            false => entity,
        }
    }

    /// Resolves the arguments, expanding packs.
    pub fn resolve_arguments(
        &mut self,
        written: &'a [TemplateArgument],
        scope: ScopeId,
    ) -> Vec<Argument> {
        let mut arguments = Vec::with_capacity(written.len());
        for argument in written {
            match argument
                .expands
                .then(|| self.expansion_scopes(argument.into(), scope))
            {
                None => arguments.push(self.resolve_argument(argument, scope)),
                Some(None) => arguments.push(Argument::Unknown),
                Some(Some(scopes)) => arguments.extend(
                    scopes
                        .into_iter()
                        .map(|each| self.resolve_argument(argument, each)),
                ),
            }
        }
        arguments
    }

    pub fn resolve_argument(&mut self, written: &'a TemplateArgument, scope: ScopeId) -> Argument {
        match &written.kind {
            TemplateArgumentKind::Type(TypeExpr::Named(name)) => {
                let entity = self.lookup(name, scope);
                if let Some(template) = self.bare_template(&entity, name) {
                    return Argument::Template(template);
                }
                match entity {
                    Entity::Constant(ty, Some(value))
                        if ty.builtin().is_some_and(Builtin::is_integer) =>
                    {
                        Argument::Value(ty.unqualified(), value)
                    }
                    Entity::Address(ty, referent) => Argument::Address(ty, referent),
                    _ if entity.is_type() || matches!(entity, Entity::Missing) => {
                        Argument::Type(self.named_type(entity, name, scope))
                    }
                    Entity::Unknown | Entity::UnlistedLibrary if self.is_watching() => {
                        self.named_type(entity, name, scope);
                        Argument::Unknown
                    }
                    _ => self.host.argument_value(written, scope).0,
                }
            }
            TemplateArgumentKind::Type(ty)
                if let Some((_, name)) = ty.as_cast_of_name()
                    && self.lookup(name, scope).is_value() =>
            {
                self.host.argument_value(written, scope).0
            }
            TemplateArgumentKind::Type(TypeExpr::Array(element, None)) => {
                let element = self.resolve_type(element, scope);
                Argument::Type(self.types.unbounded_array(element))
            }
            TemplateArgumentKind::Type(ty) => Argument::Type(self.resolve_type(ty, scope)),
            &TemplateArgumentKind::Expression(Expr {
                kind: ExprKind::Integer(value, ty),
                ..
            }) => {
                let ty = self.model.of_literal(ty);
                Argument::Value(Type::of(ty), ty.wrap(value.into()))
            }
            TemplateArgumentKind::Expression(expr) => match self.as_array_type(expr, scope) {
                Some(array) => Argument::Type(array),
                None => self.host.argument_value(written, scope).0,
            },
        }
    }

    /// `T[N]` is parsed as a subscript, but is a type where `T` is one.
    fn as_array_type(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<Type> {
        let ExprKind::Subscript(element, length) = &expr.kind else {
            return None;
        };
        let ExprKind::Name(name) = &element.kind else {
            return None;
        };
        let entity = Some(self.lookup(name, scope)).filter(Entity::is_type)?;
        let element = self.named_type(entity, name, scope);
        let length = self.host.constant_integer(length, scope)?;
        Some(self.types.array(element, Some(length.try_into().ok()?)))
    }
}
