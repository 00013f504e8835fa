//! Text as a region of tracked characters.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Builtin, Symbol};
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, RegionId, RegionKind};

use super::Concrete;
use crate::machine::value::{Operand, Place, Value};
use crate::models::Language;
use crate::sema::types::Type;

/// A longer text has no known value.
const MAX_CHARACTERS: usize = 4096;

impl<'a, L: Language<'a>> Concrete<'_, 'a, L> {
    pub(super) fn character(&self) -> Type {
        Type::of(self.tables().model.of_keyword(Builtin::Char))
    }

    /// Memory that holds the text and a zero after it. `element` is `char` or `const char`.
    pub(super) fn new_text(&mut self, text: &[u8], element: Type, span: Span) -> RegionId {
        let length = Size::from(text.len() as u64 + 1);
        let region = (self.machine()).add_region(
            RegionKind::Heap,
            element.unqualified(),
            Some(length),
            span,
        );
        if let Some(ty) = element.builtin().filter(|_| text.len() <= MAX_CHARACTERS) {
            let values = text.iter().chain(&[0]);
            let values = values.map(|&byte| Value::number(ty.wrap(byte.into())));
            let cells = values.map(|value| self.store.add(element, value)).collect();
            let contents = self.regions[region.0].contents;
            self.store.overwrite(contents, Value::Record(cells));
        }
        region
    }

    /// The value of a string literal.
    pub fn literal(&mut self, text: Symbol, span: Span) -> Option<Value> {
        if self.command.is_some() || self.mode.constant_required {
            return None;
        }
        let region = match self.planning.literals.get(&text) {
            Some(&region) => region,
            None => {
                let element = self.character().constant();
                let region = self.new_text(text.as_str().as_bytes(), element, span);
                self.planning.literals.insert(text, region);
                region
            }
        };
        let length = Size::from(text.as_str().len() as u64 + 1);
        Some(Value::View(Place::start_of(region), length))
    }

    /// What a pointer points to, or a string holds.
    pub(super) fn text_of(&mut self, operand: &Operand) -> Option<Vec<u8>> {
        if self.is_string(operand.ty) {
            let region = self.characters_of(operand)?;
            let text = self.text_at(&Place::start_of(region), operand.span)?;
            // A string may hold zeros.
            return (text.len() + 1 == self.tracked_elements(region)?.len()).then_some(text);
        }
        let start = self.start_of(operand)?;
        self.text_at(&start, operand.span)
    }

    pub(super) fn start_of(&mut self, pointer: &Operand) -> Option<Place> {
        (self.tables().points(pointer.ty)).then(|| self.machine().pointer(pointer))
    }

    /// The text up to the first zero.
    pub(super) fn text_at(&mut self, start: &Place, span: Span) -> Option<Vec<u8>> {
        let (Place::Memory(location), Some(region)) = (start, start.region()) else {
            return None;
        };
        let is_text = self.regions[region.0].element.builtin()?.bytes() == 1;
        let offset = location.offset.as_ref()?.value()?;
        let cells =
            (self.tracked_elements(region)).filter(|_| is_text && location.inside.is_none())?;
        let mut text = Vec::new();
        for &cell in cells.get(usize::try_from(offset).ok()?..)? {
            let Value::Integer(character) = &self.store[cell].value else {
                return None;
            };
            match character.value()? as u8 {
                0 => {
                    let bytes = Size::from(text.len() as u64 + 1);
                    (self.machine()).use_range(start, AccessKind::Read, Some(bytes), span);
                    return Some(text);
                }
                byte => text.push(byte),
            }
        }
        None
    }

    pub(super) fn further(&mut self, start: &Place, characters: usize, span: Span) -> Place {
        let (count, element) = (Size::from(characters as u64), self.character());
        self.machine().advance(start, &count, element, span)
    }

    /// A `char *`, or a `const char *`. None stands for a null pointer.
    pub(super) fn text_pointer(
        &mut self,
        to: Option<Place>,
        is_const: bool,
        span: Span,
    ) -> Operand {
        let element = self.character().const_if(is_const);
        let ty = self.types_mut().pointer(element);
        Operand::value(ty, to.map_or(Value::Null, Value::Pointer), span)
    }

    /// `*pointer = value`, unless the pointer is null.
    pub(super) fn store_through(&mut self, pointer: &Operand, value: Operand) {
        if self.tables().points(pointer.ty) && self.machine().peek(pointer) != Value::Null {
            let target = self.machine().dereference(pointer, pointer.span);
            self.cpp.assign(None, target, value, pointer.span);
        }
    }
}

/// Where the part first occurs in the text.
pub(super) fn position(text: &[u8], part: &[u8]) -> Option<usize> {
    (0..=text.len()).find(|&at| text[at..].starts_with(part))
}

pub(super) fn last_position(text: &[u8], part: &[u8]) -> Option<usize> {
    (0..=text.len()).rfind(|&at| text[at..].starts_with(part))
}
