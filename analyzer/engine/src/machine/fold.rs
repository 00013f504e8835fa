//! Folds control flow that holds nothing but accesses into a flat list of them.

use syclcheck_graph::size::Variable;
use syclcheck_graph::{
    Access, AccessKind, Bracket, Branch, Event, Label, Note, Step, Target, Wait,
};

use super::pipe_counts::{doubt_pipe_uses, join_pipe_uses};

/// Whether the steps only touch memory, and leave by no label but those given and their own.
pub fn is_foldable(steps: &[Step], labels: &mut Vec<Label>) -> bool {
    steps.iter().all(|step| match step {
        Step::Event(Event::Note(note), _) => !matches!(**note, Note::Lacks(_)),
        Step::Event(event, _) => {
            matches!(
                event,
                Event::Access(_)
                    | Event::Escape(_)
                    | Event::UnknownCall
                    | Event::UnseenWork
                    | Event::ReadClock
                    | Event::Optional(_)
                    | Event::Wait(Wait::Unknown | Wait::Reachable)
            )
        }
        Step::Branch(branch) => branch.arms.iter().all(|arm| is_foldable(arm, labels)),
        Step::Scope(label, body) => {
            labels.push(*label);
            let foldable = is_foldable(body, labels);
            labels.pop();
            foldable
        }
        Step::Leave(label) => labels.contains(label),
        Step::Loop(_) | Step::Stop => false,
    })
}

/// Whether the steps would fold except for failure paths, as in a loop that checks results.
fn leaves_only_by_failing(steps: &[Step], labels: &mut Vec<Label>) -> bool {
    let fails = |arm: &[Step]| {
        arm.iter()
            .any(|step| matches!(step, Step::Event(Event::Failure, _)))
    };
    steps.iter().all(|step| match step {
        Step::Branch(branch) => branch
            .arms
            .iter()
            .all(|arm| fails(arm) || leaves_only_by_failing(arm, labels)),
        Step::Loop(turns) => leaves_only_by_failing(&turns.body, labels),
        other => is_foldable(std::slice::from_ref(other), labels),
    })
}

pub fn flatten(steps: Vec<Step>) -> Vec<Step> {
    if steps.iter().all(|step| matches!(step, Step::Event(..))) {
        return steps;
    }
    // The steps may be a scope's body, which an early exit leaves without its waits.
    let mut left = Vec::new();
    let is_optional = avoids_waits(&steps, &mut left) || !left.is_empty();
    let mut flat = Vec::with_capacity(steps.len());
    flatten_into(steps, &mut flat, &mut Vec::new());
    let site = flat
        .iter()
        .filter(|_| is_optional)
        .find_map(|step| match step {
            Step::Event(event, site) if may_wait(event) => Some(site.clone()),
            _ => None,
        });
    if let Some(site) = site {
        flat.insert(0, Step::Event(Event::Optional(Bracket::Open), site.clone()));
        flat.push(Step::Event(Event::Optional(Bracket::Close), site));
    }
    flat
}

fn may_wait(event: &Event) -> bool {
    matches!(event, Event::Wait(_) | Event::UnknownCall)
}

/// Whether some path reaches the end with no wait. `left` receives the labels that such paths exit
/// by.
fn avoids_waits(steps: &[Step], left: &mut Vec<Label>) -> bool {
    let mut open_brackets = 0;
    steps.iter().all(|step| match step {
        Step::Event(Event::Optional(bracket), _) => {
            open_brackets += if *bracket == Bracket::Open { 1 } else { -1 };
            true
        }
        Step::Event(event, _) => open_brackets > 0 || !may_wait(event),
        Step::Branch(branch) => {
            let arms = branch.arms.iter();
            arms.filter(|arm| avoids_waits(arm, left)).count() > 0
        }
        Step::Scope(label, body) => {
            let avoids = avoids_waits(body, left) || left.contains(label);
            left.retain(|other| other != label);
            avoids
        }
        Step::Loop(turns) => avoids_waits(&turns.body, left),
        Step::Leave(label) => {
            left.push(*label);
            false
        }
        Step::Stop => false,
    })
}

/// `left` holds the labels that control may already have left by.
fn flatten_into(steps: Vec<Step>, flat: &mut Vec<Step>, left: &mut Vec<Label>) {
    for mut step in steps {
        match step {
            Step::Event(..) => {
                if !left.is_empty() {
                    weaken(std::slice::from_mut(&mut step));
                }
                flat.push(step);
            }
            Step::Scope(label, body) => {
                flat.reserve(body.len());
                flatten_into(body, flat, left);
                left.retain(|other| *other != label);
            }
            Step::Leave(label) if left.contains(&label) => {}
            Step::Leave(label) => left.push(label),
            Step::Branch(branch) => flatten_branch(branch, flat, left),
            Step::Loop(mut turns) => {
                weaken(&mut turns.body);
                flatten_into(turns.body, flat, left);
            }
            Step::Stop => {}
        }
    }
}

