//! Draws the dataflow graph. The markup is ours, so that it can link to the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use layout::core::base::Orientation;
use layout::core::geometry::{Point, Position};
use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::{Node, NodeKind, Plan};

use super::diagram::{self, Edge};
use super::html::escaped;
use super::links::Links;
use super::placing::{Curve, Drawing, NODE_HEIGHT, lay_out, shortened};
use super::words;

/// A larger graph can't be read, and is slow to lay out.
const MAX_COPIES: usize = 48;
const MAX_EDGES: usize = 120;
const MARGIN: f64 = 12.0;
/// Up to this size, a graph is shrunk to fit its pane and can still be read.
const MAX_WIDTH: f64 = 1300.0;
const MAX_HEIGHT: f64 = 1800.0;

struct Layout {
    boxes: BTreeMap<usize, Position>,
    drawing: Drawing,
    corner: Point,
    size: Point,
}

impl Layout {
    fn of(plan: &Plan, edges: &[Edge], orientation: Orientation, sources: &Sources) -> Layout {
        let (boxes, drawing) = lay_out(plan, edges, orientation, sources);
        let corners = (boxes.values()).flat_map(|it| <[Point; 2]>::from(it.bbox(false)));
        let (mut low, mut high) = (Point::splat(f64::MAX), Point::splat(f64::MIN));
        for point in corners.chain(drawing.extremes.iter().copied()) {
            low = Point::new(low.x.min(point.x - MARGIN), low.y.min(point.y - MARGIN));
            high = Point::new(high.x.max(point.x + MARGIN), high.y.max(point.y + MARGIN));
        }
        Layout {
            boxes,
            drawing,
            corner: low,
            size: high.sub(low),
        }
    }

    fn that_fits(plan: &Plan, edges: &[Edge], sources: &Sources) -> Option<Layout> {
        [Orientation::TopToBottom, Orientation::LeftToRight]
            .into_iter()
            .map(|orientation| Layout::of(plan, edges, orientation, sources))
            .find(|it| it.size.x <= MAX_WIDTH && it.size.y <= MAX_HEIGHT)
    }
}

/// Empty where there is nothing to draw. Of a graph that is too large, a part comes first.
pub fn figure(plan: &Plan, links: &mut Links) -> String {
    let (mut edges, is_whole) = legible(diagram::edges(plan));
    if edges.is_empty() {
        return String::new();
    }
    let note = match is_whole {
        true => "",
        false => "<p class=\"note\">Only the largest copies are drawn; the table has all.</p>",
    };
    let sources = links.sources;
    if let Some(layout) = Layout::that_fits(plan, &edges, sources) {
        return markup(plan, &edges, &layout, links) + note;
    }
    let layout = Layout::of(plan, &edges, Orientation::TopToBottom, sources);
    let whole = markup(plan, &edges, &layout, links);
    let copies = edges.iter().filter(|edge| edge.transfer.is_some());
    let copied = BTreeSet::from_iter(copies.flat_map(|edge| [edge.from, edge.to]));
    if copied.is_empty() {
        return whole + note;
    }
    edges.retain(|edge| copied.contains(&edge.from) || copied.contains(&edge.to));
    let layout = Layout::that_fits(plan, &edges, sources).unwrap_or_else(|| {
        edges.retain(|edge| edge.transfer.is_some());
        Layout::of(plan, &edges, Orientation::LeftToRight, sources)
    });
    let part = markup(plan, &edges, &layout, links);
    format!(
        "{part}<details><summary>The larger graph, with the other kernels</summary>{whole}</details>{note}"
    )
}

fn markup(plan: &Plan, edges: &[Edge], layout: &Layout, links: &mut Links) -> String {
    let mut shapes = String::new();
    let mut labels = layout.drawing.labels.iter();
    for (edge, curve) in edges.iter().zip(&layout.drawing.curves) {
        let label = edge.transfer.and_then(|_| labels.next());
        shapes += &edge_markup(edge, curve, label, links);
    }
    for (&node, position) in &layout.boxes {
        shapes += &node_markup(&plan.nodes[node], position, links);
    }
    let (Point { x, y }, width, height) = (layout.corner, layout.size.x, layout.size.y);
    format!(
        "<figure><svg role=\"group\" aria-label=\"Dataflow graph\" \
         viewBox=\"{x:.0} {y:.0} {width:.0} {height:.0}\" width=\"{width:.0}\" \
         style=\"min-width:{:.0}px\">\n{shapes}</svg></figure>\n",
        width * 0.6
    )
}

