//! How an accessor's variable is used, which decides whether its type may change.

use syclcheck_graph::AccessorId;

use super::Facts;
use super::arguments::Call;
use super::scan::is_name;
use super::statements::Declaration;
use super::tokens::Code;
use crate::rules::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mention {
    /// From the name to the position after the last `]`.
    Subscript(usize, usize),
    /// `size()`, `get_range()` and the like, or a place in a capture list.
    Neutral,
    /// An argument of the handler's `copy`, `fill`, `update_host` or `require`.
    Operand,
    Other,
}

impl Mention {
    pub fn is_subscript_or_neutral(self) -> bool {
        matches!(self, Mention::Subscript(..) | Mention::Neutral)
    }
}

/// Every mention in the rest of its scope. None where an `#if` there may hide some from the analysis.
pub(super) fn find(code: &Code, declaration: &Declaration) -> Option<Vec<Mention>> {
    let scope = declaration.statement.end..declaration.scope_end;
    let is_mention = |&at: &usize| {
        code.at(at) == declaration.name && !matches!(code.before(at, 1), "." | "->" | "::")
    };
    let mentions = scope.clone().filter(is_mention);
    let whole = declaration.statement.start..declaration.scope_end + 1;
    (!code.is_conditional(&whole)).then(|| mentions.map(|at| classify(code, at)).collect())
}

/// Whether the accessor's type follows its call, no macro uses it out of sight, and each use is fine.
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
        && find(call.code, &declaration).is_some_and(|uses| uses.into_iter().all(is_fine))
}

fn classify(code: &Code, at: usize) -> Mention {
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
        ("," | ")", _) if is_item && code.before(bracket, 2) == "." => {
            match code.before(bracket, 1) {
                "copy" | "fill" | "update_host" | "require" => Mention::Operand,
                _ => Mention::Other,
            }
        }
        _ => Mention::Other,
    }
}

/// Whether the element at these positions is only used as a value, and so may become `const`.
pub(super) fn is_value(code: &Code, mut start: usize, mut end: usize, mut is_number: bool) -> bool {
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
        ("&" | "return" | ":" | "?" | "++" | "--", _) | (_, "(" | "=" | "+=" | "++" | "--") => {
            false
        }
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

/// `T &x = ..` or `T *x = ..`, without `const`.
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
    code.before(end, 2) == "." && matches!(code.at(end), "*" | "/" | "-" | "<" | ">" | "==")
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

/// Whether the type, as C++, is a built-in number.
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
