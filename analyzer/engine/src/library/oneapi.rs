//! oneMKL, oneMath and oneDPL, and DPC++'s free functions that return the current work-item.
//!
//! A BLAS scalar is an `in`, since it may be passed by pointer. `events...` also matches a compute
//! mode.

use super::items::Kind::*;
use super::items::{Class as C, Kind, Row, summarized};

const MKL: &str = "oneapi::mkl";
const BLAS: &str = "oneapi::mkl::blas";
const LAPACK: &str = "oneapi::mkl::lapack";
const DPL: &str = "oneapi::dpl";
const EXECUTION: &str = "oneapi::dpl::execution";
const EXPERIMENTAL: &str = "sycl::ext::oneapi::experimental";
const THIS_WORK_ITEM: &str = "sycl::ext::oneapi::this_work_item";
const POLICY: &str = "oneapi::dpl::execution::device_policy";

/// A routine that submits its work and returns.
macro_rules! submits {
    ($($arguments:literal),+) => {
        summarized(&[$([concat!("queue ", $arguments, " events..."), "event", "nothing"]),+])
    };
}

/// An algorithm, which waits for its work.
macro_rules! blocks {
    ($returns:literal: $($arguments:literal),+) => {
        summarized(&[$([concat!("policy ", $arguments), $returns, "command"]),+])
    };
}

