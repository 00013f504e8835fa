//! A copy that a benchmark repeats between two clock readings is what it measures, and is not
//! reported.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_graph::{BufferId, CommandId, CommandKind, CopySide, Event, RegionId, RegionKind};

use crate::order::{Order, Point, Saving};
use crate::rules::{Cause, Context, Finding, Group, Rule};

/// What causes a copy.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Command(CommandId),
    /// The buffer's destruction.
    Buffer(BufferId),
}

pub(in crate::rules) fn drop_measured(cx: &Context, found: &mut [(&'static Rule, Vec<Finding>)]) {
    let mut measured = None;
    for (_, findings) in found
        .iter_mut()
        .filter(|(rule, _)| rule.group == Group::Copies)
    {
        findings.retain(|finding| {
            let measured: &FxHashMap<_, _> =
                measured.get_or_insert_with(|| cx.orders.iter().flat_map(timed).collect());
            !finding.causes.iter().any(|&cause| {
                let Cause::Copy(saving) = cause else {
                    return false;
                };
                let is_repeat = finding.causes.contains(&Cause::Repetition);
                (measured.get(&source(saving))).is_some_and(|&repeats| repeats || is_repeat)
            })
        });
    }
}

fn source(saving: Saving) -> Source {
    match saving {
        Saving::ForCommand(_, id)
        | Saving::Migration(_, id)
        | Saving::Copy(id)
        | Saving::Repeats(id) => Source::Command(id),
        Saving::WriteBack(id) | Saving::RoundTrips(id) => Source::Buffer(id),
    }
}

/// The copies between two clock readings that enclose only copies and repeated commands, each with
/// whether it is repeated. A timer around a program's setup and work does not count as a benchmark.
fn timed(order: &Order) -> Vec<(Source, bool)> {
    let outline = &order.outline;
    let is_reading = |&point: &Point| matches!(outline.event(point), Event::ReadClock);
    let readings: Vec<Point> = (0..outline.len()).filter(is_reading).collect();
    if readings.len() < 2 {
        return Vec::new();
    }
    let source_at = |point: Point| match *outline.event(point) {
        Event::Submit(id) => Some((point, Source::Command(id))),
        Event::DestroyBuffer(id) => Some((point, Source::Buffer(id))),
        _ => None,
    };
    // The iterations of an unrolled loop share a source location and a call stack.
    let path = |point: Point| -> Vec<Span> {
        let site = outline.site(point);
        let calls = site.calls().map(|call| call.site.span);
        calls.chain([site.span]).collect()
    };
    let allocates = |point: Point| match *outline.event(point) {
        Event::Allocate(id) => matches!(order.graph[id].kind, RegionKind::Usm(_)),
        Event::CreateBuffer(_) => true,
        _ => false,
    };
    let mut counts: FxHashMap<Vec<Span>, usize> = FxHashMap::default();
    for point in (0..outline.len()).filter(|&at| source_at(at).is_some() || allocates(at)) {
        *counts.entry(path(point)).or_default() += 1;
    }
    let repeats = |point: Point| outline.share_loop(point, point) || counts[&path(point)] > 1;
    let mut all = Vec::new();
    for pair in readings.windows(2) {
        let inside = (pair[0]..pair[1]).filter_map(source_at);
        let inside: Vec<_> = inside.map(|(at, source)| (source, repeats(at))).collect();
        let is_measured = inside.iter().all(|&(source, repeats)| match source {
            Source::Command(id) => {
                repeats || matches!(order.graph[id].kind, CommandKind::Copy { .. })
            }
            Source::Buffer(_) => true,
        });
        let sets_up = (pair[0]..pair[1]).any(|point| allocates(point) && !repeats(point));
        if is_measured && !sets_up {
            all.extend(inside);
        }
    }
    // A warm-up loop repeats the measured copy outside the readings.
    let repeated = all.iter().filter(|(_, repeats)| *repeats);
    let routes: FxHashSet<_> = repeated.filter_map(|&(it, _)| route(order, it)).collect();
    let warm_ups = (0..outline.len())
        .filter_map(source_at)
        .filter(|&(at, source)| {
            route(order, source).is_some_and(|it| routes.contains(&it)) && repeats(at)
        });
    all.extend(warm_ups.map(|(_, source)| (source, true)));
    all
}

/// The source and the destination of a copy between pointers.
fn route(order: &Order, source: Source) -> Option<(RegionId, RegionId)> {
    let Source::Command(id) = source else {
        return None;
    };
    match &order.graph[id].kind {
        CommandKind::Copy {
            from: CopySide::Memory(from),
            to: CopySide::Memory(to),
            ..
        } => Some((from.region, to.region)),
        _ => None,
    }
}
