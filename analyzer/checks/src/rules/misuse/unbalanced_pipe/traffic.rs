//! How often a whole program reads and writes each pipe.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::size::Size;
use syclcheck_graph::{
    CommandKind, Direction, Event, GapKind, Kernel, Launch, Note, PipeUse, Site,
};

use crate::order::{Order, Point, product};
use crate::rules::Context;
use crate::rules::surroundings::{Surroundings, Turns};

/// One read or write in one launch.
pub(super) struct Passage<'a> {
    pub direction: Direction,
    pub site: &'a Site,
    pub point: Point,
    /// In one launch, at most. None where unknown, or where it differs from launch to launch.
    times: Option<Size>,
    certain: bool,
    loops: Vec<Turns<'a>>,
}

impl Passage<'_> {
    pub fn at_most(&self) -> Option<Size> {
        Some(self.times.as_ref()? * &self.launches()?)
    }

    /// Given that it is launched at all.
    pub fn at_least(&self) -> Size {
        let is_regular = self.loops.iter().all(|it| it.is_regular);
        let launches = self.launches().filter(|_| is_regular);
        &self.at_least_in_one_launch() * &launches.unwrap_or(Size::from(1))
    }

    pub fn at_least_in_one_launch(&self) -> Size {
        self.times
            .clone()
            .filter(|_| self.certain)
            .unwrap_or_default()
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

/// For each pipe; nothing for one that the host uses. None where a write may be hidden.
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
    // A kernel that `main` doesn't launch may be started by a global's constructor, or another file.
    let launched: FxHashSet<_> = points.keys().map(|&id| graph[id].site.span).collect();
    let mut is_whole = graph.contracts.launches.is_subset(&launched)
        && !graph.coverage.gaps.iter().any(|gap| hides_code(gap.kind));

    let mut passages = Vec::from_iter(graph.contracts.pipes.iter().map(|_| Vec::new()));
    let mut of_host = Vec::new();
    Surroundings::walk(order.run, &mut |event, _, around| match event {
        Event::UnknownCall => is_whole = false,
        Event::Submit(id) => match (&graph[*id].kind, points.get(id)) {
            (CommandKind::Kernel(kernel), Some(&point)) => {
                is_whole &= !kernel.contract.runs_unseen_code;
                for (note, site) in &kernel.contract.notes {
                    let Note::Pipe(used) = note else { continue };
                    match used.pipe {
                        Some(id) => passages[id.0].push(passage(used, site, kernel, point, around)),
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
        _ if let Some(Note::Pipe(used)) = event.note() => of_host.push(used.pipe),
        _ => {}
    });
    for pipe in of_host {
        passages[pipe?.0].clear();
    }
    is_whole.then_some(passages)
}

fn passage<'a>(
    used: &PipeUse,
    site: &'a Site,
    kernel: &Kernel,
    point: Point,
    around: &Surroundings<'a>,
) -> Passage<'a> {
    let items = match (kernel.launch, &kernel.range) {
        (Launch::SingleTask, _) => Some(Size::from(1)),
        (_, range) => range.as_ref().map(|it| product(&it.global)),
    };
    let times = used
        .times
        .as_ref()
        .zip(items)
        .map(|(each, items)| each * &items);
    Passage {
        direction: used.direction,
        site,
        point,
        times: times.filter(|it| is_steady(it, &around.loops)),
        certain: used.certain,
        loops: around.loops.clone(),
    }
}
