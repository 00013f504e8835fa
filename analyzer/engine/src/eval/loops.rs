//! Loops: unrolled if they are short and that adds precision, and otherwise summarised as one
//! arbitrary iteration.

pub(super) mod range_for;
pub(super) mod repetition;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Declaration, Expr, ExprKind, Loop, Statement, Symbol};
use syclcheck_graph::size::Size;
use syclcheck_graph::{Access, Event, Loop as LoopStep, Object, RegionKind, Step, Target};

use self::repetition::Trials;
use super::Evaluator;
use super::loop_counters::first_step;
use crate::ledger::Metered;
use crate::machine::value::{CellId, Operand, Place, Value};
use crate::machine::{Execution, Jump};
use crate::sema::types::Type;

pub(super) const MAX_UNROLLED_TURNS: i128 = 32;
/// Nested loops multiply, so unrolling stops once their iteration counts' product exceeds this.
const MAX_UNROLLED_PRODUCT: i128 = 256;

/// What is remembered of each loop met so far, by `Shape::key`.
#[derive(Default)]
pub struct LoopMemory {
    /// Keyed by span and not by address, since thread timing decides whether two units share a
    /// header's syntax tree.
    worth_unrolling: FxHashMap<Span, bool>,
    pub(super) trials: Trials,
    pub(super) assigned_names: FxHashMap<usize, Rc<[Symbol]>>,
}

pub(super) struct Shape<'a> {
    pub declaration: Option<&'a Statement>,
    pub condition: Option<&'a Expr>,
    pub step: Option<&'a Expr>,
    pub body: &'a Statement,
    /// The first iteration runs without the test, as in `do`.
    pub tests_last: bool,
    pub elements: Option<Elements<'a>>,
    pub span: Span,
}

/// The range of a range-based `for`.
pub(super) struct Elements<'a> {
    pub declaration: &'a Declaration,
    pub ty: Type,
    pub start: Place,
    pub count: Size,
}

