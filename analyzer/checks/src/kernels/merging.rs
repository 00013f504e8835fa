//! Merges races with a common cause into one finding.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use syclcheck_graph::kernel_code::{Invocation, MemoryId};

use super::races::Race;
use super::search::Witness;

/// The most races that are reported for one launch.
const MAX_RACES: usize = 8;

/// One missing barrier makes many pairs of accesses race. Merges the races that share an access or
/// a barrier interval.
pub fn merge(invocation: &Invocation, mut races: Vec<Witness<Race>>) -> Vec<Witness<Race>> {
    let code = &*invocation.code;
    races.sort_by_key(|it| {
        let (first, second) = it.fault.sites();
        (
            code.accesses[it.fault.other.1.site as usize].writes,
            second - first,
            first,
        )
    });
    let (mut merged, mut owners) = (Vec::<Witness<Race>>::new(), FxHashMap::default());
    for race in races {
        let spans = race.fault.spans(code);
        let owner = spans.iter().find_map(|it| owners.get(it).copied());
        let owner = owner.or_else(|| {
            merged
                .iter()
                .position(|it| stretch(&it.fault) == stretch(&race.fault))
        });
        let sites = [race.fault.write.1.site, race.fault.other.1.site];
        for (span, site) in spans.into_iter().zip(sites) {
            if let Entry::Vacant(entry) = owners.entry(span) {
                entry.insert(owner.unwrap_or(merged.len()));
                owner
                    .into_iter()
                    .for_each(|it| merged[it].fault.also.push(site));
            }
        }
        merged.extend(owner.is_none().then_some(race));
    }
    merged.truncate(MAX_RACES);
    merged
}

/// The memory, and the barrier interval that each of the two accesses lies in.
fn stretch(race: &Race) -> (MemoryId, u32, u32) {
    let (write, other) = (&race.write.1, &race.other.1);
    (write.memory, write.meetings, other.meetings)
}
