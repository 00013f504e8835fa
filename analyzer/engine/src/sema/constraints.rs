//! Concepts and `requires`: whether constraints are satisfied, and which of two subsumes the other.

use std::cmp::Ordering;
use std::rc::Rc;

use syclcheck_front::syntax::ast::{
    BinaryOperator, Expr, ExprKind, Name, Requirement, Requires, Signature, TemplateHead,
    TemplateParameterKind,
};

use super::deduce::Match;
use super::entities::{Entity, StaticId};
use super::scope::{ScopeId, ScopeKind};
use super::types::{Argument, Type};
use super::{Constants, Sema};
use crate::ledger::Metered;
use crate::library::{self, Kind};

/// Constraints with more alternatives than this are not compared.
const MAX_ALTERNATIVES: usize = 256;

/// A declaration's constraints, with a scope that binds its template parameters.
#[derive(Clone, Copy)]
pub struct Constraints<'a, 'r> {
    pub head: Option<&'a TemplateHead>,
    pub signature: Option<&'a Signature>,
    /// The arguments for the head's parameters, then for each `auto`.
    pub arguments: &'r [Argument],
    pub parameters: &'r [Type],
    pub scope: ScopeId,
}

impl<'a> Constraints<'a, '_> {
    pub fn exist(&self) -> bool {
        self.head.is_some_and(TemplateHead::is_constrained)
            || self.signature.is_some_and(|it| {
                it.requires.is_some() || it.parameters.iter().any(|it| it.concept.is_some())
            })
    }

    /// Each concept that stands in place of a type, with the type that it constrains.
    fn concepts(&self) -> Vec<(&'a Name, Argument)> {
        let head = self.head.iter().flat_map(|head| &head.parameters);
        let head = head.map(|it| {
            (
                &it.concept,
                matches!(it.kind, TemplateParameterKind::Value(_)),
            )
        });
        let autos = self
            .signature
            .iter()
            .flat_map(|it| &it.parameters)
            .filter(|it| it.ty.holds_auto());
        let mut found = Vec::new();
        for ((concept, is_value), argument) in head
            .chain(autos.map(|it| (&it.concept, false)))
            .zip(self.arguments)
        {
            let Some(concept) = concept else { continue };
            for element in Argument::flatten(std::slice::from_ref(argument)) {
                found.push((
                    &**concept,
                    match element {
                        Argument::Value(ty, _) if is_value => Argument::Type(ty),
                        element => element,
                    },
                ));
            }
        }
        found
    }
}

/// An atomic constraint: an expression, identified by its address, or a concept of the library.
#[derive(Clone, PartialEq)]
enum Atom {
    Written(*const Expr, Rc<[Argument]>),
    Library(&'static str, Rc<[Argument]>),
}

/// Disjunctive normal form: satisfied if all atoms of any one alternative are. None if unknown.
type Alternatives = Option<Vec<Vec<Atom>>>;

fn both(a: Alternatives, b: Alternatives) -> Alternatives {
    let (a, b) = (a?, b?);
    let pairs = a
        .iter()
        .flat_map(|a| b.iter().map(move |b| [&a[..], b].concat()));
    (a.len() * b.len() <= MAX_ALTERNATIVES).then(|| pairs.collect())
}

/// The next weaker concept of the library.
fn refined_concept(name: &str) -> Option<&'static str> {
    Some(match name {
        "signed_integral" | "unsigned_integral" => "integral",
        "regular" => "semiregular",
        "semiregular" => "copyable",
        "copyable" => "movable",
        "movable" | "copy_constructible" => "move_constructible",
        "default_initializable" => "constructible_from",
        "totally_ordered" => "equality_comparable",
        "predicate" | "regular_invocable" => "invocable",
        "random_access_iterator" => "bidirectional_iterator",
        "bidirectional_iterator" => "forward_iterator",
        "forward_iterator" => "input_iterator",
        "input_iterator" => "input_or_output_iterator",
        _ => return None,
    })
}

