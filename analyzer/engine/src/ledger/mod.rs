//! Accounts for an evaluation's work, and lists the regions that it skipped.

mod budgets;
mod stack;

use std::cell::Cell;

use rustc_hash::FxHashSet;
use syclcheck_front::source::{FileId, Span};
use syclcheck_graph::Skipped;

use budgets::{REFUNDED_STEPS, UNIT_BYTES, UNIT_STEPS};
use stack::StackGuard;

pub use budgets::{Budget, Budgets, Cancel};
pub use stack::STACK_BYTES;

/// The deepest nesting of calls and template instantiations.
const MAX_DEPTH: u32 = 2_048;
/// The deepest nesting of expressions and statements, summed over the call stack.
const MAX_NESTING: u32 = 16_384;

/// An evaluation that only lists kernels has eight times a unit's steps.
const LISTING_DOUBLINGS: u32 = 3;
/// Adding up a unit's usage costs more than a step, so it is done only at this interval.
const STEPS_BETWEEN_LOOKS: u64 = 32;

/// What an evaluation keeps in memory.
#[derive(Clone, Copy)]
pub struct Retained {
    /// The steps that the retained objects and instantiations count as.
    pub steps: u64,
    /// An estimate.
    pub bytes: u64,
}

pub struct Ledger {
    pub budgets: Budgets,
    /// How many times the unit's step budget is doubled.
    doublings: u32,
    refunded: u64,
    cancel: Cancel,
    /// The step count at which the unit's limits are next checked.
    next_look: Cell<u64>,
    stack: StackGuard,
    depth: u32,
    nesting: u32,
    skipped: Vec<Skipped>,
    skipped_spans: FxHashSet<Span>,
}

impl Ledger {
    pub fn new(cancel: Cancel) -> Self {
        Ledger {
            budgets: Budgets::default(),
            doublings: 0,
            refunded: 0,
            next_look: Cell::new(0),
            cancel,
            stack: StackGuard::here(),
            depth: 0,
            nesting: 0,
            skipped: Vec::new(),
            skipped_spans: FxHashSet::default(),
        }
    }

    /// Gives the unit more steps, and no more memory.
    pub fn widen_for_listing(&mut self) {
        self.doublings = LISTING_DOUBLINGS;
    }

    /// Adds a skipped region, at most once for each span. `limit` says that a documented limit was
    /// hit.
    pub fn note(&mut self, span: Span, reason: &str, limit: bool) {
        if self.skipped_spans.insert(span) {
            self.skipped.push(Skipped {
                limit,
                ..Skipped::new(span, reason.into())
            });
        }
    }

    /// Like `note`, for a call of unseen code.
    pub fn note_call(&mut self, span: Span, reason: impl FnOnce() -> String) {
        if self.skipped_spans.insert(span) {
            self.skipped.push(Skipped {
                is_call: true,
                ..Skipped::new(span, reason())
            });
        }
    }

    /// How much of the unit's budget is gone, in steps: by time or by memory, whichever is more.
    fn used(&self, retained: Retained) -> u64 {
        let by_memory = retained.bytes * UNIT_STEPS / UNIT_BYTES;
        let steps = (self.budgets.spent() + retained.steps).saturating_sub(self.refunded);
        by_memory.max(steps >> self.doublings)
    }

    fn gave_up(&self, retained: Retained) -> bool {
        self.used(retained) > UNIT_STEPS || self.stack.ran_low() || self.cancel.is_set()
    }

    /// The skipped regions. If the unit was abandoned, the last one says why. That loses the whole
    /// unit unless it `has_run` some function to its end.
    pub fn into_skipped(mut self, file: FileId, retained: Retained, has_run: bool) -> Vec<Skipped> {
        let gave_up = self.gave_up(retained);
        let reason = if self.cancel.is_set() {
            "the check was cancelled".into()
        } else if self.stack.ran_low() {
            "its objects or conversions nest deeper than the evaluator's stack allows".into()
        } else if retained.bytes > UNIT_BYTES {
            let size = UNIT_BYTES >> 20;
            format!("the file takes more than the evaluator's budget of {size} MiB of memory")
        } else {
            format!("the file takes more than the evaluator's budget of {UNIT_STEPS} steps")
        };
        let span = Span {
            file,
            ..Span::default()
        };
        self.skipped.extend(gave_up.then_some(Skipped {
            span,
            reason,
            limit: true,
            whole_unit: !has_run,
            is_call: false,
        }));
        self.skipped
    }
}

/// Each part of the engine counts its work in the one ledger.
pub trait Metered: Sized {
    fn ledger(&self) -> &Ledger;
    fn ledger_mut(&mut self) -> &mut Ledger;
    fn retained(&self) -> Retained;
    /// The limit that has made a type unknown since the last call.
    fn take_type_limit(&mut self) -> Option<&'static str>;

