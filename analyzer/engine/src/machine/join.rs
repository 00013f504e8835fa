//! Joins the states of paths that meet. What can't be told apart any more escapes.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;

use super::control::Outcome;
use super::value::{CellId, Place, Value};
use super::{Driver, Machine, State};

impl State {
    fn join_all(&mut self, values: Vec<Value>, lost: &mut Vec<Value>) -> Value {
        values
            .into_iter()
            .reduce(|a, b| self.join(a, b, lost))
            .unwrap_or_default()
    }

    pub fn join(&mut self, a: Value, b: Value, lost: &mut Vec<Value>) -> Value {
        match (a, b) {
            (a, b) if a == b => a,
            (Value::Uninitialized, known @ Value::Pointer(_))
            | (known @ Value::Pointer(_), Value::Uninitialized) => known,
            (Value::Null, Value::Pointer(place)) | (Value::Pointer(place), Value::Null)
                if place.region().is_some() =>
            {
                place
                    .region()
                    .into_iter()
                    .for_each(|region| self.regions[region.0].maybe_null = true);
                Value::Pointer(place)
            }
            (Value::Pointer(Place::Memory(a)), Value::Pointer(Place::Memory(b)))
                if a.target == b.target =>
            {
                Value::Pointer(Place::at(a.target, None))
            }
            (Value::Record(a), Value::Record(b)) if a.len() == b.len() => {
                let member = |(&a, &b): (&CellId, &CellId)| {
                    let value = self.join(
                        self.store[a].value.clone(),
                        self.store[b].value.clone(),
                        lost,
                    );
                    self.store.add(self.store[a].ty, value)
                };
                Value::Record(a.iter().zip(b.iter()).map(member).collect())
            }
            (Value::Requirements(a, a_open), Value::Requirements(b, b_open)) => {
                let (common, rest): (Vec<_>, Vec<_>) =
                    a.iter().partition(|accessor| b.contains(accessor));
                let rest: Vec<_> = rest
                    .into_iter()
                    .chain(b.iter().copied().filter(|accessor| !a.contains(accessor)))
                    .collect();
                let is_open = a_open || b_open || !rest.is_empty();
                lost.extend(rest.into_iter().map(Value::Accessor));
                Value::Requirements(Rc::from(common), is_open)
            }
            (a, b) => {
                lost.extend([a, b]);
                Value::Unknown
            }
        }
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    /// The store must be as it was where the paths parted.
    pub(super) fn merge(&mut self, mut outcomes: Vec<Outcome>, span: Span) -> Value {
        self.path.dead = outcomes.is_empty();
        let whole = outcomes.iter().filter(|it| !it.is_difference).count();
        // Each with its values, and the number of the whole outcomes among them.
        let mut cells: Vec<(CellId, Vec<Value>, usize)> = Vec::new();
        let mut positions = FxHashMap::default();
        for outcome in &mut outcomes {
            for (cell, value) in outcome.changes.drain(..) {
                let position = *positions.entry(cell).or_insert(cells.len());
                if position == cells.len() {
                    cells.push((cell, Vec::new(), 0));
                }
                cells[position].1.push(value);
                cells[position].2 += usize::from(!outcome.is_difference);
            }
        }
        let mut lost = Vec::new();
        for (cell, mut values, count) in cells {
            if count < whole {
                values.push(self.store[cell].value.clone());
            }
            let joined = self.join_all(values, &mut lost);
            if joined != self.store[cell].value {
                self.store.set(cell, joined);
            }
        }
        let value = self.join_all(
            outcomes.into_iter().map(|outcome| outcome.value).collect(),
            &mut lost,
        );
        // Only now, since an escape changes cells that the join would otherwise overwrite.
        for value in lost {
            self.escape(&value, span);
        }
        value
    }
}
