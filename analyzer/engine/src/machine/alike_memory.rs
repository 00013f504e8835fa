//! A pointer to one of several allocations of equal kind and size, as left by a loop that swaps its
//! arrays.
//!
//! Which one it points to stays unknown, so they all escape. Its kind, size and context are known.

use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Holder, Likeness, Region, RegionId, RegionKind, Target};

use super::memory::RegionState;
use super::value::{CellId, Place, Value};
use super::{Driver, Machine, State};
use crate::sema::types::Type;

/// Facts about a region that represents a different allocation in each loop iteration.
#[derive(Clone)]
pub struct Alike {
    /// One of those allocations.
    model: RegionId,
    /// The symbolic offset of the region's start. No rule may assume that it is equal in two
    /// iterations.
    start: Size,
}

impl State {
    /// If the value points to the start of an allocation, an allocation of that kind and size.
    fn model_of(&self, value: &Value) -> Option<RegionId> {
        let Value::Pointer(place @ Place::Memory(location)) = value else {
            return None;
        };
        let (region, offset) = (place.region()?, location.offset.as_ref()?);
        match &self.regions[region.0].alike {
            _ if location.inside.is_some() => None,
            Some(alike) => (*offset == alike.start).then_some(alike.model),
            None => {
                let Region { kind, bytes, .. } = &self.graph[region];
                let is_allocation = matches!(kind, RegionKind::Usm(_) | RegionKind::Heap);
                (is_allocation && bytes.is_some() && offset.is_zero()).then_some(region)
            }
        }
    }

    /// An allocation that all the values are alike to. Not used for transfer plans, which find a
    /// copy's direction another way.
    fn common_model(&self, values: &[Value]) -> Option<RegionId> {
        let (first, others) = values.split_first()?;
        let model = self.model_of(first)?;
        let look = |id: RegionId| {
            let region = &self.graph[id];
            (region.kind, &region.bytes, region.context)
        };
        let is_alike = |it| self.model_of(it).is_some_and(|it| look(it) == look(model));
        (self.command.is_none() && !self.planning.is_on && others.iter().all(is_alike))
            .then_some(model)
    }

    fn varies_by_turn(&self, value: &Value) -> bool {
        matches!(value, Value::Pointer(place)
            if place.region().is_some_and(|it| self.regions[it.0].alike.is_some()))
    }

    fn pointer_like(&mut self, model: RegionId, in_loop: bool) -> Value {
        let start = in_loop.then(Size::unknown_count);
        let mut region = Region {
            name: None,
            likeness: Likeness::None,
            initialized: true,
            external: true,
            holder: Holder::Other,
            ..self.graph[model].clone()
        };
        let state = RegionState {
            length: self.store.add(Type::SIZE, Value::Unknown),
            contents: self.store.add(Type::UNKNOWN, Value::Unknown),
            owners: self.store.add(Type::UNKNOWN, Value::Unknown),
            deleter: None,
            maybe_null: true,
            alike: start.clone().map(|start| Alike { model, start }),
            ..self.regions[model.0].clone()
        };
        let id = RegionId(self.regions.len());
        if in_loop {
            (region.kind, region.bytes) = (RegionKind::Unknown, None);
            self.blind_spots.untraced.insert(id);
        }
        self.graph.regions.push(region);
        self.regions.push(state);
        Value::Pointer(Place::at(
            Target::Region(id),
            Some(start.unwrap_or_default()),
        ))
    }

    /// Joins the values before and after an iteration. The first absorbs the second, so that
    /// widening converges.
    pub(super) fn join_alike(&mut self, values: &[Value; 2]) -> Option<Value> {
        let model = self.common_model(values)?;
        Some(match self.varies_by_turn(&values[0]) {
            true => values[0].clone(),
            false => self.pointer_like(model, true),
        })
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// One of these pointers, which the caller must let escape.
    pub(super) fn choose_alike(&mut self, values: &[Value]) -> Option<Value> {
        let (model, in_loop) = (self.common_model(values)?, self.path.range_count() > 0);
        Some(self.pointer_like(model, in_loop))
    }

    /// After a loop, gives a pointer that it has swapped a fixed identity. Returns false if the
    /// cell holds no such pointer.
    pub fn settle_swapped(&mut self, cell: CellId, span: Span) -> bool {
        let value = self.store[cell].value.clone();
        if self.varies_by_turn(&value)
            && let Some(settled) = self.choose_alike(&[value])
        {
            self.escape(&settled, span);
            let settled = self.named(settled, &Place::Cell(cell));
            self.store.set(cell, settled);
            return true;
        }
        false
    }

    /// The pointer at an unknown index of an array whose elements are tracked. They keep their values.
    pub(super) fn any_pointer_of(
        &mut self,
        region: RegionId,
        ty: Type,
        span: Span,
    ) -> Option<Value> {
        let is_own_type = self.regions[region.0].element.unqualified() == ty.unqualified();
        let cells = (self.tracked_elements(region))
            .filter(|_| is_own_type && self.types().is_pointer(ty))?;
        let mut values = Vec::from_iter(cells.iter().map(|&it| self.store[it].value.clone()));
        // An element with no value yet would get a stand-in that has not escaped.
        if values.contains(&Value::Unknown) {
            return None;
        }
        let chosen = self.choose_alike(&values);
        values.extend(chosen.clone());
        values.iter().for_each(|value| self.escape(value, span));
        Some(chosen.unwrap_or_else(|| self.stand_in(ty, false, span)))
    }
}
