//! Flattens a run into one sequence, in which the arms of a branch follow each other and a loop has
//! two iterations.

use syclcheck_graph::Event;

use super::outline::{BlockId, Outline, Point, ROOT, Role, may_repeat};

/// Loops nested deeper than this get only one iteration.
const MAX_DOUBLED_NESTING: u32 = 3;

/// One element of the flattened sequence.
pub(super) enum Passage {
    Event(Point),
    /// The second iteration of the loop with this first symbol starts.
    Again(u32),
    /// An event in a loop whose last iteration may run it and then submit nothing more.
    LastTurn(Point),
}

impl Outline<'_> {
    pub(super) fn unroll(&self, tell: &mut dyn FnMut(Passage)) {
        self.unroll_block(ROOT, MAX_DOUBLED_NESTING, tell);
    }

    fn unroll_block(&self, id: BlockId, doublings: u32, tell: &mut dyn FnMut(Passage)) {
        let block = &self.blocks[id];
        let mut submits =
            (block.points.clone()).filter(|&point| matches!(self.event(point), Event::Submit(_)));
        let repeat = match block.role() {
            Role::Turn(repeat) if may_repeat(repeat) && submits.clone().next().is_some() => repeat,
            _ => return self.unroll_items(id, doublings, tell),
        };
        if doublings > 0 && block.completes {
            self.unroll_items(id, doublings - 1, tell);
            tell(Passage::Again(repeat.first_symbol));
        }
        self.unroll_items(id, doublings.saturating_sub(1), tell);
        if !submits.all(|point| self.runs_in_every_turn(point, id)) {
            block.points.clone().map(Passage::LastTurn).for_each(tell);
        }
    }

    fn unroll_items(&self, id: BlockId, doublings: u32, tell: &mut dyn FnMut(Passage)) {
        for item in &self.blocks[id].items {
            if item.blocks.is_empty() {
                item.points.clone().map(Passage::Event).for_each(&mut *tell);
            }
            for &inner in &item.blocks {
                self.unroll_block(inner, doublings, tell);
            }
        }
    }
}
