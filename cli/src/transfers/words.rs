//! Wording that the formats share.

use std::collections::BTreeSet;

use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_analyzer::transfers::{Amount, Plan, Transfer};

pub const NOTHING: &str = "No `main`, and no function that copies.";

pub fn place(sources: &Sources, span: Span) -> String {
    let file = sources.file(span.file);
    format!("{}:{}", file.name(), file.line(span.start))
}

/// The count, with a mark where the copy may not happen.
pub fn times(transfer: &Transfer) -> String {
    match (&transfer.count, transfer.certain) {
        (Amount::Unknown, _) | (_, true) => transfer.count.to_string(),
        (count, false) => format!("≤ {count}"),
    }
}

/// "↑ 4 kB", or "↑ 4 kB × 10".
pub fn brief(transfer: &Transfer) -> String {
    let (arrow, bytes) = (transfer.direction.arrow(), transfer.bytes.as_bytes());
    let maybe = if transfer.certain { "" } else { ", maybe" };
    match &transfer.count {
        Amount::Known(1) => format!("{arrow} {bytes}{maybe}"),
        Amount::Symbolic(count) if count.contains(' ') => {
            format!("{arrow} {bytes} × ({count}){maybe}")
        }
        count => format!("{arrow} {bytes} × {count}{maybe}"),
    }
}

/// The reason, and the outermost call that leads there.
pub fn cause(transfer: &Transfer, sources: &Sources) -> String {
    match transfer.trace.last() {
        Some(call) => format!(
            "{}, {} at {}",
            transfer.reason,
            call.message,
            place(sources, call.span)
        ),
        None => transfer.reason.clone(),
    }
}

/// The rule, and how much it saves where that is not all.
pub fn waste(transfer: &Transfer) -> Option<String> {
    let waste = transfer.waste.as_ref()?;
    Some(match waste.bytes == transfer.total_bytes {
        true => waste.rule.to_owned(),
        false => format!("{}, {} bytes", waste.rule, waste.bytes),
    })
}

/// The sum of all that is wasted. None where nothing is.
pub fn wasted_bytes(plan: &Plan) -> Option<Amount> {
    let parts = plan.transfers.iter().flat_map(|transfer| &transfer.waste);
    parts
        .map(|waste| waste.bytes.clone())
        .reduce(|a, b| match (a, b) {
            (Amount::Known(a), Amount::Known(b)) => {
                a.checked_add(b).map_or(Amount::Unknown, Amount::Known)
            }
            (Amount::Unknown, _) | (_, Amount::Unknown) => Amount::Unknown,
            (a, b) => Amount::Symbolic(format!("{a} + {b}")),
        })
}

/// "`m`, `n`". None where there is no run-time variable.
pub fn variables(plans: &[Plan]) -> Option<String> {
    let names: BTreeSet<_> = plans.iter().flat_map(|plan| &plan.variables).collect();
    let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

pub fn assume_hint(plan: &Plan) -> Option<String> {
    let names = variables(std::slice::from_ref(plan))?;
    let first = plan.variables.first()?;
    Some(format!(
        "Known only at run time: {names}. Give a value as in `--assume {first}=1024`."
    ))
}
