//! The ends of names and of simple types.

use crate::syntax::code::Code;
use crate::syntax::word::{STAR, Word};

/// The longest type that a conversion function is named after.
const CONVERSION_TOKENS: usize = 32;

impl Code<'_> {
    /// The index past the qualified name that starts at `start`. `decltype(x)` alone counts as one.
    pub fn name_end(self, start: usize) -> Option<usize> {
        let mut end = match self.word(start) {
            Word::Decltype if self.word(start + 1) == Word::OpenParen => self.after(start + 1),
            Word::Scope => self.segment_end(start + 1)?,
            _ => self.segment_end(start)?,
        };
        while self.word(end) == Word::Scope {
            match self.segment_end(end + 1) {
                Some(next) => end = next,
                None => break,
            }
        }
        Some(end)
    }

    fn segment_end(self, start: usize) -> Option<usize> {
        let end = self.identifier_end(self.skip(start, Word::Template))?;
        Some(self.skip(end, Word::OpenAngle))
    }

    /// The index past `a`, `~A` or `operator+`.
    pub fn identifier_end(self, at: usize) -> Option<usize> {
        match (self.word(at), self.word(at + 1)) {
            (Word::Identifier, _) => Some(at + 1),
            (Word::Tilde, Word::Identifier) => Some(at + 2),
            (Word::Operator, _) if self.is_conversion(at) => self
                .outermost(at + 1..self.len())
                .take(CONVERSION_TOKENS)
                .take_while(|&at| self.word(at) != Word::Semicolon)
                .find(|&at| {
                    self.word(at) == Word::OpenParen && self.word_before(at) != Word::Decltype
                }),
            (Word::Operator, Word::New | Word::Delete) => {
                Some(self.skip(at + 2, Word::OpenBracket))
            }
            (Word::Operator, Word::String) => Some(self.skip(at + 2, Word::Identifier)),
            (Word::Operator, Word::OpenParen | Word::OpenBracket) => {
                self.inside(at + 1).is_empty().then_some(at + 3)
            }
            (Word::Operator, word) => is_overloadable(word).then(|| self.after(at + 1)),
            _ => None,
        }
    }

    /// `operator T`.
    pub fn is_conversion(self, at: usize) -> bool {
        let next = self.word(at + 1);
        self.word(at) == Word::Operator
            && (next.is_specifier()
                || matches!(next, Word::Identifier | Word::Scope | Word::Decltype))
    }

    /// The index past a name that may be a type's, so not an operator or destructor.
    pub fn type_name_end(self, start: usize) -> Option<usize> {
        if !matches!(
            self.word(start),
            Word::Identifier | Word::Scope | Word::Decltype
        ) {
            return None;
        }
        let end = self.name_end(start)?;
        let special = |at| matches!(self.word(at), Word::Operator | Word::Tilde);
        (!self.outermost(start..end).any(special)).then_some(end)
    }

    /// The index past the type at `start` without its declarator, and whether a keyword proves that
    /// it is a type.
    pub fn type_end(self, start: usize) -> Option<(usize, bool)> {
        let (mut at, mut has_type, mut keyword) = (start, false, false);
        loop {
            let word = self.word(at);
            if word.is_specifier() {
                keyword = true;
                has_type |= matches!(word, Word::Primitive | Word::Auto);
                at = self.specifier_end(at);
            } else if has_type {
                return Some((at, keyword));
            } else {
                at = self.type_name_end(at)?;
                has_type = true;
            }
        }
    }

    /// The index past a keyword, and past its arguments if it is an attribute.
    pub fn specifier_end(self, at: usize) -> usize {
        let has_arguments = self.word(at) == Word::Layout
            && !matches!(self.text(at), "packed" | "no_unique_address");
        if has_arguments {
            self.skip(at + 1, Word::OpenParen)
        } else {
            at + 1
        }
    }

    /// The index past one `* const`, `&` or `Class::*`.
    pub fn pointer_end(self, at: usize) -> Option<usize> {
        let mut end = if self.word(at).is_pointer_operator() {
            at + 1
        } else {
            let class_end = self.name_end(at)?;
            let is_member = self.word(class_end) == Word::Scope && self.word(class_end + 1) == STAR;
            is_member.then_some(class_end + 2)?
        };
        // C's `restrict` is not a keyword here, and neither is a macro that expands to it.
        while self.word(end).is_qualifier()
            || (self.word(end + 1) == Word::Identifier
                && (self.text(end) == "restrict" || self.is_macro_like(end))
                && !self.is_macro_like(end + 1))
        {
            end += 1;
        }
        Some(end)
    }

    pub fn pointers_end(self, mut at: usize) -> usize {
        while let Some(end) = self.pointer_end(at) {
            at = end;
        }
        at
    }

    /// An identifier that is spelled as macros are, whose header may be missing.
    pub fn is_macro_like(self, at: usize) -> bool {
        let text = self.text(at);
        self.word(at) == Word::Identifier
            && (text.starts_with("__")
                || (text.len() > 2 && !text.bytes().any(|byte| byte.is_ascii_lowercase())))
    }
}

fn is_overloadable(word: Word) -> bool {
    use Word::*;
    matches!(word, Binary(_) | Compound(_) | Assign | Spaceship | Comma)
        || matches!(word, Not | Tilde | Step | Arrow | MemberPointer)
}
