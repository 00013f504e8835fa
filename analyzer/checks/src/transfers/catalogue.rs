//! The copies that a walk has met, and its doubts (reasons why a total is not exact), each listed
//! once.

use rustc_hash::FxHashMap;
use syclcheck_front::options::{Options, Runtime};
use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, BufferId, CommandId, Event, Graph, RegionId, Site};

use super::picture::Picture;
use super::sides::Sides;
use super::tally::{Column, Figure, Share, Tally, at_least};
use super::turns::Turns;
use super::{Cause, Direction};
use crate::order::{Order, Saving};

/// The rule that reports each copy that a finding would save.
pub(super) type Savings = FxHashMap<Saving, &'static str>;

pub(super) struct Catalogue<'g> {
    pub graph: &'g Graph,
    pub is_legacy: bool,
    pub picture: Picture<'g>,
    pub sides: Sides<'g>,
    /// The event that a walk is at.
    pub event: &'g Event,
    pub turns: Turns<'g>,
    /// Whether loops may be counted iteration by iteration, which is worth its cost only for
    /// totals.
    pub counts_each_turn: bool,
    pub copies: Vec<Listed<'g>>,
    pub doubts: Vec<Doubt>,
    /// The accessors that may write each root buffer.
    pub writers: FxHashMap<BufferId, Vec<Span>>,
    savings: &'g Savings,
    copy_positions: FxHashMap<CopyKey, usize>,
    doubt_positions: FxHashMap<Doubt, usize>,
}

/// One copy of one buffer or allocation, made by one event.
pub(super) struct SeenCopy<'g> {
    pub direction: Direction,
    pub cause: Cause,
    pub site: &'g Site,
    pub root: Option<BufferId>,
    pub command: Option<CommandId>,
    pub accessors: Vec<AccessorId>,
    /// The memory that the copy's pointers may point to.
    pub regions: Vec<RegionId>,
    pub bytes: Option<Size>,
    /// The source and destination nodes in the picture.
    pub ends: (usize, usize),
    /// The copy model can't tell whether the copy happens.
    pub is_doubtful: bool,
    /// Nothing has used the buffer before.
    pub is_first_use: bool,
    pub has_proved_direction: bool,
}

impl<'g> SeenCopy<'g> {
    /// A copy that certainly happens, and belongs to no buffer or command.
    pub fn new(
        direction: Direction,
        cause: Cause,
        site: &'g Site,
        bytes: Option<Size>,
        ends: (usize, usize),
    ) -> Self {
        SeenCopy {
            direction,
            cause,
            site,
            root: None,
            command: None,
            accessors: Vec::new(),
            regions: Vec::new(),
            bytes,
            ends,
            is_doubtful: false,
            is_first_use: false,
            has_proved_direction: true,
        }
    }

    /// The sums that the copy's bytes count towards.
    fn columns(&self) -> &'static [Column] {
        use Column::*;
        match (self.cause, self.direction) {
            (Cause::UsmCopy, _) if !self.has_proved_direction => &[Usm],
            (Cause::UsmCopy, Direction::Upload) => &[Usm, Up],
            (Cause::UsmCopy, Direction::Download) => &[Usm, Down],
            (Cause::UsmCopy, _) => &[Usm],
            (Cause::Migration, Direction::Upload) => &[Up],
            (Cause::Migration, _) => &[Down],
            _ if self.is_doubtful => &[],
            (_, Direction::Upload) => &[BuffersUp, Up],
            (_, Direction::Download) => &[BuffersDown, Down],
            _ => &[],
        }
    }
}

type CopyKey = (*const Site, Cause, Option<CommandId>, (usize, usize));

