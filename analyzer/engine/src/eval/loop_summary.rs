//! Summarises a loop: runs its body once, from a state that is widened to represent any iteration.

use syclcheck_front::source::Span;
use syclcheck_graph::size::{Size, Variable, VariableKind};
use syclcheck_graph::{
    CarriedPointer, Condition, Guard, Likeness, Loop as LoopStep, RegionKind, Step,
};

use super::Evaluator;
use super::lambdas::collect_names;
use super::loop_trends::Carried;
use super::loops::{Counter, Shape};
use crate::ledger::Metered;
use crate::machine::value::{CellId, Place, Value};
use crate::machine::{View, fold_loop, repeat_pipe_uses};

/// How many times the body is run again with more of its variables unknown.
const MAX_ATTEMPTS: usize = 5;

/// The result of running the body once for an arbitrary iteration.
pub(super) struct Summary {
    steps: Vec<Step>,
    pub counter: Variable,
    pub turns: Option<Size>,
    pub cut_short: bool,
    pub never_repeats: bool,
    /// What an iteration leaves in the cells that it assigns.
    pub changes: Vec<(CellId, Value)>,
    /// The guards at the start and at the end of an iteration.
    pub entry: Guard,
    pub exit: Guard,
}

enum NoSummary {
    /// Widening reached no fixed point.
    Unsteady,
    /// The loop submits commands and reassigns known pointers, whose values only its first
    /// iteration can use.
    LosesPointers,
}

impl<'a> Evaluator<'a> {
    pub(super) fn summarize(&mut self, shape: &Shape<'a>) {
        let may_peel = self.machine.command.is_none()
            && !self.machine.planning.is_on
            && self.machine.path.range_count() == 0
            && shape.elements.is_none()
            && shape.declaration.is_none()
            && self.may_unroll();
        self.summarize_turns(shape, may_peel);
    }

    /// Peels the loop: runs the first iteration separately from the others.
    fn peel(&mut self, shape: &Shape<'a>) {
        let goes_on = match shape.tests_last {
            true => Value::boolean(true),
            false => self.in_block(shape.span, |this| this.loop_test(shape)),
        };
        self.machine().branch(&goes_on, shape.span, |this, taken| {
            if taken {
                this.any_turn(shape, &Size::default(), false);
            }
            if taken && !this.machine.path.dead {
                this.summarize_turns(shape, false);
            }
            Value::Empty
        });
    }

    fn summarize_turns(&mut self, shape: &Shape<'a>, may_peel: bool) {
        let (first_symbol, first_region) = (Variable::next_number(), self.machine.regions.len());
        let (counter, outer) = (self.counter(shape), self.machine.control.widened.len());
        let (parted, mut first_values, mut carried) = (self.machine.parting(), vec![], vec![]);
        for cell in self.assigned_cells(shape) {
            first_values.push((cell, self.machine.store[cell].value.clone()));
            let integer = self.carried(cell);
            self.widen(
                cell,
                integer.as_ref().map_or(Value::Unknown, Carried::value),
            );
            carried.extend(integer);
        }
        // For transfer plans: the counter's final value, unless the loop turns out to be irregular.
        let last = (counter.as_ref())
            .filter(|it| self.machine.planning.is_on && it.turns.value().is_some())
            .and_then(|it| Some((it.cell?, &it.start + &(&it.step * &it.turns))));
        let has_plain_test = counter.is_none() && shape.condition.is_some();
        let summary = self.find_summary(shape, counter, may_peel);
        let mut left = Vec::new();
        if has_plain_test {
            self.machine.hide_starts(&first_values);
        }
        if let Ok(summary) = &summary {
            (self.machine).hide_turn(&summary.exit, &summary.changes, &parted);
            left = self.follow_trends(shape, &carried, summary, first_symbol);
            left.extend(summary.changes.iter().filter_map(|(cell, value)| {
                let (values, guards) = (std::slice::from_ref(value), [&summary.exit]);
                Some((
                    *cell,
                    self.machine.optional_input(values, &guards, &parted)?,
                ))
            }));
        }
        for cell in self.machine.control.widened.split_off(outer) {
            if !self.machine().settle_swapped(cell, shape.span)
                && self.stands_for_a_turn(&self.machine.store[cell].value, first_region)
            {
                self.machine.store.set(cell, Value::Unknown);
            }
        }
        for (cell, value) in left {
            let value = self.machine().named(value, &Place::Cell(cell));
            self.machine.store.set(cell, value);
        }
        let Summary {
            mut steps,
            counter,
            turns,
            cut_short,
            ..
        } = match summary {
            Ok(summary) => summary,
            Err(NoSummary::Unsteady) => return self.skip_loop(shape),
            Err(NoSummary::LosesPointers) => {
                for (cell, value) in first_values {
                    self.machine.store.set(cell, value);
                }
                return self.peel(shape);
            }
        };
        if let Some((cell, value)) = last.filter(|_| turns.is_some() && !cut_short)
            && let Some(ty) = self.machine.store[cell].ty.builtin()
        {
            let value = Value::Integer(crate::machine::wrapped(&value, ty));
            self.machine.store.set(cell, value);
        }
        let is_counted = turns.as_ref().is_some_and(|turns| {
            !turns.iterates() || self.machine.command.is_some() && !self.varies_in_command(turns)
        });
        if self.machine.command.is_some() {
            repeat_pipe_uses(&mut steps, turns.as_ref().filter(|_| is_counted));
        }
        match fold_loop(steps, &counter, is_counted, cut_short) {
            Ok(flat) => self.machine.steps.extend(flat),
            Err(body) => self.machine.steps.push(Step::Loop(LoopStep {
                count: turns,
                counter,
                first_symbol,
                body,
                site: self.machine.site(shape.span),
            })),
        }
        if cut_short {
            self.machine.restrict(Condition::Unknown);
            self.machine.hide_lost_under(&Value::Unknown);
        }
        if shape.is_endless() {
            self.machine.stop(true, shape.span);
        } else if has_plain_test && !self.machine.path.dead {
            // The test that ends the loop reads what the last iteration has written.
            self.in_block(shape.span, |this| this.loop_test(shape));
        }
    }

