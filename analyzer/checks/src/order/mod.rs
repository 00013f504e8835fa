//! The order of events in a run, which the order-dependent rules and the transfer plan build on.
//!
//! Each buffer and region has a [`History`] with only its own events, so the cost is about linear.
//! Any two branches may be correlated, so a fact is proved on all paths, or by
//! [`Outline::together`].

mod acts;
mod collision;
mod contents;
mod copy_model;
mod cutoffs;
mod detours;
mod footprint;
mod history;
mod outline;
mod paths;
mod schedule;
#[cfg(test)]
mod tests;
mod unroll;
mod unwritten;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::{
    AccessorId, BufferId, CommandId, Event, FinalData, Graph, Object, RegionId, RegionKind, Run,
    Target,
};

pub use acts::*;
pub use collision::collide;
pub use copy_model::*;
pub use cutoffs::{Cutoffs, Limit, MAX_EVENTS};
pub use detours::is_optional;
pub use footprint::*;
pub use history::*;
pub use outline::{Outline, Point};
pub use paths::{Heading, Searched, States, Visit};
pub use schedule::{Moment, Schedule, end_blocks};
pub use unwritten::Unwritten;

pub struct Order<'g> {
    pub graph: &'g Graph,
    pub run: &'g Run,
    pub outline: Outline<'g>,
    /// Regions first, then buffers, each in order of first mention.
    pub histories: Vec<History<'g>>,
    pub cutoffs: Rc<Cutoffs>,
    positions: FxHashMap<Storage, usize>,
    escaped_accessors: FxHashSet<AccessorId>,
    /// The points where unseen code runs. An entry with a region is a use of memory of unknown
    /// origin.
    unseen: Vec<(Point, Option<RegionId>)>,
    schedule: OnceCell<Schedule>,
    landmarks: OnceCell<detours::Landmarks>,
}

impl<'g> Order<'g> {
    pub fn new(graph: &'g Graph, run: &'g Run) -> Self {
        let mut order = Order {
            graph,
            run,
            outline: Outline::new(&run.steps),
            histories: Vec::new(),
            cutoffs: Rc::default(),
            positions: FxHashMap::default(),
            escaped_accessors: FxHashSet::default(),
            unseen: Vec::new(),
            schedule: OnceCell::new(),
            landmarks: OnceCell::new(),
        };
        (0..order.outline.len()).for_each(|point| order.note_unknowns(point));
        let mut touched = order.sort_touches();
        touched.sort_by_key(|(storage, _)| matches!(storage, Storage::Buffer(_)));
        let count: usize = touched.iter().map(|(_, all)| all.len()).sum();
        let mut echoes = (MAX_ECHOES.count * count).min(count + SPARE_ECHOES);
        for (storage, mut touches) in touched {
            let complete = order.echo_memory(storage, &mut touches, &mut echoes);
            let history = History::new(&order, storage, touches, complete);
            order.positions.insert(storage, order.histories.len());
            order.histories.push(history);
        }
        order
    }

    fn note_unknowns(&mut self, point: Point) {
        let graph = self.graph;
        let accesses = match self.outline.event(point) {
            Event::Escape(Object::Accessor(id)) => {
                self.escaped_accessors.insert(*id);
                return;
            }
            Event::UnknownCall => return self.unseen.push((point, None)),
            Event::Access(access) => std::slice::from_ref(access),
            Event::Submit(id) if graph[*id].unknown_accesses || graph[*id].unknown_requirements => {
                return self.unseen.push((point, None));
            }
            Event::Submit(id) => &graph[*id].accesses,
            _ => return,
        };
        for access in accesses {
            if let Target::Region(id) = access.target
                && graph[id].kind == RegionKind::Unknown
            {
                self.unseen.push((point, Some(id)));
            }
        }
    }

