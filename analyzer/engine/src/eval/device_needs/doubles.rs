//! Which uses of `double` in a kernel are left after optimisation, and so need `fp64`.
//!
//! DPC++ 2025.3 at `-O2` folds constants, and does one operation or comparison in `float` where
//! both operands fit: `x * 2.0` and `x < 0.5` need no `fp64`, while `x * 0.1` and `x * 0.5 + 1.0`
//! do. Where a value's past is unknown, it counts as the narrowest that it may be.

use syclcheck_front::options::Aspect;
use syclcheck_front::syntax::ast::{
    Arguments, BinaryOperator as Op, Builtin, Expr, ExprKind, UnaryOperator,
};
use syclcheck_graph::{RegionKind, Target};

use crate::eval::Evaluator;
use crate::library::Class;
use crate::machine::value::{Form, Operand, Place, Value};
use crate::models::Width::{self, *};
use crate::sema::entities::{Constness, Entity};
use crate::sema::types::Type;

/// An expression that has been evaluated.
#[derive(Clone, Copy)]
struct Seen {
    width: Width,
    is_double: bool,
}

struct Watcher<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    expr: &'a Expr,
}

pub(super) fn watch<'a>(evaluator: &mut Evaluator<'a>, expr: &'a Expr, operand: &Operand) {
    let cells = evaluator.machine.store.mark().cells;
    let log = &mut evaluator.launches.contracts.aspects;
    log.first_own_cell.get_or_insert(cells);
    let is_double = holds_double(evaluator, operand.ty);
    let width = Watcher { evaluator, expr }.width(operand, is_double);
    let log = &mut evaluator.launches.contracts.aspects;
    log.expressions.insert(address(expr), (width, is_double));
}

/// The width of an expression's value, once it is converted to the type.
pub(super) fn converted(evaluator: &mut Evaluator, expr: &Expr, to: Builtin) -> Width {
    let Seen { width, is_double } = seen(evaluator, expr);
    match width {
        _ if to == Builtin::Double => width,
        ExactConstant | Constant => ExactConstant,
        Rounded if is_double && to.is_integer() => {
            need(evaluator, expr);
            at_run_time(Type::of(to))
        }
        _ => at_run_time(Type::of(to)),
    }
}

fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr) as usize
}

/// What was not evaluated, as an untaken arm, adds nothing.
fn seen(evaluator: &Evaluator, expr: &Expr) -> Seen {
    let known = evaluator
        .launches
        .contracts
        .aspects
        .expressions
        .get(&address(expr));
    let (width, is_double) = known.copied().unwrap_or((ExactConstant, false));
    Seen { width, is_double }
}

fn need(evaluator: &mut Evaluator, expr: &Expr) -> Width {
    let site = evaluator.machine.site(expr.span);
    evaluator.launches.contracts.aspects.add(Aspect::Fp64, site);
    Wide
}

fn holds_double(evaluator: &Evaluator, ty: Type) -> bool {
    let types = &evaluator.sema.types;
    let number = match types.library_class(ty) {
        Some(Class::Vec | Class::Marray | Class::Complex | Class::AtomicRef) => {
            types.type_argument(ty, 0)
        }
        _ => ty,
    };
    number.builtin() == Some(Builtin::Double)
}

fn at_run_time(ty: Type) -> Width {
    match ty.builtin() {
        Some(builtin) if builtin.is_integer() && builtin.bytes() > 2 => Integer,
        _ => Narrow,
    }
}

fn is_constant(width: Width) -> bool {
    width <= Constant
}

fn of_constant(value: &Value, is_double: bool) -> Width {
    match *value {
        Value::Float(value) if is_double && f64::from(value as f32) != value => Constant,
        Value::Unknown if is_double => Constant,
        _ => ExactConstant,
    }
}

