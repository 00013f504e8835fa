//! Property lists, wherever they are written: these facts hold in dead code and in types too.

use syclcheck_front::source::Span;

use super::{AccessorId, Site};

/// All uses of properties in a unit. One source location may be listed many times.
#[derive(Debug, Default)]
pub struct PropertyFacts {
    /// Every list that is built, or formed as a type.
    pub lists: Vec<PropertyList>,
    /// Each list with the object that it is given to. A bare property counts as a plain list.
    pub uses: Vec<(PropertyList, Owner, Site)>,
    /// Every `buffer_location`, in each of its forms.
    pub locations: Vec<LocationUse>,
    pub conversions: Vec<Conversion>,
}

#[derive(Clone, Debug)]
pub struct PropertyList {
    pub kind: ListKind,
    pub properties: Vec<Property>,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListKind {
    /// `property_list`.
    Plain,
    /// `accessor_property_list`.
    Accessor,
    /// `ext::oneapi::experimental::properties`.
    Experimental,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub kind: PropertyKind,
    /// Where the property appears in its list.
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PropertyKind {
    NoInit,
    NoAlias,
    NoOffset,
    /// `ext::intel::buffer_location<N>`.
    Location(Option<i64>),
    /// `ext::intel::experimental::buffer_location<N>`.
    AnnotatedLocation(Option<i64>),
    /// `usm::buffer_location(n)`.
    UsmLocation(Option<i64>),
    /// Any other library property, by its path below `sycl::`, such as `property::queue::in_order`.
    Other(&'static str),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Accessor,
    HostAccessor,
    LocalAccessor,
    Buffer,
    Queue,
    Allocation,
    Reduction,
    /// An `annotated_arg` or `annotated_ptr` type.
    Annotated,
}

/// The property list in an accessor's type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeList {
    /// The type has no list argument.
    Absent,
    List(Vec<PropertyKind>),
    /// The template argument is not a property list. Holds its C++ spelling.
    NotAList(String),
    Unknown,
}

impl TypeList {
    pub fn properties(&self) -> &[PropertyKind] {
        match self {
            TypeList::List(properties) => properties,
            _ => &[],
        }
    }

    pub fn location(&self) -> Option<i64> {
        self.properties()
            .iter()
            .find_map(|property| match property {
                PropertyKind::Location(location) => *location,
                _ => None,
            })
    }
}

#[derive(Clone, Debug)]
pub struct LocationUse {
    pub value: LocationValue,
    /// The location is written as `usm::buffer_location(n)`, which may take a run-time value.
    pub run_time: bool,
    pub site: Site,
    /// The declaration of the variable or template parameter that the value came from.
    pub origin: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocationValue {
    Known(i64),
    /// The value is proved not to be an integer constant expression.
    NotConstant,
    Unknown,
}

/// One accessor type converted to another.
#[derive(Clone, Debug)]
pub struct Conversion {
    pub site: Site,
    pub accessor: AccessorId,
    pub from: TypeList,
    pub to: TypeList,
}

impl PropertyList {
    /// Whether the list has a `wanted` property. None if only an unknown property could be it.
    pub fn holds(&self, wanted: impl Fn(&PropertyKind) -> bool) -> Option<bool> {
        let found = self
            .properties
            .iter()
            .any(|property| wanted(&property.kind));
        (found
            || self
                .properties
                .iter()
                .all(|property| property.kind != PropertyKind::Unknown))
        .then_some(found)
    }

    pub fn holds_named(&self, name: &str) -> Option<bool> {
        self.holds(|kind| matches!(kind, PropertyKind::Other(path) if path.ends_with(name)))
    }
}
