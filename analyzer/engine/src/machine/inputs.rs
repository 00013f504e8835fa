//! Follows the integers that the program reads from its input, for the searches that choose them.
//!
//! An input is *hidden* once the program may have tested it in a way that the guard doesn't show.

use syclcheck_graph::size::{Formula, Origin, Size, Variable};
use syclcheck_graph::{Condition, Guard};

use super::State;
use super::value::{CellId, Operand, Place, Value};

/// How far back a guard is searched for an input that it hides already.
const RECENT_CONDITIONS: usize = 64;

/// The place where paths parted.
pub struct Parting {
    pub guard: Guard,
    first_symbol: u32,
}

fn input_in(value: &Value) -> Option<&Variable> {
    let Value::Integer(size) = value else {
        return None;
    };
    let variable = match size.as_variable()?.formula() {
        Some(Formula::Same(inner)) => inner.as_variable()?,
        _ => size.as_variable()?,
    };
    (variable.origin() == Origin::Input).then_some(variable)
}

fn sizes_in(value: &Value) -> &[Size] {
    match value {
        Value::Integer(size) => std::slice::from_ref(size),
        Value::Fraction(parts) => &parts[..],
        Value::Index(sizes) => sizes,
        Value::Test(test) => &test.at_least_zero,
        _ => &[],
    }
}

/// Whether some path leaves a plain mark, such as `false` or a null pointer.
pub(super) fn is_flag(values: &[Value]) -> bool {
    values.iter().any(|value| match value {
        Value::Integer(size) => size.value().is_some(),
        other => matches!(other, Value::Null),
    })
}

/// What the conditions since paths parted have tested, apart from the bounds of counters.
fn tested_since<'g>(
    guard: &'g Guard,
    parted: &Parting,
) -> impl Iterator<Item = &'g Size> + use<'g> {
    let is_bound = |size: &Size| size.any_leaf(&mut Variable::iterates) && !size.is_periodic();
    (guard.sizes_since(&parted.guard)).filter(move |size| !is_bound(size))
}

impl State {
    /// The number in a text. A word of the command line gives the same one each time.
    pub fn input_from(&mut self, text: &Operand, is_unsigned: bool) -> Size {
        let fresh = || Size::given(Origin::Input, is_unsigned);
        let word = text.as_place().and_then(|place| {
            let (Place::Memory(location), Some(region)) = (&place, place.region()) else {
                return None;
            };
            let list = &self.graph[region];
            (list.external && list.name.as_deref() == Some("argv")).then_some(())?;
            Some((region, location.offset.clone()?))
        });
        match word {
            Some(word) => (self.variables.arguments.entry(word).or_insert_with(fresh)).clone(),
            None => fresh(),
        }
    }

    fn hide_sizes<'s>(&mut self, sizes: impl Iterator<Item = &'s Size>) {
        if self.command.is_some() || !self.mode.is_live() {
            return;
        }
        for input in Size::given_leaves(sizes) {
            let mut recent = self.path.guard.conditions().take(RECENT_CONDITIONS);
            let is_hidden =
                recent.any(|it| matches!(it, Condition::Hidden(size) if *size == input));
            drop(recent);
            if !is_hidden {
                self.restrict_for_good(Condition::Hidden(input));
            }
        }
    }

    /// Code that is not understood gets the operand, and may refuse the program's input in it.
    pub fn hide(&mut self, operand: &Operand) {
        if self.command.is_some() || !self.mode.is_live() {
            return;
        }
        let values = match self.known_value(operand) {
            Some(Value::Record(parts)) => parts.iter().map(|&it| &self.store[it].value).collect(),
            other => Vec::from_iter(other),
        };
        let sizes = Vec::from_iter(values.into_iter().flat_map(sizes_in).cloned());
        self.hide_sizes(sizes.iter());
    }

    /// The conditions of these paths have set a flag whose value is lost.
    pub(super) fn hide_tests(&mut self, guards: &[&Guard], parted: &Parting) {
        self.hide_sizes(guards.iter().flat_map(|it| tested_since(it, parted)));
    }

    /// A loop's summary forgets what its turns have tested, and the outcomes that they have stored.
    /// `exit` is the guard at the end of a turn.
    pub fn hide_turn(&mut self, exit: &Guard, changes: &[(CellId, Value)], parted: &Parting) {
        let is_outcome = |value: &&Value| match value {
            Value::Integer(size) => {
                input_in(value).is_none() && size.any_variable(&mut |it| it.formula().is_some())
            }
            other => matches!(other, Value::Test(_)),
        };
        let outcomes = changes.iter().map(|(_, value)| value).filter(is_outcome);
        self.hide_sizes(tested_since(exit, parted).chain(outcomes.flat_map(sizes_in)));
    }

    /// A loop with no count may test the values that it starts from, as by halving one.
    pub fn hide_starts(&mut self, starts: &[(CellId, Value)]) {
        self.hide_sizes(starts.iter().flat_map(|(_, value)| sizes_in(value)));
    }

    pub fn parting(&self) -> Parting {
        Parting {
            guard: self.path.guard.clone(),
            first_symbol: Variable::next_number(),
        }
    }

    /// For values that meet, one of which a path has read since they parted and none has tested. To
    /// a proof the result is unknown. A witness takes the path that reads it.
    pub fn optional_input(
        &self,
        values: &[Value],
        guards: &[&Guard],
        parted: &Parting,
    ) -> Option<Value> {
        if self.planning.is_on || self.command.is_some() {
            return None;
        }
        let mut inputs = values.iter().filter_map(input_in);
        let input = inputs.find(|it| it.number() >= parted.first_symbol)?;
        let is_tested = |guard: &&Guard| {
            (guard.sizes_since(&parted.guard)).any(|size| size.any_leaf(&mut |it| it == input))
        };
        (!guards.iter().any(is_tested)).then(|| {
            let same = Formula::Same(Size::from(input.clone()));
            Value::Integer(Variable::computed(input.kind(), same).into())
        })
    }
}
