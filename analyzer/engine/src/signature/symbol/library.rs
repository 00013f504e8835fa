//! The library's types as DPC++ and libstdc++ really declare them.

use crate::library::Class;
use std::rc::Rc;
use syclcheck_front::syntax::ast::MEMBER_POINTER;

use syclcheck_front::data_model::{DataModel, StandardLibrary};
use syclcheck_front::syntax::ast::{Builtin, Symbol};

use super::term::{Name, Parent, Term, VOID};
use super::writer;
use crate::library::{Item, Kind, mode, target};

const INT: Term = Term::Code("i");

const BOOL: Term = Term::Code("b");

const CHAR: Term = Term::Code("c");
const LONG: Term = Term::Code("l");

/// The namespace that gives a type an ABI tag, as it is mangled.
pub const TAGGED: &str = "7__cxx11";

/// The type with its default arguments.
pub fn term(item: &'static Item, given: Vec<Term>, model: &DataModel) -> Option<Term> {
    // A buffer's last argument is spelled with the standard library's traits.
    let names_standard_library = !item.is_sycl() || item.name == "buffer";
    if names_standard_library && model.standard_library != StandardLibrary::Libstdcxx {
        return None;
    }
    if let (MEMBER_POINTER, [member, class]) = (item.name, given.as_slice()) {
        return Some(Term::MemberPointer([class.clone(), member.clone()].into()));
    }
    if matches!(item.kind, Kind::Trait) {
        return trait_class(item, given, model);
    }
    let mut list = List::new(given, model);
    let path = item.path();
    let path = match path {
        _ if let Kind::Class(Class::Tag(mode, target)) = item.kind => {
            list.value(plain("sycl::access::mode"), Some(mode))?;
            match target {
                target::DEVICE => "sycl::mode_tag_t",
                _ => list
                    .value(plain("sycl::access::target"), Some(target))
                    .map(|_| "sycl::mode_target_tag_t")?,
            }
        }
        "std::ostringstream" | "std::istringstream" | "std::stringstream" => {
            list.all = vec![
                CHAR,
                instance("std::char_traits", [CHAR]),
                instance("std::allocator", [CHAR]),
            ];
            Symbol::joined(&["std::__cxx11::basic_", item.name]).as_str()
        }
        "std::chrono::duration" => {
            list.ty(None)?;
            list.ty(Some(fraction(1))).map(|_| path)?
        }
        _ if let Some(stem) = item.name.strip_suffix("seconds") => {
            let steps = ["", "milli", "micro", "nano"]
                .iter()
                .position(|&it| it == stem)?;
            list.all = vec![LONG, fraction(1000_i128.pow(steps as u32))];
            "std::chrono::duration"
        }
        "std::ostream" => return Some(Term::Code("So")),
        "std::istream" => return Some(Term::Code("Si")),
        _ if let Kind::PointerAlias(space) = item.kind => {
            list.ty(None)?;
            let decorated = plain("sycl::access::decorated");
            list.all.push(Term::Value(
                plain("sycl::access::address_space").into(),
                space.into(),
            ));
            match item.name.split_once('_')?.0 {
                "raw" => list.value(decorated, Some(0)),
                "decorated" => list.value(decorated, Some(1)),
                _ => list.value(decorated, Some(2)),
            }?;
            "sycl::multi_ptr"
        }
        "sycl::async_handler" => {
            list.all = vec![Term::Signature(
                [VOID, plain("sycl::exception_list")].into(),
            )];
            "std::function"
        }
        "std::mt19937" => {
            let numbers = [
                32,
                624,
                397,
                31,
                0x9908_b0df,
                11,
                0xffff_ffff,
                7,
                0x9d2c_5680,
                15,
                0xefc6_0000,
                18,
                1_812_433_253,
            ];
            (list.size_type == Term::Code("m")).then_some(())?;
            list.all.push(list.size_type.clone());
            list.all
                .extend(numbers.map(|it| Term::Value(Term::Code("m").into(), it)));
            "std::mersenne_twister_engine"
        }
        "std::ifstream" | "std::ofstream" | "std::fstream" => {
            list.all = vec![CHAR, instance("std::char_traits", [CHAR])];
            Symbol::joined(&["std::basic_", item.name]).as_str()
        }
        "std::list" => standard_arguments("vector", &mut list).map(|_| "std::__cxx11::list")?,
        "std::string" | "std::string_view" => {
            list.all = vec![CHAR, instance("std::char_traits", [CHAR])];
            if path == "std::string" {
                list.all.push(instance("std::allocator", [CHAR]));
                "std::__cxx11::basic_string"
            } else {
                "std::basic_string_view"
            }
        }
        "ac_int" => list
            .value(INT, None)
            .and(list.value(BOOL, Some(1)))
            .map(|_| path)?,
        "sycl::buffer_allocator" => list.ty(None).map(|_| "sycl::detail::aligned_allocator")?,
        "sycl::half" => "sycl::detail::half_impl::half",
        _ if item.is_sycl() && matches!(item.kind, Kind::Enum(_)) => path,
        _ if item.is_sycl() => {
            sycl_arguments(path.strip_prefix("sycl::")?, &mut list).map(|_| path)?
        }
        _ => standard_arguments(path.strip_prefix("std::")?, &mut list).map(|_| path)?,
    };
    (list.given.len() == 0).then(|| Term::named(name(path), list.all))
}

