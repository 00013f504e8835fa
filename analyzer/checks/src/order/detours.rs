//! Paths that avoid some events: the frees of a region, or the waits for a command.

use std::ops::Range;

use syclcheck_graph::{Bracket, Event, Object, Wait};

use super::paths::Paths;
use super::{Heading, MAX_EVENTS, Order, Point, Searched, Visit, is_host_accessor};

/// The events of a run that may wait, and its failures.
#[derive(Default)]
pub(super) struct Landmarks {
    pauses: Vec<Pause>,
    failures: Vec<Point>,
}

struct Pause {
    point: Point,
    kind: PauseKind,
    /// The end of the innermost [`Event::Optional`] around it.
    optional_until: Option<Point>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PauseKind {
    Wait,
    UnseenCode,
    /// Unseen code is given a queue or an event.
    Handover,
}

/// A path from a command to a later point on which nothing waits.
pub struct Detour {
    /// The wait that it skips, if there is just one outside loops.
    pub wait: Option<Point>,
}

impl Landmarks {
    fn new(order: &Order) -> Landmarks {
        let (mut all, mut open) = (Landmarks::default(), Vec::new());
        for point in 0..order.outline.len() {
            let kind = match *order.outline.event(point) {
                Event::UnknownCall | Event::Wait(Wait::Reachable) => PauseKind::UnseenCode,
                Event::Escape(Object::Queue(_) | Object::Group(_)) => PauseKind::Handover,
                Event::Wait(_) | Event::DestroyBuffer(_) | Event::Escape(Object::Buffer(_)) => {
                    PauseKind::Wait
                }
                Event::CreateAccessor(id) if is_host_accessor(order.graph, id) => PauseKind::Wait,
                Event::Failure => {
                    all.failures.push(point);
                    continue;
                }
                Event::Optional(Bracket::Open) => {
                    open.push(all.pauses.len());
                    continue;
                }
                Event::Optional(Bracket::Close) => {
                    let first = open.pop().unwrap_or(all.pauses.len());
                    for pause in &mut all.pauses[first..] {
                        pause.optional_until.get_or_insert(point);
                    }
                    continue;
                }
                _ => continue,
            };
            all.pauses.push(Pause {
                point,
                kind,
                optional_until: None,
            });
        }
        all
    }

    fn pauses(&self, points: Range<Point>) -> &[Pause] {
        let position = |point| self.pauses.partition_point(|it| it.point < point);
        let start = position(points.start);
        &self.pauses[start..position(points.end).max(start)]
    }

    fn failures(&self, points: Range<Point>) -> &[Point] {
        let position = |point| self.failures.partition_point(|&it| it < point);
        let start = position(points.start);
        &self.failures[start..position(points.end).max(start)]
    }
}

impl Order<'_> {
    fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks::new(self))
    }

    /// Whether a path that doesn't fail leads from a point to the run's end, past none of `stops`.
    pub fn reaches_end_without(&self, from: Point, stops: impl IntoIterator<Item = Point>) -> bool {
        self.has_path(from, None, stops.into_iter().collect())
    }

    /// To the run's end where `to` is none.
    fn has_path(&self, from: Point, to: Option<Point>, mut points: Vec<Point>) -> bool {
        let span = self.outline.site(from).span;
        let failures = self
            .landmarks()
            .failures(from..to.unwrap_or(self.outline.len()));
        if failures.len() > MAX_EVENTS.count {
            self.cutoffs.record(MAX_EVENTS, span);
            return false;
        }
        points.extend(failures.iter().copied().chain([from]).chain(to));
        points.sort_unstable();
        points.dedup();
        let start = points.partition_point(|&point| point < from);
        let visit = |node: usize| match Some(points[node]) == to {
            true => Visit::GiveUp,
            false => Visit::Stop,
        };
        match Paths::new(&self.outline, &points).search(start, Heading::Forward, visit) {
            Searched::GaveUp => true,
            Searched::Open => to.is_none(),
            Searched::Closed => false,
            Searched::CutOff => {
                self.cutoffs.record(MAX_EVENTS, span);
                false
            }
        }
    }

    /// The points at which a command may still be pending because a condition has skipped its wait:
    /// from the first event that may wait for it, up to the first wait that always runs.
    pub fn after_conditional_wait(&self, submit: Point) -> Option<Range<Point>> {
        let first = self
            .schedule()
            .first_wait(submit)
            .filter(|&it| it > submit)?;
        let later = self.landmarks().pauses(first..self.outline.len());
        // The schedule also counts events that are no calls, such as the read of a flag.
        later.first().filter(|pause| pause.point == first)?;
        let mut later = later.iter().enumerate();
        let end = later.find(|&(position, pause)| {
            position == MAX_EVENTS.count
                || pause.kind == PauseKind::Wait
                    && pause.optional_until.is_none()
                    && self.outline.follows(submit, pause.point)
        });
        Some(first..end.map_or(self.outline.len(), |(_, pause)| pause.point))
    }

    /// Of the command at `submit`, over the events at `between`, to the end of that range.
    ///
    /// Conditions may be related, so the path may skip only one wait, under a condition that is
    /// tested after the command. With `skips_calls` it may also skip unseen calls and the waits in a
    /// counted loop. Unseen calls before the skipped wait then don't count, nor do unseen
    /// destructors at the end, since the program itself doesn't rely on them.
    pub fn detour(
        &self,
        submit: Point,
        between: Range<Point>,
        skips_calls: bool,
    ) -> Option<Detour> {
        let (outline, end) = (&self.outline, between.end);
        let mut handovers = self.landmarks().pauses(submit..end).iter();
        if outline.fails(end)
            || !outline.follows(submit, end)
            || handovers.any(|it| it.kind == PauseKind::Handover && !outline.fails(it.point))
        {
            return None;
        }
        let is_on_the_way = |pause: &&Pause| {
            !outline.fails(pause.point)
                && outline.reaches(submit, pause.point)
                && outline.reaches(pause.point, end)
        };
        let pauses = self.landmarks().pauses(between).iter();
        let pauses: Vec<&Pause> = pauses.filter(is_on_the_way).collect();
        let mut wait = None;
        for pause in &pauses {
            let mut loops = outline.loops_between(pause.point, end).peekable();
            let is_skippable = match pause.kind {
                PauseKind::Wait if loops.peek().is_none() => wait.replace(pause.point).is_none(),
                _ => {
                    skips_calls
                        && loops.all(|(repeat, body)| {
                            !body.contains(&submit)
                                && (repeat.count.is_some() || pause.kind != PauseKind::Wait)
                        })
                }
            };
            if !is_skippable || !outline.dominates(submit, pause.point) {
                return None;
            }
        }
        let is_destructor = |point: Point| outline.site(point).span == outline.site(end).span;
        let is_in_the_way = |pause: &&&Pause| {
            pause.optional_until.is_none_or(|until| until > end)
                && (pause.kind == PauseKind::Wait
                    || wait.is_none_or(|wait| wait < pause.point && !is_destructor(pause.point)))
        };
        let stops = pauses.iter().filter(is_in_the_way);
        let stops: Vec<Point> = stops.map(|pause| pause.point).collect();
        let is_open = !pauses.is_empty()
            && !stops.iter().any(|&stop| outline.follows(submit, stop))
            && self.has_path(submit, Some(end), stops);
        is_open.then_some(Detour { wait })
    }
}
