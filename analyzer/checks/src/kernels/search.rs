//! Looks for races and divergent calls in each kernel, with a few sizes and a few work-items.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_graph::kernel_code::{Code, Invocation, Space};
use syclcheck_graph::{Graph, Guard};

use super::divergence::{self, Divergence};
use super::races::{self, Race};
use super::runner::Runner;
use super::setting::Setting;
use super::sizes::{self, Preference};
use super::trace::{Reached, Trace};
use super::value::{Data, Origin, hash};
use super::{cures, partners};

/// The statements run for one choice of sizes and for one unit, after which no further search starts.
const LAUNCH_STEPS: u64 = 400_000;
const UNIT_STEPS: u64 = 20_000_000;
/// How many launches of one kernel, with different sizes or template arguments, are searched.
const MAX_LAUNCHES: usize = 4;

/// Where none is required, a fault must show with each of these.
const SUB_GROUP_SIZES: [i64; 4] = [32, 64, 16, 8];
/// Each is tried only if a branch on data may have kept the ones before from some code.
const DATA: [Data; 3] = [Data::All(2), Data::All(0), Data::Mixed];

/// A fault with the launch and the sizes that show it.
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
}

/// What one choice of sizes shows.
struct Found {
    faults: Faults,
    reached: Reached,
    /// Some work-item's id has decided whether it comes to a group call.
    has_own_decisions: bool,
}

struct Search<'a> {
    position: usize,
    invocation: &'a Invocation,
    guard: Guard,
    seeks_races: bool,
    steps: u64,
}

impl Faults {
    pub fn of(graph: &Graph) -> Self {
        let (mut faults, mut steps) = (Faults::default(), 0);
        let mut searched: FxHashMap<i64, Vec<(&Rc<Code>, Setting)>> = FxHashMap::default();
        for (position, invocation) in graph.invocations.iter().enumerate() {
            let code = &invocation.code;
            let seeks_races = code.accesses.iter().any(|it| it.writes);
            let earlier = searched.entry(fingerprint(code)).or_default();
            if !seeks_races && code.calls.is_empty()
                || earlier.len() == MAX_LAUNCHES
                || steps > UNIT_STEPS
            {
                continue;
            }
            let guard = invocation.command.map(|id| graph[id].site.guard.clone());
            let mut search = Search {
                position,
                invocation,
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

/// The same for the instances of a template that have the same accesses and group calls.
fn fingerprint(code: &Code) -> i64 {
    let accesses = code.accesses.iter().map(|it| &it.site);
    let sites = accesses.chain(code.calls.iter().map(|it| &it.site));
    sites.fold(0, |all, it| hash((all, it.span)))
}

impl Search<'_> {
    fn setting(&self, preference: Preference) -> Option<Setting> {
        sizes::choose(self.invocation, &self.guard, preference)
    }

    fn add_to(&mut self, faults: &mut Faults, setting: &Setting) {
        let mut found = self.confirmed(setting, Preference::default());
        let is_complete = |reached: &Reached| reached.calls.iter().all(|&it| it);
        // An argument may be a flag or a mode, which only a small value lets reach the rest.
        for flags in [0, 1].map(Some) {
            let preference = Preference {
                flags,
                ..Preference::default()
            };
            if !is_complete(&found.reached)
                && let Some(other) = self.setting(preference).filter(|it| it != setting)
            {
                let mut more = self.confirmed(&other, preference);
                let is_new = |site: u32| !found.reached.accesses[site as usize];
                more.faults
                    .races
                    .retain(|it| is_new(it.fault.sites().0) || is_new(it.fault.sites().1));
                more.faults
                    .divergences
                    .retain(|it| !found.reached.calls[it.fault.call as usize]);
                found.faults.races.extend(more.faults.races);
                found.faults.divergences.extend(more.faults.divergences);
                found.reached.extend(&more.reached);
            }
        }
        for mut race in races::merge(self.invocation, found.faults.races) {
            race.fault.cure = cures::barrier_for(self.invocation, &race, &mut self.steps);
            faults.races.push(race);
        }
        faults.divergences.extend(found.faults.divergences);
        // A size that is no power of two may break what a kernel's indices rely on, so it shows no race.
        self.seeks_races = false;
        let preference = Preference {
            is_ragged: true,
            ..Preference::default()
        };
        if (found.has_own_decisions || !is_complete(&found.reached))
            && let Some(ragged) = self.setting(preference).filter(|it| it != setting)
        {
            faults
                .divergences
                .extend(self.confirmed(&ragged, preference).faults.divergences);
        }
    }

    /// What shows with every size of work-group and sub-group that is tried.
    fn confirmed(&mut self, setting: &Setting, preference: Preference) -> Found {
        let mut found = self.explore(setting);
        if found.faults.is_empty() {
            return found;
        }
        let smaller = Preference {
            has_small_groups: true,
            ..preference
        };
        let smaller = setting
            .is_local_chosen
            .then(|| self.setting(smaller))
            .flatten();
        let code = &self.invocation.code;
        let widths = match code.sub_group_size.is_none() && sizes::uses_sub_groups(code) {
            true => SUB_GROUP_SIZES.to_vec(),
            false => vec![setting.sub_group_size],
        };
        let shapes = std::iter::once(setting).chain(&smaller);
        for (shape, &sub_group_size) in shapes
            .flat_map(|shape| widths.iter().map(move |it| (shape, it)))
            .skip(1)
        {
            let Found {
                faults, reached, ..
            } = self.explore(&Setting {
                sub_group_size,
                ..shape.clone()
            });
            // Code that small groups never come to is there for larger ones.
            let is_smaller = shape != setting;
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
                faults
                    .divergences
                    .iter()
                    .any(|it| it.fault.call == own.fault.call)
                    || is_smaller && !reached.calls[own.fault.call as usize]
            });
            if found.faults.is_empty() {
                break;
            }
        }
        found
    }

    fn explore(&mut self, sizes: &Setting) -> Found {
        let (invocation, start) = (self.invocation, self.steps);
        let mut found = Found {
            faults: Faults::default(),
            reached: Reached::none_of(&invocation.code),
            has_own_decisions: false,
        };
        for data in DATA {
            let setting = Rc::new(Setting {
                data,
                ..sizes.clone()
            });
            let mut runner = Runner::new(invocation, &setting);
            let traces = self.traces(&mut runner);
            if !traces.iter().any(|it| it.is_invalid) {
                traces.iter().for_each(|it| found.reached.add(it));
                if self.seeks_races {
                    let races = races::find(invocation, &setting, &traces);
                    found.faults.races.extend(self.witnesses(&setting, races));
                }
                let mut decisions = traces.iter().flat_map(|it| &it.decisions);
                if decisions.any(|it| it.origin.has(Origin::ITEM) && it.origin.is_exact()) {
                    found.has_own_decisions = true;
                    let divergences = divergence::find(&mut runner, &traces);
                    found
                        .faults
                        .divergences
                        .extend(self.witnesses(&setting, divergences));
                }
            }
            self.steps += runner.steps;
            let may_reach_more =
                traces.iter().any(|it| it.has_used_data) && !found.reached.is_all();
            if self.steps - start > LAUNCH_STEPS || !may_reach_more {
                break;
            }
        }
        found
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
