//! Evaluates a syntax tree to the program graph and the kernels' signatures. It knows no rule.

mod flow;
mod library;
mod sema;
mod signature;

pub use flow::{Evaluator, STACK_BYTES};
pub use signature::{KernelReport, Surroundings};
