//! Terms for types as they are written, in which a function's template parameters stay symbolic.

use std::rc::Rc;

use syclcheck_front::data_model::StandardLibrary;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    Expr, ExprKind, Name, NameRoot, Parameter, Segment, Signature, Symbol, TemplateArgument,
    TemplateArgumentKind, TemplateHead, TemplateParameter, TemplateParameterKind, TypeExpr,
};

use super::resolved::identifier;
use super::term::{Length, Parent, Part, Term, VOID};
use super::{MAX_STEPS, Namer, library};
use crate::library::Kind;
use crate::sema::entities::{AliasId, Entity, TemplateId};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, TemplateName};

/// The deepest nesting of types and aliases.
const MAX_DEPTH: u32 = 256;

/// What the names in a written type stand for: these template parameters, or else what the scope holds.
#[derive(Clone)]
pub struct Bindings<'a> {
    names: Vec<(Symbol, Term)>,
    /// How many template parameters come before those that `auto` parameters add.
    count: usize,
    auto: Option<Term>,
    /// The function's own parameters, while its result type is mangled. None where they can't be
    /// spelled.
    pub parameters: Option<&'a [Parameter]>,
    /// `parameters` are the earlier ones of the list that is being spelled.
    pub is_in_list: bool,
    pub scope: ScopeId,
}

impl<'a> Bindings<'a> {
    fn new(scope: ScopeId) -> Self {
        Bindings {
            names: Vec::new(),
            count: 0,
            auto: None,
            parameters: Some(&[]),
            is_in_list: false,
            scope,
        }
    }

    pub fn get(&self, name: Option<Symbol>) -> Option<&Term> {
        let found = self.names.iter().find(|(known, _)| Some(*known) == name);
        found.map(|(_, term)| term)
    }

    pub fn occur_in(&self, node: Node<'_>) -> bool {
        !self.names.is_empty()
            && node.any(&mut |node| match node {
                Node::Name(name) => self.get(name.first()).is_some(),
                Node::Expr(expr) => matches!(
                    expr.kind,
                    ExprKind::SizeOfPack(_)
                        | ExprKind::Opaque
                        | ExprKind::Requires(_)
                        | ExprKind::Unparsed(_)
                ),
                _ => false,
            })
    }

    pub fn occur_in_qualifier(&self, name: &Name) -> bool {
        let qualifiers = name.segments.iter().rev().skip(1);
        let mut arguments = qualifiers.flat_map(|it| it.arguments.iter().flatten());
        arguments.any(|it| self.occur_in(it.into()))
    }

    /// Whether a name in the node depends on the function's template parameters.
    pub fn are_dependent_in(&self, node: Node<'_>) -> bool {
        node.any(&mut |node| {
            let name = match node {
                Node::Name(name) => name.first(),
                Node::Expr(expr) if let ExprKind::SizeOfPack(name) = expr.kind => Some(name),
                _ => None,
            };
            self.get(name).is_some_and(Term::is_dependent)
        })
    }

    /// Whether the node's packs are all the function's own, so that none is expanded yet.
    pub fn has_open_pack_in(&self, node: Node<'_>) -> bool {
        self.are_dependent_in(node)
            && !node.any_name(|name| matches!(self.get(name.first()), Some(Term::Pack(_))))
    }

    /// Whether the expression names neither a template parameter nor a parameter of the function.
    fn is_closed(&self, expr: &Expr) -> bool {
        let is_parameter = |name: &Name| {
            self.parameters.is_none_or(|all| {
                all.iter()
                    .any(|it| it.name.is_some() && it.name == name.first())
            })
        };
        !self.occur_in(Node::Expr(expr)) && !Node::Expr(expr).any_name(is_parameter)
    }

