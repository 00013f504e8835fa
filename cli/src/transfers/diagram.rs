//! The dataflow graph as it is drawn, by Graphviz or on the page.

use std::collections::BTreeSet;

use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::{Node, NodeKind, Plan, Transfer};

use super::words;

const THINNEST_COPY: f64 = 2.0;
const THICKEST_COPY: f64 = 7.0;

pub struct Edge<'a> {
    pub from: usize,
    pub to: usize,
    pub both_ways: bool,
    pub width: f64,
    /// None for a kernel's use of memory.
    pub transfer: Option<&'a Transfer>,
}

/// Copies first. A copy's width grows with the square root of its bytes.
pub fn edges(plan: &Plan) -> Vec<Edge<'_>> {
    let bytes = |transfer: &Transfer| transfer.total_bytes.value().or(transfer.bytes.value());
    let most = plan
        .transfers
        .iter()
        .filter_map(bytes)
        .max()
        .unwrap_or(0)
        .max(1);
    let copies = plan.transfers.iter().map(|transfer| {
        let share = bytes(transfer).map_or(0.5, |bytes| (bytes as f64 / most as f64).sqrt());
        Edge {
            from: transfer.from,
            to: transfer.to,
            both_ways: false,
            width: THINNEST_COPY + share * (THICKEST_COPY - THINNEST_COPY),
            transfer: Some(transfer),
        }
    });
    let uses = plan.flows.iter().map(|flow| {
        let (from, to) = match flow.reads {
            true => (flow.memory, flow.kernel),
            false => (flow.kernel, flow.memory),
        };
        Edge {
            from,
            to,
            both_ways: flow.reads && flow.writes,
            width: 1.2,
            transfer: None,
        }
    });
    copies.chain(uses).collect()
}

/// The nodes that the edges touch.
pub fn nodes(edges: &[Edge]) -> BTreeSet<usize> {
    edges.iter().flat_map(|edge| [edge.from, edge.to]).collect()
}

/// The line under a node's name. Kernels often have no name, so they get their line.
pub fn caption(node: &Node, sources: &Sources) -> String {
    let line = sources.position(node.span).line;
    match node.kind {
        NodeKind::Kernel if node.detail.is_empty() => format!("line {line}"),
        NodeKind::Kernel => format!("{}, line {line}", node.detail),
        _ => match &node.location {
            Some(location) => format!("{}, location {location}", node.detail),
            None => node.detail.clone(),
        },
    }
}

pub fn tooltip(transfer: &Transfer, sources: &Sources) -> String {
    let (place, cause) = (
        words::place(sources, transfer.span),
        words::cause(transfer, sources),
    );
    let waste = words::waste(transfer).map_or(String::new(), |waste| format!("; wasted: {waste}"));
    format!(
        "{place}: {} of `{}`: {cause}{waste}",
        transfer.direction.name(),
        transfer.subject
    )
}
