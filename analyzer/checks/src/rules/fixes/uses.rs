//! How an accessor's variable is used, which decides whether its type may change.

use syclcheck_graph::{AccessorId, Role};

use super::Facts;
use super::arguments::Call;

use super::statements::Declaration;
use super::tokens::{Code, Tokens, is_name, modifies};
use crate::rules::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mention {
    /// A subscript, from the name to the position after the last `]`.
    Subscript(usize, usize),
    /// A call such as `size()` or `get_range()`, or an entry in a capture list.
    Neutral,
    /// The source argument of the handler's `copy`.
    Source,
    /// Another argument of the handler's `copy`, `fill`, `update_host` or `require`.
    Operand,
    Other,
}

impl Mention {
    pub fn is_subscript_or_neutral(self) -> bool {
        matches!(self, Mention::Subscript(..) | Mention::Neutral)
    }
}

/// Every mention of the variable in the rest of its scope. None if an `#if` or a macro there may
/// hide some.
pub(super) fn find(cx: &Context, call: &Call, declaration: &Declaration) -> Option<Vec<Mention>> {
    let (code, scope) = (call.code, declaration.statement.end..declaration.scope_end);
    let whole = declaration.statement.start..declaration.scope_end + 1;
    let macros = cx.definitions.macro_bodies(code.symbols(scope.clone()));
    let is_hidden = macros.iter().any(|token| token.text == declaration.name);
    let mentions = code.mentions(declaration.name, scope);
    (!is_hidden && !code.is_conditional(&whole))
        .then(|| mentions.map(|at| classify(call, at)).collect())
}

/// Whether the accessor's type is deduced from its call, no macro hides a use of it, and each use
/// is fine.
pub(super) fn all(
    cx: &Context,
    call: &Call,
    id: AccessorId,
    is_fine: impl Fn(Mention) -> bool,
) -> bool {
    let Some(declaration) = Declaration::of(call, cx.graph[id].name.as_deref()) else {
        return false;
    };
    declaration.follows_its_value(call)
        && !Facts::of(cx).used_in_macros.contains(&id)
        && find(cx, call, &declaration).is_some_and(|uses| uses.into_iter().all(is_fine))
}

fn classify(call: &Call, at: usize) -> Mention {
    let code = call.code;
    let bracket = code.opener(at).unwrap_or(at);
    let is_item = matches!(code.before(at, 1), "(" | "[" | ",");
    match (code.at(at + 1), code.at(at + 2)) {
        ("[", _) => {
            let mut end = at + 1;
            while code.at(end) == "[" {
                end = code.skip(end);
            }
            Mention::Subscript(at, end)
        }
        (".", "size" | "get_range" | "get_count" | "get_size" | "byte_size" | "empty") => {
            Mention::Neutral
        }
        ("," | "]", _) if is_item && code.at(bracket) == "[" => Mention::Neutral,
        ("," | ")", _) if is_item && calls_handler(call, bracket) => {
            match code.before(bracket, 1) {
                "copy" if at == bracket + 1 => Mention::Source,
                "copy" | "fill" | "update_host" | "require" => Mention::Operand,
                _ => Mention::Other,
            }
        }
        _ => Mention::Other,
    }
}

/// Whether this bracket opens a call of a method of the handler that the accessor was built with.
fn calls_handler(call: &Call, open: usize) -> bool {
    let (code, handler) = (call.code, call.argument(Role::Handler));
    code.before(open, 2) == "." && handler.is_some_and(|it| code.slice(&it) == code.before(open, 3))
}

/// Whether the element at these positions may become `const`. It may if the evaluator loaded its
/// value there, since then no reference is bound to it, even through an alias or an overload.
pub(super) fn may_be_const(cx: &Context, code: &Code, id: AccessorId, element: Tokens) -> bool {
    let buffer = cx.graph[id].buffer.map(|buffer| &cx.graph[buffer]);
    let is_number = buffer
        .and_then(|it| it.element_type.as_deref())
        .is_some_and(is_number_type);
    let span = code.span(&element);
    let is_loaded = Facts::of(cx).loads.contains(&(id, span.file, span.start));
    (is_loaded || is_bound_to_const(code, &element))
        && is_value(code, element.start, element.end, is_number)
}

/// Matches `const auto &x = element;`, or that with a built-in type.
fn is_bound_to_const(code: &Code, element: &Tokens) -> bool {
    let before = |distance| code.before(element.start, distance);
    (before(5), before(3), before(1), code.at(element.end)) == ("const", "&", "=", ";")
        && (before(4) == "auto" || is_number_type(before(4)))
}

/// Whether the tokens around the element use it as a value. A library function may load its
/// argument and still take it by reference.
fn is_value(code: &Code, mut start: usize, mut end: usize, mut is_number: bool) -> bool {
    while code.at(end) == "." && is_name(code.at(end + 1)) {
        // A field may be an array, or have operators of its own.
        (end, is_number) = (end + 2, false);
    }
    while code.before(start, 1) == "(" && code.at(end) == ")" && !is_call(code, start - 1) {
        (start, end) = (start - 1, end + 1);
    }
    let (before, after) = (code.before(start, 1), code.at(end));
    let bracket = code.opener(start).unwrap_or(start);
    match (before, after) {
        ("&" | "return" | ":" | "?" | "++" | "--", _) | (_, "(") => false,
        _ if modifies(after) => false,
        ("=", ";" | ",") => !declares_handle(code, start - 1),
        ("(" | "," | "{", ")" | "," | "}") => {
            is_number && code.at(bracket) == "(" && takes_values(code, bracket)
        }
        _ => is_number || is_arithmetic_on_field(code, end),
    }
}

fn is_call(code: &Code, open: usize) -> bool {
    let callee = code.before(open, 1);
    is_name(callee) || matches!(callee, ">" | ")" | "]")
}

/// Matches `T &x = ..` or `T *x = ..`, without `const`.
fn declares_handle(code: &Code, equals: usize) -> bool {
    let is_const = (3..6).any(|distance| code.before(equals, distance) == "const");
    matches!(code.before(equals, 2), "&" | "*") && !is_const
        || code.before(equals, 1) == "]"
            && code
                .opener(equals - 1)
                .is_some_and(|open| code.before(open, 1) == "&")
}

/// A field that is multiplied, divided or subtracted is a number in all but contrived code.
fn is_arithmetic_on_field(code: &Code, end: usize) -> bool {
    code.before(end, 2) == "."
        && matches!(
            code.at(end),
            "*" | "/" | "-" | "<" | ">" | "<=" | ">=" | "=="
        )
}

fn takes_values(code: &Code, open: usize) -> bool {
    const BY_VALUE: &str = "if while switch float double int unsigned long size_t abs fabs sqrt \
        rsqrt exp exp2 log log2 log10 pow sin cos tan tanh atan atan2 floor ceil round min max \
        fmin fmax fma mad clamp isnan reduce_over_group group_broadcast";
    match code.before(open, 1) {
        ">" => code.before(open, 4) == "static_cast" && code.before(open, 2) != "&",
        ")" => false,
        callee => BY_VALUE.split(' ').any(|name| name == callee),
    }
}

/// Whether the C++ type is a built-in arithmetic type.
pub(super) fn is_number_type(name: &str) -> bool {
    let is_built_in = |word: &str| {
        let word = word.trim_start_matches("std::");
        let words = [
            "const", "signed", "unsigned", "char", "short", "int", "long", "float", "double",
            "bool", "size_t",
        ];
        words.contains(&word)
            || (word.ends_with("_t") && word.trim_start_matches('u').starts_with("int"))
    };
    name.split(' ').all(is_built_in)
}
