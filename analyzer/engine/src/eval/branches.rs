//! `if`, `switch`, and the operators that branch.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Expr, If, Switch};

use super::Evaluator;
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::value::{Operand, Place, Value};
use crate::machine::{Jump, conjunction};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Type, TypeKind};

impl<'a> Evaluator<'a> {
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Value {
        self.full_expression(expr.span, |this| {
            let operand = this.evaluate(expr);
            this.truth(&operand)
        })
    }

    pub(super) fn execute_if(&mut self, branch: &'a If, span: Span) {
        self.execute_all(&branch.init);
        let condition = match branch.is_constexpr {
            true => self
                .constant_condition(&branch.condition, self.scope)
                .map_or(Value::Unknown, Value::boolean),
            false => self.condition(&branch.condition),
        };
        let statement = |taken: bool| {
            if taken {
                Some(&branch.then)
            } else {
                branch.otherwise.as_ref()
            }
        };
        let discards = branch.is_constexpr && self.sema.is_in_template(self.scope);
        if let Some(untaken) = condition
            .known()
            .and_then(|taken| statement(!taken))
            .filter(|_| !discards)
        {
            self.visit_untaken(untaken, |this| match branch.is_constexpr {
                true => this.while_discarded(|this| this.execute_scoped(untaken)),
                false => this.execute_scoped(untaken),
            });
        }
        // If the condition of an `if constexpr` is unknown, it is unknown which arm is compiled.
        let doubted = branch.is_constexpr && condition.known().is_none();
        self.machine.mode.doubt += u32::from(doubted);
        self.frame.open_choices += u32::from(doubted);
        self.machine().branch(&condition, span, |this, taken| {
            let first_step = this.machine.steps.len();
            statement(taken)
                .into_iter()
                .for_each(|statement| this.execute_scoped(statement));
            this.machine.hide_if_refused(&condition, first_step);
            Value::Empty
        });
        self.frame.open_choices -= u32::from(doubted);
        self.machine.mode.doubt -= u32::from(doubted);
    }

