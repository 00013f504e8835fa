//! Joins the states of paths that meet. An object whose identity differs between the paths escapes.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::Guard;
use syclcheck_graph::size::{Formula, Origin, Size, Variable, VariableKind};

use syclcheck_graph::{Likeness, Region, RegionId, RegionKind, Target};

use super::control::Outcome;
use super::inputs::{Parting, is_flag, sizes_in};
use super::memory::RegionState;
use super::value::{CellId, Place, Value};
use super::{Driver, Machine, State};
use crate::sema::types::Type;

/// An integer that more paths than this disagree on is unknown.
const MAX_CHOICES: usize = 6;

/// An integer whose formula picks each path's value under that path's conditions.
fn choice(values: &[Value], guards: &[&Guard], parted: &Guard, is_unsigned: bool) -> Option<Value> {
    let [Value::Integer(_), _, ..] = values else {
        return None;
    };
    if values.len() > MAX_CHOICES || values.iter().all(|value| *value == values[0]) {
        return None;
    }
    let mut paths = values.iter().zip(guards).rev();
    let Some((Value::Integer(last), _)) = paths.next() else {
        return None;
    };
    let mut chosen = last.clone();
    for (value, guard) in paths {
        let Value::Integer(size) = value else {
            return None;
        };
        let is_count = is_unsigned || size.is_never_negative() && chosen.is_never_negative();
        let formula = Formula::Choice(guard.test_since(parted)?, size.clone(), chosen);
        chosen = Size::from(Variable::computed(VariableKind::of(is_count), formula));
    }
    Some(Value::Integer(chosen))
}

impl State {
    /// A region that represents both. One that already represents several absorbs the other, so
    /// that a loop's widening converges.
    fn one_of(&mut self, first: RegionId, second: RegionId) -> RegionId {
        if let Likeness::OneOf(all) = &mut self.graph[first].likeness {
            all.extend((!all.contains(&second)).then_some(second));
            return first;
        }
        let region = Region {
            kind: RegionKind::Unknown,
            likeness: Likeness::OneOf(vec![first, second]),
            bytes: None,
            initialized: true,
            external: true,
            ..self.graph[first].clone()
        };
        let state = RegionState {
            length: self.store.add(Type::SIZE, Value::Unknown),
            contents: self.store.add(Type::UNKNOWN, Value::Unknown),
            owners: self.store.add(Type::UNKNOWN, Value::Unknown),
            maybe_null: self.regions[first.0].maybe_null || self.regions[second.0].maybe_null,
            ..self.regions[first.0].clone()
        };
        self.graph.regions.push(region);
        self.regions.push(state);
        RegionId(self.regions.len() - 1)
    }

    /// Prefers an input among the values to a choice that depends on something unknown.
    fn or_input(
        &self,
        chosen: Option<Value>,
        values: &[Value],
        guards: &[&Guard],
        parted: &Parting,
    ) -> Option<Value> {
        let is_understood = |chosen: &Value| matches!(chosen, Value::Integer(size) if !size.any_leaf(&mut |it| it.origin() == Origin::Unknown));
        let is_agreed =
            |it: &Value| matches!(it, Value::Integer(_)) && values.iter().all(|other| other == it);
        if values.first().is_none_or(is_agreed) {
            return chosen;
        }
        match self.optional_input(values, guards, parted) {
            Some(input) if !chosen.as_ref().is_some_and(is_understood) => Some(input),
            _ => chosen,
        }
    }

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
                place.region().into_iter().for_each(|region| {
                    let state = &mut self.regions[region.0];
                    (state.maybe_null, state.is_joined_with_null) = (true, true);
                });
                Value::Pointer(place)
            }
            (Value::Pointer(Place::Memory(a)), Value::Pointer(Place::Memory(b)))
                if a.target == b.target =>
            {
                Value::Pointer(Place::at(a.target, None))
            }
            // Whether such a pointer is null is never known.
            (Value::Null, given @ Value::Pointer(Place::Cell(cell)))
            | (given @ Value::Pointer(Place::Cell(cell)), Value::Null)
                if self.store[cell].external =>
            {
                given
            }
            (
                a @ (Value::Pointer(Place::Memory(_)) | Value::Null),
                b @ (Value::Pointer(Place::Memory(_)) | Value::Null),
            ) if let Some(mixed) = self.command.as_ref().and_then(|it| it.mixed_memory) => {
                lost.extend([a, b]);
                Value::Pointer(Place::at(Target::Region(mixed), None))
            }
            (Value::Pointer(a), Value::Pointer(b))
                if self.planning.is_on
                    && let Some((first, second)) = a.region().zip(b.region()) =>
            {
                let either = self.one_of(first, second);
                let either = Value::Pointer(Place::at(Target::Region(either), None));
                lost.extend([Value::Pointer(a), Value::Pointer(b), either.clone()]);
                either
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
                let both = [a, b];
                let alike = self.join_alike(&both);
                // A joined number need not escape: later conditions still test it through its
                // variable.
                let escaping = both.into_iter().filter(|it| sizes_in(it).is_empty());
                lost.extend(escaping.chain(alike.clone()));
                alike.unwrap_or_default()
            }
        }
    }
}

