//! Gathers the insights from the program graph and the plans.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::options::Options;
use syclcheck_front::source::Span;
use syclcheck_graph::size::Size;
use syclcheck_graph::{
    AccessMode, Accessor, AccessorId, AccessorKind, BufferId, BufferSource, Event, Graph, HostForm,
    Object, Role, Target,
};
use syclcheck_metadata::AddressSpace;

use super::allocations::allocations;
use super::{AccessorInsight, BufferInsight, Insights, needs};
use crate::order::Order;
use crate::rules::{Context, location_name};
use crate::transfers::wording::named;
use crate::transfers::{Amount, Plan};

/// Keyed by the source location that creates a buffer or accessor, so that all its instances share
/// one list.
pub(super) type ByPlace<T> = FxHashMap<Span, Vec<T>>;

/// The buffers and accessors that the runs reach, with their uses.
#[derive(Default)]
struct Objects {
    accessors: Vec<AccessorId>,
    buffers: Vec<BufferId>,
    escaped: FxHashSet<BufferId>,
    accessor_uses: ByPlace<Span>,
    buffer_uses: ByPlace<Span>,
}

impl Insights {
    pub(crate) fn new(cx: &Context, plans: &[Plan], usm_spaces: bool) -> Self {
        let (graph, options) = (cx.graph, cx.options);
        let objects = Objects::new(&cx.orders);
        let transfers: Vec<_> = plans
            .iter()
            .flat_map(|plan| plan.transfers.clone())
            .collect();
        let (mut by_accessor, mut by_buffer) = (ByPlace::default(), ByPlace::default());
        for (position, transfer) in transfers.iter().enumerate() {
            for &span in &transfer.accessors {
                by_accessor.entry(span).or_default().push(position);
            }
            if let Some(span) = transfer.buffer {
                by_buffer.entry(span).or_default().push(position);
            }
        }
        let accessors = objects.accessors.iter();
        let mut accessors = distinct(accessors.map(|&id| accessor(graph, options, id, usm_spaces)));
        for insight in &mut accessors {
            insight.uses = listed(&objects.accessor_uses, insight.span);
            insight.transfers = listed(&by_accessor, insight.span);
        }
        let buffers = objects.buffers.iter().map(|&id| {
            let root = graph.root(id);
            let escapes = graph[root].external || objects.escaped.contains(&root);
            (buffer(graph, id, escapes), graph[root].site.span)
        });
        let buffers = distinct(buffers)
            .into_iter()
            .map(|(insight, root)| BufferInsight {
                uses: listed(&objects.buffer_uses, insight.span),
                transfers: listed(&by_buffer, root),
                ..insight
            });
        Insights {
            accessors,
            buffers: buffers.collect(),
            allocations: allocations(cx, &transfers),
            kernels: distinct(needs::of_launches(cx).into_iter()),
            transfers,
        }
    }
}

pub(super) fn distinct<T: Clone + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.filter(|item| seen.insert(item.clone())).collect()
}

pub(super) fn listed<T: Clone + Eq + Hash>(lists: &ByPlace<T>, place: Span) -> Vec<T> {
    distinct(lists.get(&place).into_iter().flatten().cloned())
}

impl Objects {
    fn new(orders: &[Order]) -> Self {
        let mut objects = Objects::default();
        for Order { graph, outline, .. } in orders {
            (0..outline.len()).for_each(|point| objects.add(graph, outline.event(point)));
        }
        objects
    }

    fn add(&mut self, graph: &Graph, event: &Event) {
        let accesses = match *event {
            Event::CreateBuffer(id) => return self.buffers.push(id),
            Event::CreateAccessor(id) => return self.add_accessor(graph, id),
            Event::Escape(Object::Buffer(id)) => return self.escaped.extend([id]),
            Event::Access(ref access) => std::slice::from_ref(access),
            Event::Submit(id) => &graph[id].accesses,
            _ => return,
        };
        for access in accesses {
            if let Target::Accessor(id) = access.target {
                let uses = self.accessor_uses.entry(graph[id].site.span).or_default();
                uses.push(access.site.span);
            }
        }
    }

