//! Loops that are counted iteration by iteration, because their copies depend on the counter.

use syclcheck_graph::size::{Size, Test, Variable};
use syclcheck_graph::{CommandKind, Event, Graph, Loop, Step};

/// The loops that a walk is stepping through, outermost first, each with its current iteration.
#[derive(Default)]
pub(super) struct Turns<'g>(pub Vec<(&'g Loop, i128)>);

impl Turns<'_> {
    fn value(&self, variable: &Variable) -> Option<i128> {
        let mut open = self.0.iter();
        open.find_map(|(repeat, turn)| (repeat.counter == *variable).then_some(*turn))
    }

    /// The size in the current iteration.
    pub fn size(&self, size: &Size) -> Size {
        let Some((outermost, _)) = self.0.first() else {
            return size.clone();
        };
        match size.evaluate(&mut |variable| self.value(variable)) {
            Some(value) => Size::constant(value),
            None if size.has_symbol_since(outermost.first_symbol) => Size::unknown_count(),
            None => size.clone(),
        }
    }

    pub fn decide(&self, test: &Test) -> Option<bool> {
        self.0.first()?;
        test.evaluate(&mut |variable| self.value(variable))
    }
}

/// Whether the counter decides a size, or a condition around something that may affect a copy.
pub(super) fn depends_on(graph: &Graph, steps: &[Step], counter: &Variable) -> bool {
    let mentions = |size: &Size| size.any_leaf(&mut |leaf| leaf == counter);
    steps.iter().any(|step| match step {
        &Step::Event(Event::Submit(id), _) => {
            matches!(&graph[id].kind, CommandKind::Copy { bytes: Some(bytes), .. } if mentions(bytes))
        }
        &Step::Event(Event::CreateBuffer(id), _) => graph[id].range.iter().any(mentions),
        Step::Branch(branch) => {
            let mut sizes = branch.condition.iter().flat_map(|it| &it.at_least_zero);
            sizes.any(mentions) && branch.arms.iter().any(|arm| may_matter(arm))
                || branch.arms.iter().any(|arm| depends_on(graph, arm, counter))
        }
        Step::Loop(inner) => {
            inner.count.iter().any(mentions) && may_matter(&inner.body)
                || depends_on(graph, &inner.body, counter)
        }
        Step::Scope(_, body) => depends_on(graph, body, counter),
        _ => false,
    })
}

fn may_matter(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::Event(event, _) => matches!(event, Event::Submit(_) | Event::CreateAccessor(_)),
        Step::Branch(branch) => branch.arms.iter().any(|arm| may_matter(arm)),
        Step::Loop(Loop { body, .. }) | Step::Scope(_, body) => may_matter(body),
        Step::Leave(_) => true,
        Step::Stop => false,
    })
}
