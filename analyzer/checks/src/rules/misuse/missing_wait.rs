use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_graph::{
    Access, AccessKind, CommandId, CommandKind, Event, RegionId, RegionKind, Site, Target,
};

use crate::order::{Act, Limit, MAX_EVENTS, Moment, Order, Point, Storage, collide, is_optional};
use crate::rules::{Cause, Context, Cure, Finding, FixScope, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "missing-wait",
    Group::Misuse,
    Level::Warning,
    "Memory is used or freed while a pending command uses it.",
    MANUAL,
    check,
)
.yielding_to(&[
    "dangling-capture",
    "device-pointer-on-host",
    "use-after-free",
])
.fixing(FixScope::Findings);

const MANUAL: Manual = Manual {
    text: "
Commands run asynchronously, and the runtime orders only those that share a buffer. For USM and \
plain host memory the program must order the accesses itself: with a wait, an event, a barrier or \
an in-order queue.
The rule reports two unordered uses if at least one of them writes or frees the memory.

What orders two uses:

- An in-order queue orders its commands, but not the host's reads or `free`.
- A host accessor, and the destructor of a host-backed buffer, wait for the commands on that \
buffer.
- A call that syclcheck doesn't understand is assumed to wait for every queue and event that it \
can reach, including global ones and those of calling functions.
- A kernel that uses a pipe is assumed to be ordered by the pipe, except against a `free`.
- A wait under an unrelated condition, as in `if (verbose) q.wait();`, does not count if the \
command and the host's use run either way.
- When host memory is freed or goes out of scope under a pending copy, an unknown call does not \
count as a wait if a condition can skip the call, or if a conditional wait follows it.

Not reported are two atomic operations, uses of two different members of a struct, and memory \
that is freed on an error path, on the way to a `catch` or a failure status.

The fix adds `.wait()` where the command is submitted. It is unsafe, as the command may depend on something that the host does later.",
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

/// Applies separately to each region's reads and writes. The latest are kept.
const MAX_PENDING: Limit = Limit::new(32, "pending uses of the same memory");

/// Most of these events are on failure paths.
const MAX_PASSED: Limit = Limit::new(4000, "events of one piece of memory after a command");

/// How many of the host's uses after a conditional wait are tried.
const NEAREST_USES: usize = 4;

/// A command's access that may not have finished.
struct Pending<'g> {
    moment: Moment,
    command: CommandId,
    access: &'g Access,
}

/// The reads or the writes of one region.
#[derive(Default)]
struct Recent<'g> {
    /// Latest first.
    kept: VecDeque<Pending<'g>>,
    /// The last access that was dropped for lack of room.
    dropped: Option<Pending<'g>>,
}

/// The later of two conflicting events: an access, or the region's deallocation if there is no
/// access.
struct Later<'g> {
    moment: Moment,
    command: Option<CommandId>,
    access: Option<&'g Access>,
    site: &'g Site,
}

struct Search<'a, 'g> {
    order: &'a Order<'g>,
    /// Keyed by region, and by whether the accesses write.
    pending: FxHashMap<(RegionId, bool), Recent<'g>>,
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
        (0..order.outline.len()).for_each(|point| search.look_past_conditions(point));
        findings = search.findings;
    }
    findings
}

