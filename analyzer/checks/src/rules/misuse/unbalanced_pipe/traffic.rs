//! How often a whole program reads and writes each pipe.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::size::Size;
use syclcheck_graph::{
    Command, CommandKind, Direction, Event, GapKind, Guard, Kernel, Launch, Note, Object, PipeUse,
    Site,
};

use super::turns;
use crate::order::{Order, Point, product};
use crate::rules::Context;
use crate::rules::surroundings::{Surroundings, Turns};

/// One read or write in one launch.
pub(super) struct Passage<'a> {
    pub direction: Direction,
    pub site: &'a Site,
    pub point: Point,
    /// The guard of the launch.
    pub host: &'a Guard,
    /// The most executions in one launch. None if unknown, or if it differs between launches.
    most: Option<Size>,
    /// The fewest executions in one launch.
    pub least: Size,
    loops: Vec<Turns<'a>>,
}

impl Passage<'_> {
    pub fn at_most(&self) -> Option<Size> {
        Some(self.most.as_ref()? * &self.launches()?)
    }

    /// The fewest executions over all launches, given that the kernel is launched at all.
    pub fn at_least(&self) -> Size {
        let is_regular = self.loops.iter().all(|it| it.is_regular);
        let launches = self.launches().filter(|_| is_regular);
        &self.least * &launches.unwrap_or(Size::from(1))
    }

    pub fn is_launched_once(&self) -> bool {
        self.loops.is_empty()
    }

    fn launches(&self) -> Option<Size> {
        let counts = self.loops.iter().map(|it| it.repeat.count.clone());
        let count = product(&counts.collect::<Option<Vec<_>>>()?);
        Some(count).filter(|it| is_steady(it, &self.loops))
    }
}

fn is_steady(size: &Size, loops: &[Turns]) -> bool {
    (loops.first()).is_none_or(|it| !size.has_symbol_since(it.repeat.first_symbol))
}

/// The reads and writes of each pipe; empty for a pipe that the host uses. None if a write may be
/// hidden.
pub(super) fn traffic<'a>(cx: &Context<'a>, order: &Order<'a>) -> Option<Vec<Vec<Passage<'a>>>> {
    let graph = cx.graph;
    let hides_code = |kind| {
        matches!(
            kind,
            GapKind::UnreadHeader | GapKind::ErrorDirective | GapKind::SpentBudget
        )
    };
    let points = (0..order.outline.len()).filter_map(|point| match order.outline.event(point) {
        Event::Submit(id) => Some((*id, point)),
        _ => None,
    });
    let points: FxHashMap<_, _> = points.collect();
    let launched: FxHashSet<_> = cx.kernels().map(|(_, it, _)| it.site.span).collect();
    let mut is_whole = graph.contracts.launches.is_subset(&launched)
        && !graph.coverage.gaps.iter().any(|gap| hides_code(gap.kind));

    // A kernel that `main` doesn't launch may be started by a global's constructor, or another file.
    let mut left_out = Vec::new();
    for (_, _, kernel) in cx.kernels().filter(|(id, ..)| !points.contains_key(id)) {
        is_whole &= !kernel.contract.runs_unseen_code;
        left_out.extend(
            kernel
                .contract
                .notes
                .iter()
                .filter_map(|(note, _)| match note {
                    Note::Pipe(used) if used.direction == Direction::Write => Some(used.pipe),
                    _ => None,
                }),
        );
    }

    let mut passages = Vec::from_iter(graph.contracts.pipes.iter().map(|_| Vec::new()));
    let (mut calls_unseen_code, mut it_may_launch) = (false, false);
    Surroundings::walk(order.run, &mut |event, _, around| match event {
        Event::UnknownCall => calls_unseen_code = true,
        Event::UnseenWork | Event::Escape(Object::Queue(_)) => it_may_launch = true,
        Event::Submit(id) => match (&graph[*id].kind, points.get(id)) {
            (CommandKind::Kernel(kernel), Some(&point)) => {
                is_whole &= !kernel.contract.runs_unseen_code;
                for (note, site) in &kernel.contract.notes {
                    let Note::Pipe(used) = note else { continue };
                    match used.pipe {
                        Some(pipe) => passages[pipe.0].push(passage(
                            used,
                            site,
                            &graph[*id],
                            kernel,
                            point,
                            around,
                        )),
                        None => is_whole &= used.direction == Direction::Read,
                    }
                }
            }
            (CommandKind::HostTask(_), _) => {
                is_whole &= !graph[*id].unknown_accesses && !graph[*id].synchronizes
            }
            (CommandKind::Unknown, _) => is_whole = false,
            _ => {}
        },
        _ if let Some(Note::Pipe(used)) = event.note() => left_out.push(used.pipe),
        _ => {}
    });
    for pipe in left_out {
        passages[pipe?.0].clear();
    }
    (is_whole && !(calls_unseen_code && it_may_launch)).then_some(passages)
}

fn passage<'a>(
    used: &PipeUse,
    site: &'a Site,
    command: &'a Command,
    kernel: &Kernel,
    point: Point,
    around: &Surroundings<'a>,
) -> Passage<'a> {
    let items = match (kernel.launch, &kernel.range) {
        (Launch::SingleTask, _) => Some(Size::from(1)),
        (_, range) => range.as_ref().map(|it| product(&it.global)),
    };
    let mut most = (used.times.as_ref().zip(items))
        .map(|(each, items)| each * &items)
        .filter(|it| is_steady(it, &around.loops));
    let mut least = most.clone().filter(|_| used.certain).unwrap_or_default();
    if kernel.launch == Launch::SingleTask
        && !used.certain
        && !used.has_twin
        && most.is_some()
        && let Some(count) = turns::count(&site.guard)
    {
        (least, most) = (count.least.into(), Some(count.most.into()));
    }
    Passage {
        direction: used.direction,
        site,
        point,
        host: &command.site.guard,
        most,
        least,
        loops: around.loops.clone(),
    }
}
