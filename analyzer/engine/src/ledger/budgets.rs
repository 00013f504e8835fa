//! How much work may still be done: one stack of budgets, and the limits of a whole unit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The steps after which a unit is abandoned. A step is an expression, a statement or a call.
pub(super) const UNIT_STEPS: u64 = 5_000_000;
/// The memory, including what the rules need, at which a unit is abandoned.
pub(super) const UNIT_BYTES: u64 = 512 << 20;
/// Past this much of the unit's budget, a run unrolls no more loops.
const UNROLLING_STEPS: u64 = 1_000_000;

/// Up to this many steps in the runs of entry points don't count against their unit.
pub(super) const REFUNDED_STEPS: u64 = 5_000_000;

/// What a budget is for. Past it, calls and loops are no longer followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    /// `main`, or a function that nothing calls.
    Run,
    /// One launch of a kernel, or a host task.
    Command,
    /// A global's initializer. A command that happens to name the global first doesn't pay for it.
    Initializer { in_command: bool },
    /// One call of a host function that can do no SYCL work.
    Helper,
    /// One call of any other host function that launches no kernel.
    HostWork,
    /// A constant expression that may take this many steps.
    Constant(u64),
}

impl Budget {
    /// The usual budget of a constant expression.
    pub const CONSTANT: Budget = Budget::Constant(200_000);

    pub fn steps(self) -> u64 {
        match self {
            Budget::Run => 1_000_000,
            Budget::HostWork => 100_000,
            Budget::Command | Budget::Initializer { .. } | Budget::Helper => 12_000,
            Budget::Constant(steps) => steps,
        }
    }

    /// Whether the steps under this budget don't count against the enclosing one.
    fn is_refunded(self) -> bool {
        matches!(
            self,
            Budget::Command | Budget::Initializer { in_command: true }
        )
    }
}

/// Lets another thread cancel an evaluation, whose result must then be discarded.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

struct Enclosing {
    limit: u64,
    /// The steps spent when the inner budget was opened.
    opened_at: u64,
    inner: Budget,
}

pub struct Budgets {
    spent: u64,
    /// The `spent` at which the innermost budget ends.
    limit: u64,
    enclosing: Vec<Enclosing>,
    /// The `limit` whose end was last reported.
    reported: u64,
    /// How much of the unit's budget was used when the run began.
    used_before_run: u64,
    spent_before_run: u64,
}

impl Default for Budgets {
    fn default() -> Self {
        Budgets {
            spent: 0,
            limit: Budget::Run.steps(),
            enclosing: Vec::new(),
            reported: 0,
            used_before_run: 0,
            spent_before_run: 0,
        }
    }
}

impl Budgets {
    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn spend(&mut self, steps: u64) {
        self.spent += steps;
    }

    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    /// `used` gives how much of the unit's budget is gone.
    pub(super) fn is_spent(&self, used: impl FnOnce() -> u64) -> bool {
        let is_part_of_run = matches!(self.innermost(), Budget::Run | Budget::HostWork);
        self.spent > self.limit
            || is_part_of_run && used() > self.used_before_run + self.share_of_run()
    }

    fn innermost(&self) -> Budget {
        self.enclosing.last().map_or(Budget::Run, |it| it.inner)
    }

    /// Whether only the budget of the current call is spent, so that the run continues after it.
    pub fn is_host_work_spent(&self) -> bool {
        self.innermost() == Budget::HostWork
            && self.spent > self.limit
            && self.enclosing.iter().any(|it| it.limit > self.limit)
    }

    /// The most that a run may use, counting its kernels and objects, which its own budget leaves
    /// out. The rest of the unit's budget is needed to finish the run, and to find the kernels of
    /// the calls that it no longer follows.
    fn share_of_run(&self) -> u64 {
        UNIT_STEPS.saturating_sub(self.used_before_run) / 3 * 2
    }

    pub(super) fn may_unroll(&self, used: u64) -> bool {
        used <= self.used_before_run + UNROLLING_STEPS.min(self.share_of_run() / 2)
    }

    /// Renews the outermost budget.
    pub(super) fn begin_run(&mut self, used: u64) {
        self.limit = self.spent + Budget::Run.steps();
        (self.used_before_run, self.spent_before_run) = (used, self.spent);
    }

    /// The steps since the run began, with those of its kernels.
    pub fn spent_in_run(&self) -> u64 {
        self.spent - self.spent_before_run
    }

    pub(super) fn open(&mut self, budget: Budget) {
        self.enclosing.push(Enclosing {
            limit: self.limit,
            opened_at: self.spent,
            inner: budget,
        });
        let limit = self.spent + budget.steps();
        self.limit = match budget {
            Budget::Helper | Budget::HostWork => limit.min(self.limit),
            _ => limit,
        };
    }

    pub(super) fn close(&mut self) {
        if let Some(Enclosing {
            limit,
            opened_at,
            inner,
        }) = self.enclosing.pop()
        {
            self.limit = limit
                + if inner.is_refunded() {
                    self.spent - opened_at
                } else {
                    0
                };
        }
    }

    /// Returns true only on the first call for the innermost budget.
    pub fn is_unreported(&mut self) -> bool {
        std::mem::replace(&mut self.reported, self.limit) != self.limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left_after(budget: Budget, steps: u64) -> u64 {
        let mut budgets = Budgets::default();
        budgets.open(budget);
        budgets.spend(steps);
        budgets.close();
        budgets.left()
    }

    #[test]
    fn a_run_pays_for_its_helpers_and_not_for_its_kernels() {
        assert_eq!(left_after(Budget::Helper, 500), Budget::Run.steps() - 500);
        assert_eq!(left_after(Budget::Command, 500), Budget::Run.steps());
    }

    #[test]
    fn a_run_ends_before_its_unit_but_a_constant_goes_on() {
        let mut budgets = Budgets::default();
        budgets.begin_run(UNIT_STEPS - 300);
        assert!(!budgets.is_spent(|| UNIT_STEPS - 100));
        assert!(budgets.is_spent(|| UNIT_STEPS - 99));
        budgets.open(Budget::CONSTANT);
        assert!(!budgets.is_spent(|| UNIT_STEPS - 99));
    }

    #[test]
    fn only_a_helper_is_bound_by_what_its_caller_has_left() {
        let mut budgets = Budgets::default();
        budgets.spend(Budget::Run.steps() - 10);
        budgets.open(Budget::Helper);
        assert_eq!(budgets.left(), 10);
        budgets.close();
        budgets.open(Budget::Command);
        assert_eq!(budgets.left(), Budget::Command.steps());
    }
}
