//! Which uses of `double` in a kernel survive optimisation, and so need `fp64`.
//!
//! DPC++ 2025.3 at `-O2` folds constants, and does one operation or comparison in `float` if both
//! operands fit: `x * 2.0` and `x < 0.5` need no `fp64`, while `x * 0.1` and `x * 0.5 + 1.0` do. A
//! value of unknown origin counts as the narrowest that it may be.

use syclcheck_front::options::Aspect;
use syclcheck_front::syntax::ast::{
    Arguments, BinaryOperator as Op, Builtin, Expr, ExprKind, UnaryOperator,
};
use syclcheck_graph::{RegionKind, Target};

use super::folding::{self, calls};
use crate::eval::Evaluator;
use crate::library::Class;
use crate::machine::value::{Form, Operand, Place, Value};
use crate::models::Seen;
use crate::models::Width::{self, *};
use crate::sema::entities::{Constness, Entity};
use crate::sema::types::Type;

/// The exponents for which `std::pow` becomes at most one operation.
const SIMPLE_POWERS: [f64; 5] = [-1.0, 0.0, 0.5, 1.0, 2.0];

struct Watcher<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    expr: &'a Expr,
}

pub(super) fn watch<'a>(evaluator: &mut Evaluator<'a>, expr: &'a Expr, operand: &Operand) {
    let cells = evaluator.machine.store.mark().cells;
    let log = &mut evaluator.launches.contracts.aspects;
    log.first_own_cell.get_or_insert(cells);
    if let (ExprKind::Name(_), Some(cell)) = (&expr.kind, operand.cell()) {
        log.note_read(cell, expr.span);
    }
    let is_double = holds_double(evaluator, operand.ty);
    let is_number = is_double
        || evaluator.sema().arithmetic_type(operand.ty).is_some()
        || matches!(
            evaluator.sema.types.library_class(operand.ty),
            Some(Class::Number(_))
        );
    let mut watcher = Watcher { evaluator, expr };
    let width = watcher.width(operand, is_double);
    let value = number(&watcher.value(operand)).filter(|_| is_constant(width));
    let is_whole = folding::is_whole(evaluator, expr, operand.ty, value);
    let log = &mut evaluator.launches.contracts.aspects;
    log.latest = address(expr);
    log.expressions.insert(
        log.latest,
        Seen {
            width,
            is_double,
            is_number,
            is_whole,
            value,
        },
    );
}

/// The width of an expression's value, once it is converted to the type.
pub(super) fn converted(evaluator: &mut Evaluator, expr: &Expr, to: Builtin) -> Width {
    let Seen {
        width,
        is_double,
        is_whole,
        ..
    } = seen(evaluator, expr);
    if to == Builtin::Void || is_double && is_whole && to.is_integer() {
        retract(evaluator, expr);
    }
    match width {
        _ if to == Builtin::Double => width,
        ExactConstant | Constant => ExactConstant,
        Rounded if is_double && !is_whole && to.is_integer() => {
            need(evaluator, expr);
            at_run_time(Type::of(to))
        }
        _ => at_run_time(Type::of(to)),
    }
}

fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr) as usize
}

/// An expression that was not evaluated, such as an untaken arm, adds no width.
pub(super) fn seen(evaluator: &Evaluator, expr: &Expr) -> Seen {
    let expressions = &evaluator.launches.contracts.aspects.expressions;
    expressions.get(&address(expr)).copied().unwrap_or(Seen {
        width: ExactConstant,
        is_double: false,
        is_number: false,
        is_whole: false,
        value: None,
    })
}

fn need(evaluator: &mut Evaluator, expr: &Expr) -> Width {
    let site = evaluator.machine.site(expr.span);
    evaluator.launches.contracts.aspects.add(Aspect::Fp64, site);
    Wide
}

fn retract(evaluator: &mut Evaluator, expr: &Expr) {
    evaluator
        .launches
        .contracts
        .aspects
        .retract_within(expr.span);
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
        Some(builtin) if builtin.is_integer() => Convertible,
        _ => Narrow,
    }
}

fn is_constant(width: Width) -> bool {
    width <= Constant
}

/// The width of a value that the program picks from several at run time.
fn chosen(width: Width) -> Width {
    match width {
        ExactConstant => Narrow,
        Constant => Convertible,
        _ => width,
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        &Value::Float(value) => Some(value),
        Value::Integer(size) => Some(size.value()? as f64),
        Value::Fraction(parts) => Some(parts[0].value()? as f64 / parts[1].value()? as f64),
        _ => None,
    }
}

fn of_constant(value: &Value, is_double: bool) -> Width {
    match !is_double || number(value).is_some_and(|it| f64::from(it as f32) == it) {
        true => ExactConstant,
        false => Constant,
    }
}

