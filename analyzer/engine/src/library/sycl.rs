//! The names of SYCL 1.2.1, SYCL 2020 and DPC++'s extensions.

use syclcheck_front::syntax::ast::Builtin as B;
use syclcheck_graph::UsmKind;

use super::effects::Returns as R;
use super::items::Kind::*;
use super::items::{Allocator, Class as C, Function as F, Output, Row, by_reference, described};

/// Enumerators have DPC++'s values, since they are part of mangled names.
pub mod mode {
    pub const READ: i64 = 1024;
    pub const WRITE: i64 = 1025;
    pub const READ_WRITE: i64 = 1026;
    pub const DISCARD_WRITE: i64 = 1027;
    pub const DISCARD_READ_WRITE: i64 = 1028;
    pub const ATOMIC: i64 = 1029;
}

pub mod target {
    pub const DEVICE: i64 = 2014;
    pub const CONSTANT_BUFFER: i64 = 2015;
    pub const LOCAL: i64 = 2016;
    pub const IMAGE: i64 = 2017;
    pub const HOST_BUFFER: i64 = 2018;
    pub const HOST_IMAGE: i64 = 2019;
    pub const IMAGE_ARRAY: i64 = 2020;
    pub const HOST_TASK: i64 = 2021;
}

pub mod space {
    pub const GLOBAL: i64 = 1;
    pub const LOCAL: i64 = 3;
    pub const DEVICE: i64 = 4;
    pub const HOST: i64 = 5;
}

const MODES: &[(&str, i64)] = &[
    ("read", mode::READ),
    ("write", mode::WRITE),
    ("read_write", mode::READ_WRITE),
    ("discard_write", mode::DISCARD_WRITE),
    ("discard_read_write", mode::DISCARD_READ_WRITE),
    ("atomic", mode::ATOMIC),
];

const TARGETS: &[(&str, i64)] = &[
    ("device", target::DEVICE),
    ("global_buffer", target::DEVICE),
    ("constant_buffer", target::CONSTANT_BUFFER),
    ("local", target::LOCAL),
    ("image", target::IMAGE),
    ("host_buffer", target::HOST_BUFFER),
    ("host_image", target::HOST_IMAGE),
    ("image_array", target::IMAGE_ARRAY),
    ("host_task", target::HOST_TASK),
];

const SPACES: &[(&str, i64)] = &[
    ("private_space", 0),
    ("global_space", 1),
    ("constant_space", 2),
    ("local_space", 3),
    ("ext_intel_global_device_space", space::DEVICE),
    ("global_device_space", space::DEVICE),
    ("ext_intel_global_host_space", space::HOST),
    ("global_host_space", space::HOST),
    ("generic_space", 6),
];

const FENCES: &[(&str, i64)] = &[
    ("local_space", 0),
    ("global_space", 1),
    ("global_and_local", 2),
];
const ORDERS: &[(&str, i64)] = &[
    ("relaxed", 0),
    ("acquire", 1),
    ("release", 3),
    ("acq_rel", 4),
    ("seq_cst", 5),
];
const SCOPES: &[(&str, i64)] = &[
    ("work_item", 0),
    ("sub_group", 1),
    ("work_group", 2),
    ("device", 3),
    ("system", 4),
];

const DEVICE_TYPES: &[(&str, i64)] = &[("all", 2), ("gpu", 3), ("cpu", 4), ("accelerator", 5)];

const BACKENDS: &[(&str, i64)] = &[
    ("opencl", 1),
    ("ext_oneapi_level_zero", 2),
    ("ext_oneapi_cuda", 3),
    ("ext_oneapi_hip", 6),
    ("ext_oneapi_native_cpu", 7),
];

