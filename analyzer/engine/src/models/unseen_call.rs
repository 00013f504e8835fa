//! A call of code that is not seen. Whatever a model doesn't understand becomes one.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::{Event, Wait};

use super::{Language, Models};
use crate::library::{self, CONSTRUCTOR, Class, Description, Effect, Returns};
use crate::machine::value::{Form, Operand, Value};
use crate::sema::types::{Argument, Type};

/// Whose code it is, which decides what it can reach besides its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Library code, which reaches what unseen code was given earlier.
    Library,
    /// Program code, which also reaches the program's globals.
    Program,
    /// Text that was not read or not followed. It may also wait for anything, and leave early.
    Text,
}

pub struct UnseenCall<'c> {
    pub origin: Origin,
    pub operands: &'c [Operand],
    /// The effects on the first operands. The others get `Effect::Any`.
    pub effects: &'c [Effect],
    /// The callee's name for the note. Empty if it has none.
    pub name: &'c str,
    pub span: Span,
}

impl<'c> UnseenCall<'c> {
    /// A call that may do everything to all its operands.
    pub fn new(origin: Origin, name: &'c str, operands: &'c [Operand], span: Span) -> Self {
        UnseenCall {
            origin,
            operands,
            effects: &[],
            name,
            span,
        }
    }
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// The default for a library call that no model handles.
    pub fn decline(&mut self, name: &str, operands: &[Operand], span: Span) -> Operand {
        self.call_with_effects(name, operands, &[], span);
        Operand::unknown(span)
    }

    /// Like `decline`, for a constructor or a command, neither of which assigns its arguments.
    pub(super) fn decline_by_value(&mut self, name: &str, operands: &[Operand], span: Span) {
        let effect = |it: &Operand| {
            if matches!(it.form, Form::Expiring(_)) {
                Effect::Any
            } else {
                Effect::Keep
            }
        };
        let effects = &Vec::from_iter(operands.iter().map(effect));
        self.call_with_effects(name, operands, effects, span);
    }

    pub(super) fn decline_construction(&mut self, class: Type, operands: &[Operand], span: Span) {
        let name = self.types().library_item(class).map_or("", |it| it.name);
        // The object holds nothing yet, but its type tells whose constructors may run.
        let object = Operand::value(class, Value::Empty, span);
        self.decline_by_value(name, &[&[object], operands].concat(), span);
    }

    /// A member of an object of unknown type that the library made, and that holds nothing.
    pub fn call_on_inert(&mut self, name: &str, operands: &[Operand], span: Span) -> Operand {
        self.decline_by_value(name, operands, span);
        Operand::inert(span)
    }

    /// None if the description is for another overload.
    pub(super) fn call_described(
        &mut self,
        name: &str,
        description: &Description,
        explicit: &[Argument],
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let effects = &description.effects(operands.len())?;
        if description.throws {
            self.cpp.may_throw(Throws::OnBadInput, span);
        }
        let mut kept = operands
            .iter()
            .zip(effects)
            .filter(|(_, effect)| **effect >= Effect::Keep);
        let gives_own = kept.all(|(it, _)| {
            self.is_inert(it) || self.sema().is_plain_data(it.ty) || self.holds_nothing(it.ty)
        });
        self.call_with_effects(name, operands, effects, span);
        if description.waits {
            self.emit(Event::Wait(Wait::Unknown), span);
        }
        if let (Returns::First, [first, ..]) = (description.returns, operands) {
            let ty = self.types_mut().decay(first.ty);
            return Some(Operand::value(
                ty,
                Value::Pointer(self.machine().pointer(first)),
                span,
            ));
        }
        let ty = match description.returns {
            Returns::Scalar(builtin) => Type::of(self.tables().model.of_library(name, builtin)),
            other => result_type(other, explicit, operands),
        };
        if let Some(result) = self.sized_result(name, explicit, operands, ty, span) {
            return Some(result);
        }
        Some(
            match ty.builtin().is_some() || self.sema().is_plain_data(ty) {
                true => Operand::of_type(ty, span),
                false if gives_own => Operand::inert(span),
                false if self.tables().points(ty) => {
                    Operand::of_type(self.types_mut().decay(ty), span)
                }
                false => Operand::unknown(span),
            },
        )
    }

    /// Calls a member of a library class that has no model: by its row in the table, or else by the
    /// default.
    pub(super) fn call_unmodelled(
        &mut self,
        object: &Operand,
        method: &'static str,
        operands: &[Operand],
        span: Span,
    ) -> Operand {
        self.call_listed(object.ty, method, operands, span)
            .unwrap_or_else(|| {
                self.decline(
                    method,
                    &[std::slice::from_ref(object), operands].concat(),
                    span,
                )
            })
    }

    pub(super) fn call_listed(
        &mut self,
        class: Type,
        method: &'static str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let description = library::described_method(self.types().library_item(class)?, method)?;
        // A random distribution and a duration return the type that they are instantiated with.
        let own = self.types().library_arguments(class);
        let is_called = matches!(method, "operator()" | "count")
            && self.types().library_class(class) == Some(Class::Inert);
        let name = if method == CONSTRUCTOR {
            self.types().library_item(class)?.name
        } else {
            method
        };
        self.call_described(
            name,
            description,
            if is_called { &own } else { &[] },
            operands,
            span,
        )
    }

    fn holds_nothing(&self, ty: Type) -> bool {
        matches!(
            self.types().library_class(ty),
            Some(Class::HostOnly | Class::Inert | Class::Empty)
        )
    }

    fn call_with_effects(
        &mut self,
        name: &str,
        operands: &[Operand],
        effects: &[Effect],
        span: Span,
    ) {
        self.cpp.call_unseen(UnseenCall {
            effects,
            ..UnseenCall::new(Origin::Library, name, operands, span)
        });
    }
}

/// How likely a call is to throw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Throws {
    /// Only where the device or the system fails.
    OnFailure,
    OnBadInput,
}

fn result_type(returns: Returns, explicit: &[Argument], operands: &[Operand]) -> Type {
    let float = Type::of(Builtin::Float);
    let is_double = |it: &Operand| it.ty.builtin().is_some_and(|it| !it.is_long_double());
    match returns {
        Returns::Opaque => Type::UNKNOWN,

        Returns::Like(position) => operands
            .get(position)
            .map_or(Type::UNKNOWN, |like| like.ty.unqualified()),
        Returns::Promoted => operands
            .first()
            .and_then(|only| only.ty.builtin())
            .map_or(Type::UNKNOWN, |it| Type::of(it.promoted())),
        Returns::Floating if operands.iter().all(|it| it.ty.unqualified() == float) => float,
        Returns::Floating if operands.iter().all(is_double) => Type::of(Builtin::Double),
        _ => explicit.first().map_or(Type::UNKNOWN, Argument::ty),
    }
}
