//! The abstract machine: cells, memory, what is known on the current path, and how paths fork and
//! join.

mod access;
mod alike_memory;
mod blind_spots;
mod bounds;
mod command;
mod control;
mod elements;
mod escape;
mod fold;
mod fractions;
mod given_elements;
mod groups;
mod handles;
mod holders;
mod inputs;
mod interface;
mod join;
mod memory;
mod mode;
mod numbers;
mod objects;
mod path;
mod pipe_counts;
mod planning;
mod results;
mod stand_ins;
mod state;
mod store;
mod unwinding;
pub mod value;
mod variables;

pub use access::Use;
pub use command::{CommandContext, Traces};
pub use control::{Control, Jump};
pub use elements::MAX_TRACKED_CONSTANTS;
pub use fold::{fold_command, fold_loop};
pub use interface::{ClosureUses, Driver, Machine};
pub use memory::Deleter;
pub use mode::Execution;
pub use numbers::{integer_operation, wrapped};
pub use objects::Cleanup;
pub use path::{Assumptions, Path, View, conjunction};
pub use pipe_counts::repeat_pipe_uses;
pub use planning::GetoptCells;
pub use state::{ConstantContext, Kept, State};
