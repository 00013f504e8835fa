//! Where run-time sizes come from, and the library's calls that round them or copy by them.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::size::{Origin, Size};
use syclcheck_graph::{AccessKind, AccessorKind, Target};

use super::{Language, Models};
use crate::machine::Use;
use crate::machine::value::{Form, Operand, Place, Value};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// The result of a described function after its effects are applied, if more than its type is
    /// known.
    pub(super) fn sized_result(
        &mut self,
        name: &str,
        explicit: &[Argument],
        operands: &[Operand],
        ty: Type,
        span: Span,
    ) -> Option<Operand> {
        let value = match (name, operands) {
            ("async_work_group_copy", [to, from, count, stride @ ..]) => {
                self.note_group_copy([to, from], count, stride.first(), span);
                return None;
            }
            ("block_load", [pointer]) => {
                self.note_block(pointer, explicit, AccessKind::Read, span);
                return None;
            }
            ("block_store", [pointer, _]) => {
                self.note_block(pointer, explicit, AccessKind::Write, span);
                return None;
            }
            _ if self.command.is_some() => return None,
            (_, [text, ..]) if name != "scanf" && self.is_literal(text) => return None,
            (
                "atoi" | "atol" | "atoll" | "strtol" | "strtoll" | "strtoul" | "strtoull" | "stoi"
                | "stol" | "stoll" | "stoul" | "stoull",
                [text, ..],
            ) => Value::Integer(self.input_from(text, ty.builtin()?.is_unsigned())),
            ("scanf" | "fscanf" | "sscanf", _) => {
                // `%n` stores a position.
                let format = operands.get(usize::from(name != "scanf"))?;
                let conversions = self.cpp.conversions_of(format);
                (conversions.is_none_or(|it| !it.as_str().contains('n'))).then_some(())?;
                for operand in operands {
                    if let Form::Value(Value::Pointer(place)) = &operand.form {
                        self.fill_with_input(place);
                    }
                }
                return None;
            }
            ("ceil" | "ceilf" | "floor" | "floorf", [only]) => {
                Value::whole_float(self.known_value(only)?.rounded(name.starts_with("ceil"))?)
            }
            // Programs test for powers and squares with functions such as `log2` and `popcount`.
            _ if ty != Type::VOID && operands.iter().all(|it| it.ty.builtin().is_some()) => {
                operands.iter().for_each(|operand| self.hide(operand));
                return None;
            }
            _ => return None,
        };
        let is_number = ty.is_unknown() || ty.builtin().is_some();
        is_number.then(|| Operand::value(ty, value, span))
    }

    /// A string literal is the one array that has no region.
    fn is_literal(&self, text: &Operand) -> bool {
        self.types().is_any_array(text.ty) && matches!(self.known_value(text), Some(Value::Empty))
    }

    /// Marks the variable as read from a stream, a file or a text.
    pub(super) fn fill_with_input(&mut self, place: &Place) {
        if let &Place::Cell(cell) = place
            && let Some(ty) = self.store[cell].ty.builtin()
            && Builtin::is_integer(ty)
            && ty.bytes() >= 4
            && self.store[cell].value == Value::Unknown
        {
            let input = Value::Integer(Size::given(Origin::Input, ty.is_unsigned()));
            let input = self.machine().named(input, place);
            self.store.set(cell, input);
        }
    }

    /// ESIMD's transfer of a whole vector, whose element type and length are the template arguments.
    fn note_block(
        &mut self,
        pointer: &Operand,
        explicit: &[Argument],
        kind: AccessKind,
        span: Span,
    ) -> Option<()> {
        let [element, count, ..] = explicit else {
            return None;
        };
        let bytes = i128::from(self.sema().size_of(element.ty())?).checked_mul(count.value()?)?;
        if let Value::Pointer(Place::Memory(location)) = self.known_value(pointer)?.clone() {
            self.note_bounded_use(&location, Use::new(kind, Some(Size::constant(bytes)), span));
        }
        Some(())
    }

    /// Records a group copy. The stride applies to the side in global memory.
    fn note_group_copy(
        &mut self,
        sides: [&Operand; 2],
        count: &Operand,
        stride: Option<&Operand>,
        span: Span,
    ) -> Option<()> {
        let integer = |operand: &Operand| match self.known_value(operand)? {
            Value::Integer(size) => Some(size.clone()),
            _ => None,
        };
        let one = Size::from(1);
        let (count, stride) = (integer(count)?, stride.map_or(Some(one.clone()), integer)?);
        for (side, kind) in sides.into_iter().zip([AccessKind::Write, AccessKind::Read]) {
            let element = self.types().element(side.ty);
            let element = Size::from(self.sema().size_of(element)?);
            let Some(Value::Pointer(Place::Memory(location))) = self.known_value(side).cloned()
            else {
                continue;
            };
            let is_local = matches!(location.target, Target::Accessor(id)
                if self.graph[id].kind == AccessorKind::Local);
            let step = if is_local { &one } else { &stride };
            let bytes = &(&(&(&count - &one) * step) + &one) * &element;
            self.note_bounded_use(&location, Use::new(kind, Some(bytes), span));
        }
        Some(())
    }
}
