//! Whether a substitution gives valid C++, which is what SFINAE and `requires` ask.
//!
//! Elsewhere the program is assumed to compile. While a substitution is *watched*, every step in
//! its immediate context reports whether it is valid, and anything unknown makes the result a
//! `Maybe`.

use super::special_members::Special;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin, FunctionBody, Symbol, UnaryOperator};

use super::deduce::Match;
use super::entities::{Callee, ClassId, Entity};
use super::overload::{Candidate, Given, Resolution};
use super::scope::{ScopeId, ScopeKind};
use super::types::{Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::library::{Class, Kind};

fn holds(condition: bool) -> Match {
    Some(condition).into()
}

fn absent_if(is_sure: bool) -> Match {
    if is_sure { Match::No } else { Match::Maybe }
}

impl Tables<'_> {
    pub fn judge(&mut self, verdict: Match) {
        if let Some(validity) = &mut self.validity {
            *validity = verdict.min(*validity);
        }
    }

    pub fn is_watching(&self) -> bool {
        self.validity.is_some()
    }

    /// Whether a call from the scope, which can only go to this candidate, is valid.
    pub fn call_validity(&self, chosen: &Candidate, scope: ScopeId) -> Match {
        if let Callee::Function(id) = chosen.callee {
            let function = self.entities[id];
            if matches!(function.syntax.body, FunctionBody::Deleted) {
                return Match::No;
            }
            // Friends are not tracked.
            let is_own = |id| function.class.map(ScopeKind::Class) == Some(self.scopes.kind(id));
            if function.class.is_some()
                && function.syntax.specifiers.is_hidden
                && !self.scopes.outwards(scope).any(is_own)
            {
                return Match::Maybe;
            }
        }
        if chosen.is_surely_viable() {
            Match::Yes
        } else {
            Match::Maybe
        }
    }

    fn is_number_or_enum(&self, ty: Type) -> bool {
        self.is_scalar(ty) && !self.points(ty) && ty.unqualified() != Type::VOID
    }

    /// The arithmetic type, if the type is a number or converts to one.
    fn number_in(&self, ty: Type) -> Option<Builtin> {
        match *self.types.kind(ty) {
            TypeKind::Enum(id) => (!self.entities[id].syntax.scoped).then_some(Builtin::Int),
            _ if self.types.library_class(ty) == Some(Class::IntegralConstant) => {
                self.types.type_argument(ty, 0).builtin()
            }
            _ => ty.builtin().filter(|&it| it != Builtin::Void),
        }
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// Calls `run`, and also returns whether all that it substituted is valid.
    pub fn watching<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (T, Match) {
        let outer = self.validity.replace(Match::Yes);
        let result = run(self);
        (
            result,
            std::mem::replace(&mut self.validity, outer).unwrap_or(Match::Yes),
        )
    }

    /// Whether code in the scope may use the field. Friends are not tracked.
    pub fn field_access(&mut self, class: ClassId, position: usize, scope: ScopeId) -> Match {
        let body = self.class_body(class);
        let field = body.as_ref().and_then(|it| it.fields.get(position));
        let is_inside = |id| self.scopes.kind(id) == ScopeKind::Class(class);
        match field.is_some_and(|it| it.syntax.specifiers.is_hidden) {
            true if !self.scopes.outwards(scope).any(is_inside) => Match::Maybe,
            _ => Match::Yes,
        }
    }

    /// Whether `sizeof` accepts the type, which has been completed if it can be.
    pub fn completeness(&self, ty: Type) -> Match {
        match *self.types.kind(ty) {
            TypeKind::Builtin(Builtin::Void) | TypeKind::Function(..) | TypeKind::Invalid => {
                Match::No
            }
            TypeKind::Class(id) if self.entities[id].body.is_none() => {
                absent_if(self.is_incomplete(id))
            }
            TypeKind::Unknown => Match::Maybe,
            _ => Match::Yes,
        }
    }

    /// Calls `run` outside the immediate context, as for a class's body.
    pub fn unwatched<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.validity.take();
        let result = run(self);
        self.validity = outer;
        result
    }

    /// Whether the type has no conversions or functions beyond those that the program declares.
    pub fn is_self_contained(&mut self, ty: Type) -> bool {
        !self.types.is_vague(ty)
            && !self.is_associated_with_library(ty)
            && !matches!(self.types.kind(ty), TypeKind::Closure(_))
            && (self.class_of(ty).is_none() || self.lacks_member(ty, "operator"))
    }

    pub fn has_known_conversions(&mut self, ty: Type) -> bool {
        self.is_self_contained(ty)
            || self.class_of(ty).is_some()
                && !self.types.is_vague(ty)
                && self.lacks_member(ty, "operator")
    }

    pub fn lacks_member(&mut self, ty: Type, name: &str) -> bool {
        matches!(self.find_in_type(ty, Symbol::from(name)), Entity::Missing)
    }

    /// The validity of an operator that no overload accepts. `is_closed` says that no unread header
    /// may declare one.
    pub fn binary_validity(
        &mut self,
        operator: BinaryOperator,
        operands: [Type; 2],
        is_closed: bool,
    ) -> Match {
        use BinaryOperator::*;
        let [left, right] = operands.map(|ty| self.types.decay(ty));
        let is_plain =
            |ty| self.number_in(ty).is_some() || self.types.is_pointer(ty) || ty == Type::NULL;
        let [left_plain, right_plain] = [left, right].map(is_plain);
        if operator.compares() && left == right && self.is_scalar(left) {
            return Match::Yes;
        }
        if !(left_plain || self.is_self_contained(left))
            || !(right_plain || self.is_self_contained(right))
        {
            let computes = |a: Type, b: Type| match self.types.library_class(a) {
                Some(Class::Complex) => a == b || self.types.type_argument(a, 0) == b,
                Some(Class::Number(2..) | Class::Vec | Class::Marray) => {
                    a == b || b.builtin().is_some()
                }
                _ => false,
            };
            let is_valid = matches!(operator, Add | Subtract | Multiply | Divide)
                && (computes(left, right) || computes(right, left));
            return if is_valid { Match::Yes } else { Match::Maybe };
        }
        let is_integer = |ty| self.number_in(ty).is_some_and(Builtin::is_integer);
        let points = |ty| self.types.is_pointer(ty);
        let is_valid = match (self.number_in(left), self.number_in(right), operator) {
            (Some(_), Some(_), Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor) => {
                is_integer(left) && is_integer(right)
            }
            (Some(_), Some(_), _) => true,
            _ if !self.is_scalar(left) || !self.is_scalar(right) => false,

            _ if operator.compares() && (points(left) || points(right)) => return Match::Maybe,
            (.., Add) => points(left) && is_integer(right) || points(right) && is_integer(left),
            (.., Subtract) => points(left) && (points(right) || is_integer(right)),
            _ => false,
        };
        if is_valid {
            Match::Yes
        } else {
            absent_if(is_closed && self.is_self_contained(left) && self.is_self_contained(right))
        }
    }

    pub fn unary_validity<G: Given>(
        &mut self,
        operator: UnaryOperator,
        operand: &G,
        is_closed: bool,
    ) -> Match {
        use UnaryOperator::*;
        let ty = self.types.decay(operand.ty());
        let (number, points) = (self.number_in(ty), self.types.is_pointer(ty));
        let is_valid = match operator {
            Dereference => points && self.types.element(ty).unqualified() != Type::VOID,
            Plus | Not | AddressOf => number.is_some() || points,
            Minus => number.is_some(),
            Complement => number.is_some_and(Builtin::is_integer),
            _ => {
                (ty.builtin().is_some() && ty != Type::BOOL || points)
                    && operand.is_lvalue()
                    && !operand.ty().is_const()
            }
        };
        let may_be_overloaded = matches!(self.types.kind(ty), TypeKind::Enum(_));
        match is_valid {
            true => Match::Yes,
            false => absent_if(is_closed && !may_be_overloaded && self.is_self_contained(ty)),
        }
    }

    /// The validity of `left = right` without a user-defined `operator=`.
    pub fn assignment_validity<G: Given>(&mut self, left: &G, right: &G) -> Match {
        let ty = left.ty();
        if !self.is_scalar(ty) {
            return Match::Maybe;
        }
        let converts = self.conversion_validity(right, ty.unqualified());
        converts.min(holds(left.is_lvalue() && !ty.is_const()))
    }

    pub fn conversion_validity<G: Given>(&mut self, operand: &G, to: Type) -> Match {
        match self.rank(operand, to) {
            Some(Some(_)) => Match::Yes,
            Some(None) => Match::Maybe,
            // Not every conversion within the library is modelled.
            None => absent_if(
                [operand.ty(), self.types.referee(to)]
                    .iter()
                    .any(|&ty| self.types.library_item(ty).is_none()),
            ),
        }
    }

    /// The validity of `T(operands)` or a cast, written in `scope`.
    pub fn construction_validity<G: Given>(
        &mut self,
        ty: Type,
        operands: &[G],
        scope: ScopeId,
    ) -> Match {
        if ty.unqualified() == Type::VOID {
            return Match::Yes;
        }
        if self.class_of(ty).is_some() {
            return self.class_construction_validity(ty, operands, scope);
        }
        let is_simple = self.is_scalar(ty) || self.types.is_reference(ty);
        match (operands, self.types.library_item(ty).map(|item| item.kind)) {
            ([], _) if is_simple => holds(self.is_scalar(ty)),
            (
                [],
                Some(
                    Kind::Trait
                    | Kind::Class(
                        Class::IntegralConstant
                        | Class::IntegerSequence
                        | Class::Empty
                        | Class::Marker
                        | Class::Number(_)
                        | Class::Vec
                        | Class::Marray
                        | Class::Complex
                        | Class::Vector,
                    ),
                ),
            ) => Match::Yes,
            ([only], _) if self.is_number_or_enum(ty) && self.is_number_or_enum(only.ty()) => {
                Match::Yes
            }
            ([only], _) => match self.conversion_validity(only, ty) {
                // A cast or an explicit constructor may do what no implicit conversion does.
                Match::No => {
                    let from = only.ty();
                    absent_if(
                        self.is_scalar(ty)
                            && self.class_of(from).is_some()
                            && self.lacks_member(from, "operator"),
                    )
                }
                _ if self.types.library_class(ty) == Some(Class::UniquePointer) => Match::Maybe,
                verdict => verdict,
            },
            _ => absent_if(is_simple),
        }
    }

    fn class_construction_validity<G: Given>(
        &mut self,
        ty: Type,
        operands: &[G],
        scope: ScopeId,
    ) -> Match {
        let Some(body) = self
            .body_of(ty)
            .filter(|it| !it.is_damaged && !it.is_dynamic)
        else {
            return Match::Maybe;
        };
        let is_copy = matches!(operands, [only] if self.base_path(only.ty(), ty).is_some());
        match self.resolve_overload(&body.constructors, None, None, operands) {
            Resolution::Chosen(chosen) => self.call_validity(&chosen, scope),
            Resolution::Ambiguous => Match::Maybe,
            Resolution::NoneViable if is_copy && operands[0].ty().is_volatile() => Match::Maybe,
            Resolution::NoneViable if is_copy => {
                let special = if operands[0].is_lvalue() {
                    Special::Copy
                } else {
                    Special::Move
                };
                Match::from(self.special_member(ty, special).exists()).max(Match::Maybe)
            }
            Resolution::NoneViable if body.inherits_constructors && !operands.is_empty() => {
                let bases = self.constructor_bases(&body).into_iter();
                let each = bases.map(|position| {
                    self.construction_validity(body.bases[position], operands, scope)
                });
                each.max().unwrap_or(Match::Maybe)
            }
            Resolution::NoneViable if operands.is_empty() && body.constructors.is_empty() => {
                let fields = body
                    .fields
                    .iter()
                    .filter(|it| it.syntax.initializer.is_none());
                let parts = body.bases.iter().copied().chain(fields.map(|it| it.ty));
                let each = parts.map(|part| {
                    self.construction_validity(self.types.innermost_element(part), operands, scope)
                });
                // A base's constructor may be accessible to this class alone.
                each.min().unwrap_or(Match::Yes).max(Match::Maybe)
            }
            Resolution::NoneViable => absent_if(
                !body.inherits_constructors
                    && !self.is_aggregate(&body)
                    && self.list_constructors(&body).is_empty()
                    && operands
                        .iter()
                        .all(|it| self.has_known_conversions(it.ty())),
            ),
        }
    }
}
