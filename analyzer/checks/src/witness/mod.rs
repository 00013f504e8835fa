//! Searches for a witness: run-time sizes, a work-item and a loop iteration that trigger a bug.
//!
//! Small and boundary values are tried, and each is checked by concrete evaluation. The search may
//! choose the program's input. It may not choose unknown values, so the bug must hold for every
//! value that it tries for those.

mod admission;
mod elimination;
mod samples;
mod turns;
mod values;

use std::cell::Cell;

use syclcheck_graph::size::{Origin, Size, Variable};
use syclcheck_graph::{Condition, Guard};

use admission::{Admission, Admitted};
use turns::Turns;
pub(crate) use values::Values;

/// A claim about more unknown values than this is not tried.
const MAX_LEAVES: usize = 16;
/// The limit for the values that the search can't choose. Samples say little about more.
const MAX_UNKNOWN: usize = 6;

/// A suspected bug, which some values may trigger.
pub(crate) struct Claim<'a> {
    /// Positive exactly when the bug happens.
    pub excess: Size,
    /// Values that make one of these zero or negative describe no real execution, and prove
    /// nothing.
    pub counts: Vec<Size>,
    pub host: &'a Guard,
    /// The guard inside a kernel or a host task.
    pub body: Option<&'a Guard>,
    /// The correct values may be so rare that sampling says nothing about an unknown variable.
    pub is_narrow: bool,
}

pub(crate) struct Witness {
    pub values: Values,
    /// Every size that was tried triggers the bug, not only this one.
    pub always: bool,
    /// The search chose all the values. Otherwise some are only samples of unknown variables.
    pub is_concrete: bool,
    /// The program's names for the values that were chosen.
    pub sizes: Vec<(String, i128)>,
}

/// How many more evaluations the searches of one rule may take in one unit.
pub(crate) struct Effort(Cell<u64>);

impl Effort {
    pub const MOST: u64 = 4_000_000;

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub fn left(&self) -> u64 {
        self.0.get()
    }

    fn spend(&self, evaluations: usize) {
        self.0.set(self.0.get().saturating_sub(evaluations as u64));
    }
}

impl Default for Effort {
    fn default() -> Self {
        Effort(Cell::new(Effort::MOST))
    }
}

/// `room` is the size of the memory, if the bug is an overrun.
pub(crate) fn search(claim: &Claim, room: Option<&Size>, effort: &Effort) -> Option<Witness> {
    if effort.is_spent() || claim.excess.value().is_some_and(|excess| excess <= 0) {
        return None;
    }
    let turns = Turns::of(claim, effort)?;
    if elimination::is_never_positive(&claim.excess, &turns.tests) {
        return None;
    }
    let mut leaves = Vec::new();
    for size in claim.sizes().chain(turns.sizes()) {
        add_leaves(size, &mut leaves);
    }
    leaves.retain(|leaf| turns.is_fixed(leaf));
    if leaves.len() > MAX_LEAVES {
        return None;
    }
    let bystanders = turns.bystanders(&claim.excess, &leaves);
    let admission = Admission::of(claim.host, &mut leaves, effort);
    let search = Search {
        claim,
        room,
        turns,
        admission,
        leaves,
        bystanders,
        effort,
    };
    search.choices().iter().find_map(|it| search.choosing(it))
}

impl Claim<'_> {
    fn sizes(&self) -> impl Iterator<Item = &Size> {
        self.counts.iter().chain([&self.excess])
    }
}

fn add_leaves(size: &Size, leaves: &mut Vec<Variable>) {
    size.any_leaf(&mut |leaf| {
        if !leaves.contains(leaf) {
            leaves.push(leaf.clone());
        }
        false
    });
}

struct Search<'a> {
    claim: &'a Claim<'a>,
    room: Option<&'a Size>,
    turns: Turns<'a>,
    admission: Admission<'a>,
    /// The variables that are equal for all work-items and iterations.
    leaves: Vec<Variable>,
    /// The leaves that may be chosen along with any others; see `Turns::bystanders`.
    bystanders: Vec<Variable>,
    effort: &'a Effort,
}

enum Outcome {
    NoRun,
    Sound,
    Fault(Values),
}

