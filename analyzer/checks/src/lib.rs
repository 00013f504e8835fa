//! Reads the program graph for findings, fixes and transfer plans. It knows nothing of the evaluator.

mod diagnostic;
pub mod insights;
mod kernels;
mod order;
pub mod rules;
pub mod transfers;
mod witness;

pub use diagnostic::*;