/// A variable that steps evenly to a fixed bound.
pub(super) struct Counter<'a> {
    pub cell: Option<CellId>,
    pub start: Size,
    pub step: Size,
    pub turns: Size,
    /// The bound and the step, which no iteration may change.
    pub fixed: Vec<(&'a Expr, Size)>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn execute_loop(&mut self, repeat: &'a Loop, span: Span) {
        repeat.init.iter().for_each(|init| self.execute(init));
        let (declaration, condition, step) = (
            repeat.test_declaration.as_ref(),
            repeat.condition.as_ref(),
            repeat.step.as_ref(),
        );
        self.run_loop(&Shape {
            declaration,
            condition,
            step,
            body: &repeat.body,
            tests_last: false,
            elements: None,
            span,
        });
    }

    pub(super) fn execute_do(&mut self, body: &'a Statement, condition: &'a Expr, span: Span) {
        self.run_loop(&Shape {
            declaration: None,
            condition: Some(condition),
            step: None,
            body,
            tests_last: true,
            elements: None,
            span,
        });
    }

    pub(super) fn run_loop(&mut self, shape: &Shape<'a>) {
        let execution = self.machine.mode.execution;
        if execution != Execution::Live && !self.machine.mode.constant_required {
            return self
                .machine()
                .sandbox(execution, |this| this.visit_loop_once(shape));
        }
        if self.out_of_budget() {
            return self.skip_loop(shape);
        }
        self.machine().with_target(Jump::Break, shape.span, |this| {
            let runs_once = shape.tests_last
                && matches!(
                    shape.condition,
                    Some(Expr {
                        kind: ExprKind::Integer(0, _),
                        ..
                    })
                );
            let counter = this
                .counter(shape)
                .filter(|_| !this.machine.mode.constant_required);
            let turns = counter.as_ref().and_then(|counter| counter.turns.value());
            let unrolls = this.machine.mode.constant_required
                || runs_once
                || this.should_unroll(shape, counter.is_some(), turns);
            let expected = turns.unwrap_or(MAX_UNROLLED_TURNS);
            let mut has_ended = unrolls && this.unroll(shape, expected, 0..MAX_UNROLLED_TURNS);
            // Once the counter has advanced, it no longer gives the number of remaining iterations.
            if !(has_ended || unrolls && counter.is_some())
                && let Some(more) = repetition::turns_to_run(this, shape, counter.as_ref())
            {
                let (first, spent) = (i128::from(unrolls), this.ledger.budgets.spent());
                has_ended = this.unroll(shape, expected, first..first + more);
                (this.memos.loops.trials).spend(this.ledger.budgets.spent() - spent);
            }
            if !has_ended {
                this.summarize(shape);
            }
        });
    }

    fn should_unroll(&mut self, shape: &Shape<'a>, is_counted: bool, turns: Option<i128>) -> bool {
        if turns.is_some_and(|turns| turns <= 1) {
            return true;
        }
        let is_short = |turns| {
            turns <= MAX_UNROLLED_TURNS
                && turns * self.machine.control.unrolled.max(1) <= MAX_UNROLLED_PRODUCT
        };
        if self.machine.command.is_some()
            || is_counted && !turns.is_some_and(is_short)
            || !self.may_unroll()
        {
            return false;
        }
        self.is_worth_unrolling(shape)
    }

    /// Visits the body once, for its types and for what it instantiates.
    pub(super) fn visit_loop_once(&mut self, shape: &Shape<'a>) {
        self.machine().with_target(Jump::Break, shape.span, |this| {
            this.any_turn(shape, &Size::unknown_count(), true)
        });
    }

    /// A loop that only accesses plain memory is described better by its extents than by its
    /// iterations.
    pub(super) fn is_worth_unrolling(&mut self, shape: &Shape<'a>) -> bool {
        if let Some(&known) = self.memos.loops.worth_unrolling.get(&shape.span) {
            return known;
        }
        let launches = self.launches.records.len();
        let first_region = self.machine.regions.len();
        let calls = self.agenda.entry_points.repeats.mark();
        let (steps, changes_objects) = self.machine().sandbox(Execution::Live, |this| {
            let (start, mark) = (this.machine.steps.len(), this.machine.store.mark());
            this.machine().with_target(Jump::Break, shape.span, |this| {
                this.assigned_cells(shape)
                    .into_iter()
                    .for_each(|cell| this.machine.store.set(cell, Value::Unknown));
                this.any_turn(shape, &Size::unknown_count(), true);
            });
            let changed = this.machine.store.changes(mark);
            let is_number = |&(cell, _): &(CellId, Value)| {
                this.machine.store[cell].ty.builtin().is_some()
                    || this.machine.handles.is_count(cell)
            };
            let changes_objects =
                !changed.iter().all(is_number) || this.assigned_cells(shape).len() > 1;
            (this.machine.steps.split_off(start), changes_objects)
        });
        self.models().forget_launch_facts(launches);
        self.agenda.entry_points.repeats.discard_since(calls);
        let counter = shape
            .step
            .and_then(first_step)
            .and_then(|(target, ..)| target.simple_name());
        let reads_counter = counter.is_none()
            || Node::Statement(shape.body).any_name(|name| name.first() == counter);
        let turns_differ = changes_objects || reads_counter;
        let worth =
            turns_differ && (steps.is_empty() || self.involves_objects(&steps, first_region));
        self.memos.loops.worth_unrolling.insert(shape.span, worth);
        worth
    }

    fn involves_objects(&mut self, steps: &[Step], first_region: usize) -> bool {
        steps.iter().any(|step| match step {
            Step::Event(event, _) => self.is_about_objects(event, first_region),
            Step::Branch(branch) => {
                let mut arms = branch.arms.iter();
                arms.any(|arm| self.involves_objects(arm, first_region))
            }
            Step::Scope(_, body) | Step::Loop(LoopStep { body, .. }) => {
                self.involves_objects(body, first_region)
            }
            Step::Leave(_) | Step::Stop => false,
        })
    }

    fn is_about_objects(&mut self, event: &Event, first_region: usize) -> bool {
        match event {
            // The iterations of a loop over known text can be evaluated.
            &Event::Access(Access {
                target: Target::Region(region),
                ..
            })
            | &Event::Escape(Object::Region(region))
                if self.machine.planning.is_on
                    && self.machine.regions[region.0]
                        .element
                        .builtin()
                        .is_some_and(|it| it.bytes() == 1)
                    && self.machine.tracked_elements(region).is_some() =>
            {
                true
            }
            Event::Access(access) if let Target::Region(region) = access.target => {
                let element = self.machine.regions[region.0].element;
                region.0 < first_region
                    && !self.sema().is_plain_data(element)
                    && self.machine.tracked_elements(region).is_some()
            }
            Event::Allocate(region) => {
                matches!(self.machine.graph[*region].kind, RegionKind::Usm(_))
            }
            Event::CreateBuffer(_) | Event::CreateAccessor(_) | Event::Submit(_) => true,
            _ => false,
        }
    }

    /// Runs iterations one by one. Returns false if the loop may continue after them.
    fn unroll(&mut self, shape: &Shape<'a>, expected: i128, turns: Range<i128>) -> bool {
        let outer = self.machine.control.unrolled;
        self.machine.control.unrolled = outer.max(1).saturating_mul(expected.max(1));
        let (execution, mut turn) = (self.machine.mode.execution, turns.start);
        let exits = self.machine.control.pending_exits();
        let ended = loop {
            let goes_on = match &shape.elements {
                _ if self.machine.path.dead => Some(false),
                _ if shape.tests_last && turn == 0 => Some(true),
                Some(elements) => elements.count.value().map(|count| turn < count),
                None => self.machine().sandbox(execution, |this| {
                    this.in_block(shape.span, |this| this.loop_test(shape).known())
                }),
            };
            // Such a loop ends on an unknown condition, so more iterations would add nothing.
            let is_open_ended = shape.is_endless() && self.machine.control.pending_exits() > exits;
            let wants_turn = turn == 0 || turn < turns.end && !is_open_ended && self.may_unroll();
            let allowed = shape.elements.is_some()
                || (self.machine.mode.constant_required || wants_turn)
                    && !self.out_of_budget()
                    && !self.gave_up();
            match goes_on {
                Some(true) if allowed => self.any_turn(
                    shape,
                    &Size::constant(turn),
                    !(shape.tests_last && turn == 0),
                ),
                Some(false) if !self.machine.path.dead => {
                    self.in_block(shape.span, |this| this.loop_test(shape));
                    if turn == 0 {
                        self.visit_untaken(shape.body, |this| {
                            this.any_turn(shape, &Size::unknown_count(), false)
                        });
                    }
                    break true;
                }
                decided => break decided == Some(false),
            }
            turn += 1;
        };
        self.machine.control.unrolled = outer;
        ended
    }

    pub(super) fn loop_test(&mut self, shape: &Shape<'a>) -> Value {
        shape
            .declaration
            .into_iter()
            .for_each(|declaration| self.execute(declaration));
        shape
            .condition
            .map_or(Value::boolean(true), |condition| self.condition(condition))
    }

    /// Runs one iteration, assuming that its test passed.
    pub(super) fn any_turn(&mut self, shape: &Shape<'a>, index: &Size, tested: bool) {
        self.in_block(shape.span, |this| {
            let condition = match tested {
                true => this.loop_test(shape),
                false => Value::boolean(true),
            };
            if let Value::Test(test) = &condition {
                this.machine.path.assume(test, usize::MAX);
            }
            if condition.known() != Some(true) {
                this.machine.restrict(condition.as_condition(true));
            }
            if let Some(elements) = &shape.elements {
                let place = this
                    .machine()
                    .advance(&elements.start, index, elements.ty, shape.span);
                let element = Operand::place(
                    elements.ty,
                    this.machine().pointee(&place, elements.ty),
                    elements.span(),
                );
                match elements.declaration {
                    Declaration::Variable(variable) => {
                        this.declare_variable(variable, Some(element))
                    }
                    Declaration::Bindings(bindings) => {
                        this.declare_bindings(bindings, Some(element))
                    }
                    _ => this.machine().escape_operand(&element),
                }
            }
            this.machine()
                .with_target(Jump::Continue, shape.span, |this| {
                    this.execute_scoped(shape.body)
                });
            if !this.machine.path.dead {
                shape.step.into_iter().for_each(|step| this.discard(step));
            }
        });
    }
}

impl<'a> Shape<'a> {
    /// The address of the body, which identifies the loop.
    pub(super) fn key(&self) -> usize {
        std::ptr::from_ref(self.body) as usize
    }

    /// Whether only a jump can end the loop.
    pub(super) fn is_endless(&self) -> bool {
        let is_true = |it: &Expr| matches!(it.kind, ExprKind::Integer(1.., _));
        self.elements.is_none() && self.condition.is_none_or(is_true)
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        let exprs = self.condition.into_iter().chain(self.step).map(Node::Expr);
        exprs.chain(
            self.declaration
                .into_iter()
                .chain([self.body])
                .map(Node::Statement),
        )
    }
}

impl Elements<'_> {
    pub(super) fn span(&self) -> Span {
        match self.declaration {
            Declaration::Variable(variable) => variable.span,
            Declaration::Bindings(bindings) => bindings.span,
            _ => Span::default(),
        }
    }
}
