//! The values that a search tries. They are deterministic.

use syclcheck_graph::size::{Size, Variable, VariableKind};

use super::Values;

/// The most natural values come first, since a message names the first that triggers the bug.
const USUAL: [i128; 9] = [1000, 1024, 100, 10_000, 33, 96, 7, 2, 1];
/// How many further values are taken from the program's own constants.
const MAX_OWN: usize = 12;
/// How many random combinations are tried for several variables.
const MIXTURES: usize = 16;
/// Some are multiples of every usual block size.
const ALL_SIZES: [i128; 21] = [
    1024,
    1000,
    2,
    3,
    4,
    5,
    6,
    7,
    11,
    13,
    17,
    31,
    64,
    96,
    257,
    4096,
    10_080,
    65_536,
    1 << 20,
    14_336_000,
    1 << 30,
];
const ANY: [i128; 12] = [
    1024,
    1,
    0,
    2,
    3,
    7,
    64,
    1000,
    1 << 14,
    1 << 20,
    14_336_000,
    1 << 30,
];

/// A bug only at smaller sizes may just mean that the function has a minimum size.
pub(super) const LEAST_ORDINARY: i128 = 1000;

pub(super) fn above(size: i128) -> impl Iterator<Item = i128> {
    (ALL_SIZES.into_iter()).filter(move |it| *it > size)
}

/// The candidates for a chosen variable: usual sizes, and the neighbours of the program's own
/// constants.
pub(super) fn candidates<'s>(sizes: impl Iterator<Item = &'s Size>) -> Vec<i128> {
    let mut own = Vec::new();
    for size in sizes {
        size.each_constant(&mut |number| own.push(number.abs()));
    }
    own.retain(|number| (2..1 << 30).contains(number));
    own.sort_unstable_by(|a, b| b.cmp(a));
    own.dedup();
    let mut all = USUAL.to_vec();
    for number in own.into_iter().flat_map(|it| [it + 1, it, it - 1]) {
        if !all.contains(&number) && all.len() < USUAL.len() + MAX_OWN {
            all.push(number);
        }
    }
    all.extend(
        [3, 4, 5]
            .into_iter()
            .filter(|it| !all.contains(it))
            .collect::<Vec<_>>(),
    );
    all
}

pub(super) fn of_chosen<'a>(
    chosen: &'a [Variable],
    candidates: &'a [i128],
) -> impl Iterator<Item = Values> + 'a {
    combinations(chosen.len(), candidates, MIXTURES)
        .map(|numbers| assigned(Values::default(), chosen, numbers))
}

pub(super) fn of_all_sizes(chosen: &[Variable]) -> impl Iterator<Item = Values> {
    combinations(chosen.len(), &ALL_SIZES, 2 * MIXTURES)
        .map(|numbers| assigned(Values::default(), chosen, numbers))
}

pub(super) fn of_large_sizes(chosen: &[Variable]) -> impl Iterator<Item = Values> {
    combinations(chosen.len(), &[1000, 1024, 4096, 10_080], 0)
        .map(|numbers| assigned(Values::default(), chosen, numbers))
}

pub(super) fn of_one_unknown(variable: &Variable) -> impl Iterator<Item = i128> + use<> {
    let is_signed = variable.kind() == VariableKind::Signed;
    (ANY.into_iter()).chain([-1, -(1 << 30)].into_iter().filter(move |_| is_signed))
}

/// Each variable also takes its extremes while the others keep one value.
pub(super) fn of_unknown<'a>(
    unknown: &'a [Variable],
    chosen: &'a Values,
) -> impl Iterator<Item = Values> + 'a {
    let extremes = unknown
        .iter()
        .enumerate()
        .flat_map(move |(position, variable)| {
            of_one_unknown(variable).flat_map(move |own| {
                [1, 1024].map(|others| {
                    let mut numbers = vec![others; unknown.len()];
                    numbers[position] = own;
                    numbers
                })
            })
        });
    (combinations(unknown.len(), &ANY, 2 * MIXTURES).chain(extremes))
        .map(|numbers| assigned(chosen.clone(), unknown, numbers))
}

/// First the same value for all variables, then random combinations. Zero variables have one
/// combination.
fn combinations(
    count: usize,
    numbers: &[i128],
    mixtures: usize,
) -> impl Iterator<Item = Vec<i128>> {
    let alike = numbers
        .iter()
        .take(if count == 0 { 1 } else { numbers.len() });
    let mut state = 0u64;
    let mut next = move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        numbers[(state >> 33) as usize % numbers.len()]
    };
    let mixed = (0..if count > 1 { mixtures } else { 0 })
        .map(move |_| (0..count).map(|_| next()).collect());
    alike.map(move |&number| vec![number; count]).chain(mixed)
}

fn assigned(mut values: Values, variables: &[Variable], numbers: Vec<i128>) -> Values {
    for (variable, number) in variables.iter().zip(numbers) {
        values.set(variable, number);
    }
    values
}
