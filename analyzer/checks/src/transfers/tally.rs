//! Counting copies along paths that fork and join.

use std::collections::{BTreeMap, BTreeSet};

use syclcheck_graph::size::Size;

/// What a part of a run copies. An unknown figure is an unnamed variable.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// Indexed by [`Column`].
    pub figures: [Figure; 5],
    /// All the bytes that may cross the bus, on the costliest path.
    pub most: Size,
    /// Keyed by index in the catalogue.
    pub copies: BTreeMap<usize, Share>,
    pub doubts: BTreeSet<usize>,
}

/// The sums that are kept separately, since paths may agree on one and not on another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    Up,
    Down,
    BuffersUp,
    BuffersDown,
    Usm,
}

/// The bytes of the copies that certainly happen whenever their step runs.
#[derive(Clone, Debug, Default)]
pub(super) struct Figure {
    pub sum: Size,
    /// The sum on the cheapest path.
    pub least: u64,
}

/// A size as a lower bound: zero where it is known only at run time.
pub(super) fn at_least(size: &Size) -> u64 {
    let value = size.value().unwrap_or(0);
    u64::try_from(value.max(0)).unwrap_or(u64::MAX)
}

/// One copy's part of a tally. If paths differ, it is `uncertain` and holds the largest figures.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Share {
    pub count: Size,
    pub bytes: Size,
    pub wasted: Size,
    pub uncertain: bool,
}

impl Share {
    pub fn add(&mut self, other: &Share) {
        self.count = &self.count + &other.count;
        self.bytes = &self.bytes + &other.bytes;
        self.wasted = &self.wasted + &other.wasted;
        self.uncertain |= other.uncertain;
    }
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.copies.is_empty() && self.doubts.is_empty()
    }

    pub fn add(&mut self, other: &Tally) {
        for (ours, theirs) in self.figures.iter_mut().zip(&other.figures) {
            ours.sum = &ours.sum + &theirs.sum;
            ours.least = ours.least.saturating_add(theirs.least);
        }
        self.most = &self.most + &other.most;
        for (&id, share) in &other.copies {
            self.copies.entry(id).or_default().add(share);
        }
        self.doubts.extend(&other.doubts);
    }

    /// Joins the tallies of two alternative paths.
    pub fn either(mut self, other: Tally) -> Tally {
        for (id, share) in &mut self.copies {
            share.uncertain |= !other.copies.contains_key(id);
        }
        for (id, theirs) in other.copies {
            let ours = self.copies.entry(id).or_default();
            *ours = Share {
                uncertain: ours.uncertain || theirs.uncertain || ours.count != theirs.count,
                count: larger(&ours.count, &theirs.count),
                bytes: larger(&ours.bytes, &theirs.bytes),
                wasted: larger(&ours.wasted, &theirs.wasted),
            };
        }
        self.doubts.extend(other.doubts);
        for (ours, theirs) in self.figures.iter_mut().zip(other.figures) {
            if ours.sum != theirs.sum {
                ours.sum = Size::unknown_count();
            }
            ours.least = ours.least.min(theirs.least);
        }
        self.most = larger(&self.most, &other.most);
        self
    }

    /// The sum over the iterations of a loop. A figure that differs between iterations has no known
    /// sum.
    pub fn times(mut self, turns: &Size, first_symbol: u32) -> Tally {
        for figure in &mut self.figures {
            figure.least = figure.least.saturating_mul(at_least(turns));
        }
        let sums = self.figures.iter_mut().map(|figure| &mut figure.sum);
        let totals = sums.chain([&mut self.most]);
        let shares = (self.copies.values_mut())
            .flat_map(|share| [&mut share.count, &mut share.bytes, &mut share.wasted]);
        for figure in totals.chain(shares) {
            *figure = match figure.has_symbol_since(first_symbol) {
                true => Size::unknown_count(),
                false => &*figure * turns,
            };
        }
        self
    }

    pub fn has_same_traffic(&self, other: &Tally) -> bool {
        (self.figures.iter().zip(&other.figures)).all(|(ours, theirs)| ours.sum == theirs.sum)
    }
}

fn larger(a: &Size, b: &Size) -> Size {
    match (a.at_most(b), b.at_most(a)) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => Size::unknown_count(),
    }
}

/// A position in the [`Ledger`]. The default is the start of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark(usize);

/// The tallies of all paths as one tree, so that a fork is free and a join costs only what was
/// added since the fork.
#[derive(Default)]
pub(super) struct Ledger {
    entries: Vec<(Mark, Tally)>,
    /// How many entries have been read back, which counts against the budget.
    pub work: usize,
}

impl Ledger {
    pub fn push(&mut self, after: Mark, tally: Tally) -> Mark {
        self.entries.push((after, tally));
        Mark(self.entries.len())
    }

    /// The sum of the entries from `start` to `end`. `start` must be an ancestor of `end`.
    pub fn between(&mut self, start: Mark, mut end: Mark) -> Tally {
        let mut sum = Tally::default();
        while end > start {
            let (earlier, tally) = &self.entries[end.0 - 1];
            self.work += 1 + tally.copies.len() + tally.doubts.len();
            sum.add(tally);
            end = *earlier;
        }
        sum
    }

    pub fn merge(&mut self, a: Mark, b: Mark) -> Mark {
        if a == b {
            return a;
        }
        let (mut fork, mut other) = (a, b);
        while fork != other {
            (fork, other) = (fork.min(other), self.entries[fork.max(other).0 - 1].0);
        }
        let either = self.between(fork, a).either(self.between(fork, b));
        self.push(fork, either)
    }
}
