//! Tests the structural queries against a walk of every path of small random runs.

use std::collections::BTreeSet;

use syclcheck_graph::size::{Size, Variable, VariableKind};
use syclcheck_graph::{Branch, Event, Label, Loop, RegionId, Site, Step};

use super::paths::Paths;
use super::{Heading, Outline, Point, Visit};

/// Each generated event is a `Free` of a distinct region, whose id identifies the event.
struct Generator {
    seed: u64,
    names: usize,
    scopes: Vec<Label>,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.seed = (self.seed.wrapping_mul(6364136223846793005)).wrapping_add(1442695040888963407);
        (self.seed >> 33) as usize % limit
    }

    fn steps(&mut self, depth: usize) -> Vec<Step> {
        (0..1 + self.below(3)).map(|_| self.step(depth)).collect()
    }

    fn step(&mut self, depth: usize) -> Step {
        self.names += 1;
        match self.below(if depth == 0 { 5 } else { 10 }) {
            4 if !self.scopes.is_empty() => {
                let scope = self.below(self.scopes.len());
                Step::Leave(self.scopes[scope])
            }
            5 | 6 => Step::Branch(Branch {
                condition: None,
                arms: vec![self.steps(depth - 1), self.steps(0)],
                splits_iterations: false,
            }),
            7 => Step::Loop(Loop {
                counter: Variable::fresh(VariableKind::Iteration),
                count: (self.below(2) == 0).then(|| Size::constant(9)),
                first_symbol: 0,
                body: self.steps(0),
                site: Site::default(),
            }),
            8 | 9 => {
                let label = Label(self.names as u32);
                self.scopes.push(label);
                let body = self.steps(depth - 1);
                self.scopes.pop();
                Step::Scope(label, body)
            }
            _ => Step::Event(Event::Free(RegionId(self.names)), Site::default()),
        }
    }
}

/// The ids of a path's events, and the scope that the path is leaving.
type Path = (Vec<usize>, Option<Label>);

fn walk(steps: &[Step], paths: Vec<Path>) -> Vec<Path> {
    steps.iter().fold(paths, |paths, step| {
        let (running, mut all): (Vec<Path>, Vec<Path>) =
            paths.into_iter().partition(|path| path.1.is_none());
        all.extend(walk_step(step, running));
        all.sort_by_key(|(names, leaving)| (names.clone(), leaving.map(|label| label.0)));
        all.dedup();
        all
    })
}

fn walk_step(step: &Step, mut paths: Vec<Path>) -> Vec<Path> {
    match step {
        Step::Event(event, _) => paths.iter_mut().for_each(|path| path.0.push(name(event))),
        Step::Leave(label) => paths.iter_mut().for_each(|path| path.1 = Some(*label)),
        Step::Branch(branch) => {
            return branch
                .arms
                .iter()
                .flat_map(|arm| walk(arm, paths.clone()))
                .collect();
        }
        Step::Loop(repeat) => {
            let once = walk(&repeat.body, paths.clone());
            paths.retain(|_| repeat.count.is_none());
            paths.extend(walk(&repeat.body, once.clone()));
            paths.extend(once);
        }
        Step::Scope(label, body) => {
            paths = walk(body, paths);
            paths
                .iter_mut()
                .for_each(|path| path.1 = path.1.filter(|to| to != label));
        }
        Step::Stop => paths.clear(),
    }
    paths
}

fn name(event: &Event) -> usize {
    match event {
        Event::Free(region) => region.0,
        _ => unreachable!(),
    }
}

fn for_each_run(check: impl Fn(&Outline, &[Vec<Point>])) {
    for seed in 0..400 {
        let steps = Generator {
            seed,
            names: 0,
            scopes: Vec::new(),
        }
        .steps(3);
        let outline = Outline::new(&steps);
        if outline.len() > 14 {
            continue;
        }
        let point = |wanted: &usize| {
            (0..outline.len())
                .find(|&point| name(outline.event(point)) == *wanted)
                .unwrap()
        };
        let paths = walk(&steps, vec![(Vec::new(), None)]);
        let paths: Vec<Vec<Point>> = paths
            .iter()
            .map(|path| path.0.iter().map(point).collect())
            .collect();
        check(&outline, &paths);
    }
}

#[test]
fn chosen_events_follow_each_other_as_on_the_paths() {
    for_each_run(|outline, paths| {
        let chosen: Vec<Point> = (0..outline.len()).filter(|point| point % 3 != 1).collect();
        let mut walked = BTreeSet::new();
        for path in paths {
            let kept: Vec<Point> = path
                .iter()
                .copied()
                .filter(|point| chosen.contains(point))
                .collect();
            walked.extend(kept.windows(2).map(|pair| (pair[0], pair[1])));
        }
        let (graph, mut found) = (Paths::new(outline, &chosen), BTreeSet::new());
        for from in 0..chosen.len() {
            graph.search(from, Heading::Forward, |to| {
                found.insert((chosen[from], chosen[to]));
                Visit::Stop
            });
        }
        assert_eq!(found, walked);
    });
}

#[test]
fn relations_hold_on_the_paths() {
    for_each_run(|outline, paths| {
        for (earlier, later) in
            (0..outline.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)))
        {
            let in_order = |path: &Vec<Point>| {
                path.iter()
                    .skip_while(|&&point| point != earlier)
                    .any(|&point| point == later)
            };
            let always_with = |point| {
                paths
                    .iter()
                    .filter(|path| path.contains(&point))
                    .all(in_order)
            };
            assert_eq!(outline.reaches(earlier, later), paths.iter().any(in_order));
            assert!(!outline.dominates(earlier, later) || always_with(later));
            assert!(
                !outline.together(earlier, later) || always_with(earlier) || always_with(later)
            );
        }
    });
}
