//! Macros whose header is missing, in positions where they can only be attributes.

use crate::syntax::code::{Code, Stream};
use crate::syntax::word::Word;

/// The most macros that may precede a class's name.
const MOST_MACROS: usize = 8;

/// After the class key at `key`, turns the `API` in `class API A {` into an unknown attribute.
pub fn before_class_name(stream: &mut Stream, key: usize) {
    let code = stream.code();
    let mut macros = Vec::new();
    let mut at = key + 1;
    while code.is_macro_like(at) && is_name(code, end(code, at)) && macros.len() < MOST_MACROS {
        macros.push(at);
        at = end(code, at);
    }
    // `struct POINT p;` declares a variable.
    let is_class = matches!(code.text(at + 1), "{" | ":" | "<" | "final")
        || code.word_before(at) == Word::CloseParen;
    if is_class {
        for at in macros {
            stream.marks[at].word = Word::Layout;
        }
    }
}

/// Turns the `API(1)` at `at` into an unknown attribute, in `template <..> API(1) void f()` or
/// `static API(1) int x`.
pub fn among_specifiers(stream: &mut Stream, at: usize) {
    let code = stream.code();
    let next = end(code, at);
    if next > at + 1
        && code.is_macro_like(at)
        && (is_name(code, next) || starts_type(code.word(next)))
    {
        stream.marks[at].word = Word::Layout;
    }
}

fn starts_type(word: Word) -> bool {
    matches!(
        word,
        Word::Primitive | Word::Auto | Word::Specifier | Word::Typename
    )
}

fn end(code: Code, name: usize) -> usize {
    code.skip(name + 1, Word::OpenParen)
}

fn is_name(code: Code, at: usize) -> bool {
    code.word(at) == Word::Identifier && !matches!(code.text(at), "final" | "override")
}
