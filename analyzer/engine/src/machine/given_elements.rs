//! The pointers, queues and objects in an array that comes from outside the run.
//!
//! An element gets a cell when it is first subscripted, so that `tiles[i].data` is the same memory
//! at each use. The cell lasts until the end of the branch or loop iteration that created it.

use syclcheck_front::source::Span;
use syclcheck_graph::RegionId;
use syclcheck_graph::size::Size;

use super::value::{CellId, Location, Place, Value};
use super::{Driver, Machine, State};
use crate::sema::types::Type;

/// Each subscript searches all tracked elements. Past this many, a further element is unknown.
const MAX_GIVEN_ELEMENTS: usize = 256;

pub struct GivenElement {
    region: RegionId,
    /// In bytes.
    offset: Option<Size>,
    pub cell: CellId,
}

/// Facts about the cell of such an element, which also hold for the stand-ins created from it.
#[derive(Clone, Copy)]
pub struct ElementMark {
    /// The cell may be a different element in each loop iteration.
    pub varies: bool,
    /// Writes to the array no longer update the cell.
    pub has_ended: bool,
}

impl State {
    pub fn element_mark(&self, cell: CellId) -> Option<ElementMark> {
        self.store[CellId(self.store[cell].born)].element
    }

    /// The pointee type of the first value, if all are null or pointers from outside the run.
    pub(super) fn given_pointee(&self, values: &[Value]) -> Option<Type> {
        let mut pointers = values
            .iter()
            .filter(|it| **it != Value::Null)
            .map(|it| match it {
                &Value::Pointer(Place::Cell(cell)) => {
                    let cell = &self.store[cell];
                    // A global is known by its own name.
                    let is_pointee = cell.external && cell.declared.is_none();
                    (is_pointee
                        && matches!(
                            cell.value,
                            Value::Unknown | Value::Record(_) | Value::Queue(_)
                        ))
                    .then_some(cell.ty)
                }
                Value::Pointer(place) => {
                    let region = &self.regions[place.region()?.0];
                    region.is_given.then_some(region.element)
                }
                _ => None,
            });
        let first = pointers.next()??;
        (self.command.is_none() && pointers.all(|it| it.is_some())).then_some(first)
    }

    /// The cells of the region's elements, whether all are tracked or only some.
    pub fn element_cells(&self, region: RegionId) -> Vec<CellId> {
        let given = self.store.given_elements.iter();
        let given = given.filter(|it| it.region == region).map(|it| it.cell);
        let tracked = self.tracked_elements(region);
        let tracked = tracked.iter().flat_map(|cells| cells.iter().copied());
        tracked.chain(given).collect()
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// The cell of the object at this place, if it lies in an array from outside the run.
    pub(super) fn given_element(&mut self, place: &Place, ty: Type) -> Option<CellId> {
        let (Place::Memory(location), Some(region)) = (place, place.region()) else {
            return None;
        };
        let (state, ty) = (&self.regions[region.0], ty.unqualified());
        let is_kept = state.is_kept;
        if !state.is_given
            || state.volatile
            || location.inside.is_some()
            || self.command.is_some()
            || !self.mode.is_live()
            || ty.is_unknown()
            || self.types().is_any_array(ty)
            || self.sema().is_plain_data(ty)
        {
            return None;
        }
        let all = &self.store.given_elements;
        let known = all.iter().find(|it| {
            let is_there = it.offset.is_some() && it.offset == location.offset;
            it.region == region
                && self.store[it.cell].ty == ty
                && (is_there || location.cell == Some(it.cell))
        });
        if known.is_some() || all.len() >= MAX_GIVEN_ELEMENTS {
            return known.map(|it| it.cell);
        }
        let (cell, varies) = (self.external_cell(ty), self.path.range_count() > 0);
        self.store[cell].is_kept = is_kept;
        self.store[cell].element = Some(ElementMark {
            varies,
            has_ended: false,
        });
        self.store.given_elements.push(GivenElement {
            region,
            offset: location.offset.clone(),
            cell,
        });
        Some(cell)
    }

    /// One of several pointers from outside the run is such a pointer too.
    pub(super) fn any_given_pointer(&mut self, pointee: Type, span: Span) -> Value {
        let ty = self.types_mut().pointer(pointee);
        let cell = self.external_cell(ty);
        self.store[cell].element = Some(ElementMark {
            varies: true,
            has_ended: false,
        });
        self.cell_value(cell, span)
    }

    /// Forgets the other elements that may alias the written one.
    pub(super) fn forget_other_names(&mut self, region: RegionId, written: &Location, span: Span) {
        let Some(own) = written.cell.map(|cell| CellId(self.store[cell].born)) else {
            return;
        };
        let is_apart = |it: &GivenElement| {
            let offsets = it.offset.as_ref().zip(written.offset.as_ref());
            self.store[it.cell].ty == self.store[own].ty
                && offsets.is_some_and(|(a, b)| (a - b).value().is_some_and(|gap| gap != 0))
        };
        let others = self.store.given_elements.iter();
        let others = others.filter(|it| it.region == region && it.cell != own && !is_apart(it));
        for cell in Vec::from_iter(others.map(|it| it.cell)) {
            self.clobber(cell, span);
        }
    }
}
