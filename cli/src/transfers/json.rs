//! The plan for scripts. Fields may be added, but never changed: see docs/transfers.md.

use serde::Serialize;
use syclcheck_analyzer::Label;
use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_analyzer::transfers::{Amount, Node, Plan, Traffic, Transfer};

use crate::output::to_json;

#[derive(Serialize)]
struct Document<'a> {
    /// The totals of `main`, split between buffers and USM.
    #[serde(flatten)]
    shares: Shares,
    events: Vec<Event<'a>>,
    functions: Vec<Function<'a>>,
}

#[derive(Default, Serialize)]
struct Shares {
    #[serde(flatten)]
    all: Totals,
    most_bytes: Option<u64>,
    buffers: Totals,
    usm: Usm,
}

#[derive(Default, Serialize)]
struct Totals {
    exact: bool,
    upload_bytes: Option<u64>,
    download_bytes: Option<u64>,
    least_upload_bytes: u64,
    least_download_bytes: u64,
    least_bytes: u64,
}

#[derive(Default, Serialize)]
struct Usm {
    exact: bool,
    bytes: Option<u64>,
    least_bytes: u64,
}

#[derive(Serialize)]
struct End<'a> {
    name: &'a str,
    location: Option<&'a str>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    shares: Shares,
    upload_expression: Option<String>,
    download_expression: Option<String>,
    usm_bytes: Option<u64>,
    most_migration_bytes: Option<u64>,
    variables: &'a [String],
    doubts: Vec<Note<'a>>,
}

#[derive(Serialize)]
struct Event<'a> {
    function: &'a str,
    kind: &'static str,
    kind_proved: bool,
    cause: &'static str,
    name: &'a str,
    message: &'a str,
    from: End<'a>,
    to: End<'a>,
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
        shares: main.map(shares).unwrap_or_default(),
        events: events.collect(),
        functions: plans.iter().map(|plan| function(plan, sources)).collect(),
    };
    to_json(&document)
}

fn shares(plan: &Plan) -> Shares {
    Shares {
        all: totals(&plan.traffic),
        most_bytes: plan.most_bytes,
        buffers: totals(&plan.buffers),
        usm: Usm {
            exact: plan.usm.exact.is_some(),
            bytes: plan.usm.exact,
            least_bytes: plan.usm.least,
        },
    }
}

fn totals(traffic: &Traffic) -> Totals {
    let (upload_bytes, download_bytes) = traffic.exact_bytes().unzip();
    let (up, down) = (traffic.upload.least, traffic.download.least);
    Totals {
        exact: upload_bytes.is_some(),
        upload_bytes,
        download_bytes,
        least_upload_bytes: up,
        least_download_bytes: down,
        least_bytes: up.saturating_add(down),
    }
}

fn end(node: &Node) -> End<'_> {
    End {
        name: &node.name,
        location: node.location.as_deref(),
    }
}

fn function<'a>(plan: &'a Plan, sources: &'a Sources) -> Function<'a> {
    Function {
        name: &plan.function,
        place: place(plan.span, sources),
        shares: shares(plan),
        upload_expression: expression(&plan.traffic.upload.amount()),
        download_expression: expression(&plan.traffic.download.amount()),
        usm_bytes: plan.usm.exact,
        most_migration_bytes: plan.migration_bytes.value(),
        variables: &plan.variables,
        doubts: notes(&plan.doubts, sources),
    }
}

fn event<'a>(plan: &'a Plan, transfer: &'a Transfer, sources: &'a Sources) -> Event<'a> {
    let waste = transfer.waste.as_ref();
    Event {
        function: &plan.function,
        kind: transfer.direction.name(),
        kind_proved: transfer.has_proved_direction,
        cause: transfer.cause.name(),
        name: &transfer.subject,
        message: &transfer.reason,
        from: end(&plan.nodes[transfer.from]),
        to: end(&plan.nodes[transfer.to]),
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