    fn sort_touches(&self) -> Vec<(Storage, Vec<Touch<'g>>)> {
        let mut touched: Vec<(Storage, Vec<Touch>)> = Vec::new();
        let mut positions: FxHashMap<Storage, usize> = FxHashMap::default();
        let mut final_data: FxHashMap<BufferId, Vec<RegionId>> = FxHashMap::default();
        for point in 0..self.outline.len() {
            let mut add = |storage: Storage, act: Act<'g>| {
                let position = *positions.entry(storage).or_insert_with(|| {
                    touched.push((storage, Vec::new()));
                    touched.len() - 1
                });
                let site = match &act {
                    Act::Access(contact) => &contact.access.site,
                    _ => self.outline.site(point),
                };
                touched[position].1.push(Touch { point, site, act });
            };
            let event = self.outline.event(point);
            acts(self.graph, event, &mut add);
            match event {
                Event::SetFinalData(id, FinalData::Host(view)) => {
                    let root = self.graph.root(*id);
                    let owned = owned_memory(self.graph, root).map(|owned| owned.region);
                    let regions = final_data.entry(root).or_default();
                    if owned != Some(view.region) && !regions.contains(&view.region) {
                        regions.push(view.region);
                    }
                }
                Event::DestroyBuffer(id) => (final_data.get(id).into_iter().flatten())
                    .for_each(|&region| add(Storage::Region(region), Act::Return(*id))),
                // Unseen code may destroy the buffer, and so write to any of these regions.
                Event::Escape(Object::Buffer(id)) => (final_data.get(id).into_iter().flatten())
                    .for_each(|&region| add(Storage::Region(region), Act::Escape)),
                _ => {}
            }
        }
        touched
    }

    /// Adds a buffer's `Act::Memory` touches, unless they exceed the budget.
    fn echo_memory(
        &self,
        storage: Storage,
        touches: &mut Vec<Touch<'g>>,
        budget: &mut usize,
    ) -> bool {
        let Storage::Buffer(id) = storage else {
            return true;
        };
        let (Some(memory), Some(first)) = (self.memory_of(id), touches.first()) else {
            return true;
        };
        let ended = touches.last().filter(|last| matches!(last.act, Act::End));
        let during =
            memory.within(first.point + 1..ended.map_or(self.outline.len(), |last| last.point));
        let Some(left) = budget.checked_sub(during.len()) else {
            return false;
        };
        *budget = left;
        let foreign = during.filter(|&touch| !matches!(memory.act(touch), Act::Return(_)));
        touches.extend(foreign.map(|touch| Touch {
            point: memory.point(touch),
            site: memory.site(touch),
            act: Act::Memory(touch),
        }));
        touches.sort_by_key(|touch| touch.point);
        true
    }

    pub fn history(&self, storage: Storage) -> Option<&History<'g>> {
        self.histories.get(*self.positions.get(&storage)?)
    }

    pub fn regions(&self) -> impl Iterator<Item = (RegionId, &History<'g>)> {
        (self.histories.iter()).filter_map(|history| match history.storage {
            Storage::Region(id) => Some((id, history)),
            Storage::Buffer(_) => None,
        })
    }

    /// The root buffers, with their histories.
    pub fn buffers(&self) -> impl Iterator<Item = (BufferId, &History<'g>)> {
        (self.histories.iter()).filter_map(|history| Some((history.buffer()?, history)))
    }

    /// The history of the region that a root buffer owns.
    pub fn memory_of(&self, root: BufferId) -> Option<&History<'g>> {
        self.history(Storage::Region(owned_memory(self.graph, root)?.region))
    }

    pub fn schedule(&self) -> &Schedule {
        self.schedule.get_or_init(|| Schedule::new(self))
    }

    /// Whether the storage may have escaped when this point runs.
    pub fn has_escaped_by(&self, history: &History, point: Point) -> bool {
        (history.first_escape)
            .is_some_and(|escape| escape <= point || self.outline.share_loop(escape, point))
    }

    pub fn has_escaped(&self, accessor: AccessorId) -> bool {
        self.escaped_accessors.contains(&accessor)
    }

    /// Whether the history holds all that is done through this use's accessors.
    pub fn sees_all_of(&self, used: &Use) -> bool {
        let unknown = |id: CommandId| self.graph[id].unknown_accesses;
        used.side.is_some()
            && !used.command.is_some_and(unknown)
            && !used.accessors.iter().any(|&id| self.has_escaped(id))
    }

    /// Whether the history holds all that happens to its storage at these points.
    pub fn sees_all_during(&self, history: &History, points: Range<Point>) -> bool {
        if self.has_escaped_by(history, points.end.saturating_sub(1)) {
            return false;
        }
        let (own, of_unknown_origin) = match history.storage {
            Storage::Region(id) => (Some(id), self.graph[id].kind == RegionKind::Unknown),
            Storage::Buffer(_) => (None, false),
        };
        let position = |point: Point| self.unseen.partition_point(|&(at, _)| at < point);
        let start = position(points.start);
        let during = &self.unseen[start..position(points.end).max(start)];
        let is_harmless = |&(_, region): &(Point, Option<RegionId>)| {
            region.is_some() && (own.is_none() || region == own)
        };
        !(history.external || of_unknown_origin)
            || self.all_within_limit(points.start, during.iter(), is_harmless)
    }

    /// Whether `test` holds for all the items of a search from this point, and they are within the
    /// limit.
    fn all_within_limit<T>(
        &self,
        start: Point,
        items: impl ExactSizeIterator<Item = T>,
        test: impl FnMut(T) -> bool,
    ) -> bool {
        let count = items.len();
        let span = || self.outline.site(start).span;
        count == 0
            || (self.cutoffs.limited(MAX_EVENTS, span(), items).all(test)
                && count <= MAX_EVENTS.count)
    }
}
