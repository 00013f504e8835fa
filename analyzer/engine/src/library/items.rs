//! What a name of the SYCL or standard library means.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use syclcheck_front::preprocess::Symbol;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::UsmKind;

use super::effects::{Description, Returns, takes};
use super::{Words, compat, mpi, oneapi, standard, sycl};

/// A namespace, what the names mean, and the names, separated by spaces.
pub(super) type Row = (&'static str, Kind, &'static str);

#[derive(Debug)]
pub struct Item {
    pub namespace: &'static str,
    pub name: &'static str,
    pub kind: Kind,
}

impl Item {
    pub fn path(&self) -> &'static str {
        match self.namespace {
            "" => self.name,
            namespace => Symbol::joined(&[namespace, "::", self.name]).as_str(),
        }
    }

    pub fn is_sycl(&self) -> bool {
        self.namespace.starts_with("sycl")
    }

    pub fn is_toolkit(&self) -> bool {
        is_toolkit(self.namespace)
    }

    /// The underlying type of an enumeration. `std::byte` is one, although its operators are
    /// modelled as a class's.
    pub fn underlying_type(&self) -> Option<Builtin> {
        match self.kind {
            Kind::Enum(_) => Some(sycl::underlying_type(self.name)),
            _ => (self.path() == "std::byte").then_some(Builtin::UnsignedChar),
        }
    }
}