/// The iterator of a vector.
pub fn iterator(pointer: Term, vector: Term) -> Term {
    instance("__gnu_cxx::__normal_iterator", [pointer, vector])
}

/// A trait with arguments that hold a template parameter. `written` may end in `_t`.
pub fn of_trait(
    item: &'static Item,
    written: &str,
    given: Vec<Term>,
    model: &DataModel,
) -> Option<Term> {
    given.iter().any(Term::is_dependent).then_some(())?;
    let class = trait_class(item, given, model)?;
    Some(if written == item.name {
        class
    } else {
        member_type(class)
    })
}

/// The class that a trait's name stands for, or the type that it is an alias of.
fn trait_class(item: &'static Item, given: Vec<Term>, model: &DataModel) -> Option<Term> {
    const OF_TYPES: &str = "decay negation type_identity tuple_size variant_size alignment_of rank \
        iterator_traits allocator_traits underlying_type make_signed make_unsigned result_of";
    (model.standard_library == StandardLibrary::Libstdcxx && item.namespace == "std")
        .then_some(())?;
    let mut list = List::new(given, model);
    let size_type = list.size_type.clone();
    let types = |list: &mut List, count: usize| {
        (0..count).try_for_each(|_| list.ty(None).map(drop))?;
        list.pack(|it| it.is_type().then_some(it))
    };
    let mut path = item.path();
    match item.name {
        "void_t" => return Some(VOID),
        "index_sequence" => {
            path = "std::integer_sequence";
            list.all.push(size_type.clone());
            list.pack(|it| it.converted(size_type.clone()))?;
        }
        "make_index_sequence" => {
            path = "__make_integer_seq";
            list.all = vec![plain("std::integer_sequence"), size_type.clone()];
            list.value(size_type, None)?;
        }
        "bool_constant" => {
            path = "std::integral_constant";
            list.all.push(BOOL);
            list.value(BOOL, None)?;
        }
        "enable_if" => drop(list.value(BOOL, None).and(list.ty(Some(VOID)))?),
        "conditional" => drop(
            list.value(BOOL, None)
                .and(list.ty(None))
                .and(list.ty(None))?,
        ),
        "tuple_element" | "variant_alternative" => {
            drop(list.value(size_type, None).and(list.ty(None))?)
        }
        "conjunction" | "disjunction" | "common_type" => types(&mut list, 0)?,
        "invoke_result"
        | "is_invocable"
        | "is_constructible"
        | "is_trivially_constructible"
        | "is_nothrow_constructible" => types(&mut list, 1)?,
        "is_invocable_r" => types(&mut list, 2)?,
        name if ["is_", "add_", "remove_"]
            .iter()
            .any(|it| name.starts_with(it))
            || OF_TYPES.split_ascii_whitespace().any(|it| it == name) =>
        {
            while list.given.len() > 0 {
                list.ty(None)?;
            }
        }
        _ => return None,
    }
    (list.given.len() == 0).then(|| Term::named(name(path), list.all))
}

