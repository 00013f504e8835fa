//! What the SYCL and standard libraries do, in terms of the abstract machine.

mod accessor_uses;
mod accessors;
mod algorithms;
mod allocation;
mod bad_captures;
mod buffers;
mod command_bodies;
mod commands;
mod containers;
mod deduction;
mod dispatch;
mod functions;
mod handles;
mod holdings;
mod host_tasks;
mod indices;
mod inspection;
mod item_methods;
mod kernel_inputs;
mod kernel_replay;
mod launches;
mod pointers;
mod properties;
mod queues;
mod statics;
mod tuples;
mod utilities;
mod values;
mod vectors;
mod work_items;

pub use command_bodies::{CommandContext, Traces};
pub use containers::MAX_TRACKED_CONSTANTS;
pub use handles::Handles;
pub use kernel_replay::Recordings;
pub use launches::LaunchRecord;
pub use queues::GroupState;
