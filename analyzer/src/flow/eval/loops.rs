//! Loops: unrolled where that is short and tells something, and otherwise run once for any turn.

use super::lambdas::collect_names;
use crate::flow::graph::{Event, Loop as LoopStep, Step};
use crate::flow::size::{Size, Variable, VariableKind};
use crate::flow::state::{Jump, View, fold_loop};
use crate::flow::value::{CellId, Operand, Place, Value};
use crate::flow::{Evaluator, Mode};
use crate::sema::entities::Entity;
use crate::sema::types::Type;
use crate::sema::walk::Node;
use crate::source::Span;
use crate::syntax::ast::{
    BinaryOperator as Op, Declaration, Expr, ExprKind, Loop, RangeFor, Statement, UnaryOperator,
};

const MAX_UNROLLED_TURNS: i128 = 32;
/// Nested loops multiply, so none is unrolled inside this many turns of others.
const MAX_UNROLLED_PRODUCT: i128 = 256;
/// How often a body is run again with more of its variables unknown.
const MAX_ATTEMPTS: usize = 5;

struct Shape<'a> {
    declaration: Option<&'a Statement>,
    condition: Option<&'a Expr>,
    step: Option<&'a Expr>,
    body: &'a Statement,
    /// The first turn runs untested.
    tests_last: bool,
    elements: Option<Elements<'a>>,
    span: Span,
}

/// What a range-based `for` goes through.
struct Elements<'a> {
    declaration: &'a Declaration,
    ty: Type,
    start: Place,
    count: Size,
}

/// A variable that steps evenly to a fixed bound.
struct Counter<'a> {
    cell: Option<CellId>,
    start: Size,
    step: Size,
    turns: Size,
    /// The bound and the step, which no turn may change.
    fixed: Vec<(&'a Expr, Size)>,
}

/// The body, run once for any turn.
struct Summary {
    steps: Vec<Step>,
    counter: Variable,
    turns: Option<Size>,
    cut_short: bool,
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

    pub(super) fn execute_range_for(&mut self, each: &'a RangeFor, span: Span) {
        each.init.iter().for_each(|init| self.execute(init));
        let range = self.evaluate(&each.range);
        let (ty, start, count) = self.iterated(range);
        let elements = Some(Elements {
            declaration: &each.element,
            ty,
            start,
            count,
        });
        self.run_loop(&Shape {
            declaration: None,
            condition: None,
            step: None,
            body: &each.body,
            tests_last: false,
            elements,
            span,
        });
    }

    fn run_loop(&mut self, shape: &Shape<'a>) {
        if self.mode != Mode::Live && !self.constant.required {
            return self.sandbox(self.mode, |this| {
                this.with_target(Jump::Break, shape.span, |this| {
                    this.any_turn(shape, &Size::unknown_count(), true)
                });
            });
        }
        if self.out_of_budget() {
            return self.skip_loop(shape);
        }
        self.with_target(Jump::Break, shape.span, |this| {
            let runs_once = shape.tests_last
                && matches!(
                    shape.condition,
                    Some(Expr {
                        kind: ExprKind::Integer(0, _),
                        ..
                    })
                );
            let counter = this.counter(shape).filter(|_| !this.constant.required);
            let turns = counter.as_ref().and_then(|counter| counter.turns.value());
            let is_short = match (&counter, turns) {
                (None, _) => this.command.is_none(),
                (_, turns) => turns.is_some_and(|turns| {
                    turns <= MAX_UNROLLED_TURNS
                        && turns * this.control.unrolled.max(1) <= MAX_UNROLLED_PRODUCT
                }),
            };
            let key = std::ptr::from_ref(shape.body) as usize;
            let unrolls = this.constant.required
                || runs_once
                || turns.is_some_and(|turns| turns <= 1)
                || is_short && this.command.is_none() && {
                    let known = this.unrolled_loops.get(&key).copied();
                    known.unwrap_or_else(|| this.is_worth_unrolling(shape, key))
                };
            if !unrolls || !this.unroll(shape, turns.unwrap_or(MAX_UNROLLED_TURNS)) {
                this.summarize(shape);
            }
        });
    }