/// A function that may keep and use all its arguments, but assigns no variable.
const KEEPS_ALL: Kind = summarized(&[["keep...", "unknown", "global-queues"]]);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("", Namespace, "oneapi"),
    ("oneapi", Namespace, "mkl dpl"),
    ("oneapi", Alias(MKL), "math"),
    (MKL, Namespace, "blas lapack vm rng dft sparse"),
    (BLAS, Alias(BLAS), "column_major row_major"),
    (DPL, Namespace, "execution"),
    ("", Alias(DPL), "dpl"),

    // BLAS, level 1
    (BLAS, submits!("value in value out"), "asum nrm2 iamax iamin"),
    (BLAS, submits!("value in in value inout value"), "axpy"),
    (BLAS, submits!("value in in value in inout value"), "axpby"),
    (BLAS, submits!("value in value out value"), "copy"),
    (BLAS, submits!("value in value in value out"), "dot dotc dotu"),
    (BLAS, submits!("value in inout value"), "scal"),
    (BLAS, submits!("value inout value inout value"), "swap"),
    (BLAS, submits!("value inout value inout value in in"), "rot"),
    // Level 2
    (BLAS, submits!("value value value in in value in value in inout value"), "gemv"),
    (BLAS, submits!("value value value value value in scratch value in value in inout value"), "gbmv"),
    (BLAS, submits!("value value in in value in value inout value"), "ger gerc geru syr2 her2"),
    (BLAS, submits!("value value in in value in value in inout value"), "symv hemv"),
    (BLAS, submits!("value value in in value inout value"), "syr her"),
    (BLAS, submits!("value value value value in value inout value"), "trmv trsv"),
    // Level 3
    (BLAS, submits!("value value value value value in in value in value in inout value"),
        "gemm gemmt"),
    (BLAS, submits!("value value value value in in value in value in inout value"),
        "symm hemm syr2k her2k"),
    (BLAS, submits!("value value value value in in value in inout value"), "syrk herk"),
    (BLAS, submits!("value value value value value value in in value inout value"), "trsm"),
    (BLAS, submits!("value value value in in value out value"), "omatcopy"),
    (BLAS, KEEPS_ALL, "gemm_batch trsm_batch gemv_batch axpy_batch copy_batch syrk_batch gemm_bias \
        trmm omatcopy_batch imatcopy imatcopy_batch omatadd rotg rotm rotmg sdsdot"),

    // LAPACK
    (LAPACK, submits!("value value inout value out scratch value"), "getrf geqrf"),
    (LAPACK, submits!("value value value in value in inout value scratch value"), "getrs"),
    (LAPACK, submits!("value inout value in scratch value"), "getri"),
    (LAPACK, submits!("value value inout value scratch value"), "potrf potri"),
    (LAPACK, submits!("value value value in value inout value scratch value"), "potrs"),
    (LAPACK, submits!("value value value inout value out scratch value"), "syevd heevd"),
    (LAPACK, summarized(&[["value...", "data", "nothing"]]), "getrf_scratchpad_size \
        geqrf_scratchpad_size getrs_scratchpad_size getri_scratchpad_size potrf_scratchpad_size \
        potri_scratchpad_size potrs_scratchpad_size syevd_scratchpad_size heevd_scratchpad_size \
        gesvd_scratchpad_size"),
    (LAPACK, KEEPS_ALL, "gesvd gels gesv orgqr ormqr trtrs sygvd hegvd getrf_batch getrs_batch \
        getri_batch potrf_batch potrs_batch geqrf_batch gels_batch"),

    // Vector mathematics
    ("oneapi::mkl::vm", submits!("count in out"), "abs sqr sqrt inv invsqrt exp ln log10 log2 sin \
        cos tan tanh erf erfc cdfnorm floor ceil round"),
    ("oneapi::mkl::vm", submits!("count in in out"), "add sub mul div pow hypot atan2 mulbyconj"),

    // These work through an engine, a descriptor or a handle, which holds a queue or memory.
    ("oneapi::mkl::rng", KEEPS_ALL, "generate"),
    ("oneapi::mkl::dft", KEEPS_ALL, "compute_forward compute_backward"),
    ("oneapi::mkl::sparse", KEEPS_ALL, "init_matrix_handle release_matrix_handle set_csr_data \
        set_coo_data set_matrix_property sort_matrix optimize_gemv optimize_gemm optimize_trsv \
        optimize_trmv gemv gemvdot gemm symv trmv trsv trsm matmat omatcopy omatadd spmv spmm spsv"),

    // oneDPL. The same names in `std` come here when they are given a device policy.
    (EXECUTION, Class(C::Policy), "device_policy fpga_policy"),
    (EXECUTION, Object(POLICY), "dpcpp_default"),
    (EXECUTION, summarized(&[["queue", POLICY, "nothing"], ["policy", POLICY, "nothing"]]),
        "make_device_policy"),
    (DPL, blocks!("data": "in end keep? keep?"), "reduce count count_if all_of any_of none_of \
        is_sorted"),
    (DPL, blocks!("data": "in end in keep", "in end in keep keep keep", "in end keep keep keep"),
        "transform_reduce"),
    (DPL, blocks!("pointer": "in end keep?"), "find find_if find_if_not min_element max_element"),
    (DPL, blocks!("data": "out end keep"), "fill generate"),
    (DPL, blocks!("pointer": "out count keep"), "fill_n generate_n"),
    (DPL, blocks!("data": "inout end keep?"), "sort stable_sort reverse"),
    (DPL, blocks!("data": "scratch end keep keep?"), "for_each replace replace_if"),
    (DPL, blocks!("pointer": "scratch end keep?"), "unique remove remove_if partition \
        stable_partition"),
    (DPL, blocks!("pointer": "in end out"), "copy move reverse_copy"),
    (DPL, blocks!("pointer": "in count out"), "copy_n"),
    (DPL, blocks!("pointer": "in end scratch keep?"), "copy_if unique_copy remove_copy \
        remove_copy_if"),
    (DPL, blocks!("pointer": "in end out keep", "in end in out keep"), "transform"),
    (DPL, blocks!("pointer": "in end out keep..."), "inclusive_scan exclusive_scan \
        transform_inclusive_scan transform_exclusive_scan adjacent_difference"),
    (DPL, blocks!("pointer": "in end in out keep..."), "inclusive_scan_by_segment \
        exclusive_scan_by_segment"),
    (DPL, blocks!("unknown": "in end in scratch scratch keep..."), "reduce_by_segment"),
    (DPL, blocks!("data": "inout end inout keep?"), "sort_by_key stable_sort_by_key"),
    (DPL, KEEPS_ALL, "begin end make_zip_iterator make_permutation_iterator \
        make_transform_iterator lower_bound upper_bound binary_search merge equal histogram"),

    // The queries by which kernels that were migrated from CUDA find their work-item.
    ("sycl::ext::oneapi", Namespace, "this_work_item"),
    (THIS_WORK_ITEM, summarized(&[["", "sycl::nd_item", "nothing"]]), "get_nd_item"),
    (THIS_WORK_ITEM, summarized(&[["", "sycl::group", "nothing"]]), "get_work_group"),
    (THIS_WORK_ITEM, summarized(&[["", "sycl::sub_group", "nothing"]]), "get_sub_group"),
    (EXPERIMENTAL, summarized(&[["", "sycl::item", "nothing"]]), "this_item"),
    (EXPERIMENTAL, summarized(&[["", "sycl::nd_item", "nothing"]]), "this_nd_item"),
    (EXPERIMENTAL, summarized(&[["", "sycl::group", "nothing"]]), "this_group"),
    (EXPERIMENTAL, summarized(&[["", "sycl::sub_group", "nothing"]]), "this_sub_group"),
    ("sycl::khr", From(EXPERIMENTAL), "this_nd_item this_group this_sub_group"),

    ("", summarized(&[["bytes value", "heap-memory", "nothing"]]), "mkl_malloc"),
    ("", summarized(&[["keep", "data", "nothing"]]), "mkl_free"),
];
