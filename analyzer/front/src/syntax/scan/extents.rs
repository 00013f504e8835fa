//! Where a declaration or a simple statement ends, even if it is broken.

use crate::syntax::code::{Code, Extent};
use crate::syntax::word::{AND, OR, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Namespace,
    Class,
    Block,
}

/// What a scan has passed so far.
#[derive(Default)]
struct Seen {
    /// `=`, `return` or `using`: no name is declared in the rest.
    value: bool,
    /// A class or enum key whose body may still follow.
    class_key: bool,
    parameters: bool,
    member_initializers: bool,
    /// The last thing was `name(..)`.
    call: bool,
}

impl Code<'_> {
    /// The index past the `;` or the function body that ends the item starting `within`, or where
    /// its `;` is missing. Always past the first token.
    pub fn item_end(self, within: Extent, place: Place) -> usize {
        let start = within.start;
        let mut seen = Seen::default();
        let mut previous = Word::End;
        let mut at = start;
        while at < within.end {
            let word = self.word(at);
            if word == Word::Requires && !seen.value {
                at = self.constraint_end(at);
                (previous, seen.call) = (Word::OpenAngle, false);
                continue;
            }
            if at > start && self.starts_next_item(at, previous, &seen, place) {
                return at;
            }
            match word {
                Word::Template if at == start + 1 && self.is_macro_like(start) => return at,
                Word::Semicolon => return at + 1,
                Word::Stray if self.text(at) == "}" => return at + 1,
                Word::Assign if previous != Word::Operator => seen.value = true,
                Word::Return | Word::Using => seen.value = true,
                Word::ClassKey | Word::Enum if !seen.parameters => seen.class_key = true,
                Word::OpenParen if !matches!(previous, Word::Layout | Word::Decltype) => {
                    seen.parameters = true;
                }
                Word::Colon if seen.parameters => seen.member_initializers = true,
                Word::OpenBrace | Word::TooDeep if self.is_body(at, previous, &seen, place) => {
                    return self.handlers_end(self.after(at)).min(within.end);
                }
                Word::OpenBrace if seen.class_key && !seen.value => {
                    if self.lacks_semicolon_after_class(self.after(at)) {
                        return self.after(at);
                    }
                    seen = Seen::default();
                }
                _ => {}
            }
            seen.call = word == Word::OpenParen && previous == Word::Identifier;
            previous = word;
            at = self.after(at);
        }
        within.end
    }

    fn is_body(self, at: usize, previous: Word, seen: &Seen, place: Place) -> bool {
        if seen.value || self.text(at) != "{" {
            return false;
        }
        if place == Place::Block {
            // An unknown macro that heads a block, or a header whose `)` is missing.
            let next = self.word(self.after(at));
            let starts = matches!(next, Word::Identifier | Word::Primitive | Word::Auto);
            return !seen.class_key && (seen.call || starts || next.starts_statement());
        }
        let initializes_member =
            seen.member_initializers && matches!(previous, Word::Identifier | Word::OpenAngle);
        let is_broken =
            !seen.class_key && !matches!(self.word(self.after(at)), Word::Semicolon | Word::Comma);
        (seen.parameters || is_broken) && !initializes_member
    }

    /// The index past any `catch` clauses at `at`.
    pub fn handlers_end(self, mut at: usize) -> usize {
        while self.word(at) == Word::Catch {
            at = self.skip(self.skip(at + 1, Word::OpenParen), Word::OpenBrace);
        }
        at
    }

    /// The `{` of the `NAME(..) {` at `at`.
    pub fn macro_body(self, at: usize) -> Option<usize> {
        let body = self.after(at + 1);
        let words = [at, at + 1, body].map(|at| self.word(at));
        (words == [Word::Identifier, Word::OpenParen, Word::OpenBrace]).then_some(body)
    }

    /// The index past the `requires` clause at `at`.
    pub fn constraint_end(self, mut at: usize) -> usize {
        loop {
            at = self.skip(at + 1, Word::Not);
            at = match self.word(at) {
                Word::Requires => self.after(self.skip(at + 1, Word::OpenParen)),
                Word::OpenParen | Word::Constant => self.after(at),
                _ => self.name_end(at).unwrap_or(at),
            };
            if !matches!(self.word(at), AND | OR) {
                return at;
            }
        }
    }

    fn lacks_semicolon_after_class(self, at: usize) -> bool {
        match self.word(at) {
            Word::Primitive | Word::ClassKey | Word::Enum | Word::Template | Word::Auto => true,
            Word::Identifier => {
                matches!(self.word(at + 1), Word::Identifier | Word::Scope)
                    && !self.is_macro_like(at)
                    && !self.is_macro_like(at + 1)
            }
            _ => false,
        }
    }

    fn starts_next_item(self, at: usize, previous: Word, seen: &Seen, place: Place) -> bool {
        let word = self.word(at);
        if word.starts_statement() {
            return !matches!(previous, Word::OpenAngle | Word::Specifier | Word::Using);
        }
        if word == Word::Try {
            return place == Place::Block;
        }
        if word == Word::Access {
            return self.word(at + 1) == Word::Colon;
        }
        let starts = match word {
            Word::Identifier | Word::Primitive | Word::Auto | Word::ClassKey | Word::Enum => true,
            Word::Template => !matches!(previous, Word::Scope | Word::Dot | Word::Arrow),
            Word::Specifier => self.text(at) != "mutable",
            _ => false,
        };
        if !starts {
            return false;
        }
        if seen.call {
            return place == Place::Block || !self.is_function_suffix(at);
        }
        if previous == Word::Identifier && !self.is_macro_like(at - 1) {
            return seen.value || !matches!(word, Word::Identifier | Word::Auto | Word::Specifier);
        }
        let ends_value = matches!(previous, Word::Identifier | Word::Number | Word::OpenBrace);
        seen.value && ends_value
    }

    /// `override`, `final`, or a macro for such a word.
    pub fn is_function_suffix(self, at: usize) -> bool {
        use Word::*;
        matches!(self.text(at), "override" | "final")
            || (self.is_macro_like(at)
                && matches!(self.word(at + 1), Semicolon | OpenBrace | Assign | Colon))
    }
}
