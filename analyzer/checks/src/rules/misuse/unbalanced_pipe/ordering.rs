//! Whether one kernel certainly starts only after another has ended.

use syclcheck_graph::{
    AccessorId, AccessorKind, BufferId, BufferSource, Command, CommandKind, Event, Graph, Wait,
};

use crate::order::{Order, Point, end_blocks};

/// The most events between the two commands that are examined.
const MAX_DISTANCE: usize = 2_000;

/// Why the command at `later` waits for the one at `first`, worded to follow "as". None if it
/// doesn't.
pub(super) fn reason(order: &Order, first: Point, later: Point) -> Option<&'static str> {
    let (graph, outline) = (order.graph, &order.outline);
    let Event::Submit(id) = outline.event(first) else {
        return None;
    };
    if !outline.dominates(first, later) || later - first > MAX_DISTANCE {
        return None;
    }
    // The commands that can't end before the first has.
    let mut held = vec![&graph[*id]];
    for point in (first + 1..=later).filter(|&it| it == later || outline.dominates(it, later)) {
        match outline.event(point) {
            Event::Submit(id) => {
                let command = &graph[*id];
                let reason = held.iter().find_map(|it| holds_up(graph, it, command));
                if point == later {
                    return reason;
                }
                held.extend(reason.map(|_| command));
            }
            event if held.iter().any(|it| waits_for(graph, event, it)) => {
                return Some("the host waits in between");
            }
            _ => {}
        }
    }
    None
}

fn holds_up(graph: &Graph, earlier: &Command, later: &Command) -> Option<&'static str> {
    let queue = later.queue.filter(|_| later.queue == earlier.queue);
    let is_barrier = matches!(later.kind, CommandKind::Barrier { all: true })
        || matches!(earlier.kind, CommandKind::Barrier { .. });
    if later.dependencies.contains(&earlier.group) {
        Some("it depends on an event that waits for this one")
    } else if queue.is_some_and(|id| graph[id].in_order == Some(true)) {
        Some("their queue is in order")
    } else if queue.is_some() && is_barrier {
        Some("a barrier stands between them")
    } else {
        let mut accessors = later.requirements.iter();
        (accessors.any(|&id| conflicts(graph, earlier, id))).then_some("a buffer orders them")
    }
}

fn waits_for(graph: &Graph, event: &Event, command: &Command) -> bool {
    match event {
        Event::Wait(Wait::Queue(queue)) => command.queue == Some(*queue),
        Event::Wait(Wait::Groups(groups)) => groups.contains(&command.group),
        &Event::CreateAccessor(id) => {
            graph[id].kind == AccessorKind::Host && conflicts(graph, command, id)
        }
        &Event::DestroyBuffer(buffer) => {
            let mut accessors = command.requirements.iter();
            end_blocks(graph, buffer) && accessors.any(|&id| graph[id].buffer == Some(buffer))
        }
        _ => false,
    }
}

/// Whether the command uses the accessor's buffer, and one of the two may write.
fn conflicts(graph: &Graph, command: &Command, accessor: AccessorId) -> bool {
    let writes = |id: AccessorId| graph[id].mode.is_some_and(|it| it.may_write());
    let is_whole = |buffer: BufferId| !matches!(graph[buffer].source, BufferSource::Sub { .. });
    graph[accessor].buffer.is_some_and(is_whole)
        && (command.requirements.iter()).any(|&id| {
            graph[id].buffer == graph[accessor].buffer && (writes(id) || writes(accessor))
        })
}
