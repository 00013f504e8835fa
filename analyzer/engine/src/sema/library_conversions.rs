//! The implicit conversions that the library's classes and lambdas offer.

use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::AccessMode;

use super::conversions::{Fit, OPEN};
use super::overload::Rank;
use super::types::{Type, TypeKind};
use super::{Constants, Sema};
use crate::library::Class;

const FOUND: Fit = Some(Some(Rank::UserDefined));

fn user_defined(fit: Fit) -> Fit {
    fit.map(|rank| rank.map(|_| Rank::UserDefined))
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub(super) fn rank_library(&mut self, from: Type, to: Type) -> Fit {
        let dimensions_agree = |position| {
            self.types.value_argument(from, position) == self.types.value_argument(to, position)
        };
        let one_dimensional = |ty| self.types.value_argument(ty, 0) == Some(1);
        let is_number =
            |ty: Type| ty.builtin().is_some() || matches!(self.types.kind(ty), TypeKind::Enum(_));
        if self
            .types
            .library_item(to)
            .is_some_and(|it| it.name == "string")
        {
            match *self.types.kind(from) {
                TypeKind::Pointer(to)
                    if to.builtin() == Some(self.model.of_keyword(Builtin::Char)) =>
                {
                    return FOUND;
                }
                TypeKind::Class(_) | TypeKind::Closure(_) => return None,
                _ => {}
            }
        }
        let converts = match (self.types.library_class(from), self.types.library_class(to)) {
            (
                Some(
                    Class::Opaque
                    | Class::Inert
                    | Class::Annotated
                    | Class::ExactWidth
                    | Class::CommandGraph,
                ),
                _,
            )
            | (_, Some(Class::Opaque | Class::Inert | Class::Annotated | Class::ExactWidth)) => {
                return OPEN;
            }
            (
                _,
                Some(
                    Class::HostOnly
                    | Class::PropertyList
                    | Class::AccessorPropertyList
                    | Class::Span,
                ),
            ) if !is_number(from) => return OPEN,
            (_, Some(Class::Function)) => {
                let function = self.types.type_argument(to, 0);
                self.may_stand_for(from, function)
            }
            (Some(Class::Item), Some(Class::Id | Class::Item))
            | (Some(Class::Range), Some(Class::Id)) => dimensions_agree(0),
            (Some(Class::Accessor), Some(Class::Accessor))
            | (Some(Class::HostAccessor), Some(Class::HostAccessor)) => {
                return dimensions_agree(1).then(|| self.rank_accessors(from, to))?;
            }
            (
                Some(Class::Accessor | Class::LocalAccessor),
                Some(Class::MultiPtr | Class::LocalAccessor),
            ) => true,
            (Some(Class::UniquePointer | Class::SharedPointer), Some(Class::SharedPointer))
            | (Some(Class::UniquePointer), Some(Class::UniquePointer)) => {
                return self.rank_pointees(from, to);
            }
            (Some(Class::MultiPtr), Some(Class::MultiPtr)) => {
                let [given, wanted] = [from, to].map(|it| self.types.value_argument(it, 1));
                return match given.zip(wanted) {
                    Some((given, wanted)) if given != wanted => OPEN,
                    _ => self.rank_pointees(from, to),
                };
            }
            (Some(Class::Pair), Some(Class::Pair | Class::Tuple))
            | (Some(Class::Tuple), Some(Class::Tuple)) => return self.rank_parts(from, to),
            (_, Some(Class::Tuple)) if self.types.library_arguments(to).len() == 1 => return OPEN,
            // A conversion that loses precision is explicit.
            (Some(Class::Complex), Some(Class::Complex)) => {
                let bytes = |ty| {
                    self.types
                        .type_argument(ty, 0)
                        .builtin()
                        .map(Builtin::bytes)
                };
                bytes(from)
                    .zip(bytes(to))
                    .is_none_or(|(given, wanted)| given <= wanted)
            }
            (Some(Class::Range), Some(Class::Buffer)) => {
                self.types.value_argument(from, 0) == self.types.value_argument(to, 1)
            }
            (Some(Class::Buffer), Some(Class::Accessor | Class::HostAccessor)) => {
                let [given, wanted] = [from, to].map(|it| self.types.element(it).unqualified());
                dimensions_agree(1) && self.types.same(given, wanted) != Some(false)
            }
            (Some(Class::Vector | Class::Array), Some(Class::Buffer)) => true,
            (Some(Class::Id | Class::Item), None) => one_dimensional(from) && is_number(to),
            (Some(Class::Number(_) | Class::IntegralConstant | Class::AtomicRef), _) => {
                is_number(to)
            }
            (Some(Class::Accessor | Class::LocalAccessor | Class::HostAccessor), None) => {
                self.types.value_argument(from, 1) == Some(0)
            }
            (Some(Class::MultiPtr), None) if self.types.is_pointer(to) => {
                return self.rank_pointees(from, to);
            }
            (None, Some(Class::Range | Class::Id)) => one_dimensional(to) && is_number(from),
            (None, Some(Class::Number(_) | Class::Complex)) => is_number(from),
            (None, Some(Class::MultiPtr)) => self.types.is_pointer(from) || from == Type::NULL,
            (None, Some(Class::SharedPointer | Class::UniquePointer)) => from == Type::NULL,
            (None, None) => {
                let function = self.types.element(to);
                matches!(self.types.kind(from), TypeKind::Closure(_))
                    && self.types.is_pointer(to)
                    && self.may_stand_for(from, function)
            }
            _ => false,
        };
        if converts { FOUND } else { None }
    }

    /// Whether the callable may take the parameters of the function type.
    fn may_stand_for(&mut self, callable: Type, function: Type) -> bool {
        let wanted = match self.types.kind(function) {
            TypeKind::Function(_, parameters, _) => Some(parameters.len()),
            _ => None,
        };
        match *self.types.kind(callable) {
            TypeKind::Closure(id) => {
                let own = &self.entities[id].syntax.signature.parameters;
                let is_open = own.iter().any(|it| it.pack || it.default.is_some());
                is_open || wanted.is_none_or(|count| count == own.len())
            }
            TypeKind::Class(_) => !self.lacks_member(callable, "operator()"),
            TypeKind::Pointer(to) => {
                matches!(
                    self.types.kind(to),
                    TypeKind::Function(..) | TypeKind::Unknown
                )
            }
            TypeKind::Builtin(_) | TypeKind::Enum(_) => false,
            _ => true,
        }
    }

    /// The conversion between two pointer-like types, which is that of plain pointers.
    fn rank_pointees(&mut self, from: Type, to: Type) -> Fit {
        let [from, to] = [from, to].map(|it| self.types.element(it));
        let [from, to] = [from, to].map(|it| self.types.pointer(it));
        user_defined(self.rank_types(from, to, false))
    }

    fn rank_parts(&mut self, from: Type, to: Type) -> Fit {
        let (Some(given), Some(wanted)) = (self.tuple_elements(from), self.tuple_elements(to))
        else {
            return OPEN;
        };
        let is_exact = ![from, to].iter().any(|&it| self.types.is_vague(it));
        if given.len() != wanted.len() {
            return (!is_exact).then_some(None);
        }
        let fit = |(given, wanted)| {
            let [given, wanted] = [given, wanted].map(|it| self.types.decay(it));
            user_defined(self.rank_types(given, wanted, true))
        };
        given
            .into_iter()
            .zip(wanted)
            .map(fit)
            .min()
            .unwrap_or(FOUND)
    }

    fn rank_accessors(&mut self, from: Type, to: Type) -> Fit {
        let [given, wanted] = [from, to].map(|it| self.types.element(it).unqualified());
        let reads = |mode| matches!(mode, AccessMode::Read | AccessMode::ReadWrite);
        match (
            self.types.same(given, wanted),
            self.accessor_mode(from),
            self.accessor_mode(to),
        ) {
            (Some(false), ..) => None,
            (_, Some(given), Some(AccessMode::Read)) if !reads(given) => None,
            _ => FOUND,
        }
    }
}
