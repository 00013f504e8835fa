//! Finds the callers of the lambdas that enclose a span.

use syclcheck_front::source::Span;

use super::tokens::{Code, is_name};
use crate::rules::Context;

/// The most tokens and bracketed groups in a lambda's parameters, specifiers and return type.
const MAX_HEAD: usize = 200;

/// The calls of the named lambdas that enclose a span, within the function that starts at byte
/// `function`. None if the callers are unknown: in a lambda that is stored or passed on, and in a
/// local class.
pub(super) fn calls_around(
    cx: &Context,
    code: &Code,
    span: Span,
    function: u32,
) -> Option<Vec<Span>> {
    let (start, function) = (code.position_at(span.start), code.position_at(function));
    let mut calls = Vec::new();
    let brackets = std::iter::successors(code.opener(start), |&inner| code.opener(inner));
    for body in brackets.take_while(|&open| open >= function) {
        if opens_class(code, body) {
            return None;
        }
        let Some(lambda) = lambda_with_body(code, body) else {
            continue;
        };
        if code.at(code.skip(body)) == "(" || is_submitted(cx, code, lambda) {
            continue;
        }
        let name = code.before(lambda, 2);
        if (code.before(lambda, 3), code.before(lambda, 1)) != ("auto", "=") {
            return None;
        }
        let scope = code.skip(body)..code.closer(code.opener(lambda)?)?;
        let macros = cx.definitions.macro_bodies(code.symbols(scope.clone()));
        if macros.iter().any(|token| token.text == name) {
            return None;
        }
        for at in code.mentions(name, scope) {
            let mention = code.span(&(at..at + 1));
            let is_call = code.at(at + 1) == "(" || is_submitted(cx, code, at);
            if !is_call || !was_followed(cx, mention) {
                return None;
            }
            calls.push(mention);
        }
    }
    Some(calls)
}

/// Whether this mention of a lambda lies inside a call that a run has followed.
fn was_followed(cx: &Context, mention: Span) -> bool {
    let later = Span {
        start: mention.start + 1,
        end: 0,
        ..mention
    };
    let last = cx.graph.coverage.lambda_calls.range(..later).next_back();
    last.is_some_and(|call| call.file == mention.file && mention.end <= call.end)
}

/// Whether an argument of the library's `submit` starts here.
fn is_submitted(cx: &Context, code: &Code, at: usize) -> bool {
    matches!(code.before(at, 1), "(" | ",")
        && (code.opener(at)).is_some_and(|call| code.before(call, 1) == "submit")
        && !cx.definitions.defines("submit".into())
}

/// The tokens and bracketed groups before a `{`, last first, back to the start of its statement.
fn head(code: &Code, body: usize) -> impl Iterator<Item = usize> {
    let outer = code.opener(body);
    let step_back = move |&at: &usize| {
        let previous = at.checked_sub(1).filter(|&it| Some(it) != outer)?;
        let group = code.opener(previous).filter(|&open| Some(open) != outer);
        Some(group.unwrap_or(previous))
    };
    let back = std::iter::successors(Some(body).filter(|_| code.at(body) == "{"), step_back);
    (back.skip(1).take(MAX_HEAD)).take_while(|&at| !matches!(code.at(at), ";" | "{" | "="))
}

/// The `[` of the lambda whose body this bracket opens.
fn lambda_with_body(code: &Code, body: usize) -> Option<usize> {
    head(code, body).find(|&at| {
        let before = code.before(at, 1);
        code.at(at) == "["
            && code.at(at + 1) != "["
            && (before == "return" || !is_name(before) && before != "]")
    })
}

fn opens_class(code: &Code, body: usize) -> bool {
    head(code, body).any(|at| {
        matches!(code.at(at), "struct" | "class" | "union")
            && (body <= at + 2 || matches!(code.at(at + 2), ":" | "final"))
    })
}
