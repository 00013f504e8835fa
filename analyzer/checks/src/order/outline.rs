//! The nesting of a run's steps, and the dominance and reachability between events that follow from
//! it.

use std::ops::Range;

use smallvec::SmallVec;
use syclcheck_graph::{Event, Label, Loop, Site, Step};

/// An event's index in the run's textual order: the arms of a branch follow each other, and a
/// loop's body appears once.
pub type Point = usize;

pub(super) type BlockId = usize;
pub(super) const ROOT: BlockId = 0;

/// A run without its dead code.
pub struct Outline<'g> {
    pub(super) blocks: Vec<Block<'g>>,
    events: Vec<(&'g Event, &'g Site, Slot)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Slot {
    block: BlockId,
    item: usize,
}

pub(super) struct Block<'g> {
    parent: Option<Slot>,
    depth: usize,
    role: Role<'g>,
    pub items: Vec<Item>,
    /// Some path reaches the block's end.
    pub completes: bool,
    /// Each exit from the block, with the items that may take it.
    exits: SmallVec<[(Exit, Vec<usize>); 1]>,
    /// The block lies on a path that ends in failure.
    fails: bool,
    pub points: Range<Point>,
}

#[derive(Clone, Copy)]
pub(super) enum Role<'g> {
    Whole,
    Arm,
    Turn(&'g Loop),
    Scope(Label),
}

pub(super) struct Item {
    pub points: Range<Point>,
    /// The arms of a branch, or the body of a loop or scope.
    pub blocks: SmallVec<[BlockId; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Exit {
    /// The scope that is left. `None` ends the whole run.
    pub label: Option<Label>,
    fails: bool,
}

impl<'g> Block<'g> {
    pub fn role(&self) -> Role<'g> {
        self.role
    }

    pub fn exits_among(&self, items: Range<usize>) -> impl Iterator<Item = Exit> {
        self.exits.iter().filter_map(move |(exit, takers)| {
            let first = takers.get(takers.partition_point(|&item| item < items.start))?;
            (*first < items.end).then_some(*exit)
        })
    }

    fn add_exit(&mut self, exit: Exit) {
        let item = self.items.len();
        match self.exits.iter_mut().find(|(known, _)| *known == exit) {
            Some((_, takers)) => takers.push(item),
            None => self.exits.push((exit, vec![item])),
        }
    }

    fn has_exit_among(&self, items: Range<usize>) -> bool {
        self.exits_among(items).any(|exit| !exit.fails)
    }

    /// A counted loop is assumed to run, as it does on all input but the empty one.
    fn may_be_skipped(&self) -> bool {
        match self.role {
            Role::Arm => true,
            Role::Turn(repeat) => repeat.count.is_none(),
            Role::Whole | Role::Scope(_) => false,
        }
    }
}

pub(super) fn may_repeat(repeat: &Loop) -> bool {
    known_turns(repeat).is_none_or(|turns| turns > 1)
}

pub(super) fn may_not_run(repeat: &Loop) -> bool {
    known_turns(repeat).is_none_or(|turns| turns < 1)
}

fn known_turns(repeat: &Loop) -> Option<i128> {
    repeat.count.as_ref()?.value()
}

impl<'g> Outline<'g> {
    pub(super) fn new(steps: &'g [Step]) -> Self {
        let mut outline = Outline {
            blocks: Vec::new(),
            events: Vec::new(),
        };
        outline.add_block(steps, None, Role::Whole);
        outline
    }

