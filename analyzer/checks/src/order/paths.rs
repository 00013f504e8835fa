//! A control-flow graph over a subset of a run's events, whose cost doesn't depend on the other
//! events.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use syclcheck_graph::Label;

use super::outline::{BlockId, Item, Outline, Point, ROOT, Role, may_not_run, may_repeat};
use super::{Limit, MAX_EVENTS};

/// If more states than this reach one node, nothing is known from there on.
pub(super) const MAX_STATES: Limit = Limit::new(12, "states of one buffer that meet here");

/// Nodes `0..count` are the chosen events; then come the run's start, its end, and junctions.
pub struct Paths {
    count: usize,
    next: Vec<SmallVec<[usize; 2]>>,
    previous: Vec<SmallVec<[usize; 2]>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Forward,
    Backward,
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Searched {
    /// The visitor stopped every path, or the path ends the run early.
    Closed,
    /// Some path reaches the run's end, or its start in a backward search.
    Open,
    GaveUp,
    /// The search passed too many nodes.
    CutOff,
}

/// What a search does at a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    Pass,
    Stop,
    GiveUp,
}

/// The states that the paths to each node arrive in.
pub struct States<S>(Vec<Option<SmallVec<[S; 1]>>>);

impl<S> States<S> {
    /// None where there are too many to keep.
    pub(super) fn before(&self, node: usize) -> Option<&[S]> {
        self.0.get(node)?.as_deref()
    }
}

impl Paths {
    /// `points` is sorted. Nodes at one point follow each other.
    pub(super) fn new(outline: &Outline, points: &[Point]) -> Paths {
        let count = points.len();
        let mut builder = Builder {
            outline,
            points,
            paths: Paths {
                count,
                next: vec![SmallVec::new(); count + 2],
                previous: vec![SmallVec::new(); count + 2],
            },
            leaving: Vec::new(),
        };
        let last = builder.block(ROOT, 0..count, count);
        let left = std::mem::take(&mut builder.leaving);
        for node in last
            .into_iter()
            .chain(left.into_iter().map(|(_, node)| node))
        {
            builder.link(node, count + 1);
        }
        builder.paths
    }

    /// Runs a state machine along every path.
    pub fn states<S: Clone + Eq>(
        &self,
        first: S,
        mut step: impl FnMut(&mut S, usize),
    ) -> States<S> {
        let mut before = vec![Some(SmallVec::<[S; 1]>::new()); self.next.len()];
        let mut work = vec![(self.count, Some(first))];
        while let Some((node, mut state)) = work.pop() {
            let Some(known) = &mut before[node] else {
                continue;
            };
            match &mut state {
                Some(state) if known.contains(state) => continue,
                Some(state) if known.len() < MAX_STATES.count => {
                    known.push(state.clone());
                    if node < self.count {
                        step(state, node);
                    }
                }
                _ => (before[node], state) = (None, None),
            }
            work.extend(self.next[node].iter().map(|&next| (next, state.clone())));
        }
        States(before)
    }

    /// Follows every path from a node. The node itself is visited only where a loop leads back to it.
    pub fn search(
        &self,
        from: usize,
        heading: Heading,
        mut visit: impl FnMut(usize) -> Visit,
    ) -> Searched {
        let edges = match heading {
            Heading::Forward => &self.next,
            Heading::Backward => &self.previous,
        };
        let mut work: SmallVec<[usize; 8]> = edges[from].iter().copied().collect();
        let (mut seen, mut outcome) = (FxHashSet::default(), Searched::Closed);
        while let Some(node) = work.pop() {
            if !seen.insert(node) {
                continue;
            }
            if node == self.count || node == self.count + 1 {
                outcome = Searched::Open;
            }
            let verdict = match node < self.count {
                true => visit(node),
                false => Visit::Pass,
            };
            match verdict {
                Visit::Pass if seen.len() > MAX_EVENTS.count => return Searched::CutOff,
                Visit::Pass => work.extend(edges[node].iter().copied()),
                Visit::Stop => {}
                Visit::GiveUp => return Searched::GaveUp,
            }
        }
        outcome
    }
}

struct Builder<'a> {
    outline: &'a Outline<'a>,
    points: &'a [Point],
    paths: Paths,
    /// The nodes whose paths are on their way to the end of a scope.
    leaving: Vec<(Label, usize)>,
}

impl Builder<'_> {
    fn link(&mut self, from: usize, to: usize) {
        self.paths.next[from].push(to);
        self.paths.previous[to].push(from);
    }

    fn junction(&mut self) -> usize {
        self.paths.next.push(SmallVec::new());
        self.paths.previous.push(SmallVec::new());
        self.paths.next.len() - 1
    }

    fn join(&mut self, mut nodes: Vec<usize>) -> Option<usize> {
        nodes.sort_unstable();
        nodes.dedup();
        if nodes.len() < 2 {
            return nodes.pop();
        }
        let junction = self.junction();
        nodes.into_iter().for_each(|node| self.link(node, junction));
        Some(junction)
    }

    /// Links the nodes that lie in a block, and returns the node at the block's end.
    fn block(&mut self, id: BlockId, mut nodes: Range<usize>, mut last: usize) -> Option<usize> {
        let (outline, points) = (self.outline, self.points);
        let block = &outline.blocks[id];
        let mut passed = 0;
        loop {
            let upcoming = match points[nodes.clone()].first() {
                Some(&point) => block.items.partition_point(|item| item.points.end <= point),
                None => block.items.len(),
            };
            let labels = block
                .exits_among(passed..upcoming)
                .filter_map(|exit| exit.label);
            self.leaving.extend(labels.map(|label| (label, last)));
            let Some(item) = block.items.get(upcoming) else {
                return block.completes.then_some(last);
            };
            last = self.item(item, self.take(&mut nodes, item.points.end), last)?;
            passed = upcoming + 1;
        }
    }

    /// Splits off the nodes before a point.
    fn take(&self, nodes: &mut Range<usize>, end: Point) -> Range<usize> {
        let count = self.points[nodes.clone()].partition_point(|&point| point < end);
        nodes.start += count;
        nodes.start - count..nodes.start
    }

    fn item(&mut self, item: &Item, mut nodes: Range<usize>, last: usize) -> Option<usize> {
        if item.blocks.is_empty() {
            return Some(nodes.fold(last, |last, node| {
                self.link(last, node);
                node
            }));
        }
        let mut ends = Vec::new();
        for &id in &item.blocks {
            let block = &self.outline.blocks[id];
            let end = block.items.last().map_or(0, |item| item.points.end);
            let inside = self.take(&mut nodes, end);
            match block.role() {
                Role::Whole | Role::Arm => ends.extend(self.block(id, inside, last)),
                Role::Scope(label) => {
                    let outer = self.leaving.len();
                    ends.extend(self.block(id, inside, last));
                    let landing = self.leaving.extract_if(outer.., |(to, _)| *to == label);
                    ends.extend(landing.map(|(_, node)| node));
                }
                Role::Turn(repeat) => {
                    let head = self.junction();
                    self.link(last, head);
                    let end = self.block(id, inside, head);
                    if let Some(end) = end.filter(|_| may_repeat(repeat)) {
                        self.link(end, head);
                    }
                    ends.extend(end.into_iter().chain(may_not_run(repeat).then_some(last)));
                }
            }
        }
        self.join(ends)
    }
}
