//! The copies that each run makes.

mod assemble;
mod catalogue;
mod commands;
mod effects;
mod migration;
mod picture;
mod plan;
pub(crate) mod sides;
mod tally;
mod totals;
mod turns;
mod walk;
pub(crate) mod wording;

pub use plan::*;

use syclcheck_graph::Skipped;

use crate::insights::Insights;
use crate::rules::{self, Context};
use assemble::plan;
use catalogue::Savings;

/// The plans and insights that the options ask for. A plan that a limit cut off adds to `skipped`.
pub fn plans_and_insights(
    cx: &Context,
    usm_address_spaces: bool,
    skipped: &mut Vec<Skipped>,
) -> (Vec<Plan>, Insights) {
    let options = cx.options;
    let savings = rules::savings(cx).into_iter().rev();
    let savings: Savings = savings.map(|(rule, saving)| (saving, rule)).collect();
    let mut plans = Vec::new();
    for order in &cx.orders {
        let (plan, limit) = plan(order, options, &savings);
        // An editor's hints show no totals, so the limit doesn't affect them.
        let limit = limit.filter(|_| options.transfers);
        skipped.extend(limit.map(|limit| limit.note("the plan of copies", plan.span)));
        plans.push(plan);
    }
    let insights = match options.insights {
        true => Insights::new(cx, &plans, usm_address_spaces),
        false => Insights::default(),
    };
    plans.retain(|_| options.transfers);
    (plans, insights)
}