    /// A loop that only goes over plain memory is told better by its extents than by its turns.
    fn is_worth_unrolling(&mut self, shape: &Shape<'a>, key: usize) -> bool {
        let launches = self.launches.len();
        let first_region = self.regions.len();
        let (steps, changes_objects) = self.sandbox(Mode::Live, |this| {
            let (start, mark) = (this.steps.len(), this.store.mark());
            this.with_target(Jump::Break, shape.span, |this| {
                this.assigned_cells(shape)
                    .into_iter()
                    .for_each(|cell| this.store.set(cell, Value::Unknown));
                this.any_turn(shape, &Size::unknown_count(), true);
            });
            let changed = this.store.changes(mark);
            let is_number = |&(cell, _): &(CellId, Value)| {
                this.store[cell].ty.builtin().is_some() || this.handles.is_count(cell)
            };
            let changes_objects =
                !changed.iter().all(is_number) || this.assigned_cells(shape).len() > 1;
            (this.steps.split_off(start), changes_objects)
        });
        self.launches[launches..]
            .iter_mut()
            .for_each(|launch| launch.facts = None);
        let counter = shape
            .step
            .and_then(first_step)
            .and_then(|(target, ..)| target.simple_name());
        let reads_counter = counter.is_none()
            || Node::Statement(shape.body)
                .any(&mut |node| matches!(node, Node::Name(name) if name.first() == counter));
        let turns_differ = changes_objects || reads_counter;
        let worth =
            turns_differ && (steps.is_empty() || self.involves_objects(&steps, first_region));
        self.unrolled_loops.insert(key, worth);
        worth
    }

    fn involves_objects(&mut self, steps: &[Step], first_region: usize) -> bool {
        use crate::flow::graph::{RegionKind, Target};
        steps.iter().any(|step| match step {
            Step::Event(Event::Access(access), _) => {
                matches!(access.target, Target::Region(region) if region.0 < first_region && !self.is_plain_data(self.regions[region.0].element)
                    && self.tracked_elements(region).is_some())
            }
            Step::Event(Event::Allocate(region), _) => matches!(self.graph[*region].kind, RegionKind::Usm(_)),
            Step::Event(event, _) => matches!(event, Event::CreateBuffer(_) | Event::CreateAccessor(_) | Event::Submit(_)),
            Step::Branch(branch) => branch.arms.iter().any(|arm| self.involves_objects(arm, first_region)),
            Step::Scope(_, body) | Step::Loop(LoopStep { body, .. }) => self.involves_objects(body, first_region),
            Step::Leave(_) | Step::Stop => false,
        })
    }

    /// False where the loop goes on past what can be decided.
    fn unroll(&mut self, shape: &Shape<'a>, expected: i128) -> bool {
        let outer = self.control.unrolled;
        self.control.unrolled = outer.max(1).saturating_mul(expected.max(1));
        let mut turn = 0;
        let ended = loop {
            let goes_on = match &shape.elements {
                _ if self.path.dead => Some(false),
                _ if shape.tests_last && turn == 0 => Some(true),
                Some(elements) => elements.count.value().map(|count| turn < count),
                None => self.sandbox(self.mode, |this| {
                    this.in_block(shape.span, |this| this.loop_test(shape).known())
                }),
            };
            let allowed = shape.elements.is_some()
                || (self.constant.required || turn < MAX_UNROLLED_TURNS)
                    && !self.out_of_budget()
                    && !self.gave_up();
            match goes_on {
                Some(true) if allowed => self.any_turn(
                    shape,
                    &Size::constant(turn),
                    !(shape.tests_last && turn == 0),
                ),
                Some(false) if !self.path.dead => {
                    self.in_block(shape.span, |this| this.loop_test(shape));
                    if turn == 0 {
                        self.look_through(shape.body, |this| {
                            this.any_turn(shape, &Size::unknown_count(), false)
                        });
                    }
                    break true;
                }
                decided => break decided == Some(false),
            }
            turn += 1;
        };
        self.control.unrolled = outer;
        ended
    }

    fn loop_test(&mut self, shape: &Shape<'a>) -> Value {
        shape
            .declaration
            .into_iter()
            .for_each(|declaration| self.execute(declaration));
        shape
            .condition
            .map_or(Value::boolean(true), |condition| self.condition(condition))
    }

