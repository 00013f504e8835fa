//! What is known about the SYCL and standard libraries.

mod effects;
mod items;
mod methods;
mod standard;
mod sycl;

pub use effects::{Description, Effect, Returns};
pub use items::{Allocator, Class, Function, Item, Kind, Output, at, find};
pub use methods::{CONSTRUCTOR, described_method};
pub use standard::is_concept;
pub use sycl::{SYSTEM_ALLOCATIONS, mode, short_vector, space, target};