    fn add_block(&mut self, steps: &'g [Step], parent: Option<Slot>, role: Role<'g>) -> BlockId {
        let id = self.blocks.len();
        let outer = parent.map(|slot| &self.blocks[slot.block]);
        let failure = |step: &Step| matches!(step, Step::Event(Event::Failure, _));
        let fails = outer.is_some_and(|outer| outer.fails)
            || (matches!(role, Role::Arm) && steps.iter().any(failure));
        self.blocks.push(Block {
            parent,
            depth: outer.map_or(0, |outer| outer.depth + 1),
            role,
            items: Vec::new(),
            completes: true,
            exits: SmallVec::new(),
            fails,
            points: self.events.len()..self.events.len(),
        });
        self.blocks[id].completes = steps.iter().all(|step| self.add_item(id, step));
        self.blocks[id].points.end = self.events.len();
        id
    }

    /// Adds a step to the block. Returns whether the next step is reachable.
    fn add_item(&mut self, block: BlockId, step: &'g Step) -> bool {
        let item = self.blocks[block].items.len();
        let (slot, start) = (Slot { block, item }, self.events.len());
        let mut blocks = SmallVec::new();
        let fails = self.blocks[block].fails;
        let mut completes = false;
        match step {
            Step::Event(event, site) => {
                self.events.push((event, site, slot));
                completes = true;
            }
            Step::Branch(branch) => {
                for arm in &branch.arms {
                    blocks.push(self.add_block(arm, Some(slot), Role::Arm));
                }
                completes = branch.arms.is_empty();
            }
            Step::Loop(repeat) => {
                if known_turns(repeat).is_none_or(|turns| turns > 0) {
                    blocks.push(self.add_block(&repeat.body, Some(slot), Role::Turn(repeat)));
                }
                completes = may_not_run(repeat);
            }
            Step::Scope(label, body) => {
                blocks.push(self.add_block(body, Some(slot), Role::Scope(*label)));
            }
            Step::Leave(label) => {
                let label = Some(*label);
                self.blocks[block].add_exit(Exit { label, fails });
            }
            Step::Stop => self.blocks[block].add_exit(Exit { label: None, fails }),
        }
        for &inner in &blocks {
            completes |= self.pass_exits_on(inner, block);
        }
        let points = start..self.events.len();
        self.blocks[block].items.push(Item { points, blocks });
        completes
    }

    /// Propagates the exits of `inner` to `outer`. Returns whether some path through `inner`
    /// continues in `outer`.
    fn pass_exits_on(&mut self, inner: BlockId, outer: BlockId) -> bool {
        let inner = &self.blocks[inner];
        let (role, mut completes) = (inner.role, inner.completes);
        let exits: SmallVec<[Exit; 4]> = inner.exits.iter().map(|(exit, _)| *exit).collect();
        for exit in exits {
            match lands_after(role, exit) {
                true => completes = true,
                false => self.blocks[outer].add_exit(exit),
            }
        }
        completes
    }

    pub fn len(&self) -> usize {
        self.events.len()
    }

    pub fn event(&self, point: Point) -> &'g Event {
        self.events[point].0
    }

