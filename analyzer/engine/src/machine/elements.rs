//! The elements of a region: tracked one by one where they are few, and used by ranges.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, Event, RegionId, RegionKind, Step};

use super::value::{CellId, Place, Value};
use super::{Driver, Machine, State, Use};
use crate::ledger::Metered;
use crate::sema::types::Type;

/// The most elements that are tracked one by one: for objects and pointers, for plain numbers, and
/// in a constant expression.
const MAX_TRACKED_OBJECTS: i128 = 64;

const MAX_TRACKED_NUMBERS: i128 = 16;

pub const MAX_TRACKED_CONSTANTS: i128 = 4096;

impl State {
    pub fn track(&mut self, region: RegionId, cells: Vec<CellId>) {
        self.store
            .set(self.regions[region.0].contents, Value::Record(cells.into()));
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    pub fn tracks(&mut self, element: Type, count: &Size) -> Option<usize> {
        // A transfer plan needs the sizes that programs keep in tables.
        let is_planned = self.planning.is_on && self.command.is_none();
        let most = match self.sema().is_plain_data(element) {
            _ if self.mode.constant_required => MAX_TRACKED_CONSTANTS,
            true if is_planned && element.builtin().is_some_and(|it| it.is_integer()) => {
                MAX_TRACKED_OBJECTS
            }
            true if is_planned => MAX_TRACKED_NUMBERS,
            true if self.tables().is_scalar(element) => MAX_TRACKED_NUMBERS,
            true => 1,
            false => MAX_TRACKED_OBJECTS,
        };
        count
            .value()
            .filter(|count| (0..=most).contains(count) && !self.out_of_budget())
            .map(|count| count as usize)
    }

    /// Gives a type to what `malloc` has just returned. Pointers that are stored there are then
    /// tracked, as they are in memory from `new`.
    pub(super) fn track_raw_memory(&mut self, start: &Place, element: Type) -> Option<()> {
        let (region, element) = (start.region()?, element.unqualified());
        let is_fresh = self.graph[region].kind == RegionKind::Heap
            && *start == Place::start_of(region)
            && self.tracked_elements(region).is_none()
            && matches!(self.steps.last(), Some(Step::Event(Event::Allocate(last), _)) if *last == region);
        let is_pointer = self.types().is_pointer(element);
        let is_struct = is_fresh
            && self.tables().class_of(element).is_some()
            && self.sema().is_trivial(element)
            && (self.planning.is_on || !self.sema().is_plain_data(element));
        if !(is_fresh && is_pointer || is_struct) {
            return None;
        }
        let each = Size::from(self.sema().size_of(element).filter(|&bytes| bytes > 0)?);
        let length = self.graph[region].bytes.as_ref()?.exact_quotient(&each)?;
        let mut cells = Vec::new();
        for _ in 0..self.tracks(element, &length)? {
            let value = match is_pointer {
                true => Value::Unknown,
                false => self.blank_record(element, Value::Unknown),
            };
            cells.push(self.object_cell(element, value));
        }
        self.regions[region.0].element = element;
        let own_length = self.regions[region.0].length;
        self.store.set(own_length, Value::Integer(length));
        self.track(region, cells);
        Some(())
    }

    pub fn set_length(&mut self, region: RegionId, length: Size, span: Span) {
        let old = self.length_of(region);
        if old == length {
            return;
        }
        // A region's size in the graph holds for its whole life, so only the first sizing of an
        // empty vector keeps it known.
        let first =
            self.graph[region].bytes.as_ref().is_some_and(Size::is_zero) && !length.iterates();
        let element = self.regions[region.0].element;
        self.graph[region].bytes = self
            .sema()
            .size_of(element)
            .filter(|_| first)
            .map(|each| &length * &Size::from(each));
        let own_length = self.regions[region.0].length;
        self.store.set(own_length, Value::Integer(length));
        self.forget_contents(region, span);
        let contents = self.regions[region.0].contents;
        self.store.set(contents, Value::Unknown);
    }

    /// Accesses `count` elements from the place on, or any elements from there if the count is
    /// unknown.
    pub fn use_elements(
        &mut self,
        start: &Place,
        kind: AccessKind,
        count: Option<&Size>,
        element: Type,
        span: Span,
    ) {
        let bytes = count
            .zip(self.sema().size_of(element))
            .map(|(count, each)| count * &Size::from(each));
        self.use_range(start, kind, bytes, span);
    }

    pub fn use_range(&mut self, start: &Place, kind: AccessKind, bytes: Option<Size>, span: Span) {
        self.use_range_as(start, Use::new(kind, bytes, span));
    }

    pub fn use_range_as(&mut self, start: &Place, how: Use) {
        let (kind, span) = (how.kind, how.span);
        if how.bytes.as_ref().is_some_and(Size::is_zero) {
            return;
        }
        let start = match start {
            Place::Cell(cell) if matches!(self.store[*cell].value, Value::Container(_)) => {
                self.in_memory(start, span)
            }
            Place::Memory(location) if how.bytes.is_none() => Place::at(location.target, None),
            _ => start.clone(),
        };
        self.touch(&start, how);
        self.lose_contents(&start);
        if kind != AccessKind::Read {
            self.may_overwrite_kept(&start, span);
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
}
