//! From the walks of a run to its plan.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::options::Options;
use syclcheck_graph::Run;
use syclcheck_graph::size::Size;

use super::catalogue::{Catalogue, Doubt, Listed, Savings};
use super::tally::{Share, Tally};
use super::walk::{BUDGET, MAX_PATHS, Unfinished, Walk};
use super::{Amount, Cause, Direction, Plan, Transfer, Waste, picture, wording};
use crate::Label;
use crate::order::{Limit, Order};

/// With the limit that keeps its totals from being known, if one does.
pub(super) fn plan<'g>(
    order: &Order<'g>,
    options: &'g Options,
    savings: &'g Savings,
) -> (Plan, Option<Limit>) {
    let (graph, run) = (order.graph, order.run);
    let mut catalogue = Catalogue::new(order, options, savings);
    let counted = count(&mut catalogue, run);
    let is_blurred = |&id: &usize| catalogue.doubts[id] == Doubt::TooManyPaths;
    let limit = match &counted {
        Ok(tally) => tally.doubts.iter().any(is_blurred).then_some(MAX_PATHS),
        Err(Unfinished::OutOfBudget) => Some(BUDGET),
        Err(Unfinished::NeverSucceeds) => None,
    };
    let (tally, mut doubts) = match counted {
        Ok(tally) => (tally, Vec::new()),
        Err(why) => unfinished(&catalogue, run, why),
    };
    let listed = tally.doubts.iter().map(|&id| catalogue.doubts[id]);
    let (provisos, unseen): (Vec<_>, Vec<_>) = listed.partition(|it| matches!(it, Doubt::Turns(_)));
    let in_words = |doubt| wording::doubt(graph, doubt, run.span);
    doubts.extend(unseen.into_iter().map(in_words));
    let sees_all = doubts.is_empty();
    let total = |bytes: &Size| match sees_all {
        true => Amount::of_sum(bytes),
        false => Amount::Unknown,
    };
    let (upload_bytes, download_bytes) = (total(&tally.upload), total(&tally.download));
    let transfers = transfers(&catalogue, &tally);
    if sees_all && (upload_bytes == Amount::Unknown || download_bytes == Amount::Unknown) {
        doubts.extend(transfers.iter().filter_map(uncertainty));
    }
    if sees_all {
        doubts.extend(provisos.into_iter().map(in_words));
    }
    let mut seen = FxHashSet::default();
    doubts.retain(|doubt| seen.insert((doubt.span, doubt.message.clone())));
    let plan = Plan {
        function: run.name.clone(),
        span: run.span,
        is_main: run.is_main,
        upload_bytes,
        download_bytes,
        usm_bytes: total(&tally.usm),
        most_bytes: total(&tally.most).value(),
        doubts,
        transfers,
        variables: variables(&catalogue, &tally),
        nodes: catalogue.picture.nodes,
        flows: catalogue.picture.flows,
    };
    (plan, limit)
}

/// The figures read best when each loop is taken to run. A second walk tells whether they rest on that.
fn count<'g>(catalogue: &mut Catalogue<'g>, run: &'g Run) -> Result<Tally, Unfinished> {
    let mut walk = Walk::new(catalogue, false);
    let usual = walk.run(&run.steps);
    if !walk.met_run_time_loop {
        return usual;
    }
    let strict = Walk::new(catalogue, true).run(&run.steps)?;
    let Ok(mut tally) = usual else {
        return Ok(strict);
    };
    let is_proviso = |id: &usize| matches!(catalogue.doubts[*id], Doubt::Turns(_));
    tally.most = strict.most.clone();
    tally
        .doubts
        .extend(strict.doubts.iter().filter(|id| !is_proviso(id)));
    if tally.has_same_traffic(&strict) {
        tally.doubts.retain(|id| !is_proviso(id));
    } else if !tally.doubts.iter().any(is_proviso) {
        // A loop that jumps or fails in every turn leaves no proviso, so its figures are no use.
        let differs = |usual: &Size, strict: &Size| usual.value().is_some() && usual != strict;
        if differs(&tally.upload, &strict.upload) || differs(&tally.download, &strict.download) {
            return Ok(strict);
        }
    }
    Ok(tally)
}

/// Every copy that was met, as one that may happen.
fn unfinished(catalogue: &Catalogue, run: &Run, why: Unfinished) -> (Tally, Vec<Label>) {
    let share = || Share {
        count: Size::unknown_count(),
        bytes: Size::unknown_count(),
        wasted: Size::default(),
        uncertain: true,
    };
    let tally = Tally {
        copies: (0..catalogue.copies.len())
            .map(|id| (id, share()))
            .collect(),
        ..Tally::default()
    };
    let doubt = match why {
        Unfinished::OutOfBudget => wording::doubt(catalogue.graph, Doubt::TooManyPaths, run.span),
        Unfinished::NeverSucceeds => Label {
            message: "every path ends in a throw, an abort or an error exit".into(),
            span: run.span,
        },
    };
    (tally, vec![doubt])
}

/// How a transfer keeps the totals from being known, if it does.
fn uncertainty(transfer: &Transfer) -> Option<Label> {
    let what = format!(
        "this {} of `{}`",
        transfer.direction.name(),
        transfer.subject
    );
    let message = match transfer {
        _ if transfer.cause == Cause::UsmCopy || transfer.direction == Direction::Move => {
            return None;
        }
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

/// The turns of an unrolled loop come together again here.
fn transfers(catalogue: &Catalogue, tally: &Tally) -> Vec<Transfer> {
    let mut groups: Vec<(&Listed, Share)> = Vec::new();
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
        .map(|(listed, share)| transfer(catalogue, listed, share))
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
        cause: copy.cause,
        reason: wording::reason(graph, copy, nodes),
        subject: nodes[subject].name.clone(),
        span: copy.site.span,
        trace: trace.collect(),
        buffer: copy.root.map(|root| graph[root].site.span),
        accessors,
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