    /// For a pattern that names an alias's packs: the bindings for each element, and whether that
    /// element is itself an expansion.
    fn for_each_element(&self, pattern: Node<'_>) -> Option<Vec<(Self, bool)>> {
        let packs = Vec::from_iter(self.names.iter().filter_map(|(name, term)| match term {
            Term::Pack(elements) if pattern.any_name(|it| it.first() == Some(*name)) => {
                Some((*name, elements))
            }
            _ => None,
        }));
        let element = |position: usize| {
            let (mut inner, mut is_open) = (self.clone(), false);
            for &(name, elements) in &packs {
                let term = elements.get(position)?;
                is_open |= term.is_expansion();
                inner.bind(name, term.pattern());
            }
            Some((inner, is_open))
        };
        (0..packs.first()?.1.len()).map(element).collect()
    }

    /// The bindings for a function's result type, which may name the parameters.
    pub fn after(&self, parameters: &'a [Parameter]) -> Self {
        Bindings {
            parameters: Some(parameters),
            ..self.clone()
        }
    }

    /// Binds the name, hiding any earlier binding.
    pub fn bind(&mut self, name: Symbol, term: Term) {
        self.names.insert(0, (name, term));
    }

    fn with_auto(&self, auto: Term) -> Self {
        Bindings {
            auto: Some(auto),
            ..self.clone()
        }
    }
}

