//! Subscripts of accessors, USM, local memory and a kernel's arrays.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet};
use syclcheck_graph::size::Size;
use syclcheck_graph::{
    Access, AccessKind, AccessorId, AccessorKind, Command, CommandKind, Condition, Event, Graph,
    Kernel, Launch, RegionKind, Target,
};

use crate::order::product;
use crate::rules::sizes::{Searches, room_in_group, when};
use crate::rules::{Cause, Finding, geometry, grouped, words};
use crate::witness::{Claim, Witness};

pub(super) const HELP: &str = "guard the subscript, or make the launch or loop match the size";

/// One finding for each accessor or allocation.
pub(super) fn check(searches: &Searches) -> Vec<Finding> {
    let graph = searches.cx.graph;
    let (mut faults, mut tried) = (Vec::new(), FxHashSet::default());
    let mut visit = |access: &Access, command| {
        let subscript = Subscript {
            graph,
            access,
            command,
        };
        let finding = subscript
            .proved()
            .or_else(|| subscript.searched(searches, &mut tried));
        faults.extend(finding.map(|finding| (access.target, finding)));
    };
    for &(event, _) in &searches.cx.reached.events {
        match event {
            Event::Access(access) => visit(access, None),
            &Event::Submit(id) => {
                let command = &graph[id];
                let own = match &command.kind {
                    CommandKind::Kernel(kernel) => &kernel.bounded_uses[..],
                    CommandKind::HostTask(_) => &[],
                    _ => continue,
                };
                (command.accesses.iter().chain(own)).for_each(|it| visit(it, Some(command)));
            }
            _ => {}
        }
    }
    faults.sort_by_key(|(_, finding)| finding.is_conditional);
    let with_others = |(_, first, others): (_, Finding, Vec<Finding>)| {
        let places = others.iter().map(|other| Cause::Place(other.site.span));
        places
            .fold(first, Finding::blaming)
            .also_at(others.iter().map(|other| &other.site))
    };
    grouped(faults.into_iter())
        .into_iter()
        .map(with_others)
        .collect()
}

struct Subscript<'g> {
    graph: &'g Graph,
    access: &'g Access,
    /// None on the host.
    command: Option<&'g Command>,
}

/// One dimension of a subscript, counted from the start of the memory.
struct Side {
    dimension: usize,
    position: Size,
    length: Size,
    /// What is added to the access's subscript to get `position`.
    shift: Size,
}