    /// One turn, with its test taken as passed.
    fn any_turn(&mut self, shape: &Shape<'a>, index: &Size, tested: bool) {
        self.in_block(shape.span, |this| {
            if let Value::Test(test) = if tested {
                this.loop_test(shape)
            } else {
                Value::Empty
            } {
                this.path.assume(&test, usize::MAX);
            }
            if let Some(elements) = &shape.elements {
                let place = this.advance(&elements.start, index, elements.ty, shape.span);
                let element = Operand::place(
                    elements.ty,
                    this.pointee(&place, elements.ty),
                    elements.span(),
                );
                match elements.declaration {
                    Declaration::Variable(variable) => {
                        this.declare_variable(variable, Some(element))
                    }
                    Declaration::Bindings(bindings) => {
                        this.declare_bindings(bindings, Some(element))
                    }
                    _ => this.escape_operand(&element),
                }
            }
            this.with_target(Jump::Continue, shape.span, |this| {
                this.execute_scoped(shape.body)
            });
            if !this.path.dead {
                shape.step.into_iter().for_each(|step| this.discard(step));
            }
        });
    }

    fn summarize(&mut self, shape: &Shape<'a>) {
        let first_symbol = Variable::next_number();
        let (counter, outer) = (self.counter(shape), self.control.widened.len());
        for cell in self.assigned_cells(shape) {
            self.widen(cell, Value::Unknown);
        }
        let summary = self.find_summary(shape, counter);
        for cell in self.control.widened.split_off(outer) {
            if matches!(self.store[cell].value, Value::Integer(_) | Value::Index(_)) {
                self.store.set(cell, Value::Unknown);
            }
        }
        let Some(Summary {
            steps,
            counter,
            turns,
            cut_short,
        }) = summary
        else {
            return self.skip_loop(shape);
        };
        let is_counted = turns.as_ref().is_some_and(|turns| {
            !turns.iterates() || self.command.is_some() && !self.varies_in_command(turns)
        });
        match fold_loop(steps, &counter, is_counted, cut_short) {
            Ok(flat) => self.steps.extend(flat),
            Err(body) => self.steps.push(Step::Loop(LoopStep {
                count: turns,
                first_symbol,
                body,
                site: self.site(shape.span),
            })),
        }
        let endless = shape.elements.is_none()
            && shape
                .condition
                .is_none_or(|it| matches!(it.kind, ExprKind::Integer(1.., _)));
        if endless {
            self.stop(true, shape.span);
        }
    }

    fn varies_in_command(&self, size: &Size) -> bool {
        self.command
            .as_ref()
            .is_some_and(|command| size.has_symbol_since(command.first_symbol))
    }

    fn widen(&mut self, cell: CellId, value: Value) {
        self.store.set(cell, value);
        self.control.widened.push(cell);
    }

    /// Runs the body until the state at its start covers the state at its end.
    fn find_summary(
        &mut self,
        shape: &Shape<'a>,
        mut counter: Option<Counter<'a>>,
    ) -> Option<Summary> {
        for attempt in 0..MAX_ATTEMPTS {
            let (launches, index) = (
                self.launches.len(),
                Variable::fresh(VariableKind::Iteration),
            );
            let exposed = std::mem::replace(&mut self.handles.oldest_exposed, u32::MAX);
            let start = self.begin_trial();
            self.path.iterate(
                index.clone(),
                counter
                    .as_ref()
                    .map_or_else(Size::unknown_count, |it| it.turns.clone()),
                View::Independent,
            );
            let position = Size::from(index.clone());
            let at = |counter: &Counter, turn: &Size| {
                Value::Integer(&counter.start + &(&counter.step * turn))
            };
            if let Some((counter, cell)) = counter.as_ref().and_then(|it| Some((it, it.cell?))) {
                self.store.set(cell, at(counter, &position));
            }
            self.any_turn(shape, &position, true);
            let changes = if self.path.dead {
                Vec::new()
            } else {
                self.store.changes(start.mark)
            };
            let counts = counter.as_ref().is_none_or(|counter| {
                self.path.dead
                    || counter.cell.is_none_or(|cell| {
                        self.store[cell].value == at(counter, &(&position + &Size::from(1)))
                    }) && counter
                        .fixed
                        .iter()
                        .all(|(expr, before)| self.steady_integer(expr).as_ref() == Some(before))
            });
            let cut_short = self.jumped_since(&start);
            let steps = self.end_trial(&start);
            let sees_more = self.handles.oldest_exposed < start.mark.cells;
            self.handles.oldest_exposed = self.handles.oldest_exposed.min(exposed);
            let mut lost = Vec::new();
            if self.cover(changes, attempt > 0, &mut lost, shape.span) && counts && !sees_more {
                let first = self.steps.len();
                self.steps.extend(steps);
                lost.iter().for_each(|value| self.escape(value, shape.span));
                return Some(Summary {
                    steps: self.steps.split_off(first),
                    counter: index,
                    turns: counter.map(|it| it.turns),
                    cut_short,
                });
            }
            self.discard_jumps(&start);
            self.launches[launches..]
                .iter_mut()
                .for_each(|launch| launch.facts = None);
            counter = counter.filter(|_| counts);
        }
        None
    }

