//! Bounds the cost of early exits. Each one destroys all live objects in the code that it leaves,
//! so many exits past many objects would cost the product of the two.
//!
//! Once the exits to one target have used up their allowance, the older objects escape on the path
//! that continues. Later exits run unseen code in place of those destructors.

use std::ops::Range;

use syclcheck_front::source::Span;

use super::value::{CellId, Place, Value};
use super::{Cleanup, Driver, Machine, State};
use crate::ledger::Metered;
use crate::sema::types::Type;

/// The steps that the destructors of all exits to one target may take.
pub(super) const UNWINDING_STEPS: u64 = 20_000;
/// After that, this many of the newest objects are still destroyed one by one.
const KEPT_OBJECTS: usize = 16;
/// If one exit takes more steps than this, the newest objects may be the costly ones, so none is
/// kept.
const STEPS_OF_ONE_EXIT: u64 = 1_000;

/// Objects that early exits no longer destroy.
pub(super) struct Abandoned {
    /// Positions among the cleanups.
    objects: Range<usize>,
    /// A cleanup with nothing to destroy, and its index. It is removed, which ends this record,
    /// when the block or trial in which the objects escaped ends.
    marker: (CellId, usize),
}

impl State {
    /// The indices among the cleanups of the objects that an early exit skips.
    pub fn abandoned_objects(&mut self) -> Range<usize> {
        let (cleanups, records) = (&self.cleanups, &mut self.control.abandoned);
        let has_ended = |record: &mut Abandoned| {
            let (marker, position) = record.marker;
            cleanups.get(position).is_none_or(|it| it.cell != marker)
        };
        while records.pop_if(has_ended).is_some() {}
        records.last().map_or(0..0, |record| record.objects.clone())
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// Lets the older objects escape if exits have become too costly. Call it between the
    /// statements of a block.
    pub fn abandon_costly_objects(&mut self, span: Span) {
        let Some(first) = self.control.first_costly_cleanup() else {
            return;
        };
        let earlier = self.abandoned_objects();
        let (start, first_new) = match earlier.contains(&first) {
            true => (earlier.start, earlier.end),
            false => (first, first),
        };
        let kept = match self.control.last_unwinding > STEPS_OF_ONE_EXIT {
            true => 0,
            false => KEPT_OBJECTS,
        };
        let is_long = self.cleanups.len() > first_new + 2 * kept;
        if !is_long || !self.mode.is_live() || self.mode.constant_required {
            return;
        }
        let end = self.cleanups.len() - kept;
        self.control.last_unwinding = 0;
        let objects = self.cleanups[first_new..end].iter();
        let places: Vec<_> = objects
            .filter(|it| !it.is_claimed)
            .map(|it| (Place::Cell(it.cell), true))
            .collect();
        self.escape_places(&places, span);
        let marker = (
            self.store.add(Type::UNKNOWN, Value::Empty),
            self.cleanups.len(),
        );
        self.cleanups.push(Cleanup {
            cell: marker.0,
            is_temporary: false,
            is_claimed: true,
        });
        self.control.abandoned.push(Abandoned {
            objects: start..end,
            marker,
        });
        if first_new == first {
            let reason = format!(
                "the destructors of the early exits before this take more than {UNWINDING_STEPS} \
                 steps, so older variables count as unknown from here"
            );
            self.note_limit(span, &reason);
        }
    }
}
