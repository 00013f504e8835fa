//! Allocations and buffers that don't fit the board's memory at their `buffer_location`.

use syclcheck_front::options::BoardMemory;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, Event, RegionId, RegionKind, Site, UsmKind};

use crate::rules::{Context, Finding, words};

pub(super) fn misfits(cx: &Context) -> Vec<Finding> {
    if cx.options.board_memories.is_none() {
        return Vec::new();
    }
    let findings = cx
        .reached
        .events
        .iter()
        .filter_map(|(event, _)| match **event {
            Event::Allocate(region) => allocation(cx, region),
            Event::CreateAccessor(accessor) => buffer(cx, accessor),
            _ => None,
        });
    findings.collect()
}

fn memory_at<'a>(cx: &Context<'a>, location: i64) -> Option<&'a BoardMemory> {
    let memories = cx.options.board_memories.as_ref()?;
    memories.get(usize::try_from(location).ok()?)
}

fn allocation(cx: &Context, id: RegionId) -> Option<Finding> {
    let (region, location) = (&cx.graph[id], cx.graph.contracts.location_of(id)?);
    let name = words::region(cx.graph, id);
    let kind = match region.kind {
        RegionKind::Usm(UsmKind::Device) => Some("device"),
        RegionKind::Usm(UsmKind::Host) => Some("host"),
        RegionKind::Usm(UsmKind::Shared) => Some("shared"),
        _ => None,
    };
    let allowed = &memory_at(cx, location)?.allocation_types;
    let Some(kind) = kind.filter(|kind| !allowed.is_empty() && allowed.iter().all(|it| it != kind))
    else {
        return too_large(cx, &name, region.bytes.as_ref()?, location, &region.site);
    };
    let message = format!(
        "{name} is a {kind} allocation, and {} takes only {} allocations",
        words::location(cx, location),
        allowed.join(" and ")
    );
    let help = "use a kind of allocation that this memory takes, or another location";
    Some(Finding::new(&region.site, message).help(help))
}

fn buffer(cx: &Context, id: AccessorId) -> Option<Finding> {
    let accessor = &cx.graph[id];
    let (location, root) = (
        accessor.declared.location()?,
        cx.graph.root(accessor.buffer?),
    );
    let (name, buffer) = (words::buffer(cx.graph, root), &cx.graph[root]);
    let finding = too_large(cx, &name, &buffer.bytes()?, location, &buffer.site)?;
    Some(finding.label(accessor.site.span, "this puts it there"))
}

fn too_large(
    cx: &Context,
    name: &str,
    bytes: &Size,
    location: i64,
    site: &Site,
) -> Option<Finding> {
    let capacity = memory_at(cx, location)?.bytes?;
    let taken = bytes.value().filter(|&taken| taken > capacity.into())?;
    let message = format!(
        "{name} takes {taken} bytes, and {} holds {capacity}",
        words::location(cx, location)
    );
    Some(Finding::new(site, message).help("put it in a larger memory, or process it in parts"))
}
