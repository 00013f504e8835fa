//! Compares the traces of work-items for accesses to one element that nothing orders.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_graph::kernel_code::{
    AccessSite, BarrierPlace, Code, Invocation, MemoryId, Scope, Space,
};

use super::runner::{Patience, Runner};
use super::setting::{Coordinates, Setting, WorkItem};
use super::sizes::uses_sub_groups;
use super::trace::{Meeting, MeetingPlace, Touch, Trace};
use super::value::Origin;

/// The most pairs of accesses that are compared for one set of traces.
const MAX_PAIRS: usize = 100_000;
/// The most accesses of one work-item that `confirm` compares.
const MAX_CONFIRMED: usize = 64;

#[derive(Clone, Debug)]
pub struct Race {
    pub write: (WorkItem, Touch),
    /// A read or a write.
    pub other: (WorkItem, Touch),
    pub cause: Cause,
    /// Further accesses that race for the same reason.
    pub also: Vec<u32>,
    /// A barrier here removes the race.
    pub cure: Option<BarrierPlace>,
}

/// Why nothing orders the two accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    NoBarrier,
    /// This group call lies between the accesses, but fences the other address space.
    WrongFence(u32),
    /// This group call lies between the accesses, but synchronizes only a sub-group.
    SubGroupBarrier(u32),
    DifferentGroups,
    /// Both accesses are atomic, but their scope excludes one of the work-items.
    NarrowScope,
    /// Only skipped loop iterations lie between the accesses. This is not a race unless `confirm`
    /// says so.
    SkippedTurns,
}

impl Race {
    pub fn sites(&self) -> (u32, u32) {
        let (a, b) = (self.write.1.site, self.other.1.site);
        (a.min(b), a.max(b))
    }

    pub fn spans(&self, code: &Code) -> [Span; 2] {
        [self.write.1.site, self.other.1.site].map(|it| code.accesses[it as usize].site.span)
    }
}

/// An access, with the index of its trace.
type Entry<'t> = (usize, &'t Touch);

struct Comparison<'t> {
    invocation: &'t Invocation,
    code: &'t Code,
    setting: &'t Setting,
    traces: &'t [Trace],
    /// For each pair of traces, the number of group calls after which the two diverge.
    agreed: FxHashMap<(usize, usize), usize>,
    /// Some work-item may have waited for another group.
    has_waits: bool,
    uses_sub_groups: bool,
}

/// One race for each pair of sites.
pub fn find(invocation: &Invocation, setting: &Setting, traces: &[Trace]) -> Vec<Race> {
    let mut comparison = Comparison {
        invocation,
        code: &invocation.code,
        setting,
        traces,
        agreed: FxHashMap::default(),
        has_waits: traces.iter().any(|it| it.has_waited),
        uses_sub_groups: uses_sub_groups(&invocation.code),
    };
    let (entries, mut doubtful) = (comparison.entries(), FxHashSet::default());
    let (mut races, mut known, mut pairs) = (Vec::new(), FxHashSet::default(), 0);
    for (position, &first) in entries.iter().enumerate() {
        let end = first
            .1
            .address
            .number
            .saturating_add(comparison.site(first.1).bytes as i64);
        let bucket = comparison.bucket(first);
        let overlaps = |it: &&Entry| it.1.address.number < end && comparison.bucket(**it) == bucket;
        // Writes sort first at each address, so a read can conflict only with writes at later
        // addresses.
        let rest = &entries[position + 1..];
        let skipped = match comparison.site(first.1).writes {
            true => 0,
            false => rest.partition_point(|it| {
                it.1.address.number == first.1.address.number && comparison.bucket(*it) == bucket
            }),
        };
        let count = rest[skipped..].iter().take_while(overlaps).count();
        for &second in &rest[skipped..][..count] {
            pairs += 1;
            let sites = (
                first.1.site.min(second.1.site),
                first.1.site.max(second.1.site),
            );
            if first.0 != second.0
                && !known.contains(&sites)
                && let Some(race) = comparison.race(first, second)
            {
                let is_new = match race.cause {
                    Cause::SkippedTurns => doubtful.insert(sites),
                    _ => known.insert(sites),
                };
                races.extend(is_new.then_some(race));
            }
        }
        if pairs > MAX_PAIRS {
            break;
        }
    }
    races.retain(|it| it.cause != Cause::SkippedTurns || !known.contains(&it.sites()));
    races
}

