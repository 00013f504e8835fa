//! Arrays and containers: regions whose elements are tracked where they are few.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, RegionId, RegionKind};

use crate::flow::state::Use;
use crate::flow::value::{CellId, Form, Operand, Place, Value};
use crate::flow::{CallSite, Evaluator};
use crate::library::Class;
use crate::sema::types::Type;

/// The most elements that are tracked one by one: of objects and pointers, of plain numbers, and in
/// a constant.
const MAX_TRACKED_OBJECTS: i128 = 64;
const MAX_TRACKED_NUMBERS: i128 = 16;
pub const MAX_TRACKED_CONSTANTS: i128 = 4096;

impl<'a> Evaluator<'a> {
    pub(super) fn tracks(&mut self, element: Type, count: &Size) -> Option<usize> {
        let most = match self.is_plain_data(element) {
            _ if self.constant.required => MAX_TRACKED_CONSTANTS,
            true if self.is_scalar(element) => MAX_TRACKED_NUMBERS,
            true => 1,
            false => MAX_TRACKED_OBJECTS,
        };
        count
            .value()
            .filter(|count| (0..=most).contains(count) && !self.out_of_budget())
            .map(|count| count as usize)
    }

    pub(super) fn track(&mut self, region: RegionId, cells: Vec<CellId>) {
        self.store
            .set(self.regions[region.0].contents, Value::Record(cells.into()));
    }

    /// A region of elements. Without operands they are default-initialised.
    pub(in crate::flow) fn new_elements(
        &mut self,
        kind: RegionKind,
        element: Type,
        count: Size,
        operands: Option<&[Operand]>,
        span: Span,
    ) -> RegionId {
        let initialized = operands.is_some() || !self.is_trivial(element);
        let region = self.allocate(
            kind,
            element.unqualified(),
            Some(count.clone()),
            initialized,
            span,
        );
        let mut rest = operands.unwrap_or_default();
        let is_text = matches!(rest, [only] if only.form == Form::Value(Value::Empty));
        if let Some(count) = self
            .tracks(element, &count)
            .filter(|_| !is_text || element.builtin().is_none())
        {
            let mut cells = Vec::with_capacity(count);
            for _ in 0..count {
                self.work += 1;
                let value = match operands {
                    Some(_) if !rest.is_empty() => self.consume(element, &mut rest, span),
                    Some(_) => self.construct(element, &[], &CallSite::at(span)),
                    None => self.default_value(element, span),
                };
                cells.push(self.object_cell(element.unqualified(), value));
            }
            self.track(region, cells);
        }
        for operand in rest {
            let value = if operand.list().is_some() {
                self.peek(operand)
            } else {
                self.take(operand)
            };
            self.escape(&value, span);
        }
        region
    }

    /// Whether default initialisation leaves it unwritten.
    fn is_trivial(&mut self, ty: Type) -> bool {
        match self.body_of(ty) {
            Some(body) if self.layout(ty).is_some() => {
                body.constructors.is_empty()
                    && body
                        .fields
                        .iter()
                        .all(|field| field.syntax.initializer.is_none())
                    && self
                        .part_types(ty)
                        .is_some_and(|parts| parts.into_iter().all(|part| self.is_trivial(part)))
            }
            _ if self.types.is_any_array(ty) => self.is_trivial(self.types.element(ty)),
            _ => self.is_scalar(ty),
        }
    }

    /// One object on the heap.
    pub(in crate::flow) fn new_object(&mut self, ty: Type, value: Value, span: Span) -> RegionId {
        let region = self.allocate(
            RegionKind::Heap,
            ty.unqualified(),
            Some(Size::from(1)),
            value != Value::Uninitialized,
            span,
        );
        let cell = self.object_cell(ty.unqualified(), value);
        self.track(region, vec![cell]);
        region
    }

    pub(in crate::flow) fn copy_elements(&mut self, source: RegionId, span: Span) -> RegionId {
        let (element, count) = (self.regions[source.0].element, self.length_of(source));
        let kind = self.graph[source].kind;
        self.use_elements(
            &Place::start_of(source),
            AccessKind::Read,
            Some(&count),
            element,
            span,
        );
        let region = self.allocate(kind, element, Some(count), true, span);
        self.graph[region].external = false;
        if let Some(cells) = self.tracked_elements(source) {
            let copies = self.deeper(span, Vec::new(), |this| {
                cells
                    .iter()
                    .map(|&cell| this.copy_cell(cell, false, span))
                    .collect()
            });
            self.track(region, copies);
        }
        region
    }

