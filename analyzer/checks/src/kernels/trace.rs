//! What one work-item was seen to do.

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
    /// It ran only the slice, so the values that it stores are not known.
    pub is_sliced: bool,
    /// It ran to the end of the kernel.
    pub is_complete: bool,
    /// It has branched on loaded data or a digest.
    pub has_used_data: bool,
    /// It has branched on an argument alone.
    pub has_used_flag: bool,
    /// It has branched on the id of its group alone.
    pub has_used_group: bool,
    /// It has branched on what another work-item may have sent, so it may have waited for that one.
    pub has_waited: bool,
    /// It has left out turns of a loop with group calls, whose count depends on its id.
    pub has_cut_own_loop: bool,
    /// It has failed an assertion, or a proposed barrier is not reached by its whole group.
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
    /// How many meetings came before it.
    pub meetings: u32,
    /// And how many decisions.
    pub decisions: u32,
    /// How many meetings before it were the whole group's, and surely fenced its memory.
    pub fences: u32,
    /// How many calls of unseen code came before it, since the work-group last met.
    pub unseen: u32,
    /// Of the innermost loop, from one. Zero outside loops.
    pub turn: u32,
}

/// The origins of the conditions that control depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    pub all: Origin,
    /// Of those whose outcome was only a stand-in.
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

/// A point that a whole group or sub-group must reach.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub at: MeetingPlace,
    pub scope: Scope,
    /// How many decisions came before it.
    pub decisions: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeetingPlace {
    /// An index into `Code::calls`.
    Call(u32),
    /// The turns of a long loop that were left out, with the calls in them.
    SkippedTurns(Label),
    ProposedBarrier,
}

/// The outcome of a condition on which it depends whether some group calls are reached.
#[derive(Clone, Debug)]
pub struct Decision {
    pub span: Span,
    pub taken: bool,
    pub origin: Origin,
    pub calls: Range<u32>,
}

/// For each access and each group call of a kernel, whether some work-item has come to it.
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

    /// Whether the work-item has come to more.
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
    /// The meetings with another work-item of the group, each with its position among all.
    pub fn meetings_with(&self, shares_sub_group: bool) -> impl Iterator<Item = (usize, &Meeting)> {
        let all = self.meetings.iter().enumerate();
        all.filter(move |(_, it)| shares_sub_group || it.scope != Scope::SubGroup)
    }
}
