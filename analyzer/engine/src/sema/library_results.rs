//! The types that the library's functions return, where no model gives their values.

use syclcheck_front::syntax::ast::{BinaryOperator, Builtin};

use super::Tables;
use super::types::{Argument, Type, TypeKind};
use crate::library::{Class, MATH};

const FLOAT: Type = Type::of(Builtin::Float);
const DOUBLE: Type = Type::of(Builtin::Double);
const DIFFERENCE: Type = Type::of(Builtin::Long);
const UNSIGNED: Type = Type::of(Builtin::UnsignedInt);

/// The functions of `<cmath>` whose result has the type of their first argument alone.
const SCALING: &str = "ldexp scalbn frexp modf logb nearbyint";
const CLASSIFYING: &str = "isnan isinf isfinite isnormal signbit";
const SEARCHING: &str = "find find_if find_if_not min_element max_element lower_bound upper_bound \
    unique remove remove_if partition adjacent_find search";

fn is_among(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|it| it == name)
}

impl Tables<'_> {
    /// The result type of a function in `namespace`, which is `std`, `sycl` or empty.
    pub fn function_result(
        &mut self,
        namespace: &str,
        name: &str,
        explicit: &[Argument],
        given: &[Type],
    ) -> Option<Type> {
        let given = Vec::from_iter(given.iter().map(|&it| self.types.decay(it)));
        match namespace {
            "std" => self.standard_result(name, explicit, &given),
            "sycl" => self.sycl_result(name, *given.first()?),
            _ => c_result(name, &given),
        }
    }

    fn standard_result(
        &mut self,
        name: &str,
        explicit: &[Argument],
        given: &[Type],
    ) -> Option<Type> {
        let first = *given.first()?;
        if self.types.library_class(first) == Some(Class::Complex) {
            return match name {
                "abs" | "real" | "imag" | "norm" | "arg" => {
                    Some(self.types.type_argument(first, 0))
                }
                _ => {
                    (given.len() == 1 && (name == "conj" || is_among(MATH, name))).then_some(first)
                }
            };
        }
        let is_float = first.builtin().is_some_and(Builtin::is_float);
        let iterates = self.types.is_pointer(first);
        Some(match (name, given) {
            ("real" | "imag" | "norm", [_]) if is_float => first,
            ("polar", _) if is_float => self.library("std::complex", &[Argument::Type(first)]),
            ("ilogb" | "fpclassify" | "popcount" | "countl_zero" | "countr_zero", _) => Type::INT,
            ("gcd" | "lcm", [a, b]) if a == b => *a,
            ("gcd" | "lcm", [a, b]) => Type::of(a.builtin()?.common(b.builtin()?)),
            ("exchange" | "launder" | "bit_ceil" | "bit_floor", _) => first,
            ("midpoint", [a, b]) if a == b => first,
            ("lerp", [_, b, c]) if is_float && [*b, *c] == [first; 2] => first,
            ("ssize", [_]) => DIFFERENCE,
            ("get_if", [_]) => {
                let variant = self.types.element(first);
                let held = self.standard_result("get", explicit, &[variant])?;
                self.types.pointer(held.const_if(variant.is_const()))
            }
            ("any_cast", [_]) if !iterates => explicit.first()?.ty(),
            ("get", [_]) => {
                let all = self.alternatives(first)?;
                let position = explicit.first()?.value();
                position.map_or(Some(explicit[0].ty()), |it| all.get(it as usize).copied())?
            }
            (
                "static_pointer_cast"
                | "dynamic_pointer_cast"
                | "const_pointer_cast"
                | "reinterpret_pointer_cast",
                [_],
            ) => self.library("std::shared_ptr", explicit.get(..1)?),
            ("make_optional", [_]) if explicit.is_empty() => {
                self.library("std::optional", &[Argument::Type(first)])
            }
            ("has_single_bit", [_]) => Type::BOOL,
            ("to_string", [_]) => self.library("std::string", &[]),
            ("bit_width", [_]) => Type::INT,
            ("tuple_cat", _) => {
                let each: Option<Vec<_>> =
                    given.iter().map(|&it| self.tuple_elements(it)).collect();
                let all = Vec::from_iter(each?.concat().into_iter().map(Argument::Type));
                self.library("std::tuple", &all)
            }
            ("count" | "count_if" | "distance", _) if iterates => DIFFERENCE,
            ("reduce", [_, _]) if iterates => self.types.element(first).unqualified(),
            ("accumulate" | "reduce", [_, _, initial, ..]) if iterates => *initial,
            ("inner_product", [_, _, _, initial, ..]) => *initial,
            ("transform_reduce", [_, _, initial, _, _]) if iterates => *initial,
            ("transform_reduce", [_, _, _, initial] | [_, _, _, initial, _, _]) if iterates => {
                *initial
            }
            _ if iterates && given.len() > 1 && is_among(SEARCHING, name) => first,
            _ if first.builtin().is_some() && is_among(CLASSIFYING, name) => Type::BOOL,
            _ if is_among(SCALING, name) => {
                Some(if is_float { first } else { DOUBLE }).filter(|_| first.builtin().is_some())?
            }
            _ => return None,
        })
    }

    fn sycl_result(&mut self, name: &str, first: Type) -> Option<Type> {
        let is_number = first.builtin().is_some();
        match name {
            "dot" | "length" | "distance" | "fast_length" | "fast_distance" => Some(if is_number {
                first
            } else {
                self.types.element(first)
            }),
            _ => (is_number && is_among(CLASSIFYING, name)).then_some(Type::BOOL),
        }
    }

    /// The result type of a member function of a library class.
    pub fn method_result(
        &mut self,
        object: Type,
        name: &str,
        explicit: &[Argument],
        given: &[Type],
    ) -> Option<Type> {
        let class = self.types.library_item(object)?.name;
        let first = self.types.type_argument(object, 0);
        if let Some(element) = self.container_element(object) {
            return self.container_result(object, element, name);
        }
        Some(match (class, name) {
            ("optional", "value") => self.types.reference(first.const_if(object.is_const())),
            ("weak_ptr", "lock") | ("enable_shared_from_this", "shared_from_this") => {
                let is_const = name != "lock" && object.is_const();
                self.library(
                    "std::shared_ptr",
                    &[Argument::Type(first.const_if(is_const))],
                )
            }
            ("stack", "top") | ("queue", "front" | "back")
                if !self.types.library_item(object)?.is_sycl() =>
            {
                self.types.reference(first.const_if(object.is_const()))
            }
            ("stack" | "queue" | "priority_queue", "empty") => Type::BOOL,
            ("stack" | "queue" | "priority_queue", "size") => Type::SIZE,
            ("queue" | "device" | "context" | "platform", "get_backend") => {
                self.library("sycl::backend", &[])
            }
            ("reference_wrapper", "get") => self.types.reference(first),
            ("optional", "value_or")
            | ("atomic", "load" | "exchange" | "fetch_add" | "fetch_sub") => first,
            ("optional", "has_value") | ("bitset", "test" | "any" | "all" | "none") => Type::BOOL,
            ("variant", "index") | ("bitset", "count" | "size") => Type::SIZE,
            ("string" | "string_view", "rfind" | "find_first_of" | "find_last_of") => Type::SIZE,
            ("string" | "string_view", "compare") => Type::INT,
            (
                "string" | "string_view",
                "c_str" | "data" | "operator[]" | "at" | "front" | "back",
            ) => {
                let is_const = object.is_const() || class != "string" || name == "c_str";
                let letter = Type::of(self.model.of_keyword(Builtin::Char)).const_if(is_const);
                match name {
                    "c_str" | "data" => self.types.pointer(letter),
                    _ => self.types.reference(letter),
                }
            }
            ("span", "subspan" | "first" | "last") if explicit.is_empty() => {
                let item = self.types.library_item(object)?;
                let path = if item.is_sycl() {
                    "sycl::span"
                } else {
                    "std::span"
                };
                self.library(path, &[Argument::Type(first)])
            }
            ("string" | "string_view", "substr") => object.unqualified(),
            ("stringstream" | "ostringstream", "str") if given.is_empty() => {
                self.library("std::string", &[])
            }
            ("unique_ptr", "get_deleter") => {
                let deleter = self.all_library_arguments(object).get(1)?.ty();
                self.types.reference(deleter.const_if(object.is_const()))
            }
            ("thread", "hardware_concurrency") | ("random_device", "operator()") => UNSIGNED,
            ("mt19937" | "mt19937_64", "operator()") => Type::SIZE,
            ("uniform_int_distribution", "operator()") if self.has_no_arguments(object) => {
                Type::INT
            }
            ("uniform_real_distribution" | "normal_distribution", "operator()")
                if self.has_no_arguments(object) =>
            {
                DOUBLE
            }
            ("function", "operator()") => match *self.types.kind(first) {
                TypeKind::Function(result, ..) => result,
                _ => return None,
            },
            (_, "operator()") if let Some(result) = self.result_on_vectors(object, given) => result,
            ("plus" | "minus" | "multiplies" | "divides" | "minimum" | "maximum", "operator()") => {
                match given {
                    _ if first != Type::VOID => first,
                    [a, b] if !class.ends_with("imum") => {
                        Type::of(a.builtin()?.promoted().common(b.builtin()?.promoted()))
                    }
                    _ => return None,
                }
            }
            ("device" | "platform", "get_info") => {
                let descriptor = explicit.first()?.ty();
                match self.types.library_item(descriptor)?.name {
                    "name" | "vendor" | "version" | "driver_version" => {
                        self.library("std::string", &[])
                    }
                    "device_type" => self.library("sycl::info::device_type", &[]),
                    "sub_group_sizes" => self.library("std::vector", &[Argument::Type(Type::SIZE)]),
                    "max_work_item_sizes" => match self.types.value_argument(descriptor, 0) {
                        None if !self.has_no_arguments(descriptor) => return None,
                        count => self.dimensioned("sycl::range", count.unwrap_or(3) as usize),
                    },
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// The result type of `std::minus<>` or a similar functor for two `sycl::vec` of one type.
    pub fn result_on_vectors(&mut self, functor: Type, given: &[Type]) -> Option<Type> {
        let &[left, right] = given else {
            return None;
        };
        let vector = left.unqualified();
        let is_vector =
            self.types.library_item(vector)?.name == "vec" && right.unqualified() == vector;
        (is_vector && self.types.type_argument(functor, 0) == Type::VOID).then_some(())?;
        match self.types.library_item(functor)?.name {
            "plus" | "minus" | "multiplies" | "divides" | "bit_and" | "bit_or" | "bit_xor" => {
                Some(vector)
            }
            "equal_to" | "not_equal_to" | "less" | "less_equal" | "greater" | "greater_equal" => {
                let element =
                    super::traits::with_sign(self.types.element(vector).builtin()?, false)?;
                let count = self.types.library_arguments(vector).get(1)?.clone();
                Some(self.library("sycl::vec", &[Argument::Type(Type::of(element)), count]))
            }
            _ => None,
        }
    }

    fn has_no_arguments(&self, ty: Type) -> bool {
        self.types.library_arguments(ty).is_empty()
    }

    /// What the iterators of a standard container point to.
    fn container_element(&mut self, container: Type) -> Option<Type> {
        let item = self
            .types
            .library_item(container)
            .filter(|it| !it.is_sycl())?;
        let [first, second] = [0, 1].map(|at| self.types.type_argument(container, at));
        let element = match item.name {
            // The elements of a `vector<bool>` are proxies.
            "vector" if first == Type::BOOL => return None,
            "vector" | "array" | "deque" | "list" | "forward_list" => first,
            name if name.ends_with("set") && name != "bitset" => first.constant(),
            name if name.ends_with("map") => {
                self.library("std::pair", &[first.constant(), second].map(Argument::Type))
            }
            _ => return None,
        };
        Some(element.const_if(container.is_const()))
    }

    fn container_result(&mut self, container: Type, element: Type, name: &str) -> Option<Type> {
        let is_map = self.types.library_item(container)?.name.ends_with("map");
        Some(match name {
            "size" | "count" | "max_size" | "capacity" => Type::SIZE,
            "empty" | "contains" => Type::BOOL,
            "at" | "operator[]" if is_map => {
                let mapped = self.types.type_argument(container, 1);
                self.types.reference(mapped.const_if(container.is_const()))
            }
            "at" | "operator[]" | "front" | "back" => self.types.reference(element),
            "data" => self.types.pointer(element),
            "begin" | "end" | "find" | "lower_bound" | "upper_bound" => {
                self.iterator(container, element)
            }
            "emplace" | "try_emplace" | "insert_or_assign"
                if is_map && !self.types.library_item(container)?.name.contains("multi") =>
            {
                let position = self.iterator(container, element);
                self.library("std::pair", &[position, Type::BOOL].map(Argument::Type))
            }
            "cbegin" | "cend" => self.iterator(container, element.constant()),
            _ => return None,
        })
    }

    /// The container's iterator type for such elements. Only an array's is a real pointer.
    pub fn iterator(&mut self, container: Type, element: Type) -> Type {
        let pointer = self.types.pointer(element);
        match self.types.library_class(container) {
            Some(Class::Array | Class::InitializerList | Class::Marray) => pointer,
            _ => self.types.stand_in(pointer, container),
        }
    }

    /// The member types that follow from a class's template arguments.
    pub(super) fn library_member_type(&mut self, class: Type, name: &str) -> Option<Type> {
        let item = self.types.library_item(class)?;
        let argument = |at| self.types.type_argument(class, at);
        let element = match (item.name, name) {
            ("vector", "allocator_type") => return Some(argument(1)),
            (map, "key_type") if map.ends_with("map") => return Some(argument(0)),
            (map, "mapped_type") if map.ends_with("map") => return Some(argument(1)),
            ("string" | "string_view", "size_type") => return Some(Type::SIZE),
            ("unique_ptr", "deleter_type") => {
                return Some(self.all_library_arguments(class).get(1)?.ty());
            }
            ("accessor" | "local_accessor", "const_reference") => argument(0),
            ("unique_ptr", "pointer") if self.types.library_arguments(class).len() == 1 => {
                self.types.element(class)
            }
            _ => self.container_element(class)?,
        };
        Some(match name {
            "size_type" => Type::SIZE,
            "value_type" => element.unqualified(),
            "iterator" => self.iterator(class, element),
            "const_iterator" => self.iterator(class, element.constant()),
            "pointer" => self.types.pointer(element),
            "const_pointer" => self.types.pointer(element.constant()),
            "reference" => self.types.reference(element),
            "const_reference" => self.types.reference(element.constant()),
            _ => return None,
        })
    }

    /// The result type of an operator on `half`, `bfloat16` or `complex`.
    pub fn operator_result(&self, operator: BinaryOperator, operands: [Type; 2]) -> Option<Type> {
        use BinaryOperator::{Add, Divide, Multiply, Subtract};
        let [left, right] = operands.map(Type::unqualified);
        let is_text = |&ty: &Type| {
            self.types
                .library_item(ty)
                .is_some_and(|it| it.name == "string")
        };
        if operator == Add
            && !left.is_unknown()
            && !right.is_unknown()
            && let Some(text) = [left, right].into_iter().find(is_text)
        {
            return Some(text);
        }
        let is_handle = |ty| {
            matches!(
                self.types.library_class(ty),
                Some(Class::SharedPointer | Class::UniquePointer | Class::HostOnly)
            )
        };
        if operator.compares()
            && (is_handle(left) || is_handle(right))
            && !left.is_unknown()
            && !right.is_unknown()
        {
            return Some(Type::BOOL);
        }
        let (own, other) = if left.builtin().is_some() {
            (right, left)
        } else {
            (left, right)
        };
        let class = self.types.library_class(own)?;
        if !matches!(class, Class::Number(2) | Class::Complex)
            || other != own && other.builtin().is_none()
        {
            return None;
        }
        let is_half = self.types.library_item(own)?.name == "half";
        match operator {
            _ if operator.compares() => Some(Type::BOOL),
            Add | Subtract | Multiply | Divide => match other.builtin() {
                None => Some(own),
                Some(Builtin::Float | Builtin::Double) if is_half => Some(other),
                Some(number) => {
                    (is_half && number.is_integer() && number.bytes() >= 4).then_some(own)
                }
            },
            _ => None,
        }
    }
}

/// The result type of a C library function or a compiler built-in.
fn c_result(name: &str, given: &[Type]) -> Option<Type> {
    let is_math = |name| is_among(MATH, name) || is_among(SCALING, name);
    let numbers: Option<Vec<_>> = given.iter().map(|it| it.builtin()).collect();
    let numbers = numbers.filter(|it| !it.is_empty())?;
    if let Some(counted) = name.strip_prefix("__builtin_") {
        let counts = is_among("clz ctz popcount ffs", counted.trim_end_matches('l'));
        return counts.then_some(Type::INT);
    }
    if !is_math(name) {
        return name.strip_suffix('f').is_some_and(is_math).then_some(FLOAT);
    }
    // Whether the other overloads are global depends on the headers included.
    let is_wide = |it: &Builtin| it.is_integer() || *it == Builtin::Double;
    let has_double = numbers.contains(&Builtin::Double) && !is_among(SCALING, name);
    let fits = |it: &Builtin| is_wide(it) || has_double && *it == Builtin::Float;
    numbers.iter().all(fits).then_some(DOUBLE)
}