    /// Widens the cells that a turn changed. True where they were all wide enough already; `lost` then
    /// holds what a turn leaves in them.
    fn cover(
        &mut self,
        changes: Vec<(CellId, Value)>,
        hurry: bool,
        lost: &mut Vec<Value>,
        span: Span,
    ) -> bool {
        let mut covered = true;
        let mut dropped = Vec::new();
        for (cell, after) in changes {
            let before = self.store[cell].value.clone();
            // A value passed down a row of cells would otherwise take an attempt for each.
            if before == after
                && !(hurry
                    && self.store[cell].ty.builtin().is_some()
                    && !self.control.widened.contains(&cell))
            {
                continue;
            }
            let is_wide = self.control.widened.contains(&cell);
            let mut differing = Vec::new();
            let joined = match (&before, &after) {
                _ if before == after => Value::Unknown,
                (Value::Record(_), Value::Record(_)) => {
                    differing.extend([before.clone(), after]);
                    Value::Unknown
                }
                _ => self.join(before.clone(), after, &mut differing),
            };
            if joined == before && is_wide
                || is_wide && joined == Value::Unknown && self.is_stand_in(&before)
                || before == Value::Unknown
                    && joined == Value::Unknown
                    && self.store[cell].ty.is_unknown()
            {
                lost.extend(differing);
            } else {
                covered = false;
                self.widen(cell, joined);
                dropped.extend(differing.into_iter().filter(|value| *value == before));
            }
        }
        dropped.iter().for_each(|value| self.escape(value, span));
        covered
    }

    /// Whether the value only stands for an unknown one.
    fn is_stand_in(&self, value: &Value) -> bool {
        match value {
            Value::Pointer(place) => {
                place
                    .region()
                    .is_some_and(|region| self.graph[region].external)
                    && matches!(place, Place::Memory(it) if it.offset.is_some())
            }
            _ => true,
        }
    }

