//! The values of captured constants, rounded as the compiler rounds them.
//!
//! `const double k = 0.4` is captured, since C++ doesn't count it as a constant expression. Clang
//! still folds it into the kernel. The evaluator's floating-point values ignore rounding, so the
//! initializers are computed here.

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    BinaryOperator, Builtin, Declaration, Expr, ExprKind, FunctionBody, Name, Symbol,
    UnaryOperator, Variable,
};
use syclcheck_metadata::{Parameter, Role};

use crate::eval::Evaluator;
use crate::sema::entities::{Callee, Constness, Entity, Local};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Type, TypeKind};

/// The most expressions that are evaluated for one constant, since constants made of others can
/// multiply them.
const MAX_STEPS: u32 = 200;

/// The variables in the bodies searched so far. A macro may give two of them the same span and
/// name.
#[derive(Default)]
pub struct Declarations<'a>(FxHashMap<Callee, FxHashMap<(Span, Symbol), Option<&'a Variable>>>);

/// Sets `constant` on the lambda's own captures.
pub fn note_constants<'a>(
    evaluator: &mut Evaluator<'a>,
    declarations: &mut Declarations<'a>,
    lambda: Type,
    parameters: &mut [Parameter],
) {
    let &TypeKind::Closure(id) = evaluator.sema.types.kind(lambda) else {
        return;
    };
    let scope = evaluator.sema.entities[id].scope;
    let is_own = |it: &&mut Parameter| it.role == Role::Capture && it.path.is_none();
    for parameter in parameters.iter_mut().filter(is_own) {
        let name = Symbol::from(parameter.name.as_str());
        let Some(Entity::Local(local)) = evaluator.sema().find(scope, name, false) else {
            continue;
        };
        let mut folder = Folder {
            evaluator,
            declarations,
            steps: 0,
        };
        let value = folder.local(&local, name, scope);
        parameter.constant = value.map(Number::spelled);
        // An enumeration without a fixed type may be signed here and unsigned in the sidecar.
        if parameter.constant_bits().is_none() {
            parameter.constant = None;
        }
    }
}

#[derive(Clone, Copy)]
enum Number {
    Bool(bool),
    Integer(i128),
    Float(f32),
    Double(f64),
}

impl Number {
    fn converted(self, to: Builtin) -> Option<Number> {
        use Number::*;
        Some(match (self, to) {
            (Bool(value), _) => return Integer(value.into()).converted(to),
            (Float(value), _) => return Double(value.into()).converted(to),
            (Integer(value), Builtin::Bool) => Bool(value != 0),
            (Integer(value), Builtin::Float) => Float(value as f32),
            (Integer(value), Builtin::Double) => Double(value as f64),
            (Integer(value), _) if to.is_integer() => Integer(to.wrap(value)),
            (Double(value), Builtin::Float) if (value as f32).is_finite() => Float(value as f32),
            (Double(value), Builtin::Double) if value.is_finite() => Double(value),
            _ => return None,
        })
    }

    /// The shortest text that reads back as the same value.
    fn spelled(self) -> String {
        match self {
            Number::Bool(value) => value.to_string(),
            Number::Integer(value) => value.to_string(),
            Number::Float(value) => format!("{value:?}"),
            Number::Double(value) => format!("{value:?}"),
        }
    }
}

struct Folder<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    declarations: &'e mut Declarations<'a>,
    steps: u32,
}

