//! Scopes, lookup, types and templates, worked out on demand.
//!
//! It knows nothing of the store or of events, and gets constants through [`Constants`].

mod addresses;
mod associated;
pub mod captures;
mod class_queries;
mod classes;
mod constraints;
mod conversions;
mod declare;
mod declare_class;
pub mod deduce;
mod display;
pub mod entities;
mod enums;
mod instances;
mod interface;
mod known_candidates;
pub mod layout;
mod library_conversions;
mod library_members;
mod library_queries;
mod library_results;
mod library_types;
pub mod linking;
mod lookup;
mod ordering;
mod outside;
pub mod overload;
mod packs;
mod predicates;
mod preference;
mod reach;
mod resolve;
pub mod scope;
pub mod sieve;
pub mod special_members;
mod substitution;
pub mod templates;
#[cfg(test)]
mod tests;
mod traits;
pub mod types;
mod validity;

pub use interface::{Constants, Sema, Tables};
pub use reach::Holds;
