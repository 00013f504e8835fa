//! What the current path knows: the ranges of its counters and work-items, and the tests passed.

use std::rc::Rc;

use syclcheck_graph::size::{Size, Variable};
use syclcheck_graph::{Guard, Interval, Target};

use super::value::{Test, Value};

const MAX_FACTS: usize = 8;
const MAX_WRITES: usize = 16;

#[derive(Clone, Default)]
pub struct Path {
    /// The path is unreachable.
    pub dead: bool,
    pub guard: Guard,
    /// Outermost first.
    ranges: Rc<Vec<IterationRange>>,
    facts: Rc<Vec<Test>>,
    /// The elements that this work-item or iteration has certainly written.
    written: Rc<Vec<(Target, Vec<Size>)>>,
}

#[derive(Clone, PartialEq)]
struct IterationRange {
    variable: Variable,
    start: Size,
    end: Size,
    view: View,
    narrowed: bool,
}

/// A work-item's global index, and its local and group indices, are two views of one position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Independent,
    Global,
    Grouped,
}

/// What a proof may assume from the path.
#[derive(PartialEq)]
pub struct Assumptions(Vec<Test>, Option<Rc<Vec<IterationRange>>>);

/// What a subscript covers over a set of iterations.
pub struct Coverage {
    pub extent: Vec<Interval>,
    pub tight: bool,
    pub dense: bool,
    /// The access is skipped in the first iterations of a loop that doesn't move it.
    pub starts_late: bool,
}

impl Path {
    pub fn range_count(&self) -> usize {
        self.ranges.len()
    }

    /// The assumptions for sizes without loop counters, or `with_counters` for any size.
    pub fn assumptions(&self, with_counters: bool) -> Assumptions {
        let matters =
            |fact: &&Test| with_counters || !fact.at_least_zero.iter().all(Size::iterates);
        let facts = self.facts.iter().filter(matters).cloned().collect();
        Assumptions(facts, with_counters.then(|| self.ranges.clone()))
    }

    /// Whether a test has ruled out part of a range, from this position on.
    pub fn is_narrowed(&self, from: usize) -> bool {
        self.ranges.iter().skip(from).any(|range| range.narrowed)
    }

    pub fn iterate(&mut self, variable: Variable, count: Size, view: View) {
        let range = IterationRange {
            variable,
            start: Size::default(),
            end: count,
            view,
            narrowed: false,
        };
        Rc::make_mut(&mut self.ranges).push(range);
    }

    pub fn note_written(&mut self, target: Target, subscript: &[Size]) {
        push_recent(
            Rc::make_mut(&mut self.written),
            (target, subscript.to_vec()),
            MAX_WRITES,
        );
    }

    pub fn has_written(&self, target: Target, subscript: &[Size]) -> bool {
        self.written
            .iter()
            .any(|(known, at)| *known == target && at == subscript)
    }

    pub fn knows_writes(&self) -> bool {
        !self.written.is_empty()
    }

    pub fn forget_writes(&mut self) {
        self.written = Rc::default();
    }

    /// Adds the writes that every one of the paths has made.
    pub fn keep_common_writes(&mut self, paths: &[&Path]) {
        if let [first, rest @ ..] = paths {
            let common = first
                .written
                .iter()
                .filter(|(target, at)| rest.iter().all(|path| path.has_written(*target, at)));
            self.written = Rc::new(common.cloned().collect());
        }
    }

    /// The least or the greatest value over the ranges from position `from` on.
    fn extreme(&self, size: &Size, from: usize, greatest: bool) -> Option<Size> {
        let mut extreme = size.clone();
        for range in self.ranges.get(from..)?.iter().rev() {
            if extreme.mentions(&range.variable) {
                extreme = range.extreme(&extreme, greatest)?;
            }
        }
        Some(extreme)
    }

    fn bounds(&self, size: &Size, from: usize) -> Option<(Size, Size)> {
        Some((
            self.extreme(size, from, false)?,
            self.extreme(size, from, true)?,
        ))
    }

    /// Whether the size is never negative, assuming that run-time variables are not.
    pub fn is_count(&self, size: &Size) -> bool {
        let zero = Size::default();
        zero.at_most(size)
            || self.holds(size)
            || self
                .extreme(size, 0, false)
                .is_some_and(|low| zero.at_most(&low))
    }

    fn holds(&self, size: &Size) -> bool {
        if let Some(value) = size.value() {
            return value >= 0;
        }
        let known = self
            .facts
            .iter()
            .filter(|fact| !fact.negated)
            .flat_map(|fact| &fact.at_least_zero);
        size.is_never_negative()
            || size.iterates()
                && self
                    .extreme(size, 0, false)
                    .is_some_and(|low| low.is_never_negative())
            || known
                .into_iter()
                .any(|fact| size.lead_over(fact).is_some_and(|slack| slack >= 0))
    }

    pub fn decide(&self, test: &Test) -> Option<bool> {
        let ruled_out = self
            .facts
            .iter()
            .any(|fact| fact.negated && fact.at_least_zero == test.at_least_zero);
        if ruled_out
            || test
                .at_least_zero
                .iter()
                .any(|size| self.holds(&size.below_zero()))
        {
            return Some(test.negated);
        }
        test.at_least_zero
            .iter()
            .all(|size| self.holds(size))
            .then_some(!test.negated)
    }

