//! The abstract machine: cells, memory, what is known on the current path, and how paths part and meet.

mod access;
mod control;
mod escape;
mod fold;
mod join;
mod memory;
mod path;
mod stand_ins;
mod store;

pub use access::Use;
pub use control::{Control, Jump};
pub use fold::{fold_command, fold_loop};
pub use memory::RegionState;
pub use path::{Assumptions, Path, View};
pub use store::Store;