    fn add_accessor(&mut self, graph: &Graph, id: AccessorId) {
        self.accessors.push(id);
        let (Some(buffer), Some(spelling)) = (graph[id].buffer, &graph[id].spelling) else {
            return;
        };
        // A buffer from an unknown caller has no `CreateBuffer` event.
        self.buffers.push(buffer);
        let argument = spelling
            .arguments
            .iter()
            .find(|(role, _)| *role == Role::Buffer);
        let uses = self.buffer_uses.entry(graph[buffer].site.span).or_default();
        uses.extend(argument.map(|&(_, span)| span).or(spelling.head));
    }
}

fn amounts(sizes: &[Size]) -> Vec<Amount> {
    sizes.iter().map(Amount::of).collect()
}

fn accessor(graph: &Graph, options: &Options, id: AccessorId, usm_spaces: bool) -> AccessorInsight {
    let accessor = &graph[id];
    AccessorInsight {
        name: accessor.name.clone(),
        span: accessor.site.span,
        statement: accessor.spelling.as_ref().and_then(|it| it.statement),
        kind: kind(accessor),
        buffer: accessor.buffer.and_then(|id| graph[id].name.clone()),
        mode: accessor.mode.map(mode),
        no_init: accessor.no_init == Some(true),
        range: amounts(&accessor.range),
        offset: amounts(&accessor.offset),
        location: (accessor.declared.location()).map(|number| location_name(options, number)),
        address_space: match accessor.kind {
            AccessorKind::Host | AccessorKind::HostTask => None,
            AccessorKind::Local => Some(AddressSpace::Local),
            _ if usm_spaces => Some(AddressSpace::GlobalDevice),
            _ => Some(AddressSpace::Global),
        },
        uses: Vec::new(),
        transfers: Vec::new(),
    }
}

fn kind(accessor: &Accessor) -> &'static str {
    match accessor.kind {
        AccessorKind::Device if accessor.group.is_none() => "placeholder accessor",
        AccessorKind::Device => "accessor",
        AccessorKind::HostTask => "host task accessor",
        AccessorKind::Host => "host accessor",
        AccessorKind::Local => "local accessor",
        AccessorKind::Reduction => "reduction",
    }
}

fn mode(mode: AccessMode) -> &'static str {
    match mode {
        AccessMode::Read => "read",
        AccessMode::Write => "write",
        AccessMode::ReadWrite => "read_write",
        AccessMode::DiscardWrite => "discard_write",
        AccessMode::DiscardReadWrite => "discard_read_write",
        AccessMode::Atomic => "atomic",
    }
}

fn buffer(graph: &Graph, id: BufferId, escapes: bool) -> BufferInsight {
    let buffer = &graph[id];
    BufferInsight {
        name: buffer.name.clone(),
        span: buffer.site.span,
        statement: buffer.spelling.as_ref().and_then(|it| it.statement),
        origin: origin(graph, &buffer.source),
        element_type: buffer.element_type.clone(),
        range: amounts(&buffer.range),
        bytes: buffer.bytes().as_ref().map_or(Amount::Unknown, Amount::of),
        uses: Vec::new(),
        transfers: Vec::new(),
        escapes,
    }
}

fn origin(graph: &Graph, source: &BufferSource) -> String {
    let parent_of = |parent: &BufferId| named("buffer", graph[*parent].name.as_ref());
    match source {
        BufferSource::Range => "a range".into(),
        BufferSource::Host { view, form } => {
            let what = match form {
                HostForm::Const => "read-only host memory",
                HostForm::Iterators => "a copy of host memory",
                _ => "host memory",
            };
            let name = view
                .as_ref()
                .and_then(|view| graph[view.region].name.as_ref());
            name.map_or(what.into(), |name| format!("{what} `{name}`"))
        }
        BufferSource::Sub { parent, .. } => format!("part of {}", parent_of(parent)),
        BufferSource::Reinterpreted { parent } => format!("{}, reinterpreted", parent_of(parent)),
        BufferSource::Unknown => "something unknown".into(),
    }
}
