//! The limits that keep the cost of the rules linear, and the record of a search that hit one.

use std::cell::Cell;

use syclcheck_front::source::Span;
use syclcheck_graph::Skipped;

/// How many events one search may pass.
pub const MAX_EVENTS: Limit = Limit::new(400, "events searched from here");

#[derive(Clone, Copy)]
pub struct Limit {
    pub count: usize,
    /// What the limit counts, as worded in the note.
    unit: &'static str,
}

impl Limit {
    pub const fn new(count: usize, unit: &'static str) -> Limit {
        Limit { count, unit }
    }

    /// `subject` is what was not analysed.
    pub fn note(self, subject: &str, span: Span) -> Skipped {
        Skipped {
            span,
            reason: format!("{subject} past its limit of {} {}", self.count, self.unit),
            limit: true,
            whole_unit: false,
            is_call: false,
        }
    }
}

/// The first limit that cut a search in this run short, with the source location where the search
/// began.
#[derive(Default)]
pub struct Cutoffs(Cell<Option<(Limit, Span)>>);

impl Cutoffs {
    pub fn record(&self, limit: Limit, span: Span) {
        self.0.set(self.0.get().or(Some((limit, span))));
    }

    pub fn take(&self) -> Option<(Limit, Span)> {
        self.0.take()
    }

    /// The first `limit.count` items. Records a cut-off only if the caller asks for a further item
    /// that exists.
    pub fn limited<T>(
        &self,
        limit: Limit,
        span: Span,
        items: impl Iterator<Item = T>,
    ) -> impl Iterator<Item = T> {
        items.enumerate().map_while(move |(position, item)| {
            if position == limit.count {
                self.record(limit, span);
            }
            (position < limit.count).then_some(item)
        })
    }
}
