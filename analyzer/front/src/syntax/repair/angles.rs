//! Decides which `<` and `>` are brackets. No grammar can without knowing the names: `a<b>(c)`
//! reads both ways.
//!
//! Nobody compares the result of a comparison, so `a<b>` is a template unless a comma or a logical
//! operator lies between the two. What follows the `>` decides most other cases, and earlier
//! declarations decide the rest.

use super::macros;
use super::names::Names;
use crate::syntax::ast::BinaryOperator as Op;
use crate::syntax::code::{Code, Hint, Stream};
use crate::syntax::word::{AMPERSAND, GREATER, LESS, MINUS, PLUS, SHIFT_RIGHT, STAR, Word};

/// What is known about the name before a `<`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Evidence {
    Value,
    Unknown,
    Template,
    /// A cast, or a name after the keyword `template`.
    Keyword,
    /// Template parameters.
    Head,
}

/// The lowest-precedence separator that follows a `<`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Separator {
    None,
    Comma,
    Logical,
}

#[derive(Clone, Copy)]
struct Candidate {
    at: usize,
    evidence: Evidence,
    separator: Separator,
    /// The `<` lies in the arguments of a known template.
    in_template: bool,
    /// The name before the `<` starts a statement, where a comparison would have no effect.
    leads: bool,
}

struct Level {
    /// How many candidates lie outside the bracket.
    floor: usize,
    is_brace: bool,
}

#[derive(Default)]
struct Pairing {
    names: Names,
    candidates: Vec<Candidate>,
    /// The open brackets.
    levels: Vec<Level>,
}

pub fn pair(stream: &mut Stream) {
    let mut pairing = Pairing::default();
    for at in 0..stream.marks.len() {
        let code = stream.code();
        match code.word(at) {
            Word::Identifier => stream.marks[at].hint = pairing.names.visit(code, at),
            Word::ClassKey | Word::Enum => macros::before_class_name(stream, at),
            Word::Specifier if code.text(at) == "typedef" => pairing.names.learn_typedef(code, at),
            Word::Specifier => macros::among_specifiers(stream, at + 1),
            Word::OpenParen | Word::OpenBracket | Word::OpenBrace | Word::TooDeep => {
                pairing.levels.push(Level {
                    floor: pairing.candidates.len(),
                    is_brace: code.word(at) == Word::OpenBrace,
                });
            }
            Word::CloseParen | Word::CloseBracket | Word::CloseBrace | Word::MissingBrace => {
                pairing.candidates.truncate(pairing.floor());
                pairing.levels.pop();
            }
            Word::Semicolon => pairing.candidates.truncate(pairing.floor()),
            _ if code.word_before(at) == Word::Operator => {}
            LESS => pairing.open(code, at),
            GREATER => pairing.close(stream, at),
            SHIFT_RIGHT => pairing.close_two(stream, at),
            Word::Assign | Word::Compound(_) => pairing.assignment(),
            Word::Comma => pairing.separate(Separator::Comma),
            // `T&&` before a comma or `>` is a type.
            Word::Binary(Op::And | Op::BitAnd) if !may_start_operand(code.word(at + 1)) => {}
            Word::Question
            | Word::Colon
            | Word::Binary(Op::And | Op::Or | Op::Equal | Op::NotEqual)
            | Word::Binary(Op::BitAnd | Op::BitOr | Op::BitXor) => {
                pairing.separate(Separator::Logical);
            }
            _ => {}
        }
    }
}

impl Pairing {
    fn floor(&self) -> usize {
        self.levels.last().map_or(0, |level| level.floor)
    }

    /// The candidates in the innermost bracket.
    fn current(&self) -> &[Candidate] {
        &self.candidates[self.floor()..]
    }

    fn open(&mut self, code: Code, at: usize) {
        if let Some(evidence) = self.evidence(code, at) {
            let outer = self.current().last();
            let in_template =
                outer.is_some_and(|it| it.in_template || it.evidence >= Evidence::Template);
            let in_brace = self.levels.last().is_none_or(|level| level.is_brace);
            let start = name_start(code, at - 1);
            self.candidates.push(Candidate {
                in_template,
                leads: code.word_before(start).is_specifier()
                    || (in_brace && starts_statement(code, start)),
                at,
                evidence,
                separator: Separator::None,
            });
        }
    }

    fn evidence(&self, code: Code, at: usize) -> Option<Evidence> {
        let back = |distance: usize| code.word(at.wrapping_sub(distance));
        Some(match back(1) {
            Word::Template => Evidence::Head,
            Word::Cast => Evidence::Keyword,
            Word::Identifier if back(2) == Word::Template => Evidence::Keyword,
            Word::Identifier => self.evidence_of_name(code, at - 1),
            _ if back(2) == Word::Operator => Evidence::Keyword,
            Word::CloseParen | Word::CloseBracket | Word::Stray if back(3) == Word::Operator => {
                Evidence::Keyword
            }
            Word::CloseBracket if starts_template_parameter(code, at + 1) => Evidence::Head,
            _ => return None,
        })
    }

    fn evidence_of_name(&self, code: Code, at: usize) -> Evidence {
        let (name, start) = (code.symbol(at), name_start(code, at));
        let in_library = start < at && matches!(code.text(start), "std" | "sycl" | "cl");
        let is_value = name == "value" || (!in_library && self.names.kind(name) == Hint::Value);
        let is_member = matches!(code.word_before(at), Word::Dot | Word::Arrow);
        match (in_library || self.names.is_template(name), is_value) {
            (true, false) if !is_member => Evidence::Template,
            (false, true) => Evidence::Value,
            (true, true) if !is_member && start == at && self.is_parameter(code, at) => {
                Evidence::Value
            }
            _ => Evidence::Unknown,
        }
    }

