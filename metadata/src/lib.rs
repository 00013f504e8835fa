//! The sidecar: the signature of each SYCL kernel, as `syclcheck metadata` writes it.
//!
//! Structs and enums here are non-exhaustive, so that later versions can say more.
//! Make them with their constructors, then set fields.
//!
//! ```
//! use syclcheck_metadata::{Sidecar, Target};
//!
//! let sidecar = Sidecar::from_json(r#"{"schema": 1, "target": "nvptx64", "kernels": []}"#)?;
//! assert_eq!(sidecar.target, Target::Nvptx64);
//! # Ok::<(), syclcheck_metadata::ReadError>(())
//! ```

#![warn(missing_docs)]

mod agreement;
mod constant;
mod gap;
mod kernel;
mod launch;
mod parameter;
mod properties;
mod read;
mod schema;
mod sidecar;
mod target;
mod validate;

pub use gap::Gap;
pub use kernel::Kernel;
pub use launch::{Function, Launch};
pub use parameter::{Allocation, Class, Kind, NO_LOCATION, Parameter, Role};
pub use properties::{Properties, ReadWriteMode};
pub use read::{MAX_BYTES, ReadError};
pub use schema::JSON_SCHEMA;
pub use sidecar::{SCHEMA, Sidecar};
pub use target::{AddressSpace, Target, UnknownTarget};
pub use validate::Inconsistency;
