//! The properties that each kind of list takes.

/// A property's spelling below `sycl::`, with `$1` where an argument goes, and what it does.
pub type Property = (&'static str, &'static str);

const NO_INIT: Property = ("no_init", "accessor: the old contents are not copied in");
const NO_ALIAS: &str = "accessor: no other accessor of the kernel overlaps it";
const NO_OFFSET: &str = "accessor: its offset is always zero";
const LOCATION: &str = "accessor: the board's memory that holds the buffer";

/// `accessor_property_list{...}`.
pub const ACCESSOR: &[Property] = &[
    NO_INIT,
    ("ext::oneapi::no_alias", NO_ALIAS),
    ("ext::oneapi::no_offset", NO_OFFSET),
    ("ext::intel::buffer_location<$1>", LOCATION),
];

/// `accessor_property_list<...>`.
#[rustfmt::skip]
pub const ACCESSOR_TYPES: &[Property] = &[
    ("property::no_init", NO_INIT.1),
    ("ext::oneapi::property::no_alias::instance<true>", NO_ALIAS),
    ("ext::oneapi::property::no_offset::instance<true>", NO_OFFSET),
    ("ext::intel::property::buffer_location::instance<$1>", LOCATION),
];

/// `property_list{...}`, which can't carry a compile-time property.
#[rustfmt::skip]
pub const RUN_TIME: &[Property] = &[
    NO_INIT,
    ("property::buffer::use_host_ptr{}", "buffer: allocate no other host memory"),
    ("property::buffer::use_mutex{$1}", "buffer: lock this mutex while the host memory is in use"),
    ("property::buffer::context_bound{$1}", "buffer: usable in this context only"),
    ("property::buffer::mem_channel{$1}", "buffer: the FPGA memory channel that holds it"),
    ("property::queue::in_order{}", "queue: commands run in the order of submission"),
    ("property::queue::enable_profiling{}", "queue: events record their times"),
    ("property::reduction::initialize_to_identity{}", "reduction: the old value is left out"),
    ("ext::intel::experimental::property::usm::buffer_location($1)",
        "USM allocation: the board's memory that holds it"),
];

/// `ext::oneapi::experimental::properties{...}`.
#[rustfmt::skip]
pub const EXPERIMENTAL: &[Property] = &[
    ("ext::intel::experimental::buffer_location<$1>",
        "annotated pointer: the board's memory that it points into"),
    ("ext::intel::experimental::awidth<$1>",
        "annotated pointer: address width in bits; needs a location"),
    ("ext::intel::experimental::dwidth<$1>", "annotated pointer: data width in bits; needs a location"),
    ("ext::intel::experimental::latency<$1>",
        "annotated pointer: read latency in cycles; needs a location"),
    ("ext::intel::experimental::maxburst<$1>", "annotated pointer: longest burst; needs a location"),
    ("ext::intel::experimental::read_write_mode_read",
        "annotated pointer: a read-only port; needs a location"),
    ("ext::intel::experimental::read_write_mode_write",
        "annotated pointer: a write-only port; needs a location"),
    ("ext::intel::experimental::read_write_mode_readwrite",
        "annotated pointer: a port for both; needs a location"),
    ("ext::intel::experimental::wait_request_requested",
        "annotated pointer: the memory may stall; needs a location"),
    ("ext::intel::experimental::conduit", "annotated argument: passed on a wire of its own"),
    ("ext::intel::experimental::register_map", "annotated argument: passed in the register map"),
    ("ext::intel::experimental::stable", "annotated argument: unchanged while the kernel runs"),
    ("ext::oneapi::experimental::alignment<$1>", "annotated pointer: its alignment in bytes"),
    ("ext::oneapi::experimental::work_group_size<$1>", "kernel: the work-group size that it needs"),
    ("ext::oneapi::experimental::sub_group_size<$1>", "kernel: the sub-group size that it needs"),
];
