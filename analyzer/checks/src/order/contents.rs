//! Questions about what a buffer or region holds.

use std::ops::Range;

use syclcheck_graph::{Access, BufferId, Interval, Site};

use super::{
    Act, Footprint, Heading, History, Limit, Order, Point, Searched, Use, Visit, owned_memory,
};

/// Each round of [`Interval::is_covered_by`] tries every part.
const MAX_PARTS: Limit = Limit::new(64, "parts that may cover one range together");

impl<'g> Order<'g> {
    /// Whether nothing unseen happens to the storage at these points, and `harmless` holds for each
    /// touch.
    pub fn is_quiet(
        &self,
        history: &History<'g>,
        points: Range<Point>,
        mut harmless: impl FnMut(usize, &Act<'g>) -> bool,
    ) -> bool {
        let touches = history.within(points.clone());
        self.sees_all_during(history, points.clone())
            && self.all_within_limit(points.start, touches, |touch| {
                harmless(touch, history.act(touch))
            })
    }

    /// Whether the parts together cover all these bytes. None if there are too many parts to tell.
    pub fn covers(&self, parts: &[&Interval], bytes: &Interval, site: &Site) -> Option<bool> {
        let is_covered = bytes.is_covered_by(&parts[..parts.len().min(MAX_PARTS.count)]);
        if !is_covered && parts.len() > MAX_PARTS.count {
            self.cutoffs.record(MAX_PARTS, site.span);
            return None;
        }
        Some(is_covered)
    }

    /// Whether the act leaves these bytes unchanged. `None` for `bytes` means the whole storage.
    pub fn preserves(&self, act: &Act, bytes: Option<&Interval>) -> bool {
        match act {
            Act::Access(contact) => {
                !contact.may_write()
                    || bytes.is_some_and(|bytes| contact.footprint.is_apart_from(bytes))
            }
            Act::Use(used) => self.sees_all_of(used) && used.discards == Some(false),
            Act::Release(_) | Act::SetWriteBack(_) | Act::SetFinalData(_) => true,
            Act::Begin
            | Act::End
            | Act::Escape
            | Act::Lend(_)
            | Act::Return(_)
            | Act::Memory(_) => false,
        }
    }

    /// Whether the accessors of a use together give access to all these bytes.
    pub fn spans(&self, used: &Use, bytes: &Interval) -> bool {
        let parts: Vec<Footprint> = (used.accessors.iter())
            .map(|&id| Footprint::of_accessor(self.graph, id))
            .collect();
        let solid: Vec<&Interval> = parts.iter().filter_map(Footprint::solid).collect();
        self.covers(&solid, bytes, &self.graph[used.accessors[0]].site) == Some(true)
    }

    /// Whether the event of this touch writes all these bytes, and reads none of them.
    pub fn overwrites(&self, history: &History<'g>, touch: usize, bytes: &Interval) -> bool {
        let contacts = history.contacts_beside(touch);
        let contacts = contacts.filter(|contact| !contact.footprint.is_apart_from(bytes));
        let written: Vec<&Interval> = contacts
            .clone()
            .filter_map(|contact| contact.footprint.solid())
            .collect();
        !contacts.clone().any(|contact| contact.may_read())
            && self.covers(&written, bytes, history.site(touch)) == Some(true)
    }

    /// Whether the host memory of a root buffer has never been written, except by the buffer
    /// itself.
    pub fn starts_unwritten(&self, root: BufferId, history: &History<'g>) -> bool {
        let (Some(memory), Some(view)) = (self.memory_of(root), owned_memory(self.graph, root))
        else {
            return false;
        };
        if self.graph[view.region].initialized || memory.external {
            return false;
        }
        let Some(lent) = history.touches.first().and_then(|first| {
            (memory.within(first.point..first.point + 1))
                .find(|&touch| matches!(memory.act(touch), Act::Lend(_)))
        }) else {
            return false;
        };
        let before = memory.search(lent, Heading::Backward, |_, act| match act {
            Act::Begin => Visit::Stop,
            _ if self.preserves(act, None) => Visit::Pass,
            _ => Visit::GiveUp,
        });
        let written_meanwhile = |(_, act): (usize, &Act)| match act {
            Act::Memory(touch) => {
                !matches!(memory.act(*touch), Act::End) && !self.preserves(memory.act(*touch), None)
            }
            _ => false,
        };
        before == Searched::Closed
            && !history.acts().any(written_meanwhile)
            && history.sees_memory()
    }

    /// Like [`super::Outline::together`], for an access at `later` that may have a condition folded
    /// into it.
    pub fn leads_to(&self, earlier: Point, later: Point, access: &Access) -> bool {
        match access.certain {
            true => self.outline.together(earlier, later),
            false => self.outline.dominates(earlier, later),
        }
    }

    /// Whether these bytes, as named at this point, may differ between the iterations of an
    /// enclosing loop.
    pub fn varies(&self, bytes: &Interval, point: Point) -> bool {
        (self.outline.first_turn_symbol(point)).is_some_and(|symbol| bytes.varies_since(symbol))
    }
}