/// Whether a guessed range overruns a buffer or allocation of known size. If so the guess is wrong,
/// and accesses that collide for it may not collide for the real range.
pub fn overruns_at_guessed_range(
    invocation: &Invocation,
    setting: &Setting,
    traces: &[Trace],
) -> bool {
    let overruns = |touch: &Touch| {
        let memory = invocation.memory(touch.memory);
        let bytes = memory.bytes.as_ref().and_then(|it| it.value());
        memory.space == Space::Global
            && touch.address.origin.is_exact()
            && bytes.is_some_and(|it| it <= i128::from(touch.address.number))
    };
    setting.is_range_guessed && traces.iter().flat_map(|it| &it.touches).any(overruns)
}

/// Executes the race's two work-items without skipping iterations, and returns the race if it
/// remains.
pub fn confirm(runner: &mut Runner, race: &Race) -> Option<Race> {
    let mut sides = [race.write, race.other];
    sides.sort_by_key(|it| it.1.meetings);
    let mut patient = Runner::new(runner.invocation, runner.setting);
    let [mut early, mut late] = sides.map(|(item, touch)| {
        patient.patience = Patience::AllLoops(touch.site);
        patient.run(item)
    });
    runner.steps += patient.steps;
    late.touches.truncate(MAX_CONFIRMED);
    let fences = late.touches.first()?.fences;
    early.touches.retain(|it| it.fences == fences);
    let found = find(runner.invocation, runner.setting, &[early, late]);
    found.into_iter().find(|it| it.cause != Cause::SkippedTurns)
}

impl<'t> Comparison<'t> {
    /// Accesses in different buckets can't race. Only global memory is shared by groups.
    fn bucket(&self, (trace, touch): Entry) -> (MemoryId, Coordinates, u32) {
        match self.invocation.memory(touch.memory).space {
            Space::Global => (touch.memory, [0; 3], 0),
            _ => (touch.memory, self.traces[trace].item.group, touch.fences),
        }
    }

