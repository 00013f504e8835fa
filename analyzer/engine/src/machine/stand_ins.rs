//! Stand-ins: symbolic values and objects that are created on demand for what is unknown.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::size::{Size, Variable};
use syclcheck_graph::{Event, Object, RegionKind, Target};

use super::value::{CellId, ClosureValue, Form, Operand, Place, Value};
use super::{Driver, Machine, State};
use crate::library::Class;
use crate::sema::types::{Type, TypeKind};

impl State {
    /// Whether the operand has an unknown type, but came from library code that gave it nothing of
    /// the program's.
    pub fn is_inert(&self, operand: &Operand) -> bool {
        let value = match (&operand.form, operand.cell()) {
            (Form::Value(value), _) => Some(value),
            (_, cell) => cell.map(|cell| &self.store[cell].value),
        };
        operand.ty.is_unknown() && value == Some(&Value::Empty)
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// The cell's value. An unknown one is given a stand-in that later reads share.
    pub fn cell_value(&mut self, cell: CellId, span: Span) -> Value {
        let is_float = |ty: Type| ty.builtin().is_some_and(Builtin::is_float);
        if matches!(self.store[cell].value, Value::Unknown) && !is_float(self.store[cell].ty) {
            let (mark, ty, born, external) = (
                self.store.mark(),
                self.store[cell].ty,
                self.store[cell].born,
                self.store[cell].external,
            );
            let element = self.types().element(ty);
            // Compute the layout first, since that may evaluate constants.
            self.sema().layout(element);
            let element_mark = self.element_mark(cell);
            let varies = element_mark.is_some_and(|it| it.varies);
            let is_given = external
                && !varies
                && !self.control.is_widened(Some(cell))
                && self.tables().class_of(ty).is_none();
            // An array may hold a queue that the run has stored there.
            let may_be_own = element_mark.is_some()
                && self.kept.own_queue
                && [ty, element]
                    .map(|it| self.types().library_class(it))
                    .contains(&Some(Class::Queue));
            let mut make = || self.stand_in(ty, external && !may_be_own, span);
            let value = if is_given {
                Variable::as_given(make)
            } else {
                make()
            };
            self.store.backdate(mark, born, true);
            let value = self.named(value, &Place::Cell(cell));
            // The rules assume that an object in a loop's body is the same in each iteration.
            if varies
                && matches!(
                    value,
                    Value::Pointer(Place::Memory(_))
                        | Value::Container(_)
                        | Value::View(..)
                        | Value::Buffer(_)
                )
            {
                self.escape(&value, span);
            }
            self.store.overwrite(cell, value);
            self.adopt_bases(cell);
        }
        self.store[cell].value.clone()
    }

    /// An unknown value of the type, with fresh symbols and objects. Unless it comes `from_caller`,
    /// it may alias something that the run already knows.
    pub fn stand_in(&mut self, ty: Type, from_caller: bool, span: Span) -> Value {
        let on_host = self.command.is_none();
        let region = |this: &mut Self, length: Option<u64>| {
            let region = this.add_region(
                RegionKind::Unknown,
                this.types().element(ty),
                length.map(Size::from),
                span,
            );
            this.regions[region.0].is_given = from_caller;
            if !from_caller {
                this.emit(Event::Escape(Object::Region(region)), span);
                this.blind_spots.untraced.insert(region);
            }
            region
        };
        match (
            self.types().kind(ty).clone(),
            self.types().library_class(ty),
        ) {
            (TypeKind::Builtin(builtin), _) if builtin.is_integer() => {
                Value::Integer(if builtin.is_unsigned() {
                    Size::unknown_count()
                } else {
                    Size::unknown()
                })
            }
            (TypeKind::Enum(_), _) => Value::Integer(Size::unknown()),
            (TypeKind::Pointer(to), _)
                if (self.tables().class_of(to).is_some()
                    || self.types().library_class(to) == Some(Class::Queue))
                    && from_caller
                    && !self.sema().is_plain_data(to) =>
            {
                Value::Pointer(Place::Cell(self.store.add(to, Value::Unknown)))
            }
            (TypeKind::Pointer(_), _) if on_host => Value::Pointer(Place::at(
                Target::Region(region(self, None)),
                Some(Size::unknown_count()),
            )),
            (TypeKind::Reference(to), _) => {
                Value::Pointer(Place::Cell(self.store.add(to, Value::Unknown)))
            }
            (TypeKind::Array(_, length), _) if on_host => Value::Container(region(self, length)),
            (TypeKind::Class(_), _) => self.blank_record(ty, Value::Unknown),
            (TypeKind::Closure(id), _) if !self.mode.is_live() => {
                let (scope, this) = (
                    self.tables().entities[id].scope,
                    self.tables().entities[id].this,
                );
                let this = this.map(|ty| {
                    Operand::place(ty, Place::Cell(self.store.add(ty, Value::Unknown)), span)
                });
                Value::Closure(Rc::new(ClosureValue {
                    id,
                    scope,
                    copies: Vec::new(),
                    this,
                    owns_this: false,
                }))
            }
            (_, Some(Class::SharedPointer | Class::UniquePointer | Class::Span))
                if from_caller && on_host =>
            {
                let element = self.types().element(ty);
                let pointer = self.types_mut().pointer(element);
                match (
                    self.stand_in(pointer, true, span),
                    self.types().library_class(ty),
                ) {
                    (Value::Pointer(start), Some(Class::Span)) => {
                        Value::View(start, Size::unknown_count())
                    }
                    (start, _) => start,
                }
            }
            (_, Some(Class::Pair | Class::Tuple)) => self.blank_record(ty, Value::Unknown),
            (_, Some(Class::Vector)) if on_host => Value::Container(region(self, None)),
            (_, Some(Class::Array)) if on_host => Value::Container(region(
                self,
                self.types()
                    .value_argument(ty, 1)
                    .and_then(|length| length.try_into().ok()),
            )),
            (_, Some(class)) => self.driver.library_stand_in(class, ty, from_caller, span),
            _ => Value::Unknown,
        }
    }

    pub fn blank_record(&mut self, ty: Type, filler: Value) -> Value {
        match self.sema().part_types(ty) {
            Some(types) => Value::Record(
                types
                    .into_iter()
                    .map(|ty| self.store.add(ty, filler.clone()))
                    .collect(),
            ),
            None => Value::Unknown,
        }
    }

    /// Links the record's base subobjects back to it, for downcasts and virtual calls.
    pub fn adopt_bases(&mut self, cell: CellId) {
        let ty = self.store[cell].ty;
        if let Some(body) = self.sema().body_of(ty)
            && !body.bases.is_empty()
            && let Value::Record(parts) = self.store[cell].value.clone()
        {
            parts
                .iter()
                .take(body.bases.len())
                .for_each(|&base| self.store[base].derived = Some(cell));
        }
    }

    pub fn unknown_result(&mut self, ty: Type, span: Span) -> Operand {
        match self.types().is_reference(ty) {
            true => self.returned(ty, Value::Unknown, span),
            false => self.temporary(self.tables().as_prvalue(ty), Value::Unknown, span),
        }
    }
}
