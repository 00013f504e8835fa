//! Follows the integers that the program reads from its input, for the searches that choose them.
//!
//! An input is *hidden* once the program may have tested it in a way that the guard doesn't show.
//! It is *lost* once a copy has gone where values are not tracked. A later condition that is not
//! understood may test that copy, and so hides the input.

use syclcheck_graph::size::{Formula, Origin, Size, Variable};
use syclcheck_graph::{Condition, Event, Guard, Step, rests_on_unknown};

use super::State;
use super::value::{CellId, Operand, Place, Value};

/// How many recent conditions of a guard are searched for one that already hides the input.
const RECENT_CONDITIONS: usize = 64;
/// Further lost inputs are hidden at once, since their sum would be too long for a `Size`.
const MAX_LOST: usize = 16;

/// The inputs that the current run has lost, on any path.
#[derive(Default)]
pub struct LostInputs {
    all: InputSet,
    /// Those with an exact copy, which unseen code may reach. The others only went into
    /// floating-point results.
    copied: InputSet,
}

#[derive(Default)]
struct InputSet {
    members: Vec<Size>,
    /// One condition on the sum hides them all.
    sum: Size,
}

impl InputSet {
    /// False if there is no room.
    fn insert(&mut self, input: &Size) -> bool {
        let is_new = !self.members.contains(input);
        if is_new && self.members.len() == MAX_LOST {
            return false;
        }
        if is_new {
            self.sum = &self.sum + input;
            self.members.push(input.clone());
        }
        true
    }
}

/// The state at the point where paths forked.
pub struct Parting {
    pub guard: Guard,
    first_symbol: u32,
    restrictions: u32,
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

/// Whether the offset in `argv` depends on nothing but where that list starts.
fn is_fixed_word(offset: &Size) -> bool {
    let mut variables = 0;
    !offset.any_leaf(&mut |_| {
        variables += 1;
        variables > 1
    })
}

pub(super) fn sizes_in(value: &Value) -> &[Size] {
    match value {
        Value::Integer(size) => std::slice::from_ref(size),
        Value::Fraction(parts) => &parts[..],
        Value::Index(sizes) => sizes,
        Value::Test(test) => &test.at_least_zero,
        _ => &[],
    }
}

/// Whether some path leaves a constant, such as `false` or a null pointer.
pub(super) fn is_flag(values: &[Value]) -> bool {
    values.iter().any(|value| match value {
        Value::Integer(size) => size.value().is_some(),
        other => matches!(other, Value::Null),
    })
}

/// The sizes that the conditions since the fork have tested, apart from the bounds of counters.
fn tested_since<'g>(
    guards: &[&'g Guard],
    parted: &Parting,
) -> impl Iterator<Item = &'g Size> + use<'g> {
    let is_bound = |size: &Size| size.any_leaf(&mut Variable::iterates) && !size.is_periodic();
    (parted.guard.added_by(guards))
        .filter(|condition| matches!(condition, Condition::Passed(_)))
        .flat_map(Condition::sizes)
        .filter(move |size| !is_bound(size))
}

impl State {
    /// The input number that is parsed from a text. A word of the command line gives the same
    /// symbol each time.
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
        let Some(word) = word else { return fresh() };
        // A loop over all words may check the one that is also read by its position.
        let is_fixed = is_fixed_word(&word.1);
        let may_alias = |at: &Size| match is_fixed {
            true => at.iterates(),
            false => word.1.iterates() && is_fixed_word(at),
        };
        let aliases = (self.variables.arguments.iter())
            .filter(|((list, at), _)| *list == word.0 && may_alias(at));
        let aliases = Vec::from_iter(aliases.map(|(_, input)| input.clone()));
        let input = (self.variables.arguments.entry(word).or_insert_with(fresh)).clone();
        match is_fixed {
            true if !aliases.is_empty() => self.hide_sizes([&input].into_iter()),
            _ => self.hide_sizes(aliases.iter()),
        }
        input
    }

    /// Records that a copy of the value is no longer tracked.
    pub fn lose(&mut self, value: &Value) {
        self.lose_sizes(sizes_in(value), true);
    }

    /// Records that the value goes into a floating-point result that is not tracked.
    pub fn lose_in_float(&mut self, value: &Value) {
        self.lose_sizes(sizes_in(value), false);
    }

    pub fn lose_operand(&mut self, operand: &Operand) {
        if self.command.is_none() {
            self.lose_sizes(&self.sizes_of(operand), true);
        }
    }

    /// Records that the place is read and that the value read is not tracked.
    pub(super) fn lose_contents(&mut self, place: &Place) {
        if self.command.is_some() {
            return;
        }
        let elements = place.region().and_then(|it| self.tracked_elements(it));
        for cell in elements
            .as_deref()
            .unwrap_or_default()
            .iter()
            .copied()
            .chain(place.cell())
        {
            self.lose_operand(&Operand::place(
                self.store[cell].ty,
                Place::Cell(cell),
                Default::default(),
            ));
        }
    }

