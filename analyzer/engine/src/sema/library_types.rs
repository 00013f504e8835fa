//! The library's classes as types: their default arguments and their member types.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Builtin, Symbol};

use super::entities::Entity;
use super::types::{Argument, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::library::{self, Class, Item, Kind, mode, target};

pub fn is_template(item: &Item) -> bool {
    match item.kind {
        Kind::Class(class) => !matches!(
            class,
            Class::Queue
                | Class::Handler
                | Class::Event
                | Class::SubGroup
                | Class::KernelHandler
                | Class::Stream
                | Class::Number(_)
                | Class::Tag(..)
                | Class::Marker
                | Class::Property
                | Class::PropertyList
                | Class::OutputStream
                | Class::HostOnly
                | Class::Inert
                | Class::Opaque
        ),
        Kind::Trait => !matches!(item.name, "true_type" | "false_type" | "nullptr_t"),
        kind => matches!(kind, Kind::PointerAlias(_)),
    }
}

/// For an alias of the library, the class that it deduces from, and how many of that class's
/// arguments it fixes. A trait that deduces nothing has an empty name.
pub fn deduced_as(item: &Item) -> Option<(&'static str, usize)> {
    match (item.kind, item.name) {
        (Kind::PointerAlias(_), _) => Some(("multi_ptr", 0)),
        (Kind::Trait, "index_sequence") => Some(("integer_sequence", 1)),
        (Kind::Trait, "vector") => Some(("vector", 0)),
        (Kind::Trait, "bool_constant") => Some(("integral_constant", 1)),
        (Kind::Trait, _) => Some(("", 0)),
        _ => None,
    }
}

impl Tables<'_> {
    /// The library class at this path.
    pub fn library(&mut self, path: &'static str, arguments: &[Argument]) -> Type {
        if arguments.is_empty()
            && let Some(&ty) = self.entities.plain_library_types.get(path)
        {
            return ty;
        }
        let ty =
            library::at(path).map_or(Type::UNKNOWN, |item| self.with_defaults(item, arguments));
        if arguments.is_empty() {
            self.entities.plain_library_types.insert(path, ty);
        }
        ty
    }

    /// `range<N>`, `id<N>` or a similar class.
    pub fn dimensioned(&mut self, path: &'static str, dimensions: usize) -> Type {
        self.library(path, &[Argument::dimensions(dimensions)])
    }

    /// Fills in default arguments. Each value takes its parameter's type, so that all spellings of
    /// a type are equal.
    fn with_defaults(&mut self, item: &'static Item, given: &[Argument]) -> Type {
        let mut arguments = Vec::with_capacity(given.len() + 5);
        arguments.extend_from_slice(given);
        let Kind::Class(class) = item.kind else {
            return self.types.intern(TypeKind::Library(item, arguments.into()));
        };
        let element = given.first().map_or(Type::UNKNOWN, Argument::ty);
        for (position, ty, default) in self.value_parameters(class, element) {
            let is_next = position == arguments.len();
            match (arguments.get_mut(position), default) {
                (Some(Argument::Value(given, _)), _) => *given = ty,
                (None, Some(default)) if is_next => {
                    arguments.push(Argument::Value(ty, default.into()))
                }
                _ => {}
            }
        }
        match class {
            Class::Accessor if arguments.len() == 5 => {
                arguments.push(Argument::Type(
                    self.library("sycl::ext::oneapi::accessor_property_list", &[]),
                ));
            }
            Class::Vector if arguments.len() == 1 => {
                arguments.push(Argument::Type(self.library("std::allocator", given)))
            }
            Class::UniquePointer | Class::Buffer => {
                let position = if class == Class::Buffer { 2 } else { 1 };
                while let Some(last) = arguments.len().checked_sub(position + 1)
                    && arguments.last() == self.omitted_defaults(class, element).get(last)
                {
                    arguments.pop();
                }
            }
            Class::ExactWidth if item.name == "ac_int" && !arguments.is_empty() => {
                arguments.resize(2, Argument::Value(Type::BOOL, 1));
                for (argument, wanted) in arguments.iter_mut().zip([Type::INT, Type::BOOL]) {
                    if let Argument::Value(ty, _) = argument {
                        *ty = wanted;
                    }
                }
            }
            Class::Empty if item.name == "ratio" => {
                arguments.resize(2, Argument::int(1));
                for argument in &mut arguments {
                    if let Argument::Value(ty, _) = argument {
                        *ty = Type::of(Builtin::Long);
                    }
                }
            }
            Class::Empty if arguments.is_empty() => arguments.push(Argument::Type(Type::VOID)),
            Class::IntegralConstant | Class::IntegerSequence => {
                for argument in arguments.iter_mut().skip(1) {
                    if let Argument::Value(ty, _) = argument {
                        *ty = element;
                    }
                }
            }
            _ => {}
        }
        self.types.intern(TypeKind::Library(item, arguments.into()))
    }

    /// The defaults of a class's last arguments, which its interned type omits.
    fn omitted_defaults(&mut self, class: Class, element: Type) -> Vec<Argument> {
        let types = match class {
            Class::UniquePointer => {
                vec![self.library("std::default_delete", &[Argument::Type(element)])]
            }
            Class::Buffer => {
                let element = Argument::Type(element.without_const());
                vec![
                    self.library("sycl::buffer_allocator", &[element]),
                    Type::VOID,
                ]
            }
            _ => Vec::new(),
        };
        types.into_iter().map(Argument::Type).collect()
    }

    /// The arguments of a library type, including those that its interned type omits.
    pub(super) fn all_library_arguments(&mut self, ty: Type) -> Vec<Argument> {
        let mut arguments = self.types.library_arguments(ty).to_vec();
        let (class, position) = match self.types.library_class(ty) {
            Some(class @ Class::UniquePointer) => (class, 1),
            Some(class @ Class::Buffer) => (class, 2),
            _ => return arguments,
        };
        if let Some(given) = arguments.len().checked_sub(position) {
            let defaults = self.omitted_defaults(class, arguments[0].ty());
            arguments.extend(defaults.into_iter().skip(given));
        }
        arguments
    }

    /// The position, type and default of each parameter that is a value.
    fn value_parameters(&mut self, class: Class, element: Type) -> Vec<(usize, Type, Option<i64>)> {
        let mut enumeration = |path| self.library(path, &[]);
        let default_mode = if element.is_const() {
            mode::READ
        } else {
            mode::READ_WRITE
        };
        match class {
            Class::Range
            | Class::Id
            | Class::NdRange
            | Class::NdItem
            | Class::Group
            | Class::HierarchicalItem => {
                vec![(0, Type::INT, Some(1))]
            }
            Class::Item => vec![(0, Type::INT, Some(1)), (1, Type::BOOL, Some(1))],
            Class::Buffer | Class::LocalAccessor => vec![(1, Type::INT, Some(1))],
            Class::HostAccessor => vec![
                (1, Type::INT, Some(1)),
                (2, enumeration("sycl::access::mode"), Some(default_mode)),
            ],
            Class::Accessor => vec![
                (1, Type::INT, Some(1)),
                (2, enumeration("sycl::access::mode"), Some(default_mode)),
                (3, enumeration("sycl::access::target"), Some(target::DEVICE)),
                (4, enumeration("sycl::access::placeholder"), Some(0)),
            ],
            Class::MultiPtr => {
                vec![
                    (1, enumeration("sycl::access::address_space"), None),
                    (2, enumeration("sycl::access::decorated"), Some(2)),
                ]
            }
            Class::Vec => vec![(1, Type::INT, None)],
            Class::Marray | Class::Array => vec![(1, Type::SIZE, None)],
            Class::Property => vec![(0, Type::INT, None)],
            _ => Vec::new(),
        }
    }

    pub fn short_vector_type(&mut self, name: Symbol) -> Option<Type> {
        let (class, element, count) = library::short_vector(name.as_str())?;
        let element = element.map_or_else(|| self.library("sycl::half", &[]), Type::of);
        Some(self.library(
            class,
            &[
                Argument::Type(element),
                Argument::Value(Type::INT, count.into()),
            ],
        ))
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn library_type(&mut self, item: &'static Item, given: &[Argument], span: Span) -> Type {
        match item.kind {
            Kind::Scalar(builtin) => Type::of(self.model.of_library(item.name, builtin)),
            Kind::PointerAlias(space) => {
                let decoration = match item.name.split_once('_') {
                    Some(("raw", _)) => Argument::int(0),
                    Some(("decorated", _)) => Argument::int(1),
                    _ => given.get(1).cloned().unwrap_or(Argument::int(2)),
                };
                let element = given.first().cloned().unwrap_or(Argument::Unknown);
                self.library(
                    "sycl::multi_ptr",
                    &[
                        element,
                        Argument::Value(Type::INT, space.into()),
                        decoration,
                    ],
                )
            }
            Kind::Trait => self.trait_type(item, item.name.into(), given),
            _ if item.name == "mode_tag_t" => {
                match given.first().and_then(Argument::value).map(|it| it as i64) {
                    Some(mode::READ) => self.library("sycl tags::read_only", &[]),
                    Some(mode::WRITE) => self.library("sycl tags::write_only", &[]),
                    Some(mode::READ_WRITE) => self.library("sycl tags::read_write", &[]),
                    _ => Type::UNKNOWN,
                }
            }
            Kind::Class(Class::NumericLimits)
                if let [only] = given
                    && let Some(own) =
                        self.own_trait(item, &[Argument::Type(only.ty().unqualified())]) =>
            {
                own
            }
            _ => {
                let ty = self.with_defaults(item, given);
                self.host.note_property_type(ty, span);
                ty
            }
        }
    }

    /// Whether `numeric_limits` is certainly not specialised for the type in an unread header.
    fn lacks_numeric_limits(&self, ty: Type) -> bool {
        self.is_plain_container(ty)
            || self.class_of(ty).is_some()
                && !self.types.is_vague(ty)
                && !self.host.misses_headers()
    }

    /// What `Class::name` is.
    pub fn library_member(&mut self, ty: Type, name: Symbol) -> Entity {
        let Some(item) = self.types.library_item(ty) else {
            return Entity::Unknown;
        };
        let class = match item.kind {
            Kind::Enum(enumerators) => {
                let found = enumerators
                    .iter()
                    .find(|(known, _)| *known == name.as_str());
                return Entity::Constant(ty, found.map(|(_, value)| (*value).into()));
            }
            Kind::Trait => return self.trait_member(item, &self.types.library_arguments(ty), name),
            Kind::Class(class) => class,
            _ => return Entity::UnlistedLibrary,
        };
        let (first, element) = (self.types.type_argument(ty, 0), self.types.element(ty));
        if let Some(member) = self.library_member_type(ty, &name) {
            return Entity::Type(member);
        }
        let value = |position| {
            self.types
                .library_arguments(ty)
                .get(position)
                .and_then(Argument::value)
        };
        match (class, name.as_str()) {
            (Class::Property, "instance") => Entity::Library(item, name),
            (Class::IntegralConstant, "value") => Entity::Constant(first, value(1)),
            (Class::IntegralConstant, "type") => Entity::Type(self.types.model_of(ty)),
            (Class::IntegralConstant | Class::IntegerSequence | Class::Complex, "value_type")
            | (Class::Pair, "first_type") => Entity::Type(first),
            (Class::Pair, "second_type") => Entity::Type(self.types.type_argument(ty, 1)),
            (
                Class::NumericLimits,
                "is_signed" | "is_integer" | "is_specialized" | "has_infinity" | "has_quiet_NaN"
                | "has_signaling_NaN",
            ) if self.lacks_numeric_limits(first) => Entity::Constant(Type::BOOL, Some(0)),
            (
                Class::NumericLimits,
                "digits" | "is_signed" | "is_integer" | "is_specialized" | "has_infinity"
                | "is_iec559" | "has_quiet_NaN" | "has_signaling_NaN",
            ) => limit_constant(first.builtin(), name.as_str()),
            (
                Class::NumericLimits,
                "radix" | "digits10" | "max_digits10" | "max_exponent" | "min_exponent",
            ) => Entity::Constant(
                Type::INT,
                first.builtin().and_then(|it| limit_number(it, &name)),
            ),
            (
                Class::Range
                | Class::Id
                | Class::Item
                | Class::NdItem
                | Class::NdRange
                | Class::Group,
                "dimensions",
            ) => Entity::Constant(Type::INT, value(0)),
            (Class::Empty, "value_type") if item.name == "allocator" => Entity::Type(first),
            (Class::ExactWidth, "width") => Entity::Constant(Type::INT, value(0)),
            _ if element.is_unknown() => Entity::LibraryMember(ty, name),
            (Class::Accessor | Class::HostAccessor, "value_type") => {
                Entity::Type(element.const_if(value(2) == Some(mode::READ.into())))
            }
            (Class::Accessor | Class::HostAccessor | Class::LocalAccessor, "reference") => {
                let is_read = class != Class::LocalAccessor && value(2) == Some(mode::READ.into());
                Entity::Type(self.types.reference(element.const_if(is_read)))
            }
            (_, "value_type" | "element_type") => Entity::Type(element),
            (_, "size_type") => Entity::Type(Type::SIZE),
            (Class::Vec, "difference_type") => Entity::Missing,
            (_, "difference_type") => Entity::Type(Type::of(Builtin::Long)),
            _ => Entity::LibraryMember(ty, name),
        }
    }
}

fn limit_constant(builtin: Option<Builtin>, name: &str) -> Entity {
    match name {
        "digits" => {
            let integer =
                builtin.filter(|builtin| builtin.is_integer() && *builtin != Builtin::Bool);
            let digits = match builtin {
                Some(Builtin::Float) => Some(24),
                Some(Builtin::Double) => Some(53),
                _ => integer.map(|it| i128::from(8 * it.bytes()) - i128::from(!it.is_unsigned())),
            };
            Entity::Constant(Type::INT, digits)
        }
        "is_specialized" | "has_infinity" | "is_iec559" | "has_quiet_NaN" | "has_signaling_NaN" => {
            let standard = builtin.filter(|&it| !matches!(it, Builtin::Void | Builtin::Float16));
            Entity::Constant(
                Type::BOOL,
                standard.map(|it| (name == "is_specialized" || it.is_float()).into()),
            )
        }
        "is_signed" => Entity::Constant(
            Type::BOOL,
            builtin.map(|builtin| (!builtin.is_unsigned()).into()),
        ),
        _ => Entity::Constant(
            Type::BOOL,
            builtin.map(|builtin| builtin.is_integer().into()),
        ),
    }
}

fn limit_number(builtin: Builtin, name: &str) -> Option<i128> {
    let [digits10, max_digits10, max_exponent, min_exponent] = match builtin {
        Builtin::Float => [6, 9, 128, -125],
        Builtin::Double => [15, 17, 1024, -1021],
        Builtin::Bool => [0; 4],
        _ if builtin.is_integer() => {
            let bits = i128::from(8 * builtin.bytes()) - i128::from(!builtin.is_unsigned());
            [bits * 643 / 2136, 0, 0, 0]
        }
        _ => return None,
    };
    Some(match name {
        "digits10" => digits10,
        "max_digits10" => max_digits10,
        "max_exponent" => max_exponent,
        "min_exponent" => min_exponent,
        _ => 2,
    })
}
