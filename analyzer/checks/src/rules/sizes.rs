//! Searches for run-time sizes on behalf of a rule, and words the results.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;

use super::{Context, Finding};
use crate::order::{Limit, product};
use crate::witness::{self, Claim, Effort, Witness};

const MAX_EVALUATIONS: Limit = Limit::new(Effort::MOST as usize, "evaluations of run-time sizes");

/// A kernel that is launched from a loop, or instantiated many times, repeats its subscripts. Past
/// this many evaluations at one source location, its further claims are not searched.
const EVALUATIONS_AT_LOCATION: u64 = 20_000;

/// Few devices run larger work-groups, so a larger one is not accepted as a witness.
const MAX_WORK_GROUP: u64 = 1024;

/// A size that is positive if devices accept this run-time local range.
pub(super) fn room_in_group(local: &[Size]) -> Option<Size> {
    let items = product(local);
    (items.value().is_none()).then(|| &Size::from(MAX_WORK_GROUP + 1) - &items)
}

/// The searches of one rule in one unit.
pub(super) struct Searches<'c, 'a> {
    pub cx: &'c Context<'a>,
    effort: Effort,
    /// The evaluations that the searches at each source location have taken.
    spent_at: RefCell<FxHashMap<Span, u64>>,
}

impl<'c, 'a> Searches<'c, 'a> {
    pub fn new(cx: &'c Context<'a>) -> Self {
        Searches {
            cx,
            effort: Effort::default(),
            spent_at: RefCell::default(),
        }
    }

    pub fn witness(&self, claim: &Claim, span: Span) -> Option<Witness> {
        self.search(claim, None, span)
    }

    /// Searches for a witness of a claim about memory of size `room`.
    pub fn overrun(&self, claim: &Claim, room: &Size, span: Span) -> Option<Witness> {
        self.search(claim, Some(room), span)
    }

    fn search(&self, claim: &Claim, room: Option<&Size>, span: Span) -> Option<Witness> {
        let mut spent_at = self.spent_at.borrow_mut();
        let (spent, left) = (spent_at.entry(span).or_default(), self.effort.left());
        if *spent > EVALUATIONS_AT_LOCATION && claim.excess.value().is_none() {
            return None;
        }
        let found = witness::search(claim, room, &self.effort);
        *spent += left - self.effort.left();
        if let Some(order) = self.cx.orders.first().filter(|_| self.effort.is_spent()) {
            order.cutoffs.record(MAX_EVALUATIONS, span);
        }
        found
    }
}

/// ", when `n` is 1000 and `m` is 7", or nothing.
pub(super) fn when(witness: &Witness) -> String {
    let each = |(name, value): &(String, i128)| format!("`{name}` is {value}");
    let sizes = Vec::from_iter(witness.sizes.iter().map(each)).join(" and ");
    match (sizes.is_empty(), witness.always) {
        (true, true) => String::new(),
        (true, false) => ", for some inputs".into(),
        (false, true) => format!(", for example when {sizes}"),
        (false, false) => format!(", when {sizes}"),
    }
}

/// Of several findings at one location the first is shown, so unconditional ones go first.
pub(super) fn surest_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.is_conditional);
    findings
}
