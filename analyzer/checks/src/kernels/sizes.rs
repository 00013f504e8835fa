//! Chooses values for the run-time sizes of a launch, such that the host reaches the launch and it
//! is valid.

use syclcheck_graph::kernel_code::{Code, Input, Invocation, Level, Query, Source};
use syclcheck_graph::size::{self, Size, Test, Variable};
use syclcheck_graph::{Condition, Guard};

use super::setting::{Coordinates, Setting};
use super::value::{Data, Origin, SMALLEST_SHADOW, Value, other_value};

const MAX_GROUP: i128 = 1024;
/// A launch with more run-time sizes than this keeps the initial values.
const MAX_ADJUSTED: usize = 24;
/// Tried in order for a size whose initial value is rejected.
const OTHER_VALUES: [i128; 11] = [1024, 4096, 256, 64, 32, 16, 8, 4, 2, 1, 0];
/// The penalty for an invalid launch. Missed preferences alone add up to less.
const INVALID: u32 = 100;

/// The values to start from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Preference {
    /// Use a size that is not a multiple of the work-group size, in place of a power of two.
    pub is_ragged: bool,
    /// Choose small values for a work-group size that is not fixed, and for a number of groups that
    /// is not understood.
    pub has_small_groups: bool,
    /// The work-items in a row of a work-group whose size is not fixed. The default is 64.
    pub row: Option<i128>,
    /// For the values that are not understood, other than the size of a work-group.
    pub has_unknowns_of_one: bool,
    /// The value for the arguments that the ranges don't depend on.
    pub flags: Option<i128>,
}

struct Leaf {
    variable: Variable,
    value: i128,
    is_local: bool,
    /// The launch's ranges depend on this variable.
    is_range: bool,
}

impl Leaf {
    /// Whether the variable's computation is not understood, so that it may always have one value.
    fn is_unknown(&self) -> bool {
        self.variable.origin() == size::Origin::Unknown && !self.variable.iterates()
    }
}

struct Chooser<'a> {
    invocation: &'a Invocation,
    leaves: Vec<Leaf>,
    /// The host's conditions on the path to the launch that involve the leaves.
    tests: Vec<Test>,
    /// The dimensions of the local range that the kernel queries.
    asks_local: [bool; 3],
    asks_group: [bool; 3],
    wants_several_groups: bool,
}

pub fn uses_sub_groups(code: &Code) -> bool {
    let is_of_sub_group = |source: &Source| {
        matches!(
            source,
            Source::Query(
                Query::SubGroupSize
                    | Query::LinearId(Level::Lane | Level::SubGroup)
                    | Query::LinearRange(Level::Lane | Level::SubGroup)
            )
        )
    };
    code.registers.iter().any(is_of_sub_group)
        || (code.calls.iter()).any(|it| it.scope == syclcheck_graph::kernel_code::Scope::SubGroup)
}

/// None where no values were found. `guard` is that of the launch.
pub fn choose(invocation: &Invocation, guard: &Guard, preference: Preference) -> Option<Setting> {
    let mut chooser = Chooser {
        invocation,
        leaves: Vec::new(),
        tests: Vec::new(),
        asks_local: [false; 3],
        asks_group: [false; 3],
        wants_several_groups: !preference.has_unknowns_of_one,
    };
    chooser.find_asked_dimensions();
    chooser.find_leaves(preference);
    chooser.find_tests(guard);
    chooser.adjust().then_some(())?;
    chooser.setting(guard, preference)
}

fn ordinary_size(preference: Preference) -> i128 {
    if preference.is_ragged { 301 } else { 256 }
}

