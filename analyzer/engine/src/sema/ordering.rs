//! Partial ordering: which of two templates is the more specialised.
//!
//! Both have matched the same arguments, so the parts that name no parameter agree already, and
//! the written patterns can be compared without resolving or instantiating anything.

use std::cmp::Ordering;
use std::rc::Rc;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    ExprKind, Name, Parameter, Symbol, TemplateArgument, TemplateArgumentKind, TemplateHead,
    TypeExpr,
};

use super::deduce::Match;
use super::entities::{AliasId, Entity, FunctionId};
use super::library_types::deduced_as;
use super::scope::ScopeId;
use super::templates::Pattern;
use super::types::TemplateName;
use super::{Constants, Sema};
use crate::ledger::Metered;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Parameter(usize),
    /// A type that names no parameter.
    Fixed,
    /// A non-deduced context: it names a parameter, but deduces none.
    Computed,
    Template(TemplateName),
    Built(Shape, Rc<[Term]>),
    Expansion(Rc<Term>),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Const,
    Volatile,
    Pointer,
    Reference,
    RvalueReference,
    Array,
    Function,
    /// The template, then its arguments.
    Instance,
}

/// What the parameters' names stand for in a pattern.
struct Names {
    terms: Vec<(Option<Symbol>, Term)>,
    scope: ScopeId,
}

impl Names {
    fn of(head: Option<&TemplateHead>, scope: ScopeId) -> Names {
        let parameters = head.iter().flat_map(|head| &head.parameters).enumerate();
        let terms = parameters.map(|(at, it)| (it.name, Term::Parameter(at)));
        Names {
            terms: terms.collect(),
            scope,
        }
    }

    fn get(&self, name: &Name) -> Option<&Term> {
        let first = name.first()?;
        let found = self.terms.iter().find(|it| it.0 == Some(first));
        found.map(|it| &it.1).filter(|term| **term != Term::Fixed)
    }

    fn occur_in(&self, node: Node<'_>) -> bool {
        node.any(&mut |node| match node {
            Node::Name(name) => self.get(name).is_some(),
            Node::Type(ty) => matches!(ty, TypeExpr::Auto),
            Node::Expr(expr) => matches!(expr.kind, ExprKind::SizeOfPack(_)),
            _ => false,
        })
    }
}

impl Term {
    fn inside(&self, shape: Shape) -> Option<&Term> {
        match self {
            Term::Built(own, parts) if *own == shape => parts.first(),
            _ => None,
        }
    }

    fn element(&self) -> &Term {
        match self {
            Term::Expansion(inner) => inner,
            single => single,
        }
    }

    fn referee(&self) -> Option<&Term> {
        self.inside(Shape::Reference)
            .or(self.inside(Shape::RvalueReference))
    }

    /// A function's parameter as it is compared: without its reference and qualifiers.
    fn bare(&self) -> Term {
        if let Term::Expansion(inner) = self {
            return Term::Expansion(Rc::new(inner.bare()));
        }
        let term = self.referee().unwrap_or(self);
        let term = term.inside(Shape::Const).unwrap_or(term);
        term.inside(Shape::Volatile).unwrap_or(term).clone()
    }
}

type Bindings = Vec<(usize, Term)>;

/// Whether deducing `pattern` from `actual` succeeds.
fn covers(pattern: &Term, actual: &Term, bound: &mut Bindings) -> Match {
    let holds = |condition: bool| Match::from(Some(condition));
    match (pattern, actual) {
        (Term::Parameter(at), _) => match bound.iter().find(|it| it.0 == *at) {
            Some((_, earlier)) => holds(earlier == actual),
            None => {
                bound.push((*at, actual.clone()));
                Match::Yes
            }
        },
        (Term::Unknown, _) | (_, Term::Unknown) => Match::Maybe,
        (Term::Computed, _) => holds(!matches!(actual, Term::Parameter(_))),
        (Term::Built(_, parts), Term::Fixed) => cover_all(parts, &[], bound),
        (_, Term::Fixed) => Match::Yes,
        (Term::Built(a, parts), Term::Built(b, given)) if a == b => cover_all(parts, given, bound),
        (Term::Template(a), Term::Template(b)) if a == b => Match::Yes,
        (Term::Template(_), Term::Template(_)) => Match::Maybe,
        _ => Match::No,
    }
}