    /// Assumes that the test passed. Returns true if the ranges from position `from` on then
    /// express it exactly.
    pub fn assume(&mut self, test: &Test, from: usize) -> bool {
        let open: Vec<Size> = test
            .at_least_zero
            .iter()
            .filter(|size| !self.holds(size))
            .cloned()
            .collect();
        let sizes = match (open.as_slice(), test.negated) {
            (_, false) => open,
            ([only], true) => vec![only.below_zero()],
            _ => {
                push_recent(Rc::make_mut(&mut self.facts), test.clone(), MAX_FACTS);
                return false;
            }
        };
        let narrowed = sizes.iter().filter(|size| self.narrow(size, from)).count();
        let exact = narrowed == sizes.len();
        push_recent(
            Rc::make_mut(&mut self.facts),
            Test {
                at_least_zero: sizes,
                negated: false,
            },
            MAX_FACTS,
        );
        exact
    }

    fn narrow(&mut self, size: &Size, from: usize) -> bool {
        let mut involved =
            (from..self.ranges.len()).filter(|&at| size.mentions(&self.ranges[at].variable));
        let (Some(at), None) = (involved.next(), involved.next()) else {
            return false;
        };
        let Some((slope, rest)) = size.linear_in(&self.ranges[at].variable) else {
            return false;
        };
        let range = &mut Rc::make_mut(&mut self.ranges)[at];
        let (start, end) = match (slope.value(), rest.value()) {
            (Some(1), _) => (-&rest, range.end.clone()),
            (Some(-1), _) => (range.start.clone(), &rest + &Size::from(1)),
            (Some(slope @ 2..), Some(rest)) => {
                (Size::constant(-rest.div_euclid(slope)), range.end.clone())
            }
            (Some(slope @ ..=-2), Some(rest)) => (
                range.start.clone(),
                Size::constant(rest.div_euclid(-slope) + 1),
            ),
            _ => return false,
        };
        let within = range.start.at_most(&start) && end.at_most(&range.end) && !end.at_most(&start);
        if within {
            (range.start, range.end, range.narrowed) = (start, end, true);
        }
        within
    }

    /// The coverage of an access `width` units wide, over the ranges from position `from` on.
    pub fn coverage(&self, subscript: &[Size], width: &Size, from: usize) -> Option<Coverage> {
        let interval = |size| {
            self.bounds(size, from).map(|(start, last)| Interval {
                start,
                end: &last + width,
            })
        };
        let extent = subscript.iter().map(interval).collect::<Option<_>>()?;
        let ranges = self.ranges.get(from..)?;
        let uses = |range: &IterationRange| {
            subscript
                .iter()
                .filter(|size| size.mentions(&range.variable))
                .count()
        };
        let involved = || {
            ranges
                .iter()
                .filter(|range| range.narrowed || uses(range) > 0)
        };
        let has_view = |view| involved().any(|range| range.view == view);
        let varies = |size: &Size| ranges.iter().any(|range| size.mentions(&range.variable));
        let tight = !(has_view(View::Global) && has_view(View::Grouped))
            && involved().all(|range| !varies(&range.start) && !varies(&range.end));
        let dense = tight
            && ranges.iter().all(|range| uses(range) <= 1)
            && subscript
                .iter()
                .all(|size| leaves_no_gaps(size, width, ranges));
        let starts_late = involved().any(|range| uses(range) == 0 && !range.start.is_zero());
        Some(Coverage {
            extent,
            tight,
            dense,
            starts_late,
        })
    }
}

impl IterationRange {
    fn extreme(&self, size: &Size, greatest: bool) -> Option<Size> {
        let (slope, rest) = size.linear_in(&self.variable)?;
        let zero = Size::default();
        let rising = zero.at_most(&slope);
        if !rising && !slope.at_most(&zero) {
            return None;
        }
        let at = if rising == greatest {
            &self.end - &Size::from(1)
        } else {
            self.start.clone()
        };
        Some(&(&slope * &at) + &rest)
    }
}

/// Whether the variables count through the size as the digits of a number do.
fn leaves_no_gaps(size: &Size, width: &Size, ranges: &[IterationRange]) -> bool {
    let mut digits = Vec::new();
    for range in ranges.iter().filter(|range| size.mentions(&range.variable)) {
        let Some((slope, _)) = size.linear_in(&range.variable) else {
            return false;
        };
        digits.push((slope, &range.end - &range.start));
    }
    digits.retain(|(_, count)| count.value() != Some(1));
    let mut covered = width.clone();
    while let Some(next) = digits
        .iter()
        .position(|(slope, _)| *slope == covered || -slope == covered)
    {
        covered = &covered * &digits.swap_remove(next).1;
    }
    digits.is_empty()
}

fn push_recent<T>(recent: &mut Vec<T>, item: T, most: usize) {
    if recent.len() == most {
        recent.remove(0);
    }
    recent.push(item);
}

/// The truth value of `first && second`, neither of which is a constant.
pub fn conjunction(first: &Value, second: &Value) -> Value {
    let [first, second] = [first, second].map(|value| match value {
        Value::Test(test) => Some(&**test),
        _ => None,
    });
    if first.is_none() && second.is_none() {
        return Value::Unknown;
    }
    let plain = || Some([first?.inequalities()?, second?.inequalities()?].concat());
    Value::Test(Rc::new(
        match plain().filter(|all| all.len() <= 2 * MAX_FACTS) {
            Some(at_least_zero) => Test {
                at_least_zero,
                negated: false,
            },
            None => Test::all([first, second].map(|it| it.cloned().unwrap_or_else(Test::unknown)))
                .sealed(),
        },
    ))
}