pub const SYSTEM_ALLOCATIONS: i64 = 17;
const ASPECTS: &[(&str, i64)] = &[
    ("cpu", 1),
    ("gpu", 2),
    ("accelerator", 3),
    ("custom", 4),
    ("fp16", 5),
    ("fp64", 6),
    ("image", 9),
    ("online_compiler", 10),
    ("online_linker", 11),
    ("queue_profiling", 12),
    ("usm_device_allocations", 13),
    ("usm_host_allocations", 14),
    ("usm_shared_allocations", 15),
    ("usm_system_allocations", SYSTEM_ALLOCATIONS),
    ("usm_atomic_host_allocations", 26),
    ("usm_atomic_shared_allocations", 27),
    ("atomic64", 28),
];

#[rustfmt::skip]
const CHANNEL_ORDERS: &[(&str, i64)] = &[
    ("a", 0), ("r", 1), ("rx", 2), ("rg", 3), ("rgx", 4), ("ra", 5), ("rgb", 6), ("rgbx", 7),
    ("rgba", 8), ("argb", 9), ("bgra", 10), ("intensity", 11), ("luminance", 12), ("abgr", 13),
];
#[rustfmt::skip]
const CHANNEL_TYPES: &[(&str, i64)] = &[
    ("snorm_int8", 0), ("snorm_int16", 1), ("unorm_int8", 2), ("unorm_int16", 3),
    ("unorm_short_565", 4), ("unorm_short_555", 5), ("unorm_int_101010", 6), ("signed_int8", 7),
    ("signed_int16", 8), ("signed_int32", 9), ("unsigned_int8", 10), ("unsigned_int16", 11),
    ("unsigned_int32", 12), ("fp16", 13), ("fp32", 14),
];
#[rustfmt::skip]
const IMAGE_FORMATS: &[(&str, i64)] = &[
    ("r8g8b8a8_unorm", 0), ("r16g16b16a16_unorm", 1), ("r8g8b8a8_sint", 2),
    ("r16g16b16a16_sint", 3), ("r32b32g32a32_sint", 4), ("r8g8b8a8_uint", 5),
    ("r16g16b16a16_uint", 6), ("r32b32g32a32_uint", 7), ("r16b16g16a16_sfloat", 8),
    ("r32g32b32a32_sfloat", 9), ("b8g8r8a8_unorm", 10),
];
#[rustfmt::skip]
const ADDRESSING_MODES: &[(&str, i64)] = &[
    ("none", 4400), ("clamp_to_edge", 4401), ("clamp", 4402), ("repeat", 4403),
    ("mirrored_repeat", 4404),
];

/// The underlying type of the enumeration of this name.
pub(super) fn underlying_type(name: &str) -> B {
    match name {
        "addressing_mode"
        | "coordinate_normalization_mode"
        | "filtering_mode"
        | "image_channel_order"
        | "image_channel_type"
        | "image_format"
        | "image_target"
        | "device_type" => B::UnsignedInt,
        "backend" | "bundle_state" => B::Char,
        _ => B::Int,
    }
}

const ANY: Allocator = Allocator::of(None);
const DEVICE: Allocator = Allocator::of(Some(UsmKind::Device));
const HOST: Allocator = Allocator::of(Some(UsmKind::Host));
const SHARED: Allocator = Allocator::of(Some(UsmKind::Shared));

