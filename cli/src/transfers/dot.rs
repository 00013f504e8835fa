//! The dataflow graph in Graphviz's language.

use std::fmt::Write;

use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::{NodeKind, Plan};

use super::diagram::{self, Edge};
use super::words;
use crate::output::printable;

pub fn render(plans: &[Plan], sources: &Sources) -> String {
    let mut dot = String::from(
        "digraph transfers {\n  fontname=\"Helvetica\"\n  \
         node [fontname=\"Helvetica\", fontsize=11, shape=box, style=\"filled,rounded\"]\n  \
         edge [fontname=\"Helvetica\", fontsize=10]\n",
    );
    for (run, plan) in plans.iter().enumerate() {
        let _ = writeln!(
            dot,
            "  subgraph cluster_{run} {{\n    label={}",
            quoted(&[&plan.function])
        );
        let edges = diagram::edges(plan);
        for position in diagram::nodes(&edges) {
            let node = &plan.nodes[position];
            let look = match node.kind {
                NodeKind::HostMemory => "fillcolor=\"#f1f3f5\"",
                NodeKind::Buffer => "fillcolor=\"#dbeafe\"",
                NodeKind::Usm => "fillcolor=\"#ede9fe\"",
                NodeKind::Kernel => "fillcolor=\"#dcfce7\", shape=ellipse",
            };
            let label = quoted(&[&node.name, &diagram::caption(node, sources)]);
            let tooltip = quoted(&[&words::place(sources, node.span)]);
            let _ = writeln!(
                dot,
                "    n{run}_{position} [label={label}, tooltip={tooltip}, {look}]"
            );
        }
        for edge in &edges {
            let (from, to, look) = (edge.from, edge.to, attributes(edge, sources));
            let _ = writeln!(dot, "    n{run}_{from} -> n{run}_{to} [{look}]");
        }
        dot.push_str("  }\n");
    }
    dot + "}\n"
}

fn attributes(edge: &Edge, sources: &Sources) -> String {
    let Some(transfer) = edge.transfer else {
        let direction = if edge.both_ways { "both" } else { "forward" };
        return format!("color=gray55, dir={direction}");
    };
    let (size, place) = (words::brief(transfer), words::place(sources, transfer.span));
    let (label, colour) = match words::waste(transfer) {
        Some(waste) => (quoted(&[&size, &place, &waste]), "red"),
        None => (quoted(&[&size, &place]), "\"#2563eb\""),
    };
    let style = if words::is_sure(transfer) {
        "solid"
    } else {
        "dashed"
    };
    let (tooltip, width) = (quoted(&[&diagram::tooltip(transfer, sources)]), edge.width);
    format!(
        "label={label}, tooltip={tooltip}, penwidth={width:.1}, style={style}, color={colour}, \
         fontcolor={colour}"
    )
}

/// Graphviz reads backslash escapes and HTML entities even in a quoted string.
fn quoted(lines: &[&str]) -> String {
    let escape = |line: &&str| {
        let line = printable(line).replace('\\', "\\\\");
        line.replace('"', "\\\"").replace('&', "&amp;")
    };
    format!(
        "\"{}\"",
        lines.iter().map(escape).collect::<Vec<_>>().join("\\n")
    )
}
