//! Which deduced template arguments certainly equal the compiler's.
//!
//! The evaluator tracks an expression's type only as far as values need it. A mangled name needs
//! all of it.

use super::Namer;
use crate::library::{Class, Item, Kind};
use crate::sema::types::{Argument, Type};

impl Namer<'_, '_> {
    /// Whether the evaluator's type for an expression of this class is the compiler's in every argument.
    pub fn is_exact(&self, item: &Item, arguments: &[Argument]) -> bool {
        let first = arguments.first().map_or(Type::UNKNOWN, Argument::ty);
        match item.kind {
            // Which kind of item a kernel is given depends on its launch.
            Kind::Class(Class::Item) => false,
            // The selectors are functions, which this class stands in for.
            _ if item.name == "device_selector" => false,
            // DPC++'s default mode is not the standard's here.
            Kind::Class(Class::HostAccessor) => !first.is_const(),
            _ => true,
        }
    }
}
