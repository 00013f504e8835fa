//! What the SYCL and standard libraries do, in terms of the abstract machine.

mod accessor_uses;
mod accessors;
mod algorithms;
mod allocation;
mod buffers;
mod commands;
mod containers;
mod dispatch;
mod functions;
mod handles;
mod holdings;
mod indices;
mod inspection;
mod launches;
mod pointers;
mod properties;
mod queues;
mod values;
mod work_items;

pub use handles::Handles;
pub use launches::{CommandContext, LaunchRecord};
pub use queues::GroupState;