    pub fn constant_condition(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<bool> {
        self.in_constant_context(scope, |this| this.condition(expr).known())
            .0
    }

    /// `left && right` or `left || right`, with `right` in the given scope.
    pub(super) fn logical(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: &'a Expr,
        scope: ScopeId,
    ) -> Operand {
        // `a || b` is `!(!a && !b)`.
        let flip = |value: Value| {
            if operator == BinaryOperator::Or {
                value.negation()
            } else {
                value
            }
        };
        let first = flip(self.truth(&left));
        if first.known() == Some(false) {
            self.in_scope(scope, |this| {
                this.visit_untaken(right, |this| this.discard(right))
            });
        }
        let mut second = Value::boolean(false);
        self.machine().branch(&first, right.span, |this, taken| {
            if taken {
                second = flip(this.in_scope(scope, |this| this.condition(right)));
            }
            Value::Empty
        });
        let both = match (first.known(), second.known()) {
            (Some(false), ..) | (_, Some(false), ..) => Value::boolean(false),
            (Some(true), ..) => second,
            (_, Some(true), ..) => first,
            _ => conjunction(&first, &second),
        };
        Operand::value(Type::BOOL, flip(both), left.span)
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a Expr,
        arms: [&'a Expr; 2],
        span: Span,
    ) -> Operand {
        let condition = self.condition(condition);
        let arm = |taken: bool| arms[usize::from(!taken)];
        if let Some(taken) = condition.known() {
            self.visit_untaken(arm(!taken), |this| this.discard(arm(!taken)));
            let chosen = self.evaluate(arm(taken));
            // Only an arithmetic result's type depends on the other arm, and evaluating that must
            // not recurse for ever.
            if self.sema().arithmetic_type(chosen.ty).is_none()
                || self.machine.mode.constant_required && self.depth() > self.machine.constant.depth
            {
                return chosen;
            }
            let other = self.unevaluated(arm(!taken), self.scope);
            return match self.common_type(chosen.ty, other.ty) {
                ty if ty == chosen.ty.unqualified() => chosen,
                ty => self.cast(chosen, ty, span),
            };
        }
        let mut operands = Vec::new();
        let value = self.machine().branch(&condition, span, |this, taken| {
            this.full_expression(span, |this| {
                let operand = this.evaluate(arm(taken));
                operands.push(operand.clone());
                match this.is_chosen_by_reference(&operand) {
                    true => Value::Pointer(operand.as_place().unwrap_or(Place::Unknown)),
                    false => {
                        let ty = this.sema.types.decay(operand.ty);
                        this.convert(&operand, ty)
                    }
                }
            })
        });
        let [first, second] = operands.as_slice() else {
            return Operand::unknown(span);
        };
        let ty = self.common_type(first.ty, second.ty);
        let is_object = |operand: &Operand| self.is_chosen_by_reference(operand);
        match value {
            value if is_object(first) || is_object(second) => {
                let reference = self.sema.types.reference(ty);
                self.machine().returned(reference, value, span)
            }
            value => {
                let result = self.machine().temporary(ty, value, span);
                (self.machine.variables.choices).add_conditional(&result, [first, second]);
                result
            }
        }
    }

    /// Whether a `?:` yields this operand as an lvalue. Numbers, short vectors and pointers are
    /// loaded in their arm.
    fn is_chosen_by_reference(&self, operand: &Operand) -> bool {
        let is_number = matches!(
            self.sema.types.library_class(operand.ty),
            Some(Class::Vec | Class::Marray | Class::Number(_) | Class::Complex)
        );
        operand.is_lvalue()
            && !is_number
            && !self.sema.is_scalar(operand.ty)
            && !self.sema.points(operand.ty)
    }

    pub(super) fn common_type(&mut self, a: Type, b: Type) -> Type {
        let (a, b) = (self.sema.types.decay(a), self.sema.types.decay(b));
        match (
            self.sema().arithmetic_type(a),
            self.sema().arithmetic_type(b),
        ) {
            _ if a == b || b == Type::VOID => a,
            _ if a == Type::VOID => b,
            (Some(a), Some(b)) => Type::of(a.common(b)),
            _ => match (self.sema.types.kind(a), self.sema.types.kind(b)) {
                (&TypeKind::Pointer(first), &TypeKind::Pointer(second)) => {
                    let converts = second.unqualified() == Type::VOID
                        || self.sema().base_path(first, second).is_some();
                    let to = if converts { second } else { first };
                    (self.sema.types).pointer(to.const_if(first.is_const() || second.is_const()))
                }
                (TypeKind::Pointer(_), TypeKind::Null | TypeKind::Builtin(_)) => a,
                (TypeKind::Null | TypeKind::Builtin(_), TypeKind::Pointer(_)) => b,
                _ => Type::UNKNOWN,
            },
        }
    }

    pub(super) fn execute_switch(&mut self, switch: &'a Switch, span: Span) {
        self.execute_all(&switch.init);
        let operand = self.evaluate(&switch.value);
        self.machine.hide(&operand);
        let value = self.integer(&operand).value();
        let entries = self.switch_entries(switch, value);
        let run_from = |this: &mut Self, entry: usize| {
            this.in_block(span, |this| {
                for (_, statements) in &switch.cases[entry..] {
                    if this.machine.path.dead || !this.charge(1) {
                        break;
                    }
                    this.execute_all(statements);
                }
            });
        };
        if let [entry] = entries[..] {
            for (at, case) in switch
                .cases
                .iter()
                .enumerate()
                .filter(|(at, _)| *at != entry)
            {
                self.visit_untaken(case, |this| {
                    drop(
                        this.machine()
                            .with_target(Jump::Break, span, |this| run_from(this, at)),
                    )
                });
            }
        }
        self.machine()
            .with_target(Jump::Break, span, |this| match entries[..] {
                [] => {}
                [entry] => run_from(this, entry),
                _ => drop(this.machine().fork(entries.len(), span, |this, index| {
                    run_from(this, entries[index]);
                    (Value::Empty, false)
                })),
            });
    }

    /// The indices of the cases that control may enter. The index past the last means that no case
    /// is entered.
    fn switch_entries(&mut self, switch: &'a Switch, value: Option<i128>) -> Vec<usize> {
        let labels: Vec<_> = switch
            .cases
            .iter()
            .map(|(label, _)| {
                label
                    .as_ref()
                    .map(|it| self.constant_integer(it, self.scope))
            })
            .collect();
        let default = labels
            .iter()
            .position(Option::is_none)
            .unwrap_or(labels.len());
        match value.filter(|_| !labels.contains(&Some(None))) {
            Some(_) => vec![
                labels
                    .iter()
                    .position(|label| *label == Some(value))
                    .unwrap_or(default),
            ],
            None => (0..labels.len())
                .filter(|&at| !switch.cases[at].1.is_empty())
                .chain((default == labels.len()).then_some(default))
                .collect(),
        }
    }
}
