//! Wording that the formats share.

use std::collections::BTreeSet;

use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_analyzer::transfers::{Amount, Cause, Direction, Plan, Total, Transfer};

pub const NOTHING: &str = "No `main`, and no function that copies.";

pub fn place(sources: &Sources, span: Span) -> String {
    let file = sources.file(span.file);
    format!("{}:{}", file.name(), file.line(span.start))
}

pub fn is_sure(transfer: &Transfer) -> bool {
    transfer.certain && transfer.has_proved_direction
}

/// "↑ upload", or "↑ upload?" where an end is not known.
pub fn direction(transfer: &Transfer) -> String {
    let direction = transfer.direction;
    let is_plain = transfer.has_proved_direction || direction == Direction::Other;
    let mark = if is_plain { "" } else { "?" };
    format!("{} {}{mark}", direction.arrow(), direction.name())
}

/// The size of one copy, in bytes.
pub fn size(transfer: &Transfer) -> String {
    match (transfer.cause, &transfer.bytes) {
        (Cause::Migration, bytes) if *bytes != Amount::Unknown => format!("≤ {bytes}"),
        (_, bytes) => bytes.to_string(),
    }
}

/// The best that can be said of a total, and whether that is only a lower bound.
pub fn figure(total: &Total) -> (Amount, bool) {
    match &total.seen {
        Amount::Symbolic(_) => (total.seen.clone(), !total.sees_all),
        Amount::Known(_) if total.sees_all => (total.seen.clone(), false),
        _ if total.least == 0 => (Amount::Unknown, false),
        _ => (Amount::Known(total.least), true),
    }
}

/// Whether buffers and USM both have copies, so that each one's share says something.
pub fn has_shares(plan: &Plan) -> bool {
    let is_usm = |it: &Transfer| matches!(it.cause, Cause::UsmCopy | Cause::Migration);
    plan.transfers.iter().any(is_usm) && !plan.transfers.iter().all(is_usm)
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
    let size = transfer.arrow_and_size();
    let maybe = if is_sure(transfer) { "" } else { ", maybe" };
    match &transfer.count {
        Amount::Known(1) => format!("{size}{maybe}"),
        Amount::Symbolic(count) if count.contains(' ') => {
            format!("{size} × ({count}){maybe}")
        }
        count => format!("{size} × {count}{maybe}"),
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
    let line = match plan.lacks_command_line {
        true => ", or the program's command line with `--args`",
        false => "",
    };
    Some(format!(
        "Known only at run time: {names}. Give a value as in `--assume {first}=1024`{line}."
    ))
}
