//! Fold expressions.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::*;

use super::Evaluator;
use crate::machine::value::{Form, Operand, Value};
use crate::sema::types::Type;

impl<'a> Evaluator<'a> {
    pub(super) fn fold_expression(
        &mut self,
        operator: BinaryOperator,
        left: Option<&'a Expr>,
        right: Option<&'a Expr>,
        span: Span,
    ) -> Operand {
        let mut parts = Vec::new();
        for side in left.into_iter().chain(right) {
            let scopes = self
                .expansion_scopes(Node::Expr(side))
                .unwrap_or_else(|| vec![self.scope]);
            parts.extend(scopes.into_iter().map(|scope| (side, scope)));
        }
        let from_right = left.is_some_and(|left| !self.packs_in(Node::Expr(left)).is_empty());
        if from_right
            && !matches!(
                operator,
                BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Comma
            )
        {
            let operands: Vec<_> = parts
                .into_iter()
                .map(|(expr, scope)| self.in_scope(scope, |this| this.evaluate(expr)))
                .collect();
            let folded = operands
                .into_iter()
                .rev()
                .reduce(|right, left| self.binary(operator, left, right, span));
            return folded.unwrap_or(Operand::unknown(span));
        }
        let mut result: Option<Operand> = None;
        for (expr, scope) in parts {
            result = Some(match result {
                Some(left) if matches!(operator, BinaryOperator::And | BinaryOperator::Or) => {
                    self.logical(operator, left, expr, scope)
                }
                earlier => {
                    let right = self.in_scope(scope, |this| this.evaluate(expr));
                    match earlier {
                        Some(left) => self.binary(operator, left, right, span),
                        None => right,
                    }
                }
            });
        }
        result.unwrap_or(Operand {
            ty: Type::BOOL,
            form: Form::Value(Value::boolean(operator == BinaryOperator::And)),
            span,
        })
    }
}
