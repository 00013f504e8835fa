//! The members of library classes that need no model, as the object holds nothing that is tracked.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use syclcheck_front::syntax::ast::Builtin as B;

use super::effects::Returns::{Like, Opaque, Scalar, Unknown};
use super::effects::{Description, takes};
use super::{Item, at};

/// The name that a class's constructors are listed under.
pub const CONSTRUCTOR: &str = "(constructor)";
/// All members that no other row of the class names, including constructors.
const OTHERS: &str = "*";

const TEXT: &str = "std::string std::string_view";
const NUMBERS: &str = "sycl::vec sycl::marray sycl::half sycl::ext::oneapi::bfloat16 std::complex \
    std::byte ac_int ac_fixed";
const DISTRIBUTIONS: &str = "std::uniform_int_distribution std::uniform_real_distribution \
    std::normal_distribution std::bernoulli_distribution";
const FUNCTORS: &str = "std::plus std::minus std::multiplies std::divides std::modulus std::negate \
    std::bit_and std::bit_or std::bit_xor std::logical_and std::logical_or sycl::minimum \
    sycl::maximum sycl::logical_and sycl::logical_or";
const WORK_GROUPS: &str = "sycl::nd_item sycl::group";

/// Classes, members, and what each of those does.
#[rustfmt::skip]
const ROWS: &[(&str, &str, Description)] = &[
    (TEXT, OTHERS, takes("read...", Unknown)),
    (TEXT, "size length find", takes("read...", Scalar(B::UnsignedLong))),
    (TEXT, "empty", takes("", Scalar(B::Bool))),
    (TEXT, "copy", takes("write value value?", Scalar(B::UnsignedLong))),
    (TEXT, "swap resize_and_overwrite", takes("any...", Unknown)),
    ("std::string_view", CONSTRUCTOR, takes("keep...", Unknown)),
    ("std::runtime_error std::logic_error std::invalid_argument std::out_of_range std::exception \
        std::random_device std::bitset std::ostream std::ofstream std::ostringstream \
        sycl::exception", OTHERS, takes("read...", Unknown)),
    ("std::mt19937 std::mt19937_64 std::minstd_rand std::default_random_engine std::ranlux48 \
        std::ios_base std::chrono::duration std::chrono::time_point std::chrono::steady_clock \
        std::chrono::system_clock std::chrono::high_resolution_clock std::chrono::seconds \
        std::chrono::milliseconds std::chrono::microseconds std::chrono::nanoseconds \
        sycl::stream sycl::kernel_handler sycl::property_list", OTHERS, takes("value...", Unknown)),
    ("std::chrono::seconds std::chrono::milliseconds std::chrono::microseconds \
        std::chrono::nanoseconds", "count", takes("", Scalar(B::Long))),
    (DISTRIBUTIONS, OTHERS, takes("value...", Unknown)),
    (DISTRIBUTIONS, "operator()", takes("write value?", Unknown)),
    (NUMBERS, CONSTRUCTOR, takes("value...", Unknown)),
    ("ac_int ac_fixed", OTHERS, takes("read...", Unknown)),
    (FUNCTORS, "operator()", takes("keep...", Unknown)),
    ("std::less std::less_equal std::greater std::greater_equal std::equal_to std::not_equal_to",
        "operator()", takes("value value", Scalar(B::Bool))),
    ("sycl::usm_allocator sycl::specialization_id", CONSTRUCTOR, takes("value...", Unknown)),
    // A selector is called, and an asynchronous handler is kept.
    ("sycl::device sycl::context sycl::platform sycl::kernel sycl::kernel_id sycl::kernel_bundle \
        sycl::exception_list sycl::reducer dpct::device_info", OTHERS, takes("keep...", Unknown)),
    ("sycl::device", "has is_gpu is_cpu is_accelerator", takes("value?", Scalar(B::Bool))),
    ("sycl::device", "ext_oneapi_wait ext_oneapi_wait_and_throw", takes("", Unknown).waiting()),
    ("sycl::queue", "throw_asynchronous get_backend ext_oneapi_prod khr_flush \
        ext_codeplay_supports_fusion ext_oneapi_get_state", takes("", Unknown)),
    ("sycl::queue", "is_in_order has_property is_host", takes("", Scalar(B::Bool))),
    ("sycl::handler", "set_specialization_constant use_kernel_bundle", takes("keep", Scalar(B::Void))),
    (WORK_GROUPS, "async_work_group_copy", takes("write read value value?", Unknown)),
    (WORK_GROUPS, "barrier mem_fence wait_for", takes("value...", Scalar(B::Void))),
    ("sycl::group sycl::sub_group", "leader", takes("", Scalar(B::Bool))),
    ("sycl::sub_group", "barrier", takes("value?", Scalar(B::Void))),
    ("sycl::sub_group", "load", takes("read", Unknown)),
    ("sycl::sub_group", "store", takes("write value", Scalar(B::Void))),
    ("sycl::sub_group", "shuffle shuffle_down shuffle_up shuffle_xor", takes("keep value", Like(0))),
    ("sycl::ext::intel::esimd::simd", "format bit_cast_view", takes("", Opaque)),
    ("sycl::h_item", "get_global get_local get_logical_local get_physical_local", takes("", Unknown)),
];

type Table = FxHashMap<(&'static Item, &'static str), &'static Description>;

static METHODS: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for (classes, names, description) in ROWS {
        for class in classes.split_ascii_whitespace().filter_map(at) {
            table.extend(
                names
                    .split_ascii_whitespace()
                    .map(|name| ((class, name), description)),
            );
        }
    }
    table
});

pub fn described_method(class: &'static Item, name: &'static str) -> Option<&'static Description> {
    [name, OTHERS]
        .into_iter()
        .find_map(|name| METHODS.get(&(class, name)).copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_names_classes_and_effects() {
        for (classes, names, description) in ROWS {
            assert!(description.is_well_formed(), "{names}");
            for class in classes.split_ascii_whitespace() {
                assert!(at(class).is_some(), "{class}");
            }
        }
    }
}
