//! One parameter of a kernel.

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::{AddressSpace, Properties, Target};

/// The `buffer_location` of a parameter that has none.
pub const NO_LOCATION: i32 = -1;

/// The size and alignment of `size_t` on every target.
pub(crate) const INDEX_BYTES: u64 = 8;

/// The size and alignment of the host's handle of an image or a sampler.
const HANDLE_BYTES: u64 = 8;

/// One parameter of a kernel. A fact that is absent is unknown, or doesn't apply.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Parameter {
    /// The capture or member that it comes from. The parts of one accessor share a name.
    pub name: String,
    /// The way from the capture to a member of a split struct or array, such as `pair.left[1]`.
    pub path: Option<String>,
    /// How it is passed.
    pub kind: Kind,
    /// What it is for.
    pub role: Role,
    /// The C++ type of a value, or of what a pointer points to. For people to read.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// A value's size in bytes.
    pub size: Option<u64>,
    /// A value's alignment in bytes.
    pub alignment: Option<u64>,
    /// What sort of type a value has.
    pub class: Option<Class>,
    /// The size in bytes of what a pointer points to.
    pub element_size: Option<u64>,
    /// What sort of type a pointer points to.
    pub element_class: Option<Class>,
    /// The dimensions of the accessor that this is a part of, from 0 to 3, or of an image.
    pub dimensions: Option<u8>,
    /// The memory that a pointer points into.
    pub address_space: Option<AddressSpace>,
    /// The number of `address_space` on the sidecar's target.
    pub address_space_number: Option<u32>,
    /// For a pointer or an image: the accessor's type allows no write. Any other image is write-only.
    #[serde(default)]
    pub read_only: bool,
    /// For a pointer: the accessor's type has the `no_alias` property.
    #[serde(default)]
    pub no_alias: bool,
    /// For `accessor-data`: whether the type has the `no_offset` property.
    pub no_offset: Option<bool>,
    /// The index of the board's memory that a pointer points into, or -1.
    pub buffer_location: i32,
    /// For a `usm` or `annotated` pointer: its allocation, if proved the same for every launch.
    pub allocation: Option<Allocation>,
    /// For an `accessor-offset`: whether it is zero, if proved for every launch.
    pub always_zero: Option<bool>,
    /// For an `annotated` parameter: the properties in its type, if all are known.
    pub properties: Option<Properties>,
    /// For a scalar `capture` that is proved constant: its value, in decimal or as `true` or `false`.
    pub constant: Option<String>,
    /// For an aggregate: the offset in bytes of each pointer in it, if all are known.
    pub pointer_offsets: Option<Vec<u64>>,
    /// For an aggregate: the class of the one number that it consists of, or else `aggregate`.
    pub unwrapped_class: Option<Class>,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// An address in one of the device's address spaces.
    Pointer,
    /// A copy of the host's bytes.
    Value,
}

/// What a parameter is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// The first part of an accessor or a local accessor: the start of its memory.
    AccessorData,
    /// The second part: the extent that is accessed.
    AccessorRange,
    /// The third part: the extent of the whole buffer.
    AccessorMemoryRange,
    /// The fourth part: where in the buffer the accessed range starts.
    AccessorOffset,
    /// A captured value, or a member of a functor or a split struct.
    Capture,
    /// A raw pointer.
    Usm,
    /// An `annotated_arg` or `annotated_ptr`.
    Annotated,
    /// One of the 13 parts of a `stream`.
    Stream,
    /// The pointer that a `kernel_handler` adds.
    SpecializationConstants,
    /// An accessor of an ESIMD kernel: the start of its buffer, with no ranges.
    Buffer,
    /// A `work_group_memory`, or a local accessor of an ESIMD kernel: the start of its memory.
    LocalMemory,
    /// An accessor of an `image`.
    Image,
    /// A `sampler`.
    Sampler,
}

impl Role {
    /// The spelling in a sidecar.
    pub const fn name(self) -> &'static str {
        match self {
            Self::AccessorData => "accessor-data",
            Self::AccessorRange => "accessor-range",
            Self::AccessorMemoryRange => "accessor-memory-range",
            Self::AccessorOffset => "accessor-offset",
            Self::Capture => "capture",
            Self::Usm => "usm",
            Self::Annotated => "annotated",
            Self::Stream => "stream",
            Self::SpecializationConstants => "specialization-constants",
            Self::Buffer => "buffer",
            Self::LocalMemory => "local-memory",
            Self::Image => "image",
            Self::Sampler => "sampler",
        }
    }
}

/// A sort of type. An enum has the class of its underlying type, unless that is `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Class {
    /// A signed integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// A built-in floating-point type.
    Float,
    /// `bool`.
    Bool,
    /// An enum whose underlying type is `bool`. LLVM passes it as one bit, and a `bool` as eight.
    BoolEnum,
    /// A class, union or array; `half`, `vec`, `range` and `id` are classes.
    Aggregate,
    /// The handle of an image or a sampler, which only the device's runtime can make.
    Opaque,
}

/// The kind of a USM allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Allocation {
    /// From `malloc_device`.
    Device,
    /// From `malloc_host`.
    Host,
    /// From `malloc_shared`.
    Shared,
}

impl Parameter {
    fn new(name: String, kind: Kind, role: Role) -> Self {
        Self {
            name,
            path: None,
            kind,
            role,
            type_name: None,
            size: None,
            alignment: None,
            class: None,
            element_size: None,
            element_class: None,
            dimensions: None,
            address_space: None,
            address_space_number: None,
            read_only: false,
            no_alias: false,
            no_offset: None,
            buffer_location: NO_LOCATION,
            allocation: None,
            always_zero: None,
            properties: None,
            constant: None,
            pointer_offsets: None,
            unwrapped_class: None,
        }
    }

