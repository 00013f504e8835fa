//! Walks a run's events, each with its enclosing loops and the device queries that may decide
//! whether it happens.

use rustc_hash::FxHashMap;
use syclcheck_graph::{
    Event, Label, Loop, Note, Question, QueueId, Run, Site, Step, rests_on_unknown,
};

#[derive(Default)]
pub(super) struct Surroundings<'a> {
    /// Outermost first.
    pub loops: Vec<Turns<'a>>,
    /// The queries so far, each with the first queue that was created after it.
    asked: Vec<(&'a Question, QueueId)>,
    demanded: Vec<&'a Question>,
    /// How many queries preceded the innermost open branch or loop that may test an answer.
    before_branch: usize,
    /// Like `before_branch`, for the branches that may have exited each open scope, or the program.
    before_exit: FxHashMap<Option<Label>, usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Turns<'a> {
    pub repeat: &'a Loop,
    /// The event happens in every iteration, and no iteration is skipped.
    pub is_regular: bool,
}

type Visit<'v, 'a> = &'v mut dyn FnMut(&'a Event, &'a Site, &Surroundings<'a>);

impl<'a> Surroundings<'a> {
    pub fn walk(run: &'a Run, visit: Visit<'_, 'a>) {
        Surroundings::default().steps(&run.steps, visit);
    }

    /// Whether the answer to a relevant query may keep the program from getting here.
    pub fn is_guarded_by(&self, is_relevant: impl Fn(&Question) -> bool) -> bool {
        let exits = self.before_exit.values().copied();
        let count = exits.fold(self.before_branch, usize::max);
        self.asked[..count].iter().any(|(it, _)| is_relevant(it))
            || self.demanded.iter().any(|it| is_relevant(it))
    }

    /// Whether a relevant query was made before the queue was created. `None` is an unknown queue.
    pub fn precedes(
        &self,
        queue: Option<QueueId>,
        is_relevant: impl Fn(&Question) -> bool,
    ) -> bool {
        (self.asked.iter())
            .any(|(it, next)| is_relevant(it) && queue.is_none_or(|queue| next.0 <= queue.0))
    }

    fn steps(&mut self, steps: &'a [Step], visit: Visit<'_, 'a>) {
        for step in steps {
            match step {
                Step::Event(event, site) => {
                    self.remember(event);
                    visit(event, site, self);
                }
                Step::Branch(branch) => {
                    let (outer, loops) = (self.before_branch, self.loops.clone());
                    if (branch.condition.as_ref())
                        .is_none_or(|it| it.at_least_zero.iter().any(rests_on_unknown))
                    {
                        self.before_branch = self.asked.len();
                    }
                    self.loops.iter_mut().for_each(|it| it.is_regular = false);
                    branch.arms.iter().for_each(|arm| self.steps(arm, visit));
                    (self.before_branch, self.loops) = (outer, loops);
                }
                Step::Loop(repeat) => {
                    let is_regular = !leaves(&repeat.body);
                    self.loops.push(Turns { repeat, is_regular });
                    let outer = self.before_branch;
                    if repeat.count.as_ref().is_none_or(rests_on_unknown) {
                        self.before_branch = self.asked.len();
                    }
                    self.steps(&repeat.body, visit);
                    self.before_branch = outer;
                    self.loops.pop();
                }
                Step::Scope(label, body) => {
                    self.steps(body, visit);
                    self.before_exit.remove(&Some(*label));
                }
                Step::Leave(label) => self.exit(Some(*label)),
                Step::Stop => self.exit(None),
            }
        }
    }

    fn remember(&mut self, event: &'a Event) {
        match event.note() {
            Some(Note::Asks(question, next)) if self.asked.iter().all(|it| it.0 != question) => {
                self.asked.push((question, *next))
            }
            Some(Note::Demands(question)) if !self.demanded.contains(&question) => {
                self.demanded.push(question)
            }
            _ => {}
        }
    }

    fn exit(&mut self, to: Option<Label>) {
        if self.before_branch > 0 {
            let count = self.before_exit.entry(to).or_default();
            *count = self.before_branch.max(*count);
        }
    }
}

fn leaves(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::Branch(branch) => branch.arms.iter().any(|arm| leaves(arm)),
        Step::Loop(Loop { body, .. }) | Step::Scope(_, body) => leaves(body),
        Step::Leave(_) => true,
        Step::Event(..) | Step::Stop => false,
    })
}
