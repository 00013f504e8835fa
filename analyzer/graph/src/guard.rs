//! Path conditions: the conditions under which control reaches a point in the program.

use std::cell::OnceCell;
use std::fmt::{self, Debug, Formatter};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::size::{Origin, Renumbering, Size, Test, Variable};

/// Paths with more conditions than this in total are joined under an unknown condition.
const MAX_JOINED: usize = 64;

/// A path condition, as a linked list that shares its older conditions with sibling paths. A kernel
/// or a host task starts a new list, and the guard of its command also holds there.
#[derive(Clone, Default)]
pub struct Guard(Option<Rc<Node>>);

struct Node {
    condition: Condition,
    before: Guard,
    depth: usize,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Passed(Rc<Test>),
    /// A condition that is not understood.
    Unknown,
    /// A loop counter or a work-item's index takes each value from zero up to the count. Without a
    /// count, only the first iteration is known to run.
    Turn(Variable, OnceCell<Size>),
    /// This value was passed to code that is not understood, which may have rejected it.
    Hidden(Size),
}

impl Guard {
    pub fn and(&self, condition: Condition) -> Guard {
        Guard(Some(Rc::new(Node {
            condition,
            before: self.clone(),
            depth: self.depth() + 1,
        })))
    }

    /// Whether both guards are the same list, by pointer identity.
    pub fn is(&self, other: &Guard) -> bool {
        self.address() == other.address()
    }

    /// Whether this guard is `earlier`, by pointer identity, plus any number of later conditions.
    pub fn extends(&self, earlier: &Guard) -> bool {
        let mut lists = std::iter::successors(Some(self), |it| Some(&it.0.as_ref()?.before));
        (lists.nth(self.added_to(earlier))).is_some_and(|list| list.is(earlier))
    }

    /// Equal for two guards exactly when they are the same list.
    pub fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |node| Rc::as_ptr(node) as usize)
    }

    /// The conditions, latest first.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let nodes = std::iter::successors(self.0.as_deref(), |node| node.before.0.as_deref());
        nodes.map(|node| &node.condition)
    }

    /// How many conditions depend on something other than the program's input, parameters and
    /// counters.
    pub fn unknown_conditions(&self) -> usize {
        let is_unknown = |condition: &&Condition| match condition {
            Condition::Passed(test) => test.at_least_zero.iter().any(rests_on_unknown),
            Condition::Unknown => true,
            Condition::Turn(..) | Condition::Hidden(_) => false,
        };
        self.conditions().filter(is_unknown).count()
    }

    /// Whether a condition added since `earlier` may be an unrecognised repeat of one in `earlier`.
    pub fn may_repeat_test_of(&self, earlier: &Guard) -> bool {
        (1..self.unknown_conditions()).contains(&earlier.unknown_conditions())
    }

    /// Records that the loop of the latest condition runs all of its `turns` iterations.
    pub fn set_turns(&self, turns: Size) {
        if let Some(Condition::Turn(_, count)) = self.conditions().next() {
            count.get_or_init(|| turns);
        }
    }

    /// The conditions added since `earlier` as one test, if all of them are understood.
    pub fn test_since(&self, earlier: &Guard) -> Option<Test> {
        let is_understood =
            |it: &Condition| !matches!(it, Condition::Unknown | Condition::Turn(..));
        (self.added_to(earlier) <= MAX_JOINED && self.since(earlier).all(is_understood))
            .then(|| self.summary_since(earlier))
    }

    /// The sizes that the conditions added since `earlier` hide.
    pub fn hidden_since(&self, earlier: &Guard) -> impl Iterator<Item = &Size> + use<'_> {
        self.since(earlier).filter_map(|condition| match condition {
            Condition::Hidden(size) => Some(size),
            _ => None,
        })
    }

    /// The conditions that `paths` added to this guard. One that they share comes once, since a
    /// function's many exits would otherwise make this quadratic.
    pub fn added_by<'g>(
        &self,
        paths: &[&'g Guard],
    ) -> impl Iterator<Item = &'g Condition> + use<'g> {
        let (mut seen, mut added) = (FxHashSet::default(), Vec::new());
        for path in paths {
            let conditions = path.since(self);
            added.extend(conditions.take_while(|&it| seen.insert(std::ptr::from_ref(it))));
        }
        added.into_iter()
    }

    /// The guard at the join of `paths`, which branched from this guard. Other paths from the
    /// branch may have exited.
    pub fn either(&self, paths: &[&Guard]) -> Guard {
        if let [only] = paths {
            return Guard::clone(only);
        }
        if paths.iter().map(|it| it.added_to(self)).sum::<usize>() > MAX_JOINED {
            let inputs = Size::given_leaves(self.added_by(paths).flat_map(Condition::sizes));
            let hide = |guard: Guard, input| guard.and(Condition::Hidden(input));
            return inputs.into_iter().fold(self.and(Condition::Unknown), hide);
        }
        let any = Test::any(paths.iter().map(|path| path.summary_since(self)));
        (paths.iter().flat_map(|path| path.since(self)))
            .filter(|condition| matches!(condition, Condition::Hidden(_)))
            .fold(self.and(Condition::Passed(any.into())), |guard, hidden| {
                guard.and(hidden.clone())
            })
    }

    /// `done` memoizes the renumbered guards by their old address.
    pub fn renumbered(&self, variables: &Renumbering, done: &mut FxHashMap<usize, Guard>) -> Guard {
        let (mut open, mut rest) = (Vec::new(), self);
        while let Some(node) = rest
            .0
            .as_ref()
            .filter(|_| !done.contains_key(&rest.address()))
        {
            open.push((rest.address(), &node.condition));
            rest = &node.before;
        }
        let mut guard = done.get(&rest.address()).cloned().unwrap_or_default();
        for (address, condition) in open.into_iter().rev() {
            guard = guard.and(condition.renumbered(variables));
            done.insert(address, guard.clone());
        }
        guard
    }

    fn depth(&self) -> usize {
        self.0.as_ref().map_or(0, |node| node.depth)
    }

    fn added_to(&self, earlier: &Guard) -> usize {
        self.depth().saturating_sub(earlier.depth())
    }

    fn since(&self, earlier: &Guard) -> impl Iterator<Item = &Condition> + use<'_> {
        self.conditions().take(self.added_to(earlier))
    }

    fn summary_since(&self, earlier: &Guard) -> Test {
        Test::all(self.since(earlier).filter_map(|condition| match condition {
            Condition::Passed(test) => Some(Test::clone(test)),
            Condition::Unknown | Condition::Turn(..) => Some(Test::unknown()),
            Condition::Hidden(_) => None,
        }))
    }
}

