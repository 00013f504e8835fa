//! What the SYCL and standard libraries do, in terms of the abstract machine.

mod accessor_uses;
mod accessors;
mod algorithms;
mod allocation;
mod bad_captures;
mod buffers;
mod call_site;
mod command_bodies;
mod commands;
mod containers;
mod deduction;
mod dispatch;
mod functions;
mod holdings;
mod host_facts;
mod host_tasks;
mod indices;
mod inspection;
mod interface;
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

pub use call_site::CallSite;
pub use host_facts::HostFacts;
pub use interface::{Language, Models};
pub use launches::{LaunchRecord, Launches};
