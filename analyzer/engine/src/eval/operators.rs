//! Sends each operator to the program's overload, the library's model, or the built-in one.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Symbol, UnaryOperator};
use syclcheck_graph::size::Size;

use super::unlisted::hidden_calls;
use super::{Evaluator, result_types};
use crate::ledger::Metered;
use crate::library::{Class, Effect};
use crate::machine::value::{Operand, Value};
use crate::models::CallSite;
use crate::sema::deduce::Match;
use crate::sema::entities::{Callee, Constness, Entity, FunctionId};
use crate::sema::overload::Resolution;
use crate::sema::types::{Type, TypeKind};

impl Evaluator<'_> {
    /// The result of the program's own operator, where it has one for these operands.
    pub fn overloaded(
        &mut self,
        spelling: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let is_class = |ty| {
            matches!(
                self.sema.types.kind(ty),
                TypeKind::Class(_) | TypeKind::Enum(_) | TypeKind::Library(..)
            )
        };
        let [object, rest @ ..] = operands else {
            return None;
        };
        if !operands.iter().any(|operand| is_class(operand.ty)) {
            return None;
        }
        let name = Symbol::joined(&["operator", spelling]);
        let site = CallSite::at(span);
        let (members, free) = self.operator_functions(name, operands);
        // With an operand of unknown type, any overload may seem to fit.
        let is_own = operands
            .iter()
            .any(|operand| self.sema.class_of(operand.ty).is_some());
        let resolution = self.sema().resolve_operator(&members, &free, operands);
        let is_member = match &resolution {
            Resolution::NoneViable => return None,
            Resolution::Chosen(chosen) if !is_own && !chosen.fits_exactly() => return None,
            Resolution::Ambiguous if !is_own => return None,
            Resolution::Chosen(chosen) => {
                matches!(chosen.callee, Callee::Function(id) if members.contains(&id))
            }
            Resolution::Ambiguous => false,
        };
        Some(match is_member {
            true => self.call_resolved(resolution, name, Some(object), rest, &site),
            false => self.call_resolved(resolution, name, None, operands, &site),
        })
    }

    /// The operator's candidates: the first operand's members of this name, and the free functions.
    pub(super) fn operator_functions(
        &mut self,
        name: Symbol,
        operands: &[Operand],
    ) -> (Rc<Vec<FunctionId>>, Vec<FunctionId>) {
        let class = operands.first().and_then(|it| self.sema.class_of(it.ty));
        let members = match class.map(|class| self.sema().find_in_class(class, name)) {
            Some(Entity::Functions(members)) => members,
            _ => Rc::default(),
        };
        if matches!(name.as_str(), "operator=" | "operator[]" | "operator->") {
            return (members, Vec::new());
        }
        let namespace = self
            .sema
            .scopes
            .outwards(self.scope)
            .find(|&id| self.sema.is_namespace(id))
            .map(|id| id.at(self.scope.point));
        let visible = namespace.and_then(|id| self.sema().find(id, name, false));
        (members, self.with_associated(visible, name, operands))
    }

    /// Whether the program has an operator that may take this class first.
    pub(super) fn may_overload(&mut self, spelling: &str, left: &Operand) -> bool {
        self.sema.class_of(left.ty).is_some() && {
            let name = Symbol::joined(&["operator", spelling]);
            let (members, free) = self.operator_functions(name, std::slice::from_ref(left));
            let operands = [left.clone(), Operand::unknown(left.span)];
            !matches!(
                self.sema().resolve_operator(&members, &free, &operands),
                Resolution::NoneViable
            )
        }
    }

    /// Whether every declaration of the name has been read.
    pub(super) fn has_read_all(&self, name: &str) -> bool {
        !self.misses_headers
            && !self
                .sema
                .entities
                .unparsed_names
                .contains(&Symbol::from(name))
    }

    /// Whether C++20 may rewrite the comparison in terms of the program's `==` or `<=>`.
    fn may_be_rewritten(&mut self, operator: BinaryOperator, operands: &[Operand; 2]) -> bool {
        operator.compares()
            && operands
                .iter()
                .any(|it| self.sema.class_of(it.ty).is_some())
            && ["operator==", "operator<=>"].into_iter().any(|name| {
                let (members, free) = self.operator_functions(name.into(), operands);
                let swapped = self.operator_functions(name.into(), &operands[1..]).0;
                let reversed = [operands[1].clone(), operands[0].clone()];
                !matches!(
                    self.sema().resolve_operator(&members, &free, operands),
                    Resolution::NoneViable
                ) || !matches!(
                    self.sema().resolve_operator(&swapped, &free, &reversed),
                    Resolution::NoneViable
                )
            })
    }

    /// During substitution, checks whether an operator that no overload of the program accepts is
    /// well-formed.
    fn judge_binary(&mut self, operator: BinaryOperator, operands: &[Operand; 2]) {
        if !self.sema.is_watching() {
            return;
        }
        let is_closed = !self.misses_headers && !self.may_be_rewritten(operator, operands);
        let verdict =
            self.sema()
                .binary_validity(operator, operands.each_ref().map(|it| it.ty), is_closed);
        self.sema.judge(verdict);
    }

    pub(super) fn unary(
        &mut self,
        operator: UnaryOperator,
        operand: Operand,
        span: Span,
    ) -> Operand {
        use UnaryOperator::*;
        if !matches!(operator, Plus | Minus | Not | Complement | Dereference) {
            self.machine().escape_choice(&operand);
        }
        let spelling = match operator {
            AddressOf if self.sema().has_unary_operator(operand.ty, "operator&") => "&",
            AddressOf => return self.machine().address_of(&operand),
            Plus => "+",
            Minus => "-",
            Not => "!",
            Complement => "~",
            Dereference => "*",
            PreIncrement | PostIncrement => "++",
            PreDecrement | PostDecrement => "--",
        };
        let number = |value: i128| Operand::integer(Type::INT, Size::constant(value), span);
        let postfix = matches!(operator, PostIncrement | PostDecrement);
        if !self.sema.is_scalar(operand.ty) {
            let operands: Vec<_> = [operand.clone()]
                .into_iter()
                .chain(postfix.then(|| number(0)))
                .collect();
            if let Some(result) = self.overloaded(spelling, &operands, span) {
                return result;
            }
        }
        if self.sema.is_watching() {
            let is_closed = !self.misses_headers;
            let verdict = self.sema().unary_validity(operator, &operand, is_closed);
            self.sema.judge(verdict);
        }
        match operator {
            // Dereferencing a function pointer gives the same callee.
            Dereference
                if (!self.machine.mode.is_unevaluated() || self.machine.mode.constant_required)
                    && matches!(
                        self.sema.types.kind(self.sema.types.element(operand.ty)),
                        TypeKind::Function(..)
                    ) =>
            {
                operand
            }
            Dereference => self.machine().dereference(&operand, span),
            Not if self.sema.types.library_class(operand.ty) == Some(Class::Vec) => Operand {
                ty: Type::UNKNOWN,
                ..self.opaque_operation(&[operand], span)
            },
            Not => Operand::value(Type::BOOL, self.truth(&operand).negation(), span),
            Minus if self.sema.is_scalar(operand.ty) => {
                self.arithmetic(BinaryOperator::Subtract, &number(0), &operand, span)
            }
            Complement if self.sema.is_scalar(operand.ty) => {
                self.arithmetic(BinaryOperator::Subtract, &number(-1), &operand, span)
            }
            Plus if self.sema.is_scalar(operand.ty) => {
                self.binary(BinaryOperator::Add, operand, number(0), span)
            }
            Plus | Minus | Complement | AddressOf => self.opaque_operation(&[operand], span),
            _ => {
                let step = if spelling == "++" {
                    BinaryOperator::Add
                } else {
                    BinaryOperator::Subtract
                };
                let old = self.update(step, &operand, number(1), span);
                if postfix { old } else { operand }
            }
        }
    }

    pub fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        if left.ty.is_invalid() {
            return left;
        }
        if right.ty.is_invalid()
            || operator == BinaryOperator::Comma && !self.may_overload(",", &left)
        {
            return right;
        }
        let operands = [left, right];
        if let [left, right] = &operands
            && left.ty.builtin().is_some()
            && right.ty.builtin().is_some()
        {
            self.judge_binary(operator, &operands);
            return self.arithmetic(operator, left, right, span);
        }
        if let Some(result) = self.overloaded(operator.spelling(), &operands, span) {
            return result;
        }
        if operator == BinaryOperator::Comma {
            let [_, right] = operands;
            return right;
        }
        // C++20 makes `!=` from `==`.
        if operator == BinaryOperator::NotEqual
            && operands
                .iter()
                .any(|it| self.sema.class_of(it.ty).is_some())
            && self.sema.entities.has_function_named("operator==".into())
            && operands.iter().all(|it| {
                self.sema.class_of(it.ty).is_none() || self.sema().lacks_member(it.ty, "operator")
            })
            && let Some(equal) = self.overloaded("==", &operands, span)
        {
            return Operand::value(Type::BOOL, self.truth(&equal).negation(), span);
        }
        self.judge_binary(operator, &operands);
        let [left, right] = &operands;
        if hidden_calls::may_operators_launch(self)
            && (operator.compares() && self.sema.types.library_item(left.ty).is_some()
                || self.may_be_rewritten(operator, &operands))
        {
            hidden_calls::note_operators(self, &operands, span);
        }
        if let Some(result) = self.models().library_operator(operator, left, right, span) {
            return result;
        }
        let [left, right] = operands.map(|operand| self.through_conversion(operand));
        let is_number =
            |this: &mut Self, operand: &Operand| this.sema().arithmetic_type(operand.ty).is_some();
        let shifts = matches!(
            operator,
            BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight
        );
        match (is_number(self, &left), is_number(self, &right)) {
            _ if !shifts
                && (self.sema.points(left.ty)
                    || self.sema.points(right.ty) && self.sema.is_scalar(left.ty)) =>
            {
                self.pointer_arithmetic(operator, &left, &right, span)
            }
            (true, true) => self.arithmetic(operator, &left, &right, span),
            // This may be `stream >> variable`.
            (false, _) if operator == BinaryOperator::ShiftRight => {
                self.models().extract(&left, &right, span)
            }
            _ => {
                let ty = self.sema.operator_result(operator, [left.ty, right.ty]);
                let result = self.opaque_operation(&[left, right], span);
                match ty {
                    Some(ty) if self.sema.types.library_class(ty) == Some(Class::HostOnly) => {
                        Operand { ty, ..result }
                    }
                    Some(ty) => Operand::of_type(ty, span),
                    None if operator.compares() => Operand::unknown(span),
                    None => result,
                }
            }
        }
    }

    /// An unmodelled operator that assigns none of its operands. Its result has the type of the
    /// first class operand.
    pub fn opaque_operation(&mut self, operands: &[Operand], span: Span) -> Operand {
        self.machine.taint(Constness::Unknown);
        for operand in operands {
            // Comparing or concatenating containers reads their elements.
            let is_container = self.sema.types.is_any_array(operand.ty)
                || self.sema.types.library_class(operand.ty) == Some(Class::Vector);
            self.models().apply(
                if is_container {
                    Effect::Read
                } else {
                    Effect::Keep
                },
                operand,
            );
        }
        let keeps_type = |ty: &Type| {
            matches!(
                self.sema.types.library_class(*ty),
                Some(Class::Vec | Class::Marray | Class::Complex)
            )
        };
        let known = operands.iter().all(|operand| !operand.ty.is_unknown());
        let ty = operands
            .iter()
            .map(|operand| operand.ty.unqualified())
            .find(keeps_type)
            .filter(|_| known);
        let is_inert = operands.iter().all(|it| {
            self.machine.is_inert(it)
                || self.sema.is_scalar(it.ty) && !self.sema.points(it.ty)
                || matches!(
                    self.sema.types.library_class(it.ty),
                    Some(Class::Inert | Class::HostOnly)
                )
        });
        Operand::value(
            ty.unwrap_or(Type::UNKNOWN),
            if ty.is_none() && is_inert {
                Value::Empty
            } else {
                Value::Unknown
            },
            span,
        )
    }

    pub fn subscript(&mut self, object: Operand, index: Operand, span: Span) -> Operand {
        if self.sema.class_of(object.ty).is_some() {
            let operands = [object, index];
            return self.overloaded("[]", &operands, span).unwrap_or_else(|| {
                if self.sema.is_watching()
                    && operands
                        .iter()
                        .all(|it| self.sema().is_self_contained(it.ty))
                {
                    self.sema.judge(Match::No);
                }
                self.unknown_call("", &operands, Type::UNKNOWN, span)
            });
        }
        // The models take these as pointers, whether or not they have the operator.
        if let Some(Class::Buffer | Class::SharedPointer | Class::UniquePointer) =
            self.sema.types.library_class(object.ty)
            && !matches!(
                self.sema
                    .types
                    .kind(self.sema.types.type_argument(object.ty, 0)),
                TypeKind::Array(..) | TypeKind::Unknown
            )
        {
            self.sema.judge(Match::No);
        }
        // A map constructs the element that it lacks.
        if self.sema.types.library_class(object.ty) == Some(Class::Opaque) {
            self.note_handed_over(std::slice::from_ref(&object), span);
        }
        if let Some(result) = self.models().library_subscript(&object, &index, span) {
            return result;
        }
        let element = self.sema.types.element(object.ty);
        if self.sema.types.library_class(object.ty) == Some(Class::Array)
            && !object.ty.is_const()
            && object.is_lvalue()
            && self.depth() == self.machine.constant.depth
        {
            self.machine.taint(Constness::RunTime);
        }
        let is_number = |ty: Type| {
            ty.builtin().is_some() || matches!(self.sema.types.kind(ty), TypeKind::Closure(_))
        };
        if object.ty.is_invalid() || is_number(object.ty) && is_number(index.ty) {
            return Operand::of_type(Type::INVALID, span);
        }
        if element.is_unknown()
            && !self.sema.points(object.ty)
            && !matches!(
                self.machine().peek(&object),
                Value::Pointer(_) | Value::Container(_) | Value::Owner(_)
            )
        {
            let part = self.machine().unknown_part(&object, &[index], span);
            return result_types::of_method(self, (object.ty, "operator[]"), &[], &[], part);
        }
        let (start, index) = (self.machine().pointer(&object), self.integer(&index));
        let place = self.machine().advance(&start, &index, element, span);
        let is_bit = self.sema.types.library_class(object.ty) == Some(Class::Vector)
            && element == Type::BOOL;
        Operand::place(
            if is_bit { Type::UNKNOWN } else { element },
            self.machine().pointee(&place, element),
            span,
        )
    }
}
