//! What code can reach through an object of some type.

use syclcheck_front::syntax::ast::{self, Declaration, FunctionBody, Symbol};

use super::entities::{ClassBody, Entity};
use super::scope::Scopes;
use super::types::{Argument, Type, TypeKind};
use super::{Constants, Sema};
use crate::ledger::Metered;
use crate::library::Class;

/// How deep a type is examined. What lies deeper may be anything.
const MAX_DEPTH: u32 = 6;

/// What a type may contain. Each variant includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    /// Numbers, and pointers to them.
    Data,
    /// Perhaps a queue, an event, or a callback that unseen code was given earlier.
    Handles,
    /// The program's own constructors, destructors or operators, which a library's template calls.
    Code,
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn holds(&mut self, ty: Type) -> Holds {
        self.holds_within(ty, MAX_DEPTH)
    }

    fn holds_within(&mut self, ty: Type, depth: u32) -> Holds {
        let (own, parts) = match self.types.kind(ty).clone() {
            TypeKind::Builtin(_) | TypeKind::Enum(_) | TypeKind::Null => return Holds::Data,
            _ if depth == 0 || !self.charge(1) => return Holds::Handles,
            TypeKind::Pointer(to) if to.unqualified() == Type::VOID => return Holds::Handles,
            TypeKind::Pointer(to)
            | TypeKind::Reference(to)
            | TypeKind::RvalueReference(to)
            | TypeKind::Array(to, _) => (Holds::Data, vec![to]),
            TypeKind::Class(id) => match self.class_body(id) {
                Some(body) => match has_implicit_calls(&body) || self.has_operators_nearby(&body) {
                    true => return Holds::Code,
                    false => (Holds::Data, self.part_types(ty).unwrap_or_default()),
                },
                None => return Holds::Handles,
            },
            TypeKind::Library(_, arguments) => {
                let is_handle = matches!(
                    self.types.library_class(ty),
                    Some(
                        Class::Queue
                            | Class::Event
                            | Class::Handler
                            | Class::Policy
                            | Class::Function
                            | Class::Opaque
                            | Class::CommandGraph
                    )
                );
                let types = arguments
                    .iter()
                    .filter(|it| matches!(it, Argument::Type(_) | Argument::Unknown));
                (
                    if is_handle {
                        Holds::Handles
                    } else {
                        Holds::Data
                    },
                    types.map(Argument::ty).collect(),
                )
            }
            _ => return Holds::Handles,
        };
        parts
            .into_iter()
            .map(|part| self.holds_within(part, depth - 1))
            .fold(own, Holds::max)
    }

    /// Whether the class's namespace has functions that the algorithms call, whatever they take.
    fn has_operators_nearby(&self, body: &ClassBody) -> bool {
        let namespace = self
            .scopes
            .outwards(body.scope)
            .find(|&it| self.is_namespace(it));
        let names = ["operator<", "operator>", "operator==", "operator+", "swap"];
        namespace.is_some_and(|scope| {
            names.into_iter().any(|name| {
                matches!(
                    self.scopes.get(scope, name.into()),
                    Some(Entity::Functions(_))
                )
            })
        })
    }

    /// Whether destroying an object of the type may run a user-provided destructor.
    pub fn has_own_destructor(&mut self, ty: Type) -> bool {
        self.destroys_within(ty, MAX_DEPTH)
    }

    fn destroys_within(&mut self, ty: Type, depth: u32) -> bool {
        let parts = match (self.types.kind(ty).clone(), self.body_of(ty)) {
            (_, Some(body))
                if body.destructor.is_some_and(|id| {
                    !matches!(self.entities[id].syntax.body, FunctionBody::Defaulted)
                }) =>
            {
                return true;
            }
            (_, Some(_)) => self.part_types(ty).unwrap_or_default(),
            (TypeKind::Array(element, _), _) => vec![element],
            (TypeKind::Library(_, arguments), _) => arguments.iter().map(Argument::ty).collect(),
            _ => return false,
        };
        depth == 0
            || parts
                .into_iter()
                .any(|part| self.destroys_within(part, depth - 1))
    }

    /// Whether `new` of the type may call a user-defined `operator new`, which may return USM.
    pub fn may_have_own_allocator(&mut self, ty: Type) -> bool {
        let ty = self.types.innermost_element(ty);
        ["operator new", "operator new[]"]
            .into_iter()
            .map(Symbol::from)
            .any(|name| {
                self.scopes.get(Scopes::GLOBAL, name).is_some()
                    || self.class_of(ty).is_some_and(|class| {
                        !matches!(self.find_in_class(class, name), Entity::Missing)
                    })
            })
    }
}

fn has_implicit_calls(body: &ClassBody) -> bool {
    let is_written = |function: &ast::Function| {
        !matches!(
            function.body,
            FunctionBody::Defaulted | FunctionBody::Deleted
        )
    };
    body.syntax.members.iter().flatten().any(|member| {
            matches!(member, Declaration::Function(function) if is_written(function) && (function.signature.result.is_none() || function.name.last().starts_with("operator")))
        })
}
