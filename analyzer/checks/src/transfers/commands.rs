//! What a command itself copies or hides, once its buffers are in place.

use syclcheck_graph::size::Size;
use syclcheck_graph::{
    AccessorKind, CommandId, CommandKind, CopySide, RegionKind, Target, UsmKind,
};

use super::catalogue::{Catalogue, Doubt, SeenCopy};
use super::effects::Buffers;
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
                tally.add(&self.copy(copy));
            }
            CommandKind::Kernel(kernel) => {
                if kernel.has_reduction {
                    tally.add(&self.doubt(Doubt::Reduction(span)));
                }
                for access in &command.accesses {
                    if let Target::Region(region) = access.target {
                        self.picture.kernel_touches(id, region, access.kind);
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
        let roots = accessors.map(|id| root_of(graph, id?));
        let is_usm = accessors == [None, None];
        let side = |operand: &CopySide| match operand {
            CopySide::Accessor(_) => Some(Side::Device),
            _ if !is_usm => Some(Side::Host),
            CopySide::Memory(view) => match graph[view.region].kind {
                RegionKind::Usm(UsmKind::Device) => Some(Side::Device),
                RegionKind::Usm(UsmKind::Shared) | RegionKind::Unknown => None,
                _ => Some(Side::Host),
            },
            CopySide::Unknown => None,
        };
        let mut node = |end: usize| match (roots[end], operands[end]) {
            (Some(root), _) => {
                (self.picture).buffer(root, all.get(&root).and_then(|it| it.location))
            }
            (_, CopySide::Memory(view)) => self.picture.region(view.region, end == 1),
            _ => self.picture.unknown(&graph[id].site, end == 1),
        };
        SeenCopy {
            direction: match operands.map(side) {
                [Some(Side::Host), Some(Side::Device)] => Direction::Upload,
                [Some(Side::Device), Some(Side::Host)] => Direction::Download,
                [Some(Side::Device), Some(Side::Device)] => Direction::Move,
                _ => Direction::Other,
            },
            cause: if is_usm { Cause::UsmCopy } else { Cause::Copy },
            site: &graph[id].site,
            root: roots[1].or(roots[0]),
            command: Some(id),
            accessors: accessors.into_iter().flatten().collect(),
            bytes,
            ends: (node(0), node(1)),
            is_doubtful: false,
            is_first_use: false,
        }
    }
}
