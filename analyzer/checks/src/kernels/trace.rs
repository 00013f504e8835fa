//! The record of executing a kernel for one work-item.

use std::ops::Range;

use syclcheck_front::source::Span;
use syclcheck_graph::kernel_code::{Code, Label, MemoryId, Scope};

use super::setting::WorkItem;
use super::value::{Origin, Value};

#[derive(Default)]
pub struct Trace {
    pub item: WorkItem,
    pub touches: Vec<Touch>,
    pub meetings: Vec<Meeting>,
    pub decisions: Vec<Decision>,
    /// Only the slice was executed, so the stored values are unknown.
    pub is_sliced: bool,
    /// The work-item reached the end of the kernel.
    pub is_complete: bool,
    /// The work-item branched on loaded data or a digest.
    pub has_used_data: bool,
    /// The work-item branched on a condition that depends only on an argument.
    pub has_used_flag: bool,
    /// The work-item branched on a condition that depends only on its group id.
    pub has_used_group: bool,
    /// The work-item branched on a value that another one may have sent, so it may have waited for
    /// that one.
    pub has_waited: bool,
    /// Iterations were skipped in a loop with group calls whose count depends on the work-item's
    /// id.
    pub has_cut_own_loop: bool,
    /// The work-item failed an assertion, or not all of its group reaches a proposed barrier.
    pub is_invalid: bool,
}

/// One access to memory.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// An index into `Code::accesses`.
    pub site: u32,
    pub memory: MemoryId,
    pub address: Value,
    /// What is stored or loaded.
    pub value: Value,
    pub conditions: Conditions,
    /// How many [`Meeting`]s preceded the access.
    pub meetings: u32,
    /// How many [`Decision`]s preceded the access.
    pub decisions: u32,
    /// How many work-group barriers that certainly fence this memory preceded the access.
    pub fences: u32,
    /// How many calls of unseen code preceded the access since the last work-group barrier.
    pub unseen: u32,
    /// The iteration of the innermost loop, from 1. Zero outside loops.
    pub turn: u32,
}

/// The origins of the conditions that control depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    pub all: Origin,
    /// The origins of the conditions whose outcome came from placeholder data.
    pub assumed: Origin,
}

impl Conditions {
    pub fn and(self, other: Conditions) -> Conditions {
        Conditions {
            all: self.all | other.all,
            assumed: self.assumed | other.assumed,
        }
    }

    pub fn of(origin: Origin) -> Conditions {
        let assumed = if origin.is_exact() {
            Origin::NONE
        } else {
            origin
        };
        Conditions {
            all: origin,
            assumed,
        }
    }
}

/// A synchronization point that a whole work-group or sub-group must reach.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub at: MeetingPlace,
    pub scope: Scope,
    /// How many [`Decision`]s preceded the meeting.
    pub decisions: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeetingPlace {
    /// An index into `Code::calls`.
    Call(u32),
    /// The skipped iterations of a long loop, with the group calls in them.
    SkippedTurns(Label),
    ProposedBarrier,
}

/// The outcome of a branch that decides whether some group calls are reached.
#[derive(Clone, Debug)]
pub struct Decision {
    pub span: Span,
    pub taken: bool,
    pub origin: Origin,
    pub calls: Range<u32>,
}

/// For each access and each group call of a kernel, whether some work-item has reached it.
pub struct Reached {
    pub accesses: Vec<bool>,
    pub calls: Vec<bool>,
}

impl Reached {
    /// An access that can't race counts as reached.
    pub fn none_of(code: &Code, may_race: &[bool]) -> Reached {
        Reached {
            accesses: may_race.iter().map(|it| !it).collect(),
            calls: vec![false; code.calls.len()],
        }
    }

    pub fn add(&mut self, trace: &Trace) {
        for touch in &trace.touches {
            self.accesses[touch.site as usize] = true;
        }
        for meeting in &trace.meetings {
            if let MeetingPlace::Call(site) = meeting.at {
                self.calls[site as usize] = true;
            }
        }
    }

    pub fn extend(&mut self, other: &Reached) {
        let own = self.accesses.iter_mut().chain(&mut self.calls);
        own.zip(other.accesses.iter().chain(&other.calls))
            .for_each(|(own, other)| *own |= other);
    }

    /// Whether the trace reaches an access or a group call that no earlier one did.
    pub fn lacks(&self, trace: &Trace) -> bool {
        let is_new =
            |it: &Meeting| matches!(it.at, MeetingPlace::Call(site) if !self.calls[site as usize]);
        trace
            .touches
            .iter()
            .any(|it| !self.accesses[it.site as usize])
            || trace.meetings.iter().any(is_new)
    }

    pub fn is_all(&self) -> bool {
        self.accesses.iter().chain(&self.calls).all(|&it| it)
    }
}

impl Trace {
    /// The meetings that this work-item shares with another of its group, each with its index in
    /// `meetings`.
    pub fn meetings_with(&self, shares_sub_group: bool) -> impl Iterator<Item = (usize, &Meeting)> {
        let all = self.meetings.iter().enumerate();
        all.filter(move |(_, it)| shares_sub_group || it.scope != Scope::SubGroup)
    }
}
