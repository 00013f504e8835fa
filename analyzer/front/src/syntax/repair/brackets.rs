//! Pairs `()`, `[]` and `{}`, so that a missing bracket spoils as little as possible.

use crate::preprocess::{Token, TokenKind};
use crate::syntax::code::{Code, Mark, PlacedAttribute, Stream};
use crate::syntax::limits::MAX_BRACKET_DEPTH;
use crate::syntax::word::Word;

/// How many tokens of a declaration's head are examined.
const HEAD_TOKENS: usize = 128;

pub fn pair(mut stream: Stream) -> Stream {
    // If all brackets pair up, a `;` inside one is part of an unknown macro's argument.
    if pair_brackets(&mut stream.marks, |_, _| false) {
        return stream;
    }
    unpair(&mut stream);
    let mut stream = close_braces(stream);
    pair_brackets(&mut stream.marks, |marks, at| !is_header(marks, at));
    stream
}

/// A test of the opening bracket at an index.
type Test = fn(&[Mark], usize) -> bool;

/// Braces are trusted over the other brackets. Returns whether every bracket found its partner.
fn pair_brackets(marks: &mut [Mark], ends_at_semicolon: Test) -> bool {
    let mut open: Vec<usize> = Vec::new();
    let mut whole = true;
    for at in 0..marks.len() {
        let opener = match marks[at].word {
            Word::OpenParen | Word::OpenBracket | Word::OpenBrace => {
                open.push(at);
                continue;
            }
            Word::Semicolon => {
                whole &= !abandon(marks, &mut open, ends_at_semicolon);
                continue;
            }
            Word::CloseParen => {
                whole &= !abandon(marks, &mut open, |m, at| m[at].word == Word::OpenBracket);
                Word::OpenParen
            }
            Word::CloseBracket => Word::OpenBracket,
            Word::CloseBrace | Word::MissingBrace => {
                whole &= !abandon(marks, &mut open, |_, _| true);
                Word::OpenBrace
            }
            _ => continue,
        };
        let Some(partner) = open.pop_if(|&mut top| marks[top].word == opener) else {
            marks[at].word = Word::Stray;
            whole = false;
            continue;
        };
        marks[partner].jump = (at - partner) as u32;
        if open.len() >= MAX_BRACKET_DEPTH {
            marks[partner].word = Word::TooDeep;
        }
    }
    !abandon(marks, &mut open, |_, _| true) && open.is_empty() && whole
}

/// Gives up on the open brackets above the innermost brace, while `hopeless` says so.
/// Returns whether it did.
fn abandon(marks: &mut [Mark], open: &mut Vec<usize>, hopeless: Test) -> bool {
    let before = open.len();
    while let Some(at) =
        open.pop_if(|&mut at| marks[at].word != Word::OpenBrace && hopeless(marks, at))
    {
        marks[at].word = Word::Stray;
    }
    open.len() < before
}

/// Whether this is the bracket of `for (..)`, `if constexpr (..)` or the like, which may contain a
/// `;`.
fn is_header(marks: &[Mark], open: usize) -> bool {
    let before = marks.get(open.wrapping_sub(1)).map(|mark| mark.word);
    matches!(
        before,
        Some(Word::For | Word::If | Word::Switch | Word::Specifier)
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    /// The brace of a namespace or class.
    Scope,
    Block,
    Paren,
}

/// Adds the missing braces: before a `)` that needs one, before a definition that can't be local,
/// or at the end.
fn close_braces(stream: Stream) -> Stream {
    let code = stream.code();
    let count = |word| code.marks.iter().filter(|mark| mark.word == word).count();
    let mut missing = count(Word::OpenBrace).saturating_sub(count(Word::CloseBrace));
    let mut output = Stream::default();
    let mut open = Vec::new();
    for (at, (&token, &mark)) in code.tokens.iter().zip(code.marks).enumerate() {
        let in_argument = open.ends_with(&[Open::Paren, Open::Block]);
        if missing > 0 && mark.word == Word::CloseParen && in_argument {
            open.pop();
            add_brace(&mut output);
            missing -= 1;
        } else if missing > 0 && starts_definition(code, at) {
            while let Some(top) = open.pop_if(|top| missing > 0 && *top != Open::Scope) {
                if top == Open::Block {
                    add_brace(&mut output);
                    missing -= 1;
                }
            }
        }
        match mark.word {
            Word::OpenBrace if opens_scope(code, at) => open.push(Open::Scope),
            Word::OpenBrace => open.push(Open::Block),
            Word::OpenParen => open.push(Open::Paren),
            Word::CloseParen => drop(open.pop_if(|top| *top == Open::Paren)),
            Word::CloseBrace => while open.pop() == Some(Open::Paren) {},
            _ => {}
        }
        for attribute in stream.kernel_attributes_before(at..at + 1) {
            output.kernel_attributes.push(PlacedAttribute {
                position: output.tokens.len(),
                ..attribute.clone()
            });
        }
        output.push(token, mark);
    }
    for _ in open.iter().filter(|&&open| open != Open::Paren) {
        add_brace(&mut output);
    }
    output
}

fn unpair(stream: &mut Stream) {
    for (token, mark) in stream.tokens.iter().zip(&mut stream.marks) {
        if matches!(token.text.as_str(), "(" | ")" | "[" | "]" | "{" | "}") {
            *mark = Mark::new(Word::of(token));
        }
    }
}

fn add_brace(output: &mut Stream) {
    if let Some(&last) = output.tokens.last() {
        let text = "}".into();
        let kind = TokenKind::Punctuator;
        output.push(Token { text, kind, ..last }, Mark::new(Word::MissingBrace));
    }
}

fn opens_scope(code: Code, brace: usize) -> bool {
    let mut head = (0..brace)
        .rev()
        .take(HEAD_TOKENS)
        .map(|at| code.word(at))
        .take_while(|&word| !word.is_boundary() && word != Word::CloseParen);
    head.any(|word| matches!(word, Word::ClassKey | Word::Namespace | Word::String))
}

/// `template <`, `namespace a {` or `T f(..) {` at the start of a statement.
fn starts_definition(code: Code, start: usize) -> bool {
    if !code.word_before(start).is_boundary() {
        return false;
    }
    let first = code.word(start);
    let mut head = (start..start + HEAD_TOKENS).map(|at| (at, code.word(at)));
    let Some((end, Word::OpenBrace)) = head.clone().find(|&(_, word)| word.is_boundary()) else {
        return first == Word::Template;
    };
    if matches!(first, Word::Template | Word::Namespace) {
        return true;
    }
    let stops = |word| matches!(word, Word::OpenParen | Word::Assign | Word::Dot);
    let Some((open, Word::OpenParen)) = head.find(|&(_, word)| stops(word)) else {
        return false;
    };
    let count = |word| (start..end).filter(|&at| code.word(at) == word).count();
    (first.is_specifier() || first == Word::Identifier)
        && (start + 2..end).contains(&open)
        && code.word_before(open) == Word::Identifier
        && matches!(code.word_before(end), Word::CloseParen | Word::Const)
        && count(Word::OpenParen) == count(Word::CloseParen)
}
