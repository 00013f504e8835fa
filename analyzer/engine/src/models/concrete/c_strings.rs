//! `<cstring>` and `<cctype>`.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;

use super::text::{last_position, position};
use super::{Concrete, number};
use crate::machine::value::{Operand, Place};
use crate::models::Language;

impl<'a, L: Language<'a>> Concrete<'_, 'a, L> {
    pub(super) fn call_on_text(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        Some(match (name, operands) {
            ("strlen", [text]) => {
                let length = self.text_of(text)?.len() as u64;
                Operand::count(Some(length.into()), span)
            }
            ("strcmp", [a, b]) if self.is_name_and_option(a, b) => number(Builtin::Int, 1, span),
            ("strcmp", [a, b]) if self.is_name_and_option(b, a) => number(Builtin::Int, -1, span),
            ("strcpy" | "strncpy", [target, source, limit @ ..]) => {
                let mut text = self.text_of(source)?;
                let length = match limit {
                    [limit] => usize::try_from(self.known_integer(limit)?).ok()?,
                    _ => text.len() + 1,
                };
                let start = self.start_of(target)?;
                let end = self.further(&start, length, span);
                let [start, end] = [start, end].map(|it| self.text_pointer(Some(it), false, span));
                let characters = self.elements_between(&start, &end, span)?;
                text.resize(length, 0);
                for (character, byte) in characters.into_iter().zip(text) {
                    let value = number(Builtin::Int, byte.into(), span);
                    self.cpp.assign(None, character, value, span);
                }
                start
            }
            ("strcmp" | "strncmp" | "strcasecmp" | "strncasecmp", [a, b, limit @ ..]) => {
                let limit = match limit {
                    [limit] => usize::try_from(self.known_integer(limit)?).ok()?,
                    _ => usize::MAX,
                };
                let mut texts = [self.text_of(a)?, self.text_of(b)?];
                for text in &mut texts {
                    text.truncate(limit);
                    if name.contains("case") {
                        text.make_ascii_lowercase();
                    }
                }
                number(Builtin::Int, texts[0].cmp(&texts[1]) as i128, span)
            }
            ("strchr" | "strrchr" | "strstr", [text, part]) => {
                let start = self.start_of(text)?;
                let mut whole = self.text_at(&start, span)?;
                whole.push(0);
                let part = self.text_or_character(part)?;
                let found = match name {
                    "strrchr" => last_position(&whole, &part),
                    _ => position(&whole, &part),
                };
                let found = found.map(|at| self.further(&start, at, span));
                let is_const = self.types().element(text.ty).is_const();
                self.text_pointer(found, is_const, span)
            }
            ("strdup", [text]) => {
                let (text, element) = (self.text_of(text)?, self.character());
                let copy = self.new_text(&text, element, span);
                self.text_pointer(Some(Place::start_of(copy)), false, span)
            }
            (_, [character]) => {
                let function = on_character(name)?;
                let character = u8::try_from(self.known_integer(character)?).ok()?;
                number(Builtin::Int, function(character).into(), span)
            }
            _ => return None,
        })
    }

    pub(super) fn text_or_character(&mut self, operand: &Operand) -> Option<Vec<u8>> {
        match operand.ty.builtin() {
            Some(_) => Some(vec![self.known_integer(operand)? as u8]),
            None => self.text_of(operand),
        }
    }
}

fn on_character(name: &str) -> Option<fn(u8) -> u8> {
    Some(match name {
        "isdigit" => |it: u8| it.is_ascii_digit().into(),
        "isalpha" => |it: u8| it.is_ascii_alphabetic().into(),
        "isalnum" => |it: u8| it.is_ascii_alphanumeric().into(),
        "isspace" => |it: u8| it.is_ascii_whitespace().into(),
        "tolower" => |it: u8| it.to_ascii_lowercase(),
        "toupper" => |it: u8| it.to_ascii_uppercase(),
        _ => return None,
    })
}
