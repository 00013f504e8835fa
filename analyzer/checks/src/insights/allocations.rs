//! What an editor shows about USM allocations.

use rustc_hash::FxHashSet;
use syclcheck_graph::{Event, Object, RegionId, RegionKind, Target};

use super::AllocationInsight;
use super::collect::{ByPlace, distinct, listed};
use crate::rules::{Context, location_name};
use crate::transfers::sides::each_event;
use crate::transfers::wording::{memory_kind, usm_location};
use crate::transfers::{Amount, Transfer};

pub(super) fn allocations(cx: &Context, transfers: &[Transfer]) -> Vec<AllocationInsight> {
    let graph = cx.graph;
    let is_usm = |id: RegionId| matches!(graph[id].kind, RegionKind::Usm(_));
    let (mut made, mut escaped, mut uses) = (Vec::new(), FxHashSet::default(), ByPlace::default());
    for order in &cx.orders {
        each_event(&order.run.steps, &mut |event| {
            let accesses = match *event {
                Event::Allocate(id) if is_usm(id) => return made.push(id),
                Event::Escape(Object::Region(id)) => return escaped.extend([id]),
                Event::Access(ref access) => std::slice::from_ref(access),
                Event::Submit(id) => &graph[id].accesses,
                _ => return,
            };
            for access in accesses {
                if let Target::Region(id) = access.target
                    && is_usm(id)
                {
                    let own = uses.entry(graph[id].site.span).or_default();
                    own.push(access.site.span);
                }
            }
        });
    }
    let mut copies = ByPlace::default();
    for (position, transfer) in transfers.iter().enumerate() {
        for &span in &transfer.allocations {
            copies.entry(span).or_default().push(position);
        }
    }
    let mut insights = distinct(made.into_iter().map(|id| {
        let region = &graph[id];
        AllocationInsight {
            name: region.name.clone(),
            span: region.site.span,
            kind: memory_kind(region.kind),
            bytes: region.bytes.as_ref().map_or(Amount::Unknown, Amount::of),
            location: usm_location(graph, id).map(|number| location_name(cx.options, number)),
            uses: Vec::new(),
            transfers: Vec::new(),
            escapes: region.external || escaped.contains(&id),
        }
    }));
    for insight in &mut insights {
        insight.uses = listed(&uses, insight.span);
        insight.transfers = listed(&copies, insight.span);
    }
    insights
}
