//! A cheap race test for the commonest kernel: it has no work-groups, and each work-item updates
//! its own element.

use syclcheck_graph::size::{Size, Variable};
use syclcheck_graph::{Access, AccessKind, Command, Condition, Graph, Target};

/// Bounds the quadratic comparison of each write with all accesses.
const MAX_ACCESSES: usize = 64;

/// Proves a launch without work-groups race-free from the access extents in the graph.
pub fn has_no_race(graph: &Graph, command: &Command, dimensions: usize) -> bool {
    let buffer = |access: &Access| match access.target {
        Target::Accessor(id) => graph[id].buffer,
        Target::Region(_) => None,
    };
    let is_alone = |write: &Access| {
        command
            .accesses
            .iter()
            .all(|other| match other.target == write.target {
                true => other.subscript == write.subscript && other.width == write.width,
                false => buffer(write).is_none() || buffer(write) != buffer(other),
            })
    };
    let mut writes = command
        .accesses
        .iter()
        .filter(|it| it.kind != AccessKind::Read);
    !command.unknown_accesses
        && command.accesses.len() <= MAX_ACCESSES
        && writes.all(|it| is_own_element(it, dimensions) && is_alone(it))
}

/// Whether each dimension of the subscript moves with one id, by at least the width of the access.
fn is_own_element(access: &Access, dimensions: usize) -> bool {
    // The first conditions of a kernel's guard are its work-item ids.
    let conditions = Vec::from_iter(access.site.guard.conditions());
    let ids = conditions.iter().rev().map_while(|it| match it {
        Condition::Turn(id, _) => Some(id),
        _ => None,
    });
    let moves_with = |(index, id): &(&Size, &Variable)| {
        index.linear_in(id).is_some_and(|(slope, rest)| {
            let steps = slope.value().zip(access.width.value());
            !rest.iterates() && steps.is_some_and(|(slope, width)| 0 < width && width <= slope)
        })
    };
    access.subscript.len() == dimensions
        && access.subscript.iter().zip(ids).filter(moves_with).count() == dimensions
}
