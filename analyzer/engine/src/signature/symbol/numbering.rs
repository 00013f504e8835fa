//! Numbers a body's lambdas: each counts the earlier ones with the same parameters.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    Declaration, Lambda, Symbol, TemplateHead, TemplateParameterKind,
};

use super::resolved::identifier;
use super::survey::{Event, Found, Place, Survey, outer_lambdas};
use super::term::{Parent, Part, Term, VOID};
use super::{Namer, address, writer};
use crate::sema::entities::{Callee, ClosureId, Entity, InstanceId};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::TypeKind;

/// After this many lambdas that can't be counted, no later one is numbered.
const MAX_UNCOUNTED: usize = 64;

/// Parameters and number, by the lambda's address and its element of a pack.
pub type Numbers = FxHashMap<(usize, u32), (Rc<[Term]>, usize)>;

/// A lambda's parameters, each if it is known. `None` if even their number is unknown.
type Shape = Option<Vec<Option<Term>>>;

impl<'a> Namer<'_, 'a> {
    pub fn closure(&mut self, id: ClosureId) -> Option<Term> {
        let closure = &self.evaluator.sema.entities[id];
        let (lambda, scope) = (closure.syntax, closure.scope);
        let (_, Some(instance), element) = self.evaluator.sema.scopes.local_key(scope, lambda)
        else {
            return (self.closure_in_initializer(lambda, scope))
                .or_else(|| self.closure_in_namespace(lambda, scope));
        };
        let function = self.function(instance)?;
        if !self.numbers.contains_key(&instance) {
            // A parameter may be of an earlier lambda's type, which then has no number.
            self.numbers.insert(instance, Numbers::default());
            let numbers = self.number_all(instance);
            self.numbers.insert(instance, numbers);
        }
        let (parameters, earlier) = self
            .numbers
            .get(&instance)?
            .get(&(address(lambda), element))?
            .clone();
        let name = Parent::Function(function).with(Part::Closure(parameters, earlier));
        Some(Term::Name(name))
    }

    /// The first lambda in the initializer of an inline variable or a data member.
    fn closure_in_initializer(&mut self, lambda: &'a Lambda, scope: ScopeId) -> Option<Term> {
        let variable = identifier(*self.outline.first_lambdas.get(&address(lambda))?)?;
        let parameters = self
            .shape(lambda, scope)?
            .into_iter()
            .collect::<Option<_>>()?;
        let owner = Term::Name(self.parent(scope)?.with(Part::Initializer(variable)));
        Some(Term::Name(
            Parent::Scope(owner).with(Part::Closure(parameters, 0)),
        ))
    }

    /// A lambda in the initializer of a plain variable. It counts those of the namespace's other ones.
    fn closure_in_namespace(&mut self, lambda: &'a Lambda, scope: ScopeId) -> Option<Term> {
        let mut blocks = Vec::new();
        lambdas_by_block(&self.unit.tree.declarations, &mut Vec::new(), &mut blocks);
        let (path, all) = blocks
            .iter()
            .find(|(_, all)| all.iter().any(|&it| std::ptr::eq(it, lambda)))?;
        let is_only = blocks.iter().filter(|it| it.0 == *path).count() == 1;
        (is_only && !self.unit.misses_headers && self.outline.unparsed == 0).then_some(())?;
        let mut known = |lambda: &'a Lambda| {
            self.shape(lambda, scope)?
                .into_iter()
                .collect::<Option<Rc<[Term]>>>()
        };
        let (parameters, mut earlier) = (known(lambda)?, 0);
        for &other in all.iter().take_while(|&&it| !std::ptr::eq(it, lambda)) {
            earlier += usize::from(known(other)? == parameters);
        }
        Some(Term::Name(
            self.parent(scope)?.with(Part::Closure(parameters, earlier)),
        ))
    }

    /// The parameters that the lambda has for each element of its pack.
    fn repeated(
        &mut self,
        lambda: &'a Lambda,
        instance: InstanceId,
    ) -> Option<Vec<(u32, Rc<[Term]>)>> {
        let scopes =
            Vec::from_iter((1..).map_while(|element| self.made_in(lambda, instance, element)));
        scopes.first()?;
        let each = (1..).zip(scopes).map(|(element, scope)| {
            Some((
                element,
                self.shape(lambda, scope)?
                    .into_iter()
                    .collect::<Option<_>>()?,
            ))
        });
        each.collect()
    }

    pub fn survey(&mut self, instance: InstanceId) -> Rc<Survey<'a>> {
        let entities = &self.evaluator.sema.entities;
        let survey = self.surveys.entry(instance).or_insert_with(|| {
            Rc::new(match entities[instance].callee {
                Callee::Function(id) => Survey::of_function(entities[id].syntax),
                Callee::Closure(id) => Survey::of_lambda(entities[id].syntax),
            })
        });
        survey.clone()
    }

    fn number_all(&mut self, instance: InstanceId) -> Numbers {
        let survey = self.survey(instance);
        let scopes = self.next_scopes(&survey, instance);
        let (mut numbers, mut counts) = (Numbers::default(), FxHashMap::default());
        let mut uncounted: Vec<Shape> = Vec::new();
        // A lambda with a template head is counted apart from all that have none.
        let mut lost_heads = false;
        for (position, (event, scope)) in survey.events.iter().zip(scopes).enumerate() {
            let Some(scope) = scope.filter(|_| uncounted.len() <= MAX_UNCOUNTED) else {
                break;
            };
            let found = match event {
                Event::Lambda(found) if found.lambda.template.is_some() && lost_heads => continue,
                Event::Lambda(found) => found,
                Event::MacroLike(name)
                    if self.evaluator.sema().find(scope, *name, false).is_some() =>
                {
                    continue;
                }
                _ => break,
            };
            let exists = self.exists(found, &survey, scope);
            if exists == Some(false) {
                continue;
            }
            if let Place::Repeated { is_reversed } = found.place
                && exists == Some(true)
                && uncounted.is_empty()
                && found.lambda.template.is_none()
                && let Some(mut each) = self.repeated(found.lambda, instance)
            {
                if is_reversed {
                    each.reverse();
                }
                for (element, parameters) in each {
                    let count: &mut usize = counts.entry(writer::spell(&parameters)).or_default();
                    numbers.insert((address(found.lambda), element), (parameters, *count));
                    *count += 1;
                }
                continue;
            }
            let exists = exists.filter(|_| !matches!(found.place, Place::Repeated { .. }));
            let mut types = found.lambda.signature.parameters.iter();
            let readable = self.made_in(found.lambda, instance, 0).is_some()
                || types.all(|it| survey.is_settled(Node::Type(&it.ty), position));
            let shape = readable.then(|| self.shape(found.lambda, scope)).flatten();
            let known: Option<Rc<[Term]>> =
                shape.as_ref().and_then(|it| it.iter().cloned().collect());
            if let Some(parameters) = &known {
                let count: &mut usize = counts.entry(writer::spell(parameters)).or_default();
                let mut rivals = uncounted.iter().filter(|_| found.lambda.template.is_none());
                if found.place == Place::Body && rivals.all(|it| differs(it, parameters)) {
                    numbers.insert((address(found.lambda), 0), (parameters.clone(), *count));
                }
                *count += 1;
            }
            if known.is_none() || exists.is_none() {
                match found.lambda.template {
                    Some(_) => lost_heads = true,
                    None => uncounted.push(shape),
                }
            }
        }
        numbers
    }

    /// For each event, the scope of the first lambda from there on that the evaluator has met.
    fn next_scopes(&self, survey: &Survey<'a>, instance: InstanceId) -> Vec<Option<ScopeId>> {
        let mut next = None;
        let mut scopes: Vec<_> = (survey.events.iter().rev())
            .map(|event| {
                if let Event::Lambda(found) = event {
                    let first = u32::from(matches!(found.place, Place::Repeated { .. }));
                    next = self.made_in(found.lambda, instance, first).or(next);
                }
                next
            })
            .collect();
        scopes.reverse();
        scopes
    }

    /// `element` counts those of a pack from 1.
    fn made_in(&self, lambda: &Lambda, instance: InstanceId, element: u32) -> Option<ScopeId> {
        let entities = &self.evaluator.sema.entities;
        let key = (address(lambda), Some(instance), element);
        match entities.local_index.get(&key)? {
            Entity::Type(ty) if let TypeKind::Closure(id) = self.evaluator.sema.types.kind(*ty) => {
                Some(entities[*id].scope)
            }
            _ => None,
        }
    }

    fn shape(&mut self, lambda: &'a Lambda, scope: ScopeId) -> Shape {
        let signature = &lambda.signature;
        let bindings = self.bind_own(lambda.template.as_ref(), scope)?;
        let mut shape = Vec::new();
        if let Some(head) = &lambda.template {
            let mut parameters = signature.parameters.iter();
            if head.is_constrained()
                || signature.requires.is_some()
                || parameters.any(|it| it.ty.holds_auto())
            {
                return None;
            }
            for parameter in &head.parameters {
                shape.extend(parameter.pack.then_some(Term::Code("Tp")));
                match &parameter.kind {
                    TemplateParameterKind::Type => shape.push(Term::Code("Ty")),
                    TemplateParameterKind::Value(ty) => {
                        shape.extend([Term::Code("Tn"), self.value_type(ty, &bindings)?])
                    }
                    TemplateParameterKind::Template => return None,
                }
            }
        }
        let parameters = self
            .each_parameter(signature, &bindings)
            .filter(|_| !signature.has_rare_suffix)?;
        Some(shape.into_iter().map(Some).chain(parameters).collect())
    }

    /// Whether the compiler creates the lambda once (true) or never (false).
    fn exists(&mut self, found: &Found<'a>, survey: &Survey<'a>, scope: ScopeId) -> Option<bool> {
        let mut certain = found.place != Place::Expansion;
        if !found.guards.is_empty() && self.is_instantiated(scope)? {
            for guard in &found.guards {
                let value = survey
                    .is_settled(Node::Expr(guard.condition), guard.position)
                    .then(|| self.evaluator.constant_condition(guard.condition, scope));
                match value.flatten() {
                    Some(value) if value != guard.arm => return Some(false),
                    value => certain &= value.is_some(),
                }
            }
        }
        certain.then_some(true)
    }

    /// Whether the code comes from a template, where a discarded arm is not compiled.
    /// None in an explicit specialisation.
    fn is_instantiated(&self, scope: ScopeId) -> Option<bool> {
        let (scopes, entities) = (&self.evaluator.sema.scopes, &self.evaluator.sema.entities);
        for scope in scopes.outwards(scope) {
            let (heads, arguments): (&[TemplateHead], _) = match scopes.kind(scope) {
                ScopeKind::Call(instance) => match entities[instance].callee {
                    Callee::Function(id) => (
                        &entities[id].syntax.templates,
                        &entities[instance].arguments,
                    ),
                    Callee::Closure(_) => (&[], &entities[instance].arguments),
                },
                ScopeKind::Class(class) => (
                    &entities[class].body.as_ref()?.syntax.templates,
                    &entities[class].arguments,
                ),
                _ => continue,
            };
            if heads.iter().any(|head| head.parameters.is_empty()) {
                return None;
            }
            if !arguments.is_empty() {
                return Some(true);
            }
        }
        Some(false)
    }
}

