//! The abstract evaluator, and the program graph that it builds.

mod eval;
mod evaluator;
mod models;
mod relevance;
mod runs;
mod stack;
mod state;
pub mod value;

pub use eval::CallSite;
pub use evaluator::{Evaluator, Mode};
pub use models::LaunchRecord;
pub use stack::STACK_BYTES;