const ONEAPI: &str = "sycl::ext::oneapi";
const ONEAPI_X: &str = "sycl::ext::oneapi::experimental";
const INTEL: &str = "sycl::ext::intel";
const ESIMD: &str = "sycl::ext::intel::esimd";
const INTEL_X: &str = "sycl::ext::intel::experimental";

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("", Namespace, "sycl cl"),
    ("cl", Alias("sycl"), "sycl"),
    ("sycl", Alias("sycl"), "_V1"),
    ("sycl", Namespace, "access ext property usm info khr native half_precision opencl"),
    ("sycl", Alias(ONEAPI), "ONEAPI"),
    ("sycl", Alias(INTEL), "INTEL intel"),
    ("sycl::ext", Namespace, "oneapi intel"),
    ("sycl::ext", Alias(INTEL), "altera"),
    (ONEAPI, Namespace, "experimental property"),
    (INTEL, Namespace, "esimd experimental property"),
    (INTEL, Alias(ESIMD), "gpu"),
    (INTEL_X, Alias(ESIMD), "esimd"),
    (INTEL_X, Namespace, "property"),
    ("sycl::info", Namespace, "device platform event_profiling kernel_device_specific"),

    // Scalars and enumerations
    ("sycl", Scalar(B::UnsignedChar), "uchar cl_uchar byte"),
    ("sycl", Scalar(B::SignedChar), "schar cl_char"),
    ("sycl", Scalar(B::Short), "cl_short"),
    ("sycl", Scalar(B::UnsignedShort), "ushort cl_ushort"),
    ("sycl", Scalar(B::Int), "cl_int"),
    ("sycl", Scalar(B::UnsignedInt), "uint cl_uint"),
    ("sycl", Scalar(B::Long), "cl_long"),
    ("sycl", Scalar(B::UnsignedLong), "ulong cl_ulong"),
    ("sycl", Scalar(B::LongLong), "longlong"),
    ("sycl", Scalar(B::UnsignedLongLong), "ulonglong"),
    ("sycl", Scalar(B::Float), "cl_float"),
    ("sycl", Scalar(B::Double), "cl_double"),
    ("sycl", Scalar(B::Bool), "cl_bool"),
    ("sycl", Alias("sycl::half"), "cl_half"),
    ("sycl::opencl", From("sycl"), "cl_bool cl_char cl_uchar cl_short cl_ushort cl_int cl_uint \
        cl_long cl_ulong cl_half cl_float cl_double"),
    ("sycl::access", Enum(MODES), "mode"),
    ("sycl::access", Enum(TARGETS), "target"),
    ("sycl::access", Enum(SPACES), "address_space"),
    ("sycl::access", Enum(&[("false_t", 0), ("true_t", 1)]), "placeholder"),
    ("sycl::access", Enum(&[("no", 0), ("yes", 1), ("legacy", 2)]), "decorated"),
    ("sycl::access", Enum(FENCES), "fence_space"),
    ("sycl::usm", Enum(&[("host", 0), ("device", 1), ("shared", 2), ("unknown", 3)]), "alloc"),
    ("sycl", Enum(ASPECTS), "aspect"),
    ("sycl", Enum(BACKENDS), "backend"),
    ("sycl", Enum(&[("input", 0), ("object", 1), ("executable", 2)]), "bundle_state"),
    ("sycl", Enum(ORDERS), "memory_order"),
    ("sycl", Enum(SCOPES), "memory_scope"),
    ("sycl", Enum(CHANNEL_ORDERS), "image_channel_order"),
    ("sycl", Enum(CHANNEL_TYPES), "image_channel_type"),
    ("sycl", Enum(IMAGE_FORMATS), "image_format"),
    ("sycl", Enum(&[("device", 0), ("host_task", 1)]), "image_target"),
    ("sycl", Enum(ADDRESSING_MODES), "addressing_mode"),
    ("sycl", Enum(&[("nearest", 4416), ("linear", 4417)]), "filtering_mode"),
    ("sycl", Enum(&[("unnormalized", 0), ("normalized", 1)]), "coordinate_normalization_mode"),
    ("sycl", Alias("sycl::access::mode"), "access_mode"),
    ("sycl", From("sycl::access"), "target"),

    // Classes
    ("sycl", Class(C::Buffer), "buffer"),
    ("sycl", Class(C::Accessor), "accessor"),
    ("sycl", Class(C::HostAccessor), "host_accessor"),
    ("sycl", Class(C::LocalAccessor), "local_accessor"),
    ("sycl", Class(C::Queue), "queue"),
    ("sycl", Class(C::Handler), "handler"),
    ("sycl", Class(C::Event), "event"),
    ("sycl", Class(C::Range), "range"),
    ("sycl", Class(C::Id), "id"),
    ("sycl", Class(C::NdRange), "nd_range"),
    ("sycl", Class(C::Item), "item"),
    ("sycl", Class(C::NdItem), "nd_item"),
    ("sycl", Class(C::Group), "group"),
    ("sycl", Class(C::SubGroup), "sub_group"),
    ("sycl", Class(C::HierarchicalItem), "h_item"),
    ("sycl", Class(C::KernelHandler), "kernel_handler"),
    ("sycl", Class(C::Stream), "stream"),
    ("sycl", Class(C::Vec), "vec"),
    ("sycl", Class(C::Marray), "marray"),
    ("sycl", Class(C::Number(2)), "half"),
    (ONEAPI, Class(C::Number(2)), "bfloat16"),
    ("sycl", Class(C::MultiPtr), "multi_ptr"),
    ("sycl", Class(C::AtomicRef), "atomic_ref atomic"),
    ("sycl", Class(C::Reducer), "reducer"),
    ("sycl", Class(C::Span), "span"),
    ("sycl", Class(C::UsmAllocator), "usm_allocator"),
    ("sycl", Class(C::Empty), "minimum maximum logical_and logical_or"),
    ("sycl", From("std"), "plus multiplies bit_and bit_or bit_xor"),
    ("sycl", Class(C::HostOnly), "device context platform exception exception_list kernel \
        kernel_id kernel_bundle default_selector gpu_selector cpu_selector host_selector \
        accelerator_selector"),
    ("sycl", Class(C::Inert), "device_selector async_handler stream_manipulator \
        specialization_id buffer_allocator"),
    ("sycl", Class(C::Opaque), "image unsampled_image sampled_image sampler interop_handle \
        image_sampler private_memory device_event"),
    ("sycl", Object("sycl::device_selector"), "default_selector_v gpu_selector_v cpu_selector_v \
        accelerator_selector_v"),
    ("sycl", Object("sycl::stream_manipulator"), "endl flush dec hex oct fixed scientific"),
    ("sycl", Alias("std::vector"), "vector_class"),
    ("sycl", Alias("std::string"), "string_class"),
    ("sycl", Alias("std::shared_ptr"), "shared_ptr_class"),
    ("sycl", Alias("std::unique_ptr"), "unique_ptr_class"),
    ("sycl", Alias("std::function"), "function_class"),
    ("sycl", Alias("sycl::ext::intel::pipe"), "pipe"),
    (INTEL, Class(C::Pipe), "pipe kernel_readable_io_pipe kernel_writeable_io_pipe"),
    (INTEL_X, Class(C::Pipe), "pipe"),
    (INTEL, Class(C::Empty), "lsu"),
    (INTEL_X, Class(C::Empty), "lsu"),
    (INTEL, Object("sycl::device_selector"), "fpga_selector_v fpga_emulator_selector_v \
        fpga_simulator_selector_v"),
    (INTEL, Class(C::HostOnly), "fpga_selector fpga_emulator_selector fpga_simulator_selector"),
    (ONEAPI, From("sycl"), "atomic_ref memory_order memory_scope sub_group bit_and bit_or \
        bit_xor plus multiplies minimum maximum reduction"),
    (ONEAPI_X, Class(C::Annotated), "annotated_arg annotated_ptr"),
    (ONEAPI_X, Class(C::CommandGraph), "command_graph"),
    (ONEAPI_X, Class(C::LaunchConfig), "launch_config"),
    (ONEAPI_X, Class(C::Opaque), "device_global work_group_memory dynamic_work_group_memory \
        dynamic_local_accessor unsampled_image_handle sampled_image_handle"),
    ("", Class(C::ExactWidth), "ac_int ac_fixed"),
    ("sycl", PointerAlias(0), "private_ptr raw_private_ptr decorated_private_ptr"),
    ("sycl", PointerAlias(1), "global_ptr raw_global_ptr decorated_global_ptr"),
    ("sycl", PointerAlias(2), "constant_ptr"),
    ("sycl", PointerAlias(3), "local_ptr raw_local_ptr decorated_local_ptr"),
    ("sycl", PointerAlias(6), "generic_ptr raw_generic_ptr decorated_generic_ptr"),
    (INTEL, PointerAlias(space::DEVICE), "device_ptr raw_device_ptr decorated_device_ptr"),
    (INTEL, PointerAlias(space::HOST), "host_ptr raw_host_ptr decorated_host_ptr"),
    ("sycl", From(INTEL), "device_ptr host_ptr"),

    // Access tags. Their classes have no names, and live in a namespace that no program can spell.
    ("sycl tags", Class(C::Tag(mode::READ, target::DEVICE)), "read_only"),
    ("sycl tags", Class(C::Tag(mode::WRITE, target::DEVICE)), "write_only"),
    ("sycl tags", Class(C::Tag(mode::READ_WRITE, target::DEVICE)), "read_write"),
    ("sycl tags", Class(C::Tag(mode::READ, target::CONSTANT_BUFFER)), "read_constant"),
    ("sycl tags", Class(C::Tag(mode::READ, target::HOST_TASK)), "read_only_host_task"),
    ("sycl tags", Class(C::Tag(mode::WRITE, target::HOST_TASK)), "write_only_host_task"),
    ("sycl tags", Class(C::Tag(mode::READ_WRITE, target::HOST_TASK)), "read_write_host_task"),
    ("sycl", Class(C::Empty), "mode_tag_t"),
    ("sycl", Object("sycl tags::read_only"), "read_only"),
    ("sycl", Object("sycl tags::write_only"), "write_only"),
    ("sycl", Object("sycl tags::read_write"), "read_write"),
    ("sycl", Object("sycl tags::read_constant"), "read_constant"),
    ("sycl", Object("sycl tags::read_only_host_task"), "read_only_host_task"),
    ("sycl", Object("sycl tags::write_only_host_task"), "write_only_host_task"),
    ("sycl", Object("sycl tags::read_write_host_task"), "read_write_host_task"),

    // Properties
    ("sycl", Class(C::PropertyList), "property_list"),
    (ONEAPI, Class(C::AccessorPropertyList), "accessor_property_list"),
    (ONEAPI_X, Class(C::Properties), "properties"),
    (ONEAPI_X, Alias("sycl::ext::oneapi::experimental::properties"), "empty_properties_t"),
    ("sycl::property", Namespace, "buffer queue reduction image"),
    ("sycl::property", Class(C::Property), "no_init"),
    ("sycl::property", Alias("sycl::property::no_init"), "noinit"),
    ("sycl", Object("sycl::property::no_init"), "no_init noinit"),
    ("sycl::property::buffer", Class(C::Property), "use_host_ptr use_mutex context_bound \
        mem_channel"),
    ("sycl::property::image", Class(C::Property), "use_host_ptr use_mutex context_bound"),
    ("sycl::property::queue", Class(C::Property), "in_order enable_profiling"),
    ("sycl::property::reduction", Class(C::Property), "initialize_to_identity"),
    ("sycl::ext::oneapi::property", Namespace, "buffer queue usm"),
    ("sycl::ext::oneapi::property", Class(C::Property), "no_alias no_offset"),
    ("sycl::ext::oneapi::property::buffer", Class(C::Property), "use_pinned_host_memory"),
    ("sycl::ext::oneapi::property::queue", Class(C::Property), "discard_events priority_low \
        priority_normal priority_high"),
    ("sycl::ext::oneapi::property::usm", Class(C::Property), "device_read_only"),
    (ONEAPI, Object("sycl::ext::oneapi::property::no_alias"), "no_alias"),
    (ONEAPI, Object("sycl::ext::oneapi::property::no_offset"), "no_offset"),
    ("sycl::ext::intel::property", Class(C::Property), "buffer_location"),
    (INTEL, Object("sycl::ext::intel::property::buffer_location"), "buffer_location"),
    ("sycl::ext::intel::experimental::property", Namespace, "usm"),
    ("sycl::ext::intel::experimental::property::usm", Class(C::Property), "buffer_location"),
    (INTEL_X, Class(C::Property), "buffer_location_key awidth_key dwidth_key latency_key \
        maxburst_key conduit_key stable_key register_map_key read_write_mode_key \
        read_write_mode_read_key read_write_mode_write_key read_write_mode_readwrite_key \
        wait_request_key wait_request_requested_key wait_request_not_requested_key"),
    (INTEL_X, Object("sycl::ext::intel::experimental::buffer_location_key"), "buffer_location"),
    (INTEL_X, Object("sycl::ext::intel::experimental::awidth_key"), "awidth"),
    (INTEL_X, Object("sycl::ext::intel::experimental::dwidth_key"), "dwidth"),
    (INTEL_X, Object("sycl::ext::intel::experimental::latency_key"), "latency"),
    (INTEL_X, Object("sycl::ext::intel::experimental::maxburst_key"), "maxburst"),
    (INTEL_X, Object("sycl::ext::intel::experimental::conduit_key"), "conduit"),
    (INTEL_X, Object("sycl::ext::intel::experimental::stable_key"), "stable"),
    (INTEL_X, Object("sycl::ext::intel::experimental::register_map_key"), "register_map"),
    (INTEL_X, Object("sycl::ext::intel::experimental::read_write_mode_key"), "read_write_mode"),
    (INTEL_X, Object("sycl::ext::intel::experimental::read_write_mode_read_key"),
        "read_write_mode_read"),
    (INTEL_X, Object("sycl::ext::intel::experimental::read_write_mode_write_key"),
        "read_write_mode_write"),
    (INTEL_X, Object("sycl::ext::intel::experimental::read_write_mode_readwrite_key"),
        "read_write_mode_readwrite"),
    (INTEL_X, Object("sycl::ext::intel::experimental::wait_request_key"), "wait_request"),
    (INTEL_X, Object("sycl::ext::intel::experimental::wait_request_requested_key"),
        "wait_request_requested"),
    (INTEL_X, Object("sycl::ext::intel::experimental::wait_request_not_requested_key"),
        "wait_request_not_requested"),
    (INTEL_X, Enum(&[("read", 0), ("write", 1), ("read_write", 2)]), "read_write_mode_enum"),
    (ONEAPI_X, Class(C::Property), "work_group_size_key sub_group_size_key \
        work_group_size_hint_key max_work_group_size_key max_linear_work_group_size_key \
        device_has_key"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::work_group_size_key"), "work_group_size"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::sub_group_size_key"), "sub_group_size"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::work_group_size_hint_key"),
        "work_group_size_hint"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::max_work_group_size_key"),
        "max_work_group_size"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::max_linear_work_group_size_key"),
        "max_linear_work_group_size"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::device_has_key"), "device_has"),
    (ONEAPI_X, Class(C::Property), "nd_range_kernel_key single_task_kernel_key"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::nd_range_kernel_key"), "nd_range_kernel"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::single_task_kernel_key"),
        "single_task_kernel"),
    (ONEAPI_X, Class(C::Empty), "kernel_function_s"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::kernel_function_s"), "kernel_function"),
    (ONEAPI_X, described("keep...", R::Opaque), "get_kernel_bundle get_kernel_id has_kernel_bundle"),
    (ONEAPI_X, Class(C::Property), "alignment_key unaliased_key usm_kind_device_key \
        usm_kind_host_key usm_kind_shared_key"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::alignment_key"), "alignment"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::unaliased_key"), "unaliased"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::usm_kind_device_key"), "usm_kind_device"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::usm_kind_host_key"), "usm_kind_host"),
    (ONEAPI_X, Object("sycl::ext::oneapi::experimental::usm_kind_shared_key"), "usm_kind_shared"),

    // Functions
    ("sycl", Function(F::Allocate(ANY)), "malloc"),
    ("sycl", Function(F::Allocate(ANY.aligned())), "aligned_alloc"),
    ("sycl", Function(F::Allocate(DEVICE)), "malloc_device"),
    ("sycl", Function(F::Allocate(DEVICE.aligned())), "aligned_alloc_device"),
    ("sycl", Function(F::Allocate(HOST)), "malloc_host"),
    ("sycl", Function(F::Allocate(HOST.aligned())), "aligned_alloc_host"),
    ("sycl", Function(F::Allocate(SHARED)), "malloc_shared"),
    ("sycl", Function(F::Allocate(SHARED.aligned())), "aligned_alloc_shared"),
    (ONEAPI_X, Function(F::Allocate(ANY.annotated())), "malloc_annotated"),
    (ONEAPI_X, Function(F::Allocate(ANY.aligned().annotated())), "aligned_alloc_annotated"),
    (ONEAPI_X, Function(F::Allocate(DEVICE.annotated())), "malloc_device_annotated"),
    (ONEAPI_X, Function(F::Allocate(DEVICE.aligned().annotated())), "aligned_alloc_device_annotated"),
    (ONEAPI_X, Function(F::Allocate(HOST.annotated())), "malloc_host_annotated"),
    (ONEAPI_X, Function(F::Allocate(HOST.aligned().annotated())), "aligned_alloc_host_annotated"),
    (ONEAPI_X, Function(F::Allocate(SHARED.annotated())), "malloc_shared_annotated"),
    (ONEAPI_X, Function(F::Allocate(SHARED.aligned().annotated())), "aligned_alloc_shared_annotated"),
    ("sycl", Function(F::Free), "free"),
    (ONEAPI_X, From("sycl"), "free"),
    ("sycl", Function(F::Reduction), "reduction"),
    ("sycl", Function(F::MakeBuffer), "make_buffer"),
    (ONEAPI, Function(F::GroupLocalMemory), "group_local_memory group_local_memory_for_overwrite"),
    ("sycl", Function(F::PointerCast), "address_space_cast make_ptr"),
    (ONEAPI_X, Function(F::Enqueue), "submit submit_with_event single_task parallel_for \
        nd_launch memcpy copy memset fill prefetch mem_advise barrier partial_barrier"),
    ("sycl::khr", Function(F::Enqueue), "submit submit_tracked launch launch_task memcpy copy \
        memset fill"),
    ("sycl", Function(F::Minimum), "min"),
    ("sycl", Function(F::Maximum), "max"),
    ("sycl", described("value...", R::Like(0)), MATH),
    ("sycl::native", described("value...", R::Like(0)), FAST_MATH),
    ("sycl::half_precision", described("value...", R::Like(0)), FAST_MATH),
    ("sycl", described("value write", R::Unknown), "fract frexp modf sincos lgamma_r"),
    ("sycl", described("value value write", R::Unknown), "remquo"),
    (ESIMD, Class(C::Inert), "simd"),
    (ESIMD, described("keep...", R::Opaque), "block_load block_store"),
    ("sycl", described("value keep value?", R::Like(1)), "group_broadcast select_from_group \
        shift_group_left shift_group_right permute_group_by_xor"),
    ("sycl", described("value keep keep keep?", R::Like(1)), "reduce_over_group \
        inclusive_scan_over_group exclusive_scan_over_group"),
    ("sycl", described("value keep keep?", R::Scalar(B::Bool)), "any_of_group all_of_group \
        none_of_group"),
    ("sycl", described("value read value keep", R::Scalar(B::Bool)), "joint_any_of joint_all_of \
        joint_none_of"),
    ("sycl", described("value read value keep keep?", R::Unknown), "joint_reduce"),
    ("sycl", described("value read value keep keep keep?", R::Unknown), "joint_inclusive_scan \
        joint_exclusive_scan"),
    ("sycl", described("value...", R::Unknown), "group_barrier atomic_fence dot length distance \
        fast_length fast_distance isnan isinf isfinite isnormal isequal isnotequal isgreater \
        isgreaterequal isless islessequal islessgreater isordered isunordered signbit any all \
        ilogb nan upsample step smoothstep setprecision setw get_pointer_device"),
    ("sycl", by_reference("keep", R::Unknown), "bit_cast"),
    ("sycl", described("keep...", R::Opaque), "get_kernel_bundle get_kernel_id has_kernel_bundle"),
    ("sycl", Function(F::PointerKind), "get_pointer_type"),
    (ONEAPI_X, Function(F::Print(Output::Nothing)), "printf"),
    (INTEL, described("keep", R::Like(0)), "fpga_reg"),

    ("sycl::info::device", Class(C::Inert), "sub_group_sizes max_work_item_sizes name vendor \
        version driver_version device_type"),
    ("sycl::info::platform", Class(C::Inert), "name vendor version"),
    ("sycl::info", Enum(DEVICE_TYPES), "device_type"),
    ("sycl::info::kernel_device_specific", Descriptor(B::UnsignedInt), "max_sub_group_size \
        max_num_sub_groups compile_sub_group_size"),
    ("sycl::info::device", Descriptor(B::Bool), "usm_system_allocations usm_system_allocator"),
    ("sycl::info::device", Descriptor(B::UnsignedLong), "max_work_group_size local_mem_size \
        global_mem_size max_mem_alloc_size global_mem_cache_size max_constant_buffer_size \
        max_parameter_size profiling_timer_resolution"),
    ("sycl::info::device", Descriptor(B::UnsignedInt), "max_compute_units \
        max_work_item_dimensions max_num_sub_groups max_clock_frequency mem_base_addr_align \
        global_mem_cache_line_size address_bits vendor_id native_vector_width_char \
        native_vector_width_short native_vector_width_int native_vector_width_long \
        native_vector_width_float native_vector_width_double native_vector_width_half \
        preferred_vector_width_char preferred_vector_width_short preferred_vector_width_int \
        preferred_vector_width_long preferred_vector_width_float preferred_vector_width_double \
        preferred_vector_width_half"),
    ("sycl::info::event_profiling", Descriptor(B::UnsignedLong), "command_submit command_start \
        command_end"),
    ("sycl::info::kernel_device_specific", Descriptor(B::UnsignedLong), "work_group_size \
        preferred_work_group_size_multiple"),
];

