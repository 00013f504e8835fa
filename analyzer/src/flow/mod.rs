//! The abstract evaluator, and the program graph that it builds.

mod eval;
mod evaluator;
pub mod graph;
mod models;
mod relevance;
mod runs;
pub mod size;
mod stack;
mod state;
pub mod value;

pub use eval::CallSite;
pub use evaluator::{Evaluator, Mode};
pub use models::LaunchRecord;
