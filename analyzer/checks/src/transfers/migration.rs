//! Shared USM, which migrates to the side that touches it.

use std::collections::BTreeMap;
use std::rc::Rc;

use syclcheck_graph::{
    Access, CommandId, CommandKind, Event, Graph, Object, RegionId, RegionKind, Site, Target,
    UsmKind,
};

use super::catalogue::{Catalogue, Doubt, SeenCopy};
use super::sides::{alternatives, kind_of};
use super::tally::Tally;
use super::walk::Placement;
use super::{Cause, Direction};
use crate::order::Side;

/// The side that last touched each shared allocation. The first touch places its pages.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Pages(Rc<BTreeMap<RegionId, Side>>);

struct Touch<'g> {
    region: RegionId,
    side: Side,
    site: &'g Site,
    command: Option<CommandId>,
    is_certain: bool,
}

pub(super) fn is_shared(graph: &Graph, region: RegionId) -> bool {
    kind_of(graph, region) == RegionKind::Usm(UsmKind::Shared)
}

fn region_of(access: &Access) -> Option<(RegionId, bool)> {
    match access.target {
        Target::Region(region) => Some((region, access.certain)),
        Target::Accessor(_) => None,
    }
}

impl Placement for Pages {
    const HEEDS_ACCESSES: bool = true;

    fn follow<'g>(
        &mut self,
        catalogue: &mut Catalogue<'g>,
        event: &'g Event,
        site: &'g Site,
    ) -> Tally {
        let (graph, mut tally) = (catalogue.graph, Tally::default());
        let (side, command, touched): (_, _, Vec<_>) = match *event {
            // A container fills its elements on the host.
            Event::Allocate(region) if is_shared(graph, region) => {
                let pages = Rc::make_mut(&mut self.0);
                pages.remove(&region);
                pages.extend(graph[region].initialized.then_some((region, Side::Host)));
                return tally;
            }
            Event::Free(region) if self.0.contains_key(&region) => {
                Rc::make_mut(&mut self.0).remove(&region);
                return tally;
            }
            Event::Escape(Object::Region(region)) if is_shared(graph, region) => {
                return catalogue.doubt(Doubt::SharedEscapes(region, site.span));
            }
            Event::Access(ref access) => (Side::Host, None, Vec::from_iter(region_of(access))),
            Event::Submit(id) => {
                let command = &graph[id];
                let mut touched: Vec<_> = command.accesses.iter().filter_map(region_of).collect();
                if let CommandKind::Kernel(kernel) = &command.kind
                    && command.unknown_accesses
                {
                    touched.extend(kernel.pointers.iter().map(|it| (it.1, false)));
                }
                // Only the first touch of each region counts, so certain touches sort first.
                touched.sort_by_key(|&(region, is_certain)| (region, !is_certain));
                touched.dedup_by_key(|it| it.0);
                match command.kind {
                    CommandKind::HostTask(_) => (Side::Host, Some(id), touched),
                    _ => (Side::Device, Some(id), touched),
                }
            }
            _ => return tally,
        };
        for (named, is_certain) in touched {
            let regions = alternatives(graph, named).into_iter();
            for region in regions.filter(|&it| is_shared(graph, it)) {
                let touch = Touch {
                    region,
                    side,
                    site,
                    command,
                    is_certain: is_certain && region == named,
                };
                self.touch(catalogue, &touch, &mut tally);
            }
        }
        tally
    }

    fn blur(&mut self, _: &Self) {}

    fn size(&self) -> usize {
        self.0.len()
    }
}

impl Pages {
    /// A touch that may not happen counts as happening, which can only add migrations.
    fn touch<'g>(&mut self, catalogue: &mut Catalogue<'g>, touch: &Touch<'g>, tally: &mut Tally) {
        let region = touch.region;
        if self.0.get(&region) == Some(&touch.side) {
            return;
        }
        if Rc::make_mut(&mut self.0)
            .insert(region, touch.side)
            .is_none()
        {
            return;
        }
        let to_host = touch.side == Side::Host;
        let host = catalogue.picture.shared_on_host(region, to_host);
        let device = catalogue.picture.region(region, !to_host);
        let (direction, ends) = match to_host {
            true => (Direction::Download, (device, host)),
            false => (Direction::Upload, (host, device)),
        };
        let bytes = catalogue.graph[region].bytes.clone();
        tally.add(&catalogue.copy(SeenCopy {
            command: touch.command,
            regions: vec![region],
            is_doubtful: !touch.is_certain,
            ..SeenCopy::new(direction, Cause::Migration, touch.site, bytes, ends)
        }));
        tally.add(&catalogue.doubt(Doubt::Migrates(region)));
    }
}
