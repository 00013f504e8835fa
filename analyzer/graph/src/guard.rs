//! The conditions under which control reaches a place.

use std::cell::OnceCell;
use std::fmt::{self, Debug, Formatter};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::size::{Origin, Renumbering, Size, Test, Variable};

/// Paths with more conditions than this between them meet under an unknown one.
const MAX_JOINED: usize = 64;

/// A list that shares its older conditions with the paths that it has parted from. In a kernel or a
/// host task it starts anew, so the guard of its command holds too.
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
    /// A loop's counter or a work-item's index takes each value from zero up to the count. Without a
    /// count, only the first turn is known to run.
    Turn(Variable, OnceCell<Size>),
    /// Code that is not understood has had this value, and may have refused it.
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

    /// Whether both are the very same list.
    pub fn is(&self, other: &Guard) -> bool {
        self.address() == other.address()
    }

    /// Whether it is that very list, with any further conditions.
    pub fn extends(&self, earlier: &Guard) -> bool {
        let mut lists = std::iter::successors(Some(self), |it| Some(&it.0.as_ref()?.before));
        (lists.nth(self.added_to(earlier))).is_some_and(|list| list.is(earlier))
    }

    /// The same for two guards exactly when they are the very same list.
    pub fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |node| Rc::as_ptr(node) as usize)
    }

    /// The latest first.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let nodes = std::iter::successors(self.0.as_deref(), |node| node.before.0.as_deref());
        nodes.map(|node| &node.condition)
    }

    /// How many conditions test more than the program's input, parameters and counters.
    pub fn unknown_conditions(&self) -> usize {
        let is_unknown = |condition: &&Condition| match condition {
            Condition::Passed(test) => test.at_least_zero.iter().any(rests_on_unknown),
            Condition::Unknown => true,
            Condition::Turn(..) | Condition::Hidden(_) => false,
        };
        self.conditions().filter(is_unknown).count()
    }

    /// Whether a condition since the earlier guard may repeat one of its own, unrecognised.
    pub fn may_repeat_test_of(&self, earlier: &Guard) -> bool {
        (1..self.unknown_conditions()).contains(&earlier.unknown_conditions())
    }

    /// All turns of the loop that is the latest condition run.
    pub fn set_turns(&self, turns: Size) {
        if let Some(Condition::Turn(_, count)) = self.conditions().next() {
            count.get_or_init(|| turns);
        }
    }

    /// What has been added to an earlier guard, where all of that is understood.
    pub fn test_since(&self, earlier: &Guard) -> Option<Test> {
        let is_understood =
            |it: &Condition| !matches!(it, Condition::Unknown | Condition::Turn(..));
        (self.added_to(earlier) <= MAX_JOINED && self.since(earlier).all(is_understood))
            .then(|| self.summary_since(earlier))
    }

    /// What the conditions that were added to an earlier guard have tested or hidden.
    pub fn sizes_since(&self, earlier: &Guard) -> impl Iterator<Item = &Size> + use<'_> {
        self.since(earlier).flat_map(|condition| match condition {
            Condition::Passed(test) => &test.at_least_zero[..],
            Condition::Hidden(size) => std::slice::from_ref(size),
            Condition::Unknown | Condition::Turn(..) => &[],
        })
    }

    /// Where paths that parted at this guard meet again, though others have not come back.
    pub fn either(&self, paths: &[&Guard]) -> Guard {
        if let [only] = paths {
            return Guard::clone(only);
        }
        if paths.iter().map(|it| it.added_to(self)).sum::<usize>() > MAX_JOINED {
            let inputs = Size::given_leaves(paths.iter().flat_map(|path| path.sizes_since(self)));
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

    /// `done` holds what each guard has become, by its address.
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

/// Whether it depends on more than the program's input, parameters and counters.
pub fn rests_on_unknown(size: &Size) -> bool {
    size.any_leaf(&mut |leaf| leaf.origin() == Origin::Unknown && !leaf.iterates())
}

impl Condition {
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

/// Without recursion, as a list may be longer than the stack is deep.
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
