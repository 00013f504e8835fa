//! Classes that are plain data, whose contents aren't tracked: `vec`, `marray`, `half`, `complex`.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, Part};

use super::{Language, Models};
use crate::library::{Class, Effect};
use crate::machine::value::{Operand, Place, Value};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// One element or swizzle of the value, which may be assigned.
    pub(super) fn lane(
        &mut self,
        object: &Operand,
        index: Option<i128>,
        ty: Type,
        span: Span,
    ) -> Operand {
        let place = match object.as_place() {
            Some(Place::Cell(cell)) if self.store[cell].region.is_some() => {
                self.machine().in_memory(&Place::Cell(cell), span)
            }
            place => place.unwrap_or(Place::Unknown),
        };
        match place {
            Place::Memory(_) => Operand::place(
                ty,
                self.machine()
                    .somewhere_in(&place, object.ty, Part::element(index), None),
                span,
            ),
            _ => Operand::place(ty, Place::Cell(self.store.add(ty, Value::Unknown)), span),
        }
    }

    pub(super) fn value_method(
        &mut self,
        object: &Operand,
        method: &'static str,
        explicit: &[Argument],
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let (element, arguments) = (
            self.types().element(object.ty),
            self.types().library_arguments(object.ty),
        );
        let size = |size: Option<i128>| Operand::count(size.map(Size::constant), span);
        Some(match (method, operands) {
            ("size", [])
                if self.types().library_class(object.ty) == Some(Class::IntegerSequence) =>
            {
                size(Some(arguments.len() as i128 - 1))
            }
            ("size" | "get_count", []) => size(arguments.get(1).and_then(Argument::value)),
            ("byte_size" | "get_size", []) => size(self.sema().size_of(object.ty).map(i128::from)),
            (_, []) if let Some(&[only]) = lanes(method).as_deref() => {
                self.lane(object, Some(only), element, span)
            }
            ("load" | "store", [offset, pointer]) => {
                self.load_or_store(object, method == "load", offset, pointer, span)
            }
            (
                "convert" | "as" | "real" | "imag" | "to_int" | "to_uint" | "to_double" | "slc",
                _,
            ) if operands.len() <= usize::from(method == "slc") => {
                self.apply(Effect::Value, object);
                self.apply_to_all(Effect::Value, operands);
                let ty = match (method, explicit) {
                    ("convert", [to, ..]) => self.sema().library(
                        "sycl::vec",
                        &[
                            to.clone(),
                            arguments.get(1).cloned().unwrap_or(Argument::Unknown),
                        ],
                    ),
                    ("as", [to]) => to.ty(),
                    ("real" | "imag", _) => self.types().type_argument(object.ty, 0),
                    _ => Type::UNKNOWN,
                };
                Operand::of_type(ty, span)
            }
            ("swizzle" | "lo" | "hi" | "odd" | "even", []) => {
                self.lane(object, None, Type::UNKNOWN, span)
            }
            (_, []) if lanes(method).is_some() => self.lane(object, None, Type::UNKNOWN, span),
            _ => {
                let result = self.call_listed(object.ty, method, operands, span)?;
                if let Some(place) = object.as_place() {
                    self.machine()
                        .touch_object(&place, object.ty, AccessKind::Unknown, span);
                }
                result
            }
        })
    }

    fn load_or_store(
        &mut self,
        object: &Operand,
        loads: bool,
        offset: &Operand,
        pointer: &Operand,
        span: Span,
    ) -> Operand {
        let element = self.types().element(object.ty);
        let arguments = self.types().library_arguments(object.ty);
        let (own, other) = if loads {
            (AccessKind::Write, AccessKind::Read)
        } else {
            (AccessKind::Read, AccessKind::Write)
        };
        let count = arguments
            .get(1)
            .and_then(Argument::value)
            .map_or_else(Size::unknown_count, Size::constant);
        let (first, start) = (
            &self.cpp.integer(offset) * &count,
            self.machine().pointer(pointer),
        );
        let start = self.machine().advance(&start, &first, element, span);
        self.machine()
            .use_elements(&start, other, Some(&count), element, span);
        object
            .as_place()
            .into_iter()
            .for_each(|place| self.machine().touch_object(&place, object.ty, own, span));
        Operand::void(span)
    }
}

/// The lanes that a member such as `x`, `sA` or `zyx` picks.
pub fn lanes(method: &str) -> Option<Vec<i128>> {
    let (names, alphabets): (_, &[&str]) = match method.strip_prefix('s') {
        Some(digit) if digit.len() == 1 => (digit, &["0123456789ABCDEF"]),
        _ => (method, &["xyzw", "rgba"]),
    };
    let spell = |alphabet: &&str| {
        names
            .chars()
            .map(|it| Some(alphabet.find(it)? as i128))
            .collect()
    };
    alphabets.iter().find_map(spell)
}