/// The edges to draw, and whether they are all. A copy within one buffer is left to the table.
fn legible(mut edges: Vec<Edge>) -> (Vec<Edge>, bool) {
    edges.retain(|edge| edge.from != edge.to);
    if edges.len() <= MAX_EDGES {
        return (edges, true);
    }
    let (mut kept, uses): (Vec<_>, Vec<_>) =
        edges.into_iter().partition(|it| it.transfer.is_some());
    kept.sort_by(|a, b| b.width.total_cmp(&a.width));
    kept.truncate(MAX_COPIES);
    let copied = diagram::nodes(&kept);
    let is_near =
        |edge: &Edge| copied.is_empty() || copied.contains(&edge.from) || copied.contains(&edge.to);
    kept.extend(uses.into_iter().filter(is_near));
    kept.truncate(MAX_EDGES);
    (kept, false)
}

fn coordinates(point: Point) -> String {
    format!("{:.1},{:.1}", point.x, point.y)
}

/// Draws a head at `tip`, and moves `tip` back to where the line must end so as not to blunt it.
fn arrowhead(tip: &mut Point, control: Point, width: f64) -> String {
    let back = control.sub(*tip);
    let back = back.scale((6.0 + width * 1.3) / back.length().max(1.0));
    let (base, wing) = (tip.add(back), Point::new(-back.y, back.x).scale(0.55));
    let corners = [*tip, base.add(wing), base.sub(wing)].map(coordinates);
    *tip = tip.add(back.scale(0.9));
    format!("<polygon points=\"{}\"/>", corners.join(" "))
}

fn line_markup(edge: &Edge, curve: &Curve) -> String {
    let mut points = curve.points.clone();
    let [first, .., last] = &mut points[..] else {
        return String::new();
    };
    let mut heads = String::new();
    if edge.both_ways || curve.is_reversed {
        heads += &arrowhead(&mut first.0, first.1, edge.width);
    }
    if edge.both_ways || !curve.is_reversed {
        heads += &arrowhead(&mut last.1, last.0, edge.width);
    }
    let mut path = String::new();
    for (position, &(a, b)) in points.iter().enumerate() {
        let (a, b) = (coordinates(a), coordinates(b));
        let _ = match position {
            0 => write!(path, "M{a} C{b}"),
            1 => write!(path, " {a} {b}"),
            _ => write!(path, " S{a} {b}"),
        };
    }
    format!(
        "<path d=\"{path}\" stroke-width=\"{:.1}\"/>{heads}",
        edge.width
    )
}

fn edge_markup(edge: &Edge, curve: &Curve, label: Option<&Point>, links: &mut Links) -> String {
    let line = line_markup(edge, curve);
    let Some((transfer, Point { x, y })) = edge.transfer.zip(label) else {
        return format!("<g class=\"use\">{line}</g>\n");
    };
    let wasted = if transfer.waste.is_some() {
        " wasted"
    } else {
        ""
    };
    let maybe = if words::is_sure(transfer) {
        ""
    } else {
        " maybe"
    };
    format!(
        "<a class=\"copy{wasted}{maybe}\" href=\"{}\"><title>{}</title>{line}\
         <text x=\"{x:.1}\" y=\"{y:.1}\">{}</text></a>\n",
        links.to(transfer.span),
        escaped(&diagram::tooltip(transfer, links.sources)),
        escaped(&shortened(&words::brief(transfer))),
    )
}

fn node_markup(node: &Node, position: &Position, links: &mut Links) -> String {
    let (class, radius) = match node.kind {
        NodeKind::HostMemory => ("host", 3.0),
        NodeKind::Buffer => ("buffer", 8.0),
        NodeKind::Usm => ("usm", 8.0),
        NodeKind::Kernel => ("kernel", NODE_HEIGHT / 2.0),
    };
    let (Point { x, y }, width) = (position.center(), position.size(false).x);
    format!(
        "<a class=\"node {class}\" href=\"{}\" transform=\"translate({x:.1} {y:.1})\">\
         <title>{}</title><rect x=\"{:.1}\" y=\"{:.1}\" \
         width=\"{width:.1}\" height=\"{NODE_HEIGHT}\" rx=\"{radius}\"/>\
         <text y=\"-7\" class=\"name\">{}</text><text y=\"10\">{}</text></a>\n",
        links.to(node.span),
        escaped(&format!(
            "{} ({})",
            node.name,
            words::place(links.sources, node.span)
        )),
        -width / 2.0,
        -NODE_HEIGHT / 2.0,
        escaped(&shortened(&node.name)),
        escaped(&shortened(&diagram::caption(node, links.sources))),
    )
}