impl<'a, D: Driver<'a>> Machine<'_, 'a, D> {
    fn join_or_choose(&mut self, values: Vec<Value>, lost: &mut Vec<Value>, span: Span) -> Value {
        if values.iter().any(|it| *it != values[0])
            && let Some(chosen) = self.choose_alike(&values)
        {
            lost.extend(values.into_iter().chain([chosen.clone()]));
            return chosen;
        }
        let pointee = self.given_pointee(&values);
        match (self.join_all(values, lost), pointee) {
            (Value::Unknown, Some(pointee)) => self.any_given_pointer(pointee, span),
            (joined, _) => joined,
        }
    }

    /// For transfer plans: the element at an unknown index of an array of known pointers.
    pub(super) fn any_pointer_in(&mut self, place: &Place, ty: Type, span: Span) -> Option<Value> {
        let is_planned = self.planning.is_on && self.command.is_none();
        let array = place
            .region()
            .filter(|_| is_planned && place.cell().is_none())?;
        if self.regions[array.0].element.unqualified() != ty.unqualified() {
            return None;
        }
        let pointer = |cell: &CellId| match &self.store[*cell].value {
            value @ Value::Pointer(to) if to.region().is_some() => Some(value.clone()),
            _ => None,
        };
        let cells = self.tracked_elements(array).filter(|it| !it.is_empty())?;
        let pointers = cells.iter().map(pointer).collect::<Option<Vec<_>>>()?;
        let mut lost = Vec::new();
        let either = self.join_all(pointers, &mut lost);
        lost.iter().for_each(|value| self.escape(value, span));
        Some(either)
    }

    /// Joins the outcomes. The store must be as it was at the fork.
    pub(super) fn merge(
        &mut self,
        mut outcomes: Vec<Outcome>,
        parted: &Parting,
        span: Span,
    ) -> Value {
        self.path.dead = outcomes.is_empty();
        let whole = outcomes.iter().filter(|it| !it.is_difference).count();
        // Each changed cell, with its values and how many of those come from whole outcomes.
        let mut cells: Vec<(CellId, Vec<Value>, usize)> = Vec::new();
        let mut positions = FxHashMap::default();
        let changed_by_first = outcomes.first().map_or(0, |it| it.changes.len());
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
        let (mut lost, mut loses_flag) = (Vec::new(), false);
        let results = Vec::from_iter(outcomes.iter_mut().map(|it| std::mem::take(&mut it.value)));
        let guards = Vec::from_iter(outcomes.iter().map(|it| &it.guard));
        for (position, (cell, mut values, count)) in cells.into_iter().enumerate() {
            if count < whole {
                values.push(self.store[cell].value.clone());
            }
            // The first value is that of the first path that changed the cell.
            let chosen = match (&guards[..], self.store[cell].ty.builtin()) {
                (&[first, second], Some(ty)) if whole == 2 && Builtin::is_integer(ty) => {
                    let own = if position < changed_by_first {
                        first
                    } else {
                        second
                    };
                    choice(&values, &[own, own], &parted.guard, ty.is_unsigned())
                }
                _ => None,
            };
            let joined = match self.or_input(chosen, &values, &guards, parted) {
                Some(chosen) => self.named(chosen, &Place::Cell(cell)),
                None => {
                    let is_flag = self.store[cell].name.is_some() && is_flag(&values);
                    let joined = self.join_or_choose(values, &mut lost, span);
                    loses_flag |= is_flag && joined == Value::Unknown;
                    joined
                }
            };
            if joined != self.store[cell].value {
                self.store.set(cell, joined);
            }
        }
        let chosen = choice(&results, &guards, &parted.guard, false);
        let gives_flag = is_flag(&results);
        let value = (self.or_input(chosen, &results, &guards, parted))
            .unwrap_or_else(|| self.join_or_choose(results, &mut lost, span));
        if loses_flag || gives_flag && value == Value::Unknown {
            self.hide_tests(&guards, parted);
        }
        // Done last, since an escape changes cells that the join would otherwise overwrite.
        for value in lost {
            self.escape(&value, span);
        }
        value
    }
}
