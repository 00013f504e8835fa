//! Draws the dataflow graph. layout-rs places it; the markup is ours, so that it can link to the source.

use std::collections::BTreeMap;
use std::fmt::Write;

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::{Node, NodeKind, Plan};

use super::diagram::{self, Edge};
use super::html::{Links, escaped};
use super::words;

/// A larger graph can't be read, and is slow to lay out.
const MAX_COPIES: usize = 48;
const MAX_EDGES: usize = 120;
const MAX_LETTERS: usize = 36;
const LETTER_WIDTH: f64 = 7.6;
const NODE_HEIGHT: f64 = 44.0;
const MARGIN: f64 = 12.0;

/// Empty where there is nothing to draw.
pub fn figure(plan: &Plan, links: &mut Links) -> String {
    let (edges, is_whole) = legible(diagram::edges(plan));
    if edges.is_empty() {
        return String::new();
    }
    let (boxes, drawing) = lay_out(plan, &edges, links.sources);
    let mut shapes = String::new();
    let mut labels = drawing.labels.iter();
    for (edge, curve) in edges.iter().zip(&drawing.curves) {
        let label = edge.transfer.and_then(|_| labels.next());
        shapes += &edge_markup(edge, curve, label, links);
    }
    for (&node, position) in &boxes {
        shapes += &node_markup(&plan.nodes[node], position, links);
    }
    let corners = boxes
        .values()
        .flat_map(|it| <[Point; 2]>::from(it.bbox(false)));
    let (mut low, mut high) = (Point::splat(f64::MAX), Point::splat(f64::MIN));
    for point in corners.chain(drawing.extremes.iter().copied()) {
        low = Point::new(low.x.min(point.x - MARGIN), low.y.min(point.y - MARGIN));
        high = Point::new(high.x.max(point.x + MARGIN), high.y.max(point.y + MARGIN));
    }
    let (
        Point { x, y },
        Point {
            x: width,
            y: height,
        },
    ) = (low, high.sub(low));
    let note = match is_whole {
        true => "",
        false => "<p class=\"note\">Only the largest copies are drawn; the table has all.</p>",
    };
    format!(
        "<figure><svg role=\"group\" aria-label=\"Dataflow graph\" viewBox=\"{x:.0} {y:.0} {width:.0} {height:.0}\" \
         width=\"{width:.0}\" style=\"min-width:{:.0}px\">\n{shapes}</svg></figure>{note}\n",
        width * 0.65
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

fn shortened(text: &str) -> String {
    match text.chars().count() > MAX_LETTERS {
        true => text.chars().take(MAX_LETTERS - 1).chain(['…']).collect(),
        false => text.to_owned(),
    }
}

fn text_width(text: &str) -> f64 {
    text.chars().count().min(MAX_LETTERS) as f64 * LETTER_WIDTH
}

fn lay_out(plan: &Plan, edges: &[Edge], sources: &Sources) -> (BTreeMap<usize, Position>, Drawing) {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    let mut handles = BTreeMap::new();
    for position in diagram::nodes(edges) {
        let node = &plan.nodes[position];
        let caption = diagram::caption(node, sources);
        let width = (text_width(&node.name) * 1.1).max(text_width(&caption) * 0.88);
        let size = Point::new(width + 28.0, NODE_HEIGHT);
        let (shape, look) = (ShapeKind::new_box(""), StyleAttr::simple());
        let mut element = Element::create(shape, look, Orientation::LeftToRight, size);
        element.pos = Position::new(Point::zero(), size, Point::zero(), Point::new(30.0, 34.0));
        handles.insert(position, graph.add_node(element));
    }
    for edge in edges {
        let label = edge.transfer.map(|it| shortened(&words::brief(it)));
        let mut arrow = Arrow::simple(&label.unwrap_or_default());
        // layout-rs takes each letter to be as wide as the font is high.
        arrow.look.font_size = LETTER_WIDTH.ceil() as usize;
        graph.add_edge(arrow, handles[&edge.from], handles[&edge.to]);
    }
    let mut drawing = Drawing::default();
    graph.do_it(false, false, false, &mut drawing);
    let boxes = handles
        .into_iter()
        .map(|(node, handle)| (node, graph.pos(handle)));
    (boxes.collect(), drawing)
}

/// What the layout would draw of the edges, in their order.
#[derive(Default)]
struct Drawing {
    curves: Vec<Curve>,
    /// The middle of each edge's label, for those that have one.
    labels: Vec<Point>,
    extremes: Vec<Point>,
}

struct Curve {
    /// The start and its control point; then each further point after its control point.
    points: Vec<(Point, Point)>,
    /// It was turned round to break a cycle.
    is_reversed: bool,
}

impl RenderBackend for Drawing {
    fn draw_text(&mut self, middle: Point, text: &str, _: &StyleAttr) {
        if !text.is_empty() {
            let half = Point::new(text_width(text) / 2.0, 0.0);
            self.labels.push(middle);
            self.extremes.extend([middle.sub(half), middle.add(half)]);
        }
    }

    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        (is_reversed, _): (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        self.extremes.extend(path.iter().map(|pair| pair.1));
        let points = path.to_vec();
        self.curves.push(Curve {
            points,
            is_reversed,
        });
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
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
    let maybe = if transfer.certain { "" } else { " maybe" };
    format!(
        "<a class=\"copy{wasted}{maybe}\" href=\"{}\"><title>{}</title>{line}<text x=\"{x:.1}\" y=\"{y:.1}\">{}</text></a>\n",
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
        "<a class=\"node {class}\" href=\"{}\" transform=\"translate({x:.1} {y:.1})\"><title>{}</title>\
         <rect x=\"{:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{NODE_HEIGHT}\" rx=\"{radius}\"/>\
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
