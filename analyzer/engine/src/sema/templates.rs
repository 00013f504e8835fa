//! Binds template parameters, and instantiates classes and aliases.

use std::cmp::Ordering;
use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{
    TemplateArgument, TemplateHead, TemplateParameter, TemplateParameterKind,
};

use super::constraints::Constraints;
use super::deduce::{Deduction, Match};
use super::entities::*;
use super::scope::{ScopeId, ScopeKind};
use super::types::{Argument, TemplateName, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::ledger::Metered;

/// A specialisation's head, its pattern, and the scope that it is written in.
pub type Pattern<'a> = (Option<&'a TemplateHead>, &'a [TemplateArgument], ScopeId);

/// A pattern that the arguments match, or may match.
struct Matched {
    verdict: Match,
    /// The arguments for the pattern's own parameters.
    arguments: Rc<[Argument]>,
    scope: ScopeId,
}

impl Matched {
    fn constraints<'a>(&self, head: Option<&'a TemplateHead>) -> Constraints<'a, '_> {
        Constraints {
            head,
            signature: None,
            arguments: &self.arguments,
            parameters: &[],
            scope: self.scope,
        }
    }
}

pub enum Selection {
    Primary,
    /// The specialisation's index, and a scope with its parameters bound.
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
            is_only_declared: false,
            layout: None,
            offsets: Vec::new(),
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
            (Argument::Address(_, a), Argument::Address(_, b)) => a.same(b).into(),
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
        if let Some(&(ty, validity)) = self.entities[id].instances.get(&key) {
            self.judge(validity);
            return ty;
        }
        // Set in advance, so that an alias that names itself is unknown.
        self.entities[id]
            .instances
            .insert(key.clone(), (Type::UNKNOWN, Match::Maybe));
        let (syntax, home) = (self.entities[id].syntax, self.entities[id].scope);
        let (ty, validity) = match &syntax.template {
            Some(head) => {
                self.watching(|this| match this.complete_arguments(&[head], given, home) {
                    Some((_, scope)) => this.resolve_type(&syntax.ty, scope),
                    None => Type::INVALID,
                })
            }
            None => (
                self.unwatched(|this| this.resolve_type(&syntax.ty, home)),
                Match::Yes,
            ),
        };
        self.judge(validity);
        self.entities[id].instances.insert(key, (ty, validity));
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

    /// The argument converted to the parameter's type, or `None` if it is of the wrong kind.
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
            (TemplateParameterKind::Value(written), Argument::Address(given, referent)) => {
                self.fit_address(written, given, referent, scope)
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
                    // References to two constants with equal values are different arguments.
                    _ if self.types.is_reference(ty) => Some(Argument::Unknown),
                    Argument::Value(_, value) => Some(Argument::Value(
                        ty,
                        ty.builtin().map_or(value, |it| it.wrap(value)),
                    )),
                    Argument::Type(ty) if !ty.is_unknown() => None,
                    _ => Some(Argument::Unknown),
                }
            }
            (TemplateParameterKind::Template, template @ Argument::Template(_)) => Some(template),
            (TemplateParameterKind::Type, Argument::Value(..) | Argument::Address(..)) => None,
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
            (Argument::Address(ty, referent), _) => Entity::Address(*ty, referent.clone()),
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
            if let Some(found) = self.deduce_pattern(heads, pattern, arguments) {
                matches.push((position, found));
            }
        }
        let Some(mut best) = matches.first() else {
            return Selection::Primary;
        };
        let mut beats = |a: &(usize, Matched), b: &(usize, Matched)| {
            a.1.verdict == Match::Yes
                && self.is_more_specialized([(patterns[a.0], &a.1), (patterns[b.0], &b.1)])
        };
        for next in &matches[1..] {
            if beats(next, best) {
                best = next;
            }
        }
        match best.1.verdict == Match::Yes
            && matches.iter().all(|it| it.0 == best.0 || beats(best, it))
        {
            true => Selection::Specialization(best.0, best.1.scope),
            false => Selection::Unknown,
        }
    }

    fn is_more_specialized(&mut self, pair: [(Pattern<'a>, &Matched); 2]) -> bool {
        let constraints = pair.map(|((head, ..), matched)| matched.constraints(head));
        let [is_explicit, other_is] = pair.map(|it| it.1.arguments.is_empty());
        if is_explicit || other_is {
            // Two explicit specialisations are never for the same arguments.
            return !other_is || is_explicit && pair[1].1.verdict == Match::Maybe;
        }
        match self.unwatched(|this| this.order_patterns(pair.map(|it| it.0))) {
            // The program compiles, so a pattern that would tie with this one must not match.
            Some(Ordering::Equal) => self
                .order_constraints(constraints)
                .is_some_and(|it| it.is_lt() || it.is_eq() && pair[1].1.verdict == Match::Maybe),
            order => order == Some(Ordering::Less),
        }
    }

    /// Whether the pattern matches, and a scope that binds its parameters.
    pub fn match_pattern(
        &mut self,
        heads: &[&'a TemplateHead],
        pattern: Pattern<'a>,
        arguments: &[Argument],
    ) -> (Match, ScopeId) {
        let matched = self.deduce_pattern(heads, pattern, arguments);
        matched.map_or((Match::No, pattern.2), |it| (it.verdict, it.scope))
    }

    /// Deduces the pattern's parameters, then checks that it gives back the arguments.
    fn deduce_pattern(
        &mut self,
        heads: &[&'a TemplateHead],
        pattern: Pattern<'a>,
        arguments: &[Argument],
    ) -> Option<Matched> {
        let (head, written, home) = pattern;
        let actual = Argument::flatten(arguments);
        let mut deduction = Deduction::new(head, home);
        deduction.is_exact = true;
        let (substituted, validity) = self.watching(|this| {
            let deduced = this.deduce_arguments(written, &actual, &mut deduction);
            (deduced != Match::No).then_some(())?;
            let (own, scope) = this.finish_deduction(deduction, deduced == Match::Maybe)?;
            let mut rebuilt = this.resolve_arguments(written, scope);
            if !heads.is_empty() {
                rebuilt = Argument::flatten(&this.complete_arguments(heads, &rebuilt, home)?.0);
            }
            Some((own, scope, rebuilt))
        });
        let (own, scope, rebuilt) = substituted.filter(|it| it.2.len() == actual.len())?;
        let same = rebuilt
            .iter()
            .zip(&actual)
            .map(|(a, b)| self.same_argument(a, b));
        let mut matched = Matched {
            verdict: same.fold(validity, Match::min),
            arguments: own,
            scope,
        };
        if matched.verdict != Match::No {
            matched.verdict = matched
                .verdict
                .min(self.satisfies(matched.constraints(head)));
        }
        (matched.verdict != Match::No).then_some(matched)
    }
}