fn differs(shape: &Shape, parameters: &[Term]) -> bool {
    shape.as_ref().is_some_and(|shape| {
        let mut pairs = shape.iter().zip(parameters);
        shape.len() != parameters.len()
            || pairs.any(|(theirs, own)| match theirs {
                Some(theirs) => theirs != own,
                // The template parameter is a type, and `v` means an empty parameter list.
                None => *own == VOID,
            })
    })
}

/// A namespace's path, and the lambdas of one of its blocks.
type Block<'a> = (Vec<Option<Symbol>>, Vec<&'a Lambda>);

fn lambdas_by_block<'a>(
    declarations: &'a [Arc<Declaration>],
    path: &mut Vec<Option<Symbol>>,
    blocks: &mut Vec<Block<'a>>,
) {
    let mut own = Vec::new();
    for declaration in declarations {
        match &**declaration {
            Declaration::Namespace { name, members, .. } => {
                path.push(*name);
                lambdas_by_block(members, path, blocks);
                path.pop();
            }
            Declaration::Variable(it)
                if !it.specifiers.is_inline
                    && it.templates.is_empty()
                    && it.name.segments.len() == 1 =>
            {
                own.extend(it.initial_values().iter().flat_map(outer_lambdas))
            }
            _ => {}
        }
    }
    if !own.is_empty() {
        blocks.push((path.clone(), own));
    }
}
