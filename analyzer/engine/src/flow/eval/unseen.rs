//! Calls of code that is not seen.

use syclcheck_front::source::Span;
use syclcheck_graph::{Event, Wait};

use crate::flow::Evaluator;
use crate::flow::value::{Form, Operand, Value};
use crate::sema::entities::Constness;
use crate::sema::types::Type;

impl<'a> Evaluator<'a> {
    /// Whether it is of unknown type, but came from library code that gave it nothing of the program's.
    pub(in crate::flow) fn is_inert(&self, operand: &Operand) -> bool {
        let value = match (&operand.form, operand.cell()) {
            (Form::Value(value), _) => Some(value),
            (_, cell) => cell.map(|cell| &self.store[cell].value),
        };
        operand.ty.is_unknown() && value == Some(&Value::Empty)
    }

    /// A call of code that isn't seen, which may take each operand by reference.
    pub(in crate::flow) fn unknown_call(
        &mut self,
        operands: &[Operand],
        result: Type,
        span: Span,
    ) -> Operand {
        let operand = self.unknown_library_call(operands, true, span);
        self.unseen_code_runs(span);
        self.unknown_result(result, operand.span)
    }

    /// The same for code that can't see the program's globals.
    /// Unless it `may_assign`, plain variables keep their values.
    pub(in crate::flow) fn unknown_library_call(
        &mut self,
        operands: &[Operand],
        may_assign: bool,
        span: Span,
    ) -> Operand {
        self.taint(Constness::Unknown);
        for operand in operands {
            match !may_assign && self.is_scalar(operand.ty) {
                true => {
                    let value = self.peek(operand);
                    self.escape(&value, operand.span);
                }
                false => self.escape_operand(operand),
            }
        }
        // A value of unknown type may be a queue or an event.
        if self.command.is_none()
            && operands
                .iter()
                .any(|operand| operand.ty.is_unknown() && operand.is_lvalue())
        {
            self.emit(Event::Wait(Wait::Unknown), span);
        }
        Operand::unknown(span)
    }

    pub(in crate::flow) fn unknown_result(&mut self, ty: Type, span: Span) -> Operand {
        match self.types.is_reference(ty) {
            true => self.returned(ty, Value::Unknown, span),
            false => self.temporary(ty, Value::Unknown, span),
        }
    }
}
