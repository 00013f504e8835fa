//! dpct and syclcompat, the helper libraries of code that was migrated from CUDA.
//!
//! All devices share one default queue here, which can only hide bugs between devices.

use syclcheck_front::syntax::ast::Builtin as B;
use syclcheck_graph::UsmKind;

use super::items::Kind::*;
use super::items::{Class as C, Row, summarized};

const DPCT: &str = "dpct";
const COMPAT: &str = "syclcompat";
const DEVICE: &str = "dpct::device_ext";
const COMPAT_DEVICE: &str = "syclcompat::device_ext";
const MANAGER: &str = "dpct::dev_mgr";

/// The names that both libraries have, with one meaning.
const SHARED: &str = "queue_ptr event_ptr err0 err1 byte_t device_info global_memory \
    constant_memory shared_memory get_current_device_id device_count select_device get_device_id \
    list_devices filter_device get_major_version get_minor_version get_device_info \
    get_default_context destroy_event atomic_fetch_add atomic_fetch_sub atomic_fetch_and \
    atomic_fetch_or atomic_fetch_xor atomic_fetch_min atomic_fetch_max atomic_exchange \
    atomic_fetch_compare_inc atomic_fetch_compare_dec atomic_compare_exchange_strong \
    select_from_sub_group shift_sub_group_left shift_sub_group_right permute_sub_group_by_xor \
    match_any_over_sub_group match_all_over_sub_group min max pow clamp cabs cmul cdiv conj dp4a \
    byte_level_permute cast_double_to_int cast_ints_to_double ffs reverse_bits fast_length \
    fmax_nan fmin_nan";

