//! `std::find` and `std::accumulate` over tracked elements.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::BinaryOperator as Op;
use syclcheck_graph::size::Size;

use super::Concrete;
use crate::machine::value::Operand;
use crate::models::Language;
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Concrete<'_, 'a, L> {
    /// The elements of the range, if they are all tracked.
    pub(super) fn elements_between(
        &mut self,
        first: &Operand,
        last: &Operand,
        span: Span,
    ) -> Option<Vec<Operand>> {
        let (start, end) = (self.start_of(first)?, self.start_of(last)?);
        let ty = self.types().element(first.ty);
        let tracked = self.tracked_elements(start.region()?)?.len();
        let count = self.machine().distance(&start, &end, ty)?.value()?;
        let count = usize::try_from(count).ok().filter(|it| *it <= tracked)?;
        let element = |at: usize| {
            let place = (self.machine()).advance(&start, &Size::from(at as u64), ty, span);
            let place = self.machine().pointee(&place, ty);
            place.cell().map(|_| Operand::place(ty, place, span))
        };
        (0..count).map(element).collect()
    }

    pub(super) fn call_on_range(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        match (name, operands) {
            ("find", [first, last, wanted]) => self.find_word(first, last, wanted, span),
            ("accumulate", [first, last, initial, rest @ ..]) => {
                let operator = match rest.first() {
                    Some(function) => match self.types().library_item(function.ty)?.name {
                        "plus" => Op::Add,
                        "multiplies" => Op::Multiply,
                        _ => return None,
                    },
                    None => Op::Add,
                };
                self.accumulate(operator, first, last, initial, span)
            }
            _ => None,
        }
    }

    fn find_word(
        &mut self,
        first: &Operand,
        last: &Operand,
        wanted: &Operand,
        span: Span,
    ) -> Option<Operand> {
        // Two plain pointers are compared by their addresses.
        if !self.is_string(wanted.ty) && !self.is_string(self.types().element(first.ty)) {
            return None;
        }
        let (text, mut position) = (self.text_of(wanted)?, 0);
        for word in self.elements_between(first, last, span)? {
            if !self.is_name_and_option(&word, wanted) && self.text_of(&word)? == text {
                break;
            }
            position += 1;
        }
        let position = Operand::count(Some(Size::from(position as u64)), span);
        Some(self.cpp.binary(Op::Add, first.clone(), position, span))
    }

    /// Handles only known integers that stay within `int`, so that no intermediate type can matter.
    fn accumulate(
        &mut self,
        operator: Op,
        first: &Operand,
        last: &Operand,
        initial: &Operand,
        span: Span,
    ) -> Option<Operand> {
        let is_wide =
            |ty: Type| (ty.builtin()).is_some_and(|it| it.is_integer() && it.bytes() >= 4);
        if !is_wide(initial.ty) || !is_wide(self.types().element(first.ty)) {
            return None;
        }
        let small = |value: i128| (0..=i32::MAX.into()).contains(&value).then_some(value);
        let mut total = small(self.known_integer(initial)?)?;
        for element in self.elements_between(first, last, span)? {
            let value = small(self.known_integer(&element)?)?;
            total = small(match operator {
                Op::Add => total + value,
                _ => total * value,
            })?;
        }
        Some(super::number(initial.ty.builtin()?, total, span))
    }
}
