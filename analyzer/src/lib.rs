//! Reads SYCL C++ and says what is proved about it. See docs/architecture.md for the code map.

mod flow;
pub mod insights;
pub mod library;
mod options;
mod order;
mod pass;
pub mod preprocess;
mod report;
pub mod rules;
mod sema;
mod session;
mod signature;
pub mod source;
mod syntax;
pub mod transfers;

pub use options::*;
pub use report::*;
pub use session::{STACK_BYTES, Session};
