//! Calls of the standard's function objects, and of classes that derive from lambdas.

use crate::machine::value::Value;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::BinaryOperator;

use crate::eval::Evaluator;
use crate::library::Class;
use crate::machine::value::Operand;
use crate::models::CallSite;
use crate::sema::Tables;
use crate::sema::entities::Callee;
use crate::sema::overload::Resolution;
use crate::sema::types::{Type, TypeKind};

/// The operator that `std::plus` or one of its kin applies to numbers of these types.
pub fn operator_of(sema: &Tables, functor: Type, operands: &[Operand]) -> Option<BinaryOperator> {
    use BinaryOperator::*;
    let [left, right] = operands else {
        return None;
    };
    let own = sema.types.type_argument(functor, 0);
    let are_numbers = [left.ty, right.ty, own]
        .iter()
        .all(|it| it.builtin().is_some());
    (are_numbers && sema.types.library_class(functor) == Some(Class::Empty)).then_some(())?;
    Some(match sema.types.library_item(functor)?.name {
        "plus" => Add,
        "minus" => Subtract,
        "multiplies" => Multiply,
        "divides" => Divide,
        "modulus" => Remainder,
        "bit_and" => BitAnd,
        "bit_or" => BitOr,
        "bit_xor" => BitXor,
        "equal_to" => Equal,
        "not_equal_to" => NotEqual,
        "logical_and" => And,
        "logical_or" => Or,
        "less" => Less,
        "less_equal" => LessEqual,
        "greater" => Greater,
        "greater_equal" => GreaterEqual,
        _ => return None,
    })
}

pub fn is_identity(sema: &Tables, functor: Type) -> bool {
    (sema.types.library_item(functor)).is_some_and(|it| it.name == "identity")
}

/// None for any other object.
pub(super) fn call_standard(
    evaluator: &mut Evaluator,
    functor: Type,
    operands: &[Operand],
    span: Span,
) -> Option<Operand> {
    if let [only] = operands
        && is_identity(&evaluator.sema, functor)
    {
        return Some(only.clone());
    }
    let operator = operator_of(&evaluator.sema, functor, operands)?;
    let own = evaluator.sema.types.type_argument(functor, 0);
    let mut cast = |operand: Operand| match own {
        Type::VOID => operand,
        _ => evaluator.cast(operand, own, span),
    };
    let (left, right) = (cast(operands[0].clone()), cast(operands[1].clone()));
    if let BinaryOperator::And | BinaryOperator::Or = operator {
        let [left, right] = [left, right].map(|it| evaluator.truth(&it).known());
        let value = left.zip(right).map(|(a, b)| match operator {
            BinaryOperator::And => a && b,
            _ => a || b,
        });
        return Some(Operand::value(
            Type::BOOL,
            value.map_or(Value::Unknown, Value::boolean),
            span,
        ));
    }
    let result = evaluator.binary(operator, left, right, span);
    Some(match own == Type::VOID || operator.compares() {
        true => result,
        false => evaluator.cast(result, own, span),
    })
}

/// `overloaded{[](int) {}, [](auto) {}}(operands)`. None where the class has other bases, or no
/// lambda is the best.
pub(super) fn call_overloaded<'a>(
    evaluator: &mut Evaluator<'a>,
    object: &Operand,
    operands: &[Operand],
    site: &CallSite<'a>,
) -> Option<Operand> {
    let body = evaluator.sema().body_of(object.ty)?;
    let closure = |&base: &Type| match *evaluator.sema.types.kind(base) {
        TypeKind::Closure(id) => Some(id),
        _ => None,
    };
    let closures: Vec<_> = body.bases.iter().map(closure).collect::<Option<_>>()?;
    let Resolution::Chosen(chosen) = evaluator.sema().resolve_closures(&closures, operands) else {
        return None;
    };
    let position = closures
        .iter()
        .position(|&id| Callee::Closure(id) == chosen.callee)?;
    let base = evaluator
        .machine()
        .tuple_element(object, position, site.span);
    Some(evaluator.call_object(&base, operands, site))
}