impl Subscript<'_> {
    fn kernel(&self) -> Option<&Kernel> {
        match &self.command?.kind {
            CommandKind::Kernel(kernel) => Some(kernel),
            _ => None,
        }
    }

    fn name(&self) -> String {
        match self.access.target {
            Target::Accessor(id) => words::accessor(self.graph, id),
            Target::Region(id) => words::region(self.graph, id),
        }
    }

    /// Proves an overrun from the extent that an accessor's subscript certainly reaches, without
    /// trying values.
    fn proved(&self) -> Option<Finding> {
        let (Target::Accessor(id), true) =
            (self.access.target, self.access.kind != AccessKind::Unknown)
        else {
            return None;
        };
        let overrun = geometry::overrun(&self.graph[id], self.access)?;
        let (name, along) = (
            self.name(),
            words::dimension(overrun.dimension, self.access.extent.len()),
        );
        let message = match (
            words::number(&overrun.index),
            words::counted(&overrun.length, "element"),
        ) {
            (Some(index), Some(length)) => {
                format!("this subscript reaches {index}, and {name} has {length}{along}")
            }
            _ => format!("this subscript lies outside {name}{along}"),
        };
        Some(self.finding(message))
    }

    fn finding(&self, message: String) -> Finding {
        let finding = Finding::new(&self.access.site, message).help(HELP);
        match self.access.target {
            Target::Accessor(id) => {
                let accessor = &self.graph[id];
                let range = words::aside(words::coordinates(&accessor.range));
                (finding.label(accessor.site.span, format!("its range is set here{range}")))
                    .blaming(Cause::Accessor(id))
                    .blaming(Cause::Place(accessor.site.span))
            }
            Target::Region(id) => finding.label(self.graph[id].site.span, "its size is set here"),
        }
    }

    /// The dimensions to check. Host accesses to ordinary host memory are left to other tools.
    fn sides(&self) -> Option<Vec<Side>> {
        let (access, zero) = (self.access, Size::default());
        let (lengths, shift) = match access.target {
            Target::Accessor(id) if access.through_pointer => self.behind_pointer(id)?,
            Target::Accessor(id) => (self.graph[id].range.clone(), zero),
            Target::Region(id) => match self.graph[id].kind {
                RegionKind::Usm(_) => (vec![self.graph[id].bytes.clone()?], zero),
                RegionKind::Variable if self.kernel().is_some() => {
                    (vec![self.graph[id].bytes.clone()?], zero)
                }
                _ => return None,
            },
        };
        let side = |(dimension, (subscript, length)): (usize, (&Size, Size))| Side {
            dimension,
            position: subscript + &shift,
            length,
            shift: shift.clone(),
        };
        (lengths.len() == access.subscript.len()).then(|| {
            access
                .subscript
                .iter()
                .zip(lengths)
                .enumerate()
                .map(side)
                .collect()
        })
    }

    /// An accessor's pointer reaches all of its buffer.
    fn behind_pointer(&self, id: AccessorId) -> Option<(Vec<Size>, Size)> {
        let accessor = &self.graph[id];
        let range = accessor
            .buffer
            .map_or(&accessor.range, |it| &self.graph[it].range);
        let is_whole = accessor.buffer.is_some() || accessor.kind == AccessorKind::Local;
        let origin = accessor
            .offset
            .first()
            .filter(|_| is_whole && !range.is_empty())?;
        Some((vec![product(range)], origin.clone()))
    }

    /// Searches for sizes that cause an overrun. `tried` skips a launch that repeats an earlier
    /// one.
    fn searched(&self, searches: &Searches, tried: &mut FxHashSet<u64>) -> Option<Finding> {
        let access = self.access;
        // It is unknown which iterations of an unrolled loop pass the condition.
        let is_doubtful = self.command.is_none()
            && !access.certain
            && !access.subscript.iter().any(Size::iterates);
        if access.kind == AccessKind::Unknown || access.width.is_zero() || is_doubtful {
            return None;
        }
        // Only a part of the element may be used, and the rest be missing on purpose.
        let width = if access.member.is_empty() {
            access.width.clone()
        } else {
            Size::from(1)
        };
        self.sides()?.iter().find_map(|side| {
            let extent = access
                .extent
                .get(side.dimension)
                .map(|it| it.shifted(&side.shift));
            let (end, zero) = (&side.position + &width, Size::default());
            let may_pass_end = !extent
                .as_ref()
                .is_some_and(|it| it.end.at_most(&side.length));
            let may_precede = !zero.at_most(extent.as_ref().map_or(&side.position, |it| &it.start));
            if !may_pass_end && !may_precede || !tried.insert(self.likeness(side)) {
                return None;
            }
            let excesses = [
                may_pass_end.then(|| &end - &side.length),
                may_precede.then(|| -&side.position),
            ];
            let witness = (excesses.into_iter().flatten()).find_map(|excess| {
                searches.overrun(&self.claim(excess, side), &side.length, access.site.span)
            })?;
            let message = self.describe(side, &witness) + &when(&witness);
            Some(self.finding(message).conditional_if(!witness.always))
        })
    }

    fn claim(&self, excess: Size, side: &Side) -> Claim<'_> {
        let mut counts = vec![side.length.clone(), self.access.width.clone()];
        if let Some((kernel, range)) = self.kernel().and_then(|it| Some((it, it.range.as_ref()?))) {
            match kernel.launch {
                Launch::WorkGroups => {
                    counts.extend(range.groups().iter().chain(&*range.local).cloned());
                    counts.extend(room_in_group(&range.local));
                }
                _ => counts.extend(range.global.iter().cloned()),
            }
        }
        let own = &self.access.site.guard;
        Claim {
            excess,
            counts,
            host: self.command.map_or(own, |command| &command.site.guard),
            body: self.command.map(|_| own),
            is_narrow: false,
        }
    }

    /// A hash that is equal for two launches that differ only in their work-item variables.
    fn likeness(&self, side: &Side) -> u64 {
        let (mut hasher, site) = (FxBuildHasher.build_hasher(), &self.access.site);
        let host = self
            .command
            .map_or(&site.guard, |command| &command.site.guard);
        (site.span, side.dimension, &side.length, host.address()).hash(&mut hasher);
        site.calls()
            .for_each(|call| call.site.span.hash(&mut hasher));
        let mut add = |size: &Size| {
            size.fixed_part().hash(&mut hasher);
            size.each_constant(&mut |number| number.hash(&mut hasher));
        };
        add(&side.position);
        for condition in site
            .guard
            .conditions()
            .take_while(|_| self.command.is_some())
        {
            match condition {
                Condition::Passed(test) => test.at_least_zero.iter().for_each(&mut add),
                Condition::Turn(_, count) => count.get().into_iter().for_each(&mut add),
                _ => {}
            }
        }
        hasher.finish()
    }

    fn describe(&self, side: &Side, witness: &Witness) -> String {
        let (name, along) = (
            self.name(),
            words::dimension(side.dimension, self.access.subscript.len()),
        );
        let value = |size| witness.values.of(size).filter(|_| witness.is_concrete);
        let (Some(position), Some(width), Some(length)) = (
            value(&side.position),
            value(&self.access.width),
            value(&side.length),
        ) else {
            return format!("this subscript lies outside {name}{along}");
        };
        let is_scalar = width <= 16 || !self.access.member.is_empty();
        let (unit, noun) = match self.access.target {
            Target::Accessor(_) => (1, "element"),
            _ if is_scalar && position % width == 0 && length % width == 0 => (width, "element"),
            _ => (1, "byte"),
        };
        let reached = if position < 0 {
            position
        } else {
            position + width - unit
        } / unit;
        let length = words::counted(&Size::constant(length / unit), noun).unwrap_or_default();
        let item = self.work_item(witness).unwrap_or_default();
        format!("this reaches {noun} {reached}{item}, and {name} has {length}{along}")
    }

    /// " in work-item {3, 0}". A kernel's first counters are its group ids, and then its local ids.
    fn work_item(&self, witness: &Witness) -> Option<String> {
        let kernel = self.kernel()?;
        let range = kernel.range.as_ref()?;
        let counters = self
            .access
            .site
            .guard
            .conditions()
            .filter_map(|it| match it {
                Condition::Turn(counter, _) => witness.values.get(counter),
                _ => None,
            });
        let mut counters = Vec::from_iter(counters);
        counters.reverse();
        let id = |dimension: usize| {
            let outer = *counters.get(dimension)?;
            Some(Size::constant(match kernel.launch {
                Launch::WorkGroups => {
                    outer * witness.values.of(&range.local[dimension])?
                        + counters.get(range.local.len() + dimension)?
                }
                _ => outer,
            }))
        };
        let ids = (0..range.global.len())
            .map(id)
            .collect::<Option<Vec<_>>>()?;
        Some(format!(" in work-item {}", words::coordinates(&ids)?))
    }
}
