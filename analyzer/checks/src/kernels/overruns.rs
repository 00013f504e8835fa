//! Finds out-of-bounds accesses to a kernel's private arrays and local memory, where those have a
//! fixed size.
//!
//! A bug must show both in the smallest launch and in an ordinary one, so that it doesn't depend on
//! a chosen size.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use syclcheck_graph::kernel_code::{Invocation, Memory, MemoryId, Space};
use syclcheck_graph::{Graph, Guard};

use super::runner::Runner;
use super::setting::{Setting, WorkItem};
use super::sizes::{self, Preference};
use super::trace::Touch;
use super::value::Origin;

/// After this many executed statements in one unit, no further kernel is checked.
const UNIT_STEPS: u64 = 2_000_000;
/// The narrowest and the widest sub-group.
const SUB_GROUP_SIZES: [i64; 2] = [8, 64];

pub struct Overrun<'g> {
    pub invocation: &'g Invocation,
    /// An index into `Code::accesses`.
    pub site: u32,
    pub memory: MemoryId,
    /// In bytes.
    pub offset: i64,
    pub room: i64,
}

/// One overrun for each out-of-bounds access, in the first launch of each kernel.
pub fn overruns(graph: &Graph) -> Vec<Overrun<'_>> {
    let (mut found, mut searched, mut steps) = (Vec::new(), FxHashSet::default(), 0);
    for invocation in &graph.invocations {
        let mut memories = invocation.code.memories.iter().chain(&invocation.memories);
        if memories.any(|it| fixed_room(it).is_some())
            && invocation.offset.iter().all(|it| it.value().is_some())
            && steps <= UNIT_STEPS
            && searched.insert(Rc::as_ptr(&invocation.code))
        {
            let guard = invocation.command.map(|id| graph[id].site.guard.clone());
            let confirmed = confirmed(invocation, &guard.unwrap_or_default(), &mut steps);
            found.extend(confirmed.into_iter().flatten());
        }
    }
    found
}

fn fixed_room(memory: &Memory) -> Option<i64> {
    matches!(memory.space, Space::Local | Space::Private).then_some(())?;
    let bytes = memory.bytes.as_ref()?.value()?;
    i64::try_from(bytes).ok().filter(|it| *it > 0)
}

fn confirmed<'g>(
    invocation: &'g Invocation,
    guard: &Guard,
    steps: &mut u64,
) -> Option<Vec<Overrun<'g>>> {
    let ordinary = sizes::choose(invocation, guard, Preference::default())?;
    let mut found = run(invocation, &smallest(invocation, &ordinary), steps);
    if found.is_empty() {
        return None;
    }
    let mut others = Vec::new();
    if invocation.command.is_none() {
        let preference = Preference {
            flags: Some(1),
            ..Preference::default()
        };
        let setting = sizes::choose(invocation, guard, preference)?;
        others.push(smallest(invocation, &setting));
    }
    if invocation.code.sub_group_size.is_none() && sizes::uses_sub_groups(&invocation.code) {
        others.extend(SUB_GROUP_SIZES.map(|sub_group_size| Setting {
            sub_group_size,
            ..ordinary.clone()
        }));
    }
    for setting in others.iter().chain([&ordinary]) {
        let again = run(invocation, setting, steps);
        found.retain(|own| again.iter().any(|it| it.site == own.site));
    }
    Some(found)
}

/// The setting with each range that the program doesn't fix set to 1.
fn smallest(invocation: &Invocation, ordinary: &Setting) -> Setting {
    let mut setting = ordinary.clone();
    for (at, global) in invocation.global.iter().enumerate() {
        let is_open = (invocation.local.get(at)).is_some_and(|it| it.value().is_none());
        if is_open && setting.is_local_chosen {
            setting.local[at] = 1;
        }
        if is_open || global.value().is_none() {
            setting.groups[at] = 1;
        }
    }
    setting
}

/// Executes the first and the last work-item of the first group.
fn run<'g>(invocation: &'g Invocation, setting: &Setting, steps: &mut u64) -> Vec<Overrun<'g>> {
    let mut runner = Runner::new(invocation, setting);
    let last = WorkItem {
        local: setting.last_item().local,
        ..WorkItem::default()
    };
    let mut items = vec![WorkItem::default(), last];
    items.dedup();
    let traces = Vec::from_iter(items.into_iter().map(|item| runner.run(item)));
    *steps += runner.steps;
    let valid = traces.iter().filter(|it| !it.is_invalid);
    let touches = valid.flat_map(|it| &it.touches);
    let mut found = Vec::from_iter(touches.filter_map(|it| overrun(invocation, it)));
    found.sort_by_key(|it| it.site);
    found.dedup_by_key(|it| it.site);
    found
}

fn overrun<'g>(invocation: &'g Invocation, touch: &Touch) -> Option<Overrun<'g>> {
    let room = fixed_room(invocation.memory(touch.memory))?;
    let width = i64::try_from(invocation.code.accesses[touch.site as usize].bytes).ok()?;
    let chosen = Origin::INPUT | Origin::UNIFORM;
    // Without a launch, a second run with small arguments tells whether a condition on them matters.
    let chosen_conditions = match invocation.command {
        Some(_) => chosen,
        None => Origin::UNIFORM,
    };
    let (address, conditions) = (touch.address, touch.conditions.all);
    let is_sure = (address.origin | conditions).is_exact()
        && !address.origin.has(chosen)
        && !conditions.has(chosen_conditions);
    let is_outside = address.number < 0 || address.number.saturating_add(width) > room;
    (is_sure && is_outside).then_some(Overrun {
        invocation,
        site: touch.site,
        memory: touch.memory,
        offset: address.number,
        room,
    })
}
