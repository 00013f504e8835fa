//! On which side of the bus each region lies, even if its pointer was not tracked.

use rustc_hash::FxHashSet;
use syclcheck_graph::{
    Access, AccessKind, CommandKind, Event, Graph, Likeness, Loop, Object, RegionId, RegionKind,
    Run, Step, Target, UsmKind,
};

use crate::order::Side;

/// The kinds of memory that a region may be, as a set of bits.
type Kinds = u8;

const PLAIN: Kinds = 1;
const HOST_USM: Kinds = 2;
const DEVICE_USM: Kinds = 4;
const SHARED_USM: Kinds = 8;
const ANY: Kinds = PLAIN | HOST_USM | DEVICE_USM | SHARED_USM;

pub(super) struct Sides<'g> {
    graph: &'g Graph,
    /// The kinds of memory that an untracked pointer may point to.
    lost: Kinds,
    /// The regions whose allocator is unknown.
    foreign: FxHashSet<RegionId>,
    used_by_host: FxHashSet<RegionId>,
    used_by_kernels: FxHashSet<RegionId>,
}

/// Calls `visit` with each event, in program order.
pub(crate) fn each_event<'g>(steps: &'g [Step], visit: &mut impl FnMut(&'g Event)) {
    for step in steps {
        match step {
            Step::Event(event, _) => visit(event),
            Step::Branch(branch) => branch.arms.iter().for_each(|arm| each_event(arm, visit)),
            Step::Loop(Loop { body, .. }) | Step::Scope(_, body) => each_event(body, visit),
            Step::Leave(_) | Step::Stop => {}
        }
    }
}

/// The regions that a pointer into this one may point to: just itself, unless it comes from a join
/// of paths.
pub(crate) fn alternatives(graph: &Graph, region: RegionId) -> Vec<RegionId> {
    let (mut open, mut seen, mut found) = (vec![region], FxHashSet::default(), Vec::new());
    while let Some(next) = open.pop() {
        match &graph[next].likeness {
            Likeness::OneOf(others) if seen.insert(next) => open.extend(others),
            Likeness::OneOf(_) => {}
            _ => found.push(next),
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The region's kind. For an unknown region, the kind that it was allocated as, which the rules may
/// not rely on.
pub(crate) fn kind_of(graph: &Graph, region: RegionId) -> RegionKind {
    match graph[region].likeness {
        Likeness::Kind(kind) => kind,
        _ => graph[region].kind,
    }
}

fn bit(kind: RegionKind) -> Option<Kinds> {
    Some(match kind {
        RegionKind::Variable | RegionKind::Heap => PLAIN,
        RegionKind::Usm(UsmKind::Host) => HOST_USM,
        RegionKind::Usm(UsmKind::Device) => DEVICE_USM,
        RegionKind::Usm(UsmKind::Shared) => SHARED_USM,
        RegionKind::Unknown => return None,
    })
}

fn surely_used(access: &Access) -> Option<RegionId> {
    match access.target {
        Target::Region(region) if access.kind != AccessKind::Unknown => Some(region),
        _ => None,
    }
}

impl<'g> Sides<'g> {
    pub fn new(graph: &'g Graph, run: &'g Run) -> Self {
        let external = (0..graph.regions.len()).map(RegionId);
        let external = external.filter(|&id| graph[id].external);
        let of_globals = external.filter_map(|id| bit(kind_of(graph, id)));
        let mut sides = Sides {
            graph,
            lost: of_globals.fold(if run.is_main { PLAIN } else { ANY }, |all, it| all | it),
            foreign: FxHashSet::default(),
            used_by_host: FxHashSet::default(),
            used_by_kernels: FxHashSet::default(),
        };
        each_event(&run.steps, &mut |event| sides.note(event));
        sides
    }

    fn note(&mut self, event: &Event) {
        let graph = self.graph;
        match event {
            Event::UnseenWork => self.lost = ANY,
            &Event::Allocate(id) if graph[id].kind == RegionKind::Unknown => {
                self.foreign.insert(id);
            }
            Event::Escape(Object::Region(id)) if self.foreign.contains(id) => self.lost = ANY,
            &Event::Escape(Object::Region(id)) => self.lost |= bit(kind_of(graph, id)).unwrap_or(0),
            Event::Access(access) => self.used_by_host.extend(surely_used(access)),
            &Event::Submit(id) if matches!(graph[id].kind, CommandKind::Kernel(_)) => {
                let used = graph[id].accesses.iter().filter_map(surely_used);
                self.used_by_kernels.extend(used);
            }
            _ => {}
        }
    }

    fn kinds(&self, region: Option<RegionId>) -> Kinds {
        let Some(region) = region else {
            return self.lost;
        };
        let of_one = |id: RegionId| match bit(kind_of(self.graph, id)) {
            Some(known) => known,
            None if self.foreign.contains(&id) => ANY,
            None => self.lost,
        };
        let mut kinds =
            (alternatives(self.graph, region).into_iter().map(of_one)).fold(0, |all, it| all | it);
        for (users, out_of_reach) in [
            (&self.used_by_host, DEVICE_USM),
            (&self.used_by_kernels, PLAIN),
        ] {
            if users.contains(&region) && kinds != out_of_reach {
                kinds &= !out_of_reach;
            }
        }
        kinds
    }

    /// The side that a queue's copy finds the memory on, if proved. Shared USM counts as on the
    /// device.
    pub fn side(&self, region: Option<RegionId>) -> Option<Side> {
        let kinds = self.kinds(region);
        match (
            kinds & (PLAIN | HOST_USM),
            kinds & (DEVICE_USM | SHARED_USM),
        ) {
            (_, 0) => Some(Side::Host),
            (0, _) => Some(Side::Device),
            _ => None,
        }
    }

    /// The side that uses the memory, where only one does.
    pub fn user(&self, region: Option<RegionId>) -> Option<Side> {
        let is_in = |users: &FxHashSet<RegionId>| region.is_some_and(|it| users.contains(&it));
        match (is_in(&self.used_by_host), is_in(&self.used_by_kernels)) {
            (true, false) => Some(Side::Host),
            (false, true) => Some(Side::Device),
            _ => None,
        }
    }

    /// Memory that may be of any kind does not count: it has its own doubt, or belongs to a caller.
    pub fn may_be_host_usm(&self, region: RegionId) -> bool {
        let kinds = self.kinds(Some(region));
        kinds & HOST_USM != 0 && (self.lost != ANY || kinds == HOST_USM)
    }
}
