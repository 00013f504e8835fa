//! Objects in cells: temporaries, and the bases and members of records.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::Part;

use super::value::{CellId, Form, Location, Operand, Place, Value};
use super::{Driver, Machine, State};
use crate::sema::entities::Constness;
use crate::sema::types::{Type, TypeKind};

#[derive(Clone, Copy)]
pub struct Cleanup {
    pub cell: CellId,
    pub is_temporary: bool,
    /// Something else has taken over the value, and will destroy it.
    pub is_claimed: bool,
}

impl State {
    /// Takes over the destruction of a temporary that is still alive.
    pub fn claim(&mut self, cell: CellId) -> bool {
        let mut temporaries = self
            .cleanups
            .iter_mut()
            .rev()
            .take_while(|cleanup| cleanup.cell >= cell || cleanup.is_temporary);
        let found = temporaries
            .find(|cleanup| cleanup.cell == cell && cleanup.is_temporary && !cleanup.is_claimed);
        // The entry stays in the list with nothing to destroy, since enclosing scopes remember
        // indices into it.
        found.map(|cleanup| cleanup.is_claimed = true).is_some()
    }

    pub fn external_cell(&mut self, ty: Type) -> CellId {
        let cell = self.store.add(ty, Value::Unknown);
        self.store[cell].external = true;
        cell
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// An operand for a value that the caller owns and gives up.
    pub fn temporary(&mut self, ty: Type, value: Value, span: Span) -> Operand {
        let form = match value.owns() || self.tables().class_of(ty).is_some() {
            true => Form::Temporary(self.temporary_cell(ty, value)),
            false => Form::Value(value),
        };
        Operand { ty, form, span }
    }

    pub fn temporary_cell(&mut self, ty: Type, value: Value) -> CellId {
        let cell = self.object_cell(ty, value);
        self.cleanups.push(Cleanup {
            cell,
            is_temporary: true,
            is_claimed: false,
        });
        cell
    }

    pub fn object_cell(&mut self, ty: Type, value: Value) -> CellId {
        let cell = self.store.add(ty, value);
        self.adopt_bases(cell);
        cell
    }

    pub fn tuple_element(&mut self, tuple: &Operand, position: usize, span: Span) -> Operand {
        let Some(&ty) = self
            .sema()
            .part_types(tuple.ty)
            .as_deref()
            .and_then(|parts| parts.get(position))
        else {
            return self.unknown_part(tuple, &[], span);
        };
        let whole = self.materialize(tuple);
        let place = self.part(&whole, tuple.ty, position, span);
        self.member_at(tuple, place, ty, span)
    }

    pub fn member_at(&mut self, whole: &Operand, place: Place, ty: Type, span: Span) -> Operand {
        if !self.types().is_reference(ty) {
            let form = match whole.is_lvalue() {
                true => Form::Place(place),
                false => Form::Expiring(place),
            };
            return Operand {
                ty: ty.const_if(whole.ty.is_const()),
                form,
                span,
            };
        }
        let referent = match self.value_at(&place, ty, span) {
            Value::Pointer(referent) => referent,
            _ => Place::Unknown,
        };
        Operand::place(self.types().referee(ty), referent, span)
    }

    /// The operand's place; a value gets a temporary one.
    pub fn materialize(&mut self, operand: &Operand) -> Place {
        match &operand.form {
            Form::Value(value) => Place::Cell(self.temporary_cell(operand.ty, value.clone())),
            _ => operand.as_place().unwrap_or(Place::Unknown),
        }
    }

    /// The base or member at this position of the record at `whole`.
    pub fn part(&mut self, whole: &Place, ty: Type, position: usize, span: Span) -> Place {
        let tracked = whole
            .cell()
            .filter(|&cell| self.store[cell].ty.unqualified() == ty.unqualified());
        let cell = match tracked.map(|cell| self.cell_value(cell, span)) {
            Some(Value::Record(parts)) => parts.get(position).copied(),
            _ => None,
        };
        match (whole, cell) {
            (Place::Memory(_), _) => {
                self.somewhere_in(whole, ty, Part::Member(position as u32), cell)
            }
            (_, Some(cell)) => {
                self.store[cell].member_of = tracked;
                Place::Cell(cell)
            }
            (_, None) => {
                self.escape_place(whole, true, span);
                Place::Unknown
            }
        }
    }

    /// A place inside the object in memory at `whole`.
    pub fn somewhere_in(
        &mut self,
        whole: &Place,
        ty: Type,
        part: Part,
        cell: Option<CellId>,
    ) -> Place {
        let Place::Memory(location) = whole else {
            return Place::Unknown;
        };
        let size = self.sema().size_of(ty);
        let offset = location
            .offset
            .clone()
            .filter(|_| location.inside.or(size).is_some());
        Place::Memory(Rc::new(Location {
            cell,
            offset,
            inside: location.inside.or(size).or(Some(1)),
            member: location.member.iter().copied().chain([part]).collect(),
            ..(**location).clone()
        }))
    }

    /// A member or element of an object whose type is unknown.
    pub fn unknown_part(&mut self, owner: &Operand, indices: &[Operand], span: Span) -> Operand {
        self.taint(Constness::Unknown);
        for index in indices {
            let key = self.peek(index);
            self.escape(&key, index.span);
        }
        let place = match owner.as_place() {
            Some(whole @ Place::Memory(_)) => {
                self.somewhere_in(&whole, owner.ty, Part::Element(None), None)
            }
            _ => {
                self.escape_operand(owner);
                Place::Unknown
            }
        };
        Operand::place(Type::UNKNOWN, place, span)
    }

    /// The same object as its base or its derived class.
    pub fn view_as(&mut self, place: Place, from: Type, to: Type) -> Place {
        if from == Type::VOID {
            self.track_raw_memory(&place, to);
        }
        if from.unqualified() == to.unqualified()
            || self.tables().class_of(from).is_none()
            || self.tables().class_of(to).is_none()
        {
            return place;
        }
        let pointee = self.pointee(&place, from);
        if let Some(path) = self.sema().base_path(from, to) {
            if !self.sema().is_only_path(from, &path, to) {
                self.escape_place(&place, true, Span::default());
                return Place::Unknown;
            }
            let part = |(place, ty): (Place, Type), position: usize| {
                let base = self
                    .sema()
                    .part_types(ty)
                    .and_then(|parts| parts.get(position).copied())
                    .unwrap_or(Type::UNKNOWN);
                (self.part(&place, ty, position, Span::default()), base)
            };
            return path.into_iter().fold((pointee, from), part).0;
        }
        let mut wholes = std::iter::successors(pointee.cell(), |&cell| self.store[cell].derived);
        match (
            wholes.find(|&cell| self.store[cell].ty.unqualified() == to.unqualified()),
            &place,
        ) {
            (Some(whole), _) => Place::Cell(whole),
            (None, Place::Cell(_)) => {
                self.escape_place(&place, true, Span::default());
                Place::Unknown
            }
            (None, _) => place,
        }
    }

    pub fn address_of(&mut self, operand: &Operand) -> Operand {
        let value = match &operand.form {
            _ if operand.ty.is_invalid() => return operand.clone(),
            Form::Value(functions @ Value::Functions(..)) => {
                return Operand::value(Type::UNKNOWN, functions.clone(), operand.span);
            }
            _ => operand.as_place().map_or(Value::Unknown, Value::Pointer),
        };
        Operand::value(self.types_mut().pointer(operand.ty), value, operand.span)
    }

    pub fn dereference(&mut self, pointer: &Operand, span: Span) -> Operand {
        if let Form::Value(Value::Functions(..)) = pointer.form {
            return pointer.clone();
        }
        let (ty, place) = (self.types().element(pointer.ty), self.pointer(pointer));
        Operand::place(ty, self.pointee(&place, ty), span)
    }

    /// The operand for a value that a function of this return type returned.
    pub fn returned(&mut self, ty: Type, value: Value, span: Span) -> Operand {
        let place = |value| {
            if let Value::Pointer(place) = value {
                place
            } else {
                Place::Unknown
            }
        };
        match *self.types().kind(ty) {
            TypeKind::Reference(to) => Operand::place(to, place(value), span),
            TypeKind::RvalueReference(to) => Operand {
                ty: to,
                form: Form::Expiring(place(value)),
                span,
            },
            _ if value == Value::Empty
                && ty != Type::VOID
                && self.tables().is_scalar(ty)
                && !self.types().is_pointer(ty) =>
            {
                Operand::of_type(ty, span)
            }
            _ => self.temporary(self.tables().as_prvalue(ty), value, span),
        }
    }
}
