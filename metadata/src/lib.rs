//! The sidecar: the signature of each SYCL kernel, as `syclcheck metadata` writes it.
//!
//! Structs and enums here are non-exhaustive, so that later versions can say more.
//! Make them with their constructors, then set fields.

#![warn(missing_docs)]

mod kernel;
mod parameter;
mod sidecar;
mod target;

pub use kernel::Kernel;
pub use parameter::{Allocation, Class, Kind, NO_LOCATION, Parameter, Role};
pub use sidecar::{SCHEMA, Sidecar};
pub use target::{AddressSpace, Target, UnknownTarget};
