//! What each launch needs of its device.

use syclcheck_front::options::Aspect;
use syclcheck_front::source::Span;
use syclcheck_graph::{CommandKind, Event, Kernel};

use crate::rules::Context;
use crate::transfers::Amount;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KernelNeeds {
    /// The lambda's `[`, or the functor's name.
    pub span: Span,
    pub name: Option<String>,
    pub aspects: Vec<Aspect>,
    pub local_bytes: Amount,
    /// One for each dimension; empty for a launch without work-groups.
    pub work_group: Vec<Amount>,
    pub sub_group: Option<u64>,
    /// The kernel calls code that was not followed, which may need more.
    pub is_partial: bool,
}

/// One for each launch that a run reaches.
pub(super) fn of_launches(cx: &Context) -> Vec<KernelNeeds> {
    let mut all = Vec::new();
    for outline in cx.orders.iter().map(|order| &order.outline) {
        for point in 0..outline.len() {
            if let Event::Submit(id) = outline.event(point)
                && let CommandKind::Kernel(kernel) = &cx.graph[*id].kind
            {
                all.push(needs(cx, kernel));
            }
        }
    }
    all
}

fn needs(cx: &Context, kernel: &Kernel) -> KernelNeeds {
    let is_used = |aspect: &Aspect| kernel.contract.aspects.iter().any(|(it, _)| it == aspect);
    let work_group = kernel.work_group().unwrap_or_default();
    KernelNeeds {
        span: kernel.site.span,
        name: kernel.name.clone(),
        aspects: Aspect::ALL.into_iter().filter(is_used).collect(),
        local_bytes: match kernel.local_bytes(cx.graph) {
            (bytes, true) => Amount::of(&bytes),
            (_, false) => Amount::Unknown,
        },
        work_group: work_group.iter().map(Amount::of).collect(),
        sub_group: kernel.required_sub_group,
        is_partial: kernel.contract.runs_unseen_code,
    }
}
