//! The copies that each run makes.

mod assemble;
mod catalogue;
mod commands;
mod effects;
mod picture;
mod plan;
mod tally;
mod walk;
pub(crate) mod wording;

pub use plan::*;

use crate::insights::Insights;
use crate::report::Report;
use crate::rules::{self, Context};
use assemble::plan;
use catalogue::Savings;

/// Adds the plans and insights that the options ask for.
pub(crate) fn fill(report: &mut Report, cx: &Context, usm_address_spaces: bool) {
    let options = cx.options;
    if !options.transfers && !options.insights {
        return;
    }
    let savings = rules::savings(cx).into_iter().rev();
    let savings: Savings = savings.map(|(rule, saving)| (saving, rule)).collect();
    let mut plans = Vec::new();
    for order in &cx.orders {
        let (plan, limit) = plan(order, options, &savings);
        // An editor's hints claim no totals, so they lack nothing.
        let limit = limit.filter(|_| options.transfers);
        report
            .skipped
            .extend(limit.map(|limit| limit.note("the plan of copies", plan.span)));
        plans.push(plan);
    }
    if options.insights {
        report.insights = Insights::new(cx, &plans, usm_address_spaces);
    }
    if options.transfers {
        report.plans = plans;
    }
}
