//! What the runs reach, without the branches and loops around it.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use syclcheck_graph::{AccessorId, BufferId, CommandId, Event, Graph, Site, Step};

/// Each list is in program order, without duplicates.
#[derive(Default)]
pub(super) struct Reached<'a> {
    pub events: Vec<(&'a Event, &'a Site)>,
    pub buffers: Vec<BufferId>,
    pub accessors: Vec<AccessorId>,
    pub commands: Vec<CommandId>,
}

impl<'a> Reached<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut reached = Reached::default();
        let mut open: Vec<_> = graph
            .runs
            .iter()
            .rev()
            .map(|run| run.steps.iter())
            .collect();
        while let Some(steps) = open.last_mut() {
            match steps.next() {
                Some(Step::Event(event, site)) => reached.add(event, site),
                Some(Step::Branch(branch)) => {
                    open.extend(branch.arms.iter().rev().map(|arm| arm.iter()));
                }
                Some(Step::Loop(repeat)) => open.push(repeat.body.iter()),
                Some(Step::Scope(_, body)) => open.push(body.iter()),
                Some(Step::Leave(_) | Step::Stop) | None => drop(open.pop()),
            }
        }
        keep_first(&mut reached.buffers);
        keep_first(&mut reached.accessors);
        keep_first(&mut reached.commands);
        reached
    }

    fn add(&mut self, event: &'a Event, site: &'a Site) {
        self.events.push((event, site));
        match *event {
            Event::CreateBuffer(id) => self.buffers.push(id),
            Event::CreateAccessor(id) => self.accessors.push(id),
            Event::Submit(id) => self.commands.push(id),
            _ => {}
        }
    }
}

fn keep_first<T: Copy + Eq + Hash>(items: &mut Vec<T>) {
    let mut seen = FxHashSet::default();
    items.retain(|&item| seen.insert(item));
}
