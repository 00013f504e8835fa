//! The plan as a table.

use std::fmt::Write;

use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::{Amount, Cause, Plan, Total, Traffic};

use super::words;
use crate::output::{BOLD, CYAN, RED, printable};

const HEADINGS: [&str; 6] = ["place", "copy", "of", "bytes", "times", "cause"];
const NUMERIC_COLUMNS: [usize; 2] = [3, 4];
const MAX_DOUBTS: usize = 10;

pub fn render(plans: &[Plan], sources: &Sources) -> String {
    let section = |plan: &Plan| {
        let (function, place) = (printable(&plan.function), words::place(sources, plan.span));
        let title = format!("{BOLD}{function}{BOLD:#} ({})\n", printable(&place));
        title + &table(plan, sources) + &totals(plan) + &doubts(plan, sources)
    };
    match plans {
        [] => format!("{}\n", words::NOTHING),
        _ => plans.iter().map(section).collect::<Vec<_>>().join("\n"),
    }
}

fn table(plan: &Plan, sources: &Sources) -> String {
    if plan.transfers.is_empty() {
        return "  No copies are seen.\n".into();
    }
    let rows = plan.transfers.iter().map(|transfer| {
        let cells = [
            words::place(sources, transfer.span),
            words::direction(transfer),
            transfer.subject.clone(),
            words::size(transfer),
            words::times(transfer),
            words::cause(transfer, sources),
        ];
        (
            cells.map(|cell| printable(&cell).into_owned()),
            words::waste(transfer),
        )
    });
    let rows: Vec<_> = [(HEADINGS.map(String::from), None)]
        .into_iter()
        .chain(rows)
        .collect();
    let widths: [usize; 6] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|(cells, _)| cells[column].chars().count());
        widths.max().unwrap_or(0).min(80)
    });
    let mut text = String::new();
    for (cells, waste) in &rows {
        let mut line = String::new();
        for (column, (cell, width)) in cells.iter().zip(widths).enumerate() {
            let _ = match NUMERIC_COLUMNS.contains(&column) {
                true => write!(line, "  {cell:>width$}"),
                false => write!(line, "  {cell:width$}"),
            };
        }
        let _ = match waste {
            Some(waste) => writeln!(text, "{line}  {RED}wasted{RED:#} [{}]", printable(waste)),
            None => writeln!(text, "{}", line.trim_end()),
        };
    }
    text
}

fn bytes(amount: &Amount) -> String {
    match amount {
        Amount::Unknown => "an unknown amount".into(),
        Amount::Known(1000..) => format!("{amount} bytes ({})", amount.as_bytes()),
        _ => format!("{} bytes", printable(&amount.to_string())),
    }
}

fn total(total: &Total) -> String {
    match words::figure(total) {
        (amount, true) => format!("at least {}", bytes(&amount)),
        (amount, false) => bytes(&amount),
    }
}

fn both_ways(traffic: &Traffic) -> String {
    let (up, down) = (total(&traffic.upload), total(&traffic.download));
    format!("{up} up, {down} down")
}

fn totals(plan: &Plan) -> String {
    let verdict = match (plan.traffic.exact_bytes(), plan.most_bytes) {
        (Some(_), _) => "exact".into(),
        (_, Some(most)) => format!("not exact, but at most {most} bytes in all"),
        _ => "not exact".into(),
    };
    let mut text = format!("Total: {}; {verdict}.\n", both_ways(&plan.traffic));
    if words::has_shares(plan) {
        let _ = writeln!(text, "Buffers: {}.", both_ways(&plan.buffers));
    }
    if plan.has(Cause::UsmCopy) {
        let _ = writeln!(text, "USM copies, in any direction: {}.", total(&plan.usm));
    }
    if plan.has(Cause::Migration) {
        let _ = match &plan.migration_bytes {
            Amount::Unknown => writeln!(text, "Migration: an unknown amount."),
            most => writeln!(text, "Migration: at most {}.", bytes(most)),
        };
    }
    if let Some(wasted) = words::wasted_bytes(plan) {
        let wasted = bytes(&wasted);
        let _ = writeln!(
            text,
            "{RED}Wasted{RED:#}: {wasted}. `syclcheck check` tells how to save it."
        );
    }
    text
}

fn doubts(plan: &Plan, sources: &Sources) -> String {
    let mut text = String::new();
    for doubt in plan.doubts.iter().take(MAX_DOUBTS) {
        let (place, message) = (words::place(sources, doubt.span), printable(&doubt.message));
        let _ = writeln!(text, "{}: {CYAN}note{CYAN:#}: {message}", printable(&place));
    }
    if let Some(more @ 1..) = plan.doubts.len().checked_sub(MAX_DOUBTS) {
        let _ = writeln!(text, "And {more} more, which `--format json` lists.");
    }
    if let Some(hint) = words::assume_hint(plan) {
        let _ = writeln!(text, "{}", printable(&hint));
    }
    text
}
