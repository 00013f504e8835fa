//! What is known about the SYCL and standard libraries.

mod items;
mod standard;
mod sycl;

pub(crate) use items::{Algorithm, Class, Function, Item, Kind, Returns, at, find};
pub(crate) use sycl::{mode, short_vector, space, target};