pub(super) struct Listed<'g> {
    pub copy: SeenCopy<'g>,
    pub event: &'g Event,
    pub rule: Option<&'static str>,
    /// Fixing the finding saves all but one execution of this copy in a loop.
    pub is_needed_once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Doubt {
    Escapes(BufferId, Span),
    Outside(BufferId),
    UnknownUse(BufferId, Span),
    OtherQueue(BufferId, Span),
    UnseenWork(Span),
    UnknownCommand(Span),
    UnknownBuffer(Span),
    Reduction(Span),
    TooManyPaths,
    OutOfBudget,
    /// No path succeeds. Holds the last failure that a path reached.
    NeverSucceeds(Option<Span>),
    /// The figures hold if this loop runs at all.
    Turns(Span),
    /// An end of this copy may be on either side.
    UnknownSide(Span),
    Migrates(RegionId),
    SharedEscapes(RegionId, Span),
    /// A kernel reads or writes host USM directly, across the bus.
    UsedInPlace(RegionId, Span),
}

impl<'g> Catalogue<'g> {
    pub fn new(order: &Order<'g>, options: &'g Options, savings: &'g Savings) -> Self {
        Catalogue {
            graph: order.graph,
            is_legacy: options.runtime == Runtime::Legacy,
            picture: Picture::new(order, options),
            sides: Sides::new(order.graph, order.run),
            event: &Event::Failure,
            turns: Turns::default(),
            counts_each_turn: options.transfers,
            copies: Vec::new(),
            doubts: Vec::new(),
            writers: FxHashMap::default(),
            savings,
            copy_positions: FxHashMap::default(),
            doubt_positions: FxHashMap::default(),
        }
    }

    pub fn doubt(&mut self, doubt: Doubt) -> Tally {
        let position = *self.doubt_positions.entry(doubt).or_insert_with(|| {
            self.doubts.push(doubt);
            self.doubts.len() - 1
        });
        Tally {
            doubts: [position].into(),
            ..Tally::default()
        }
    }

    /// The tally of making the copy once.
    pub fn copy(&mut self, copy: SeenCopy<'g>) -> Tally {
        let bytes =
            (copy.bytes.as_ref()).map_or_else(Size::unknown_count, |it| self.turns.size(it));
        let (uncertain, mut tally) = (copy.is_doubtful, Tally::default());
        for &column in copy.columns() {
            tally.figures[column as usize] = Figure {
                sum: bytes.clone(),
                least: at_least(&bytes),
            };
        }
        if copy.direction != Direction::Move || !copy.has_proved_direction {
            tally.most = bytes.clone();
        }
        let position = self.list(copy);
        let listed = &self.copies[position];
        let wasted = match listed.rule.is_some() && !listed.is_needed_once {
            true => bytes.clone(),
            false => Size::default(),
        };
        let share = Share {
            count: Size::from(1),
            bytes,
            wasted,
            uncertain,
        };
        tally.copies.insert(position, share);
        tally
    }

    fn list(&mut self, copy: SeenCopy<'g>) -> usize {
        let key = (&raw const *copy.site, copy.cause, copy.command, copy.ends);
        *self.copy_positions.entry(key).or_insert_with(|| {
            let (every, repeats) = savings_of(&copy);
            let rule_for = |saving: Option<Saving>| self.savings.get(&saving?).copied();
            self.copies.push(Listed {
                rule: rule_for(every).or(rule_for(repeats)),
                is_needed_once: rule_for(every).is_none() && rule_for(repeats).is_some(),
                copy,
                event: self.event,
            });
            self.copies.len() - 1
        })
    }
}

/// The saving that would remove every execution of the copy, and the one that would remove its
/// repeats.
fn savings_of(copy: &SeenCopy) -> (Option<Saving>, Option<Saving>) {
    let both = copy.root.zip(copy.command);
    let round_trips = copy.root.map(Saving::RoundTrips);
    match copy.cause {
        Cause::Migration => (None, None),
        Cause::WriteBack => (copy.root.map(Saving::WriteBack), round_trips),
        Cause::Location => (both.map(|(root, by)| Saving::Migration(root, by)), None),
        Cause::Copy | Cause::UsmCopy => (
            copy.command.map(Saving::Copy),
            copy.command.map(Saving::Repeats),
        ),
        Cause::Accessor | Cause::HostAccessor | Cause::HostTask | Cause::UpdateHost => (
            both.map(|(root, by)| Saving::ForCommand(root, by)),
            round_trips.filter(|_| copy.is_first_use),
        ),
    }
}
