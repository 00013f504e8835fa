use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::{AccessKind, CommandId, RegionKind};

use super::ends::{End, ends, this_copy};
use crate::order::{Act, Heading, MAX_EVENTS, Order, Point, Saving, Searched, Storage, Visit};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "redundant-memcpy",
    Group::Copies,
    Level::Warning,
    "An explicit copy is overwritten before any read, or repeats while neither side has changed.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
Two habits cost a transfer for nothing: sending an output array to the device along with the \
inputs, and sending a constant table again in each iteration of a loop.
The rule covers `memcpy` and `copy`, between pointers and accessors alike.

A copy that is repeated between two readings of a clock is assumed to be what a benchmark \
measures, and no rule of the `copies` group reports it or a warm-up loop that repeats it. This \
exception does not apply if the timed code also has a one-off USM allocation, buffer construction \
or kernel launch.",
    bad: "
void accumulate(sycl::queue &q, float *totals, int rounds) {
  std::vector<float> table(256, 3.0f);
  float *steps = sycl::malloc_device<float>(256, q);
  for (int round = 0; round < rounds; ++round) {
    q.copy(table.data(), steps, 256).wait();
    q.parallel_for(256, [=](sycl::id<1> i) { totals[i] += steps[i]; }).wait();
  }
  sycl::free(steps, q);
}",
    good: "
void accumulate(sycl::queue &q, float *totals, int rounds) {
  std::vector<float> table(256, 3.0f);
  float *steps = sycl::malloc_device<float>(256, q);
  q.copy(table.data(), steps, 256).wait();
  for (int round = 0; round < rounds; ++round) {
    q.parallel_for(256, [=](sycl::id<1> i) { totals[i] += steps[i]; }).wait();
  }
  sycl::free(steps, q);
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for order in &cx.orders {
        let sources: FxHashMap<CommandId, End> = ends(order, AccessKind::Read).collect();
        let mut latest = FxHashMap::default();
        let (mut own, mut needed) = (Vec::new(), FxHashSet::default());
        for (id, to) in ends(order, AccessKind::Write) {
            let repeated = sources.get(&id).and_then(|&from| {
                let key = [from, to].map(|end| (end.history.storage, end.bytes.start.value()));
                let same = (latest.insert(key, [from, to]))
                    .filter(|old| old[0].bytes == from.bytes && old[1].bytes == to.bytes);
                let same = same.map(|[_, old]| old.point());
                let finding = repeats(order, id, from, to, same)?;
                needed.extend(same.filter(|_| finding.causes.contains(&Cause::Repetition)));
                Some(finding)
            });
            own.extend(match repeated {
                Some(finding) => Some((None, finding)),
                None => overwritten(order, id, to, sources.get(&id), &sources)
                    .map(|it| (Some(to.point()), it)),
            });
        }
        // Don't report a copy that a later one repeats: the later one is reported, and one must
        // stay.
        own.retain(|(overwritten, _)| overwritten.is_none_or(|it| !needed.contains(&it)));
        findings.extend(own.into_iter().map(|(_, finding)| finding));
    }
    findings
}

fn repeats<'g>(
    order: &Order<'g>,
    id: CommandId,
    from: End<'_, 'g>,
    to: End<'_, 'g>,
    same: Option<Point>,
) -> Option<Finding> {
    let (outline, point) = (&order.outline, to.point());
    let unchanged = |points: Range<Point>| {
        [from, to].iter().all(|end| {
            let bytes = Some(end.bytes).filter(|bytes| !order.varies(bytes, point));
            let harmless =
                |touch, act: &Act| end.history.point(touch) == point || order.preserves(act, bytes);
            order.is_quiet(end.history, points.clone(), harmless)
        })
    };
    let site = &order.graph[id].site;
    let finding = if let Some(same) = same
        .filter(|&same| outline.dominates(same, point) && unchanged(outline.between(same, point)))
    {
        let message = format!(
            "{} repeats an earlier one, and neither side has changed",
            this_copy(order, id)
        );
        Finding::new(site, message)
            .label(outline.site(same).span, "the same data is copied here")
            .help("copy the data once")
            .blaming(Cause::Copy(Saving::Copy(id)))
            .blaming(Cause::Repetition)
    } else {
        let (repeat, body) = outline.next_turn(point, point)?;
        if [from, to]
            .iter()
            .any(|end| end.bytes.varies_since(repeat.first_symbol))
            || !unchanged(body)
        {
            return None;
        }
        let message = format!(
            "{} repeats in each turn of a loop, and neither side changes",
            this_copy(order, id)
        );
        Finding::new(site, message)
            .help("copy the data once, before the loop")
            .blaming(Cause::Copy(Saving::Repeats(id)))
    };
    (!polls(order, from)).then_some(finding)
}