impl<'a> Folder<'_, 'a> {
    fn local(&mut self, seen: &Local, name: Symbol, from: ScopeId) -> Option<Number> {
        let scopes = &self.evaluator.sema.scopes;
        // Each enclosing lambda declares its own copy, which may be more `const` than the original.
        let declared = |scope| match scopes.get(scope, name)? {
            Entity::Local(local) if local.serial == seen.serial => Some((scope, **local)),
            _ => None,
        };
        let (scope, local) = scopes.outwards(from).filter_map(declared).last()?;
        let ty = local.ty;
        let is_float = ty.builtin().is_some_and(Builtin::is_float);
        if !ty.is_const() || !is_float && local.constness != Constness::Constant {
            return None;
        }
        let variable = self.declaration(scope, local.span, name)?;
        let scopes = &self.evaluator.sema.scopes;
        let is_hidden_later = |used: &Name| {
            used.first().is_some_and(|used| {
                scopes.get(scope, used).is_some()
                    && scopes.get_before(scope, used, local.serial).is_none()
            })
        };
        let mut values = variable.initial_values().iter();
        if values.any(|value| Node::Expr(value).any_name(is_hidden_later)) {
            return None;
        }
        self.variable(variable, ty, scope)
    }

    fn declaration(&mut self, scope: ScopeId, span: Span, name: Symbol) -> Option<&'a Variable> {
        let entities = &self.evaluator.sema.entities;
        let callee = entities[self.evaluator.sema.scopes.instance(scope)?].callee;
        let body = match callee {
            Callee::Closure(id) => &entities[id].syntax.body,
            Callee::Function(id) => match &entities[id].syntax.body {
                FunctionBody::Present(body) => body.block(),
                _ => return None,
            },
        };
        let all = self.declarations.0.entry(callee).or_insert_with(|| {
            let mut all = FxHashMap::default();
            for statement in &body.statements {
                Node::Statement(statement).walk(&mut |node| {
                    if let Node::Declaration(Declaration::Variable(it)) = node {
                        let entry = all.entry((it.span, it.name.last()));
                        entry.and_modify(|known| *known = None).or_insert(Some(it));
                    }
                    true
                });
            }
            all
        });
        *all.get(&(span, name))?
    }

    fn variable(&mut self, variable: &'a Variable, ty: Type, scope: ScopeId) -> Option<Number> {
        let [value] = variable.initial_values() else {
            return None;
        };
        let is_fixed = ty.is_const() && !ty.is_volatile();
        let to = self.number_type(ty).filter(|_| is_fixed)?;
        self.expression(value, scope)?.converted(to)
    }

    fn number_type(&mut self, ty: Type) -> Option<Builtin> {
        let is_scalar = self.evaluator.sema.is_scalar(ty);
        (self.evaluator.sema().arithmetic_type(ty)).filter(|_| is_scalar)
    }

    fn expression(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<Number> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return None;
        }
        let ty = self.evaluator.unevaluated(expr, scope).ty;
        let builtin = self.number_type(ty)?;
        let value = match builtin.is_float() {
            true => self.floating(expr, ty, scope)?,
            false => Number::Integer(self.integer(expr, scope)?),
        };
        value.converted(builtin)
    }

    fn integer(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<i128> {
        let (value, constness) = self.evaluator.in_constant_context(scope, |evaluator| {
            let operand = evaluator.evaluate(expr);
            evaluator.integer(&operand).value()
        });
        value.filter(|_| constness == Constness::Constant)
    }

    /// The value of a floating-point expression before it is rounded to `ty`.
    fn floating(&mut self, expr: &'a Expr, ty: Type, scope: ScopeId) -> Option<Number> {
        let mut operand = |expr| match self.expression(expr, scope)?.converted(ty.builtin()?)? {
            Number::Float(value) => Some(f64::from(value)),
            Number::Double(value) => Some(value),
            _ => None,
        };
        let value = match &expr.kind {
            &ExprKind::Float(value, Builtin::Float) if is_between_floats(value) => return None,
            &ExprKind::Float(value, _) => value,
            ExprKind::Name(name) => return self.named(name, ty, scope),
            ExprKind::Unary(UnaryOperator::Plus, inner) => operand(inner)?,
            ExprKind::Unary(UnaryOperator::Minus, inner) => -operand(inner)?,
            // A `double` is wide enough that rounding twice gives the `float` operation's result.
            ExprKind::Binary(operator, left, right) => match operator {
                BinaryOperator::Add => operand(left)? + operand(right)?,
                BinaryOperator::Subtract => operand(left)? - operand(right)?,
                BinaryOperator::Multiply => operand(left)? * operand(right)?,
                BinaryOperator::Divide => operand(left)? / operand(right)?,
                _ => return None,
            },
            ExprKind::Conditional(condition, then, otherwise) => {
                let holds = self.integer(condition, scope)? != 0;
                return self.expression(if holds { then } else { otherwise }, scope);
            }
            _ => {
                let inner = self.cast_operand(expr, scope)?;
                return self.expression(inner, scope);
            }
        };
        Some(Number::Double(value))
    }

    fn cast_operand(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<&'a Expr> {
        let mut sema = self.evaluator.sema();
        let values = match &expr.kind {
            ExprKind::Cast(written, value) if !sema.resolve_type(written, scope).is_unknown() => {
                std::slice::from_ref(&**value)
            }
            ExprKind::Construct(_, arguments) => &arguments.values,
            ExprKind::Call(callee, arguments)
                if let ExprKind::Name(name) = &callee.kind
                    && sema.lookup(name, scope).is_type() =>
            {
                &arguments.values
            }
            _ => return None,
        };
        values.first().filter(|_| values.len() == 1)
    }

    fn named(&mut self, name: &'a Name, ty: Type, scope: ScopeId) -> Option<Number> {
        match self.evaluator.sema().lookup(name, scope) {
            Entity::Local(local) => self.local(&local, name.last(), scope),
            Entity::Static(id) => {
                let global = &self.evaluator.sema.entities[id];
                let (variable, home) = (global.syntax, global.scope);
                let is_plain = variable.templates.is_empty();
                is_plain.then(|| self.variable(variable, ty, home))?
            }
            _ => None,
        }
    }
}

/// A `float` literal is first read as a `double`. If that lands on a tie, the digits that would
/// decide it are lost.
fn is_between_floats(value: f64) -> bool {
    const DROPPED_BITS: u64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    let is_subnormal = value != 0.0 && value < f32::MIN_POSITIVE.into();
    is_subnormal || value.to_bits() % DROPPED_BITS == DROPPED_BITS / 2
}