/// Whether the constant leaves the other operand unchanged, except for its sign.
fn is_neutral(operator: Op, constant: Seen, is_right: bool) -> bool {
    constant.value.is_some_and(|value| match operator {
        Op::Add | Op::Subtract => value == 0.0,
        Op::Multiply => value.abs() == 1.0,
        Op::Divide => is_right && value.abs() == 1.0,
        _ => false,
    })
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
            ExprKind::Binary(operator, left, right)
                if operator.compares()
                    && [left, right].iter().all(|it| self.seen(it).is_whole)
                    && [left, right]
                        .iter()
                        .any(|it| self.seen(it).is_double && !is_constant(self.seen(it).width)) =>
            {
                retract(self.evaluator, self.expr);
                Narrow
            }
            ExprKind::Binary(..)
                if is_double && folding::folds_to_one_operation(self.evaluator, self.expr) =>
            {
                retract(self.evaluator, self.expr);
                Rounded
            }
            ExprKind::Binary(operator, left, right) => {
                self.operation(*operator, self.seen(left), self.seen(right))
            }
            ExprKind::Assign(operator, left, right) => {
                self.assignment(*operator, left, right, operand)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                match self.seen(then).width.max(self.seen(otherwise).width) {
                    width if is_constant(self.seen(condition).width) => width,
                    width => chosen(width),
                }
            }
            ExprKind::Cast(_, inner) => return self.cast(inner, operand),
            ExprKind::Construct(_, given) if let [only] = &given.values[..] => {
                return self.cast(only, operand);
            }
            // A `float` holds these limits of `double` exactly.
            ExprKind::Call(_, given)
                if given.values.is_empty() && calls(self.expr, &["epsilon", "infinity"]) =>
            {
                return ExactConstant;
            }
            ExprKind::Call(_, given)
                if let [bits] = &given.values[..]
                    && calls(self.expr, &["bit_cast"]) =>
            {
                self.evaluator.launches.contracts.aspects.retract(bits.span);
                Convertible
            }
            ExprKind::Call(callee, given) => self.call(callee, given, operand, is_double),
            ExprKind::Name(name) => match self.evaluator.lookup(name) {
                Entity::Local(local) if local.constness == Constness::Constant => return constant,
                // The compiler folds a `const double` too.
                Entity::Local(local)
                    if is_double
                        && local.ty.is_const()
                        && number(&self.value(operand)).is_some() =>
                {
                    return constant;
                }
                Entity::Local(_) | Entity::Field(..) => return self.object(operand, is_double),
                // The only globals that a kernel can name are constants.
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

    /// The width of a variable, a member or an element.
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
                    && machine.store[cell].value != Value::Uninitialized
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
        // A class's own operator converts the `double` to whatever it takes.
        if !(left.is_number && right.is_number) {
            return Narrow;
        }
        if is_neutral(operator, left, false) || is_neutral(operator, right, true) {
            return most;
        }
        let is_equality = matches!(operator, Op::Equal | Op::NotEqual);
        // By default, a division by a constant becomes a product with its reciprocal.
        let has_inexact_reciprocal = operator == Op::Divide
            && right
                .value
                .is_some_and(|it| of_constant(&Value::Float(1.0 / it), true) == Constant);
        match (least, most) {
            (_, Wide) => Wide,
            (ExactConstant | Narrow, Narrow) if !has_inexact_reciprocal => Rounded,
            // These become a constant, or a comparison of integers.
            (Constant, Narrow) if is_equality => Narrow,
            (ExactConstant | Constant | Convertible, Convertible) if operator.compares() => Narrow,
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
        let is_integer = target.ty.builtin().is_some_and(Builtin::is_integer);
        let is_whole = operator.map_or(new.is_whole, |it| {
            folding::stays_whole(self.evaluator, it, left, right)
        });
        if is_integer && new.is_double && is_whole {
            retract(self.evaluator, right);
            return Convertible;
        }
        if operator.is_none() && calls(right, &["bit_cast"]) {
            self.evaluator.launches.contracts.aspects.retract(left.span);
        }
        let width = operator.map_or(new.width, |operator| self.operation(operator, old, new));
        let is_carried = old.is_double && self.evaluator.machine.control.is_widened(target.cell());
        // A conversion to an integer needs the full precision, and so does a sum that is carried
        // across iterations.
        let width = match width {
            Rounded if is_integer && new.is_double || is_carried && operator.is_some() => {
                self.need()
            }
            _ => width,
        };
        if let Some(cell) = target.cell().filter(|_| old.is_double) {
            // Another path may leave the old value.
            let log = &mut self.evaluator.launches.contracts.aspects;
            log.variables.insert(cell, chosen(width));
        }
        if let (ExprKind::Name(_), Some(cell), None) = (&left.kind, target.cell(), operator) {
            self.evaluator
                .launches
                .contracts
                .aspects
                .defer(cell, right.span);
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
        let entity = match &callee.kind {
            ExprKind::Name(name) => self.evaluator.lookup(name),
            _ => return self.returned(given, is_double),
        };
        let function = match entity {
            entity
                if entity.is_type()
                    && let [only] = &given.values[..] =>
            {
                return self.cast(only, result);
            }
            Entity::Local(_) | Entity::Field(..) => return self.returned(given, is_double),
            Entity::Library(item, _) if is_double => item,
            _ if is_constant(most) => return most,
            _ => return self.returned(given, is_double),
        };
        let exponent = given.values.get(1).and_then(|it| self.seen(it).value);
        match function.name {
            _ if most == Wide => Wide,
            "move" | "forward" | "fpga_reg" | "get" => most,
            "min" | "max" | "clamp" if is_constant(most) || !function.is_sycl() => most,
            // The optimiser doesn't know SYCL's functions, and folds none.
            _ if function.is_sycl() && !widths.is_empty() => self.need(),
            _ if is_constant(most) => most,
            // The optimiser has `float` forms of these functions.
            "sqrt" | "fabs" | "abs" | "floor" | "ceil" | "round" | "trunc" | "rint"
            | "copysign" | "fmod"
                if most == Narrow =>
            {
                Rounded
            }
            "pow" if most == Narrow && exponent.is_some_and(|it| SIMPLE_POWERS.contains(&it)) => {
                Rounded
            }
            _ => self.need(),
        }
    }

    /// The width of the result of the program's own function, whose `return` was evaluated last.
    fn returned(&self, given: &Arguments, is_double: bool) -> Width {
        let log = &self.evaluator.launches.contracts.aspects;
        let was_run = given.values.iter().all(|it| address(it) != log.latest);
        match log.expressions.get(&log.latest) {
            Some(last) if was_run && is_double && last.is_double => last.width.max(Narrow),
            _ => Narrow,
        }
    }
}
