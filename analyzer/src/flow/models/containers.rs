//! Arrays, `std::array` and `std::vector`: regions whose elements are tracked where they are few.

use crate::flow::graph::{AccessKind, RegionId, RegionKind, Target, UsmKind};
use crate::flow::size::Size;
use crate::flow::state::Use;
use crate::flow::value::{CellId, Form, Operand, Place, Value};
use crate::flow::{CallSite, Evaluator};
use crate::library::Class;
use crate::sema::types::{Type, TypeKind};
use crate::source::Span;

/// The most elements that are tracked one by one: of objects and pointers, of plain numbers, and in a constant.
const MAX_TRACKED_OBJECTS: i128 = 64;
const MAX_TRACKED_NUMBERS: i128 = 16;
const MAX_TRACKED_CONSTANTS: i128 = 4096;

impl<'a> Evaluator<'a> {
    fn tracks(&mut self, element: Type, count: &Size) -> Option<usize> {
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

    fn track(&mut self, region: RegionId, cells: Vec<CellId>) {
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
            _ if matches!(self.types.kind(ty), TypeKind::Array(..))
                || self.types.library_class(ty) == Some(Class::Array) =>
            {
                self.is_trivial(self.types.element(ty))
            }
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

    pub(super) fn construct_vector(
        &mut self,
        ty: Type,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Value {
        let (element, span) = (self.types.element(ty).unqualified(), site.span);
        let allocator = self.types.type_argument(ty, 1);
        let kind = match self.types.library_class(allocator) {
            Some(Class::UsmAllocator) => usm_kind(self.types.value_argument(allocator, 1))
                .map_or(RegionKind::Unknown, RegionKind::Usm),
            Some(Class::Empty) => RegionKind::Heap,
            _ if self.types.library_class(ty) == Some(Class::InitializerList) => {
                RegionKind::Variable
            }
            _ => RegionKind::Unknown,
        };
        let is_allocator = |it: &Operand| {
            it.ty.unqualified() == allocator
                || self.types.library_class(allocator) == Some(Class::UsmAllocator)
                    && self
                        .types
                        .library_class(it.ty)
                        .is_some_and(|class| matches!(class, Class::Queue | Class::UsmAllocator))
        };
        let operands = match operands {
            [rest @ .., last] if is_allocator(last) && !allocator.is_unknown() => rest,
            all => all,
        };
        let is_iterators = matches!(operands, [first, last] if self.points(first.ty) && self.points(last.ty) && !self.points(element) && self.is_plain_data(element));
        let counts = matches!(operands, [count, ..] if self.arithmetic_type(count.ty).is_some() && operands.len() <= 2)
            && self.rank(&operands[0], element).is_none();
        let region = match operands {
            [list]
                if let Some(elements) = list
                    .list()
                    .filter(|_| !site.is_braced || self.is_scalar(element)) =>
            {
                self.new_elements(
                    kind,
                    element,
                    Size::from(elements.len() as u64),
                    Some(elements),
                    span,
                )
            }
            all if all.is_empty() || site.is_braced && !is_iterators && !counts => {
                self.new_elements(kind, element, Size::from(all.len() as u64), Some(all), span)
            }
            [first, last] if self.points(first.ty) => {
                let (start, end) = (self.pointer(first), self.pointer(last));
                let count = self.distance(&start, &end, self.types.element(first.ty));
                self.use_elements(
                    &start,
                    AccessKind::Read,
                    count.as_ref(),
                    self.types.element(first.ty),
                    span,
                );
                start
                    .region()
                    .into_iter()
                    .filter(|_| !is_iterators)
                    .for_each(|source| self.forget_contents(source, span));
                self.allocate(kind, element, count, true, span)
            }
            [count, filler @ ..] if self.arithmetic_type(count.ty).is_some() => {
                let count = self.integer(count);
                let copies =
                    filler
                        .first()
                        .zip(self.tracks(element, &count))
                        .map(|(filler, count)| {
                            let place = self.bind_reference(filler, element);
                            vec![Operand::place(element, place, filler.span); count]
                        });
                self.new_elements(
                    kind,
                    element,
                    count,
                    Some(copies.as_deref().unwrap_or(filler)),
                    span,
                )
            }
            unknown => {
                unknown.iter().for_each(|operand| self.inspect(operand));
                self.allocate(kind, element, None, true, span)
            }
        };
        Value::Container(region)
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

    fn set_length(&mut self, region: RegionId, length: Size, span: Span) {
        let old = self.length_of(region);
        if old == length {
            return;
        }
        // Its size in the graph holds for its whole life, which only a first sizing of an empty vector keeps true.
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

    fn change_vector(
        &mut self,
        region: RegionId,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let (element, start) = (self.regions[region.0].element, Place::start_of(region));
        match (method, operands) {
            // Room beyond the size is often used all the same.
            ("reserve", _) => self.graph[region].bytes = None,
            ("shrink_to_fit", _) => {}
            ("clear", _) => {
                self.set_length(region, Size::default(), span);
                self.track(region, Vec::new());
            }
            ("resize" | "assign", [count, filler @ ..])
                if self.arithmetic_type(count.ty).is_some() =>
            {
                filler.iter().for_each(|filler| self.inspect(filler));
                let (count, was_empty) = (self.integer(count), self.length_of(region).is_zero());
                self.set_length(region, count.clone(), span);
                match was_empty || method == "assign" {
                    true => {
                        self.use_elements(&start, AccessKind::Write, Some(&count), element, span)
                    }
                    false => self.use_range(&start, AccessKind::Unknown, None, span),
                }
            }
            ("push_back" | "emplace_back", _) => {
                let value = match (method, operands) {
                    ("push_back", [only]) => self.convert(only, element),
                    _ => self.construct(element, operands, &CallSite::at(span)),
                };
                self.append(region, value, span);
            }
            _ => return None,
        }
        Some(Operand::void(span))
    }

    fn append(&mut self, region: RegionId, value: Value, span: Span) {
        let (element, old) = (self.regions[region.0].element, self.length_of(region));
        let length = &old + &Size::from(1);
        self.graph[region].bytes = None;
        self.touch(
            &Place::at(Target::Region(region), None),
            Use::new(AccessKind::Write, None, span),
        );
        match self
            .tracked_elements(region)
            .filter(|_| self.tracks(element, &length).is_some())
        {
            Some(cells) => {
                let cell = self.object_cell(element, value);
                self.store
                    .set(self.regions[region.0].length, Value::Integer(length));
                self.track(region, cells.iter().copied().chain([cell]).collect());
            }
            None => {
                self.set_length(region, length, span);
                if !matches!(value, Value::Event(_) | Value::Queue(_)) {
                    self.escape(&value, span);
                }
            }
        }
    }
}

/// From an enumerator of `usm::alloc`.
pub(super) fn usm_kind(enumerator: Option<i64>) -> Option<UsmKind> {
    [UsmKind::Host, UsmKind::Device, UsmKind::Shared]
        .get(usize::try_from(enumerator?).ok()?)
        .copied()
}
