//! The library functions that may appear in a constant expression, such as `move`, `get` and `min`.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin};

use super::{CallSite, Language, Models};
use crate::library::{Class, Function, Item};
use crate::machine::value::{Form, Operand, Value};
use crate::sema::entities::Constness;
use crate::sema::types::{Argument, Type, TypeKind};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// None for any other function.
    pub(super) fn call_utility(
        &mut self,
        function: Function,
        item: &Item,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Option<Operand> {
        let (span, named) = (
            site.span,
            explicit.first().map_or(Type::UNKNOWN, Argument::ty),
        );
        Some(match (function, operands) {
            // A list with a second operand is the overload that takes a comparator, which is not
            // modelled.
            (Function::Minimum | Function::Maximum, [first, rest @ ..])
                if rest.len() == usize::from(first.list().is_none()) =>
            {
                self.extreme(function == Function::Maximum, named, operands, span)
            }
            (Function::Move, [only]) => match only.as_place().filter(|_| only.is_lvalue()) {
                Some(place) => Operand {
                    ty: only.ty,
                    form: Form::Expiring(place),
                    span,
                },
                None => only.clone(),
            },
            (Function::Forward, [only, ..]) => match only.as_place() {
                Some(place)
                    if !named.is_unknown()
                        && !matches!(self.types().kind(named), TypeKind::Reference(_)) =>
                {
                    Operand {
                        ty: only.ty,
                        form: Form::Expiring(place),
                        span,
                    }
                }
                _ => Operand {
                    ty: only.ty.const_if(self.types().referee(named).is_const()),
                    ..only.clone()
                },
            },
            (Function::AddressOf, [only]) => self.machine().address_of(only),
            (Function::Declval, []) => self.machine().unknown_result(named, span),
            (Function::Assert, [condition]) => {
                match self.cpp.truth(condition) {
                    test @ Value::Test(_) => self.restrict_for_good(test.as_condition(true)),
                    it if it.known() == Some(false) && self.command.is_none() => {
                        self.stop(true, span)
                    }
                    _ => {}
                }
                Operand::void(span)
            }
            (Function::Swap, [a, b]) => self.swap(a, b, span)?,
            (Function::Get, [tuple]) => {
                let tuple = &self.as_tuple(tuple)?;
                let position = match explicit.first()? {
                    Argument::Value(_, position) => usize::try_from(*position).ok()?,
                    _ => (self.tables().tuple_elements(tuple.ty)?.iter())
                        .position(|&it| it == named && !self.types().is_vague(it))?,
                };
                self.element_of(tuple, position, span)
            }
            (Function::AsConst, [only]) if only.is_lvalue() => Operand {
                ty: only.ty.constant(),
                ..only.clone()
            },
            (Function::JoinTuples, _) => self.join_tuples(operands, site)?,
            (Function::MakeTuple | Function::Tie, _) => {
                self.make_tuple(function, item, operands, site)
            }
            (Function::Apply, [callee, tuple]) => {
                let elements = self.elements_of(tuple, span)?;
                self.cpp.call_object(callee, &elements, site)
            }
            (Function::Invoke, [callee, rest @ ..]) => self.cpp.call_object(callee, rest, site),
            (Function::MemberCall, [only]) => match self.types().kind(only.ty) {
                TypeKind::Array(..) => {
                    self.container_method(Class::Array, only, item.name, &[], span)?
                }
                _ => self
                    .cpp
                    .call_method(only, item.name.into(), None, &[], site),
            },
            (Function::Advance, [iterator, rest @ ..]) if self.tables().points(iterator.ty) => {
                let one = Operand::integer(Type::INT, 1.into(), span);
                let operator = match item.name {
                    "next" => BinaryOperator::Add,
                    _ => BinaryOperator::Subtract,
                };
                self.cpp.binary(
                    operator,
                    iterator.clone(),
                    rest.first().cloned().unwrap_or(one),
                    span,
                )
            }
            (Function::Distance, [first, last]) if self.tables().points(first.ty) => self
                .cpp
                .binary(BinaryOperator::Subtract, last.clone(), first.clone(), span),
            (Function::Distance, [first, _]) if self.tables().class_of(first.ty).is_some() => {
                let ty = self
                    .sema()
                    .member_type(first.ty, "difference_type")
                    .unwrap_or(Type::UNKNOWN);
                self.taint(Constness::Unknown);
                self.decline_by_value(item.name, operands, span);
                Operand::of_type(ty, span)
            }
            _ => return None,
        })
    }

    fn make_tuple(
        &mut self,
        function: Function,
        item: &Item,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let part = |operand: &Operand| {
            Argument::Type(match (function == Function::Tie, operand.is_lvalue()) {
                (true, true) => self.types_mut().reference(operand.ty),
                (true, false) => self.types_mut().rvalue_reference(operand.ty),
                (false, _) => self.types_mut().decay(operand.ty),
            })
        };
        let parts: Vec<_> = operands.iter().map(part).collect();
        let path = match item.name {
            "make_pair" => "std::pair",
            _ => "std::tuple",
        };
        let ty = self.sema().library(path, &parts);
        self.cpp.construct_temporary(ty, operands, site)
    }

    fn extreme(
        &mut self,
        is_maximum: bool,
        named: Type,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        let operands = operands[0]
            .list()
            .filter(|_| operands.len() == 1)
            .unwrap_or(operands);
        let ty = match operands
            .iter()
            .map(|operand| operand.ty.unqualified())
            .find(|ty| !ty.is_unknown())
        {
            Some(ty) if named.is_unknown() => ty,
            _ => named,
        };
        if !ty.builtin().is_some_and(Builtin::is_integer)
            || operands
                .iter()
                .any(|it| self.sema().arithmetic_type(it.ty).is_none() && !it.ty.is_unknown())
        {
            self.taint(Constness::Unknown);
            self.decline_by_value(if is_maximum { "max" } else { "min" }, operands, span);
            return Operand::of_type(
                if self.sema().is_plain_data(ty) {
                    ty
                } else {
                    Type::UNKNOWN
                },
                span,
            );
        }
        let sizes: Vec<_> = operands
            .iter()
            .map(|operand| self.cpp.integer(operand))
            .collect();
        let extreme = sizes.into_iter().reduce(|a, b| {
            if is_maximum {
                a.larger(&b)
            } else {
                a.smaller(&b)
            }
        });
        Operand::value(ty, extreme.map_or(Value::Unknown, Value::Integer), span)
    }

    pub(super) fn swap(&mut self, a: &Operand, b: &Operand, span: Span) -> Option<Operand> {
        let (first, second) = (a.as_place()?, b.as_place()?);
        let has_parts = matches!(
            self.types().library_class(a.ty),
            Some(Class::Array | Class::Pair | Class::Tuple)
        );
        match self.types().kind(a.ty) {
            TypeKind::Array(..) => return None,
            _ if a.ty.is_unknown() => return None,
            // The object's parts keep their cells, and its class may have its own move operations.
            kind if has_parts || matches!(kind, TypeKind::Class(_)) => {
                let moved = |place| Operand {
                    ty: a.ty,
                    form: Form::Expiring(place),
                    span,
                };
                let value = self.cpp.convert(&moved(first.clone()), a.ty);
                let saved = self.machine().temporary(a.ty, value, span).as_place()?;
                self.cpp.assign(
                    None,
                    Operand::place(a.ty, first, span),
                    moved(second.clone()),
                    span,
                );
                self.cpp
                    .assign(None, Operand::place(b.ty, second, span), moved(saved), span);
            }
            _ => {
                let (old_first, old_second) = (self.machine().peek(a), self.machine().peek(b));
                self.machine().write(&first, a.ty, old_second, span);
                self.machine().write(&second, b.ty, old_first, span);
            }
        }
        Some(Operand::void(span))
    }
}
