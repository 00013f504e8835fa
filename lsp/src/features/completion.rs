//! Completion inside property lists. Everything else is left to clangd.
//!
//! The list is unfinished while the user types in it, so it is found in the tokens, not in a tree.

use std::collections::VecDeque;

use lsp_types::*;
use syclcheck_analyzer::preprocess::{RawLexer, RawToken, TokenKind};

use super::properties::{self, Property};
use crate::client::Client;
use crate::text::{Text, is_word};

/// How many tokens are searched backwards for the list's opening bracket.
const MAX_LIST_TOKENS: usize = 1024;

pub fn complete(
    text: &Text,
    position: Position,
    client: Client,
    memories: impl FnOnce() -> Option<Vec<String>>,
) -> Option<Vec<CompletionItem>> {
    let offset = text.offset(position);
    let lexer = RawLexer::new(&text.as_str()[..offset]);
    let mut code = code_before(&lexer, offset)?;
    let typed = take_name(&mut code, offset);
    let qualifier = typed.trim_end_matches(is_word);
    let code: Vec<&str> = code.iter().map(|token| token.text).collect();
    if !matches!(code[..], [.., "(" | "{" | "<" | ","]) {
        return None;
    }
    let replaced = text.range(text.word(offset).start..offset);
    let (head, bracket) = enclosing(&code)?;
    if takes_location(head) && qualifier.is_empty() {
        let memories = memories()?.into_iter().enumerate();
        return Some(memories.map(|it| memory(it, replaced)).collect());
    }
    let list = list(head, bracket)?.iter();
    let item = |it| property(it, qualifier, replaced, client.takes_snippets);
    Some(list.filter_map(item).collect())
}

/// The last tokens of a text that ends at the cursor. `None` inside a comment.
fn code_before<'a>(lexer: &'a RawLexer, cursor: usize) -> Option<VecDeque<RawToken<'a>>> {
    let mut code = VecDeque::new();
    for token in lexer.tokens() {
        if !token.is_comment() {
            if code.len() == MAX_LIST_TOKENS {
                code.pop_front();
            }
            code.push_back(token);
        } else if token.is_unclosed_comment()
            || token.text.starts_with("//") && token.range.end == cursor
        {
            return None;
        }
    }
    Some(code)
}

/// Removes the qualified name or the number that ends at the cursor, and returns it.
fn take_name(code: &mut VecDeque<RawToken>, cursor: usize) -> String {
    let is_part = |token: &RawToken| {
        matches!(token.kind, Some(TokenKind::Identifier | TokenKind::Number))
            || matches!(token.text, "::" | ":")
    };
    let (mut name, mut start) = (String::new(), cursor);
    while let Some(token) = code.pop_back_if(|it| it.range.end == start && is_part(it)) {
        name.insert_str(0, token.text);
        start = token.range.start;
    }
    name
}

/// The innermost open bracket of the statement, with the tokens before it.
fn enclosing<'a>(code: &'a [&'a str]) -> Option<(&'a [&'a str], &'a str)> {
    let mut depth = 0_usize;
    for (at, &token) in code.iter().enumerate().rev() {
        match token {
            ";" => return None,
            ")" | "}" | ">" => depth += 1,
            ">>" => depth += 2,
            "(" | "{" | "<" if depth == 0 => return Some((&code[..at], token)),
            "(" | "{" | "<" => depth -= 1,
            _ => {}
        }
    }
    None
}

fn takes_location(head: &[&str]) -> bool {
    let head = head.strip_suffix(&["::", "instance"]).unwrap_or(head);
    head.ends_with(&["buffer_location"])
}

/// The list may be a temporary, `property_list{`, or a variable, `property_list name = {`.
fn list(head: &[&str], bracket: &str) -> Option<&'static [Property]> {
    let of_type = |name| match (name, bracket) {
        ("accessor_property_list", "<") => Some(properties::ACCESSOR_TYPES),
        (_, "<") => None,
        ("accessor_property_list", _) => Some(properties::ACCESSOR),
        ("property_list", _) => Some(properties::RUN_TIME),
        ("properties", _) => Some(properties::EXPERIMENTAL),
        _ => None,
    };
    let (&last, before) = head.strip_suffix(&["="]).unwrap_or(head).split_last()?;
    let declared_type = before.last().filter(|_| last.starts_with(is_word));
    declared_type
        .copied()
        .and_then(of_type)
        .or_else(|| of_type(last))
}

/// `None` if the property is not in the namespace that has been typed.
fn property(
    &(spelling, detail): &Property,
    qualifier: &str,
    replaced: Range,
    as_snippet: bool,
) -> Option<CompletionItem> {
    let whole = format!("::sycl::{spelling}");
    let (_, rest) = whole.split_once(&format!("::{}", qualifier.trim_start_matches(':')))?;
    let path = spelling.split(['<', '{', '(']).next()?;
    let name = path.trim_end_matches("::instance").rsplit("::").next()?;
    let is_snippet = as_snippet && rest.contains("$1");
    let new = match is_snippet {
        true => rest.to_string(),
        false => rest.replace("$1", ""),
    };
    Some(CompletionItem {
        label: name.into(),
        kind: Some(CompletionItemKind::PROPERTY),
        detail: Some(detail.into()),
        insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(TextEdit::new(replaced, new).into()),
        ..CompletionItem::default()
    })
}

fn memory((index, name): (usize, String), replaced: Range) -> CompletionItem {
    CompletionItem {
        label: format!("{index} ({name})"),
        kind: Some(CompletionItemKind::VALUE),
        detail: Some(format!("the board's memory {name}")),
        sort_text: Some(format!("{index:06}")),
        text_edit: Some(TextEdit::new(replaced, index.to_string()).into()),
        ..CompletionItem::default()
    }
}
