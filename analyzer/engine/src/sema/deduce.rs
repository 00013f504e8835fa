//! Template argument deduction: matches written patterns against resolved types.

use crate::library;
use crate::library::target;
use std::rc::Rc;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    ExprKind, Name, Parameter, TemplateArgument, TemplateArgumentKind, TemplateHead,
    TemplateParameter, TypeExpr,
};

use super::entities::{AliasId, Entity};
use super::library_types::deduced_as;
use super::scope::{ScopeId, ScopeKind};
use super::types::{Argument, TemplateName, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::ledger::Metered;
use crate::library::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// An unknown type leaves the match undecided.
    Maybe,
    Yes,
}

impl From<Option<bool>> for Match {
    fn from(known: Option<bool>) -> Match {
        match known {
            Some(true) => Match::Yes,
            Some(false) => Match::No,
            None => Match::Maybe,
        }
    }
}

pub struct Deduction<'a> {
    parameters: &'a [TemplateParameter],
    scope: ScopeId,
    found: Vec<Option<Argument>>,
    /// How many parameters were given explicitly, and so are not deduced.
    fixed: usize,
    /// The explicit elements of the pack after those, to which deduction may add.
    prefix: Rc<[Argument]>,
    /// The type deduced for `auto`, if the pattern contains one.
    pub auto: Option<Type>,
    /// A class does not match a pattern through its bases.
    pub is_exact: bool,
    /// A pattern such as `Box<T>` has been matched with a class.
    pub matched_class: bool,
}

impl<'a> Deduction<'a> {
    pub fn new(head: Option<&'a TemplateHead>, scope: ScopeId) -> Self {
        let parameters = head.map_or(&[][..], |head| &head.parameters);
        Deduction {
            parameters,
            scope,
            found: vec![None; parameters.len()],
            fixed: 0,
            prefix: Rc::default(),
            auto: None,
            is_exact: false,
            matched_class: false,
        }
    }

    /// Sets the explicit template arguments. Returns false if there are too many.
    pub fn give(&mut self, mut explicit: &[Argument]) -> bool {
        for (parameter, slot) in self.parameters.iter().zip(&mut self.found) {
            let [first, rest @ ..] = explicit else { break };
            if parameter.pack {
                self.prefix = explicit.into();
                *slot = Some(Argument::Pack(self.prefix.clone()));
                return true;
            }
            (*slot, explicit) = (Some(first.clone()), rest);
            self.fixed += 1;
        }
        explicit.is_empty()
    }

    fn position(&self, name: &Name) -> Option<usize> {
        let first = name.first().filter(|_| name.segments.len() == 1)?;
        self.parameters
            .iter()
            .position(|parameter| parameter.name == Some(first))
    }

    /// Whether the pattern names a parameter that is still to be deduced, or contains `auto`.
    pub fn depends(&self, pattern: Node<'a>) -> bool {
        pattern.any(&mut |node| match node {
            Node::Name(name) => self
                .position(name)
                .is_some_and(|position| position >= self.fixed),
            Node::Type(ty) => matches!(ty, TypeExpr::Auto | TypeExpr::DecltypeAuto),
            _ => false,
        })
    }

    /// Whether the pattern names such a parameter outside `decltype`, arithmetic and qualifiers.
    fn can_deduce(&self, pattern: &'a TypeExpr) -> bool {
        let is_open = |name: &Name| self.position(name).is_some_and(|it| it >= self.fixed);
        match pattern {
            TypeExpr::Decltype(_) => false,
            TypeExpr::Const(inner)
            | TypeExpr::Reference(inner)
            | TypeExpr::RvalueReference(inner) => self.can_deduce(inner),
            TypeExpr::Named(name) => {
                let mut arguments = name.last_arguments().unwrap_or_default().iter();
                is_open(name)
                    || arguments.any(|argument| match &argument.kind {
                        TemplateArgumentKind::Type(ty) => self.can_deduce(ty),
                        TemplateArgumentKind::Expression(expr) => {
                            !matches!(expr.kind, ExprKind::Binary(..))
                                && self.depends(Node::Expr(expr))
                        }
                    })
            }
            _ => self.depends(Node::Type(pattern)),
        }
    }

    fn packs_in(&self, pattern: Node<'a>) -> Vec<usize> {
        let named = |position| pattern.any_name(|name| self.position(name) == Some(position));
        (self.fixed..self.parameters.len())
            .filter(|&position| self.parameters[position].pack && named(position))
            .collect()
    }

