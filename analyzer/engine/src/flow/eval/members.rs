//! Member access.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Builtin, Expr, ExprKind, Name};

use crate::flow::Evaluator;
use crate::flow::value::{CellId, Form, Location, Operand, Place, Value};
use crate::library::Class;
use crate::sema::entities::{ClassId, Constness, Entity};
use crate::sema::types::Type;

/// How many `operator->` calls one arrow may go through.
const MAX_ARROWS: usize = 8;

impl<'a> Evaluator<'a> {
    /// What stands before the dot, or what the pointer before the arrow points at.
    pub(super) fn member_owner(&mut self, object: &'a Expr, arrow: bool) -> Operand {
        let mut operand = self.evaluate(object);
        if !arrow {
            return operand;
        }
        for _ in 0..MAX_ARROWS {
            match self
                .class_of(operand.ty)
                .and_then(|_| self.overloaded("->", std::slice::from_ref(&operand), object.span))
            {
                Some(pointer) => operand = pointer,
                None => break,
            }
        }
        self.dereference(&operand, object.span)
    }

    pub(super) fn member_entity(&mut self, owner: Type, name: &'a Name) -> Entity {
        match name.segments.len() {
            1 => self.find_in_type(owner, name.last()),
            _ => self.lookup(name, self.scope),
        }
    }

    pub(super) fn evaluate_member(
        &mut self,
        object: &'a Expr,
        arrow: bool,
        name: &'a Name,
    ) -> Operand {
        let before = self.constant.constness;
        let owner = self.member_owner(object, arrow);
        let entity = self.member_entity(owner.ty, name);
        if matches!(
            entity,
            Entity::Static(_) | Entity::Constant(..) | Entity::Enumerator(..)
        ) {
            self.constant.constness = before;
        }
        self.member_operand(&owner, entity, name)
    }

    pub(super) fn member_operand(
        &mut self,
        owner: &Operand,
        entity: Entity,
        name: &'a Name,
    ) -> Operand {
        match (
            entity,
            self.types.library_class(owner.ty),
            name.last().as_str(),
        ) {
            (Entity::Field(class, position), ..) => self.field(owner, class, position, name.span),
            (_, Some(Class::Pair), "first") => self.tuple_element(owner, 0, name.span),
            (_, Some(Class::Pair), "second") => self.tuple_element(owner, 1, name.span),
            (
                entity @ (Entity::Static(_)
                | Entity::Constant(..)
                | Entity::Enumerator(..)
                | Entity::Missing),
                ..,
            ) => self.entity_operand(entity, name),
            _ => self.unknown_part(owner, &[], name.span),
        }
    }

    pub(super) fn field(
        &mut self,
        object: &Operand,
        class: ClassId,
        position: usize,
        span: Span,
    ) -> Operand {
        let (owner, Some(body)) = (self.entities[class].ty, self.class_body(class)) else {
            return Operand::unknown(span);
        };
        let Some(field) = body.fields.get(position) else {
            return Operand::unknown(span);
        };
        let whole = self.materialize(object);
        let whole = self.view_as(whole, object.ty, owner);
        let place = self.part(&whole, owner, body.bases.len() + position, span);
        let ty = if body.syntax.union {
            field.ty.volatile()
        } else {
            field.ty
        };
        let mut member = self.member_at(object, place, ty, span);
        if field.syntax.specifiers.is_mutable {
            member.ty = member.ty.without_const();
        }
        if let Some(width) = &field.syntax.bit_width {
            self.last_bit_field = Some((span, self.constant_integer(width, body.scope)));
        }
        if body.syntax.union || field.syntax.bit_width.is_some() {
            member.ty = field.ty.const_if(object.ty.is_const());
            member
                .cell()
                .into_iter()
                .for_each(|cell| self.clobber(cell, span));
        }
        member
    }

    /// An operand of arithmetic, where a bit-field that `int` can hold is one.
    pub(super) fn evaluate_promoted(&mut self, expr: &'a Expr) -> Operand {
        let operand = self.evaluate(expr);
        let (ExprKind::Name(name) | ExprKind::Member { name, .. }) = &expr.kind else {
            return operand;
        };
        let Some((_, width)) = self.last_bit_field.take().filter(|it| it.0 == name.span) else {
            return operand;
        };
        let ty = match (operand.ty.builtin(), width) {
            (None, _) | (_, Some(33..)) => return operand,
            (_, None) => Type::UNKNOWN,
            (Some(builtin), Some(32)) if builtin.is_unsigned() => Type::of(Builtin::UnsignedInt),
            _ => Type::INT,
        };
        self.cast(operand, ty, expr.span)
    }

    pub(in crate::flow) fn tuple_element(
        &mut self,
        tuple: &Operand,
        position: usize,
        span: Span,
    ) -> Operand {
        let Some(&ty) = self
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

    fn member_at(&mut self, whole: &Operand, place: Place, ty: Type, span: Span) -> Operand {
        if !self.types.is_reference(ty) {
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
        Operand::place(self.types.referee(ty), referent, span)
    }

    /// The operand's place; a value gets a temporary one.
    pub(in crate::flow) fn materialize(&mut self, operand: &Operand) -> Place {
        match &operand.form {
            Form::Value(value) => Place::Cell(self.temporary_cell(operand.ty, value.clone())),
            _ => operand.as_place().unwrap_or(Place::Unknown),
        }
    }

    /// The base or member at this position of the record at `whole`.
    pub(in crate::flow) fn part(
        &mut self,
        whole: &Place,
        ty: Type,
        position: usize,
        span: Span,
    ) -> Place {
        let tracked = whole
            .cell()
            .filter(|&cell| self.store[cell].ty.unqualified() == ty.unqualified());
        let cell = match tracked.map(|cell| self.cell_value(cell, span)) {
            Some(Value::Record(parts)) => parts.get(position).copied(),
            _ => None,
        };
        match (whole, cell) {
            (Place::Memory(_), _) => self.somewhere_in(whole, ty, cell),
            (_, Some(cell)) => Place::Cell(cell),
            (_, None) => {
                self.escape_place(whole, true, span);
                Place::Unknown
            }
        }
    }

    /// A place inside the object in memory at `whole`.
    pub(in crate::flow) fn somewhere_in(
        &mut self,
        whole: &Place,
        ty: Type,
        cell: Option<CellId>,
    ) -> Place {
        let Place::Memory(location) = whole else {
            return Place::Unknown;
        };
        let size = self.size_of(ty);
        let offset = location
            .offset
            .clone()
            .filter(|_| location.inside.or(size).is_some());
        Place::Memory(Rc::new(Location {
            cell,
            offset,
            inside: location.inside.or(size).or(Some(1)),
            ..(**location).clone()
        }))
    }

    /// A member or element of an object whose type is not understood.
    pub(in crate::flow) fn unknown_part(
        &mut self,
        owner: &Operand,
        indices: &[Operand],
        span: Span,
    ) -> Operand {
        self.taint(Constness::Unknown);
        for index in indices {
            let key = self.peek(index);
            self.escape(&key, index.span);
        }
        let place = match owner.as_place() {
            Some(whole @ Place::Memory(_)) => self.somewhere_in(&whole, owner.ty, None),
            _ => {
                self.escape_operand(owner);
                Place::Unknown
            }
        };
        Operand::place(Type::UNKNOWN, place, span)
    }
}
