//! Guesses which other work-items may write an element that an already executed one accesses.
//!
//! The guess assumes that addresses are linear in the ids, so the guessed work-items are then
//! executed to confirm it.

use syclcheck_graph::kernel_code::{Invocation, Space};

use super::setting::{Coordinates, Setting, WorkItem};
use super::trace::{Touch, Trace};

const MAX_PARTNERS: usize = 8;
/// The most accesses of one work-item that are examined.
const MAX_TOUCHES: usize = 64;

pub fn guess(invocation: &Invocation, setting: &Setting, traces: &[Trace]) -> Vec<WorkItem> {
    let trace_at = |id: Coordinates| traces.iter().find(|it| setting.global_id(it.item) == id);
    let last = setting.global_id(setting.last_item());
    let mut partners = Vec::new();
    // A stencil skips the border, so an interior work-item is tried too.
    for local in [[0; 3], last.map(|it| it.min(1))] {
        let base = setting.global_id(WorkItem {
            group: setting.home,
            local,
        });
        let Some(trace) = trace_at(base) else {
            continue;
        };
        let neighbours: [_; 3] = std::array::from_fn(|at| {
            trace_at(std::array::from_fn(|it| base[it] + i64::from(it == at)))
        });
        let space = |touch: &Touch| invocation.memory(touch.memory).space;
        let is_shared = |it: &&Touch| it.address.origin.is_exact() && space(it) != Space::Private;
        let touches: Vec<&Touch> = trace
            .touches
            .iter()
            .filter(is_shared)
            .take(MAX_TOUCHES)
            .collect();
        for write in touches
            .iter()
            .filter(|it| invocation.code.accesses[it.site as usize].writes)
        {
            let slopes = neighbours.map(|neighbour| slope(write, neighbour).unwrap_or(0));
            let is_global = space(write) == Space::Global;
            let may_race = |it: &&&Touch| {
                it.memory == write.memory && (is_global || it.meetings == write.meetings)
            };
            for other in touches.iter().filter(may_race) {
                let Some(steps) = steps(
                    other.address.number.wrapping_sub(write.address.number),
                    slopes,
                ) else {
                    continue;
                };
                let ids =
                    [1, -1].map(|sign: i64| std::array::from_fn(|at| base[at] + sign * steps[at]));
                let exists = |id: &Coordinates| (0..3).all(|at| (0..=last[at]).contains(&id[at]));
                let id = ids
                    .into_iter()
                    .find(exists)
                    .filter(|&it| trace_at(it).is_none());
                let item = id.map(|it| setting.item_at(it));
                let item = item.filter(|it| {
                    (is_global || it.group == trace.item.group) && !partners.contains(it)
                });
                partners.extend(item);
                if partners.len() == MAX_PARTNERS {
                    return partners;
                }
            }
        }
    }
    partners
}

/// The distance from this access's address to that of the same access in the neighbouring
/// work-item.
fn slope(own: &Touch, neighbour: Option<&Trace>) -> Option<i64> {
    let is_same =
        |it: &&Touch| (it.site, it.meetings, it.turn) == (own.site, own.meetings, own.turn);
    let other = neighbour?
        .touches
        .iter()
        .take(4 * MAX_TOUCHES)
        .find(is_same)?;
    other.address.number.checked_sub(own.address.number)
}

/// The change of id in each dimension that moves an address by this distance.
fn steps(mut distance: i64, slopes: Coordinates) -> Option<Coordinates> {
    (1..1 << 48)
        .contains(&distance.unsigned_abs())
        .then_some(())?;
    let (mut dimensions, mut steps) = ([0, 1, 2], [0; 3]);
    dimensions.sort_unstable_by_key(|&at| std::cmp::Reverse(slopes[at].unsigned_abs()));
    for at in dimensions.into_iter().filter(|&at| slopes[at] != 0) {
        (steps[at], distance) = (distance / slopes[at], distance % slopes[at]);
    }
    (distance == 0).then_some(steps)
}