    fn site(&self, touch: &Touch) -> &'t AccessSite {
        &self.code.accesses[touch.site as usize]
    }

    /// The accesses with exact addresses to shared memory that the kernel writes, sorted by
    /// address.
    fn entries(&self) -> Vec<Entry<'t>> {
        let all = || {
            (self.traces.iter().enumerate())
                .flat_map(|(at, trace)| trace.touches.iter().map(move |it| (at, it)))
        };
        let mut is_written = vec![false; self.invocation.memory_count()];
        for (_, touch) in
            all().filter(|it| self.site(it.1).writes && it.1.address.origin.is_exact())
        {
            is_written[touch.memory.0 as usize] |=
                self.invocation.memory(touch.memory).space != Space::Private;
        }
        let counts = |(_, touch): &Entry| {
            is_written[touch.memory.0 as usize]
                && touch.address.origin.is_exact()
                && is_plausible(touch.conditions.assumed)
                && self.is_inside(touch)
        };
        let mut entries: Vec<_> = all().filter(counts).collect();
        let key = |&(trace, touch): &Entry| {
            (
                self.bucket((trace, touch)),
                touch.address.number,
                !self.site(touch).writes,
                trace,
                touch.site,
                touch.meetings,
                touch.unseen,
            )
        };
        entries.sort_by_cached_key(key);
        entries.dedup_by_key(|it| key(it));
        entries
    }

    /// An out-of-bounds access is left to the `out-of-bounds` rule.
    fn is_inside(&self, touch: &Touch) -> bool {
        let bytes = self
            .invocation
            .memory(touch.memory)
            .bytes
            .as_ref()
            .and_then(|it| it.value());
        touch.address.number >= 0 && bytes.is_none_or(|it| i128::from(touch.address.number) < it)
    }

    fn race(&mut self, first: Entry<'t>, second: Entry<'t>) -> Option<Race> {
        let (write, other) = if self.site(first.1).writes {
            (first, second)
        } else {
            (second, first)
        };
        let (a, b) = (write.1, other.1);
        let (writer, partner) = (self.traces[write.0].item, self.traces[other.0].item);
        let space = self.invocation.memory(a.memory).space;
        let is_one_group = writer.group == partner.group;
        let is_same_element = a.address.number.wrapping_sub(b.address.number)
            == a.address.shadow.wrapping_sub(b.address.shadow);
        if !self.site(a).writes
            || !is_same_element
            || is_one_group && a.fences != b.fences
            || !is_one_group && (space != Space::Global || self.has_waits)
        {
            return None;
        }
        let needed = match is_one_group {
            true if self.setting.share_sub_group(writer, partner) => Scope::SubGroup,
            true => Scope::WorkGroup,
            false => Scope::Device,
        };
        let atomic = self.site(a).atomic.min(self.site(b).atomic);
        let has_values = !self.traces[write.0].is_sliced;
        // In a launch without work-groups, it is unknown which work-items share a group.
        if atomic.is_some_and(|it| it >= needed || !self.setting.has_groups)
            || has_values && !may_both_run(a, b, is_one_group)
            || self.invocation.is_helper && !self.is_surely_shared(a, b, needed)
            || has_values
                && atomic.is_none()
                && (self.is_harmless(a, other) || !self.site(b).writes && self.stores_back(write))
        {
            return None;
        }
        let cause = match is_one_group {
            true => self.unordered(write, other, needed == Scope::SubGroup, space)?,
            // Unseen code may be a barrier of the whole device.
            false if a.unseen != b.unseen => return None,
            false => Cause::DifferentGroups,
        };
        Some(Race {
            write: (writer, *a),
            other: (partner, *b),
            cause: if atomic.is_some() && cause != Cause::SkippedTurns {
                Cause::NarrowScope
            } else {
                cause
            },
            also: Vec::new(),
            cure: None,
        })
    }

    /// Whether the element is shared even if the caller passes each work-item or sub-group
    /// different arguments.
    fn is_surely_shared(&self, write: &Touch, other: &Touch, needed: Scope) -> bool {
        let is_own = |it: &Touch| it.address.origin.has(Origin::ITEM);
        let uses_parameter = |it: &Touch| it.address.number != it.address.shadow;
        (is_own(write) || write.conditions.all.has(Origin::ITEM) && !self.site(other).writes)
            && !uses_parameter(write)
            && (needed == Scope::SubGroup || !self.uses_sub_groups)
    }

    /// Whether the write may store the same value that the other work-item stores, or has stored,
    /// at that address.
    fn is_harmless(&self, write: &Touch, (trace, other): Entry) -> bool {
        let stores = |it: &Touch| self.site(it).writes && self.site(it).atomic.is_none();
        if !stores(write) {
            return false;
        }
        if self.site(other).writes {
            return stores(other) && !write.value.differs_from(other.value);
        }
        let earlier = self.traces[trace]
            .touches
            .iter()
            .take_while(|it| !std::ptr::eq(*it, other));
        let own = earlier.filter(|it| {
            it.memory == write.memory && it.address.number == write.address.number && stores(it)
        });
        own.last().is_some_and(|own| {
            let is_same = own.value.identity() == write.value.identity()
                && !own.value.origin.has(Origin::OPAQUE);
            is_same || own.site == write.site && !own.value.differs_from(write.value)
        })
    }

    /// Whether the write stores the value that its work-item has just loaded from that address.
    fn stores_back(&self, (trace, write): Entry) -> bool {
        let earlier = self.traces[trace]
            .touches
            .iter()
            .take_while(|it| !std::ptr::eq(*it, write));
        let own = earlier.filter(|it| it.address.identity() == write.address.identity());
        own.last().is_some_and(|read| {
            !self.site(read).writes
                && read.meetings == write.meetings
                && read.value.identity() == write.value.identity()
        })
    }

    /// Why the accesses are unordered. None if a group call of both work-items, or unseen code, may
    /// order them.
    fn unordered(
        &mut self,
        a: Entry<'t>,
        b: Entry<'t>,
        shares_sub_group: bool,
        space: Space,
    ) -> Option<Cause> {
        let traces = self.traces;
        let position = |(trace, touch): Entry| {
            let before = traces[trace]
                .meetings_with(shares_sub_group)
                .take_while(|it| it.0 < touch.meetings as usize);
            before.count()
        };
        let (early, late) = if (position(a), a.1.meetings) <= (position(b), b.1.meetings) {
            (a, b)
        } else {
            (b, a)
        };
        let between = traces[late.0]
            .meetings_with(shares_sub_group)
            .take(position(late))
            .skip(position(early));
        let mut cause = Cause::NoBarrier;
        for (_, meeting) in between {
            let site = match meeting.at {
                MeetingPlace::Call(site) => site,
                MeetingPlace::SkippedTurns(_) if position(late) == position(early) + 1 => {
                    cause = Cause::SkippedTurns;
                    continue;
                }
                _ => return None,
            };
            let call = &self.code.calls[site as usize];
            match space {
                Space::Local if !call.fences_local => cause = Cause::WrongFence(site),
                Space::Global if !call.fences_global => cause = Cause::WrongFence(site),
                _ => return None,
            }
        }
        if a.1.unseen != b.1.unseen
            || position(late) >= self.agreed_meetings(a.0, b.0, shares_sub_group)
                && !self.precede_parting(a, b)
        {
            return None;
        }
        let passed = traces[late.0]
            .meetings
            .get(early.1.meetings as usize..late.1.meetings as usize);
        Some(
            match (cause, passed.and_then(<[Meeting]>::first).map(|it| it.at)) {
                (Cause::NoBarrier, Some(MeetingPlace::Call(site)))
                    if !shares_sub_group
                        && self.code.calls[site as usize].scope == Scope::SubGroup =>
                {
                    Cause::SubGroupBarrier(site)
                }
                _ => cause,
            },
        )
    }

    /// Whether the two work-items took the same branches around group calls up to both accesses.
    fn precede_parting(&self, a: Entry, b: Entry) -> bool {
        let count = a.1.decisions.max(b.1.decisions) as usize;
        let [first, second] = [a, b].map(|it| self.traces[it.0].decisions.get(..count));
        first.zip(second).is_some_and(|(first, second)| {
            first
                .iter()
                .zip(second)
                .all(|(a, b)| (a.span, a.taken) == (b.span, b.taken))
        })
    }

    /// How many barrier intervals the two traces have in common. After they diverge, it is unknown
    /// which accesses are concurrent.
    fn agreed_meetings(&mut self, a: usize, b: usize, shares_sub_group: bool) -> usize {
        let traces = [a, b].map(|it| &self.traces[it]);
        *self.agreed.entry((a.min(b), a.max(b))).or_insert_with(|| {
            let [mut first, mut second] = traces.map(|it| it.meetings_with(shares_sub_group));
            let mut count = 0;
            loop {
                match (first.next(), second.next()) {
                    (Some((_, a)), Some((_, b))) if a.at == b.at => count += 1,
                    (None, None) => break count + 1,
                    (None, _) if !traces[0].is_complete => break count + 1,
                    (_, None) if !traces[1].is_complete => break count + 1,
                    _ => break count,
                }
            }
        })
    }
}

/// Whether some input data gives the branches the outcomes that were assumed.
fn is_plausible(assumed: Origin) -> bool {
    let is_miscomputed = assumed.has(Origin::DIGEST)
        && assumed.has(Origin::ITEM | Origin::GROUP)
        && !assumed.has(Origin::LOADED);
    !assumed.has(Origin::OPAQUE | Origin::SIGNAL) && !is_miscomputed
}

/// Whether both accesses can happen in one launch. A condition on each work-item's own data may
/// hold for only one work-item, as in a search. A value drawn from an atomic counter shows that it
/// holds for many.
fn may_both_run(a: &Touch, b: &Touch, is_one_group: bool) -> bool {
    let own = if is_one_group {
        Origin::ITEM
    } else {
        Origin::ITEM | Origin::GROUP
    };
    let is_selected = |it: &Touch| it.conditions.assumed.has(own);
    !is_selected(a) || !is_selected(b) || a.site == b.site && a.value.origin.has(Origin::SIGNAL)
}