    /// The numbers that the loop plainly assigns, to spare an attempt that would only find them.
    fn assigned_cells(&mut self, shape: &Shape<'a>) -> Vec<CellId> {
        let mut names = Vec::new();
        for node in shape.nodes() {
            node.walk(&mut |node| {
                if let Node::Expr(expr) = node {
                    names.extend(
                        stepped(expr)
                            .map(|(target, ..)| target)
                            .or(match &expr.kind {
                                ExprKind::Assign(_, target, _) => Some(target),
                                _ => None,
                            })
                            .and_then(Expr::simple_name),
                    );
                }
                true
            });
        }
        let cells = names
            .into_iter()
            .filter_map(|name| self.variable_cell(name));
        let mut cells: Vec<_> = cells
            .collect::<Vec<_>>()
            .into_iter()
            .filter(|&cell| {
                self.store[cell].ty.builtin().is_some() && !self.store[cell].ty.is_const()
            })
            .collect();
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    fn variable_cell(&mut self, name: crate::syntax::ast::Symbol) -> Option<CellId> {
        match self.find(self.scope, name, false)? {
            Entity::Local(local) => self.tracked_cell(&local.place, self.types.referee(local.ty)),
            _ => None,
        }
    }

    fn counter(&mut self, shape: &Shape<'a>) -> Option<Counter<'a>> {
        if let Some(elements) = &shape.elements {
            return Some(Counter {
                cell: None,
                start: Size::default(),
                step: Size::from(1),
                turns: elements.count.clone(),
                fixed: Vec::new(),
            });
        }
        let (target, rises, amount) = first_step(shape.step?)?;
        let cell = self
            .variable_cell(target.simple_name()?)
            .filter(|&cell| self.store[cell].ty.builtin().is_some())?;
        let Value::Integer(start) = self.cell_value(cell, shape.span) else {
            return None;
        };
        let (operator, bound) = bound_of(shape)?;
        let fixed = [bound]
            .into_iter()
            .chain(amount)
            .map(|expr| Some((expr, self.steady_integer(expr)?)));
        let fixed: Vec<_> = fixed.collect::<Option<_>>()?;
        let (bound, amount) = (
            fixed[0].1.clone(),
            fixed
                .get(1)
                .map_or(Size::from(1), |(_, amount)| amount.clone()),
        );
        let (one, gap) = (
            Size::from(1),
            if rises {
                &bound - &start
            } else {
                &start - &bound
            },
        );
        let gap = match (operator, rises) {
            (Op::Less, true) | (Op::Greater, false) => gap,
            (Op::LessEqual, true) | (Op::GreaterEqual, false) => &gap + &one,
            (Op::NotEqual, _) if amount == one && gap.value().is_none_or(|gap| gap >= 0) => gap,
            _ => return None,
        };
        let turns = match (gap.value(), amount.value()) {
            (_, Some(..=0)) => return None,
            (Some(..=0), _) => Size::default(),
            _ => gap
                .exact_quotient(&amount)
                .unwrap_or_else(|| (&(&gap + &amount) - &one).quotient(&amount)),
        };
        Some(Counter {
            cell: Some(cell),
            start,
            step: if rises { amount } else { -&amount },
            turns,
            fixed,
        })
    }

    /// The value of an expression that gives the same integer each time.
    fn steady_integer(&mut self, expr: &'a Expr) -> Option<Size> {
        let once = |this: &mut Self| {
            let operand = this.evaluate(expr);
            this.arithmetic_type(operand.ty)
                .is_none_or(|it| it.is_integer())
                .then(|| this.integer(&operand))
        };
        let (first, second) = self.sandbox(Mode::Live, |this| (once(this), once(this)));
        first.filter(|first| Some(first) == second.as_ref())
    }

    /// Gives up on the loop: all that it names escapes.
    fn skip_loop(&mut self, shape: &Shape<'a>) {
        match self.out_of_budget() {
            true => self.note_out_of_budget(shape.span),
            false => self.note_skipped(
                shape.span,
                "what this loop changes could not be told, so all that it names counts as unknown",
            ),
        }
        let mut names = Vec::new();
        shape
            .nodes()
            .for_each(|node| collect_names(node, &mut names));
        self.pass_over(&names, shape.span);
        self.escape_names(names, shape.span);
        shape
            .elements
            .iter()
            .for_each(|elements| self.escape_place(&elements.start, true, shape.span));
        self.lose_track(shape.span);
        self.taint(crate::sema::entities::Constness::Unknown);
        self.look_through(shape.body, |this| this.run_loop(shape));
    }
}

impl<'a> Shape<'a> {
    fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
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
    fn span(&self) -> Span {
        match self.declaration {
            Declaration::Variable(variable) => variable.span,
            Declaration::Bindings(bindings) => bindings.span,
            _ => Span::default(),
        }
    }
}

/// The comparison of the stepped variable, as if it stood on the left, and what it is compared with.
fn bound_of<'a>(shape: &Shape<'a>) -> Option<(Op, &'a Expr)> {
    let name = first_step(shape.step?)?.0.simple_name();
    let ExprKind::Binary(operator, left, right) = &shape.condition?.kind else {
        return None;
    };
    match *operator {
        _ if left.simple_name() == name => Some((*operator, right)),
        _ if right.simple_name() != name => None,
        Op::Less => Some((Op::Greater, left)),
        Op::Greater => Some((Op::Less, left)),
        Op::LessEqual => Some((Op::GreaterEqual, left)),
        Op::GreaterEqual => Some((Op::LessEqual, left)),
        other => Some((other, left)),
    }
}

fn first_step(step: &Expr) -> Option<(&Expr, bool, Option<&Expr>)> {
    match &step.kind {
        ExprKind::Binary(Op::Comma, first, _) => first_step(first),
        _ => stepped(step),
    }
}

/// For `x++` or `x -= n`: the target, whether it rises, and the amount unless it is one.
fn stepped(expr: &Expr) -> Option<(&Expr, bool, Option<&Expr>)> {
    use UnaryOperator::*;
    match &expr.kind {
        ExprKind::Unary(PreIncrement | PostIncrement, target) => Some((target, true, None)),
        ExprKind::Unary(PreDecrement | PostDecrement, target) => Some((target, false, None)),
        ExprKind::Assign(Some(operator @ (Op::Add | Op::Subtract)), target, amount) => {
            Some((target, *operator == Op::Add, Some(amount)))
        }
        _ => None,
    }
}
