//! The reasons why a command is not fully known, beyond what the graph shows.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_graph::{CommandId, Obstacle, ObstacleKind, RegionId};

use super::State;

#[derive(Default)]
pub struct BlindSpots {
    /// Stand-ins for pointers that the evaluator lost track of, as opposed to those that a caller
    /// passes.
    pub untraced: FxHashSet<RegionId>,
    /// Code has used a name that only a missing header can declare.
    pub has_unread_name: bool,
    /// The first unknown thing in each kernel's body.
    pub in_kernels: FxHashMap<CommandId, Obstacle>,
}

impl State {
    /// Does nothing outside a command's body.
    pub fn note_blind_spot(&mut self, kind: ObstacleKind, subject: &str, span: Span) {
        if self.command.is_some() && self.mode.is_live() {
            let next = CommandId(self.graph.commands.len());
            let entry = self.blind_spots.in_kernels.entry(next);
            entry.or_insert_with(|| Obstacle::at(kind, subject, span));
        }
    }
}
