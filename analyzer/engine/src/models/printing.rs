//! `printf` and the streams, which read text through a pointer and print any other address.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;

use super::{Language, Models, Origin, UnseenCall};
use crate::library::{Effect, Output};
use crate::machine::value::Operand;
use crate::sema::Holds;
use crate::sema::entities::Constness;
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// Prints the right operand of a stream's `<<`.
    pub(super) fn print(&mut self, operand: &Operand) {
        // A class of the program is printed by the program's own operator.
        if self.tables().class_of(operand.ty).is_some() {
            let operands = std::slice::from_ref(operand);
            return self.cpp.call_unseen(UnseenCall::new(
                Origin::Program,
                "",
                operands,
                operand.span,
            ));
        }
        let is_address = self.tables().points(operand.ty) && !self.is_text(operand.ty);
        self.apply(
            if is_address {
                Effect::Value
            } else {
                Effect::Read
            },
            operand,
        );
    }

    /// `left >> right`, where the left one may be a stream.
    pub fn extract(&mut self, left: &Operand, right: &Operand, span: Span) -> Operand {
        if self
            .types()
            .library_item(left.ty)
            .is_some_and(|it| !it.is_sycl())
            && self.sema().holds(right.ty) == Holds::Data
        {
            self.taint(Constness::RunTime);
            self.apply(Effect::Write, right);
            // A string stream may hold the program's own text.
            let stream = self.types().library_item(left.ty);
            let is_input = stream.is_some_and(|it| !it.name.ends_with("stringstream"));
            if let Some(place) = right.as_place().filter(|_| is_input) {
                self.fill_with_input(&place);
            }
            return left.clone();
        }
        self.decline("operator>>", &[left.clone(), right.clone()], span)
    }

    pub(super) fn call_printf(
        &mut self,
        output: Output,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let format_position = match output {
            Output::Nothing => 0,
            Output::File => 1,
            Output::Text(more) => 1 + more,
        };
        let (before, rest) = operands.split_at_checked(format_position)?;
        let (format, arguments) = rest.split_first()?;
        let conversions = self
            .cpp
            .conversions_of(format)
            .map(|letters| letters.as_str().as_bytes());
        let conversions = conversions.filter(|letters| letters.len() == arguments.len());
        self.apply(Effect::Read, format);
        let is_text = matches!(output, Output::Text(_));
        for (position, argument) in arguments.iter().enumerate() {
            let effect = match conversions.map(|letters| letters[position]) {
                Some(b's') => Effect::Read,
                Some(b'n') => Effect::Write,
                // The program may parse the printed address back.
                Some(b'p') if is_text => Effect::Keep,
                Some(_) => Effect::Value,
                None if self.tables().points(argument.ty)
                    && (is_text || self.is_text(argument.ty)) =>
                {
                    Effect::Keep
                }
                None => Effect::Value,
            };
            self.apply(effect, argument);
        }
        for (position, operand) in before.iter().enumerate() {
            self.apply(
                if is_text && position == 0 {
                    Effect::Write
                } else {
                    Effect::Value
                },
                operand,
            );
        }
        Some(Operand::of_type(Type::INT, span))
    }

    fn is_text(&self, pointer: Type) -> bool {
        let element = self.types().element(pointer);
        element.is_unknown()
            || matches!(
                element.builtin(),
                Some(Builtin::Char | Builtin::SignedChar | Builtin::UnsignedChar)
            )
    }
}
