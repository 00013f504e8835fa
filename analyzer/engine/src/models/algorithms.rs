//! `<algorithm>`, `<numeric>` and the C memory functions, by the ranges that they read and write.
//!
//! A row of the library's table lists an algorithm's overloads, with a role for each argument:
//! - first the start of the range, by what is done to it: `read`, `test` (a read that may stop
//!   early), `write` or `change`; then its `end` or `count`;
//! - `second`, another range that is read, and `out`, one that is written;
//! - `value`, `initial` (whose type the result has), and `call`, a function.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::BinaryOperator;
use syclcheck_graph::AccessKind;
use syclcheck_graph::size::Size;

use super::{Language, Models};
use crate::library::Class;
use crate::machine::Use;
use crate::machine::value::{Operand, Place, Value};
use crate::sema::Holds;
use crate::sema::types::{Type, TypeKind};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// None unless the algorithm runs over pointers to plain data, with functions that keep no
    /// element.
    pub(super) fn call_algorithm(
        &mut self,
        name: &str,
        overloads: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let roles = overloads
            .split('|')
            .map(|roles| Vec::from_iter(roles.split_ascii_whitespace()))
            .find(|roles| {
                roles.len() == operands.len()
                    && roles
                        .iter()
                        .zip(operands)
                        .all(|(role, it)| self.fits_role(role, it, roles[0] == "change"))
            })?;
        let with_role = |wanted: &'static [&str]| {
            roles
                .iter()
                .zip(operands)
                .filter(move |(role, _)| wanted.contains(role))
                .map(|(_, it)| it)
        };
        let given = Vec::from_iter(with_role(&["value", "initial", "call"]).cloned());
        self.decline_by_value(name, &given, span);
        let count = match roles[1] {
            "count" => Some(self.cpp.integer(&operands[1])),
            _ => {
                let (start, end) = (
                    self.machine().pointer(&operands[0]),
                    self.machine().pointer(&operands[1]),
                );
                let element = self.types().element(operands[0].ty);
                self.machine().distance(&start, &end, element)
            }
        };
        for (&role, operand) in roles.iter().zip(operands) {
            let kind = match role {
                "read" | "test" | "second" => AccessKind::Read,
                "write" | "out" => AccessKind::Write,
                "change" => AccessKind::Unknown,
                _ => continue,
            };
            let (start, element) = (
                self.machine().pointer(operand),
                self.types().element(operand.ty),
            );
            let each = self.sema().size_of(element).map(Size::from);
            let bytes = count.as_ref().zip(each).map(|(count, each)| count * &each);
            self.machine().use_range_as(
                &start,
                Use {
                    may_stop: roles[0] == "test",
                    ..Use::new(kind, bytes, span)
                },
            );
        }
        let written = with_role(&["out"])
            .next()
            .or((roles[1] == "count").then_some(&operands[0]));
        Some(match (written, with_role(&["initial"]).next(), roles[0]) {
            (Some(start), ..) => self.cpp.binary(
                BinaryOperator::Add,
                start.clone(),
                Operand::count(count, span),
                span,
            ),
            (_, Some(initial), _) => Operand::of_type(initial.ty.unqualified(), span),
            (.., "test") => Operand::of_type(Type::BOOL, span),
            (.., "read") => Operand::inert(span),
            _ => Operand::unknown(span),
        })
    }

    fn fits_role(&mut self, role: &str, operand: &Operand, may_change: bool) -> bool {
        match role {
            "count" => self.sema().arithmetic_type(operand.ty).is_some(),
            "value" | "initial" => true,
            "call" => self.leaves_elements(operand.ty, may_change),
            _ => {
                let element = self.types().element(operand.ty);
                self.tables().points(operand.ty)
                    && self.sema().is_plain_data(element)
                    && self.sema().holds(element) == Holds::Data
            }
        }
    }

    /// Whether the function can neither keep the address of an element nor change it unasked.
    fn leaves_elements(&mut self, function: Type, may_change: bool) -> bool {
        let &TypeKind::Closure(closure) = self.types().kind(function) else {
            return matches!(
                self.types().library_class(function),
                Some(Class::Empty | Class::Inert)
            );
        };
        let has_captures = !self.cpp.capture_list(closure).fields.is_empty();
        let signatures = self.call_signatures(function);
        let mut parameters = signatures
            .into_iter()
            .flat_map(|(signature, scope)| signature.parameters.iter().map(move |it| (it, scope)));
        parameters.all(|(parameter, scope)| {
            let ty = self.sema().resolve_type(&parameter.ty, scope);
            !self.types().is_reference(ty)
                || !has_captures && (may_change || self.types().referee(ty).is_const())
        })
    }

    /// `memcpy`, or `memset` if there is no source.
    pub(super) fn move_bytes(
        &mut self,
        to: &Operand,
        from: Option<&Operand>,
        bytes: &Operand,
        span: Span,
    ) -> Operand {
        let bytes = self.cpp.integer(bytes);
        if let Some(from) = from {
            let source = self.machine().pointer(from);
            self.machine()
                .use_range(&source, AccessKind::Read, Some(bytes.clone()), span);
            self.escape_copied_pointers(&source, self.types().element(from.ty), span);
        }
        let target = self.machine().pointer(to);
        self.machine()
            .use_range(&target, AccessKind::Write, Some(bytes), span);
        Operand::value(
            self.types_mut().pointer(Type::VOID),
            Value::Pointer(target),
            span,
        )
    }

    /// Pointers that are copied as bytes are no longer tracked.
    pub(super) fn escape_copied_pointers(&mut self, source: &Place, element: Type, span: Span) {
        let tracked = source.region().map(|region| self.element_cells(region));
        for cell in tracked.unwrap_or_default().into_iter().chain(source.cell()) {
            let ty = self.store[cell].ty;
            if !self.sema().is_plain_data(ty) || element.is_unknown() {
                let value = self.store[cell].value.clone();
                self.machine().escape(&value, span);
            }
        }
    }
}
