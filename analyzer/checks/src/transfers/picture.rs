//! The nodes of the dataflow graph, and the edges between kernels and memory.

use rustc_hash::FxHashMap;
use syclcheck_front::options::Options;
use syclcheck_front::source::Span;
use syclcheck_graph::{
    AccessKind, BufferId, CommandId, CommandKind, Event, Graph, RegionId, RegionKind, Site, UsmKind,
};

use super::sides::{alternatives, kind_of};
use super::wording::{memory_kind, usm_location};
use super::{Amount, Flow, Node, NodeKind};
use crate::order::{Order, Side, uses};
use crate::rules::location_name;

pub(super) struct Picture<'g> {
    graph: &'g Graph,
    options: &'g Options,
    pub nodes: Vec<Node>,
    pub flows: Vec<Flow>,
    node_positions: FxHashMap<Key, usize>,
    flow_positions: FxHashMap<(usize, usize), usize>,
    /// A buffer that has no location yet is drawn at the first one that it gets.
    first_locations: FxHashMap<BufferId, i64>,
}

/// Objects that are created at one source location, with the same call stack and name, share a
/// node.
type Key = (Role, Vec<Span>, Option<String>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Buffer(Option<i64>),
    /// Host memory, and whether it is the destination of a copy.
    Host(bool),
    Unknown(bool),
    Usm(Option<i64>),
    Kernel,
}

/// A site's span and call stack, as a comparable key.
pub(super) fn place(site: &Site) -> Vec<Span> {
    let calls = site.calls().map(|call| call.site.span);
    std::iter::once(site.span).chain(calls).collect()
}

impl<'g> Picture<'g> {
    pub fn new(order: &Order<'g>, options: &'g Options) -> Self {
        let Order { graph, outline, .. } = order;
        let mut picture = Picture {
            graph,
            options,
            nodes: Vec::new(),
            flows: Vec::new(),
            node_positions: FxHashMap::default(),
            flow_positions: FxHashMap::default(),
            first_locations: FxHashMap::default(),
        };
        for point in 0..outline.len() {
            let &Event::Submit(id) = outline.event(point) else {
                continue;
            };
            for (root, used) in uses(graph, id) {
                if let Some((_, location)) = used.location(graph) {
                    picture.first_locations.entry(root).or_insert(location);
                }
            }
        }
        picture
    }

    fn node(
        &mut self,
        role: Role,
        site: &Site,
        name: Option<&String>,
        detail: impl FnOnce() -> String,
    ) -> usize {
        let (kind, fallback) = match role {
            Role::Buffer(_) => (NodeKind::Buffer, "(unnamed)"),
            Role::Host(_) => (NodeKind::HostMemory, "(unnamed)"),
            Role::Unknown(_) | Role::Usm(_) => (NodeKind::Usm, "(unnamed)"),
            Role::Kernel => (NodeKind::Kernel, "kernel"),
        };
        let location = match role {
            Role::Buffer(location) | Role::Usm(location) => location,
            _ => None,
        };
        let key = (role, place(site), name.cloned());
        *self.node_positions.entry(key).or_insert_with(|| {
            self.nodes.push(Node {
                kind,
                name: name.map_or(fallback, String::as_str).to_owned(),
                detail: detail(),
                location: location.map(|number| location_name(self.options, number)),
                span: site.span,
            });
            self.nodes.len() - 1
        })
    }

    pub fn buffer(&mut self, root: BufferId, location: Option<i64>) -> usize {
        let buffer = &self.graph[root];
        let location = location.or(self.first_locations.get(&root).copied());
        self.node(
            Role::Buffer(location),
            &buffer.site,
            buffer.name.as_ref(),
            || {
                let sides = buffer.range.iter().map(|side| match Amount::of(side) {
                    Amount::Symbolic(text) if text.contains(' ') => format!("({text})"),
                    plain => plain.to_string(),
                });
                let shape: Vec<_> = sides.chain(buffer.element_type.clone()).collect();
                shape.join(" × ")
            },
        )
    }

