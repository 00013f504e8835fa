//! USM that is used or freed outside its lifetime or its context, or is never freed.

mod freed;
mod invalid_free;
mod use_after_free;
mod usm_leak;
mod wrong_context;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &use_after_free::RULE,
    &invalid_free::RULE,
    &usm_leak::RULE,
    &wrong_context::RULE,
];