/// Whether a command that is still running may be changing the source.
fn polls(order: &Order, from: End) -> bool {
    let schedule = order.schedule();
    let Some(now) = schedule.first_moment(from.point()) else {
        return true;
    };
    (0..from.touch).rev().enumerate().any(|(distance, touch)| {
        if distance == MAX_EVENTS.count {
            order
                .cutoffs
                .record(MAX_EVENTS, from.history.site(from.touch).span);
            return true;
        }
        let writer = match from.history.act(touch) {
            Act::Access(contact) if contact.may_write() => contact.command,
            _ => None,
        };
        let is_unordered =
            |writer| writer < now && schedule.are_unordered(writer, now, |_| false) == Some(true);
        writer.is_some_and(|id| {
            order.graph[id].synchronizes
                || schedule
                    .first_moment(from.history.point(touch))
                    .is_some_and(is_unordered)
        })
    })
}

fn overwritten<'g>(
    order: &Order<'g>,
    id: CommandId,
    to: End<'_, 'g>,
    from: Option<&End>,
    sources: &FxHashMap<CommandId, End>,
) -> Option<Finding> {
    let (history, point) = (to.history, to.point());
    let varies = order.varies(to.bytes, point);
    let mut writers = Vec::new();
    let outcome = history.search(to.touch, Heading::Forward, |touch, act| match act {
        _ if varies && touch <= to.touch => Visit::GiveUp,
        Act::Access(contact) if contact.footprint.is_apart_from(to.bytes) => Visit::Pass,
        Act::Access(contact) if order.overwrites(history, touch, to.bytes) => {
            // Of two equal copies, the second is the redundant one.
            let source = contact.command.and_then(|other| sources.get(&other));
            let is_equal = source.zip(from).is_some_and(|(a, b)| {
                a.history.storage == b.history.storage
                    && a.bytes == b.bytes
                    && b.history.within(point + 1..a.point()).is_empty()
            });
            writers.extend((!is_equal).then_some(touch));
            Visit::Stop
        }
        Act::Access(contact) if !contact.may_read() => Visit::Pass,
        Act::Use(used) if order.sees_all_of(used) => Visit::Pass,
        Act::Release(_) => Visit::Pass,
        Act::End if history.buffer().is_none() => Visit::Stop,
        _ => Visit::GiveUp,
    });
    let outlives_run = match history.storage {
        Storage::Region(region) => {
            history.external || order.graph[region].kind == RegionKind::Unknown
        }
        Storage::Buffer(_) => true,
    };
    let last = history.point(*writers.iter().max()?).max(point);
    let writer = *writers
        .iter()
        .find(|&&touch| order.outline.together(point, history.point(touch)))?;
    let is_dead = (outcome == Searched::Closed || (outcome == Searched::Open && !outlives_run))
        && order.sees_all_during(history, point..last + 1);
    let (site, later) = (&order.graph[id].site, history.point(writer));
    let (by, help) = match order.outline.site(later).span == site.span {
        true => (
            " by its own next run",
            "copy only after the last run, where the data is needed",
        ),
        false => ("", "remove the copy"),
    };
    let message = format!(
        "{} is overwritten{by} before anything reads it",
        this_copy(order, id)
    );
    is_dead.then(|| {
        Finding::new(site, message)
            .label(history.site(writer).span, "overwritten here")
            .help(help)
            .blaming(Cause::Copy(Saving::Copy(id)))
    })
}
