//! Where the boxes, curves and labels of the dataflow graph go, by layout-rs.

use std::collections::BTreeMap;

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::transfers::Plan;

use super::diagram::{self, Edge};
use super::words;

const MAX_LETTERS: usize = 36;
const LETTER_WIDTH: f64 = 7.6;
/// Keeps a label clear of a line that runs from left to right.
const LABEL_LIFT: f64 = 12.0;
pub const NODE_HEIGHT: f64 = 44.0;

pub fn shortened(text: &str) -> String {
    match text.chars().count() > MAX_LETTERS {
        true => text.chars().take(MAX_LETTERS - 1).chain(['…']).collect(),
        false => text.to_owned(),
    }
}

fn text_width(text: &str) -> f64 {
    text.chars().count().min(MAX_LETTERS) as f64 * LETTER_WIDTH
}

pub fn lay_out(
    plan: &Plan,
    edges: &[Edge],
    orientation: Orientation,
    sources: &Sources,
) -> (BTreeMap<usize, Position>, Drawing) {
    let mut graph = VisualGraph::new(orientation);
    let mut handles = BTreeMap::new();
    for position in diagram::nodes(edges) {
        let node = &plan.nodes[position];
        let caption = diagram::caption(node, sources);
        let width = (text_width(&node.name) * 1.1).max(text_width(&caption) * 0.88);
        let size = Point::new(width + 28.0, NODE_HEIGHT);
        let (shape, look) = (ShapeKind::new_box(""), StyleAttr::simple());
        let mut element = Element::create(shape, look, Orientation::LeftToRight, size);
        let halo = Point::new(
            30.0,
            if orientation.is_top_to_bottom() {
                34.0
            } else {
                12.0
            },
        );
        element.pos = Position::new(Point::zero(), size, Point::zero(), halo);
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
    if orientation.is_left_right() {
        (drawing.labels.iter_mut()).for_each(|label| label.y -= LABEL_LIFT);
    }
    let boxes = handles
        .into_iter()
        .map(|(node, handle)| (node, graph.pos(handle)));
    (boxes.collect(), drawing)
}

/// What the layout would draw of the edges, in their order.
#[derive(Default)]
pub struct Drawing {
    pub curves: Vec<Curve>,
    /// The middle of each edge's label, for those that have one.
    pub labels: Vec<Point>,
    pub extremes: Vec<Point>,
}

pub struct Curve {
    /// The start and its control point; then each further point after its control point.
    pub points: Vec<(Point, Point)>,
    /// It was turned round to break a cycle.
    pub is_reversed: bool,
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
