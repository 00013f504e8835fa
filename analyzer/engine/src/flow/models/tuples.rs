//! `std::pair` and `std::tuple`.

use syclcheck_front::source::Span;

use crate::flow::value::{Operand, Value};
use crate::flow::{CallSite, Evaluator};
use crate::sema::types::Type;

impl Evaluator<'_> {
    pub(super) fn construct_tuple(&mut self, ty: Type, operands: &[Operand], span: Span) -> Value {
        let types = self.part_types(ty).unwrap_or_default();
        let operands = match operands {
            [other]
                if self
                    .part_types(other.ty)
                    .is_some_and(|parts| parts.len() == types.len())
                    && self.class_of(other.ty).is_none() =>
            {
                (0..types.len())
                    .map(|position| self.tuple_element(other, position, span))
                    .collect()
            }
            _ => operands.to_vec(),
        };
        operands
            .iter()
            .skip(types.len())
            .for_each(|extra| self.escape_operand(extra));
        let part = |(position, ty): (usize, Type)| {
            let value = match operands.get(position) {
                Some(operand) => self.convert(operand, ty),
                None => self.construct(ty, &[], &CallSite::at(span)),
            };
            self.object_cell(ty, value)
        };
        Value::Record(types.into_iter().enumerate().map(part).collect())
    }
}