    /// Whether a widened cell's value represents the start of an arbitrary iteration, and so is
    /// invalid after the loop.
    fn stands_for_a_turn(&self, value: &Value, first_region: usize) -> bool {
        let region = match value {
            Value::Integer(_) | Value::Index(_) => return true,
            Value::Pointer(place) | Value::View(place, _) => place.region(),
            &Value::Container(region) => Some(region),
            _ => None,
        };
        region.is_some_and(|id| {
            let region = &self.machine.graph[id];
            id.0 >= first_region
                && region.kind == RegionKind::Unknown
                && !matches!(region.likeness, Likeness::OneOf(_))
        })
    }

    /// Whether an iteration changes a cell that currently points to an allocation.
    fn repoints(&self, cell: CellId, after: &Value) -> bool {
        let region = |value: &Value| match value {
            Value::Pointer(place) => place.region(),
            _ => None,
        };
        region(&self.machine.store[cell].value).is_some_and(|before| {
            let kind = self.machine.graph[before].kind;
            matches!(kind, RegionKind::Usm(_) | RegionKind::Heap) && region(after) != Some(before)
        })
    }

    fn varies_in_command(&self, size: &Size) -> bool {
        self.machine
            .command
            .as_ref()
            .is_some_and(|command| size.has_symbol_since(command.first_symbol))
    }

    fn widen(&mut self, cell: CellId, value: Value) {
        self.machine.store.set(cell, value);
        self.machine.control.widened.push(cell);
    }

    /// Runs the body until the state at its start covers the state at its end.
    fn find_summary(
        &mut self,
        shape: &Shape<'a>,
        mut counter: Option<Counter<'a>>,
        may_peel: bool,
    ) -> Result<Summary, NoSummary> {
        let first_cell = self.machine.store.mark().cells;
        for attempt in 0..MAX_ATTEMPTS {
            let (launches, index) = (
                self.launches.records.len(),
                Variable::fresh(VariableKind::Iteration),
            );
            let calls = self.agenda.entry_points.repeats.mark();
            let exposed = std::mem::replace(&mut self.machine.handles.oldest_exposed, u32::MAX);
            let (commands, start) = (
                self.machine.graph.commands.len(),
                self.machine.begin_trial(),
            );
            self.machine.path.iterate(
                index.clone(),
                counter
                    .as_ref()
                    .map_or_else(Size::unknown_count, |it| it.turns.clone()),
                View::Independent,
            );
            self.machine
                .restrict(Condition::Turn(index.clone(), Default::default()));
            let guard = self.machine.path.guard.clone();
            let position = Size::from(index.clone());
            let at = |counter: &Counter, turn: &Size| {
                Value::Integer(&counter.start + &(&counter.step * turn))
            };
            if let Some((counter, cell)) = counter.as_ref().and_then(|it| Some((it, it.cell?))) {
                self.machine.store.set(cell, at(counter, &position));
            }
            self.any_turn(shape, &position, true);
            let mut changes = if self.machine.path.dead {
                Vec::new()
            } else {
                self.machine.store.changes(start.mark)
            };
            // Unseen code has kept the locals of an earlier attempt, which no iteration can name.
            let store = &self.machine.store;
            changes.retain(|&(cell, _)| store[cell].born < first_cell || !store[cell].is_kept);
            let counts = counter.as_ref().is_none_or(|counter| {
                self.machine.path.dead
                    || counter.cell.is_none_or(|cell| {
                        self.machine.store[cell].value == at(counter, &(&position + &Size::from(1)))
                    }) && counter
                        .fixed
                        .iter()
                        .all(|(expr, before)| self.steady_integer(expr).as_ref() == Some(before))
            });
            let cut_short = self.machine.jumped_since(&start);
            let ends_in_first_turn = self.machine.path.dead;
            let exit = self.machine.path.guard.clone();
            let steps = self.machine.end_trial(&start);
            // After an iteration submits a command, the next one reads more than the writes before
            // the loop.
            let hid_reads =
                self.machine.graph.commands.len() > commands && self.machine.path.knows_writes();
            if hid_reads {
                self.machine.path.forget_writes();
            }
            let sees_more = hid_reads || self.machine.handles.oldest_exposed < start.mark.cells;
            self.machine.handles.oldest_exposed = self.machine.handles.oldest_exposed.min(exposed);
            if may_peel
                && attempt == 0
                && self.machine.graph.commands.len() > commands
                && changes
                    .iter()
                    .any(|(cell, after)| self.repoints(*cell, after))
            {
                self.machine.discard_jumps(&start);
                self.models().forget_launch_facts(launches);
                self.agenda.entry_points.repeats.discard_since(calls);
                return Err(NoSummary::LosesPointers);
            }
            let mut lost = Vec::new();
            if self.cover(changes.clone(), attempt > 0, &mut lost, shape.span)
                && counts
                && !sees_more
            {
                if let Some(counter) = counter
                    .as_ref()
                    .filter(|_| !cut_short && !ends_in_first_turn)
                {
                    guard.set_turns(counter.turns.clone());
                }
                let first = self.machine.steps.len();
                self.machine.steps.extend(steps);
                lost.iter()
                    .for_each(|value| self.machine().escape(value, shape.span));
                return Ok(Summary {
                    steps: self.machine.steps.split_off(first),
                    counter: index,
                    turns: counter.map(|it| it.turns),
                    cut_short,
                    never_repeats: ends_in_first_turn,
                    changes,
                    entry: guard,
                    exit,
                });
            }
            self.machine.discard_jumps(&start);
            self.models().forget_launch_facts(launches);
            self.agenda.entry_points.repeats.discard_since(calls);
            counter = counter.filter(|_| counts);
        }
        Err(NoSummary::Unsteady)
    }

