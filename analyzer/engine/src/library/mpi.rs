//! What MPI does with its buffers. A buffer that only the root rank uses is `scratch`.

use super::items::Kind::*;
use super::items::{Class as C, Kind, Row, summarized};

macro_rules! takes {
    ($arguments:literal) => {
        summarized(&[[$arguments, "data", "nothing"]])
    };
}

/// Datatypes, operations and similar constants point to none of the program's memory.
const CONSTANT: Kind = Object("mpi handles::handle");

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // No program can spell this namespace.
    ("mpi handles", Class(C::Inert), "handle"),
    ("", CONSTANT, "MPI_COMM_WORLD MPI_COMM_SELF MPI_STATUS_IGNORE MPI_STATUSES_IGNORE MPI_IN_PLACE \
        MPI_INFO_NULL MPI_BYTE MPI_CHAR MPI_UNSIGNED_CHAR MPI_SHORT MPI_INT MPI_UNSIGNED MPI_LONG \
        MPI_UNSIGNED_LONG MPI_LONG_LONG MPI_LONG_LONG_INT MPI_UNSIGNED_LONG_LONG MPI_FLOAT \
        MPI_DOUBLE MPI_INT32_T MPI_INT64_T MPI_UINT32_T MPI_UINT64_T MPI_SUM MPI_PROD MPI_MIN \
        MPI_MAX MPI_LAND MPI_LOR MPI_BAND MPI_BOR"),

    ("", takes!("write write"), "MPI_Init MPI_Get_processor_name"),
    ("", takes!("write write value write"), "MPI_Init_thread"),
    ("", takes!("value?"), "MPI_Finalize MPI_Barrier MPI_Wtime"),
    ("", takes!("value write"), "MPI_Comm_rank MPI_Comm_size MPI_Comm_dup"),

    ("", takes!("in value value value value value"), "MPI_Send MPI_Ssend MPI_Bsend MPI_Rsend"),
    ("", takes!("out value value value value value write"), "MPI_Recv"),
    ("", takes!("in value value value value out value value value value value write"),
        "MPI_Sendrecv"),
    ("", takes!("inout value value value value value value value write"), "MPI_Sendrecv_replace"),
    ("", takes!("in+keep value value value value value write"), "MPI_Isend MPI_Issend"),
    ("", takes!("out+keep value value value value value write"), "MPI_Irecv"),
    ("", takes!("write write"), "MPI_Wait"),
    ("", takes!("write write write"), "MPI_Test"),
    ("", takes!("value write write"), "MPI_Waitall"),
    ("", takes!("value write write write"), "MPI_Waitany MPI_Testall"),

    ("", takes!("scratch value value value value"), "MPI_Bcast"),
    ("", takes!("in scratch value value value value value"), "MPI_Reduce"),
    ("", takes!("in inout value value value value"), "MPI_Allreduce MPI_Scan"),
    ("", takes!("in+keep inout+keep value value value value write"), "MPI_Iallreduce"),
    ("", takes!("in value value scratch value value value value"), "MPI_Gather"),
    ("", takes!("scratch value value out value value value value"), "MPI_Scatter"),
    ("", takes!("in value value inout value value value"), "MPI_Allgather MPI_Alltoall"),
    ("", takes!("scratch value value scratch read read value value value"), "MPI_Gatherv"),
    ("", takes!("scratch read read value scratch value value value value"), "MPI_Scatterv"),
    ("", takes!("scratch value value scratch read read value value"), "MPI_Allgatherv"),
    ("", takes!("scratch read read value scratch read read value value"), "MPI_Alltoallv"),
];