/// Whether the namespace is of a library that is built on SYCL. The tables list only some of its
/// names, and a project may have its own copy.
pub fn is_toolkit(path: &str) -> bool {
    matches!(
        path.split("::").next(),
        Some("dpct" | "syclcompat" | "oneapi")
    )
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Item {}

impl Hash for Item {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Namespace,
    /// Another name for the item at this path.
    Alias(&'static str),
    /// Another name for the item of the same name in this namespace.
    From(&'static str),
    Scalar(Builtin),
    Enum(&'static [(&'static str, i64)]),
    Class(Class),
    /// `global_ptr<T>` and similar aliases: a `multi_ptr` with this enumerator of `address_space`.
    PointerAlias(i64),
    /// An alias of a pointer to the class at this path.
    PointerTo(&'static str),
    /// A constant object of the class at this path. Template arguments pass on to the class.
    Object(&'static str),
    Function(Function),
    /// A type trait, with its `_t` and `_v` forms.
    Trait,
    /// An `info` descriptor whose answer has this type.
    Descriptor(Builtin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Buffer,
    Accessor,
    HostAccessor,
    LocalAccessor,
    Queue,
    Handler,
    Event,
    Range,
    Id,
    NdRange,
    Item,
    NdItem,
    Group,
    SubGroup,
    HierarchicalItem,
    KernelHandler,
    Stream,
    Vec,
    Marray,
    /// A class that represents a number of this many bytes.
    Number(u8),
    MultiPtr,
    Annotated,
    AtomicRef,
    Reducer,
    /// An access tag, with the enumerators of its mode and target.
    Tag(i64, i64),
    Property,
    PropertyList,
    AccessorPropertyList,
    Properties,
    LaunchConfig,
    UsmAllocator,
    Pipe,
    /// A device policy of oneDPL.
    Policy,
    /// dpct's `global_memory<T, Dimensions>` and similar classes.
    DeviceMemory(UsmKind),
    /// `command_graph`, which records a queue's commands in place of running them.
    CommandGraph,
    /// Intel's `ac_int<Width, Signed>` and `ac_fixed<Width, Integer, Signed, ..>`.
    ExactWidth,
    Vector,
    Array,
    Span,
    InitializerList,
    SharedPointer,
    UniquePointer,
    Pair,
    Tuple,
    Function,
    Complex,
    IntegralConstant,
    IntegerSequence,
    NumericLimits,
    OutputStream,
    /// A class with no data.
    Empty,
    /// It has no data, and is no template.
    Marker,
    /// A class that can't be copied to a device, and can't reach the program's memory.
    HostOnly,
    /// A class that can't reach the program's memory, and whose layout is not modelled.
    Inert,
    /// A class of which only the name is known.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// A function whose effects a table row describes, so that it needs no model.
    Described(Description),
    /// A function of MPI or of a library that is built on SYCL: each overload, in the format of
    /// `summary.rs`.
    Summarized(&'static [Words<'static>]),
    /// `printf` and similar functions, whose format says what is done with each argument.
    Print(Output),
    /// `get_pointer_type`.
    PointerKind,
    Minimum,
    Maximum,
    Move,
    Forward,
    AddressOf,
    Declval,
    Swap,
    Get,
    MakeTuple,
    Tie,
    JoinTuples,
    AsConst,
    Apply,
    Invoke,
    MakeSmartPointer,
    /// `std::begin(c)`, which is `c.begin()`.
    MemberCall,
    Advance,
    Distance,
    /// `malloc` and `aligned_alloc`: C's, or SYCL's if they are passed a queue or context.
    Allocate(Allocator),
    AllocateZeroed,
    /// `posix_memalign`.
    AllocateInto,
    Free,
    CopyBytes,
    SetBytes,
    /// An algorithm over iterators, with the roles of its arguments: see `models/algorithms.rs`.
    Algorithm(&'static str),
    Exit,
    Abort,
    Throw,
    Assert,
    Reduction,
    /// `submit(q, ..)` or `single_task(q, ..)`: the member of that name, on the first argument.
    Enqueue,
    PointerCast,
    GroupLocalMemory,
    /// `make_buffer<Backend, T, Dimensions>`.
    MakeBuffer,
}

/// The arguments that precede a format string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Nothing,
    File,
    /// The buffer to write, and then this many more arguments.
    Text(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocator {
    /// None if an argument gives the kind, or for C's heap.
    pub kind: Option<UsmKind>,
    /// An alignment argument precedes the size.
    pub is_aligned: bool,
    /// The function returns an `annotated_ptr`.
    pub is_annotated: bool,
}

impl Allocator {
    /// `malloc`.
    pub const HOST: Allocator = Allocator::of(None);

    pub(super) const fn of(kind: Option<UsmKind>) -> Self {
        Allocator {
            kind,
            is_aligned: false,
            is_annotated: false,
        }
    }

    pub(super) const fn aligned(self) -> Self {
        Allocator {
            is_aligned: true,
            ..self
        }
    }

    pub(super) const fn annotated(self) -> Self {
        Allocator {
            is_annotated: true,
            ..self
        }
    }
}

/// A function that needs no model.
pub(super) const fn described(arguments: &'static str, returns: Returns) -> Kind {
    Kind::Function(Function::Described(takes(arguments, returns)))
}

pub(super) const fn by_reference(arguments: &'static str, returns: Returns) -> Kind {
    Kind::Function(Function::Described(
        takes(arguments, returns).by_reference(),
    ))
}

pub(super) const fn summarized(overloads: &'static [Words<'static>]) -> Kind {
    Kind::Function(Function::Summarized(overloads))
}

type Table = FxHashMap<(&'static str, &'static str), Item>;

static ITEMS: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::with_capacity_and_hasher(2500, Default::default());
    let all = [
        sycl::ROWS,
        standard::ROWS,
        compat::ROWS,
        oneapi::ROWS,
        mpi::ROWS,
    ];
    for &(namespace, kind, names) in all.into_iter().flatten() {
        for name in names.split_ascii_whitespace() {
            table.insert(
                (namespace, name),
                Item {
                    namespace,
                    name,
                    kind,
                },
            );
        }
    }
    table
});

/// The item, with aliases followed. `std` also holds the C library's global names.
pub fn find(namespace: &'static str, name: &'static str) -> Option<&'static Item> {
    let item = match ITEMS.get(&(namespace, name)) {
        None if namespace == "std" => ITEMS
            .get(&("", name))
            .filter(|item| !matches!(item.kind, Kind::Namespace))?,
        found => found?,
    };
    match item.kind {
        Kind::Alias(path) => at(path),
        Kind::From(namespace) => find(namespace, name),
        _ => Some(item),
    }
}

pub fn at(path: &'static str) -> Option<&'static Item> {
    let start = path
        .bytes()
        .rposition(|byte| byte == b':')
        .map_or(0, |at| at + 1);
    find(&path[..start.saturating_sub(2)], &path[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_alias_and_object_leads_to_an_item() {
        for (&(namespace, name), item) in ITEMS.iter() {
            assert!(find(namespace, name).is_some(), "{namespace}::{name}");
            if let Kind::Function(Function::Described(description)) = item.kind {
                assert!(description.is_well_formed(), "{namespace}::{name}");
            }
            if let Kind::Function(Function::Summarized(overloads)) = item.kind {
                for &words in overloads {
                    let fault = crate::library::Summary::parse(words).err();
                    assert_eq!(fault, None, "{namespace}::{name}");
                }
            }
            if let Kind::Object(class) | Kind::PointerTo(class) = item.kind {
                assert!(at(class).is_some(), "{class}");
            }
        }
    }

    #[test]
    fn old_and_new_spellings_are_one_item() {
        assert_eq!(at("cl::sycl"), at("sycl"));
        assert_eq!(at("sycl::access_mode"), at("sycl::access::mode"));
        assert_eq!(at("std::size_t"), at("size_t"));
    }
}
