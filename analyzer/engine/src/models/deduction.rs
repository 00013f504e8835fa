//! The library's deduction guides.

use super::{CallSite, Language, Models};
use crate::library::{Class, Item, Kind};
use crate::machine::value::Operand;
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// The class that `Template{operands}` deduces.
    pub fn deduce_library(
        &mut self,
        item: &'static Item,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Type {
        let Kind::Class(class) = item.kind else {
            return Type::UNKNOWN;
        };
        let first = operands.first().map_or(Type::UNKNOWN, |first| first.ty);
        if operands.len() == 1 && self.types().library_item(first) == Some(item) {
            return first.unqualified();
        }
        let count = Argument::dimensions;
        let mut decayed: Vec<_> = operands
            .iter()
            .map(|operand| Argument::Type(self.types_mut().decay(operand.ty)))
            .collect();
        let arguments = match class {
            Class::Range | Class::Id | Class::NdRange
                if class == Class::NdRange || self.dimensions_of(first).is_some() =>
            {
                vec![count(
                    operands
                        .first()
                        .map_or(0, |first| self.dimensions_given(first)),
                )]
            }
            Class::Range | Class::Id if operands.len() == 1 && first.is_unknown() => {
                vec![Argument::Unknown]
            }
            Class::Range | Class::Id => vec![count(operands.len())],
            Class::Buffer => self.deduce_buffer(operands),
            Class::Accessor | Class::HostAccessor => self.deduce_accessor(class, operands),
            Class::Tuple
                if self.types().library_class(first) == Some(Class::Pair)
                    && operands.len() == 1 =>
            {
                self.types().library_arguments(first).to_vec()
            }
            Class::AccessorPropertyList | Class::Properties | Class::Pair | Class::Tuple => decayed,
            Class::Array if !first.is_unknown() => {
                vec![decayed.swap_remove(0), count(operands.len())]
            }
            Class::Vec | Class::Marray if self.tables().is_scalar(first) => {
                vec![decayed.swap_remove(0), count(operands.len())]
            }
            Class::Vector if site.is_braced && !decayed.is_empty() => vec![decayed.swap_remove(0)],
            Class::Vector if operands.len() == 2 && first.builtin().is_some() => {
                vec![decayed.swap_remove(1)]
            }
            Class::Span => vec![Argument::Type(self.types().element(first))],
            Class::Annotated if item.name == "annotated_arg" => decayed,
            Class::Annotated if !decayed.is_empty() => {
                decayed[0] = Argument::Type(self.types().element(first));
                decayed
            }
            Class::Empty => Vec::new(),
            _ => vec![Argument::Unknown],
        };
        self.sema().library(item.path(), &arguments)
    }
}
