//! Copies and doubts in words.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{
    AccessorKind, BufferId, CommandKind, Graph, Owner, PropertyKind, RegionId, RegionKind, UsmKind,
};

use super::catalogue::{Doubt, SeenCopy};
use super::picture::place;
use super::{Amount, Cause, Node};
use crate::Label;

impl Amount {
    pub(crate) fn of(size: &Size) -> Amount {
        match size.value() {
            Some(value) => u64::try_from(value).map_or(Amount::Unknown, Amount::Known),
            None if size.as_variable().is_some() && !size.is_named() => Amount::Unknown,
            None => match size.to_string() {
                text if text.matches('?').count() > 1 => Amount::Unknown,
                text => Amount::Symbolic(text),
            },
        }
    }

    /// The amount for a sum. It is unknown if a variable has no name, since a `?` would be
    /// ambiguous there.
    pub(super) fn of_sum(size: &Size) -> Amount {
        match size.is_named() {
            true => Amount::of(size),
            false => Amount::Unknown,
        }
    }
}

/// "buffer `a`", or "a buffer".
pub(crate) fn named(noun: &str, name: Option<&String>) -> String {
    let article = if noun.starts_with('a') { "an" } else { "a" };
    name.map_or_else(
        || format!("{article} {noun}"),
        |name| format!("{noun} `{name}`"),
    )
}

pub(crate) fn memory_kind(kind: RegionKind) -> &'static str {
    match kind {
        RegionKind::Variable | RegionKind::Heap => "host memory",
        RegionKind::Usm(UsmKind::Host) => "host USM",
        RegionKind::Usm(UsmKind::Device) => "device USM",
        RegionKind::Usm(UsmKind::Shared) => "shared USM",
        RegionKind::Unknown => "unknown memory",
    }
}

/// The `buffer_location` that the allocation was given.
pub(crate) fn usm_location(graph: &Graph, region: RegionId) -> Option<i64> {
    let allocation = &graph[region].site;
    let uses = graph.properties.uses.iter();
    let mut own = uses.filter(|(_, owner, site)| {
        *owner == Owner::Allocation
            && site.span == allocation.span
            && place(site) == place(allocation)
    });
    let mut properties = own.next()?.0.properties.iter();
    properties.find_map(|property| match property.kind {
        PropertyKind::UsmLocation(location) | PropertyKind::AnnotatedLocation(location) => location,
        _ => None,
    })
}

pub(super) fn reason(graph: &Graph, copy: &SeenCopy, nodes: &[Node]) -> String {
    let accessor = copy.accessors.first().map(|&id| &graph[id]);
    let name = accessor.and_then(|accessor| accessor.name.as_ref());
    let command = match copy.command.map(|id| &graph[id].kind) {
        Some(CommandKind::Kernel(kernel)) => named("kernel", kernel.name.as_ref()),
        Some(CommandKind::HostTask(_)) => "a host task".into(),
        Some(CommandKind::Copy { .. }) => "a copy".into(),
        Some(CommandKind::Fill { .. }) => "a fill".into(),
        _ => "a command group".into(),
    };
    let (from, to) = (&nodes[copy.ends.0].name, &nodes[copy.ends.1].name);
    let [left, reached] = [copy.ends.0, copy.ends.1].map(|end| nodes[end].location.as_deref());
    let words = match copy.cause {
        Cause::Accessor if accessor.is_some_and(|it| it.kind == AccessorKind::Reduction) => {
            format!("the reduction of {command}")
        }
        Cause::Accessor | Cause::HostTask => format!("{} of {command}", named("accessor", name)),
        Cause::HostAccessor => named("host accessor", name),
        Cause::UpdateHost => "`update_host`".into(),
        Cause::WriteBack if from == to => "write-back at its end".into(),
        Cause::WriteBack => format!("write-back to `{to}`"),
        Cause::Location => format!("{command} needs it elsewhere"),
        Cause::Copy => format!("copy from `{from}` to `{to}`"),
        Cause::UsmCopy => format!("USM copy from `{from}` to `{to}`"),
        Cause::Migration if copy.command.is_none() => "migration, as the host uses it".into(),
        Cause::Migration => format!("migration, as {command} uses it"),
    };
    match (left, reached) {
        (None, None) => words,
        (Some(left), None) => format!("{words}, from location {left}"),
        (None, Some(reached)) => format!("{words}, to location {reached}"),
        (Some(left), Some(reached)) => format!("{words}, from location {left} to {reached}"),
    }
}

/// Words a doubt. `run` is the span to use if the doubt has none of its own.
pub(super) fn doubt(graph: &Graph, doubt: Doubt, run: Span) -> Label {
    let buffer = |id: BufferId| named("buffer", graph[id].name.as_ref());
    let memory = |noun, id: RegionId| match &graph[id].name {
        Some(name) => format!("{noun} `{name}`"),
        None => String::from(noun),
    };
    let (span, message) = match doubt {
        Doubt::Escapes(id, span) => (
            span,
            format!("unseen code may use {} from here on", buffer(id)),
        ),
        Doubt::Outside(id) => (
            graph[id].site.span,
            format!("code outside this function may use {} too", buffer(id)),
        ),
        Doubt::UnknownUse(id, span) => (
            span,
            format!("it is not known what this does to {}", buffer(id)),
        ),
        Doubt::OtherQueue(id, span) => (
            span,
            format!(
                "{} comes from another queue, and passes through the host if their contexts differ",
                buffer(id)
            ),
        ),
        Doubt::UnseenWork(span) => (
            span,
            "code that is not seen may make copies of its own here".into(),
        ),
        Doubt::UnknownCommand(span) => (span, "not all of this command group is understood".into()),
        Doubt::UnknownBuffer(span) => (span, "this accessor's buffer is not known".into()),
        Doubt::Reduction(span) => (
            span,
            "a reduction makes small copies of the library's own".into(),
        ),
        Doubt::TooManyPaths | Doubt::OutOfBudget => {
            (run, "there are too many paths to follow each one".into())
        }
        Doubt::NeverSucceeds(None) => (run, "no path comes to the end".into()),
        Doubt::NeverSucceeds(Some(span)) => (
            span,
            "every path ends in a throw, an abort or an error exit, such as this one".into(),
        ),
        Doubt::UnknownSide(span) => (
            span,
            "an end of this copy is not known, so it may or may not cross the bus".into(),
        ),
        Doubt::Migrates(id) => (
            graph[id].site.span,
            format!(
                "host and device take turns on {}, which migrates by the page",
                memory("shared memory", id)
            ),
        ),
        Doubt::SharedEscapes(id, span) => (
            span,
            format!(
                "{} is not followed from here on, and may migrate",
                memory("shared memory", id)
            ),
        ),
        Doubt::UsedInPlace(id, span) => (
            span,
            format!(
                "this kernel uses {} in place, so each access crosses the bus",
                memory("host USM", id)
            ),
        ),
        Doubt::Turns(span) => (
            span,
            "the figures hold if this loop runs at least once".into(),
        ),
    };
    Label { message, span }
}
