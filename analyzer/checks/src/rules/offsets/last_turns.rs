//! Offsets in the last iteration of a loop that was not unrolled, where a chunk is most likely to
//! overrun.

use rustc_hash::FxHashMap;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Event, Graph, Loop, Object, Step};

/// For each buffer and accessor, the loops that create it in every iteration, innermost last.
#[derive(Default)]
pub(super) struct LastTurns<'a>(FxHashMap<Object, Vec<&'a Loop>>);

impl<'a> LastTurns<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut turns = LastTurns::default();
        for run in &graph.runs {
            turns.visit(&run.steps, &[]);
        }
        turns
    }

    fn visit(&mut self, steps: &'a [Step], loops: &[&'a Loop]) {
        for step in steps {
            let made = match step {
                Step::Event(Event::CreateAccessor(id), _) => Object::Accessor(*id),
                Step::Event(Event::CreateBuffer(id), _) => Object::Buffer(*id),
                _ => {
                    self.descend(step, loops);
                    continue;
                }
            };
            if !loops.is_empty() {
                self.0.insert(made, loops.to_vec());
            }
        }
    }

    fn descend(&mut self, step: &'a Step, loops: &[&'a Loop]) {
        match step {
            Step::Branch(branch) => branch.arms.iter().for_each(|arm| self.visit(arm, &[])),
            Step::Scope(_, body) => self.visit(body, loops),
            Step::Loop(inner) if inner.count.is_some() && !may_skip(&inner.body, false) => {
                self.visit(&inner.body, &[loops, &[inner]].concat());
            }
            Step::Loop(inner) => self.visit(&inner.body, &[]),
            _ => {}
        }
    }

    /// The sizes as they are when the object is created for the last time.
    pub fn settle(&self, object: Object, sizes: &[Size]) -> Vec<Size> {
        let loops = self.0.get(&object).map_or(&[][..], Vec::as_slice);
        let last = |size: Size, repeat: &&Loop| in_last_turn(&size, repeat).unwrap_or(size);
        (sizes.iter())
            .map(|size| loops.iter().rev().fold(size.clone(), last))
            .collect()
    }
}

/// Whether a condition may cut an iteration or the loop short.
fn may_skip(steps: &[Step], in_branch: bool) -> bool {
    steps.iter().any(|step| match step {
        Step::Leave(_) => in_branch,
        Step::Branch(branch) => branch.arms.iter().any(|arm| may_skip(arm, true)),
        Step::Loop(inner) => may_skip(&inner.body, in_branch),
        Step::Scope(_, body) => may_skip(body, in_branch),
        Step::Event(..) | Step::Stop => false,
    })
}

fn in_last_turn(size: &Size, repeat: &Loop) -> Option<Size> {
    let mut counter = None;
    size.any_variable(&mut |variable| {
        let found = variable.iterates() && variable.number() == repeat.first_symbol;
        counter = found.then(|| variable.clone());
        found
    });
    let (step, start) = size.linear_in(&counter?)?;
    let last = repeat.count.as_ref()? - &Size::from(1);
    Some(&(&step * &last) + &start)
}
