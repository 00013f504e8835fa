//! The library's declared layouts, and property lists. The rules on types and lists hold in dead code too.

mod board_memories;
mod duplicate_buffer_location;
pub mod duplicate_kernel_name;
mod explicit_location_attribute;
mod invalid_buffer_location;
mod invalid_property_list;
mod library_layout;
mod location_mismatch;
mod missing_property;
mod properties;
mod third_party_header;
mod unknown_property;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &library_layout::RULE,
    &third_party_header::RULE,
    &invalid_property_list::RULE,
    &invalid_buffer_location::RULE,
    &duplicate_buffer_location::RULE,
    &explicit_location_attribute::RULE,
    &unknown_property::RULE,
    &location_mismatch::RULE,
    &missing_property::RULE,
    &duplicate_kernel_name::RULE,
];
