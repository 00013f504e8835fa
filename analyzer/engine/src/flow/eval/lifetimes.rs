//! Copies, moves, temporaries and destructors.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::RegionId;

use super::CallSite;
use crate::flow::evaluator::Cleanup;
use crate::flow::value::{CellId, ClosureValue, Form, Operand, Place, Value};
use crate::flow::{Evaluator, Mode};
use crate::sema::entities::Local;
use crate::sema::types::Type;

impl Evaluator<'_> {
    /// An operand for a value that the caller owns and gives up.
    pub(in crate::flow) fn temporary(&mut self, ty: Type, value: Value, span: Span) -> Operand {
        let form = match value.owns() || self.class_of(ty).is_some() {
            true => Form::Temporary(self.temporary_cell(ty, value)),
            false => Form::Value(value),
        };
        Operand { ty, form, span }
    }

    /// Only a class keeps its `const` as a temporary.
    pub(super) fn as_prvalue(&self, ty: Type) -> Type {
        ty.unqualified()
            .const_if(ty.is_const() && !self.is_scalar(ty))
    }

    pub(in crate::flow) fn temporary_cell(&mut self, ty: Type, value: Value) -> CellId {
        let cell = self.object_cell(ty, value);
        self.cleanups.push(Cleanup {
            cell,
            is_temporary: true,
            is_claimed: false,
        });
        cell
    }

    pub(in crate::flow) fn object_cell(&mut self, ty: Type, value: Value) -> CellId {
        let cell = self.store.add(ty, value);
        self.adopt_bases(cell);
        cell
    }

    /// Takes over the destruction of a temporary that is still alive.
    pub(in crate::flow) fn claim(&mut self, cell: CellId) -> bool {
        let mut temporaries = self
            .cleanups
            .iter_mut()
            .rev()
            .take_while(|cleanup| cleanup.cell >= cell || cleanup.is_temporary);
        let found = temporaries
            .find(|cleanup| cleanup.cell == cell && cleanup.is_temporary && !cleanup.is_claimed);
        // It stays in the list, whose positions enclosing scopes remember, with nothing to destroy.
        found.map(|cleanup| cleanup.is_claimed = true).is_some()
    }

    /// A value that the caller owns: the temporary itself, or a move or copy of the object.
    pub(in crate::flow) fn take(&mut self, operand: &Operand) -> Value {
        match &operand.form {
            &Form::Temporary(cell) if self.claim(cell) => self.store[cell].value.clone(),
            Form::Value(Value::Unknown) => Value::Unknown,
            Form::Value(list @ Value::List(_)) => {
                self.escape(list, operand.span);
                Value::Unknown
            }
            _ if let Some(copy) = self.copy_by_constructor(operand) => copy,
            Form::Expiring(place)
                if !operand.ty.is_const()
                    && let Some(cell) = self.tracked_cell(place, operand.ty) =>
            {
                match self.peek(operand) {
                    Value::Record(parts) => self.copy_parts(&parts, true, operand.span),
                    value if value.owns() && !matches!(value, Value::Closure(_)) => {
                        self.store.set(cell, Value::Empty);
                        value
                    }
                    value => self.duplicate(value, operand.span),
                }
            }
            _ => {
                let value = self.peek(operand);
                self.duplicate(value, operand.span)
            }
        }
    }

    fn duplicate(&mut self, value: Value, span: Span) -> Value {
        match value {
            Value::Record(parts) => return self.copy_parts(&parts, false, span),
            Value::Container(region) => return Value::Container(self.copy_elements(region, span)),
            Value::Wrapped(cell) => return Value::Wrapped(self.copy_cell(cell, false, span)),
            Value::Closure(closure) if !closure.copies.is_empty() || closure.owns_this => {
                return self.copy_closure(&closure, span);
            }
            Value::Owner(region) => drop(self.count(self.regions[region.0].owners, 1)),
            Value::Buffer(buffer) => self.retain_buffer(buffer),
            Value::Accessor(accessor) => self.retain_accessor(accessor),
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

    pub(in crate::flow) fn copy_cell(&mut self, cell: CellId, moving: bool, span: Span) -> CellId {
        self.work += 1;
        let (ty, place) = (self.store[cell].ty, Place::Cell(cell));
        let value = match &self.store[cell].value {
            Value::Uninitialized if self.store[cell].region.is_none() => Value::Uninitialized,
            _ if self.types.is_reference(ty) => self.cell_value(cell, span),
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
        self.object_cell(ty, value)
    }

    fn copy_closure(&mut self, closure: &ClosureValue, span: Span) -> Value {
        let copy_place = |this: &mut Self, place: &Place| {
            place.cell().map_or(Place::Unknown, |cell| {
                Place::Cell(this.copy_cell(cell, false, span))
            })
        };
        let mut copies = closure.copies.clone();
        for (_, local) in &mut copies {
            if !self.types.is_reference(local.ty) {
                *local = Rc::new(Local {
                    place: copy_place(self, &local.place),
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

    /// Changes a count of handles, and gives the new count where it is known.
    pub(in crate::flow) fn count(&mut self, cell: CellId, change: i128) -> Option<i128> {
        let Value::Integer(count) = &self.store[cell].value else {
            return None;
        };
        let count = count.value()? + change;
        self.store.set(cell, Value::number(count));
        Some(count)
    }

    /// Runs something, then destroys the temporaries that it made.
    pub(in crate::flow) fn full_expression<T>(
        &mut self,
        span: Span,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let start = self.cleanups.len();
        let result = run(self);
        self.end_lifetimes(start, span);
        result
    }

    pub(in crate::flow) fn end_lifetimes(&mut self, start: usize, span: Span) {
        self.destroy_down_to(start, span);
        self.cleanups.truncate(start);
    }

    /// Leaves the list as it is, for the other paths.
    pub(in crate::flow) fn destroy_down_to(&mut self, start: usize, span: Span) {
        for position in (start..self.cleanups.len()).rev() {
            if !self.path.dead && !self.cleanups[position].is_claimed {
                self.destroy(self.cleanups[position].cell, span);
            }
        }
    }

    pub(in crate::flow) fn destroy(&mut self, cell: CellId, span: Span) {
        if self.mode == Mode::Unevaluated {
            return;
        }
        self.destroy_contents(cell, span);
        if let Some(region) = self.store[cell]
            .region
            .filter(|region| self.regions[region.0].element == self.store[cell].ty)
        {
            self.free(region, span);
        }
    }

    fn destroy_contents(&mut self, cell: CellId, span: Span) {
        let ty = self.store[cell].ty;
        if let Value::Record(_) = self.store[cell].value
            && let Some(destructor) = self.body_of(ty).and_then(|body| body.destructor)
        {
            let object = Operand::place(ty.unqualified(), Place::Cell(cell), span);
            self.call_functions(
                &[destructor],
                None,
                Some(&object),
                &[],
                &CallSite::at(span).without_dispatch(),
            );
        }
        if self.store[cell].value.owns() && !self.types.is_reference(ty) {
            self.release(self.store[cell].value.clone(), span);
        }
    }

    /// Ends the ownership of a value.
    pub(in crate::flow) fn release(&mut self, value: Value, span: Span) {
        match value {
            Value::Record(parts) => parts
                .iter()
                .rev()
                .for_each(|&part| self.destroy_contents(part, span)),
            Value::Container(region) => self.destroy_region(region, span),
            Value::Owner(region) if self.count(self.regions[region.0].owners, -1) == Some(0) => {
                self.destroy_region(region, span)
            }
            Value::Wrapped(cell) => self.destroy(cell, span),
            Value::Closure(closure) => {
                let owned = closure
                    .copies
                    .iter()
                    .filter(|(_, local)| !self.types.is_reference(local.ty))
                    .map(|(_, local)| local.place.clone());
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
            Value::Buffer(buffer) => self.release_buffer(buffer, span),
            Value::Accessor(accessor) => self.release_accessor(accessor, span),
            _ => {}
        }
    }

    pub(in crate::flow) fn destroy_region(&mut self, region: RegionId, span: Span) {
        let elements = self
            .tracked_elements(region)
            .filter(|_| !self.is_scalar(self.regions[region.0].element));
        if let Some(cells) = elements {
            // Forgotten first, so that an element that owns its own container ends.
            self.store
                .set(self.regions[region.0].contents, Value::Unknown);
            self.deeper(span, (), |this| {
                cells
                    .iter()
                    .rev()
                    .for_each(|&cell| this.destroy_contents(cell, span))
            });
        }
        if !self.graph[region].external {
            self.free(region, span);
        }
    }
}