/// A class template as the argument of another template.
pub fn template(item: &'static Item, model: &DataModel) -> Option<Term> {
    let is_named_so = match item.kind {
        Kind::Trait => item.name.starts_with("is_"),
        Kind::Class(
            Class::Buffer
            | Class::Accessor
            | Class::LocalAccessor
            | Class::Vec
            | Class::Marray
            | Class::Range
            | Class::Id
            | Class::Vector
            | Class::Array
            | Class::Pair
            | Class::Tuple
            | Class::Complex
            | Class::SharedPointer
            | Class::UniquePointer
            | Class::IntegerSequence,
        ) => true,
        Kind::Class(Class::Empty) => {
            item.namespace == "std" || item.namespace == "sycl" && item.name.ends_with("imum")
        }
        _ => false,
    };
    (is_named_so && (item.is_sycl() || model.standard_library == StandardLibrary::Libstdcxx))
        .then(|| plain(item.path()))
}

/// `std::ratio<1, denominator>`.
fn fraction(denominator: i128) -> Term {
    instance(
        "std::ratio",
        [1, denominator].map(|it| Term::Value(LONG.into(), it)),
    )
}

fn sycl_arguments(class: &str, list: &mut List) -> Option<()> {
    match class {
        "queue"
        | "handler"
        | "event"
        | "device"
        | "context"
        | "platform"
        | "kernel"
        | "kernel_id"
        | "kernel_handler"
        | "stream"
        | "exception_list"
        | "property_list"
        | "sub_group"
        | "exception"
        | "ext::oneapi::bfloat16"
        | "property::no_init"
        | "property::queue::in_order"
        | "property::queue::enable_profiling"
        | "device_selector" => {}
        "mode_tag_t" => drop(list.value(plain("sycl::access::mode"), None)?),
        "kernel_bundle" => drop(list.value(plain("sycl::bundle_state"), None)?),
        "specialization_id" => drop(list.ty(None)?),
        "range" | "id" | "nd_range" | "nd_item" | "group" | "h_item" => {
            list.value(INT, Some(1))?;
        }
        "item" => {
            list.value(INT, Some(1))?;
            list.value(BOOL, Some(1))?;
        }
        "vec" | "marray" => {
            list.ty(None)?;
            list.value(
                if class == "vec" {
                    INT
                } else {
                    list.size_type.clone()
                },
                None,
            )?;
        }
        "buffer" => {
            let (element, dimensions) = (list.ty(None)?, list.value(INT, Some(1))?);
            let allocator = instance("sycl::detail::aligned_allocator", [without_const(element)?]);
            list.all.extend([allocator, enabled_for(&dimensions)?]);
        }
        "accessor" | "host_accessor" | "local_accessor" => accessor_arguments(class, list)?,
        "ext::oneapi::accessor_property_list" => list.pack(|_| None)?,
        "multi_ptr" => {
            list.ty(None)?;
            list.value(plain("sycl::access::address_space"), None)?;
            list.value(plain("sycl::access::decorated"), Some(2))?;
        }
        "sampler"
        | "image_sampler"
        | "ext::oneapi::experimental::sampled_image_handle"
        | "ext::oneapi::experimental::unsampled_image_handle" => {}
        "image" => {
            list.value(INT, None)?;
            list.all.push(instance(
                "sycl::detail::aligned_allocator",
                [Term::Code("h")],
            ));
        }
        "ext::oneapi::experimental::work_group_memory" => {
            list.ty(None)?;
            let none = instance(
                "sycl::ext::oneapi::experimental::detail::properties_type_list",
                [Term::Pack(Rc::default())],
            );
            list.all.push(instance(
                "sycl::ext::oneapi::experimental::properties",
                [none],
            ));
        }
        "span" => {
            list.span()?;
        }
        "usm_allocator" => {
            list.ty(None)?;
            list.value(plain("sycl::usm::alloc"), None)?;
            list.value(list.size_type.clone(), Some(0))?;
        }
        "atomic_ref" => {
            list.ty(None)?;
            list.value(plain("sycl::memory_order"), None)?;
            list.value(plain("sycl::memory_scope"), None)?;
            list.value(plain("sycl::access::address_space"), Some(6))?;
        }
        "minimum" | "maximum" | "logical_and" | "logical_or" => drop(list.ty(Some(VOID))?),
        _ => return None,
    }
    Some(())
}

fn accessor_arguments(class: &str, list: &mut List) -> Option<()> {
    list.ty(None)?;
    list.value(INT, Some(1))?;
    if class != "local_accessor" {
        // DPC++ has this default for a `const` element too.
        list.value(plain("sycl::access::mode"), Some(mode::READ_WRITE))?;
    }
    if class == "accessor" {
        list.value(plain("sycl::access::target"), Some(target::DEVICE))?;
        list.value(plain("sycl::access::placeholder"), Some(0))?;
        let none = Term::Pack(Rc::default());
        list.ty(Some(instance(
            "sycl::ext::oneapi::accessor_property_list",
            [none],
        )))?;
    }
    Some(())
}

