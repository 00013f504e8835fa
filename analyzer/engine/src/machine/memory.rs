//! Regions, and pointers into them.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{
    AccessorId, Deallocation, Deallocator, Event, Holder, HostView, Likeness, Object, Part, Region,
    RegionId, RegionKind, Target,
};

use super::alike_memory::Alike;
use super::value::{CellId, Form, Location, Operand, Place, Value};
use super::{Driver, Machine, State};
use crate::library::Class;
use crate::sema::types::{Type, TypeKind};

/// The evaluator's state for a region, beside its entry in the graph.
#[derive(Clone)]
pub struct RegionState {
    pub element: Type,
    /// The length in elements.
    pub length: CellId,
    /// A record with a cell for each element, where they are tracked.
    pub contents: CellId,
    /// How many smart pointers own the region.
    pub owners: CellId,
    /// A device or unseen code may change the region at any time, so no value in it is tracked.
    pub volatile: bool,
    /// The contents come from outside the run.
    pub is_given: bool,
    /// Unseen code has the region's address, and may write it whenever it runs.
    pub is_kept: bool,
    pub maybe_null: bool,
    /// A pointer to the region was joined with a null pointer from another path.
    pub is_joined_with_null: bool,
    pub deleter: Option<Deleter>,
    pub alike: Option<Alike>,
}

/// What the last smart pointer to a region calls.
#[derive(Clone, Copy)]
pub struct Deleter {
    pub cell: CellId,
    /// The type of the pointer that the deleter is passed.
    pub pointer: Type,
}

impl State {
    pub fn free(&mut self, region: RegionId, span: Span) {
        if self
            .command
            .as_ref()
            .is_none_or(|command| region.0 < command.first_region)
        {
            self.emit(Event::Free(region), span);
        }
    }

    /// Announces the `free` that comes next. `variable` is the one that holds the pointer.
    pub fn note_deallocation(
        &mut self,
        place: &Place,
        by: Deallocator,
        variable: Option<CellId>,
        span: Span,
    ) {
        if let (Place::Memory(location), Some(region), None) =
            (place, place.region(), &self.command)
        {
            let call = Deallocation {
                region,
                by,
                offset: (location.offset.clone()).filter(|_| location.inside.is_none()),
                may_be_null: self.regions[region.0].is_joined_with_null,
                variable: variable.map(|cell| cell.0),
            };
            self.emit(Event::Deallocate(call), span);
        }
    }

    /// The program itself must free this region.
    pub fn watch_for_leak(&mut self, region: RegionId) {
        self.graph[region].holder = Holder::Locals;
        self.store.keeps_undone = true;
    }

    pub fn tracked_elements(&self, region: RegionId) -> Option<Rc<[CellId]>> {
        match &self.store[self.regions[region.0].contents].value {
            Value::Record(cells) if !self.regions[region.0].volatile => Some(cells.clone()),
            _ => None,
        }
    }

    /// A loop that has already read the cell without an event must be evaluated again.
    fn expose_to_loops(&mut self, cell: CellId) {
        self.handles.oldest_exposed = self.handles.oldest_exposed.min(self.store[cell].born);
    }