/// Whether the size depends on something other than the program's input, parameters and counters.
pub fn rests_on_unknown(size: &Size) -> bool {
    size.any_leaf(&mut |leaf| leaf.origin() == Origin::Unknown && !leaf.iterates())
}

impl Condition {
    /// The sizes that the condition tests or hides.
    pub fn sizes(&self) -> &[Size] {
        match self {
            Condition::Passed(test) => &test.at_least_zero,
            Condition::Hidden(size) => std::slice::from_ref(size),
            Condition::Unknown | Condition::Turn(..) => &[],
        }
    }

    fn renumbered(&self, variables: &Renumbering) -> Condition {
        let apply = |size: &Size| variables.apply(size);
        match self {
            Condition::Passed(test) => Condition::Passed(Rc::new(Test {
                at_least_zero: test.at_least_zero.iter().map(apply).collect(),
                negated: test.negated,
            })),
            Condition::Unknown => Condition::Unknown,
            Condition::Turn(counter, count) => Condition::Turn(
                variables.variable(counter),
                count
                    .get()
                    .map(apply)
                    .map(OnceCell::from)
                    .unwrap_or_default(),
            ),
            Condition::Hidden(size) => Condition::Hidden(apply(size)),
        }
    }
}

/// Drops iteratively, since a long list would overflow the stack.
impl Drop for Node {
    fn drop(&mut self) {
        let mut rest = self.before.0.take();
        while let Some(mut node) = rest.and_then(Rc::into_inner) {
            rest = node.before.0.take();
        }
    }
}

impl Debug for Guard {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.conditions()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_that_exits_share_comes_once() {
        let start = Guard::default().and(Condition::Unknown);
        let next = |guard: &Guard| Some(guard.and(Condition::Unknown));
        let goes_on = std::iter::successors(Some(start.clone()), next).take(100);
        let exits = Vec::from_iter(goes_on.map(|it| it.and(Condition::Unknown)));
        assert_eq!(start.added_by(&Vec::from_iter(&exits)).count(), 199);
    }
}
