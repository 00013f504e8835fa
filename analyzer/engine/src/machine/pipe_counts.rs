//! Keeps the count of each pipe operation as the control flow around it is folded away.

use syclcheck_graph::size::Size;
use syclcheck_graph::{Event, Loop, Note, PipeUse, Step};

fn each_use<'s>(steps: &'s mut [Step], visit: &mut dyn FnMut(&'s mut PipeUse)) {
    for step in steps {
        match step {
            Step::Event(Event::Note(note), _) => {
                if let Note::Pipe(used) = &mut **note {
                    visit(used);
                }
            }
            Step::Branch(branch) => branch.arms.iter_mut().for_each(|arm| each_use(arm, visit)),
            Step::Scope(_, body) | Step::Loop(Loop { body, .. }) => each_use(body, visit),
            _ => {}
        }
    }
}

/// Marks the pipe operations as uncertain.
pub(super) fn doubt_pipe_uses(steps: &mut [Step]) {
    each_use(steps, &mut |used| used.certain = false);
}

/// Joins the arms of a branch. An operation that both of two arms perform is counted once.
pub(super) fn join_pipe_uses(arms: &mut [Vec<Step>]) {
    let [first, second] = arms else {
        return arms.iter_mut().for_each(|arm| doubt_pipe_uses(arm));
    };
    let mut others = Vec::new();
    each_use(second, &mut |used| others.push(used));
    each_use(first, &mut |used| {
        let position = others.iter().position(|other| {
            used.pipe.is_some()
                && (other.pipe, other.direction, &other.times)
                    == (used.pipe, used.direction, &used.times)
        });
        let Some(twin) = position.map(|at| others.remove(at)) else {
            used.certain = false;
            return;
        };
        used.certain &= twin.certain;
        (twin.times, twin.certain) = (Some(Size::default()), false);
        (used.has_twin, twin.has_twin) = (true, true);
    });
    others.into_iter().for_each(|used| used.certain = false);
}

/// Multiplies the counts in the body of a loop with at most this many iterations.
pub fn repeat_pipe_uses(steps: &mut [Step], turns: Option<&Size>) {
    each_use(steps, &mut |used| {
        used.times = used
            .times
            .as_ref()
            .zip(turns)
            .map(|(each, turns)| each * turns);
    });
}