/// An argument that one list omits is a default argument.
fn cover_all(patterns: &[Term], actual: &[Term], bound: &mut Bindings) -> Match {
    let mut verdict = Match::Yes;
    for position in 0..patterns.len().max(actual.len()) {
        let pattern = patterns.get(position).unwrap_or(&Term::Fixed);
        if let Term::Expansion(pattern) = pattern {
            let rest = actual.iter().skip(position);
            let each = rest.map(|it| covers(pattern, it.element(), &mut bound.clone()));
            return each.fold(verdict, Match::min);
        }
        verdict = verdict.min(match actual.get(position).unwrap_or(&Term::Fixed) {
            Term::Expansion(_) => Match::No,
            given => covers(pattern, given, bound),
        });
    }
    verdict
}

/// `Less` if the first is the more specialised. None if neither is known to cover the other.
fn order(a: &[Term], b: &[Term]) -> Option<Ordering> {
    match (
        cover_all(b, a, &mut Vec::new()),
        cover_all(a, b, &mut Vec::new()),
    ) {
        (Match::Yes, Match::Yes) => Some(Ordering::Equal),
        (Match::Yes, Match::No) => Some(Ordering::Less),
        (Match::No, Match::Yes) => Some(Ordering::Greater),
        _ => None,
    }
}

