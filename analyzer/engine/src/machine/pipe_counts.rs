//! Keeps the count of each pipe operation as the control flow around it is folded away.

use syclcheck_graph::size::Size;
use syclcheck_graph::{Event, Loop, Note, PipeUse, Step};

fn each_use(steps: &mut [Step], visit: &mut dyn FnMut(&mut PipeUse)) {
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

/// The operations may not happen.
pub(super) fn doubt_pipe_uses(steps: &mut [Step]) {
    each_use(steps, &mut |used| used.certain = false);
}

/// The steps are the body of a loop with at most so many turns.
pub fn repeat_pipe_uses(steps: &mut [Step], turns: Option<&Size>) {
    each_use(steps, &mut |used| {
        used.times = used
            .times
            .as_ref()
            .zip(turns)
            .map(|(each, turns)| each * turns);
    });
}
