//! `std::vector`: its construction, and how it grows and shrinks.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, RegionId, RegionKind, Target};

use super::allocation::usm_kind;
use super::{CallSite, Language, Models};
use crate::library::Class;
use crate::machine::Use;
use crate::machine::value::{Form, Operand, Place, Value};
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn construct_vector(
        &mut self,
        ty: Type,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Value {
        let (element, span) = (self.types().element(ty).unqualified(), site.span);
        let allocator = self.types().type_argument(ty, 1);
        let kind = self.storage_of(ty, allocator);
        let is_allocator = |it: &Operand| {
            it.ty.unqualified() == allocator
                || self.types().library_class(allocator) == Some(Class::UsmAllocator)
                    && self
                        .types()
                        .library_class(it.ty)
                        .is_some_and(|class| matches!(class, Class::Queue | Class::UsmAllocator))
        };
        let (operands, context) = match operands {
            [rest @ .., last] if is_allocator(last) && !allocator.is_unknown() => {
                (rest, self.context_of(last))
            }
            all => (all, None),
        };
        let is_iterators = match operands {
            [first, last] => {
                self.tables().points(first.ty)
                    && self.tables().points(last.ty)
                    && !self.tables().points(element)
                    && self.sema().is_plain_data(element)
            }
            _ => false,
        };
        let counts = match operands {
            [count] | [count, _] => {
                self.sema().arithmetic_type(count.ty).is_some()
                    && self.sema().rank(count, element).is_none()
            }
            _ => false,
        };
        let region = match operands {
            [list]
                if let Some(elements) = list
                    .list()
                    .filter(|_| !site.is_braced || self.tables().is_scalar(element)) =>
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
            [first, last] if self.tables().points(first.ty) => {
                let (start, end) = (self.machine().pointer(first), self.machine().pointer(last));
                let element_type = self.types().element(first.ty);
                let count = self.machine().distance(&start, &end, element_type);
                let element_type = self.types().element(first.ty);
                self.machine().use_elements(
                    &start,
                    AccessKind::Read,
                    count.as_ref(),
                    element_type,
                    span,
                );
                start
                    .region()
                    .into_iter()
                    .filter(|_| !is_iterators)
                    .for_each(|source| self.machine().forget_contents(source, span));
                self.machine().allocate(kind, element, count, true, span)
            }
            [count, filler @ ..] if self.sema().arithmetic_type(count.ty).is_some() => {
                let count = self.cpp.integer(count);
                self.filled_elements(kind, element, count, filler, span)
            }
            unknown => {
                self.decline_construction(ty, unknown, span);
                self.machine().allocate(kind, element, None, true, span)
            }
        };
        self.graph[region].context = context;
        Value::Container(region)
    }

    fn storage_of(&self, vector: Type, allocator: Type) -> RegionKind {
        match self.types().library_class(allocator) {
            Some(Class::UsmAllocator) => usm_kind(self.types().value_argument(allocator, 1))
                .map_or(RegionKind::Unknown, RegionKind::Usm),
            Some(Class::Empty) => RegionKind::Heap,
            _ if self.types().library_class(vector) == Some(Class::InitializerList) => {
                RegionKind::Variable
            }
            _ => RegionKind::Unknown,
        }
    }

    /// `vector(count)` or `vector(count, filler)`.
    fn filled_elements(
        &mut self,
        kind: RegionKind,
        element: Type,
        count: Size,
        filler: &[Operand],
        span: Span,
    ) -> RegionId {
        let tracked = filler.first().zip(self.machine().tracks(element, &count));
        let copies = tracked.map(|(filler, count)| {
            let place = self.cpp.bind_reference(filler, element);
            vec![Operand::place(element, place, filler.span); count]
        });
        let operands = copies.as_deref().unwrap_or(filler);
        self.new_elements(kind, element, count, Some(operands), span)
    }

    /// Gives a vector new storage if it is resized past the size that it was constructed with.
    /// Returns its storage.
    pub(super) fn storage_after_resize(
        &mut self,
        vector: &Operand,
        region: RegionId,
        count: &Operand,
        span: Span,
    ) -> RegionId {
        let (element, kind) = (self.regions[region.0].element, self.graph[region].kind);
        let (Some(cell), Some(Value::Integer(count))) =
            (vector.cell(), self.known_value(count).cloned())
        else {
            return region;
        };
        let is_followed = self.mode.is_live()
            && !self.planning.is_on
            && self.command.is_none()
            && self.path.range_count() == 0
            && self.store[cell].value == Value::Container(region)
            && !self.graph[region].external
            && self.graph[region]
                .bytes
                .as_ref()
                .is_some_and(|it| !it.is_zero());
        let length = self.machine().length_of(region);
        let grows = !length.is_zero()
            && (length.less_than(&count)
                || count.exact_quotient(&length).and_then(|it| it.value()) > Some(1));
        if !is_followed || !grows || !self.sema().is_plain_data(element) {
            return region;
        }
        let start = Place::start_of(region);
        self.machine()
            .use_elements(&start, AccessKind::Read, Some(&length), element, span);
        let grown = self
            .machine()
            .allocate(kind, element, Some(count), true, span);
        (self.graph[grown].name, self.graph[grown].context) =
            (self.graph[region].name.clone(), self.graph[region].context);
        self.free(region, span);
        self.store.set(cell, Value::Container(grown));
        grown
    }

    pub(super) fn change_vector(
        &mut self,
        region: RegionId,
        method: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let (element, start) = (self.regions[region.0].element, Place::start_of(region));
        match (method, operands) {
            // Programs often use reserved capacity beyond the size.
            ("reserve", _) => self.graph[region].bytes = None,
            ("shrink_to_fit", _) => {}
            ("clear", _) => {
                self.machine().set_length(region, Size::default(), span);
                self.destroy_untracked(element, span);
                self.track(region, Vec::new());
            }
            ("resize" | "assign", [count, filler @ ..])
                if self.sema().arithmetic_type(count.ty).is_some() =>
            {
                filler.iter().for_each(|filler| self.publish(filler));
                let (count, was_empty) = (
                    self.cpp.integer(count),
                    self.machine().length_of(region).is_zero(),
                );
                self.machine().set_length(region, count.clone(), span);
                if !was_empty {
                    self.destroy_untracked(element, span);
                }
                if filler.is_empty() {
                    self.construct_untracked(element, span);
                }
                match was_empty || method == "assign" {
                    true => self.machine().use_elements(
                        &start,
                        AccessKind::Write,
                        Some(&count),
                        element,
                        span,
                    ),
                    false => self
                        .machine()
                        .use_range(&start, AccessKind::Unknown, None, span),
                }
            }
            ("push_back" | "emplace_back", _) => {
                let value = match (method, operands) {
                    // The element is a second object, and the temporary's destructor still runs.
                    (_, [only])
                        if let Form::Temporary(cell) = only.form
                            && only.ty.unqualified() == element.unqualified()
                            && self.sema().has_own_destructor(element) =>
                    {
                        let form = Form::Expiring(Place::Cell(cell));
                        self.cpp.take(&Operand { form, ..*only })
                    }
                    ("push_back", [only]) => self.cpp.convert(only, element),
                    _ => self.cpp.construct(element, operands, &CallSite::at(span)),
                };
                self.append(region, value, span);
            }
            _ => return None,
        }
        Some(Operand::void(span))
    }

    fn append(&mut self, region: RegionId, value: Value, span: Span) {
        let (element, old) = (
            self.regions[region.0].element,
            self.machine().length_of(region),
        );
        let length = &old + &Size::from(1);
        self.graph[region].bytes = None;
        self.machine().touch(
            &Place::at(Target::Region(region), None),
            Use::new(AccessKind::Write, None, span),
        );
        match self
            .tracked_elements(region)
            .filter(|_| self.machine().tracks(element, &length).is_some())
        {
            Some(cells) => {
                let cell = self.machine().object_cell(element, value);
                let own_length = self.regions[region.0].length;
                self.store.set(own_length, Value::Integer(length));
                self.track(region, cells.iter().copied().chain([cell]).collect());
            }
            None => {
                self.machine().set_length(region, length, span);
                self.machine().escape(&value, span);
            }
        }
    }
}
