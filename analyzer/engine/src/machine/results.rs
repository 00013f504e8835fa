//! Ties a function's result to the path that it took, so that a transfer plan can tell that a
//! callee's early `return -1` is what makes its caller fail.

use syclcheck_front::source::Span;
use syclcheck_graph::size::{Size, Variable, VariableKind};
use syclcheck_graph::{Event, Label, Note, Site, Step};

use super::State;
use super::value::Value;

/// The most results whose paths a transfer plan tracks separately.
const MAX_RESULTS: usize = 8;

impl State {
    /// Adds a `Note::Returns` before each `return` of the body, and returns the symbol for the
    /// result. `values` are in program order.
    pub(super) fn note_results<'v>(
        &self,
        body: &mut Vec<Step>,
        label: Label,
        values: impl Iterator<Item = &'v Value>,
        span: Span,
    ) -> Option<Value> {
        let as_size = |value: &Value| match value {
            Value::Integer(size) => Some(size.clone()),
            Value::Test(test) => Some(test.as_number()),
            _ => None,
        };
        let sizes = values.map(as_size).collect::<Option<Vec<Size>>>()?;
        let mut known = Vec::from_iter(sizes.iter().filter_map(Size::value));
        known.sort_unstable();
        known.dedup();
        if !(1..=MAX_RESULTS).contains(&known.len())
            || sizes.iter().all(|it| *it == sizes[0])
            || count_leaves(body, label) != sizes.len()
        {
            return None;
        }
        let result = Variable::fresh(VariableKind::of(false));
        let mut notes = (sizes.into_iter()).map(|size| Note::Returns(result.clone(), size));
        insert_notes(body, label, &mut notes, &self.site(span));
        Some(Value::Integer(result.into()))
    }
}

fn count_leaves(steps: &[Step], label: Label) -> usize {
    let count = |step: &Step| match step {
        Step::Leave(left) => usize::from(*left == label),
        Step::Branch(branch) => branch.arms.iter().map(|it| count_leaves(it, label)).sum(),
        Step::Loop(repeat) => count_leaves(&repeat.body, label),
        Step::Scope(_, body) => count_leaves(body, label),
        Step::Event(..) | Step::Stop => 0,
    };
    steps.iter().map(count).sum()
}

fn insert_notes(
    steps: &mut Vec<Step>,
    label: Label,
    notes: &mut dyn Iterator<Item = Note>,
    site: &Site,
) {
    for mut step in std::mem::take(steps) {
        match &mut step {
            Step::Leave(left) if *left == label => {
                let event = notes.next().map(|note| Event::Note(Box::new(note)));
                steps.extend(event.map(|event| Step::Event(event, site.clone())));
            }
            Step::Branch(branch) => {
                (branch.arms.iter_mut()).for_each(|arm| insert_notes(arm, label, notes, site))
            }
            Step::Loop(repeat) => insert_notes(&mut repeat.body, label, notes, site),
            Step::Scope(_, body) => insert_notes(body, label, notes, site),
            _ => {}
        }
        steps.push(step);
    }
}
