//! `std::pair` and `std::tuple`.

use syclcheck_front::source::Span;

use super::{CallSite, Language, Models};
use crate::machine::value::{Operand, Value};
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn construct_tuple(&mut self, ty: Type, operands: &[Operand], span: Span) -> Value {
        let types = self.sema().part_types(ty).unwrap_or_default();
        let operands = match operands {
            [other]
                if self
                    .sema()
                    .part_types(other.ty)
                    .is_some_and(|parts| parts.len() == types.len())
                    && self.tables().class_of(other.ty).is_none() =>
            {
                (0..types.len())
                    .map(|position| self.machine().tuple_element(other, position, span))
                    .collect()
            }
            _ => operands.to_vec(),
        };
        operands
            .iter()
            .skip(types.len())
            .for_each(|extra| self.machine().escape_operand(extra));
        let part = |(position, ty): (usize, Type)| {
            let value = match operands.get(position) {
                Some(operand) => self.cpp.convert(operand, ty),
                None => self.cpp.construct(ty, &[], &CallSite::at(span)),
            };
            self.machine().object_cell(ty, value)
        };
        Value::Record(types.into_iter().enumerate().map(part).collect())
    }
}