    /// A pointer to the start of the buffer, whatever the accessor's offset is.
    pub fn accessor_pointer(&mut self, accessor: AccessorId, span: Span) -> Place {
        if self.command.is_none() {
            self.emit(Event::TakePointer(accessor), span);
        }
        Place::at(Target::Accessor(accessor), Some(Size::default()))
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// Adds a region without emitting an `Allocate` event.
    pub fn add_region(
        &mut self,
        kind: RegionKind,
        element: Type,
        length: Option<Size>,
        span: Span,
    ) -> RegionId {
        let bytes = length
            .as_ref()
            .zip(self.sema().size_of(element))
            .map(|(length, size)| length * &Size::from(size));
        let external = kind == RegionKind::Unknown;
        let region = Region {
            name: None,
            site: self.site(span),
            kind,
            likeness: Likeness::None,
            bytes,
            initialized: true,
            external,
            context: None,
            holder: Holder::Other,
            carried_over: None,
        };
        self.graph.regions.push(region);
        let region_state = RegionState {
            element,
            length: self
                .store
                .add(Type::SIZE, length.map_or(Value::Unknown, Value::Integer)),
            contents: self.store.add(Type::UNKNOWN, Value::Unknown),
            owners: self.store.add(Type::UNKNOWN, Value::Unknown),
            volatile: false,
            is_given: false,
            is_kept: false,
            maybe_null: external,
            is_joined_with_null: false,
            deleter: None,
            alike: None,
        };
        self.regions.push(region_state);
        RegionId(self.regions.len() - 1)
    }

    pub fn allocate(
        &mut self,
        kind: RegionKind,
        element: Type,
        length: Option<Size>,
        initialized: bool,
        span: Span,
    ) -> RegionId {
        let region = self.add_region(kind, element, length, span);
        self.graph[region].initialized = initialized;
        if self.command.is_none() {
            self.emit(Event::Allocate(region), span);
        }
        region
    }

    pub fn length_of(&mut self, region: RegionId) -> Size {
        match self.cell_value(self.regions[region.0].length, Span::default()) {
            Value::Integer(length) => length,
            _ => Size::unknown_count(),
        }
    }

    /// The place `count` elements further on.
    pub fn advance(&mut self, place: &Place, count: &Size, element: Type, span: Span) -> Place {
        match place {
            Place::Memory(location) if location.inside.is_some() => {
                let mut moved = Location::clone(location);
                let start = match moved.member.last() {
                    Some(&Part::Element(index)) => moved.member.pop().and(index),
                    _ => Some(0),
                };
                moved.member.push(Part::element(
                    start
                        .zip(count.value())
                        .and_then(|(start, count)| count.checked_add(start.into())),
                ));
                moved.cell = moved.cell.filter(|_| count.is_zero());
                Place::Memory(Rc::new(moved))
            }
            _ if count.is_zero() => place.clone(),
            Place::Memory(location) => {
                let step = self
                    .stride(location.target, element)
                    .map(|size| count * &Size::from(size));
                Place::at(
                    location.target,
                    location
                        .offset
                        .as_ref()
                        .zip(step)
                        .map(|(offset, step)| offset + &step),
                )
            }
            &Place::Cell(cell) => {
                self.escape_neighbours(cell, span);
                let start = self.in_memory(place, span);
                // The moved pointer may write the variable's bytes under no name.
                if let Some(region) = self.store[cell].region
                    && !self.store[cell].external
                {
                    self.make_volatile(region, span);
                }
                self.advance(&start, count, element, span)
            }
            Place::Unknown => Place::Unknown,
        }
    }

    /// The size of an element. Handles have no known size, but only their order matters.
    pub fn stride(&mut self, target: Target, element: Type) -> Option<u64> {
        self.sema().size_of(element).or(match target {
            Target::Region(region) => self.tracked_elements(region).map(|_| 1),
            Target::Accessor(_) => None,
        })
    }

    /// The object that a pointer to this place points at, with its cell where it is tracked.
    pub fn pointee(&mut self, place: &Place, ty: Type) -> Place {
        let tracked = |this: &mut Self| {
            let (Place::Memory(location), Some(region)) = (place, place.region()) else {
                return None;
            };
            let same_type = this.regions[region.0].element.unqualified() == ty.unqualified();
            let cells = this
                .tracked_elements(region)
                .filter(|_| same_type && location.inside.is_none())?;
            let stride = Size::from(this.stride(location.target, ty)?);
            let index =
                usize::try_from(location.offset.as_ref()?.exact_quotient(&stride)?.value()?)
                    .ok()?;
            Some(Place::Memory(Rc::new(Location {
                cell: Some(*cells.get(index)?),
                ..(**location).clone()
            })))
        };
        tracked(self).unwrap_or_else(|| match (self.given_element(place, ty), place) {
            (cell @ Some(_), Place::Memory(location)) => Place::Memory(Rc::new(Location {
                cell,
                ..(**location).clone()
            })),
            _ => place.clone(),
        })
    }

    /// The place as a position in a region. A variable gets a region of its own for this.
    pub fn in_memory(&mut self, place: &Place, span: Span) -> Place {
        let &Place::Cell(cell) = place else {
            return place.clone();
        };
        if let Value::Container(region) = self.store[cell].value
            && self.types().library_class(self.store[cell].ty) != Some(Class::Vector)
        {
            return Place::start_of(region);
        }
        let region = self.store[cell].region.unwrap_or_else(|| {
            let kind = if self.store[cell].external {
                RegionKind::Unknown
            } else {
                RegionKind::Variable
            };
            let region = self.add_region(
                kind,
                self.store[cell].ty,
                Some(Size::from(1)),
                self.store[cell].declared.unwrap_or(span),
            );
            if self.store[cell].born == 0 && self.store[cell].declared.is_some() {
                self.graph[region].likeness = Likeness::Kind(RegionKind::Variable);
            }
            // A pointer to a member may be used to reach its neighbours.
            if self.store[cell].declared.is_none() {
                self.graph[region].bytes = None;
            }
            self.graph[region].name = self.store[cell].name.map(|name| name.to_string());
            self.graph[region].initialized = self.store[cell].value != Value::Uninitialized;
            self.graph[region].external |= self.store[cell].born == 0;
            self.regions[region.0].is_given = self.store[cell].external;
            self.expose_to_loops(cell);
            self.attach(cell, region, span);
            region
        });
        let is_whole = self.regions[region.0].element == self.store[cell].ty;
        Place::at(Target::Region(region), is_whole.then(Size::default))
    }

    fn attach(&mut self, cell: CellId, region: RegionId, span: Span) {
        let has_own = self.store[cell].region.replace(region).is_some();
        // The variable escaped before it had a region, perhaps on a path that this one will join.
        if self.store[cell].has_escaped {
            self.graph[region].external = true;
            self.emit(Event::Escape(Object::Region(region)), span);
        }
        let parts = match self.cell_value(cell, span) {
            Value::Record(parts) => parts,
            // The region's bytes now have two names.
            value
                if has_own
                    || matches!(value, Value::Container(_))
                        && self.store[cell].ty != self.regions[region.0].element =>
            {
                return self.emit(Event::Escape(Object::Region(region)), span);
            }
            _ => return,
        };
        parts
            .iter()
            .for_each(|&part| self.attach(part, region, span));
    }

    pub fn host_view(&mut self, place: &Place, span: Span) -> Option<HostView> {
        let Place::Memory(location) = self.in_memory(place, span) else {
            return None;
        };
        let Target::Region(region) = location.target else {
            return None;
        };
        Some(HostView {
            region,
            offset: location
                .offset
                .clone()
                .filter(|_| location.inside.is_none()),
        })
    }

    pub fn make_volatile(&mut self, region: RegionId, span: Span) {
        if self.mode.is_live() && !self.regions[region.0].volatile {
            self.forget_contents(region, span);
            self.regions[region.0].volatile = true;
            if self.store[self.regions[region.0].contents].value != Value::Unknown {
                let contents = self.regions[region.0].contents;
                self.expose_to_loops(contents);
            }
        }
    }

    /// Forgets all tracked elements, after a write at an unknown index.
    pub fn forget_contents(&mut self, region: RegionId, span: Span) {
        for cell in self.element_cells(region) {
            self.clobber(cell, span);
        }
    }

    /// The first element and the number of elements of an array, container or span.
    pub fn elements(&mut self, operand: &Operand) -> Option<(Place, Size)> {
        let fixed = match (
            self.types().kind(operand.ty),
            self.types().library_class(operand.ty),
        ) {
            (TypeKind::Array(_, length), _) => Some(length.map(Size::from)),
            (_, Some(Class::Array)) => Some(
                self.types()
                    .value_argument(operand.ty, 1)
                    .map(|length| Size::constant(length.into())),
            ),
            (_, Some(Class::Vector | Class::InitializerList | Class::Span)) => None,
            _ => return None,
        };
        if let (
            Some(length),
            Form::Place(Place::Memory(location)) | Form::Expiring(Place::Memory(location)),
        ) = (&fixed, &operand.form)
            && !(location.cell).is_some_and(|cell| {
                operand.ty.is_const() || self.element_mark(cell).is_some_and(|it| !it.has_ended)
            })
        {
            let whole = self
                .sema()
                .size_of(operand.ty)
                .filter(|_| matches!(location.target, Target::Accessor(_)));
            let start = Location {
                cell: None,
                inside: location.inside.or(whole),
                ..(**location).clone()
            };
            return Some((
                Place::Memory(Rc::new(start)),
                length.clone().unwrap_or_else(Size::unknown_count),
            ));
        }
        Some(match self.peek(operand) {
            Value::Container(region) => (
                Place::start_of(region),
                fixed.flatten().unwrap_or_else(|| self.length_of(region)),
            ),
            Value::View(start, length) => (start, length),
            _ => (
                Place::Unknown,
                fixed.flatten().unwrap_or_else(Size::unknown_count),
            ),
        })
    }

    /// Where a pointer, an iterator or a decayed array points.
    pub fn pointer(&mut self, operand: &Operand) -> Place {
        if let Some((start, _)) = self.elements(operand) {
            return start;
        }
        match self.peek(operand) {
            Value::Pointer(place) => place,
            Value::Owner(region) => Place::start_of(region),
            Value::Accessor(accessor) => self.accessor_pointer(accessor, operand.span),
            other => {
                self.escape(&other, operand.span);
                Place::Unknown
            }
        }
    }

    /// The distance between two places, in elements.
    pub fn distance(&mut self, from: &Place, to: &Place, element: Type) -> Option<Size> {
        match (from, to) {
            (Place::Memory(from), Place::Memory(to))
                if from.target == to.target && from.inside.or(to.inside).is_none() =>
            {
                let stride = Size::from(self.stride(from.target, element)?);
                (to.offset.as_ref()? - from.offset.as_ref()?).exact_quotient(&stride)
            }
            _ => None,
        }
    }
}
