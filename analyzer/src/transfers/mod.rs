//! The copies that each run makes.

mod plan;

pub use plan::*;
