//! Offset accessors and sub-buffers.

mod accessor_out_of_range;
mod alignment_violation;
mod double_offset;
mod ignored_offset;
mod invalid_sub_buffer;
mod last_turns;
mod misaligned_sub_buffer;
mod no_alias_violation;
mod no_offset_violation;
mod offset_accessor;
mod offset_fit;
mod partial_no_init;
mod prefer_sub_buffer;
mod restrict_kernels;
mod sub_buffers;
mod zero_offset_argument;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &prefer_sub_buffer::RULE,
    &offset_accessor::RULE,
    &double_offset::RULE,
    &ignored_offset::RULE,
    &accessor_out_of_range::RULE,
    &invalid_sub_buffer::RULE,
    &misaligned_sub_buffer::RULE,
    &alignment_violation::RULE,
    &no_offset_violation::RULE,
    &no_alias_violation::RULE,
    &partial_no_init::RULE,
    &zero_offset_argument::RULE,
];
