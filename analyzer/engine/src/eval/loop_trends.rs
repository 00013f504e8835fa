//! Closed forms for the loop-carried integers of a kernel.
//!
//! Proofs treat such an integer as unknown. The search for a witness evaluates its formula, and so
//! can follow loops that stride, halve or double.

use syclcheck_graph::Guard;
use syclcheck_graph::size::{BitOperation, Formula, Size, Test, Variable, VariableKind};

use super::loop_summary::Summary;
use crate::machine::State;
use crate::machine::value::{CellId, Value};

/// An upper bound on any loop's iterations. The loop's own test ends it sooner.
const MAX_STRIDES: u64 = 1 << 30;
const MAX_SHIFTS: u64 = 31;

/// An integer that the loop assigns.
pub(super) struct Carried {
    cell: CellId,
    start: Size,
    /// The integer's value at the start of an arbitrary iteration.
    variable: Variable,
}

/// What each iteration does to an integer.
enum Trend {
    Adds(Size),
    /// Shifts by this many bits.
    Shifts(BitOperation, i128),
}

impl Carried {
    /// None outside a kernel, and for a type that is narrow enough to wrap.
    pub fn of(state: &State, cell: CellId) -> Option<Carried> {
        state.command.as_ref().filter(|it| it.is_kernel)?;
        let held = &state.store[cell];
        let ty = (held.ty.builtin()).filter(|it| it.is_integer() && it.bytes() >= 4)?;
        let Value::Integer(start) = &held.value else {
            return None;
        };
        let variable = Variable::pending(VariableKind::of(ty.is_unsigned()));
        if let Some(name) = held.name {
            variable.name_if_unnamed(name);
        }
        Some(Carried {
            cell,
            start: start.clone(),
            variable,
        })
    }

    pub fn value(&self) -> Value {
        Value::Integer(self.variable.clone().into())
    }

    fn trend(&self, summary: &Summary, first_symbol: u32) -> Option<Trend> {
        let own = Size::from(self.variable.clone());
        let end = match summary.changes.iter().find(|(cell, _)| *cell == self.cell) {
            Some((_, Value::Integer(end))) => end,
            Some(_) => return None,
            None => &own,
        };
        let step = end - &own;
        if !step.has_symbol_since(first_symbol) {
            return Some(Trend::Adds(step));
        }
        if let Some(Formula::Bits(BitOperation::ShiftRight, shifted, bits)) =
            end.as_variable().and_then(Variable::formula)
        {
            let bits = bits.value().filter(|_| *shifted == own)?;
            return Some(Trend::Shifts(BitOperation::ShiftRight, bits));
        }
        (1..=6).find_map(|bits| match Size::constant(1 << bits) {
            factor if *end == &own * &factor => Some(Trend::Shifts(BitOperation::ShiftLeft, bits)),
            factor if *end == own.quotient(&factor) => {
                Some(Trend::Shifts(BitOperation::ShiftRight, bits))
            }
            _ => None,
        })
    }

    /// The integer's value after this many iterations.
    fn after(&self, trend: &Trend, turns: &Size) -> Formula {
        match trend {
            Trend::Adds(step) => Formula::Same(&self.start + &(step * turns)),
            &Trend::Shifts(operation, bits) => {
                Formula::Bits(operation, self.start.clone(), turns * &Size::constant(bits))
            }
        }
    }

    /// Whether the size depends on no other changing value, and never increases between iterations.
    fn lowers(&self, trend: &Trend, size: &Size, first_symbol: u32) -> bool {
        let zero = Size::default();
        let is_steady = |part: &Size| !part.has_symbol_since(first_symbol);
        (size.linear_in(&self.variable)).is_some_and(|(slope, rest)| {
            is_steady(&slope)
                && is_steady(&rest)
                && match trend {
                    Trend::Adds(step) => (&slope * step).at_most(&zero),
                    Trend::Shifts(BitOperation::ShiftRight, _) => zero.at_most(&slope),
                    Trend::Shifts(..) => slope.at_most(&zero),
                }
        })
    }

