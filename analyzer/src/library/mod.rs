//! What is known about the SYCL and standard libraries.

pub mod headers;
