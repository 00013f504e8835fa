//! What the graph doesn't tell of why a command is not fully known.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_graph::{CommandId, Obstacle, ObstacleKind, RegionId};

use super::State;

#[derive(Default)]
pub struct BlindSpots {
    /// Stand-ins for pointers that were lost, as opposed to those that a caller passes.
    pub untraced: FxHashSet<RegionId>,
    /// Code has used a name that only a missing header can declare.
    pub has_unread_name: bool,
    /// The first thing in each kernel's body that was not known.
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