    /// The target keeps its storage, which a buffer or a pointer may hold.
    pub(in crate::flow) fn assign_elements(
        &mut self,
        target: RegionId,
        source: RegionId,
        span: Span,
    ) {
        let count = self.length_of(source);
        self.set_length(target, count.clone(), span);
        self.use_elements(
            &Place::start_of(target),
            AccessKind::Write,
            Some(&count),
            self.regions[target.0].element,
            span,
        );
        match self
            .tracked_elements(source)
            .filter(|_| !self.regions[target.0].volatile)
        {
            Some(cells) => self.track(target, cells.to_vec()),
            None => self.forget_contents(source, span),
        }
    }

    pub(super) fn set_length(&mut self, region: RegionId, length: Size, span: Span) {
        let old = self.length_of(region);
        if old == length {
            return;
        }
        // Its size in the graph holds for its whole life, which only a first sizing of an empty
        // vector keeps true.
        let first =
            self.graph[region].bytes.as_ref().is_some_and(Size::is_zero) && !length.iterates();
        self.graph[region].bytes = self
            .size_of(self.regions[region.0].element)
            .filter(|_| first)
            .map(|each| &length * &Size::from(each));
        self.store
            .set(self.regions[region.0].length, Value::Integer(length));
        self.forget_contents(region, span);
        self.store
            .set(self.regions[region.0].contents, Value::Unknown);
    }

    /// Of `count` elements from the place on, or of any from there where the count is unknown.
    pub(in crate::flow) fn use_elements(
        &mut self,
        start: &Place,
        kind: AccessKind,
        count: Option<&Size>,
        element: Type,
        span: Span,
    ) {
        let bytes = count
            .zip(self.size_of(element))
            .map(|(count, each)| count * &Size::from(each));
        self.use_range(start, kind, bytes, span);
    }

    pub(in crate::flow) fn use_range(
        &mut self,
        start: &Place,
        kind: AccessKind,
        bytes: Option<Size>,
        span: Span,
    ) {
        if bytes.as_ref().is_some_and(Size::is_zero) {
            return;
        }
        let start = match start {
            Place::Cell(cell) if matches!(self.store[*cell].value, Value::Container(_)) => {
                self.in_memory(start, span)
            }
            Place::Memory(location) if bytes.is_none() => Place::at(location.target, None),
            _ => start.clone(),
        };
        self.touch(&start, Use::new(kind, bytes, span));
        if kind != AccessKind::Read {
            start
                .cell()
                .into_iter()
                .for_each(|cell| self.clobber(cell, span));
            start
                .region()
                .into_iter()
                .for_each(|region| self.forget_contents(region, span));
        }
    }

    pub(super) fn container_method(
        &mut self,
        class: Class,
        object: &Operand,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let (start, count) = self.elements(object)?;
        let element = self.types.element(object.ty);
        let pointer = |this: &mut Self, position: &Size, element: Type| {
            let place = this.advance(&start, position, element, span);
            Operand::value(this.types.pointer(element), Value::Pointer(place), span)
        };
        let position = match (method, operands) {
            ("size", _) => return Some(Operand::integer(Type::SIZE, count, span)),
            ("capacity" | "max_size", _) => return Some(Operand::of_type(Type::SIZE, span)),
            ("empty", _) => {
                let is_empty = self
                    .truth(&Operand::integer(Type::SIZE, count, span))
                    .negation();
                return Some(Operand::value(Type::BOOL, is_empty, span));
            }
            ("data" | "begin" | "cbegin", _) => {
                return Some(pointer(
                    self,
                    &Size::default(),
                    element.const_if(method == "cbegin"),
                ));
            }
            ("end" | "cend", _) => {
                return Some(pointer(self, &count, element.const_if(method == "cend")));
            }
            ("front", _) => Size::default(),
            ("back", _) => &count - &Size::from(1),
            ("at", [index]) => self.integer(index),
            ("fill", [value]) => {
                self.inspect(value);
                self.use_elements(&start, AccessKind::Write, Some(&count), element, span);
                return Some(Operand::void(span));
            }
            _ if class == Class::Vector => {
                return self.change_vector(start.region()?, method, operands, span);
            }
            _ => return None,
        };
        let pointer = pointer(self, &position, element);
        Some(self.dereference(&pointer, span))
    }
}
