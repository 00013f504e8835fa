//! The copies and doubts that a walk has met, each once.

use rustc_hash::FxHashMap;
use syclcheck_front::options::{Options, Runtime};
use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorId, BufferId, CommandId, Graph, Site};

use super::picture::Picture;
use super::tally::{Share, Tally};
use super::{Cause, Direction};
use crate::order::{Order, Saving};

/// The rule that speaks for each copy that a finding would save.
pub(super) type Savings = FxHashMap<Saving, &'static str>;

pub(super) struct Catalogue<'g> {
    pub graph: &'g Graph,
    pub is_legacy: bool,
    pub picture: Picture<'g>,
    pub copies: Vec<Listed<'g>>,
    pub doubts: Vec<Doubt>,
    /// The accessors that may write each root buffer.
    pub writers: FxHashMap<BufferId, Vec<Span>>,
    savings: &'g Savings,
    copy_positions: FxHashMap<CopyKey, usize>,
    doubt_positions: FxHashMap<Doubt, usize>,
}

/// One event's copy of one thing.
pub(super) struct SeenCopy<'g> {
    pub direction: Direction,
    pub cause: Cause,
    pub site: &'g Site,
    pub root: Option<BufferId>,
    pub command: Option<CommandId>,
    pub accessors: Vec<AccessorId>,
    pub bytes: Option<Size>,
    /// Nodes of the picture.
    pub ends: (usize, usize),
    /// The copy model can't tell whether it happens.
    pub is_doubtful: bool,
    /// Nothing has used its buffer before.
    pub is_first_use: bool,
}

type CopyKey = (*const Site, Cause, Option<CommandId>, (usize, usize));

pub(super) struct Listed<'g> {
    pub copy: SeenCopy<'g>,
    pub rule: Option<&'static str>,
    /// The rule saves all but one of its runs in a loop.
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
    /// The figures hold if this loop runs at all.
    Turns(Span),
}

impl<'g> Catalogue<'g> {
    pub fn new(order: &Order<'g>, options: &'g Options, savings: &'g Savings) -> Self {
        Catalogue {
            graph: order.graph,
            is_legacy: options.runtime == Runtime::Legacy,
            picture: Picture::new(order, options),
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
        let bytes = copy.bytes.clone().unwrap_or_else(Size::unknown_count);
        let (uncertain, mut tally) = (copy.is_doubtful, Tally::default());
        match (copy.cause, copy.direction) {
            (Cause::UsmCopy, _) => tally.usm = bytes.clone(),
            (_, Direction::Upload) => tally.upload = bytes.clone(),
            (_, Direction::Download) => tally.download = bytes.clone(),
            _ => {}
        }
        tally.most = &tally.upload + &tally.download;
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
            });
            self.copies.len() - 1
        })
    }
}

/// The saving that would remove every run of the copy, and the one that would remove its repeats.
fn savings_of(copy: &SeenCopy) -> (Option<Saving>, Option<Saving>) {
    let both = copy.root.zip(copy.command);
    let round_trips = copy.root.map(Saving::RoundTrips);
    match copy.cause {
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
