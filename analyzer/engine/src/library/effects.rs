//! What a function with no body may do with its arguments.
//!
//! A call does everything to all that it can reach, unless a [`Description`] rules some of that
//! out.

use smallvec::SmallVec;
use syclcheck_front::syntax::ast::Builtin;

/// What a function may do with one argument. Each variant includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Only the argument's value is used. An address may be compared or printed.
    Value,
    /// What the argument points to is read too.
    Read,
    /// What the argument points to, or else the variable itself, may be read and written.
    Write,
    /// A copy of the argument may be kept, returned, called or waited for, now or later.
    Keep,
    /// The argument is taken by reference, so the variable may also be assigned or moved from.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Description {
    /// An effect for each argument, as in `read write? value...`: `?` marks an optional argument,
    /// and `...` any number of them.
    arguments: &'static str,
    pub returns: Returns,
    /// The function's parameters are references, so a constant that is passed to it is odr-used.
    pub takes_references: bool,
    /// Ordinary bad input makes the function throw.
    pub throws: bool,
    /// The function may wait for any command.
    pub waits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// An unknown value, whose type is the first template argument if there is one.
    Unknown,
    /// An object of the library, whatever its template arguments are.
    Opaque,
    Scalar(Builtin),
    /// The type of the argument at this position.
    Like(usize),
    /// The pointer that is passed first.
    First,
    /// The promoted type of the argument, if that is a number.
    Promoted,
    /// As `<cmath>` does: `float` for `float` arguments, else `double`.
    Floating,
}

pub const fn takes(arguments: &'static str, returns: Returns) -> Description {
    Description {
        arguments,
        returns,
        takes_references: false,
        throws: false,
        waits: false,
    }
}

impl Description {
    pub const fn by_reference(self) -> Self {
        Description {
            takes_references: true,
            ..self
        }
    }

    pub const fn throwing(self) -> Self {
        Description {
            throws: true,
            ..self
        }
    }

    pub const fn waiting(self) -> Self {
        Description {
            waits: true,
            ..self
        }
    }

    /// One effect for each of `count` arguments. None if the description doesn't fit that count, as
    /// for an undescribed overload.
    pub fn effects(&self, count: usize) -> Option<SmallVec<[Effect; 8]>> {
        let mut effects = SmallVec::new();
        for word in self.arguments.split_ascii_whitespace() {
            let name = word.trim_end_matches(['?', '.']);
            let left = count.checked_sub(effects.len())?;
            let times = match &word[name.len()..] {
                "..." => left,
                "?" => left.min(1),
                _ => 1,
            };
            effects.extend(std::iter::repeat_n(Effect::named(name)?, times));
        }
        (effects.len() == count).then_some(effects)
    }

    #[cfg(test)]
    pub(super) fn is_well_formed(&self) -> bool {
        let mut words = self.arguments.split_ascii_whitespace();
        words.all(|word| Effect::named(word.trim_end_matches(['?', '.'])).is_some())
    }
}

impl Effect {
    fn named(name: &str) -> Option<Effect> {
        Some(match name {
            "value" => Effect::Value,
            "read" => Effect::Read,
            "write" => Effect::Write,
            "keep" => Effect::Keep,
            "any" => Effect::Any,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Effect::*;
    use super::*;

    fn effects(arguments: &'static str, count: usize) -> Option<Vec<Effect>> {
        Some(takes(arguments, Returns::Unknown).effects(count)?.to_vec())
    }

    #[test]
    fn optional_and_repeated_arguments_are_filled_in() {
        assert_eq!(effects("read write? value?", 2), Some(vec![Read, Write]));
        assert_eq!(
            effects("write value...", 3),
            Some(vec![Write, Value, Value])
        );
        assert_eq!(effects("keep...", 0), Some(vec![]));
    }

    #[test]
    fn another_arity_is_not_described() {
        assert_eq!(effects("read write", 1), None);
        assert_eq!(effects("read write value", 1), None);
        assert_eq!(effects("read write?", 3), None);
    }
}
