//! The plan for scripts. Fields may be added, but never changed: see docs/transfers.md.

use serde::Serialize;
use syclcheck_analyzer::Label;
use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_analyzer::transfers::{Amount, Plan, Transfer};

use crate::output::to_json;

#[derive(Serialize)]
struct Document<'a> {
    /// Those of `main`.
    #[serde(flatten)]
    totals: Totals,
    events: Vec<Event<'a>>,
    functions: Vec<Function<'a>>,
}

#[derive(Default, Serialize)]
struct Totals {
    exact: bool,
    upload_bytes: Option<u64>,
    download_bytes: Option<u64>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    totals: Totals,
    upload_expression: Option<String>,
    download_expression: Option<String>,
    usm_bytes: Option<u64>,
    most_bytes: Option<u64>,
    variables: &'a [String],
    doubts: Vec<Note<'a>>,
}

#[derive(Serialize)]
struct Event<'a> {
    function: &'a str,
    kind: &'static str,
    cause: &'static str,
    name: &'a str,
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    bytes: Option<u64>,
    bytes_expression: Option<String>,
    count: Option<u64>,
    count_expression: Option<String>,
    total_bytes: Option<u64>,
    certain: bool,
    wasted: bool,
    rule: Option<&'static str>,
    wasted_bytes: Option<u64>,
    calls: Vec<Note<'a>>,
}

#[derive(Serialize)]
struct Note<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
}

pub fn render(plans: &[Plan], sources: &Sources) -> String {
    let events = plans.iter().flat_map(|plan| {
        let transfers = plan.transfers.iter();
        transfers.map(|transfer| event(plan, transfer, sources))
    });
    let main = plans.iter().find(|plan| plan.is_main);
    let document = Document {
        totals: main.map(totals).unwrap_or_default(),
        events: events.collect(),
        functions: plans.iter().map(|plan| function(plan, sources)).collect(),
    };
    to_json(&document)
}

fn totals(plan: &Plan) -> Totals {
    let (upload_bytes, download_bytes) = plan.exact_bytes().unzip();
    Totals {
        exact: upload_bytes.is_some(),
        upload_bytes,
        download_bytes,
    }
}

fn function<'a>(plan: &'a Plan, sources: &'a Sources) -> Function<'a> {
    Function {
        name: &plan.function,
        place: place(plan.span, sources),
        totals: totals(plan),
        upload_expression: expression(&plan.upload_bytes),
        download_expression: expression(&plan.download_bytes),
        usm_bytes: plan.usm_bytes.value(),
        most_bytes: plan.most_bytes,
        variables: &plan.variables,
        doubts: notes(&plan.doubts, sources),
    }
}

fn event<'a>(plan: &'a Plan, transfer: &'a Transfer, sources: &'a Sources) -> Event<'a> {
    let waste = transfer.waste.as_ref();
    Event {
        function: &plan.function,
        kind: transfer.direction.name(),
        cause: transfer.cause.name(),
        name: &transfer.subject,
        message: &transfer.reason,
        place: place(transfer.span, sources),
        bytes: transfer.bytes.value(),
        bytes_expression: expression(&transfer.bytes),
        count: transfer.count.value(),
        count_expression: expression(&transfer.count),
        total_bytes: transfer.total_bytes.value(),
        certain: transfer.certain,
        wasted: waste.is_some(),
        rule: waste.map(|waste| waste.rule),
        wasted_bytes: waste.map_or(Some(0), |waste| waste.bytes.value()),
        calls: notes(&transfer.trace, sources),
    }
}

fn expression(amount: &Amount) -> Option<String> {
    (*amount != Amount::Unknown).then(|| amount.to_string())
}

fn notes<'a>(labels: &'a [Label], sources: &'a Sources) -> Vec<Note<'a>> {
    let note = |label: &'a Label| Note {
        message: &label.message,
        place: place(label.span, sources),
    };
    labels.iter().map(note).collect()
}

fn place(span: Span, sources: &Sources) -> Place<'_> {
    let position = sources.position(span);
    Place {
        file: sources.file(span.file).name(),
        line: position.line,
        column: position.column,
    }
}