fn subsumes(a: &[Vec<Atom>], b: &[Vec<Atom>]) -> bool {
    a.iter().all(|given| {
        b.iter()
            .any(|needed| needed.iter().all(|it| given.contains(it)))
    })
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub(super) fn satisfies(&mut self, constraints: Constraints<'a, '_>) -> Match {
        if !constraints.exist() {
            return Match::Yes;
        }
        let mut verdict = Match::Yes;
        for (concept, first) in constraints.concepts() {
            if verdict != Match::No {
                verdict = verdict.min(self.concept_holds(concept, first, constraints.scope));
            }
        }
        for (clause, scope) in self.clauses(constraints) {
            if verdict != Match::No {
                verdict = verdict.min(self.holds_true(clause, scope));
            }
        }
        verdict
    }

    fn clauses(&mut self, constraints: Constraints<'a, '_>) -> Vec<(&'a Expr, ScopeId)> {
        let leading = constraints.head.and_then(|head| head.requires.as_deref());
        let mut clauses = Vec::from_iter(leading.map(|it| (it, constraints.scope)));
        if let Some(signature) = constraints.signature
            && let Some(trailing) = &signature.requires
        {
            let scope = self.scopes.open(constraints.scope, ScopeKind::Parameters);
            self.host.declare_unknown_parameters(
                &signature.parameters,
                constraints.parameters,
                scope,
            );
            clauses.push((trailing, scope));
        }
        clauses
    }

    /// A failed substitution makes only its own operand of `&&` or `||` false.
    fn holds_true(&mut self, expr: &'a Expr, scope: ScopeId) -> Match {
        match &expr.kind {
            ExprKind::Binary(BinaryOperator::And, left, right) => {
                match self.holds_true(left, scope) {
                    Match::No => Match::No,
                    left => left.min(self.holds_true(right, scope)),
                }
            }
            ExprKind::Binary(BinaryOperator::Or, left, right) => match self.holds_true(left, scope)
            {
                Match::Yes => Match::Yes,
                left => left.max(self.holds_true(right, scope)),
            },
            _ => {
                let (value, validity) =
                    self.watching(|this| this.host.constant_integer(expr, scope));
                validity.min(value.map(|value| value != 0).into())
            }
        }
    }

    /// The concept and its arguments, with `first` before the written ones.
    fn named_concept(
        &mut self,
        name: &'a Name,
        first: Option<Argument>,
        scope: ScopeId,
    ) -> (Entity, Vec<Argument>) {
        let written = self.resolve_arguments(name.last_arguments().unwrap_or_default(), scope);
        (
            self.lookup(name, scope),
            first.into_iter().chain(written).collect(),
        )
    }

    fn concept_holds(&mut self, name: &'a Name, first: Argument, scope: ScopeId) -> Match {
        let ((concept, arguments), validity) =
            self.watching(|this| this.named_concept(name, Some(first), scope));
        validity.min(match concept {
            Entity::Static(id) if self.is_concept(&concept) => self.concept_value(id, &arguments),
            Entity::Library(item, _) if self.is_concept(&concept) => {
                let value = self.unwatched(|this| this.trait_value(item, &arguments));
                value.and_then(|it| it.1).map(|value| value != 0).into()
            }
            _ => Match::Maybe,
        })
    }

    fn is_concept(&self, entity: &Entity) -> bool {
        match *entity {
            Entity::Static(id) => self.entities[id].syntax.specifiers.is_concept,
            Entity::Library(item, _) => {
                matches!(item.kind, Kind::Trait) && library::is_concept(item.name)
            }
            _ => false,
        }
    }

    /// The concept's expression, its completed arguments, and a scope that binds them.
    fn definition_of_concept(
        &mut self,
        id: StaticId,
        given: &[Argument],
    ) -> Option<(&'a Expr, Rc<[Argument]>, ScopeId)> {
        let (syntax, home) = (self.entities[id].syntax, self.entities[id].scope);
        let head = syntax.templates.last()?;
        let (arguments, scope) =
            self.unwatched(|this| this.complete_arguments(&[head], given, home))?;
        Some((syntax.initial_values().first()?, arguments, scope))
    }

    pub fn concept_value(&mut self, id: StaticId, given: &[Argument]) -> Match {
        let key = (id, Rc::from(given));
        if let Some(&known) = self.entities.satisfied_concepts.get(&key) {
            return known;
        }
        let Some((expr, _, scope)) = self.definition_of_concept(id, given) else {
            return Match::Maybe;
        };
        self.entities
            .satisfied_concepts
            .insert(key.clone(), Match::Maybe);
        let verdict = self.deeper(expr.span, Match::Maybe, |this| this.holds_true(expr, scope));
        self.entities.satisfied_concepts.insert(key, verdict);
        verdict
    }

    pub fn requirements_hold(&mut self, requires: &'a Requires, outer: ScopeId) -> Match {
        let (parameters, mut verdict) =
            self.watching(|this| this.parameter_types(&requires.parameters, &[], outer));
        let scope = self.scopes.open(outer, ScopeKind::Parameters);
        self.host
            .declare_unknown_parameters(&requires.parameters, &parameters, scope);
        for requirement in &requires.requirements {
            if verdict != Match::No {
                verdict = verdict.min(self.requirement_holds(requirement, scope));
            }
        }
        verdict
    }

    fn requirement_holds(&mut self, requirement: &'a Requirement, scope: ScopeId) -> Match {
        match requirement {
            Requirement::Nested(expr) => self.holds_true(expr, scope),
            Requirement::Type(ty) => self.watching(|this| this.resolve_type(ty, scope)).1,
            Requirement::Expression {
                value,
                is_noexcept,
                concept,
            } => {
                let (ty, mut verdict) = self.watching(|this| this.host.declared_type(value, scope));
                if let Some(concept) = concept
                    && verdict != Match::No
                {
                    verdict = verdict.min(self.concept_holds(concept, Argument::Type(ty), scope));
                }
                if *is_noexcept {
                    verdict.min(Match::Maybe)
                } else {
                    verdict
                }
            }
        }
    }

    /// `Less` if the first is the more constrained.
    pub(super) fn order_constraints(&mut self, pair: [Constraints<'a, '_>; 2]) -> Option<Ordering> {
        if let [false, _] | [_, false] = pair.map(|it| it.exist()) {
            return Some(pair[1].exist().cmp(&pair[0].exist()));
        }
        let [a, b] = pair.map(|it| self.unwatched(|this| this.normal_form(it)));
        let (a, b) = (a?, b?);
        Some(subsumes(&b, &a).cmp(&subsumes(&a, &b)))
    }

    fn normal_form(&mut self, constraints: Constraints<'a, '_>) -> Alternatives {
        let mut form = Some(vec![Vec::new()]);
        for (name, first) in constraints.concepts() {
            form = both(
                form,
                self.concept_form(name, Some(first), constraints.scope),
            );
        }
        for (clause, scope) in self.clauses(constraints) {
            form = both(
                form,
                self.expression_form(clause, &constraints.arguments.into(), scope),
            );
        }
        form
    }

    fn expression_form(
        &mut self,
        expr: &'a Expr,
        arguments: &Rc<[Argument]>,
        scope: ScopeId,
    ) -> Alternatives {
        match &expr.kind {
            ExprKind::Binary(
                operator @ (BinaryOperator::And | BinaryOperator::Or),
                left,
                right,
            ) => {
                let [left, right] =
                    [left, right].map(|it| self.expression_form(it, arguments, scope));
                match operator {
                    BinaryOperator::And => both(left, right),
                    _ => Some([left?, right?].concat()).filter(|it| it.len() <= MAX_ALTERNATIVES),
                }
            }
            ExprKind::Name(name)
                if let entity = self.lookup(name, scope)
                    && (self.is_concept(&entity) || !entity.is_value()) =>
            {
                self.concept_form(name, None, scope)
            }
            _ => Some(vec![vec![Atom::Written(expr, arguments.clone())]]),
        }
    }

    fn concept_form(
        &mut self,
        name: &'a Name,
        first: Option<Argument>,
        scope: ScopeId,
    ) -> Alternatives {
        match self.named_concept(name, first, scope) {
            (Entity::Static(id), given) => {
                let (expr, arguments, scope) = self.definition_of_concept(id, &given)?;
                self.deeper(expr.span, None, |this| {
                    this.expression_form(expr, &arguments, scope)
                })
            }
            (Entity::Library(item, _), given) => {
                let names = std::iter::successors(Some(item.name), |name| refined_concept(name));
                Some(vec![
                    names
                        .map(|name| Atom::Library(name, given.as_slice().into()))
                        .collect(),
                ])
            }
            _ => None,
        }
    }
}