const DEVICE_QUERIES: &str = "get_major_version get_minor_version get_max_compute_units \
    get_max_clock_frequency get_integrated get_max_sub_group_size get_max_work_group_size \
    get_max_register_size_per_work_group get_mem_base_addr_align get_global_mem_size \
    get_local_mem_size is_native_atomic_supported has is_gpu is_cpu is_accelerator \
    has_capability_or_fail get_platform get_backend";

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("", Namespace, "dpct syclcompat"),
    (COMPAT, From(DPCT), SHARED),

    // Types
    (DPCT, PointerTo("sycl::queue"), "queue_ptr"),
    (DPCT, PointerTo("sycl::event"), "event_ptr"),
    (DPCT, Scalar(B::Int), "err0 err1"),
    (DPCT, Scalar(B::UnsignedChar), "byte_t"),
    (DPCT, Class(C::HostOnly), "device_ext dev_mgr"),
    (COMPAT, Class(C::HostOnly), "device_ext"),
    (DPCT, Class(C::Inert), "device_info"),
    (DPCT, Class(C::DeviceMemory(UsmKind::Device)), "global_memory constant_memory"),
    (DPCT, Class(C::DeviceMemory(UsmKind::Shared)), "shared_memory"),

    // Devices
    (DPCT, summarized(&[["value?", DEVICE, "nothing"]]), "get_current_device get_device cpu_device"),
    (COMPAT, summarized(&[["value?", COMPAT_DEVICE, "nothing"]]), "get_current_device get_device \
        cpu_device"),
    (DPCT, summarized(&[["keep...", "data", "nothing"]]), "get_current_device_id device_count \
        select_device get_device_id list_devices filter_device get_major_version \
        get_minor_version has_capability_or_fail get_error_string_dummy get_error_dummy \
        push_device_for_curr_thread pop_device_for_curr_thread"),
    (DPCT, summarized(&[["write value", "data", "nothing"]]), "get_device_info"),
    (DPCT, summarized(&[["", "sycl::context", "nothing"]]), "get_default_context"),
    (MANAGER, summarized(&[["", MANAGER, "nothing"]]), "instance"),
    (MANAGER, summarized(&[["value?", DEVICE, "nothing"]]), "current_device get_device cpu_device"),
    (MANAGER, summarized(&[["keep?", "data", "nothing"]]), "current_device_id device_count \
        select_device get_device_id"),
    (DEVICE, summarized(&[["value?", "data", "nothing"]]), DEVICE_QUERIES),
    (DEVICE, summarized(&[["write? write?", "data", "nothing"]]), "get_device_info get_memory_info"),
    (DEVICE, summarized(&[["", "sycl::context", "nothing"]]), "get_context"),
    (COMPAT_DEVICE, From(DEVICE), DEVICE_QUERIES),
    (COMPAT_DEVICE, From(DEVICE), "get_device_info get_memory_info get_context \
        queues_wait_and_throw reset destroy_queue get_saved_queue"),

    // Queues and waits
    (DPCT, summarized(&[["", "in-order-queue", "nothing"]]), "get_default_queue get_in_order_queue"),
    (DPCT, summarized(&[["", "out-of-order-queue", "nothing"]]), "get_out_of_order_queue"),
    (DEVICE, summarized(&[["", "in-order-queue", "nothing"]]), "default_queue in_order_queue"),
    (DEVICE, summarized(&[["", "out-of-order-queue", "nothing"]]), "out_of_order_queue"),
    (DEVICE, summarized(&[["value?", "new-in-order-queue*", "nothing"]]), "create_queue \
        create_in_order_queue"),
    (DEVICE, summarized(&[["value?", "queue*", "nothing"]]), "create_out_of_order_queue \
        get_saved_queue"),
    (DEVICE, summarized(&[["write", "data", "nothing"]]), "destroy_queue"),
    (DEVICE, summarized(&[["value...", "data", "global-queues"]]), "queues_wait_and_throw reset"),
    (DPCT, summarized(&[["write value?", "data", "global-queues"]]), "sync_barrier"),
    (DPCT, summarized(&[["value", "data", "nothing"]]), "destroy_event"),
    (COMPAT, summarized(&[["", "in-order-queue", "nothing"]]), "get_default_queue"),
    (COMPAT, summarized(&[["value...", "queue", "nothing"]]), "create_queue"),
    (COMPAT, summarized(&[["new-default", "data", "global-queues"]]), "set_default_queue"),
    (COMPAT, summarized(&[["queue-or-default?", "data", "queue"]]), "wait wait_and_throw"),
    (COMPAT_DEVICE, From(COMPAT), "set_default_queue"),
    (COMPAT_DEVICE, summarized(&[["", "in-order-queue*", "nothing"]]), "default_queue"),
    (COMPAT_DEVICE, summarized(&[["value?", "new-in-order-queue*", "nothing"],
        ["value value", "queue*", "nothing"]]), "create_queue"),

    // Memory. The `value` of a copy is its direction. Pitched copies are not described.
    (DPCT, summarized(&[["bytes queue-or-default?", "device-memory", "nothing"]]), "dpct_malloc"),
    (DPCT, summarized(&[["free queue-or-default?", "data", "global-queues"]]), "dpct_free"),
    (DPCT, summarized(&[["to from bytes value? queue-or-default?", "data", "command"]]),
        "dpct_memcpy"),
    (DPCT, summarized(&[["to from bytes value? queue-or-default?", "data", "nothing"]]),
        "async_dpct_memcpy"),
    (DPCT, summarized(&[["to pattern bytes queue-or-default?", "data", "command"]]), "dpct_memset"),
    (DPCT, summarized(&[["to pattern bytes queue-or-default?", "data", "nothing"]]),
        "async_dpct_memset"),
    (COMPAT, summarized(&[["size queue-or-default?", "device-memory", "nothing"]]), "malloc"),
    (COMPAT, summarized(&[["size queue-or-default?", "host-memory", "nothing"]]), "malloc_host"),
    (COMPAT, summarized(&[["size queue-or-default?", "shared-memory", "nothing"]]), "malloc_shared"),
    (COMPAT, summarized(&[["free queue-or-default?", "data", "nothing"]]), "free"),
    (COMPAT, summarized(&[["free queue-or-default?", "data", "everything"]]), "wait_and_free"),
    (COMPAT, summarized(&[["to from size queue-or-default?", "data", "command"]]), "memcpy"),
    (COMPAT, summarized(&[["to from size queue-or-default?", "event", "nothing"]]), "memcpy_async"),
    (COMPAT, summarized(&[["to pattern bytes queue-or-default?", "data", "command"]]), "memset"),
    (COMPAT, summarized(&[["to pattern bytes queue-or-default?", "event", "nothing"]]),
        "memset_async"),
    (COMPAT, summarized(&[["to pattern count queue-or-default?", "data", "command"]]), "fill"),
    (COMPAT, summarized(&[["to pattern count queue-or-default?", "event", "nothing"]]), "fill_async"),

    // In kernels
    (DPCT, summarized(&[["atomic keep value?", "data", "nothing"]]), "atomic_fetch_add \
        atomic_fetch_sub atomic_fetch_and atomic_fetch_or atomic_fetch_xor atomic_fetch_min \
        atomic_fetch_max atomic_exchange atomic_fetch_compare_inc atomic_fetch_compare_dec"),
    (DPCT, summarized(&[["atomic keep keep value? value?", "data", "nothing"]]),
        "atomic_compare_exchange_strong"),
    (DPCT, summarized(&[["value keep value value?", "like-second", "nothing"]]),
        "select_from_sub_group shift_sub_group_left shift_sub_group_right permute_sub_group_by_xor"),
    (DPCT, summarized(&[["value value value", "data", "nothing"]]), "match_any_over_sub_group"),
    (DPCT, summarized(&[["value value value write", "data", "nothing"]]), "match_all_over_sub_group"),
    (DPCT, summarized(&[["value...", "data", "nothing"]]), "min max pow clamp cabs cmul cdiv conj \
        dp4a byte_level_permute cast_double_to_int cast_ints_to_double ffs reverse_bits fmax_nan \
        fmin_nan"),
    (DPCT, summarized(&[["read value", "data", "nothing"]]), "fast_length"),
    (COMPAT, Namespace, "local_id local_range work_group_id work_group_range global_id global_range"),
    ("syclcompat::local_id", summarized(&[["", "data", "nothing"]]), "x y z"),
    ("syclcompat::local_range", From("syclcompat::local_id"), "x y z"),
    ("syclcompat::work_group_id", From("syclcompat::local_id"), "x y z"),
    ("syclcompat::work_group_range", From("syclcompat::local_id"), "x y z"),
    ("syclcompat::global_id", From("syclcompat::local_id"), "x y z"),
    ("syclcompat::global_range", From("syclcompat::local_id"), "x y z"),
];
