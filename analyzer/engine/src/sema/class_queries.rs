//! What the members of a class say about it.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, FunctionBody, Symbol, TypeExpr};

use super::entities::{ClassBody, Entity, Function, FunctionId};
use super::overload::{Given, Resolution};
use super::scope::ScopeKind;
use super::types::{Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::library::Class;

impl<'a> Tables<'a> {
    pub fn is_aggregate(&self, body: &ClassBody<'a>) -> bool {
        body.constructors.iter().all(|&id| {
            matches!(
                self.entities[id].syntax.body,
                FunctionBody::Defaulted | FunctionBody::Deleted
            )
        })
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The types of a record's cells: the bases, then the members.
    pub fn part_types(&mut self, ty: Type) -> Option<Vec<Type>> {
        match self.body_of(ty) {
            Some(body) => Some(
                body.bases
                    .iter()
                    .copied()
                    .chain(body.fields.iter().map(|field| field.ty))
                    .collect(),
            ),
            None => self
                .tuple_elements(ty)
                .filter(|_| self.types.library_class(ty) != Some(Class::Array)),
        }
    }

    /// Whether the type contains only numbers, so that nothing is lost by not tracking it.
    pub fn is_plain_data(&mut self, ty: Type) -> bool {
        match (self.types.kind(ty).clone(), self.types.library_class(ty)) {
            (TypeKind::Builtin(_) | TypeKind::Enum(_), _) => true,
            (TypeKind::Array(..), _) | (_, Some(Class::Array)) => {
                self.is_plain_data(self.types.element(ty))
            }
            (
                _,
                Some(
                    Class::Vec
                    | Class::Marray
                    | Class::Number(_)
                    | Class::Complex
                    | Class::ExactWidth,
                ),
            ) => true,
            (TypeKind::Library(item, _), _) if item.namespace == "std::chrono" => {
                item.name == "duration" || item.name.ends_with("seconds")
            }
            // A class with a layout doesn't contain itself, so this recursion ends.
            _ => {
                self.layout(ty).is_some()
                    && self
                        .part_types(ty)
                        .is_some_and(|parts| parts.into_iter().all(|part| self.is_plain_data(part)))
            }
        }
    }

    /// The positions of the bases whose constructors the class inherits.
    pub fn constructor_bases(&mut self, body: &ClassBody<'a>) -> Vec<usize> {
        if body.bases.len() == 1 || !body.inherits_constructors {
            return Vec::from_iter(body.inherits_constructors.then_some(0));
        }
        let position = |member: &'a ast::Declaration| {
            let ast::Declaration::Using(name) = member else {
                return None;
            };
            let [.., class, last] = name.segments.as_slice() else {
                return None;
            };
            let owner = self.lookup_qualifier(name, name.segments.len() - 1, body.scope);
            let is_constructor = class.identifier == last.identifier
                || matches!(self.lookup(name, body.scope), Entity::OwnClass(_));
            body.bases
                .iter()
                .position(|&base| is_constructor && matches!(owner, Entity::Type(ty) if ty == base))
        };
        body.syntax
            .members
            .iter()
            .flatten()
            .filter_map(position)
            .collect()
    }

    /// The constructors that take an `initializer_list`.
    pub fn list_constructors(&mut self, body: &ClassBody<'a>) -> Vec<FunctionId> {
        let mut found = body.constructors.clone();
        found.retain(|&id| {
            let first = self.entities[id].syntax.signature.parameters.first();
            first
                .and_then(plain_type_name)
                .is_some_and(|it| it == "initializer_list")
                || (self.first_parameter_class(id))
                    .is_some_and(|ty| self.types.library_class(ty) == Some(Class::InitializerList))
        });
        found
    }

    /// The named type of the first parameter, without `const` or a reference. None for a template.
    pub(super) fn first_parameter_class(&mut self, id: FunctionId) -> Option<Type> {
        let function = self.entities[id];
        let first = function.syntax.signature.parameters.first()?;
        plain_type_name(first).filter(|_| function.head.is_none() && !first.pack)?;
        let ty = self.unwatched(|this| this.resolve_type(&first.ty, function.scope));
        Some(self.types.referee(ty).unqualified())
    }

    /// Whether the type is a class of the program with this unary operator as a member.
    pub fn has_unary_operator(&mut self, ty: Type, name: &str) -> bool {
        self.class_of(ty).is_some()
            && matches!(self.find_in_type(ty, name.into()), Entity::Functions(all)
                if all.iter().any(|&id| self.entities[id].syntax.signature.parameters.is_empty()))
    }

    /// Whether the type has a member function of this name that the program declares.
    pub fn has_method(&mut self, ty: Type, name: &str) -> bool {
        matches!(self.find_in_type(ty, name.into()), Entity::Functions(_))
    }

    /// The copy and move assignment operators that the class declares.
    pub fn copy_assignments(&mut self, body: &ClassBody<'a>) -> Vec<FunctionId> {
        let (Some(Entity::Functions(all)), ScopeKind::Class(class)) = (
            self.scopes.get(body.scope, "operator=".into()),
            self.scopes.kind(body.scope),
        ) else {
            return Vec::new();
        };
        let (mut found, own) = (all.to_vec(), self.entities[class].ty);
        found.retain(|&id| {
            self.entities[id].class == Some(class)
                && (self.first_parameter_class(id))
                    .is_some_and(|ty| self.types.same(ty, own) != Some(false))
        });
        found
    }

    /// Whether assigning the source to an object of the class uses the implicitly declared
    /// operator. That operator hides those of the bases, and competes with the class's others.
    pub fn assigns_implicitly<G: Given>(&mut self, ty: Type, source: &G) -> bool {
        let Some(body) = self.body_of(ty).filter(|it| !it.is_damaged) else {
            return false;
        };
        let others = match self.scopes.get(body.scope, "operator=".into()) {
            None => return true,
            Some(Entity::Functions(all)) => all.clone(),
            Some(_) => return false,
        };
        let own = ty.unqualified();
        if source.ty().unqualified() != own || !self.copy_assignments(&body).is_empty() {
            return false;
        }
        let is_exact = match source.is_lvalue() {
            true => source.ty().is_const(),
            false => body.destructor.is_none() && self.copy_constructors(&body).is_empty(),
        };
        // Only a template that binds a reference without adding `const` is better than the copy.
        is_exact
            || match self.resolve_overload(&others, None, None, std::slice::from_ref(source)) {
                Resolution::Chosen(chosen) => (chosen.parameters.first())
                    .is_none_or(|&it| it == own || self.types.referee(it) != own),
                Resolution::NoneViable => true,
                Resolution::Ambiguous => false,
            }
    }

    /// Whether a base or member, at any depth, has a user-provided assignment operator.
    pub fn has_assigning_part(&mut self, ty: Type) -> bool {
        let Some(body) = self.body_of(ty).filter(|it| !it.syntax.union) else {
            return false;
        };
        let mut parts = body
            .bases
            .iter()
            .copied()
            .chain(body.fields.iter().map(|it| it.ty));
        parts.any(|part| {
            self.body_of(part).is_some_and(|own| {
                let mut operators = self.copy_assignments(&own).into_iter();
                operators
                    .any(|id| !matches!(self.entities[id].syntax.body, FunctionBody::Defaulted))
                    || self.has_assigning_part(part)
            })
        })
    }

    /// The user-provided copy and move constructors.
    pub fn copy_constructors(&mut self, body: &ClassBody<'a>) -> Vec<FunctionId> {
        let name = body.syntax.name.as_ref().map(ast::Name::last);
        let mut found = body.constructors.clone();
        found.retain(|&id| {
            let Function { syntax, class, .. } = self.entities[id];
            let (Some(class), [first, rest @ ..]) = (class, &syntax.signature.parameters[..])
            else {
                return false;
            };
            let may_copy = matches!(syntax.body, FunctionBody::Present(_) | FunctionBody::Absent)
                && matches!(
                    first.ty,
                    TypeExpr::Reference(_) | TypeExpr::RvalueReference(_)
                )
                && rest.iter().all(|it| it.default.is_some());
            // The class may be named by an alias, and `Vec<3>(const Vec<4> &)` names another type.
            may_copy
                && self.first_parameter_class(id).is_some_and(|given| {
                    (self.types.same(given, self.entities[class].ty))
                        .unwrap_or(plain_type_name(first) == name)
                })
        });
        found
    }

    /// Whether default initialisation leaves an object of the type uninitialized.
    pub fn is_trivial(&mut self, ty: Type) -> bool {
        match self.body_of(ty) {
            Some(body) if self.layout(ty).is_some() => {
                body.constructors.is_empty()
                    && body
                        .fields
                        .iter()
                        .all(|field| field.syntax.initializer.is_none())
                    && self
                        .part_types(ty)
                        .is_some_and(|parts| parts.into_iter().all(|part| self.is_trivial(part)))
            }
            _ if self.types.is_any_array(ty) => self.is_trivial(self.types.element(ty)),
            _ => self.is_scalar(ty),
        }
    }

    pub fn is_virtual(&mut self, ty: Type, name: Symbol) -> bool {
        let Some(body) = self.body_of(ty) else {
            return false;
        };
        let declares = body.is_dynamic
            && matches!(self.scopes.get(body.scope, name), Some(Entity::Functions(all))
                if all.iter().any(|&id| self.entities[id].syntax.specifiers.is_virtual));
        declares || body.bases.iter().any(|&base| self.is_virtual(base, name))
    }

    /// The lambda's `[`, or the functor's class name.
    pub fn kernel_span(&mut self, ty: Type) -> Option<Span> {
        match *self.types.kind(ty) {
            TypeKind::Closure(id) => Some(self.entities[id].syntax.introducer),
            _ => self.body_of(ty).map(|body| body.syntax.span),
        }
    }
}

/// The `T` of `const a::T<int> &`.
fn plain_type_name(parameter: &ast::Parameter) -> Option<Symbol> {
    match parameter.ty.without_const_reference() {
        TypeExpr::Named(name) => Some(name.last()),
        _ => None,
    }
}