    /// A buffer's host side: the program's memory, or else the runtime's own.
    pub fn host(&mut self, root: BufferId, memory: Option<RegionId>, is_target: bool) -> usize {
        let (buffer, role) = (&self.graph[root], Role::Host(is_target));
        match memory.map(|region| &self.graph[region]) {
            Some(region) => {
                let name = region.name.as_ref().or(buffer.name.as_ref());
                self.node(role, &region.site, name, || "host memory".into())
            }
            None => self.node(role, &buffer.site, buffer.name.as_ref(), || {
                "on the host".into()
            }),
        }
    }

    pub fn region(&mut self, id: RegionId, is_target: bool) -> usize {
        let (graph, kind) = (self.graph, kind_of(self.graph, id));
        let role = match kind {
            RegionKind::Variable | RegionKind::Heap | RegionKind::Usm(UsmKind::Host) => {
                Role::Host(is_target)
            }
            _ => Role::Usm(usm_location(graph, id)),
        };
        let region = &graph[id];
        self.node(role, &region.site, region.name.as_ref(), || {
            let bytes = region
                .bytes
                .as_ref()
                .map_or(Amount::Unknown, Amount::of_sum);
            match (kind, bytes) {
                (RegionKind::Usm(_), bytes) if bytes != Amount::Unknown => {
                    format!("{}, {}", memory_kind(kind), bytes.as_bytes())
                }
                _ => memory_kind(kind).into(),
            }
        })
    }

    /// The node for one end of a copy. A pointer to one of several allocations is drawn as the
    /// first of them.
    pub fn copied_region(&mut self, id: RegionId, side: Option<Side>, is_target: bool) -> usize {
        let graph = self.graph;
        let all = alternatives(graph, id);
        let has_name = |it: &RegionId| graph[*it].name == graph[id].name;
        let id = (all.iter().copied().find(has_name)).unwrap_or(*all.first().unwrap_or(&id));
        match (kind_of(graph, id), side) {
            (RegionKind::Unknown, Some(Side::Host)) => {
                let (role, region) = (Role::Host(is_target), &graph[id]);
                self.node(role, &region.site, region.name.as_ref(), || {
                    "host memory".into()
                })
            }
            _ => self.region(id, is_target),
        }
    }

    pub fn shared_on_host(&mut self, id: RegionId, is_target: bool) -> usize {
        let (role, region) = (Role::Host(is_target), &self.graph[id]);
        self.node(role, &region.site, region.name.as_ref(), || {
            "on the host".into()
        })
    }

    pub fn unknown(&mut self, site: &Site, is_target: bool) -> usize {
        self.node(Role::Unknown(is_target), site, None, || {
            "unknown memory".into()
        })
    }

    /// Does nothing for a command that is not a kernel.
    pub fn kernel_uses(
        &mut self,
        id: CommandId,
        (reads, writes): (bool, bool),
        memory: impl FnOnce(&mut Self) -> usize,
    ) {
        let command = &self.graph[id];
        let CommandKind::Kernel(kernel) = &command.kind else {
            return;
        };
        let memory = memory(self);
        let name = kernel.name.as_ref();
        let detail = || name.map_or(String::new(), |_| "kernel".into());
        let kernel = self.node(Role::Kernel, &command.site, name, detail);
        let position = *self
            .flow_positions
            .entry((kernel, memory))
            .or_insert_with(|| {
                self.flows.push(Flow {
                    kernel,
                    memory,
                    reads,
                    writes,
                });
                self.flows.len() - 1
            });
        self.flows[position].reads |= reads;
        self.flows[position].writes |= writes;
    }

    pub fn kernel_touches(&mut self, id: CommandId, region: RegionId, kind: AccessKind) {
        let access = (kind != AccessKind::Write, kind != AccessKind::Read);
        self.kernel_uses(id, access, |picture| picture.region(region, access.1));
    }
}