    pub fn site(&self, point: Point) -> &'g Site {
        self.events[point].1
    }

    /// Whether the point lies on a path that ends in failure.
    pub fn fails(&self, point: Point) -> bool {
        self.blocks[self.events[point].2.block].fails
    }

    /// Whether `later` can follow `earlier` within one iteration of the loops around both.
    pub fn reaches(&self, earlier: Point, later: Point) -> bool {
        earlier < later
            && (self.meeting(earlier, later))
                .is_some_and(|(up, _)| self.gets_out(earlier, up.block))
    }

    /// Whether `earlier` has run whenever `later` does.
    pub fn dominates(&self, earlier: Point, later: Point) -> bool {
        self.reaches(earlier, later)
            && (self.meeting(earlier, later)).is_some_and(|(up, _)| self.is_sure(earlier, up.block))
    }

    /// Whether some execution has `earlier` and then `later`, however the conditions are
    /// correlated. That holds if one of the two never runs without the other.
    pub fn together(&self, earlier: Point, later: Point) -> bool {
        self.dominates(earlier, later) || self.follows(earlier, later)
    }

    /// Whether `later` runs whenever `earlier` has, failures aside.
    pub fn follows(&self, earlier: Point, later: Point) -> bool {
        self.reaches(earlier, later)
            && self.meeting(earlier, later).is_some_and(|(up, down)| {
                self.is_sure(later, down.block)
                    && !self.blocks[up.block].has_exit_among(up.item..down.item)
            })
    }

    /// Like [`Outline::follows`], but not even a failure or a zero-iteration loop can skip `later`.
    pub fn always_follows(&self, earlier: Point, later: Point) -> bool {
        let is_entered = |slot: Slot| {
            let block = &self.blocks[slot.block];
            matches!(block.role, Role::Scope(_)) && block.exits_among(0..slot.item).next().is_none()
        };
        self.reaches(earlier, later)
            && self.meeting(earlier, later).is_some_and(|(up, down)| {
                let mut below = self.slots(later).take_while(|it| it.block != down.block);
                let mut exits = self.blocks[up.block].exits_among(up.item..down.item);
                below.all(is_entered) && exits.next().is_none()
            })
    }

    /// Whether `later` lies under no condition after `earlier`, but an exit between them skips it.
    pub fn is_skipped_by_exit(&self, earlier: Point, later: Point) -> bool {
        self.dominates(earlier, later)
            && !self.follows(earlier, later)
            && (self.meeting(earlier, later))
                .is_some_and(|(_, down)| self.is_sure(later, down.block))
    }

    /// Whether the point runs in the first iteration of each enclosing loop that starts after
    /// `earlier`.
    pub fn runs_in_first_turn(&self, earlier: Point, point: Point) -> bool {
        let loops = || {
            (self.loops_around(point)).take_while(|(id, _)| self.blocks[*id].points.start > earlier)
        };
        let Some((id, outermost)) = loops().last() else {
            return false;
        };
        let stays = |exit: Exit| !self.blocks[id].exits.iter().any(|(out, _)| *out == exit);
        let mut counts = loops().filter_map(|(_, repeat)| repeat.count.as_ref());
        self.is_sure_but_for(point, id, stays)
            && !counts.any(|count| count.has_symbol_since(outermost.first_symbol))
    }

    /// The loops around a point that end before `later`, each with its body.
    pub fn loops_between(
        &self,
        point: Point,
        later: Point,
    ) -> impl Iterator<Item = (&'g Loop, Range<Point>)> {
        (self.loops_around(point))
            .map(|(id, repeat)| (repeat, self.blocks[id].points.clone()))
            .take_while(move |(_, body)| !body.contains(&later))
    }

    /// The innermost loop around both points, if it runs `first` in one iteration and `second` in
    /// the next.
    pub fn next_turn(&self, first: Point, second: Point) -> Option<(&'g Loop, Range<Point>)> {
        let (id, repeat) = self
            .loops_around(first)
            .find(|(id, _)| self.blocks[*id].points.contains(&second))?;
        let body = &self.blocks[id];
        // An iteration that exits the loop is its last, so only the other exits can skip the two
        // points.
        let stays = |exit: Exit| !body.exits.iter().any(|(out, _)| *out == exit);

        let both_run = [first, second]
            .into_iter()
            .all(|point| self.is_sure_but_for(point, id, stays));
        (may_repeat(repeat) && body.completes && both_run).then(|| (repeat, body.points.clone()))
    }

    /// Whether the two lie in one loop.
    pub fn share_loop(&self, first: Point, second: Point) -> bool {
        (self.loops_around(first)).any(|(id, _)| self.blocks[id].points.contains(&second))
    }

    /// The first symbol of the outermost loop around the point.
    pub fn first_turn_symbol(&self, point: Point) -> Option<u32> {
        self.loops_around(point)
            .last()
            .map(|(_, repeat)| repeat.first_symbol)
    }

    /// The points that may run after the last `earlier` and before the first `later` to follow it.
    pub fn between(&self, earlier: Point, later: Point) -> Range<Point> {
        // If some iterations skip an event, those whole iterations may run before or after it.
        let widest = |point: Point, other: Point| {
            (self.loops_around(point))
                .take_while(|(id, _)| !self.blocks[*id].points.contains(&other))
                .filter(|(id, _)| {
                    let body = &self.blocks[*id];
                    let may_be_cut_short =
                        point == earlier && body.has_exit_among(0..body.items.len());
                    may_be_cut_short || !self.is_sure(point, *id)
                })
                .last()
                .map(|(id, _)| &self.blocks[id].points)
        };
        let start = widest(earlier, later).map_or(earlier + 1, |body| body.start);
        start..widest(later, earlier).map_or(later, |body| body.end)
    }

    fn slots(&self, point: Point) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(self.events[point].2), |slot| {
            self.blocks[slot.block].parent
        })
    }

    fn loops_around(&self, point: Point) -> impl Iterator<Item = (BlockId, &'g Loop)> {
        self.slots(point)
            .filter_map(|slot| match self.blocks[slot.block].role {
                Role::Turn(repeat) => Some((slot.block, repeat)),
                _ => None,
            })
    }

    /// Whether every started iteration of the loop runs the point, including the last.
    pub(super) fn runs_in_every_turn(&self, point: Point, body: BlockId) -> bool {
        let outer = self.blocks[body].parent.map_or(ROOT, |slot| slot.block);
        !self.blocks[body].has_exit_among(0..self.blocks[body].items.len())
            && self.is_sure(point, outer)
    }

    /// The items that contain the two points, in their innermost common block. None for two arms of
    /// one branch.
    fn meeting(&self, first: Point, second: Point) -> Option<(Slot, Slot)> {
        let (mut first, mut second) = (self.events[first].2, self.events[second].2);
        while first.block != second.block {
            let (a, b) = (&self.blocks[first.block], &self.blocks[second.block]);
            match a.depth >= b.depth {
                true => first = a.parent?,
                false => second = b.parent?,
            }
        }
        (first != second).then_some((first, second))
    }

    /// Whether the point runs whenever the item of `block` that contains it does, ignoring
    /// failures.
    fn is_sure(&self, point: Point, block: BlockId) -> bool {
        self.is_sure_but_for(point, block, |_| true)
    }

    fn is_sure_but_for(&self, point: Point, block: BlockId, counts: impl Fn(Exit) -> bool) -> bool {
        let mut below = self.slots(point).take_while(|slot| slot.block != block);
        below.all(|slot| {
            let inner = &self.blocks[slot.block];
            (!inner.may_be_skipped() || self.is_only_good_arm(slot.block))
                && !inner
                    .exits_among(0..slot.item)
                    .any(|exit| !exit.fails && counts(exit))
        })
    }

    fn is_only_good_arm(&self, arm: BlockId) -> bool {
        let Block {
            parent: Some(slot),
            role: Role::Arm,
            ..
        } = self.blocks[arm]
        else {
            return false;
        };
        let arms = &self.blocks[slot.block].items[slot.item].blocks;
        arms.iter()
            .all(|&other| other == arm || self.blocks[other].fails)
    }

    /// Whether some path from the point continues after the item of `block` that contains it.
    fn gets_out(&self, point: Point, block: BlockId) -> bool {
        let (mut running, mut leaving) = (true, SmallVec::<[Exit; 4]>::new());
        for slot in self.slots(point).take_while(|slot| slot.block != block) {
            let inner = &self.blocks[slot.block];
            if running {
                leaving.extend(inner.exits_among(slot.item + 1..inner.items.len()));
                running = inner.completes;
            }
            running |= leaving.iter().any(|&exit| lands_after(inner.role, exit));
        }
        running
    }
}

fn lands_after(role: Role, exit: Exit) -> bool {
    matches!(role, Role::Scope(label) if exit.label == Some(label))
}