    /// Marks the inputs in these sizes as lost. Data such as `rand() % n` or `i * n` is exempt: a
    /// test of it is assumed not to reject a size.
    fn lose_sizes(&mut self, sizes: &[Size], is_copied: bool) {
        if self.command.is_some() || !self.mode.is_live() {
            return;
        }
        let is_given = |it: &&Size| it.value().is_none() && !it.iterates() && !rests_on_unknown(it);
        for input in Size::given_leaves(sizes.iter().filter(is_given)) {
            let lost = &mut self.variables.lost;
            if !lost.all.insert(&input) || is_copied && !lost.copied.insert(&input) {
                self.hide_sizes([&input].into_iter());
            }
        }
    }

    /// Hides the lost inputs at the start of a branch's arm, if the condition is not understood.
    pub fn hide_lost_under(&mut self, condition: &Value) {
        let lost = &self.variables.lost.all;
        if lost.members.is_empty()
            || self.command.is_some()
            || matches!(condition, Value::Test(test) if !test.at_least_zero.iter().any(rests_on_unknown))
        {
            return;
        }
        if !self.is_hidden(&lost.sum) {
            self.restrict(Condition::Hidden(lost.sum.clone()));
        }
    }

    /// Hides the lost inputs, because unseen code may have rejected their values.
    pub fn hide_lost(&mut self) {
        let lost = self.variables.lost.copied.sum.clone();
        self.hide_sizes([&lost].into_iter());
    }

    fn is_hidden(&self, input: &Size) -> bool {
        let mut recent = self.path.guard.conditions().take(RECENT_CONDITIONS);
        recent.any(|it| matches!(it, Condition::Hidden(size) if size == input))
    }

    fn sizes_of(&self, operand: &Operand) -> Vec<Size> {
        let values = match self.known_value(operand) {
            Some(Value::Record(parts)) => parts.iter().map(|&it| &self.store[it].value).collect(),
            other => Vec::from_iter(other),
        };
        values.into_iter().flat_map(sizes_in).cloned().collect()
    }

    fn hide_sizes<'s>(&mut self, sizes: impl Iterator<Item = &'s Size>) {
        if self.command.is_some() || !self.mode.is_live() {
            return;
        }
        for input in Size::given_leaves(sizes) {
            if !self.is_hidden(&input) {
                self.restrict_for_good(Condition::Hidden(input));
            }
        }
    }

    /// Hides the inputs in an operand that is passed to unknown code, which may reject their
    /// values.
    pub fn hide(&mut self, operand: &Operand) {
        if self.command.is_some() || !self.mode.is_live() {
            return;
        }
        self.hide_sizes(self.sizes_of(operand).iter());
    }

    /// Hides the inputs in `condition` if the arm, whose steps begin at `first`, has unseen code.
    /// That code may end the program, as in `if (n % 64) usage();`.
    pub fn hide_if_refused(&mut self, condition: &Value, first: usize) {
        let is_unseen = |step: &Step| matches!(step, Step::Event(Event::UnknownCall, _));
        if let Value::Test(test) = condition
            && self.steps.iter().skip(first).any(is_unseen)
        {
            self.hide_sizes(test.at_least_zero.iter());
        }
    }

    /// Hides the inputs that these paths tested, since they set a flag whose value is lost.
    pub(super) fn hide_tests(&mut self, guards: &[&Guard], parted: &Parting) {
        self.hide_sizes(tested_since(guards, parted));
    }

    /// Hides the inputs that a summarised loop tested, or whose test results it stored. `exit` is
    /// the guard at the end of an iteration.
    pub fn hide_turn(&mut self, exit: &Guard, changes: &[(CellId, Value)], parted: &Parting) {
        let is_outcome = |value: &&Value| match value {
            Value::Integer(size) => {
                input_in(value).is_none() && size.any_variable(&mut |it| it.formula().is_some())
            }
            other => matches!(other, Value::Test(_)),
        };
        let outcomes = changes.iter().map(|(_, value)| value).filter(is_outcome);
        self.hide_sizes(tested_since(&[exit], parted).chain(outcomes.flat_map(sizes_in)));
        // What an iteration hides matters afterwards only if the loop may have ended the program.
        if self.control.restrictions != parted.restrictions {
            self.hide_sizes(exit.hidden_since(&parted.guard));
        }
    }

    /// Hides the start values of a loop with no count, which may test them, as by halving one.
    pub fn hide_starts(&mut self, starts: &[(CellId, Value)]) {
        self.hide_sizes(starts.iter().flat_map(|(_, value)| sizes_in(value)));
    }

    pub fn parting(&self) -> Parting {
        Parting {
            guard: self.path.guard.clone(),
            first_symbol: Variable::next_number(),
            restrictions: self.control.restrictions,
        }
    }

    /// Joins values of which one is an input that some path has read since the fork, and none has
    /// tested. Proofs treat the result as unknown, and a witness takes the path that reads the
    /// input.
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
        let is_tested = (parted.guard.added_by(guards).flat_map(Condition::sizes))
            .any(|size| size.any_leaf(&mut |it| it == input));
        (!is_tested).then(|| {
            let same = Formula::Same(Size::from(input.clone()));
            Value::Integer(Variable::computed(input.kind(), same).into())
        })
    }
}
