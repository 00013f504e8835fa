//! What each effect of an unseen call does to its operand.

use syclcheck_graph::AccessKind;

use super::{Language, Models};
use crate::library::{Class, Effect};
use crate::machine::value::{Form, Operand, Place, Value};
use crate::sema::types::TypeKind;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub fn apply(&mut self, effect: Effect, operand: &Operand) {
        self.note_aspect(operand);
        let is_number = effect < Effect::Write && self.proxied(operand).is_some();
        match effect {
            _ if is_number => drop(self.cpp.number(operand)),
            Effect::Value | Effect::Read => self.read_operand(effect, operand),
            Effect::Write => self.write_operand(operand),
            Effect::Keep => {
                self.lose_operand(operand);
                let value = self.copy_for_unseen_code(operand);
                self.machine().escape(&value, operand.span);
            }
            Effect::Any => self.machine().escape_operand(operand),
        }
    }

    pub fn apply_to_all(&mut self, effect: Effect, operands: &[Operand]) {
        operands
            .iter()
            .for_each(|operand| self.apply(effect, operand));
    }

    /// Reads the operand, and leaves a copy where any later code may find it.
    pub fn publish(&mut self, operand: &Operand) {
        let value = self.copy_for_unseen_code(operand);
        self.machine().publish(&value, operand.span);
    }

    /// The part of a copy that unseen code could misuse: nothing, if it holds only numbers.
    fn copy_for_unseen_code(&mut self, operand: &Operand) -> Value {
        let is_plain = self.sema().is_plain_data(operand.ty);
        match self.types().kind(operand.ty) {
            TypeKind::Array(..) if operand.form == Form::Value(Value::Empty) => Value::Empty,
            TypeKind::Array(..) => Value::Pointer(self.machine().pointer(operand)),
            _ if is_plain => {
                self.read_operand(Effect::Value, operand);
                Value::Empty
            }
            _ => self.machine().peek(operand),
        }
    }

    fn read_operand(&mut self, effect: Effect, operand: &Operand) {
        let span = operand.span;
        let is_address = effect == Effect::Value && self.tables().points(operand.ty);
        let start = match self
            .machine()
            .elements(operand)
            .filter(|(start, _)| *start != Place::Unknown)
        {
            Some((start, _)) => start,
            None => match self.machine().peek(operand) {
                Value::Pointer(_) | Value::Owner(_) if effect == Effect::Value => return,
                Value::Pointer(place) => place,
                Value::Owner(region) => Place::start_of(region),
                Value::Container(region) if self.planning.is_on => Place::start_of(region),
                Value::List(elements) => return self.apply_to_all(effect, &elements),
                Value::Record(_) if self.sema().is_plain_data(operand.ty) => return,
                Value::Queue(_) | Value::Handler(_) | Value::Event(_) => return,
                other => return self.machine().escape(&other, span),
            },
        };
        let is_private = matches!(start, Place::Cell(cell) if self.store[cell].region.is_none());
        if !is_address && !is_private {
            self.machine()
                .use_range(&start, AccessKind::Read, None, span);
        }
    }

    fn write_operand(&mut self, operand: &Operand) {
        let (ty, span) = (operand.ty, operand.span);
        if self.tables().points(ty) {
            let element = self.types().element(ty);
            let is_nothing = matches!(operand.form, Form::Value(Value::Null | Value::Empty));
            if !is_nothing {
                let kind = if element.is_const() {
                    AccessKind::Read
                } else {
                    AccessKind::Unknown
                };
                let start = self.machine().pointer(operand);
                self.machine().use_range(&start, kind, None, span);
            }
        } else if !operand.is_lvalue() {
            self.apply(Effect::Keep, operand);
        } else if self.tables().is_scalar(ty)
            && let Some(place) = operand.as_place()
        {
            self.machine()
                .touch_object(&place, ty, AccessKind::Unknown, span);
            self.machine().replace(&place, ty, Value::Unknown, span);
        } else if !matches!(
            self.types().library_class(ty),
            Some(Class::Inert | Class::HostOnly)
        ) || (operand.cell()).is_some_and(|cell| self.store[cell].value.owns())
        {
            self.machine().escape_operand(operand);
        }
    }
}
