//! Binds template parameters, and instantiates classes and aliases.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{
    TemplateArgument, TemplateHead, TemplateParameter, TemplateParameterKind,
};

use super::deduce::{Deduction, Match, structure};
use super::entities::*;
use super::scope::{ScopeId, ScopeKind};
use super::types::{Argument, TemplateName, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::ledger::Metered;

/// A specialisation's head, its pattern, and the scope that it is written in.
pub type Pattern<'a> = (Option<&'a TemplateHead>, &'a [TemplateArgument], ScopeId);

pub enum Selection {
    Primary,
    /// Its position, and a scope with its parameters bound.
    Specialization(usize, ScopeId),
    Unknown,
}

impl Tables<'_> {
    pub fn class_type(&mut self, template: TemplateId, arguments: Rc<[Argument]>) -> Type {
        if let Some(&id) = self
            .entities
            .class_index
            .get(&(template, arguments.clone()))
        {
            return self.entities[id].ty;
        }
        let id = ClassId(self.entities.classes.len());
        // A class inside something with unknown arguments may be any of many.
        let mut parts = arguments.to_vec();
        parts.extend(
            self.is_vague_scope(self.entities[template].scope)
                .then_some(Argument::Unknown),
        );
        let ty = self.types.intern_with_parts(TypeKind::Class(id), &parts);
        self.entities
            .class_index
            .insert((template, arguments.clone()), id);
        self.entities.add_class(ClassInstance {
            template,
            arguments,
            ty,
            body: None,
            completing: false,
            layout: None,
        });
        ty
    }

    pub fn is_vague_scope(&self, scope: ScopeId) -> bool {
        self.scopes
            .outwards(scope)
            .any(|id| match self.scopes.kind(id) {
                ScopeKind::Class(class) => self.types.is_vague(self.entities[class].ty),
                ScopeKind::Call(instance) => self.entities[instance]
                    .arguments
                    .iter()
                    .any(|it| self.types.is_vague_argument(it)),
                _ => false,
            })
    }

    pub fn same_argument(&self, a: &Argument, b: &Argument) -> Match {
        match (a, b) {
            (Argument::Type(a), _) if a.is_invalid() => Match::No,
            (Argument::Type(a), Argument::Type(b)) => self.types.same(*a, *b).into(),
            (Argument::Value(_, a), Argument::Value(_, b)) => Some(a == b).into(),
            _ if self.types.is_vague_argument(a) || self.types.is_vague_argument(b) => Match::Maybe,
            _ => Some(a == b).into(),
        }
    }

    /// Whether the scope is part of an instantiation, where `if constexpr` discards an arm.
    pub fn is_in_template(&self, scope: ScopeId) -> bool {
        self.scopes
            .outwards(scope)
            .any(|id| match self.scopes.kind(id) {
                ScopeKind::Call(instance) => !self.entities[instance].arguments.is_empty(),
                ScopeKind::Class(class) => !self.entities[class].arguments.is_empty(),
                _ => false,
            })
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn instantiate(&mut self, template: TemplateName, given: &[Argument], span: Span) -> Type {
        self.deeper(span, Type::UNKNOWN, |this| match template {
            TemplateName::Library(item) => this.library_type(item, given, span),
            TemplateName::Alias(id) => this.alias_type(id, given),
            TemplateName::Class(id) => {
                let (heads, scope) = (this.entities[id].heads.clone(), this.entities[id].scope);
                match this.complete_arguments(&heads, given, scope) {
                    Some((arguments, _)) => this.class_type(id, arguments),
                    None => Type::INVALID,
                }
            }
        })
    }

    fn alias_type(&mut self, id: AliasId, given: &[Argument]) -> Type {
        let key: Rc<[Argument]> = given.into();
        if let Some(&ty) = self.entities[id].instances.get(&key) {
            return ty;
        }
        // What names itself is unknown.
        self.entities[id]
            .instances
            .insert(key.clone(), Type::UNKNOWN);
        let (syntax, home) = (self.entities[id].syntax, self.entities[id].scope);
        let scope = match &syntax.template {
            Some(head) => self
                .complete_arguments(&[head], given, home)
                .map(|(_, scope)| scope),
            None => Some(home),
        };
        let ty = scope.map_or(Type::INVALID, |scope| self.resolve_type(&syntax.ty, scope));
        self.entities[id].instances.insert(key, ty);
        ty
    }

    /// One argument for each parameter, with defaults filled in, and a scope that binds them.
    pub fn complete_arguments(
        &mut self,
        heads: &[&'a TemplateHead],
        given: &[Argument],
        home: ScopeId,
    ) -> Option<(Rc<[Argument]>, ScopeId)> {
        let scope = self.scopes.open(home, ScopeKind::Parameters);
        let Some(head) = heads.first() else {
            return Some((Rc::default(), scope));
        };
        let mut given = given.iter();
        let mut arguments = Vec::with_capacity(head.parameters.len());
        for (position, parameter) in head.parameters.iter().enumerate() {
            let declared = || {
                heads
                    .iter()
                    .filter_map(move |head| head.parameters.get(position))
            };
            let argument = match parameter.pack {
                true => Argument::Pack(given.by_ref().cloned().collect()),
                false => match given.next() {
                    Some(argument) => argument.clone(),
                    None => match declared().find_map(|parameter| parameter.default.as_ref()) {
                        Some(default) => self.resolve_argument(default, scope),
                        None if arguments.contains(&Argument::Unknown) => Argument::Unknown,
                        None => return None,
                    },
                },
            };
            let argument = self.fit_argument(parameter, argument, scope)?;
            for name in declared().filter_map(|parameter| parameter.name) {
                let entity = self.argument_entity(parameter, &argument, scope);
                self.scopes.declare(scope, name, entity);
            }
            arguments.push(argument);
        }
        given.next().is_none().then(|| (arguments.into(), scope))
    }

    /// The argument converted to the parameter's type; none where it is of the wrong kind.
    pub fn fit_argument(
        &mut self,
        parameter: &'a TemplateParameter,
        argument: Argument,
        scope: ScopeId,
    ) -> Option<Argument> {
        match (&parameter.kind, argument) {
            (_, Argument::Pack(elements)) => {
                let fitted = elements
                    .iter()
                    .map(|element| self.fit_argument(parameter, element.clone(), scope));
                fitted.collect::<Option<_>>().map(Argument::Pack)
            }
            (_, Argument::Type(ty)) if ty.is_invalid() => None,
            (TemplateParameterKind::Type, Argument::Type(ty)) if !ty.is_unknown() => {
                Some(Argument::Type(ty))
            }
            (TemplateParameterKind::Value(written), argument) => {
                let given = if let Argument::Value(ty, _) = argument {
                    ty
                } else {
                    Type::UNKNOWN
                };
                let ty = self.resolve_with_auto(written, given, scope).unqualified();
                match argument {
                    _ if ty.is_invalid() => None,
                    Argument::Value(_, value) => Some(Argument::Value(
                        ty,
                        ty.builtin().map_or(value, |it| it.wrap(value)),
                    )),
                    Argument::Type(ty) if !ty.is_unknown() => None,
                    _ => Some(Argument::Unknown),
                }
            }
            (TemplateParameterKind::Template, template @ Argument::Template(_)) => Some(template),
            (TemplateParameterKind::Type, Argument::Value(..)) => None,
            _ => Some(Argument::Unknown),
        }
    }

    pub fn argument_entity(
        &mut self,
        parameter: &'a TemplateParameter,
        argument: &Argument,
        scope: ScopeId,
    ) -> Entity {
        match (argument, &parameter.kind) {
            (Argument::Type(ty), _) => Entity::Type(*ty),
            (Argument::Value(ty, value), _) => Entity::Constant(*ty, Some(*value)),
            (Argument::Template(TemplateName::Class(id)), _) => Entity::Template(*id),
            (Argument::Template(TemplateName::Alias(id)), _) => Entity::Alias(*id),
            (Argument::Template(TemplateName::Library(item)), _) => {
                Entity::Library(item, item.name.into())
            }
            (Argument::Pack(elements), _) => Entity::Pack(
                elements
                    .iter()
                    .map(|element| self.argument_entity(parameter, element, scope))
                    .collect(),
            ),
            (Argument::Unknown, TemplateParameterKind::Value(ty)) => {
                Entity::Constant(self.resolve_type(ty, scope), None)
            }
            (Argument::Unknown, _) => Entity::Type(Type::UNKNOWN),
        }
    }

    pub fn bind_parameters(
        &mut self,
        head: &'a TemplateHead,
        arguments: &[Argument],
        scope: ScopeId,
    ) {
        for (parameter, argument) in head.parameters.iter().zip(arguments) {
            if let Some(name) = parameter.name {
                let entity = self.argument_entity(parameter, argument, scope);
                self.scopes.declare(scope, name, entity);
            }
        }
    }

    /// The most specialised pattern that the arguments match. `heads` hold the defaults.
    pub fn select_specialization(
        &mut self,
        heads: &[&'a TemplateHead],
        patterns: &[Pattern<'a>],
        arguments: &[Argument],
    ) -> Selection {
        let mut matches = Vec::new();
        for (position, &pattern) in patterns.iter().enumerate() {
            match self.match_pattern(heads, pattern, arguments) {
                (Match::Yes, scope) => matches.push((specificity(pattern), position, scope)),
                (Match::Maybe, _) => return Selection::Unknown,
                (Match::No, _) => {}
            }
        }
        matches.sort_by_key(|&(specificity, ..)| std::cmp::Reverse(specificity));
        match matches.as_slice() {
            [] => Selection::Primary,
            [first, second, ..] if first.0 == second.0 => Selection::Unknown,
            [(_, position, scope), ..] => Selection::Specialization(*position, *scope),
        }
    }

    /// Deduces the pattern's parameters, then checks that it gives back the arguments.
    pub fn match_pattern(
        &mut self,
        heads: &[&'a TemplateHead],
        pattern: Pattern<'a>,
        arguments: &[Argument],
    ) -> (Match, ScopeId) {
        let (head, written, home) = pattern;
        let actual = Argument::flatten(arguments);
        let mut deduction = Deduction::new(head, home);
        let deduced = self.deduce_arguments(written, &actual, &mut deduction);
        let finished = (deduced != Match::No)
            .then(|| self.finish_deduction(deduction, deduced == Match::Maybe));
        let Some((_, scope)) = finished.flatten() else {
            return (Match::No, home);
        };
        let mut rebuilt = self.resolve_arguments(written, scope);
        if !heads.is_empty() {
            match self.complete_arguments(heads, &rebuilt, home) {
                Some((completed, _)) => rebuilt = Argument::flatten(&completed),
                None => return (Match::No, home),
            }
        }
        let lengths = if rebuilt.len() == actual.len() {
            Match::Yes
        } else {
            Match::No
        };
        let same = rebuilt
            .iter()
            .zip(&actual)
            .map(|(a, b)| self.same_argument(a, b))
            .fold(lengths, Match::min);
        let constrained = head.is_some_and(|head| head.constrained);
        (
            if constrained {
                same.min(Match::Maybe)
            } else {
                same
            },
            scope,
        )
    }
}

/// An order that agrees with C++'s partial ordering wherever one pattern spells out more than another.
fn specificity((head, written, _): Pattern<'_>) -> i64 {
    let Some(head) = head.filter(|head| !head.parameters.is_empty()) else {
        return i64::MAX;
    };
    let each = written.iter().map(|argument| match argument.expands {
        true => -1,
        false => 4 * structure(argument.into(), head),
    });
    each.sum::<i64>()
        - head
            .parameters
            .iter()
            .filter(|parameter| parameter.pack)
            .count() as i64
        + 2 * (written.iter().filter(|argument| !argument.expands).count() as i64
            - head.parameters.len() as i64)
            .max(0)
}
