//! Whether the library's operators and constructors odr-use a constant number.
//!
//! A reference parameter binds to the constant itself if it is deduced or of the constant's type.
//! Otherwise it binds to a converted copy, which needs only the value.

use syclcheck_front::syntax::ast::{BinaryOperator, Builtin, Expr, ExprKind, UnaryOperator};

use super::walker::{Need, Walker};
use crate::library::{Class, Item, Kind};
use crate::sema::types::Type;

const FLOAT: Type = Type::of(Builtin::Float);

impl<'a> Walker<'_, 'a> {
    /// The need of `number` as an operand of an operator whose other operand is `other`.
    pub(super) fn beside(
        &mut self,
        operator: BinaryOperator,
        number: &'a Expr,
        other: &'a Expr,
    ) -> Need {
        let ty = self.type_of(other);
        let types = &self.evaluator.sema.types;
        let (element, is_half) = (types.element(ty), self.is_library(ty, "half"));
        match types.library_class(ty) {
            _ if matches!(operator, BinaryOperator::And | BinaryOperator::Or) => Need::Value,
            Some(Class::Vec) => self.bound_to(element, number),
            Some(Class::Number(_)) if is_half => self.beside_half(operator, number),
            Some(Class::Number(_)) if self.is_library(ty, "bfloat16") => Need::Object,
            Some(Class::Id | Class::Range | Class::Marray | Class::Complex) => Need::Object,
            Some(Class::Opaque) if self.is_library(ty, "work_group_memory") => {
                self.beside_held(self.evaluator.sema.types.type_argument(ty, 0))
            }
            Some(Class::Accessor | Class::LocalAccessor) => self.beside_held(element),
            _ => self.beside_any(ty, other),
        }
    }

    /// The need of `number` in `target = number`, or in a compound assignment.
    pub(super) fn assigned(
        &mut self,
        number: &'a Expr,
        target: &'a Expr,
        is_compound: bool,
    ) -> Need {
        let ty = self.type_of(target);
        let types = &self.evaluator.sema.types;
        let (element, first) = (types.element(ty), types.type_argument(ty, 0));
        let held = match types.library_class(ty) {
            Some(_) if matches!(number.kind, ExprKind::List(_)) => {
                return self.as_converted(ty, number);
            }
            Some(Class::Vec | Class::Marray) => return self.bound_to(element, number),
            Some(Class::Number(2)) => return self.bound_to(FLOAT, number),
            Some(Class::Id | Class::Range) if is_compound => {
                return self.bound_to(Type::SIZE, number);
            }
            Some(Class::Id | Class::Range) => return Need::Value,
            Some(Class::Complex) if first.builtin().is_some_and(Builtin::is_float) => {
                return Need::Value;
            }
            Some(Class::Opaque) if self.is_library(ty, "work_group_memory") => first,
            Some(Class::Accessor | Class::LocalAccessor) => element,
            _ => return self.beside_any(ty, target),
        };
        match self.beside_held(held) {
            Need::Value if !is_compound => self.bound_to(held, number),
            need => need,
        }
    }

    /// The need of one of the `values` that a library class is constructed from.
    pub(super) fn constructing(&mut self, item: &Item, ty: Type, values: &'a [Expr]) -> Need {
        let types = &self.evaluator.sema.types;
        let (element, length) = (types.element(ty), types.value_argument(ty, 1));
        match (item.kind, values) {
            _ if item.underlying_type().is_some() => Need::Value,
            (_, [only]) if let ExprKind::List(list) = &only.kind => {
                self.constructing(item, ty, &list.values)
            }
            (Kind::Class(Class::Array), _) => self.as_member_of(ty, values),
            (Kind::Class(Class::Range | Class::Id | Class::NdRange | Class::Complex), _) => {
                Need::Value
            }
            (Kind::Class(Class::Pair | Class::Tuple), _)
            | (Kind::Class(Class::Vec | Class::Marray), [_, _, ..]) => Need::Object,
            (Kind::Class(Class::Vec), [_]) if length == Some(1) => Need::Object,
            (Kind::Class(Class::Vec | Class::Marray), [only]) if length > Some(1) => {
                self.bound_to(element, only)
            }
            (Kind::Class(Class::Number(2)), [only]) => self.bound_to(FLOAT, only),
            _ => Need::Unknown,
        }
    }

    /// The need of one of an aggregate's `values`. Only a `float` that initializes a `half` is
    /// odr-used.
    pub(super) fn as_member_of(&mut self, aggregate: Type, values: &'a [Expr]) -> Need {
        let is_open = self.holds_half(aggregate)
            && (values.is_empty() || values.iter().any(|it| self.may_be_float(it)));
        if is_open { Need::Unknown } else { Need::Value }
    }

    pub(super) fn may_be_float(&mut self, number: &'a Expr) -> bool {
        let ty = self.type_of(number).unqualified();
        ty == FLOAT || ty.is_unknown()
    }

    /// Whether the type contains a `half` or a `bfloat16`, which take a `float` by reference.
    pub(super) fn holds_half(&mut self, ty: Type) -> bool {
        let mut sema = self.evaluator.sema();
        let parts = match sema.types.library_class(ty) {
            Some(Class::Number(2)) => return true,
            _ if sema.types.is_any_array(ty) => vec![sema.types.element(ty)],
            _ if sema.is_plain_data(ty) => sema.part_types(ty).unwrap_or_default(),
            _ => return false,
        };
        parts.into_iter().any(|part| self.holds_half(part))
    }

    fn beside_any(&mut self, ty: Type, other: &'a Expr) -> Need {
        match self.evaluator.sema.types.library_class(ty) {
            _ if self.is_annotated_reference(other) => Need::Object,
            _ if self.evaluator.sema.is_scalar(ty) || self.evaluator.sema.points(ty) => Need::Value,
            Some(Class::Item | Class::Number(_) | Class::AtomicRef | Class::IntegralConstant) => {
                Need::Value
            }
            Some(Class::Stream | Class::Reducer) => Need::Object,
            _ => Need::Unknown,
        }
    }

    /// The need of an operand beside an object that converts to the one value that it holds.
    fn beside_held(&self, held: Type) -> Need {
        match self.evaluator.sema.is_scalar(held) {
            true => Need::Value,
            false => Need::Unknown,
        }
    }

    /// `half` has an operator for each promoted type. Comparisons take them all by reference, and
    /// arithmetic only the unsigned ones.
    fn beside_half(&mut self, operator: BinaryOperator, number: &'a Expr) -> Need {
        match self.type_of(number).builtin() {
            Some(own) if own.promoted() == own && (operator.compares() || own.is_unsigned()) => {
                Need::Object
            }
            Some(_) => Need::Value,
            None => Need::Unknown,
        }
    }

    /// The need of a number that is passed to a `const parameter &`.
    fn bound_to(&mut self, parameter: Type, number: &'a Expr) -> Need {
        let own = self.type_of(number).unqualified();
        let types = &self.evaluator.sema.types;
        match types.same(own, parameter.unqualified()) {
            Some(true) => Need::Object,
            // The conversion calls a constructor, which has a reference parameter of its own.
            Some(false)
                if types.library_class(parameter) == Some(Class::Number(2)) && own == FLOAT =>
            {
                Need::Object
            }
            Some(false) => Need::Value,
            None => Need::Unknown,
        }
    }

    /// `*pointer` and `pointer[i]` of an `annotated_ptr` are objects, whose operators are templates.
    fn is_annotated_reference(&mut self, expr: &'a Expr) -> bool {
        let (ExprKind::Unary(UnaryOperator::Dereference, pointer)
        | ExprKind::Subscript(pointer, _)) = &expr.kind
        else {
            return false;
        };
        let ty = self.type_of(pointer);
        self.is_library(ty, "annotated_ptr")
    }

    fn is_library(&self, ty: Type, name: &str) -> bool {
        let item = self.evaluator.sema.types.library_item(ty);
        item.is_some_and(|it| it.name == name)
    }
}
