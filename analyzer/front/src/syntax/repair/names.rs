//! A rough record of what names were declared as. It knows no scopes, so it only decides ambiguous
//! parses.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::ast::Symbol;
use crate::syntax::code::{Code, Hint};
use crate::syntax::word::{AMPERSAND, LESS, STAR, Word};

/// How far a declared name may lie from the keyword that announces it.
const LOOKAHEAD: usize = 64;

#[derive(Default)]
pub struct Names {
    templates: FxHashSet<Symbol>,
    concepts: FxHashSet<Symbol>,
    /// The index of the latest template's name.
    latest_template: usize,
    /// The kind of each name. The latest declaration wins.
    kinds: FxHashMap<Symbol, Hint>,
}

impl Names {
    pub fn is_template(&self, name: Symbol) -> bool {
        self.templates.contains(&name) || is_library_template(&name)
    }

    pub fn kind(&self, name: Symbol) -> Hint {
        match self.kinds.get(&name) {
            Some(&kind) => kind,
            None if is_library_scalar(&name) => Hint::Type,
            None => Hint::None,
        }
    }

    /// Learns from the identifier at `at`, and returns the hint that the parse needs there.
    pub fn visit(&mut self, code: Code, at: usize) -> Hint {
        let (name, before, after) = (code.symbol(at), code.word_before(at), code.word(at + 1));
        if !self.concepts.is_empty() && self.concepts.contains(&name) {
            return Hint::Concept;
        }
        let declared = match before {
            Word::Identifier if code.hint(at - 1) == Hint::Concept => Hint::Type,
            _ if after == Word::Scope || at == self.latest_template => Hint::None,
            // The `API` of `class API Name`.
            Word::ClassKey if after == Word::Identifier && code.is_macro_like(at) => Hint::None,
            Word::ClassKey | Word::Enum | Word::Typename | Word::Using => Hint::Type,
            Word::Primitive | Word::Auto | Word::Identifier | Word::CloseAngle
                if !matches!(
                    after,
                    LESS | Word::Identifier | Word::OpenParen | Word::Specifier
                ) && !in_typedef(code, at) =>
            {
                Hint::Value
            }
            Word::Ellipsis if at >= 2 => match code.word(at - 2) {
                Word::ClassKey | Word::Typename => Hint::Type,
                _ => Hint::Value,
            },
            Word::Comma
                if matches!(after, Word::Semicolon | Word::Assign) && !in_typedef(code, at) =>
            {
                Hint::Value
            }
            _ => Hint::None,
        };
        if declared != Hint::None {
            self.kinds.insert(name, declared);
        }
        match (before, after) {
            // `(T) - x`, `T (*x)[n]`, `f(a * b)` and `F(A...)`.
            (Word::OpenParen | Word::Scope, Word::CloseParen) => match code.word(at + 2) {
                Word::Binary(_) | Word::OpenParen => self.kind(name),
                _ => Hint::None,
            },
            (_, Word::OpenParen) if matches!(code.word(at + 2), STAR | AMPERSAND) => {
                self.kind(name)
            }
            (Word::OpenParen | Word::Comma, STAR | AMPERSAND | Word::Ellipsis) => self.kind(name),
            // `RESULT inline f()`.
            (_, Word::Specifier) => self.kind(name),
            _ => Hint::None,
        }
    }

    /// `typedef` is at `at`.
    pub fn learn_typedef(&mut self, code: Code, at: usize) {
        let mut tokens = code.outermost(at..code.len()).take(LOOKAHEAD);
        if let Some(end) = tokens.find(|&at| code.word(at) == Word::Semicolon) {
            self.kinds.insert(code.symbol(end - 1), Hint::Type);
        }
    }

    /// A `template <...>` head ends before `start`.
    pub fn learn_template(&mut self, code: Code, start: usize) {
        if code.word(start) == Word::Concept {
            self.concepts.insert(code.symbol(start + 1));
        }
        for at in code.outermost(start..code.len()).take(LOOKAHEAD) {
            let word = code.word(at);
            let announced = matches!(code.word_before(at), Word::ClassKey | Word::Using);
            let ends = matches!(
                code.word(at + 1),
                Word::OpenParen | Word::Assign | Word::Semicolon
            );
            if word == Word::Identifier && (announced || ends) {
                self.templates.insert(code.symbol(at));
                self.kinds.remove(&code.symbol(at));
                self.latest_template = at;
                return;
            }
            if matches!(word, Word::Semicolon | Word::OpenBrace | Word::Operator) {
                return;
            }
        }
    }
}

/// Whether the short declaration that ends with the name at `at` is a `typedef`.
fn in_typedef(code: Code, at: usize) -> bool {
    code.word(at + 1) == Word::Semicolon
        && (0..at)
            .rev()
            .take(LOOKAHEAD)
            .take_while(|&at| code.word(at) != Word::Semicolon)
            .any(|at| code.word(at) == Word::Specifier && code.text(at) == "typedef")
}

/// Library headers are never read, so their templates are never seen declared. These are the ones
/// that take conditions as arguments, or that variables are often named after.
fn is_library_template(name: &str) -> bool {
    name.ends_with("_t")
        || name.ends_with("_v")
        || name.ends_with("accessor")
        || name.ends_with("_constant")
        || matches!(
            name,
            "enable_if"
                | "_BitInt"
                | "conditional"
                | "array"
                | "vector"
                | "map"
                | "pair"
                | "tuple"
                | "span"
                | "buffer"
                | "image"
                | "pipe"
                | "vec"
                | "marray"
        )
}

fn is_library_scalar(name: &str) -> bool {
    name.ends_with("_t")
        || name.starts_with("cl_")
        || matches!(
            name,
            "uchar" | "ushort" | "uint" | "ulong" | "half" | "bfloat16"
        )
}
