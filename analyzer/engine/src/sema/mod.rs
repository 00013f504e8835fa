//! Scopes, lookup, types and templates, worked out on demand.
//!
//! Constants and `decltype` need expressions evaluated, and evaluation needs names resolved, so
//! this module and `flow` extend one struct, [`Evaluator`](crate::flow::Evaluator). The tables here
//! only grow.

mod classes;
mod conversions;
mod declare;
mod declare_class;
pub mod deduce;
mod display;
pub mod entities;
mod enums;
mod instances;
pub mod layout;
mod library_types;
mod lookup;
pub mod overload;
mod packs;
mod resolve;
pub mod scope;
mod substitution;
pub mod templates;
mod traits;
pub mod types;
pub mod walk;
