//! Adds a barrier to a kernel.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;

use super::dialect;
use super::statements::insert_before;
use super::tokens::Code;
use crate::Fix;
use crate::rules::Context;

pub(super) fn add_barrier(cx: &Context, code: &Code, before: Span, item: Symbol) -> Option<Fix> {
    let statement = code
        .tokens_of(before)
        .filter(|_| before.expansion.is_none())?;
    // A `#pragma unroll` must stay with its loop.
    let gap = code
        .bytes(&(statement.start.checked_sub(1)?..statement.start))
        .end..before.start as usize;
    let is_apart = matches!(code.before(statement.start, 1), ";" | "{" | "}");
    let barrier = match dialect::is_legacy(cx, code) || !code.contains(&["sycl", "::"]) {
        true => format!("{item}.barrier()"),
        false => format!("sycl::group_barrier({item}.get_group())"),
    };
    let edit = match code.text.get(gap)?.contains('#') {
        false => insert_before(code, &statement, &format!("{barrier};")),
        true if code.is_conditional(&(statement.start - 1..statement.start + 1)) => return None,
        true => code.insert_after(statement.start - 1, format!(" {barrier};")),
    };
    is_apart.then(|| Fix {
        title: format!("add `{barrier}`"),
        safe: false,
        edits: vec![edit],
    })
}
