//! The common parts of `<type_traits>` and `<utility>`.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Builtin, Symbol};

use super::deduce::Match;
use super::entities::Entity;
use super::types::{Argument, TemplateName, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::library::{self, Class, Item};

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

    /// For a pointer, or an iterator that acts as one.
    pub(super) fn is_random_access(&self, pointer: Type) -> bool {
        (self.types.origin_of(pointer))
            .is_none_or(|it| self.types.library_class(it) == Some(Class::Vector))
    }

    /// The types that a `variant` may hold.
    pub fn alternatives(&self, ty: Type) -> Option<Vec<Type>> {
        self.types
            .library_item(ty)
            .filter(|it| it.name == "variant")?;
        let all = Vec::from_iter(self.types.library_arguments(ty).iter().map(Argument::ty));
        (!all.contains(&Type::UNKNOWN)).then_some(all)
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
            ("nullptr_t", _) => Type::NULL,
            ("vector", [element]) => {
                let allocator = self.library("std::pmr::polymorphic_allocator", arguments);
                self.library("std::vector", &[element.clone(), Argument::Type(allocator)])
            }
            ("__type_pack_element", [index, types @ ..]) => {
                match index.value().map(usize::try_from) {
                    Some(Ok(index)) if index < types.len() => types[index].ty(),
                    Some(_) if !types.contains(&Argument::Unknown) => Type::INVALID,
                    _ => Type::UNKNOWN,
                }
            }
            ("__make_integer_seq", [Argument::Template(template), ty, length]) => {
                match self.sequence(ty.clone(), length.value()) {
                    Type::UNKNOWN => Type::UNKNOWN,
                    sequence => {
                        let arguments = self.types.library_arguments(sequence);
                        self.instantiate(*template, &arguments, Span::default())
                    }
                }
            }
            ("__type_pack_element" | "__make_integer_seq", _) => Type::UNKNOWN,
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
            _ if let Some(own) = self.own_trait(item, arguments) => match written == item.name {
                true => own,
                false => self.member_type(own, "type").unwrap_or(Type::INVALID),
            },
            _ if written != item.name => self.type_member(item.name, arguments),
            _ => {
                let own = self.types.intern(TypeKind::Library(item, arguments.into()));
                if let Some(base) = self.deciding_argument(item.name, arguments) {
                    return self.types.stand_in(base, own);
                }
                match self.trait_value(item, arguments) {
                    Some((ty, value)) => {
                        let base = self.integral_constant(ty, value);
                        self.types.stand_in(base, own)
                    }
                    None => own,
                }
            }
        }
    }

    /// The program's specialisation of the library's template, where one is for these arguments.
    pub(super) fn own_trait(
        &mut self,
        item: &'static Item,
        arguments: &[Argument],
    ) -> Option<Type> {
        let template = *self.entities.own_traits.get(item)?;
        let ty = self.class_type(template, arguments.into());
        match self.body_of(ty) {
            Some(_) => Some(ty),
            None => self.types.is_vague(ty).then_some(Type::UNKNOWN),
        }
    }

    /// Whether the program specialises `std::tuple_size` for the class.
    pub fn is_tuple_like(&mut self, ty: Type) -> bool {
        let size = self.class_of(ty).and(library::at("std::tuple_size"));
        size.is_some_and(|item| {
            self.own_trait(item, &[Argument::Type(ty.unqualified())])
                .is_some()
        })
    }

    fn is_no_tuple(&mut self, ty: Type) -> bool {
        let is_plain = self.is_scalar(ty)
            || self.types.is_reference(ty)
            || self.class_of(ty).is_some()
            || matches!(
                self.types.library_class(ty),
                Some(Class::Vector | Class::Complex)
            );
        is_plain && !self.types.is_vague(ty) && !self.is_tuple_like(ty)
    }

    /// The base class of a `conjunction` or `disjunction`.
    fn deciding_argument(&mut self, name: &str, arguments: &[Argument]) -> Option<Type> {
        let (last, others) = arguments
            .split_last()
            .filter(|_| name.ends_with("junction"))?;
        for argument in others {
            let value = self.unwatched(|this| this.member_value(argument.ty()))?;
            if value == (name == "disjunction") {
                return Some(argument.ty());
            }
        }
        Some(last.ty()).filter(|it| !it.is_unknown())
    }

    pub fn trait_member(
        &mut self,
        item: &'static Item,
        arguments: &[Argument],
        name: Symbol,
    ) -> Entity {
        let first = arguments.first().map_or(Type::UNKNOWN, Argument::ty);
        match (item.name, name.as_str()) {
            ("iterator_traits", _) if self.class_of(first).is_some() => {
                let is_iterator = !self.lacks_member(first, "iterator_category")
                    || !self.lacks_member(first, "operator++");
                match self.member_type(first, &name) {
                    _ if !is_iterator => Entity::Missing,
                    Some(ty) => Entity::Type(ty),
                    None => Entity::Unknown,
                }
            }
            ("iterator_traits", _) if first.builtin().is_some() => Entity::Missing,
            ("iterator_traits", "iterator_category")
                if self.types.is_pointer(first) && self.is_random_access(first) =>
            {
                Entity::Type(self.library("std::random_access_iterator_tag", &[]))
            }
            ("iterator_traits", _) if self.types.library_class(first) == Some(Class::Vector) => {
                Entity::Missing
            }
            ("iterator_traits", "value_type") if self.types.is_pointer(first) => {
                Entity::Type(self.types.element(first).unqualified())
            }
            ("iterator_traits", "difference_type") if self.types.is_pointer(first) => {
                Entity::Type(Type::of(Builtin::Long))
            }
            ("iterator_traits", "pointer") if self.types.is_pointer(first) => {
                Entity::Type(self.types.model_of(first))
            }
            ("iterator_traits", "reference") if self.types.is_pointer(first) => {
                let element = self.types.element(first);
                Entity::Type(self.types.reference(element))
            }
            // The primary template is incomplete.
            ("tuple_size", _) if self.is_no_tuple(first) => Entity::Missing,
            ("tuple_size" | "variant_size", _) => Entity::Unknown,
            ("pointer_traits", "element_type" | "pointer") => {
                let element = match self.types.is_pointer(first) {
                    _ if name == "pointer" => Some(first),
                    true => Some(self.types.element(first)),
                    false => self.member_type(first, &name),
                };
                element.map_or(Entity::Unknown, Entity::Type)
            }
            ("allocator_traits", _) => match self.allocator_member(first, &name) {
                Some(ty) => Entity::Type(ty),
                None => Entity::UnlistedLibrary,
            },
            (_, "type") => Entity::Type(self.type_member(item.name, arguments)),
            _ => Entity::Unknown,
        }
    }

    /// A member type of `allocator_traits`: the allocator's own, or else the default.
    fn allocator_member(&mut self, allocator: Type, name: &str) -> Option<Type> {
        if name.starts_with("propagate_on_container_") {
            let is_standard = self
                .types
                .library_item(allocator)
                .is_some_and(|it| it.name == "allocator");
            let own = match is_standard {
                true => None,
                false => self
                    .class_of(allocator)
                    .map(|_| self.member_type(allocator, name))?,
            };
            let value = is_standard && name.ends_with("move_assignment");
            return own.or_else(|| Some(self.integral_constant(Type::BOOL, Some(value.into()))));
        }
        let is_listed = matches!(
            name,
            "value_type" | "pointer" | "const_pointer" | "size_type" | "difference_type"
        );
        let element = match self.types.library_item(allocator) {
            _ if !is_listed => return None,
            Some(item) if matches!(item.name, "allocator" | "usm_allocator") => {
                self.types.type_argument(allocator, 0)
            }
            _ if let Some(own) = self.member_type(allocator, name) => return Some(own),
            // The defaults follow from the pointer, which is known only where it is a plain one.
            _ => match self.member_type(allocator, "pointer") {
                Some(pointer) if name == "const_pointer" && !self.types.is_pointer(pointer) => {
                    let element = self.member_type(allocator, "value_type")?;
                    return self.rebound(pointer, element.constant());
                }
                Some(pointer) if !self.types.is_pointer(pointer) => return None,
                _ => self.member_type(allocator, "value_type")?,
            },
        };
        Some(match name {
            "value_type" => element,
            "pointer" => self.types.pointer(element),
            "const_pointer" => self.types.pointer(element.constant()),
            "size_type" => Type::SIZE,
            _ => Type::of(Builtin::Long),
        })
    }

    /// `pointer_traits<Pointer>::rebind<Element>`.
    fn rebound(&mut self, pointer: Type, element: Type) -> Option<Type> {
        let traits = library::at("std::pointer_traits")?;
        let own = self.own_trait(traits, &[Argument::Type(pointer)]);
        match self.find_in_type(own.unwrap_or(pointer), "rebind".into()) {
            Entity::Alias(id) => {
                let (alias, element) = (TemplateName::Alias(id), Argument::Type(element));
                return Some(self.instantiate(alias, &[element], Span::default()));
            }
            Entity::Missing if own.is_none() => {}
            _ => return None,
        }
        let class = &self.entities[self.class_of(pointer)?];
        let (template, mut arguments) = (class.template, Argument::flatten(&class.arguments));
        *arguments.first_mut()? = Argument::Type(element);
        Some(self.instantiate(TemplateName::Class(template), &arguments, Span::default()))
    }

    /// The type and value of a trait that has one.
    pub fn trait_value(
        &mut self,
        item: &'static Item,
        arguments: &[Argument],
    ) -> Option<(Type, Option<i128>)> {
        if let ("tuple_size", &[Argument::Type(ty)]) = (item.name, arguments)
            && ty != ty.unqualified()
        {
            return self.trait_value(item, &[Argument::Type(ty.unqualified())]);
        }
        if let Some(own) = self.own_trait(item, arguments) {
            let ty = if item.name.ends_with("_size") {
                Type::SIZE
            } else {
                Type::BOOL
            };
            let value = self.member_number(own);
            return (item.name != "known_identity").then_some((ty, value));
        }
        let first = arguments.first().map_or(Type::UNKNOWN, Argument::ty);
        let count = match (item.name, self.types.kind(first).clone()) {
            ("alignment_of", _) => self.layout(first).map(|layout| layout.alignment),
            ("extent", TypeKind::Array(_, Some(length))) if arguments.len() == 1 => Some(length),
            ("extent", _) if arguments.len() == 1 && !self.types.is_vague(first) => Some(0),
            ("known_identity", _) => return Some((arguments.get(1)?.ty(), None)),
            ("variant_size", _) => Some(self.alternatives(first)?.len() as u64),
            ("tuple_size", _) => Some(self.tuple_elements(first)?.len() as u64),
            ("rank", _) if !self.types.is_vague(first) => {
                let element = |&ty: &Type| match self.types.kind(ty) {
                    TypeKind::Array(element, _) => Some(*element),
                    _ => None,
                };
                Some(std::iter::successors(Some(first), element).count() as u64 - 1)
            }
            ("extent" | "rank", _) => None,
            (name, _)
                if name.starts_with("is_")
                    || library::is_concept(name)
                    || [
                        "conjunction",
                        "disjunction",
                        "negation",
                        "has_known_identity",
                    ]
                    .contains(&name) =>
            {
                return Some((
                    Type::BOOL,
                    self.unwatched(|this| this.predicate(name, first, arguments))
                        .map(i128::from),
                ));
            }
            _ => return None,
        };
        Some((Type::SIZE, count.map(i128::from)))
    }

    /// The `type` member of a trait. Some traits have it only for some arguments.
    fn type_member(&mut self, name: &str, arguments: &[Argument]) -> Type {
        let ty = self
            .unwatched(|this| this.transformed(name, arguments))
            .unwrap_or(Type::UNKNOWN);
        let is_sure = match name {
            "enable_if" => arguments.first().and_then(Argument::value).is_some(),
            "invoke_result" | "result_of" | "common_type" | "underlying_type" => !ty.is_unknown(),
            "tuple_element" | "variant_alternative" => !ty.is_unknown(),
            _ if name.starts_with("iter_") => !ty.is_unknown(),
            _ => true,
        };
        if !is_sure {
            self.judge(Match::Maybe);
        }
        ty
    }

    fn transformed(&mut self, name: &str, arguments: &[Argument]) -> Option<Type> {
        let at = |position: usize| arguments.get(position).map(Argument::ty);
        let (ty, flag) = (at(0)?, arguments.first()?.value());
        let kind = self.types.kind(ty).clone();
        Some(match name {
            "conditional" => at(if flag? != 0 { 1 } else { 2 })?,
            "enable_if" if flag? != 0 => at(1).unwrap_or(Type::VOID),
            "enable_if" => Type::INVALID,
            "tuple_element" if at(1)?.is_const() => {
                let plain = [arguments[0].clone(), Argument::Type(at(1)?.without_const())];
                let item = library::at("std::tuple_element")?;
                let element = self.trait_type(item, "tuple_element_t".into(), &plain);
                element.const_if(!self.types.is_reference(element))
            }
            "tuple_element" => *self
                .tuple_elements(at(1)?)?
                .get(usize::try_from(flag?).ok()?)?,
            "variant_alternative" => *self
                .alternatives(at(1)?)?
                .get(usize::try_from(flag?).ok()?)?,
            "type_identity" => ty,
            "unwrap_reference" | "unwrap_ref_decay" => {
                let ty = if name.ends_with("decay") {
                    self.types.decay(ty)
                } else {
                    ty
                };
                match self.types.library_item(ty) {
                    Some(item) if item.name == "reference_wrapper" && ty == ty.unqualified() => {
                        let held = self.types.type_argument(ty, 0);
                        self.types.reference(held)
                    }
                    _ => ty,
                }
            }
            "iter_value" | "iter_difference" | "iter_reference" => {
                let member = match name {
                    "iter_value" => "value_type",
                    "iter_difference" => "difference_type",
                    _ => "reference",
                };
                let iterator = [Argument::Type(self.types.decay(ty))];
                match self.trait_member(
                    library::at("std::iterator_traits")?,
                    &iterator,
                    member.into(),
                ) {
                    Entity::Type(ty) => ty,
                    Entity::Missing => Type::INVALID,
                    _ => return None,
                }
            }
            "result_of" if let TypeKind::Function(callee, parameters, _) = &kind => {
                self.host.call_result(
                    *callee,
                    &Vec::from_iter(parameters.iter().copied().map(Argument::Type)),
                )?
            }
            "add_rvalue_reference" | "add_lvalue_reference" if ty.unqualified() == Type::VOID => ty,
            "add_rvalue_reference" => self.types.rvalue_reference(ty),
            "invoke_result" => self.host.call_result(ty, &arguments[1..])?,
            "decay" => self.types.decay(ty),
            "remove_const" => ty.without_const(),
            "remove_volatile" => ty.without_volatile(),
            "remove_cv" => ty.unqualified(),
            "remove_reference" => self.types.referee(ty),
            "remove_cvref" => self.types.referee(ty).unqualified(),
            "remove_pointer" if self.types.is_pointer(ty) && !self.types.is_iterator(ty) => {
                self.types.element(ty)
            }
            "remove_extent" if matches!(kind, TypeKind::Array(..)) => self.types.element(ty),
            "remove_all_extents" if matches!(kind, TypeKind::Array(..)) => {
                return self.transformed(name, &[Argument::Type(self.types.element(ty))]);
            }
            "remove_pointer" | "remove_extent" | "remove_all_extents" => ty,
            "add_const" => ty.const_if(!self.types.is_reference(ty)),
            "add_volatile" | "add_cv" if self.types.is_reference(ty) => ty,
            "add_volatile" | "add_cv" => ty.volatile().const_if(name == "add_cv"),
            "add_pointer" => self.types.pointer(ty),
            "add_lvalue_reference" => self.types.reference(ty),
            "make_signed" | "make_unsigned" if !ty.is_volatile() => {
                let number = match kind {
                    // Of two types of one size, an enumeration gets the one of lower rank.
                    TypeKind::Enum(id) => self.underlying_type(id).filter(|it| it.bytes() < 8),
                    _ => ty.builtin(),
                };
                Type::of(with_sign(number?, name == "make_unsigned")?).const_if(ty.is_const())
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
                    } else if self.types.is_pointer(a) && self.types.is_pointer(b) {
                        let (to_a, to_b) = (self.types.element(a), self.types.element(b));
                        (to_a.constant() == to_b.constant()
                            && !self.types.is_iterator(a)
                            && !self.types.is_iterator(b))
                        .then_some(if to_a.is_const() { a } else { b })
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

pub(super) fn with_sign(builtin: Builtin, unsigned: bool) -> Option<Builtin> {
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
