//! The C++ language, evaluated over abstract values.

mod arguments;
mod arithmetic;
mod branches;
mod callees;
mod calls;
mod constants;
mod construct;
mod convert;
mod expressions;
mod idle_calls;
mod invoke;
mod lambdas;
mod lifetimes;
mod loop_counters;
mod loop_summary;
mod loops;
mod members;
mod operators;
mod parts;
mod returns;
mod statements;
mod statics;
mod tables;
mod unseen;
mod variables;

pub(super) use arithmetic::integer_operation;
pub use calls::CallSite;
pub use invoke::Frame;
pub(super) use lambdas::collect_names;
pub use loops::LoopMemory;
pub use statics::StaticStore;
