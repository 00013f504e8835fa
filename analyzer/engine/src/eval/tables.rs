//! Long tables of literals, whose elements are not worth evaluating.

use syclcheck_front::syntax::ast::{Expr, ExprKind, TypeExpr, UnaryOperator, Variable};
use syclcheck_graph::RegionKind;
use syclcheck_graph::size::Size;

use super::Evaluator;
use crate::machine::MAX_TRACKED_CONSTANTS;
use crate::machine::value::Value;
use crate::sema::types::{Type, TypeKind};

/// A table with fewer numbers is evaluated like any other array.
const MIN_NUMBERS: usize = 257;

impl<'a> Evaluator<'a> {
    /// The variable as an array with unknown contents. None for a table of integers in a constant
    /// expression, which may be needed for a type.
    pub(super) fn literal_table(&mut self, variable: &'a Variable) -> Option<(Type, Value)> {
        let TypeExpr::Array(_, written_length) = &variable.ty else {
            return None;
        };
        let rows = variable.initial_values();
        let key = std::ptr::from_ref(variable) as usize;
        let count = *self
            .memos
            .table_sizes
            .entry(key)
            .or_insert_with(|| literal_count(rows));
        count.filter(|&count| count >= MIN_NUMBERS)?;
        let ty = self.resolve_type(&variable.ty);
        let element = self.sema.types.element(ty);
        let number = self.sema.types.innermost_element(element);
        let is_untracked = rows.len() as i128 > MAX_TRACKED_CONSTANTS;
        let is_needless = match number.builtin() {
            Some(builtin) => {
                builtin.is_float() || !self.machine.mode.constant_required || is_untracked
            }
            None => {
                number.is_unknown() && (self.machine.command.is_some() || self.machine.mode.probing)
            }
        };
        if !is_needless {
            return None;
        }
        let length = match self.sema.types.kind(ty) {
            TypeKind::Array(_, Some(length)) => *length,
            _ if written_length.is_none() && element.builtin().is_some() => rows.len() as u64,
            _ => return None,
        };
        let (kind, count) = (RegionKind::Variable, Some(Size::from(length)));
        let region =
            self.machine()
                .allocate(kind, element.unqualified(), count, true, variable.span);
        Some((
            self.sema.types.array(element, Some(length)),
            Value::Container(region),
        ))
    }
}

/// Counts the numbers in a table. None if an element is not a literal.
fn literal_count(values: &[Expr]) -> Option<usize> {
    let count = |value: &Expr| match &value.kind {
        ExprKind::Integer(..) | ExprKind::Float(..) => Some(1),
        ExprKind::Unary(UnaryOperator::Minus | UnaryOperator::Plus, number) => {
            literal_count(std::slice::from_ref(number))
        }
        ExprKind::List(list) => literal_count(&list.values),
        _ => None,
    };
    values.iter().map(count).sum()
}
