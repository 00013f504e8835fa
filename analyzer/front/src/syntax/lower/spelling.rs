//! Spells an expression for tree-sitter.
//!
//! Each operator is spelled as one of the same precedence that the grammar can't misread: it
//! mistakes `<` for a template, `(a) - b` for a cast, and `-a++` for `(-a)++`. The tokens keep the
//! real operator. An expression in brackets is one operand, and is parsed by itself, since the
//! grammar fails on `(a = b, c)`.

use crate::syntax::ast::BinaryOperator as Op;
use crate::syntax::code::{Code, Extent};
use crate::syntax::grammar::Phrase;
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::scan::Reading;
use crate::syntax::word::{AMPERSAND, MINUS, PLUS, STAR, Word};

const OPERAND: &str = "0";
const PREFIX: &str = "*";
const POSTFIX: &str = ".x";

pub fn spell(code: Code, extent: Extent, phrase: &mut Phrase) -> Parsed<()> {
    let (mut at, end) = (extent.start, extent.end);
    // Errors are caught here where that is easy, as tree-sitter spends long on recovering from one.
    let mut conditionals = 0usize;
    loop {
        while let Some(next) = prefix_end(code, at).filter(|&next| next < end) {
            phrase.push(PREFIX, at..next);
            at = next;
        }
        require(at < end)?;
        let next = operand_end(code, at..end).ok_or(Failure::Syntax)?;
        phrase.push(OPERAND, at..next);
        at = spell_postfixes(code, next..end, phrase)?;
        if at >= end {
            return require(at == end && conditionals == 0);
        }
        let operator = infix(code.word(at)).ok_or(Failure::Syntax)?;
        match operator {
            "=" => phrase.make_assignable(),
            "?" => conditionals += 1,
            ":" => conditionals = conditionals.checked_sub(1).ok_or(Failure::Syntax)?,
            _ => {}
        }
        phrase.push(operator, at..code.after(at));
        at = code.after(at);
    }
}

fn spell_postfixes(code: Code, within: Extent, phrase: &mut Phrase) -> Parsed<usize> {
    let mut at = within.start;
    while at < within.end {
        let (spelling, next) = match code.word(at) {
            Word::OpenParen | Word::OpenBracket => {
                at = spell_bracket(code, at, phrase)?;
                continue;
            }
            Word::Dot | Word::Arrow => (POSTFIX, code.name_end(at + 1).ok_or(Failure::Syntax)?),
            Word::Step => (POSTFIX, at + 1),
            Word::Ellipsis => ("...", at + 1),
            _ => break,
        };
        phrase.push(spelling, at..next);
        at = next;
    }
    Ok(at)
}

fn spell_bracket(code: Code, open: usize, phrase: &mut Phrase) -> Parsed<usize> {
    let close = code.close(open);
    phrase.push(code.text(open), open..open + 1);
    if close > open + 1 {
        spell(code, open + 1..close, phrase)?;
    }
    phrase.push(code.text(close), close..close + 1);
    Ok(close + 1)
}

fn infix(word: Word) -> Option<&'static str> {
    Some(match word {
        Word::Binary(Op::Multiply | Op::Divide | Op::Remainder) | Word::MemberPointer => "/",
        Word::Binary(Op::Add | Op::Subtract) => "+",
        Word::Binary(Op::ShiftLeft | Op::ShiftRight) => "<<",
        Word::Spaceship => "<=>",
        Word::Binary(Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual) => "<=",
        Word::Binary(Op::Equal | Op::NotEqual) => "==",
        Word::Binary(Op::BitAnd) => "&",
        Word::Binary(Op::BitXor) => "^",
        Word::Binary(Op::BitOr) => "|",
        Word::Binary(Op::And) => "&&",
        Word::Binary(Op::Or) => "||",
        Word::Assign | Word::Compound(_) => "=",
        Word::Question => "?",
        Word::Colon => ":",
        Word::Comma => ",",
        _ => return None,
    })
}

fn prefix_end(code: Code, at: usize) -> Option<usize> {
    match code.word(at) {
        PLUS | MINUS | STAR | AMPERSAND | Word::Not | Word::Tilde | Word::Step => Some(at + 1),
        Word::Scope if code.word(at + 1) == Word::Delete => prefix_end(code, at + 1),
        Word::Delete => Some(code.skip(at + 1, Word::OpenBracket)),
        Word::Sizeof | Word::Alignof => (!has_bracketed_operand(code, at)).then_some(at + 1),
        Word::OpenParen if code.word(code.after(at)) != Word::OpenBrace && code.is_cast(at) => {
            Some(code.after(at))
        }
        _ => None,
    }
}

/// `sizeof(a)` and `sizeof...(a)`, but not `sizeof (a)[0]`.
fn has_bracketed_operand(code: Code, keyword: usize) -> bool {
    let next = code.word(code.after(keyword + 1));
    match code.word(keyword + 1) {
        Word::OpenParen => !matches!(next, Word::OpenBracket | Word::Dot | Word::Arrow),
        word => word == Word::Ellipsis,
    }
}

