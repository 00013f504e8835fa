//! What a handler has gathered on the current path.

use std::rc::Rc;

use syclcheck_graph::*;

use super::State;
use super::value::{CellId, Value};
use crate::sema::types::Type;

/// The state of one command group. It is stored in cells, so that it follows branches.
pub struct GroupState {
    pub queue: Option<QueueId>,
    pub requirements: CellId,
    pub dependencies: CellId,
    /// Null, or the id of the command that the group has issued.
    pub issued: CellId,
}

impl State {
    pub fn open_group(&mut self, queue: Option<QueueId>) -> GroupId {
        let mut cell = |value| self.store.add(Type::UNKNOWN, value);
        let (requirements, dependencies, issued) = (
            cell(Value::Requirements(Rc::default(), false)),
            cell(Value::Event(Rc::default())),
            cell(Value::Null),
        );
        self.groups.push(GroupState {
            queue,
            requirements,
            dependencies,
            issued,
        });
        GroupId(self.groups.len() as u32 - 1)
    }

    /// The group of a handler that comes from outside the run.
    pub fn unknown_group(&mut self) -> GroupId {
        let group = self.open_group(None);
        self.escape_handler(group);
        group
    }

    pub fn group(&self, group: GroupId) -> &GroupState {
        &self.groups[group.0 as usize]
    }

    pub fn requirements(&self, group: GroupId) -> (Rc<[AccessorId]>, bool) {
        match &self.store[self.group(group).requirements].value {
            Value::Requirements(accessors, is_open) => (accessors.clone(), *is_open),
            _ => (Rc::default(), true),
        }
    }

    /// Unseen code has the handler, and may add anything to the group.
    pub fn escape_handler(&mut self, group: GroupId) {
        let (accessors, _) = self.requirements(group);
        self.store.set(
            self.group(group).requirements,
            Value::Requirements(accessors, true),
        );
        self.store
            .set(self.group(group).dependencies, Value::Unknown);
    }

    pub fn require(&mut self, group: GroupId, accessor: AccessorId) {
        let (accessors, is_open) = self.requirements(group);
        if !accessors.contains(&accessor) {
            let all = accessors.iter().copied().chain([accessor]).collect();
            self.store.set(
                self.group(group).requirements,
                Value::Requirements(all, is_open),
            );
        }
    }
}
