//! The abstract evaluator, and the program graph that it builds.

pub mod graph;
pub mod size;