fn standard_arguments(class: &str, list: &mut List) -> Option<()> {
    match class {
        "byte"
        | "mutex"
        | "random_device"
        | "identity"
        | "monostate"
        | "any"
        | "type_index"
        | "type_info"
        | "thread"
        | "exception"
        | "runtime_error"
        | "nullopt_t"
        | "recursive_mutex"
        | "shared_mutex"
        | "condition_variable"
        | "pmr::memory_resource" => {}
        _ if class.ends_with("_iterator_tag") => {}
        "hash"
        | "atomic"
        | "reference_wrapper"
        | "reverse_iterator"
        | "move_iterator"
        | "future"
        | "shared_future"
        | "promise"
        | "valarray"
        | "lock_guard"
        | "unique_lock"
        | "numeric_limits"
        | "pmr::polymorphic_allocator" => drop(list.ty(None)?),
        "bitset" => drop(list.value(list.size_type.clone(), None)?),
        "ratio" => {
            list.value(LONG, None)?;
            list.value(LONG, Some(1))?;
        }
        "stack" | "queue" => {
            let element = list.ty(None)?;
            let allocator = instance("std::allocator", [element.clone()]);
            list.ty(Some(instance("std::deque", [element, allocator])))?;
        }
        "span" => list.span()?,
        "set" | "multiset" | "map" | "multimap" | "unordered_set" | "unordered_map" => {
            let key = list
                .ty(None)
                .filter(|it| !it.is_dependent() || class.ends_with("set"))?;
            let element = match class.ends_with("map") {
                true => instance(
                    "std::pair",
                    [key.clone().qualified(true, false), list.ty(None)?],
                ),
                false => key.clone(),
            };
            let functions: &[_] = match class.starts_with("unordered") {
                true => &["std::hash", "std::equal_to"],
                false => &["std::less"],
            };
            for function in functions {
                list.ty(Some(instance(function, [key.clone()])))?;
            }
            list.ty(Some(instance("std::allocator", [element])))?;
        }
        "allocator" | "default_delete" | "complex" | "shared_ptr" | "initializer_list"
        | "function" | "optional" | "weak_ptr" => drop(list.ty(None)?),
        "plus" | "minus" | "multiplies" | "bit_and" | "bit_or" | "bit_xor" | "less" | "greater"
        | "divides" | "modulus" | "negate" | "logical_and" | "logical_or" | "less_equal"
        | "greater_equal" | "equal_to" | "not_equal_to" => {
            list.ty(Some(VOID))?;
        }
        "vector" | "deque" | "unique_ptr" => {
            let second = match class {
                "unique_ptr" => "std::default_delete",
                _ => "std::allocator",
            };
            let element = list.ty(None)?;
            list.ty(Some(instance(second, [element])))?;
        }
        "array" => {
            list.ty(None)?;
            list.value(list.size_type.clone(), None)?;
        }
        "pair" => {
            list.ty(None)?;
            list.ty(None)?;
        }
        "tuple" | "variant" => list.pack(|it| it.is_type().then_some(it))?,
        "integral_constant" | "integer_sequence" => {
            let ty = list.ty(None)?;
            // A number is not converted to a type that is not known yet.
            let mut values = list.given.as_slice().iter();
            (!ty.is_dependent() || values.all(Term::is_dependent)).then_some(())?;
            match class {
                "integral_constant" => drop(list.value(ty, None)?),
                _ => list.pack(|it| it.converted(ty.clone()))?,
            }
        }
        _ => return None,
    }
    Some(())
}

/// Takes the given arguments one parameter at a time.
struct List {
    size_type: Term,
    given: std::vec::IntoIter<Term>,
    all: Vec<Term>,
}

impl List {
    fn new(given: Vec<Term>, model: &DataModel) -> List {
        List {
            size_type: Term::builtin(model.spelling(Builtin::UnsignedLong)),
            given: given.into_iter(),
            all: Vec::new(),
        }
    }

    fn ty(&mut self, default: Option<Term>) -> Option<Term> {
        let ty = self.given.next().or(default);
        let ty = ty.filter(|it| it.is_type() && !it.is_expansion())?;
        self.all.push(ty.clone());
        Some(ty)
    }

