//! `std::pair` and `std::tuple`.

use crate::library::Class;
use crate::sema::types::Argument;
use syclcheck_front::source::Span;

use super::{CallSite, Language, Models};
use crate::machine::value::{Operand, Value};
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// The operand, or the tuple or array that its class derives from.
    pub(super) fn as_tuple(&mut self, operand: &Operand) -> Option<Operand> {
        if self.types().library_class(operand.ty).is_some() {
            return Some(operand.clone());
        }
        let body = self.sema().body_of(operand.ty)?;
        let is_tuple = |&base: &Type| self.tables().tuple_elements(base).is_some();
        let position = body.bases.iter().position(is_tuple)?;
        Some(
            self.machine()
                .tuple_element(operand, position, operand.span),
        )
    }

    pub(super) fn element_of(&mut self, tuple: &Operand, position: usize, span: Span) -> Operand {
        match self.types().library_class(tuple.ty) {
            Some(Class::Array) => {
                let index = Operand::integer(Type::SIZE, (position as u64).into(), span);
                self.cpp.subscript(tuple.clone(), index, span)
            }
            _ => self.machine().tuple_element(tuple, position, span),
        }
    }

    pub(super) fn elements_of(&mut self, tuple: &Operand, span: Span) -> Option<Vec<Operand>> {
        let tuple = self.as_tuple(tuple)?;
        let count = self.tables().tuple_elements(tuple.ty)?.len();
        Some(
            (0..count)
                .map(|position| self.element_of(&tuple, position, span))
                .collect(),
        )
    }

    /// `std::tuple_cat`.
    pub(super) fn join_tuples(
        &mut self,
        tuples: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let types = tuples.iter().map(|it| self.tables().tuple_elements(it.ty));
        let types = types.collect::<Option<Vec<_>>>()?.concat();
        let elements = tuples.iter().map(|it| self.elements_of(it, site.span));
        let elements = elements.collect::<Option<Vec<_>>>()?.concat();
        let ty = self.sema().library(
            "std::tuple",
            &Vec::from_iter(types.into_iter().map(Argument::Type)),
        );
        Some(self.cpp.construct_temporary(ty, &elements, site))
    }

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
