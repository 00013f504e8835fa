//! Looks for races and divergent calls in each kernel, with a few sizes and a few work-items.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_graph::kernel_code::{Code, Invocation, MAX_RECORDED_STEPS, Space};
use syclcheck_graph::{CommandId, Graph, Guard};

use super::divergence::{self, Divergence};
use super::races::{self, Cause, Race};
use super::runner::Runner;
use super::setting::{Setting, WorkItem};
use super::sizes::{self, Preference};
use super::slice::Slice;
use super::trace::{Reached, Trace};
use super::value::{Data, Origin, hash};
use super::{cures, elementwise, merging, partners};
use crate::order::Limit;

/// After this many executed statements for one choice of sizes, no other placeholder data is tried.
const LAUNCH_STEPS: u64 = 400_000;
const UNIT_STEPS: Limit = Limit::new(20_000_000, "statements run for one file's kernels");
const RECORDED_STEPS: Limit = Limit::new(MAX_RECORDED_STEPS, "steps in one file's kernels");
/// How many launches of one kernel, with different sizes or template arguments, are searched.
const MAX_LAUNCHES: usize = 4;
/// The most suspected races that are confirmed by running a long loop to its end.
const MAX_DOUBTFUL: usize = 2;

/// If the kernel requires no sub-group size, a bug must show with each of these.
const SUB_GROUP_SIZES: [i64; 4] = [32, 64, 16, 8];
/// If the program does not fix the work-group size, a race must also occur with rows of these
/// lengths.
const TILE_ROWS: [i128; 2] = [16, 32];
/// Placeholder data. Each entry is tried only if a branch on data may have kept the earlier ones
/// from reaching some code.
const DATA: [Data; 5] = [
    Data::All(2),
    Data::All(0),
    Data::Mixed,
    Data::All(1000),
    Data::All(-1),
];

/// A bug, with the launch and the sizes that trigger it.
pub struct Witness<Fault> {
    /// A position in `Graph::invocations`.
    pub invocation: usize,
    pub setting: Rc<Setting>,
    pub fault: Fault,
}

#[derive(Default)]
pub struct Faults {
    pub races: Vec<Witness<Race>>,
    pub divergences: Vec<Witness<Divergence>>,
    /// The limit that left kernels unchecked, and the first such kernel.
    pub cutoff: Option<(Limit, Span)>,
}

/// The results for one choice of sizes.
struct Found {
    faults: Faults,
    reached: Reached,
    /// Some work-item's id decided whether it reached a group call.
    has_own_decisions: bool,
    /// These three say whether some work-item branched on loaded data, on only an argument, and on
    /// only its group id.
    has_used_data: bool,
    has_used_flag: bool,
    has_used_group: bool,
}

impl Found {
    fn nothing(search: &Search) -> Found {
        Found {
            faults: Faults::default(),
            reached: Reached::none_of(&search.invocation.code, &search.slice.may_race),
            has_own_decisions: false,
            has_used_data: false,
            has_used_flag: false,
            has_used_group: false,
        }
    }
}

struct Search<'a> {
    position: usize,
    invocation: &'a Invocation,
    slice: &'a Slice,
    guard: Guard,
    seeks_races: bool,
    steps: u64,
}

impl Faults {
    pub fn of(graph: &Graph) -> Self {
        let (mut faults, mut steps) = (Faults::default(), 0);
        faults.cutoff = graph.unrecorded_kernel.map(|it| (RECORDED_STEPS, it));
        let mut searched: FxHashMap<i64, Vec<(&Rc<Code>, Setting)>> = FxHashMap::default();
        for (position, invocation) in graph.invocations.iter().enumerate() {
            let code = &invocation.code;
            let is_elementwise = |id: CommandId| {
                elementwise::has_no_race(graph, &graph[id], invocation.global.len())
            };
            if invocation.local.is_empty()
                && code.calls.is_empty()
                && invocation.command.is_some_and(is_elementwise)
            {
                continue;
            }
            let writes = code.accesses.iter().any(|it| it.writes);
            let earlier = searched.entry(fingerprint(code)).or_default();
            if !writes && code.calls.is_empty() || earlier.len() == MAX_LAUNCHES {
                continue;
            }
            if steps > UNIT_STEPS.count as u64 {
                let sites = code.accesses.iter().map(|it| &it.site);
                let first = sites.chain(code.calls.iter().map(|it| &it.site)).next();
                faults.cutoff = first.map(|it| (UNIT_STEPS, it.span));
                break;
            }
            let slice = Slice::of(invocation);
            let seeks_races = slice.may_race.contains(&true);
            if !seeks_races && code.calls.is_empty() {
                continue;
            }
            let guard = invocation.command.map(|id| graph[id].site.guard.clone());
            let mut search = Search {
                position,
                invocation,
                slice: &slice,
                guard: guard.unwrap_or_default(),
                seeks_races,
                steps: 0,
            };
            let setting = search.setting(Preference::default());
            let is_new = |new: &Setting| {
                !earlier
                    .iter()
                    .any(|(it, old)| Rc::ptr_eq(it, code) && old == new)
            };
            if let Some(setting) = setting.filter(is_new) {
                search.add_to(&mut faults, &setting);
                earlier.push((code, setting));
            }
            steps += search.steps;
        }
        faults
    }

