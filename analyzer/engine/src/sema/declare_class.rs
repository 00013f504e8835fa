//! Enters classes and class templates into scopes.

use std::rc::Rc;

use syclcheck_front::syntax::ast;

use super::entities::*;
use super::linking::Written;
use super::scope::{Point, ScopeId, ScopeKind};
use super::types::Type;
use super::{Constants, Sema, Tables};
use crate::library::{Class, Kind};

impl<'a> Tables<'a> {
    fn new_template(&mut self, template: Template<'a>) -> Entity {
        let plain = template.heads.is_empty();
        let id = self.entities.add_template(template);
        match plain {
            true => Entity::Type(self.class_type(id, Rc::default())),
            false => Entity::Template(id),
        }
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub(super) fn declare_class(&mut self, syntax: &'a ast::Class, scope: ScopeId) {
        let Some(name) = &syntax.name else {
            return;
        };
        if name.last() == "is_device_copyable" {
            return self.entities.copyable_claims.push((syntax, scope));
        }
        let home = match name.segments.len() {
            1 => Some(scope),
            count => {
                let qualifier = self.lookup_qualifier(name, count - 1, scope);
                self.member_scope(&qualifier).map(|it| it.at(scope.point))
            }
        };
        let Some(home) = home else {
            return self.entities.unplaced_classes.push(syntax);
        };
        if self.belongs_to_library(name.last(), home) {
            return self.specialize_library(syntax, name, home, scope);
        }
        match self.earlier_class(syntax, name, home) {
            Some(id) if name.last_arguments().is_some() => {
                if !self.is_repeated(syntax.span, Some(id), scope) {
                    self.entities[id].specializations.push((syntax, scope))
                }
            }
            None if name.last_arguments().is_some() => self.entities.unplaced_classes.push(syntax),
            Some(id) if self.scopes.root(self.entities[id].scope) != self.scopes.root(home) => {
                let template = &mut self.entities[id];
                if template.definition.is_none() && syntax.members.is_some() {
                    template.heads.extend(syntax.templates.last());
                    (template.definition, template.scope) = (Some(syntax), home);
                }
            }
            Some(id) => {
                let template = &mut self.entities[id];
                // An explicit specialisation of a member class replaces the template's definition.
                if matches!(&syntax.templates[..], [only] if only.parameters.is_empty()) {
                    template.definition = None;
                }
                if template.definition.is_none() {
                    template.scope = template.scope.at(scope.point);
                }
                template.heads.extend(
                    syntax
                        .templates
                        .last()
                        .filter(|_| !template.heads.is_empty()),
                );
                template.definition = template
                    .definition
                    .or(syntax.members.is_some().then_some(syntax));
            }
            None => {
                let known = self.entities.templates.len();
                let entity = self.new_class(syntax, home);
                self.share_class(name.last(), home, &entity);
                self.scopes.declare(home, name.last(), entity);
                if syntax.members.is_some() && self.entities.templates.len() > known {
                    self.entities.templates[known].scope = self.scopes.as_of_now(home);
                }
            }
        }
    }

    /// Records a specialisation of one of the library's traits. For any other library class, the
    /// tables are used.
    fn specialize_library(
        &mut self,
        syntax: &'a ast::Class,
        name: &ast::Name,
        home: ScopeId,
        scope: ScopeId,
    ) {
        let Some(Entity::Library(item, _)) = self.declared_in(home, name.last()) else {
            return;
        };
        if name.last_arguments().is_none()
            || !matches!(item.kind, Kind::Trait | Kind::Class(Class::NumericLimits))
        {
            return;
        }
        let id = match self.entities.own_traits.get(item) {
            Some(&id) => id,
            None => self.entities.add_template(Template {
                name: Some(name.last()),
                scope: home,
                heads: Vec::new(),
                definition: None,
                specializations: Vec::new(),
            }),
        };
        self.entities.own_traits.insert(item, id);
        self.entities[id].specializations.push((syntax, scope));
    }

    /// The class that this syntax declares. Running a function again yields the same local classes.
    pub fn new_class(&mut self, syntax: &'a ast::Class, scope: ScopeId) -> Entity {
        self.once_per_instance(syntax, scope, |this| {
            let template = Template {
                name: syntax.name.as_ref().map(ast::Name::last),
                scope,
                heads: syntax.templates.last().into_iter().collect(),
                definition: syntax.members.is_some().then_some(syntax),
                specializations: Vec::new(),
            };
            match syntax.name {
                Some(_) => this.new_template(template),
                None => this.once_per_program(Written::Class(syntax), scope, |tables| {
                    tables.new_template(template)
                }),
            }
        })
    }

    /// The class behind `Name *` where no `Name` is visible: a friend declaration or `class Name`
    /// may have introduced it.
    pub fn class_declared_later(
        &mut self,
        written: &ast::TypeExpr,
        scope: ScopeId,
    ) -> Option<Type> {
        let ast::TypeExpr::Named(name) = written.without_const_reference() else {
            return None;
        };
        let name = name
            .simple()
            .filter(|&name| self.find(scope, name, false).is_none())?;
        match self.find(scope.at(Point::ANYWHERE), name, true)? {
            Entity::Type(ty) if self.class_of(ty).is_some() => {
                Some(ty.const_if(matches!(written, ast::TypeExpr::Const(_))))
            }
            _ => None,
        }
    }

    /// Declares `class Name` where no such class is known, as kernel names are written.
    pub fn declare_elaborated(&mut self, name: &'a ast::Name, scope: ScopeId) -> Entity {
        let holds_classes = |&id: &ScopeId| {
            matches!(
                self.scopes.kind(id),
                ScopeKind::Block | ScopeKind::Namespace { .. }
            )
        };
        let home = self
            .scopes
            .outwards(scope)
            .find(holds_classes)
            .unwrap_or(scope)
            .at(Point::ANYWHERE);
        // The namespace may define the class further down.
        if let Some(later @ Entity::Type(_)) = self.scopes.get(home, name.last())
            && self.is_namespace(home)
        {
            return later.clone();
        }
        let entity = self.once_per_instance(name, home, |this| {
            if let Some(known) = this.class_of_other_unit(name.last(), home) {
                return known;
            }
            let entity = this.new_template(Template {
                name: Some(name.last()),
                scope: home,
                heads: Vec::new(),
                definition: None,
                specializations: Vec::new(),
            });
            this.share_class(name.last(), home, &entity);
            entity
        });
        if self.scopes.get(home, name.last()).is_none() {
            self.scopes.declare(home, name.last(), entity.clone());
        }
        entity
    }
}
