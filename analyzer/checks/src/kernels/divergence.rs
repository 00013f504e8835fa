//! Compares the traces of work-items for a group call that one reaches and another doesn't.

use syclcheck_front::source::Span;

use super::runner::{Patience, Runner};
use super::setting::WorkItem;
use super::trace::{Decision, MeetingPlace, Trace};
use super::value::Origin;

#[derive(Clone, Debug)]
pub struct Divergence {
    /// An index into `Code::calls`.
    pub call: u32,
    pub condition: Span,
    pub reaches: WorkItem,
    pub misses: WorkItem,
    /// How many times both work-items had already made the call.
    pub earlier: usize,
    /// The condition depends on a run-time size.
    pub depends_on_input: bool,
}

/// One divergence for each call.
pub fn find(runner: &mut Runner, traces: &[Trace]) -> Vec<Divergence> {
    let setting = runner.setting;
    let edges = (0..3).filter_map(|at| edge_along(runner, &traces[0], at));
    let mut edges: Vec<[Trace; 2]> = edges.collect();
    if traces[0].has_cut_own_loop {
        let mut patient = Runner::new(runner.invocation, setting);
        (patient.patience, patient.slice) = (Patience::OwnLoops, runner.slice);
        let first = patient.run(traces[0].item);
        if first.is_complete {
            edges.extend((0..3).filter_map(|at| edge_along(&mut patient, &first, at)));
        }
        runner.steps += patient.steps;
    }
    let mut pairs = Vec::new();
    for (position, trace) in traces.iter().enumerate() {
        let earlier = &traces[..position];
        let of_group = earlier.iter().find(|it| it.item.group == trace.item.group);
        let of_sub_group = earlier
            .iter()
            .find(|it| setting.share_sub_group(it.item, trace.item));
        pairs.extend(
            [of_group, of_sub_group]
                .into_iter()
                .flatten()
                .map(|first| (first, trace)),
        );
    }
    pairs.extend(
        edges
            .iter()
            .map(|[a, b]| (a, b))
            .filter(|(a, b)| a.item.group == b.item.group),
    );
    let mut found: Vec<Divergence> = Vec::new();
    for (a, b) in pairs {
        let divergence = compare(a, b, setting.share_sub_group(a.item, b.item));
        found.extend(divergence.filter(|new| found.iter().all(|it| it.call != new.call)));
    }
    found
}

/// Bisects this dimension of the launch for two adjacent work-items whose group calls differ.
fn edge_along(runner: &mut Runner, first: &Trace, dimension: usize) -> Option<[Trace; 2]> {
    let setting = runner.setting;
    let mut run = |position: i64| {
        runner.run(setting.item_at(std::array::from_fn(|at| {
            if at == dimension { position } else { 0 }
        })))
    };
    let is_like_first = |trace: &Trace| {
        trace
            .meetings
            .iter()
            .map(|it| it.at)
            .eq(first.meetings.iter().map(|it| it.at))
    };
    let (mut low, mut high) = (0, setting.global_id(setting.last_item())[dimension]);
    if high == 0 || is_like_first(&run(high)) {
        return None;
    }
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        *(if is_like_first(&run(middle)) {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    Some([run(low), run(high)])
}

/// A work-item's next group call, and its branch decisions since its last group call with the other
/// work-item.
struct Stretch<'t> {
    trace: &'t Trace,
    next: Option<MeetingPlace>,
    decisions: &'t [Decision],
}

fn compare(a: &Trace, b: &Trace, shares_sub_group: bool) -> Option<Divergence> {
    let both = a
        .meetings_with(shares_sub_group)
        .zip(b.meetings_with(shares_sub_group));
    let common = both.take_while(|((_, a), (_, b))| a.at == b.at).count();
    let [a, b] = [a, b].map(|trace| {
        let meeting =
            |position: Option<usize>| Some(trace.meetings_with(shares_sub_group).nth(position?)?.1);
        let (last, next) = (meeting(common.checked_sub(1)), meeting(Some(common)));
        let decisions = last.map_or(0, |it| it.decisions)
            ..next.map_or(trace.decisions.len(), |it| it.decisions);
        Stretch {
            trace,
            next: next.map(|it| it.at),
            decisions: &trace.decisions[decisions],
        }
    });
    let mut found = [(&a, &b), (&b, &a)]
        .into_iter()
        .filter_map(|(reaches, misses)| {
            let (call, decision) = blame(reaches, misses)?;
            let earlier = reaches.trace.meetings_with(shares_sub_group).take(common);
            Some(Divergence {
                call,
                condition: decision.span,
                reaches: reaches.trace.item,
                misses: misses.trace.item,
                earlier: earlier
                    .filter(|(_, it)| it.at == MeetingPlace::Call(call))
                    .count(),
                depends_on_input: decision.origin.has(Origin::INPUT),
            })
        });
    found.next()
}

/// The group call that only `reaches` makes next, and the exactly known branch that keeps `misses`
/// from it.
fn blame<'t>(reaches: &Stretch<'t>, misses: &Stretch<'t>) -> Option<(u32, &'t Decision)> {
    let Some(MeetingPlace::Call(call)) = reaches.next else {
        return None;
    };
    match misses.next {
        Some(MeetingPlace::Call(_)) => {}
        None if misses.trace.is_complete => {}
        _ => return None,
    }
    let [own, other] = [reaches, misses].map(|it| {
        it.decisions
            .iter()
            .filter(move |it| it.calls.contains(&call))
    });
    let (own, other) = own
        .zip(other)
        .find(|(a, b)| a.span != b.span || a.taken != b.taken)?;
    let origin = own.origin | other.origin;
    (own.span == other.span && origin.is_exact() && !origin.has(Origin::UNIFORM))
        .then_some((call, own))
}