    /// Whether the test is `variable != 0`, which stays false once halving reaches zero.
    fn runs_out(&self, trend: &Trend, test: &Test) -> bool {
        let own = Size::from(self.variable.clone());
        matches!(trend, Trend::Shifts(BitOperation::ShiftRight, _))
            && (test.at_least_zero.iter()).all(|size| *size == own || *size == -&own)
    }
}

/// How many iterations of a counted loop start, if it exits as soon as its counter passes a bound.
fn turns_before_jump(summary: &Summary, first_symbol: u32) -> Option<Size> {
    let mut turns = summary.turns.clone().filter(|_| !summary.never_repeats)?;
    let goes_on = summary.exit.test_since(&summary.entry)?.inequalities()?;
    for size in goes_on {
        let (slope, first) = size.linear_in(&summary.counter)?;
        let is_steady = |part: &Size| !part.has_symbol_since(first_symbol);
        (is_steady(&slope) && is_steady(&first) && slope.at_most(&Size::default())).then_some(())?;
        let started = match slope.is_zero() {
            true => turns.clone(),
            false => turns.smaller(&(&first.quotient(&-&slope) + &Size::from(2))),
        };
        let once = turns.smaller(&Size::from(1));
        let choice = Formula::Choice(Test::at_least_zero(first), started, once);
        turns = Variable::computed(VariableKind::Signed, choice).into();
    }
    Some(turns)
}

/// Gives each carried integer its formula, and returns the values that the loop leaves.
pub(super) fn follow(
    carried: &[Carried],
    summary: &Summary,
    first_symbol: u32,
    loop_test: impl FnOnce() -> Value,
) -> Vec<(CellId, Value)> {
    let (turn, mut trends) = (Size::from(summary.counter.clone()), Vec::new());
    for integer in carried {
        let trend = (integer.trend(summary, first_symbol)).filter(|_| !summary.never_repeats);
        integer.variable.define(match &trend {
            Some(trend) => integer.after(trend, &turn),
            None => Formula::Provided(Test::at_least_zero(-&turn), integer.start.clone()),
        });
        trends.extend(trend.map(|trend| (integer, trend)));
    }
    if summary.cut_short
        && let Some(turns) = turns_before_jump(summary, first_symbol)
    {
        summary.entry.set_turns(turns);
    }
    if summary.cut_short || trends.is_empty() {
        return Vec::new();
    }
    let Some(turns) = &summary.turns else {
        bound_turns(loop_test(), &trends, &summary.entry, first_symbol);
        return Vec::new();
    };
    let turns = turns.larger(&Size::default());
    let last = |(integer, trend): &(&Carried, Trend)| {
        let value = Variable::computed(integer.variable.kind(), integer.after(trend, &turns));
        (integer.cell, Value::Integer(value.into()))
    };
    trends.iter().map(last).collect()
}

/// If the test stays false once it has failed, every iteration that passes it runs.
fn bound_turns(test: Value, trends: &[(&Carried, Trend)], entry: &Guard, first_symbol: u32) {
    let Value::Test(test) = test else {
        return;
    };
    let falls = |size: &Size| {
        (trends.iter()).any(|(integer, trend)| integer.lowers(trend, size, first_symbol))
    };
    let ends_for_good = match test.inequalities() {
        Some(sizes) => sizes.iter().all(falls),
        None => (trends.iter()).any(|(integer, trend)| integer.runs_out(trend, &test)),
    };
    let shifts = |(integer, trend): &(&Carried, Trend)| {
        matches!(trend, Trend::Shifts(..))
            && (test.at_least_zero.iter()).any(|size| size.mentions(&integer.variable))
    };
    if ends_for_good {
        entry.set_turns(Size::from(match trends.iter().any(shifts) {
            true => MAX_SHIFTS,
            false => MAX_STRIDES,
        }));
    }
}
