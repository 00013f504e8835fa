//! Out-of-bounds subscripts of private arrays and local memory, found by executing the kernel's
//! recorded code.
//!
//! That covers what symbolic sizes can't express, and kernels that no known launch reaches.

use rustc_hash::FxHashSet;
use syclcheck_graph::size::Size;

use crate::kernels::{Overrun, overruns};
use crate::rules::{Cause, Context, Finding, grouped, words};

/// One finding for each array that no earlier finding covers.
pub(super) fn check(cx: &Context, earlier: &[Finding]) -> Vec<Finding> {
    let blamed: FxHashSet<&Cause> = earlier.iter().flat_map(|it| &it.causes).collect();
    let faults = overruns(cx.graph).into_iter().map(|overrun| {
        let array = overrun.invocation.memory(overrun.memory).span;
        (array, describe(&overrun))
    });
    let with_others = |(array, first, others): (_, Finding, Vec<Finding>)| {
        let places = others.iter().chain([&first]).map(|it| it.site.span);
        let is_known = (places.chain([array])).any(|it| blamed.contains(&Cause::Place(it)));
        (!is_known).then(|| first.also_at(others.iter().map(|other| &other.site)))
    };
    grouped(faults)
        .into_iter()
        .filter_map(with_others)
        .collect()
}

fn describe(overrun: &Overrun) -> Finding {
    let access = &overrun.invocation.code.accesses[overrun.site as usize];
    let memory = overrun.invocation.memory(overrun.memory);
    let (unit, noun) = match memory.element_bytes {
        Some(bytes @ 1..) if bytes >= access.bytes => (i128::from(bytes), "element"),
        _ => (1, "byte"),
    };
    let reached = match i128::from(overrun.offset) {
        before @ ..0 => before,
        offset => offset + i128::from(access.bytes) - 1,
    };
    let name = (memory.name.as_ref()).map_or("the array".into(), |name| format!("`{name}`"));
    let room = words::counted(&Size::constant(i128::from(overrun.room) / unit), noun);
    let message = format!(
        "this reaches {noun} {}, and {name} has {}",
        reached.div_euclid(unit),
        room.unwrap_or_default()
    );
    (Finding::new(&access.site, message))
        .label(memory.span, "its size is set here")
        .help(super::subscripts::HELP)
}