    /// Whether the template head that is still open declares the name.
    fn is_parameter(&self, code: Code, at: usize) -> bool {
        let head = self
            .current()
            .iter()
            .rfind(|it| it.evidence == Evidence::Head);
        head.is_some_and(|head| {
            (head.at..at).take(256).any(|earlier| {
                code.text(earlier) == code.text(at) && code.word(earlier + 1) != LESS
            })
        })
    }

    fn separate(&mut self, separator: Separator) {
        let floor = self.floor();
        if let Some(top) = self.candidates[floor..].last_mut() {
            top.separator = top.separator.max(separator);
        }
    }

    /// Only a template parameter's default has an `=`.
    fn assignment(&mut self) {
        while matches!(self.current(), [.., top] if top.evidence != Evidence::Head) {
            self.candidates.pop();
        }
    }

    fn reject(&mut self) {
        if let Some(rejected) = self.candidates.pop() {
            self.separate(rejected.separator);
        }
    }

    fn close(&mut self, stream: &mut Stream, at: usize) {
        while let [.., top] = self.current() {
            let code = stream.code();
            if is_bracket(code, top, at + 1) {
                return self.accept(stream, at);
            }
            self.reject();
        }
    }

    fn close_two(&mut self, stream: &mut Stream, at: usize) {
        while let [rest @ .., outer, inner] = self.current() {
            let code = stream.code();
            let closes_inner =
                (rest.is_empty() && inner.in_template) || is_bracket(code, inner, at);
            if closes_inner && is_bracket(code, outer, at + 2) {
                self.accept(stream, at);
                return self.accept(stream, at + 1);
            }
            self.reject();
        }
    }

    fn accept(&mut self, stream: &mut Stream, close: usize) {
        let Some(open) = self.candidates.pop() else {
            return;
        };
        stream.marks[open.at].word = Word::OpenAngle;
        stream.marks[open.at].jump = (close - open.at) as u32;
        stream.marks[close].word = Word::CloseAngle;
        stream.marks[close].jump = 0;
        if open.evidence == Evidence::Head {
            macros::among_specifiers(stream, close + 1);
            self.names.learn_template(stream.code(), close + 1);
        }
    }
}

/// Whether a `>` before the token at `after` closes `open`.
fn is_bracket(code: Code, open: &Candidate, after: usize) -> bool {
    let next = code.word(after);
    let is_call = next == Word::OpenParen && code.inside(after).is_empty();
    if open.evidence >= Evidence::Keyword || starts_type(code, open.at + 1) {
        return true;
    }
    if next.is_literal() || matches!(next, Word::Not | Word::Sizeof | Word::Cast) {
        return false;
    }
    if open.in_template && open.evidence == Evidence::Value {
        // In `enable_if_t<N < 3, T>`, the `>` belongs to the outer list, unless that list
        // continues.
        let goes_on = matches!(next, GREATER | SHIFT_RIGHT | Word::Comma | Word::OpenParen);
        return goes_on && open.separator == Separator::None;
    }
    let declares = open.leads
        && next == Word::Identifier
        && matches!(
            code.word(after + 1),
            Word::Semicolon | Word::Assign | Word::OpenParen | Word::OpenBrace | Word::OpenBracket
        );
    match open.separator {
        _ if open.in_template || is_call || declares || !may_start_operand(next) => true,
        Separator::None => true,
        Separator::Comma => open.evidence > Evidence::Value,
        Separator::Logical => open.evidence == Evidence::Template,
    }
}

/// A `{` may start a list instead, unless it follows a header.
fn starts_statement(code: Code, at: usize) -> bool {
    match code.word_before(at) {
        Word::OpenBrace => matches!(
            code.word_before(at - 1),
            Word::CloseParen | Word::Const | Word::Else
        ),
        before => before.is_boundary(),
    }
}

/// The start of the `a::b::c` that ends at `last`.
fn name_start(code: Code, last: usize) -> usize {
    let mut start = last;
    while code.word_before(start) == Word::Scope && code.word_before(start - 1) == Word::Identifier
    {
        start -= 2;
    }
    start
}

fn may_start_operand(word: Word) -> bool {
    use Word::*;
    word.is_literal()
        || matches!(word, STAR | AMPERSAND | PLUS | MINUS | Not | Tilde | Step)
        || matches!(word, Identifier | OpenParen | Primitive | Sizeof | Cast)
}

/// A type that can't be the start of an expression.
fn starts_type(code: Code, at: usize) -> bool {
    match code.word(at) {
        Word::Primitive => !matches!(code.word(at + 1), Word::OpenParen | Word::OpenBrace),
        word => matches!(word, Word::Const | Word::ClassKey),
    }
}

/// After `[]<` in a lambda, where `a[i] < n` is the other reading.
fn starts_template_parameter(code: Code, at: usize) -> bool {
    let named = |at| matches!(code.word(at), Word::Identifier | Word::Ellipsis);
    match code.word(at) {
        Word::Typename | Word::ClassKey | Word::Auto | Word::Template => true,
        Word::Identifier if code.word(at + 1) == Word::Scope => named(at + 3),
        Word::Identifier | Word::Primitive => named(at + 1),
        _ => false,
    }
}
