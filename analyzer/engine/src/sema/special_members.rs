//! The constructors, assignments and destructor that the compiler declares for a type.

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{FunctionBody, TypeExpr};

use super::entities::{ClassBody, Entity, Field, FunctionId};
use super::types::{Type, TypeKind};
use super::{Constants, Sema};
use crate::library::Class;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Default,
    Copy,
    Move,
    CopyAssignment,
    MoveAssignment,
    Destructor,
}

/// A class has the greatest value among those of its parts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provision {
    Trivial,
    /// It exists, and may or may not be trivial.
    Present,
    NonTrivial,
    Unknown,
    Deleted,
}

impl Special {
    fn assigns(self) -> bool {
        matches!(self, Special::CopyAssignment | Special::MoveAssignment)
    }
}

impl Provision {
    pub fn exists(self) -> Option<bool> {
        (self != Provision::Unknown).then_some(self != Provision::Deleted)
    }

    pub fn is_trivial(self) -> Option<bool> {
        (!matches!(self, Provision::Present | Provision::Unknown))
            .then_some(self == Provision::Trivial)
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The traits such as `is_trivially_move_assignable`. None for any other name.
    pub(super) fn special_member_trait(&mut self, name: &str, ty: Type) -> Option<bool> {
        let rest = name.strip_prefix("is_")?;
        let (trivially, nothrow) = (
            rest.strip_prefix("trivially_"),
            rest.strip_prefix("nothrow_"),
        );
        let special = match trivially.or(nothrow).unwrap_or(rest) {
            "constructible" | "default_constructible" => Special::Default,
            "copy_constructible" => Special::Copy,
            "move_constructible" => Special::Move,
            "copy_assignable" => Special::CopyAssignment,
            "move_assignable" => Special::MoveAssignment,
            "destructible" => Special::Destructor,
            _ => return None,
        };
        (!self.types.is_reference(ty)).then_some(())?;
        let mut provision = self.special_member(ty, special);
        if !special.assigns() {
            provision = provision.max(self.special_member(ty, Special::Destructor));
        }
        match (trivially, nothrow) {
            (Some(_), _) => provision.is_trivial(),
            (_, Some(_)) if provision != Provision::Trivial => {
                provision.exists().filter(|exists| !exists)
            }
            _ => provision.exists(),
        }
    }

    pub fn special_member(&mut self, ty: Type, special: Special) -> Provision {
        self.member_of_part(ty, special, false)
    }

    /// A base's member may be protected.
    fn member_of_part(&mut self, ty: Type, special: Special, is_base: bool) -> Provision {
        use Provision::*;
        match (self.types.kind(ty).clone(), self.types.library_class(ty)) {
            (TypeKind::Unknown | TypeKind::Invalid | TypeKind::Function(..), _) => Unknown,
            (TypeKind::RvalueReference(_), _) if special == Special::Copy => Deleted,
            _ if self.types.is_reference(ty)
                && (special.assigns() || special == Special::Default) =>
            {
                Deleted
            }
            _ if self.types.is_reference(ty) => Trivial,
            _ if ty.unqualified() == Type::VOID => Deleted,
            _ if ty.is_const() && special.assigns() => {
                if self.is_scalar(ty) {
                    Deleted
                } else {
                    Unknown
                }
            }
            _ if ty.is_const() && special == Special::Move => {
                self.member_of_part(ty, Special::Copy, is_base)
            }
            _ if self.types.is_iterator(ty) && special == Special::Default => NonTrivial,
            _ if self.is_scalar(ty) => Trivial,
            _ if ty.is_volatile()
                && !self.types.is_any_array(ty)
                && !matches!(special, Special::Default | Special::Destructor) =>
            {
                Unknown
            }
            _ if self.types.is_any_array(ty) => {
                self.member_of_part(self.types.element(ty), special, false)
            }
            (TypeKind::Closure(_), _) if special.assigns() || special == Special::Default => {
                Unknown
            }
            (TypeKind::Closure(id), _) => match self.host.captures(id) {
                Ok(captures) => {
                    self.member_of_all(captures.iter().map(|it| it.ty).collect(), special)
                }
                Err(_) => Unknown,
            },
            (_, Some(class)) => self.member_of_library(ty, class, special),
            _ => match self.body_of(ty).filter(|it| !it.is_damaged) {
                Some(body) => self.member_of_class(ty, &body, special, is_base),
                None => Unknown,
            },
        }
    }

    fn member_of_all(&mut self, parts: Vec<Type>, special: Special) -> Provision {
        let each = parts
            .into_iter()
            .map(|it| self.member_of_part(it, special, false));
        each.max().unwrap_or(Provision::Trivial)
    }

    fn member_of_library(&mut self, ty: Type, class: Class, special: Special) -> Provision {
        use Provision::*;
        let name = self.types.library_item(ty).map_or("", |it| it.name);
        match class {
            Class::Empty if name == "allocator" => Present,
            Class::Number(_)
            | Class::Empty
            | Class::Marker
            | Class::Tag(..)
            | Class::IntegralConstant
            | Class::IntegerSequence => Trivial,
            Class::Range
            | Class::Id
            | Class::NdRange
            | Class::Complex
            | Class::Span
            | Class::Vec
            | Class::Marray
            | Class::MultiPtr
                if special != Special::Default =>
            {
                Trivial
            }
            Class::Id | Class::Complex | Class::Vec | Class::Marray | Class::MultiPtr => Present,
            Class::Pair | Class::Tuple => {
                let parts = self.tuple_elements(ty).unwrap_or_default();
                match (self.member_of_all(parts, special), special) {
                    (Deleted, _) if special.assigns() => Unknown,
                    (provision, Special::Copy | Special::Destructor) => provision,
                    (provision, _) => provision.max(Present),
                }
            }
            Class::UniquePointer if matches!(special, Special::Copy | Special::CopyAssignment) => {
                Deleted
            }
            Class::Opaque
                if special == Special::Destructor
                    && (name.ends_with("map") || name.ends_with("set")) =>
            {
                NonTrivial
            }
            Class::Vector
            | Class::SharedPointer
            | Class::UniquePointer
            | Class::Function
            | Class::Queue
            | Class::Event => NonTrivial,
            Class::Buffer if special != Special::Default => NonTrivial,
            Class::HostOnly if matches!(name, "string" | "device" | "context") => NonTrivial,
            Class::Accessor | Class::LocalAccessor if special != Special::Default => Present,
            _ => Unknown,
        }
    }

    fn member_of_class(
        &mut self,
        ty: Type,
        body: &ClassBody<'a>,
        special: Special,
        is_base: bool,
    ) -> Provision {
        use Provision::*;
        use Special::*;
        let declared = self.declared_members(ty, body, special);
        let copies = !matches!(special, Default | Destructor);
        if declared.is_empty() && copies && self.may_copy_volatile(body) {
            return Unknown;
        }
        let mut declares = |all: &[Special]| {
            all.iter()
                .any(|&it| !self.declared_members(ty, body, it).is_empty())
        };
        let copy = if special.assigns() {
            CopyAssignment
        } else {
            Copy
        };
        let moves = matches!(special, Move | MoveAssignment);
        match declared[..] {
            [] if special == Default && !body.constructors.is_empty() => return Deleted,
            [] if special == copy && declares(&[Move, MoveAssignment]) => return Deleted,
            [] if moves && declares(&[Copy, Move, CopyAssignment, MoveAssignment, Destructor]) => {
                // A template may take what the copy can't.
                return match self.member_of_class(ty, body, copy, is_base) {
                    Deleted
                        if body
                            .constructors
                            .iter()
                            .any(|&id| self.entities[id].head.is_some()) =>
                    {
                        Unknown
                    }
                    provision => provision,
                };
            }
            [] => {}
            [only] => {
                let function = self.entities[only];
                let syntax = function.syntax;
                match syntax.body {
                    _ if function.head.is_some() || syntax.signature.requires.is_some() => {
                        return Unknown;
                    }
                    FunctionBody::Deleted => return Deleted,
                    _ if special == copy && self.refuses_some_sources(only) => return Unknown,
                    _ if syntax.specifiers.is_hidden && !is_base => return Unknown,
                    FunctionBody::Defaulted if !syntax.specifiers.is_virtual => {}
                    _ if body.is_dynamic
                        && !is_base
                        && !special.assigns()
                        && special != Destructor =>
                    {
                        return Unknown;
                    }
                    _ => return NonTrivial,
                }
            }
            _ => return Unknown,
        }
        match self.implicit_member(body, special, is_base) {
            Deleted if moves => self.member_of_class(ty, body, copy, is_base),
            provision => provision,
        }
    }

    /// Whether a constructor or an assignment takes a `volatile` reference. If it is to its own
    /// class, the compiler declares no copy.
    pub(super) fn may_copy_volatile(&self, body: &ClassBody<'a>) -> bool {
        let assignments = match self.scopes.get(body.scope, "operator=".into()) {
            Some(Entity::Functions(all)) => all.as_slice(),
            _ => &[],
        };
        let is_volatile = &mut |it| matches!(it, Node::Type(TypeExpr::Volatile(_)));
        body.constructors.iter().chain(assignments).any(|&id| {
            let function = self.entities[id];
            let first = function.syntax.signature.parameters.first();
            function.head.is_none()
                && first.is_some_and(|it| {
                    matches!(it.ty, TypeExpr::Reference(_)) && Node::Type(&it.ty).any(is_volatile)
                })
        })
    }

    /// Whether the copy takes a reference that a `const` object or a temporary can't bind to.
    fn refuses_some_sources(&mut self, copy: FunctionId) -> bool {
        let function = self.entities[copy];
        let Some(first) = function.syntax.signature.parameters.first() else {
            return false;
        };
        let ty = self.unwatched(|this| this.resolve_type(&first.ty, function.scope));
        self.types.is_reference(ty) && !self.types.referee(ty).is_const()
    }

    fn implicit_member(
        &mut self,
        body: &ClassBody<'a>,
        special: Special,
        is_base: bool,
    ) -> Provision {
        use Provision::*;
        let provision = match special {
            _ if !body.is_dynamic => Trivial,
            Special::Destructor => Trivial,
            _ if is_base || special.assigns() => NonTrivial,
            // It may be abstract.
            _ => Unknown,
        };
        let mut parts = Vec::new();
        for &base in &body.bases {
            let is_dynamic = self.body_of(base).is_some_and(|it| it.is_dynamic);
            parts.push(match is_dynamic && special != Special::Destructor {
                true => Unknown,
                false => self.member_of_part(base, special, true),
            });
        }
        for field in &body.fields {
            parts.push(match special {
                Special::Default if field.syntax.initializer.is_some() => NonTrivial,
                Special::Default if field.ty.is_const() => Unknown,
                _ => self.member_of_part(field.ty, special, false),
            });
        }
        // One part that needs a destructor decides, whatever the others are.
        let provision = match special == Special::Destructor && parts.contains(&NonTrivial) {
            true => NonTrivial,
            false => parts.into_iter().fold(provision, Provision::max),
        };
        if body.syntax.union && provision != Trivial {
            Unknown
        } else {
            provision
        }
    }

    /// Whether the compiler's own move assignment would assign a `const` member of class type.
    /// Clang deletes that operator, and still counts it as not trivial. A class that holds this one
    /// is not affected.
    pub(super) fn moves_into_const_object(&mut self, ty: Type) -> bool {
        use Special::*;
        let Some(body) = &self.body_of(ty) else {
            return false;
        };
        let is_const_object = |field: &Field| {
            let mut ty = field.ty;
            while let TypeKind::Array(..) = self.types.kind(ty) {
                ty = self.types.element(ty);
            }
            ty.is_const() && !self.is_scalar(ty) && !self.types.is_vague(ty)
        };
        if !body.fields.iter().any(is_const_object) {
            return false;
        }
        match self.declared_members(ty, body, MoveAssignment)[..] {
            [] => [Copy, Move, CopyAssignment, Destructor]
                .iter()
                .all(|&it| self.declared_members(ty, body, it).is_empty()),
            [only, ..] => matches!(self.entities[only].syntax.body, FunctionBody::Defaulted),
        }
    }

    fn declared_members(
        &mut self,
        ty: Type,
        body: &ClassBody<'a>,
        special: Special,
    ) -> Vec<FunctionId> {
        let mut all = match special {
            Special::Destructor => return Vec::from_iter(body.destructor),
            _ if special.assigns() => self.copy_assignments(body),
            _ => body.constructors.clone(),
        };
        all.retain(|&id| {
            let parameters = &self.entities[id].syntax.signature.parameters;
            let mut optional = parameters
                .iter()
                .skip(usize::from(special != Special::Default));
            let is_move = parameters
                .first()
                .is_some_and(|it| matches!(it.ty, TypeExpr::RvalueReference(_)));
            optional.all(|it| it.default.is_some() || it.pack)
                && (special == Special::Default
                    || is_move == matches!(special, Special::Move | Special::MoveAssignment)
                        && self
                            .first_parameter_class(id)
                            .is_some_and(|it| self.types.same(it, ty.unqualified()) != Some(false)))
        });
        all
    }
}