/// The `...` of the fold expression at `open`.
pub fn fold_dots(code: Code, open: usize) -> Option<usize> {
    let mut inside = code.outermost(code.inside(open));
    inside.find(|&at| code.word(at) == Word::Ellipsis && code.word_before(at) != Word::Sizeof)
}

/// The index past the operand that starts `within`.
pub fn operand_end(code: Code, within: Extent) -> Option<usize> {
    let at = within.start;
    let bracket = |at, word| (code.word(at) == word).then(|| code.after(at));
    match code.word(at) {
        Word::Number | Word::Character | Word::Constant => Some(at + 1),
        Word::String => Some(string_end(code, within)),
        Word::Identifier if code.word(at + 1) == Word::String => Some(string_end(code, within)),
        Word::OpenBrace => Some(code.after(at)),
        // The brace after a `requires` clause opens the function's body.
        Word::OpenParen if code.after(at) >= within.end => Some(code.after(at)),
        Word::OpenParen => Some(code.skip(code.after(at), Word::OpenBrace)),
        Word::OpenBracket => code.find(within, Word::OpenBrace).map(|b| code.after(b)),
        Word::Cast => bracket(bracket(at + 1, Word::OpenAngle)?, Word::OpenParen),
        Word::Sizeof | Word::Alignof | Word::Noexcept | Word::Unevaluated => {
            bracket(code.skip(at + 1, Word::Ellipsis), Word::OpenParen)
        }
        Word::Requires => bracket(code.skip(at + 1, Word::OpenParen), Word::OpenBrace),
        Word::Throw => {
            let ends = |&at: &usize| matches!(code.word(at), Word::Comma | Word::Colon);
            let end = code.outermost(within.clone()).find(ends);
            Some(end.unwrap_or(within.end))
        }
        Word::New => new_parts(code, at).map(|parts| parts.end),
        Word::Scope if code.word(at + 1) == Word::New => operand_end(code, at + 1..within.end),
        word if word.is_specifier() => {
            let (end, _) = code.type_end(at)?;
            let arguments = bracket(end, Word::OpenParen).or(bracket(end, Word::OpenBrace));
            arguments.or_else(|| type_argument_end(code, at))
        }
        _ => {
            let end = code.name_end(at)?;
            let is_pointer = matches!(code.word(end), STAR | Word::Const);
            match code.word(end) {
                Word::OpenBrace if end < within.end => Some(code.after(end)),
                Word::OpenParen if is_decltype(code, at..end) => Some(code.after(end)),
                _ if is_pointer => type_argument_end(code, at).or(Some(end)),
                _ => Some(end),
            }
        }
    }
}

pub fn is_decltype(code: Code, name: Extent) -> bool {
    code.word(name.start) == Word::Decltype && code.after(name.start + 1) == name.end
}

/// The index past a type that is the argument of a built-in or an unknown macro, as in
/// `va_arg(list, char *)`.
fn type_argument_end(code: Code, start: usize) -> Option<usize> {
    let end = code.pointers_end(code.type_end(start)?.0);
    let is_argument = matches!(code.word_before(start), Word::OpenParen | Word::Comma)
        && matches!(code.word(end), Word::CloseParen | Word::Comma);
    is_argument.then_some(end)
}

/// The index past adjacent string literals, among which may be macros such as `PRIu64`.
fn string_end(code: Code, within: Extent) -> usize {
    let is_part = |&at: &usize| match code.word(at) {
        Word::Identifier => code.word_before(at) == Word::String && code.word(at + 1) != Word::Dot,
        word => word == Word::String,
    };
    let end = (within.start + 1..within.end).find(|at| !is_part(at));
    end.unwrap_or(within.end)
}

pub struct NewParts {
    pub placement: Option<usize>,
    /// The type, without the array bounds.
    pub ty: Extent,
    pub bounds: Extent,
    pub arguments: Option<usize>,
    pub end: usize,
}

pub fn new_parts(code: Code, keyword: usize) -> Option<NewParts> {
    let is_paren = |at| code.word(at) == Word::OpenParen;
    let is_type = |open| is_paren(open) && code.as_type(code.inside(open), false) != Reading::No;
    let mut at = keyword + 1;
    let has_placement = is_paren(at) && (code.type_end(code.after(at)).is_some() || !is_type(at));
    let placement = has_placement.then_some(at);
    if has_placement {
        at = code.after(at);
    }
    let (ty, bounds_start) = if is_paren(at) {
        (code.inside(at), code.after(at))
    } else {
        let end = code.pointers_end(code.type_end(at)?.0);
        (at..end, end)
    };
    at = bounds_start;
    while code.word(at) == Word::OpenBracket {
        at = code.after(at);
    }
    let arguments = (is_paren(at) || code.word(at) == Word::OpenBrace).then_some(at);
    Some(NewParts {
        placement,
        ty,
        bounds: bounds_start..at,
        arguments,
        end: arguments.map_or(at, |open| code.after(open)),
    })
}