fn flatten_branch(branch: Branch, flat: &mut Vec<Step>, left: &mut Vec<Label>) {
    let before = left.clone();
    let mut arms = Vec::new();
    for arm in branch.arms {
        let (mut steps, mut arm_left) = (Vec::with_capacity(arm.len()), before.clone());
        flatten_into(arm, &mut steps, &mut arm_left);
        if !branch.splits_iterations {
            arm_left.retain(|label| !left.contains(label));
            left.extend(arm_left);
        }
        arms.push(steps);
    }
    join_pipe_uses(&mut arms);
    let certain: Vec<Vec<Access>> = arms
        .iter_mut()
        .map(|arm| {
            accesses(arm)
                .filter(|it| it.certain)
                .map(|it| it.clone())
                .collect()
        })
        .collect();
    for access in arms.iter_mut().flat_map(|arm| accesses(arm)) {
        let twins: Option<Vec<&Access>> = certain
            .iter()
            .map(|arm| arm.iter().find(|other| same_element(access, other)))
            .collect();
        match twins.filter(|_| access.certain) {
            Some(twins) if twins.iter().all(|twin| twin.extent == access.extent) => {
                access.dense &= twins.iter().all(|twin| twin.dense)
            }
            Some(twins) if branch.splits_iterations => widen_to_neighbour(access, &twins),
            None if branch.splits_iterations => {}
            _ => (access.certain, access.dense) = (false, false),
        }
    }
    arms.iter_mut().for_each(|arm| flat.append(arm));
}

fn same_element(a: &Access, b: &Access) -> bool {
    a.target == b.target
        && a.kind == b.kind
        && !a.subscript.is_empty()
        && a.subscript == b.subscript
}

/// `if (i < k) a[i] = x; else a[i] = y;` writes both parts, and so the whole.
fn widen_to_neighbour(access: &mut Access, twins: &[&Access]) {
    let [first, second] = twins else { return };
    let mut differing = first
        .extent
        .iter()
        .zip(&second.extent)
        .enumerate()
        .filter(|(_, (a, b))| a != b);
    if let (Some((dimension, (a, b))), None, true) = (
        differing.next(),
        differing.next(),
        first.dense && second.dense,
    ) && let Some((low, high)) = [(a, b), (b, a)]
        .into_iter()
        .find(|(low, high)| low.end == high.start)
        && let Some(interval) = access.extent.get_mut(dimension)
    {
        (interval.start, interval.end) = (low.start.clone(), high.end.clone());
    }
}

fn accesses(steps: &mut [Step]) -> impl Iterator<Item = &mut Access> {
    steps.iter_mut().filter_map(|step| match step {
        Step::Event(Event::Access(access), _) => Some(access),
        _ => None,
    })
}

fn each_access(steps: &mut [Step], visit: &mut dyn FnMut(&mut Access)) {
    for step in steps {
        match step {
            Step::Event(Event::Access(access), _) => visit(access),
            Step::Branch(branch) => branch
                .arms
                .iter_mut()
                .for_each(|arm| each_access(arm, visit)),
            Step::Scope(_, body) => each_access(body, visit),
            Step::Loop(turns) => each_access(&mut turns.body, visit),
            _ => {}
        }
    }
}

/// Marks the accesses as uncertain.
pub fn weaken(steps: &mut [Step]) {
    doubt_pipe_uses(steps);
    each_access(steps, &mut |access| {
        (access.certain, access.dense) = (false, false)
    });
}

/// A write whose position moves between iterations doesn't hide the old contents from other
/// iterations' reads.
fn expose_old_contents(flat: &mut [Step], moves: impl Fn(&Access) -> bool) {
    let mut read: Vec<Target> = accesses(flat)
        .filter(|it| it.kind != AccessKind::Write)
        .map(|it| it.target)
        .collect();
    read.dedup();
    for write in
        accesses(flat).filter(|it| it.kind == AccessKind::Write && read.contains(&it.target))
    {
        write.dense &= !moves(write);
    }
}

/// Folds a whole loop into steps, or returns its body as `Err` if it must stay a loop. `is_counted`
/// says that the counter runs through all of its range, unless a jump cuts it short.
pub fn fold_loop(
    mut body: Vec<Step>,
    counter: &Variable,
    is_counted: bool,
    cut_short: bool,
) -> Result<Vec<Step>, Vec<Step>> {
    let moves = |access: &Access| access.subscript.iter().any(|size| size.mentions(counter));
    if !is_foldable(&body, &mut Vec::new()) {
        // The accesses' extents cover all iterations together, which no single iteration touches.
        let ends_only_in_failure = is_counted && leaves_only_by_failing(&body, &mut Vec::new());
        each_access(&mut body, &mut |access| {
            if moves(access) {
                (access.certain, access.dense) = (access.certain && ends_only_in_failure, false);
            }
        });
        return Err(body);
    }
    let mut flat = flatten(body);
    // A wait that some iterations skip may well run in another.
    if (flat.iter()).any(|step| matches!(step, Step::Event(Event::Wait(Wait::Unknown), _))) {
        flat.retain(|step| !matches!(step, Step::Event(Event::Optional(_), _)));
    }
    if !is_counted || cut_short {
        weaken(&mut flat);
    }
    expose_old_contents(&mut flat, moves);
    Ok(flat)
}

/// The events of a kernel or host task, without any control flow.
pub fn fold_command(steps: Vec<Step>) -> Vec<Step> {
    let mut flat = flatten(steps);
    expose_old_contents(&mut flat, |access| {
        access.subscript.iter().any(|size| size.iterates())
    });
    flat
}
