//! Copies that a program need not make.

mod discarded_host_data;
mod ends;
mod location_migration;
mod overbroad_access;
mod redundant_copy_in;
mod redundant_copy_out;
mod redundant_memcpy;
mod redundant_round_trip;
mod staging;
mod timed;
mod unused_accessor;
mod unused_buffer;
mod usage;

use syclcheck_graph::{BufferId, Graph};

use super::{Cause, Context, Rule, settle, words};
use crate::order::Saving;

pub(super) use timed::drop_measured;

pub(super) static RULES: &[&Rule] = &[
    &location_migration::RULE,
    &redundant_copy_in::RULE,
    &discarded_host_data::RULE,
    &redundant_copy_out::RULE,
    &overbroad_access::RULE,
    &redundant_round_trip::RULE,
    &redundant_memcpy::RULE,
    &unused_buffer::RULE,
    &unused_accessor::RULE,
];

/// The copies that findings would save, each with the rule that reports it.
pub(crate) fn savings(cx: &Context) -> Vec<(&'static str, Saving)> {
    let mut found: Vec<_> = RULES.iter().map(|&rule| (rule, (rule.check)(cx))).collect();
    settle::apply_precedence(&mut found);
    drop_measured(cx, &mut found);
    let mut savings = Vec::new();
    for (rule, findings) in found {
        for cause in findings.into_iter().flat_map(|finding| finding.causes) {
            if let Cause::Copy(saving) = cause {
                savings.push((rule.name, saving));
            }
        }
    }
    savings
}

/// "buffer `a` (4096 bytes)".
fn sized_buffer(graph: &Graph, id: BufferId) -> String {
    words::buffer(graph, id) + &words::bytes_aside(graph[id].bytes().as_ref())
}
