//! Reads SYCL C++ and says what is proved about it. See docs/architecture.md for the code map.

mod flow;
mod preprocess;
pub mod source;
mod syntax;
