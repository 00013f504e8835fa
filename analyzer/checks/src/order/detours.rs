//! Paths that avoid some events: the frees of a region, or the waits for a command.

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use syclcheck_graph::size::{Size, Variable};
use syclcheck_graph::{AccessKind, Bracket, Condition, Event, Object, Site, Wait};

use super::paths::Paths;
use super::schedule::signal;
use super::{Heading, Limit, MAX_EVENTS, Order, Point, Searched, Visit, is_host_accessor};

/// The limit for all the searches of a run together.
const MAX_PAUSES: Limit = Limit::new(1_000_000, "waits and unknown calls after pending commands");

/// The events of a run that may wait, and its failures.
#[derive(Default)]
pub(super) struct Landmarks {
    /// The events that may wait, except those on failure paths.
    pauses: Vec<Pause>,
    /// The pauses that are real waits, and that no folded condition skips.
    waits: Vec<Point>,
    failures: Vec<Point>,
    searched: Cell<usize>,
}

struct Pause {
    point: Point,
    kind: PauseKind,
    /// The end of the innermost [`Event::Optional`] around the pause.
    optional_until: Option<Point>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PauseKind {
    Wait,
    UnseenCode,
    /// Unseen code is given a queue.
    Handover,
    /// The host polls a flag that a command sets, or stores an event to wait for it later.
    Watch,
}

/// A path from a command to a later point on which nothing waits.
pub struct Detour {
    /// The wait that the path skips, if there is just one outside loops.
    pub wait: Option<Point>,
}

/// Whether the last condition on the path to a site tests numbers that neither an earlier condition
/// nor this size depends on. A test of a pointer, or of the size, may well hold whenever it
/// matters.
pub fn is_optional(site: &Site, size: Option<&Size>) -> bool {
    let conditions = site.guard.conditions().take(MAX_EVENTS.count);
    let mut conditions = conditions.filter(|it| !matches!(it, Condition::Hidden(_)));
    let Some(Condition::Passed(test)) = conditions.next() else {
        return false;
    };
    let earlier = conditions.flat_map(|condition| match condition {
        Condition::Passed(test) => &test.at_least_zero[..],
        _ => &[],
    });
    let mut is_tested = |it: &Variable| test.at_least_zero.iter().any(|side| side.mentions(it));
    !(earlier.chain(size)).any(|other| other.any_variable(&mut is_tested))
}

impl Landmarks {
    fn new(order: &Order) -> Landmarks {
        let (mut all, mut open) = (Landmarks::default(), Vec::new());
        let (graph, mut flags) = (order.graph, FxHashSet::default());
        for point in 0..order.outline.len() {
            let kind = match *order.outline.event(point) {
                Event::Submit(id) => {
                    let writes =
                        (graph[id].accesses.iter()).filter(|it| it.kind != AccessKind::Read);
                    flags.extend(writes.filter_map(|access| signal(graph, access)));
                    continue;
                }
                Event::Access(ref it)
                    if signal(graph, it).is_some_and(|id| flags.contains(&id)) =>
                {
                    PauseKind::Watch
                }
                Event::UnknownCall | Event::Wait(Wait::Reachable) => PauseKind::UnseenCode,
                Event::Escape(Object::Queue(_)) => PauseKind::Handover,
                Event::Escape(Object::Group(_)) => PauseKind::Watch,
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
            all.pauses
                .extend((!order.outline.fails(point)).then_some(Pause {
                    point,
                    kind,
                    optional_until: None,
                }));
        }
        let is_wait = |it: &&Pause| it.kind == PauseKind::Wait && it.optional_until.is_none();
        all.waits = all
            .pauses
            .iter()
            .filter(is_wait)
            .map(|it| it.point)
            .collect();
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

    /// Whether a successful path leads from a point to the run's end without passing any of
    /// `stops`.
    pub fn reaches_end_without(&self, from: Point, stops: impl IntoIterator<Item = Point>) -> bool {
        self.has_path(from, None, stops.into_iter().collect())
    }

    /// Whether a successful path from `from` to `to` avoids `points`. `None` for `to` means the
    /// run's end.
    fn has_path(&self, from: Point, to: Option<Point>, mut points: Vec<Point>) -> bool {
        let span = self.outline.site(from).span;
        let failures = self
            .landmarks()
            .failures(from..to.unwrap_or(self.outline.len()));
        // On the way to a point, a whole loop is passed or skipped.
        let is_inside_loop = |&failure: &Point| {
            let mut loops = to
                .into_iter()
                .flat_map(|to| self.outline.loops_between(failure, to));
            loops.any(|(_, body)| !body.contains(&from))
        };
        let failures = failures.iter().copied().filter(|it| !is_inside_loop(it));
        let failures: Vec<Point> = failures.take(MAX_EVENTS.count + 1).collect();
        if failures.len() > MAX_EVENTS.count {
            self.cutoffs.record(MAX_EVENTS, span);
            return false;
        }
        points.extend(failures.into_iter().chain([from]).chain(to));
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
            .filter(|&it| it > submit && !matches!(self.outline.event(it), Event::Submit(_)))?;
        let waits = &self.landmarks().waits;
        let later = &waits[waits.partition_point(|&wait| wait < first)..];
        let end = (later.iter().enumerate()).find(|&(position, &wait)| {
            position == MAX_EVENTS.count || self.outline.follows(submit, wait)
        });
        Some(first..end.map_or(self.outline.len(), |(_, &wait)| wait))
    }

    /// A detour for the command at `submit`, over the events in `between`, to the end of that
    /// range.
    ///
    /// Conditions may be correlated, so the path may skip only one wait, under a condition that is
    /// tested after the command. With `skips_calls` it may also skip unseen calls, and the waits in
    /// functions that a counted loop calls. Unseen calls before the skipped wait then don't count,
    /// nor do unseen destructors at the end, since the program itself doesn't rely on them.
    pub fn detour(
        &self,
        submit: Point,
        between: Range<Point>,
        skips_calls: bool,
    ) -> Option<Detour> {
        let (outline, landmarks, end) = (&self.outline, self.landmarks(), between.end);
        let first_wait = between.start;
        if outline.fails(end) || !outline.together(submit, end) {
            return None;
        }
        let passed = landmarks.pauses(submit..end);
        landmarks
            .searched
            .set(landmarks.searched.get() + passed.len());
        if landmarks.searched.get() > MAX_PAUSES.count {
            self.cutoffs.record(MAX_PAUSES, outline.site(submit).span);
            return None;
        }
        let passes = |kind: PauseKind| passed.iter().any(|it| it.kind == kind);
        let is_handed_over = passes(PauseKind::Handover);
        if passes(PauseKind::Watch) || is_handed_over && !skips_calls {
            return None;
        }
        // Unseen code may also wait for a later command that depends on this one.
        let is_reachable = is_handed_over
            || self.schedule().is_reachable(submit)
            || matches!(
                outline.event(first_wait),
                Event::UnknownCall | Event::Wait(Wait::Reachable)
            );
        let is_on_the_way = |pause: &&Pause| {
            (is_reachable || pause.kind != PauseKind::UnseenCode)
                && outline.reaches(submit, pause.point)
                && outline.reaches(pause.point, end)
        };
        let pauses = landmarks.pauses(between).iter();
        let pauses: Vec<&Pause> = pauses.filter(is_on_the_way).collect();
        // A wait in a `catch` block may be all that the program needs, if it knows that the call
        // throws.
        if pauses.is_empty() && outline.fails(first_wait) && outline.reaches(first_wait, end) {
            return None;
        }
        // What decides whether the point is reached may also decide whether a wait runs.
        if !pauses.is_empty() && !outline.follows(submit, end) {
            return None;
        }
        let depth = |point: Point| outline.site(point).calls().count();
        let mut wait = None;
        for pause in &pauses {
            let mut loops = outline.loops_between(pause.point, end).peekable();
            let is_skippable = match pause.kind {
                PauseKind::Wait if loops.peek().is_none() => wait.replace(pause.point).is_none(),
                _ => {
                    skips_calls
                        && loops.all(|(repeat, body)| {
                            !body.contains(&submit)
                                && (pause.kind == PauseKind::UnseenCode
                                    || repeat.count.is_some() && depth(pause.point) > depth(submit))
                        })
                }
            };
            if !is_skippable || !outline.dominates(submit, pause.point) {
                return None;
            }
        }
        // A call that is passed the queue counts as the program's wait, unless the program has an
        // explicit one.
        let is_direct_handover = |pause: &Pause| {
            pause.kind == PauseKind::Handover && depth(pause.point) <= depth(submit)
        };
        if wait.is_none() && passed.iter().any(is_direct_handover) {
            return None;
        }
        let is_destructor = |point: Point| outline.site(point).span == outline.site(end).span;
        let is_in_the_way = |pause: &&&Pause| {
            pause.kind != PauseKind::Handover
                && pause.optional_until.is_none_or(|until| until > end)
                && (pause.kind == PauseKind::Wait
                    || wait.is_none_or(|wait| wait < pause.point && !is_destructor(pause.point)))
        };
        let stops = pauses.iter().filter(is_in_the_way);
        let mut stops: Vec<Point> = stops.map(|pause| pause.point).collect();
        if stops.iter().any(|&stop| outline.follows(submit, stop)) {
            return None;
        }
        stops.retain(|&stop| outline.loops_between(stop, end).next().is_none());
        self.has_path(submit, Some(end), stops)
            .then_some(Detour { wait })
    }
}
