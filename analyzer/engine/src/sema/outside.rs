//! Finds the members that are defined outside their class.

use std::cmp::Ordering;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    Declaration, Name, Segment, Symbol, TemplateArgument, TemplateArgumentKind, TemplateHead,
    TypeExpr,
};

use super::deduce::Match;
use super::entities::{ClassId, Entity, TemplateId};
use super::scope::{ScopeId, ScopeKind};
use super::sieve::Family;
use super::templates::Pattern;
use super::{Constants, Sema};

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The out-of-class definitions with this member name, for any class with this class's name.
    fn outside_members(&self, id: ClassId, name: Symbol) -> &[(&'a Declaration, ScopeId)] {
        let own_name = self.entities[self.entities[id].template].name;
        let all = &self.entities.outside_members;
        all.get(&(own_name.unwrap_or_default(), name))
            .map_or(&[], Vec::as_slice)
    }

    pub(super) fn outside_count(&self, id: ClassId, name: Symbol) -> usize {
        self.outside_members(id, name).len()
    }

    fn possible_outside_members(
        &mut self,
        id: ClassId,
        name: Symbol,
    ) -> Vec<(&'a Declaration, ScopeId)> {
        let (template, arguments) = (
            self.entities[id].template,
            self.entities[id].arguments.clone(),
        );
        let (heads, count) = (
            self.entities[template].heads.clone(),
            self.outside_count(id, name),
        );
        let family = Family::OutsideMembers(template, name);
        let positions = self.sift_patterns(family, count, &heads, &arguments, |this, position| {
            let (declaration, home) = this.outside_members(id, name)[position];
            let (name, templates) = name_and_heads(declaration)?;
            let owner = name.segments.iter().nth_back(1)?;
            Some((templates.first(), owner.arguments.as_deref()?, home))
        });
        let all = self.outside_members(id, name);
        positions
            .into_iter()
            .map(|position| all[position])
            .collect()
    }

    /// The definitions of a member that are written outside its class. Each has a scope that binds the
    /// parameters of the enclosing classes by the names used there, and the number of template heads
    /// that belong to those classes.
    pub fn outside_definitions(
        &mut self,
        id: ClassId,
        name: Symbol,
    ) -> Vec<(&'a Declaration, ScopeId, usize)> {
        let candidates = self.possible_outside_members(id, name);
        let Some(body) = self.class_body(id) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (declaration, home) in candidates {
            let Some((name, templates)) = name_and_heads(declaration) else {
                continue;
            };
            let qualifiers = &name.segments[..name.segments.len() - 1];
            let inside = self.scope_seen_from(body.scope, home);
            if !is_in_class_template(name, templates) {
                let named = self.lookup_qualifier(name, qualifiers.len(), home);
                if matches!(named, Entity::Type(ty) if ty == self.entities[id].ty) {
                    // An explicit specialisation comes before the template's own definition.
                    let spent = heads_of_qualifiers(name, templates).len();
                    found.insert(
                        if spent > 0 { 0 } else { found.len() },
                        (declaration, inside, spent),
                    );
                }
                continue;
            }
            let heads = heads_of_qualifiers(name, templates);
            let scope = self.scopes.open(inside, ScopeKind::Parameters);
            if self
                .bind_qualifiers(id, qualifiers, heads, home, scope)
                .is_some()
            {
                found.push((declaration, scope, heads.len()));
            }
        }
        found
    }

    /// Matches `A<T>::B<U>` with the class and those around it, and declares `T` and `U` in
    /// `target`. Returns a scope inside `home` that binds them too, or `None` if the qualifiers
    /// name another class.
    fn bind_qualifiers(
        &mut self,
        id: ClassId,
        qualifiers: &'a [Segment],
        heads: &'a [TemplateHead],
        mut home: ScopeId,
        target: ScopeId,
    ) -> Option<ScopeId> {
        let (own, outer) = qualifiers.split_last()?;
        let template = self.entities[id].template;
        (self.entities[template].name == Some(own.identifier)).then_some(())?;
        let (head, outer_heads) = match (&own.arguments, heads.split_last()) {
            (Some(_), Some((head, rest))) => (Some(head), rest),
            _ => (None, heads),
        };
        if !outer_heads.is_empty() {
            let owner = self.enclosing_class(template)?;
            home = self.bind_qualifiers(owner, outer, outer_heads, home, target)?;
        }
        let Some(written) = own.arguments.as_deref() else {
            return Some(home);
        };
        let (declared, arguments) = (
            self.entities[template].heads.clone(),
            self.entities[id].arguments.clone(),
        );
        let (verdict, bound) = self.match_pattern(&declared, (head, written, home), &arguments);
        (verdict != Match::No && self.is_pattern_of(id, (head, written, home))).then_some(())?;
        let parameters = head.iter().flat_map(|head| &head.parameters);
        for name in parameters.filter_map(|parameter| parameter.name) {
            let entity = self.scopes.get(bound, name).cloned();
            self.scopes
                .declare(target, name, entity.unwrap_or(Entity::Unknown));
        }
        Some(bound)
    }

    /// False if the class matches the pattern, but another specialisation or the primary template
    /// was chosen for it.
    fn is_pattern_of(&mut self, id: ClassId, pattern: Pattern<'a>) -> bool {
        let Some(body) = self.class_body(id) else {
            return false;
        };
        let Some(head) = pattern.0.filter(|it| !it.parameters.is_empty()) else {
            return true;
        };
        match body.syntax.name.as_ref().and_then(Name::last_arguments) {
            None => repeats_parameters(head, pattern.1),
            Some(written) => {
                let chosen = (body.syntax.templates.last(), written, body.scope);
                self.unwatched(|this| this.order_patterns([chosen, pattern]))
                    .is_none_or(Ordering::is_eq)
            }
        }
    }

    fn enclosing_class(&self, id: TemplateId) -> Option<ClassId> {
        let outwards = self.scopes.outwards(self.entities[id].scope);
        match outwards
            .map(|it| self.scopes.kind(it))
            .find(|it| *it != ScopeKind::Parameters)?
        {
            ScopeKind::Class(class) => Some(class),
            _ => None,
        }
    }

    /// Gives a member class of a class template its definition and specialisations from outside.
    pub(super) fn attach_outside_classes(&mut self, id: TemplateId) {
        let (Some(owner), Some(name)) = (self.enclosing_class(id), self.entities[id].name) else {
            return;
        };
        if self.outside_count(owner, name) == 0 || !self.entities.attached_classes.insert(id) {
            return;
        }
        for (declaration, scope, _) in self.outside_definitions(owner, name) {
            let Declaration::Class(class) = declaration else {
                continue;
            };
            let template = &mut self.entities[id];
            if class.name.as_ref().and_then(Name::last_arguments).is_some() {
                template.specializations.push((class, scope));
            } else if template.definition.is_none() && class.members.is_some() {
                (template.definition, template.scope) = (Some(&**class), scope);
            }
        }
    }
}

