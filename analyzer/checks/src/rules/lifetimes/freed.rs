//! Proofs that a region has already been freed where it is used or freed again.

use syclcheck_graph::{Deallocation, Deallocator, Event, RegionId, RegionKind};

use crate::order::{Act, History, MAX_EVENTS, Order, Point, States};

/// How many conditional frees are tried on each side of a use.
const NEAREST_ENDS: usize = 4;

/// A free that precedes a touch.
#[derive(Clone, Copy)]
pub(super) struct Earlier {
    pub end: usize,
    /// The free ran in the previous iteration of a loop around both.
    pub in_last_turn: bool,
}

pub(super) struct Ends<'a, 'g> {
    order: &'a Order<'g>,
    history: &'a History<'g>,
    region: RegionId,
    ends: Vec<usize>,
    /// Whether the region is freed.
    states: States<bool>,
}

/// The call that caused the `Free` at this point. The end of a scope has none.
pub(super) fn deallocation<'g>(order: &Order<'g>, free: Point) -> Option<&'g Deallocation> {
    match order.outline.event(free.checked_sub(1)?) {
        Event::Deallocate(call) => Some(call),
        _ => None,
    }
}

impl<'a, 'g> Ends<'a, 'g> {
    /// None if nothing can follow a free of the region.
    pub fn of(order: &'a Order<'g>, region: RegionId, history: &'a History<'g>) -> Option<Self> {
        let first = history.ends().next()?;
        let point = history.point(first);
        if first + 1 == history.touches.len() && !order.outline.share_loop(point, point) {
            return None;
        }
        let states = history.states(false, |is_freed, touch, act| match act {
            Act::Begin => *is_freed = false,
            Act::End => *is_freed |= !may_free_null(order, history.point(touch)),
            _ => {}
        });
        Some(Ends {
            order,
            history,
            region,
            ends: history.ends().collect(),
            states,
        })
    }

    /// Whether the region is USM, judging by its allocation or by how this call frees it.
    pub fn frees_usm(&self, end: usize) -> bool {
        match self.order.graph[self.region].kind {
            RegionKind::Usm(_) => true,
            RegionKind::Unknown => {
                (self.call(end)).is_some_and(|call| matches!(call.by, Deallocator::Sycl(_)))
            }
            RegionKind::Heap | RegionKind::Variable => false,
        }
    }

    /// The free that precedes the touch, if proved. `is_certain` says that the touch happens
    /// whenever its step runs.
    pub fn before(&self, touch: usize, is_certain: bool) -> Option<Earlier> {
        let (outline, point) = (&self.order.outline, self.history.point(touch));
        let states = self.history.before(&self.states, touch)?;
        let (earlier, later) = (self.ends).split_at(self.ends.partition_point(|&end| end < touch));
        let in_this_turn = |end: &usize| Earlier {
            end: *end,
            in_last_turn: false,
        };
        let mut nearest = earlier.iter().rev();
        let found = match states {
            [] => None,
            [true] => (nearest.find(|&&end| outline.reaches(self.history.point(end), point)))
                .map(in_this_turn),
            [false] => (earlier.last())
                .filter(|&&end| self.repeats_call(end, touch))
                .map(in_this_turn),
            _ if !is_certain => None,
            _ => (nearest.take(NEAREST_ENDS))
                .find(|&&end| self.leads_to(end, point))
                .map(in_this_turn)
                .or_else(|| {
                    let mut later = later.iter().take(NEAREST_ENDS);
                    let &end = later.find(|&&end| self.ends_last_turn(end, point))?;
                    Some(Earlier {
                        end,
                        in_last_turn: true,
                    })
                }),
        };
        found.filter(|earlier| !self.may_be_replaced(earlier.end, point))
    }

    fn call(&self, end: usize) -> Option<&'g Deallocation> {
        deallocation(self.order, self.history.point(end))
    }

    /// Whether both frees name one variable. That is a double free even if the pointer may be null.
    fn repeats_call(&self, end: usize, touch: usize) -> bool {
        let variable = |end| self.call(end).and_then(|call| call.variable);
        let points = [end, touch].map(|touch| self.history.point(touch));
        end + 1 == touch
            && matches!(self.history.act(touch), Act::End)
            && variable(end).is_some_and(|first| variable(touch) == Some(first))
            && !self.order.outline.fails(points[1])
            && self.order.outline.dominates(points[0], points[1])
    }

    /// Whether every path through this conditional free goes on to the point.
    fn leads_to(&self, end: usize, point: Point) -> bool {
        let outline = &self.order.outline;
        self.call(end).is_some_and(|call| !call.may_be_null)
            && !may_free_null(self.order, point)
            && !outline.fails(self.history.point(end))
            && outline.always_follows(self.history.point(end), point)
            && !self.may_stop_between(self.history.point(end), point)
    }

    /// Unseen code on the path that frees may never return, as in `sycl::free(p, q); die();`.
    fn may_stop_between(&self, freed: Point, point: Point) -> bool {
        let outline = &self.order.outline;
        (freed..point).take(MAX_EVENTS.count).any(|at| {
            matches!(outline.event(at), Event::UnknownCall)
                && outline.reaches(freed, at)
                && !outline.dominates(at, point)
        })
    }

    /// Whether each iteration of a loop frees what was allocated before the loop.
    fn ends_last_turn(&self, end: usize, point: Point) -> bool {
        let turns = self.order.outline.next_turn(self.history.point(end), point);
        let (Some((repeat, body)), Some(call)) = (turns, self.call(end)) else {
            return false;
        };
        let is_older = match self.history.act(0) {
            Act::Begin => self.history.point(0) < body.start,
            // A pointer of unknown origin is the same in each iteration if its symbol is.
            _ => (call.offset.as_ref()).is_some_and(|offset| {
                offset.value().is_none() && !offset.has_symbol_since(repeat.first_symbol)
            }),
        };
        // A loop without a count may end after the iteration that frees.
        is_older && !call.may_be_null && (repeat.count.is_some() || self.is_steady_use(end, point))
    }

    /// Whether the loop uses the memory before it frees it, which a loop that only cleans up doesn't.
    fn is_steady_use(&self, end: usize, point: Point) -> bool {
        point < self.history.point(end)
    }

    /// Unseen code may give a caller's pointer new memory.
    fn may_be_replaced(&self, end: usize, point: Point) -> bool {
        let (outline, freed) = (&self.order.outline, self.history.point(end));
        let between = match outline.next_turn(freed, point) {
            Some((_, body)) if point <= freed => body,
            _ => freed..point,
        };
        self.order.graph[self.region].kind == RegionKind::Unknown
            && (between.len() > MAX_EVENTS.count
                || (between.into_iter()).any(|at| matches!(outline.event(at), Event::UnknownCall)))
    }
}

/// Whether the point frees a pointer that is null on some paths.
fn may_free_null(order: &Order, point: Point) -> bool {
    deallocation(order, point).is_some_and(|call| call.may_be_null)
}
