//! The common parts of `<type_traits>` and `<utility>`.

use syclcheck_front::syntax::ast::{Builtin, Symbol};

use super::entities::Entity;
use super::types::{Argument, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::library::{Class, Item};

/// The longest `make_index_sequence` that is expanded.
const MAX_SEQUENCE: i128 = 4096;

impl Tables<'_> {
    fn integral_constant(&mut self, ty: Type, value: Option<i128>) -> Type {
        let value = value.map_or(Argument::Unknown, |value| Argument::Value(ty, value));
        self.library("std::integral_constant", &[Argument::Type(ty), value])
    }

    fn sequence(&mut self, ty: Argument, length: Option<i128>) -> Type {
        if length.is_some_and(|length| length > MAX_SEQUENCE) {
            self.types.exceeded_limit = Some("an integer sequence has more than 4096 elements");
        }
        let Some(length) = length.filter(|length| (0..=MAX_SEQUENCE).contains(length)) else {
            return Type::UNKNOWN;
        };
        let values = (0..length).map(|value| Argument::Value(Type::SIZE, value));
        self.library(
            "std::integer_sequence",
            &[ty].into_iter().chain(values).collect::<Vec<_>>(),
        )
    }

    pub fn tuple_elements(&self, ty: Type) -> Option<Vec<Type>> {
        match self.types.library_class(ty)? {
            Class::Pair | Class::Tuple => Some(
                self.types
                    .library_arguments(ty)
                    .iter()
                    .map(Argument::ty)
                    .collect(),
            ),
            Class::Array => {
                let length = self
                    .types
                    .value_argument(ty, 1)
                    .filter(|&length| (0..=MAX_SEQUENCE).contains(&length.into()))?;
                Some(vec![self.types.type_argument(ty, 0); length as usize])
            }
            _ => None,
        }
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The type that `written<arguments>` names.
    pub fn trait_type(
        &mut self,
        item: &'static Item,
        written: Symbol,
        arguments: &[Argument],
    ) -> Type {
        if arguments.iter().any(|argument| argument.ty().is_invalid()) {
            return Type::INVALID;
        }
        let size = Argument::Type(Type::SIZE);
        match (item.name, arguments) {
            ("void_t", _) if arguments.iter().any(|argument| argument.ty().is_unknown()) => {
                Type::UNKNOWN
            }
            ("void_t", _) => Type::VOID,
            ("true_type", _) => self.integral_constant(Type::BOOL, Some(1)),
            ("false_type", _) => self.integral_constant(Type::BOOL, Some(0)),
            ("bool_constant", [value]) => {
                self.integral_constant(Type::BOOL, value.value().map(|value| (value != 0).into()))
            }
            ("index_sequence", _) => {
                self.library("std::integer_sequence", &[&[size], arguments].concat())
            }
            ("make_index_sequence", [length]) => self.sequence(size, length.value()),
            ("make_integer_sequence", [ty, length]) => self.sequence(ty.clone(), length.value()),
            ("index_sequence_for", _) => self.sequence(size, Some(arguments.len() as i128)),
            _ if written != item.name => self
                .transformed(item.name, arguments)
                .unwrap_or(Type::UNKNOWN),
            _ => match self.trait_value(item, arguments) {
                Some((ty, value)) => self.integral_constant(ty, value),
                None => self.types.intern(TypeKind::Library(item, arguments.into())),
            },
        }
    }

    pub fn trait_member(
        &mut self,
        item: &'static Item,
        arguments: &[Argument],
        name: Symbol,
    ) -> Entity {
        let first = arguments.first().map_or(Type::UNKNOWN, Argument::ty);
        match (item.name, name.as_str()) {
            ("iterator_traits", "value_type") => {
                Entity::Type(self.types.element(first).unqualified())
            }
            (_, "type") => Entity::Type(
                self.transformed(item.name, arguments)
                    .unwrap_or(Type::UNKNOWN),
            ),
            _ => Entity::Unknown,
        }
    }

    /// The type and value of a trait that has one.
    pub fn trait_value(
        &mut self,
        item: &Item,
        arguments: &[Argument],
    ) -> Option<(Type, Option<i128>)> {
        let first = arguments.first().map_or(Type::UNKNOWN, Argument::ty);
        let count = match (item.name, self.types.kind(first).clone()) {
            ("alignment_of", _) => self.layout(first).map(|layout| layout.alignment),
            ("extent", TypeKind::Array(_, length)) if arguments.len() == 1 => length,
            ("tuple_size", _) => self
                .tuple_elements(first)
                .map(|elements| elements.len() as u64),
            ("extent" | "rank", _) => None,
            (name, _)
                if name.starts_with("is_")
                    || ["conjunction", "disjunction", "negation"].contains(&name) =>
            {
                return Some((
                    Type::BOOL,
                    self.predicate(name, first, arguments).map(i128::from),
                ));
            }
            _ => return None,
        };
        Some((Type::SIZE, count.map(i128::from)))
    }

    fn predicate(&mut self, name: &str, ty: Type, arguments: &[Argument]) -> Option<bool> {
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
        if ty.is_unknown() {
            return None;
        }
        let (kind, builtin) = (
            self.types.kind(ty).clone(),
            ty.builtin().filter(|&builtin| builtin != Builtin::Void),
        );
        let is_library_enum = matches!(kind, TypeKind::Library(..)) && self.is_scalar(ty);
        Some(match name {
            "is_same" => self.types.same(ty, second)?,
            "is_invocable" => self.host.call_result(ty, &arguments[1..])? != Type::INVALID,
            "is_void" => ty.unqualified() == Type::VOID,
            "is_integral" => builtin.is_some_and(Builtin::is_integer),
            "is_floating_point" => builtin.is_some_and(Builtin::is_float),
            "is_arithmetic" => builtin.is_some(),
            "is_fundamental" => ty.builtin().is_some() || ty == Type::NULL,
            "is_signed" => builtin.is_some_and(|builtin| !builtin.is_unsigned()),
            "is_unsigned" => builtin.is_some_and(Builtin::is_unsigned),
            "is_pointer" => self.types.is_pointer(ty),
            "is_array" => matches!(kind, TypeKind::Array(..)),
            "is_enum" => matches!(kind, TypeKind::Enum(_)) || is_library_enum,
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
            "is_trivially_copyable" if self.is_scalar(ty) => true,
            "is_base_of" if !self.types.is_vague(ty) && !self.types.is_vague(second) => {
                self.class_of(ty).is_some() && self.base_path(second, ty).is_some()
            }
            "is_convertible" if !self.types.is_reference(second) => {
                let from = self.types.decay(ty);
                self.rank_types(from, second.unqualified(), true)
                    .map_or(Some(false), |fit| fit.map(|_| true))?
            }
            _ => return None,
        })
    }

    fn member_value(&mut self, ty: Type) -> Option<bool> {
        match self.find_in_type(ty, "value".into()) {
            Entity::Constant(_, value) => value.map(|value| value != 0),
            _ => None,
        }
    }

    /// The `type` member of a trait.
    fn transformed(&mut self, name: &str, arguments: &[Argument]) -> Option<Type> {
        let at = |position: usize| arguments.get(position).map(Argument::ty);
        let (ty, flag) = (at(0)?, arguments.first()?.value());
        let kind = self.types.kind(ty).clone();
        Some(match name {
            "conditional" => at(if flag? != 0 { 1 } else { 2 })?,
            "enable_if" if flag? != 0 => at(1).unwrap_or(Type::VOID),
            "enable_if" => Type::INVALID,
            "tuple_element" => *self
                .tuple_elements(at(1)?)?
                .get(usize::try_from(flag?).ok()?)?,
            "type_identity" => ty,
            "invoke_result" => self.host.call_result(ty, &arguments[1..])?,
            "decay" => self.types.decay(ty),
            "remove_const" => ty.without_const(),
            "remove_volatile" => ty.without_volatile(),
            "remove_cv" => ty.unqualified(),
            "remove_reference" => self.types.referee(ty),
            "remove_cvref" => self.types.referee(ty).unqualified(),
            "remove_pointer" if self.types.is_pointer(ty) => self.types.element(ty),
            "remove_extent" if matches!(kind, TypeKind::Array(..)) => self.types.element(ty),
            "remove_all_extents" if matches!(kind, TypeKind::Array(..)) => {
                return self.transformed(name, &[Argument::Type(self.types.element(ty))]);
            }
            "remove_pointer" | "remove_extent" | "remove_all_extents" => ty,
            "add_const" => ty.const_if(!self.types.is_reference(ty)),
            "add_pointer" => self.types.pointer(ty),
            "add_lvalue_reference" => self.types.reference(ty),
            "make_signed" | "make_unsigned" => {
                Type::of(with_sign(ty.builtin()?, name == "make_unsigned")?).const_if(ty.is_const())
            }
            "underlying_type" => match kind {
                TypeKind::Enum(id) => Type::of(self.underlying_type(id)?),
                _ => return None,
            },
            "common_type" => {
                let decayed: Vec<Type> = arguments
                    .iter()
                    .map(|argument| self.types.decay(argument.ty()))
                    .collect();
                let common = |a: Type, &b: &Type| {
                    if a == b {
                        Some(a)
                    } else {
                        Some(Type::of(a.builtin()?.common(b.builtin()?)))
                    }
                };
                decayed.iter().try_fold(*decayed.first()?, common)?
            }
            _ => return None,
        })
    }
}

fn with_sign(builtin: Builtin, unsigned: bool) -> Option<Builtin> {
    use Builtin::*;
    let pair = match builtin {
        Char | UnsignedPlainChar | SignedChar | UnsignedChar => (SignedChar, UnsignedChar),
        Short | UnsignedShort => (Short, UnsignedShort),
        Int | UnsignedInt => (Int, UnsignedInt),
        Long32 | UnsignedLong32 => (Long32, UnsignedLong32),
        Long | UnsignedLong => (Long, UnsignedLong),
        LongLong | UnsignedLongLong => (LongLong, UnsignedLongLong),
        _ => return None,
    };
    Some(if unsigned { pair.1 } else { pair.0 })
}
