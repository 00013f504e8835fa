//! The copies that a command itself makes or hides, once its buffers are in place.

use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessorKind, CommandId, CommandKind, CopySide, Target};

use super::catalogue::{Catalogue, Doubt, SeenCopy};
use super::effects::Buffers;
use super::sides::alternatives;
use super::tally::Tally;
use super::{Cause, Direction};
use crate::order::{Side, root_of};

impl<'g> Catalogue<'g> {
    pub fn command(&mut self, id: CommandId, all: &Buffers, tally: &mut Tally) {
        let graph = self.graph;
        let (command, span) = (&graph[id], graph[id].site.span);
        if command.unknown_requirements || matches!(command.kind, CommandKind::Unknown) {
            tally.add(&self.doubt(Doubt::UnknownCommand(span)));
        }
        for accessor in command.requirements.iter().map(|&id| &graph[id]) {
            if accessor.buffer.is_none() && accessor.kind != AccessorKind::Local {
                tally.add(&self.doubt(Doubt::UnknownBuffer(accessor.site.span)));
            }
        }
        match &command.kind {
            CommandKind::Copy { from, to, bytes } => {
                let copy = self.explicit_copy(id, [from, to], bytes.clone(), all);
                if !copy.has_proved_direction {
                    tally.add(&self.doubt(Doubt::UnknownSide(span)));
                }
                tally.add(&self.copy(copy));
            }
            CommandKind::Kernel(kernel) => {
                if kernel.has_reduction {
                    tally.add(&self.doubt(Doubt::Reduction(span)));
                }
                let mut uses = Vec::new();
                for access in &command.accesses {
                    if let Target::Region(region) = access.target
                        && !uses.contains(&(region, access.kind))
                    {
                        uses.push((region, access.kind));
                    }
                }
                for (region, kind) in uses {
                    for region in alternatives(graph, region) {
                        self.picture.kernel_touches(id, region, kind);
                    }
                    if self.sides.may_be_host_usm(region) {
                        tally.add(&self.doubt(Doubt::UsedInPlace(region, span)));
                    }
                }
            }
            _ => {}
        }
    }

    fn explicit_copy(
        &mut self,
        id: CommandId,
        operands: [&CopySide; 2],
        bytes: Option<Size>,
        all: &Buffers,
    ) -> SeenCopy<'g> {
        let graph = self.graph;
        let accessors = operands.map(|operand| match operand {
            CopySide::Accessor(id) => Some(*id),
            _ => None,
        });
        let regions = operands.map(|operand| match operand {
            CopySide::Memory(view) => Some(view.region),
            _ => None,
        });
        let roots = accessors.map(|id| root_of(graph, id?));
        let is_usm = accessors == [None, None];
        let proved = [0, 1].map(|end| match accessors[end] {
            Some(_) => Some(Side::Device),
            None => (self.sides.side(regions[end])).or((!is_usm).then_some(Side::Host)),
        });
        let likely = [0, 1].map(|end| proved[end].or(self.sides.user(regions[end])));
        // If one end is unknown, the copy is shown in the direction that it has if it crosses the
        // bus at all.
        let direction = match likely {
            [None, None] => Direction::Other,
            [from, to] if from == to => Direction::Move,
            [Some(Side::Host), _] | [_, Some(Side::Device)] => Direction::Upload,
            _ => Direction::Download,
        };
        let mut node = |end: usize| match (roots[end], regions[end]) {
            (Some(root), _) => {
                (self.picture).buffer(root, all.get(&root).and_then(|it| it.location))
            }
            (_, Some(region)) => self.picture.copied_region(region, proved[end], end == 1),
            _ => self.picture.unknown(&graph[id].site, end == 1),
        };
        let (cause, ends) = (
            if is_usm { Cause::UsmCopy } else { Cause::Copy },
            (node(0), node(1)),
        );
        let regions = regions.into_iter().flatten();
        SeenCopy {
            root: roots[1].or(roots[0]),
            command: Some(id),
            accessors: accessors.into_iter().flatten().collect(),
            regions: regions.flat_map(|it| alternatives(graph, it)).collect(),
            has_proved_direction: !proved.contains(&None),
            ..SeenCopy::new(direction, cause, &graph[id].site, bytes, ends)
        }
    }
}
