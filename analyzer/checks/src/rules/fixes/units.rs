//! Fixes a size that counts elements where bytes are meant, or the reverse.

use syclcheck_front::source::Span;

use super::tokens::{Code, Tokens};
use crate::Fix;

/// Fixes the copy or fill at `command`, whose size is a whole multiple of the size at `allocation`.
pub(super) fn mend(code: &Code, command: Span, allocation: Span) -> Option<Fix> {
    let (name, arguments) = last_call(
        code,
        code.tokens_of(command)?,
        &["copy", "fill", "memcpy", "memset"],
    )?;
    let count = arguments.get(2)?.clone();
    let factors = code.split(count.clone(), "*");
    let size_of = factors.iter().position(|it| code.at(it.start) == "sizeof");
    let size_of = size_of.filter(|_| factors.len() > 1 && is_product(code, &count))?;
    if matches!(code.at(name), "memcpy" | "memset") {
        let mut factors = factors;
        let size_of = factors.remove(size_of);
        return scale_allocation(code, allocation, &factors, code.slice(&size_of));
    }
    let (factor, bytes) = (&factors[size_of], |tokens: &Tokens| code.bytes(tokens));
    let removed = match size_of.checked_sub(1) {
        Some(before) => bytes(&factors[before]).end..bytes(factor).end,
        None => bytes(factor).start..bytes(&factors[1]).start,
    };
    Some(Fix {
        title: format!("count elements: remove `{}`", code.slice(factor)),
        safe: false,
        edits: vec![code.edit(removed, "")],
    })
}

/// Only the forms without a template argument count bytes. The allocation must spell the same number
/// of elements as the copy.
fn scale_allocation(
    code: &Code,
    allocation: Span,
    elements: &[Tokens],
    size_of: &str,
) -> Option<Fix> {
    let names = ["malloc", "malloc_device", "malloc_shared", "malloc_host"];
    let (name, arguments) = last_call(code, code.tokens_of(allocation)?, &names)?;
    let size = arguments.first()?.clone();
    let spelled = |factors: &[Tokens]| {
        let mut words = Vec::from_iter(factors.iter().map(|it| code.words(it.clone())));
        words.sort();
        words
    };
    if code.at(name + 1) != "(" || spelled(&code.split(size.clone(), "*")) != spelled(elements) {
        return None;
    }
    Some(Fix {
        title: format!("count bytes: multiply the allocation's size by `{size_of}`"),
        safe: false,
        edits: vec![code.insert_after(size.end - 1, format!(" * {size_of}"))],
    })
}

/// For the call that ends these tokens, the position of its name, and its arguments.
fn last_call(code: &Code, tokens: Tokens, names: &[&str]) -> Option<(usize, Vec<Tokens>)> {
    let last = tokens.end - 1;
    let opener = code.opener(last).filter(|_| code.at(last) == ")")?;
    let name = (tokens.start..opener).rfind(|&at| names.contains(&code.at(at)))?;
    (!code.is_conditional(&tokens)).then(|| (name, code.split(opener + 1..last, ",")))
}

/// Whether no operator outside brackets binds less tightly than `*`, or divides.
fn is_product(code: &Code, tokens: &Tokens) -> bool {
    let outer = std::iter::successors(Some(tokens.start), |&at| Some(code.skip(at)));
    let is_word = |word: &str| word.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    (outer
        .take_while(|&at| at < tokens.end)
        .map(|at| code.at(at)))
    .all(|word| is_word(word) || matches!(word, "*" | "(" | "[" | "." | "->" | "::"))
}