    /// A pointer into `space`.
    pub fn pointer(
        name: impl Into<String>,
        role: Role,
        space: AddressSpace,
        target: Target,
    ) -> Self {
        Self {
            address_space: Some(space),
            address_space_number: Some(space.number(target)),
            ..Self::new(name.into(), Kind::Pointer, role)
        }
    }

    /// A value, with its size and alignment in bytes.
    pub fn value(
        name: impl Into<String>,
        role: Role,
        class: Class,
        size: u64,
        alignment: u64,
    ) -> Self {
        Self {
            size: Some(size),
            alignment: Some(alignment),
            class: Some(class),
            ..Self::new(name.into(), Kind::Value, role)
        }
    }

    /// An image of 1 to 3 dimensions, which the kernel either reads or writes.
    pub fn image(name: impl Into<String>, dimensions: u8, read_only: bool) -> Self {
        Self {
            dimensions: Some(dimensions),
            read_only,
            ..Self::value(name, Role::Image, Class::Opaque, HANDLE_BYTES, HANDLE_BYTES)
        }
    }

    /// A sampler.
    pub fn sampler(name: impl Into<String>) -> Self {
        Self::value(
            name,
            Role::Sampler,
            Class::Opaque,
            HANDLE_BYTES,
            HANDLE_BYTES,
        )
    }

    /// The four parameters of the accessor whose pointer is `self`.
    pub fn into_accessor(mut self, dimensions: u8) -> [Self; 4] {
        self.dimensions = Some(dimensions);
        // An accessor of no dimensions passes ranges of one.
        let size = INDEX_BYTES * u64::from(dimensions.max(1));
        let [range, memory_range, offset] = ACCESSOR_VALUES.map(|role| Self {
            path: self.path.clone(),
            dimensions: self.dimensions,
            ..Self::value(&self.name, role, Class::Aggregate, size, INDEX_BYTES)
        });
        [self, range, memory_range, offset]
    }

    /// The 13 parameters of a `stream`: three accessors into `space`, and a size.
    pub fn stream(name: &str, space: AddressSpace, target: Target) -> Vec<Self> {
        let buffers = [
            ("char", Class::Signed, 1),
            ("unsigned int", Class::Unsigned, 4),
            ("char", Class::Signed, 1),
        ];
        let accessors = buffers.into_iter().flat_map(|(element, class, size)| {
            let data = Self {
                type_name: Some(element.to_owned()),
                element_class: Some(class),
                element_size: Some(size),
                ..Self::pointer(name, Role::Stream, space, target)
            };
            data.into_accessor(1)
        });
        let flush_size = Self::value(
            name,
            Role::Stream,
            Class::Unsigned,
            INDEX_BYTES,
            INDEX_BYTES,
        );
        let role = Role::Stream;
        let parts = accessors.map(|part| Self { role, ..part });
        parts.chain([flush_size]).collect()
    }
}

/// The roles that follow an accessor's pointer.
pub(crate) const ACCESSOR_VALUES: [Role; 3] = [
    Role::AccessorRange,
    Role::AccessorMemoryRange,
    Role::AccessorOffset,
];

// By hand, because a parameter's kind and role decide whether an unset fact is null or absent.
impl Serialize for Parameter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &self.name)?;
        entry_if_known(&mut map, "path", &self.path)?;
        map.serialize_entry("kind", &self.kind)?;
        map.serialize_entry("role", &self.role)?;
        entry_if_known(&mut map, "type", &self.type_name)?;
        entry_if_known(&mut map, "size", &self.size)?;
        entry_if_known(&mut map, "alignment", &self.alignment)?;
        entry_if_known(&mut map, "class", &self.class)?;
        entry_if_known(&mut map, "element_size", &self.element_size)?;
        entry_if_known(&mut map, "element_class", &self.element_class)?;
        entry_if_known(&mut map, "dimensions", &self.dimensions)?;
        entry_if_known(&mut map, "address_space", &self.address_space)?;
        entry_if_known(&mut map, "address_space_number", &self.address_space_number)?;
        if self.kind == Kind::Pointer || self.role == Role::Image {
            map.serialize_entry("read_only", &self.read_only)?;
        }
        if self.kind == Kind::Pointer {
            map.serialize_entry("no_alias", &self.no_alias)?;
        }
        if self.role == Role::AccessorData {
            map.serialize_entry("no_offset", &self.no_offset)?;
        }
        map.serialize_entry("buffer_location", &self.buffer_location)?;
        if self.kind == Kind::Pointer && matches!(self.role, Role::Usm | Role::Annotated) {
            map.serialize_entry("allocation", &self.allocation)?;
        }
        if self.role == Role::AccessorOffset {
            map.serialize_entry("always_zero", &self.always_zero)?;
        }
        if self.role == Role::Annotated {
            map.serialize_entry("properties", &self.properties)?;
        }
        let is_aggregate = self.class == Some(Class::Aggregate);
        if self.role == Role::Capture && !is_aggregate {
            map.serialize_entry("constant", &self.constant)?;
        }
        if is_aggregate && matches!(self.role, Role::Capture | Role::Annotated) {
            map.serialize_entry("pointer_offsets", &self.pointer_offsets)?;
            map.serialize_entry("unwrapped_class", &self.unwrapped_class)?;
        }
        map.end()
    }
}

fn entry_if_known<M: SerializeMap>(
    map: &mut M,
    key: &str,
    value: &Option<impl Serialize>,
) -> Result<(), M::Error> {
    match value {
        Some(value) => map.serialize_entry(key, value),
        None => Ok(()),
    }
}
