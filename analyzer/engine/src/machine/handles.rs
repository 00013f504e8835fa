//! Counts the handles of buffers and host accessors, to know where each is destroyed.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_graph::{
    AccessorId, AccessorKind, BufferId, BufferSource, Event, FinalData, HostForm, Object,
};

use super::value::{CellId, Value};
use super::{Driver, Machine, State};
use crate::sema::types::Type;

#[derive(Default)]
pub struct Handles {
    /// The handle counts of the root buffers that the run created.
    buffers: FxHashMap<BufferId, CellId>,
    accessors: FxHashMap<AccessorId, CellId>,
    counts: FxHashSet<CellId>,
    /// The buffers that `set_final_data` is called on, on any path.
    pub redirected: FxHashSet<BufferId>,
    /// The age of the oldest cell that became visible to a command since a loop began to watch.
    pub oldest_exposed: u32,
}

impl Handles {
    pub fn is_count(&self, cell: CellId) -> bool {
        self.counts.contains(&cell)
    }
}

impl State {
    fn new_count(&mut self) -> CellId {
        let cell = self.store.add(Type::UNKNOWN, Value::number(1));
        self.handles.counts.insert(cell);
        cell
    }

    pub fn count_buffer(&mut self, buffer: BufferId) {
        match self.graph.root(buffer) {
            root if root == buffer => {
                let count = self.new_count();
                self.handles.buffers.insert(root, count);
            }
            root => self.retain_buffer(root),
        }
    }

    pub fn count_host_accessor(&mut self, accessor: AccessorId) {
        let count = self.new_count();
        self.handles.accessors.insert(accessor, count);
    }

    pub fn retain_buffer(&mut self, buffer: BufferId) {
        if let Some(&count) = self.handles.buffers.get(&self.graph.root(buffer)) {
            self.count(count, 1);
        }
    }

    pub fn retain_accessor(&mut self, accessor: AccessorId) {
        if let Some(&count) = self.handles.accessors.get(&accessor) {
            self.count(count, 1);
        }
    }

    pub fn release_accessor(&mut self, accessor: AccessorId, span: Span) {
        let Some(&count) = self.handles.accessors.get(&accessor) else {
            return;
        };
        match self.count(count, -1) {
            Some(0) if self.graph[accessor].kind == AccessorKind::Host => {
                self.emit(Event::DestroyAccessor(accessor), span)
            }
            Some(_) => {}
            None => self.emit(Event::Escape(Object::Accessor(accessor)), span),
        }
    }

    pub fn forget_buffer_count(&mut self, root: BufferId) {
        if let Some(&count) = self.handles.buffers.get(&root) {
            self.store.set(count, Value::Unknown);
        }
    }

    pub fn forget_accessor_count(&mut self, accessor: AccessorId) {
        if let Some(&count) = self.handles.accessors.get(&accessor) {
            self.store.set(count, Value::Unknown);
        }
    }

    /// Changes a handle count, and returns the new count if it is known.
    pub fn count(&mut self, cell: CellId, change: i128) -> Option<i128> {
        let Value::Integer(count) = &self.store[cell].value else {
            return None;
        };
        let count = count.value()? + change;
        self.store.set(cell, Value::number(count));
        Some(count)
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    pub fn release_buffer(&mut self, buffer: BufferId, span: Span) {
        let root = self.graph.root(buffer);
        let Some(&count) = self.handles.buffers.get(&root) else {
            return;
        };
        match self.count(count, -1) {
            Some(0) => self.end_buffer(root, span),
            Some(_) => {}
            // This handle may or may not be the last.
            None => self.escape(&Value::Buffer(root), span),
        }
    }

    fn end_buffer(&mut self, root: BufferId, span: Span) {
        let BufferSource::Host {
            view: Some(view),
            form: HostForm::SharedPointer,
        } = self.graph[root].source.clone()
        else {
            return self.emit(Event::DestroyBuffer(root), span);
        };
        match self.store[self.regions[view.region.0].owners].value.clone() {
            _ if self.handles.redirected.contains(&root) => {}
            Value::Integer(owners) if owners.value() == Some(1) => {
                self.emit(Event::SetFinalData(root, FinalData::Nowhere), span)
            }
            Value::Integer(_) => {}
            _ => self.emit(Event::SetFinalData(root, FinalData::Unknown), span),
        }
        self.emit(Event::DestroyBuffer(root), span);
        self.driver.release(Value::Owner(view.region), span);
    }
}
