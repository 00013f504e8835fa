//! The concrete values that only transfer plans need: the command line, text, and floating-point
//! numbers.
//!
//! Text is a region whose characters are tracked, so pointers into it, writes and escapes need no
//! special handling. A model that meets an unknown value returns `None`, and the call is then
//! treated as it is without a plan.

mod c_strings;
mod command_line;
mod getopt;
mod host_calls;
mod math;
mod numerals;
mod ranges;
mod scanning;
mod strings;
mod text;

use std::ops::{Deref, DerefMut};

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::size::Size;

use super::{Language, Models};
use crate::machine::value::Operand;
use crate::sema::types::Type;

pub use math::rounded;

pub struct Concrete<'v, 'a, L>(Models<'v, 'a, L>);

impl<'v, 'a, L: Language<'a>> Concrete<'v, 'a, L> {
    /// None unless a transfer plan is being made and the current code is live.
    pub fn of(cpp: &'v mut L) -> Option<Self> {
        let state = cpp.state();
        (state.planning.is_on && state.mode.is_live()).then(|| Concrete(Models::new(cpp)))
    }

    /// A function of the C or C++ library.
    pub fn call(&mut self, name: &str, operands: &[Operand], span: Span) -> Option<Operand> {
        if self.command.is_some() || self.mode.constant_required {
            return None;
        }
        (self.call_math(name, operands, span))
            .or_else(|| self.call_on_text(name, operands, span))
            .or_else(|| self.call_parser(name, operands, span))
            .or_else(|| self.call_on_range(name, operands, span))
            .or_else(|| self.call_getopt(name, operands, span))
    }

    fn known_integer(&mut self, operand: &Operand) -> Option<i128> {
        self.sema().arithmetic_type(operand.ty)?;
        self.cpp.integer(operand).value()
    }
}

fn number(ty: Builtin, value: i128, span: Span) -> Operand {
    Operand::integer(Type::of(ty), Size::constant(ty.wrap(value)), span)
}

impl<'v, 'a, L> Deref for Concrete<'v, 'a, L> {
    type Target = Models<'v, 'a, L>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<L> DerefMut for Concrete<'_, '_, L> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
