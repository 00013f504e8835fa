//! What a macro from an undecided conditional may expand to, judged by its definitions in all
//! branches.

use super::macros::{Macro, Part, Role};
use super::unit::Unit;
use super::{Symbol, TokenKind};

/// The kinds of replacement, from the most harmless to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Replacement {
    /// An expression of literals and of the macro's arguments.
    Value,
    /// A type, a specifier, an attribute, or nothing.
    Words,
    /// The macro takes arguments, and expands to nothing.
    MayDropArguments,
    /// The replacement may name a variable.
    Code,
}

const KEYWORDS: &str = "alignas bool char const constexpr double float inline int long short signed \
    size_t sizeof static unsigned void";

/// A macro that another one names counts as code if its body is longer than this.
const MAX_NAMED_BODY: usize = 32;

impl Unit<'_> {
    pub(super) fn replacement(&self, definition: &Macro) -> Replacement {
        classify(definition, &|name| self.is_value_macro(name))
    }

    pub(super) fn is_value_macro(&self, name: Symbol) -> bool {
        match self.macros.get(&name) {
            Some(Some(it)) => {
                it.body.len() <= MAX_NAMED_BODY && classify(it, &|_| false) == Replacement::Value
            }
            _ => self.undecided.get(&name) == Some(&Replacement::Value),
        }
    }
}

fn classify(definition: &Macro, is_value_macro: &dyn Fn(Symbol) -> bool) -> Replacement {
    let is_value = |name: Symbol| name == "true" || name == "false" || is_value_macro(name);
    match definition.body.first() {
        _ if may_name_variable(&definition.body, &is_value) => Replacement::Code,
        None if definition.parameter_count.is_some() => Replacement::MayDropArguments,
        Some(first) if word(first).is_none_or(is_value) => Replacement::Value,
        _ => Replacement::Words,
    }
}

/// An identifier other than a parameter.
fn word(part: &Part) -> Option<Symbol> {
    let is_word = matches!(part.role, Role::Literal) && part.token.kind == TokenKind::Identifier;
    is_word.then_some(part.token.text)
}

fn may_name_variable(body: &[Part], is_value: &dyn Fn(Symbol) -> bool) -> bool {
    // An attribute's words only look like names.
    let is_attribute = |part: &Part| {
        matches!(
            part.token.text.as_str(),
            "__attribute__" | "__declspec" | "_Pragma"
        )
    };
    let is_keyword =
        |name: Symbol| name.starts_with("__") || KEYWORDS.split(' ').any(|keyword| name == keyword);
    let names_variable = |part: &Part| match &part.role {
        Role::Optional(inner) => may_name_variable(inner, is_value),
        _ => word(part).is_some_and(|name| !is_keyword(name) && !is_value(name)),
    };
    body.iter()
        .take_while(|part| !is_attribute(part))
        .any(names_variable)
}