    /// Whether the unit was abandoned. Nothing is evaluated from then on, so the current run must
    /// be discarded.
    #[inline]
    fn gave_up(&self) -> bool {
        let ledger = self.ledger();
        let next_look = ledger.next_look.get();
        // Each query counts as a step here, since memory may grow while no steps are spent.
        ledger.next_look.set(next_look.saturating_sub(1));
        match ledger.budgets.spent() < next_look {
            true => ledger.stack.ran_low(),
            false => self.is_past_unit_limits(),
        }
    }

    #[cold]
    #[inline(never)]
    fn is_past_unit_limits(&self) -> bool {
        let ledger = self.ledger();
        let gave_up = ledger.gave_up(self.retained());
        if !gave_up {
            ledger
                .next_look
                .set(ledger.budgets.spent() + STEPS_BETWEEN_LOOKS);
        }
        gave_up
    }

    /// Whether the rest of the unit's budget must be kept for describing its kernels.
    fn is_near_unit_limit(&self) -> bool {
        self.gave_up() || self.ledger().used(self.retained()) > UNIT_STEPS / 8 * 7
    }

    fn steps_used(&self) -> u64 {
        self.ledger().budgets.spent() + self.retained().steps
    }

    /// Refunds what was used since `steps_used` was `before`, unless the unit has been abandoned.
    fn refund_since(&mut self, before: u64) {
        let steps = self.steps_used().saturating_sub(before);
        if !self.ledger().gave_up(self.retained()) {
            let ledger = self.ledger_mut();
            ledger.refunded = REFUNDED_STEPS.min(ledger.refunded + steps);
        }
    }

    fn begin_run_budget(&mut self) {
        let used = self.ledger().used(self.retained());
        self.ledger_mut().budgets.begin_run(used);
    }

    /// Whether the run can still afford to unroll loops.
    fn may_unroll(&self) -> bool {
        let ledger = self.ledger();
        ledger.budgets.may_unroll(ledger.used(self.retained()))
    }

    fn out_of_budget(&self) -> bool {
        let ledger = self.ledger();
        ledger.budgets.is_spent(|| ledger.used(self.retained()))
    }

    /// Counts work that is not an expression. Returns false once the unit's budget is spent.
    fn charge(&mut self, steps: usize) -> bool {
        self.ledger_mut().budgets.spend(steps as u64);
        !self.gave_up()
    }

    fn within<T>(&mut self, budget: Budget, run: impl FnOnce(&mut Self) -> T) -> T {
        self.ledger_mut().budgets.open(budget);
        let result = run(self);
        self.ledger_mut().budgets.close();
        result
    }

    /// The number of calls and instantiations under way.
    fn depth(&self) -> u32 {
        self.ledger().depth
    }

    /// Enters a call or an instantiation, or returns `fallback` past the limit.
    fn deeper<T>(&mut self, span: Span, fallback: T, run: impl FnOnce(&mut Self) -> T) -> T {
        if !self.can_go_deeper(span) {
            return fallback;
        }
        self.ledger_mut().depth += 1;
        let result = run(self);
        self.ledger_mut().depth -= 1;
        if let Some(limit) = self.take_type_limit() {
            self.note_limit(span, limit);
        }
        result
    }

    fn can_go_deeper(&mut self, span: Span) -> bool {
        let has_budget = self.charge(1);
        let reason = if self.ledger().nesting >= MAX_NESTING {
            format!(
                "expressions and statements nest more than {MAX_NESTING} deep, through all calls"
            )
        } else if self.depth() >= MAX_DEPTH {
            format!("calls and template instantiations nest more than {MAX_DEPTH} deep")
        } else {
            return has_budget;
        };
        self.note_limit(span, &reason);
        false
    }

    /// Counts one expression or statement. The parser bounds their nesting within a function.
    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let ledger = self.ledger_mut();
        ledger.nesting += 1;
        ledger.budgets.spend(if ledger.nesting > 2 * MAX_NESTING {
            UNIT_STEPS
        } else {
            1
        });
        let result = run(self);
        self.ledger_mut().nesting -= 1;
        result
    }

    fn note_limit(&mut self, span: Span, reason: &str) {
        self.ledger_mut().note(span, reason, true);
    }

    fn note_skipped(&mut self, span: Span, reason: &str) {
        self.ledger_mut().note(span, reason, false);
    }
}

/// Makes a view count its work in the ledger of the evaluator behind it.
macro_rules! metered_through {
    ($view:ident . $field:ident) => {
        impl<T: $crate::ledger::Metered> $crate::ledger::Metered for $view<'_, '_, T> {
            fn ledger(&self) -> &$crate::ledger::Ledger {
                self.$field.ledger()
            }

            fn ledger_mut(&mut self) -> &mut $crate::ledger::Ledger {
                self.$field.ledger_mut()
            }

            fn retained(&self) -> $crate::ledger::Retained {
                self.$field.retained()
            }

            fn take_type_limit(&mut self) -> Option<&'static str> {
                self.$field.take_type_limit()
            }
        }
    };
}
pub(crate) use metered_through;