/// Whether the name is a member of a class template, with template parameters still unbound.
pub(super) fn is_in_class_template(name: &Name, templates: &[TemplateHead]) -> bool {
    let mut heads = heads_of_qualifiers(name, templates).iter();
    heads.any(|head| !head.parameters.is_empty())
}

/// The heads that belong to the classes before the last `::`.
fn heads_of_qualifiers<'a>(name: &Name, templates: &'a [TemplateHead]) -> &'a [TemplateHead] {
    let qualifiers = name
        .segments
        .iter()
        .take(name.segments.len().saturating_sub(1));
    let mut count = 0;
    for arguments in qualifiers.filter_map(|it| it.arguments.as_ref()) {
        // A member of an explicit specialisation has no head for its class.
        count += usize::from(templates.get(count).is_some_and(|head| {
            let is_parameter = |it: &Name| head.parameters.iter().any(|own| own.name == it.first());
            head.parameters.is_empty()
                || arguments
                    .iter()
                    .any(|it| Node::from(it).any_name(is_parameter))
        }));
    }
    &templates[..count]
}

/// Whether the arguments are the head's parameters in order, as for a primary template's member.
fn repeats_parameters(head: &TemplateHead, written: &[TemplateArgument]) -> bool {
    let mut pairs = head.parameters.iter().zip(written);
    head.parameters.len() == written.len()
        && pairs.all(|(parameter, argument)| {
            matches!(&argument.kind, TemplateArgumentKind::Type(TypeExpr::Named(name))
                if name.simple() == parameter.name)
        })
}

fn name_and_heads(declaration: &Declaration) -> Option<(&Name, &[TemplateHead])> {
    match declaration {
        Declaration::Function(function) => Some((&function.name, &function.templates)),
        Declaration::Variable(variable) => Some((&variable.name, &variable.templates)),
        Declaration::Class(class) => Some((class.name.as_ref()?, &class.templates)),
        _ => None,
    }
}
