//! Whether tokens are a type, a declaration or an expression.

use crate::syntax::code::{Code, Extent, Hint};
use crate::syntax::word::{AMPERSAND, AND, MINUS, PLUS, STAR, Word};

/// Whether tokens are a type or a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    No,
    /// The tokens are also a valid expression, as `a` and `a * b` are.
    Possible,
    Certain,
}

impl Reading {
    fn certain_if(condition: bool) -> Self {
        if condition {
            Self::Certain
        } else {
            Self::Possible
        }
    }
}

impl Code<'_> {
    /// `int(x)` and `T(int)` are function types only where `functions` allows.
    pub fn as_type(self, extent: Extent, functions: bool) -> Reading {
        let Some((base_end, keyword)) = self.type_end(extent.start) else {
            return Reading::No;
        };
        let at = self.pointers_end(base_end);
        let certain = keyword || at > base_end;
        if at >= extent.end {
            return Reading::certain_if(certain);
        }
        let is_type = match self.word(at) {
            Word::OpenParen if self.is_nested_declarator(at, false) => true,
            Word::OpenParen if functions && self.qualifiers_end(self.after(at)) == extent.end => {
                match self.as_parameters(at) {
                    // `bool(a & b)` is likelier than a function type that names its parameter.
                    Reading::Possible => {
                        self.word(extent.start) != Word::Typename
                            && keyword
                            && (self.text(extent.start) == "void"
                                || !self
                                    .outermost(self.inside(at))
                                    .any(|at| self.word(at).is_pointer_operator()))
                    }
                    parameters => parameters == Reading::Certain,
                }
            }
            Word::OpenBracket => certain || self.inside(at).is_empty(),
            _ => false,
        };
        if is_type {
            Reading::Certain
        } else {
            Reading::No
        }
    }

    fn qualifiers_end(self, mut at: usize) -> usize {
        while matches!(self.word(at), Word::Const | Word::Noexcept) {
            at = self.skip(at + 1, Word::OpenParen);
        }
        at
    }

    /// `(*)[n]` or `(&x)(..)`, where the name is there only if `named`.
    fn is_nested_declarator(self, open: usize, named: bool) -> bool {
        let pointers_end = self.pointers_end(open + 1);
        let mut end = pointers_end;
        if named {
            end = self.skip(self.skip(end, Word::Ellipsis), Word::Identifier);
            end = self.skip(end, Word::OpenBracket);
        }
        pointers_end > open + 1
            && end == self.close(open)
            && matches!(self.word(end + 1), Word::OpenParen | Word::OpenBracket)
    }

    /// Reads the bracket after a declared name, where the other reading is a constructor's arguments.
    pub fn as_parameters(self, open: usize) -> Reading {
        let mut reading = Reading::Possible;
        for parameter in self.list(self.inside(open)) {
            match self.as_parameter(parameter) {
                Reading::No => reading = Reading::No,
                Reading::Possible => {}
                Reading::Certain => return Reading::Certain,
            }
        }
        reading
    }

    fn as_parameter(self, extent: Extent) -> Reading {
        let Some((base_end, keyword)) = self.type_end(extent.start) else {
            return match self.word(extent.start) {
                Word::Ellipsis => Reading::Certain,
                _ => Reading::No,
            };
        };
        let pointers_end = self.pointers_end(base_end);
        let has_pointers = pointers_end > base_end;
        let at = self.skip(pointers_end, Word::Ellipsis);
        match self.word(at) {
            _ if at >= extent.end => Reading::certain_if(
                keyword
                    || has_pointers
                    || at > pointers_end && self.hint(extent.start) == Hint::Type,
            ),
            Word::Assign => Reading::certain_if(keyword || has_pointers),
            Word::Identifier if keyword || !has_pointers => Reading::Certain,
            Word::Identifier
                if self.word_before(base_end) == Word::CloseAngle && self.text(base_end) == "&" =>
            {
                Reading::Certain
            }
            Word::Identifier => match (self.hint(extent.start), self.word(at + 1)) {
                (Hint::Type, _) | (_, Word::Assign) => Reading::Certain,
                (Hint::None, _) if at + 1 == extent.end => Reading::Possible,
                _ => Reading::No,
            },
            Word::OpenParen if self.is_nested_declarator(at, true) => {
                Reading::certain_if(keyword || self.hint(extent.start) == Hint::Type)
            }
            Word::OpenBracket if keyword || self.inside(at).is_empty() => Reading::Certain,
            _ => Reading::No,
        }
    }

    /// Whether a statement or condition declares something. `a * b;` does, and `f(x);` never does.
    pub fn is_declaration(self, extent: Extent) -> bool {
        let first = self.word(extent.start);
        if first.is_specifier() && !matches!(first, Word::Primitive | Word::Typename) {
            return true;
        }
        let Some((base_end, keyword)) = self.type_end(extent.start) else {
            return false;
        };
        let at = self.pointers_end(base_end);
        match self.word(at) {
            _ if at >= extent.end => false,
            Word::Identifier if keyword || at == base_end => true,
            Word::Identifier => match self.word(at + 1) {
                Word::Assign | Word::OpenBrace | Word::Comma => true,
                Word::OpenParen | Word::OpenBracket => self.word(base_end) != AND,
                _ => at + 1 == extent.end && self.word(base_end) != AND,
            },
            Word::OpenParen if self.is_nested_declarator(at, true) => {
                let suffix = self.after(at);
                keyword
                    || at > base_end
                    || self.hint(base_end - 1) == Hint::Type
                    || self.word_before(base_end) == Word::CloseAngle
                    || (self.word(suffix) == Word::OpenParen
                        && self.as_parameters(suffix) == Reading::Certain)
            }
            // `int (x) = 1;`, as macros write it.
            Word::OpenParen => keyword && self.word(self.after(at)) == Word::Assign,
            _ => false,
        }
    }

    /// A declaration in a condition has an initializer, which `a * b` lacks.
    pub fn is_condition_declaration(self, extent: Extent) -> bool {
        let Some((base_end, _)) = self.type_end(extent.start) else {
            return false;
        };
        let name = self.pointers_end(base_end);
        self.word(name) == Word::Identifier
            && (self.word(name + 1) == Word::Assign
                || (name == base_end && self.word(name + 1) == Word::OpenBrace))
    }

    /// Whether the bracket at `open`, where an operand is expected, is a cast.
    pub fn is_cast(self, open: usize) -> bool {
        let next = self.after(open);
        match self.as_type(self.inside(open), false) {
            Reading::No => return false,
            Reading::Certain => return true,
            Reading::Possible => {}
        }
        let hint = self.hint(next - 2);
        match self.word(next) {
            PLUS | MINUS | STAR | AMPERSAND => {
                hint == Hint::Type || self.word(open + 1) == Word::Decltype
            }
            Word::OpenParen => match hint {
                Hint::None => self.list(self.inside(next)).take(2).count() == 1,
                _ => hint == Hint::Type,
            },
            Word::Step => matches!(self.word(next + 1), Word::Identifier | Word::OpenParen),
            word => word.is_literal() || starts_only_an_operand(word),
        }
    }
}

fn starts_only_an_operand(word: Word) -> bool {
    use Word::*;
    matches!(word, Identifier | Scope | Primitive | Typename | Decltype)
        || matches!(word, Not | Tilde | New | Sizeof | Alignof | Cast)
        || matches!(word, Unevaluated | OpenBrace)
}
