//! The sources and destinations of the explicit copies in a run.

use syclcheck_graph::{AccessKind, CommandId, CommandKind, Interval};

use crate::order::{History, Order, Point};
use crate::rules::words;

/// The source or the destination of a copy.
#[derive(Clone, Copy)]
pub(super) struct End<'a, 'g> {
    pub history: &'a History<'g>,
    pub touch: usize,
    pub bytes: &'a Interval,
}

impl End<'_, '_> {
    pub fn point(&self) -> Point {
        self.history.point(self.touch)
    }
}

pub(super) fn ends<'a, 'g>(
    order: &'a Order<'g>,
    kind: AccessKind,
) -> impl Iterator<Item = (CommandId, End<'a, 'g>)> {
    order.histories.iter().flat_map(move |history| {
        history.contacts().filter_map(move |(touch, contact)| {
            let is_copy =
                |&id: &CommandId| matches!(order.graph[id].kind, CommandKind::Copy { .. });
            let id = contact
                .command
                .filter(|id| contact.access.kind == kind && is_copy(id))?;
            Some((
                id,
                End {
                    history,
                    touch,
                    bytes: contact.footprint.solid()?,
                },
            ))
        })
    })
}

/// "this copy (4096 bytes)".
pub(super) fn this_copy(order: &Order, id: CommandId) -> String {
    match &order.graph[id].kind {
        CommandKind::Copy { bytes, .. } => {
            format!("this copy{}", words::bytes_aside(bytes.as_ref()))
        }
        _ => "this copy".into(),
    }
}
