//! What the members of a class say about it.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, FunctionBody, Symbol, TypeExpr};

use super::entities::{ClassBody, Entity, Function, FunctionId};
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

    pub fn takes_a_list(&self, body: &ClassBody<'a>) -> bool {
        body.constructors.iter().any(|&id| {
            let first = self.entities[id].syntax.signature.parameters.first();
            first
                .and_then(plain_type_name)
                .is_some_and(|name| name == "initializer_list")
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

    /// Whether the type is numbers all the way down, so that nothing is lost by not tracking it.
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
            // A class with a layout doesn't hold itself.
            _ => {
                self.layout(ty).is_some()
                    && self
                        .part_types(ty)
                        .is_some_and(|parts| parts.into_iter().all(|part| self.is_plain_data(part)))
            }
        }
    }

    /// The copy and move constructors that the program wrote itself.
    pub fn copy_constructors(&mut self, body: &ClassBody<'a>) -> Vec<FunctionId> {
        let own = body.syntax.name.as_ref().map(ast::Name::last);
        let is_own = |parameter| own.is_some() && plain_type_name(parameter) == own;
        let copies = |syntax: &'a ast::Function| {
            matches!(syntax.body, FunctionBody::Present(_) | FunctionBody::Absent)
                && matches!(syntax.signature.parameters.as_slice(), [only] if is_own(only))
                && syntax.templates.is_empty()
        };
        let constructors = body.constructors.iter().copied();
        let mut found: Vec<_> = constructors
            .filter(|&id| copies(self.entities[id].syntax))
            .collect();
        // `Vec<3>(const Vec<4> &)` has the name, but another type.
        found.retain(|&id| {
            let Function {
                syntax,
                scope,
                class,
                ..
            } = self.entities[id];
            let given = self.resolve_type(
                syntax.signature.parameters[0].ty.without_const_reference(),
                scope,
            );
            class.is_none_or(|class| self.types.same(given, self.entities[class].ty) != Some(false))
        });
        found
    }

    /// Whether default initialisation leaves it unwritten.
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
