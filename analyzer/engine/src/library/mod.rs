//! What is known about the SYCL and standard libraries.

mod compat;
mod effects;
mod items;
mod methods;
mod mpi;
mod oneapi;
mod standard;
mod summary;
mod sycl;

pub use effects::{Description, Effect, Returns};
pub use items::{Allocator, Class, Function, Item, Kind, Output, at, find, is_toolkit};
pub use methods::{CONSTRUCTOR, described_method};
pub use standard::{MATH, is_concept};
pub use summary::{Gives, GlobalQueue, Parameter, Role, Summary, Waits, Words};
pub use sycl::{SYSTEM_ALLOCATIONS, mode, short_vector, space, target};
