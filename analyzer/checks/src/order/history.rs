//! The history of one buffer or region: all that one run does to it.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use syclcheck_graph::{BufferId, Graph, HostView, Interval, Site};

use super::paths::{Heading, MAX_STATES, Paths, Searched, States, Visit};
use super::{
    Act, Contact, CopyState, Cutoffs, Destination, Life, Limit, MAX_EVENTS, Order, Point, Storage,
    Transfer, Use, whole_buffer, whole_region,
};

/// How many `Act::Memory` entries may be added for each touch in the run.
pub(super) const MAX_ECHOES: Limit = Limit::new(32, "live buffers on one piece of host memory");
/// In a long run, the cap is one `Act::Memory` for each touch, plus this many.
pub(super) const SPARE_ECHOES: usize = 200_000;

#[derive(Debug)]
pub struct Touch<'g> {
    pub point: Point,
    pub site: &'g Site,
    pub act: Act<'g>,
}

/// The touches of one storage. A touch is identified by its index in `touches`.
pub struct History<'g> {
    pub storage: Storage,
    /// Sorted by point.
    pub touches: Vec<Touch<'g>>,
    /// All the bytes of the storage.
    pub whole: Option<Interval>,
    pub first_escape: Option<Point>,
    /// Code outside the run can reach the storage.
    pub external: bool,
    /// False where `Act::Memory` is left out, as too many buffers share the host memory.
    has_echoes: bool,
    cutoffs: Rc<Cutoffs>,
    /// The reads that may find their bytes written. The search for a later read of the same bytes
    /// can stop at one.
    pub(super) served_reads: RefCell<FxHashSet<usize>>,
    graph: &'g Graph,
    paths: Paths,
    copy_states: OnceCell<Option<States<CopyState>>>,
}

impl<'g> History<'g> {
    pub(super) fn new(
        order: &Order<'g>,
        storage: Storage,
        touches: Vec<Touch<'g>>,
        has_echoes: bool,
    ) -> Self {
        let graph = order.graph;
        let points: Vec<Point> = touches.iter().map(|touch| touch.point).collect();
        let (whole, external) = match storage {
            Storage::Buffer(id) => (whole_buffer(graph, id), graph[id].external),
            Storage::Region(id) => (whole_region(graph, id), graph[id].external),
        };
        History {
            storage,
            whole,
            first_escape: (touches.iter())
                .find_map(|touch| matches!(touch.act, Act::Escape).then_some(touch.point)),
            external,
            served_reads: RefCell::default(),
            has_echoes,
            cutoffs: Rc::clone(&order.cutoffs),
            touches,
            graph,
            paths: Paths::new(&order.outline, &points),
            copy_states: OnceCell::new(),
        }
    }

    pub fn point(&self, touch: usize) -> Point {
        self.touches[touch].point
    }

