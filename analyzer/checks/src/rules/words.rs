//! Wording that the messages share.

use syclcheck_front::options::Options;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, BufferId, Graph, RegionId};

use super::Context;

/// "4096 bytes", or "`4 * n` bytes". None where a part of the size has no name.
pub(super) fn bytes(size: &Size) -> Option<String> {
    counted(size, "byte")
}

/// "1 element", or "`n` elements". None where a part of the size has no name.
pub(super) fn counted(size: &Size, noun: &str) -> Option<String> {
    let plural = if size.value() == Some(1) { "" } else { "s" };
    Some(format!("{} {noun}{plural}", number(size)?))
}

/// "8", or "`n + 1`". None where a part of the size has no name.
pub(super) fn number(size: &Size) -> Option<String> {
    match size.value() {
        Some(value) => Some(value.to_string()),
        None => size.is_named().then(|| format!("`{size}`")),
    }
}

/// " (4096 bytes)", to follow what has that size, or nothing.
pub(super) fn bytes_aside(size: Option<&Size>) -> String {
    aside(size.and_then(bytes))
}

pub(super) fn aside(text: Option<String>) -> String {
    text.map(|text| format!(" ({text})")).unwrap_or_default()
}

/// A range or an offset: as [`number`] in one dimension, else "{2, n}".
pub(super) fn coordinates(sizes: &[Size]) -> Option<String> {
    if let [size] = sizes {
        return number(size);
    }
    let sides: Vec<String> = sizes.iter().map(Size::to_string).collect();
    (!sizes.is_empty() && sizes.iter().all(Size::is_named))
        .then(|| format!("{{{}}}", sides.join(", ")))
}

/// "buffer `a`", or "the buffer".
pub(super) fn buffer(graph: &Graph, id: BufferId) -> String {
    named("buffer", graph[id].name.as_deref())
}

/// "accessor `a`", or "the accessor".
pub(super) fn accessor(graph: &Graph, id: AccessorId) -> String {
    named("accessor", graph[id].name.as_deref())
}

/// "`a`", or "the memory".
pub(super) fn region(graph: &Graph, id: RegionId) -> String {
    let name = graph[id].name.as_ref();
    name.map_or("the memory".into(), |name| format!("`{name}`"))
}

pub(super) fn named(noun: &str, name: Option<&str>) -> String {
    name.map_or_else(|| format!("the {noun}"), |name| format!("{noun} `{name}`"))
}

/// " in dimension 1", or nothing where there is only one.
pub(super) fn dimension(dimension: usize, count: usize) -> String {
    match count {
        0 | 1 => String::new(),
        _ => format!(" in dimension {dimension}"),
    }
}

/// "location 1", or with a board "location 1 (QDR)".
pub(super) fn location(cx: &Context, number: i64) -> String {
    format!("location {}", location_name(cx.options, number))
}

/// "1", or with a board "1 (QDR)".
pub(crate) fn location_name(options: &Options, number: i64) -> String {
    let memories = options.board_memories.as_deref().unwrap_or_default();
    match usize::try_from(number).ok().and_then(|at| memories.get(at)) {
        Some(memory) => format!("{number} ({})", memory.name),
        None => number.to_string(),
    }
}
