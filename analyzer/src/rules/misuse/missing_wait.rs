use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::graph::{
    Access, AccessKind, CommandId, CommandKind, Event, RegionId, Site, Target,
};

use crate::order::{Moment, Order, collide};
use crate::rules::{Cause, Context, Finding, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "missing-wait",
    Group::Misuse,
    Level::Warning,
    "Memory is used or freed while a pending command uses it.",
    MANUAL,
    check,
)
.yielding_to(&["dangling-capture", "device-pointer-on-host"]);

const MANUAL: Manual = Manual {
    text: "
Commands run asynchronously, and the runtime orders only those that share a buffer. For USM and plain host memory the program must do it: with a wait, an event, a barrier or an in-order queue.
The rule needs one of the two sides to write or free the memory.

An in-order queue orders commands, not the host's reads or `free`. A host accessor, and the destructor of a host-backed buffer, wait for the commands on that buffer. Any call that isn't understood is taken to wait for everything. Two atomic operations need no order, and a kernel that uses a pipe may be ordered by that.",
    bad: "
int answer(sycl::queue &q) {
  int *cell = sycl::malloc_shared<int>(1, q);
  q.single_task([=] { *cell = 42; });
  const int value = *cell;
  q.wait();
  sycl::free(cell, q);
  return value;
}",
    good: "
int answer(sycl::queue &q) {
  int *cell = sycl::malloc_shared<int>(1, q);
  q.single_task([=] { *cell = 42; }).wait();
  const int value = *cell;
  sycl::free(cell, q);
  return value;
}",
};

/// Of each region, so many of the latest reading and of the latest writing accesses are kept.
const MAX_REMEMBERED: usize = 8;

/// A command's access that may not have finished.
struct Pending<'g> {
    moment: Moment,
    command: CommandId,
    access: &'g Access,
}

/// What comes later: an access, or with none the region's end.
struct Later<'g> {
    moment: Moment,
    command: Option<CommandId>,
    access: Option<&'g Access>,
    site: &'g Site,
}

struct Search<'a, 'g> {
    order: &'a Order<'g>,
    /// By region, and by whether they write.
    pending: FxHashMap<(RegionId, bool), VecDeque<Pending<'g>>>,
    /// One missing wait is reported once.
    reported: FxHashSet<CommandId>,
    findings: Vec<Finding>,
}

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for order in &cx.orders {
        let mut search = Search {
            order,
            pending: FxHashMap::default(),
            reported: FxHashSet::default(),
            findings,
        };
        for (moment, &point) in order.schedule().moments.iter().enumerate() {
            search.visit(
                moment,
                order.outline.event(point),
                order.outline.site(point),
            );
        }
        findings = search.findings;
    }
    findings
}

/// With whether it writes.
fn region_of(access: &Access) -> Option<(RegionId, bool)> {
    match (access.target, access.kind) {
        (Target::Accessor(_), _) | (_, AccessKind::Unknown) => None,
        (Target::Region(id), kind) => Some((id, kind != AccessKind::Read)),
    }
}

