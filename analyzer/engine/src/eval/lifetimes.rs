//! Copies, moves, temporaries and destructors.

use std::ops::Range;
use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::{Deallocator, Event, RegionId, RegionKind};

use super::Evaluator;
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::value::{CellId, ClosureValue, Form, Operand, Place, Value};
use crate::models::CallSite;
use crate::sema::entities::Local;
use crate::sema::types::Type;

/// Most objects have nothing to destroy, so this many of them count as one step.
const OBJECTS_PER_STEP: usize = 1_024;

impl Evaluator<'_> {
    /// A value that the caller owns: the temporary itself, or a move or copy of the object.
    pub fn take(&mut self, operand: &Operand) -> Value {
        match &operand.form {
            &Form::Temporary(cell) if self.machine.claim(cell) => {
                self.machine.store[cell].value.clone()
            }
            Form::Value(Value::Unknown) => Value::Unknown,
            Form::Value(list @ Value::List(_)) => {
                self.machine().escape(list, operand.span);
                Value::Unknown
            }
            _ if let Some(copy) = self.copy_by_constructor(operand) => copy,
            Form::Expiring(place)
                if !operand.ty.is_const()
                    && let Some(cell) = self.machine().tracked_cell(place, operand.ty) =>
            {
                match self.machine().peek(operand) {
                    Value::Record(parts) => self.copy_parts(&parts, true, operand.span),
                    // An array's elements lie in the object itself.
                    value @ Value::Container(_) if self.sema().is_plain_data(operand.ty) => {
                        self.duplicate(value, operand.span)
                    }
                    // A smart pointer that is tracked only as an address is null after a move too.
                    value @ Value::Pointer(_)
                        if matches!(
                            self.sema.types.library_class(operand.ty),
                            Some(Class::SharedPointer | Class::UniquePointer)
                        ) =>
                    {
                        self.machine.store.set(cell, Value::Null);
                        value
                    }
                    value if value.owns() && !matches!(value, Value::Closure(_)) => {
                        self.machine.store.set(cell, Value::Empty);
                        value
                    }
                    value => self.duplicate(value, operand.span),
                }
            }
            _ => {
                let value = self.machine().peek(operand);
                self.duplicate(value, operand.span)
            }
        }
    }

    fn duplicate(&mut self, value: Value, span: Span) -> Value {
        match value {
            Value::Record(parts) => return self.copy_parts(&parts, false, span),
            Value::Container(region) => {
                return Value::Container(self.models().copy_elements(region, span));
            }
            Value::Wrapped(cell) => return Value::Wrapped(self.copy_cell(cell, false, span)),
            Value::Closure(closure) if !closure.copies.is_empty() || closure.owns_this => {
                return self.copy_closure(&closure, span);
            }
            Value::Owner(region) => {
                _ = self.machine.count(self.machine.regions[region.0].owners, 1)
            }
            Value::Buffer(buffer) => self.machine.retain_buffer(buffer),
            Value::Accessor(accessor) => self.machine.retain_accessor(accessor),
            _ => {}
        }
        value
    }

    fn copy_parts(&mut self, parts: &[CellId], moving: bool, span: Span) -> Value {
        Value::Record(
            parts
                .iter()
                .map(|&part| self.copy_cell(part, moving, span))
                .collect(),
        )
    }

    pub fn copy_cell(&mut self, cell: CellId, moving: bool, span: Span) -> CellId {
        self.charge(1);
        let (ty, place) = (self.machine.store[cell].ty, Place::Cell(cell));
        let value = match &self.machine.store[cell].value {
            Value::Uninitialized if self.machine.store[cell].region.is_none() => {
                Value::Uninitialized
            }
            _ if self.sema.types.is_reference(ty) => self.machine().cell_value(cell, span),
            _ if self.gave_up() => Value::Unknown,
            _ => self.take(&Operand {
                ty,
                form: if moving {
                    Form::Expiring(place)
                } else {
                    Form::Place(place)
                },
                span,
            }),
        };
        self.machine().object_cell(ty, value)
    }

    fn copy_closure(&mut self, closure: &ClosureValue, span: Span) -> Value {
        let copy_place = |this: &mut Self, place: &Place| {
            place.cell().map_or(Place::Unknown, |cell| {
                Place::Cell(this.copy_cell(cell, false, span))
            })
        };
        let mut copies = closure.copies.clone();
        for (_, local) in &mut copies {
            if !self.sema.types.is_reference(local.ty) {
                let place = copy_place(self, &self.machine.place_of(local).clone());
                *local = Rc::new(Local {
                    storage: self.machine.add_storage(place),
                    ..**local
                });
            }
        }
        let this =
            closure
                .this
                .clone()
                .map(|this| match this.as_place().filter(|_| closure.owns_this) {
                    Some(place) => Operand::place(this.ty, copy_place(self, &place), span),
                    None => this,
                });
        Value::Closure(Rc::new(ClosureValue {
            copies,
            this,
            ..*closure
        }))
    }

    /// Calls `run`, then destroys the temporaries that it created.
    pub fn full_expression<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.machine.cleanups.len();
        let result = run(self);
        self.end_lifetimes(start, span);
        result
    }

    pub fn end_lifetimes(&mut self, start: usize, span: Span) {
        self.destroy_objects(start..self.machine.cleanups.len(), span);
        self.machine.cleanups.truncate(start);
    }

    /// Destroys the objects that a jump leaves. The cleanup list stays unchanged for the other
    /// paths.
    pub fn destroy_down_to(&mut self, start: usize, span: Span) {
        let (abandoned, end) = (
            self.machine.abandoned_objects(),
            self.machine.cleanups.len(),
        );
        self.destroy_objects(start.max(abandoned.end)..end, span);
        if start < abandoned.end {
            self.machine().unseen_code_runs(span);
            self.machine.emit(Event::UnseenWork, span);
            self.destroy_objects(start..abandoned.start, span);
        }
    }

    /// Destroys the objects at these indices among the cleanups.
    fn destroy_objects(&mut self, positions: Range<usize>, span: Span) {
        self.charge(positions.len() / OBJECTS_PER_STEP);
        for position in positions.rev() {
            if !self.machine.path.dead && !self.machine.cleanups[position].is_claimed {
                self.destroy(self.machine.cleanups[position].cell, span);
            }
        }
    }

    pub fn destroy(&mut self, cell: CellId, span: Span) {
        if self.machine.mode.is_unevaluated() {
            let ty = self.machine.store[cell].ty;
            if self.machine.mode.constant_required && self.sema().has_own_destructor(ty) {
                self.destroy_contents(cell, span);
            }
            return;
        }
        let is_in_loop = self.machine.control.unrolled > 1 || self.machine.path.range_count() > 0;
        if self.frame.is_main && !is_in_loop && self.machine.store[cell].name.is_some() {
            self.machine.hold_in_main(cell);
        }
        if (self.machine.store[cell].declared).is_some_and(|it| self.memos.marked.has_cleanup(it)) {
            let variable = Operand::place(self.machine.store[cell].ty, Place::Cell(cell), span);
            self.machine.emit(Event::UnseenWork, span);
            self.without_handlers(|this| this.unknown_call("", &[variable], Type::VOID, span));
        }
        self.destroy_contents(cell, span);
        if self.may_wait_at_its_end(cell) {
            self.machine().unseen_library_runs(span);
        }
        if let Some(region) = self.machine.store[cell]
            .region
            .filter(|region| self.machine.regions[region.0].element == self.machine.store[cell].ty)
        {
            self.machine.free(region, span);
        }
    }

    /// The destructor of a guard, a thread or a future of unknown class may use what unseen code
    /// was given.
    fn may_wait_at_its_end(&self, cell: CellId) -> bool {
        let (cell, kept) = (&self.machine.store[cell], self.machine.kept);
        let is_opaque =
            cell.ty.is_unknown() || self.sema.types.library_class(cell.ty) == Some(Class::Opaque);
        (kept.code || kept.handles)
            && self.machine.command.is_none()
            && is_opaque
            && cell.name.is_some()
            && cell.value == Value::Unknown
    }

    fn destroy_contents(&mut self, cell: CellId, span: Span) {
        let ty = self.machine.store[cell].ty;
        if let Value::Record(_) = self.machine.store[cell].value
            && let Some(destructor) = self.sema().body_of(ty).and_then(|body| body.destructor)
        {
            let object = Operand::place(ty.unqualified(), Place::Cell(cell), span);
            let site = CallSite::at(span).without_dispatch();
            self.without_handlers(|this| {
                this.call_functions(&[destructor], None, Some(&object), &[], &site)
            });
        }
        let value = self.machine.store[cell].value.clone();
        self.models().run_deleter(ty, &value, span);
        if value.owns() && !self.sema.types.is_reference(ty) {
            self.release(value, span);
        }
    }

    /// Ends the ownership of a value.
    pub fn release(&mut self, value: Value, span: Span) {
        match value {
            Value::Record(parts) => parts
                .iter()
                .rev()
                .for_each(|&part| self.destroy_contents(part, span)),
            Value::Container(region) => self.destroy_region(region, span),
            Value::Owner(region) => self.release_owner(region, span),
            Value::Wrapped(cell) => self.destroy(cell, span),
            Value::Closure(closure) => {
                let owned = closure
                    .copies
                    .iter()
                    .filter(|(_, local)| !self.sema.types.is_reference(local.ty))
                    .map(|(_, local)| self.machine.place_of(local).clone());
                let this = closure
                    .this
                    .iter()
                    .filter(|_| closure.owns_this)
                    .filter_map(Operand::as_place);
                let cells: Vec<_> = owned.chain(this).filter_map(|place| place.cell()).collect();
                cells
                    .into_iter()
                    .rev()
                    .for_each(|cell| self.destroy(cell, span));
            }
            Value::Buffer(buffer) => self.machine().release_buffer(buffer, span),
            Value::Accessor(accessor) => self.machine.release_accessor(accessor, span),
            _ => {}
        }
    }

    fn release_owner(&mut self, region: RegionId, span: Span) {
        let state = &self.machine.regions[region.0];
        let (owners, deleter) = (state.owners, state.deleter);
        match (self.machine.count(owners, -1), deleter) {
            (Some(0), Some(deleter)) => self.without_handlers(|this| {
                this.models().call_deleter(region, deleter, span);
            }),
            (Some(0), None) => self.delete_region(&Place::start_of(region), span),
            // This pointer may or may not be the last owner.
            (None, Some(_)) => {
                self.machine().escape(&Value::Owner(region), span);
                self.machine().unseen_library_runs(span);
            }
            _ => {}
        }
    }

    /// Evaluates `delete` on a place in a region.
    pub(super) fn delete_region(&mut self, place: &Place, span: Span) {
        let Some(region) = place.region() else {
            return;
        };
        if !matches!(self.machine.graph[region].kind, RegionKind::Usm(_)) {
            return self.destroy_region(region, span);
        }
        // A `Free` inside a host task is not an event, and a user-defined `operator delete` may
        // free USM correctly.
        if self.machine.command.is_some() || self.names_own_delete() {
            return self.machine().publish(&Value::Pointer(place.clone()), span);
        }
        self.machine
            .note_deallocation(place, Deallocator::Host, None, span);
        self.machine.free(region, span);
    }

    fn names_own_delete(&self) -> bool {
        let mut functions = self.sema.entities.functions.iter();
        functions.any(|it| it.syntax.name.last().starts_with("operator delete"))
    }

    pub fn destroy_region(&mut self, region: RegionId, span: Span) {
        let elements = self
            .machine
            .tracked_elements(region)
            .filter(|_| !self.sema.is_scalar(self.machine.regions[region.0].element));
        if let Some(cells) = elements {
            // Clear the contents first, so that an element that owns its own container can't
            // recurse for ever.
            self.machine
                .store
                .set(self.machine.regions[region.0].contents, Value::Unknown);
            self.deeper(span, (), |this| {
                cells
                    .iter()
                    .rev()
                    .for_each(|&cell| this.destroy_contents(cell, span))
            });
        } else {
            let element = self.machine.regions[region.0].element;
            self.models().destroy_untracked(element, span);
        }
        if !self.machine.graph[region].external {
            self.machine.free(region, span);
        }
    }
}