impl Search<'_> {
    /// The sets of variables that may be chosen together. Parameters are chosen one at a time, since
    /// callers keep relations between them that the function doesn't state.
    fn choices(&self) -> Vec<Vec<Variable>> {
        let is_hidden = |leaf: &Variable| {
            let hides = |it: &Condition| matches!(it, Condition::Hidden(size) if size.any_leaf(&mut |other| other == leaf));
            self.claim.host.conditions().any(hides)
        };
        let from = |origin| {
            let all = self.leaves.iter().filter(move |it| it.origin() == origin);
            (all.filter(|it| !is_hidden(it) && !self.bystanders.contains(it))).cloned()
        };
        let inputs = Vec::from_iter(from(Origin::Input));
        let parameters = Vec::from_iter(from(Origin::Parameter).map(|it| vec![it]));
        match inputs.is_empty() && !parameters.is_empty() {
            true => parameters,
            false => vec![inputs],
        }
    }

    fn choosing(&self, own: &[Variable]) -> Option<Witness> {
        let chosen = &[own, &self.bystanders[..]].concat()[..];
        let unknown = Vec::from_iter(
            self.leaves
                .iter()
                .filter(|it| !chosen.contains(it))
                .cloned(),
        );
        if unknown.len() > if self.claim.is_narrow { 0 } else { MAX_UNKNOWN } {
            return None;
        }
        let sizes = self.claim.sizes().chain(self.turns.sizes());
        let candidates = samples::candidates(sizes.chain(self.admission.sizes()));
        let mut always = None;
        for mut tried in samples::of_chosen(chosen, &candidates) {
            if self.effort.is_spent() {
                return None;
            }
            self.admission.mend(&mut tried, &candidates);
            let Some((values, admitted)) = self.fault_whatever(&unknown, &tried) else {
                continue;
            };
            let always = *always.get_or_insert_with(|| self.is_always(chosen, &unknown));
            let is_sure = admitted == Admitted::Yes
                && (!own.is_empty() || !self.may_be_sound(&unknown, &tried));
            if always || is_sure && !self.breaks_a_limit(own, &unknown, &tried) {
                // With unknown values, a bug at only some sizes proves nothing.
                let is_for_all_large =
                    || samples::of_large_sizes(chosen).all(|it| !self.may_be_sound(&unknown, &it));
                if !unknown.is_empty() && (!is_for_all_large() || self.has_cure(&unknown, &values))
                {
                    return None;
                }
                let sizes = self.claim.sizes().chain(self.turns.sizes());
                return Some(Witness {
                    sizes: match always {
                        true => values.named(chosen, [&self.claim.excess].into_iter()),
                        false => values.named(chosen, sizes),
                    },
                    values,
                    always,
                    is_concrete: unknown.is_empty(),
                });
            }
        }
        None
    }

    /// Whether changing the unknown values one at a time removes the bug. This finds correct values
    /// among the many at which nothing runs.
    fn has_cure(&self, unknown: &[Variable], fault: &Values) -> bool {
        let (mut best, excess) = (fault.clone(), &self.claim.excess);
        for variable in unknown.iter().chain(unknown) {
            for number in samples::of_one_unknown(variable) {
                let mut values = best.clone();
                values.set(variable, number);
                if self.admission.admits(&values) == Admitted::No {
                    continue;
                }
                match self.outcome(values) {
                    Outcome::Sound => return true,
                    Outcome::Fault(values) if values.of(excess) < best.of(excess) => best = values,
                    _ => {}
                }
            }
        }
        false
    }

    /// Whether a parameter triggers the bug only below or above some bound, which its callers may
    /// well respect, as a halo's depth stays small. A bug that comes and goes as the size grows is
    /// still reported. So is one at large sizes if the memory, or a launch or copy of known sizes,
    /// grows with the parameter.
    fn breaks_a_limit(&self, own: &[Variable], unknown: &[Variable], tried: &Values) -> bool {
        let [parameter] = own else { return false };
        let Some(value) =
            (tried.get(parameter)).filter(|_| parameter.origin() == Origin::Parameter)
        else {
            return false;
        };
        let is_sound_at = |larger: i128| {
            let mut values = tried.clone();
            values.set(parameter, larger);
            self.may_be_sound(unknown, &values)
        };
        let has_it = |size: &Size| size.any_leaf(&mut |leaf| leaf == parameter);
        let grows = self.room.is_some_and(|room| {
            has_it(room) || unknown.is_empty() && self.claim.counts.iter().any(has_it)
        });
        // A subscript that overflows has no value, and would be mistaken for correct.
        let mut larger = samples::above(value).filter(|it| self.turns.is_empty() || *it < 1 << 16);
        value < samples::LEAST_ORDINARY || !grows && !larger.any(is_sound_at)
    }

    /// Whether every size triggers the bug. Tiny sizes are ignored: `n * n` exceeds `n` for all
    /// others.
    fn is_always(&self, chosen: &[Variable], unknown: &[Variable]) -> bool {
        samples::of_all_sizes(chosen).all(|values| !self.may_be_sound(unknown, &values))
    }

    /// Whether some values of the unknown variables avoid the bug, whether or not they pass the
    /// host's checks.
    fn may_be_sound(&self, unknown: &[Variable], chosen: &Values) -> bool {
        samples::of_unknown(unknown, chosen).any(|it| matches!(self.outcome(it), Outcome::Sound))
    }

    /// The bug at the chosen values, unless some values of the unknown variables avoid it.
    fn fault_whatever(&self, unknown: &[Variable], chosen: &Values) -> Option<(Values, Admitted)> {
        let mut best: Option<(Values, Admitted)> = None;
        for values in samples::of_unknown(unknown, chosen) {
            let admitted = self.admission.admits(&values);
            if admitted == Admitted::No {
                continue;
            }
            match self.outcome(values) {
                Outcome::Sound => return None,
                Outcome::Fault(values) if best.as_ref().is_none_or(|it| it.1 < admitted) => {
                    best = Some((values, admitted));
                }
                _ => {}
            }
        }
        best
    }

    fn outcome(&self, values: Values) -> Outcome {
        self.effort.spend(self.claim.counts.len() + 1);
        let counts = &self.claim.counts;
        let is_empty =
            |count: &Size| !count.iterates() && values.of(count).is_none_or(|it| it <= 0);
        if counts.iter().any(is_empty) {
            return Outcome::NoRun;
        }
        if self.turns.is_empty() && values.of(&self.claim.excess).is_none() {
            return Outcome::NoRun;
        }
        let is_run = |at: &Values| counts.iter().all(|it| at.of(it).is_some_and(|it| it > 0));
        match self.turns.find(&self.claim.excess, values).filter(is_run) {
            Some(values) => Outcome::Fault(values),
            None => Outcome::Sound,
        }
    }
}
