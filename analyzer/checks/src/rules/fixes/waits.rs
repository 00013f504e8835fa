//! Whether a program may rely on the waits that a buffer causes for more than the buffer's data.
//!
//! An accessor orders its command with others, and a destructor waits for commands. That may be all
//! that protects USM or a host task's variables, even those of a command that merely comes earlier.

use rustc_hash::FxHashSet;
use syclcheck_graph::{Access, BufferId, Command, CommandKind, Event, Graph, Target};

use crate::order::{History, Order};

/// The root buffers of the run, if the run has work that only a buffer's wait may be ordering.
pub(super) fn relied_on(order: &Order) -> FxHashSet<BufferId> {
    let graph = order.graph;
    let (mut has_other_work, mut has_unseen_code, mut may_follow_unseen) = (false, false, false);
    for point in 0..order.outline.len() {
        match *order.outline.event(point) {
            Event::Submit(id) => {
                has_other_work |= acts_beside_accessors(&graph[id]);
                may_follow_unseen |= may_follow_unseen_work(graph, &graph[id]);
            }
            Event::UnseenWork => has_other_work = true,
            Event::UnknownCall => has_unseen_code = true,
            _ => {}
        }
    }
    let is_relied_on = has_other_work || has_unseen_code && may_follow_unseen;
    let is_shared =
        |id: BufferId, history: &History| graph[id].external || history.first_escape.is_some();
    let buffers = order.buffers();
    (buffers.filter(|&(id, history)| is_relied_on || is_shared(id, history)))
        .map(|(id, _)| id)
        .collect()
}

fn acts_beside_accessors(command: &Command) -> bool {
    let is_direct = |access: &Access| matches!(access.target, Target::Region(_));
    matches!(
        command.kind,
        CommandKind::HostTask(_) | CommandKind::Unknown
    ) || command.unknown_accesses
        || command.synchronizes
        || command.accesses.iter().any(is_direct)
}

fn may_follow_unseen_work(graph: &Graph, command: &Command) -> bool {
    command.unknown_dependencies
        || (command.queue).is_none_or(|queue| graph[queue].in_order != Some(false))
}