    pub fn site(&self, touch: usize) -> &'g Site {
        self.touches[touch].site
    }

    pub fn act(&self, touch: usize) -> &Act<'g> {
        &self.touches[touch].act
    }

    pub fn acts(&self) -> impl DoubleEndedIterator<Item = (usize, &Act<'g>)> {
        self.touches.iter().map(|touch| &touch.act).enumerate()
    }

    pub fn uses(&self) -> impl DoubleEndedIterator<Item = (usize, &Use)> {
        self.acts().filter_map(|(touch, act)| match act {
            Act::Use(used) => Some((touch, used)),
            _ => None,
        })
    }

    pub fn contacts(&self) -> impl DoubleEndedIterator<Item = (usize, &Contact<'g>)> {
        self.acts()
            .filter_map(|(touch, act)| Some((touch, as_contact(act)?)))
    }

    pub fn ends(&self) -> impl Iterator<Item = usize> {
        self.acts()
            .filter_map(|(touch, act)| matches!(act, Act::End).then_some(touch))
    }

    /// The touches at these points.
    pub fn within(&self, points: Range<Point>) -> Range<usize> {
        let position = |point: Point| self.touches.partition_point(|touch| touch.point < point);
        let start = position(points.start);
        start..position(points.end).max(start)
    }

    /// The accesses of the event that this touch belongs to.
    pub fn contacts_beside(&self, touch: usize) -> impl Iterator<Item = &Contact<'g>> + Clone {
        let point = self.point(touch);
        let beside = self.touches[self.within(point..point + 1)].iter();
        beside.filter_map(|touch| as_contact(&touch.act))
    }

    /// Whether a buffer's history has all its `Act::Memory` entries. Records a cut-off if it
    /// doesn't.
    pub fn sees_memory(&self) -> bool {
        if !self.has_echoes {
            self.cutoffs.record(MAX_ECHOES, self.site(0).span);
        }
        self.has_echoes
    }

    /// The touches that a search from `start` passes, up to and including the first that is not
    /// harmless.
    pub fn scan<'a>(
        &'a self,
        start: &Site,
        touches: impl Iterator<Item = usize> + 'a,
        mut is_harmless: impl FnMut(usize, &Act<'g>) -> bool + 'a,
    ) -> impl Iterator<Item = usize> + 'a {
        let mut is_clear = true;
        let reached = touches.take_while(move |&touch| {
            let was_clear = is_clear;
            is_clear = was_clear && is_harmless(touch, self.act(touch));
            was_clear
        });
        self.cutoffs.limited(MAX_EVENTS, start.span, reached)
    }

    /// Runs a state machine along every path.
    pub fn states<S: Clone + Eq>(
        &self,
        first: S,
        mut step: impl FnMut(&mut S, usize, &Act<'g>),
    ) -> States<S> {
        self.paths
            .states(first, |state, touch| step(state, touch, self.act(touch)))
    }

    /// The states that the paths to a touch arrive in. None where there are too many to keep.
    pub fn before<'s, S>(&self, states: &'s States<S>, touch: usize) -> Option<&'s [S]> {
        let before = states.before(touch);
        if before.is_none() {
            self.cutoffs.record(MAX_STATES, self.site(touch).span);
        }
        before
    }

    /// Follows every path from a touch, which is itself visited only where a loop leads back to it.
    pub fn search<'a>(
        &'a self,
        from: usize,
        heading: Heading,
        mut visit: impl FnMut(usize, &'a Act<'g>) -> Visit,
    ) -> Searched {
        let outcome = self
            .paths
            .search(from, heading, |touch| visit(touch, self.act(touch)));
        if outcome == Searched::CutOff {
            self.cutoffs.record(MAX_EVENTS, self.site(from).span);
        }
        outcome
    }

    pub fn buffer(&self) -> Option<BufferId> {
        match self.storage {
            Storage::Buffer(id) => Some(id),
            Storage::Region(_) => None,
        }
    }

    /// The states that a buffer may be in before a touch. None where they aren't all known.
    pub fn copy_states(&self, touch: usize) -> Option<&[CopyState]> {
        let states = self.copy_states.get_or_init(|| {
            let first = CopyState::new(self.graph, self.buffer()?);
            Some(self.states(first, |state, _, act| _ = state.apply(act)))
        });
        let states = self.before(states.as_ref()?, touch)?;
        let lost = |state: &CopyState| state.life == Life::Lost;
        (!states.is_empty() && !states.iter().any(lost)).then_some(states)
    }

    /// Whether `test` holds for the buffer's state on every path to the touch.
    pub fn always(&self, touch: usize, test: impl FnMut(&CopyState) -> bool) -> bool {
        self.copy_states(touch)
            .is_some_and(|states| states.iter().all(test))
    }

    /// Whether some path modifies the buffer, and its destructor downloads it on every such path.
    pub fn downloads_at(&self, end: usize) -> bool {
        let downloads = |state: &CopyState| state.transfer(&Act::End) == Transfer::Download;
        self.always(end, |state| !state.modified || downloads(state))
            && !self.always(end, |state| !state.modified)
    }

    /// The memory that the buffer's destructor writes to, on the first path that has modified the
    /// buffer.
    pub fn written_back_to(&self, end: usize) -> Option<(&Destination, &HostView)> {
        let modified = self.copy_states(end)?.iter().find(|state| state.modified)?;
        match modified.destination() {
            destination @ Destination::Host(Some(view)) => Some((destination, view)),
            _ => None,
        }
    }

    /// The uses that are the buffer's first on some path. None where they aren't all known.
    pub fn first_uses(&self, was_used: impl Fn(&CopyState) -> bool) -> Option<Vec<(usize, &Use)>> {
        let mut first = Vec::new();
        for (touch, used) in self.uses() {
            if self
                .copy_states(touch)?
                .iter()
                .any(|state| !was_used(state))
            {
                first.push((touch, used));
            }
        }
        Some(first)
    }
}

fn as_contact<'a, 'g>(act: &'a Act<'g>) -> Option<&'a Contact<'g>> {
    match act {
        Act::Access(contact) => Some(contact),
        _ => None,
    }
}
