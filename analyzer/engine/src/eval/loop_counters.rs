//! Recognises the variable that counts a loop's iterations.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    BinaryOperator as Op, Expr, ExprKind, StatementKind, Symbol, UnaryOperator,
};
use syclcheck_graph::size::Size;

use super::Evaluator;
use super::loop_summary::Summary;
use super::loop_trends::{self, Carried};
use super::loops::{Counter, Shape};
use crate::machine::Execution;
use crate::machine::value::{CellId, Value};
use crate::sema::entities::Entity;

/// The loop's comparison, normalised to have the counter on the left, and its bound.
fn bound_of<'a>(shape: &Shape<'a>, step: &Expr) -> Option<(Op, &'a Expr)> {
    let name = first_step(step)?.0.simple_name();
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

/// In a `while` loop, the statement that steps the variable of its test by a literal.
fn step_in_body<'a>(shape: &Shape<'a>) -> Option<&'a Expr> {
    let (StatementKind::Block(block), false) = (&shape.body.kind, shape.tests_last) else {
        return None;
    };
    let is_literal = |amount: &Expr| matches!(amount.kind, ExprKind::Integer(..));
    block.statements.iter().find_map(|statement| {
        let StatementKind::Expression(step) = &statement.kind else {
            return None;
        };
        let (target, _, amount) = stepped(step)?;
        target.simple_name()?;
        bound_of(shape, step)?;
        amount.is_none_or(is_literal).then_some(step)
    })
}

pub(super) fn first_step(step: &Expr) -> Option<(&Expr, bool, Option<&Expr>)> {
    match &step.kind {
        ExprKind::Binary(Op::Comma, first, _) => first_step(first),
        _ => stepped(step),
    }
}

/// For `x++` or `x -= n`: the target, whether it increases, and the amount unless that is 1.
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

fn assigned_names(shape: &Shape) -> Rc<[Symbol]> {
    let mut names = FxHashSet::default();
    for node in shape.nodes() {
        node.walk(&mut |node| {
            let target = match node {
                Node::Expr(Expr {
                    kind: ExprKind::Assign(_, target, _),
                    ..
                }) => Some(&**target),
                Node::Expr(expr) => stepped(expr).map(|(target, ..)| target),
                _ => None,
            };
            names.extend(target.and_then(Expr::simple_name));
            true
        });
    }
    names.into_iter().collect()
}

impl<'a> Evaluator<'a> {
    /// The numeric variables that the loop visibly assigns. Knowing them in advance saves one
    /// attempt at a summary.
    pub(super) fn assigned_cells(&mut self, shape: &Shape<'a>) -> Vec<CellId> {
        let known = self.memos.loops.assigned_names.entry(shape.key());
        let names = known.or_insert_with(|| assigned_names(shape)).clone();
        let mut cells: Vec<_> = names
            .iter()
            .filter_map(|&name| self.variable_cell(name))
            .collect();
        cells.retain(|&cell| {
            self.machine.store[cell].ty.builtin().is_some()
                && !self.machine.store[cell].ty.is_const()
        });
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    fn variable_cell(&mut self, name: Symbol) -> Option<CellId> {
        match self.find(name)? {
            Entity::Local(local) => {
                let referee = self.sema.types.referee(local.ty);
                let place = self.machine.place_of(&local).clone();
                self.machine().tracked_cell(&place, referee)
            }
            _ => None,
        }
    }

    pub(super) fn counter(&mut self, shape: &Shape<'a>) -> Option<Counter<'a>> {
        if let Some(elements) = &shape.elements {
            return Some(Counter {
                cell: None,
                start: Size::default(),
                step: Size::from(1),
                turns: elements.count.clone(),
                fixed: Vec::new(),
            });
        }
        let is_planned = self.machine.planning.is_on && self.machine.command.is_none();
        let step = shape
            .step
            .or_else(|| is_planned.then(|| step_in_body(shape))?)?;
        let (target, rises, amount) = first_step(step)?;
        let cell = self
            .variable_cell(target.simple_name()?)
            .filter(|&cell| self.machine.store[cell].ty.builtin().is_some())?;
        let Value::Integer(start) = self.machine().cell_value(cell, shape.span) else {
            return None;
        };
        let (operator, bound) = bound_of(shape, step)?;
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

    pub(super) fn carried(&self, cell: CellId) -> Option<Carried> {
        Carried::of(&self.machine, cell)
    }

    /// The values that a kernel's loop leaves in its loop-carried integers.
    pub(super) fn follow_trends(
        &mut self,
        shape: &Shape<'a>,
        carried: &[Carried],
        summary: &Summary,
        first_symbol: u32,
    ) -> Vec<(CellId, Value)> {
        if self.machine.command.is_none() {
            return Vec::new();
        }
        loop_trends::follow(carried, summary, first_symbol, || {
            self.machine().sandbox(Execution::Live, |this| {
                this.in_block(shape.span, |this| this.loop_test(shape))
            })
        })
    }

    /// The value of an expression that gives the same integer each time.
    pub(super) fn steady_integer(&mut self, expr: &'a Expr) -> Option<Size> {
        let once = |this: &mut Self| {
            let operand = this.evaluate(expr);
            this.sema()
                .arithmetic_type(operand.ty)
                .is_none_or(|it| it.is_integer())
                .then(|| this.integer(&operand))
        };
        let (first, second) = self
            .machine()
            .sandbox(Execution::Live, |this| (once(this), once(this)));
        first.filter(|first| Some(first) == second.as_ref())
    }
}