    /// Widens the cells that an iteration changed. Returns true if they were all wide enough
    /// already; `lost` then holds what an iteration leaves in them.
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
            let before = self.machine.store[cell].value.clone();
            // A value that is passed along a chain of cells would otherwise take one attempt for
            // each cell.
            if before == after
                && !(hurry
                    && self.machine.store[cell].ty.builtin().is_some()
                    && !self.machine.control.widened.contains(&cell))
            {
                continue;
            }
            let is_wide = self.machine.control.widened.contains(&cell);
            self.note_carried_pointer(cell, &before, &after);
            let mut differing = Vec::new();
            let joined = match (&before, &after) {
                _ if before == after => Value::Unknown,
                (Value::Record(_), Value::Record(_)) => {
                    differing.extend([before.clone(), after]);
                    Value::Unknown
                }
                _ => self.machine.join(before.clone(), after, &mut differing),
            };
            if joined == before && is_wide
                || is_wide && joined == Value::Unknown && self.is_stand_in(&before)
                || before == Value::Unknown
                    && joined == Value::Unknown
                    && self.machine.store[cell].ty.is_unknown()
            {
                lost.extend(differing);
            } else {
                covered = false;
                self.widen(cell, joined);
                dropped.extend(differing.into_iter().filter(|value| *value == before));
            }
        }
        dropped
            .iter()
            .for_each(|value| self.machine().escape(value, span));
        covered
    }

    /// Records a loop-carried pointer for `usm-leak`. An iteration that reads an unknown variable
    /// leaves a stand-in there.
    fn note_carried_pointer(&mut self, cell: CellId, before: &Value, after: &Value) -> Option<()> {
        let variable = &self.machine.store[cell];
        let is_private = !(variable.external || variable.has_escaped || variable.region.is_some());
        let (Value::Pointer(after), true) = (after, is_private) else {
            return None;
        };
        self.machine.graph[after.region()?].carried_over = Some(match before {
            Value::Unknown => CarriedPointer::Unread,
            Value::Pointer(before) => CarriedPointer::As(before.region()?),
            _ => return None,
        });
        Some(())
    }

    /// Whether the value is a stand-in for an unknown one.
    fn is_stand_in(&self, value: &Value) -> bool {
        match value {
            &Value::Pointer(Place::Cell(cell)) => {
                let cell = &self.machine.store[cell];
                cell.external && cell.declared.is_none()
            }
            Value::Pointer(place) => {
                place
                    .region()
                    .is_some_and(|region| self.machine.graph[region].external)
                    && matches!(place, Place::Memory(it) if it.offset.is_some())
            }
            _ => true,
        }
    }

    /// Gives up on the loop, and lets all that it names escape.
    pub(super) fn skip_loop(&mut self, shape: &Shape<'a>) {
        match self.out_of_budget() {
            true => self.note_out_of_budget(shape.span),
            false => self.note_skipped(
                shape.span,
                "what this loop changes could not be determined, so all that it names counts as unknown",
            ),
        }
        let mut names = Vec::new();
        shape
            .nodes()
            .for_each(|node| collect_names(node, &mut names));
        let elements = shape.elements.as_ref().map(|it| it.start.clone());
        self.skip_text(&names, elements, shape.span);
        self.visit_untaken(shape.body, |this| this.visit_loop_once(shape));
    }
}
