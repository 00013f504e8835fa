//! Whether the runs have checked each command, and if not, why.

use rustc_hash::FxHashSet;
use syclcheck_front::source::Span;
use syclcheck_graph::ObstacleKind::*;
use syclcheck_graph::{
    AccessorKind, Action, CommandId, CommandKind, CommandPlace, Event, Obstacle, RegionId, Skipped,
    Step, Target, Verdict,
};

use super::{Candidate, Census};
use crate::machine::State;

impl Census {
    /// `run_bodies` has the addresses of the functions that some run has evaluated.
    pub fn verdicts(
        &self,
        state: &State,
        run_bodies: &FxHashSet<usize>,
        skipped: &[Skipped],
    ) -> Vec<CommandPlace> {
        let mut best: Vec<Option<Verdict>> = vec![None; self.calls.len()];
        let mut open: Vec<_> = (state.graph.runs.iter().rev().map(|it| it.steps.iter())).collect();
        while let Some(steps) = open.last_mut().filter(|_| !self.calls.is_empty()) {
            match steps.next() {
                Some(Step::Event(event, site)) => self.judge(event, site.span, state, &mut best),
                Some(Step::Branch(it)) => open.extend(it.arms.iter().rev().map(|arm| arm.iter())),
                Some(Step::Loop(repeat)) => open.push(repeat.body.iter()),
                Some(Step::Scope(_, body)) => open.push(body.iter()),
                Some(Step::Leave(_) | Step::Stop) | None => drop(open.pop()),
            }
        }
        let limit = skipped.iter().find(|it| it.limit);
        let place = |(call, verdict): (&Candidate, Option<Verdict>)| CommandPlace {
            span: call.span,
            name: call.name,
            action: call.action,
            verdict: verdict.unwrap_or_else(|| call.without_event(run_bodies, skipped, limit)),
        };
        self.calls.iter().zip(best).map(place).collect()
    }

    fn judge(&self, event: &Event, span: Span, state: &State, best: &mut [Option<Verdict>]) {
        if !matches!(event, Event::Submit(_) | Event::Free(_)) {
            return;
        }
        let Some(&at) = self.positions.get(&span) else {
            return;
        };
        let call = &self.calls[at];
        let obstacle = match *event {
            _ if best[at] == Some(Verdict::Checked) => return,
            Event::Submit(id) if call.action != Action::Free => of_command(id, call.action, state),
            Event::Free(region) if call.action == Action::Free && call.is_met => {
                let queue = (!call.knows_queue).then(|| Obstacle::new(UnknownQueue));
                of_region(region, state).or(queue)
            }
            _ => return,
        };
        let obstacle = obstacle.map(|it| Obstacle {
            follows_unread_name: state.blind_spots.has_unread_name,
            ..it
        });
        match obstacle {
            None => best[at] = Some(Verdict::Checked),
            Some(obstacle) => drop(best[at].get_or_insert(Verdict::Unknown(obstacle))),
        }
    }
}

fn of_command(id: CommandId, action: Action, state: &State) -> Option<Obstacle> {
    let command = &state.graph[id];
    if matches!(command.kind, CommandKind::Unknown) {
        let is_recorded = command.unknown_dependencies && command.unknown_requirements;
        return Some(Obstacle::new(match action {
            _ if is_recorded => Recorded,
            Action::Launch => UnknownKernel,
            _ => UnknownMemory,
        }));
    }
    if command.unknown_accesses {
        let in_kernel = state.blind_spots.in_kernels.get(&id).cloned();
        return in_kernel.or(Some(Obstacle::new(UnknownMemory)));
    }
    let memory = command.accesses.iter().find_map(|it| match it.target {
        Target::Region(region) => of_region(region, state),
        Target::Accessor(accessor) => {
            let accessor = &state.graph[accessor];
            let name = accessor.name.as_deref().unwrap_or_default();
            (accessor.buffer.is_none() && accessor.kind != AccessorKind::Local)
                .then(|| Obstacle::at(UnknownMemory, name, accessor.site.span))
        }
    });
    memory.or_else(|| command.queue.is_none().then(|| Obstacle::new(UnknownQueue)))
}

fn of_region(id: RegionId, state: &State) -> Option<Obstacle> {
    let region = &state.graph[id];
    let name = region.name.as_deref().unwrap_or_default();
    (state.blind_spots.untraced.contains(&id))
        .then(|| Obstacle::at(UnknownMemory, name, region.site.span))
}

impl Candidate {
    fn without_event(
        &self,
        run_bodies: &FxHashSet<usize>,
        skipped: &[Skipped],
        limit: Option<&Skipped>,
    ) -> Verdict {
        if !self.is_sure || self.is_other && (self.is_described || !self.is_met) {
            return Verdict::NoCommand;
        }
        let is_given_up = limit.is_some_and(|it| it.span.start == it.span.end);
        if self.is_met && !is_given_up {
            return Verdict::Unknown(Obstacle::new(match self.action {
                Action::Free => UnknownMemory,
                _ => UnknownReceiver,
            }));
        }
        let holds = |it: &&Skipped| {
            let (outer, inner) = (it.span, self.span);
            !it.is_call
                && outer.file == inner.file
                && outer.start <= inner.start
                && inner.end <= outer.end
        };
        let uncalled = self.function.filter(|(_, it)| !run_bodies.contains(it));
        Verdict::Unreached(match (limit, uncalled) {
            _ if !self.is_parsed => Obstacle::new(NotUnderstood),
            _ if let Some(region) = skipped.iter().find(holds) => {
                let kind = if region.limit {
                    SpentBudget
                } else {
                    NotUnderstood
                };
                Obstacle::at(kind, "", region.span)
            }
            (Some(limit), _) => Obstacle::at(SpentBudget, "", limit.span),
            (None, Some((name, _))) => Obstacle {
                subject: name.to_string(),
                ..Obstacle::new(Uncalled)
            },
            (None, None) => Obstacle::new(Untaken),
        })
    }
}
