//! Reads SYCL C++ and says what is proved about it. See docs/architecture.md for the code map.

mod flow;
mod options;
mod preprocess;
mod report;
pub mod rules;
pub mod source;
mod syntax;

pub use options::*;
pub use report::*;
