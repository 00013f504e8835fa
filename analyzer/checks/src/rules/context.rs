//! All that a rule may read.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use syclcheck_front::headers::LibraryFacts;
use syclcheck_front::options::Options;
use syclcheck_front::preprocess::WrittenFile;
use syclcheck_front::source::Sources;
use syclcheck_front::syntax::ast::Attribute;
use syclcheck_graph::{
    Access, AccessorId, AccessorKind, BufferId, Command, CommandId, CommandKind, Event, Graph,
    Kernel,
};

use super::Finding;
use super::fixes::Facts;
use super::reach::Definitions;
use super::reached::Reached;
use crate::kernels::Faults;
use crate::order::{History, Order};

pub struct Context<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) options: &'a Options,
    /// Only fixes read the source text.
    pub(super) sources: &'a Sources,
    pub(super) library: &'a LibraryFacts,
    pub(super) attributes: &'a [Attribute],
    pub(super) reached: Reached<'a>,
    pub(super) definitions: Definitions<'a>,
    pub(super) fix_facts: OnceCell<Facts>,
    pub(super) kernel_faults: OnceCell<Faults>,
    /// One for each run.
    pub(crate) orders: Vec<Order<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(
        graph: &'a Graph,
        options: &'a Options,
        sources: &'a Sources,
        library: &'a LibraryFacts,
        attributes: &'a [Attribute],
        written: &'a [WrittenFile],
    ) -> Self {
        Context {
            graph,
            options,
            sources,
            library,
            attributes,
            reached: Reached::new(graph),
            definitions: Definitions::new(written),
            fix_facts: OnceCell::new(),
            kernel_faults: OnceCell::new(),
            orders: graph
                .runs
                .iter()
                .map(|run| Order::new(graph, run))
                .collect(),
        }
    }

    /// What `check` finds in the history of each root buffer in each run.
    pub(super) fn for_each_buffer<Found: IntoIterator<Item = Finding>>(
        &self,
        mut check: impl FnMut(&Order<'a>, BufferId, &History<'a>) -> Found,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for order in &self.orders {
            for (id, history) in order.buffers() {
                findings.extend(check(order, id, history));
            }
        }
        findings
    }

    /// Each launch that a run reaches.
    pub(super) fn kernels(&self) -> impl Iterator<Item = (CommandId, &'a Command, &'a Kernel)> {
        let graph = self.graph;
        (self.reached.commands.iter()).filter_map(move |&id| match &graph[id].kind {
            CommandKind::Kernel(kernel) => Some((id, &graph[id], kernel)),
            _ => None,
        })
    }

    /// The buffer accessors that the reached kernels capture, each once.
    pub(super) fn kernel_accessors(&self) -> Vec<AccessorId> {
        let mut seen = FxHashSet::default();
        let held = self.kernels().flat_map(|(_, _, kernel)| &kernel.accessors);
        held.copied()
            .filter(|&id| self.graph[id].kind == AccessorKind::Device && seen.insert(id))
            .collect()
    }

    /// The accesses of the host and of every command, in program order.
    pub(super) fn accesses(&self) -> impl Iterator<Item = &'a Access> {
        self.accesses_with(|_| true)
    }

    /// The accesses of the host and of host tasks.
    pub(super) fn host_accesses(&self) -> impl Iterator<Item = &'a Access> {
        self.accesses_with(|command| matches!(command.kind, CommandKind::HostTask(_)))
    }

    fn accesses_with(&self, wanted: fn(&Command) -> bool) -> impl Iterator<Item = &'a Access> {
        let graph = self.graph;
        (self.reached.events.iter()).flat_map(move |&(event, _)| match event {
            Event::Access(access) => std::slice::from_ref(access),
            Event::Submit(id) if wanted(&graph[*id]) => &graph[*id].accesses,
            _ => &[],
        })
    }
}
