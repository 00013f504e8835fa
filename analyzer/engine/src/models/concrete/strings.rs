//! `std::string` and `std::string_view`, as containers of their characters and a zero.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator as Op, Builtin};
use syclcheck_graph::size::Size;
use syclcheck_graph::{RegionId, RegionKind};

use super::text::{last_position, position};
use super::{Concrete, number};
use crate::library::Class;
use crate::machine::value::{Operand, Place, Value};
use crate::models::Language;
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Concrete<'_, 'a, L> {
    pub(super) fn is_string(&self, ty: Type) -> bool {
        let item = self.types().library_item(ty);
        item.is_some_and(|it| matches!(it.name, "string" | "string_view"))
    }

    pub(super) fn characters_of(&mut self, string: &Operand) -> Option<RegionId> {
        match self
            .is_string(string.ty)
            .then(|| self.machine().peek(string))
        {
            Some(Value::Container(region)) => Some(region),
            _ => None,
        }
    }

    fn new_string(&mut self, text: &[u8], span: Span) -> Value {
        let element = self.character();
        Value::Container(self.new_text(text, element, span))
    }

    fn temporary_string(&mut self, ty: Type, text: &[u8], span: Span) -> Operand {
        let value = self.new_string(text, span);
        self.machine().temporary(ty.unqualified(), value, span)
    }

    /// Constructs a string, a string stream or a vector of strings with known contents.
    pub fn construct(&mut self, ty: Type, operands: &[Operand], span: Span) -> Option<Value> {
        match operands {
            _ if self.command.is_some() || self.mode.constant_required => None,
            [] if self.is_string(ty) => Some(self.new_string(b"", span)),
            [source] if self.is_string(ty) => {
                let text = self.text_of(source)?;
                Some(self.new_string(&text, span))
            }
            [source] if self.is_string_stream(ty) => self.construct_stream(source, span),
            [first, last] if self.types().library_class(ty) == Some(Class::Vector) => {
                self.construct_words(self.types().element(ty), first, last, span)
            }
            _ if self.types().library_item(ty)?.name == "option" => {
                Some(self.construct_option(operands))
            }
            _ => None,
        }
    }

    /// `std::vector<std::string>(argv + 1, argv + argc)`.
    fn construct_words(
        &mut self,
        element: Type,
        first: &Operand,
        last: &Operand,
        span: Span,
    ) -> Option<Value> {
        let word = self.types().element(first.ty);
        if !self.types().is_pointer(word) || self.types().element(word).builtin()?.bytes() > 1 {
            return None;
        }
        let words = self.elements_between(first, last, span)?;
        let count = Size::from(words.len() as u64);
        let region = self.new_elements(RegionKind::Heap, element, count, Some(&words), span);
        Some(Value::Container(region))
    }

    /// A member that has no model here may change the string.
    pub fn method(
        &mut self,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let region = self.characters_of(object)?;
        let result = self.string_method(object, region, method, operands, span);
        if result.is_none() && !object.ty.is_const() {
            self.machine().forget_contents(region, span);
        }
        result
    }

    fn string_method(
        &mut self,
        object: &Operand,
        region: RegionId,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let (text, start) = (self.text_of(object)?, Place::start_of(region));
        let is_const = object.ty.is_const();
        let truth = |holds: bool| number(Builtin::Bool, holds.into(), span);
        let at = match (method, operands) {
            ("size" | "length", []) => {
                return Some(Operand::count(Some((text.len() as u64).into()), span));
            }
            ("empty", []) => return Some(truth(text.is_empty())),
            ("c_str", []) => return Some(self.text_pointer(Some(start), true, span)),
            ("data" | "begin", []) => return Some(self.text_pointer(Some(start), is_const, span)),
            ("end", []) => {
                let end = self.further(&start, text.len(), span);
                return Some(self.text_pointer(Some(end), is_const, span));
            }
            ("starts_with", [part]) => {
                return Some(truth(text.starts_with(&self.text_or_character(part)?)));
            }
            ("substr", _) => {
                let part = self.part_of(&text, operands)?;
                return Some(self.temporary_string(object.ty, part, span));
            }
            ("compare", [bounds @ .., other]) => {
                let (part, other) = (self.part_of(&text, bounds)?, self.text_of(other)?);
                return Some(number(Builtin::Int, part.cmp(&other[..]) as i128, span));
            }
            ("find" | "rfind", [part, from @ ..]) if from.len() < 2 => {
                let part = self.text_or_character(part)?;
                return self.find(&text, &part, method == "rfind", from.first(), span);
            }
            ("front", []) => 0,
            ("back", []) => text.len().checked_sub(1)?,
            ("operator[]" | "at", [index]) => usize::try_from(self.known_integer(index)?).ok()?,
            _ => return None,
        };
        let place = Some(self.further(&start, at, span)).filter(|_| at <= text.len())?;
        let pointer = self.text_pointer(Some(place), is_const, span);
        Some(self.machine().dereference(&pointer, span))
    }

    /// A substring, by an optional position and length.
    fn part_of<'t>(&mut self, text: &'t [u8], bounds: &[Operand]) -> Option<&'t [u8]> {
        let mut bound = |at: usize, default: usize| match bounds.get(at) {
            Some(given) => Some(self.known_integer(given)? as usize),
            None => Some(default),
        };
        let (start, length) = (bound(0, 0)?, bound(1, usize::MAX)?);
        let rest = text.get(start..).filter(|_| bounds.len() <= 2)?;
        Some(&rest[..length.min(rest.len())])
    }

    fn find(
        &mut self,
        text: &[u8],
        part: &[u8],
        is_backwards: bool,
        from: Option<&Operand>,
        span: Span,
    ) -> Option<Operand> {
        let from = match from {
            Some(from) => self.known_integer(from)? as usize,
            None if is_backwards => usize::MAX,
            None => 0,
        };
        let found = match is_backwards {
            true => last_position(
                &text[..from.saturating_add(part.len()).min(text.len())],
                part,
            ),
            false => (text.get(from..)).and_then(|rest| Some(from + position(rest, part)?)),
        };
        let found = found.map_or(-1, |at| at as i128);
        Some(number(Type::SIZE.builtin()?, found, span))
    }

    pub fn operator(
        &mut self,
        operator: Op,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Option<Operand> {
        if operator == Op::ShiftRight && self.is_string_stream(left.ty) {
            return self.extract_from(left, right);
        }
        let ty = [left.ty, right.ty]
            .into_iter()
            .find(|&ty| self.is_string(ty))?;
        if !matches!(operator, Op::Equal | Op::NotEqual | Op::Add) {
            return None;
        }
        let (left, right) = (
            self.text_or_character(left)?,
            self.text_or_character(right)?,
        );
        Some(match operator {
            Op::Add => self.temporary_string(ty, &[left, right].concat(), span),
            _ => number(
                Builtin::Bool,
                ((left == right) == (operator == Op::Equal)).into(),
                span,
            ),
        })
    }
}
