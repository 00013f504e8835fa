//! Goes through a run's events, each with the loops around it and the questions that may decide
//! whether it happens.

use rustc_hash::FxHashMap;
use syclcheck_graph::{Event, Label, Loop, Note, Question, Run, Site, Step};

#[derive(Default)]
pub(super) struct Surroundings<'a> {
    /// Outermost first.
    pub loops: Vec<Turns<'a>>,
    asked: Vec<&'a Question>,
    demanded: Vec<&'a Question>,
    /// How many had been asked when the innermost open branch began.
    before_branch: usize,
    /// The same for the branches that may have left each open scope, or the program.
    before_exit: FxHashMap<Option<Label>, usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Turns<'a> {
    pub repeat: &'a Loop,
    /// The event happens in every turn, and no turn is left out.
    pub is_regular: bool,
}

type Visit<'v, 'a> = &'v mut dyn FnMut(&'a Event, &'a Site, &Surroundings<'a>);

impl<'a> Surroundings<'a> {
    pub fn walk(run: &'a Run, visit: Visit<'_, 'a>) {
        Surroundings::default().steps(&run.steps, visit);
    }

    /// Whether the answer to such a question may keep the program from getting here.
    pub fn is_guarded_by(&self, is_relevant: impl Fn(&Question) -> bool) -> bool {
        let exits = self.before_exit.values().copied();
        let count = exits.fold(self.before_branch, usize::max);
        let mut questions = self.asked[..count].iter().chain(&self.demanded);
        questions.any(|it| is_relevant(it))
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
                    self.before_branch = self.asked.len();
                    self.loops.iter_mut().for_each(|it| it.is_regular = false);
                    branch.arms.iter().for_each(|arm| self.steps(arm, visit));
                    (self.before_branch, self.loops) = (outer, loops);
                }
                Step::Loop(repeat) => {
                    let is_regular = !leaves(&repeat.body);
                    self.loops.push(Turns { repeat, is_regular });
                    self.steps(&repeat.body, visit);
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
        let (list, question) = match event.note() {
            Some(Note::Asks(question)) => (&mut self.asked, question),
            Some(Note::Demands(question)) => (&mut self.demanded, question),
            _ => return,
        };
        if !list.contains(&question) {
            list.push(question);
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
