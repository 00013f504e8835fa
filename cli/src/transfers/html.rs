//! The plan as one page that needs nothing else: totals, graph, table and source.

use std::fmt::Write;

use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::{Amount, Cause, NodeKind, Plan, Total, Transfer};

use super::links::Links;
use super::{svg, words};
use crate::output::printable;

/// More notes than this are folded, so that the graph stays in view.
const MAX_OPEN_NOTES: usize = 4;
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn page(plans: &[Plan], sources: &Sources) -> String {
    let file = plans
        .first()
        .map(|plan| sources.file(plan.span.file).name());
    let mut links = Links::new(sources, file.unwrap_or_default());
    let mut sections: String = plans.iter().map(|plan| section(plan, &mut links)).collect();
    if plans.is_empty() {
        sections = format!("<p>{}</p>", prose(words::NOTHING));
    }
    let title = match file {
        Some(file) => format!("Copies in {}", escaped(file)),
        None => "Copies".into(),
    };
    let listings = links.listings();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <main>\n<h1>{title}</h1>\n{sections}</main>\n<aside>\n{listings}</aside>\n\
         <script>\n{SCRIPT}</script>\n</body>\n</html>\n"
    )
}

/// Safe as an element's text, and as an attribute's value in double quotes.
pub fn escaped(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('"', "&quot;");
    text.replace('<', "&lt;").replace('>', "&gt;")
}

/// With what stands in backticks set as code.
fn prose(text: &str) -> String {
    let part = |(position, part): (usize, &str)| match position % 2 {
        0 => escaped(part),
        _ => format!("<code>{}</code>", escaped(part)),
    };
    text.split('`').enumerate().map(part).collect()
}

fn section(plan: &Plan, links: &mut Links) -> String {
    let verdict = match plan.traffic.exact_bytes() {
        Some(_) => "<span class=\"badge exact\">exact</span>",
        None => "<span class=\"badge\">not exact</span>",
    };
    let (target, function) = (links.to(plan.span), escaped(&plan.function));
    let figure = svg::figure(plan, links);
    let legend = match figure.is_empty() {
        true => String::new(),
        false => legend(plan),
    };
    format!(
        "<section>\n<header><h2><a href=\"{target}\">{function}</a> {verdict}</h2>\n{}</header>\n\
         {}{figure}{legend}{}</section>\n",
        totals(plan),
        doubts(plan, links),
        table(plan, links),
    )
}

/// The legend, limited to what the plan contains.
fn legend(plan: &Plan) -> String {
    let has = |kind| plan.nodes.iter().any(|node| node.kind == kind);
    let any = |test: fn(&Transfer) -> bool| plan.transfers.iter().any(test);
    let entries = [
        (has(NodeKind::HostMemory), "host", "host memory"),
        (has(NodeKind::Buffer), "buffer", "buffer"),
        (has(NodeKind::Usm), "usm", "USM"),
        (has(NodeKind::Kernel), "kernel", "kernel"),
        (any(|_| true), "line copy", "copy"),
        (
            any(|it| !words::is_sure(it)),
            "line copy maybe",
            "may not happen",
        ),
        (any(|it| it.waste.is_some()), "line wasted", "wasted copy"),
        (!plan.flows.is_empty(), "line use", "use, no copy"),
    ];
    let shown = entries.iter().filter(|entry| entry.0);
    let items: String =
        (shown.map(|(_, class, text)| format!("<li class=\"{class}\">{text}"))).collect();
    format!("<ul class=\"legend\">{items}</ul>")
}

/// `bound` stands before the amount.
fn card(name: &str, bound: &str, bytes: &Amount) -> String {
    let (exact, rounded) = match bytes {
        Amount::Unknown => ("an unknown number of".into(), "unknown".into()),
        _ => (
            format!("{bound}{}", escaped(&bytes.to_string())),
            format!("{bound}{}", escaped(&bytes.as_bytes())),
        ),
    };
    format!("<div class=\"{name}\"><dt>{name}<dd title=\"{exact} bytes\">{rounded}</div>")
}

fn totals(plan: &Plan) -> String {
    let total = |name: &str, total: &Total| {
        let (amount, is_bound) = words::figure(total);
        card(name, if is_bound { "≥ " } else { "" }, &amount)
    };
    let mut cards = total("uploaded", &plan.traffic.upload);
    cards += &total("downloaded", &plan.traffic.download);
    if words::has_shares(plan) && plan.has(Cause::UsmCopy) {
        cards += &total("USM copies", &plan.usm);
    }
    if plan.has(Cause::Migration) {
        cards += &card("migrated", "≤ ", &plan.migration_bytes);
    }
    if let Some(wasted) = words::wasted_bytes(plan) {
        cards += &card("wasted", "", &wasted);
    }
    format!("<dl>{cards}</dl>")
}

fn table(plan: &Plan, links: &mut Links) -> String {
    if plan.transfers.is_empty() {
        return "<p class=\"note\">No copies are seen.</p>\n".into();
    }
    let rows: String = plan.transfers.iter().map(|it| row(it, links)).collect();
    format!(
        "<table>\n<thead><tr><th>place<th>copy<th>of\
         <th class=\"number\">bytes<th class=\"number\">times<th>cause</thead>\n\
         <tbody>\n{rows}</tbody></table>\n"
    )
}

fn row(transfer: &Transfer, links: &mut Links) -> String {
    links.annotate(transfer);
    let (class, waste) = match words::waste(transfer) {
        Some(waste) => (
            " class=\"wasted\"",
            format!(" <span class=\"badge\">{}</span>", escaped(&waste)),
        ),
        None => ("", String::new()),
    };
    let call = transfer.trace.last().map_or(String::new(), |call| {
        format!(
            "<small>{} at {}</small>",
            prose(&call.message),
            links.link(call.span)
        )
    });
    format!(
        "<tr{class}><td>{}<td class=\"direction\">{}<td><code>{}</code>\
         <td class=\"number\">{}<td class=\"number\">{}<td>{}{waste}{call}\n",
        links.link(transfer.span),
        words::direction(transfer),
        escaped(&transfer.subject),
        escaped(&words::size(transfer)),
        escaped(&words::times(transfer)),
        prose(&transfer.reason),
    )
}

fn doubts(plan: &Plan, links: &mut Links) -> String {
    let mut places: Vec<(&str, Vec<String>)> = Vec::new();
    for doubt in &plan.doubts {
        let link = links.link(doubt.span);
        match places.iter_mut().find(|it| it.0 == doubt.message) {
            Some((_, own)) => own.extend((!own.contains(&link)).then_some(link)),
            None => places.push((&doubt.message, vec![link])),
        }
    }
    let mut notes = String::new();
    for (message, own) in &places {
        let _ = writeln!(
            notes,
            "<p class=\"note\">{}: {}</p>",
            own.join(", "),
            prose(message)
        );
    }
    if plan.doubts.len() > MAX_OPEN_NOTES {
        let count = plan.doubts.len();
        notes =
            format!("<details><summary>{count} notes on the totals</summary>\n{notes}</details>\n");
    }
    if let Some(hint) = words::assume_hint(plan) {
        let _ = writeln!(notes, "<p class=\"note\">{}</p>", prose(&hint));
    }
    notes
}
