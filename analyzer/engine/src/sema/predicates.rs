//! The traits of `<type_traits>` and the concepts of `<concepts>` that answer yes or no.

use syclcheck_front::syntax::ast::{Builtin, Declaration, FunctionBody};

use super::deduce::Match;
use super::entities::{Entity, FunctionId};
use super::overload::Typed;
use super::scope::Scopes;
use super::types::{Argument, Type, TypeKind};
use super::{Constants, Sema};
use crate::ledger::Metered;
use crate::library::Class;

fn known(verdict: Match) -> Option<bool> {
    (verdict != Match::Maybe).then_some(verdict == Match::Yes)
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// `ty` is the first of the arguments.
    pub(super) fn predicate(
        &mut self,
        name: &str,
        ty: Type,
        arguments: &[Argument],
    ) -> Option<bool> {
        let second = arguments.get(1).map_or(Type::UNKNOWN, Argument::ty);
        if let "conjunction" | "disjunction" | "negation" = name {
            let decisive = name != "conjunction";
            let values: Vec<_> = arguments
                .iter()
                .map(|argument| self.member_value(argument.ty()))
                .collect();
            let decided = values.contains(&Some(decisive));
            return (decided || !values.contains(&None))
                .then_some((decided == decisive) != (name == "negation"));
        }
        // The traits would mistake a `_BitInt` for the class that models it.
        let is_bit_integer = self
            .types
            .library_item(ty)
            .is_some_and(|it| it.name == "_BitInt");
        if ty.is_unknown() || is_bit_integer && name != "is_same" {
            return None;
        }
        let (kind, builtin) = (
            self.types.kind(ty).clone(),
            ty.builtin().filter(|&builtin| builtin != Builtin::Void),
        );
        let is_library_enum = matches!(kind, TypeKind::Library(..)) && self.is_scalar(ty);
        if arguments.len() == 1
            && let Some(answer) = self.special_member_trait(name, ty)
        {
            return Some(answer);
        }
        Some(match name {
            "is_same" | "same_as" => self.types.same(ty, second)?,
            "predicate" => match self.host.call_result(ty, &arguments[1..])? {
                Type::INVALID => false,
                result => self.is_convertible(result, Type::BOOL)?,
            },
            "is_invocable" | "invocable" | "regular_invocable" => {
                self.host.call_result(ty, &arguments[1..])? != Type::INVALID
            }
            "is_void" => ty.unqualified() == Type::VOID,
            "signed_integral" => builtin.is_some_and(|it| it.is_integer() && !it.is_unsigned()),
            "unsigned_integral" => builtin.is_some_and(|it| it.is_integer() && it.is_unsigned()),
            "is_integral" | "integral" => builtin.is_some_and(Builtin::is_integer),
            "is_floating_point" | "floating_point" => builtin.is_some_and(Builtin::is_float),
            "is_arithmetic" => builtin.is_some(),
            "is_fundamental" => ty.builtin().is_some() || ty == Type::NULL,
            "is_signed" => builtin.is_some_and(|builtin| !builtin.is_unsigned()),
            "is_unsigned" => builtin.is_some_and(Builtin::is_unsigned),
            "is_pointer" => self.types.is_pointer(ty) && !self.types.is_iterator(ty),
            "is_member_pointer" => self.types.is_member_pointer(ty),
            "is_member_function_pointer" => {
                let member = self.types.type_argument(ty, 0);
                self.types.is_member_pointer(ty)
                    && matches!(self.types.kind(member), TypeKind::Function(..))
            }
            "is_class" | "is_scalar" if self.types.is_member_pointer(ty) => name == "is_scalar",
            "is_class" | "is_scalar" if self.types.is_iterator(ty) => name == "is_class",
            "is_compound" => ty.builtin().is_none() && ty.unqualified() != Type::NULL,
            "is_trivial" => self.all_hold(
                &[
                    "is_trivially_copyable",
                    "is_trivially_default_constructible",
                ],
                ty,
            )?,
            "is_pod" => self.all_hold(&["is_trivial", "is_standard_layout"], ty)?,
            "is_standard_layout" => self.is_standard_layout(ty).then_some(true)?,
            "destructible" => self.all_hold(&["is_destructible"], ty)?,
            "move_constructible" => self.all_hold(&["is_move_constructible"], ty)?,
            "copy_constructible" => {
                self.all_hold(&["move_constructible", "is_copy_constructible"], ty)?
            }
            "movable" => self.all_hold(
                &["is_object", "move_constructible", "is_move_assignable"],
                ty,
            )?,
            "copyable" => self.all_hold(
                &["movable", "is_copy_constructible", "is_copy_assignable"],
                ty,
            )?,
            "semiregular" => self.all_hold(&["copyable", "is_default_constructible"], ty)?,
            "regular" => self.all_hold(&["semiregular", "equality_comparable"], ty)?,
            "equality_comparable" | "totally_ordered"
                if builtin.is_some() || self.types.is_pointer(ty) =>
            {
                true
            }
            _ if name.ends_with("_iterator") && ty.builtin().is_some() => false,
            _ if name.ends_with("_iterator")
                && self.types.is_pointer(ty)
                && self.is_random_access(ty) =>
            {
                self.types.element(ty).unqualified() != Type::VOID && !ty.is_const()
            }
            "is_device_copyable" => self
                .predicate("is_trivially_copyable", ty, &[])?
                .then_some(true)?,
            "is_bounded_array" | "is_unbounded_array" if !self.types.is_vague(ty) => {
                matches!(kind, TypeKind::Array(_, length) if length.is_some() == (name == "is_bounded_array"))
            }
            "is_member_object_pointer" => {
                self.types.is_member_pointer(ty)
                    && !self.predicate("is_member_function_pointer", ty, &[])?
            }
            "is_abstract" => (!self.is_polymorphic(ty)?).then_some(false)?,
            "is_final" => match self.class_of(ty) {
                Some(class) => self.class_body(class)?.syntax.is_final,
                None => false,
            },
            "is_aggregate" if self.is_scalar(ty) || self.types.is_any_array(ty) => {
                !self.is_scalar(ty)
            }
            "is_aggregate" => {
                let body = self.body_of(ty).filter(|it| !it.is_damaged)?;
                let is_open = body.bases.is_empty()
                    && body.constructors.is_empty()
                    && !body.is_dynamic
                    && body.fields.iter().all(|it| !it.syntax.specifiers.is_hidden);
                (is_open || !self.is_aggregate(&body)).then_some(is_open)?
            }
            "is_assignable" if self.is_scalar(self.types.referee(ty)) => {
                let [left, right] = [ty, second].map(|it| self.declared_value(it));
                known(self.assignment_validity(&left, &right))?
            }
            "is_invocable_r" => match self.host.call_result(second, arguments.get(2..)?)? {
                Type::INVALID => false,
                result => ty == Type::VOID || self.is_convertible(result, ty)?,
            },
            "has_known_identity" => self.has_known_identity(ty, second)?,
            "is_array" => matches!(kind, TypeKind::Array(..)),
            "is_enum" => matches!(kind, TypeKind::Enum(_)) || is_library_enum,
            "is_union" => self.class_of(ty).is_some() && self.body_of(ty)?.syntax.union,
            "is_function" => matches!(kind, TypeKind::Function(..)),
            "is_null_pointer" => ty.unqualified() == Type::NULL,
            "is_volatile" => ty.is_volatile(),
            "is_object" => {
                !self.types.is_reference(ty)
                    && ty.unqualified() != Type::VOID
                    && !matches!(kind, TypeKind::Function(..))
            }
            "is_empty" => self.is_empty(ty)?,
            "is_class"
                if self.class_of(ty).is_some_and(|id| {
                    self.entities[self.entities[id].template]
                        .definition
                        .is_some_and(|it| it.union)
                }) =>
            {
                false
            }
            "is_class" => {
                matches!(
                    kind,
                    TypeKind::Class(_) | TypeKind::Closure(_) | TypeKind::Library(..)
                ) && !is_library_enum
            }
            "is_const" => ty.is_const(),
            "is_reference" => self.types.is_reference(ty),
            "is_lvalue_reference" => matches!(kind, TypeKind::Reference(_)),
            "is_rvalue_reference" => matches!(kind, TypeKind::RvalueReference(_)),
            "is_scalar" => self.is_scalar(ty) && ty.unqualified() != Type::VOID,
            "is_trivially_copyable" => {
                !self.moves_into_const_object(ty) && self.is_trivially_copyable(ty)?
            }
            "is_base_of" => self.is_base_of(ty, second)?,
            "derived_from" => self.is_base_of(second, ty)?,
            "is_convertible" | "convertible_to" => self.is_convertible(ty, second)?,
            "is_constructible"
            | "is_default_constructible"
            | "constructible_from"
            | "default_initializable" => self.is_constructible(ty, &arguments[1..])?,
            "is_copy_constructible" => {
                let source = ty.const_if(!self.types.is_reference(ty));
                let source = self.types.reference(source);
                self.is_constructible(ty, &[Argument::Type(source)])?
            }
            "is_move_constructible" => self.is_constructible(ty, &[Argument::Type(ty)])?,
            "is_polymorphic" => self.is_polymorphic(ty)?,
            _ => return None,
        })
    }

    fn all_hold(&mut self, traits: &[&str], ty: Type) -> Option<bool> {
        let each = traits
            .iter()
            .map(|name| self.predicate(name, ty, &[Argument::Type(ty)]).into());
        known(each.min().unwrap_or(Match::Yes))
    }

    /// False where it is not known.
    fn is_standard_layout(&mut self, ty: Type) -> bool {
        if self.types.is_any_array(ty) {
            return self.is_standard_layout(self.types.element(ty));
        }
        let Some(body) = self.body_of(ty) else {
            return self.is_scalar(ty) && ty.unqualified() != Type::VOID
                || matches!(
                    self.types.library_class(ty),
                    Some(Class::Complex | Class::Number(_))
                );
        };
        !body.is_damaged
            && !body.is_dynamic
            && body.bases.is_empty()
            && (body.fields.len() == 1
                || body.fields.iter().all(|it| !it.syntax.specifiers.is_hidden))
            && body.fields.iter().all(|it| self.is_standard_layout(it.ty))
    }

    /// Whether SYCL knows the identity of the operation on the type.
    fn has_known_identity(&mut self, operation: Type, ty: Type) -> Option<bool> {
        let Some(item) = self.types.library_item(operation) else {
            return (!self.types.is_vague(operation)).then_some(false);
        };
        let (operand, ty) = (self.types.type_argument(operation, 0), ty.unqualified());
        let is_half = self
            .types
            .library_item(ty)
            .is_some_and(|it| it.name == "half");
        let number = ty
            .builtin()
            .filter(|_| ty != Type::BOOL && ty != Type::VOID);
        let is_known = match item.name {
            "plus" | "multiplies" | "minimum" | "maximum" => number.is_some() || is_half,
            "bit_and" | "bit_or" | "bit_xor" => number.is_some_and(Builtin::is_integer),
            "logical_and" | "logical_or" => item.is_sycl() && ty == Type::BOOL,
            _ => false,
        };
        (is_known && [Type::VOID, ty].contains(&operand)).then_some(true)
    }

    fn is_polymorphic(&mut self, ty: Type) -> Option<bool> {
        if self.class_of(ty).is_none() {
            return self.is_scalar(ty).then_some(false);
        }
        let body = self.body_of(ty).filter(|it| !it.is_damaged)?;
        let mut members = body.syntax.members.iter().flatten();
        let own =
            members.any(|it| matches!(it, Declaration::Function(it) if it.specifiers.is_virtual));
        let bases = body.bases.iter().map(|&it| self.is_polymorphic(it).into());
        known(bases.fold(Some(own).into(), Match::max))
    }

    pub(super) fn member_value(&mut self, ty: Type) -> Option<bool> {
        self.member_number(ty).map(|value| value != 0)
    }

    /// `Class::value`.
    pub(super) fn member_number(&mut self, ty: Type) -> Option<i128> {
        match self.find_in_type(ty, "value".into()) {
            Entity::Constant(_, value) => value,
            Entity::Enumerator(id, position) => self.enumerator_value(id, position),
            Entity::Static(id) => {
                let (syntax, scope) = (self.entities[id].syntax, self.entities[id].scope);
                let [value] = syntax.initial_values() else {
                    return None;
                };
                self.deeper(value.span, None, |this| {
                    this.host.constant_integer(value, scope)
                })
            }
            _ => None,
        }
    }

    /// What `std::declval` gives for the type.
    fn declared_value(&self, ty: Type) -> Typed {
        Typed {
            ty: self.types.referee(ty),
            is_lvalue: matches!(self.types.kind(ty), TypeKind::Reference(_)),
            may_convert: true,
        }
    }

    fn is_convertible(&mut self, from: Type, to: Type) -> Option<bool> {
        let [from_void, to_void] = [from, to].map(|it| it.unqualified() == Type::VOID);
        if from_void || to_void {
            return (!from.is_unknown() && !to.is_unknown()).then_some(from_void && to_void);
        }
        let from = self.declared_value(from);
        if self.class_of(to).is_some() && self.base_path(from.ty, to).is_some() {
            return known(self.construction_validity(to, &[from], Scopes::GLOBAL));
        }
        known(self.conversion_validity(&from, to))
    }

    fn is_constructible(&mut self, ty: Type, from: &[Argument]) -> Option<bool> {
        let operands = Vec::from_iter(from.iter().map(|it| self.declared_value(it.ty())));
        match operands.as_slice() {
            _ if ty.unqualified() == Type::VOID => Some(false),
            // Whether a `const` member may go without an initializer depends on its constructor.
            [] if self.leaves_const_member(ty) => None,
            [only] if self.is_scalar(ty) && self.is_scalar(only.ty) && only.ty != Type::NULL => {
                known(self.conversion_validity(only, ty))
            }
            _ => known(self.construction_validity(ty, &operands, Scopes::GLOBAL)),
        }
    }

    /// Whether a class without constructors has a `const` member with no initializer.
    fn leaves_const_member(&mut self, ty: Type) -> bool {
        self.body_of(ty).is_some_and(|body| {
            let mut fields = body.fields.iter();
            body.constructors.is_empty()
                && fields.any(|it| it.ty.is_const() && it.syntax.initializer.is_none())
        })
    }

    pub(super) fn is_base_of(&mut self, base: Type, derived: Type) -> Option<bool> {
        if self.types.is_vague(base) || self.types.is_vague(derived) {
            return None;
        }
        if [derived.unqualified(), self.types.model_of(derived)].contains(&base.unqualified()) {
            return self.predicate("is_class", base, &[]);
        }
        if self.types.library_class(derived) == Some(Class::Marker) {
            return Some(self.refines(derived, base));
        }
        let is_library = |ty| self.types.library_item(ty).is_some();
        match self.class_of(derived) {
            None if is_library(base) && is_library(derived) => {
                self.is_plain_container(derived).then_some(false)
            }
            None => Some(false),
            Some(class) => {
                let each = self
                    .class_body(class)?
                    .bases
                    .clone()
                    .into_iter()
                    .map(|it| self.is_base_of(base, it).into());
                known(each.max().unwrap_or(Match::No))
            }
        }
    }

    /// Undecided for a class with a deleted special member.
    pub(super) fn is_trivially_copyable(&mut self, ty: Type) -> Option<bool> {
        match (self.types.kind(ty), self.types.library_class(ty)) {
            _ if self.types.is_reference(ty) => return Some(false),
            _ if self.is_scalar(ty) => return Some(ty.unqualified() != Type::VOID),
            (TypeKind::Array(..), _) | (_, Some(Class::Array)) => {
                return self.is_trivially_copyable(self.types.element(ty));
            }
            (
                _,
                Some(
                    Class::Number(_)
                    | Class::Complex
                    | Class::IntegralConstant
                    | Class::Empty
                    | Class::IntegerSequence
                    | Class::Range
                    | Class::Id
                    | Class::NdRange
                    | Class::Marker
                    | Class::Tag(..)
                    | Class::Vec
                    | Class::Marray
                    | Class::Span
                    | Class::MultiPtr,
                ),
            ) => return Some(true),
            (&TypeKind::Closure(id), _) => {
                let captures = self.host.captures(id).ok()?;
                return self.are_trivially_copyable(captures.iter().map(|it| it.ty).collect());
            }
            (
                _,
                Some(
                    Class::Vector
                    | Class::SharedPointer
                    | Class::UniquePointer
                    | Class::Function
                    | Class::Queue
                    | Class::Event
                    | Class::Buffer,
                ),
            ) => {
                return Some(false);
            }
            _ => {}
        }
        let body = self.body_of(ty).filter(|it| !it.is_damaged)?;
        let is_written = |this: &Self, id: FunctionId| {
            matches!(
                this.entities[id].syntax.body,
                FunctionBody::Present(_) | FunctionBody::Absent
            )
        };
        if body.is_dynamic
            || body
                .destructor
                .is_some_and(|id: FunctionId| is_written(self, id))
            || !self.copy_constructors(&body).is_empty()
        {
            return Some(false);
        }
        let parts = self.part_types(ty)?;
        let verdict = Match::from(self.are_trivially_copyable(parts));
        let assignments = self.copy_assignments(&body);
        if assignments.iter().any(|&id| is_written(self, id)) {
            return Some(false);
        }
        let is_deleted =
            |&id: &FunctionId| matches!(self.entities[id].syntax.body, FunctionBody::Deleted);
        let is_open = assignments.iter().chain(&body.constructors).any(is_deleted)
            || self.may_copy_volatile(&body);
        known(if is_open {
            verdict.min(Match::Maybe)
        } else {
            verdict
        })
    }

    /// Like `is_trivially_copyable` for the members of a class, which may be references.
    fn are_trivially_copyable(&mut self, parts: Vec<Type>) -> Option<bool> {
        let each = parts
            .into_iter()
            .map(|part| match self.types.is_reference(part) {
                true => Match::Yes,
                false => self.is_trivially_copyable(part).into(),
            });
        known(each.min().unwrap_or(Match::Yes))
    }

    fn is_empty(&mut self, ty: Type) -> Option<bool> {
        if self.class_of(ty).is_none() {
            return match self.types.library_class(ty) {
                Some(
                    Class::Empty
                    | Class::Marker
                    | Class::Tag(..)
                    | Class::IntegralConstant
                    | Class::IntegerSequence,
                ) => Some(true),
                _ => (self.is_scalar(ty) || self.types.is_reference(ty)).then_some(false),
            };
        }
        let body = self.body_of(ty).filter(|it| !it.is_damaged)?;
        let may_overlap = body.fields.iter().all(|it| it.syntax.layout.may_overlap);
        let own = Some(may_overlap && !body.is_dynamic && !body.syntax.union).into();
        known(
            (self.part_types(ty)?.into_iter())
                .map(|it| self.is_empty(it).into())
                .fold(own, Match::min),
        )
    }
}
