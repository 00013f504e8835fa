//! Numbers from text: `atoi`, `strtol`, `stoi`, `sscanf` and string streams.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin as B;

use super::{Concrete, number, numerals, rounded};
use crate::machine::value::{Operand, Place, Value};
use crate::models::Language;
use crate::sema::types::Type;

/// The value, and how much of the text it takes. None where it doesn't fit the type.
fn numeral(text: &[u8], ty: B, base: u32, span: Span) -> Option<(Operand, usize)> {
    if ty.is_float() {
        let (value, length) = numerals::float(text)?;
        let value = Value::Float(rounded(value, Some(ty)));
        return Some((Operand::value(Type::of(ty), value, span), length));
    }
    let (value, length) = numerals::integer(text, base)?;
    (ty.wrap(value) == value).then(|| (number(ty, value, span), length))
}

impl<'a, L: Language<'a>> Concrete<'_, 'a, L> {
    pub(super) fn call_parser(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let ty = match name {
            "sscanf" | "sscanf_s" => return self.scan(operands, span),
            "from_chars" => return self.parse_range(operands, span),
            "atoi" | "stoi" => B::Int,
            "atol" | "stol" | "strtol" => B::Long,
            "atoll" | "stoll" | "strtoll" | "strtoimax" => B::LongLong,
            "stoul" | "strtoul" => B::UnsignedLong,
            "stoull" | "strtoull" | "strtoumax" => B::UnsignedLongLong,
            "stof" | "strtof" => B::Float,
            "atof" | "stod" | "strtod" => B::Double,
            _ => return None,
        };
        let ty = self.tables().model.of_library(name, ty);
        let (source, end) = (operands.first()?, operands.get(1));
        let base = match operands.get(2) {
            Some(base) => u32::try_from(self.known_integer(base)?).ok()?,
            None => 10,
        };
        let (value, length) = numeral(&self.text_of(source)?, ty, base, span)?;
        let is_of_std = name.starts_with("sto");
        if is_of_std && length == 0 {
            self.cpp.throw(span);
        } else if let Some(end) = end {
            let position = match is_of_std {
                true => Operand::count(Some((length as u64).into()), span),
                false => {
                    let start = self.start_of(source)?;
                    let rest = self.further(&start, length, span);
                    self.text_pointer(Some(rest), false, span)
                }
            };
            self.store_through(end, position);
        }
        Some(value)
    }

    /// `from_chars` on a text that is all digits. The call's own result is not tracked.
    fn parse_range(&mut self, operands: &[Operand], span: Span) -> Option<Operand> {
        let [first, last, target] = operands else {
            return None;
        };
        let text = self.text_of(first)?;
        let is_whole = self.elements_between(first, last, span)?.len() == text.len();
        let is_plain = is_whole && !text.is_empty() && text.iter().all(u8::is_ascii_digit);
        let (value, _) = numeral(&text, target.ty.builtin().filter(|_| is_plain)?, 10, span)?;
        self.cpp.assign(None, target.clone(), value, span);
        Some(Operand::inert(span))
    }

    /// `sscanf`, where all its conversions are numbers.
    fn scan(&mut self, operands: &[Operand], span: Span) -> Option<Operand> {
        let [source, format, targets @ ..] = operands else {
            return None;
        };
        let (text, format) = (self.text_of(source)?, self.text_of(format)?);
        let (mut rest, mut letters, mut values) = (&text[..], format.iter(), Vec::new());
        while let Some(&letter) = letters.next() {
            if letter.is_ascii_whitespace() {
                rest = rest.trim_ascii_start();
            } else if letter == b'%' {
                let base = match letters.find(|it| !b"hljztL".contains(*it))? {
                    b'd' | b'u' | b'f' | b'g' | b'e' => 10,
                    b'x' => 16,
                    b'i' => 0,
                    _ => return None,
                };
                let ty = self.types().element(targets.get(values.len())?.ty);
                let (value, length @ 1..) = numeral(rest, ty.builtin()?, base, span)? else {
                    break;
                };
                values.push(value);
                rest = &rest[length..];
            } else if rest.first() == Some(&letter) {
                rest = &rest[1..];
            } else {
                break;
            }
        }
        let count = match values.len() {
            0 if rest.trim_ascii().is_empty() => -1,
            count => count as i128,
        };
        for (target, value) in targets.iter().zip(values) {
            self.store_through(target, value);
        }
        Some(number(B::Int, count, span))
    }

    pub(super) fn is_string_stream(&self, ty: Type) -> bool {
        let item = self.types().library_item(ty);
        item.is_some_and(|it| matches!(it.name, "istringstream" | "stringstream"))
    }

    /// A stream's value points to what is left of its own copy of the text.
    pub(super) fn construct_stream(&mut self, source: &Operand, span: Span) -> Option<Value> {
        let (text, element) = (self.text_of(source)?, self.character());
        let copy = self.new_text(&text, element, span);
        Some(Value::Pointer(Place::start_of(copy)))
    }

    /// `stream >> target`. After a read that is not modelled, the stream's position is unknown.
    pub(super) fn extract_from(&mut self, stream: &Operand, target: &Operand) -> Option<Operand> {
        let Value::Pointer(start) = self.machine().peek(stream) else {
            return None;
        };
        let span = target.span;
        let ty = target.ty.builtin().filter(|ty| ty.bytes() > 1);
        let read = (self.text_at(&start, span).zip(ty))
            .and_then(|(text, ty)| numeral(&text, ty, 10, span))
            .filter(|(_, length)| *length > 0);
        let Some((value, length)) = read else {
            self.machine().escape_operand(stream);
            return None;
        };
        self.cpp.assign(None, target.clone(), value, span);
        let rest = Value::Pointer(self.further(&start, length, span));
        Some(match stream.as_place() {
            Some(place) => {
                self.machine().write(&place, stream.ty, rest, span);
                stream.clone()
            }
            None => Operand::value(stream.ty, rest, span),
        })
    }
}
