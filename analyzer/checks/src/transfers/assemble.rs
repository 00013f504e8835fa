//! Assembles a run's transfer plan from the walks over it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::options::Options;
use syclcheck_graph::{Event, RegionId};

use super::catalogue::{Catalogue, Doubt, Listed, Savings};
use super::effects::Buffers;
use super::migration::{Pages, is_shared};
use super::sides::each_event;
use super::tally::{Column, Share, Tally};
use super::totals::Count;
use super::{Amount, Cause, Direction, Plan, Traffic, Transfer, Waste, picture, wording};
use crate::Label;
use crate::order::{Limit, Order};

/// The plan, and the limit that keeps its totals from being known, if any.
pub(super) fn plan<'g>(
    order: &Order<'g>,
    options: &'g Options,
    savings: &'g Savings,
) -> (Plan, Option<Limit>) {
    let (graph, run) = (order.graph, order.run);
    let mut catalogue = Catalogue::new(order, options, savings);
    let copies = Count::of::<Buffers>(&mut catalogue, run);
    // Migrations get a separate walk, so that the paths of shared memory don't multiply with those
    // of buffers.
    let migrations = match (0..graph.regions.len()).any(|id| is_shared(graph, RegionId(id))) {
        true => Count::of::<Pages>(&mut catalogue, run),
        false => Count::default(),
    };
    let mut tally = copies.tally.clone();
    tally.add(&migrations.tally);
    let mut transfers = transfers(&catalogue, &tally);
    if !migrations.tally.copies.is_empty() {
        sort_by_event(&mut transfers, order);
    }
    let transfers = Vec::from_iter(transfers.into_iter().map(|(_, transfer)| transfer));
    let total = |column| copies.total(column, &migrations);
    let traffic = |up, down| Traffic {
        upload: total(up),
        download: total(down),
    };
    let is_bounded = copies.is_bounded() && migrations.is_bounded();
    let mut plan = Plan {
        function: run.name.clone(),
        span: run.span,
        is_main: run.is_main,
        lacks_command_line: run.is_main && options.arguments.is_none(),
        traffic: traffic(Column::Up, Column::Down),
        buffers: traffic(Column::BuffersUp, Column::BuffersDown),
        usm: total(Column::Usm),
        migration_bytes: match migrations.is_bounded() {
            true => Amount::of_sum(&migrations.tally.most),
            false => Amount::Unknown,
        },
        most_bytes: Amount::of_sum(&tally.most).value().filter(|_| is_bounded),
        doubts: Vec::new(),
        transfers,
        variables: variables(&catalogue, &tally),
        nodes: catalogue.picture.nodes,
        flows: catalogue.picture.flows,
    };
    plan.doubts = notes(&plan, [&copies, &migrations], order);
    (plan, copies.limit.or(migrations.limit))
}

fn notes(plan: &Plan, counts: [&Count; 2], order: &Order) -> Vec<Label> {
    let in_words = |doubt| wording::doubt(order.graph, doubt, order.run.span);
    let listed = counts.iter().flat_map(|it| it.doubts.iter().copied());
    let (provisos, unseen): (Vec<_>, Vec<_>) = listed.partition(|it| matches!(it, Doubt::Turns(_)));
    let mut notes: Vec<_> = unseen.into_iter().map(in_words).collect();
    let sums = [&plan.traffic.upload, &plan.traffic.download, &plan.usm];
    if sums.iter().any(|total| total.seen == Amount::Unknown) && counts[0].is_bounded() {
        notes.extend(plan.transfers.iter().filter_map(uncertainty));
    }
    if counts.iter().all(|it| it.is_bounded()) {
        notes.extend(provisos.into_iter().map(in_words));
    }
    let mut seen = FxHashSet::default();
    notes.retain(|note| seen.insert((note.span, note.message.clone())));
    notes
}

fn sort_by_event(transfers: &mut [(&Event, Transfer)], order: &Order) {
    let mut positions = FxHashMap::default();
    each_event(&order.run.steps, &mut |event| {
        positions.insert(&raw const *event, positions.len());
    });
    transfers.sort_by_key(|(event, _)| positions.get(&(&raw const **event)).copied());
}

