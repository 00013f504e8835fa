//! Copies and doubts in words.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorKind, BufferId, CommandKind, Graph};

use super::catalogue::{Doubt, SeenCopy};
use super::{Amount, Cause, Node};
use crate::Label;

impl Amount {
    pub(crate) fn of(size: &Size) -> Amount {
        match size.value() {
            Some(value) => u64::try_from(value).map_or(Amount::Unknown, Amount::Known),
            None if size.as_variable().is_some() && !size.is_named() => Amount::Unknown,
            None => Amount::Symbolic(size.to_string()),
        }
    }

    /// For a sum, where a `?` could stand for any of several things.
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
    match copy.cause {
        Cause::Accessor if accessor.is_some_and(|it| it.kind == AccessorKind::Reduction) => {
            format!("the reduction of {command}")
        }
        Cause::Accessor | Cause::HostTask => format!("{} of {command}", named("accessor", name)),
        Cause::HostAccessor => named("host accessor", name),
        Cause::UpdateHost => "`update_host`".into(),
        Cause::WriteBack if from == to => "write-back at its end".into(),
        Cause::WriteBack => format!("write-back to `{to}`"),
        Cause::Location => format!("{command} needs it at another location"),
        Cause::Copy => format!("copy from `{from}` to `{to}`"),
        Cause::UsmCopy => format!("USM copy from `{from}` to `{to}`"),
    }
}

/// `run` is where to point when the doubt has no place of its own.
pub(super) fn doubt(graph: &Graph, doubt: Doubt, run: Span) -> Label {
    let buffer = |id: BufferId| named("buffer", graph[id].name.as_ref());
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
        Doubt::TooManyPaths => (run, "there are too many paths to follow each one".into()),
        Doubt::Turns(span) => (
            span,
            "the figures hold if this loop runs at least once".into(),
        ),
    };
    Label { message, span }
}