impl Chooser<'_> {
    fn find_asked_dimensions(&mut self) {
        let (code, last) = (
            &self.invocation.code,
            self.invocation.global.len().saturating_sub(1),
        );
        for source in &code.registers {
            let (level, at) = match *source {
                Source::Query(Query::Id(level, at)) => (level, at),
                Source::Query(Query::LinearId(level)) => (level, last),
                _ => continue,
            };
            self.asks_local[at] |= level != Level::Group;
            self.asks_group[at] |= matches!(level, Level::Global | Level::Group);
        }
        // A kernel that queries its local id in some dimensions is written for groups with those
        // dimensions.
        let asks_about = |dimension: usize| {
            code.registers.iter().any(|it| matches!(*it, Source::Query(Query::Id(Level::Local, at) | Query::Range(Level::Local, at)) if at == dimension))
        };
        if self.invocation.command.is_none() && (0..=last).any(asks_about) {
            for at in 0..last {
                self.asks_local[at] &= asks_about(at);
            }
        }
    }

    fn find_leaves(&mut self, preference: Preference) {
        let (invocation, ordinary) = (self.invocation, ordinary_size(preference));
        let is_open = |&at: &usize| self.asks_local[at] && invocation.local[at].value().is_none();
        let open = Vec::from_iter((0..invocation.local.len()).filter(is_open));
        // A row of 64 holds whole sub-groups of any size.
        let is_square =
            matches!(open[..], [.., a, b] if invocation.local[a] == invocation.local[b]);
        let (inner, outer) = match (preference.has_small_groups, open.len()) {
            (false, 2) if is_square => (16, 16),
            (false, 3) => (64, 2),
            (false, _) => (64, 4),
            (true, 0 | 1) => (8, 1),
            (true, _) => (4, 4),
        };
        let inner = preference.row.unwrap_or(inner);
        let required = &invocation.code.work_group_size;
        for (at, size) in invocation.local.iter().enumerate() {
            let value = match required
                .get(at)
                .filter(|_| required.len() == invocation.local.len())
            {
                Some(&required) => required.into(),
                None if open.last() == Some(&at) => inner,
                None if self.asks_local[at] => outer,
                None => 1,
            };
            self.add_leaves(size, value, true, true);
        }
        for (at, size) in invocation.global.iter().enumerate() {
            let is_whole_groups = size.as_variable().is_some() && invocation.command.is_none();
            let value = if is_whole_groups { 1024 } else { ordinary };
            let is_open =
                size.as_variable().is_some() && !self.asks_group[at] && !self.asks_local[at];
            let first = self.leaves.len();
            self.add_leaves(size, if is_open { 1 } else { value }, false, true);
            if preference.has_small_groups && invocation.command.is_some() {
                let unknown = self.leaves[first..].iter_mut().filter(|it| it.is_unknown());
                unknown.for_each(|it| it.value = it.value.min(2));
            }
        }
        for size in &invocation.offset {
            self.add_leaves(size, ordinary, false, true);
        }
        let is_pointer = |it: &&Input| matches!(it, Input::Pointer(..));
        let (pointers, numbers): (Vec<_>, Vec<_>) =
            invocation.arguments.iter().partition(is_pointer);
        for size in numbers.into_iter().flat_map(sizes_in) {
            self.add_leaves(size, preference.flags.unwrap_or(ordinary), false, false);
        }
        if preference.has_unknowns_of_one {
            let unknown = self
                .leaves
                .iter_mut()
                .filter(|it| !it.is_local && it.is_unknown());
            unknown.for_each(|it| it.value = 1);
        }
        // A message counts elements from where a caller's pointer points.
        let first = self.leaves.len();
        for size in pointers.into_iter().flat_map(sizes_in) {
            self.add_leaves(size, ordinary, false, false);
        }
        for leaf in &mut self.leaves[first..] {
            if leaf.variable.name().is_none() && !leaf.variable.iterates() {
                leaf.value = 0;
            }
        }
    }

    fn add_leaves(&mut self, size: &Size, value: i128, is_local: bool, is_range: bool) {
        size.any_leaf(&mut |variable| {
            if self.leaves.iter().all(|it| it.variable != *variable) {
                let value = if variable.iterates() { 1 } else { value };
                self.leaves.push(Leaf {
                    variable: variable.clone(),
                    value,
                    is_local,
                    is_range,
                });
            }
            false
        });
    }

    fn leaf(&self, variable: &Variable) -> Option<&Leaf> {
        self.leaves.iter().find(|it| it.variable == *variable)
    }

    fn find_tests(&mut self, guard: &Guard) {
        for condition in guard.conditions().filter(|_| !self.leaves.is_empty()) {
            let test = match condition {
                Condition::Passed(test) => Test::clone(test),
                Condition::Turn(counter, count) if let Some(count) = count.get() => {
                    Test::at_least_zero(&(count - &Size::from(counter.clone())) - &Size::from(1))
                }
                _ => continue,
            };
            if (test.at_least_zero.iter())
                .any(|it| it.any_leaf(&mut |leaf| self.leaf(leaf).is_some()))
            {
                self.tests.push(test);
            }
        }
    }

    fn value(&self, size: &Size) -> Option<i128> {
        size.evaluate(&mut |variable| self.leaf(variable).map(|it| it.value))
    }

    /// How far the values are from a valid launch of several groups of several work-items.
    fn penalty(&self) -> u32 {
        let invocation = self.invocation;
        let fails =
            |test: &&Test| test.evaluate(&mut |it| self.leaf(it).map(|it| it.value)) == Some(false);
        let mut penalty = INVALID * self.tests.iter().filter(fails).count() as u32;
        let mut items = 1;
        for (at, global) in invocation.global.iter().enumerate() {
            let local = invocation.local.get(at);
            let side = local
                .map_or(Some(1), |it| self.value(it))
                .filter(|it| (1..=1 << 16).contains(it));
            let whole = self.value(global).filter(|it| (1..=1 << 40).contains(it));
            let (Some(side), Some(whole)) = (side, whole) else {
                penalty += INVALID * (1 + u32::from(side.is_none()));
                continue;
            };
            items *= side;
            penalty += INVALID * u32::from(whole % side != 0);
            penalty += u32::from(
                self.wants_several_groups
                    && self.asks_group[at]
                    && global.value().is_none()
                    && whole < 2 * side,
            );
            penalty += u32::from(
                self.asks_local[at] && local.is_some_and(|it| it.value().is_none()) && side < 2,
            );
        }
        penalty + INVALID * u32::from(items > MAX_GROUP && self.leaves.iter().any(|it| it.is_local))
    }

    /// Changes one value at a time while that lowers the penalty. False if the launch stays
    /// invalid.
    fn adjust(&mut self) -> bool {
        let mut best = self.penalty();
        let mut values = OTHER_VALUES.to_vec();
        let sides = self.invocation.local.iter().filter_map(Size::value);
        values.extend(sides.filter(|it| it.count_ones() > 1).map(|it| 4 * it));
        for size in self
            .tests
            .iter()
            .flat_map(|it| &it.at_least_zero)
            .filter(|_| best > 0)
        {
            size.each_constant(&mut |it| {
                let new = it.checked_abs().filter(|it| !values.contains(it));
                values.extend(new);
            });
        }
        values.truncate(2 * OTHER_VALUES.len());
        // The work-group's sizes come first in the list, and are changed last.
        let count = if self.leaves.len() > MAX_ADJUSTED {
            0
        } else {
            self.leaves.len()
        };
        for position in (0..count).rev().chain((0..count).rev()) {
            for &value in values.iter().filter(|_| self.tests.len() < 64) {
                if best == 0 {
                    return true;
                }
                let before = std::mem::replace(&mut self.leaves[position].value, value);
                match self.penalty() {
                    penalty if penalty < best => best = penalty,
                    _ => self.leaves[position].value = before,
                }
            }
        }
        best < INVALID
    }

    fn setting(&self, guard: &Guard, preference: Preference) -> Option<Setting> {
        let invocation = self.invocation;
        let evaluate = |sizes: &[Size], rest: i64| -> Option<Coordinates> {
            let side = |at: usize| {
                sizes
                    .get(at)
                    .map_or(Some(rest), |it| self.value(it)?.try_into().ok())
            };
            Some([side(0)?, side(1)?, side(2)?])
        };
        let (local, global) = (
            evaluate(&invocation.local, 1)?,
            evaluate(&invocation.global, 1)?,
        );
        let is_fixed =
            |sizes: &[Size], at: usize| sizes.get(at).is_none_or(|it| it.value().is_some());
        let local_leaves = Vec::from_iter(self.leaves.iter().filter(|it| it.is_local));
        let is_required = invocation.code.work_group_size.len() == invocation.local.len();
        let named = |leaf: &Leaf| {
            Some((
                leaf.variable.name().filter(|_| leaf.is_range)?,
                leaf.value as i64,
            ))
        };
        let hidden: Vec<&Size> = (guard.conditions())
            .filter_map(|it| {
                if let Condition::Hidden(size) = it {
                    Some(size)
                } else {
                    None
                }
            })
            .collect();
        let argument = |(position, input)| self.argument(input, position, &hidden, preference);
        Some(Setting {
            dimensions: invocation.global.len(),
            has_groups: !invocation.local.is_empty(),
            local,
            groups: std::array::from_fn(|at| global[at] / local[at]),
            offset: evaluate(&invocation.offset, 0)?,
            varied_local: std::array::from_fn(|at| {
                self.asks_local[at] || is_fixed(&invocation.local, at)
            }),
            varied_groups: std::array::from_fn(|at| {
                self.asks_group[at]
                    || is_fixed(&invocation.global, at) && is_fixed(&invocation.local, at)
            }),
            is_local_chosen: !is_required && self.leaves.iter().any(|it| it.is_local),
            guessed_groups: std::array::from_fn(|at| {
                let is_guessed = |it: &Variable| {
                    self.leaf(it)
                        .is_some_and(|it| !it.is_local && it.is_unknown())
                };
                invocation.command.is_some()
                    && (invocation.global.get(at))
                        .is_some_and(|it| it.any_leaf(&mut |it| is_guessed(it)))
            }),
            is_range_guessed: invocation.command.is_some()
                && self.leaves.iter().any(|it| it.is_range && it.is_unknown()),
            sub_group_size: invocation.code.sub_group_size.map_or(32, |it| it as i64),
            arguments: invocation
                .arguments
                .iter()
                .enumerate()
                .map(argument)
                .collect(),
            is_local_input: matches!(local_leaves[..], [only] if only.variable.origin() == size::Origin::Input && !is_hidden(only, &hidden))
                && invocation
                    .local
                    .iter()
                    .filter(|it| it.value().is_none())
                    .count()
                    == 1,
            home: [0; 3],
            data: Data::All(2),
            inputs: self.leaves.iter().filter_map(named).collect(),
        })
    }

    /// Whether the leaf may take any value. A launch whose range is not understood excludes no
    /// value.
    fn is_free(&self, leaf: &Leaf, hidden: &[&Size]) -> bool {
        let is_range_open = self.leaves.iter().any(|it| it.is_range && it.is_unknown());
        leaf.is_local || !is_hidden(leaf, hidden) && (!leaf.is_unknown() || is_range_open)
    }

    fn argument(
        &self,
        input: &Input,
        position: usize,
        hidden: &[&Size],
        preference: Preference,
    ) -> Value {
        let mut origin = Origin::NONE;
        for size in sizes_in(input) {
            size.any_leaf(&mut |variable| {
                let is_free = self
                    .leaf(variable)
                    .is_some_and(|it| self.is_free(it, hidden));
                origin |= if is_free {
                    Origin::INPUT
                } else {
                    Origin::UNIFORM
                };
                false
            });
        }
        let evaluate = |is_shadow: bool| {
            let mut values = |variable: &Variable| {
                let leaf = self.leaf(variable)?;
                let is_kept = !is_shadow || leaf.is_range || variable.iterates();
                Some(if is_kept {
                    leaf.value
                } else {
                    other_value(variable.number()).into()
                })
            };
            match input {
                Input::Number(size) | Input::Pointer(_, size) => {
                    size.evaluate(&mut values).map(|it| it as i64)
                }
                Input::Truth(test) => test.evaluate(&mut values).map(i64::from),
                Input::Given | Input::Unknown => None,
            }
        };
        let memory = if let Input::Pointer(memory, _) = input {
            Some(*memory)
        } else {
            None
        };
        let is_open = |leaf: &Variable| {
            self.leaf(leaf)
                .is_some_and(|it| !it.is_range && !leaf.iterates())
        };
        let shadow = match (evaluate(true), input) {
            // Two quotients of unknown sizes are both small, and would often seem equal.
            (Some(0..SMALLEST_SHADOW), Input::Number(size))
                if size.any_leaf(&mut |it| is_open(it)) =>
            {
                other_value(size)
            }
            (shadow, _) => shadow.unwrap_or(other_value(position)),
        };
        match (evaluate(false), input) {
            (Some(number), _) => Value {
                number,
                shadow,
                memory,
                origin,
            },
            (None, _) if preference.has_unknowns_of_one => Value {
                number: 1,
                shadow,
                memory,
                origin: Origin::UNIFORM,
            },
            (None, Input::Given) => Value {
                number: preference.flags.unwrap_or(ordinary_size(preference)) as i64,
                shadow,
                memory,
                origin: Origin::INPUT,
            },
            (None, _) => Value {
                number: preference.flags.unwrap_or(256) as i64,
                shadow,
                memory,
                origin: Origin::UNIFORM,
            },
        }
    }
}

/// Whether the leaf was passed to code that is not understood, which may have rejected its value.
fn is_hidden(leaf: &Leaf, hidden: &[&Size]) -> bool {
    hidden
        .iter()
        .any(|it| it.any_leaf(&mut |other| *other == leaf.variable))
}

fn sizes_in(input: &Input) -> &[Size] {
    match input {
        Input::Number(size) | Input::Pointer(_, size) => std::slice::from_ref(size),
        Input::Truth(test) => &test.at_least_zero,
        Input::Given | Input::Unknown => &[],
    }
}