/// Between references that are otherwise alike, `&` comes before `&&`, and `const` first.
fn order_references(a: &Term, b: &Term) -> Ordering {
    let key = |term: &Term| {
        let is_const = term.referee()?.inside(Shape::Const).is_some();
        Some((term.inside(Shape::Reference).is_none(), !is_const))
    };
    match (key(a.element()), key(b.element())) {
        (Some(x), Some(y)) if order(&[a.bare()], &[b.bare()]) == Some(Ordering::Equal) => x.cmp(&y),
        _ => Ordering::Equal,
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// Orders two function templates for a call with `count` arguments. With `with_object`, a
    /// member's object is the first argument.
    pub(super) fn order_functions(
        &mut self,
        functions: [FunctionId; 2],
        count: usize,
        with_object: bool,
    ) -> Option<Ordering> {
        let [a, b] = functions.map(|id| {
            let object = (with_object && self.entities[id].class.is_some())
                .then(|| Term::Built(Shape::Reference, [Term::Fixed].into()));
            Vec::from_iter(
                object
                    .into_iter()
                    .chain(self.parameter_terms(id).iter().cloned()),
            )
        });
        let called = |terms: &[Term]| Vec::from_iter(terms.iter().take(count).map(Term::bare));
        let by_types = order(&called(&a), &called(&b))?;
        let references = a
            .iter()
            .zip(&b)
            .take(count)
            .map(|(a, b)| order_references(a, b));
        let mut all = references.chain([by_types]).filter(|it| it.is_ne());
        match all.next() {
            Some(first) => all.all(|it| it == first).then_some(first),
            None => {
                let ends_in_pack = |terms: &[Term]| matches!(terms, [.., Term::Expansion(_)]);
                Some(ends_in_pack(&a).cmp(&ends_in_pack(&b)))
            }
        }
    }

    /// False if the two are known to be different templates.
    pub(super) fn may_be_one_template(&mut self, a: FunctionId, b: FunctionId) -> bool {
        let length = |id: FunctionId| self.entities[id].head.map(|head| head.parameters.len());
        if length(a) != length(b) || length(a).is_none() {
            return length(a) == length(b);
        }
        let [a, b] = [a, b].map(|id| self.parameter_terms(id));
        let is_alike = |(a, b): (&Term, &Term)| order_references(a, b).is_eq();
        let bare = |terms: &[Term]| Vec::from_iter(terms.iter().map(Term::bare));
        let may_cover = |a, b| cover_all(&bare(a), &bare(b), &mut Vec::new()) != Match::No;
        a.len() == b.len()
            && may_cover(&a, &b)
            && may_cover(&b, &a)
            && a.iter().zip(&*b).all(is_alike)
    }

    pub(super) fn order_patterns(&mut self, patterns: [Pattern<'a>; 2]) -> Option<Ordering> {
        let [a, b] = patterns
            .map(|(head, written, scope)| self.argument_terms(written, &Names::of(head, scope)));
        order(&a, &b)
    }

    fn parameter_terms(&mut self, id: FunctionId) -> Rc<[Term]> {
        if let Some(known) = self.entities.parameter_terms.get(&id) {
            return known.clone();
        }
        let function = self.entities[id];
        let mut names = Names::of(function.head, function.scope);
        let term = |parameter| {
            // Each `auto` is a parameter of its own, and the last of the names.
            names.terms.push((None, Term::Parameter(names.terms.len())));
            self.parameter_term(parameter, &names)
        };
        let terms: Rc<[Term]> = function
            .syntax
            .signature
            .parameters
            .iter()
            .map(term)
            .collect();
        self.entities.parameter_terms.insert(id, terms.clone());
        terms
    }

    fn parameter_term(&mut self, parameter: &'a Parameter, names: &Names) -> Term {
        let term = match (self.type_term(&parameter.ty, names), &parameter.ty) {
            (Term::Built(_, parts), TypeExpr::Array(..)) => {
                Term::Built(Shape::Pointer, parts[..1].into())
            }
            (term, _) => term,
        };
        if parameter.pack {
            Term::Expansion(Rc::new(term))
        } else {
            term
        }
    }

    fn argument_terms(&mut self, written: &'a [TemplateArgument], names: &Names) -> Vec<Term> {
        let term = |argument: &'a TemplateArgument| {
            let term = match &argument.kind {
                TemplateArgumentKind::Type(ty) => self.type_term(ty, names),
                _ if names.occur_in(argument.into()) => Term::Computed,
                _ => Term::Fixed,
            };
            if argument.expands {
                Term::Expansion(Rc::new(term))
            } else {
                term
            }
        };
        written.iter().map(term).collect()
    }

    fn type_term(&mut self, ty: &'a TypeExpr, names: &Names) -> Term {
        let (shape, inner) = match ty {
            TypeExpr::Reference(inner) => (Shape::Reference, inner),
            TypeExpr::RvalueReference(inner) => (Shape::RvalueReference, inner),
            TypeExpr::Unknown => return Term::Unknown,
            _ if !names.occur_in(Node::Type(ty)) => return Term::Fixed,
            TypeExpr::Const(inner) => (Shape::Const, inner),
            TypeExpr::Volatile(inner) => (Shape::Volatile, inner),
            TypeExpr::Pointer(inner) => (Shape::Pointer, inner),
            TypeExpr::Restrict(inner) => return self.type_term(inner, names),
            TypeExpr::Auto => return names.terms.last().map_or(Term::Unknown, |it| it.1.clone()),
            TypeExpr::Named(name) | TypeExpr::Elaborated(name) => {
                return self.name_term(name, names);
            }
            TypeExpr::Array(element, length) => {
                let length = match length.as_deref().map(|it| &it.kind) {
                    Some(ExprKind::Name(name)) => names.get(name).cloned(),
                    _ => None,
                };
                let parts = [
                    self.type_term(element, names),
                    length.unwrap_or(Term::Fixed),
                ];
                return Term::Built(Shape::Array, parts.into());
            }
            TypeExpr::Function(result, parameters, _) => {
                let mut parts = vec![self.type_term(result, names)];
                parts.extend(parameters.iter().map(|it| self.parameter_term(it, names)));
                return Term::Built(Shape::Function, parts.into());
            }
            _ => return Term::Computed,
        };
        Term::Built(shape, [self.type_term(inner, names)].into())
    }

    fn name_term(&mut self, name: &'a Name, names: &Names) -> Term {
        let mut qualifiers = name
            .segments
            .iter()
            .rev()
            .skip(1)
            .flat_map(|it| it.arguments.iter().flatten());
        if name.segments.len() > 1 && names.get(name).is_some()
            || qualifiers.any(|it| names.occur_in(it.into()))
        {
            return Term::Computed;
        }
        let Some(written) = name.last_arguments() else {
            return names.get(name).cloned().unwrap_or(Term::Computed);
        };
        let arguments = self.argument_terms(written, names);
        let template = match names.get(name) {
            Some(parameter) => parameter.clone(),
            None => match self.lookup(name, names.scope) {
                Entity::Alias(id) => {
                    return self.deeper(name.span, Term::Unknown, |this| {
                        this.alias_term(id, arguments)
                    });
                }
                Entity::Library(item, _) if matches!(deduced_as(item), Some(("", _))) => {
                    return Term::Computed;
                }
                value if value.is_value() => return Term::Computed,
                other => self
                    .template_name(&other)
                    .map_or(Term::Unknown, Term::Template),
            },
        };
        Term::Built(
            Shape::Instance,
            [template].into_iter().chain(arguments).collect(),
        )
    }

    fn alias_term(&mut self, id: AliasId, arguments: Vec<Term>) -> Term {
        let (syntax, scope) = (self.entities[id].syntax, self.entities[id].scope);
        let mut given = arguments.into_iter();
        let terms = syntax
            .template
            .iter()
            .flat_map(|head| &head.parameters)
            .map(|parameter| match given.next() {
                Some(term) if parameter.pack || matches!(term, Term::Expansion(_)) => {
                    (parameter.name, Term::Unknown)
                }
                term => (parameter.name, term.unwrap_or(Term::Fixed)),
            });
        match self.type_term(
            &syntax.ty,
            &Names {
                terms: terms.collect(),
                scope,
            },
        ) {
            Term::Fixed => Term::Computed,
            term => term,
        }
    }
}