/// The region of a direct access, and whether the access writes.
fn region_of(access: &Access) -> Option<(RegionId, bool)> {
    match (access.target, access.kind) {
        _ if access.extent.iter().any(|side| side.start == side.end) => None,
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
        let schedule = self.order.schedule();
        let Recent { kept, dropped } = self.pending.entry(key).or_default();
        kept.retain(|old| {
            (old.command != new.command || old.moment == new.moment)
                && schedule.may_be_running(old.moment, new.moment)
        });
        if kept.len() == MAX_PENDING.count {
            *dropped = kept.pop_back();
        }
        kept.push_front(new);
    }

    fn meet(&mut self, region: RegionId, writes: bool, later: &Later<'g>) {
        let kinds = [true, false].into_iter().filter(|&wrote| wrote || writes);
        let lists = kinds.filter_map(|wrote| self.pending.get(&(region, wrote)));
        let is_new = |earlier: &&Pending| !self.reported.contains(&earlier.command);
        let mut kept = lists.clone().flat_map(|list| &list.kept).filter(is_new);
        if let Some(earlier) = kept.find(|earlier| self.races(region, earlier, later)) {
            self.findings.push(self.describe(region, earlier, later));
            self.reported.insert(earlier.command);
            return;
        }
        let mut dropped = lists.flat_map(|list| &list.dropped).filter(is_new);
        if dropped.any(|earlier| self.run_at_once(earlier, later) != Some(false)) {
            self.order.cutoffs.record(MAX_PENDING, later.site.span);
        }
    }

    /// Finds the host's first use of this command's memory on a path that skips the wait for the
    /// command.
    fn look_past_conditions(&mut self, submit: Point) {
        let (order, graph) = (self.order, self.order.graph);
        let &Event::Submit(command) = order.outline.event(submit) else {
            return;
        };
        let points = order.after_conditional_wait(submit);
        let Some(points) = points.filter(|_| !self.reported.contains(&command)) else {
            return;
        };
        let is_copy = matches!(graph[command].kind, CommandKind::Copy { .. });
        let finding = graph[command].accesses.iter().find_map(|access| {
            let (region, wrote) = region_of(access)?;
            let history = order.history(Storage::Region(region))?;
            let touches = history.within(points.clone());
            let touches = (order.cutoffs).limited(MAX_PASSED, access.site.span, touches);
            let uses = touches.filter_map(|touch| match history.act(touch) {
                _ if order.outline.fails(history.point(touch)) => None,
                Act::End => Some((touch, None)),
                Act::Access(it) if it.command.is_none() && it.access.certain => {
                    let in_loop = order.outline.share_loop(submit, history.point(touch));
                    let meets = (wrote || it.writes())
                        && collide(graph, region, [access, it.access], u32::MAX, in_loop);
                    meets.then_some((touch, Some(it.access)))
                }
                _ => None,
            });
            let is_plain = matches!(graph[region].kind, RegionKind::Heap | RegionKind::Variable);
            let size = access.extent.first().map(|bytes| &bytes.end);
            let (touch, used, wait) = uses.take(NEAREST_USES).find_map(|(touch, used)| {
                let skips_calls = is_copy && is_plain && used.is_none();
                let detour =
                    order.detour(submit, points.start..history.point(touch), skips_calls)?;
                let wait = detour.wait.map(|wait| order.outline.site(wait));
                wait.is_none_or(|wait| is_optional(wait, size))
                    .then_some((touch, used, wait))
            })?;
            let (moment, site) = (0, history.site(touch));
            let earlier = Pending {
                moment,
                command,
                access,
            };
            let later = Later {
                moment,
                command: None,
                access: used,
                site,
            };
            let finding = self.describe(region, &earlier, &later);
            Some(match wait {
                Some(wait) => finding.label(wait.span, "a condition can skip this wait"),
                None => finding,
            })
        });
        self.findings.extend(finding);
    }

    /// Whether the two may run concurrently, or `None` if unknown.
    fn run_at_once(&self, earlier: &Pending, later: &Later) -> Option<bool> {
        let schedule = self.order.schedule();
        match later.command {
            Some(_) => schedule.are_unordered(earlier.moment, later.moment, |_| false),
            None if later.access.is_none() => {
                Some(schedule.may_be_running(earlier.moment, later.moment))
            }
            None => Some(schedule.is_pending(earlier.moment, later.moment)),
        }
    }

    fn races(&self, region: RegionId, earlier: &Pending, later: &Later) -> bool {
        let at_once = self.run_at_once(earlier, later);
        if at_once == Some(false) || !self.conflict(region, earlier, later) {
            return false;
        }
        if at_once.is_none() {
            self.order.cutoffs.record(MAX_EVENTS, later.site.span);
        }
        at_once.is_some()
    }

    /// Whether some execution has both events, and their bytes overlap.
    fn conflict(&self, region: RegionId, earlier: &Pending, later: &Later) -> bool {
        let (order, schedule, outline) = (self.order, self.order.schedule(), &self.order.outline);
        let [start, end] = [earlier.moment, later.moment].map(|moment| schedule.moments[moment]);
        let collides = |access| {
            let changed = schedule.first_changed_symbol(earlier.moment, later.moment);
            let in_loop = outline.share_loop(start, end);
            collide(
                order.graph,
                region,
                [earlier.access, access],
                changed,
                in_loop,
            )
        };
        later.access.is_none_or(collides)
            && match later.access {
                _ if start >= end => outline.next_turn(start, end).is_some(),
                Some(access) => order.leads_to(start, end, access),
                // A program that is failing anyway needn't wait.
                None => outline.together(start, end) && outline.fails(start) == outline.fails(end),
            }
    }

    fn describe(&self, region: RegionId, earlier: &Pending, later: &Later) -> Finding {
        let graph = self.order.graph;
        let noun = |id: CommandId| graph[id].kind.noun();
        let reads = |access: &Access| access.kind == AccessKind::Read;
        let name = words::region(graph, region);
        let who = (later.command).map_or("the host".into(), |id| format!("this {}", noun(id)));
        let action = match later.access {
            None => format!("{name} is freed"),
            Some(access) if reads(access) => format!("{who} reads {name}"),
            Some(_) => format!("{who} writes {name}"),
        };
        let other = noun(earlier.command);
        let doing = match reads(earlier.access) {
            true => "reading",
            false => "writing",
        };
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
        let message = format!("{action} while {which} {other} may still be {doing} it");
        let label = format!("nothing waits for this {other}");
        let finding = Finding::new(later.site, message)
            .label(graph[earlier.command].site.span, label)
            .help(help)
            .blaming(Cause::Command(earlier.command));
        // A kernel may block on a pipe until a later one has started.
        match graph[earlier.command].synchronizes {
            true => finding,
            false => finding.cure(Cure::AddWait(earlier.command)),
        }
    }
}
