//! Keeps hold of an integer that the program reads from its input on some paths, as it does an option.

use syclcheck_graph::Guard;
use syclcheck_graph::size::{Formula, Origin, Size, Variable};

use super::State;
use super::value::Value;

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

impl State {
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
        let is_tested = |guard: &&Guard| guard.may_test_since(&parted.guard, input);
        (!guards.iter().any(is_tested)).then(|| {
            let same = Formula::Same(Size::from(input.clone()));
            Value::Integer(Variable::computed(input.kind(), same).into())
        })
    }
}
