//! `range`, `id` and `nd_range`.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin};
use syclcheck_graph::size::Size;

use super::{Language, Models};
use crate::library::{Class, Effect};
use crate::machine::integer_operation;
use crate::machine::value::{NdRange, Operand, Place, Value};
use crate::sema::types::Type;

const MAX_DIMENSIONS: usize = 3;

pub fn product(sizes: &[Size]) -> Size {
    sizes
        .iter()
        .fold(Size::from(1), |product, size| &product * size)
}

/// The position in row-major order.
pub fn linear(position: &[Size], range: &[Size]) -> Size {
    position
        .iter()
        .zip(range)
        .fold(Size::default(), |linear, (at, side)| &(&linear * side) + at)
}

pub fn zeros(dimensions: usize) -> Rc<[Size]> {
    vec![Size::default(); dimensions].into()
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// The dimensions of a `range`, an `id` or a similar class.
    pub(super) fn dimensions_of(&self, ty: Type) -> Option<usize> {
        use Class::*;
        matches!(
            self.types().library_class(ty)?,
            Range | Id | NdRange | Item | NdItem | Group | HierarchicalItem
        )
        .then_some(())?;
        usize::try_from(self.types().value_argument(ty, 0)?)
            .ok()
            .filter(|&count| count <= MAX_DIMENSIONS)
    }

    /// The dimensions of an operand that is used as a range; zero if unknown.
    pub(super) fn dimensions_given(&mut self, operand: &Operand) -> usize {
        match operand.list() {
            Some([only]) => self.dimensions_given(only).max(1),
            Some(elements) => elements.len(),
            None => self
                .dimensions_of(operand.ty)
                .unwrap_or_else(|| self.sema().arithmetic_type(operand.ty).is_some().into()),
        }
    }

    pub(super) fn unknown_index(&self, dimensions: usize) -> Option<Rc<[Size]>> {
        (1..=MAX_DIMENSIONS)
            .contains(&dimensions)
            .then(|| (0..dimensions).map(|_| Size::unknown_count()).collect())
    }

    /// The operand as a range or id with this many dimensions.
    pub(super) fn sizes(&mut self, operand: &Operand, dimensions: usize) -> Rc<[Size]> {
        let sizes: Rc<[Size]> = match operand.list() {
            Some([]) => zeros(dimensions),
            Some([only]) => self.sizes(only, dimensions),
            Some(elements) => elements
                .iter()
                .map(|element| self.cpp.integer(element))
                .collect(),
            None if dimensions == 1 && self.dimensions_of(operand.ty).is_none() => {
                Rc::new([self.cpp.integer(operand)])
            }
            None => match self.machine().peek(operand) {
                Value::Index(sizes) => sizes,
                Value::WorkItem(item) => item.global_id.clone(),
                _ => Rc::default(),
            },
        };
        if sizes.len() == dimensions {
            sizes
        } else {
            self.unknown_index(dimensions).unwrap_or_default()
        }
    }

    pub(super) fn construct_index(&mut self, ty: Type, operands: &[Operand]) -> Value {
        let list = Operand::value(Type::UNKNOWN, Value::List(operands.into()), Span::default());
        let sizes = self.sizes(&list, self.dimensions_of(ty).unwrap_or(0));
        if sizes.is_empty() {
            Value::Unknown
        } else {
            Value::Index(sizes)
        }
    }

    pub(super) fn construct_nd_range(&mut self, ty: Type, operands: &[Operand]) -> Value {
        let (Some(dimensions), [global, local, rest @ ..]) = (self.dimensions_of(ty), operands)
        else {
            return Value::Unknown;
        };
        let (global, local) = (
            self.sizes(global, dimensions),
            self.sizes(local, dimensions),
        );
        let offset = rest.first().map_or_else(
            || zeros(dimensions),
            |offset| self.sizes(offset, dimensions),
        );
        Value::NdRange(Rc::new(NdRange {
            global,
            local,
            offset,
        }))
    }

    /// The whole `range` or `id`, or with an operand that one dimension of it.
    pub(super) fn index_result(
        &mut self,
        path: &'static str,
        sizes: Option<Rc<[Size]>>,
        dimensions: usize,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        let Some(dimension) = operands.first() else {
            let value = sizes
                .filter(|sizes| !sizes.is_empty())
                .map_or(Value::Unknown, Value::Index);
            return Operand::value(self.sema().dimensioned(path, dimensions), value, span);
        };
        let dimension = self
            .cpp
            .integer(dimension)
            .value()
            .and_then(|dimension| usize::try_from(dimension).ok());
        let size = sizes
            .zip(dimension)
            .and_then(|(sizes, dimension)| sizes.get(dimension).cloned());
        Operand::count(size, span)
    }

    pub(super) fn index_method(
        &mut self,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let dimensions = self.dimensions_of(object.ty).unwrap_or(0);
        let (path, sizes) = match (self.machine().peek(object), method) {
            (Value::Index(sizes), "size") => {
                return Some(Operand::integer(Type::SIZE, product(&sizes), span));
            }
            (_, "size") => return Some(Operand::of_type(Type::SIZE, span)),
            (Value::Index(sizes), "get") => ("sycl::id", Some(sizes)),
            (Value::NdRange(range), "get_global_range") => {
                ("sycl::range", Some(range.global.clone()))
            }
            (Value::NdRange(range), "get_local_range") => {
                ("sycl::range", Some(range.local.clone()))
            }
            (Value::NdRange(range), "get_group_range") => ("sycl::range", Some(range.groups())),
            (Value::NdRange(range), "get_offset") => ("sycl::id", Some(range.offset.clone())),
            _ => ("sycl::range", None),
        };
        Some(self.index_result(path, sizes, dimensions, operands, span))
    }

    pub(super) fn subscript_index(
        &mut self,
        object: &Operand,
        index: &Operand,
        span: Span,
    ) -> Operand {
        if object.as_place().is_some_and(|place| {
            matches!(place, Place::Memory(_)) && place.cell().is_none()
                || place
                    .cell()
                    .is_some_and(|cell| self.store[cell].region.is_some())
        }) {
            self.apply(Effect::Value, index);
            return self.lane(
                object,
                None,
                Type::SIZE.const_if(object.ty.is_const()),
                span,
            );
        }
        let sizes = match (
            self.machine().peek(object),
            self.types().library_class(object.ty),
        ) {
            (Value::Index(sizes), _) => Some(sizes),
            (Value::WorkItem(item), Some(Class::Group)) => Some(item.group_id.clone()),
            (Value::WorkItem(item), _) => Some(item.global_id.clone()),
            _ => None,
        };
        let component = self.index_result("sycl::id", sizes, 0, std::slice::from_ref(index), span);
        // A component of a variable may be assigned: it gets a cell that knows what it is part of.
        let Some(whole @ Place::Cell(_)) = object.as_place().filter(|_| !object.ty.is_const())
        else {
            return component;
        };
        let value = self.machine().peek(&component);
        let cell = self.store.add(Type::SIZE, value);
        let dimension = self
            .cpp
            .integer(index)
            .value()
            .and_then(|it| it.try_into().ok());
        self.store[cell].component_of = whole.cell().map(|whole| (whole, dimension));
        Operand::place(Type::SIZE, Place::Cell(cell), span)
    }

    /// Element by element, where one operand is a `range` or an `id`.
    pub(super) fn index_operator(
        &mut self,
        operator: BinaryOperator,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Option<Operand> {
        let is_index = |ty: &Type| {
            matches!(
                self.types().library_class(*ty),
                Some(Class::Range | Class::Id)
            )
        };
        let ty = [left.ty, right.ty]
            .into_iter()
            .filter(is_index)
            .min_by_key(|&ty| self.types().library_class(ty) != Some(Class::Id))?
            .unqualified();
        // The other comparisons give an `id` or `range`, which only serves as a condition.
        let truth = if matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual) {
            Type::BOOL
        } else {
            Type::UNKNOWN
        };
        let dimensions = self.dimensions_of(ty).unwrap_or(0);
        if self.tables().points(left.ty)
            || self.tables().points(right.ty)
            || left.ty.is_unknown() && operator == BinaryOperator::ShiftLeft
        {
            return None;
        }
        let is_float = |operand: &Operand| operand.ty.builtin().is_some_and(Builtin::is_float);
        if is_float(left) || is_float(right) {
            return None;
        }
        let [left, right] = [left, right].map(|operand| match self.dimensions_of(operand.ty) {
            Some(_) => self.sizes(operand, dimensions),
            None => vec![self.cpp.integer(operand); dimensions].into(),
        });
        Some(match (&*left, &*right) {
            ([left], [right]) if operator.compares() => Operand::value(
                truth,
                self.compare(operator, left, right, Builtin::UnsignedLong),
                span,
            ),
            _ if operator.compares() => Operand::inert(span),
            ([], _) => Operand::of_type(ty, span),
            _ => {
                let each = left
                    .iter()
                    .zip(right.iter())
                    .map(|(a, b)| integer_operation(operator, a, b, Builtin::UnsignedLong));
                Operand::value(ty, Value::Index(each.collect()), span)
            }
        })
    }
}
