//! Edits of the statement that submits a command.

use syclcheck_graph::CommandId;

use super::tokens::{Code, is_name};
use crate::Fix;
use crate::rules::Context;

/// The queue's members that return an event. Free functions of these names may return nothing.
const SUBMITS: &[&str] = &[
    "submit",
    "single_task",
    "parallel_for",
    "memcpy",
    "copy",
    "memset",
    "fill",
];

/// Appends `.wait()`, but only if the statement discards the call's event.
pub(super) fn add_wait(cx: &Context, code: &Code, id: CommandId) -> Option<Fix> {
    let call = code.tokens_of(cx.graph[id].submission?)?;
    let close = call.end - 1;
    let open = code.opener(close).filter(|_| code.at(close) == ")")?;
    let mut outer = std::iter::successors(Some(call.start), |&at| Some(code.skip(at)))
        .take_while(|&at| at < open);
    let is_member =
        outer.any(|at| matches!(code.at(at), "." | "->") && SUBMITS.contains(&code.at(at + 1)));
    let is_statement = matches!(code.before(call.start, 1), ";" | "{" | "}" | ")" | "else")
        && is_name(code.at(call.start))
        && code.at(call.end) == ";"
        && code.opener(call.start).is_some_and(|at| code.at(at) == "{");
    (is_member && is_statement).then(|| Fix {
        title: "wait for the command where it is submitted".into(),
        // The command may depend on something that the host does later.
        safe: false,
        edits: vec![code.insert_after(close, ".wait()")],
    })
}
