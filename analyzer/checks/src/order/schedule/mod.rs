//! Which commands may still be running, and which may wait for which.
//!
//! The schedule overestimates ordering: the arms of a branch count as one sequence, and anything
//! unknown waits for everything. So only "pending" and "unordered" are proofs.

mod build;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use syclcheck_graph::{BufferId, BufferSource, Graph, HostForm, QueueId};

use super::{MAX_EVENTS, Point};
pub(super) use build::signal;

/// A position in [`Schedule::moments`].
pub type Moment = usize;

#[derive(Default)]
pub struct Schedule {
    /// The run as one sequence, with two iterations of each loop that submits commands.
    pub moments: Vec<Point>,
    turns: Vec<Turn>,
    jobs: FxHashMap<Moment, Job>,
    first_moments: FxHashMap<Point, Moment>,
}

/// The start of a loop's second iteration.
struct Turn {
    start: Moment,
    first_symbol: u32,
    /// The next entry with a lower symbol, such as that of an enclosing loop.
    next_lower: Option<usize>,
}

struct Job {
    /// The commands that this one may wait for, each with the buffer that causes the dependency, if
    /// any.
    after: SmallVec<[(Moment, Option<BufferId>); 2]>,
    after_all: bool,
    /// The command's queue, if it is in order.
    sequence: Option<Lane>,
    /// The first wait that may cover the command.
    done: Option<Moment>,
    /// The command uses a pipe, which may order its accesses with anything else, but doesn't show
    /// that it has ended.
    is_piped: bool,
    /// Unseen code can wait for the command as soon as it is submitted.
    is_reachable: bool,
}

/// Identifies a queue. `None` represents all queues from unknown callers, which may alias.
type Lane = Option<QueueId>;

impl Schedule {
    /// Whether nothing has waited for the command of `submitted` when `now` starts.
    pub fn is_pending(&self, submitted: Moment, now: Moment) -> bool {
        self.may_be_running(submitted, now) && !self.jobs[&submitted].is_piped
    }

    /// Like [`Schedule::is_pending`], but ignores the ordering that pipes may give.
    pub fn may_be_running(&self, submitted: Moment, now: Moment) -> bool {
        (self.jobs.get(&submitted)).is_some_and(|job| job.done.is_none_or(|done| done > now))
    }

    /// The first event that may wait for a `Submit`, in the first iteration of its loops.
    pub fn first_wait(&self, submit: Point) -> Option<Point> {
        let job = self.jobs.get(&self.first_moment(submit)?)?;
        let done = job.done.filter(|_| !job.is_piped)?;
        self.moments.get(done).copied()
    }

    /// Whether unseen code can wait for a `Submit` without being given anything more.
    pub fn is_reachable(&self, submit: Point) -> bool {
        let job = self.first_moment(submit).and_then(|it| self.jobs.get(&it));
        job.is_none_or(|job| job.is_reachable)
    }

    /// Whether two commands may run at once, if the buffers that `ignored` picks didn't order them.
    /// None where the chain of dependencies is too long to follow.
    pub fn are_unordered(
        &self,
        first: Moment,
        second: Moment,
        ignored: impl Fn(BufferId) -> bool,
    ) -> Option<bool> {
        let Some(sequence) = self.jobs.get(&first).map(|job| job.sequence) else {
            return Some(false);
        };
        if !self.is_pending(first, second) {
            return Some(false);
        }
        let (mut work, mut seen) = (vec![second], FxHashSet::default());
        while let Some(moment) = work.pop() {
            let Some(job) = self.jobs.get(&moment).filter(|_| moment != first) else {
                return Some(false);
            };
            if job.after_all || (sequence.is_some() && job.sequence == sequence) {
                return Some(false);
            }
            for &(before, reason) in &job.after {
                if before >= first && !reason.is_some_and(&ignored) && seen.insert(before) {
                    work.push(before);
                }
                if seen.len() > MAX_EVENTS.count {
                    return seen.contains(&first).then_some(false);
                }
            }
        }
        Some(true)
    }

    /// The moment of a `Submit` in the first iteration of its loops.
    pub fn first_moment(&self, point: Point) -> Option<Moment> {
        self.first_moments.get(&point).copied()
    }

    /// The lowest symbol that may have changed its value between two moments.
    pub fn first_changed_symbol(&self, earlier: Moment, later: Moment) -> u32 {
        let next = self.turns.partition_point(|turn| turn.start <= earlier);
        let falling = std::iter::successors(self.turns.get(next), |turn| {
            self.turns.get(turn.next_lower?)
        });
        let lowest = falling.take_while(|turn| turn.start <= later).last();
        lowest.map_or(u32::MAX, |turn| turn.first_symbol)
    }
}

/// Whether a root buffer's destructor waits for its commands, whatever is set on it later.
pub fn end_blocks(graph: &Graph, root: BufferId) -> bool {
    matches!(graph[root].source, BufferSource::Host { form, .. } if form != HostForm::Iterators)
}
