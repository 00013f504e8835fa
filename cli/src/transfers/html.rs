//! The plan as one page that needs nothing else: totals, graph, table and source.

use std::collections::BTreeMap;
use std::fmt::Write;

use syclcheck_analyzer::source::{FileId, Sources, Span};
use syclcheck_analyzer::transfers::{Amount, Cause, Plan, Transfer};

use super::{svg, words};
use crate::output::printable;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const LEGEND: &str = "<ul class=\"legend\"><li class=\"host\">host memory<li class=\"buffer\">buffer\
    <li class=\"usm\">USM<li class=\"kernel\">kernel<li class=\"line copy\">copy\
    <li class=\"line wasted\">wasted copy<li class=\"line use\">use, no copy</ul>";
/// Of source, around each line that is linked to.
const CONTEXT_LINES: u32 = 150;

pub fn page(plans: &[Plan], sources: &Sources) -> String {
    let mut links = Links {
        sources,
        files: Vec::new(),
    };
    let mut sections: String = plans.iter().map(|plan| section(plan, &mut links)).collect();
    if plans.is_empty() {
        sections = format!("<p>{}</p>", prose(words::NOTHING));
    }
    let title = match plans.first() {
        Some(plan) => format!("Copies in {}", escaped(sources.file(plan.span.file).name())),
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
    let verdict = match plan.exact_bytes() {
        Some(_) => "<span class=\"badge exact\">exact</span>",
        None => "<span class=\"badge\">not exact</span>",
    };
    let (target, function) = (links.to(plan.span), escaped(&plan.function));
    let figure = svg::figure(plan, links);
    let legend = if figure.is_empty() { "" } else { LEGEND };
    format!(
        "<section>\n<header><h2><a href=\"{target}\">{function}</a> {verdict}</h2>\n{}</header>\n{figure}{legend}{}{}</section>\n",
        totals(plan),
        table(plan, links),
        doubts(plan, links),
    )
}

fn totals(plan: &Plan) -> String {
    let has_usm = plan.transfers.iter().any(|it| it.cause == Cause::UsmCopy);
    let card = |name: &str, bytes: Option<&Amount>| {
        bytes.map_or(String::new(), |bytes| {
            let (exact, rounded) = (escaped(&bytes.to_string()), escaped(&bytes.as_bytes()));
            format!("<div class=\"{name}\"><dt>{name}<dd title=\"{exact} bytes\">{rounded}</div>")
        })
    };
    let cards = [
        card("uploaded", Some(&plan.upload_bytes)),
        card("downloaded", Some(&plan.download_bytes)),
        card("USM", has_usm.then_some(&plan.usm_bytes)),
        card("wasted", words::wasted_bytes(plan).as_ref()),
    ];
    format!("<dl>{}</dl>", cards.concat())
}

fn table(plan: &Plan, links: &mut Links) -> String {
    if plan.transfers.is_empty() {
        return "<p class=\"note\">No copies are seen.</p>\n".into();
    }
    let rows: String = plan.transfers.iter().map(|it| row(it, links)).collect();
    format!(
        "<table>\n<thead><tr><th>place<th>copy<th>of<th class=\"number\">bytes<th class=\"number\">times<th>cause</thead>\n\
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
    format!(
        "<tr{class}><td>{}<td class=\"direction\">{} {}<td><code>{}</code><td class=\"number\">{}<td class=\"number\">{}<td>{}{waste}\n",
        links.link(transfer.span),
        transfer.direction.arrow(),
        transfer.direction.name(),
        escaped(&transfer.subject),
        escaped(&transfer.bytes.to_string()),
        escaped(&words::times(transfer)),
        prose(&words::cause(transfer, links.sources)),
    )
}

fn doubts(plan: &Plan, links: &mut Links) -> String {
    let mut notes = String::new();
    for doubt in &plan.doubts {
        let _ = writeln!(
            notes,
            "<p class=\"note\">{}: {}</p>",
            links.link(doubt.span),
            prose(&doubt.message)
        );
    }
    if let Some(hint) = words::assume_hint(plan) {
        let _ = writeln!(notes, "<p class=\"note\">{}</p>", prose(&hint));
    }
    notes
}

/// The lines that the page points to, which it must therefore hold.
pub struct Links<'a> {
    pub sources: &'a Sources,
    /// In the order of their first link; each line with the marks that follow it.
    files: Vec<(FileId, BTreeMap<u32, String>)>,
}

impl Links<'_> {
    fn line(&mut self, span: Span) -> (String, &mut String) {
        let known = self.files.iter().position(|(file, _)| *file == span.file);
        let number = known.unwrap_or_else(|| {
            self.files.push((span.file, BTreeMap::new()));
            self.files.len() - 1
        });
        let line = self.sources.file(span.file).line(span.start);
        (
            format!("#f{number}-{line}"),
            self.files[number].1.entry(line).or_default(),
        )
    }

    /// The value of an `href`.
    pub fn to(&mut self, span: Span) -> String {
        self.line(span).0
    }

    fn link(&mut self, span: Span) -> String {
        let place = escaped(&words::place(self.sources, span));
        format!("<a href=\"{}\">{place}</a>", self.to(span))
    }

    fn annotate(&mut self, transfer: &Transfer) {
        let class = transfer.waste.as_ref().map_or("", |_| " class=\"wasted\"");
        let text = escaped(&format!("{} {}", transfer.subject, words::brief(transfer)));
        let (mark, marks) = (
            format!("<mark{class}>{text}</mark>"),
            self.line(transfer.span).1,
        );
        if !marks.contains(&mark) {
            marks.push_str(&mark);
        }
    }

    fn listings(&self) -> String {
        let mut html = String::new();
        for (number, (file, linked)) in self.files.iter().enumerate() {
            let file = self.sources.file(*file);
            let _ = write!(html, "<h3>{}</h3>\n<pre>", escaped(file.name()));
            let (text, starts) = (file.text(), file.line_starts());
            let ends = starts.iter().skip(1).copied().chain([text.len() as u32]);
            for (line, (&start, end)) in (1u32..).zip(starts.iter().zip(ends)) {
                let around = line.saturating_sub(CONTEXT_LINES)..=line + CONTEXT_LINES;
                if start == end || linked.range(around).next().is_none() {
                    continue;
                }
                let code = escaped(text[start as usize..end as usize].trim_end());
                let marks = linked.get(&line).map_or("", String::as_str);
                let _ = write!(
                    html,
                    "<span id=\"f{number}-{line}\" data-line=\"{line}\">{code}{marks}</span>"
                );
            }
            html.push_str("</pre>\n");
        }
        html
    }
}