const MATH: &str = "abs abs_diff acos acosh acospi add_sat asin asinh asinpi atan atan2 atanh \
    atanpi atan2pi bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees erf \
    erfc exp exp2 exp10 expm1 fabs fast_normalize fdim floor fma fmax fmin fmod hadd hypot ldexp \
    lgamma log log2 log10 log1p logb mad mad24 mad_hi mad_sat maxmag minmag mix mul24 mul_hi \
    nextafter normalize popcount pow pown powr radians remainder rhadd rint rootn rotate round \
    rsqrt select sign sin sinh sinpi sqrt sub_sat tan tanh tanpi tgamma trunc";

const FAST_MATH: &str = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan";

/// For `float4`, `cl_int2` and `mdouble3`: the class, the element type (none for `half`), and the
/// count.
pub fn short_vector(name: &str) -> Option<(&'static str, Option<B>, u64)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let count = name[stem.len()..]
        .parse()
        .ok()
        .filter(|count| [2, 3, 4, 8, 16].contains(count))?;
    let (class, element) = match stem.strip_prefix('m') {
        Some(element) => ("sycl::marray", element),
        None => ("sycl::vec", stem.strip_prefix("cl_").unwrap_or(stem)),
    };
    let element = match element {
        "char" | "schar" => B::SignedChar,
        "uchar" => B::UnsignedChar,
        "short" => B::Short,
        "ushort" => B::UnsignedShort,
        "int" => B::Int,
        "uint" => B::UnsignedInt,
        "long" => B::Long,
        "ulong" => B::UnsignedLong,
        "float" => B::Float,
        "double" => B::Double,
        "half" => return Some((class, None, count)),
        _ => return None,
    };
    Some((class, Some(element), count))
}
