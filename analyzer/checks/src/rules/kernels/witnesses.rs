//! Wording for the work-items and sizes that trigger a bug inside a kernel.

use crate::kernels::{Faults, Setting, WorkItem};
use crate::rules::{Context, words};

/// The races and divergent calls, computed once for both rules.
pub(super) fn faults<'c>(cx: &'c Context) -> &'c Faults {
    let faults = cx.kernel_faults.get_or_init(|| Faults::of(cx.graph));
    if let (Some((limit, span)), Some(order)) = (faults.cutoff, cx.orders.first()) {
        order.cutoffs.record(limit, span);
    }
    faults
}

/// "5", or "(0, 5)".
fn tuple(setting: &Setting, coordinates: [i64; 3]) -> String {
    let numbers: Vec<String> = (coordinates.iter().take(setting.dimensions))
        .map(i64::to_string)
        .collect();
    match &numbers[..] {
        [only] => only.clone(),
        _ => format!("({})", numbers.join(", ")),
    }
}

/// Names the work-item by its local id if `partner` is in its group, and otherwise by its global
/// id.
pub(super) fn id(setting: &Setting, item: WorkItem, partner: WorkItem) -> String {
    match item.group == partner.group {
        true => tuple(setting, item.local),
        false => {
            let id = setting.global_id(item);
            tuple(
                setting,
                std::array::from_fn(|at| id[at] + setting.offset[at]),
            )
        }
    }
}

/// "one group", or "group 15".
pub(super) fn group(setting: &Setting, item: WorkItem) -> String {
    match item.group {
        [0, 0, 0] => "one group".into(),
        group => format!("group {}", tuple(setting, group)),
    }
}

/// " (with `n` = 301, groups of 64)", for the sizes that were chosen.
pub(super) fn sizes(setting: &Setting, with_inputs: bool) -> String {
    let inputs = setting.inputs.iter().filter(|_| with_inputs).take(3);
    let mut parts: Vec<String> = inputs
        .map(|(name, value)| format!("`{name}` = {value}"))
        .collect();
    parts.extend(
        setting
            .is_local_chosen
            .then(|| format!("groups of {}", tuple(setting, setting.local))),
    );
    words::aside((!parts.is_empty()).then(|| format!("with {}", parts.join(", "))))
}