impl<'a> Watcher<'_, 'a> {
    fn seen(&self, expr: &Expr) -> Seen {
        seen(self.evaluator, expr)
    }

    fn need(&mut self) -> Width {
        need(self.evaluator, self.expr)
    }

    fn value(&self, operand: &Operand) -> Value {
        match (&operand.form, operand.cell()) {
            (Form::Value(value), _) => value.clone(),
            (_, Some(cell)) => self.evaluator.machine.store[cell].value.clone(),
            _ => Value::Unknown,
        }
    }

    fn width(&mut self, operand: &Operand, is_double: bool) -> Width {
        let constant = of_constant(&self.value(operand), is_double);
        let width = match &self.expr.kind {
            ExprKind::Integer(..) | ExprKind::Float(..) | ExprKind::SizeOf(_) => return constant,
            ExprKind::Parenthesized(inner)
            | ExprKind::Unary(UnaryOperator::Minus | UnaryOperator::Plus, inner) => {
                return self.seen(inner).width;
            }
            ExprKind::Unary(UnaryOperator::AddressOf, inner) => {
                self.evaluator
                    .launches
                    .contracts
                    .aspects
                    .retract(inner.span);
                Narrow
            }
            ExprKind::Binary(Op::Comma, _, right) => return self.seen(right).width,
            ExprKind::Binary(Op::And | Op::Or, ..) => Narrow,
            ExprKind::Binary(operator, left, right) => {
                self.operation(*operator, self.seen(left), self.seen(right))
            }
            ExprKind::Assign(operator, left, right) => {
                self.assignment(*operator, left, right, operand)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                match self.seen(then).width.max(self.seen(otherwise).width) {
                    width if is_constant(self.seen(condition).width) => width,
                    width => width.max(Narrow),
                }
            }
            ExprKind::Cast(_, inner) => return self.cast(inner, operand),
            ExprKind::Construct(_, given) if let [only] = &given.values[..] => {
                return self.cast(only, operand);
            }
            ExprKind::Call(callee, given) => self.call(callee, given, operand, is_double),
            ExprKind::Name(name) => match self.evaluator.lookup(name) {
                Entity::Local(local) if local.constness == Constness::Constant => return constant,
                Entity::Local(_) | Entity::Field(..) => return self.object(operand, is_double),
                // A kernel can name no global but a constant.
                _ => return constant,
            },
            ExprKind::Member { .. }
            | ExprKind::Subscript(..)
            | ExprKind::Unary(UnaryOperator::Dereference, _) => {
                return self.object(operand, is_double);
            }
            _ => Narrow,
        };
        match width {
            _ if is_constant(width) => constant,
            _ if is_double => width,
            _ => at_run_time(operand.ty),
        }
    }

    /// A variable, a member or an element.
    fn object(&mut self, operand: &Operand, is_double: bool) -> Width {
        let (machine, log) = (
            &self.evaluator.machine,
            &self.evaluator.launches.contracts.aspects,
        );
        let Some(kernel) = &machine.command else {
            return Narrow;
        };
        let is_given = match (operand.as_place(), operand.cell()) {
            (_, Some(cell)) if let Some(&width) = log.variables.get(&cell) => return width,
            (_, Some(cell)) => {
                (kernel.first_cell..log.first_own_cell.unwrap_or(0)).contains(&cell.0)
            }
            (Some(Place::Memory(location)), _) => match location.target {
                Target::Region(id) => machine.graph[id].kind != RegionKind::Variable,
                Target::Accessor(_) => true,
            },
            (place, _) => place.is_some(),
        };
        match is_given {
            true if is_double => self.need(),
            false if machine.is_concrete(operand) => of_constant(&self.value(operand), is_double),
            _ => at_run_time(operand.ty),
        }
    }

    fn operation(&mut self, operator: Op, left: Seen, right: Seen) -> Width {
        let (least, most) = (left.width.min(right.width), left.width.max(right.width));
        if is_constant(most) || !(left.is_double || right.is_double) {
            return most;
        }
        let is_equality = matches!(operator, Op::Equal | Op::NotEqual);
        match (least, most) {
            (_, Wide) => Wide,
            (ExactConstant | Narrow, Narrow) => Rounded,
            // These become a constant, or a comparison of integers.
            (Constant, Narrow) if is_equality => Narrow,
            (ExactConstant | Constant, Integer) if operator.compares() => Narrow,
            _ => self.need(),
        }
    }

    fn assignment(
        &mut self,
        operator: Option<Op>,
        left: &Expr,
        right: &Expr,
        target: &Operand,
    ) -> Width {
        let (mut old, new) = (self.seen(left), self.seen(right));
        if !old.is_double {
            old.width = at_run_time(target.ty);
        }
        let width = operator.map_or(new.width, |operator| self.operation(operator, old, new));
        let is_integer = target.ty.builtin().is_some_and(Builtin::is_integer);
        let is_carried = old.is_double && self.evaluator.machine.control.is_widened(target.cell());
        // An integer takes all the digits, and so does the next turn of a sum.
        let width = match width {
            Rounded if is_integer && new.is_double || is_carried && operator.is_some() => {
                self.need()
            }
            _ => width,
        };
        if let Some(cell) = target.cell().filter(|_| old.is_double) {
            // Another path may leave the old value.
            let log = &mut self.evaluator.launches.contracts.aspects;
            log.variables.insert(cell, width.max(Narrow));
        }
        width
    }

    fn cast(&mut self, inner: &Expr, result: &Operand) -> Width {
        match result.ty.builtin() {
            Some(to) => converted(self.evaluator, inner, to),
            None => self.seen(inner).width.min(Narrow),
        }
    }

    fn call(
        &mut self,
        callee: &'a Expr,
        given: &Arguments,
        result: &Operand,
        is_double: bool,
    ) -> Width {
        let widths = Vec::from_iter(given.values.iter().map(|it| self.seen(it).width));
        let most = widths.iter().copied().max().unwrap_or(ExactConstant);
        let ExprKind::Name(name) = &callee.kind else {
            return Narrow;
        };
        let function = match self.evaluator.lookup(name) {
            entity
                if entity.is_type()
                    && let [only] = &given.values[..] =>
            {
                return self.cast(only, result);
            }
            Entity::Local(_) | Entity::Field(..) => return Narrow,
            _ if is_constant(most) => return most,
            Entity::Library(item, _) if is_double => item,
            _ => return Narrow,
        };
        let is_small_power = || {
            let exponent = given.values.get(1).map(|it| &it.kind);
            !matches!(exponent, Some(ExprKind::Integer(3.., _)))
                && matches!(widths[..], [Narrow, ExactConstant])
        };
        match function.name {
            _ if most == Wide => Wide,
            "move" | "forward" | "min" | "max" | "clamp" | "fpga_reg" | "get" => most,
            _ if function.is_sycl() => self.need(),
            // The optimiser knows the standard's functions, and has `float` forms of these.
            "sqrt" | "fabs" | "abs" | "floor" | "ceil" | "round" | "trunc" | "rint" | "fmin"
            | "fmax" | "copysign"
                if most == Narrow =>
            {
                Rounded
            }
            "pow" if is_small_power() => Rounded,
            _ => self.need(),
        }
    }
}