    fn is_empty(&self) -> bool {
        self.races.is_empty() && self.divergences.is_empty()
    }
}

/// A hash that is equal for template instantiations with the same accesses and group calls.
fn fingerprint(code: &Code) -> i64 {
    let accesses = code.accesses.iter().map(|it| &it.site);
    let sites = accesses.chain(code.calls.iter().map(|it| &it.site));
    sites.fold(0, |all, it| hash((all, it.span)))
}

impl Search<'_> {
    fn setting(&self, preference: Preference) -> Option<Setting> {
        sizes::choose(self.invocation, &self.guard, preference)
    }

    /// Other sizes to confirm a fault with, in the group that corresponds to the one that showed it.
    fn variant(&self, shown: &Setting, preference: Preference) -> Option<Setting> {
        let mut other = self.setting(preference)?;
        let (old, new) = (shown.last_item().group, other.last_item().group);
        other.home = std::array::from_fn(|at| match shown.home[at] {
            home @ 1.. if home == old[at] => new[at],
            home => home.min(new[at]),
        });
        Some(other)
    }

    fn add_to(&mut self, faults: &mut Faults, setting: &Setting) {
        let mut found = self.confirmed(setting, Preference::default());
        for home in setting.other_homes() {
            if found.has_used_group && setting.has_groups && !found.reached.is_all() {
                self.extend(
                    &mut found,
                    &Setting {
                        home,
                        ..setting.clone()
                    },
                    Preference::default(),
                );
            }
        }
        // An argument may be a flag or a mode.
        for flags in [0, 1].map(Some) {
            let preference = Preference {
                flags,
                ..Preference::default()
            };
            if found.has_used_flag
                && !found.reached.is_all()
                && let Some(other) = self.setting(preference).filter(|it| it != setting)
            {
                self.extend(&mut found, &other, preference);
            }
        }
        for mut race in merging::merge(self.invocation, found.faults.races) {
            race.fault.cure = cures::barrier_for(self.invocation, &race, &mut self.steps);
            faults.races.push(race);
        }
        faults.divergences.extend(found.faults.divergences);
        // A size that is not a power of two may violate the kernel's preconditions, so it is not
        // used for races.
        self.seeks_races = false;
        let preference = Preference {
            is_ragged: true,
            ..Preference::default()
        };
        if (found.has_own_decisions || found.reached.calls.contains(&false))
            && let Some(ragged) = self.setting(preference).filter(|it| it != setting)
        {
            faults
                .divergences
                .extend(self.confirmed(&ragged, preference).faults.divergences);
        }
    }

    /// Adds the bugs in the code that only this setting reaches.
    fn extend(&mut self, found: &mut Found, setting: &Setting, preference: Preference) {
        if !self.reaches_more(setting, &found.reached) {
            return;
        }
        let Found {
            faults, reached, ..
        } = self.confirmed(setting, preference);
        // An argument that was treated as a flag may really be a count that depends on the
        // work-group size.
        if preference.flags.is_none() || !setting.is_local_chosen {
            let is_new = |site: u32| !found.reached.accesses[site as usize];
            let races = faults.races.into_iter();
            found.faults.races.extend(
                races.filter(|it| is_new(it.fault.sites().0) || is_new(it.fault.sites().1)),
            );
        }
        let divergences = faults.divergences.into_iter();
        found
            .faults
            .divergences
            .extend(divergences.filter(|it| !found.reached.calls[it.fault.call as usize]));
        found.reached.extend(&reached);
    }

    /// Executes three work-items, as a cheap test of whether the setting reaches any new code.
    fn reaches_more(&mut self, setting: &Setting, reached: &Reached) -> bool {
        let (mut runner, last) = (Runner::new(self.invocation, setting), setting.last_item());
        runner.slice = Some(self.slice);
        let inner = setting.item_at(setting.global_id(last).map(|it| it.min(1)));
        let items = match setting.home {
            [0, 0, 0] => [WorkItem::default(), inner, last],
            group => [[0; 3], inner.local, last.local].map(|local| WorkItem { group, local }),
        };
        let reaches_more = items.into_iter().any(|it| reached.lacks(&runner.run(it)));
        self.steps += runner.steps;
        reaches_more
    }

    /// The bugs that show with every tried work-group and sub-group size that the kernel's
    /// assertions allow.
    fn confirmed(&mut self, setting: &Setting, preference: Preference) -> Found {
        let code = &*self.invocation.code;
        let widths = match code.sub_group_size.is_none() && sizes::uses_sub_groups(code) {
            true => SUB_GROUP_SIZES.to_vec(),
            false => vec![setting.sub_group_size],
        };
        let with = |shape: &Setting, &sub_group_size: &i64| Setting {
            sub_group_size,
            ..shape.clone()
        };
        let mut same_groups = widths.iter().map(|it| with(setting, it));
        let Some(mut found) = same_groups.find_map(|it| self.explore(&it)) else {
            return Found::nothing(self);
        };
        if found.faults.is_empty() {
            return found;
        }
        let smaller = Preference {
            has_small_groups: true,
            ..preference
        };
        self.drop_races_of_lone_writers(&mut found, setting, preference);
        let is_open = setting.is_local_chosen && !setting.is_local_input;
        let smaller = (is_open || setting.guessed_groups.contains(&true))
            .then(|| self.variant(setting, smaller))
            .flatten()
            .filter(|it| is_open || it.local == setting.local);
        let small_groups = smaller
            .iter()
            .flat_map(|shape| widths.iter().map(move |it| with(shape, it)));
        for other in same_groups.chain(small_groups) {
            let Some(Found {
                faults, reached, ..
            }) = self.explore(&other)
            else {
                continue;
            };
            // Code that small groups never reach is meant for larger ones, so its bugs are kept.
            let is_smaller = other.local != setting.local;
            found.faults.races.retain(|own| {
                let (first, second) = own.fault.sites();
                faults
                    .races
                    .iter()
                    .any(|it| it.fault.sites() == (first, second))
                    || is_smaller
                        && ![first, second]
                            .iter()
                            .all(|&it| reached.accesses[it as usize])
            });
            found.faults.divergences.retain(|own| {
                !is_open && other.groups != setting.groups
                    || faults
                        .divergences
                        .iter()
                        .any(|it| it.fault.call == own.fault.call)
                    || is_smaller && !reached.calls[own.fault.call as usize]
            });
            if found.faults.is_empty() {
                break;
            }
        }
        if is_open {
            self.drop_races_of_wide_groups(&mut found, setting, preference);
        }
        found
    }

    /// Drops the races that need wide work-groups. A kernel may be written for tiles of 16 or 32,
    /// and its rows then overlap in wider groups.
    fn drop_races_of_wide_groups(
        &mut self,
        found: &mut Found,
        setting: &Setting,
        preference: Preference,
    ) {
        for row in TILE_ROWS.map(Some) {
            if !found.faults.races.is_empty()
                && let Some(other) = self.variant(setting, Preference { row, ..preference })
                && other.local < setting.local
                && let Some(Found {
                    faults, reached, ..
                }) = self.explore(&other)
            {
                found.faults.races.retain(|own| {
                    let (first, second) = own.fault.sites();
                    faults
                        .races
                        .iter()
                        .any(|it| it.fault.sites() == (first, second))
                        || ![first, second]
                            .iter()
                            .all(|&it| reached.accesses[it as usize])
                });
            }
        }
    }

    /// Drops the races that vanish when unknown bounds are 1. A bound that is not understood, as in
    /// `if (id < count) *total = ..`, may let only one work-item through.
    fn drop_races_of_lone_writers(
        &mut self,
        found: &mut Found,
        setting: &Setting,
        preference: Preference,
    ) {
        let is_doubtful = |race: &Race| {
            let write = race.write.1;
            write.site == race.other.1.site
                && (race.write.0.group == race.other.0.group || !setting.has_groups)
                && !write.address.origin.has(Origin::ITEM)
                && write.conditions.all.has(Origin::ITEM)
        };
        let races = &mut found.faults.races;
        let least = Preference {
            has_unknowns_of_one: true,
            ..preference
        };
        if races.iter().any(|it| is_doubtful(&it.fault))
            && let Some(other) = self.variant(setting, least).filter(|it| it != setting)
            && let Some(Found { faults, .. }) = self.explore(&other)
        {
            let remains = |race: &Race| {
                faults
                    .races
                    .iter()
                    .any(|it| it.fault.sites() == race.sites())
            };
            races.retain(|it| !is_doubtful(&it.fault) || remains(&it.fault));
        }
    }

    /// None where the sizes fail an assertion.
    fn explore(&mut self, sizes: &Setting) -> Option<Found> {
        let (mut found, start) = (Found::nothing(self), self.steps);
        for data in DATA {
            let setting = Rc::new(Setting {
                data,
                ..sizes.clone()
            });
            if data == DATA[0] || self.reaches_more(&setting, &found.reached) {
                self.examine(&setting, &mut found)?;
            }
            if self.steps - start > LAUNCH_STEPS || !found.has_used_data || found.reached.is_all() {
                break;
            }
        }
        Some(found)
    }

    fn examine(&mut self, setting: &Rc<Setting>, found: &mut Found) -> Option<()> {
        let mut runner = Runner::new(self.invocation, setting);
        runner.slice = Some(self.slice);
        let traces = self.traces(&mut runner);
        self.steps += std::mem::take(&mut runner.steps);
        traces.iter().all(|it| !it.is_invalid).then_some(())?;
        for trace in &traces {
            // Too few work-items of other groups are executed to find a race in code that only
            // those groups reach.
            if trace.item.group == setting.home || !trace.has_used_group {
                found.reached.add(trace);
            }
            found.has_used_data |= trace.has_used_data;
            found.has_used_flag |= trace.has_used_flag;
            found.has_used_group |= trace.has_used_group;
        }
        // Programs often rely on weights or counts that are never negative, so negative data is not
        // used for races.
        if self.seeks_races
            && setting.data != Data::All(-1)
            && !races::find(self.invocation, setting, &traces).is_empty()
            && !races::overruns_at_guessed_range(self.invocation, setting, &traces)
        {
            let races = self.races_in_whole_code(setting);
            found.faults.races.extend(self.witnesses(setting, races));
        }
        let mut decisions = traces.iter().flat_map(|it| &it.decisions);
        if decisions.any(|it| it.origin.has(Origin::ITEM) && it.origin.is_exact()) {
            found.has_own_decisions = true;
            let divergences = divergence::find(&mut runner, &traces);
            found
                .faults
                .divergences
                .extend(self.witnesses(setting, divergences));
        }
        self.steps += runner.steps;
        Some(())
    }

    fn races_in_whole_code(&mut self, setting: &Setting) -> Vec<Race> {
        let mut runner = Runner::new(self.invocation, setting);
        let traces = self.traces(&mut runner);
        let races = races::find(self.invocation, setting, &traces).into_iter();
        let (doubtful, mut races): (Vec<_>, Vec<_>) =
            races.partition(|it| it.cause == Cause::SkippedTurns);
        let doubtful = doubtful.iter().take(MAX_DOUBTFUL);
        races.extend(doubtful.filter_map(|it| races::confirm(&mut runner, it)));
        self.steps += runner.steps;
        races
    }

    fn witnesses<Fault>(&self, setting: &Rc<Setting>, faults: Vec<Fault>) -> Vec<Witness<Fault>> {
        let witness = |fault| Witness {
            invocation: self.position,
            setting: setting.clone(),
            fault,
        };
        faults.into_iter().map(witness).collect()
    }

    fn traces(&self, runner: &mut Runner) -> Vec<Trace> {
        let (invocation, setting) = (self.invocation, runner.setting);
        let mut memories = invocation.memories.iter().chain(&invocation.code.memories);
        let cooperates = !invocation.code.calls.is_empty()
            || memories.any(|it| matches!(it.space, Space::Local | Space::Unknown));
        let mut items = setting.samples_of_group(cooperates);
        items.extend(setting.samples_of_others());
        let mut traces: Vec<_> = items.into_iter().map(|item| runner.run(item)).collect();
        if self.seeks_races {
            let partners = partners::guess(invocation, setting, &traces);
            traces.extend(partners.into_iter().map(|item| runner.run(item)));
        }
        traces
    }
}