    fn value(&mut self, ty: Term, default: Option<i64>) -> Option<Term> {
        let value = match self.given.next() {
            Some(given) => given.converted(ty).filter(|it| !it.is_expansion())?,
            None => Term::Value(Rc::new(ty), default?.into()),
        };
        self.all.push(value.clone());
        Some(value)
    }

    /// An element type, and an extent that is dynamic by default.
    fn span(&mut self) -> Option<()> {
        self.ty(None)?;
        let extent = self
            .given
            .next()
            .unwrap_or(Term::Value(VOID.into(), u64::MAX.into()));
        self.all.push(extent.converted(self.size_type.clone())?);
        Some(())
    }

    fn pack(&mut self, fit: impl FnMut(Term) -> Option<Term>) -> Option<()> {
        let elements = self.given.by_ref().map(fit).collect::<Option<_>>()?;
        self.all.push(Term::Pack(elements));
        Some(())
    }
}

/// `std::remove_const_t`.
fn without_const(ty: Term) -> Option<Term> {
    match ty {
        _ if ty.is_dependent() => Some(member_type(instance("std::remove_const", [ty]))),
        Term::Derived("K", inner) => Some(Rc::unwrap_or_clone(inner)),
        Term::Derived("VK", _) | Term::Array(..) => None,
        plain => Some(plain),
    }
}

/// A buffer's last argument, `std::enable_if_t<(dimensions > 0) && (dimensions <= 3)>`.
fn enabled_for(dimensions: &Term) -> Option<Term> {
    let Term::ValueParameter(index, ty) = dimensions else {
        return (!dimensions.is_dependent()).then_some(VOID);
    };
    let count = writer::parameter(*index);
    let condition = Term::Expression([Term::text(format!("aagt{count}Li0Ele{count}Li3E"))].into());
    (**ty == INT).then(|| member_type(instance("std::enable_if", [condition, VOID])))
}

fn member_type(owner: Term) -> Term {
    Term::Name(Parent::Scope(owner).child("type"))
}

fn plain(path: &'static str) -> Term {
    Term::Name(name(path))
}

fn instance<const N: usize>(path: &'static str, arguments: [Term; N]) -> Term {
    Term::Instance(name(path), arguments.into())
}

/// All of SYCL lies in the inline namespace `sycl::_V1`.
fn name(path: &'static str) -> Rc<Name> {
    let Some((namespace, last)) = path.rsplit_once("::") else {
        return Parent::Global.child(path);
    };
    let parent = match namespace {
        "std" => Parent::Std,
        "sycl" => Parent::Scope(Term::Name(Parent::Scope(plain("sycl")).child("_V1"))),
        _ => Parent::Scope(plain(namespace)),
    };
    parent.child(last)
}

/// Whether `class name` could refer to a class of the C, C++ or SYCL library, and so declare nothing.
pub fn may_be_library_class(name: &str) -> bool {
    let endings = [
        "_t",
        "_key",
        "_tag",
        "_error",
        "_base",
        "_mutex",
        "_selector",
        "_handle",
    ];
    endings.iter().any(|ending| name.ends_with(ending))
        || ["_", "ur_", "bad_"].iter().any(|it| name.starts_with(it))
        || CLASSES.split_ascii_whitespace().any(|it| it == name)
}

const CLASSES: &str = "any atomic_flag barrier bernoulli_distribution bfloat16 \
    bindless_image_sampler build_options cache_config cl_version combination condition_variable \
    condition_variable_any context context_bound device device_event dirent discard_events \
    dynamic_command_group elem enable_profiling error_category error_code error_condition event \
    event_mode exception exception_list external_mem external_semaphore file_status flock gslice \
    handler image_descriptor image_mem image_sampler in_order include_files \
    initialize_to_identity invalid_argument iovec itimerspec itimerval jthread kernel \
    kernel_handler kernel_id latch lconv locale mem_channel memory_pool monostate mutex \
    nested_exception no_alias no_init no_offset node noinit nontemporal obstack once_flag \
    opportunistic_group option out_of_range path physical_mem pipe platform property_list queue \
    random_data random_device raw_kernel_arg registered_names rlimit rusage sampler save_log \
    sched_param seed_seq sigaction sigevent slice stat steady_clock stream sub_group \
    sub_group_mask system_clock thread timespec timeval timex timezone tm tms type_index \
    type_info use_host_ptr work_group_scratch_size";
