//! `<algorithm>`, `<numeric>` and the C memory functions, by the ranges that they read and write.

use syclcheck_front::source::Span;
use syclcheck_graph::AccessKind;

use super::{Language, Models};
use crate::library::Algorithm;
use crate::machine::value::{Operand, Place, Value};
use crate::sema::entities::Entity;
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn call_algorithm(
        &mut self,
        algorithm: Algorithm,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        let [first, second, rest @ ..] = operands else {
            return self.cpp.unknown_library_call(operands, false, span);
        };
        // An execution policy, or an iterator that is not a pointer.
        if !self.tables().points(first.ty)
            || !name.ends_with("_n") && !self.tables().points(second.ty)
        {
            return self.cpp.unknown_library_call(operands, false, span);
        }
        let (start, element) = (
            self.machine().pointer(first),
            self.types().element(first.ty),
        );
        let count = match name.ends_with("_n") {
            true => Some(self.cpp.integer(second)),
            false => {
                let end = self.machine().pointer(second);
                self.machine().distance(&start, &end, element)
            }
        };
        let kind = match algorithm {
            Algorithm::Scan | Algorithm::Copy => AccessKind::Read,
            Algorithm::Fill => AccessKind::Write,
            Algorithm::Permute => AccessKind::Unknown,
        };
        self.machine()
            .use_elements(&start, kind, count.as_ref(), element, span);
        if !self.sema().is_plain_data(element) {
            self.machine()
                .escape_place(&start, kind != AccessKind::Read, span);
        }
        let output = rest
            .iter()
            .rposition(|operand| self.tables().points(operand.ty))
            .filter(|_| algorithm == Algorithm::Copy);
        for (position, operand) in rest.iter().enumerate() {
            match self.tables().points(operand.ty) && algorithm != Algorithm::Fill {
                true => {
                    let (other, kind) = (
                        self.machine().pointer(operand),
                        if Some(position) == output {
                            AccessKind::Write
                        } else {
                            AccessKind::Read
                        },
                    );
                    let element_type = self.types().element(operand.ty);
                    self.machine()
                        .use_elements(&other, kind, count.as_ref(), element_type, span);
                }
                false => self.use_callback(operand),
            }
        }
        match (name, rest.first()) {
            ("accumulate" | "reduce", Some(initial)) => {
                Operand::of_type(initial.ty.unqualified(), span)
            }
            ("all_of" | "any_of" | "none_of" | "equal" | "is_sorted", _) => {
                Operand::of_type(Type::BOOL, span)
            }
            _ => Operand::unknown(span),
        }
    }

    /// A function object that is called some number of times and not kept.
    fn use_callback(&mut self, operand: &Operand) {
        match self.machine().peek(operand) {
            Value::Closure(closure) => {
                let names = self.cpp.names_in_closure(closure.id);
                let touches_state =
                    |this: &mut Self, name| match this.sema().find(closure.scope, name, false) {
                        Some(Entity::Library(..) | Entity::Namespace(_)) | None => false,
                        Some(entity) => entity.is_value(),
                    };
                if names.into_iter().any(|name| touches_state(self, name)) {
                    self.machine()
                        .escape(&Value::Closure(closure), operand.span);
                }
            }
            _ => self.inspect(operand),
        }
    }

    /// `memcpy` and `memset`. The source is none for the latter.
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

    /// Pointers that are copied as bytes are no longer followed.
    pub(super) fn escape_copied_pointers(&mut self, source: &Place, element: Type, span: Span) {
        let tracked = source
            .region()
            .and_then(|region| self.tracked_elements(region))
            .map(|cells| cells.to_vec());
        for cell in tracked.unwrap_or_default().into_iter().chain(source.cell()) {
            let ty = self.store[cell].ty;
            if !self.sema().is_plain_data(ty) || element.is_unknown() {
                let value = self.store[cell].value.clone();
                self.machine().escape(&value, span);
            }
        }
    }
}