impl<'g> Search<'_, 'g> {
    fn visit(&mut self, moment: Moment, event: &'g Event, site: &'g Site) {
        let graph = self.order.graph;
        match event {
            Event::Access(access) => self.access(moment, None, access, &access.site),
            Event::Submit(id) => {
                let command = &graph[*id];
                for access in &command.accesses {
                    self.access(moment, Some(*id), access, &command.site);
                }
                for access in &command.accesses {
                    self.remember(Pending {
                        moment,
                        command: *id,
                        access,
                    });
                }
            }
            Event::Free(id) => self.meet(
                *id,
                true,
                &Later {
                    moment,
                    command: None,
                    access: None,
                    site,
                },
            ),
            Event::Allocate(id) => {
                self.pending.remove(&(*id, false));
                self.pending.remove(&(*id, true));
            }
            _ => {}
        }
    }

    fn access(
        &mut self,
        moment: Moment,
        command: Option<CommandId>,
        access: &'g Access,
        site: &'g Site,
    ) {
        if let Some((region, writes)) = region_of(access) {
            self.meet(
                region,
                writes,
                &Later {
                    moment,
                    command,
                    access: Some(access),
                    site,
                },
            );
        }
    }

    fn remember(&mut self, new: Pending<'g>) {
        let Some(key) = region_of(new.access) else {
            return;
        };
        let list = self.pending.entry(key).or_default();
        list.retain(|old| old.command != new.command || old.moment == new.moment);
        if list.len() == MAX_REMEMBERED {
            list.pop_back();
        }
        list.push_front(new);
    }

    fn meet(&mut self, region: RegionId, writes: bool, later: &Later<'g>) {
        let lists = [true, false].into_iter().filter(|&wrote| wrote || writes);
        let mut pending = lists
            .filter_map(|wrote| self.pending.get(&(region, wrote)))
            .flatten();
        if let Some(earlier) = pending.find(|earlier| {
            !self.reported.contains(&earlier.command) && self.races(region, earlier, later)
        }) {
            self.findings.push(self.describe(region, earlier, later));
            self.reported.insert(earlier.command);
        }
    }

    fn races(&self, region: RegionId, earlier: &Pending, later: &Later) -> bool {
        let (schedule, outline) = (self.order.schedule(), &self.order.outline);
        if !schedule.is_pending(earlier.moment, later.moment) {
            return false;
        }
        let (start, end) = (
            schedule.moments[earlier.moment],
            schedule.moments[later.moment],
        );
        let is_feasible = || match start < end {
            true if let Some(access) = later.access => self.order.leads_to(start, end, access),
            true => outline.together(start, end),
            false => outline.next_turn(start, end).is_some(),
        };
        let changed = schedule.first_changed_symbol(earlier.moment, later.moment);
        (later.command.is_none() || schedule.are_unordered(earlier.moment, later.moment, |_| false))
            && later.access.is_none_or(|access| {
                collide(
                    self.order.graph,
                    region,
                    [earlier.access, access],
                    changed,
                    outline.share_loop(start, end),
                )
            })
            && is_feasible()
    }

    fn describe(&self, region: RegionId, earlier: &Pending, later: &Later) -> Finding {
        let graph = self.order.graph;
        let noun = |id: CommandId| match graph[id].kind {
            CommandKind::Kernel(_) => "kernel",
            CommandKind::HostTask(_) => "host task",
            CommandKind::Copy { .. } => "copy",
            CommandKind::Fill { .. } => "fill",
            _ => "command",
        };
        let reads = |access: &Access| access.kind == AccessKind::Read;
        let name = words::region(graph, region);
        let action = match (later.access, later.command) {
            (None, _) => format!("{name} is freed"),
            (Some(access), command) => {
                let who = command.map_or("the host".into(), |id| format!("this {}", noun(id)));
                format!(
                    "{who} {} {name}",
                    if reads(access) { "reads" } else { "writes" }
                )
            }
        };
        let (other, doing) = (
            noun(earlier.command),
            if reads(earlier.access) {
                "reading"
            } else {
                "writing"
            },
        );
        let (which, help) = match later.command {
            Some(id) if id == earlier.command => (
                "the previous turn's",
                "wait for its event in each turn, or use an in-order queue",
            ),
            Some(_) => (
                "an earlier",
                "pass the earlier command's event as a dependency, or use an in-order queue",
            ),
            None => (
                "a pending",
                "wait for the command's event or its queue first",
            ),
        };
        Finding::new(
            later.site,
            format!("{action} while {which} {other} may still be {doing} it"),
        )
        .label(
            graph[earlier.command].site.span,
            format!("nothing waits for this {other}"),
        )
        .help(help)
        .blaming(Cause::Command(earlier.command))
    }
}
