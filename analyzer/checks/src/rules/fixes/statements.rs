//! Finding, adding and removing whole statements.

use syclcheck_graph::AccessorId;

use super::Facts;
use super::arguments::{Call, is_pure};
use super::tokens::{Code, Tokens};
use super::uses;
use crate::rules::Context;
use crate::{Edit, Fix};

/// The declaration of a local variable that is initialized by a call.
pub(super) struct Declaration<'a> {
    pub name: &'a str,
    /// The position of the name.
    pub at: usize,
    /// The statement, including its `;`.
    pub statement: Tokens,
    /// The statement declares no other variable.
    pub is_alone: bool,
    /// The position of the `}` that ends its scope.
    pub scope_end: usize,
}

impl<'a> Declaration<'a> {
    pub fn of(call: &Call<'a>, name: Option<&'a str>) -> Option<Self> {
        let (code, name) = (call.code, name?);
        let statement = statement_around(code, call.open)?;
        let block = code.opener(statement.start)?;
        let is_direct = code.before(call.open, 1) == name;
        let at = match is_direct {
            true => call.open - 1,
            false => (statement.start..call.open)
                .rfind(|&at| code.at(at) == name && code.at(at + 1) == "=")?,
        };
        let is_alone = call.spelling.statement.is_some();
        let is_whole_value = matches!(code.at(call.close + 1), ";" | ",");
        let is_local = is_alone || (is_direct && is_function_block(code, block));
        let is_plain = !matches!(code.at(statement.start), "static" | "thread_local");
        (is_whole_value && is_local && is_plain && code.opener(at) == Some(block)).then_some(
            Declaration {
                name,
                at,
                statement,
                is_alone,
                scope_end: code.closer(block)?,
            },
        )
    }

    /// Whether the variable's type is deduced, and so follows a change to the call.
    pub fn follows_its_value(&self, call: &Call) -> bool {
        let before = call.code.words(self.statement.start..self.at);
        self.is_alone && (self.at + 1 == call.open || before.contains(&"auto"))
    }
}

fn is_function_block(code: &Code, open: usize) -> bool {
    let before = code.before(open, 1);
    matches!(
        before,
        ")" | ";" | "{" | "}" | "try" | "else" | "do" | "const" | "noexcept"
    )
}

/// The statement that contains a token outside any brackets, if it lies directly in a block.
pub(super) fn statement_around(code: &Code, position: usize) -> Option<Tokens> {
    let block = code.opener(position).filter(|&at| code.at(at) == "{")?;
    let mut start = position;
    while start > block + 1 {
        let inner = code.opener(start - 1).filter(|&open| open != block);
        let ends_block = |open| code.at(open) == "{" && is_function_block(code, open);
        if code.before(start, 1) == ";" || inner.is_some_and(ends_block) {
            break;
        }
        start = inner.unwrap_or(start - 1);
    }
    let block_end = code.closer(block)?;
    let end = std::iter::successors(Some(position), |&at| Some(code.skip(at)))
        .take_while(|&at| at < block_end)
        .find(|&at| code.at(at) == ";")?;
    let is_labelled =
        code.split(start..end, ":").len() > 1 && !code.words(start..end).contains(&"?");
    let is_governed = matches!(
        code.at(start),
        "if" | "else" | "for" | "while" | "do" | "case" | "default" | "return"
    );
    (!is_labelled && !is_governed).then_some(start..end + 1)
}

/// The text before a byte on its line.
fn line_before<'a>(code: &Code<'a>, byte: usize) -> &'a str {
    code.text[..byte].rsplit('\n').next().unwrap_or_default()
}

/// The text after a byte on its line, without the line end.
fn line_after<'a>(code: &Code<'a>, byte: usize) -> &'a str {
    code.text[byte..].lines().next().unwrap_or_default()
}

/// A line break with indentation if the statement starts a line, and otherwise a space.
fn separator(code: &Code, statement: &Tokens) -> String {
    match line_before(code, code.bytes(statement).start) {
        indentation if indentation.trim().is_empty() => format!("\n{indentation}"),
        _ => " ".into(),
    }
}

pub(super) fn insert_before(code: &Code, statement: &Tokens, text: &str) -> Edit {
    let start = code.bytes(statement).start;
    code.edit(
        start..start,
        format!("{text}{}", separator(code, statement)),
    )
}

/// A comment at the end of the line stays with the statement.
pub(super) fn insert_after(code: &Code, statement: &Tokens, text: &str) -> Edit {
    let (end, separator) = (code.bytes(statement).end, separator(code, statement));
    let rest = line_after(code, end);
    let is_comment = rest.trim_start().starts_with("//") && !rest.ends_with('\\');
    let end = if is_comment && separator != " " {
        end + rest.len()
    } else {
        end
    };
    code.edit(end..end, format!("{separator}{text}"))
}

/// Removes the statement, and its lines too if nothing else is on them.
pub(super) fn remove(code: &Code, statement: &Tokens) -> Edit {
    let bytes = code.bytes(statement);
    let (before, after) = (line_before(code, bytes.start), line_after(code, bytes.end));
    let blank = after.len() - after.trim_start().len();
    match code.text[bytes.end..].find('\n') {
        Some(end) if before.trim().is_empty() && blank == after.len() => {
            code.edit(bytes.start - before.len()..bytes.end + end + 1, "")
        }
        _ => code.edit(bytes.start..bytes.end + blank, ""),
    }
}

pub(super) fn remove_accessor(cx: &Context, call: &Call, id: AccessorId) -> Option<Fix> {
    let code = call.code;
    let declaration = Declaration::of(call, cx.graph[id].name.as_deref())?;
    let root = cx.graph.root(cx.graph[id].buffer?);
    let is_dead = uses::find(cx, call, &declaration)?.is_empty();
    let head_is_pure = call.head().is_none_or(|head| is_pure(cx, code, head));
    (is_dead
        && declaration.is_alone
        && head_is_pure
        && is_pure(cx, code, call.open + 1..call.close))
    .then(|| Fix {
        title: format!("remove `{}`", declaration.name),
        safe: !Facts::of(cx).needs_every_accessor(root),
        edits: vec![remove(code, &declaration.statement)],
    })
}
