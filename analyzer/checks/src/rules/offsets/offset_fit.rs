//! The kernels' accessors that have an offset, and whether a sub-buffer could replace each.

use syclcheck_graph::size::Size;
use syclcheck_graph::{Accessor, AccessorId, BufferSource, Role};

use super::sub_buffers::{Alignment, Part, alignment, sub_buffer_behind};
use crate::rules::{Context, words};

/// The rules whose findings make advice about an accessor's offset pointless.
pub(super) const ERRORS: [&str; 9] = [
    "ignored-offset",
    "accessor-out-of-range",
    "no-offset-violation",
    "no-alias-violation",
    "invalid-access-mode",
    "invalid-property-list",
    "invalid-sub-buffer",
    "unbound-placeholder",
    "out-of-bounds",
];

pub(super) enum Fit {
    /// A sub-buffer is proved to work.
    Certain,
    /// A sub-buffer works if its origin is aligned, and its parent is not a sub-buffer.
    Likely { aligned: bool },
    /// No sub-buffer works, for this reason.
    None(String),
}

pub(super) fn offset_accessors(cx: &Context) -> Vec<(AccessorId, Fit)> {
    let held = cx.kernel_accessors().into_iter();
    held.filter(|&id| has_offset(&cx.graph[id]))
        .map(|id| (id, fit(cx, &cx.graph[id])))
        .collect()
}

fn has_offset(accessor: &Accessor) -> bool {
    let mut arguments = accessor.spelling.iter().flat_map(|s| &s.arguments);
    arguments.any(|(role, _)| *role == Role::Offset) && !accessor.offset.iter().all(Size::is_zero)
}

fn fit(cx: &Context, accessor: &Accessor) -> Fit {
    let graph = cx.graph;
    let shape = accessor.buffer.and_then(|id| {
        let part = Part::new(&accessor.offset, &accessor.range, &graph[id].range)?;
        Some((id, part))
    });
    let Some((buffer, part)) = shape else {
        return Fit::None("the shape of its buffer is not known".into());
    };
    if sub_buffer_behind(graph, buffer).is_some() {
        return Fit::None("its buffer is itself a sub-buffer".into());
    }
    let reason = match (part.is_accepted(), part.is_contiguous()) {
        (Some(true), _) => None,
        (Some(false), Some(true)) => Some("DPC++ rejects this shape, although it is contiguous"),
        (_, Some(false)) => Some("the region is not contiguous"),
        _ => Some("the region is not known to have a shape that DPC++ accepts"),
    };
    if let Some(reason) = reason {
        return Fit::None(reason.into());
    }
    let required = cx.options.base_alignment;
    let origin = (accessor.element_bytes).map(|bytes| &part.origin() * &Size::from(bytes));
    let parent_is_known = !matches!(graph[graph.root(buffer)].source, BufferSource::Unknown);
    match origin.as_ref().map(|origin| alignment(origin, required)) {
        Some(Alignment::Aligned) if parent_is_known => Fit::Certain,
        Some(Alignment::Aligned) => Fit::Likely { aligned: true },
        Some(Alignment::Misaligned) => Fit::None(format!(
            "its origin{} is no multiple of {required} bytes",
            words::bytes_aside(origin.as_ref())
        )),
        Some(Alignment::Unknown) | None => Fit::Likely { aligned: false },
    }
}

/// "accessor `a` has offset 8".
pub(super) fn describe(cx: &Context, id: AccessorId) -> String {
    let name = words::accessor(cx.graph, id);
    match words::coordinates(&cx.graph[id].offset) {
        Some(offset) => format!("{name} has offset {offset}"),
        None => format!("{name} has an offset"),
    }
}