/// Why this transfer makes the totals inexact, if it does.
fn uncertainty(transfer: &Transfer) -> Option<Label> {
    let what = format!(
        "this {} of `{}`",
        transfer.direction.name(),
        transfer.subject
    );
    let message = match transfer {
        _ if matches!(transfer.cause, Cause::Migration | Cause::Location) => return None,
        Transfer { certain: false, .. } => format!("{what} depends on a run-time condition"),
        Transfer {
            count: Amount::Unknown,
            ..
        } => format!("it is not known how often {what} happens"),
        Transfer {
            total_bytes: Amount::Unknown,
            ..
        } => format!("the size of {what} is not known"),
        _ => return None,
    };
    let span = transfer.span;
    Some(Label { message, span })
}

/// Lists the transfers, merging the iterations of each unrolled loop into one.
fn transfers<'g>(catalogue: &Catalogue<'g>, tally: &Tally) -> Vec<(&'g Event, Transfer)> {
    let mut groups: Vec<(&Listed<'g>, Share)> = Vec::new();
    let mut positions = FxHashMap::default();
    for (&id, share) in &tally.copies {
        let listed = &catalogue.copies[id];
        let copy = &listed.copy;
        let bytes = copy.bytes.as_ref().map(Amount::of);
        let key = (picture::place(copy.site), copy.cause, copy.ends, bytes);
        let position = *positions.entry(key).or_insert_with(|| {
            groups.push((listed, Share::default()));
            groups.len() - 1
        });
        let (first, sum) = &mut groups[position];
        sum.add(share);
        if first.rule.is_none() && listed.rule.is_some() {
            *first = listed;
        }
    }
    (groups.iter())
        .map(|(listed, share)| (listed.event, transfer(catalogue, listed, share)))
        .collect()
}

fn transfer(catalogue: &Catalogue, listed: &Listed, share: &Share) -> Transfer {
    let (graph, copy, nodes) = (catalogue.graph, &listed.copy, &catalogue.picture.nodes);
    let (from, to) = copy.ends;
    let mut accessors = match copy.root.filter(|_| copy.cause == Cause::WriteBack) {
        Some(root) => catalogue.writers.get(&root).cloned().unwrap_or_default(),
        None => (copy.accessors.iter().map(|&id| graph[id].site.span)).collect(),
    };
    accessors.sort_unstable();
    accessors.dedup();
    let trace = copy.site.calls().map(|call| Label {
        message: format!("in the call of `{}`", call.callee),
        span: call.site.span,
    });
    let subject = if copy.direction == Direction::Download {
        from
    } else {
        to
    };
    let waste = listed.rule.filter(|_| !share.wasted.is_zero());
    Transfer {
        direction: copy.direction,
        has_proved_direction: copy.has_proved_direction,
        cause: copy.cause,
        reason: wording::reason(graph, copy, nodes),
        subject: nodes[subject].name.clone(),
        span: copy.site.span,
        trace: trace.collect(),
        buffer: copy.root.map(|root| graph[root].site.span),
        accessors,
        allocations: (copy.regions.iter().map(|&id| graph[id].site.span)).collect(),
        bytes: copy.bytes.as_ref().map_or(Amount::Unknown, Amount::of),
        count: Amount::of_sum(&share.count),
        total_bytes: Amount::of_sum(&share.bytes),
        certain: !share.uncertain,
        waste: waste.map(|rule| Waste {
            rule,
            bytes: Amount::of_sum(&share.wasted),
        }),
        from,
        to,
    }
}

fn variables(catalogue: &Catalogue, tally: &Tally) -> Vec<String> {
    let mut names = BTreeSet::new();
    for (&id, share) in &tally.copies {
        for size in catalogue.copies[id].copy.bytes.iter().chain([&share.count]) {
            size.any_variable(&mut |variable| {
                names.extend(variable.name().filter(|_| !variable.iterates()));
                false
            });
        }
    }
    names.iter().map(|name| name.to_string()).collect()
}
