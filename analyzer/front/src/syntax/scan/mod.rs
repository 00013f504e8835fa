//! Looks at tokens without building anything: where things end, and what they can be.

mod extents;
mod names;
mod readings;

pub use extents::Place;
pub use readings::Reading;
