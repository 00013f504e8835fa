//! Counting copies along paths that fork and meet.

use std::collections::{BTreeMap, BTreeSet};

use syclcheck_graph::size::Size;

/// What a stretch of a run copies. A figure that isn't known is a variable without a name.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    pub upload: Size,
    pub download: Size,
    pub usm: Size,
    /// Uploads and downloads together, on the costliest path.
    pub most: Size,
    /// By position in the catalogue.
    pub copies: BTreeMap<usize, Share>,
    pub doubts: BTreeSet<usize>,
}

/// The part of one copy in a tally.
/// Where paths differ it is `uncertain`, and holds the largest figures.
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
    pub fn add(&mut self, other: &Tally) {
        self.upload = &self.upload + &other.upload;
        self.download = &self.download + &other.download;
        self.usm = &self.usm + &other.usm;
        self.most = &self.most + &other.most;
        for (&id, share) in &other.copies {
            self.copies.entry(id).or_default().add(share);
        }
        self.doubts.extend(&other.doubts);
    }

    /// What holds whichever of the two ran.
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
        let agreed = |a: Size, b: Size| if a == b { a } else { Size::unknown_count() };
        Tally {
            upload: agreed(self.upload, other.upload),
            download: agreed(self.download, other.download),
            usm: agreed(self.usm, other.usm),
            most: larger(&self.most, &other.most),
            ..self
        }
    }

    /// The sum over turns of a loop. A figure that differs from turn to turn has no known sum.
    pub fn times(mut self, turns: &Size, first_symbol: u32) -> Tally {
        let totals = [
            &mut self.upload,
            &mut self.download,
            &mut self.usm,
            &mut self.most,
        ];
        let shares = (self.copies.values_mut())
            .flat_map(|share| [&mut share.count, &mut share.bytes, &mut share.wasted]);
        for figure in totals.into_iter().chain(shares) {
            *figure = match figure.has_symbol_since(first_symbol) {
                true => Size::unknown_count(),
                false => &*figure * turns,
            };
        }
        self
    }

    pub fn has_same_traffic(&self, other: &Tally) -> bool {
        self.upload == other.upload && self.download == other.download
    }
}

fn larger(a: &Size, b: &Size) -> Size {
    match (a.at_most(b), b.at_most(a)) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => Size::unknown_count(),
    }
}

/// A place in the [`Ledger`]. The default is the start of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark(usize);

/// The tallies of all paths as one tree, so that a fork costs nothing and a merge only what came since.
#[derive(Default)]
pub(super) struct Ledger {
    entries: Vec<(Mark, Tally)>,
    /// How much has been read back.
    pub work: usize,
}

impl Ledger {
    pub fn push(&mut self, after: Mark, tally: Tally) -> Mark {
        self.entries.push((after, tally));
        Mark(self.entries.len())
    }

    /// `start` lies on the way to `end`.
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
