//! The C++ language, evaluated over abstract values.

mod parts;
mod unseen;
mod callees;
mod arguments;
mod returns;
mod loop_counters;
mod loop_summary;
mod arithmetic;
mod branches;
mod calls;
mod constants;
mod construct;
mod convert;
mod expressions;
mod invoke;
mod lambdas;
mod lifetimes;
mod loops;
mod members;
mod operators;
mod statements;
mod statics;
mod variables;

pub(super) use arithmetic::integer_operation;
pub use calls::CallSite;
pub use invoke::Frame;
pub(super) use lambdas::collect_names;
pub use statics::StaticStore;