    /// Whether this is a forwarding reference: `T&&` or `auto&&`.
    fn forwards(&self, inner: &TypeExpr) -> bool {
        match inner {
            TypeExpr::Named(name) => name.simple().is_some() && self.position(name).is_some(),
            other => matches!(other, TypeExpr::Auto),
        }
    }
}

impl<'a> Tables<'a> {
    fn deduce_name(
        &mut self,
        name: &Name,
        actual: Argument,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        let Some(position) = deduction
            .position(name)
            .filter(|&position| position >= deduction.fixed)
        else {
            return Match::Yes;
        };
        match &deduction.found[position] {
            Some(earlier) if !self.types.is_vague_argument(earlier) => {
                match self.same_argument(earlier, &actual) {
                    Match::No => Match::No,
                    _ => Match::Yes,
                }
            }
            _ => {
                deduction.found[position] = Some(actual);
                Match::Yes
            }
        }
    }

    fn template_of(&mut self, ty: Type) -> Option<(TemplateName, Vec<Argument>)> {
        match *self.types.kind(ty) {
            _ if let Some(Class::Tag(mode, target::DEVICE)) = self.types.library_class(ty) => {
                let mode = Argument::Value(self.library("sycl::access::mode", &[]), mode.into());
                Some((
                    TemplateName::Library(library::at("sycl::mode_tag_t")?),
                    vec![mode],
                ))
            }
            TypeKind::Library(item, _) => {
                Some((TemplateName::Library(item), self.all_library_arguments(ty)))
            }
            TypeKind::Class(id) => {
                let class = &self.entities[id];
                Some((
                    TemplateName::Class(class.template),
                    Argument::flatten(&class.arguments),
                ))
            }
            _ => None,
        }
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// Deduces from a call's argument, or a variable's initializer.
    pub fn deduce_from_value(
        &mut self,
        pattern: &'a TypeExpr,
        actual: Type,
        is_lvalue: bool,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        // The argument is converted instead, once the other arguments have decided the type.
        if !deduction.can_deduce(pattern) {
            return Match::Yes;
        }
        let (pattern, actual) = match pattern {
            TypeExpr::RvalueReference(inner) if is_lvalue && deduction.forwards(inner) => {
                (&**inner, self.types.reference(actual))
            }
            TypeExpr::Reference(inner) | TypeExpr::RvalueReference(inner) => (&**inner, actual),
            TypeExpr::Array(element, _) => {
                let element_type = self.types.element(actual);
                return self.deduce(element, element_type, deduction);
            }
            _ => (pattern, self.types.decay(actual)),
        };
        self.deduce(pattern, actual, deduction)
    }

    /// Deduces the packs of `pattern` from one element after another.
    pub fn deduce_pack(
        &mut self,
        pattern: Node<'a>,
        count: usize,
        deduction: &mut Deduction<'a>,
        mut element: impl FnMut(&mut Self, usize, &mut Deduction<'a>) -> Match,
    ) -> Match {
        let packs = deduction.packs_in(pattern);
        let mut collected = vec![Vec::new(); packs.len()];
        let mut result = Match::Yes;
        let given = match packs.contains(&deduction.fixed) {
            true => deduction.prefix.clone(),
            false => Rc::default(),
        };
        for index in 0..count.max(given.len()) {
            packs
                .iter()
                .for_each(|&position| deduction.found[position] = None);
            match given.get(index) {
                Some(given) if packs.len() == 1 || index >= count => {
                    deduction.found[deduction.fixed] = Some(given.clone())
                }
                _ => result = result.min(element(self, index, deduction)),
            }
            for (&position, elements) in packs.iter().zip(&mut collected) {
                elements.push(
                    deduction.found[position]
                        .take()
                        .unwrap_or(Argument::Unknown),
                );
            }
        }
        for (position, elements) in packs.into_iter().zip(collected) {
            deduction.found[position] = Some(Argument::Pack(elements.into()));
        }
        result
    }

    /// Parts that deduce nothing match anything: the caller checks them after substitution.
    pub(super) fn deduce(
        &mut self,
        pattern: &'a TypeExpr,
        actual: Type,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        match (pattern, self.types.kind(actual).clone()) {
            (TypeExpr::Auto | TypeExpr::DecltypeAuto, _) => {
                deduction.auto = Some(actual);
                Match::Yes
            }
            (TypeExpr::Const(inner), _) => self.deduce(inner, actual.without_const(), deduction),
            (TypeExpr::Volatile(inner), _) => {
                self.deduce(inner, actual.without_volatile(), deduction)
            }
            (TypeExpr::Restrict(inner), _) => self.deduce(inner, actual.unqualified(), deduction),
            (TypeExpr::Named(name), _) if name.simple().is_some() => {
                self.deduce_name(name, Argument::Type(actual), deduction)
            }
            _ if !deduction.depends(Node::Type(pattern)) => Match::Yes,
            (_, TypeKind::Unknown) => Match::Maybe,
            (TypeExpr::Named(name) | TypeExpr::Elaborated(name), _) => {
                self.deduce_template_id(name, actual, deduction)
            }
            (TypeExpr::Pointer(_), _) if self.types.is_iterator(actual) => Match::No,
            (TypeExpr::Pointer(inner), TypeKind::Pointer(to))
            | (TypeExpr::Reference(inner), TypeKind::Reference(to))
            | (TypeExpr::RvalueReference(inner), TypeKind::RvalueReference(to)) => {
                self.deduce(inner, to, deduction)
            }
            (TypeExpr::Array(_, Some(_)), _) if self.types.is_unbounded(actual) => Match::No,
            (TypeExpr::Array(inner, length), TypeKind::Array(element, count)) => {
                let count = count.map_or(Argument::Unknown, |count| {
                    Argument::Value(Type::SIZE, count.into())
                });
                let length = match length.as_deref().map(|length| &length.kind) {
                    Some(ExprKind::Name(name)) => self.deduce_name(name, count, deduction),
                    _ => Match::Yes,
                };
                length.min(self.deduce(inner, element.const_if(actual.is_const()), deduction))
            }
            (TypeExpr::Decltype(_), _) => Match::Yes,
            (
                TypeExpr::Function(result, written, _),
                TypeKind::Function(returned, parameters, _),
            ) => self
                .deduce(result, returned, deduction)
                .min(self.deduce_parameters(written, &parameters, deduction)),
            (TypeExpr::Unknown, _) => Match::Maybe,
            _ => Match::No,
        }
    }

    fn deduce_parameters(
        &mut self,
        written: &'a [Parameter],
        actual: &[Type],
        deduction: &mut Deduction<'a>,
    ) -> Match {
        let mut result = Match::Yes;
        for (position, parameter) in written.iter().enumerate() {
            let rest = actual.get(position..).unwrap_or_default();
            let one = |this: &mut Self, index: usize, deduction: &mut Deduction<'a>| {
                this.deduce(&parameter.ty, rest[index], deduction)
            };
            result = result.min(match rest {
                _ if parameter.pack => {
                    self.deduce_pack(Node::Type(&parameter.ty), rest.len(), deduction, one)
                }
                [] => Match::No,
                _ => one(self, 0, deduction),
            });
        }
        result
    }

    fn deduce_template_id(
        &mut self,
        name: &'a Name,
        actual: Type,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        let Some(written) = name.last_arguments() else {
            return Match::Yes;
        };
        let qualifiers = name
            .segments
            .iter()
            .rev()
            .skip(1)
            .flat_map(|segment| segment.arguments.iter().flatten());
        let dependent_owner = name.segments.len() > 1
            && deduction
                .parameters
                .iter()
                .any(|parameter| parameter.name == name.first());
        if dependent_owner
            || qualifiers
                .into_iter()
                .any(|argument| deduction.depends(argument.into()))
        {
            return Match::Yes;
        }
        if deduction.position(name).is_some() {
            return self.deduce_among_bases(None, name, actual, deduction);
        }
        let entity = self.lookup(name, deduction.scope);
        if let Entity::Library(item, _) = entity
            && let Some((wanted, skipped)) = deduced_as(item)
        {
            return match self.template_of(actual) {
                Some((TemplateName::Library(item), arguments)) if item.name == wanted => self
                    .deduce_arguments(
                        written,
                        arguments.get(skipped..).unwrap_or_default(),
                        deduction,
                    ),
                _ if wanted.is_empty() => Match::Yes,
                _ => Match::No,
            };
        }
        match self.template_name(&entity) {
            Some(TemplateName::Alias(id)) => self.deeper(name.span, Match::Maybe, |this| {
                this.deduce_through_alias(id, written, actual, deduction)
            }),
            Some(template) => self.deduce_among_bases(Some(template), name, actual, deduction),
            None if self.is_no_instance_of_unread(&entity, name, actual, deduction) => Match::No,
            None => Match::Maybe,
        }
    }

    /// Whether the type can't be an instance of a template whose declaration was not read.
    fn is_no_instance_of_unread(
        &mut self,
        template: &Entity,
        name: &'a Name,
        actual: Type,
        deduction: &Deduction<'a>,
    ) -> bool {
        let is_number = actual.builtin().is_some() && actual.unqualified() != Type::VOID
            || matches!(self.types.kind(actual), TypeKind::Enum(_))
            || matches!(template, Entity::UnlistedLibrary)
                && self.types.is_pointer(actual)
                && !self.types.is_iterator(actual);
        if !matches!(template, Entity::UnlistedLibrary) {
            // The template may be an alias such as `enable_if_t`, unless a specialisation deduces
            // from it.
            let is_open = |it: &Name| {
                deduction
                    .position(it)
                    .is_some_and(|at| deduction.found[at].is_none())
            };
            return is_number && deduction.is_exact && Node::Name(name).any_name(is_open);
        }
        // The library's aliases that compute a type end in `_t`, and the others name its own classes.
        let is_own_class = self.class_of(actual).is_some()
            && (deduction.is_exact || !self.is_associated_with_library(actual));
        let is_other_class = name.segments.len() == 2
            && name.first().is_some_and(|it| it == "std")
            && self
                .types
                .library_class(actual)
                .is_some_and(|it| !matches!(it, Class::IntegralConstant | Class::IntegerSequence));
        !name.last().ends_with("_t") && (is_number || is_own_class || is_other_class)
    }

    /// Deduces the alias's own parameters, and from those the arguments written for them.
    fn deduce_through_alias(
        &mut self,
        id: AliasId,
        written: &'a [TemplateArgument],
        actual: Type,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        let (syntax, scope) = (self.entities[id].syntax, self.entities[id].scope);
        let mut inner = Deduction::new(syntax.template.as_ref(), scope);
        let mut result = self.deduce(&syntax.ty, actual, &mut inner);
        for (pattern, found) in written.iter().zip(inner.found) {
            let Some(found) = found else { continue };
            let (pattern, found) = (std::slice::from_ref(pattern), Argument::flatten(&[found]));
            result = result.min(self.deduce_arguments(pattern, &found, deduction));
        }
        result
    }

    /// Deduces from the class, or else from the nearest base that fits. Without `template`, the
    /// name is a template template parameter.
    fn deduce_among_bases(
        &mut self,
        template: Option<TemplateName>,
        name: &'a Name,
        ty: Type,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        if ty.is_unknown() {
            return Match::Maybe;
        }
        let written = name.last_arguments().unwrap_or_default();
        let found = self.template_of(ty);
        let fits = |(own, arguments): &(TemplateName, Vec<Argument>)| match template {
            Some(wanted) => *own == wanted,
            None => {
                !matches!(*own, TemplateName::Class(id) if self.entities[id].heads.is_empty())
                    && !arguments.is_empty()
            }
        };
        if let Some((own, mut arguments)) = found.filter(fits) {
            // The default arguments of a class that has no model are not known.
            if self.types.library_class(ty) == Some(Class::Opaque) && template.is_some() {
                let count = written.iter().filter(|it| !it.expands).count();
                arguments.resize(count.max(arguments.len()), Argument::Unknown);
            }
            let before = deduction.found.clone();
            let mut verdict = match template {
                None => self.deduce_name(name, Argument::Template(own), deduction),
                Some(_) => Match::Yes,
            };
            verdict = verdict.min(self.deduce_arguments(written, &arguments, deduction));
            if verdict != Match::No
                && !self.differs_in_fixed_argument(written, &arguments, ty, deduction)
            {
                deduction.matched_class = true;
                return verdict;
            }
            deduction.found = before;
        }
        // A class such as `std::string` is an alias of a template's instance.
        let may_be_alias = matches!(
            self.types.library_class(ty),
            Some(Class::HostOnly | Class::Inert | Class::OutputStream)
        );
        if template.is_none() && may_be_alias {
            return Match::Maybe;
        }
        // A specialisation's pattern matches only the class itself.
        if deduction.is_exact || self.class_of(ty).is_none() {
            return Match::No;
        }
        let Some(body) = self.body_of(ty) else {
            return if self.types.is_vague(ty) {
                Match::Maybe
            } else {
                Match::No
            };
        };
        let mut verdict = Match::No;
        for &base in &body.bases {
            match self.deduce_among_bases(template, name, base, deduction) {
                Match::Yes => return Match::Yes,
                other => verdict = verdict.max(other),
            }
        }
        verdict
    }

    /// Whether an argument that deduces nothing, as the `I` in `Leaf<I, T>`, rules out this class
    /// in favour of another base.
    fn differs_in_fixed_argument(
        &mut self,
        written: &'a [TemplateArgument],
        actual: &[Argument],
        ty: Type,
        deduction: &Deduction<'a>,
    ) -> bool {
        if deduction.is_exact || self.class_of(ty).is_none() {
            return false;
        }
        let known = |argument: &TemplateArgument| match &argument.kind {
            TemplateArgumentKind::Type(TypeExpr::Named(name)) if name.simple().is_some() => {
                deduction.found[deduction.position(name)?].clone()
            }
            TemplateArgumentKind::Expression(expr)
                if let ExprKind::Integer(value, _) = expr.kind =>
            {
                Some(Argument::Value(Type::INT, value.into()))
            }
            _ => None,
        };
        let mut pairs = written.iter().take_while(|it| !it.expands).zip(actual);
        pairs.any(|(pattern, actual)| {
            known(pattern).is_some_and(|it| self.same_argument(&it, actual) == Match::No)
        })
    }

    pub fn deduce_arguments(
        &mut self,
        written: &'a [TemplateArgument],
        actual: &[Argument],
        deduction: &mut Deduction<'a>,
    ) -> Match {
        let mut result = Match::Yes;
        for (position, pattern) in written.iter().enumerate() {
            let rest = actual.get(position..).unwrap_or_default();
            result = result.min(match rest.first() {
                _ if pattern.expands => self.deduce_pack(
                    pattern.into(),
                    rest.len(),
                    deduction,
                    |this, index, deduction| this.deduce_argument(pattern, &rest[index], deduction),
                ),
                Some(argument) => self.deduce_argument(pattern, argument, deduction),
                None if actual
                    .iter()
                    .any(|argument| self.types.is_vague_argument(argument)) =>
                {
                    Match::Maybe
                }
                None => Match::No,
            });
        }
        result
    }

    fn deduce_argument(
        &mut self,
        pattern: &'a TemplateArgument,
        actual: &Argument,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        match (&pattern.kind, actual) {
            (TemplateArgumentKind::Type(TypeExpr::Named(name)), _) if name.simple().is_some() => {
                self.deduce_name(name, actual.clone(), deduction)
            }
            // Substitution would drop the qualifier, and so give the reference back.
            (
                TemplateArgumentKind::Type(ty @ (TypeExpr::Const(_) | TypeExpr::Volatile(_))),
                &Argument::Type(actual),
            ) if self.types.is_reference(actual) && deduction.depends(Node::Type(ty)) => Match::No,
            (TemplateArgumentKind::Type(ty), Argument::Type(_) | Argument::Unknown) => {
                self.deduce(ty, actual.ty(), deduction)
            }
            // `T[N]` is parsed as a subscript.
            (TemplateArgumentKind::Expression(expr), &Argument::Type(actual))
                if let ExprKind::Subscript(element, length) = &expr.kind
                    && let ExprKind::Name(element) = &element.kind =>
            {
                let TypeKind::Array(inner, count) = *self.types.kind(actual) else {
                    return if actual.is_unknown() {
                        Match::Maybe
                    } else {
                        Match::No
                    };
                };
                let inner = Argument::Type(inner.const_if(actual.is_const()));
                let verdict = self.deduce_name(element, inner, deduction);
                verdict.min(match (count, &length.kind) {
                    (None, _) if self.types.is_unbounded(actual) => Match::No,
                    (None, _) => Match::Maybe,
                    (Some(count), ExprKind::Name(name)) => {
                        self.deduce_name(name, Argument::Value(Type::SIZE, count.into()), deduction)
                    }
                    _ => Match::Yes,
                })
            }
            _ => Match::Yes,
        }
    }

    /// The arguments with defaults filled in, and a scope that binds them. With `vague`, an
    /// undeduced argument is unknown rather than a failure.
    pub fn finish_deduction(
        &mut self,
        deduction: Deduction<'a>,
        vague: bool,
    ) -> Option<(Rc<[Argument]>, ScopeId)> {
        if deduction.parameters.is_empty() {
            return Some((Rc::default(), deduction.scope));
        }
        let scope = self.scopes.open(deduction.scope, ScopeKind::Parameters);
        let mut arguments = Vec::with_capacity(deduction.found.len());
        for (parameter, found) in deduction.parameters.iter().zip(deduction.found) {
            let argument = match (found, &parameter.default) {
                (Some(argument), _) => argument,
                (None, Some(default)) if !vague || parameter.name.is_none() => {
                    self.resolve_argument(default, scope)
                }
                (None, _) if vague => Argument::Unknown,
                (None, _) if parameter.pack => Argument::Pack(Rc::default()),
                (None, _) => return None,
            };
            let argument = self.fit_argument(parameter, argument, scope)?;
            if let Some(name) = parameter.name {
                let entity = self.argument_entity(parameter, &argument, scope);
                self.scopes.declare(scope, name, entity);
            }
            arguments.push(argument);
        }
        Some((arguments.into(), scope))
    }
}
