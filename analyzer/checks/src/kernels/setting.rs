//! Concrete sizes for one launch, and its work-items.

use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::kernel_code::{Level, Query};

use super::value::{Data, Origin, Value, other_value};

/// A dimension that the launch lacks has one work-item.
pub type Coordinates = [i64; 3];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    pub dimensions: usize,
    /// Without work-groups, each work-item counts as a group of its own.
    pub has_groups: bool,
    pub local: Coordinates,
    pub groups: Coordinates,
    pub offset: Coordinates,
    /// The dimensions in which a group can certainly have several work-items. `varied_groups` says
    /// that of the launch's groups.
    pub varied_local: [bool; 3],
    pub varied_groups: [bool; 3],
    /// The program doesn't fix the size of a work-group.
    pub is_local_chosen: bool,
    /// The work-group size is one number that the program reads as input, so a user may well choose
    /// this value.
    pub is_local_input: bool,
    /// The dimensions in which the number of groups is a guess, because its computation is not
    /// understood.
    pub guessed_groups: [bool; 3],
    /// The number of groups or the work-group size is a guess.
    pub is_range_guessed: bool,
    pub sub_group_size: i64,
    /// The group whose work-items are sampled most densely.
    pub home: Coordinates,
    pub arguments: Vec<Value>,
    pub data: Data,
    /// The values given to the run-time sizes that have names.
    pub inputs: Vec<(Symbol, i64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WorkItem {
    pub group: Coordinates,
    pub local: Coordinates,
}

fn linear(id: Coordinates, range: Coordinates) -> i64 {
    (0..3).fold(0, |sum: i64, at| {
        sum.wrapping_mul(range[at]).wrapping_add(id[at])
    })
}

fn product(range: Coordinates) -> i64 {
    range.into_iter().fold(1, i64::wrapping_mul)
}

impl Setting {
    pub fn global_range(&self) -> Coordinates {
        std::array::from_fn(|at| self.groups[at] * self.local[at])
    }

    /// The work-item's global id, without the launch's offset.
    pub fn global_id(&self, item: WorkItem) -> Coordinates {
        std::array::from_fn(|at| item.group[at] * self.local[at] + item.local[at])
    }

    pub fn item_at(&self, global: Coordinates) -> WorkItem {
        WorkItem {
            group: std::array::from_fn(|at| global[at] / self.local[at]),
            local: std::array::from_fn(|at| global[at] % self.local[at]),
        }
    }

    pub fn sub_group_of(&self, item: WorkItem) -> i64 {
        linear(item.local, self.local) / self.sub_group_size
    }

    pub fn share_sub_group(&self, a: WorkItem, b: WorkItem) -> bool {
        a.group == b.group && self.sub_group_of(a) == self.sub_group_of(b)
    }

    /// The first work-item of the item's sub-group.
    pub fn sub_group_leader(&self, item: WorkItem) -> WorkItem {
        let position = self.sub_group_of(item) * self.sub_group_size;
        let [_, rows, columns] = self.local;
        let local = [
            position / columns / rows,
            position / columns % rows,
            position % columns,
        ];
        WorkItem { local, ..item }
    }

    pub fn answer(&self, query: Query, item: WorkItem) -> Value {
        let (items, width) = (product(self.local), self.sub_group_size);
        let sub_group = self.sub_group_of(item);
        let space = |level| match level {
            Level::Global => (
                self.global_id(item),
                self.global_range(),
                Origin::ITEM | Origin::GROUP,
            ),
            Level::Local => (item.local, self.local, Origin::ITEM),
            Level::Group => (item.group, self.groups, Origin::GROUP),
            Level::SubGroup => (
                [sub_group, 0, 0],
                [(items + width - 1) / width, 1, 1],
                Origin::ITEM,
            ),
            Level::Lane => {
                let lane = linear(item.local, self.local) % width;
                (
                    [lane, 0, 0],
                    [width.min(items - sub_group * width), 1, 1],
                    Origin::ITEM,
                )
            }
        };
        let (number, origin) = match query {
            Query::Id(level, at) | Query::Range(level, at)
                if at >= self.dimensions || level != Level::Global && !self.has_groups =>
            {
                return Value::OPAQUE;
            }
            Query::Id(Level::Global, at) => (
                self.global_id(item)[at] + self.offset[at],
                space(Level::Global).2,
            ),
            Query::Id(level, at) => (space(level).0[at], space(level).2),
            // Addresses that are equal only for the guessed number must not count as a race.
            Query::Range(level @ (Level::Global | Level::Group), at) if self.guessed_groups[at] => {
                let number = space(level).1[at];
                let shadow = number / self.groups[at] * other_value(("groups", at));
                return Value {
                    shadow,
                    ..Value::exact(number, Origin::NONE)
                };
            }
            Query::Range(level, at) => (space(level).1[at], Origin::NONE),
            Query::LinearId(level) => {
                let (id, range, origin) = space(level);
                (linear(id, range), origin)
            }
            Query::LinearRange(level) => (product(space(level).1), Origin::NONE),
            Query::Offset(at) => (self.offset[at], Origin::NONE),
            Query::SubGroupSize => (width, Origin::NONE),
        };
        Value::exact(number, origin)
    }

    /// The last work-item of the launch, in the dimensions that vary.
    pub fn last_item(&self) -> WorkItem {
        let last = |range: Coordinates, varied: [bool; 3]| {
            std::array::from_fn(|at| if varied[at] { range[at] - 1 } else { 0 })
        };
        WorkItem {
            group: last(self.groups, self.varied_groups),
            local: last(self.local, self.varied_local),
        }
    }

    /// Sample work-items of the home group: the corners, some interior neighbours, and if the group
    /// `cooperates`, those around each power of two.
    pub fn samples_of_group(&self, cooperates: bool) -> Vec<WorkItem> {
        let samples = samples_up_to(self.last_item().local, if cooperates { 1024 } else { 2 });
        (samples.into_iter())
            .map(|local| WorkItem {
                group: self.home,
                local,
            })
            .collect()
    }

    /// Groups that a kernel may treat specially: the last, and the first few.
    pub fn other_homes(&self) -> Vec<Coordinates> {
        let last = self.last_item().group;
        let mut homes = vec![last];
        homes.extend((1..=8).map(|position| last.map(|it| it.min(position))));
        homes.sort_unstable();
        homes.dedup();
        homes.retain(|&it| it != self.home);
        homes
    }

    /// Sample work-items of other groups: the neighbours of the first group, and the last group.
    pub fn samples_of_others(&self) -> Vec<WorkItem> {
        let last = self.last_item();
        if !self.has_groups {
            let samples = samples_up_to(last.group, 4).into_iter().skip(1);
            return samples
                .map(|group| WorkItem {
                    group,
                    ..WorkItem::default()
                })
                .collect();
        }
        let mut items = vec![
            last,
            WorkItem {
                local: [0; 3],
                ..last
            },
        ];
        for at in (0..3).filter(|&at| last.group[at] > 0) {
            let group = std::array::from_fn(|other| i64::from(other == at));
            let mut inner = last.local.map(|it| it.min(1));
            items.extend([[0; 3], inner].map(|local| WorkItem { group, local }));
            inner[at] = 0;
            items.push(WorkItem {
                group,
                local: inner,
            });
        }
        items.retain(|it| it.group != self.home);
        items.sort_unstable();
        items.dedup();
        items
    }
}

/// Sample coordinates from the origin to `last`, sorted.
fn samples_up_to(last: Coordinates, largest_power: i64) -> Vec<Coordinates> {
    let inner = last.map(|it| it.min(1));
    let mut samples = vec![[0; 3], inner, last];
    for at in 0..3 {
        let with = |mut base: Coordinates, position: i64| {
            base[at] = position.min(last[at]);
            base
        };
        let powers = (0..)
            .map(|it| 1 << it)
            .take_while(|&it| it <= largest_power.min(last[at]));
        samples.extend(
            powers
                .flat_map(|it: i64| [it - 1, it])
                .map(|it| with([0; 3], it)),
        );
        samples.extend([(last[at] + 1) / 2, last[at]].map(|it| with([0; 3], it)));
        samples.extend([2, last[at]].map(|it| with(inner, it)));
    }
    samples.sort_unstable();
    samples.dedup();
    samples
}