impl<'a> Namer<'_, 'a> {
    /// A function's own template parameters, each standing for itself.
    pub fn bind_own(
        &mut self,
        head: Option<&'a TemplateHead>,
        scope: ScopeId,
    ) -> Option<Bindings<'a>> {
        let mut bindings = Bindings::new(scope);
        if head.is_some_and(|head| head.parameters.is_empty()) {
            return None;
        }
        for parameter in head.iter().flat_map(|head| &head.parameters) {
            let (index, pack) = (bindings.count, parameter.pack);
            let term = match &parameter.kind {
                TemplateParameterKind::Type => Term::Parameter { index, pack },
                TemplateParameterKind::Value(ty) => Term::ValueParameter(
                    index,
                    Rc::new(self.value_type(ty, &bindings).unwrap_or(VOID)),
                ),
                TemplateParameterKind::Template => Term::TemplateParameter(index),
            };
            bindings
                .names
                .extend(parameter.name.map(|name| (name, term)));
            bindings.count += 1;
        }
        Some(bindings)
    }

    pub fn value_type(&mut self, ty: &'a TypeExpr, bindings: &Bindings<'a>) -> Option<Term> {
        let term = self.written(ty, bindings)?.decayed();
        (!bindings.occur_in(Node::Type(ty))).then_some(term)
    }

    pub fn result(&mut self, ty: &'a TypeExpr, bindings: &Bindings<'a>) -> Option<Term> {
        match ty {
            TypeExpr::DecltypeAuto => Some(Term::Code("Dc")),
            _ => self.written(ty, &bindings.with_auto(Term::Code("Da"))),
        }
    }

    /// Each parameter as it is mangled, if it is known. `None` if even their number is unknown.
    pub fn each_parameter(
        &mut self,
        signature: &'a Signature,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Option<Term>>> {
        let (mut all, mut bindings) = (Vec::new(), bindings.clone());
        bindings.is_in_list = true;
        for (position, parameter) in signature.parameters.iter().enumerate() {
            bindings.parameters = bindings
                .parameters
                .map(|_| &signature.parameters[..position]);
            let Parameter { ty, pack, .. } = parameter;
            if ty.holds_auto() {
                let (index, pack) = (bindings.count, *pack);
                bindings.auto = Some(Term::Parameter { index, pack });
                bindings.count += 1;
            }
            if !pack {
                all.push(self.parameter(ty, &bindings));
            } else if ty.holds_auto() || bindings.occur_in(Node::Type(ty)) {
                all.push(Some(self.parameter(ty, &bindings)?.derived("Dp")));
            } else {
                for scope in self
                    .evaluator
                    .sema()
                    .expansion_scopes(Node::Type(ty), bindings.scope)?
                {
                    all.push(self.parameter(ty, &Bindings::new(scope)));
                }
            }
        }
        match signature.variadic {
            true => all.push(Some(Term::Code("z"))),
            false if all.is_empty() => all.push(Some(VOID)),
            false => {}
        }
        Some(all)
    }

    fn parameter(&mut self, ty: &'a TypeExpr, bindings: &Bindings<'a>) -> Option<Term> {
        match ty {
            TypeExpr::Restrict(inner) => self.parameter(inner, bindings),
            _ => self.written(ty, bindings).map(Term::decayed),
        }
    }

    pub fn written(&mut self, ty: &'a TypeExpr, bindings: &Bindings<'a>) -> Option<Term> {
        let term = self.step(|this| this.written_kind(ty, bindings));
        term.filter(Term::is_small)
    }

    /// Goes one level into a type or an expression, within the limits.
    pub fn step<T>(&mut self, run: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.steps = self.steps.saturating_add(1);
        if self.steps > MAX_STEPS || self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    fn written_kind(&mut self, ty: &'a TypeExpr, bindings: &Bindings<'a>) -> Option<Term> {
        Some(match ty {
            TypeExpr::Builtin(builtin) => Term::builtin(*builtin),
            TypeExpr::Auto => bindings.auto.clone()?,
            TypeExpr::Const(inner) => self.written(inner, bindings)?.qualified(true, false),
            TypeExpr::Volatile(inner) => self.written(inner, bindings)?.qualified(false, true),
            TypeExpr::Pointer(to) => self.written(to, bindings)?.derived("P"),
            TypeExpr::Restrict(inner) if matches!(**inner, TypeExpr::Pointer(_)) => {
                self.written(inner, bindings)?.derived("r")
            }
            TypeExpr::Reference(to) => self.written(to, bindings)?.derived("R"),
            TypeExpr::RvalueReference(to) => self.written(to, bindings)?.derived("O"),
            TypeExpr::Array(element, length) => {
                let length = match length {
                    Some(length) => self.length(length, bindings)?,
                    None => Length::Absent,
                };
                Term::Array(length, Rc::new(self.written(element, bindings)?))
            }
            TypeExpr::Named(name) => self.named(name, Some(ty), bindings)?,
            TypeExpr::Decltype(expr) if bindings.is_closed(expr) => self.evaluated(ty, bindings)?,
            TypeExpr::Decltype(expr) => self.declared_type(expr, bindings)?,
            TypeExpr::Function(result, parameters, true) => {
                let bindings = &Bindings {
                    parameters: None,
                    ..bindings.clone()
                };
                let mut types = vec![self.written(result, bindings)?];
                for parameter in parameters {
                    let term = self.parameter(&parameter.ty, bindings)?;
                    types.push(match parameter.pack {
                        true if bindings.has_open_pack_in(Node::Type(&parameter.ty)) => {
                            term.derived("Dp")
                        }
                        true => return None,
                        false => term,
                    });
                }
                types.extend(parameters.is_empty().then_some(VOID));
                Term::Signature(types.into())
            }
            TypeExpr::Elaborated(_) | TypeExpr::Class(_) | TypeExpr::Enum(_) => {
                self.evaluated(ty, bindings)?
            }
            _ => return None,
        })
    }

    /// The evaluator's answer, for a type in which no template parameter occurs.
    fn evaluated(&mut self, ty: &'a TypeExpr, bindings: &Bindings<'a>) -> Option<Term> {
        if bindings.occur_in(Node::Type(ty)) {
            return None;
        }
        let ty = self.evaluator.sema().resolve_type(ty, bindings.scope);
        self.resolved(ty)
    }

    fn length(&mut self, expr: &'a Expr, bindings: &Bindings<'a>) -> Option<Length> {
        let count = match bindings.get(expr.simple_name()) {
            Some(Term::Value(_, count)) => *count,
            _ if bindings.are_dependent_in(Node::Expr(expr)) => {
                return Some(Length::Expression(self.expression(expr, bindings)?.into()));
            }
            _ if bindings.occur_in(Node::Expr(expr)) => return None,
            _ => self.evaluator.constant_integer(expr, bindings.scope)?,
        };
        count.try_into().ok().map(Length::Number)
    }

    /// `ty` is the name as a type, unless it stands in an expression.
    pub fn named(
        &mut self,
        name: &'a Name,
        ty: Option<&'a TypeExpr>,
        bindings: &Bindings<'a>,
    ) -> Option<Term> {
        let (last, qualifiers) = name.segments.split_last()?;
        if let Some(first) = bindings.get(name.first()) {
            return match (qualifiers, first, &last.arguments) {
                ([], _, None) => Some(first.clone()),
                ([], Term::TemplateParameter(_), Some(_)) => {
                    let arguments = self.written_arguments(name, bindings)?;
                    let is_plain = arguments.iter().all(|it| it.is_type() || it.is_dependent());
                    is_plain.then(|| Term::Applied(Rc::new(first.clone()), arguments.into()))
                }
                ([owner, ..], Term::Parameter { .. } | Term::Instance(..), _)
                    if owner.arguments.is_none() && first.is_dependent() =>
                {
                    self.members_of(first.clone(), &name.segments[1..], bindings)
                }
                _ => None,
            };
        }
        if let NameRoot::Type(root) = &name.root {
            return match self.written(root, bindings)? {
                owner @ Term::Decltype(..) => self.members_of(owner, &name.segments, bindings),
                _ => self.evaluated(ty?, bindings),
            };
        }
        if bindings.occur_in_qualifier(name) {
            return self.dependent_member(name, bindings);
        }
        let entity = self.evaluator.sema().lookup(name, bindings.scope);
        let is_glibc = self.evaluator.sema.model.standard_library == StandardLibrary::Libstdcxx
            && !self.evaluator.sema.model.is_windows();
        match (self.evaluator.sema.template_name(&entity), &entity) {
            (_, Entity::Unknown | Entity::UnlistedLibrary)
                if last.identifier == "FILE" && is_glibc && !self.unit.misses_headers =>
            {
                Some(Term::Name(Parent::Global.child("_IO_FILE")))
            }
            (_, &Entity::Library(item, written))
                if matches!(item.kind, Kind::Trait) && bindings.occur_in(Node::Name(name)) =>
            {
                let given = self.written_arguments(name, bindings)?;
                library::of_trait(item, &written, given, &self.evaluator.sema.model)
            }
            (_, Entity::Library(item, _))
                if matches!(item.kind, Kind::Class(_) | Kind::PointerAlias(_)) =>
            {
                let given = self.written_arguments(name, bindings)?;
                self.library(item, given)
            }
            (_, Entity::Alias(id)) => {
                let given = self.written_arguments(name, bindings);
                (given.and_then(|given| self.alias(*id, given)))
                    .or_else(|| self.evaluated(ty?, bindings))
            }
            (Some(TemplateName::Class(id)), _) if last.arguments.is_some() => {
                (self.class(id, name, bindings)).or_else(|| self.evaluated(ty?, bindings))
            }
            _ => self.evaluated(ty?, bindings),
        }
    }

    /// `typename Class<T>::member`.
    fn dependent_member(&mut self, name: &'a Name, bindings: &Bindings<'a>) -> Option<Term> {
        let position = name.segments.iter().position(|it| it.arguments.is_some())?;
        let (namespaces, [class, members @ ..]) = name.segments.split_at(position) else {
            return None;
        };
        let mut sema = self.evaluator.sema();
        let entity = match (namespaces.len(), &name.root) {
            (0, NameRoot::Relative) => sema.find(bindings.scope, class.identifier, true)?,
            (count, _) => {
                let owner = sema.lookup_qualifier(name, count, bindings.scope);
                sema.find_member(&owner, class.identifier, bindings.scope.point)
            }
        };
        let given = self.argument_list(class.arguments.as_deref()?, bindings)?;
        let owner = match entity {
            Entity::Template(id) => self.class_with(id, given)?,
            Entity::Alias(id) => self.alias(id, given)?,
            Entity::Library(item, written) if matches!(item.kind, Kind::Trait) => {
                library::of_trait(item, &written, given, &self.evaluator.sema.model)?
            }
            Entity::Library(item, _) => self.library(item, given)?,
            _ => return None,
        };
        let is_class = matches!(owner, Term::Instance(..) | Term::Parameter { .. });
        // The member type that an alias such as `decay_t` stands for is a whole type, not a qualifier.
        let is_member = matches!(&owner, Term::Name(it) if matches!(it.parent, Parent::Scope(_)));
        ((is_class || is_member) && owner.is_dependent()).then_some(())?;
        self.members_of(owner, members, bindings)
    }

    /// `owner::a::template b<int>`, where the owner is dependent.
    fn members_of(
        &mut self,
        mut owner: Term,
        members: &'a [Segment],
        bindings: &Bindings<'a>,
    ) -> Option<Term> {
        for (position, member) in members.iter().enumerate() {
            let (parent, name) = (Parent::Scope(owner), identifier(member.identifier)?);
            owner = match &member.arguments {
                Some(arguments) => Term::Instance(
                    parent.child(name),
                    self.unconverted(arguments, bindings)?.into(),
                ),
                None if position + 1 < members.len() => {
                    Term::Name(parent.with(Part::Qualifier(name)))
                }
                None => Term::Name(parent.child(name)),
            };
        }
        Some(owner)
    }

    fn class(&mut self, id: TemplateId, name: &'a Name, bindings: &Bindings<'a>) -> Option<Term> {
        let given = self.written_arguments(name, bindings)?;
        self.class_with(id, given)
    }

    fn class_with(&mut self, id: TemplateId, given: Vec<Term>) -> Option<Term> {
        let template = &self.evaluator.sema.entities[id];
        let (heads, home) = (template.heads.clone(), template.scope);
        let (arguments, _) = self.bind_given(&heads, given, home)?;
        Some(Term::named(self.class_name(id)?, arguments))
    }

    fn alias(&mut self, id: AliasId, given: Vec<Term>) -> Option<Term> {
        let alias = &self.evaluator.sema.entities[id];
        let (syntax, home) = (alias.syntax, alias.scope);
        let (_, inner) = self.bind_given(syntax.template.as_ref().as_slice(), given, home)?;
        for parameter in syntax.template.iter().flat_map(|head| &head.parameters) {
            // A conversion is not spelled, yet it keeps two types from sharing a substitution.
            if let (TemplateParameterKind::Value(ty), Some(Term::ValueParameter(_, own))) =
                (&parameter.kind, inner.get(parameter.name))
                && self.value_type(ty, &inner).as_ref() != Some(own)
            {
                return None;
            }
        }
        self.written(&syntax.ty, &inner)
    }

    fn written_arguments(&mut self, name: &'a Name, bindings: &Bindings<'a>) -> Option<Vec<Term>> {
        self.argument_list(name.last_arguments().unwrap_or_default(), bindings)
    }

    /// The arguments, with the packs of an alias or of the enclosing class expanded.
    pub fn argument_list(
        &mut self,
        arguments: &'a [TemplateArgument],
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        let mut all = Vec::new();
        for argument in arguments {
            if argument.expands
                && let Some(elements) = bindings.for_each_element(argument.into())
            {
                for (bindings, is_open) in elements {
                    let term = self.pattern(argument, &bindings)?;
                    all.push(if is_open { term.expansion()? } else { term });
                }
            } else if argument.expands && !bindings.occur_in(argument.into()) {
                let mut sema = self.evaluator.sema();
                for scope in sema.expansion_scopes(argument.into(), bindings.scope)? {
                    all.push(self.pattern(argument, &Bindings::new(scope))?);
                }
            } else {
                all.push(self.written_argument(argument, bindings)?);
            }
        }
        Some(all)
    }

    pub fn written_argument(
        &mut self,
        argument: &'a TemplateArgument,
        bindings: &Bindings<'a>,
    ) -> Option<Term> {
        let names_bound_pack =
            |name: &Name| matches!(bindings.get(name.first()), Some(Term::Pack(_)));
        if Node::from(argument).any_name(names_bound_pack) && argument.expands {
            return None;
        }
        match self.pattern(argument, bindings)? {
            term if !argument.expands => Some(term),
            term => term.expansion(),
        }
    }

    /// The argument without its `...`.
    fn pattern(&mut self, argument: &'a TemplateArgument, bindings: &Bindings<'a>) -> Option<Term> {
        match (&argument.kind, bindings.occur_in(argument.into())) {
            (TemplateArgumentKind::Type(TypeExpr::Named(name)), true)
                if self.names_value(name, bindings) =>
            {
                self.dependent_value(argument, bindings)
            }
            (TemplateArgumentKind::Type(ty), true)
                if let Some((ty, name)) = ty.as_cast_of_name()
                    && let Some(value @ Term::ValueParameter(..)) = bindings.get(name.simple()) =>
            {
                let cast = vec![Term::Code("cv"), self.written(ty, bindings)?];
                Some(Term::Expression(
                    [cast, value.clone().pieces()?].concat().into(),
                ))
            }
            (TemplateArgumentKind::Type(ty), true) => self.written(ty, bindings),
            (TemplateArgumentKind::Expression(_), true) => self.dependent_value(argument, bindings),
            (kind, false) => match (
                self.evaluator
                    .sema()
                    .resolve_argument(argument, bindings.scope),
                kind,
            ) {
                (Argument::Type(_), TemplateArgumentKind::Type(ty)) => self.written(ty, bindings),
                (other, _) => self.argument(&other),
            },
        }
    }

    /// One argument for each parameter of a class or alias template, and its names bound to them.
    fn bind_given(
        &mut self,
        heads: &[&'a TemplateHead],
        given: Vec<Term>,
        home: ScopeId,
    ) -> Option<(Vec<Term>, Bindings<'a>)> {
        let (mut given, mut all, mut bindings) =
            (given.into_iter(), Vec::new(), Bindings::new(home));
        let parameters = heads.iter().take(1).flat_map(|head| &head.parameters);
        for (position, parameter) in parameters.enumerate() {
            let declared = heads
                .iter()
                .filter_map(|head| head.parameters.get(position));
            let term = if parameter.pack {
                let each = given.by_ref().map(|it| self.fit(parameter, it, &bindings));
                Term::Pack(each.collect::<Option<_>>()?)
            } else {
                let term = given.next().or_else(|| {
                    let default = declared.clone().find_map(|it| it.default.as_ref())?;
                    self.written_argument(default, &bindings)
                })?;
                self.fit(parameter, term, &bindings)
                    .filter(|it| !it.is_expansion())?
            };
            let names = declared.filter_map(|it| it.name);
            bindings
                .names
                .extend(names.map(|name| (name, term.clone())));
            all.push(term);
        }
        given.next().is_none().then_some((all, bindings))
    }

    fn fit(
        &mut self,
        parameter: &'a TemplateParameter,
        term: Term,
        bindings: &Bindings<'a>,
    ) -> Option<Term> {
        match &parameter.kind {
            TemplateParameterKind::Type => term.is_type().then_some(term),
            TemplateParameterKind::Value(ty) => match term {
                Term::Value(..) => term.converted(self.value_type(ty, bindings)?),
                _ => term.is_value().then_some(term),
            },
            TemplateParameterKind::Template => {
                matches!(term, Term::Name(_) | Term::TemplateParameter(_)).then_some(term)
            }
        }
    }
}
